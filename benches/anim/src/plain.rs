//! The pipeline one joint at a time in glam, as an engine would first write it.
//!
//! It is given every easy saving: constant channels are folded away, and channels with the same
//! key times share one search.

use jogak_anim::glam::{Mat4, Quat, Vec3, Vec4};
use jogak_anim::{ClipDesc, Property, Transform};

use crate::{Character, Hierarchy, Pipeline, Workload};

/// With `SLERP` it follows glTF exactly and is the oracle. Without, it is faster and is the peer.
pub struct Plain<const SLERP: bool> {
    clips: [PlainClip; 3],
    hierarchy: Hierarchy,
    poses: [Vec<Transform>; 3],
}

struct PlainClip {
    base: Vec<Transform>,
    timelines: Vec<(Vec<f32>, Vec<Keys>)>,
}

struct Keys {
    joint: usize,
    property: Property,
    values: Vec<Vec4>,
}

impl<const SLERP: bool> Plain<SLERP> {
    /// Copies the workload's keys.
    pub fn new(work: &Workload) -> Self {
        let rest: Vec<_> = work.skeleton.rest_pose().transforms().collect();
        Self {
            clips: work.descs.each_ref().map(|desc| PlainClip::new(desc, rest.clone())),
            hierarchy: Hierarchy::new(&work.skeleton),
            poses: [(); 3].map(|()| rest.clone()),
        }
    }
}

impl PlainClip {
    fn new(desc: &ClipDesc, mut base: Vec<Transform>) -> Self {
        let mut timelines: Vec<(Vec<f32>, Vec<Keys>)> = Vec::new();
        for channel in &desc.channels {
            let keys = channel.values.chunks(channel.values.len() / channel.times.len());
            let values = keys.map(|key| Vec3::from_slice(key).extend(key[key.len() - 1])).collect();
            let keys = Keys { joint: channel.joint, property: channel.property, values };
            if keys.values.iter().all(|value| value.abs_diff_eq(keys.values[0], 1e-5)) {
                keys.write::<false>(0, 0, 0.0, &mut base);
            } else if let Some(shared) = timelines.iter_mut().find(|line| line.0 == channel.times) {
                shared.1.push(keys);
            } else {
                timelines.push((channel.times.clone(), vec![keys]));
            }
        }
        Self { base, timelines }
    }

    fn sample<const SLERP: bool>(&self, time: f32, pose: &mut [Transform]) {
        pose.copy_from_slice(&self.base);
        for (times, channels) in &self.timelines {
            let next = times.partition_point(|&key| key <= time).clamp(1, times.len() - 1);
            let t = ((time - times[next - 1]) / (times[next] - times[next - 1])).clamp(0.0, 1.0);
            channels.iter().for_each(|keys| keys.write::<SLERP>(next - 1, next, t, pose));
        }
    }
}

impl Keys {
    #[inline]
    fn write<const SLERP: bool>(&self, from: usize, to: usize, t: f32, pose: &mut [Transform]) {
        let (a, b, joint) = (self.values[from], self.values[to], &mut pose[self.joint]);
        match self.property {
            Property::Translation => joint.translation = a.lerp(b, t).truncate(),
            Property::Scale => joint.scale = a.lerp(b, t).truncate(),
            Property::Rotation => {
                let (a, b) = (Quat::from_vec4(a), Quat::from_vec4(b));
                joint.rotation = if SLERP { a.slerp(b, t) } else { a.lerp(b, t) };
            }
            Property::MorphWeights => {}
        }
    }
}

impl<const SLERP: bool> Pipeline for Plain<SLERP> {
    fn pose(&mut self, character: &Character, model: &mut [Mat4]) {
        for ((clip, pose), time) in self.clips.iter().zip(&mut self.poses).zip(character.times) {
            clip.sample::<SLERP>(time, pose);
        }
        for (joint, matrix) in model.iter_mut().enumerate() {
            let (mut translation, mut rotation, mut scale) = (Vec3::ZERO, Vec4::ZERO, Vec3::ZERO);
            for (pose, weight) in self.poses.iter().zip(character.weights) {
                let q = Vec4::from(pose[joint].rotation);
                rotation += q * if q.dot(rotation) < 0.0 { -weight } else { weight };
                translation += pose[joint].translation * weight;
                scale += pose[joint].scale * weight;
            }
            let rotation = Quat::from_vec4(rotation.normalize());
            *matrix = Mat4::from_scale_rotation_translation(scale, rotation, translation);
        }
        self.hierarchy.local_to_model(model);
    }
}
