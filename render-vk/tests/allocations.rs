//! A steady frame allocates nothing, even with things moving.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use jogak_render_vk::glam::{Affine3A, Mat4, UVec2, Vec2, Vec3, Vec4};
use jogak_render_vk::particles::{Effect, EffectDesc, Emitter, Shading};
use jogak_render_vk::*;

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: it passes every call on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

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
        scene.add(Object::new(&cube, if x == 0 { &glass } else { &plain }, at(x as f32)))?;
    }
    let (mover, dancer) = (
        scene.add(Object::new(&cube, &plain, at(0.0)))?,
        scene.add(Object::new(&rigged, &plain, at(1.0)))?,
    );
    let lamp = scene.add_light(Light::default())?;
    scene.add_light(Light::sun(Vec3::NEG_ONE, 1.0))?;
    let emitters = vec![Emitter { rate: 100.0, shading: Shading::Lit, ..Default::default() }];
    scene.add_effect(
        &Effect::new(&gpu, &EffectDesc { emitters }, &Default::default())?,
        at(0.0),
        0,
    )?;
    let (target, mut font) = (
        Texture::target(&gpu, UVec2::splat(32))?,
        Font::new(&gpu, &[epaint_default_fonts::HACK_REGULAR])?,
    );

    for lighting in [Lighting::Clustered, Lighting::Volumes] {
        renderer.settings.lighting = lighting;
        for index in 0..24 {
            let (before, sway) = (ALLOCATIONS.get(), 0.1 * (index % 4) as f32);
            scene.set_transform(mover, at(sway))?;
            scene.set_pose(dancer, &[Mat4::from_rotation_y(sway)], &[])?;
            scene.set_light(
                lamp,
                Light { position: Vec3::new(sway, 3.0, 0.0), shadows: true, ..Light::default() },
            )?;
            scene.advance(1.0 / 60.0)?;
            canvas.clear();
            canvas.text(&mut font, "steady", Vec2::ZERO, 8.0, Vec4::ONE)?;
            let mut frame = gpu.frame()?;
            renderer.draw(
                &mut frame,
                &mut scene,
                &Camera::looking_at(Vec3::new(sway, 2.0, 8.0), Vec3::ZERO),
                &target,
            )?;
            canvas.draw(&mut frame, &target, Load::Keep)?;
            frame.submit()?;
            assert!(
                index < 12 || ALLOCATIONS.get() == before,
                "frame {index} allocated with {lighting:?}"
            );
        }
    }
    Ok(())
}
