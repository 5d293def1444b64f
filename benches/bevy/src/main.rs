//! `jogak-bench-bevy SCENE WIDTH HEIGHT OCCLUSION` draws a scene with no window.
//!
//! It prints its device's name once it is warm, and then obeys lines of standard input. A number
//! draws that many frames, drains the GPU and prints the nanoseconds taken. Anything else is the path
//! for a picture of the first frame.

use std::error::Error;
use std::f32::consts::PI;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use bevy::camera::{Exposure, Hdr, RenderTarget};
use bevy::core_pipeline::prepass::{DeferredPrepass, DepthPrepass};
use bevy::pbr::{DefaultOpaqueRendererMethod, ScreenSpaceAmbientOcclusion, ScreenSpaceReflections};
use bevy::prelude::*;
use bevy::render::occlusion_culling::OcclusionCulling;
use bevy::render::render_resource::{PollType, TextureFormat};
use bevy::render::renderer::{RenderAdapterInfo, RenderDevice};
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured, save_to_disk};
use bevy::render::{Render, RenderApp, RenderPlugin, RenderSystems};
use bevy::window::ExitCondition;
use jogak_scenes::{AMBIENT, FIELD_OF_VIEW, LAMP_RANGE, Layout, SPHERE_SEGMENTS, drift};

/// Bevy loads its shaders and builds its pipelines over the first few frames.
const WARM_UP_FRAMES: u64 = 8;

/// Frames that Bevy's render thread has submitted.
static RENDERED: AtomicU64 = AtomicU64::new(0);
static CAPTURED: AtomicBool = AtomicBool::new(false);

#[derive(Resource)]
struct Stage {
    layout: Layout,
    seconds: f32,
}

#[derive(Component)]
struct Drifts([f32; 3]);

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [scene, width, height, occlusion] = &arguments[..] else {
        return Err("usage: jogak-bench-bevy SCENE WIDTH HEIGHT true|false".into());
    };
    let layout = Layout::named(scene).ok_or("no such scene")?;

    let mut app = App::new();
    let windows =
        WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() };
    let render = RenderPlugin { synchronous_pipeline_compilation: true, ..default() };
    let log = bevy::log::LogPlugin { level: bevy::log::Level::ERROR, ..default() };
    let ambient = Color::linear_rgb(AMBIENT.x, AMBIENT.y, AMBIENT.z);
    app.add_plugins(DefaultPlugins.set(windows).set(render).set(log))
        .insert_resource(DefaultOpaqueRendererMethod::deferred())
        .insert_resource(GlobalAmbientLight { color: ambient, brightness: 1.0, ..default() })
        .insert_resource(ClearColor(ambient))
        .add_systems(Update, animate);
    let count = || _ = RENDERED.fetch_add(1, Ordering::Release);
    app.sub_app_mut(RenderApp).add_systems(Render, count.in_set(RenderSystems::PostCleanup));
    app.finish();
    app.cleanup();

    let picture = Image::new_target_texture(
        width.parse()?,
        height.parse()?,
        TextureFormat::Rgba8UnormSrgb,
        None,
    );
    let picture = app.world_mut().add_asset(picture);
    populate(app.world_mut(), &layout);
    spawn_camera(app.world_mut(), picture.clone(), occlusion.parse()?);
    app.world_mut().flush();
    app.insert_resource(Stage { layout, seconds: 0.0 });

    draw(&mut app, WARM_UP_FRAMES, 0.0)?;
    println!("{}", app.world().resource::<RenderAdapterInfo>().name);
    for line in std::io::stdin().lines() {
        let (line, start) = (line?, Instant::now());
        if let Ok(frames) = line.parse() {
            draw(&mut app, frames, 1.0 / 60.0)?;
        } else {
            app.world_mut().resource_mut::<Stage>().seconds = 0.0;
            draw(&mut app, 2, 0.0)?;
            let done = |_: On<ScreenshotCaptured>| CAPTURED.store(true, Ordering::Relaxed);
            app.world_mut()
                .spawn(Screenshot::image(picture.clone()))
                .observe(save_to_disk(line))
                .observe(done);
            while !CAPTURED.swap(false, Ordering::Relaxed) {
                draw(&mut app, 1, 0.0)?;
            }
        }
        println!("{}", start.elapsed().as_nanos());
    }
    Ok(())
}

