//! A live map of a factory. The [`Model`] holds what is built, the [`Picture`] keeps a texture of it
//! up to date, and the [`Map`] runs both within a frame's budget. None of it needs a window.
#![forbid(unsafe_code)]

mod building;
mod catalog;
mod export;
mod factory;
mod filter;
mod generate;
mod map;
mod model;
mod paint;
mod picture;
pub mod save;
mod share;
mod view;
pub mod wire;

pub use building::Building;
pub use catalog::{Category, Class, PLACEABLE};
pub use export::{Export, export};
pub use factory::{Builder, Edit, Factory, Full, MAX_BUILDINGS};
pub use filter::Filter;
pub use generate::generate;
pub use map::Map;
pub use model::{Change, Model, Source};
pub use paint::{GROUND, outline};
pub use picture::{Picture, Strokes};
pub use view::View;

/// Names the map's network messages, and their version.
pub const PROTOCOL: &str = "factory-map 1";

/// How far a coroutine has come, from 0 to 1.
pub type Progress = std::rc::Rc<std::cell::Cell<f32>>;
