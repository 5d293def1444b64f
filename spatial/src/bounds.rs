//! Axis-aligned boxes: the public ones on glam, and the plain arrays behind them.

use fearless_simd::{f32x16, prelude::*};
use glam::{Affine2, Affine3A, Vec2, Vec3};

use crate::Error;
use crate::bvh::{Nodes, Visitor};
use crate::shapes::{Ray, Ray2, Shape};
use crate::simd::Real;

/// A box in `D` dimensions, or with a SIMD `R`, sixteen of them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extent<const D: usize, R = f32> {
    pub min: [R; D],
    pub max: [R; D],
}

impl<const D: usize> Extent<D> {
    pub(crate) const EMPTY: Self = Self { min: [f32::INFINITY; D], max: [f32::NEG_INFINITY; D] };

    #[inline]
    pub(crate) fn checked(self) -> Result<Self, Error> {
        let mut valid = true;
        for axis in 0..D {
            let (min, max) = (self.min[axis], self.max[axis]);
            valid &= (f32::MIN <= min) & (min <= max) & (max <= f32::MAX);
        }
        if valid {
            Ok(self)
        } else if self.min.iter().chain(&self.max).all(|x| x.is_finite()) {
            Err(Error::Inverted)
        } else {
            Err(Error::NotFinite)
        }
    }

    /// Up to sixteen boxes in SIMD lanes. The other lanes are NaN, which touches nothing.
    #[inline(always)]
    pub(crate) fn side_by_side<S: Simd>(
        simd: S,
        boxes: impl Iterator<Item = Self>,
    ) -> Extent<D, f32x16<S>> {
        let unused = [f32x16::splat(simd, f32::NAN); D];
        let mut lanes = Extent { min: unused, max: unused };
        for (lane, extent) in (0..16).zip(boxes) {
            for axis in 0..D {
                (lanes.min[axis][lane], lanes.max[axis][lane]) =
                    (extent.min[axis], extent.max[axis]);
            }
        }
        lanes
    }

    /// Grows by `margin` on every side, and stays finite.
    #[inline(always)]
    pub(crate) fn padded(mut self, margin: f32) -> Self {
        for axis in 0..D {
            self.min[axis] = (self.min[axis] - margin).raise_to(f32::MIN);
            self.max[axis] = (self.max[axis] + margin).lower_to(f32::MAX);
        }
        self
    }

    /// A quarter of the centre's coordinate, so that differences of these cannot overflow.
    #[inline(always)]
    pub(crate) fn position(&self, axis: usize) -> f32 {
        self.min[axis] * 0.125 + self.max[axis] * 0.125
    }
}

impl<const D: usize, R: Real> Extent<D, R> {
    /// The volume, after adding a little of every side to each so that flat boxes have some.
    #[inline(always)]
    pub(crate) fn bulk(&self) -> R {
        let (mut sides, mut padding) = (self.max, self.min[0].constant(0.0));
        for (side, &min) in sides.iter_mut().zip(&self.min) {
            *side = *side - min;
            padding = padding + *side * 0.02;
        }
        let mut bulk = padding.constant(1.0);
        for side in sides {
            bulk = bulk * (side + padding);
        }
        bulk
    }

    /// The squared distance to `point`, which is zero inside.
    #[inline(always)]
    pub(crate) fn distance_squared(&self, point: &[f32; D]) -> R {
        let mut sum = self.min[0].constant(0.0);
        for (axis, &x) in point.iter().enumerate() {
            let gap = sum.constant(x).raise_to(self.min[axis]).lower_to(self.max[axis]) - x;
            sum = sum + gap * gap;
        }
        sum
    }
}

/// The box type of a [`Tree`](crate::Tree): [`Rect`] or [`Aabb`].
pub trait Bounds<const D: usize>: Shape<D> + Copy + From<Extent<D>> + Into<Extent<D>> {
    /// `Vec2` or `Vec3`.
    type Point: Copy + Into<[f32; D]> + Sync;
    /// [`Ray2`] or [`Ray`].
    type Ray: Shape<D>;

    #[doc(hidden)]
    fn ray_length(ray: &Self::Ray) -> f32;
    // These two are not generic, so their SIMD code is compiled once, in this crate.
    #[doc(hidden)]
    fn along_ray(nodes: Nodes<'_, D>, ray: &Self::Ray, limit: f32, visit: Visitor<'_>);
    #[doc(hidden)]
    fn around_point(nodes: Nodes<'_, D>, point: Self::Point, limit: f32, visit: Visitor<'_>);
}

