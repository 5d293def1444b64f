//! Unreal's actors, as its editor exports and copies them.
//!
//! Unreal is left-handed with Z up, in centimetres. Swapping Y and Z mends both hand and axis.

use std::f32::consts::PI;
use std::path::Path;

use glam::{EulerRot, Quat, Vec3};
use jogak_import::t3d::{self, Block, Value};
use jogak_reflect::prelude::*;
use std::collections::HashMap;

use super::invalid;
use crate::error::ensure;
use crate::{ActorData, Component, Info, Light, LightKind, Mesh, Result, Transform, World};

const BASIC_SHAPES: [(&str, &str); 5] = [
    ("Cube", ":box"),
    ("Sphere", ":sphere"),
    ("Cylinder", ":cylinder"),
    ("Cone", ":cone"),
    ("Plane", ":plane"),
];

/// Stands for an Unreal component that has no counterpart here, so that its place and its switch are kept.
#[derive(Clone, Debug, Default, Reflect)]
#[reflect(kind(Component))]
struct UnrealComponent {
    /// Its class in Unreal.
    class: String,
}

/// An actor, or one of its other components, with the key of what it is attached to.
struct Piece {
    data: ActorData,
    key: String,
    parent: Option<String>,
}

pub(crate) fn t3d(path: &Path) -> Result<Vec<ActorData>> {
    let root = t3d::open(path).map_err(invalid)?;
    let mut pieces = Vec::new();
    collect(&root, &mut pieces);
    ensure!(!pieces.is_empty(), "there is no `Begin Actor` in it");
    nest(pieces)
}

fn collect(block: &Block, pieces: &mut Vec<Piece>) {
    for child in &block.children {
        if child.kind.eq_ignore_ascii_case("Actor") {
            actor(child, pieces)
        } else {
            collect(child, pieces)
        }
    }
}

/// The root component is the actor itself. Each other one is a child, as it has a transform of its own.
fn actor(block: &Block, pieces: &mut Vec<Piece>) {
    let name = block.name();
    let is_component = |it: &&Block| it.class().ends_with("Component") && !is_editor_only(it);
    let components: Vec<_> = block.children.iter().filter(is_component).collect();
    let root = match block.get("RootComponent") {
        Some(root) => block.child(root.object_name()),
        None => components.iter().copied().find(|it| it.get("AttachParent").is_none()),
    };
    // `Component` within this actor, or `/Game/Map.Map:PersistentLevel.Actor.Component`.
    let attachment = |component: &Block| {
        let mut steps = component.get("AttachParent")?.object_path().rsplit(['.', ':']);
        let target = steps.next().filter(|target| !target.is_empty())?;
        Some(format!("{}.{target}", steps.next().unwrap_or(&name)))
    };

    let mut data = root.map(component).unwrap_or_default();
    data.info.name = block.get("ActorLabel").map_or(name.clone(), Value::text).into();
    data.info.class = block.class().into();
    data.info.enabled = flag(block, "bHidden") != Some(true);
    let key = format!("{name}.{}", root.map(Block::name).unwrap_or_default());
    pieces.push(Piece { data, key: key.clone(), parent: root.and_then(attachment) });
    for other in
        components.into_iter().filter(|it| root.is_none_or(|root| root.name() != it.name()))
    {
        let parent = attachment(other).or(Some(key.clone()));
        pieces.push(Piece {
            data: component(other),
            key: format!("{name}.{}", other.name()),
            parent,
        });
    }
}

fn is_editor_only(component: &Block) -> bool {
    matches!(component.class(), "BillboardComponent" | "ArrowComponent")
}

fn flag(block: &Block, key: &str) -> Option<bool> {
    block.get(key)?.flag()
}

fn number(block: &Block, key: &str, default: f32) -> f32 {
    block.get(key).and_then(Value::number).map_or(default, |number| number as f32)
}

/// Unreal leaves out whatever has its default, fields included.
fn triple(block: &Block, key: &str, fields: [&str; 3], default: f32) -> Vec3 {
    let field = |name| Some(block.get(key)?.field(name)?.number()? as f32);
    fields.map(|name| field(name).unwrap_or(default)).into()
}

fn component(block: &Block) -> ActorData {
    let counterpart: Option<Box<dyn Reflect>> = match block.class() {
        class if class.ends_with("LightComponent") && class != "SkyLightComponent" => {
            Some(Box::new(light(block)))
        }
        _ if let Some(mesh) = mesh(block) => Some(Box::new(mesh)),
        "SceneComponent" => None,
        class => Some(Box::new(UnrealComponent { class: class.into() })),
    };
    let is_off = flag(block, "bHiddenInGame") == Some(true)
        || flag(block, "bVisible") == Some(false)
        || flag(block, "bAutoActivate") == Some(false);
    let disabled =
        counterpart.iter().filter(|_| is_off).map(|it| (**it).reflect_type().name().into());
    let info = Info { name: block.name().into(), disabled: disabled.collect(), ..Info::default() };
    ActorData {
        info,
        transform: transform(block),
        components: counterpart.into_iter().collect(),
        ..ActorData::default()
    }
}

