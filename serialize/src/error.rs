use std::fmt::{self, Display};
use std::io;
use std::path::{Path, PathBuf};

use jogak_text::Position;

/// What went wrong, and where. It prints as `file:line:column: field: cause`.
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    kind: ErrorKind,
    file: Option<PathBuf>,
    field: String,
}

/// The cause of an [`Error`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file could not be read or written.
    #[error("{0}")]
    Io(io::Error),
    /// The bytes do not start with the format's signature.
    #[error("this is not a Jogak binary file")]
    NotBinary,
    /// A later release wrote the file.
    #[error("the file has format version {0}, and this program reads up to {max}", max = crate::VERSION)]
    UnsupportedVersion(u32),
    /// The file is not as it was written: its length or its checksum is wrong.
    #[error("the file is damaged: {0}")]
    Damaged(&'static str),
    /// The checksum is right, but the contents break the format's rules.
    #[error("the file is malformed: {0}")]
    Malformed(&'static str),
    /// One of the [`Limits`](crate::Limits) would be passed.
    #[error("this passes the limit `{limit}` of {bytes} bytes")]
    TooLarge {
        /// `"max_bytes"` or `"max_memory"`.
        limit: &'static str,
        /// Its setting.
        bytes: usize,
    },
    /// A value does not fit its type, or nests too deep.
    #[error("{0}")]
    Value(jogak_reflect::ErrorKind),
    /// JSON5 could not be read or written.
    #[error("{}", .0.kind())]
    Text(jogak_text::Error),
}

impl Error {
    /// The cause.
    pub fn kind(&self) -> &ErrorKind {
        &self.0.kind
    }

    /// The file, if the data came from one.
    pub fn file(&self) -> Option<&Path> {
        self.0.file.as_deref()
    }

    /// The line and column in a text.
    pub fn position(&self) -> Option<Position> {
        if let ErrorKind::Text(error) = self.kind() { error.position() } else { None }
    }

    /// The way to the value at fault, such as `enemies[2].health`. Empty for the root.
    pub fn field(&self) -> &str {
        self.0.field.strip_prefix('.').unwrap_or(&self.0.field)
    }

    /// Names the file, for bytes that the caller read itself.
    pub fn in_file(mut self, file: impl Into<PathBuf>) -> Self {
        self.0.file = Some(file.into());
        self
    }

    pub(crate) fn is_damage(&self) -> bool {
        matches!(self.kind(), ErrorKind::Damaged(_) | ErrorKind::NotBinary)
    }

    /// Puts steps such as `.enemies[2]` in front of the field.
    #[cold]
    pub(crate) fn inside(mut self, steps: impl Display) -> Self {
        if !matches!(self.kind(), ErrorKind::Value(jogak_reflect::ErrorKind::TooDeep)) {
            self.0.field.insert_str(0, &steps.to_string());
        }
        self
    }

    #[cold]
    pub(crate) fn at_index(self, index: usize) -> Self {
        self.inside(format_args!("[{index}]"))
    }

    #[cold]
    pub(crate) fn malformed(reason: &'static str) -> Self {
        ErrorKind::Malformed(reason).into()
    }

    #[cold]
    pub(crate) fn too_deep() -> Self {
        ErrorKind::Value(jogak_reflect::ErrorKind::TooDeep).into()
    }

    fn with_field(kind: ErrorKind, field: String) -> Self {
        let dot = if field.is_empty() || field.starts_with('[') { "" } else { "." };
        Self(Box::new(Details { kind, file: None, field: format!("{dot}{field}") }))
    }
}

impl From<ErrorKind> for Error {
    #[cold]
    fn from(kind: ErrorKind) -> Self {
        Self::with_field(kind, String::new())
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        ErrorKind::Io(error).into()
    }
}

impl From<jogak_reflect::Error> for Error {
    #[cold]
    fn from(error: jogak_reflect::Error) -> Self {
        Self::with_field(ErrorKind::Value(error.kind().clone()), error.field().into())
    }
}

impl From<jogak_text::Error> for Error {
    fn from(error: jogak_text::Error) -> Self {
        if let jogak_text::ErrorKind::Io(cause) = error.kind() {
            return io::Error::new(cause.kind(), cause.to_string()).into();
        }
        let field = error.field().into();
        Self::with_field(ErrorKind::Text(error), field)
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let file = self.file().map(|file| file.display().to_string());
        let position = self.position().map(|it| format!("{}:{}", it.line, it.column));
        let place = file.into_iter().chain(position).collect::<Vec<_>>().join(":");
        for part in [&place, self.field()].into_iter().filter(|part| !part.is_empty()) {
            write!(f, "{part}: ")?;
        }
        self.kind().fmt(f)
    }
}

impl std::error::Error for Error {}
