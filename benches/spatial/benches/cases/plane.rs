//! Cases in two dimensions.

use jogak_bench::Suite;
use jogak_bench_spatial::{Answer, Case, World};
use jogak_spatial::{Aabb, Quadtree, Rect};
use packed_spatial_index::{Box2D, Index2DBuilder, SearchWorkspace};
use parry2d::partitioning::{Bvh, BvhBuildStrategy};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use super::{Lazy, each};

fn ours(rects: &[Rect]) -> Quadtree<u32> {
    Quadtree::build(rects.iter().copied().zip(0..)).unwrap()
}

fn rects(boxes: &[Aabb]) -> Vec<Rect> {
    boxes.iter().map(World::rect).collect()
}

fn packed_box(b: &Rect) -> Box2D {
    Box2D::new(b.min.x.into(), b.min.y.into(), b.max.x.into(), b.max.y.into())
}

fn packed(rects: &[Rect], node_size: usize) -> Index2DBuilder {
    let mut builder = Index2DBuilder::new(rects.len()).node_size(node_size);
    rects.iter().for_each(|rect| builder.add(packed_box(rect)));
    builder
}

fn parry_box(b: &Rect) -> parry2d::bounding_volume::Aabb {
    parry2d::bounding_volume::Aabb::new(b.min, b.max)
}

fn parry(rects: &[Rect]) -> Bvh {
    Bvh::from_iter(BvhBuildStrategy::Binned, rects.iter().map(parry_box).enumerate())
}

fn rstar(rects: &[Rect]) -> RTree<GeomWithData<Rectangle<[f32; 2]>, u32>> {
    let object = |(b, n): (&Rect, u32)| {
        GeomWithData::new(Rectangle::from_corners(b.min.into(), b.max.into()), n)
    };
    RTree::bulk_load(rects.iter().zip(0..).map(object).collect())
}

pub(crate) fn boxes(suite: &mut Suite, name: &str, world: &Lazy) {
    let mut case = Case::new(suite, format!("box2/{name}"));
    let (objects, queries) = (|| rects(&world.boxes), || rects(&world.queries));
    case.time(
        "ours",
        || (ours(&objects()), queries()),
        |(tree, queries)| {
            each(queries, |query, found| tree.query(query, |_, &object| found.add(object as usize)))
        },
    );
    case.time_variant(
        "batch",
        || (ours(&objects()), queries()),
        |(tree, queries)| {
            let mut found = Answer::default();
            tree.view().query_batch(queries, |_, _, &object| found.add(object as usize));
            found
        },
    );
    let work = &mut SearchWorkspace::new();
    for size in [16, 32] {
        let prepare = || (packed(&objects(), size).finish_simd_f32().unwrap(), queries());
        case.time(&format!("packed f32 {size}"), prepare, |(index, queries)| {
            each(queries, |query, found| found.add_all(index.search_with(packed_box(query), work)))
        });
    }
    let prepare = || (packed(&objects(), 16).finish_simd().unwrap(), queries());
    case.time("packed f64", prepare, |(index, queries)| {
        each(queries, |query, found| found.add_all(index.search_with(packed_box(query), work)))
    });
    case.time(
        "parry",
        || (parry(&objects()), queries()),
        |(bvh, queries)| {
            each(queries, |query, found| {
                bvh.intersect_aabb(&parry_box(query)).for_each(|object| found.add(object as usize))
            })
        },
    );
    case.time(
        "rstar",
        || (rstar(&objects()), queries()),
        |(tree, queries)| {
            each(queries, |query, found| {
                let hits = tree.locate_in_envelope_intersecting(AABB::from_corners(
                    query.min.into(),
                    query.max.into(),
                ));
                hits.for_each(|object| found.add(object.data as usize));
            })
        },
    );
}

pub(crate) fn build(suite: &mut Suite, name: &str, world: &Lazy) {
    let mut case = Case::new(suite, format!("build2/{name}"));
    let objects = || rects(&world.boxes);
    let reporting_memory = || {
        let bytes = ours(&objects()).memory_used() as f64 / world.boxes.len() as f64;
        println!("build2/{name}: {bytes:.1} bytes per object");
        objects()
    };
    case.time_build("ours", reporting_memory, |rects| ours(rects));
    case.time_build("packed f32", objects, |rects| packed(rects, 16).finish_simd_f32());
    case.time_build("packed f64", objects, |rects| packed(rects, 16).finish_simd());
    case.time_build("packed scalar", objects, |rects| packed(rects, 16).finish());
    case.time_build("parry", objects, |rects| parry(rects));
    case.time_build("rstar", objects, |rects| rstar(rects));
}
