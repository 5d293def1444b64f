//! Seeded inputs, and the glTF rules written out plainly in `f64`.

use fastrand::Rng;
use jogak_anim::glam::{DQuat, DVec4, Quat, Vec3};
use jogak_anim::*;

pub(crate) fn signed(rng: &mut Rng) -> f32 {
    rng.f32() * 2.0 - 1.0
}

pub(crate) fn vector(rng: &mut Rng) -> Vec3 {
    Vec3::new(signed(rng), signed(rng), signed(rng))
}

pub(crate) fn rotation(rng: &mut Rng) -> Quat {
    Quat::from_vec4(vector(rng).extend(signed(rng))).normalize()
}

pub(crate) fn transform(rng: &mut Rng) -> Transform {
    let scale = Vec3::ONE + vector(rng) * 0.2;
    Transform { translation: vector(rng), rotation: rotation(rng), scale }
}

/// A forest whose children come before their parents as often as after.
pub(crate) fn skeleton(rng: &mut Rng, count: usize) -> Skeleton {
    let mut order: Vec<_> = (0..count).collect();
    rng.shuffle(&mut order);
    let mut joints = vec![Joint::default(); count];
    for (nth, &index) in order.iter().enumerate() {
        joints[index] = Joint {
            name: format!("joint {index}"),
            parent: (nth > 0 && rng.u8(..10) > 0).then(|| order[rng.usize(..nth)]),
            rest: transform(rng),
            morph_weights: (0..if nth % 9 == 0 { 7 } else { 0 }).map(|_| rng.f32()).collect(),
        };
    }
    Skeleton::new(joints).unwrap()
}

/// A chain of joints named "0", "1" and so on, each a unit above the last.
pub(crate) fn chain(count: usize) -> Skeleton {
    let joint = |index: usize| Joint {
        name: index.to_string(),
        parent: index.checked_sub(1),
        rest: Transform::from_translation(if index == 0 { Vec3::ZERO } else { Vec3::Y }),
        ..Joint::default()
    };
    Skeleton::new((0..count).map(joint).collect::<Vec<_>>()).unwrap()
}

pub(crate) fn pose(rng: &mut Rng, skeleton: &Skeleton) -> Pose {
    let mut pose = skeleton.rest_pose().clone();
    for joint in 0..pose.joint_count() {
        pose.set_transform(joint, transform(rng)).unwrap();
    }
    pose.morph_weights_mut().fill_with(|| rng.f32());
    pose
}

/// Channels of every kind, each with its own key times.
pub(crate) fn clip_desc(rng: &mut Rng, skeleton: &Skeleton, kinds: &[Interpolation]) -> ClipDesc {
    let mut channels = Vec::new();
    for joint in 0..skeleton.joints().len() {
        for (property, width) in [
            (Property::Translation, 3),
            (Property::Rotation, 4),
            (Property::Scale, 3),
            (Property::MorphWeights, skeleton.morph_range(joint).len()),
        ] {
            if width == 0 || rng.bool() {
                continue;
            }
            let interpolation = kinds[rng.usize(..kinds.len())];
            let times: Vec<_> =
                (0..6).filter(|&key| key == 3 || rng.bool()).map(|key| key as f32 * 0.25).collect();
            let mut values = Vec::new();
            for _ in &times {
                let numbers = |rng: &mut Rng| (0..width).map(|_| signed(rng)).collect::<Vec<_>>();
                let mut value = numbers(rng);
                if property == Property::Rotation {
                    // A cubic between opposite quaternions would pass through zero.
                    let near = Quat::from_scaled_axis(vector(rng) * 0.3);
                    let cubic = interpolation == Interpolation::Cubic;
                    value = if cubic { near } else { rotation(rng) }.to_array().into();
                }
                if interpolation == Interpolation::Cubic {
                    value = [numbers(rng), value, numbers(rng)].concat();
                }
                values.extend(value);
            }
            channels.push(Channel { joint, property, interpolation, times, values });
        }
    }
    ClipDesc { name: "random".into(), channels, ..ClipDesc::default() }
}

pub(crate) fn build(skeleton: &Skeleton, name: &str, channels: &[Channel]) -> Clip {
    let desc = ClipDesc { name: name.into(), channels: channels.into(), ..ClipDesc::default() };
    Clip::new(skeleton, &desc).unwrap()
}

pub(crate) fn sampled(skeleton: &Skeleton, clip: &Clip, time: f32) -> Pose {
    let mut pose = skeleton.rest_pose().clone();
    clip.sample(time, &mut pose).unwrap();
    pose
}

pub(crate) fn events(list: &[(&str, f32)]) -> Vec<Event> {
    list.iter().map(|&(name, time)| Event { name: name.into(), time }).collect()
}

