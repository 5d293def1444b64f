//! The procedural meshes in toon shading, with one selected: `cargo run --example effects`.

use jogak_render_vk::glam::{Affine3A, UVec2, Vec2, Vec3, vec3};
use jogak_render_vk::*;

fn main() -> std::result::Result<(), Box<dyn std::error::Error>> {
    let (gpu, mut scene) = (Gpu::new(&GpuDesc::default())?, Scene::new());
    let heights: Vec<f32> = (0..64 * 64)
        .map(|at| 0.25 * (0.3 * (at % 64) as f32).sin() * (0.25 * (at / 64) as f32).cos())
        .collect();
    let mut add = |data: &MeshData, position: Vec3, color: Vec3| {
        let toon = Material::new(MaterialDesc {
            base_color: color.extend(1.0),
            shaders: Toon::default().shaders(),
            ..Default::default()
        })?;
        scene.insert(Object::new(
            &Mesh::new(&gpu, data)?,
            &toon,
            Affine3A::from_translation(position),
        ))
    };
    add(
        &MeshData::height_field(Vec2::splat(24.0), UVec2::splat(64), &heights)?,
        Vec3::NEG_Y,
        vec3(0.25, 0.45, 0.15),
    )?;
    add(&MeshData::cuboid(Vec3::splat(1.2)), Vec3::X * -4.5, vec3(0.7, 0.5, 0.1))?;
    add(&MeshData::cylinder(0.6, 1.4, 48), Vec3::X * -2.7, vec3(0.1, 0.5, 0.6))?;
    let chosen = add(&MeshData::sphere(0.8, 64, 32), Vec3::X * -0.9, vec3(0.8, 0.1, 0.1))?;
    add(&MeshData::torus(0.65, 0.28, 64, 32), Vec3::X * 1.0, vec3(0.5, 0.2, 0.7))?;
    add(&MeshData::cone(0.7, 1.5, 48), Vec3::X * 2.9, vec3(0.8, 0.35, 0.1))?;
    add(&MeshData::capsule(0.45, 0.8, 48), Vec3::X * 4.5, vec3(0.1, 0.25, 0.8))?;
    scene.set_highlighted(chosen, true)?;
    scene.insert_light(Light { range: 25.0, ..Light::sun(vec3(1.0, -0.8, -0.5), 3.0) })?;

    let mut renderer = Renderer::new(&gpu)?;
    renderer.settings.effects = vec![
        Fog::default().effect()?,
        Outline { desaturation: 0.6, ..Outline::default() }.effect()?,
    ];
    let (size, camera) =
        (UVec2::new(960, 540), Camera::looking_at(vec3(0.0, 2.6, 5.8), Vec3::ZERO));
    let picture = Texture::target(&gpu, size)?;
    renderer.draw(&mut gpu.frame()?, &mut scene, &camera, &picture)?;
    image::save_buffer(
        "effects.png",
        &picture.read(&gpu)?,
        size.x,
        size.y,
        image::ColorType::Rgba8,
    )?;
    println!("wrote effects.png");
    Ok(())
}
