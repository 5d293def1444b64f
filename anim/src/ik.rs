//! Inverse kinematics on a local pose.
//!
//! Both solvers work in the space of the parent of the first joint they turn, so scale and
//! mirroring above it do no harm. From that joint down, scale should be uniform.

use glam::{Mat4, Quat, Vec2, Vec3};

use crate::error::{self, Error, Result};
use crate::pose::Pose;
use crate::skeleton::Skeleton;
use crate::transform::Transform;

/// Bends a leg or an arm so that its end reaches a target. Bones keep their lengths.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TwoBoneIk {
    /// The hip, knee and ankle, or their like. There may be other joints between them.
    pub joints: [usize; 3],
    /// Where the last joint should be, in model space.
    pub target: Vec3,
    /// A point in model space for the middle joint to bend towards. Without one, the limb keeps
    /// the bend of the pose; a limb that is straight has none, and bends to an arbitrary side.
    pub pole: Option<Vec3>,
    /// From 0, which changes nothing, to the default of 1.
    pub weight: f32,
}

impl Default for TwoBoneIk {
    fn default() -> Self {
        Self { joints: [0, 1, 2], target: Vec3::ZERO, pole: None, weight: 1.0 }
    }
}

impl TwoBoneIk {
    /// Turns the first two joints, and tells whether the target is within reach. If it is not, the
    /// limb gets as close as it can.
    pub fn solve(&self, skeleton: &Skeleton, pose: &mut Pose) -> Result<bool> {
        let [root, middle, end] = self.joints;
        error::fraction("an IK weight", self.weight)?;
        let to_parent = model_to_parent(skeleton, pose, root)?;
        let target = point_in(to_parent, "an IK target", self.target)?;
        let pole = self.pole.map(|pole| point_in(to_parent, "an IK pole", pole)).transpose()?;

        // Positions are relative to the root joint from here on.
        let (upper, lower) = (pose.transform(root)?, pose.transform(middle)?);
        let middle_parent = upper.to_mat4() * between(skeleton, pose, root, middle)?;
        let end_parent = lower.to_mat4() * between(skeleton, pose, middle, end)?;
        let end_local = end_parent.transform_point3(pose.transform(end)?.translation);
        let knee = middle_parent.transform_point3(lower.translation) - upper.translation;
        let ankle = middle_parent.transform_point3(end_local) - upper.translation;
        let target = target - upper.translation;

        let (thigh, shin) = (knee.length(), knee.distance(ankle));
        let handedness = middle_parent.determinant();
        if !(thigh * shin).is_normal() || !handedness.is_normal() || !target.length().is_finite() {
            return Ok(false);
        }
        let reach = target.length().clamp((thigh - shin).abs(), thigh + shin);
        let was_along = ankle.try_normalize().unwrap_or(knee / thigh);
        let was_side = perpendicular(knee, was_along);
        let along = target.try_normalize().unwrap_or(was_along);
        let swing = arc(was_along, along, None);
        let side = pole
            .and_then(|pole| perpendicular(pole - upper.translation, along))
            .or(was_side.map(|side| swing * side))
            .unwrap_or_else(|| along.any_orthonormal_vector());
        let was_side = was_side.unwrap_or(swing.inverse() * side);

        // The law of cosines places the knee. Both joints then turn about the limb's hinge, and
        // the root also carries the limb's plane over to the target and the pole.
        let ahead = ((thigh - shin) * (thigh + shin) / reach.max(1e-30) + reach) / 2.0;
        let aside = ((thigh - ahead) * (thigh + ahead)).max(0.0).sqrt();
        let new_knee = was_along * ahead + was_side * aside;
        let hinge = was_along.cross(was_side);
        let lift = arc(knee, new_knee, Some(hinge));
        let bend = arc(ankle - knee, lift.inverse() * (was_along * reach - new_knee), Some(hinge));
        let carry = arc(swing * was_side, side, Some(along)) * swing;

        // An axis of rotation reverses in a mirror, where a direction does not.
        let axis = middle_parent.inverse().transform_vector3(bend.xyz()).normalize_or_zero();
        let axis = axis * (bend.xyz().length() * handedness.signum());
        turn(pose, root, upper, carry * lift, self.weight)?;
        turn(pose, middle, lower, Quat::from_vec4(axis.extend(bend.w)).normalize(), self.weight)?;
        Ok((target.length() - reach).abs() <= 1e-5 * (thigh + shin))
    }
}

/// Turns a head, an eye or a turret to face a target.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LookAt {
    /// The joint to turn. To spread a turn over a spine, solve its joints from the lowest up,
    /// with rising weights that end at 1.
    pub joint: usize,
    /// The point to face, in model space.
    pub target: Vec3,
    /// The direction that the joint faces, in its own space. The default is +Z.
    pub forward: Vec3,
    /// A direction in the joint's space, and the one in model space that it is kept nearest to by
    /// rolling. Without them, the joint takes the shortest turn.
    pub up: Option<(Vec3, Vec3)>,
    /// The furthest to turn from the pose, in radians. The default is no limit.
    pub max_angle: f32,
    /// From 0, which changes nothing, to the default of 1.
    pub weight: f32,
}

