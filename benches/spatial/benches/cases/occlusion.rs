//! Occlusion culling at 512×256. There is no peer in Rust.

use glam::{Affine3A, Mat4, Vec3};
use jogak_bench::Suite;
use jogak_bench_spatial::city::{self, CUBE, Rooms};
use jogak_bench_spatial::{Answer, Case};
use jogak_spatial::{
    DepthOrder, Layers, ObjectDesc, Occluder, OccluderMesh, OcclusionBuffer, Octree, SceneIndex,
    Sides,
};

use super::each;

fn draw(
    buffer: &mut OcclusionBuffer,
    camera: Mat4,
    mesh: &OccluderMesh,
    places: &[Affine3A],
) -> Answer {
    buffer.begin(camera, DepthOrder::Reversed).unwrap();
    places.iter().for_each(|transform| buffer.draw(mesh, transform));
    Answer::default()
}

pub(crate) fn all(suite: &mut Suite) {
    let (buffer, camera) = (&mut OcclusionBuffer::default(), city::camera(Vec3::ZERO, Vec3::NEG_Z));
    let cube = OccluderMesh::cuboid(CUBE).unwrap();
    Case::new(suite, "occlusion/draw-boxes")
        .time("ours", city::boxes, |boxes| draw(buffer, camera, &cube, boxes));

    // From among the hills, most triangles are out of view and some are large or cut open.
    let among = city::camera(Vec3::new(0.0, 2.0, -100.0), Vec3::new(1.0, -0.3, -1.0));
    for (name, detail, camera) in [("", 1, camera), ("/108k", 3, camera), ("/among", 1, among)] {
        let (positions, indices) = city::hills(detail);
        let hills = || OccluderMesh::new(&positions, &indices, Sides::Front).unwrap();
        Case::new(suite, format!("occlusion/draw-hills{name}"))
            .time("ours", hills, |hills| draw(buffer, camera, hills, &[Affine3A::IDENTITY]));
        if camera != among {
            Case::new(suite, format!("occlusion/mesh{name}")).time_build(
                "ours",
                || (),
                |()| hills(),
            );
        }
    }
    Case::new(suite, "occlusion/cuboid").time_build(
        "ours",
        || CUBE,
        |&it| OccluderMesh::cuboid(it),
    );

    draw(buffer, camera, &cube, &city::boxes());
    let (mut case, visible) = (Case::new(suite, "occlusion/test-rects"), &mut Vec::new());
    case.time_variant("batch", city::rects, |rects| {
        buffer.test_rects(rects, visible);
        Answer { count: visible.iter().map(|&visible| u64::from(visible)).sum(), sum: 0 }
    });
    case.time("ours", city::rects, |rects| {
        each(rects, |(rect, depth), found| {
            found.count += u64::from(buffer.is_rect_visible(rect, *depth))
        })
    });

    let prepare = || {
        let (rooms, mut scene) = (Rooms::default(), SceneIndex::new());
        for wall in &rooms.walls {
            let transform =
                Affine3A::from_translation(wall.center()) * Affine3A::from_scale(wall.half_size());
            scene.insert_occluder(Occluder { mesh: cube.clone(), transform }, Layers::ALL).unwrap();
        }
        for (&bounds, number) in rooms.walls.iter().chain(&rooms.props).zip(0..) {
            scene.insert(ObjectDesc { bounds, ..Default::default() }, number).unwrap();
        }
        scene.maintain();
        (scene, Octree::build(rooms.lights.into_iter().zip(0..)).unwrap())
    };
    Case::new(suite, "occlusion/rooms").time("ours", prepare, |(scene, lights)| {
        let mut found = Answer::default();
        buffer.begin(Rooms::camera(), DepthOrder::Reversed).unwrap();
        buffer.draw_all(scene.occluders());
        scene.all().query(buffer, |_, &object| found.add(object));
        lights.query(buffer, |_, &light| found.add(light));
        found
    });
}
