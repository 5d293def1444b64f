//! Particles against kinematics, counts and their seeds.

use jogak_render_vk::glam::{Affine3A, Vec2, Vec3, Vec4, vec3};
use jogak_render_vk::particles::*;
use jogak_render_vk::*;

use crate::studio::*;

/// Ten pixels to the metre.
fn stage() -> Studio {
    let mut studio = Studio::new(Vec3::Z * 20.0, Vec3::ZERO);
    studio.camera.projection = Studio::lenses(12.0)[1];
    studio
}

fn burst(count: u32) -> Emitter {
    Emitter {
        bursts: vec![Burst { time: 0.0, count }],
        looping: false,
        lifetime: [5.0; 2],
        size: [0.8; 2],
        ..Emitter::default()
    }
}

/// Plays one emitter for some frames, and removes it.
fn play(studio: &mut Studio, emitter: Emitter, seed: u32, frames: &[f32]) -> Picture {
    let sheet = texture(
        &studio.gpu,
        2,
        &[[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255; 4]],
        PixelFormat::Srgb,
    );
    let meshes = [
        ("cube".into(), MeshData::cuboid(Vec3::ONE)),
        ("ring".into(), MeshData::torus(3.0, 1.0, 24, 12)),
    ]
    .into();
    let assets = EffectAssets { textures: [("sheet".into(), sheet)].into(), meshes };
    let effect =
        Effect::new(&studio.gpu, &EffectDesc { emitters: vec![emitter] }, &assets).unwrap();
    let id = studio.scene.insert_effect(&effect, Affine3A::IDENTITY, seed).unwrap();
    let pictures =
        frames.iter().map(|&seconds| studio.scene.advance(seconds).map(|()| studio.draw()));
    let last = pictures.collect::<Result<Vec<_>>>().unwrap().pop().unwrap();
    studio.scene.remove_effect(id).unwrap();
    last
}

fn in_metres(pixel: Vec2) -> Vec2 {
    (pixel - 0.5 * SIZE.as_vec2()) * Vec2::new(0.1, -0.1)
}

#[test]
fn affectors_follow_their_formulas() {
    let mut studio = stage();
    let pull = Affector::Attraction { point: Vec3::X * 100.0, strength: 4.0 };
    for (velocity, affector, expected) in [
        (vec3(3.0, 4.0, 0.0), Affector::Gravity(Vec3::Y * -10.0), Vec2::new(3.0, -1.0)),
        (Vec3::X * 6.0, Affector::Drag(2.0), Vec2::X * 3.0 * (1.0 - (-2.0f32).exp())),
        (Vec3::ZERO, pull, Vec2::X * 2.0),
    ] {
        let found = in_metres(
            play(
                &mut studio,
                Emitter { velocity, affectors: vec![affector], ..burst(1) },
                0,
                &[1.0],
            )
            .centroid(),
        );
        assert!(found.distance(expected) < 0.2, "{affector:?}: {found} is not {expected}");
    }
    assert_eq!(play(&mut studio, burst(1), 0, &[5.1]).count(|color| color != Vec3::ZERO), 0);
    assert_eq!(studio.counters.particles, 0);
}

#[test]
fn a_seed_gives_one_picture_at_any_frame_rate() {
    let mut studio = stage();
    let affectors = vec![Affector::Turbulence { strength: 6.0, scale: 2.0 }];
    let smoke = Emitter {
        rate: 300.0,
        speed: [1.0, 4.0],
        size: [0.2, 0.5],
        spin: [-1.0, 1.0],
        affectors,
        shading: Shading::Alpha,
        ..Emitter::default()
    };
    let picture = play(&mut studio, smoke.clone(), 7, &[2.5]);
    assert!(picture == play(&mut studio, smoke.clone(), 7, &[0.125; 20]));
    assert!(picture.psnr(&play(&mut studio, smoke.clone(), 8, &[2.5])) < 30.0);
    assert!(
        picture.psnr(&play(&mut studio, Emitter { affectors: Vec::new(), ..smoke }, 7, &[2.5]))
            < 30.0
    );
}

#[test]
fn a_rate_keeps_rate_times_lifetime_alive() {
    let mut studio = stage();
    // Each is a cube of exactly four pixels, so the sum of light counts them.
    let color_curve = vec![(0.0, Vec3::splat(0.1).extend(1.0))];
    let (shape, look) = (Shape::Box(vec3(14.0, 10.0, 0.0)), Look::Mesh("cube".into()));
    let picture = play(
        &mut studio,
        Emitter {
            rate: 250.0,
            lifetime: [2.0; 2],
            size: [0.2; 2],
            shape,
            look,
            color_curve,
            ..Emitter::default()
        },
        0,
        &[7.3],
    );
    let count = picture.pixels().map(|pixel| picture.light(pixel).x).sum::<f32>() / 0.4;
    assert!((count - 500.0).abs() < 10.0, "{count}");
}

