use std::ops::Deref;
use std::sync::Arc;

use bytemuck::Pod;

/// An array of a clip: its own, or a part of a cooked file.
#[derive(Clone)]
pub(super) enum Section<T> {
    Owned(Arc<[T]>),
    /// A range of the file that was checked to hold whole, aligned items.
    #[cfg(feature = "rkyv")]
    Cooked(super::cook::Bytes, std::ops::Range<usize>),
}

impl<T: Pod> Deref for Section<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match self {
            Self::Owned(items) => items,
            #[cfg(feature = "rkyv")]
            Self::Cooked(file, range) => bytemuck::cast_slice(&(**file).as_ref()[range.clone()]),
        }
    }
}

impl<T> From<Vec<T>> for Section<T> {
    fn from(items: Vec<T>) -> Self {
        Self::Owned(items.into())
    }
}

impl<T: Pod> std::fmt::Debug for Section<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "[{} items]", self.len())
    }
}
