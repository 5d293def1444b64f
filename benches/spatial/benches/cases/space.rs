//! Cases in three dimensions.

use std::time::Duration;

use glam::{Mat4, UVec2, Vec3};
use jogak_bench::Suite;
use jogak_bench_spatial::{Answer, Case, World};
use jogak_spatial::{Aabb, Frustum, Handle, Mobility, ObjectDesc, Octree, Ray, SceneIndex};
use obvhs::cwbvh::CwBvh;
use obvhs::ray::RayHit;
use obvhs::{BvhBuildParams, traverse};
use packed_spatial_index::{
    Box3D, ClipSpaceZ, Frustum3D, Index3DBuilder, NeighborWorkspace, Point3D, Ray3D,
    SearchWorkspace,
};
use parry3d::partitioning::{Bvh, BvhBuildStrategy, BvhWorkspace};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use super::{Lazy, each};

fn ours(boxes: &[Aabb]) -> Octree<u32> {
    Octree::build(boxes.iter().copied().zip(0..)).unwrap()
}

fn our_boxes(tree: &Octree<u32>, queries: &[Aabb]) -> Answer {
    each(queries, |query, found| tree.query(query, |_, &object| found.add(object as usize)))
}

fn packed_point(point: Vec3) -> Point3D {
    Point3D::new(point.x.into(), point.y.into(), point.z.into())
}

fn packed_box(b: &Aabb) -> Box3D {
    let (min, max) = (b.min.as_dvec3(), b.max.as_dvec3());
    Box3D::new(min.x, min.y, min.z, max.x, max.y, max.z)
}

fn packed(boxes: &[Aabb], node_size: usize) -> Index3DBuilder {
    let mut builder = Index3DBuilder::new(boxes.len()).node_size(node_size);
    boxes.iter().for_each(|bounds| builder.add(packed_box(bounds)));
    builder
}

fn parry_box(b: &Aabb) -> parry3d::bounding_volume::Aabb {
    parry3d::bounding_volume::Aabb::new(b.min, b.max)
}

fn parry(boxes: &[Aabb]) -> Bvh {
    Bvh::from_iter(BvhBuildStrategy::Binned, boxes.iter().map(parry_box).enumerate())
}

fn parry_boxes(bvh: &Bvh, queries: &[Aabb]) -> Answer {
    each(queries, |query, found| {
        bvh.intersect_aabb(&parry_box(query)).for_each(|object| found.add(object as usize));
    })
}

fn obvhs_box(b: &Aabb) -> obvhs::aabb::Aabb {
    obvhs::aabb::Aabb::new(b.min.into(), b.max.into())
}

/// The tree, and the boxes in its order.
fn obvhs(boxes: &[Aabb], quality: BvhBuildParams) -> (CwBvh, Vec<obvhs::aabb::Aabb>) {
    let boxes: Vec<_> = boxes.iter().map(obvhs_box).collect();
    let bvh = obvhs::cwbvh::builder::build_cwbvh(&boxes, quality, &mut Duration::default());
    let ordered = bvh.primitive_indices.iter().map(|&index| boxes[index as usize]).collect();
    (bvh, ordered)
}

fn rstar_object((b, number): (&Aabb, u32)) -> GeomWithData<Rectangle<[f32; 3]>, u32> {
    GeomWithData::new(Rectangle::from_corners(b.min.into(), b.max.into()), number)
}

fn rstar(boxes: &[Aabb]) -> RTree<GeomWithData<Rectangle<[f32; 3]>, u32>> {
    RTree::bulk_load(boxes.iter().zip(0..).map(rstar_object).collect())
}

/// Us and the fastest peer.
fn boxes_against_packed(case: &mut Case, world: &Lazy) {
    case.time("ours", || ours(&world.boxes), |tree| our_boxes(tree, &world.queries));
    case.time_variant(
        "batch",
        || ours(&world.boxes),
        |tree| {
            let mut found = Answer::default();
            tree.view().query_batch(&world.queries, |_, _, &object| found.add(object as usize));
            found
        },
    );
    let work = &mut SearchWorkspace::new();
    for size in [16, 32] {
        let prepare = || packed(&world.boxes, size).finish_simd_f32().unwrap();
        case.time(&format!("packed f32 {size}"), prepare, |index| {
            each(&world.queries, |query, found| {
                found.add_all(index.search_with(packed_box(query), work))
            })
        });
    }
}

