//! The workloads of the `anim` suite, and the peers that run them.
#![forbid(unsafe_code)]

#[cfg(feature = "fyrox")]
pub mod fyrox;
pub mod plain;
mod workload;

use jogak_anim::glam::Mat4;
use jogak_anim::{Blender, Clip, ClipSample, Pose, RotationBlend, Skeleton};
pub use workload::{CHARACTERS, Character, Workload};

/// Samples three clips, blends them, and gives model-space matrices.
pub trait Pipeline {
    /// Poses one character.
    fn pose(&mut self, character: &Character, model: &mut [Mat4]);
}

/// The pipeline through the public API of `jogak-anim`.
pub struct Ours {
    skeleton: Skeleton,
    clips: [Clip; 3],
    blender: Blender,
    pose: Pose,
}

impl Ours {
    /// Uses the workload's clips, which have the default tolerance.
    pub fn new(work: &Workload, mode: RotationBlend) -> Self {
        Self {
            skeleton: work.skeleton.clone(),
            clips: work.clips.clone(),
            blender: Blender::new(&work.skeleton, mode),
            pose: work.skeleton.rest_pose().clone(),
        }
    }
}

impl Pipeline for Ours {
    fn pose(&mut self, character: &Character, model: &mut [Mat4]) {
        self.blender.blend_clips(&character.samples(&self.clips), &mut self.pose).unwrap();
        self.skeleton.local_to_model(&self.pose, model).unwrap();
    }
}

impl Character {
    /// This character's times and weights in three clips.
    pub fn samples<'a>(&self, clips: &'a [Clip; 3]) -> [ClipSample<'a>; 3] {
        [0, 1, 2].map(|i| ClipSample {
            clip: &clips[i],
            time: self.times[i],
            weight: self.weights[i],
        })
    }
}

/// Turns the peers' local matrices into model-space ones.
struct Hierarchy {
    /// Each joint that has a parent, after that parent.
    links: Vec<(usize, usize)>,
}

impl Hierarchy {
    fn new(skeleton: &Skeleton) -> Self {
        let joints = skeleton.joints().iter().enumerate();
        let mut links: Vec<_> = joints.filter_map(|(i, joint)| Some((i, joint.parent?))).collect();
        links.sort_by_key(|&(joint, _)| skeleton.ancestors(joint).count());
        Self { links }
    }

    fn local_to_model(&self, matrices: &mut [Mat4]) {
        for &(joint, parent) in &self.links {
            matrices[joint] = matrices[parent] * matrices[joint];
        }
    }
}
