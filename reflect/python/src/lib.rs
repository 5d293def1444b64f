#![doc = include_str!("../README.md")]
#![deny(unsafe_code)]

mod budget;
mod callable;
mod error;
mod from_python;
mod handle;
mod module;
#[allow(unsafe_code, reason = "the only file that calls CPython directly")]
mod native;
mod object;
mod place;
mod scripts;
mod stub;
mod to_python;

pub use callable::Callable;
pub use error::{Error, Exception};
pub use handle::{Handle, HandleError, Shared};
pub use module::Module;
pub use scripts::{Scripts, Settings};
pub use {jogak_reflect, pyo3};
