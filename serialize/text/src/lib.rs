#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod error;
mod read;
mod scan;
mod write;

use std::fs::File;
use std::io::Read;
use std::marker::PhantomData;
use std::path::Path;

use serde::Deserialize;
use serde::de::{DeserializeOwned, DeserializeSeed};

pub use error::{Error, ErrorKind, Position};
pub use write::{to_json, to_string, write_json};

/// Reads JSON5 text with the default [`Reader`].
pub fn from_str<'de, T: Deserialize<'de>>(text: &'de str) -> Result<T, Error> {
    Reader::default().parse(text)
}

/// Reads UTF-8 bytes of JSON5 with the default [`Reader`].
pub fn from_slice<'de, T: Deserialize<'de>>(bytes: &'de [u8]) -> Result<T, Error> {
    Reader::default().parse(bytes)
}

/// Reads a JSON5 file with the default [`Reader`]. Errors name the file.
pub fn from_file<T: DeserializeOwned>(path: impl AsRef<Path>) -> Result<T, Error> {
    Reader::default().parse_file(path)
}

/// Settings for reading.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reader {
    /// The longest input. 256 MiB by default.
    pub max_bytes: usize,
    /// How deep arrays and objects may nest. 256 by default; each level takes stack.
    pub max_depth: usize,
    /// Skips keys that a struct lacks. Off by default, so that a misspelt key is an error.
    pub ignore_unknown_fields: bool,
    /// Hands integers of more than 64 bits to dynamic values exactly. Few take them, so by default
    /// they become floats, as in JavaScript. Fields of type `u128` and `i128` are always exact.
    pub wide_integers: bool,
}

impl Default for Reader {
    fn default() -> Self {
        Self {
            max_bytes: 256 << 20,
            max_depth: 256,
            ignore_unknown_fields: false,
            wide_integers: false,
        }
    }
}

impl Reader {
    /// Reads text, or its UTF-8 bytes.
    pub fn parse<'de, T: Deserialize<'de>>(
        &self,
        text: &'de (impl AsRef<[u8]> + ?Sized),
    ) -> Result<T, Error> {
        self.parse_seed(text.as_ref(), PhantomData)
    }

    /// Reads a file. Errors name it.
    pub fn parse_file<T: DeserializeOwned>(&self, path: impl AsRef<Path>) -> Result<T, Error> {
        let path = path.as_ref();
        self.parse(&self.read_bytes(path)?).map_err(|error| error.in_file(path))
    }

    /// Reads UTF-8 bytes through a deserializer that carries state.
    pub fn parse_seed<'de, S: DeserializeSeed<'de>>(
        &self,
        bytes: &'de [u8],
        seed: S,
    ) -> Result<S::Value, Error> {
        self.check_size(bytes.len() as u64)?;
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        str::from_utf8(bytes)
            .map_err(|error| Error::from(ErrorKind::NotUtf8).at(error.valid_up_to()))
            .and_then(|text| read::document(text, self, seed))
            .map_err(|error| error.locate(bytes))
    }

    /// The bytes of a file, unless there are more than [`Reader::max_bytes`].
    pub fn read_bytes(&self, path: &Path) -> Result<Vec<u8>, Error> {
        let read = || {
            let file = File::open(path).map_err(ErrorKind::Io)?;
            let size = file.metadata().map_err(ErrorKind::Io)?.len();
            self.check_size(size)?;
            // A pipe reports no size, so the read is bounded as well.
            let mut bytes = Vec::with_capacity(size as usize);
            let mut bounded = file.take((self.max_bytes as u64).saturating_add(1));
            bounded.read_to_end(&mut bytes).map_err(ErrorKind::Io)?;
            self.check_size(bytes.len() as u64).map(|()| bytes)
        };
        read().map_err(|error| error.in_file(path))
    }

    fn check_size(&self, size: u64) -> Result<(), Error> {
        if size > self.max_bytes as u64 {
            return Err(ErrorKind::TooLarge { limit: self.max_bytes }.into());
        }
        Ok(())
    }
}

/// The candidate that `name` most likely misspells, if any is close.
///
/// ```
/// assert_eq!(jogak_text::closest("maxSpeed", ["max_speed", "mass"]), Some("max_speed"));
/// assert_eq!(jogak_text::closest("colour", ["max_speed", "mass"]), None);
/// ```
pub fn closest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST_NAME: usize = 256;
    if name.len() > LONGEST_NAME {
        return None;
    }
    let name = name.to_lowercase();
    let tolerance = name.chars().count().div_ceil(3);
    let distance = |candidate: &str| strsim::osa_distance(&name, &candidate.to_lowercase());
    let best = candidates.into_iter().min_by_key(|candidate| distance(candidate))?;
    (distance(best) <= tolerance).then_some(best)
}
