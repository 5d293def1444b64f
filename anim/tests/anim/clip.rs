use fastrand::Rng;
use jogak_anim::Interpolation::{Cubic, Linear, Step};
use jogak_anim::glam::{Mat4, Quat, Vec3};
use jogak_anim::*;

use crate::support::*;

#[test]
fn random_clips_stay_within_the_error_bound() {
    let mut rng = Rng::with_seed(1);
    for (joints, kinds) in [
        (1, &[Cubic][..]),
        (15, &[Step]),
        (16, &[Linear]),
        (17, &[Step, Linear, Cubic]),
        (67, &[Step, Linear]),
    ] {
        let skeleton = skeleton(&mut rng, joints);
        let desc = clip_desc(&mut rng, &skeleton, kinds);
        assert_within_bound(&skeleton, &desc, &Clip::new(&skeleton, &desc).unwrap());
    }
}

#[test]
fn a_long_flight_is_as_exact_as_a_short_one() {
    let skeleton = chain(1);
    let times: Vec<_> = (0..200).map(|key| key as f32 / 30.0).collect();
    let path: Vec<_> = times.iter().map(|t| Vec3::new(t * t * 20.0, t.sin(), 3.0)).collect();
    let channels = vec![Channel::translation(0, &times, &path)];
    let desc = ClipDesc { channels, ..ClipDesc::default() };
    assert_within_bound(&skeleton, &desc, &Clip::new(&skeleton, &desc).unwrap());
}

#[test]
fn two_keys_at_one_time_are_a_jump() {
    let skeleton = chain(1);
    let values = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z];
    let channels = vec![Channel::translation(0, &[0.0, 1.0, 1.0, 2.0], &values)];
    let desc = ClipDesc { channels, ..ClipDesc::default() };
    assert_within_bound(&skeleton, &desc, &Clip::new(&skeleton, &desc).unwrap());
}

#[test]
fn one_key_and_no_keys_are_poses() {
    let skeleton = chain(2);
    let clip = build(&skeleton, "pose", &[Channel::translation(1, &[0.0], &[Vec3::X])]);
    assert_eq!(clip.duration(), 0.0);
    for time in [-1.0, 0.0, 5.0] {
        assert_eq!(sampled(&skeleton, &clip, time).transform(1).unwrap().translation, Vec3::X);
    }
    assert_eq!(&sampled(&skeleton, &build(&skeleton, "rest", &[]), 1.0), skeleton.rest_pose());
    let empty = chain(0);
    assert_eq!(sampled(&empty, &build(&empty, "nothing", &[]), 0.0).joint_count(), 0);
}

#[test]
fn constant_channels_and_needless_keys_take_no_room() {
    let skeleton = chain(20);
    let times: Vec<_> = (0..=100).map(|key| key as f32 / 100.0).collect();
    let line: Vec<_> = times.iter().map(|&t| Vec3::X * t).collect();
    let mut dense: Vec<_> = (0..20).map(|j| Channel::scale(j, &times, &[Vec3::ONE; 101])).collect();
    dense.push(Channel::translation(3, &times, &line));
    let sparse = [Channel::translation(3, &[0.0, 1.0], &[Vec3::ZERO, Vec3::X])];
    assert_eq!(
        build(&skeleton, "", &dense).memory_used(),
        build(&skeleton, "", &sparse).memory_used()
    );
}

#[test]
fn an_additive_clip_on_its_reference_gives_its_source() {
    let mut rng = Rng::with_seed(2);
    let skeleton = skeleton(&mut rng, 20);
    let source = clip_desc(&mut rng, &skeleton, &[Step, Linear]);
    let (given, first) = (pose(&mut rng, &skeleton), exact_pose(&skeleton, &source.channels, 0.0));
    for (additive, reference, dropped) in
        [(Additive::Pose(given.clone()), given, 0.0), (Additive::FirstFrame, first, 0.25)]
    {
        let desc = ClipDesc { additive: Some(additive), ..source.clone() };
        let clip = Clip::new(&skeleton, &desc).unwrap();
        assert_eq!(clip.duration(), 1.25 - dropped);
        for time in (0..=16).map(|step| step as f32 / 16.0) {
            let mut pose = reference.clone();
            pose.layer(&sampled(&skeleton, &clip, time), 1.0, None).unwrap();
            let expected = exact_pose(&skeleton, &source.channels, time + dropped);
            assert_close(&pose, &expected, 1.0, "additive");
        }
    }
}

