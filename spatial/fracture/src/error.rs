use glam::Vec3;

use crate::MAX_PIECES;

/// Why a mesh cannot be broken.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An edge has a triangle on one side only, or two that face opposite ways.
    #[error("the mesh is open, or a triangle is flipped, at the edge from {from} to {to}")]
    Open {
        /// One end of the edge.
        from: Vec3,
        /// The other.
        to: Vec3,
    },
    /// The mesh is empty or flat.
    #[error("the mesh encloses no volume")]
    NoVolume,
    /// The mesh has negative volume.
    #[error("the mesh is inside out: triangles must be anticlockwise from outside")]
    InsideOut,
    /// A vertex has a position that is not finite.
    #[error("vertex {0} is not finite")]
    NotFinite(usize),
    /// An index names no vertex.
    #[error("index {index} is past the mesh's {vertices} vertices")]
    Index {
        /// The index.
        index: u32,
        /// How many vertices there are.
        vertices: usize,
    },
    /// A list of the mesh has the wrong length.
    #[error("the mesh has {found} {list}, but needs {expected}")]
    Length {
        /// Which list.
        list: &'static str,
        /// Its length.
        found: usize,
        /// The length that fits the others.
        expected: usize,
    },
    /// The pattern has no points, or more than [`MAX_PIECES`].
    #[error("the pattern has {0} points, but must have from 1 to {MAX_PIECES}")]
    Count(usize),
    /// A setting is out of its range.
    #[error("{0}")]
    Setting(&'static str),
}
