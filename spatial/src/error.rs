use std::fmt;

/// Why a call was refused. A tree or a scene is unchanged by such a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// A coordinate is NaN or infinite.
    NotFinite,
    /// A box's `min` exceeds its `max` on some axis.
    Inverted,
    /// The handle's object has been removed.
    StaleHandle,
    /// The tree already holds [`MAX_OBJECTS`](crate::MAX_OBJECTS).
    Full,
    /// A mesh's indices do not come in threes.
    IncompleteTriangle {
        /// How many there are.
        indices: usize,
    },
    /// A mesh refers to a vertex that it does not have.
    Index {
        /// The first such index.
        index: u32,
        /// How many vertices there are.
        vertices: usize,
    },
    /// A view-projection matrix has no inverse.
    SingularCamera,
    /// A perspective matrix has the other [`DepthOrder`](crate::DepthOrder) than was given.
    WrongDepthOrder,
    /// A tree breaks the named rule of its structure.
    Corrupt(&'static str),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotFinite => write!(f, "a coordinate is NaN or infinite"),
            Self::Inverted => write!(f, "the box's minimum exceeds its maximum"),
            Self::StaleHandle => write!(f, "the handle's object has been removed"),
            Self::Full => write!(f, "a tree holds at most {} objects", crate::MAX_OBJECTS),
            Self::IncompleteTriangle { indices } => {
                write!(f, "{indices} indices do not make whole triangles")
            }
            Self::Index { index, vertices } => {
                write!(f, "index {index} is out of range for {vertices} vertices")
            }
            Self::SingularCamera => write!(f, "the view-projection matrix has no inverse"),
            Self::WrongDepthOrder => write!(f, "the projection's depth runs the other way"),
            Self::Corrupt(rule) => write!(f, "the tree is damaged: expected that {rule}"),
        }
    }
}

impl std::error::Error for Error {}

/// Fails with [`Error::Corrupt`] unless `rule` holds.
pub(crate) fn ensure(holds: bool, rule: &'static str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Corrupt(rule)) }
}
