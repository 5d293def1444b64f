//! Bad input, exhausted memory and leaks.

use jogak_render_vk::glam::{Affine3A, UVec2, Vec3, vec3};
use jogak_render_vk::*;

use crate::studio::*;

#[track_caller]
fn assert_refused<T>(result: Result<T>, cause: &str) {
    let message = result.err().expect("it was accepted").to_string();
    assert!(message.contains(cause), "{message:?} does not say {cause:?}");
}

#[test]
fn bad_input_is_an_error_that_names_its_cause() {
    let mut studio = Studio::new(Vec3::Z * 3.0, Vec3::ZERO);
    let (gpu, id) = (studio.gpu.clone(), studio.block(Vec3::ZERO, Vec3::ONE, &glowing(Vec3::ONE)));
    let before = studio.draw();
    assert_refused(
        Gpu::new(&GpuDesc { device: Some("Voodoo".into()), ..Default::default() }),
        "does not match \"Voodoo\"",
    );
    assert_refused(Texture::target(&gpu, UVec2::ZERO), "0×0");
    assert_refused(Texture::target(&gpu, UVec2::new(1 << 20, 1)), "each side must be");
    assert_refused(
        Texture::from_pixels(&gpu, &Pixels { size: UVec2::ONE, ..Default::default() }),
        "take 4 bytes, not 0",
    );
    assert_refused(
        Mesh::new(&gpu, &MeshData { indices: vec![0, 1, 4], ..square() }),
        "index 4 is out of range",
    );
    assert_refused(
        Mesh::new(&gpu, &MeshData { normals: vec![Vec3::Y], ..square() }),
        "4 vertices but 1 normals",
    );
    assert_refused(Mesh::new(&gpu, &MeshData { positions: vec![Vec3::NAN; 4], ..square() }), "NaN");
    assert_refused(
        Material::new(MaterialDesc { roughness: f32::NAN, ..Default::default() }),
        "NaN",
    );
    assert_refused(studio.scene.set_transform(id, Affine3A::NAN), "NaN");
    assert_refused(studio.scene.insert_light(Light { range: 0.0, ..Light::default() }), "range");
    assert_refused(
        studio.scene.insert_light(Light {
            kind: LightKind::Spot { inner: 0.0, outer: 2.0 },
            ..Light::default()
        }),
        "angles",
    );
    assert_refused(studio.scene.advance(f32::NAN), "NaN");
    assert_refused(Scene::new().remove(id), "not in this scene");
    let gone = studio.block(Vec3::X, Vec3::ONE, &matte());
    studio.scene.remove(gone).unwrap();
    studio.block(Vec3::ZERO, Vec3::ZERO, &matte());
    assert_refused(studio.scene.set_visible(gone, true), "not in this scene");

    let camera =
        std::mem::replace(&mut studio.camera, Camera { position: Vec3::NAN, ..Camera::default() });
    assert_refused(studio.try_draw(), "out of range");
    studio.camera = camera;
    let mut frame = gpu.frame().unwrap();
    assert_refused(gpu.frame(), "already has a frame open");
    assert_refused(
        Renderer::new(&gpu).unwrap().draw(&mut frame, &mut studio.scene, &camera, &studio.target),
        "missed changes",
    );
    drop(frame);

    let (_silence, other) = validated(None);
    let foreign = studio
        .scene
        .insert(Object::new(&Mesh::new(&other, &square()).unwrap(), &matte(), Affine3A::IDENTITY))
        .unwrap();
    assert_refused(studio.try_draw(), "another GPU");
    studio.scene.remove(foreign).unwrap();
    assert!(studio.draw() == before, "an error left a trace");
}

#[test]
fn exhausted_memory_is_an_error_and_the_renderer_recovers() {
    let (_silence, gpu) = validated(Some(48 << 20));
    let (mut scene, mut renderer) = (Scene::new(), plain_renderer(&gpu));
    scene
        .insert(Object::new(&Mesh::new(&gpu, &square()).unwrap(), &matte(), Affine3A::IDENTITY))
        .unwrap();
    scene.insert_light(Light::sun(Vec3::NEG_Z, 1.0)).unwrap();
    let camera = Camera::looking_at(Vec3::Z * 3.0, Vec3::ZERO);
    let mut draw = |size, shadow_atlas_height| {
        renderer.settings.shadow_atlas_height = shadow_atlas_height;
        let target = Texture::target(&gpu, size)?;
        let drawn = renderer.draw(&mut gpu.frame()?, &mut scene, &camera, &target);
        drawn.map(|_| Picture::of(&gpu, &target))
    };
    let before = draw(SIZE, 1024).unwrap();
    assert_refused(draw(SIZE, 4096), "out of GPU memory: the shadow atlas");
    assert_refused(draw(UVec2::splat(2000), 1024), "out of GPU memory");
    // What was dropped is freed when memory runs short, with no call to wait for it.
    assert!(draw(SIZE, 1024).unwrap() == before);
}

#[test]
fn the_low_preset_fits_in_512_mb() {
    let (_silence, gpu) = validated(Some(512_000_000));
    let (mut scene, mut renderer) = (Scene::new(), Renderer::new(&gpu).unwrap());
    Quality::Low.apply(&mut renderer.settings);
    renderer.settings.effects.push(Bloom::default().effect().unwrap());
    scene.insert_light(Light::sun(Vec3::NEG_Y, 1.0)).unwrap();
    let target = Texture::target(&gpu, UVec2::new(1920, 1080)).unwrap();
    renderer.draw(&mut gpu.frame().unwrap(), &mut scene, &Camera::default(), &target).unwrap();
    assert!(gpu.memory_used() < 200 << 20, "{} bytes", gpu.memory_used());
}

