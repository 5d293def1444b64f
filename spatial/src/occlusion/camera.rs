//! From the world to normalised device coordinates.

use glam::{Affine3A, DMat4, DVec3, DVec4, Mat4, Vec3, Vec3A, Vec4};

use crate::bounds::Extent;
use crate::bvh::Metric;
use crate::shapes::Region;
use crate::simd::Real;
use crate::{Aabb, Error, Frustum};

/// Tested boxes are moved nearer by this share of their distance (of the depth range, if the camera
/// is orthographic), so that rounding never lets a wall hide itself or a poster on it.
const DEPTH_BIAS: f32 = 1.0 / 16384.0;
/// Beyond this, products of coordinates could overflow. Such boxes are visible and hide nothing.
const HUGE: f32 = 1e12;

/// Which end of a projection's depth range is near the camera.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DepthOrder {
    /// 1 on the near plane and 0 on the far plane.
    Reversed,
    /// 0 on the near plane and 1 on the far plane.
    Forward,
}

impl DepthOrder {
    /// Between depth and nearness, either way.
    #[inline(always)]
    pub(super) fn convert(self, value: f32) -> f32 {
        if self == Self::Reversed { value } else { 1.0 - value }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Camera {
    pub frustum: Frustum,
    pub order: DepthOrder,
    /// The middle of the near plane. Measuring from here keeps precision far from the world's origin.
    origin: Vec3,
    /// From offsets from `origin` to clip space, with nearness for depth.
    matrix: Mat4,
    /// The sign of the matrix's determinant.
    handedness: f32,
}

/// How one occluder gets to clip space.
pub(super) struct Placement {
    pub matrix: Mat4,
    /// 1 or −1: the sign of a front face's area on the screen.
    pub handedness: f32,
    /// The most by which rounding can move a vertex's clip x, y or w.
    pub error: f32,
}

impl Camera {
    /// Everything is in its frustum and on its near plane, so nothing is ever hidden.
    pub(super) const BLIND: Self = Self {
        frustum: Frustum::EVERYWHERE,
        order: DepthOrder::Reversed,
        origin: Vec3::ZERO,
        matrix: Mat4::ZERO,
        handedness: 0.0,
    };

    pub(super) fn new(view_projection: Mat4, order: DepthOrder) -> Result<Self, Error> {
        if !view_projection.is_finite() {
            return Err(Error::NotFinite);
        }
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| view_projection.row(row).as_dvec4());
        let z = if order == DepthOrder::Reversed { z } else { w - z };
        let matrix = DMat4::from_cols(x, y, z, w).transpose();
        let determinant = matrix.determinant();
        if !determinant.is_normal() {
            return Err(Error::SingularCamera);
        }
        let inverse = matrix.inverse();
        // The eye of a perspective camera is nearer than anything.
        if w.truncate() != DVec3::ZERO && inverse.z_axis.w < 0.0 {
            return Err(Error::WrongDepthOrder);
        }
        let origin = inverse * DVec4::new(0.0, 0.0, 1.0, 1.0);
        let origin = (origin.truncate() / origin.w).as_vec3();
        if !origin.is_finite() {
            return Err(Error::SingularCamera);
        }
        Ok(Self {
            frustum: Frustum::from_view_projection(view_projection),
            order,
            origin,
            matrix: (matrix * DMat4::from_translation(origin.as_dvec3())).as_mat4(),
            handedness: determinant.signum() as f32,
        })
    }

    /// The nearness at which to test something at the caller's `depth`.
    #[inline(always)]
    pub(super) fn nearness(&self, depth: f32) -> f32 {
        // Forward depth is coarse near 1, and the caller has rounded it.
        let rounding = if self.order == DepthOrder::Forward { 4.0 * f32::EPSILON } else { 0.0 };
        self.order.convert(depth) * (1.0 + DEPTH_BIAS) + rounding
    }

    /// Places a mesh with these local bounds, unless it could hide nothing.
    #[inline]
    pub(super) fn place(&self, transform: &Affine3A, bounds: &Aabb) -> Option<Placement> {
        let translation = transform.translation - Vec3A::from(self.origin);
        let radius = Vec3A::from(bounds.min.abs().max(bounds.max.abs()));
        let reach = transform.matrix3.abs() * radius + translation.abs();
        let magnitude = self.matrix.abs() * reach.extend(1.0);
        let handedness = transform.matrix3.determinant().signum() * self.handedness;
        let usable = magnitude.cmplt(Vec4::splat(HUGE)).all() && handedness.abs() == 1.0;
        (usable && transform.matrix3.determinant() != 0.0).then(|| Placement {
            matrix: self.matrix * Mat4::from(Affine3A { translation, ..*transform }),
            handedness,
            error: magnitude.with_z(0.0).max_element() * (3.0 * f32::EPSILON),
        })
    }

    /// The rectangle around each box and the nearness of its nearest corner. A box that reaches the
    /// near plane covers the picture and is nearer than anything.
    #[cfg_attr(not(test), inline(always))]
    pub(super) fn project<R: Real>(&self, boxes: &Extent<3, R>) -> (Extent<2, R>, R) {
        let zero = boxes.min[0].constant(0.0);
        let columns = self.matrix.to_cols_array_2d();
        // What each end of each axis adds to the clip coordinates.
        let mut terms = [[[zero; 4]; 2]; 3];
        let mut usable = zero.at_most(zero);
        for axis in 0..3 {
            let ends = [boxes.min[axis] - self.origin[axis], boxes.max[axis] - self.origin[axis]];
            usable = usable & (ends[0].abs() + ends[1].abs()).at_most(zero.constant(HUGE));
            for row in 0..4 {
                let offset = if axis == 0 { columns[3][row] } else { -0.0 };
                for end in 0..2 {
                    terms[axis][end][row] = ends[end] * columns[axis][row] + offset;
                }
            }
        }
        let bias = columns[3][3].abs() * DEPTH_BIAS;
        let (low, high) = (zero.constant(f32::NEG_INFINITY), zero.constant(f32::INFINITY));
        let (mut rect, mut nearness) = (Extent { min: [high; 2], max: [low; 2] }, zero);
        for corner in 0..8 {
            let mut clip = terms[0][corner % 2];
            for (row, clip) in clip.iter_mut().enumerate() {
                *clip = *clip + terms[1][corner / 2 % 2][row] + terms[2][corner / 4][row];
            }
            let [x, y, z, w] = clip;
            usable = usable & (z.raise_to(zero) + f32::MIN_POSITIVE).at_most(w);
            let scale = zero.constant(1.0) / w;
            for (axis, position) in [x * scale, y * scale].into_iter().enumerate() {
                rect.min[axis] = rect.min[axis].lower_to(position);
                rect.max[axis] = rect.max[axis].raise_to(position);
            }
            nearness = nearness.raise_to((z + bias) * scale);
        }
        for axis in 0..2 {
            rect.min[axis] = R::choose(usable, rect.min[axis], low);
            rect.max[axis] = R::choose(usable, rect.max[axis], high);
        }
        (rect, R::choose(usable, nearness, high))
    }
}

/// The distance beyond the near plane of boxes in the frustum, in some unit.
impl Metric<3> for Camera {
    #[inline(always)]
    fn measure<R: Real>(&self, boxes: &Extent<3, R>, _limit: f32) -> (R, R::Mask) {
        let forward = self.matrix.row(3) - self.matrix.row(2);
        let zero = boxes.min[0].constant(0.0);
        let mut distance = zero;
        for axis in 0..3 {
            let nearest = if forward[axis] < 0.0 { boxes.max[axis] } else { boxes.min[axis] };
            distance = distance + (nearest - self.origin[axis]) * forward[axis];
        }
        (zero.raise_to(distance), self.frustum.touches(boxes))
    }
}
