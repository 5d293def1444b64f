//! Any sequence of edits and queries gives what a plain list gives.

use std::ops::ControlFlow;

use glam::{Mat4, Quat, Vec3, Vec3Swizzles, Vec4};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;

use super::{on_every_simd_path, seeded};
use crate::*;

#[derive(Clone, Debug)]
enum Step {
    Insert(Vec<ObjectDesc>),
    Move(Index, Aabb),
    /// Shifts every n-th object a little.
    Drift(usize, Vec3),
    SetLayers(Index, Layers),
    SetMobility(Index, Mobility),
    Remove(Vec<Index>),
    Maintain,
    Rebuild,
    Clear,
    Query(Probe),
}

/// The makings of one query of every kind.
#[derive(Clone, Copy, Debug)]
struct Probe {
    at: Vec3,
    direction: Vec3,
    size: Vec3,
    angle: f32,
    count: usize,
    layers: Layers,
}

/// Mostly ordinary, often whole so that boxes touch exactly, and sometimes extreme.
fn coordinate() -> impl Strategy<Value = f32> {
    prop_oneof![
        60 => -30f32..30.0,
        30 => (-4..4).prop_map(|x| x as f32),
        1 => prop::sample::select(&[-0.0, 1e-42, 1e9, -1e9, 3e38, -3e38][..]),
    ]
}

fn point() -> impl Strategy<Value = Vec3> {
    [coordinate(), coordinate(), coordinate()].prop_map(Vec3::from)
}

fn size() -> impl Strategy<Value = Vec3> {
    let side = || prop_oneof![Just(0.0), Just(1.0), 0f32..4.0, 0f32..4.0, 0f32..40.0];
    [side(), side(), side()].prop_map(Vec3::from)
}

fn aabb() -> impl Strategy<Value = Aabb> {
    prop_oneof![
        20 => (point(), size()).prop_map(|(min, size)| Aabb::new(min, min + size * 0.25)),
        1 => (point(), point()).prop_map(|(a, b)| Aabb::from_points([a, b])),
        2 => Just(Aabb::default()),
    ]
}

fn layers() -> impl Strategy<Value = Layers> {
    prop_oneof![Just(Layers::ALL), (0u32..8).prop_map(Layers)]
}

fn mobility() -> impl Strategy<Value = Mobility> {
    prop_oneof![Just(Mobility::Static), Just(Mobility::Dynamic)]
}

fn objects(most: usize) -> impl Strategy<Value = Vec<ObjectDesc>> {
    let object = |(bounds, mobility, layers)| ObjectDesc { bounds, mobility, layers };
    vec((aabb(), mobility(), layers()).prop_map(object), 0..most)
}

fn step() -> impl Strategy<Value = Step> {
    let probe = (point(), point(), size(), 0f32..2.0, 0usize..20, layers()).prop_map(
        |(at, direction, size, angle, count, layers)| Probe {
            at,
            direction,
            size,
            angle,
            count,
            layers,
        },
    );
    prop_oneof![
        8 => objects(40).prop_map(Step::Insert),
        6 => (any::<Index>(), aabb()).prop_map(|(index, to)| Step::Move(index, to)),
        3 => (5usize..40, size()).prop_map(|(every, by)| Step::Drift(every, by * 0.1)),
        3 => (any::<Index>(), layers()).prop_map(|(index, to)| Step::SetLayers(index, to)),
        2 => (any::<Index>(), mobility()).prop_map(|(index, to)| Step::SetMobility(index, to)),
        6 => vec(any::<Index>(), 0..60).prop_map(Step::Remove),
        2 => Just(Step::Maintain),
        1 => prop_oneof![4 => Just(Step::Rebuild), 1 => Just(Step::Clear)],
        10 => probe.prop_map(Step::Query),
    ]
}

fn flatten(bounds: Aabb) -> Rect {
    Rect::new(bounds.min.xy(), bounds.max.xy())
}

/// The three indexes, which get the same edits and so issue the same handles, and the list.
struct World {
    quadtree: Quadtree<usize>,
    octree: Octree<usize>,
    scene: SceneIndex<usize>,
    list: Vec<(Handle, ObjectDesc, usize)>,
    removed: Vec<Handle>,
}

