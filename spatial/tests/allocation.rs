//! A steady frame allocates nothing.

use jogak_spatial::glam::camera::rh::proj::directx;
use jogak_spatial::glam::{Affine3A, Vec3, vec3};
use jogak_spatial::*;

#[test]
fn moving_rebuilding_culling_and_querying_allocate_nothing() {
    let place = |object: usize, frame: usize| {
        let angle = object as f32 + (frame % 2) as f32;
        Aabb::from_center(
            vec3(angle.sin() * 20.0, angle.cos() * 20.0, object as f32 * -0.1),
            Vec3::ONE,
        )
    };
    let mut scene = SceneIndex::new();
    let object = |object| ObjectDesc { bounds: place(object, 0), ..Default::default() };
    let handles: Vec<_> = (0..1000).map(|index| scene.insert(object(index), ()).unwrap()).collect();
    let corners =
        [vec3(-9.0, 0.0, -9.0), vec3(9.0, 0.0, -9.0), vec3(0.0, 9.0, -9.0), vec3(0.0, -9.0, -7.0)];
    let folded = OccluderMesh::new(&corners, &[0, 1, 2, 1, 0, 3], Sides::Both).unwrap();
    for mesh in [folded, OccluderMesh::cuboid(place(300, 0)).unwrap()] {
        scene
            .insert_occluder(Occluder { mesh, transform: Affine3A::IDENTITY }, Layers::ALL)
            .unwrap();
    }
    let (mut buffer, mut hits, mut found) =
        (OcclusionBuffer::default(), Vec::with_capacity(1000), 0);

    for frame in 0..10 {
        let counts = allocation_counter::measure(|| {
            for (object, &handle) in handles.iter().enumerate().step_by(2) {
                scene.set_bounds(handle, place(object, frame)).unwrap();
            }
            assert!(scene.maintain());
            buffer
                .begin(directx::perspective_infinite_reverse(1.0, 2.0, 0.1), DepthOrder::Reversed)
                .unwrap();
            buffer.draw_all(scene.occluders());
            let (all, ray) = (scene.all(), Ray::new(Vec3::X * 20.0, Vec3::NEG_Z));
            all.query(&buffer, |_, ()| found += 1);
            all.query_batch(&[Sphere::new(Vec3::ZERO, 30.0); 20], |_, _, ()| found += 1);
            all.pairs(|_, _| found += 1);
            all.nearest(Vec3::ZERO, 50, &mut hits);
            all.cast_ray_all(&ray, |_, (), entry| Some(entry), &mut hits);
            assert_eq!(
                all.cast_ray(&ray, |_, (), entry| Some(entry)).map(|hit| hit.distance),
                Some(hits[0].distance)
            );
        });
        assert!(frame < 4 || counts.count_total == 0, "frame {frame} allocated");
    }
    assert!(found > 10_000);
}
