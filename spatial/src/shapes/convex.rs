//! Shapes that are tested by separating planes.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use glam::{Mat3, Mat4, Quat, Vec2, Vec3, Vec4};

use super::{Ball, Region};
use crate::bounds::Extent;
use crate::simd::Real;
use crate::{Aabb, Rect};

/// The points where `normal · point + offset >= 0`. The normal is no longer than 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct HalfSpace<const D: usize> {
    normal: [f32; D],
    offset: f32,
}

impl<const D: usize> HalfSpace<D> {
    const EVERYWHERE: Self = Self { normal: [0.0; D], offset: 0.0 };

    /// The least and greatest value of `normal · point` in each box.
    #[cfg_attr(not(test), inline(always))]
    fn project<R: Real>(normal: &[f32; D], boxes: &Extent<D, R>) -> (R, R) {
        // Adding -0.0 changes nothing, so the compiler drops the first sum.
        let (mut low, mut high) = (boxes.min[0].constant(-0.0), boxes.min[0].constant(-0.0));
        for (axis, &factor) in normal.iter().enumerate() {
            let (a, b) = (boxes.min[axis] * factor, boxes.max[axis] * factor);
            (low, high) = (low + a.lower_to(b), high + a.raise_to(b));
        }
        (low, high)
    }
}

impl<const D: usize, const N: usize> Region<D> for [HalfSpace<D>; N] {
    #[inline(always)]
    fn touches<R: Real>(&self, boxes: &Extent<D, R>) -> R::Mask {
        let zero = boxes.min[0].constant(0.0);
        let mut mask = zero.at_most(zero);
        for side in self {
            let (_, high) = HalfSpace::project(&side.normal, boxes);
            mask = mask & zero.constant(-side.offset).at_most(high);
        }
        mask
    }

    #[inline(always)]
    fn encloses<R: Real>(&self, boxes: &Extent<D, R>) -> Option<R::Mask> {
        let zero = boxes.min[0].constant(0.0);
        let mut mask = zero.at_most(zero);
        for side in self {
            let (low, _) = HalfSpace::project(&side.normal, boxes);
            mask = mask & zero.constant(-side.offset).at_most(low);
        }
        Some(mask)
    }
}

/// What a camera sees.
///
/// A box is reported unless it lies wholly outside one of the six planes. So nothing in view is
/// missed, and a box just beyond an edge of the frustum may be reported too.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frustum(pub(super) [HalfSpace<3>; 6]);

impl Frustum {
    pub(crate) const EVERYWHERE: Self = Self([HalfSpace::EVERYWHERE; 6]);

    /// The frustum of a view-projection matrix whose clip depth runs from 0 to 1.
    ///
    /// It may be perspective or orthographic, with depth either way round and with or without a far
    /// plane.
    pub fn from_view_projection(matrix: Mat4) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| matrix.row(row));
        Self::from_planes([w + x, w - x, w + y, w - y, z, w - z])
    }

    /// The points where `plane.xyz · point + plane.w >= 0` for every plane. `Vec4::W` is a plane
    /// that excludes nothing.
    pub fn from_planes(planes: [Vec4; 6]) -> Self {
        Self(planes.map(|plane| {
            // A plane at infinity has no normal, and the sign of its offset decides for all points.
            let length = plane.truncate().as_dvec3().length();
            let plane = if length == 0.0 { plane } else { (plane.as_dvec4() / length).as_vec4() };
            HalfSpace { normal: plane.truncate().into(), offset: plane.w }
        }))
    }

    /// The planes, with unit normals that point inwards. From a matrix, they are those of clip
    /// x = −1, x = 1, y = −1, y = 1, depth 0 and depth 1. One at infinity has a zero normal.
    pub fn planes(&self) -> [Vec4; 6] {
        self.0.map(|side| Vec3::from(side.normal).extend(side.offset))
    }
}

impl Region<3> for Frustum {
    #[inline(always)]
    fn touches<R: Real>(&self, boxes: &Extent<3, R>) -> R::Mask {
        self.0.touches(boxes)
    }
}

/// A convex shape's shadows on the coordinate axes and on `N` others: the separating axis test.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Shadows<const D: usize, const N: usize> {
    bounds: Extent<D>,
    /// An axis, and the interval that the shape covers on it.
    others: [([f32; D], f32, f32); N],
}

impl<const D: usize, const N: usize> Region<D> for Shadows<D, N> {
    #[inline(always)]
    fn touches<R: Real>(&self, boxes: &Extent<D, R>) -> R::Mask {
        let mut mask = self.bounds.touches(boxes);
        for (axis, start, end) in &self.others {
            let (low, high) = HalfSpace::project(axis, boxes);
            mask = mask & low.constant(*start).at_most(high) & low.at_most(low.constant(*end));
        }
        mask
    }
}

/// A rotated rectangle. The test is exact.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OrientedRect(pub(super) Shadows<2, 2>);

