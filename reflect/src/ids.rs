//! Three identifiers that files store in their own ways.

use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::ops::Deref;
use std::str::FromStr;
use std::sync::Arc;

use crate::Error;

/// A 16-byte identity that stays the same across saves and machines. As text it is a UUID.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Guid(pub [u8; 16]);

impl Guid {
    /// A new version 4 UUID, drawn from keys that the operating system seeded.
    pub fn random() -> Self {
        let keys = RandomState::new();
        let bits = u128::from(keys.hash_one(0u8)) << 64 | u128::from(keys.hash_one(1u8));
        let mut bytes = bits.to_be_bytes();
        bytes[6] = bytes[6] & 0x0f | 0x40;
        bytes[8] = bytes[8] & 0x3f | 0x80;
        Self(bytes)
    }
}

impl From<u128> for Guid {
    fn from(number: u128) -> Self {
        Self(number.to_be_bytes())
    }
}

impl fmt::Display for Guid {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let hex = format!("{:032x}", u128::from_be_bytes(self.0));
        write!(f, "{}-{}-{}-{}-{}", &hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..])
    }
}

impl fmt::Debug for Guid {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Guid {
    type Err = Error;

    /// Takes 32 hexadecimal digits, with or without hyphens and braces.
    fn from_str(text: &str) -> Result<Self, Error> {
        let digits = text.trim_matches(['{', '}']).replace('-', "");
        match u128::from_str_radix(&digits, 16) {
            Ok(number) if digits.len() == 32 && !digits.starts_with('+') => Ok(number.into()),
            _ => Err(Error::mismatch("a GUID of 32 hexadecimal digits", format_args!("{text:?}"))),
        }
    }
}

/// A reference to an asset, by its path. A binary file holds each distinct path once, and the
/// references loaded from it share one allocation.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AssetPath(Arc<str>);

impl AssetPath {
    /// The path, as it was given.
    #[inline]
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Deref for AssetPath {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        &self.0
    }
}

impl From<&str> for AssetPath {
    fn from(path: &str) -> Self {
        Self(path.into())
    }
}

impl From<String> for AssetPath {
    fn from(path: String) -> Self {
        Self(path.into())
    }
}

impl fmt::Display for AssetPath {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self)
    }
}

/// A place in a table of objects. As text it is `#offset:generation`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId {
    /// The index in the table.
    pub offset: u32,
    /// How many objects were removed from that place before this one.
    pub generation: u32,
}

impl ObjectId {
    /// Refers to no object in any table.
    pub const NONE: Self = Self { offset: u32::MAX, generation: 0 };
}

impl Default for ObjectId {
    fn default() -> Self {
        Self::NONE
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::NONE => f.write_str("#none"),
            Self { offset, generation: 0 } => write!(f, "#{offset}"),
            Self { offset, generation } => write!(f, "#{offset}:{generation}"),
        }
    }
}

impl FromStr for ObjectId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parse = || match text.strip_prefix('#')? {
            "none" => Some(Self::NONE),
            numbers => {
                let (offset, generation) = numbers.split_once(':').unwrap_or((numbers, "0"));
                Some(Self { offset: offset.parse().ok()?, generation: generation.parse().ok()? })
            }
        };
        let expected = "a reference such as \"#12\"";
        parse().ok_or_else(|| Error::mismatch(expected, format_args!("{text:?}")))
    }
}