pub(crate) fn boxes(suite: &mut Suite, name: &str, world: &Lazy) {
    let mut case = Case::new(suite, format!("box3/{name}"));
    boxes_against_packed(&mut case, world);
    let work = &mut SearchWorkspace::new();
    case.time(
        "packed f64",
        || packed(&world.boxes, 16).finish_simd().unwrap(),
        |index| {
            each(&world.queries, |query, found| {
                found.add_all(index.search_with(packed_box(query), work))
            })
        },
    );
    case.time(
        "obvhs",
        || obvhs(&world.boxes, BvhBuildParams::medium_build()),
        |(bvh, boxes)| {
            each(&world.queries, |query, found| {
                let (query, mut state) = (obvhs_box(query), bvh.new_traversal(glam::Vec3A::ZERO));
                let mut node;
                traverse!(bvh, node, state, node.intersect_aabb(&query, state.oct_inv4), {
                    if boxes[state.primitive_id as usize].intersect_aabb(&query) {
                        found.add(bvh.primitive_indices[state.primitive_id as usize] as usize);
                    }
                });
            })
        },
    );
    case.time("parry", || parry(&world.boxes), |bvh| parry_boxes(bvh, &world.queries));
    case.time(
        "rstar",
        || rstar(&world.boxes),
        |tree| {
            each(&world.queries, |query, found| {
                let hits = tree.locate_in_envelope_intersecting(AABB::from_corners(
                    query.min.into(),
                    query.max.into(),
                ));
                hits.for_each(|object| found.add(object.data as usize));
            })
        },
    );
}

/// The uniform world with objects that upset grids and Morton codes.
pub(crate) fn awkward(suite: &mut Suite) {
    type Change = fn(&mut Vec<Aabb>);
    let changes: [(&str, Change); 4] = [
        ("one-at-1e9", |boxes| boxes.push(Aabb::from_center(Vec3::splat(1e9), Vec3::ONE))),
        ("one-at-3e38", |boxes| boxes.push(Aabb::from_center(Vec3::splat(-3e38), Vec3::ONE))),
        ("20000-identical", |boxes| {
            boxes.extend([Aabb::new(Vec3::splat(500.0), Vec3::splat(500.0)); 20_000])
        }),
        ("some-large", |boxes| boxes.iter_mut().step_by(100).for_each(|b| *b = b.expanded(50.0))),
    ];
    for (name, change) in changes {
        let world = super::lazy(move || {
            let mut world = World::new(3, 100_000, jogak_bench_spatial::Spread::Uniform);
            change(&mut world.boxes);
            world
        });
        boxes_against_packed(&mut Case::new(suite, format!("box3/{name}")), &world);
        let mut case = Case::new(suite, format!("build3/{name}"));
        case.time_build("ours", || &world.boxes, |boxes| ours(boxes));
        case.time_build("packed scalar", || &world.boxes, |boxes| packed(boxes, 16).finish());
    }
}

pub(crate) fn rays(suite: &mut Suite, name: &str, world: &Lazy) {
    let mut case = Case::rounded(suite, format!("ray3/{name}"));
    case.time(
        "ours",
        || (ours(&world.boxes), world.rays()),
        |(tree, rays)| {
            each(rays, |&(origin, direction), found| {
                let hit = tree.cast_ray(&Ray::new(origin, direction), |_, _, entry| Some(entry));
                hit.inspect(|hit| found.add_distance(hit.distance));
            })
        },
    );
    for (who, quality) in [
        ("obvhs medium", BvhBuildParams::medium_build()),
        ("obvhs slow", BvhBuildParams::slow_build()),
    ] {
        case.time(
            who,
            || (obvhs(&world.boxes, quality), world.rays()),
            |((bvh, boxes), rays)| {
                each(rays, |&(origin, direction), found| {
                    let (ray, mut hit) =
                        (obvhs::ray::Ray::new_inf(origin.into(), direction.into()), RayHit::none());
                    if bvh.ray_traverse(ray, &mut hit, |ray, index| {
                        boxes[index].intersect_ray(ray).max(0.0)
                    }) {
                        found.add_distance(hit.t);
                    }
                })
            },
        );
    }
    let work = &mut NeighborWorkspace::new();
    case.time(
        "packed f64",
        || (packed(&world.boxes, 16).finish_simd().unwrap(), world.rays()),
        |(index, rays)| {
            each(rays, |&(origin, direction), found| {
                let [x, y, z] = direction.as_dvec3().to_array();
                let hit = index
                    .raycast_closest_with(Ray3D::new(packed_point(origin), x, y, z, 1e9), work);
                hit.inspect(|hit| found.add_distance(hit.1 as f32));
            })
        },
    );
    case.time(
        "parry",
        || (parry(&world.boxes), world.rays()),
        |(bvh, rays)| {
            each(rays, |&(origin, direction), found| {
                let ray = parry3d::query::Ray::new(origin, direction);
                let test = |object, limit| Some(bvh.leaf_node(object)?.cast_ray(&ray, limit));
                bvh.cast_ray(&ray, 1e9, test).inspect(|hit| found.add_distance(hit.1));
            })
        },
    );
}