/// `JOGAK_SOAK_FRAMES=10000` makes this the long soak.
#[test]
fn adding_removing_and_resizing_leave_memory_flat() {
    let frames = std::env::var("JOGAK_SOAK_FRAMES").map_or(120, |frames| frames.parse().unwrap());
    let mut studio = Studio::new(vec3(0.0, 2.0, 4.0), Vec3::ZERO);
    studio.renderer.settings = Settings {
        shadow_atlas_height: 1024,
        effects: vec![Bloom::default().effect().unwrap()],
        ..Default::default()
    };
    studio.floor(&matte());
    let emitters = vec![particles::Emitter {
        rate: 60.0,
        shading: particles::Shading::Lit,
        ..Default::default()
    }];
    let (mut held, mut settled) = (std::collections::VecDeque::new(), Vec::new());
    for frame in 0..frames {
        let (gpu, step) = (studio.gpu.clone(), frame % 20);
        let base_color_map = Some(
            texture(&gpu, 4 + step, &vec![[200; 4]; 4 * (4 + step) as usize], PixelFormat::Srgb)
                .into(),
        );
        let object = studio.mesh(
            &MeshData::sphere(0.5, 8 + step, 6),
            &material(MaterialDesc { base_color_map, ..Default::default() }),
            Affine3A::IDENTITY,
        );
        studio
            .scene
            .set_transform(
                object,
                Affine3A::from_translation(vec3(0.1 * step as f32 - 1.0, 0.5, 0.0)),
            )
            .unwrap();
        let light = studio
            .scene
            .insert_light(Light {
                position: vec3(0.1 * step as f32, 2.0, 0.0),
                shadows: true,
                ..Light::default()
            })
            .unwrap();
        let effect = particles::Effect::new(
            &gpu,
            &particles::EffectDesc { emitters: emitters.clone() },
            &Default::default(),
        )
        .unwrap();
        held.push_back((
            object,
            light,
            studio.scene.insert_effect(&effect, Affine3A::IDENTITY, 0).unwrap(),
        ));
        if held.len() > 3 {
            let (object, light, effect) = held.pop_front().unwrap();
            studio
                .scene
                .remove(object)
                .and(studio.scene.remove_light(light))
                .and(studio.scene.remove_effect(effect))
                .unwrap();
        }
        if step % 4 == 0 {
            studio.target = Texture::target(&gpu, UVec2::new(1 + 3 * step, 1 + 2 * step)).unwrap();
            studio.renderer.settings.lighting =
                [Lighting::Clustered, Lighting::Volumes][step as usize / 4 % 2];
        }
        studio.scene.advance(1.0 / 60.0).unwrap();
        studio
            .renderer
            .draw(&mut gpu.frame().unwrap(), &mut studio.scene, &studio.camera, &studio.target)
            .unwrap();
        settled.extend((step == 19 && frame > 20).then(|| gpu.memory_used()));
    }
    assert!(settled.len() > 1 && settled.iter().all(|&used| used == settled[0]), "{settled:?}");
}

#[test]
fn a_render_thread_draws_what_the_game_thread_changed() {
    let mut studio = Studio::new(Vec3::Z * 4.0, Vec3::ZERO);
    let id = studio.block(Vec3::ZERO, Vec3::splat(0.3), &glowing(Vec3::ONE));
    let (gpu, target, camera, mut renderer) =
        (studio.gpu.clone(), studio.target.clone(), studio.camera, plain_renderer(&studio.gpu));
    let mut thread = RenderThread::spawn(move |changes: &mut Changes| {
        renderer.draw(&mut gpu.frame()?, changes, &camera, &target).map(drop)
    })
    .unwrap();
    let mut changes = Changes::default();
    for step in 0..=500 {
        studio
            .scene
            .set_transform(id, placed(Vec3::X * 0.003 * step as f32, Vec3::splat(0.3)))
            .unwrap();
        studio.scene.take_changes(&mut changes);
        thread.try_submit(&mut changes).unwrap();
    }
    thread.submit(&mut changes).and_then(|()| thread.finish()).unwrap();
    let centroid = Picture::of(&studio.gpu, &studio.target).centroid();
    assert!(centroid.distance(studio.pixel(Vec3::X * 1.5).as_vec2() + 0.5) < 1.5, "{centroid}");
}

#[test]
fn every_pass_is_timed_and_a_damaged_pipeline_cache_is_ignored() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("cache/pipelines.bin");
    for _ in 0..2 {
        let gpu = Gpu::new(&GpuDesc { pipeline_cache: Some(file.clone()), ..Default::default() })
            .unwrap();
        let (target, mut times) = (Texture::target(&gpu, SIZE).unwrap(), Vec::new());
        Renderer::new(&gpu)
            .unwrap()
            .draw(&mut gpu.frame().unwrap(), &mut Scene::new(), &Camera::default(), &target)
            .unwrap();
        gpu.wait_idle().unwrap();
        gpu.pass_times(&mut times);
        for name in ["g-buffer", "ao", "lighting", "ssr trace", "tone mapping"] {
            assert!(times.iter().any(|time| time.name == name), "{name} is not in {times:?}");
        }
        drop(gpu);
        let saved = std::fs::read(&file).unwrap();
        std::fs::write(&file, &saved[..saved.len() - 1]).unwrap();
    }
}
