//! Real files: the Khronos samples and KayKit's Knight.

use std::path::PathBuf;

use jogak_anim::glam::{Mat4, Quat, Vec3};
use jogak_anim::*;

use crate::support::*;

fn folder() -> PathBuf {
    PathBuf::from(std::env::var_os("JOGAK_CORPUS").expect("JOGAK_CORPUS")).join("gltf")
}

/// Knight with only the clips named, which spares compressing the rest.
fn knight(names: &[&str], adjust: impl Fn(&Skeleton, &mut ClipDesc)) -> Rig {
    let file = Gltf::open(folder().join("Knight.glb")).unwrap();
    Rig::from_gltf_with(&file, |skeleton, desc| {
        if names.contains(&desc.name.as_str()) {
            adjust(skeleton, desc)
        } else {
            desc.channels.clear()
        }
    })
    .unwrap()
}

#[test]
#[ignore = "needs JOGAK_CORPUS"]
fn every_clip_matches_the_gltf_rules() {
    let (mut clips, mut poses) = (0, 0);
    for path in folder().read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if !path.extension().is_some_and(|end| end == "glb" || end == "gltf") {
            continue;
        }
        let mut descs = Vec::new();
        let file = Gltf::open(path).unwrap();
        let rig = Rig::from_gltf_with(&file, |_, desc| descs.push(desc.clone())).unwrap();
        for (desc, clip) in descs.iter().zip(&rig.clips) {
            assert_within_bound(&rig.skeleton, desc, clip);
            clips += 1;
            poses += usize::from(clip.duration() == 0.0);
        }
    }
    assert_eq!((clips, poses), (76 + 3 + 9 + 1 + 1, 7));
}

#[test]
#[ignore = "needs JOGAK_CORPUS"]
fn a_skin_at_rest_does_not_deform() {
    let rig = Rig::open(folder().join("Fox.glb")).unwrap();
    let (mut model, mut skinning) = ([Mat4::NAN; 26], [Mat4::NAN; 24]);
    rig.skeleton.local_to_model(rig.skeleton.rest_pose(), &mut model).unwrap();
    rig.skins[0].matrices(&model, &mut skinning).unwrap();
    assert!(skinning.iter().all(|matrix| matrix.abs_diff_eq(Mat4::IDENTITY, 1e-3)));
}

#[test]
#[ignore = "needs JOGAK_CORPUS"]
fn ten_dodges_travel_two_and_a_half_at_any_step_size() {
    let rig = knight(&["Dodge_Forward"], |skeleton, desc| {
        let joint = skeleton.find("root").unwrap();
        desc.root_motion = Some(RootMotionDesc { joint, ..RootMotionDesc::default() });
    });
    let clip = rig.clip("Dodge_Forward").unwrap();
    for (loops, steps) in [(1.0, 1), (10.0, 1), (10.0, 3), (10.0, 7), (10.0, 240), (10.0, 4001)] {
        let mut playhead = Playhead::new(Wrap::Loop);
        let (mut position, mut rotation) = (Vec3::ZERO, Quat::IDENTITY);
        for _ in 0..steps {
            let span = playhead.advance(loops * 0.4 / steps as f32, clip.duration()).unwrap();
            clip.root_motion(span).apply(&mut position, &mut rotation);
        }
        assert!(position.abs_diff_eq(Vec3::Z * 0.25 * loops, 1e-4), "{position} in {steps} steps");
    }
}

#[test]
#[ignore = "needs JOGAK_CORPUS"]
fn a_masked_layer_over_a_walk_does_not_jerk() {
    let rig = knight(&["Walking_A", "Cheer"], |_, _| {});
    let (skeleton, clips) =
        (&rig.skeleton, ["Walking_A", "Cheer"].map(|name| rig.clip(name).unwrap()));
    let mask =
        JointMask::from_branches(skeleton, &[(skeleton.find("chest").unwrap(), 1.0)]).unwrap();
    let at = |frame: u32| {
        let [walk, cheer] =
            clips.map(|c| sampled(skeleton, c, (frame as f32 / 120.0) % c.duration()));
        let mut layered = walk.clone();
        layered.layer(&cheer, 0.6, Some(&mask)).unwrap();
        [walk, cheer, layered]
    };
    for frame in 0..500 {
        let (before, after) = (at(frame), at(frame + 1));
        for (joint, &weight) in mask.weights().iter().enumerate() {
            let rotation = |pose: &Pose| pose.transform(joint).unwrap().rotation;
            let [walk, cheer, layered] =
                [0, 1, 2].map(|i| angle(rotation(&before[i]), rotation(&after[i])));
            assert!(
                layered <= 1.5 * walk.max(cheer * weight) + 1e-5,
                "joint {joint}, frame {frame}"
            );
        }
    }
}