pub(crate) fn frustums(suite: &mut Suite, name: &str, range: f32, world: &Lazy) {
    let mut case = Case::rounded(suite, format!("frustum/{name}"));
    case.time(
        "ours",
        || (ours(&world.boxes), world.cameras(range)),
        |(tree, cameras)| {
            each(cameras, |&camera, found| {
                tree.query(&Frustum::from_view_projection(camera), |_, &object| {
                    found.add(object as usize)
                });
            })
        },
    );
    let frustum = |camera: &Mat4| {
        Frustum3D::from_view_projection(
            camera.as_dmat4().transpose().to_cols_array_2d(),
            ClipSpaceZ::ZeroToOne,
        )
    };
    let hits = &mut Vec::new();
    macro_rules! packed {
        ($who:literal, $finish:ident, $search:ident) => {
            let prepare = || (packed(&world.boxes, 16).$finish().unwrap(), world.cameras(range));
            case.time($who, prepare, |(index, cameras)| {
                each(cameras, |camera, found| {
                    index.$search(&frustum(camera), hits);
                    found.add_all(hits);
                })
            });
        };
    }
    packed!("packed f32", finish_simd_f32, search_region_into);
    packed!("packed f64", finish_simd, search_region_into);
    packed!("packed scalar", finish, search_into);
}

pub(crate) fn build(suite: &mut Suite, name: &str, world: &Lazy) {
    let mut case = Case::new(suite, format!("build3/{name}"));
    let objects = || &world.boxes[..];
    let reporting_memory = || {
        let bytes = ours(objects()).memory_used() as f64 / world.boxes.len() as f64;
        println!("build3/{name}: {bytes:.1} bytes per object");
        objects()
    };
    case.time_build("ours", reporting_memory, |boxes| ours(boxes));
    case.time_build("packed f32", objects, |boxes| packed(boxes, 16).finish_simd_f32());
    case.time_build("packed f64", objects, |boxes| packed(boxes, 16).finish_simd());
    case.time_build("packed scalar", objects, |boxes| packed(boxes, 16).finish());
    case.time_build("obvhs", objects, |boxes| obvhs(boxes, BvhBuildParams::fastest_build()));
    case.time_build("parry", objects, |boxes| parry(boxes));
    case.time_build("rstar", objects, |boxes| rstar(boxes));
}

/// Sixty frames of moves and then the box queries.
pub(crate) fn frames(suite: &mut Suite, name: &str, take_turns: bool, world: &Lazy) {
    let moves = std::cell::LazyCell::new(|| world.moves(take_turns));
    type Frame<'a> = &'a mut dyn FnMut(&[(usize, Aabb)]) -> Answer;
    let play = |frame: Frame| {
        each(&moves, |moves, all| {
            let found = frame(moves);
            *all = Answer { count: all.count + found.count, sum: all.sum + found.sum };
        })
    };
    let mut case = Case::new(suite, format!("frame3/{name}"));
    let prepare = || {
        let tree = ours(&world.boxes);
        (tree.iter().map(|(handle, _)| handle).collect::<Vec<_>>(), tree)
    };
    case.time_fresh("ours", prepare, |(handles, tree)| {
        play(&mut |moves| {
            moves.iter().for_each(|&(object, to)| tree.set_bounds(handles[object], to).unwrap());
            tree.maintain();
            our_boxes(tree, &world.queries)
        })
    });
    let mut work = BvhWorkspace::default();
    case.time_fresh(
        "parry refit",
        || parry(&world.boxes),
        |bvh| {
            play(&mut |moves| {
                for (object, to) in moves {
                    bvh.insert_or_update_partially(parry_box(to), *object as u32, 0.0);
                }
                bvh.refit(&mut work);
                parry_boxes(bvh, &world.queries)
            })
        },
    );
    case.time_fresh(
        "parry reinsert",
        || parry(&world.boxes),
        |bvh| {
            play(&mut |moves| {
                for (object, to) in moves {
                    bvh.reinsert_or_update_with_change_detection(
                        parry_box(to),
                        *object as u32,
                        0.0,
                    );
                }
                parry_boxes(bvh, &world.queries)
            })
        },
    );
    let work = &mut SearchWorkspace::new();
    case.time_fresh(
        "packed, rebuilt",
        || world.boxes.clone(),
        |boxes| {
            play(&mut |moves| {
                moves.iter().for_each(|&(object, to)| boxes[object] = to);
                let index = packed(boxes, 16).finish_simd_f32().unwrap();
                each(&world.queries, |query, found| {
                    found.add_all(index.search_with(packed_box(query), work))
                })
            })
        },
    );

    let prepare = || {
        let mut scene = SceneIndex::new();
        let object =
            |bounds| ObjectDesc { bounds, mobility: Mobility::Static, ..Default::default() };
        let insert =
            |(&bounds, number): (&Aabb, u32)| scene.insert(object(bounds), number).unwrap();
        let handles: Vec<Handle> = world.boxes.iter().zip(0..).map(insert).collect();
        scene.maintain();
        (handles, scene)
    };
    case.renamed(format!("scene-frame3/{name}")).time_fresh("ours", prepare, |(handles, scene)| {
        play(&mut |moves| {
            for &(object, to) in moves {
                scene.set_bounds(handles[object], to).unwrap();
            }
            scene.maintain();
            each(&world.queries, |query, found| {
                scene.all().query(query, |_, &object| found.add(object as usize))
            })
        })
    });
}

