//! The queries.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::marker::PhantomData;
use std::ops::ControlFlow;

use crate::bvh::{BATCH, Batch, Nodes};
use crate::store::Slot;
use crate::{Bounds, Handle, Layers, Shape};

/// An object and its distance, from a ray cast or a search for neighbours.
///
/// Hits order by distance, and then by handle.
#[derive(Clone, Copy, Debug)]
pub struct Hit {
    /// The object.
    pub handle: Handle,
    /// How far away it is.
    pub distance: f32,
}

impl Ord for Hit {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.distance.total_cmp(&other.distance).then(self.handle.cmp(&other.handle))
    }
}

impl PartialOrd for Hit {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Hit {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Hit {}

pub(crate) struct PartView<'a, T, const D: usize> {
    pub nodes: Nodes<'a, D>,
    pub handles: &'a [Handle],
    pub values: &'a [T],
}

impl<'a, T, const D: usize> PartView<'a, T, D> {
    #[inline(always)]
    pub(crate) fn object(&self, number: u32) -> (Handle, &'a T) {
        (self.handles[number as usize], &self.values[number as usize])
    }
}

impl<T, const D: usize> Clone for PartView<'_, T, D> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const D: usize> Copy for PartView<'_, T, D> {}

/// The objects of a [`Tree`](crate::Tree), a [`SceneIndex`](crate::SceneIndex) or a stored tree,
/// ready to be queried.
///
/// A view costs nothing to make or copy, and any number of threads can use one. No query allocates,
/// other than to grow a buffer that you pass in.
pub struct View<'a, T, B, const D: usize> {
    slots: &'a [Slot],
    parts: [Option<PartView<'a, T, D>>; 2],
    bounds: PhantomData<fn() -> B>,
}

impl<T, B, const D: usize> Clone for View<'_, T, B, D> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, B, const D: usize> Copy for View<'_, T, B, D> {}

impl<'a, T, B, const D: usize> View<'a, T, B, D> {
    #[inline]
    pub(crate) fn new(slots: &'a [Slot], parts: [Option<PartView<'a, T, D>>; 2]) -> Self {
        Self { slots, parts, bounds: PhantomData }
    }

    #[inline]
    pub(crate) fn parts(&self) -> impl Iterator<Item = &PartView<'a, T, D>> {
        self.parts.iter().flatten()
    }
}

impl<'a, T, B: Bounds<D>, const D: usize> View<'a, T, B, D> {
    /// The same view, but its queries find only objects that share a layer with `layers`.
    #[inline]
    #[must_use]
    pub fn layers(mut self, layers: Layers) -> Self {
        for part in self.parts.iter_mut().flatten() {
            part.nodes.layers = layers.0;
        }
        self
    }