macro_rules! bounds {
    ($(#[$doc:meta])* $name:ident, $dimensions:literal, $vector:ident, $ray:ident) => {
        $(#[$doc])*
        ///
        /// It includes its boundary, and may be flat or a single point.
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        pub struct $name {
            /// The corner with the lowest coordinates.
            pub min: $vector,
            /// The corner with the highest coordinates.
            pub max: $vector,
        }

        impl $name {
            /// Contains nothing: the start of a [`union`](Self::union). Trees refuse it.
            pub const EMPTY: Self = Self::new($vector::INFINITY, $vector::NEG_INFINITY);

            /// The box between two corners.
            #[inline]
            pub const fn new(min: $vector, max: $vector) -> Self {
                Self { min, max }
            }

            /// The box that reaches `half_size` from `center` on each side.
            #[inline]
            pub fn from_center(center: $vector, half_size: $vector) -> Self {
                Self::new(center - half_size, center + half_size)
            }

            /// The smallest box around `points`, or [`EMPTY`](Self::EMPTY) if there are none.
            pub fn from_points(points: impl IntoIterator<Item = $vector>) -> Self {
                points.into_iter().fold(Self::EMPTY, |all, point| all.union(&Self::new(point, point)))
            }

            /// The middle.
            #[inline]
            pub fn center(&self) -> $vector {
                self.min * 0.5 + self.max * 0.5
            }

            /// Half of each side's length.
            #[inline]
            pub fn half_size(&self) -> $vector {
                self.max * 0.5 - self.min * 0.5
            }

            /// The smallest box around both.
            #[inline]
            pub fn union(&self, other: &Self) -> Self {
                Self::new(self.min.min(other.min), self.max.max(other.max))
            }

            /// This box with `margin` added on every side.
            #[inline]
            pub fn expanded(&self, margin: f32) -> Self {
                Self::new(self.min - margin, self.max + margin)
            }

            /// Whether all of `other` is inside.
            #[inline]
            pub fn contains(&self, other: &Self) -> bool {
                self.min.cmple(other.min).all() && other.max.cmple(self.max).all()
            }

            /// The distance to `point`, which is zero inside.
            #[inline]
            pub fn distance(&self, point: $vector) -> f32 {
                Extent::from(*self).distance_squared(&point.into()).sqrt()
            }
        }

        impl From<$name> for Extent<$dimensions> {
            #[inline(always)]
            fn from(bounds: $name) -> Self {
                Self { min: bounds.min.into(), max: bounds.max.into() }
            }
        }

        impl From<Extent<$dimensions>> for $name {
            #[inline(always)]
            fn from(extent: Extent<$dimensions>) -> Self {
                Self::new(extent.min.into(), extent.max.into())
            }
        }

        impl Bounds<$dimensions> for $name {
            type Point = $vector;
            type Ray = $ray;

            #[inline]
            fn ray_length(ray: &$ray) -> f32 {
                ray.0.length
            }

            fn along_ray(
                nodes: Nodes<'_, $dimensions>,
                ray: &$ray,
                limit: f32,
                visit: Visitor<'_>,
            ) {
                nodes.nearest_first(&ray.0, limit, visit);
            }

            fn around_point(
                nodes: Nodes<'_, $dimensions>,
                point: $vector,
                limit: f32,
                visit: Visitor<'_>,
            ) {
                nodes.nearest_first(&point.to_array(), limit, visit);
            }
        }
    };
}

bounds! {
    /// An axis-aligned rectangle.
    Rect, 2, Vec2, Ray2
}

bounds! {
    /// An axis-aligned box.
    Aabb, 3, Vec3, Ray
}

impl Rect {
    /// The smallest axis-aligned rectangle around this one after `transform`.
    #[inline]
    pub fn transformed(&self, transform: &Affine2) -> Self {
        let half_size = transform.matrix2.abs() * self.half_size();
        Self::from_center(transform.transform_point2(self.center()), half_size)
    }
}

impl Aabb {
    /// The smallest axis-aligned box around this one after `transform`.
    #[inline]
    pub fn transformed(&self, transform: &Affine3A) -> Self {
        let half_size = transform.matrix3.abs() * self.half_size();
        Self::from_center(transform.transform_point3(self.center()), half_size)
    }
}
