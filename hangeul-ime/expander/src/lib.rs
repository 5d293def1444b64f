#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod audit;
mod config;
#[cfg(feature = "espanso")]
pub mod espanso;
mod expander;
mod field;
mod file;
mod hotkey;
mod json;
mod loader;
mod matcher;
mod problem;
mod replacement;
mod set;
mod tree;

pub use config::{Config, ProgramOverride, Sources};
pub use expander::{Action, Expander};
pub use field::Field;
pub use file::MatchFile;
pub use hotkey::{Hotkey, Key};
pub use jogak_hangeul_ime::Layout;
pub use json::MAX_FILE_BYTES;
pub use loader::{Loaded, Loader};
pub use matcher::Input;
pub use problem::{Place, Problem, ProblemKind};
pub use set::MatchSet;
