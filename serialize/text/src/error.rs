use std::fmt::{self, Display, Write};
use std::path::{Path, PathBuf};

/// What went wrong, and where. It prints as `file:line:column: field: cause`.
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    kind: ErrorKind,
    file: Option<PathBuf>,
    offset: Option<usize>,
    position: Option<Position>,
    field: String,
}

/// A place in a text. Both numbers start at 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    /// LF, CRLF and CR each end a line.
    pub line: usize,
    /// Counted in characters.
    pub column: usize,
}

/// The cause of an [`Error`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The file could not be read, or the output not written.
    #[error("{0}")]
    Io(std::io::Error),
    /// The bytes are in another encoding, or are not text.
    #[error("this is not UTF-8 text; save the file as UTF-8")]
    NotUtf8,
    /// The input is longer than [`Reader::max_bytes`](crate::Reader::max_bytes).
    #[error("longer than the limit of {limit} bytes")]
    TooLarge {
        /// In bytes.
        limit: usize,
    },
    /// The input nests deeper than [`Reader::max_depth`](crate::Reader::max_depth).
    #[error("nested deeper than the limit of {limit} levels")]
    TooDeep {
        /// In levels.
        limit: usize,
    },
    /// The text is not JSON5.
    #[error("{0}")]
    Syntax(String),
    /// A key or variant that the type does not have.
    #[error("unknown {what} `{name}`{}", hint(name, expected))]
    UnknownName {
        /// `"field"` or `"variant"`.
        what: &'static str,
        /// As written.
        name: String,
        /// The names that the type has.
        expected: &'static [&'static str],
    },
    /// The text is JSON5, but does not fit the type.
    #[error("{0}")]
    Data(String),
}

fn hint(name: &str, expected: &[&str]) -> String {
    match crate::closest(name, expected.iter().copied()) {
        Some(closest) => format!("; did you mean `{closest}`?"),
        None if expected.is_empty() => String::new(),
        None => format!("; expected one of `{}`", expected.join("`, `")),
    }
}

impl Error {
    /// The cause.
    pub fn kind(&self) -> &ErrorKind {
        &self.0.kind
    }

    /// The file, if the text came from one.
    pub fn file(&self) -> Option<&Path> {
        self.0.file.as_deref()
    }

    /// Where in the text, unless the error is about the whole input.
    pub fn position(&self) -> Option<Position> {
        self.0.position
    }

    /// The way to the value at fault, such as `phases[1].speed`. Empty at the top level.
    pub fn field(&self) -> &str {
        self.0.field.strip_prefix('.').unwrap_or(&self.0.field)
    }

    /// Names the file, for text that the caller read itself.
    pub fn in_file(mut self, file: impl Into<PathBuf>) -> Self {
        self.0.file = Some(file.into());
        self
    }

    /// The innermost offset is the most exact, so the first one given stays.
    pub(crate) fn at(mut self, offset: usize) -> Self {
        self.0.offset.get_or_insert(offset);
        self
    }

    pub(crate) fn inside(mut self, step: fmt::Arguments) -> Self {
        // The way down to a nesting limit is as long as the limit, and tells nothing.
        if !matches!(self.0.kind, ErrorKind::TooDeep { .. }) {
            self.0.field.insert_str(0, &step.to_string());
        }
        self
    }

    /// Turns the byte offset into a line and a column.
    pub(crate) fn locate(mut self, text: &[u8]) -> Self {
        let Some(offset) = self.0.offset else { return self };
        let mut position = Position { line: 1, column: 1 };
        for (index, &byte) in text[..offset].iter().enumerate() {
            if byte == b'\n' || byte == b'\r' && text.get(index + 1) != Some(&b'\n') {
                position = Position { line: position.line + 1, column: 1 };
            } else if byte & 0xc0 != 0x80 {
                position.column += 1;
            }
        }
        self.0.position = Some(position);
        self
    }
}

impl From<ErrorKind> for Error {
    #[cold]
    fn from(kind: ErrorKind) -> Self {
        let field = String::new();
        Self(Box::new(Details { kind, file: None, offset: None, position: None, field }))
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(file) = self.file() {
            write!(f, "{}:", file.display())?;
        }
        if let Some(Position { line, column }) = self.position() {
            write!(f, "{line}:{column}:")?;
        }
        if self.file().is_some() || self.position().is_some() {
            f.write_char(' ')?;
        }
        if !self.field().is_empty() {
            write!(f, "{}: ", self.field())?;
        }
        self.kind().fmt(f)
    }
}

impl std::error::Error for Error {}

impl serde::de::Error for Error {
    fn custom<T: Display>(message: T) -> Self {
        ErrorKind::Data(message.to_string()).into()
    }

    fn invalid_type(found: serde::de::Unexpected, expected: &dyn serde::de::Expected) -> Self {
        use serde::de::Unexpected::{Map, Other, Seq, Unit};
        let found = match found {
            Unit => Other("null"),
            Seq => Other("an array"),
            Map => Other("an object"),
            other => other,
        };
        Self::custom(format_args!("expected {expected}, found {found}"))
    }

    fn invalid_value(found: serde::de::Unexpected, expected: &dyn serde::de::Expected) -> Self {
        Self::invalid_type(found, expected)
    }

    fn unknown_field(name: &str, expected: &'static [&'static str]) -> Self {
        ErrorKind::UnknownName { what: "field", name: name.into(), expected }.into()
    }

    fn unknown_variant(name: &str, expected: &'static [&'static str]) -> Self {
        ErrorKind::UnknownName { what: "variant", name: name.into(), expected }.into()
    }
}

impl serde::ser::Error for Error {
    fn custom<T: Display>(message: T) -> Self {
        ErrorKind::Data(message.to_string()).into()
    }
}
