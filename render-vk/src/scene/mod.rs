//! The scene renderer: meshes, materials and lights in, a picture out.

mod camera;
mod changes;
mod clusters;
mod compositor;
mod culling;
mod deform;
mod draw_list;
mod effects;
#[cfg(feature = "gltf")]
mod gltf;
mod lighting;
#[cfg(feature = "lod")]
mod lod;
mod material;
pub(crate) mod mesh;
pub(crate) mod mesh_data;
#[cfg(any(feature = "gltf", feature = "lod"))]
mod parallel;
mod post;
mod present;
mod quality;
mod renderer;
mod settings;
mod shadow;
mod shapes;
mod slots;
mod world;

pub use camera::{Camera, Projection};
#[cfg(feature = "particles")]
pub use changes::EffectHandle;
pub use changes::{Changes, LightHandle, Object, ObjectHandle, Scene};
pub use effects::{Bloom, Fog, Outline, Toon};
#[cfg(feature = "gltf")]
pub use gltf::{Model, ModelInstance, Part};
#[cfg(feature = "gltf")]
pub use jogak_import::gltf::Gltf;
pub use jogak_spatial::Aabb;
pub use material::{AlphaMode, CustomShaders, Map, Material, MaterialDesc};
pub use mesh::Mesh;
pub use mesh_data::{MeshData, MorphTarget};
pub use post::{PostEffect, PostInput, PostPass};
pub use quality::{Quality, QualityGovernor};
pub use renderer::{Counters, Renderer};
pub use settings::{DebugView, Lighting, Settings, ToneMapping};
