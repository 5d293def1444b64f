use std::any::Any;
use std::path::PathBuf;
use std::{fmt, io};

/// Any error of a hook.
pub type Cause = Box<dyn std::error::Error + Send + Sync>;

/// Why new code is not running. The code and the state that were there before go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Cargo failed. This holds what it printed.
    #[error("the build failed:\n{0}")]
    Build(String),
    /// A source that the host is built from has been edited.
    #[error("{} has changed, and the host is built from it; undo that, or restart", .0.display())]
    SharedSource(PathBuf),
    /// A file could not be read or copied, or a program not started.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file or program.
        path: PathBuf,
        /// The system's reason.
        cause: io::Error,
    },
    /// The file is cut short, still being written, or not a library made with [`export!`](crate::export).
    #[error("{} cannot be loaded: {reason}", path.display())]
    Damaged {
        /// The library.
        path: PathBuf,
        /// What is wrong with it.
        reason: String,
    },
    /// The library has another compiler, interface or shared type than the host.
    #[error("{} does not fit this host: {reason}", path.display())]
    Mismatch {
        /// The library.
        path: PathBuf,
        /// What differs.
        reason: String,
    },
    /// The state could not be made, saved, or loaded as its new type.
    #[error("the state cannot be carried over: {0}")]
    State(#[from] jogak_serialize::Error),
    /// A hook of [`Hot::reload_with`](crate::Hot::reload_with) failed.
    #[error("the host's data cannot be carried over: {0}")]
    Hook(Cause),
    /// The named component has changed, which a world that holds the old one would not survive.
    #[error("the component `{0}` has changed; use `reload_with` to carry the world over")]
    NeedsHooks(String),
    /// The library panicked while it was loaded, or while its state was saved or made.
    #[error("the library {0}")]
    Panic(#[from] Panic),
    /// The newest code panicked in a call, and the code before it runs again.
    #[error("the code before it runs again, since the new code {0}")]
    RolledBack(Panic),
    /// The sources or the library cannot be watched.
    #[cfg(feature = "reload")]
    #[error(transparent)]
    Watch(#[from] jogak_watch::Error),
}

/// A panic that was caught on the side where it began.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Panic(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    message: String,
    location: Option<String>,
}

impl Panic {
    pub(crate) fn new(payload: Box<dyn Any + Send>, location: Option<String>) -> Self {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let message = text.or(payload.downcast_ref().copied()).unwrap_or("no message").into();
        payload.downcast().map_or(Self(Box::new(Details { message, location })), |raised| *raised)
    }

    /// What `panic!` was given.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// `file:line:column`, if the panic began in a dynamic library.
    pub fn location(&self) -> Option<&str> {
        self.0.location.as_deref()
    }
}

impl fmt::Display for Panic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.location() {
            Some(location) => write!(f, "panicked at {location}: {}", self.message()),
            None => write!(f, "panicked: {}", self.message()),
        }
    }
}
