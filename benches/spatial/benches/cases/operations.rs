//! The operations that no peer is timed on. Each case runs at two sizes, to show how it grows.

use glam::{Quat, Vec3};
use jogak_bench::Suite;
use jogak_bench_spatial::{Answer, Case};
use jogak_spatial::{Aabb, Cone, Handle, Layers, Obb, Octree, Ray, Shape, Sphere, StoredOctree};
use rkyv::Archived;
use rkyv::rancor::Error;

use super::{Lazy, each};

/// Each object is on one of eight layers.
fn build(boxes: &[Aabb]) -> Octree<u32> {
    let object = |(&bounds, number): (&Aabb, u32)| (bounds, Layers(1 << (number % 8)), number);
    Octree::build_layered(boxes.iter().zip(0..).map(object)).unwrap()
}

fn counted(count: usize) -> Answer {
    Answer { count: count as u64, sum: 0 }
}

pub(crate) fn all(suite: &mut Suite, size: &str, world: &Lazy) {
    edits(suite, size, world);
    let reach = |query: &Aabb| query.half_size().x;
    let turn = Quat::from_scaled_axis(Vec3::ONE);
    shape(suite, format!("ops/point/{size}"), world, Layers::ALL, Aabb::center);
    shape(suite, format!("ops/one-layer/{size}"), world, Layers(1), |query| *query);
    shape(suite, format!("ops/sphere/{size}"), world, Layers::ALL, |query| {
        Sphere::new(query.center(), reach(query))
    });
    shape(suite, format!("ops/obb/{size}"), world, Layers::ALL, |query| {
        Obb::new(query.center(), query.half_size(), turn)
    });
    shape(suite, format!("ops/cone/{size}"), world, Layers::ALL, |query| {
        Cone::new(query.center(), Vec3::ONE, 0.5, 3.0 * reach(query))
    });
    searches(suite, size, world);
    stored(suite, size, world);
}

fn edits(suite: &mut Suite, size: &str, world: &Lazy) {
    let mut edit = |name: &str, edit: fn(&mut Octree<u32>, Handle)| {
        let prepare = || {
            let tree = build(&world.boxes);
            let handles: Vec<_> = tree.iter().map(|(handle, _)| handle).collect();
            (tree, handles)
        };
        let mut case = Case::new(suite, format!("ops/{name}/{size}"));
        case.time_fresh("ours", prepare, |(tree, handles)| {
            handles.iter().for_each(|&handle| edit(tree, handle));
            Answer::default()
        });
    };
    edit("remove", |tree, handle| _ = tree.remove(handle).unwrap());
    edit("set-layers", |tree, handle| tree.set_layers(handle, Layers(256)).unwrap());
    edit("all-to-one-point", |tree, handle| tree.set_bounds(handle, Aabb::default()).unwrap());
    edit("all-onto-a-line", |tree, handle| {
        let center = Vec3::X * handle.index() as f32;
        tree.set_bounds(handle, Aabb::from_center(center, Vec3::ONE)).unwrap();
    });
    let rebuild = |tree: &mut Octree<u32>| {
        tree.rebuild();
        Answer::default()
    };
    Case::new(suite, format!("ops/rebuild/{size}")).time("ours", || build(&world.boxes), rebuild);
}

fn shape<S: Shape<3>>(
    suite: &mut Suite,
    name: String,
    world: &Lazy,
    layers: Layers,
    shape: impl Fn(&Aabb) -> S,
) {
    let query = |tree: &mut Octree<u32>| {
        let view = tree.view().layers(layers);
        each(&world.queries, |query, found| view.query(&shape(query), |_, _| found.count += 1))
    };
    Case::new(suite, name).time("ours", || build(&world.boxes), query);
}

fn searches(suite: &mut Suite, size: &str, world: &Lazy) {
    let prepare = || {
        let rays = world.rays().into_iter().map(|(origin, way)| Ray::new(origin, way));
        (build(&world.boxes), Vec::from_iter(rays))
    };
    let mut case = |name: &str, search: &mut dyn FnMut(&Octree<u32>, &[Ray]) -> Answer| {
        let mut case = Case::new(suite, format!("ops/{name}/{size}"));
        case.time("ours", prepare, |(tree, rays)| search(tree, rays));
    };
    let (hits, found, nearest) = (&mut Vec::new(), &mut Vec::new(), &mut Vec::new());
    case("ray-all", &mut |tree, rays| {
        each(rays, |ray, found| {
            tree.view().cast_ray_all(ray, |_, _, entry| Some(entry), hits);
            found.count += hits.len() as u64;
        })
    });
    case("nearest-1000", &mut |tree, rays| {
        each(&rays[..100], |ray, found| {
            tree.nearest(ray.origin(), 1000, hits);
            found.count += hits.len() as u64;
        })
    });
    case("par-query", &mut |tree, _| {
        tree.view().par_query(&world.queries, found);
        counted(found.iter().map(Vec::len).sum())
    });
    case("par-rays", &mut |tree, rays| {
        tree.view().par_cast_rays(rays, |_, _, _, entry| Some(entry), nearest);
        counted(nearest.iter().flatten().count())
    });
}

fn stored(suite: &mut Suite, size: &str, world: &Lazy) {
    let store = |tree: Octree<u32>| rkyv::to_bytes::<Error>(&StoredOctree::from(tree)).unwrap();
    let mut case = |name: &str, open: fn(&[u8]) -> Answer| {
        let mut case = Case::new(suite, format!("ops/{name}/{size}"));
        case.time("ours", || store(build(&world.boxes)), |bytes| open(bytes));
    };
    case("access", |bytes| {
        counted(rkyv::access::<Archived<StoredOctree<u32>>, Error>(bytes).map_or(0, |_| 1))
    });
    case("restore", |bytes| {
        let stored = rkyv::from_bytes::<StoredOctree<u32>, Error>(bytes).unwrap();
        counted(Octree::try_from(stored).unwrap().len())
    });
    let mut case = Case::new(suite, format!("ops/store/{size}"));
    case.time_fresh(
        "ours",
        || build(&world.boxes),
        |tree| counted(store(std::mem::take(tree)).len()),
    );
}