impl OrientedRect {
    /// A rectangle turned about its centre by `angle`, from +X towards +Y.
    pub fn new(center: Vec2, half_size: Vec2, angle: f32) -> Self {
        let x = Vec2::from_angle(angle);
        let reach = x.abs() * half_size.x + x.perp().abs() * half_size.y;
        let bounds = Rect::from_center(center, reach);
        let bounds = if half_size.min_element() < 0.0 { Rect::EMPTY } else { bounds };
        let others = [(x, half_size.x), (x.perp(), half_size.y)]
            .map(|(axis, half)| (axis.into(), axis.dot(center) - half, axis.dot(center) + half));
        Self(Shadows { bounds: bounds.into(), others })
    }
}

/// A rotated box. The test is exact: it tries all fifteen separating axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Obb(pub(super) Shadows<3, 12>);

impl Obb {
    /// A box turned about its centre by `rotation`.
    pub fn new(center: Vec3, half_size: Vec3, rotation: Quat) -> Self {
        // Not `normalize`, which may be set to panic on a NaN.
        let rotation = rotation / rotation.length();
        let valid = rotation.is_finite() && half_size.min_element() >= 0.0;
        let turn = if valid { Mat3::from_quat(rotation) } else { Mat3::IDENTITY };
        let bounds = Aabb::from_center(center, turn.abs() * half_size);
        let others = std::array::from_fn(|index| {
            let edge = turn.col(index % 3);
            let axis = Vec3::AXES.get(index / 3).map_or(edge, |other| edge.cross(*other));
            let reach = (turn.transpose() * axis).abs().dot(half_size);
            (axis.into(), axis.dot(center) - reach, axis.dot(center) + reach)
        });
        Self(Shadows { bounds: if valid { bounds } else { Aabb::EMPTY }.into(), others })
    }
}

/// The part of a ball within `N` planes through its centre.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Wedge<const D: usize, const N: usize> {
    ball: Ball<D>,
    bounds: Extent<D>,
    sides: [HalfSpace<D>; N],
}

impl<const D: usize, const N: usize> Wedge<D, N> {
    /// `axis` is a unit vector, and `outwards` are unit vectors at right angles to it.
    fn new(
        apex: [f32; D],
        axis: [f32; D],
        outwards: [[f32; D]; N],
        angle: f32,
        range: f32,
    ) -> Self {
        let valid = axis.iter().all(|x| x.is_finite()) && angle >= 0.0;
        let (sin, cos) = angle.min(PI).sin_cos();
        // How far the shape reaches in a direction that has this cosine with its axis.
        let reach = |along: f32| {
            let across = ((1.0 - along) * (1.0 + along) + f32::EPSILON).max(0.0).sqrt();
            let share = if along >= cos { 1.0 } else { along * cos + across * sin };
            range.min(f32::MAX) * share.max(0.0)
        };
        let bounds = Extent {
            min: std::array::from_fn(|i| apex[i] - reach(-axis[i])),
            max: std::array::from_fn(|i| apex[i] + reach(axis[i])),
        };
        let sides = outwards.map(|outward| {
            let normal: [f32; D] = std::array::from_fn(|i| axis[i] * sin - outward[i] * cos);
            let offset = -(0..D).map(|i| normal[i] * apex[i]).sum::<f32>();
            if angle <= FRAC_PI_2 { HalfSpace { normal, offset } } else { HalfSpace::EVERYWHERE }
        });
        let bounds = if valid { bounds } else { Extent::EMPTY };
        Self { ball: Ball { center: apex, radius: range }, bounds, sides }
    }
}

impl<const D: usize, const N: usize> Region<D> for Wedge<D, N> {
    #[inline(always)]
    fn touches<R: Real>(&self, boxes: &Extent<D, R>) -> R::Mask {
        self.ball.touches(boxes) & self.bounds.touches(boxes) & self.sides.touches(boxes)
    }
}

/// A slice of a circle, such as a field of view: the [`Cone`] of the plane.
///
/// Nothing that touches it is missed, and a box just beyond a corner may be reported too. With a
/// half angle above 90°, only its circle and its bounding rectangle are tested.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sector(pub(super) Wedge<2, 2>);

impl Sector {
    /// The points within `range` of `apex` and within `half_angle` of `direction`.
    pub fn new(apex: Vec2, direction: Vec2, half_angle: f32, range: f32) -> Self {
        let axis = direction.normalize_or(Vec2::NAN);
        let outwards = [axis.perp().into(), (-axis.perp()).into()];
        Self(Wedge::new(apex.into(), axis.into(), outwards, half_angle, range))
    }
}

/// A cone with a round end, such as the reach of a spot light.
///
/// Nothing that touches it is missed. It is tested as an eight-sided pyramid cut by its sphere and
/// its bounding box, so a box just outside may be reported too. With a half angle above 90°, there
/// is no pyramid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cone(pub(super) Wedge<3, 8>);

impl Cone {
    /// The points within `range` of `apex` and within `half_angle` of `direction`.
    pub fn new(apex: Vec3, direction: Vec3, half_angle: f32, range: f32) -> Self {
        let axis = direction.try_normalize();
        let (u, v) = axis.unwrap_or(Vec3::Z).any_orthonormal_pair();
        let outwards = std::array::from_fn(|side| {
            let (sin, cos) = (side as f32 * FRAC_PI_4).sin_cos();
            (u * cos + v * sin).into()
        });
        Self(Wedge::new(apex.into(), axis.unwrap_or(Vec3::NAN).into(), outwards, half_angle, range))
    }
}
