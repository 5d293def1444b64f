use std::fmt::{self, Display};

use crate::{Name, Range, Value};

/// What went wrong, and in which field. It prints as `field: cause`.
#[derive(Clone, Debug, PartialEq)]
pub struct Error(Box<(String, ErrorKind)>);

/// The cause of an [`Error`].
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A value cannot become the type without changing its meaning.
    #[error("expected {expected}, found {found}")]
    Mismatch {
        /// What would have fitted.
        expected: String,
        /// What was there.
        found: String,
    },
    /// Nothing has this name.
    #[error("unknown {what} `{name}`{}", closest.as_ref().map_or(String::new(), |name| format!("; did you mean `{name}`?")))]
    UnknownName {
        /// `"field"`, `"variant"`, `"type"` or `"function"`.
        what: &'static str,
        /// As given.
        name: String,
        /// A known name that is spelt much the same.
        closest: Option<String>,
    },
    /// Several registered types or functions have this name.
    #[error("`{name}` could be any of {}", candidates.join(", "))]
    Ambiguous {
        /// As given.
        name: String,
        /// With their modules.
        candidates: Vec<String>,
    },
    /// A value is missing, and its type, named here, has no default.
    #[error("no value is given and `{0}` has no default; add `#[reflect(default = ..)]`")]
    NoDefault(String),
    /// A vector, quaternion or matrix lacks this component.
    #[error("missing component `{0}`")]
    MissingComponent(Name),
    /// A field or key occurs twice.
    #[error("{0} occurs twice")]
    Duplicate(String),
    /// A path leads to an index, a key or an option that holds nothing.
    #[error("there is nothing here")]
    Absent,
    /// A number is outside its field's range.
    #[error("{value} is outside the range {range}")]
    OutOfRange {
        /// The number.
        value: f64,
        /// The field's range.
        range: Range,
    },
    /// An edit leads through a read-only field.
    #[error("this field is read-only")]
    ReadOnly,
    /// A setter, hook, adapter or function returned this error.
    #[error("{0}")]
    Refused(String),
    /// The text is not a [`Path`](crate::Path).
    #[error("`{0}` is not a path such as `items[2].name`")]
    BadPath(String),
    /// The value nests deeper than [`MAX_DEPTH`](crate::MAX_DEPTH).
    #[error("nested deeper than the limit of {} levels", crate::MAX_DEPTH)]
    TooDeep,
}

impl Error {
    /// The cause.
    pub fn kind(&self) -> &ErrorKind {
        &self.0.1
    }

    /// The way to the value at fault, such as `items[2].name`. Empty for the root.
    pub fn field(&self) -> &str {
        self.0.0.strip_prefix('.').unwrap_or(&self.0.0)
    }

    /// Puts a step of a [`Path`](crate::Path) in front of the field, as the error travels outward.
    #[cold]
    pub fn inside(mut self, step: impl Into<Value>) -> Self {
        // The way down to the nesting limit is as long as the limit, and tells nothing.
        if *self.kind() != ErrorKind::TooDeep {
            self.0.0.insert_str(0, &crate::path::step_text(&step.into()));
        }
        self
    }

    /// An [`ErrorKind::Mismatch`].
    #[cold]
    pub fn mismatch(expected: impl Display, found: impl Display) -> Self {
        ErrorKind::Mismatch { expected: expected.to_string(), found: found.to_string() }.into()
    }

    /// An [`ErrorKind::Refused`].
    #[cold]
    pub fn refused(reason: impl Display) -> Self {
        ErrorKind::Refused(reason.to_string()).into()
    }

    #[cold]
    pub(crate) fn unknown<'a>(
        what: &'static str,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let closest = jogak_text::closest(name, known).map(String::from);
        ErrorKind::UnknownName { what, name: name.into(), closest }.into()
    }

    pub(crate) fn duplicate_field(name: &Name) -> Self {
        ErrorKind::Duplicate(format!("the field `{name}`")).into()
    }
}

impl From<ErrorKind> for Error {
    #[cold]
    fn from(kind: ErrorKind) -> Self {
        Self(Box::new((String::new(), kind)))
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.field() {
            "" => self.kind().fmt(f),
            field => write!(f, "{field}: {}", self.kind()),
        }
    }
}

impl std::error::Error for Error {}

/// One level further down, unless that passes the limit.
pub(crate) fn deeper(depth: usize) -> Result<usize, Error> {
    if depth < crate::MAX_DEPTH { Ok(depth + 1) } else { Err(ErrorKind::TooDeep.into()) }
}

#[diagnostic::on_unimplemented(
    message = "a setter or hook returns `()` or `Result<(), impl Display>`, not `{Self}`"
)]
#[doc(hidden)]
pub trait Outcome {
    fn into_result(self) -> Result<(), Error>;
}

impl Outcome for () {
    fn into_result(self) -> Result<(), Error> {
        Ok(())
    }
}

impl<E: Display> Outcome for Result<(), E> {
    fn into_result(self) -> Result<(), Error> {
        self.map_err(Error::refused)
    }
}
