#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]

mod composer;
mod jamo;
mod keystrokes;
mod layout;
mod particle;
mod rules;
mod search;
mod syllable;
mod text;

pub use composer::{Composer, Settings};
pub use layout::Layout;
pub use particle::Particle;
pub use search::find_initials;
pub use syllable::{Syllable, compose, decompose, is_hangeul};
pub use text::{Chars, Text};
