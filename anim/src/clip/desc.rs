use glam::{Quat, Vec3};

use super::RootMotionDesc;
use crate::pose::Pose;

/// What a [`Clip`](crate::Clip) is built from.
#[derive(Clone, Debug, Default)]
pub struct ClipDesc {
    /// State machines find the clip by it.
    pub name: String,
    /// At most one for each property of a joint. What has none stays at rest.
    pub channels: Vec<Channel>,
    /// Stores differences to a reference pose, in place of the poses themselves.
    pub additive: Option<Additive>,
    /// Takes the character's travel out of the poses, for
    /// [`Clip::root_motion`](crate::Clip::root_motion) to report.
    pub root_motion: Option<RootMotionDesc>,
    /// How far a sample may be from the channels' exact value.
    pub tolerance: Tolerance,
}

/// The reference pose of an additive clip.
#[derive(Clone, Debug)]
pub enum Additive {
    /// The clip's first frame, which is then dropped: the clip starts at its second key.
    FirstFrame,
    /// This pose. The clip keeps its length.
    Pose(Pose),
}

/// The error bound of a clip: at any time, each joint's local transform is this close to the exact
/// value of its channels, give or take the rounding of an `f32`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tolerance {
    /// Along each axis, in the clip's units. The default is 0.0002, a fifth of a millimetre.
    pub translation: f32,
    /// In radians, and at least 0.0002. The default is 0.0005, or 0.03°.
    pub rotation: f32,
    /// For each axis of a scale, and each morph weight. The default is 0.0005.
    pub scale: f32,
}

impl Default for Tolerance {
    fn default() -> Self {
        Self { translation: 2e-4, rotation: 5e-4, scale: 5e-4 }
    }
}

/// What a [`Channel`] animates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Property {
    /// Three numbers a value.
    Translation,
    /// Four numbers a value: a quaternion's x, y, z and w.
    Rotation,
    /// Three numbers a value.
    Scale,
    /// One number for each morph target of the joint.
    MorphWeights,
}

/// How a [`Channel`] gets from key to key, as in glTF.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Interpolation {
    /// Holds each value until the next key.
    Step,
    /// At constant speed; rotations along the shorter arc.
    #[default]
    Linear,
    /// A Hermite spline. Each key has three values: in-tangent, value and out-tangent.
    Cubic,
}

/// The keys of one property of one joint. It holds its first and last values outside them.
#[derive(Clone, Debug, PartialEq)]
pub struct Channel {
    /// An index into the skeleton's joints.
    pub joint: usize,
    /// What is animated.
    pub property: Property,
    /// How the keys are joined.
    pub interpolation: Interpolation,
    /// Seconds, in order and at least 0. Two keys at one time make a jump.
    pub times: Vec<f32>,
    /// The numbers of each key in turn.
    pub values: Vec<f32>,
}

impl Channel {
    /// Linear keys of a joint's translation.
    pub fn translation(joint: usize, times: &[f32], values: &[Vec3]) -> Self {
        Self::linear(joint, Property::Translation, times, values.iter().flat_map(Vec3::to_array))
    }

    /// Linear keys of a joint's rotation.
    pub fn rotation(joint: usize, times: &[f32], values: &[Quat]) -> Self {
        Self::linear(joint, Property::Rotation, times, values.iter().flat_map(|q| q.to_array()))
    }

    /// Linear keys of a joint's scale.
    pub fn scale(joint: usize, times: &[f32], values: &[Vec3]) -> Self {
        Self { property: Property::Scale, ..Self::translation(joint, times, values) }
    }

    /// Linear keys of a joint's morph weights: all of the first key's, then the second's.
    pub fn morph_weights(joint: usize, times: &[f32], values: &[f32]) -> Self {
        Self::linear(joint, Property::MorphWeights, times, values.iter().copied())
    }

    /// The same keys, joined another way.
    pub fn with_interpolation(self, interpolation: Interpolation) -> Self {
        Self { interpolation, ..self }
    }

    fn linear(
        joint: usize,
        property: Property,
        times: &[f32],
        values: impl Iterator<Item = f32>,
    ) -> Self {
        let interpolation = Interpolation::Linear;
        Self { joint, property, interpolation, times: times.into(), values: values.collect() }
    }
}
