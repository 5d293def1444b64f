//! A steady frame allocates nothing, even with things moving.

use jogak_render_vk::glam::{Affine3A, Mat4, UVec2, Vec2, Vec3, Vec4};
use jogak_render_vk::particles::{Effect, EffectDesc, Emitter, Shading};
use jogak_render_vk::*;

#[test]
fn a_steady_frame_allocates_nothing() -> Result<()> {
    let gpu = Gpu::new(&GpuDesc::default())?;
    let (mut scene, mut renderer, mut canvas) =
        (Scene::new(), Renderer::new(&gpu)?, Canvas::default());
    renderer.settings = Settings {
        shadow_atlas_height: 1024,
        effects: vec![Bloom::default().effect()?],
        ..Default::default()
    };
    let (cube, plain) =
        (MeshData::cuboid(Vec3::splat(2.0)), Material::new(MaterialDesc::default())?);
    let glass = Material::new(MaterialDesc { alpha: AlphaMode::Blend, ..Default::default() })?;
    let rigged = Mesh::new(
        &gpu,
        &MeshData { joints: vec![[0; 4]; 24], weights: vec![Vec4::X; 24], ..cube.clone() },
    )?;
    let (cube, at) =
        (Mesh::new(&gpu, &cube)?, |x: f32| Affine3A::from_translation(Vec3::new(x, 0.0, -x.abs())));
    for x in -15..15 {
        scene.insert(Object::new(&cube, if x == 0 { &glass } else { &plain }, at(x as f32)))?;
    }
    let (mover, dancer) = (
        scene.insert(Object::new(&cube, &plain, at(0.0)))?,
        scene.insert(Object::new(&rigged, &plain, at(1.0)))?,
    );
    let lamp = scene.insert_light(Light::default())?;
    scene.insert_light(Light::sun(Vec3::NEG_ONE, 1.0))?;
    let emitters = vec![Emitter { rate: 100.0, shading: Shading::Lit, ..Default::default() }];
    scene.insert_effect(
        &Effect::new(&gpu, &EffectDesc { emitters }, &Default::default())?,
        at(0.0),
        0,
    )?;
    let (target, mut font) = (
        Texture::target(&gpu, UVec2::splat(32))?,
        Font::new(&gpu, &[epaint_default_fonts::HACK_REGULAR])?,
    );

    let mut play = |lighting, sway: f32| {
        renderer.settings.lighting = lighting;
        scene.set_transform(mover, at(sway))?;
        scene.set_pose(dancer, &[Mat4::from_rotation_y(sway)], &[])?;
        scene.set_light(
            lamp,
            Light { position: Vec3::new(sway, 3.0, 0.0), shadows: true, ..Light::default() },
        )?;
        scene.advance(1.0 / 60.0)?;
        canvas.clear();
        canvas.text(&mut font, "steady", Vec2::ZERO, 8.0, Vec4::ONE)?;
        let (mut frame, camera) =
            (gpu.frame()?, Camera::looking_at(Vec3::new(sway, 2.0, 8.0), Vec3::ZERO));
        renderer.draw(&mut frame, &mut scene, &camera, &target)?;
        canvas.draw(&mut frame, &target, Load::Keep)?;
        frame.submit()
    };
    for lighting in [Lighting::Clustered, Lighting::Volumes] {
        let mut frames =
            || (0..12).for_each(|index| play(lighting, 0.1 * (index % 4) as f32).unwrap());
        frames();
        assert_eq!(allocation_counter::measure(frames).count_total, 0, "{lighting:?}");
    }
    Ok(())
}
