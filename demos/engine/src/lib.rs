#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod actor;
mod assets;
mod character;
mod clock;
mod collector;
mod command;
mod component;
mod error;
mod import;
mod level;
mod navigation;
mod prefab;
mod prop;
mod saves;
mod solids;
mod trigger;
mod visuals;
mod volume;
mod world;

pub use actor::{ActorData, Info, Transform};
pub use assets::{Assets, Cache};
pub use character::{Character, ClipMap, Figure, Model, Posed, Puppet, SkinnedMesh};
pub use clock::Clock;
pub use collector::Collector;
pub use command::Command;
pub use component::{Behavior, Component, Step};
pub use error::{Error, Result};
/// A handle to an actor in one [`World`]. Across saves and machines, use its [`Guid`].
pub use hecs::Entity as Actor;
/// `jogak_engine::export!();` makes a game library one that the editor can load.
pub use jogak_hotreload::export;
pub use jogak_reflect::{AssetPath, Guid};
pub use level::Level;
pub use navigation::Navigator;
pub use prefab::Prefab;
pub use prop::{Part, Pattern, Prop, Shape, Surface};
pub use saves::Saves;
pub use solids::{Body, Collider, Hit, Solid, Solids};
pub use trigger::{Activator, Crossing, Trigger};
pub use visuals::{Atmosphere, Light, LightKind, Mesh, Particles};
pub use volume::Volume;
pub use world::{Changes, World};
pub use {glam, jogak_anim, jogak_reflect, jogak_serialize, jogak_spatial};

/// What a module that declares components needs.
pub mod prelude {
    pub use glam::{Quat, Vec2, Vec3};
    pub use jogak_reflect::prelude::*;
    pub use jogak_reflect::{self, AssetPath, Guid};

    pub use crate::{Actor, Behavior, Component, Info, Step, Transform, World};
}