/// Returns once the GPU has finished them all.
fn draw(app: &mut App, frames: u64, step: f32) -> Result<(), Box<dyn Error>> {
    let last = RENDERED.load(Ordering::Acquire) + frames;
    for _ in 0..frames {
        app.world_mut().resource_mut::<Stage>().seconds += step;
        app.update();
    }
    while RENDERED.load(Ordering::Acquire) < last {
        std::thread::sleep(Duration::from_micros(50));
    }
    app.world().resource::<RenderDevice>().poll(PollType::wait_indefinitely())?;
    Ok(())
}

fn populate(world: &mut World, layout: &Layout) {
    let [segments, rings] = SPHERE_SEGMENTS;
    let meshes = [Cuboid::from_length(1.0).into(), Sphere::new(0.5).mesh().uv(segments, rings)]
        .map(|mesh: Mesh| world.add_asset::<Mesh>(mesh));
    let mut materials = Vec::new();
    for surface in &layout.surfaces {
        let base_color = Color::linear_rgb(surface.color.x, surface.color.y, surface.color.z);
        let material = StandardMaterial {
            base_color,
            perceptual_roughness: surface.roughness,
            metallic: surface.metallic,
            ..default()
        };
        materials.push(world.add_asset::<StandardMaterial>(material));
    }
    for thing in &layout.things {
        let transform = Transform {
            translation: thing.position.to_array().into(),
            rotation: Quat::from_array(thing.rotation.to_array()),
            scale: thing.size.to_array().into(),
        };
        let (mesh, material) =
            (meshes[thing.shape as usize].clone(), materials[thing.surface].clone());
        world
            .commands()
            .spawn((Mesh3d(mesh), MeshMaterial3d(material), transform))
            .insert_if(Drifts(thing.position.into()), || thing.moves);
    }
    for lamp in &layout.lamps {
        let light = PointLight {
            color: Color::linear_rgb(lamp.color.x, lamp.color.y, lamp.color.z),
            intensity: 4.0 * PI * lamp.intensity,
            range: LAMP_RANGE,
            shadow_maps_enabled: lamp.shadows,
            ..default()
        };
        let transform = Transform::from_translation(lamp.position.to_array().into());
        world
            .commands()
            .spawn((light, transform))
            .insert_if(Drifts(lamp.position.into()), || lamp.moves);
    }
}

fn spawn_camera(world: &mut World, picture: Handle<Image>, occlusion: bool) {
    let lens = PerspectiveProjection { fov: FIELD_OF_VIEW, near: 0.05, ..default() };
    // The value at which radiance is multiplied by 1.
    let exposure = Exposure { ev100: -1.2f32.log2() };
    let effects = (
        DepthPrepass,
        DeferredPrepass,
        ScreenSpaceAmbientOcclusion::default(),
        ScreenSpaceReflections::default(),
    );
    let target = RenderTarget::Image(picture.into());
    world
        .commands()
        .spawn((
            Camera3d::default(),
            Projection::from(lens),
            target,
            Hdr,
            Msaa::Off,
            exposure,
            effects,
        ))
        .insert_if(OcclusionCulling, || occlusion);
}

fn animate(
    stage: Res<Stage>,
    mut camera: Single<&mut Transform, (With<Camera3d>, Without<Drifts>)>,
    mut drifting: Query<(&mut Transform, &Drifts)>,
) {
    let [eye, target] =
        stage.layout.camera(stage.seconds).map(|point| Vec3::from(point.to_array()));
    **camera = Transform::from_translation(eye).looking_at(target, Vec3::Y);
    for (mut transform, Drifts(rest)) in &mut drifting {
        transform.translation = drift((*rest).into(), stage.seconds).to_array().into();
    }
}
