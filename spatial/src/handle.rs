//! Handles and layers.

use std::ops::{BitAnd, BitOr, Not};

use bytemuck::{Pod, Zeroable};

/// Names an object in the tree or scene that issued it. Once the object is removed, the handle is
/// stale for ever, even if another object takes its index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Handle {
    pub(crate) index: u32,
    pub(crate) generation: u32,
}

impl Handle {
    /// A small number that no other live object has, for indexing arrays of your own. After a bulk
    /// build, it is the object's position in the input.
    #[inline]
    pub fn index(self) -> usize {
        self.index as usize
    }
}

/// A set of up to 32 layers, one per bit. A query finds the objects that share a layer with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layers(pub u32);

impl Layers {
    /// Every layer: the default for objects and for queries.
    pub const ALL: Self = Self(u32::MAX);
    /// No layer. No query finds such an object.
    pub const NONE: Self = Self(0);
}

impl Default for Layers {
    fn default() -> Self {
        Self::ALL
    }
}

impl BitOr for Layers {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Layers {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Not for Layers {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0)
    }
}
