//! Inputs that have broken other indexes.

use fastrand::Rng;
use glam::{Mat4, Quat, Vec2, Vec3, vec3};

use super::on_every_simd_path;
use crate::*;

const UNIT: Aabb = Aabb::new(Vec3::ZERO, Vec3::ONE);
const EVERYWHERE: Aabb = Aabb::new(Vec3::NEG_INFINITY, Vec3::INFINITY);

fn count<T>(tree: &Octree<T>, shape: impl Shape<3>) -> usize {
    let mut count = 0;
    tree.query(&shape, |_, _| count += 1);
    count
}

fn hit_distance<T>(tree: &Octree<T>, ray: Ray) -> Option<f32> {
    tree.cast_ray(&ray, |_, _, entry| Some(entry)).map(|hit| hit.distance)
}

fn scattered(count: usize) -> Vec<(Aabb, ())> {
    let mut rng = Rng::with_seed(1);
    let mut point = || vec3(rng.f32(), rng.f32(), rng.f32()) * 300.0;
    (0..count).map(|_| (Aabb::from_center(point(), Vec3::ONE), ())).collect()
}

/// How many nodes small queries among the scattered boxes enter, and the depth of the tree.
fn work(tree: &Octree<()>) -> (usize, usize) {
    let (queries, mut entered, mut height) = (scattered(100), 0, 0);
    tree.view().for_each_node(|node, depth| {
        entered += queries.iter().filter(|(query, ())| query.intersects(&node)).count();
        height = height.max(depth + 1);
    });
    (entered, height)
}

#[test]
fn identical_points_make_a_shallow_tree() {
    let point = Aabb::new(Vec3::ONE, Vec3::ONE);
    on_every_simd_path(|| {
        let mut inserted = Octree::new();
        (0..20_000).for_each(|_| _ = inserted.insert(point, ()).unwrap());
        for tree in [Octree::build(vec![(point, ()); 20_000]).unwrap(), inserted] {
            tree.check_invariants().unwrap();
            assert!(work(&tree).1 <= 6);
            assert_eq!([count(&tree, Vec3::ONE), count(&tree, Vec3::ZERO)], [20_000, 0]);
            let mut tests = 0;
            tree.cast_ray(&Ray::new(Vec3::ZERO, Vec3::ONE), |_, _, entry| {
                tests += 1;
                Some(entry)
            });
            let mut hits = Vec::new();
            tree.nearest(Vec3::ZERO, 3, &mut hits);
            assert_eq!((tests, hits.len()), (1, 3));
        }
    });
}

#[test]
fn a_far_object_adds_no_work() {
    let boxes = scattered(20_000);
    let (usual, _) = work(&Octree::build(boxes.clone()).unwrap());
    for far in [1e9, -1e9, 3e38, -3e38, f32::MAX] {
        let outlier = Aabb::new(Vec3::splat(far), Vec3::splat(far));
        let tree = Octree::build(boxes.iter().copied().chain([(outlier, ())])).unwrap();
        tree.check_invariants().unwrap();
        assert!(work(&tree).0 <= usual + usual / 20, "{far}: {:?}, not {usual}", work(&tree));
        assert_eq!(count(&tree, Vec3::splat(far)), 1);
    }
}

#[test]
fn objects_at_every_scale_make_a_shallow_tree() {
    let at = |step: i32| Vec3::AXES[step.rem_euclid(3) as usize] * 1.02f32.powi(step / 3);
    let tree =
        Octree::build((-13_000..13_000).map(|step| (Aabb::new(at(step), at(step)), ()))).unwrap();
    tree.check_invariants().unwrap();
    assert!(work(&tree).1 <= 9, "{:?}", work(&tree));
    assert_eq!(count(&tree, EVERYWHERE), 26_000);
}

#[test]
fn queries_that_overflow_the_queue_find_everything_once() {
    let boxes = scattered(60_000);
    let camera =
        glam::camera::rh::proj::directx::orthographic(20.0, 250.0, -9.0, 400.0, -280.0, 9.0);
    let frustum = Frustum::from_view_projection(camera);
    on_every_simd_path(|| {
        let tree = Octree::build(boxes.iter().copied()).unwrap();
        let mut found = vec![[0, 0]; boxes.len()];
        tree.query(&frustum, |handle, ()| found[handle.index()][0] += 1);
        tree.view().query_batch(&[EVERYWHERE], |_, handle, ()| found[handle.index()][1] += 1);
        let expected = boxes.iter().map(|(bounds, ())| [frustum.intersects(bounds).into(), 1]);
        assert!(expected.eq(found));
    });
}

