//! A character's file, and what is made of it.

use std::collections::BTreeMap;

use glam::{Affine3A, Quat, Vec3};
use jogak_anim::machine::{Machine, MachineDesc};
use jogak_anim::{Additive, Clip, ClipDesc, Gltf, Rig, Skeleton, Skin};
use jogak_reflect::AssetPath;
use jogak_reflect::prelude::*;

use super::{Looks, SkinnedMesh, body, clips};
use crate::{Assets, Error, Result, Transform};

#[derive(Default, Reflect)]
struct CharacterFile {
    machine: AssetPath,
    /// Of the generated humanoid, which is used unless there is a model.
    looks: Looks,
    model: AssetPath,
    map: ClipMap,
    /// A mesh's path for each joint that carries one.
    carries: BTreeMap<String, AssetPath>,
}

/// How a glTF model stands in for the generated humanoid.
#[derive(Clone, Debug, PartialEq, Reflect)]
pub struct ClipMap {
    /// The model's clip for each one that the state machine names. A name that ends in `*` stands
    /// for all that begin so and have no entry of their own.
    pub clips: BTreeMap<String, String>,
    /// The model's joint for each one that masks and carried meshes name, where they differ.
    pub joints: BTreeMap<String, String>,
    /// Where a carried mesh is within its joint, by the humanoid's name for that.
    pub grips: BTreeMap<String, Transform>,
    /// Nodes that are not drawn.
    pub hidden: Vec<String>,
    /// What the model's size is multiplied by.
    #[reflect(range = 0.0001..)]
    pub scale: f32,
}

impl Default for ClipMap {
    fn default() -> Self {
        Self {
            clips: BTreeMap::new(),
            joints: BTreeMap::new(),
            grips: BTreeMap::new(),
            hidden: Vec::new(),
            scale: 1.0,
        }
    }
}

/// What a [`Figure`] looks like.
pub enum Model {
    /// One mesh, for the figure's one skin.
    Generated(SkinnedMesh),
    /// A file, whose nodes are the figure's joints.
    Gltf {
        /// The file.
        file: Box<Gltf>,
        /// The nodes that are not drawn.
        hidden: Vec<usize>,
    },
}

/// All that the characters of one file share.
pub struct Figure {
    /// Its looks.
    pub model: Model,
    /// From the model's space to the actor's.
    pub placement: Affine3A,
    /// The joints that deform each mesh.
    pub skins: Vec<Skin>,
    /// The meshes that it carries: each with its joint, and its place within that.
    pub carried: Vec<(AssetPath, usize, Affine3A)>,
    /// Its joints.
    pub(super) skeleton: Skeleton,
    pub(super) machine: Machine,
}

impl Figure {
    /// Adds the other files that it reads to `sources`, even if it then fails.
    pub(super) fn load(
        assets: &Assets,
        path: &str,
        swapped: Option<(Gltf, ClipMap)>,
        sources: &mut Vec<AssetPath>,
    ) -> Result<Self> {
        let CharacterFile { machine: machine_path, looks, model, map, carries } =
            assets.load(path)?;
        sources.extend([machine_path.clone(), model.clone()]);
        let desc = MachineDesc::from_json5(assets.read(&machine_path)?);
        let mut desc = desc.map_err(|error| Error::asset(&machine_path, error))?;
        let (file, map) = match swapped {
            Some((file, map)) => (Some(file), map),
            None => ((!model.is_empty()).then(|| assets.gltf(&model)).transpose()?, map),
        };
        let (rig, model, placement) = match file {
            None => {
                let skeleton = body::skeleton()?;
                let rig = Rig {
                    skins: vec![body::skin(&skeleton)?],
                    clips: clips::all()?.to_vec(),
                    skeleton,
                };
                (rig, Model::Generated(body::mesh(&looks)), Affine3A::IDENTITY)
            }
            Some(file) => {
                let rig = mapped_rig(&file, &map)?;
                let hidden = map
                    .hidden
                    .iter()
                    .map(|name| find(&rig.skeleton, name))
                    .collect::<Result<_>>()?;
                // A glTF model faces +Z, and an actor −Z.
                let (scale, turn) = (Vec3::splat(map.scale), Quat::from_xyzw(0.0, 1.0, 0.0, 0.0));
                let placement = Affine3A::from_scale_rotation_translation(scale, turn, Vec3::ZERO);
                (rig, Model::Gltf { file: Box::new(file), hidden }, placement)
            }
        };
        let renamed = |joint: &String| map.joints.get(joint).unwrap_or(joint).clone();
        for mask in desc.masks.values_mut() {
            *mask = mask.iter().map(|(joint, &weight)| (renamed(joint), weight)).collect();
        }
        let machine = Machine::new(&desc, &rig.skeleton, &rig.clips);
        let machine = machine.map_err(|error| Error::asset(&machine_path, error))?;
        let carry = |(joint, mesh): (String, AssetPath)| {
            let grip = map.grips.get(&joint).map_or(Affine3A::IDENTITY, Transform::matrix);
            Ok((mesh, find(&rig.skeleton, &renamed(&joint))?, grip))
        };
        let carried = carries.into_iter().map(carry).collect::<Result<_>>()?;
        Ok(Self { model, placement, skins: rig.skins, carried, skeleton: rig.skeleton, machine })
    }
}

fn find(skeleton: &Skeleton, joint: &str) -> Result<usize> {
    skeleton
        .find(joint)
        .ok_or_else(|| Error::Invalid(format!("the model has no joint or node {joint:?}")))
}

/// The file's rig, with its clips under the names of the map and those of the humanoid.
fn mapped_rig(file: &Gltf, map: &ClipMap) -> Result<Rig> {
    let mut sources = Vec::new();
    let rig = Rig::from_gltf_with(file, |_, desc| {
        sources.push(ClipDesc { channels: std::mem::take(&mut desc.channels), ..desc.clone() })
    })?;
    let built_in = clips::all()?;
    let source_of = |name: &str| {
        let fits = |pattern: &&String| {
            pattern.strip_suffix('*').is_some_and(|start| name.starts_with(start))
        };
        map.clips
            .get(name)
            .or_else(|| map.clips.keys().rfind(fits).map(|pattern| &map.clips[pattern]))
    };
    let own_names = map.clips.keys().map(String::as_str).filter(|name| !name.ends_with('*'));
    let names: std::collections::BTreeSet<_> =
        built_in.iter().map(Clip::name).chain(own_names).collect();
    let clips = names.into_iter().filter_map(|name| Some((name, source_of(name)?))).map(
        |(name, wanted)| {
            let source = sources.iter().find(|source| source.name == *wanted).ok_or_else(|| {
                let known: Vec<_> = sources.iter().map(|source| source.name.as_str()).collect();
                Error::Invalid(format!(
                    "the model has no clip {wanted:?}; it has {}",
                    known.join(", ")
                ))
            })?;
            let adds = built_in.iter().any(|clip| clip.name() == name && clip.is_additive());
            let desc = ClipDesc {
                name: name.into(),
                additive: adds.then_some(Additive::FirstFrame),
                ..source.clone()
            };
            Ok(Clip::new(&rig.skeleton, &desc)?)
        },
    );
    Ok(Rig { clips: clips.collect::<Result<_>>()?, ..rig })
}
