#![doc = include_str!("../README.md")]
#![deny(unsafe_code)]

#[cfg(target_endian = "big")]
compile_error!("jogak-serialize copies numbers as they lie in memory, and files are little-endian");

mod binary;
pub mod checkpoint;
#[cfg(feature = "rkyv")]
pub mod cooked;
mod error;
mod file;
mod graph;
mod load;

use std::path::Path;

pub use jogak_reflect;
use jogak_reflect::Reflect;
pub use jogak_reflect::{AssetPath, ChangeKind, Guid, Report};

pub use binary::{VERSION, is_binary};
pub use error::{Error, ErrorKind};
pub use file::{backup_path, write_file};
pub use graph::{Appended, Graph, Ref};
pub use load::{Limits, Loaded, Loader};

/// Saves a value in the binary format.
pub fn to_bytes<T: Reflect + ?Sized>(value: &T) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    to_buffer(value, &mut bytes).map(|()| bytes)
}

/// Like [`to_bytes`], replacing the contents of a buffer that can be used again.
pub fn to_buffer<T: Reflect + ?Sized>(value: &T, buffer: &mut Vec<u8>) -> Result<(), Error> {
    let value = value.as_reflect();
    binary::encode(value.reflect_type(), buffer, |encoder| encoder.value(value, 0))
}

/// Loads a value from the binary format, with the default [`Loader`].
pub fn from_bytes<T: Reflect>(bytes: &[u8]) -> Result<Loaded<T>, Error> {
    Loader::default().from_bytes(bytes)
}

/// Saves a value to a binary file, by way of [`write_file`].
pub fn save<T: Reflect + ?Sized>(path: impl AsRef<Path>, value: &T) -> Result<(), Error> {
    write_file(&path, &to_bytes(value).map_err(|error| error.in_file(path.as_ref()))?)
}

/// Loads a binary file with the default [`Loader`], or the save before it if that one is damaged.
pub fn load<T: Reflect>(path: impl AsRef<Path>) -> Result<Loaded<T>, Error> {
    Loader::default().load(path)
}

/// Writes a value as JSON5.
pub fn to_json5<T: Reflect + ?Sized>(value: &T) -> Result<String, Error> {
    Ok(jogak_text::to_string(value.as_reflect())?)
}

/// Writes a value as strict JSON, which [`from_json5`] reads too.
pub fn to_json<T: Reflect + ?Sized>(value: &T) -> Result<String, Error> {
    Ok(jogak_text::to_json(value.as_reflect())?)
}

/// Reads a value from JSON5 text or its bytes, with the default [`Loader`].
pub fn from_json5<T: Reflect>(text: impl AsRef<[u8]>) -> Result<Loaded<T>, Error> {
    Loader::default().from_json5(text)
}

/// Saves a value to a JSON5 file, by way of [`write_file`].
pub fn save_json5<T: Reflect + ?Sized>(path: impl AsRef<Path>, value: &T) -> Result<(), Error> {
    write_file(&path, to_json5(value).map_err(|error| error.in_file(path.as_ref()))?.as_bytes())
}

/// Loads a JSON5 file with the default [`Loader`].
pub fn load_json5<T: Reflect>(path: impl AsRef<Path>) -> Result<Loaded<T>, Error> {
    Loader::default().load_json5(path)
}
