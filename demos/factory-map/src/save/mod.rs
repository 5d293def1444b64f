//! Reads the buildings of a Satisfactory save, from game versions 1.0 to 1.2.
//!
//! The facts of the format are from `docs/SATISFACTORY_SAVE.md` in moritz-h/satisfactory-3d-map.
//! No text of the header is kept, and no error quotes the file, so the player's identifier stays in it.

mod container;
mod cursor;
mod levels;
mod properties;
mod shape;

use std::io::{self, Read, Seek};
use std::ops::RangeInclusive;

use jogak_shell::Budget;

use crate::Progress;
use crate::factory::{Factory, Full};

/// The most bytes that a save's body may inflate to.
pub const MAX_BODY: u64 = 2 << 30;
const HEADER_VERSIONS: RangeInclusive<u32> = 13..=14;
const SAVE_VERSIONS: RangeInclusive<u32> = 46..=58;

/// Why a save cannot be read.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    #[error(transparent)]
    Io(io::Error),
    #[error("this is not a Satisfactory save")]
    NotASave,
    #[error("the save is truncated")]
    Truncated,
    #[error("the save's version ({0}/{1}) is newer than game 1.2's (14/58), the newest known")]
    Newer(u32, u32),
    #[error(
        "the save's version ({0}/{1}) is older than game 1.0's (13/46); save it again in the game"
    )]
    Older(u32, u32),
    #[error("the save's body inflates past the limit of {} GiB", MAX_BODY >> 30)]
    TooLarge,
    #[error("the save is damaged: {0}")]
    Damaged(&'static str),
    #[error(transparent)]
    Full(#[from] Full),
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::UnexpectedEof { Self::Truncated } else { Self::Io(error) }
    }
}

type Result<T> = std::result::Result<T, Error>;

/// Reads a whole save.
pub async fn read(file: impl Read + Seek, progress: &Progress, budget: &Budget) -> Result<Factory> {
    let (version, body) = container::inflate(file, progress, budget).await?;
    read_body(&body, version, progress, budget).await
}

/// Reads the inflated body of a save of some version.
pub async fn read_body(
    body: &[u8],
    version: u32,
    progress: &Progress,
    budget: &Budget,
) -> Result<Factory> {
    levels::Reader { builder: Default::default(), progress, budget }.body(body, version).await
}
