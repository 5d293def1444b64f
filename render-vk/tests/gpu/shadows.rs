//! Shadows against geometry, and the cache and occlusion culling against their absence.

use jogak_render_vk::glam::{Affine3A, Vec3, vec3};
use jogak_render_vk::*;

use crate::studio::*;

#[test]
fn a_shadow_falls_where_geometry_says() {
    let mut studio = Studio::new(vec3(0.0, 7.0, 0.5), Vec3::ZERO);
    let (middle, source) = (vec3(-1.5, 2.0, 0.0), vec3(-3.5, 5.0, 0.5));
    studio.floor(&matte());
    studio.block(middle, vec3(1.0, 0.02, 1.0), &matte());
    let lamp = Light {
        position: source,
        direction: middle - source,
        intensity: 80.0,
        range: 20.0,
        shadows: true,
        ..Light::default()
    };
    let spot = |outer| Light { kind: LightKind::Spot { inner: outer - 0.05, outer }, ..lamp };
    let id = studio.scene.insert_light(lamp).unwrap();
    for light in
        [lamp, spot(0.6), spot(1.48), Light { range: 30.0, ..Light::sun(middle - source, 2.0) }]
    {
        for projection in Studio::lenses(7.0) {
            studio.camera.projection = projection;
            let [shadowed, open] = [true, false].map(|shadows| {
                studio.scene.set_light(id, Light { shadows, ..light }).unwrap();
                studio.draw()
            });
            for (x, z) in [(1.0, 0.0), (-1.0, 0.0), (0.0, 1.0), (0.0, -1.0), (1.0, 1.0)] {
                // The share of light that arrives on the floor behind a point in the plate's plane.
                let arriving = |from_middle: f32| {
                    let point = middle + vec3(x, 0.0, z) * from_middle;
                    let ray = if light.kind == LightKind::Directional {
                        light.direction
                    } else {
                        point - source
                    };
                    let pixel = studio.pixel(point - ray * (point.y / ray.y));
                    shadowed.light(pixel).x / open.light(pixel).x
                };
                assert!(
                    arriving(0.33) < 0.03 && arriving(0.67) > 0.97,
                    "{light:?} {projection:?}: {} {}",
                    arriving(0.33),
                    arriving(0.67)
                );
            }
            // No acne: nothing away from the shadow is darkened.
            let far_side =
                shadowed.pixels().filter(|pixel| pixel.x > studio.pixel(Vec3::X * 1.6).x);
            far_side.for_each(|pixel| assert_near(shadowed.raw(pixel), open.raw(pixel), 0.005));
        }
    }
}

#[test]
fn a_static_map_is_drawn_once_and_a_mover_disturbs_only_its_own() {
    let mut studio = Studio::new(vec3(0.0, 9.0, 9.0), Vec3::ZERO);
    studio.floor(&matte());
    let kind = LightKind::Spot { inner: 0.4, outer: 0.5 };
    let lamp = |x| Light {
        kind,
        position: vec3(x, 4.0, 0.0),
        range: 6.0,
        shadows: true,
        ..Light::default()
    };
    let [left, _] = [-4.0, 4.0].map(|x| studio.scene.insert_light(lamp(x)).unwrap());
    let [mover, other] =
        [-4.0, 4.0].map(|x| studio.block(vec3(x, 2.0, 0.0), Vec3::splat(0.5), &matte()));
    let mut maps_after = |change: &dyn Fn(&mut Scene) -> Result<()>| {
        change(&mut studio.scene).unwrap();
        studio.draw();
        (studio.counters.static_shadow_maps, studio.counters.dynamic_shadow_maps)
    };
    let shift = |z: f32| {
        move |scene: &mut Scene| {
            scene.set_transform(mover, placed(vec3(-4.0, 2.0, z), Vec3::splat(0.5)))
        }
    };
    assert_eq!(maps_after(&|_| Ok(())), (2, 0));
    assert_eq!(maps_after(&|_| Ok(())), (0, 0));
    assert_eq!(maps_after(&shift(0.1)), (1, 1));
    assert_eq!(maps_after(&shift(0.2)), (0, 1));
    assert_eq!(maps_after(&|_| Ok(())), (0, 0));
    assert_eq!(maps_after(&shift(30.0)), (0, 0));
    assert_eq!(maps_after(&shift(0.0)), (0, 1));
    assert_eq!(
        maps_after(&|scene| scene.set_light(left, Light { intensity: 3.0, ..lamp(-4.0) })),
        (0, 0)
    );
    assert_eq!(maps_after(&|scene| scene.set_light(left, lamp(-4.1))), (1, 1));
    assert_eq!(maps_after(&|scene| scene.set_visible(other, false)), (1, 0));

    let picture = studio.draw();
    assert!(picture.light(studio.pixel(Vec3::X * 4.0)).x > 0.05, "a hidden object casts a shadow");
}

