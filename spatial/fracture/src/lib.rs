#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod error;
mod field;
mod fracture;
mod hull;
mod mass;
mod mesh;
mod pattern;
mod piece;
mod polygon;
mod region;
mod solid;
mod source;
mod structure;
mod voronoi;

pub use error::Error;
pub use field::{AnchorField, Direction, ForceField, StrainField, Timing};
pub use fracture::{Bond, Fracture, Settings};
pub use glam;
pub use hull::Hull;
pub use mass::MassProperties;
pub use mesh::Mesh;
pub use pattern::{MAX_PIECES, Pattern};
pub use piece::Piece;
pub use region::{Falloff, Region, Shape};
pub use structure::Structure;