impl Default for LookAt {
    fn default() -> Self {
        let max_angle = std::f32::consts::PI;
        Self { joint: 0, target: Vec3::ZERO, forward: Vec3::Z, up: None, max_angle, weight: 1.0 }
    }
}

impl LookAt {
    /// Turns the joint, and tells whether the turn needed is within `max_angle`.
    pub fn solve(&self, skeleton: &Skeleton, pose: &mut Pose) -> Result<bool> {
        error::fraction("an IK weight", self.weight)?;
        error::require(self.max_angle >= 0.0, "max_angle", "at least 0", self.max_angle)?;
        let length = self.forward.length();
        error::require(length.is_normal(), "the length of `forward`", "finite and not 0", length)?;
        let to_parent = model_to_parent(skeleton, pose, self.joint)?;
        let local = pose.transform(self.joint)?;
        let in_parent = |direction| local.rotation * (local.scale * direction);
        let target = point_in(to_parent, "an IK target", self.target)? - local.translation;
        let (Some(from), Some(to)) =
            (in_parent(self.forward).try_normalize(), target.try_normalize())
        else {
            return Ok(false);
        };

        let mut rotation = arc(from, to, None);
        if let Some((own, model)) = self.up {
            error::finite("an up direction", [own.to_array(), model.to_array()].as_flattened())?;
            let own = perpendicular(rotation * in_parent(own), to);
            if let Some((own, up)) = own.zip(perpendicular(to_parent.transform_vector3(model), to))
            {
                rotation = arc(own, up, Some(to)) * rotation;
            }
        }
        let angle = 2.0 * rotation.xyz().length().atan2(rotation.w.abs());
        let allowed = if angle > self.max_angle { self.max_angle / angle } else { 1.0 };
        turn(pose, self.joint, local, rotation, allowed * self.weight)?;
        Ok(allowed == 1.0)
    }
}

/// Not finite if an ancestor's scale is 0, which the solvers then treat as out of reach.
fn model_to_parent(skeleton: &Skeleton, pose: &Pose, joint: usize) -> Result<Mat4> {
    skeleton.expect_whole(pose)?;
    match skeleton.ancestors(joint).next() {
        Some(parent) => Ok(skeleton.model_matrix(pose, parent)?.inverse()),
        None => Ok(Mat4::IDENTITY),
    }
}

fn point_in(space: Mat4, what: &'static str, point: Vec3) -> Result<Vec3> {
    error::finite(what, &point.to_array())?;
    Ok(space.transform_point3(point))
}

/// From the space of `joint`'s parent to that of `ancestor`.
fn between(skeleton: &Skeleton, pose: &Pose, ancestor: usize, joint: usize) -> Result<Mat4> {
    let mut matrix = Mat4::IDENTITY;
    for above in skeleton.ancestors(joint) {
        if above == ancestor {
            return Ok(matrix);
        }
        matrix = pose.read(above).to_mat4() * matrix;
    }
    Err(Error::NotAChain { joint, ancestor })
}

/// The direction of the part of `vector` that is square to the unit `axis`, if there is enough.
fn perpendicular(vector: Vec3, axis: Vec3) -> Option<Vec3> {
    let part = vector.reject_from_normalized(axis);
    let enough = part.length_squared() > 1e-10 * vector.length_squared();
    // A second pass removes what rounding left along the axis, which matters in a small part.
    enough.then(|| part.normalize().reject_from_normalized(axis).normalize())
}

/// The rotation from one direction to another, about `axis` or the shortest way. Unlike
/// `Quat::from_rotation_arc`, it does not round a small angle to none.
fn arc(from: Vec3, to: Vec3, axis: Option<Vec3>) -> Quat {
    let cross = from.cross(to);
    let axis = axis.unwrap_or_else(|| {
        perpendicular(cross, from).unwrap_or_else(|| from.any_orthonormal_vector())
    });
    // The tangent of half the angle has two forms, and each loses its digits where the other holds.
    let (sine, cosine) = Vec2::new(cross.dot(axis), from.dot(to)).normalize_or(Vec2::Y).into();
    let (half_sine, half_cosine) =
        if cosine >= 0.0 { (sine, 1.0 + cosine) } else { (1.0 - cosine, sine) };
    Quat::from_vec4((axis * half_sine).extend(half_cosine)).normalize()
}

fn turn(pose: &mut Pose, joint: usize, local: Transform, by: Quat, weight: f32) -> Result<()> {
    let by = if weight < 1.0 { Quat::IDENTITY.slerp(by, weight) } else { by };
    pose.set_transform(joint, Transform { rotation: by * local.rotation, ..local })
}
