//! The regions that a tree can be asked about.
//!
//! Every test here is monotone, rounding included: if a box passes, so does any box around it.
//! That is why a walk down the tree finds exactly what a loop over all boxes would.

mod convex;
mod ray;

pub use convex::{Cone, Frustum, Obb, OrientedRect, Sector};
use fearless_simd::{Simd, f32x16, mask32x16};
use glam::{Vec2, Vec3};
pub use ray::{Ray, Ray2};

use crate::bounds::Extent;
use crate::bvh::{BATCH, Batch, Nodes, Walk};
use crate::simd::Real;
use crate::{Aabb, Rect};

/// A region to query in `D` dimensions. One that holds a NaN matches nothing.
///
/// | 2D | 3D |
/// | --- | --- |
/// | `Vec2`, [`Rect`], [`Circle`], [`OrientedRect`], [`Sector`], [`Ray2`] | `Vec3`, [`Aabb`], [`Sphere`], [`Obb`], [`Cone`], [`Ray`], [`Frustum`], [`OcclusionBuffer`](crate::OcclusionBuffer) |
pub trait Shape<const D: usize>: Sync {
    // Not generic, so that the SIMD code is compiled once, in this crate.
    #[doc(hidden)]
    fn step(&self, nodes: &Nodes<'_, D>, walk: &mut Walk);

    /// Takes one to [`BATCH`] shapes, and returns false if they have to be queried one by one.
    #[doc(hidden)]
    fn walk_batch(_shapes: &[Self], _nodes: &Nodes<'_, D>, _found: &mut Batch) -> bool
    where
        Self: Sized,
    {
        false
    }
}

/// A shape's test, for one box or for sixteen.
pub(crate) trait Region<const D: usize> {
    /// Whether `Extent::EMPTY` always fails the test.
    const SKIPS_UNUSED: bool = false;

    fn touches<R: Real>(&self, boxes: &Extent<D, R>) -> R::Mask;

    /// The boxes that lie wholly inside, whose contents need no test. `None` if it does not pay.
    #[inline(always)]
    fn encloses<R: Real>(&self, _boxes: &Extent<D, R>) -> Option<R::Mask> {
        None
    }

    /// Narrows down the lanes that passed, by a test that costs too much to apply to all.
    #[inline(always)]
    fn refine<S: Simd>(&self, _boxes: &Extent<D, f32x16<S>>, lanes: mask32x16<S>) -> mask32x16<S> {
        lanes
    }
}

impl<const D: usize> Region<D> for Extent<D> {
    // As long as it is finite.
    const SKIPS_UNUSED: bool = true;

    #[inline(always)]
    fn touches<R: Real>(&self, boxes: &Extent<D, R>) -> R::Mask {
        self.reaches(&boxes.min, &boxes.max)
    }
}

impl<const D: usize> Extent<D> {
    /// Whether `low <= self.max` and `self.min <= high` on every axis.
    #[inline(always)]
    fn reaches<R: Real>(&self, low: &[R; D], high: &[R; D]) -> R::Mask {
        let mut mask = low[0].at_most(low[0].constant(self.max[0]));
        for axis in 0..D {
            mask = mask
                & low[axis].at_most(low[0].constant(self.max[axis]))
                & low[0].constant(self.min[axis]).at_most(high[axis]);
        }
        mask
    }

    #[inline(always)]
    pub(crate) fn contains(&self, other: &Self) -> bool {
        self.reaches(&other.max, &other.min)
    }

    /// This box as a query: finite, unless it is inverted or NaN and must match nothing.
    #[inline(always)]
    fn as_query(&self) -> Self {
        // A branch, as the first test would have to wait for arithmetic.
        if self.checked().is_ok() {
            return *self;
        }
        std::hint::cold_path();
        let upright = (0..D).all(|axis| self.min[axis] <= self.max[axis]);
        if upright { self.padded(0.0) } else { Self::EMPTY }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Ball<const D: usize> {
    center: [f32; D],
    radius: f32,
}

impl<const D: usize> Region<D> for Ball<D> {
    #[inline(always)]
    fn touches<R: Real>(&self, boxes: &Extent<D, R>) -> R::Mask {
        let distance = boxes.distance_squared(&self.center);
        distance.at_most(distance.constant(self.radius * self.radius.abs()))
    }
}

macro_rules! ball {
    ($(#[$doc:meta])* $name:ident, $vector:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        pub struct $name {
            /// The middle.
            pub center: $vector,
            /// If this is negative, the shape matches nothing.
            pub radius: f32,
        }

        impl $name {
            /// The points within `radius` of `center`.
            pub const fn new(center: $vector, radius: f32) -> Self {
                Self { center, radius }
            }
        }
    };
}

ball! {
    /// A filled circle.
    Circle, Vec2
}

ball! {
    /// A solid sphere.
    Sphere, Vec3
}

/// Implements [`Shape`], and given a box type, an `intersects` method that applies the same test.
macro_rules! shapes {
    ($($name:ty, $dimensions:literal $(, $bounds:ty)?: |$shape:ident| $region:expr;)*) => {$(
        impl Shape<$dimensions> for $name {
            fn step(&self, nodes: &Nodes<'_, $dimensions>, walk: &mut Walk) {
                let $shape = self;
                nodes.step(#[inline(always)] || $region, walk);
            }

            #[inline]
            fn walk_batch(shapes: &[Self], nodes: &Nodes<'_, $dimensions>, found: &mut Batch) -> bool {
                let regions: [_; BATCH] = std::array::from_fn(|index| {
                    let $shape = &shapes[index.min(shapes.len() - 1)];
                    $region
                });
                nodes.walk_batch(&regions, shapes.len(), found)
            }
        }

        shapes!(@intersects $name $(, $bounds)?: |$shape| $region);
    )*};
    (@intersects $name:ty: |$shape:ident| $region:expr) => {};
    (@intersects $name:ty, $bounds:ty: |$shape:ident| $region:expr) => {
        impl $name {
            /// Whether a query with this shape would report `bounds`. Touching counts.
            #[inline]
            pub fn intersects(&self, bounds: &$bounds) -> bool {
                let $shape = self;
                $region.touches(&Extent::from(*bounds))
            }
        }
    };
}

shapes! {
    Vec2, 2: |point| Extent::from(Rect::new(*point, *point)).as_query();
    Vec3, 3: |point| Extent::from(Aabb::new(*point, *point)).as_query();
    Rect, 2, Rect: |rect| Extent::from(*rect).as_query();
    Aabb, 3, Aabb: |aabb| Extent::from(*aabb).as_query();
    Circle, 2, Rect: |circle| Ball { center: circle.center.into(), radius: circle.radius };
    Sphere, 3, Aabb: |sphere| Ball { center: sphere.center.into(), radius: sphere.radius };
    OrientedRect, 2, Rect: |rect| rect.0;
    Obb, 3, Aabb: |obb| obb.0;
    Sector, 2, Rect: |sector| sector.0;
    Cone, 3, Aabb: |cone| cone.0;
    Ray2, 2, Rect: |ray| ray.0;
    Ray, 3, Aabb: |ray| ray.0;
    Frustum, 3, Aabb: |frustum| frustum.0;
}