#[test]
fn rays_hit_flat_boxes_and_run_along_faces() {
    on_every_simd_path(|| {
        let flat = Octree::build([(Aabb::new(vec3(-1.0, -1.0, 1.0), Vec3::ONE), ())]).unwrap();
        for (x, y) in [(0.0, 0.0), (-0.0, 0.0), (0.0, -0.0), (-0.0, -0.0)] {
            for origin in [Vec3::ZERO, Vec3::X, Vec3::NEG_X, vec3(1.0, -1.0, 0.0)] {
                let ray = Ray::new(origin, vec3(x, y, 1.0));
                assert_eq!(
                    (hit_distance(&flat, ray), count(&flat, ray)),
                    (Some(1.0), 1),
                    "{ray:?}"
                );
                assert_eq!(hit_distance(&flat, Ray::new(origin, vec3(x, y, -1.0))), None);
                assert_eq!(
                    hit_distance(&flat, Ray::with_length(origin, vec3(x, y, 1.0), 0.99)),
                    None
                );
            }
            assert_eq!(hit_distance(&flat, Ray::new(Vec3::X * 1.001, vec3(x, y, 1.0))), None);
            assert_eq!(
                hit_distance(&flat, Ray::new(vec3(-3.0, 0.0, 1.0), vec3(1.0, x, y))),
                Some(2.0)
            );
            assert_eq!(hit_distance(&flat, Ray::new(Vec3::Z, vec3(x, y, x))), Some(0.0));
            assert_eq!(hit_distance(&flat, Ray::new(Vec3::ZERO, vec3(x, y, x))), None);
        }
    });
}

#[test]
fn an_empty_tree_answers_every_query() {
    let mut emptied = Octree::new();
    let handle = emptied.insert(UNIT, ()).unwrap();
    emptied.remove(handle).unwrap();
    for mut tree in [Octree::new(), Octree::build([]).unwrap(), emptied] {
        tree.rebuild();
        tree.check_invariants().unwrap();
        let mut hits = vec![Hit { handle, distance: 0.0 }];
        tree.nearest(Vec3::ZERO, usize::MAX, &mut hits);
        assert!(tree.is_empty() && hits.is_empty());
        assert_eq!(
            (count(&tree, EVERYWHERE), hit_distance(&tree, Ray::new(Vec3::ZERO, Vec3::X))),
            (0, None)
        );
        tree.view().query_batch(&[EVERYWHERE], |_, _, _| panic!("found an object"));
        tree.view().pairs(|_, _| panic!("found a pair"));
    }
}

#[test]
fn a_ray_that_starts_on_a_face_hits_it_first() {
    // The distance to the face is 0 × -1, and the bits of -0.0 would sort last.
    let row = [-1.0, -3.0, -5.0].map(|x| (Aabb::from_center(Vec3::X * x, Vec3::ONE), ()));
    on_every_simd_path(|| {
        let distance =
            hit_distance(&Octree::build(row).unwrap(), Ray::new(Vec3::ZERO, Vec3::NEG_X));
        assert_eq!(distance.map(f32::to_bits), Some(0));
    });
}

#[test]
fn a_stale_handle_never_reaches_the_next_object() {
    let mut tree = Octree::new();
    let old = tree.insert(UNIT, "old").unwrap();
    tree.remove(old).unwrap();
    let new = tree.insert(UNIT, "new").unwrap();
    assert_eq!(old.index(), new.index());
    assert_eq!((tree.get(old), tree.bounds(old), tree.view().get(old)), (None, None, None));
    assert_eq!(tree.set_bounds(old, UNIT), Err(Error::StaleHandle));
    assert_eq!(tree.set_layers(old, Layers::NONE), Err(Error::StaleHandle));
    assert_eq!(tree.remove(old), Err(Error::StaleHandle));
    assert_eq!((tree.get(new), count(&tree, UNIT)), (Some(&"new"), 1));
    assert_eq!(Octree::<()>::new().remove(new), Err(Error::StaleHandle));
}

#[test]
fn a_slot_is_retired_before_its_generation_wraps() {
    let mut tree = Octree::build([(UNIT, ())]).unwrap();
    let last = Handle { index: 0, generation: u32::MAX - 1 };
    tree.store.slots[0] = bytemuck::cast([last.generation, 0]);
    tree.store.parts[0].handles[0] = last;
    tree.remove(last).unwrap();
    assert_eq!(tree.insert(UNIT, ()).unwrap().index(), 1);
}