/// Inserts every object one by one.
pub(crate) fn inserts(suite: &mut Suite, world: &Lazy) {
    let mut case = Case::new(suite, "insert3/uniform");
    let objects = || &world.boxes[..];
    let insert_all = |boxes: &[Aabb]| {
        let mut tree = Octree::new();
        boxes
            .iter()
            .zip(0..)
            .for_each(|(&bounds, number)| _ = tree.insert(bounds, number).unwrap());
        tree
    };
    let parry_insert_all = |boxes: &[Aabb]| {
        let mut bvh = Bvh::new();
        boxes.iter().zip(0..).for_each(|(bounds, number)| bvh.insert(parry_box(bounds), number));
        bvh
    };
    case.time_build("ours", objects, |boxes| insert_all(boxes));
    case.time_build("parry", objects, |boxes| parry_insert_all(boxes));
    case.time_build("rstar", objects, |boxes| {
        let mut tree = RTree::new();
        boxes.iter().zip(0..).for_each(|object| tree.insert(rstar_object(object)));
        tree
    });
    let mut case = Case::new(suite, "box3/never-rebuilt");
    case.time("ours", || insert_all(objects()), |tree| our_boxes(tree, &world.queries));
    case.time("parry", || parry_insert_all(objects()), |bvh| parry_boxes(bvh, &world.queries));
}

/// The eight nearest neighbours.
pub(crate) fn nearest(suite: &mut Suite, name: &str, world: &Lazy) {
    let mut case = Case::rounded(suite, format!("nearest3/{name}"));
    let hits = &mut Vec::new();
    case.time(
        "ours",
        || ours(&world.boxes),
        |tree| {
            each(&world.queries, |query, found| {
                tree.nearest(query.center(), 8, hits);
                hits.iter().for_each(|hit| found.add(hit.handle.index()));
            })
        },
    );
    let work = &mut NeighborWorkspace::new();
    case.time(
        "packed f64",
        || packed(&world.boxes, 16).finish_simd().unwrap(),
        |index| {
            each(&world.queries, |query, found| {
                found.add_all(index.neighbors_with(
                    packed_point(query.center()),
                    8,
                    f64::INFINITY,
                    work,
                ));
            })
        },
    );
    case.time(
        "rstar",
        || rstar(&world.boxes),
        |tree| {
            each(&world.queries, |query, found| {
                let neighbors = tree.nearest_neighbor_iter(query.center().into());
                neighbors.take(8).for_each(|object| found.add(object.data as usize));
            })
        },
    );
}

pub(crate) fn pairs(suite: &mut Suite, name: &str, world: &Lazy) {
    let mut case = Case::new(suite, format!("pairs3/{name}"));
    case.time(
        "ours",
        || ours(&world.boxes),
        |tree| {
            let mut found = Answer::default();
            tree.view().pairs(|(_, a), (_, b)| found.add((a + b) as usize));
            found
        },
    );
    case.time(
        "packed f64",
        || packed(&world.boxes, 16).finish_simd().unwrap(),
        |index| {
            let mut found = Answer::default();
            let _ = index.pairs_each(|a, b| {
                found.add(a + b);
                std::ops::ControlFlow::<()>::Continue(())
            });
            found
        },
    );
    let work = &mut BvhWorkspace::default();
    case.time(
        "parry",
        || parry(&world.boxes),
        |bvh| {
            let mut found = Answer::default();
            bvh.traverse_bvtt_single_tree::<false>(work, &mut |a, b| found.add((a + b) as usize));
            found
        },
    );
}
