//! Rays, tested by slabs.

use glam::{Vec2, Vec3};

use super::Region;
use crate::bounds::Extent;
use crate::bvh::Metric;
use crate::simd::Real;
use crate::{Aabb, Rect};

/// Stretches the distance at which a ray leaves a box, so that rounding cannot lose a grazing hit.
const EXIT_SLACK: f32 = 1.0 + 4.0 * f32::EPSILON;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Slabs<const D: usize> {
    origin: [f32; D],
    direction: [f32; D],
    inverse: [f32; D],
    /// Finite, and negative for a ray that must hit nothing.
    pub length: f32,
}

impl<const D: usize> Slabs<D> {
    #[inline]
    fn new(origin: [f32; D], direction: [f32; D], length: f32) -> Self {
        let valid = (0..D).fold(length >= 0.0, |valid, axis| {
            valid & origin[axis].is_finite() & direction[axis].is_finite()
        });
        let length = if valid { length.min(f32::MAX) } else { -1.0 };
        Self { origin, direction, inverse: direction.map(f32::recip), length }
    }
}

impl<const D: usize> Metric<D> for Slabs<D> {
    const IS_THIN: bool = true;

    #[inline(always)]
    fn measure<R: Real>(&self, boxes: &Extent<D, R>, limit: f32) -> (R, R::Mask) {
        let mut entry = boxes.min[0].constant(0.0);
        let mut exit = entry.constant(limit);
        for axis in 0..D {
            let (origin, inverse) = (self.origin[axis], self.inverse[axis]);
            let backwards = entry.constant(inverse).at_most(entry.constant(0.0));
            let near = R::choose(backwards, boxes.max[axis], boxes.min[axis]);
            let far = R::choose(backwards, boxes.min[axis], boxes.max[axis]);
            // A ray that runs within a face gives 0 × ∞. The NaN is skipped, so that it hits.
            entry = entry.raise_to((near - origin) * inverse);
            exit = exit.lower_to((far - origin) * (inverse * EXIT_SLACK));
        }
        (entry, entry.at_most(exit))
    }
}

impl<const D: usize> Region<D> for Slabs<D> {
    const SKIPS_UNUSED: bool = true;

    #[inline(always)]
    fn touches<R: Real>(&self, boxes: &Extent<D, R>) -> R::Mask {
        self.measure(boxes, self.length).1
    }
}

macro_rules! ray {
    ($(#[$doc:meta])* $name:ident, $dimensions:literal, $vector:ident, $bounds:ident) => {
        $(#[$doc])*
        ///
        /// Distances count in lengths of the direction, which need not be a unit vector.
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub struct $name(pub(crate) Slabs<$dimensions>);

        impl $name {
            /// A ray without end.
            #[inline]
            pub fn new(origin: $vector, direction: $vector) -> Self {
                Self::with_length(origin, direction, f32::INFINITY)
            }

            /// A ray that ends at the distance `length`.
            #[inline]
            pub fn with_length(origin: $vector, direction: $vector, length: f32) -> Self {
                Self(Slabs::new(origin.into(), direction.into(), length))
            }

            /// Where it starts.
            #[inline]
            pub fn origin(&self) -> $vector {
                self.0.origin.into()
            }

            /// The direction as it was given.
            #[inline]
            pub fn direction(&self) -> $vector {
                self.0.direction.into()
            }

            /// The point at `distance`.
            #[inline]
            pub fn at(&self, distance: f32) -> $vector {
                self.origin() + self.direction() * distance
            }

            /// The distance at which it enters `bounds`: zero if it starts inside.
            #[inline]
            pub fn entry(&self, bounds: &$bounds) -> Option<f32> {
                let (entry, hits) = self.0.measure(&Extent::from(*bounds), self.0.length);
                hits.then_some(entry)
            }
        }
    };
}

ray! {
    /// A ray or segment in the plane.
    Ray2, 2, Vec2, Rect
}

ray! {
    /// A ray or segment in space.
    Ray, 3, Vec3, Aabb
}
