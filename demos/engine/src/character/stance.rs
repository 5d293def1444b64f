//! A pose in a few numbers. Inverse kinematics finds the knees and elbows.

use glam::{EulerRot, Mat4, Quat, Vec3, vec3};
use jogak_anim::{Pose, Result, Skeleton, Transform, TwoBoneIk};

use super::body::{ARMS, CHEST, HEAD, HIPS, JOINTS, LEGS, PELVIS, ROOT, SIDES, SPINE};

/// Turns are radians about X, Y and Z. About X, a negative one bends forward.
#[derive(Clone, Copy)]
pub(super) struct Stance {
    /// How far the character has travelled. All else is relative to that.
    pub(super) root: Vec3,
    /// How far the hips are from their rest, and how they are turned.
    pub(super) hips: [Vec3; 2],
    /// How far the legs are turned to the left of the body.
    pub(super) pelvis: f32,
    pub(super) spine: Vec3,
    pub(super) head: Vec3,
    /// Where the ankles are, and how far the toes are lifted.
    pub(super) feet: [(Vec3, f32); 2],
    /// Where the wrists are from the chest, in its space.
    pub(super) hands: [Vec3; 2],
    /// How far the hands are swung forward from hanging, in the chest's space.
    pub(super) wrists: f32,
}

impl Stance {
    pub(super) const STANDING: Self = Self {
        root: Vec3::ZERO,
        hips: [vec3(0.0, -0.012, 0.0), Vec3::ZERO],
        pelvis: 0.0,
        spine: vec3(-0.04, 0.0, 0.0),
        head: Vec3::ZERO,
        feet: [(vec3(-0.12, 0.08, -0.03), 0.0), (vec3(0.12, 0.08, 0.04), 0.0)],
        hands: [vec3(-0.25, -0.355, -0.05), vec3(0.25, -0.355, -0.05)],
        wrists: 0.25,
    };

    /// The stance at `time` among keys in order, eased from each to the next.
    pub(super) fn among(keys: &[(f32, Self)], time: f32) -> Self {
        let next = keys.partition_point(|&(at, _)| at < time).clamp(1, keys.len() - 1);
        let [(start, from), (end, to)] = [keys[next - 1], keys[next]];
        let share = ease(((time - start) / (end - start)).clamp(0.0, 1.0));
        let mix = |from: f32, to: f32| from + (to - from) * share;
        Self {
            root: from.root.lerp(to.root, share),
            hips: [0, 1].map(|it| from.hips[it].lerp(to.hips[it], share)),
            pelvis: mix(from.pelvis, to.pelvis),
            spine: from.spine.lerp(to.spine, share),
            head: from.head.lerp(to.head, share),
            feet: [0, 1].map(|it| {
                (from.feet[it].0.lerp(to.feet[it].0, share), mix(from.feet[it].1, to.feet[it].1))
            }),
            hands: [0, 1].map(|it| from.hands[it].lerp(to.hands[it], share)),
            wrists: mix(from.wrists, to.wrists),
        }
    }

    pub(super) fn pose(&self, skeleton: &Skeleton) -> Result<Pose> {
        let mut pose = skeleton.rest_pose().clone();
        let turn = |by: Vec3| Quat::from_euler(EulerRot::YXZ, by.y, by.x, by.z);
        for (joint, offset, by) in [
            (HIPS, self.hips[0], self.hips[1]),
            (PELVIS, Vec3::ZERO, Vec3::Y * self.pelvis),
            (SPINE, Vec3::ZERO, self.spine / 2.0),
            (CHEST, Vec3::ZERO, self.spine / 2.0),
            (HEAD, Vec3::ZERO, self.head),
        ] {
            let rest = pose.transform(joint)?;
            pose.set_transform(
                joint,
                Transform { translation: rest.translation + offset, rotation: turn(by), ..rest },
            )?;
        }

        let (chest, pelvis) =
            (skeleton.model_matrix(&pose, CHEST)?, skeleton.model_matrix(&pose, PELVIS)?);
        for (side, sign) in SIDES.into_iter().enumerate() {
            let (ankle, toes) = self.feet[side];
            let knee = pelvis.transform_point3(vec3(0.2 * sign, -0.1, -1.5));
            reach(
                skeleton,
                &mut pose,
                LEGS[side],
                [ankle, knee],
                turn(vec3(toes, self.pelvis, 0.0)),
            )?;
            let [wrist, elbow] = [self.hands[side], vec3(0.6 * sign, -0.6, 0.7)]
                .map(|it| chest.transform_point3(it));
            reach(
                skeleton,
                &mut pose,
                ARMS[side],
                [wrist, elbow],
                rotation_of(chest) * Quat::from_rotation_x(self.wrists),
            )?;
        }
        pose.set_transform(ROOT, Transform::from_translation(self.root))?;
        Ok(pose)
    }
}

pub(super) fn ease(share: f32) -> f32 {
    share * share * (3.0 - 2.0 * share)
}

fn rotation_of(matrix: Mat4) -> Quat {
    Quat::from_mat4(&matrix).normalize()
}

/// Bends a limb to a target and towards a pole, and turns its end, all in the model's space.
fn reach(
    skeleton: &Skeleton,
    pose: &mut Pose,
    joints: [usize; 3],
    [target, pole]: [Vec3; 2],
    end: Quat,
) -> Result<()> {
    TwoBoneIk { joints, target, pole: Some(pole), weight: 1.0 }.solve(skeleton, pose)?;
    let above = rotation_of(skeleton.model_matrix(pose, JOINTS[joints[2]].1)?);
    pose.set_transform(
        joints[2],
        Transform { rotation: above.inverse() * end, ..pose.transform(joints[2])? },
    )
}
