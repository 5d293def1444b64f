//! Draws a lit, shadowed sphere on a glossy floor, with no window: `cargo run --example picture`.

use jogak_render_vk::glam::{Affine3A, UVec2, Vec2, Vec3, Vec4};
use jogak_render_vk::*;

fn main() -> std::result::Result<(), Box<dyn std::error::Error>> {
    let gpu = Gpu::new(&GpuDesc::default())?;
    let mut scene = Scene::new();
    for (mesh, height, base_color) in [
        (MeshData::plane(Vec2::splat(40.0), UVec2::ONE), 0.0, Vec4::new(0.2, 0.2, 0.22, 1.0)),
        (MeshData::sphere(1.0, 64, 32), 1.0, Vec4::new(0.8, 0.1, 0.05, 1.0)),
    ] {
        let material =
            Material::new(MaterialDesc { base_color, roughness: 0.15, ..Default::default() })?;
        scene.insert(Object::new(
            &Mesh::new(&gpu, &mesh)?,
            &material,
            Affine3A::from_translation(Vec3::Y * height),
        ))?;
    }
    scene.insert_light(Light::sun(Vec3::new(-1.0, -1.2, -0.4), 3.0))?;

    let (size, camera) =
        (UVec2::new(960, 540), Camera::looking_at(Vec3::new(0.0, 1.6, 5.0), Vec3::Y * 0.6));
    let target = Texture::target(&gpu, size)?;
    let mut frame = gpu.frame()?;
    Renderer::new(&gpu)?.draw(&mut frame, &mut scene, &camera, &target)?;
    frame.submit()?;
    image::save_buffer(
        "picture.png",
        &target.read(&gpu)?,
        size.x,
        size.y,
        image::ColorType::Rgba8,
    )?;
    println!("wrote picture.png");
    Ok(())
}
