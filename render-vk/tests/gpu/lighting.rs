//! The three lighting modes against each other, and against formulas.

use std::f32::consts::PI;

use jogak_render_vk::glam::{Vec3, vec3};
use jogak_render_vk::*;

use crate::studio::*;

fn cluttered() -> Studio {
    let mut studio = Studio::new(vec3(0.0, 2.0, 7.0), Vec3::ZERO);
    let mut random = fastrand::Rng::with_seed(4);
    studio.floor(&matte());
    for index in 0..30 {
        let desc = MaterialDesc {
            roughness: 0.2 + 0.8 * random.f32(),
            metallic: f32::from(index % 4 == 0),
            ..Default::default()
        };
        studio.block(
            random_point(&mut random, vec3(-6.0, 0.0, -8.0), vec3(6.0, 1.5, 4.0)),
            Vec3::splat(0.8),
            &material(desc),
        );
    }
    studio
}

fn spot(degrees: f32, position: Vec3, direction: Vec3) -> Light {
    let kind = LightKind::Spot { inner: 0.8 * degrees.to_radians(), outer: degrees.to_radians() };
    Light { kind, position, direction, range: 9.0, ..Light::default() }
}

#[test]
fn the_three_modes_give_one_picture() {
    let mut studio = cluttered();
    let (eye, mut random) = (studio.camera.position, fastrand::Rng::with_seed(5));
    let crowd = (0..1000).map(|index| {
        let position = random_point(&mut random, vec3(-12.0, 0.1, -15.0), vec3(12.0, 2.0, 9.0));
        let shape = spot(
            5.0 + 85.0 * random.f32(),
            position,
            random_point(&mut random, Vec3::NEG_ONE, Vec3::ONE),
        );
        let kind = if index % 2 == 0 { LightKind::Point } else { shape.kind };
        Light {
            kind,
            color: random_point(&mut random, Vec3::ZERO, Vec3::ONE),
            intensity: 0.5,
            range: 0.5 + 2.5 * random.f32(),
            ..shape
        }
    });
    let cases = [
        (
            "the camera inside a sphere",
            vec![Light { position: eye + Vec3::X, range: 8.0, ..Light::default() }],
        ),
        ("the camera inside a cone", vec![spot(30.0, eye + Vec3::Z, vec3(0.0, -0.4, -1.0))]),
        (
            "a sphere cut by the near plane",
            vec![Light { position: eye - vec3(0.0, 1.0, 3.0), range: 3.05, ..Light::default() }],
        ),
        (
            "an 85° spot",
            vec![
                spot(85.0, vec3(0.0, 0.7, 2.0), Vec3::NEG_Y),
                spot(90.0, vec3(2.0, 1.0, 0.0), Vec3::X),
            ],
        ),
        (
            "shadows",
            vec![
                Light::sun(vec3(1.0, -1.0, 0.3), 1.0),
                Light { shadows: true, ..spot(85.0, Vec3::Y * 3.0, Vec3::NEG_Y) },
            ],
        ),
        ("1,000 lights", crowd.collect()),
    ];
    for (case, lights) in cases {
        let ids: Vec<_> =
            lights.into_iter().map(|light| studio.scene.insert_light(light).unwrap()).collect();
        for projection in Studio::lenses(8.0) {
            studio.camera.projection = projection;
            let [reference, others @ ..] =
                [Lighting::Naive, Lighting::Volumes, Lighting::Clustered].map(|mode| {
                    studio.renderer.settings.lighting = mode;
                    studio.draw()
                });
            assert!(
                reference.count(|color| color.max_element() > 0.1) > 300,
                "{case} lights too little to compare"
            );
            let ratios = others.map(|other| other.psnr(&reference));
            assert!(
                ratios.iter().all(|&ratio| ratio > 50.0),
                "{case}, {projection:?}: {ratios:?} dB"
            );
        }
        ids.into_iter().for_each(|id| studio.scene.remove_light(id).unwrap());
    }
}

#[test]
fn a_volume_shades_only_surfaces_inside_it() {
    let mut studio = Studio::new(vec3(0.0, 6.0, 6.0), Vec3::ZERO);
    studio.renderer.settings.lighting = Lighting::Volumes;
    studio.floor(&matte());
    // In front of the floor, behind it, around the camera, and pointing away from it.
    for position in [Vec3::Y * 2.5, Vec3::Y * -4.0, studio.camera.position] {
        studio.scene.insert_light(Light { position, range: 2.0, ..Light::default() }).unwrap();
    }
    studio.scene.insert_light(spot(40.0, Vec3::Y * 0.2, Vec3::Y)).unwrap();
    assert_eq!(studio.view(DebugView::LightCount).count(|color| color != Vec3::ZERO), 0);
    assert_eq!(studio.counters.lights, 4);

    studio.scene.insert_light(Light { range: 2.0, ..Light::default() }).unwrap();
    let mask = studio.view(DebugView::StencilMask);
    for angle in (0..24).map(|step| step as f32 * PI / 12.0) {
        let at =
            |radius: f32| mask.raw(studio.pixel(vec3(angle.cos(), 0.0, angle.sin()) * radius)).x;
        assert_eq!((at(1.85), at(2.35)), (1.0, 0.0));
    }
}

