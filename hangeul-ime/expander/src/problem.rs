//! What can be wrong with a config or match file.

use std::fmt::{self, Display};
use std::path::Path;
use std::sync::Arc;

/// A line of a file. It prints as `file:line`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    /// As it was given, or found through imports.
    pub file: Arc<Path>,
    /// From 1. Zero stands for the whole file.
    pub line: usize,
}

impl Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.line {
            0 => write!(f, "{}", self.file.display()),
            line => write!(f, "{}:{line}", self.file.display()),
        }
    }
}

/// Something to tell the author of a file.
#[derive(Clone, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[error("{place}: {kind}")]
pub struct Problem {
    /// Where it is.
    pub place: Place,
    /// What it is.
    pub kind: ProblemKind,
}

/// The cause of a [`Problem`].
#[derive(Clone, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[non_exhaustive]
pub enum ProblemKind {
    /// The file is rejected: bad syntax, a value of the wrong type, or past a limit.
    #[error("{0}")]
    Invalid(String),
    /// A file is skipped.
    #[error("cannot read {}: {cause}", file.display())]
    Unreadable {
        /// The file.
        file: Arc<Path>,
        /// What the system said.
        cause: String,
    },
    /// A key is ignored.
    #[error("unknown key `{key}` is ignored{}", closest.map_or(String::new(), |key| format!("; did you mean `{key}`?")))]
    UnknownKey {
        /// As written.
        key: String,
        /// The key that it probably misspells.
        closest: Option<&'static str>,
    },
    /// A match or one of its triggers is left out, for this reason.
    #[error("skipped: {0}")]
    Skipped(String),
    /// Another trigger always fires first.
    #[error("trigger {trigger:?} can never fire: {winner:?} at {winner_place} fires first")]
    Shadowed {
        /// The trigger that loses.
        trigger: String,
        /// The trigger that fires.
        winner: String,
        /// Where that one is.
        winner_place: Place,
    },
    /// The input method composes the trigger's keys into something else.
    #[error("trigger {trigger:?} can never fire: its keys give {composed:?}")]
    Untypeable {
        /// As written.
        trigger: String,
        /// What typing it gives.
        composed: String,
    },
}

impl Problem {
    /// Whether a whole file could not be used. Other problems are warnings.
    pub fn is_error(&self) -> bool {
        matches!(self.kind, ProblemKind::Invalid(_) | ProblemKind::Unreadable { .. })
    }

    pub(crate) fn new(file: &Arc<Path>, line: usize, kind: ProblemKind) -> Self {
        Self { place: Place { file: file.clone(), line }, kind }
    }
}