/// Two scenes get the same random edits. One is drawn with the cache and occlusion, and one without.
#[test]
fn the_cache_and_occlusion_never_change_the_picture() {
    let mut studio = Studio::new(vec3(0.0, 1.7, 9.0), Vec3::Y);
    studio.ambient(0.05);
    let (mut scene, mut renderer) = (Scene::new(), plain_renderer(&studio.gpu));
    scene.set_environment(&Environment::uniform(&studio.gpu, Vec3::splat(0.05)).unwrap());
    (renderer.settings.shadow_cache, renderer.settings.occlusion_culling) = (false, false);

    let meshes = [
        studio.cube.clone(),
        Mesh::new(&studio.gpu, &MeshData::sphere(0.5, 24, 12)).unwrap(),
        Mesh::new(&studio.gpu, &square()).unwrap(),
    ];
    let with = |alpha, double_sided| {
        material(MaterialDesc {
            base_color: vec3(0.9, 0.5, 0.3).extend(0.4),
            alpha,
            double_sided,
            ..Default::default()
        })
    };
    let materials = [
        matte(),
        matte(),
        with(AlphaMode::Opaque, true),
        with(AlphaMode::Blend, false),
        with(AlphaMode::Mask(0.5), false),
    ];
    let place = |random: &mut fastrand::Rng| {
        let size = if random.u8(..4) == 0 {
            vec3(4.0, 3.0, 0.3)
        } else {
            Vec3::splat(0.3 + 0.6 * random.f32())
        };
        let center = random_point(random, vec3(-6.0, 0.3, -9.0), vec3(6.0, 1.5, 5.0));
        placed(center, size * vec3(if random.bool() { 1.0 } else { -1.0 }, 1.0, 1.0))
            * Affine3A::from_rotation_z(0.2 * random.f32())
    };
    let light = |random: &mut fastrand::Rng| {
        let kind = [LightKind::Point, LightKind::Spot { inner: 0.3, outer: 0.5 + random.f32() }]
            [random.usize(..2)];
        let position = random_point(random, vec3(-5.0, 1.0, -8.0), vec3(5.0, 3.0, 6.0));
        Light {
            kind,
            position,
            range: 2.0 + 5.0 * random.f32(),
            shadows: random.u8(..8) > 0,
            ..Light::default()
        }
    };
    let mut held = [(); 2].map(|()| (Vec::new(), Vec::<(LightHandle, Light)>::new()));
    let (mut culled, mut cached) = (0, 0);
    for frame in 0..70 {
        for (scene, (objects, lights)) in [&mut studio.scene, &mut scene].into_iter().zip(&mut held)
        {
            let random = &mut fastrand::Rng::with_seed(frame);
            let add = |scene: &mut Scene, random: &mut fastrand::Rng| {
                scene
                    .insert(Object::new(
                        &meshes[random.usize(..3)],
                        &materials[random.usize(..5)],
                        place(random),
                    ))
                    .unwrap()
            };
            if frame == 0 {
                scene
                    .insert(Object::new(
                        &meshes[0],
                        &materials[0],
                        placed(Vec3::NEG_Y * 0.5, vec3(40.0, 1.0, 40.0)),
                    ))
                    .unwrap();
                scene
                    .insert_light(Light { range: 25.0, ..Light::sun(vec3(1.0, -1.0, -0.4), 0.7) })
                    .unwrap();
                objects.extend((0..80).map(|_| add(scene, random)));
                lights.extend(
                    (0..6)
                        .map(|_| light(random))
                        .map(|light| (scene.insert_light(light).unwrap(), light)),
                );
            }
            for _ in 0..random.u8(..4) {
                let (object, lamp) =
                    (random.usize(..objects.len()), &mut lights[random.usize(..6)]);
                match random.u8(..9) {
                    0 | 1 => scene.set_transform(objects[object % 12], place(random)).unwrap(),
                    2 | 3 => scene.set_visible(objects[object % 30], random.bool()).unwrap(),
                    4 => {
                        scene.set_material(objects[object], &materials[random.usize(..5)]).unwrap()
                    }
                    5 => scene.remove(objects.swap_remove(object)).unwrap(),
                    6 => objects.push(add(scene, random)),
                    7 => lamp.1 = light(random),
                    _ => lamp.1 = Light { position: lamp.1.position, ..light(random) },
                }
                scene.set_light(lamp.0, lamp.1).unwrap();
            }
        }
        if frame % 7 == 6 {
            let random = &mut fastrand::Rng::with_seed(frame + 100);
            studio.camera = Camera::looking_at(
                random_point(random, vec3(-6.0, 0.5, 3.0), vec3(6.0, 2.5, 9.0)),
                Vec3::Y,
            );
        }
        let fast = studio.draw();
        let all = renderer
            .draw(&mut studio.gpu.frame().unwrap(), &mut scene, &studio.camera, &studio.target)
            .unwrap();
        assert!(fast == Picture::of(&studio.gpu, &studio.target), "frame {frame} differs");
        (culled, cached) = (
            culled + all.objects - studio.counters.objects,
            cached + studio.counters.cached_shadow_maps,
        );
    }
    assert!(
        culled > 100 && cached > 500,
        "too little was tested: {culled} culled, {cached} cached"
    );
}

#[test]
fn too_many_shadow_lights_degrade_by_importance_without_flicker() {
    let mut studio = Studio::new(vec3(0.0, 3.0, 4.0), vec3(0.0, 0.0, -2.0));
    studio.block(Vec3::NEG_Y * 0.5, vec3(400.0, 1.0, 400.0), &matte());
    studio.block(vec3(0.0, 0.5, 0.0), vec3(0.6, 0.02, 0.6), &matte());
    studio
        .scene
        .insert_light(Light {
            position: Vec3::Y,
            intensity: 2.0,
            range: 2.0,
            shadows: true,
            ..Light::default()
        })
        .unwrap();
    for index in 0..1500 {
        let position = vec3((index % 30) as f32 - 15.0, 0.5, -30.0 - (index / 30) as f32);
        studio
            .scene
            .insert_light(Light { position, range: 1.0, shadows: true, ..Light::default() })
            .unwrap();
    }
    let picture = studio.draw();
    assert_eq!(studio.counters.shadow_lights, 4096 / 6);
    assert!(
        picture.light(studio.pixel(Vec3::Z * 0.3)).x < 0.01
            && picture.light(studio.pixel(Vec3::Z * 0.9)).x > 0.05
    );
    for step in 0..4 {
        studio.camera.position.x = 0.3 * (step % 2) as f32;
        studio.draw();
        assert_eq!(studio.counters.static_shadow_maps, 0, "a map changed hands");
    }
}