#[test]
fn model_and_skinning_matrices_match_a_walk_up_the_hierarchy() {
    let mut rng = Rng::with_seed(3);
    for joints in [1, 16, 17, 67, 300] {
        let skeleton = skeleton(&mut rng, joints);
        let pose = pose(&mut rng, &skeleton);
        let mut model = vec![Mat4::NAN; joints];
        skeleton.local_to_model(&pose, &mut model).unwrap();
        for (joint, matrix) in model.iter().enumerate() {
            assert!(matrix.abs_diff_eq(skeleton.model_matrix(&pose, joint).unwrap(), 1e-4));
        }
        let bind = [transform(&mut rng).to_mat4(), Mat4::from_cols_array(&[0.5; 16])];
        let mut skinning = [Mat4::NAN; 2];
        let skin = Skin::new(&skeleton, &[joints - 1, 0], &bind).unwrap();
        skin.matrices(&model, &mut skinning).unwrap();
        assert!(skinning[0].abs_diff_eq(model[joints - 1] * bind[0], 1e-4));
        assert!(skinning[1].abs_diff_eq(model[0] * bind[1], 1e-4));
    }
}

fn fired(clip: &Clip, mut playhead: Playhead, steps: impl IntoIterator<Item = f32>) -> String {
    let spans = steps.into_iter().map(|step| playhead.advance(step, clip.duration()).unwrap());
    spans.flat_map(|span| clip.events_in(span)).map(|event| event.name.as_str()).collect()
}

#[test]
fn events_fire_once_for_each_pass_at_any_step_size() {
    let clip = build(&chain(1), "", &[Channel::translation(0, &[2.0], &[Vec3::X])]);
    let clip = clip.with_events(events(&[("z", 2.0), ("a", 0.0), ("m", 0.5)])).unwrap();
    for (wrap, start, seconds, expected) in [
        (Wrap::Loop, 0.0, 5.0, "amzamzam"),
        (Wrap::Loop, 0.0, 4.0, "amzamza"),
        (Wrap::Loop, 0.0, -4.0, "zmazmaz"),
        (Wrap::Loop, 0.25, 1.0, "m"),
        (Wrap::Clamp, 0.0, 5.0, "amz"),
        (Wrap::Clamp, 1.0, -5.0, "zma"),
        (Wrap::PingPong, 0.0, 6.0, "amzmamz"),
        (Wrap::PingPong, 0.0, -6.0, "amzmamz"),
    ] {
        for count in [1, 2, 8, 256] {
            let steps = vec![seconds / count as f32; count];
            let found = fired(&clip, Playhead::at(wrap, start).unwrap(), steps);
            assert_eq!(found, expected, "{wrap:?} for {seconds} s in {count} steps");
        }
    }
    assert_eq!(fired(&clip, Playhead::new(Wrap::Loop), [0.0, 0.5, 0.0, 0.0, -0.25, 1.0]), "amm");

    let pose = build(&chain(1), "", &[]).with_events(events(&[("p", 0.0)])).unwrap();
    for wrap in [Wrap::Loop, Wrap::Clamp, Wrap::PingPong] {
        assert_eq!(fired(&pose, Playhead::new(wrap), [0.1; 5]), "p");
    }
}

#[test]
fn bad_skeletons_are_refused() {
    let rest = [Transform::IDENTITY; 4];
    let cyclic = Skeleton::from_parents(&[Some(2), None, Some(3), Some(2)], &rest);
    assert!(matches!(cyclic, Err(Error::CyclicSkeleton { joint: 2 | 3 })));
    assert_refused(Skeleton::from_parents(&[Some(0)], &rest[..1]), "joint 0 is its own ancestor");
    assert_refused(Skeleton::from_parents(&[Some(7)], &rest[..1]), "no parent joint 7");
    assert_refused(
        Skeleton::from_parents(&[None], &rest),
        "expected 1 rest transforms, but found 4",
    );
    let lost = Transform::from_translation(Vec3::NAN);
    assert_refused(Skeleton::from_parents(&[None], &[lost]), "translation must be finite");
}

