//! GPU particles, from plain descriptions.
//!
//! An emitter owns a ring of slots, sized so that none is reused while alive. The CPU only works out
//! how many are born in each step of 1/60 s. Every random choice follows from the seed and a
//! particle's number, so an effect plays the same at any frame rate.

mod desc;
mod draw;
mod effect;
mod emission;
mod file;
mod playing;
mod reach;
mod simulate;

pub use desc::{Affector, Burst, EffectDesc, Emitter, Flipbook, Look, Shading, Shape};
pub(crate) use draw::{draw_blended, draw_solid};
pub use effect::{Effect, EffectAssets};
pub use file::{EffectFile, Module, NamedEffect};
pub(crate) use playing::Playing;
pub(crate) use simulate::simulate;
