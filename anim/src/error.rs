use std::io;
use std::path::PathBuf;

/// Why a call was refused. Output buffers and players are unchanged after an error.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A number is NaN, infinite or out of range.
    #[error("{what} must be {expected}, but is {found}")]
    Number {
        /// The argument or field.
        what: &'static str,
        /// The values it may take.
        expected: &'static str,
        /// The value it had.
        found: f64,
    },
    /// A slice has the wrong length.
    #[error("expected {expected} {what}, but found {found}")]
    Length {
        /// What the slice holds.
        what: &'static str,
        /// The length needed.
        expected: usize,
        /// The length given.
        found: usize,
    },
    /// An index is past the end of what it refers to.
    #[error("there is no {what} {index}: there are only {count}")]
    Index {
        /// What the index refers to.
        what: &'static str,
        /// The index given.
        index: usize,
        /// How many there are.
        count: usize,
    },
    /// There are too few or too many of something.
    #[error("there must be {least} to {most} {what}, but there are {found}")]
    Count {
        /// What was counted.
        what: &'static str,
        /// The lower limit.
        least: usize,
        /// The upper limit.
        most: usize,
        /// The number given.
        found: usize,
    },
    /// A joint is its own ancestor.
    #[error("joint {joint} is its own ancestor")]
    CyclicSkeleton {
        /// A joint on the cycle.
        joint: usize,
    },
    /// A clip, pose, mask or scratch buffer was made for another skeleton.
    #[error("{0} was made for another skeleton")]
    OtherSkeleton(String),
    /// Differences and whole poses were blended together, or one stood in for the other.
    #[error("an additive clip or pose can only be blended with other additive ones, or layered")]
    Additive,
    /// The joints given to two-bone IK are not one below the other.
    #[error("joint {joint} does not descend from joint {ancestor}")]
    NotAChain {
        /// The lower joint.
        joint: usize,
        /// The joint that should be above it.
        ancestor: usize,
    },
    /// A clip's description is at fault.
    #[error("clip {clip:?}: {problem}")]
    Clip {
        /// The clip's name.
        clip: String,
        /// What is wrong, and in which channel.
        problem: String,
    },
    /// A state machine's description is at fault.
    #[error("{place}: {problem}")]
    Machine {
        /// The state, transition, mask or parameter, by name.
        place: String,
        /// What is wrong with it.
        problem: String,
    },
    /// A player or parameter belongs to another machine, or a saved player is damaged.
    #[error("the player or parameter does not fit this state machine")]
    OtherMachine,
    /// A file, or one that it refers to, could not be read.
    #[error("cannot read {}: {cause}", path.display())]
    Io {
        /// The file that failed.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// A file cannot be read as what it should be.
    #[error("{format}: {problem}")]
    Format {
        /// The kind of file.
        format: &'static str,
        /// What is wrong and where, after the file's name if it was opened here.
        problem: String,
    },
}

#[cfg(any(feature = "gltf", feature = "unreal"))]
impl Error {
    pub(crate) fn in_file(self, path: &std::path::Path) -> Self {
        let Self::Format { format, problem } = self else { return self };
        Self::Format { format, problem: format!("{}: {problem}", path.display()) }
    }
}

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

#[inline]
pub(crate) fn require(
    holds: bool,
    what: &'static str,
    expected: &'static str,
    found: impl Into<f64>,
) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Number { what, expected, found: found.into() }) }
}

#[inline]
pub(crate) fn finite(what: &'static str, values: &[f32]) -> Result<()> {
    values.iter().try_for_each(|&value| require(value.is_finite(), what, "finite", value))
}

#[inline]
pub(crate) fn non_negative(what: &'static str, value: f32) -> Result<()> {
    require((0.0..f32::INFINITY).contains(&value), what, "finite and at least 0", value)
}

#[inline]
pub(crate) fn fraction(what: &'static str, value: f32) -> Result<()> {
    require((0.0..=1.0).contains(&value), what, "from 0 to 1", value)
}

#[inline]
pub(crate) fn length(what: &'static str, expected: usize, found: usize) -> Result<()> {
    if expected == found { Ok(()) } else { Err(Error::Length { what, expected, found }) }
}

#[inline]
pub(crate) fn index(what: &'static str, index: usize, count: usize) -> Result<()> {
    if index < count { Ok(()) } else { Err(Error::Index { what, index, count }) }
}

pub(crate) fn count(what: &'static str, least: usize, most: usize, found: usize) -> Result<()> {
    let fits = (least..=most).contains(&found);
    if fits { Ok(()) } else { Err(Error::Count { what, least, most, found }) }
}