fn transform(block: &Block) -> Transform {
    let swapped = |key, default| triple(block, key, ["X", "Z", "Y"], default);
    let [pitch, yaw, roll] = triple(block, "RelativeRotation", ["Pitch", "Yaw", "Roll"], 0.0)
        .to_array()
        .map(f32::to_radians);
    Transform {
        translation: swapped("RelativeLocation", 0.0) / 100.0,
        // Facing +X: yaw turns right, pitch lifts the nose, and roll drops the right side.
        rotation: Quat::from_euler(EulerRot::YZX, -yaw, pitch, roll),
        scale: swapped("RelativeScale3D", 1.0),
    }
}

/// `/Game/Props/Chair.Chair` is looked for at `Game/Props/Chair.glb`, as Unreal's glTF exporter names it.
fn mesh(block: &Block) -> Option<Mesh> {
    let keys = ["StaticMesh", "SkeletalMeshAsset", "SkinnedAsset", "SkeletalMesh"];
    let object = keys.iter().find_map(|key| block.get(key))?.object_path();
    let package = object.split('.').next()?.strip_prefix('/')?;
    let basic = BASIC_SHAPES
        .iter()
        .find(|(name, _)| package.strip_prefix("Engine/BasicShapes/") == Some(name));
    let path = basic.map_or_else(|| format!("{package}.glb"), |&(_, path)| path.into());
    Some(Mesh { shadows: flag(block, "CastShadow") != Some(false), ..Mesh::new(&path) })
}

fn light(block: &Block) -> Light {
    let cone = |key, default| number(block, key, default).to_radians().clamp(0.0, 1.55);
    let outer = cone("OuterConeAngle", 44.0).max(0.01);
    let (kind, steradians) = match block.class() {
        "DirectionalLightComponent" => (LightKind::Directional, 1.0),
        "SpotLightComponent" => {
            let inner = cone("InnerConeAngle", 0.0).min(outer);
            (LightKind::Spot { inner, outer }, 2.0 * PI * (1.0 - outer.cos()))
        }
        "RectLightComponent" => (LightKind::Spot { inner: 0.0, outer: 1.55 }, PI),
        _ => (LightKind::Point, 4.0 * PI),
    };
    let given = number(block, "Intensity", 5000.0);
    let (intensity, range) = (
        match block.get("IntensityUnits").map(Value::text).as_deref() {
            _ if kind == LightKind::Directional => number(block, "Intensity", 10.0),
            Some("Candelas") => given,
            Some("Lumens") => given / steradians,
            Some("EV") => given.min(30.0).exp2(),
            _ => given / 625.0,
        },
        if kind == LightKind::Directional {
            60.0
        } else {
            number(block, "AttenuationRadius", 1000.0) / 100.0
        },
    );
    let linear = |value: f32| {
        if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
    };
    let color = (triple(block, "LightColor", ["R", "G", "B"], 255.0) / 255.0).map(linear);
    Light {
        kind,
        direction: Vec3::X,
        color,
        intensity,
        range,
        shadows: flag(block, "CastShadows") != Some(false),
    }
}

/// Puts each piece below what it is attached to. If that was not exported, it stands alone.
fn nest(pieces: Vec<Piece>) -> Result<Vec<ActorData>> {
    fn take(
        index: usize,
        below: &[Vec<usize>],
        data: &mut [Option<ActorData>],
        depth: usize,
    ) -> Result<ActorData> {
        ensure!(depth < World::MAX_DEPTH, "attachments are over {} levels deep", World::MAX_DEPTH);
        let children = below[index].iter().map(|&child| take(child, below, data, depth + 1));
        Ok(ActorData {
            children: children.collect::<Result<_>>()?,
            ..data[index].take().unwrap_or_default()
        })
    }
    let indices: HashMap<_, _> =
        pieces.iter().enumerate().map(|(index, piece)| (&piece.key, index)).collect();
    let (mut roots, mut below) = (Vec::new(), vec![Vec::new(); pieces.len()]);
    for (index, piece) in pieces.iter().enumerate() {
        let parent = piece.parent.as_ref().and_then(|key| indices.get(key));
        parent.map_or(&mut roots, |&parent| &mut below[parent]).push(index);
    }
    drop(indices);
    let mut data: Vec<_> = pieces.into_iter().map(|piece| Some(piece.data)).collect();
    let actors =
        roots.into_iter().map(|root| take(root, &below, &mut data, 0)).collect::<Result<_>>()?;
    match data.into_iter().flatten().next() {
        Some(left) => {
            Err(invalid(format!("{:?} is attached to itself, by way of others", left.info.name)))
        }
        None => Ok(actors),
    }
}
