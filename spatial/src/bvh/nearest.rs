//! Visits objects depth first and nearest first, within a limit that shrinks on the way.

use fearless_simd::{prelude::*, u32x16};

use super::{Nodes, WIDTH, branch};
use crate::bounds::Extent;
use crate::simd::{Real, dispatch};

/// Takes an object's number and the distance to its box, and returns the new limit.
pub(crate) type Visitor<'a> = &'a mut dyn FnMut(u32, f32) -> f32;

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
pub(crate) trait Metric<const D: usize> {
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
            let root = self.root as usize;
            dispatch!(simd => self.descend(simd, root, metric, limit, guide));
        }
    }

    /// Returns the new limit.
    #[inline(always)]
    fn descend<S: Simd>(
        &self,
        simd: S,
        node: usize,
        metric: &impl Metric<D>,
        mut limit: f32,
        guide: &mut (impl Guide<D> + ?Sized),
    ) -> f32 {
        simd.vectorize(
            #[inline(always)]
            move || {
                let node = &self.nodes[node];
                let (distances, within) = metric.measure(&node.boxes(simd), limit);
                let mut waiting = within & node.on_layers(simd, self.layers);
                // Distances order as their bits do. The lowest four make way for the lane.
                let lanes = u32x16::from_fn(simd, |lane| lane as u32);
                let keys = distances.to_bits() & !(WIDTH as u32 - 1) | lanes;
                while waiting.any_true() {
                    let key = waiting.select(keys, u32::MAX.simd_into(simd)).reduce_min();
                    let lane = key as usize % WIDTH;
                    let child = node.children[lane];
                    limit = match branch(child) {
                        _ if !guide.admits(&node.get(lane).bounds) => limit,
                        Some(child) => self.descend(simd, child, metric, limit, guide),
                        None => guide.visit(child, distances[lane]),
                    };
                    waiting &= keys.simd_ne(key) & distances.simd_le(limit);
                }
                limit
            },
        )
    }
}
