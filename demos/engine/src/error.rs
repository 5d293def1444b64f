//! What can go wrong.

use jogak_reflect::{AssetPath, Guid};

/// A result with the engine's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why the engine refused. The world is then as it was.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No actor has this GUID, perhaps because it has been deleted.
    #[error("there is no actor {0}")]
    NoActor(Guid),
    /// The handle's actor has been despawned.
    #[error("the actor is gone")]
    Gone,
    /// The edit or the file breaks a rule, which this names.
    #[error("{0}")]
    Invalid(String),
    /// An asset could not be read, or is not what it should be.
    #[error("{path}: {cause}")]
    Asset {
        /// Within the project.
        path: AssetPath,
        /// What is wrong with it.
        cause: Box<dyn std::error::Error + Send + Sync>,
    },
    /// A [`Step`](crate::Step) panicked.
    #[error("{component} panicked: {message}")]
    Panic {
        /// The component's type.
        component: String,
        /// What it said.
        message: String,
    },
    /// A value does not fit its type.
    #[error(transparent)]
    Value(#[from] jogak_reflect::Error),
    /// A file could not be read or written.
    #[error(transparent)]
    File(#[from] jogak_serialize::Error),
    /// A character could not be animated.
    #[error(transparent)]
    Animation(#[from] jogak_anim::Error),
    /// A folder could not be watched.
    #[error(transparent)]
    Watch(#[from] jogak_watch::Error),
}

impl Error {
    /// Blames an asset.
    pub fn asset(path: &str, cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Asset { path: path.into(), cause: cause.into() }
    }
}

macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err($crate::Error::Invalid(format!($($message)+)));
        }
    };
}
pub(crate) use ensure;