#[test]
fn bad_channels_are_refused_by_clip_and_number() {
    let skeleton = chain(2);
    let good = Channel::translation(0, &[0.0], &[Vec3::X]);
    for (channel, words) in [
        (Channel::translation(2, &[0.0], &[Vec3::X]), "no joint 2"),
        (Channel::translation(1, &[], &[]), "no keys"),
        (Channel::translation(1, &[0.0, 1.0], &[Vec3::X]), "expected 6 numbers, but found 3"),
        (Channel::translation(1, &[1.0, 0.5], &[Vec3::X; 2]), "0.5 s follows one at 1 s"),
        (Channel::translation(1, &[f32::NAN], &[Vec3::X]), "a time must be finite"),
        (Channel::scale(1, &[0.0], &[Vec3::INFINITY]), "a value is inf"),
        (Channel::rotation(1, &[0.0], &[Quat::from_array([0.0; 4])]), "is all 0"),
        (Channel::morph_weights(1, &[0.0], &[1.0]), "no morph targets"),
        (good.clone(), "an earlier channel"),
    ] {
        let channels = vec![good.clone(), channel];
        let desc = ClipDesc { name: "Walk".into(), channels, ..ClipDesc::default() };
        assert_refused(Clip::new(&skeleton, &desc), "clip \"Walk\": channel 1");
        assert_refused(Clip::new(&skeleton, &desc), words);
    }
}

#[test]
fn bad_calls_are_refused() {
    let (skeleton, mut rng) = (chain(3), Rng::with_seed(4));
    let clip = build(&skeleton, "Walk", &[]);
    let mut pose = skeleton.rest_pose().clone();
    let mut stranger = crate::support::skeleton(&mut rng, 3).rest_pose().clone();
    assert_refused(clip.sample(f32::NAN, &mut pose), "time must be finite");
    assert_refused(clip.sample(0.0, &mut stranger), "\"Walk\" was made for another skeleton");
    assert_refused(skeleton.local_to_model(&stranger, &mut [Mat4::ZERO; 3]), "another skeleton");
    assert_refused(skeleton.local_to_model(&pose, &mut [Mat4::ZERO; 2]), "expected 3");
    assert_refused(pose.set_transform(3, Transform::IDENTITY), "no joint 3");
    assert_refused(clip.with_events(events(&[("late", 1.0)])), "event \"late\" at 1 s is outside");
    assert_refused(Playhead::default().advance(f32::NAN, 1.0), "must be finite");
    assert_refused(Playhead::default().advance(1e9, 1.0), "a million cycles");
    build(&chain(3), "a twin's", &[]).sample(0.0, &mut pose).unwrap();
}

#[test]
fn gltf_morph_weights_are_imported_for_their_node() {
    // The buffer holds the floats 0, 1 (times) and 0, 1, 1, 0 (weights).
    let text = r#"{"asset": {"version": "2.0"},
        "nodes": [{"children": [1], "mesh": 0}, {"mesh": 0, "weights": [0.5, 0.5]}],
        "meshes": [{"primitives": [{"attributes": {}, "targets": [{}, {}]}], "weights": [0.25, 0]}],
        "buffers": [{"byteLength": 24, "uri": "data:application/gltf-buffer;base64,AAAAAAAAgD8AAAAAAACAPwAAgD8AAAAA"}],
        "bufferViews": [{"buffer": 0, "byteLength": 24}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 2, "type": "SCALAR"},
            {"bufferView": 0, "byteOffset": 8, "componentType": 5126, "count": 4, "type": "SCALAR"}],
        "animations": [{"samplers": [{"input": 0, "output": 1}],
            "channels": [{"sampler": 0, "target": {"node": 1, "path": "weights"}}]}]}"#;
    let rig = Rig::from_gltf(&Gltf::from_bytes(text.as_bytes(), None).unwrap()).unwrap();
    assert_eq!(rig.skeleton.rest_pose().morph_weights(), [0.25, 0.0, 0.5, 0.5]);
    assert_eq!(rig.skeleton.morph_range(1), 2..4);
    let pose = sampled(&rig.skeleton, rig.clip("animation 0").unwrap(), 0.25);
    for (found, expected) in pose.morph_weights().iter().zip([0.25, 0.0, 0.25, 0.75]) {
        assert!((found - expected).abs() < 1e-4);
    }
}