/// A channel's numbers at `time`, by appendix C of the glTF specification.
fn evaluate(channel: &Channel, time: f32) -> Vec<f64> {
    let Channel { times, values, interpolation, property, .. } = channel;
    let parts = if *interpolation == Interpolation::Cubic { 3 } else { 1 };
    let width = values.len() / times.len() / parts;
    let read = |key: usize, part: usize| -> Vec<f64> {
        values[(key * parts + part) * width..][..width].iter().map(|&x| x.into()).collect()
    };
    let key = times.iter().rposition(|&key| key <= time).unwrap_or(0);
    if time <= times[0] || key + 1 == times.len() || *interpolation == Interpolation::Step {
        return read(key, parts / 2);
    }
    let span = f64::from(times[key + 1]) - f64::from(times[key]);
    let t = (f64::from(time) - f64::from(times[key])) / span;
    let terms = if *interpolation == Interpolation::Cubic {
        vec![
            (2.0 * t.powi(3) - 3.0 * t * t + 1.0, read(key, 1)),
            (span * (t.powi(3) - 2.0 * t * t + t), read(key, 2)),
            (-2.0 * t.powi(3) + 3.0 * t * t, read(key + 1, 1)),
            (span * (t.powi(3) - t * t), read(key + 1, 0)),
        ]
    } else if *property == Property::Rotation {
        let [a, b] = [key, key + 1].map(|key| DVec4::from_slice(&read(key, 0)).normalize());
        let (angle, sign) = (a.dot(b).abs().min(1.0).acos().max(1e-9), a.dot(b).signum());
        vec![
            ((angle * (1.0 - t)).sin() / angle.sin(), a.to_array().into()),
            (sign * (angle * t).sin() / angle.sin(), b.to_array().into()),
        ]
    } else {
        vec![(1.0 - t, read(key, 0)), (t, read(key + 1, 0))]
    };
    (0..width).map(|c| terms.iter().map(|(factor, value)| factor * value[c]).sum()).collect()
}

pub(crate) fn exact_pose(skeleton: &Skeleton, channels: &[Channel], time: f32) -> Pose {
    let mut pose = skeleton.rest_pose().clone();
    for channel in channels {
        let value: Vec<_> = evaluate(channel, time).iter().map(|&x| x as f32).collect();
        let mut joint = pose.transform(channel.joint).unwrap();
        match channel.property {
            Property::Translation => joint.translation = Vec3::from_slice(&value),
            Property::Rotation => joint.rotation = Quat::from_slice(&value),
            Property::Scale => joint.scale = Vec3::from_slice(&value),
            Property::MorphWeights => {
                pose.morph_weights_mut()[skeleton.morph_range(channel.joint)]
                    .copy_from_slice(&value);
            }
        }
        pose.set_transform(channel.joint, joint).unwrap();
    }
    pose
}

pub(crate) fn angle(a: Quat, b: Quat) -> f32 {
    let between: DQuat = a.as_dquat().conjugate() * b.as_dquat();
    (2.0 * between.xyz().length().atan2(between.w.abs())) as f32
}

/// Asserts that the poses differ by no more than `factor` times the default tolerance.
#[track_caller]
pub(crate) fn assert_close(found: &Pose, expected: &Pose, factor: f32, context: &str) {
    let Tolerance { translation, rotation, scale } = Tolerance::default();
    for (joint, (a, b)) in found.transforms().zip(expected.transforms()).enumerate() {
        let rounding = b.translation.abs().max_element() * 2.0 * f32::EPSILON;
        let close = a.translation.abs_diff_eq(b.translation, translation * factor + rounding)
            && a.scale.abs_diff_eq(b.scale, scale * factor)
            && angle(a.rotation, b.rotation) <= rotation * factor
            && (a.rotation.length() - 1.0).abs() < 1e-6;
        assert!(close, "{context}: joint {joint} is {a:?}, not {b:?}");
    }
    for (a, b) in found.morph_weights().iter().zip(expected.morph_weights()) {
        assert!((a - b).abs() <= scale * factor, "{context}: a morph weight is {a}, not {b}");
    }
}

/// Checks a clip at every key, just before each, and in between.
#[track_caller]
pub(crate) fn assert_within_bound(skeleton: &Skeleton, desc: &ClipDesc, clip: &Clip) {
    let mut times: Vec<_> = desc.channels.iter().flat_map(|c| c.times.clone()).collect();
    times.sort_by(f32::total_cmp);
    times.dedup();
    let mut rng = Rng::with_seed(7);
    let between = (0..100).map(|_| (rng.f32() * 1.1 - 0.05) * clip.duration());
    for time in times.iter().flat_map(|&time| [time, time.next_down()]).chain(between) {
        let context = format!("{} at {time} s", desc.name);
        let exact = exact_pose(skeleton, &desc.channels, time);
        assert_close(&sampled(skeleton, clip, time), &exact, 1.0, &context);
    }
}

#[track_caller]
pub(crate) fn assert_refused<T>(result: Result<T>, words: &str) {
    let message = result.err().expect("an error").to_string();
    assert!(message.contains(words), "{message:?} lacks {words:?}");
}