/// The mean square distance from the axis of sight tells each distribution from the others.
#[test]
fn shapes_are_filled_evenly_by_volume_or_surface() {
    let mut studio = stage();
    studio.camera = Camera {
        projection: studio.camera.projection,
        ..Camera::looking_at(Vec3::Y * 20.0, Vec3::ZERO)
    };
    for (shape, volume, surface) in [
        (Shape::Sphere(4.0), 6.4, 32.0 / 3.0),
        (Shape::Box(Vec3::splat(6.0)), 6.0, 10.0),
        (Shape::Cone { radius: 5.0, height: 2.0 }, 7.5, 12.5),
        (Shape::Mesh("ring".into()), 9.6, 10.3),
    ] {
        for (from_surface, expected) in [(false, volume), (true, surface)] {
            let color_curve = vec![(0.0, Vec3::splat(0.02).extend(1.0))];
            let picture = play(
                &mut studio,
                Emitter {
                    shape: shape.clone(),
                    from_surface,
                    size: [0.3; 2],
                    color_curve,
                    ..burst(8000)
                },
                1,
                &[0.1],
            );
            let moment = |pixel: glam::UVec2| {
                Vec2::new(in_metres(pixel.as_vec2() + 0.5).length_squared(), 1.0)
                    * picture.light(pixel).x
            };
            let sum: Vec2 = picture.pixels().map(moment).sum();
            assert!(
                (sum.x / sum.y / expected - 1.0).abs() < 0.03,
                "{shape:?}, surface {from_surface}: {}",
                sum.x / sum.y
            );
        }
    }
}

#[test]
fn curves_flipbooks_stretching_and_soft_edges_show() {
    let mut studio = stage();
    let flipbook = Flipbook { columns: 2, rows: 2, cycles: 1.0 };
    let curves = Emitter {
        color_curve: vec![(0.0, Vec4::ONE), (1.0, Vec4::W)],
        size_curve: vec![(0.0, 0.0), (0.2, 5.0), (0.4, 5.0), (0.6, 10.0)],
        texture: Some("sheet".into()),
        flipbook,
        ..burst(1)
    };
    let picture = play(&mut studio, curves, 0, &[3.1]);
    assert_near(picture.light(SIZE / 2), Vec3::Z * 0.38, 0.02);
    assert_eq!(picture.count(|color| color != Vec3::ZERO), 80 * 80);

    let streak = Emitter {
        velocity: Vec3::X,
        look: Look::Stretched(3.2),
        texture: Some("sheet".into()),
        ..burst(1)
    };
    assert_eq!(play(&mut studio, streak, 0, &[0.1]).count(|color| color != Vec3::ZERO), 8 * 40);

    studio.block(Vec3::NEG_Z, vec3(30.0, 30.0, 1.0), &glowing(Vec3::ZERO));
    let soft = Emitter { softness: 2.0, size: [8.0; 2], ..burst(1) };
    assert_near(play(&mut studio, soft, 0, &[0.1]).light(SIZE / 2), Vec3::splat(0.25), 0.01);
}

#[test]
fn covering_particles_are_sorted_and_lit_ones_are_shadowed() {
    let mut studio = stage();
    // A column of 1,500, in which the young are red and the old are blue.
    let color_curve =
        vec![(0.0, Vec4::new(1.0, 0.0, 0.0, 1.0)), (1.0, Vec4::new(0.0, 0.0, 1.0, 1.0))];
    for (speed, nearest) in [(3.0, Vec3::Z), (-3.0, Vec3::X)] {
        let column = Emitter {
            rate: 1500.0,
            velocity: Vec3::Z * speed,
            size: [8.0; 2],
            color_curve: color_curve.clone(),
            shading: Shading::Alpha,
            ..Emitter::default()
        };
        studio.target = Texture::target(&studio.gpu, (15, 15).into()).unwrap();
        assert_near(play(&mut studio, column, 0, &[1.4]).light((7, 7).into()), nearest, 0.03);
    }
    studio
        .scene
        .insert_light(Light {
            position: vec3(3.0, 0.0, 3.0),
            intensity: 40.0,
            range: 20.0,
            shadows: true,
            ..Light::default()
        })
        .unwrap();
    for look in [Look::Billboard, Look::Mesh("cube".into())] {
        let puff = Emitter { shading: Shading::Lit, look, ..burst(1) };
        assert!(play(&mut studio, puff.clone(), 0, &[0.1]).light((7, 7).into()).x > 0.3);
        let blocker = studio.block(vec3(2.0, 0.0, 2.0), Vec3::ONE, &matte());
        assert_eq!(play(&mut studio, puff, 0, &[0.1]).light((7, 7).into()).x, 0.0);
        studio.scene.remove(blocker).unwrap();
    }
}

