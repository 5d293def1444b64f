use std::{fmt, str::FromStr};

use crate::Error;

/// What a joiner must know. `Debug` hides it.
#[derive(Clone)]
pub struct Secret(String);

impl Secret {
    /// The fewest characters of a secret that a person chooses.
    pub(crate) const MIN_LENGTH: usize = 16;

    /// 125 random bits, as five groups of five letters and digits that are hard to confuse.
    pub fn generate() -> Self {
        const DIGITS: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
        let digits =
            renetcode::generate_random_bytes::<25>().map(|byte| DIGITS[byte as usize % 32]);
        Self(digits.chunks(5).map(String::from_utf8_lossy).collect::<Vec<_>>().join("-"))
    }

    /// The text to give to those who may join.
    pub fn reveal(&self) -> &str {
        &self.0
    }

    /// A key for one purpose in one protocol.
    pub(crate) fn key(&self, purpose: &str, protocol: &str) -> [u8; 32] {
        let key = blake3::derive_key(purpose, self.0.as_bytes());
        blake3::keyed_hash(&key, protocol.as_bytes()).into()
    }
}

impl FromStr for Secret {
    type Err = Error;

    /// Ignores the white space that pasting leaves around it.
    fn from_str(text: &str) -> Result<Self, Error> {
        let text = text.trim();
        if text.chars().count() < Self::MIN_LENGTH {
            return Err(Error::WeakSecret);
        }
        Ok(Self(text.to_owned()))
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret(..)")
    }
}
