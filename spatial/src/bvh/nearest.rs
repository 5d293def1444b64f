//! Visits objects depth first and nearest first, within a limit that shrinks on the way.

use fearless_simd::{f32x16, mask32x16, prelude::*, u32x16};

use super::list::List;
use super::{Child, LEAF, Nodes, WIDTH};
use crate::bounds::Extent;
use crate::simd::{Real, dispatch};

/// Takes an object's number and the distance to its box, and returns the new limit.
pub(crate) type Visitor<'a> = &'a mut dyn FnMut(u32, f32) -> f32;

/// Subtrees up to this height are swept, if the metric is thin.
const SWEEP_HEIGHT: usize = 3;

/// Steers a traversal.
pub(crate) trait Guide<const D: usize> {
    /// Asked when the turn of a node or an object has come. If not, it is skipped.
    #[inline(always)]
    fn admits(&mut self, _bounds: &Extent<D>) -> bool {
        true
    }

    /// As a [`Visitor`].
    fn visit(&mut self, object: u32, distance: f32) -> f32;
}

impl<const D: usize> Guide<D> for dyn FnMut(u32, f32) -> f32 + '_ {
    #[inline(always)]
    fn visit(&mut self, object: u32, distance: f32) -> f32 {
        self(object, distance)
    }
}

/// A distance to boxes that is never negative, and no greater for a box around them.
pub(crate) trait Metric<const D: usize>: Copy {
    /// Whether few of a node's children are within even an endless limit, as for a ray, and unused
    /// lanes never are.
    const IS_THIN: bool = false;

    /// The distance to each box, and whether it is within `limit`.
    fn measure<R: Real>(&self, boxes: &Extent<D, R>, limit: f32) -> (R, R::Mask);
}

/// The squared distance from a point.
impl<const D: usize> Metric<D> for [f32; D] {
    #[inline(always)]
    fn measure<R: Real>(&self, boxes: &Extent<D, R>, limit: f32) -> (R, R::Mask) {
        let distance = boxes.distance_squared(self);
        (distance, distance.at_most(distance.constant(limit)))
    }
}

impl<const D: usize> Nodes<'_, D> {
    #[inline]
    pub(crate) fn nearest_first(
        &self,
        metric: &impl Metric<D>,
        limit: f32,
        guide: &mut (impl Guide<D> + ?Sized),
    ) {
        if !self.nodes.is_empty() {
            dispatch!(simd => self.descend(simd, self.root, metric, limit, guide));
        }
    }

    /// Returns the new limit.
    #[inline(always)]
    fn descend<S: Simd, M: Metric<D>>(
        &self,
        simd: S,
        parent: Child,
        metric: &M,
        mut limit: f32,
        guide: &mut (impl Guide<D> + ?Sized),
    ) -> f32 {
        simd.vectorize(
            #[inline(always)]
            move || {
                if M::IS_THIN && parent.height() <= SWEEP_HEIGHT {
                    return self.sweep(simd, parent, metric, limit, guide);
                }
                let node = &self.nodes[parent.index()];
                let (_, distances, mut waiting) = self.measure(simd, parent, metric, limit);
                // Distances order as their bits do. The lowest four make way for the lane.
                let lanes = u32x16::from_fn(simd, |lane| lane as u32);
                let keys = distances.to_bits() & !(WIDTH as u32 - 1) | lanes;
                while waiting.any_true() {
                    let key = waiting.select(keys, u32::MAX.simd_into(simd)).reduce_min();
                    let lane = key as usize % WIDTH;
                    let child = Child(node.children[lane]);
                    limit = match child.height() {
                        _ if !guide.admits(&node.get(lane).bounds) => limit,
                        0 => guide.visit(child.0, distances[lane]),
                        _ => self.descend(simd, child, metric, limit, guide),
                    };
                    waiting &= keys.simd_ne(key) & distances.simd_le(limit);
                }
                limit
            },
        )
    }

    /// Gathers the objects of a low subtree breadth first, and then visits them in order. That tests
    /// some nodes in vain, but all at once and without guessing wrong at each.
    #[inline(always)]
    fn sweep<S: Simd>(
        &self,
        simd: S,
        top: Child,
        metric: &impl Metric<D>,
        mut limit: f32,
        guide: &mut (impl Guide<D> + ?Sized),
    ) -> f32 {
        // Copies, which the compiler can keep in registers.
        let (nodes, metric) = (*self, &{ *metric });
        let mut queue = List::<{ 1 + WIDTH + WIDTH * WIDTH }>::new();
        queue.push(top.0);
        let mut front = 0;
        while let Some(next) = queue.as_slice().get(front).copied().map(Child)
            && next.height() > LEAF
        {
            let (children, _, within) = nodes.measure(simd, next, metric, limit);
            queue.push_lanes(children, within);
            front += 1;
        }
        let mut leaves = queue.as_slice()[front..].iter();
        while leaves.len() > 0 {
            let (mut objects, mut distances) =
                (List::<{ 3 * WIDTH }>::new(), List::<{ 3 * WIDTH }>::new());
            while objects.len() <= 2 * WIDTH
                && let Some(&leaf) = leaves.next()
            {
                let (children, distance, within) = nodes.measure(simd, Child(leaf), metric, limit);
                objects.push_lanes(children, within);
                distances.push_lanes(distance.to_bits(), within);
            }
            while let Some((nearest, &bits)) =
                distances.as_slice().iter().enumerate().min_by_key(|(_, bits)| **bits)
                && f32::from_bits(bits) <= limit
            {
                distances.swap_remove(nearest);
                limit = guide.visit(objects.swap_remove(nearest), f32::from_bits(bits));
            }
        }
        limit
    }

    /// A node's children, their distances, and which of them are wanted.
    #[cfg_attr(not(test), inline(always))]
    fn measure<S: Simd, M: Metric<D>>(
        &self,
        simd: S,
        node: Child,
        metric: &M,
        limit: f32,
    ) -> (u32x16<S>, f32x16<S>, mask32x16<S>) {
        let node = &self.nodes[node.index()];
        let (distances, within) = metric.measure(&node.boxes(simd), limit);
        (
            u32x16::load_array_ref(simd, &node.children),
            distances,
            within & self.wanted(simd, node, M::IS_THIN),
        )
    }
}
