//! Errors on their way from Python to Rust, and from Rust to Python.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use jogak_reflect::ErrorKind;
use pyo3::exceptions::{PyAttributeError, PyRuntimeError, PyTypeError, PyValueError};
use pyo3::prelude::*;

/// Why scripts did not load or run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Python raised an exception.
    #[error("{0}")]
    Raised(Box<Exception>),
    /// The time budget ran out, and the script was stopped here.
    #[error("{0}")]
    Timeout(Box<Exception>),
    /// A [`Module`](crate::Module) has a name that Python cannot use, or one name twice.
    #[error("cannot bind `{name}`: {cause}")]
    Binding {
        /// As it was given.
        name: String,
        /// What is wrong with it.
        cause: &'static str,
    },
    /// A script or its folder could not be read.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// The system's reason.
        cause: std::io::Error,
    },
    /// The thread that keeps the time budget did not start.
    #[error("cannot start a thread: {0}")]
    Thread(std::io::Error),
    /// The folder cannot be watched.
    #[error(transparent)]
    Watch(#[from] jogak_watch::Error),
}

impl Error {
    /// The exception, if the error came from Python.
    pub fn exception(&self) -> Option<&Exception> {
        match self {
            Self::Raised(exception) | Self::Timeout(exception) => Some(exception),
            _ => None,
        }
    }
}

/// A Python exception. It prints as `file:line: Kind: message`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Exception {
    /// Its class, such as `NameError`.
    pub kind: String,
    /// Its text.
    pub message: String,
    /// The innermost file and line that belong to a script.
    pub place: Option<(String, u32)>,
    /// All that Python would print, causes included.
    pub traceback: String,
}

impl fmt::Display for Exception {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some((file, line)) = &self.place {
            write!(f, "{file}:{line}: ")?;
        }
        write!(f, "{}: {}", self.kind, self.message)
    }
}

/// The exception that Python's own objects would raise in the same case.
pub(crate) fn raise(error: jogak_reflect::Error) -> PyErr {
    let text = error.to_string();
    match error.kind() {
        ErrorKind::Mismatch { .. } | ErrorKind::NoDefault(_) => PyTypeError::new_err(text),
        ErrorKind::UnknownName { what: "field", .. } | ErrorKind::ReadOnly => {
            PyAttributeError::new_err(text)
        }
        _ => PyValueError::new_err(text),
    }
}

/// Turns a panic into a `RuntimeError`. pyo3's own `PanicException` escapes `except Exception`, and
/// resumes the panic when it comes back to Rust.
#[inline]
pub(crate) fn guarded<R>(work: impl FnOnce() -> PyResult<R>) -> PyResult<R> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or(payload.downcast_ref().copied()).unwrap_or("no message");
        Err(PyRuntimeError::new_err(format!("Rust panicked: {text}")))
    })
}
