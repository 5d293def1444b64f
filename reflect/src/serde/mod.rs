//! serde for any reflected type, in text formats and in binary ones such as postcard.
//!
//! `dyn Reflect` implements `Serialize`. [`Serde`] wraps a value for both directions, and the
//! module itself suits `#[serde(with = "jogak_reflect::serde")]`.
//!
//! ```
//! use jogak_reflect::{Reflect, serde::Serde};
//!
//! #[derive(Reflect)]
//! struct Door { open: bool }
//!
//! let Serde(door): Serde<Door> = serde_json::from_str(r#"{"open": true}"#)?;
//! assert_eq!(serde_json::to_string(&Serde(door))?, r#"{"open":true}"#);
//! # Ok::<(), serde_json::Error>(())
//! ```

mod de;
mod from_value;
mod ser;
mod to_value;
mod value;

use serde::de::DeserializeSeed;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub use de::Seed;

use crate::{Converter, Patch, Reflect};

/// Text formats write `Some(x)` as `x`. Where that would read as `None`, they write
/// `{ $some: x }`.
pub(crate) const SOME_NULL: &str = "$some";

/// Gives a reflected value serde's traits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Serde<T>(pub T);

/// Writes the stored fields of a value.
pub fn serialize<T: Reflect, S: Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error> {
    value.as_reflect().serialize(serializer)
}

/// Reads a value with the default [`Converter`].
pub fn deserialize<'de, T: Reflect, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    let value = Converter::default().seed(T::type_info()).deserialize(deserializer)?;
    Ok(*value.downcast().expect("the type asked for"))
}

impl<T: Reflect> Serialize for Serde<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serialize(&self.0, serializer)
    }
}

impl<'de, T: Reflect> Deserialize<'de> for Serde<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserialize(deserializer).map(Self)
    }
}

impl Serialize for Patch {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serialize(self, serializer)
    }
}

impl<'de> Deserialize<'de> for Patch {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserialize(deserializer)
    }
}