impl World {
    fn new(objects: &[ObjectDesc]) -> Self {
        let numbered = || objects.iter().zip(0..);
        let mut scene = SceneIndex::new();
        let list = numbered().map(|(&o, n)| (scene.insert(o, n).unwrap(), o, n)).collect();
        let flat = numbered().map(|(o, n)| (flatten(o.bounds), o.layers, n));
        let octree =
            Octree::build_layered(numbered().map(|(o, n)| (o.bounds, o.layers, n))).unwrap();
        let quadtree = Quadtree::build_layered(flat).unwrap();
        Self { quadtree, octree, scene, list, removed: Vec::new() }
    }

    fn check(&self) {
        self.quadtree.check_invariants().unwrap();
        self.octree.check_invariants().unwrap();
        self.scene.check_invariants().unwrap();
        assert_eq!(
            [self.quadtree.len(), self.octree.len(), self.scene.len()],
            [self.list.len(); 3]
        );
    }

    fn set_bounds(&mut self, index: usize, to: Aabb) {
        let (handle, object, _) = &mut self.list[index];
        self.quadtree.set_bounds(*handle, flatten(to)).unwrap();
        self.octree.set_bounds(*handle, to).unwrap();
        let invalidated = (object.mobility == Mobility::Static).then_some(object.bounds);
        assert_eq!(self.scene.set_bounds(*handle, to), Ok(invalidated));
        (object.bounds, object.mobility) = (to, Mobility::Dynamic);
        self.check();
    }

    fn apply(&mut self, step: &Step) {
        let count = self.list.len();
        match *step {
            Step::Insert(ref objects) => {
                for &object in objects {
                    let value = self.list.len() + self.removed.len();
                    let ObjectDesc { bounds, layers, .. } = object;
                    let handle = self.scene.insert(object, value).unwrap();
                    assert_eq!(self.octree.insert_layered(bounds, layers, value), Ok(handle));
                    assert_eq!(
                        self.quadtree.insert_layered(flatten(bounds), layers, value),
                        Ok(handle)
                    );
                    self.list.push((handle, object, value));
                    self.check();
                }
            }
            Step::Move(..) | Step::SetLayers(..) | Step::SetMobility(..) if count == 0 => {}
            Step::Move(index, to) => self.set_bounds(index.index(count), to),
            Step::Drift(every, by) => {
                for index in (0..count).step_by(every) {
                    let from = self.list[index].1.bounds;
                    self.set_bounds(index, Aabb::new(from.min + by, from.max + by));
                }
            }
            Step::SetLayers(index, to) => {
                let (handle, object, _) = index.get_mut(&mut self.list);
                object.layers = to;
                self.quadtree.set_layers(*handle, to).unwrap();
                self.octree.set_layers(*handle, to).unwrap();
                self.scene.set_layers(*handle, to).unwrap();
            }
            Step::SetMobility(index, to) => {
                let (handle, object, _) = index.get_mut(&mut self.list);
                let invalidated = (object.mobility != to).then_some(object.bounds);
                assert_eq!(self.scene.set_mobility(*handle, to), Ok(invalidated));
                object.mobility = to;
            }
            Step::Remove(ref indices) => {
                for index in indices.iter().take(count) {
                    let (handle, object, value) =
                        self.list.swap_remove(index.index(self.list.len()));
                    assert_eq!(self.quadtree.remove(handle), Ok(value));
                    assert_eq!(self.octree.remove(handle), Ok(value));
                    assert_eq!(self.scene.remove(handle), Ok((object, value)));
                    self.removed.push(handle);
                    self.check();
                }
            }
            Step::Maintain => {
                self.quadtree.maintain();
                self.octree.maintain();
                self.scene.maintain();
            }
            Step::Rebuild => {
                self.quadtree.rebuild();
                self.octree.rebuild();
                self.scene.rebuild();
            }
            Step::Clear => {
                self.quadtree.clear();
                self.octree.clear();
                self.scene.clear();
                self.removed.extend(self.list.drain(..).map(|(handle, ..)| handle));
            }
            Step::Query(probe) => self.query(probe),
        }
        self.check();
    }