#[test]
fn a_file_holds_several_emitters_and_mistakes_are_named() {
    let (_silence, gpu) = validated(None);
    let load = |emitter: &str| {
        let text = format!(
            "{{emitters: [{{rate: 5, shape: {{sphere: 1}}}}, {{name: 'sparks', {emitter}}}]}}"
        );
        let desc: EffectDesc = jogak_text::from_str(&text).map_err(|error| error.to_string())?;
        Effect::new(&gpu, &desc, &EffectAssets::default())
            .map(|_| desc.emitters.len())
            .map_err(|error| error.to_string())
    };
    assert_eq!(load("affectors: [{gravity: [0, -9.8, 0]}], look: {stretched: 0.1}"), Ok(2));
    for (emitter, cause) in [
        ("rate: 1e9", "emitter 1 (\"sparks\"): 1"),
        ("lifetime: [2, 1]", "lifetime is [2.0, 1.0]"),
        ("texture: 'puff'", "no texture named \"puff\""),
        ("spread: NaN", "NaN"),
        ("size_curve: [[1, 1], [0, 0]]", "size_curve"),
        ("lifetme: [1, 2]", "lifetme"),
    ] {
        assert!(
            load(emitter).unwrap_err().contains(cause),
            "{:?} does not say {cause:?}",
            load(emitter)
        );
    }
}

#[test]
fn a_module_that_is_off_counts_as_absent() {
    let mut studio = stage();
    let falling = Emitter {
        affectors: vec![Affector::Gravity(Vec3::NEG_Y * 4.0)],
        velocity: Vec3::X * 3.0,
        ..burst(1)
    };
    let mut is_lit = |off, at| {
        let picture = play(&mut studio, Emitter { off, ..falling.clone() }, 1, &[1.0]);
        picture.raw(studio.pixel(at)).x > 0.3
    };
    assert!(is_lit(vec![], vec3(3.0, -2.0, 0.0)) && is_lit(vec![Module::Gravity], Vec3::X * 3.0));
    assert!(is_lit(vec![Module::Gravity, Module::Launch], Vec3::ZERO));
    assert!(!is_lit(vec![Module::Emitter], vec3(3.0, -2.0, 0.0)));
}

/// `height` metres of the scene around `center`, seen along Z.
fn look_at(studio: &mut Studio, center: Vec2, height: f32) -> Picture {
    studio.camera = Camera {
        projection: Projection::Orthographic { height, near: 0.1, far: 2000.0 },
        ..Camera::looking_at(center.extend(1000.0), center.extend(0.0))
    };
    studio.draw()
}

#[test]
fn an_emitter_is_left_out_only_where_it_cannot_be_seen() {
    let (mut studio, mut random) = (stage(), fastrand::Rng::with_seed(5));
    let away = Vec3::X * 1e4;
    let mut checked = 0;
    for case in 0..40 {
        let mut point = |reach: f32| {
            random_point(&mut random, Vec3::splat(-reach), Vec3::splat(reach)).with_z(0.0)
        };
        let mut emitter = Emitter { lifetime: [2.0; 2], size: [3.0; 2], ..burst(30) };
        let mut transform = Affine3A::from_rotation_z(point(3.0).x);
        match case % 10 {
            0 => emitter.velocity = point(25.0),
            1 => emitter.affectors = vec![Affector::Gravity(point(25.0))],
            2 => (emitter.speed, emitter.affectors) = ([90.0; 2], vec![Affector::Drag(2.0)]),
            3 => (emitter.spread, emitter.affectors) = (5.0, vec![Affector::Drag(-1.5)]),
            4 => {
                emitter.affectors =
                    vec![Affector::Attraction { point: point(900.0), strength: -25.0 }]
            }
            5 => emitter.affectors = vec![Affector::Turbulence { strength: 20.0, scale: 90.0 }],
            6 => {
                (emitter.shape, transform) =
                    (Shape::Sphere(5.0), transform * Affine3A::from_scale(vec3(9.0, 1.0, 1.0)))
            }
            7 => (emitter.velocity, emitter.look) = (point(10.0), Look::Stretched(5.0)),
            8 => (emitter.offset, emitter.size_curve) = (point(30.0), vec![(0.0, 15.0)]),
            _ => emitter.affectors = vec![Affector::Gravity(point(90.0)), Affector::Drag(3.0)],
        }
        let desc = EffectDesc { emitters: vec![emitter] };
        let effect = Effect::new(&studio.gpu, &desc, &EffectAssets::default()).unwrap();
        let handle = studio.scene.insert_effect(&effect, transform, case).unwrap();
        studio.scene.advance(1.0).unwrap();
        look_at(&mut studio, Vec2::Y * 500.0, 1.0);
        assert_eq!(studio.counters.particles, 0, "{desc:?}");

        // Particles stay in the world when their emitter leaves.
        if case >= 30 && case % 10 != 4 {
            studio.scene.set_effect_transform(handle, Affine3A::from_translation(away)).unwrap();
        }
        studio.scene.advance(0.95).unwrap();
        let whole = look_at(&mut studio, Vec2::ZERO, 120.0);
        let lit = whole.pixels().filter(|&pixel| whole.raw(pixel).max_element() > 0.0);
        let places = lit.map(|pixel| 10.0 * in_metres(pixel.as_vec2() + 0.5));
        if let Some(farthest) = places.max_by(|a, b| a.length().total_cmp(&b.length())) {
            let close = look_at(&mut studio, farthest, 0.5);
            assert!(close.count(|color| color.max_element() > 0.0) > 0, "{farthest} of {desc:?}");
            checked += 1;
        }
        studio.scene.remove_effect(handle).unwrap();
    }
    assert!(checked >= 35, "{checked}");
}