/// glTF's BRDF with the light and the eye both on the normal.
#[test]
fn lights_have_the_units_of_gltf() {
    let (albedo, roughness) = (0.5, 0.8_f32);
    let brdf = (0.96 * albedo + 0.04 / (4.0 * roughness.powi(4))) / PI;
    let mut studio = Studio::new(Vec3::Y * 5.0, Vec3::ZERO);
    studio.floor(&material(MaterialDesc {
        base_color: Vec3::splat(albedo).extend(1.0),
        roughness,
        ..Default::default()
    }));
    let lamp = Light { position: Vec3::Y * 2.0, intensity: 12.0, range: 4.0, ..Light::default() };
    let id = studio.scene.insert_light(lamp).unwrap();
    let lux = 12.0 / 4.0 * (1.0 - 0.5_f32.powi(4));
    let narrow = LightKind::Spot { inner: 0.1, outer: 0.3 };
    for (light, exposure, lux) in [
        (lamp, 1.0, lux),
        (Light { kind: narrow, ..lamp }, 1.0, lux),
        (Light::sun(Vec3::NEG_Y, 1e5), 2e-5, 2.0),
    ] {
        studio.scene.set_light(id, light).unwrap();
        studio.camera.exposure = exposure;
        assert_near(studio.draw().light(SIZE / 2), Vec3::splat(brdf * lux), 0.01);
    }
}

#[test]
fn white_matte_vanishes_in_a_white_furnace_and_a_sky_lights_from_above() {
    let mut studio = Studio::new(Vec3::Z * 3.0, Vec3::ZERO);
    studio.ambient(0.5);
    let white = material(MaterialDesc { base_color: glam::Vec4::ONE, ..Default::default() });
    studio.mesh(&MeshData::sphere(1.0, 32, 16), &white, Default::default());
    let picture = studio.draw();
    picture.pixels().for_each(|pixel| assert_near(picture.light(pixel), Vec3::splat(0.5), 0.01));

    // Under a white upper half, a surface receives (1 + its normal's Y) / 2.
    let panorama: Vec<Vec3> =
        (0..64 * 32).map(|index| Vec3::splat(f32::from(index < 64 * 16))).collect();
    studio.scene.set_environment(
        &Environment::from_panorama(&studio.gpu, (64, 32).into(), &panorama).unwrap(),
    );
    let picture = studio.draw();
    for up in [-0.6, 0.0, 0.6_f32] {
        let normal = vec3(0.0, up, (1.0 - up * up).sqrt());
        assert_near(picture.light(studio.pixel(normal)), Vec3::splat(0.5 + 0.5 * up), 0.04);
    }
}

#[test]
fn a_flashlight_lights_a_window_unless_something_is_in_the_way() {
    let mut studio = Studio::new(Vec3::Z * 4.0, Vec3::ZERO);
    let glass = MaterialDesc {
        base_color: Vec3::ONE.extend(0.5),
        alpha: AlphaMode::Blend,
        roughness: 1.0,
        ..Default::default()
    };
    studio.mesh(&square(), &material(glass), Default::default());
    studio
        .scene
        .insert_light(Light {
            shadows: true,
            ..spot(12.0, vec3(2.0, 0.0, 2.0), vec3(-1.0, 0.0, -1.0))
        })
        .unwrap();
    for mode in [Lighting::Clustered, Lighting::Volumes, Lighting::Naive] {
        studio.renderer.settings.lighting = mode;
        let picture = studio.draw();
        let expected = 0.5 * (10.0 / 8.0) * 0.5_f32.sqrt() / PI;
        assert_near(picture.light(SIZE / 2), Vec3::splat(expected), 0.012);
        assert_eq!(picture.light(studio.pixel(Vec3::Y * 0.9)), Vec3::ZERO);
    }
    studio.block(vec3(1.4, 0.0, 1.4), Vec3::splat(0.3), &matte());
    assert_eq!(studio.draw().light(SIZE / 2), Vec3::ZERO);
}
