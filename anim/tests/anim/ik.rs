use fastrand::Rng;
use jogak_anim::glam::{Quat, Vec3};
use jogak_anim::*;

use crate::support::*;

fn position(skeleton: &Skeleton, pose: &Pose, joint: usize) -> Vec3 {
    skeleton.model_matrix(pose, joint).unwrap().w_axis.truncate()
}

/// Uniform scales, some of them mirrors.
fn posed(rng: &mut Rng, skeleton: &Skeleton) -> Pose {
    let mut pose = skeleton.rest_pose().clone();
    for joint in 0..pose.joint_count() {
        let scale =
            Vec3::splat((0.7 + rng.f32() * 0.6) * if rng.u8(..4) == 0 { -1.0 } else { 1.0 });
        pose.set_transform(joint, Transform { scale, ..transform(rng) }).unwrap();
    }
    pose
}

#[test]
fn a_limb_reaches_its_target_and_bends_to_its_pole() {
    let (skeleton, mut rng) = (chain(6), Rng::with_seed(15));
    let joints = [1, 3, 5];
    for round in 0..500 {
        let mut pose =
            if round % 5 == 0 { skeleton.rest_pose().clone() } else { posed(&mut rng, &skeleton) };
        let [hip, knee, ankle] = joints.map(|joint| position(&skeleton, &pose, joint));
        let (thigh, shin) = (hip.distance(knee), knee.distance(ankle));
        let (target, pole) = (hip + vector(&mut rng) * (thigh + shin), hip + vector(&mut rng));
        let ik = TwoBoneIk { joints, target, pole: rng.bool().then_some(pole), weight: 1.0 };
        let reached = ik.solve(&skeleton, &mut pose).unwrap();

        let [_, knee, ankle] = joints.map(|joint| position(&skeleton, &pose, joint));
        let reach = hip.distance(target).clamp((thigh - shin).abs(), thigh + shin);
        let along = (target - hip).normalize();
        assert!(ankle.abs_diff_eq(hip + along * reach, 1e-4), "round {round}");
        assert_eq!(reached, reach == hip.distance(target));
        if reached && ik.pole.is_some() {
            let side = |point: Vec3| (point - hip).reject_from(along).normalize();
            assert!(side(knee).dot(side(pole)) > 0.999, "round {round}");
        }
    }
}

#[test]
fn a_limb_that_is_there_already_or_has_no_weight_stays_put() {
    let (skeleton, mut rng) = (chain(3), Rng::with_seed(16));
    let before = posed(&mut rng, &skeleton);
    for (target, weight) in [(position(&skeleton, &before, 2), 1.0), (Vec3::ONE, 0.0)] {
        let mut pose = before.clone();
        TwoBoneIk { target, weight, ..TwoBoneIk::default() }.solve(&skeleton, &mut pose).unwrap();
        assert_close(&pose, &before, 0.1, "unmoved");
    }
}

#[test]
fn degenerate_limbs_stay_finite() {
    let skeleton = chain(3);
    for (target, reached) in
        [(Vec3::ZERO, true), (Vec3::Y, true), (-Vec3::Y * 2.0, true), (Vec3::Y * 9.0, false)]
    {
        let mut pose = skeleton.rest_pose().clone();
        let ik = TwoBoneIk { target, pole: Some(target), ..TwoBoneIk::default() };
        assert_eq!(ik.solve(&skeleton, &mut pose).unwrap(), reached);
        assert!(position(&skeleton, &pose, 2).abs_diff_eq(target.clamp_length_max(2.0), 1e-5));
    }
    let mut pose = skeleton.rest_pose().clone();
    let ik = TwoBoneIk::default();
    assert_refused(
        TwoBoneIk { joints: [0, 2, 1], ..ik }.solve(&skeleton, &mut pose),
        "does not descend",
    );
    assert_refused(
        TwoBoneIk { target: Vec3::NAN, ..ik }.solve(&skeleton, &mut pose),
        "must be finite",
    );
    pose.set_transform(1, Transform::IDENTITY).unwrap();
    assert!(!ik.solve(&skeleton, &mut pose).unwrap());
}

#[test]
fn a_head_faces_its_target_upright() {
    let (skeleton, mut rng) = (chain(3), Rng::with_seed(17));
    for _ in 0..200 {
        let (mut pose, target) = (posed(&mut rng, &skeleton), vector(&mut rng) * 9.0);
        let look = LookAt { joint: 2, target, up: Some((Vec3::Y, Vec3::Y)), ..LookAt::default() };
        assert!(look.solve(&skeleton, &mut pose).unwrap());
        let head = skeleton.model_matrix(&pose, 2).unwrap();
        let along = (target - head.w_axis.truncate()).normalize();
        assert!(head.transform_vector3(Vec3::Z).normalize().abs_diff_eq(along, 1e-4));
        let upright = Vec3::Y.reject_from(along).normalize();
        assert!(head.transform_vector3(Vec3::Y).normalize().abs_diff_eq(upright, 1e-3));
    }
}

#[test]
fn a_head_turns_no_further_than_its_limit() {
    let skeleton = chain(1);
    let mut pose = skeleton.rest_pose().clone();
    let look = LookAt { target: Vec3::X, max_angle: 1.0, weight: 0.5, ..LookAt::default() };
    assert!(!look.solve(&skeleton, &mut pose).unwrap());
    assert!(angle(pose.transform(0).unwrap().rotation, Quat::from_rotation_y(0.5)) < 1e-4);
    assert_refused(LookAt { forward: Vec3::ZERO, ..look }.solve(&skeleton, &mut pose), "forward");
}
