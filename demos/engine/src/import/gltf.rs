//! A glTF scene, with an actor for each node.

use std::path::Path;

use jogak_import::gltf::{self, Gltf, Node};

use super::{invalid, natural_range};
use crate::error::ensure;
use crate::{ActorData, Info, Light, LightKind, Mesh, Result, Transform, World};

/// Extras that disable a node when they have this value. Blender writes flags as 0 and 1 too.
const SWITCHES: [(&str, bool); 6] = [
    ("disabled", true),
    ("hidden", true),
    ("bHidden", true),
    ("enabled", false),
    ("active", false),
    ("visible", false),
];

pub(crate) fn gltf(path: &Path) -> Result<Vec<ActorData>> {
    let file = Gltf::open(path).map_err(invalid)?;
    let mesh = Mesh::new(&path.file_name().unwrap_or_default().to_string_lossy());
    let roots = file.scene_nodes().into_iter().filter(|&node| file.parents()[node].is_none());
    roots.map(|root| actor(&file, root, &mesh, 0)).collect()
}

fn actor(file: &Gltf, index: usize, mesh: &Mesh, depth: usize) -> Result<ActorData> {
    ensure!(depth < World::MAX_DEPTH, "nodes[{index}] is over {} levels deep", World::MAX_DEPTH);
    let node = &file.nodes[index];
    let (scale, rotation, translation) = node.scale_rotation_translation();
    let children = node.children.iter().map(|&child| actor(file, child, mesh, depth + 1));
    let mut actor = ActorData {
        info: info(node, index),
        transform: Transform { translation, rotation, scale },
        children: children.collect::<Result<_>>()?,
        ..ActorData::default()
    };
    if node.mesh.is_some() {
        actor = actor.with(Mesh { node: Some(index as u32), ..mesh.clone() });
    }
    Ok(match node.light() {
        Some(source) => actor.with(light(&file.lights()[source])),
        None => actor,
    })
}

fn info(node: &Node, index: usize) -> Info {
    let extras = &node.extras;
    let flag =
        |key: &str| extras[key].as_bool().or(extras[key].as_f64().map(|number| number != 0.0));
    let disabled = extras["disabled_components"].as_array().into_iter().flatten();
    Info {
        name: node.name.clone().unwrap_or_else(|| format!("Node {index}")),
        class: extras["class"].as_str().unwrap_or_default().into(),
        enabled: node.visible() && !SWITCHES.iter().any(|&(key, off)| flag(key) == Some(off)),
        disabled: disabled.filter_map(|name| Some(name.as_str()?.into())).collect(),
        saveable: false,
    }
}

fn light(source: &gltf::Light) -> Light {
    let (inner, outer) = (source.spot.inner_cone_angle, source.spot.outer_cone_angle);
    let light = Light {
        color: source.color.into(),
        intensity: source.intensity,
        shadows: true,
        ..Light::default()
    };
    let range = source.range.unwrap_or_else(|| natural_range(&light));
    match source.kind {
        gltf::LightKind::Point => Light { range, ..light },
        gltf::LightKind::Spot => Light { kind: LightKind::Spot { inner, outer }, range, ..light },
        gltf::LightKind::Directional => {
            Light { kind: LightKind::Directional, range: 60.0, ..light }
        }
    }
}
