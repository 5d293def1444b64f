#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod blend;
mod blend_space;
mod blend_tree;
mod clip;
#[cfg(feature = "rayon")]
mod crowd;
mod error;
mod fingerprint;
#[cfg(feature = "gltf")]
mod gltf;
mod ik;
mod layer;
pub mod machine;
mod model;
mod playhead;
mod pose;
mod simd;
mod skeleton;
mod spline;
mod transform;
#[cfg(feature = "unreal")]
pub mod unreal;

pub use glam;
#[cfg(feature = "gltf")]
pub use jogak_import::gltf::Gltf;

pub use blend::{Blender, ClipSample, RotationBlend};
pub use blend_space::BlendSpace;
pub use blend_tree::{BlendTree, Mix};
#[cfg(feature = "rkyv")]
pub use clip::cook::Cooked;
pub use clip::{
    Additive, Channel, Clip, ClipDesc, Event, Interpolation, Property, RootMotion, RootMotionDesc,
    Tolerance,
};
#[cfg(feature = "rayon")]
pub use crowd::Crowd;
pub use error::{Error, Result};
#[cfg(feature = "gltf")]
pub use gltf::Rig;
pub use ik::{LookAt, TwoBoneIk};
pub use layer::JointMask;
pub use model::Skin;
pub use playhead::{Playhead, Span, Wrap};
pub use pose::Pose;
pub use skeleton::{Joint, Skeleton};
pub use spline::{Knots, Spline};
pub use transform::Transform;
