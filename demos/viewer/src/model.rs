//! Stages a glTF file: with its own camera and lights if it has any, and otherwise with ours.

use std::path::Path;

use glam::{Affine3A, Vec3};
use jogak_anim::Gltf;
use jogak_render_vk::{
    Aabb, AoSettings, Camera, Environment, Gpu, Light, LightKind, Model, Projection, Sky,
    SsrSettings,
};
use jogak_shell::Stage;
use jogak_shell::anyhow::Result;

use crate::animation::Animation;
use crate::options::Options;

const FIELD_OF_VIEW: f32 = 0.7;
/// The illuminance at which a white surface is about white on the screen.
const WELL_LIT: f32 = 3.0;

/// Returns its animation, if it has any, and the distance from the camera to its middle.
pub(crate) fn show(
    gpu: &Gpu,
    stage: &mut Stage,
    path: &Path,
    options: &Options,
) -> Result<(Option<Animation>, f32)> {
    let file = Gltf::open(path)?;
    let model = Model::from_gltf(gpu, &file)?;
    for warning in &model.warnings {
        eprintln!("viewer: warning: {}: {warning}", path.display());
    }
    let instance = model.insert_into(&mut stage.scene, Affine3A::IDENTITY)?;
    let bounds = if model.bounds == Aabb::EMPTY {
        Aabb::from_center(Vec3::ZERO, Vec3::ONE)
    } else {
        model.bounds
    };
    let radius = bounds.half_size().length().max(1e-4);

    let aspect = options.shell.size.map_or(16.0 / 9.0, |size| size.x as f32 / size.y as f32);
    stage.camera = model.cameras.first().copied().unwrap_or_else(|| frame(&bounds, radius, aspect));
    // Files differ by a factor of a thousand in the units that they mean.
    let brightest =
        model.lights.iter().map(|(_, light)| illuminance(light, &bounds)).fold(0.0, f32::max);
    stage.camera.exposure = if brightest > 10.0 * WELL_LIT { WELL_LIT / brightest } else { 1.0 };

    let sky = Sky {
        zenith: Vec3::new(0.26, 0.36, 0.56),
        ground: Vec3::new(0.13, 0.135, 0.15),
        sun_direction: Vec3::new(0.45, -0.7, -0.55),
        ..Sky::default()
    };
    let distance = stage.camera.position.distance(bounds.center()).max(0.2 * radius);
    if model.lights.is_empty() {
        stage.scene.insert_light(Light {
            range: 2.0 * (distance + radius),
            ..Light::sun(sky.sun_direction, WELL_LIT)
        })?;
    }
    let share = if model.lights.is_empty() { 1.0 } else { 0.6 };
    stage
        .scene
        .set_environment(&Environment::sky(gpu, &sky)?.scaled(share / stage.camera.exposure));
    stage.settings.ao = Some(AoSettings {
        radius: (0.25 * radius).min(1.0_f32.max(0.1 * radius)),
        ..AoSettings::default()
    });
    stage.settings.ssr = Some(SsrSettings { thickness: 0.04 * radius, ..SsrSettings::default() });
    Ok((Animation::new(&file, model, instance, options)?, distance))
}

/// A camera in front, a little above and to the right, that has every corner in view.
fn frame(bounds: &Aabb, radius: f32, aspect: f32) -> Camera {
    let rotation = Camera::looking_at(Vec3::new(0.42, 0.3, 1.0), Vec3::ZERO).rotation;
    let tangent = (0.5 * FIELD_OF_VIEW).tan();
    let needed = (0..8).map(|corner| {
        let signs = Vec3::from([1, 2, 4].map(|bit| if corner & bit == 0 { -1.0 } else { 1.0 }));
        let seen = rotation.inverse() * (signs * bounds.half_size());
        seen.z + 1.08 * (seen.x.abs() / aspect).max(seen.y.abs()) / tangent
    });
    let position = bounds.center() + rotation * Vec3::Z * needed.fold(radius, f32::max);
    Camera {
        position,
        rotation,
        projection: Projection::Perspective { vertical_fov: FIELD_OF_VIEW, near: 0.005 * radius },
        exposure: 1.0,
    }
}

/// A typical illuminance on the model.
fn illuminance(light: &Light, bounds: &Aabb) -> f32 {
    let distance =
        light.position.distance(bounds.center()).max(0.5 * bounds.half_size().length()).max(1e-3);
    light.intensity * light.color.max_element()
        / if light.kind == LightKind::Directional { 1.0 } else { distance * distance }
}