    /// The value of an object, whatever its layers.
    #[inline]
    pub fn get(&self, handle: Handle) -> Option<&'a T> {
        let (part, object) = Slot::find(self.slots, handle).ok()?;
        self.parts[part]?.values.get(object)
    }

    /// Calls `visit` once for each object whose box touches `shape`, in no particular order.
    #[inline]
    pub fn query(&self, shape: &impl Shape<D>, mut visit: impl FnMut(Handle, &'a T)) {
        let _ = self.try_query(shape, |handle, value| {
            visit(handle, value);
            ControlFlow::<()>::Continue(())
        });
    }

    /// Like [`query`](Self::query), but stops when `visit` breaks.
    #[inline]
    pub fn try_query<R>(
        &self,
        shape: &impl Shape<D>,
        mut visit: impl FnMut(Handle, &'a T) -> ControlFlow<R>,
    ) -> ControlFlow<R> {
        for part in self.parts {
            let Some(part) = part else { continue };
            part.nodes.walk(
                |nodes, walk| shape.step(nodes, walk),
                |object| {
                    let (handle, value) = part.object(object);
                    visit(handle, value)
                },
            )?;
        }
        ControlFlow::Continue(())
    }

    /// [`query`](Self::query) for each shape, whose index `visit` gets first. If most find a few
    /// dozen objects or fewer, this is much faster than a loop, as their waits for memory overlap.
    #[inline]
    pub fn query_batch<S: Shape<D>>(
        &self,
        shapes: &[S],
        mut visit: impl FnMut(usize, Handle, &'a T),
    ) {
        for part in self.parts() {
            for (first, shapes) in (0..).step_by(BATCH).zip(shapes.chunks(BATCH)) {
                let mut found = Batch::new();
                if S::walk_batch(shapes, &part.nodes, &mut found) {
                    for (shape, object) in found.hits() {
                        let (handle, value) = part.object(object);
                        visit(first + shape, handle, value);
                    }
                } else {
                    let view = Self::new(self.slots, [Some(*part), None]);
                    for (index, shape) in (first..).zip(shapes) {
                        view.query(shape, |handle, value| visit(index, handle, value));
                    }
                }
            }
        }
    }

    /// The nearest object that `ray` hits.
    ///
    /// `test` is your exact test. It gets an object and the distance at which the ray enters its
    /// box, and returns the distance of the hit, if any, which must lie in the box. To hit the boxes
    /// themselves, pass `|_, _, entry| Some(entry)`.
    #[inline]
    pub fn cast_ray(
        &self,
        ray: &B::Ray,
        mut test: impl FnMut(Handle, &'a T, f32) -> Option<f32>,
    ) -> Option<Hit> {
        let (mut nearest, mut limit) = (None, B::ray_length(ray));
        for part in self.parts {
            let Some(part) = part else { continue };
            B::along_ray(part.nodes, ray, limit, &mut |object, entry| {
                let (handle, value) = part.object(object);
                if let Some(distance) = test(handle, value, entry)
                    && (0.0..=limit).contains(&distance)
                {
                    // Only something nearer matters now, however many objects tie.
                    (nearest, limit) = (Some(Hit { handle, distance }), distance.next_down());
                }
                limit
            });
        }
        nearest
    }

    /// Replaces the contents of `hits` with every hit of `ray`, nearest first. `test` is as for
    /// [`cast_ray`](Self::cast_ray).
    pub fn cast_ray_all(
        &self,
        ray: &B::Ray,
        mut test: impl FnMut(Handle, &'a T, f32) -> Option<f32>,
        hits: &mut Vec<Hit>,
    ) {
        hits.clear();
        let length = B::ray_length(ray);
        for part in self.parts() {
            B::along_ray(part.nodes, ray, length, &mut |object, entry| {
                let (handle, value) = part.object(object);
                let distance = test(handle, value, entry).filter(|at| (0.0..=length).contains(at));
                hits.extend(distance.map(|distance| Hit { handle, distance }));
                length
            });
        }
        hits.sort_unstable();
    }

    /// Replaces the contents of `hits` with the `count` objects whose boxes are nearest to `point`,
    /// nearest first. Of objects that tie for the last place, any may be taken.
    pub fn nearest(&self, point: B::Point, count: usize, hits: &mut Vec<Hit>) {
        hits.clear();
        // Until the end, the heap holds squared distances.
        let mut heap = BinaryHeap::from(std::mem::take(hits));
        let mut limit = if count == 0 { -1.0 } else { f32::INFINITY };
        for part in self.parts() {
            B::around_point(part.nodes, point, limit, &mut |object, distance| {
                let hit = Hit { handle: part.handles[object as usize], distance };
                if heap.len() < count {
                    heap.push(hit);
                } else if let Some(mut farthest) = heap.peek_mut() {
                    *farthest = hit;
                }
                if let Some(farthest) = heap.peek().filter(|_| heap.len() == count) {
                    limit = farthest.distance.next_down();
                }
                limit
            });
        }
        *hits = heap.into_vec();
        for hit in hits.iter_mut() {
            hit.distance = hit.distance.sqrt();
        }
        hits.sort_unstable();
    }

    /// Calls `visit` once for each pair of objects whose boxes touch, in no particular order.
    pub fn pairs(&self, mut visit: impl FnMut((Handle, &'a T), (Handle, &'a T))) {
        let _ = self.try_pairs(|a, b| {
            visit(a, b);
            ControlFlow::<()>::Continue(())
        });
    }

    /// Like [`pairs`](Self::pairs), but stops when `visit` breaks.
    pub fn try_pairs<R>(
        &self,
        mut visit: impl FnMut((Handle, &'a T), (Handle, &'a T)) -> ControlFlow<R>,
    ) -> ControlFlow<R> {
        let mut result = ControlFlow::Continue(());
        let mut report = |a, b| visit(a, b).map_break(|value| result = ControlFlow::Break(value));
        let within = self.parts().try_for_each(|part| {
            part.nodes.pairs(&mut |a, b| report(part.object(a), part.object(b)))
        });
        if let (ControlFlow::Continue(()), [Some(first), Some(second)]) = (within, &self.parts) {
            let mut report = |a, b| report(second.object(a), first.object(b));
            let _ = second.nodes.pairs_with(&first.nodes, &mut report);
        }
        result
    }

    /// Calls `visit` with the box of every node but the root, and its depth from 1. For drawing.
    pub fn for_each_node(&self, mut visit: impl FnMut(B, usize)) {
        for part in self.parts() {
            part.nodes.for_each_branch(part.nodes.root.index(), 1, &mut |bounds, depth| {
                visit(bounds.into(), depth);
            });
        }
    }
}
