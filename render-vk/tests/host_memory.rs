//! Frames must not grow the process. A driver can leak where `Gpu::memory_used` does not see it, so
//! this binary has one test, and runs every built-in shader.
#![cfg(target_os = "linux")]

use jogak_render_vk::glam::{Affine3A, Mat4, UVec2, Vec2, Vec3, Vec4};
use jogak_render_vk::particles::{Effect, EffectAssets, EffectDesc, Emitter, Look, Shading};
use jogak_render_vk::*;

fn resident_kib() -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    status
        .lines()
        .find_map(|line| line.strip_prefix("RssAnon:")?.trim_end_matches("kB").trim().parse().ok())
        .unwrap()
}

#[test]
fn no_shader_leaks_as_it_is_used() -> Result<()> {
    let gpu = Gpu::new(&GpuDesc::default())?;
    let (mut scene, mut renderer, mut canvas) =
        (Scene::new(), Renderer::new(&gpu)?, Canvas::default());
    let [target, first, second] =
        [(); 3].map(|()| Texture::target(&gpu, UVec2::new(8, 64)).unwrap());
    let cube = MeshData::cuboid(Vec3::ONE);
    let mesh = Mesh::new(
        &gpu,
        &MeshData { joints: vec![[0; 4]; 24], weights: vec![Vec4::X; 24], ..cube.clone() },
    )?;
    let mapped = |alpha| MaterialDesc {
        alpha,
        normal_map: Some(first.clone().into()),
        ..Default::default()
    };
    let toon = MaterialDesc { shaders: Toon::default().shaders(), ..Default::default() };
    let mut objects = Vec::new();
    for desc in [
        MaterialDesc::default(),
        toon,
        mapped(AlphaMode::Opaque),
        mapped(AlphaMode::Mask(0.5)),
        mapped(AlphaMode::Blend),
    ] {
        objects.push(scene.insert(Object::new(
            &mesh,
            &Material::new(desc)?,
            Affine3A::IDENTITY,
        ))?);
    }
    scene.insert_light(Light { position: Vec3::splat(2.0), shadows: true, ..Light::default() })?;
    let emitter = |look, shading| Emitter {
        rate: 600.0,
        look,
        shading,
        size: [0.001; 2],
        ..Default::default()
    };
    let emitters = vec![
        emitter(Look::Billboard, Shading::Additive),
        emitter(Look::Billboard, Shading::Lit),
        emitter(Look::Mesh("cube".into()), Shading::Lit),
    ];
    let assets = EffectAssets { meshes: [("cube".into(), cube)].into(), ..Default::default() };
    scene.insert_effect(
        &Effect::new(&gpu, &EffectDesc { emitters }, &assets)?,
        Affine3A::IDENTITY,
        0,
    )?;
    for (filter, textures) in [
        (Filter::Linear, &[][..]),
        (Filter::Nearest, &[&first]),
        (Filter::Linear, &[&first, &second]),
    ] {
        canvas.set_filter(filter);
        canvas.circle(Vec2::ONE, 1.0, &Style::default());
        textures.iter().for_each(|texture| canvas.sprite(texture, &Sprite::default()));
    }

    let effects =
        vec![Fog::default().effect()?, Bloom::default().effect()?, Outline::default().effect()?];
    let base = Settings { shadow_atlas_height: 1024, effects, ..Default::default() };
    let variants = [
        Settings {
            lighting: Lighting::Volumes,
            ao: Some(AoSettings { method: AoMethod::Ssao, ..Default::default() }),
            ..base.clone()
        },
        Settings { lighting: Lighting::Naive, ..base.clone() },
        Settings { debug_view: Some(DebugView::LightCount), ..base.clone() },
        base,
    ];
    let mut play = |rounds: usize| {
        for settings in variants.iter().cycle().take(rounds * variants.len()) {
            renderer.settings.clone_from(settings);
            objects
                .iter()
                .try_for_each(|&object| scene.set_pose(object, &[Mat4::IDENTITY], &[]))?;
            scene.advance(1.0 / 60.0)?;
            let mut frame = gpu.frame()?;
            renderer.draw(
                &mut frame,
                &mut scene,
                &Camera::looking_at(Vec3::Z * 3.0, Vec3::ZERO),
                &target,
            )?;
            canvas.draw(&mut frame, &target, Load::Keep)?;
        }
        gpu.wait_idle().map(|()| resident_kib())
    };
    // One leaked shader is several hundred KiB.
    let (before, after) = (play(10)?, play(60)?);
    assert!(after < before + 6000, "it grew from {before} KiB to {after}");
    Ok(())
}
