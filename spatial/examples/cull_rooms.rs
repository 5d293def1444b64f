//! Culls a row of rooms and draws the occlusion buffer: `cargo run --example cull_rooms [FILE.png]`.

use image::{GrayImage, Luma};
use jogak_spatial::glam::camera::rh::{proj::vulkan, view::look_at_mat4};
use jogak_spatial::glam::{Affine3A, UVec2, Vec3, vec3};
use jogak_spatial::{
    Aabb, DepthOrder, Layers, ObjectDesc, Occluder, OccluderMesh, OcclusionBuffer, SceneIndex,
};

const NEAR: f32 = 0.1;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // A floor, and a wall with a doorway.
    let pieces = [
        Aabb::new(vec3(-20.0, -0.2, -6.0), vec3(20.0, 0.0, 0.0)),
        Aabb::new(vec3(-20.0, 0.0, -6.0), vec3(-0.8, 5.0, -5.8)),
        Aabb::new(vec3(0.8, 0.0, -6.0), vec3(20.0, 5.0, -5.8)),
        Aabb::new(vec3(-0.9, 2.4, -6.0), vec3(0.9, 5.0, -5.8)),
    ];
    let meshes = pieces.into_iter().map(OccluderMesh::cuboid).collect::<Result<Vec<_>, _>>()?;

    let mut scene = SceneIndex::new();
    for room in 0..50 {
        let transform = Affine3A::from_translation(Vec3::NEG_Z * 6.0 * room as f32);
        for mesh in &meshes {
            scene.insert_occluder(Occluder { mesh: mesh.clone(), transform }, Layers::ALL)?;
        }
        for x in -19..20 {
            let barrel = Aabb::from_center(vec3(x as f32, 0.5, -3.0), vec3(0.3, 0.5, 0.3));
            scene.insert(
                ObjectDesc { bounds: barrel.transformed(&transform), ..Default::default() },
                room,
            )?;
        }
    }

    // Each frame:
    let view = look_at_mat4(vec3(1.1, 1.6, -1.0), vec3(0.0, 1.4, -9.0), Vec3::Y);
    let mut buffer = OcclusionBuffer::default();
    scene.maintain();
    buffer
        .begin(vulkan::perspective_infinite_reverse(1.0, 2.0, NEAR) * view, DepthOrder::Reversed)?;
    let drawn = buffer.draw_all(scene.occluders());
    let (mut in_frustum, mut visible) = (0, 0);
    scene.all().query(buffer.frustum(), |_, _| in_frustum += 1);
    scene.all().query(&buffer, |_, _| visible += 1);
    println!(
        "Drew {drawn} occluders. Of {in_frustum} barrels in the frustum, {visible} may be seen."
    );

    let size = buffer.size();
    let picture = GrayImage::from_fn(size.x, size.y, |x, y| {
        let depth = buffer.depth_at(UVec2::new(x, y)).unwrap_or(0.0);
        Luma([(depth / NEAR * 700.0) as u8])
    });
    let path = std::env::args().nth(1).unwrap_or("occlusion.png".into());
    picture.save(&path).map_err(|error| format!("cannot write {path}: {error}"))?;
    println!("Wrote {path}");
    Ok(())
}
