use std::f32::consts::{FRAC_PI_2, TAU};

use fastrand::Rng;
use jogak_anim::glam::{Mat4, Quat, Vec3};
use jogak_anim::*;

use crate::support::*;

fn extracted(skeleton: &Skeleton, channels: &[Channel], root: RootMotionDesc) -> Result<Clip> {
    let desc =
        ClipDesc { channels: channels.into(), root_motion: Some(root), ..ClipDesc::default() };
    Clip::new(skeleton, &desc)
}

fn travel(clip: &Clip, wrap: Wrap, seconds: f32, steps: u32) -> RootMotion {
    let mut playhead = Playhead::new(wrap);
    let spans =
        (0..steps).map(|_| playhead.advance(seconds / steps as f32, clip.duration()).unwrap());
    spans.map(|span| clip.root_motion(span)).fold(RootMotion::NONE, RootMotion::then)
}

#[test]
fn travel_is_exact_in_every_wrap_direction_and_step_size() {
    // Each loop goes one ahead and turns a quarter left, so four of them close a square.
    let channels = [
        Channel::translation(0, &[0.0, 1.0], &[Vec3::ZERO, Vec3::Z]),
        Channel::rotation(0, &[0.0, 1.0], &[Quat::IDENTITY, Quat::from_rotation_y(FRAC_PI_2)]),
    ];
    let clip = extracted(&chain(1), &channels, RootMotionDesc::default()).unwrap();
    for (wrap, seconds, translation, quarters) in [
        (Wrap::Loop, 1.5, Vec3::new(0.5, 0.0, 1.0), 1.5),
        (Wrap::Loop, 4.0, Vec3::ZERO, 4.0),
        (Wrap::Loop, 42.0, Vec3::new(1.0, 0.0, 1.0), 42.0),
        (Wrap::Loop, -1.0, Vec3::X, -1.0),
        (Wrap::Loop, -6.0, Vec3::new(1.0, 0.0, 1.0), -6.0),
        (Wrap::Clamp, 7.0, Vec3::Z, 1.0),
        (Wrap::PingPong, 1.75, Vec3::Z * 0.25, 0.25),
        (Wrap::PingPong, 6.0, Vec3::ZERO, 0.0),
    ] {
        for steps in [1, 3, 17, 128] {
            let found = travel(&clip, wrap, seconds, steps);
            let exact = found.translation.abs_diff_eq(translation, 1e-4)
                && (found.yaw - quarters * FRAC_PI_2).abs() < 1e-4;
            assert!(exact, "{wrap:?} for {seconds} s in {steps} steps: {found:?}");
        }
    }
}

#[test]
fn travel_times_the_pose_left_is_the_original() {
    let mut rng = Rng::with_seed(14);
    for (up, size, vertical, interpolation) in [
        (Vec3::Y, 1.0, false, Interpolation::Linear),
        (Vec3::Z, 0.5, true, Interpolation::Step),
        (Vec3::ONE, -1.0, false, Interpolation::Linear),
        (Vec3::Y, 1.0, false, Interpolation::Cubic),
    ] {
        let above = Transform { scale: Vec3::splat(size), ..transform(&mut rng) };
        let skeleton =
            Skeleton::from_parents(&[None, Some(0)], &[above, Transform::IDENTITY]).unwrap();
        let times = [0.0, 0.25, 0.5, 0.75, 1.0];
        let axis = above.rotation.inverse() * up.normalize();
        let turned = |t: f32| {
            Quat::from_axis_angle(axis, t * 7.0) * Quat::from_scaled_axis(vector(&mut rng) * 0.2)
        };
        let mut channels = [
            Channel::rotation(1, &times, &times.map(turned)),
            Channel::translation(1, &times, &times.map(|_| vector(&mut rng))),
        ];
        for channel in &mut channels {
            channel.interpolation = interpolation;
            if interpolation == Interpolation::Cubic {
                let width = channel.values.len() / times.len();
                let flat = |key: &[f32]| [&vec![0.0; width], key, &vec![0.0; width]].concat();
                channel.values = channel.values.chunks(width).flat_map(flat).collect();
            }
        }
        let root = RootMotionDesc { joint: 1, up, yaw: true, vertical };
        let clip = extracted(&skeleton, &channels, root).unwrap();
        let model = |pose: &Pose| skeleton.model_matrix(pose, 1).unwrap();
        let start = model(&sampled(&skeleton, &clip, 0.0)).w_axis.truncate();
        for time in (0..=32).map(|step| step as f32 / 32.0) {
            let (motion, left) =
                (travel(&clip, Wrap::Clamp, time, 1), model(&sampled(&skeleton, &clip, time)));
            let whole =
                Mat4::from_rotation_translation(motion.rotation(), motion.translation) * left;
            let original = model(&exact_pose(&skeleton, &channels, time));
            assert!(whole.abs_diff_eq(original, 1e-3), "{up} at {time}: {whole} is not {original}");
            let drift = left.w_axis.truncate() - start;
            assert!(if vertical { drift } else { drift.reject_from(up) }.length() < 1e-3);
        }
        assert!((travel(&clip, Wrap::Clamp, 1.0, 1).yaw - 7.0).abs() < 0.6);
    }
}

#[test]
fn a_somersault_is_not_a_turn() {
    let times: Vec<_> = (0..=16).map(|key| key as f32 / 16.0).collect();
    let flip = |&t: &f32| {
        Quat::from_rotation_x(t * TAU) * Quat::from_rotation_y((t * TAU / 2.0).sin() * 0.01)
    };
    let channels = [Channel::rotation(0, &times, &times.iter().map(flip).collect::<Vec<_>>())];
    let clip = extracted(&chain(1), &channels, RootMotionDesc::default()).unwrap();
    for &time in &times {
        assert!(travel(&clip, Wrap::Clamp, time, 1).yaw.abs() < 0.05);
    }
}

#[test]
fn a_bad_root_is_refused() {
    let (skeleton, root) = (chain(2), RootMotionDesc::default());
    let moving = [Channel::translation(0, &[0.0, 1.0], &[Vec3::ZERO, Vec3::Z])];
    assert_refused(
        extracted(&skeleton, &moving, RootMotionDesc { joint: 1, ..root }),
        "joint 0 moves",
    );
    assert_refused(
        extracted(&skeleton, &[], RootMotionDesc { joint: 2, ..root }),
        "no root joint 2",
    );
    assert_refused(extracted(&skeleton, &[], RootMotionDesc { up: Vec3::ZERO, ..root }), "up axis");
}