#[test]
fn bad_bounds_are_errors_that_change_nothing() {
    let (mut tree, mut scene) = (Octree::new(), SceneIndex::new());
    let object = |bounds| ObjectDesc { bounds, ..Default::default() };
    let (in_tree, in_scene) =
        (tree.insert(UNIT, ()).unwrap(), scene.insert(object(UNIT), ()).unwrap());
    for (bad, error) in [
        (Aabb::new(Vec3::ZERO, vec3(1.0, f32::NAN, 1.0)), Error::NotFinite),
        (Aabb::new(vec3(0.0, 0.0, f32::NAN), Vec3::ONE), Error::NotFinite),
        (Aabb::new(Vec3::ZERO, vec3(f32::INFINITY, 1.0, 1.0)), Error::NotFinite),
        (Aabb::new(vec3(f32::NEG_INFINITY, 0.0, 0.0), Vec3::ONE), Error::NotFinite),
        (Aabb::EMPTY, Error::NotFinite),
        (Aabb::new(Vec3::ZERO, vec3(1.0, 1.0, -1e-30)), Error::Inverted),
    ] {
        assert_eq!(Octree::build([(UNIT, ()), (bad, ())]).err(), Some(error));
        assert_eq!([tree.insert(bad, ()), scene.insert(object(bad), ())], [Err(error); 2]);
        assert_eq!(
            (tree.set_bounds(in_tree, bad), scene.set_bounds(in_scene, bad)),
            (Err(error), Err(error))
        );
        assert_eq!((tree.len(), tree.bounds(in_tree)), (1, Some(UNIT)));
        assert_eq!((scene.len(), scene.object(in_scene)), (1, Some(object(UNIT))));
        tree.check_invariants().and(scene.check_invariants()).unwrap();
    }
    assert_eq!(Quadtree::new().insert(Rect::new(Vec2::ONE, Vec2::ZERO), ()), Err(Error::Inverted));
    let too_many = std::iter::repeat_n((UNIT, ()), MAX_OBJECTS + 1);
    assert_eq!(Octree::build(too_many).err(), Some(Error::Full));
}

#[test]
fn nonsense_shapes_match_nothing() {
    let (nan, zero, one) = (vec3(0.0, f32::NAN, 0.0), Vec3::ZERO, Vec3::ONE);
    on_every_simd_path(|| {
        let tree = Octree::build([(UNIT.expanded(9.0), ())]).unwrap();
        let mut hits = Vec::new();
        tree.nearest(nan, 1, &mut hits);
        let counts = [
            hits.len(),
            count(&tree, nan),
            count(&tree, Aabb::new(nan, one)),
            count(&tree, Aabb::new(one, zero)),
            count(&tree, Sphere::new(nan, 1.0)),
            count(&tree, Sphere::new(zero, f32::NAN)),
            count(&tree, Sphere::new(zero, -1.0)),
            count(&tree, Obb::new(nan, one, Quat::IDENTITY)),
            count(&tree, Obb::new(zero, -one, Quat::IDENTITY)),
            count(&tree, Obb::new(zero, one, Quat::NAN)),
            count(&tree, Cone::new(nan, one, 1.0, 1.0)),
            count(&tree, Cone::new(zero, zero, 1.0, 1.0)),
            count(&tree, Cone::new(zero, one, f32::NAN, 1.0)),
            count(&tree, Cone::new(zero, one, 1.0, f32::NAN)),
            count(&tree, Frustum::from_view_projection(Mat4::NAN)),
            count(&tree, Ray::new(nan, one)),
            count(&tree, Ray::new(zero, nan)),
            count(&tree, Ray::with_length(zero, one, f32::NAN)),
        ];
        assert_eq!(counts, [0; 18]);
    });
}

#[test]
fn small_moves_leave_the_dynamic_tree_alone() {
    let (boxes, mut scene) = (scattered(2000), SceneIndex::with_margin(0.5));
    let object = |bounds| ObjectDesc { bounds, mobility: Mobility::Dynamic, ..Default::default() };
    let handles: Vec<_> =
        boxes.iter().map(|&(bounds, ())| scene.insert(object(bounds), ()).unwrap()).collect();
    assert!(scene.maintain());
    let mut shift_all = |by: f32| {
        for (&handle, (bounds, ())) in handles.iter().zip(&boxes) {
            scene.set_bounds(handle, Aabb::new(bounds.min + by, bounds.max + by)).unwrap();
        }
        let mut nodes = Vec::new();
        scene.all().for_each_node(|node, _| nodes.push(node));
        (nodes, scene.maintain())
    };
    let before = shift_all(0.0);
    assert_eq!([shift_all(0.49), shift_all(-0.49)], [before.clone(), before]);
    assert!(shift_all(50.0).1);
}
