//! The pipeline on fyrox-animation's curves and blending.
//!
//! It reads the tracks directly, which is faster than the hash maps of Fyrox's `AnimationPose`.
//! The crate leaves the hierarchy to the engine, so that part is the plain version's.

use fyrox_animation::container::{TrackDataContainer, TrackValueKind};
use fyrox_animation::core::algebra::{Quaternion, UnitQuaternion};
use fyrox_animation::core::math::curve::{Curve, CurveKey, CurveKeyKind};
use fyrox_animation::value::TrackValue;
use jogak_anim::glam::{Mat4, Quat, Vec3, Vec4};
use jogak_anim::{Channel, ClipDesc, Property, Transform};

use crate::{Character, Hierarchy, Pipeline, Workload};

/// A track, or the value of a property that does not move.
enum Source {
    Track(TrackDataContainer),
    Constant(TrackValue),
}

/// The peer.
pub struct Fyrox {
    /// For each joint, its translation, rotation and scale in each clip.
    joints: Vec<[[Source; 3]; 3]>,
    hierarchy: Hierarchy,
}

impl Fyrox {
    /// Copies the workload's keys.
    pub fn new(work: &Workload) -> Self {
        let joint = |(joint, rest): (usize, Transform)| {
            let Transform { translation, rotation, scale } = rest;
            let rests = [
                Channel::translation(joint, &[0.0], &[translation]),
                Channel::rotation(joint, &[0.0], &[rotation]),
                Channel::scale(joint, &[0.0], &[scale]),
            ];
            rests.map(|rest| work.descs.each_ref().map(|desc| source(desc, &rest)))
        };
        let joints = work.skeleton.rest_pose().transforms().enumerate().map(joint).collect();
        Self { joints, hierarchy: Hierarchy::new(&work.skeleton) }
    }
}

fn source(desc: &ClipDesc, rest: &Channel) -> Source {
    let same =
        |channel: &&Channel| (channel.joint, channel.property) == (rest.joint, rest.property);
    let channel = desc.channels.iter().find(same).unwrap_or(rest);
    let rotation = channel.property == Property::Rotation;
    let mut keys: Vec<Vec4> = Vec::new();
    for key in channel.values.chunks(rest.values.len()) {
        let key = Vec3::from_slice(key).extend(key[key.len() - 1]);
        // Fyrox interpolates each component alone, so it needs quaternions without sign flips.
        let flipped = rotation && keys.last().is_some_and(|last| last.dot(key) < 0.0);
        keys.push(if flipped { -key } else { key });
    }
    if keys.iter().all(|key| key.abs_diff_eq(keys[0], 1e-5)) {
        return Source::Constant(if rotation {
            TrackValue::UnitQuaternion(UnitQuaternion::new_normalize(Quaternion::from(
                keys[0].to_array(),
            )))
        } else {
            TrackValue::Vector3(keys[0].truncate().to_array().into())
        });
    }
    let kind = if rotation { TrackValueKind::UnitQuaternion } else { TrackValueKind::Vector3 };
    let mut track = TrackDataContainer::new(kind);
    for (c, curve) in track.curves_mut().iter_mut().enumerate() {
        let key = |(&time, key): (&f32, &Vec4)| CurveKey::new(time, key[c], CurveKeyKind::Linear);
        *curve = Curve::from(channel.times.iter().zip(&keys).map(key).collect::<Vec<_>>());
    }
    Source::Track(track)
}

impl Pipeline for Fyrox {
    fn pose(&mut self, &Character { times, weights: [a, b, c] }: &Character, model: &mut [Mat4]) {
        let blend = |sources: &[Source; 3]| {
            let fetch = |clip: usize| match &sources[clip] {
                Source::Track(track) => track.fetch(times[clip]).unwrap(),
                Source::Constant(value) => value.clone(),
            };
            let mut value = fetch(0);
            value.blend_with(&fetch(1), b / (a + b));
            value.blend_with(&fetch(2), c);
            match value {
                TrackValue::Vector3(v) => Vec4::new(v.x, v.y, v.z, 0.0),
                TrackValue::UnitQuaternion(q) => Vec4::new(q.i, q.j, q.k, q.w),
                _ => unreachable!("no track holds anything else"),
            }
        };
        for (matrix, sources) in model.iter_mut().zip(&self.joints) {
            let [translation, rotation, scale] = sources.each_ref().map(blend);
            let (scale, rotation) = (scale.truncate(), Quat::from_vec4(rotation));
            *matrix =
                Mat4::from_scale_rotation_translation(scale, rotation, translation.truncate());
        }
        self.hierarchy.local_to_model(model);
    }
}