    fn query(&self, probe: Probe) {
        for &(handle, object, value) in &self.list {
            assert_eq!(self.scene.object(handle), Some(object));
            assert_eq!(self.octree.bounds(handle), Some(object.bounds));
            assert_eq!(self.quadtree.layers(handle), Some(object.layers));
            assert_eq!([self.scene.get(handle), self.octree.get(handle)], [Some(&value); 2]);
        }
        for &handle in &self.removed {
            assert_eq!([self.scene.get(handle), self.octree.get(handle)], [None; 2]);
        }
        let list = |only: Option<Mobility>| -> Vec<_> {
            let on_layers =
                self.list.iter().filter(|(_, o, _)| o.layers & probe.layers != Layers::NONE);
            let wanted = on_layers.filter(|(_, o, _)| only.is_none_or(|only| only == o.mobility));
            wanted.map(|&(handle, object, value)| (handle, object.bounds, value)).collect()
        };
        let flat: Vec<_> =
            list(None).iter().map(|&(h, bounds, v)| (h, flatten(bounds), v)).collect();
        compare_2d(self.quadtree.view().layers(probe.layers), &flat, probe);
        compare_3d(self.octree.view().layers(probe.layers), &list(None), probe);
        compare_3d(self.scene.all().layers(probe.layers), &list(None), probe);
        for only in [Mobility::Static, Mobility::Dynamic] {
            compare_3d(self.scene.only(only).layers(probe.layers), &list(Some(only)), probe);
        }
    }
}

fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<_> = items.into_iter().collect();
    items.sort();
    items
}

/// A view, and the objects that it should hold.
struct Comparison<'a, B, const D: usize>(View<'a, usize, B, D>, &'a [(Handle, B, usize)]);

impl<B: Bounds<D>, const D: usize> Comparison<'_, B, D> {
    fn region<S: Shape<D>>(&self, shape: S, touches: impl Fn(&S, &B) -> bool) {
        let touching = self.1.iter().filter(|(_, bounds, _)| touches(&shape, bounds));
        let expected = sorted(touching.map(|&(handle, _, value)| (handle, value)));
        let mut found = Vec::new();
        self.0.query(&shape, |handle, &value| found.push((handle, value)));
        let mut calls = 0;
        let first = self.0.try_query(&shape, |handle, &value| {
            calls += 1;
            ControlFlow::Break((handle, value))
        });
        assert_eq!((first.break_value(), calls), (found.first().copied(), found.len().min(1)));
        assert_eq!(sorted(found), expected);
    }

    fn batch<S: Shape<D>>(&self, shapes: impl Fn(f32) -> S, touches: impl Fn(&S, &B) -> bool) {
        let shapes: Vec<_> = (0..19).map(|index| shapes(index as f32 * 0.3)).collect();
        let mut found = vec![Vec::new(); shapes.len()];
        self.0.query_batch(&shapes, |index, handle, &value| found[index].push((handle, value)));
        for (shape, found) in shapes.iter().zip(found) {
            let touching = self.1.iter().filter(|(_, bounds, _)| touches(shape, bounds));
            assert_eq!(sorted(found), sorted(touching.map(|&(handle, _, value)| (handle, value))));
        }
    }

    fn ray(&self, ray: B::Ray, entry: impl Fn(&B::Ray, &B) -> Option<f32>) {
        // An exact test that misses a third of the objects and hits the others further on.
        let exact =
            |value: usize, entry: f32| (value % 3 != 1).then_some(entry + (value % 2) as f32);
        let expected = sorted(self.1.iter().filter_map(|(handle, bounds, value)| {
            let distance = exact(*value, entry(&ray, bounds)?)?;
            (distance <= B::ray_length(&ray)).then_some(Hit { handle: *handle, distance })
        }));
        let mut hits = Vec::new();
        self.0.cast_ray_all(&ray, |_, &value, entry| exact(value, entry), &mut hits);
        assert_eq!(hits, expected);
        let hit = self.0.cast_ray(&ray, |_, &value, entry| exact(value, entry));
        assert_eq!(hit.map(|hit| hit.distance), expected.first().map(|hit| hit.distance));
        assert!(hit.is_none_or(|hit| expected.contains(&hit)));
    }

    fn nearest(&self, point: B::Point, count: usize, distance: impl Fn(&B, B::Point) -> f32) {
        let all =
            sorted(self.1.iter().map(|(handle, bounds, _)| Hit {
                handle: *handle,
                distance: distance(bounds, point),
            }));
        let mut hits = Vec::new();
        self.0.nearest(point, count, &mut hits);
        assert!(
            hits.iter().map(|hit| hit.distance).eq(all.iter().take(count).map(|hit| hit.distance))
        );
        assert!(hits.is_sorted_by(|a, b| a < b) && hits.iter().all(|hit| all.contains(hit)));
    }

    fn pairs(&self, touch: impl Fn(&B, &B) -> bool) {
        let mut expected = Vec::new();
        for (index, a) in self.1.iter().enumerate() {
            let touching = self.1[..index].iter().filter(|b| touch(&a.1, &b.1));
            expected.extend(touching.map(|b| (a.2.min(b.2), a.2.max(b.2))));
        }
        let mut found = Vec::new();
        self.0.pairs(|(_, &a), (_, &b)| found.push((a.min(b), a.max(b))));
        let first = self.0.try_pairs(|(_, &a), (_, &b)| ControlFlow::Break((a.min(b), a.max(b))));
        assert_eq!(first.break_value(), found.first().copied());
        assert_eq!(sorted(found), sorted(expected));
    }
}

