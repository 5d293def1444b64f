//! Skeletons, skins and clips from glTF.

use std::path::Path;

use glam::Mat4;
use jogak_import::gltf::{self, Gltf};

use crate::clip::{Channel, Clip, ClipDesc, Interpolation, Property};
use crate::error::{self, Error, Result};
use crate::model::Skin;
use crate::skeleton::{Joint, Skeleton};
use crate::transform::Transform;

/// All that moves in a glTF file. Every index is the file's own.
#[derive(Clone, Debug)]
pub struct Rig {
    /// Joint `i` is node `i`, so model space is the scene's space. A node's morph weights are
    /// at [`Skeleton::morph_range`] in a pose.
    pub skeleton: Skeleton,
    /// Their matrices take vertices to the scene's space; glTF ignores the mesh node's transform.
    pub skins: Vec<Skin>,
    /// One for each animation. One without a name is called `animation 0`, `animation 1` and so on.
    pub clips: Vec<Clip>,
}

/// Every clip holds a whole base pose, so a file's cost is its clips times its joints and weights.
const MAX_BASE_VALUES: usize = 1 << 23;
/// Channels may share accessors, so a small file can ask for far more keys than it holds.
const MAX_KEYS: usize = 1 << 27;

impl Rig {
    /// Reads a `.gltf` or `.glb` file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let rig = Gltf::open(&path).map_err(unreadable).and_then(|file| Self::from_gltf(&file));
        rig.map_err(|error| error.in_file(path.as_ref()))
    }

    /// Imports an opened file, with the default tolerance.
    pub fn from_gltf(file: &Gltf) -> Result<Self> {
        Self::from_gltf_with(file, |_, _| {})
    }

    /// Imports an opened file, letting `adjust` change each clip before it is compressed: to make
    /// it additive, extract its root motion or set its tolerance.
    pub fn from_gltf_with(
        file: &Gltf,
        mut adjust: impl FnMut(&Skeleton, &mut ClipDesc),
    ) -> Result<Self> {
        let joints = file.nodes.iter().zip(file.parents());
        let joints: Vec<_> = joints.map(|(node, &parent)| joint(file, node, parent)).collect();
        let skeleton = Skeleton::new(joints)?;
        expect_size(file, &skeleton)?;
        let skins = file.skins.iter().map(|s| skin(file, &skeleton, s)).collect::<Result<_>>()?;
        let clips = file.animations.iter().enumerate().map(|(index, animation)| {
            let name = animation.name.clone().filter(|name| !name.is_empty());
            let mut desc = ClipDesc {
                name: name.unwrap_or_else(|| format!("animation {index}")),
                channels: channels(file, &skeleton, animation)?,
                ..ClipDesc::default()
            };
            adjust(&skeleton, &mut desc);
            Clip::new(&skeleton, &desc)
        });
        let clips = clips.collect::<Result<_>>()?;
        Ok(Self { skeleton, skins, clips })
    }

    /// The first clip of this name.
    pub fn clip(&self, name: &str) -> Option<&Clip> {
        self.clips.iter().find(|clip| clip.name() == name)
    }
}

fn unreadable(error: gltf::Error) -> Error {
    match error {
        gltf::Error::Io { path, cause } => Error::Io { path, cause },
        other => Error::Format { format: "glTF", problem: other.to_string() },
    }
}

fn expect_size(file: &Gltf, skeleton: &Skeleton) -> Result<()> {
    let layout = skeleton.layout();
    let bases = file.animations.len().saturating_mul(layout.joints + layout.morph_weights);
    error::count("nodes times animations", 0, MAX_BASE_VALUES, bases)?;
    let samplers = file.animations.iter().flat_map(|animation| {
        animation.channels.iter().map(|channel| &animation.samplers[channel.sampler])
    });
    let accessors = samplers.flat_map(|sampler| [sampler.input, sampler.output]);
    let keys = accessors.map(|index| file.accessors[index].count).fold(0, usize::saturating_add);
    error::count("times and values in a file's channels", 0, MAX_KEYS, keys)
}

fn joint(file: &Gltf, node: &gltf::Node, parent: Option<usize>) -> Joint {
    let (scale, rotation, translation) = node.scale_rotation_translation();
    let morph_weights = node.mesh.map_or_else(Vec::new, |mesh| {
        let mesh = &file.meshes[mesh];
        let targets = mesh.primitives.iter().map(|primitive| primitive.targets.len()).max();
        let mut weights = node.weights.as_ref().unwrap_or(&mesh.weights).clone();
        weights.resize(targets.unwrap_or(0), 0.0);
        weights
    });
    let rest = Transform { translation, rotation, scale };
    Joint { name: node.name.clone().unwrap_or_default(), parent, rest, morph_weights }
}

fn skin(file: &Gltf, skeleton: &Skeleton, skin: &gltf::Skin) -> Result<Skin> {
    let inverse_bind: Vec<_> = match skin.inverse_bind_matrices {
        // The accessor may be longer than the skin.
        Some(accessor) => {
            let matrices = file.vectors(accessor).map_err(unreadable)?;
            matrices.iter().take(skin.joints.len()).map(Mat4::from_cols_array).collect()
        }
        None => vec![Mat4::IDENTITY; skin.joints.len()],
    };
    Skin::new(skeleton, &skin.joints, &inverse_bind)
}

fn channels(file: &Gltf, skeleton: &Skeleton, animation: &gltf::Animation) -> Result<Vec<Channel>> {
    let mut channels = Vec::new();
    for channel in &animation.channels {
        let Some(joint) = channel.target.node else { continue };
        let property = match channel.target.path {
            gltf::Property::Translation => Property::Translation,
            gltf::Property::Rotation => Property::Rotation,
            gltf::Property::Scale => Property::Scale,
            // Exporters leave these behind when they strip a mesh of its morph targets.
            gltf::Property::Weights if skeleton.morph_range(joint).is_empty() => continue,
            gltf::Property::Weights => Property::MorphWeights,
            gltf::Property::Other => continue,
        };
        let sampler = &animation.samplers[channel.sampler];
        let interpolation = match sampler.interpolation {
            gltf::Interpolation::Step => Interpolation::Step,
            gltf::Interpolation::Linear => Interpolation::Linear,
            gltf::Interpolation::CubicSpline => Interpolation::Cubic,
        };
        let times = file.floats(sampler.input).map_err(unreadable)?;
        let values = file.floats(sampler.output).map_err(unreadable)?;
        channels.push(Channel { joint, property, interpolation, times, values });
    }
    Ok(channels)
}