fn compare_2d(view: View<usize, Rect, 2>, list: &[(Handle, Rect, usize)], probe: Probe) {
    let (at, direction, size) = (probe.at.xy(), probe.direction.xy(), probe.size.xy());
    let both = Comparison(view, list);
    both.region(at, |at, b| b.min.cmple(*at).all() && b.max.cmpge(*at).all());
    both.region(Rect::from_center(at, size), |a, b| {
        a.min.cmple(b.max).all() && b.min.cmple(a.max).all()
    });
    both.region(Circle::new(at, size.x), Circle::intersects);
    both.region(OrientedRect::new(at, size, probe.angle), OrientedRect::intersects);
    both.region(Sector::new(at, direction, probe.angle, size.x * 5.0), Sector::intersects);
    both.region(Ray2::new(at, direction), Ray2::intersects);
    both.ray(Ray2::with_length(at, direction, size.x), Ray2::entry);
    both.nearest(at, probe.count, Rect::distance);
    both.batch(|scale| Rect::from_center(at * scale, size), Rect::intersects);
    both.pairs(Rect::intersects);
}

fn compare_3d(view: View<usize, Aabb, 3>, list: &[(Handle, Aabb, usize)], probe: Probe) {
    let Probe { at, direction, size, angle, .. } = probe;
    let turn = Quat::from_axis_angle(direction.normalize_or(Vec3::X), angle);
    let projection = Mat4::from_cols(Vec4::X * angle, Vec4::Y * angle, -Vec4::W, Vec4::Z * 0.1);
    let camera = projection * Mat4::from_quat(turn) * Mat4::from_translation(-at);
    let both = Comparison(view, list);
    both.region(at, |at, b| b.min.cmple(*at).all() && b.max.cmpge(*at).all());
    both.region(Aabb::from_center(at, size * 3.0), |a, b| {
        a.min.cmple(b.max).all() && b.min.cmple(a.max).all()
    });
    both.region(Aabb::new(Vec3::NEG_INFINITY, Vec3::INFINITY), |_, _| true);
    both.region(Sphere::new(at, size.x * 3.0), Sphere::intersects);
    both.region(Obb::new(at, size * 3.0, turn), Obb::intersects);
    both.region(Cone::new(at, direction, angle, size.x * 10.0), Cone::intersects);
    both.region(Frustum::from_view_projection(camera), Frustum::intersects);
    both.region(Ray::with_length(at, direction, size.x), Ray::intersects);
    both.ray(Ray::new(at, direction), Ray::entry);
    both.nearest(at, probe.count, Aabb::distance);
    both.batch(|scale| Aabb::from_center(at, size * scale), Aabb::intersects);
    both.pairs(Aabb::intersects);
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn edits_and_queries_equal_brute_force(start in objects(500), steps in vec(step(), 0..30)) {
        on_every_simd_path(|| {
            let mut world = World::new(&start);
            world.check();
            steps.iter().for_each(|step| world.apply(step));
        });
    }
}
