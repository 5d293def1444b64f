//! Sixteen boxes side by side.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x16, mask32x16, prelude::*, u32x16};

use crate::bounds::Extent;

/// Children per node.
pub(crate) const WIDTH: usize = 16;
/// The child of an unused lane, and the parent of the root.
pub(crate) const NONE: u32 = u32::MAX;
/// The height of a node that holds objects.
pub(crate) const LEAF: usize = 1;
/// Each level multiplies the edits that it takes to grow another, so this is out of reach.
pub(crate) const MAX_HEIGHT: usize = 31;
/// The bits of a [`Child`] that number it.
pub(crate) const INDEX_BITS: u32 = 26;

/// An object or a node: its number, and above that its height. An object's height is zero.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Child(pub u32);

impl Child {
    #[inline(always)]
    pub(crate) fn new(height: usize, index: usize) -> Self {
        Self((height << INDEX_BITS | index) as u32)
    }

    #[inline(always)]
    pub(crate) fn index(self) -> usize {
        self.0 as usize % (1 << INDEX_BITS)
    }

    #[inline(always)]
    pub(crate) fn height(self) -> usize {
        self.0 as usize >> INDEX_BITS
    }

    /// Its number, if it is a node.
    #[inline(always)]
    pub(crate) fn node(self) -> Option<usize> {
        (self.height() > 0).then_some(self.index())
    }
}

/// One row of a node, and one cache line.
pub(crate) type Row = [u32; WIDTH];

/// A [`Row`] in memory that this crate owns, and so can align.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct AlignedRow(pub Row);

/// What one lane of a node holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Entry<const D: usize> {
    pub bounds: Extent<D>,
    /// For a branch, the union of the layers below it.
    pub layers: u32,
    pub child: Child,
}

impl<const D: usize> Entry<D> {
    /// It is on no layer, which is what keeps queries out of unused lanes.
    pub(crate) const UNUSED: Self = Self { bounds: Extent::EMPTY, layers: 0, child: Child(NONE) };
}

/// The children of a node are all one lower than it. Any lane may be unused.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Node<const D: usize> {
    pub min: [[f32; WIDTH]; D],
    pub max: [[f32; WIDTH]; D],
    pub layers: Row,
    pub children: Row,
}

// SAFETY: every field is an array of `f32` or `u32`, for which all zeros is a value.
#[expect(unsafe_code, reason = "the derive does not take const generics")]
unsafe impl<const D: usize> Zeroable for Node<D> {}
// SAFETY: `repr(C)` fields of one alignment leave no padding, and any bits are an `f32` or a `u32`.
#[expect(unsafe_code, reason = "the derive does not take const generics")]
unsafe impl<const D: usize> Pod for Node<D> {}

impl<const D: usize> Node<D> {
    pub(crate) const EMPTY: Self = Self {
        min: [[f32::INFINITY; WIDTH]; D],
        max: [[f32::NEG_INFINITY; WIDTH]; D],
        layers: [0; WIDTH],
        children: [NONE; WIDTH],
    };

    #[inline(always)]
    pub(crate) fn get(&self, lane: usize) -> Entry<D> {
        let mut bounds = Extent::EMPTY;
        for axis in 0..D {
            (bounds.min[axis], bounds.max[axis]) = (self.min[axis][lane], self.max[axis][lane]);
        }
        Entry { bounds, layers: self.layers[lane], child: Child(self.children[lane]) }
    }

    #[inline(always)]
    pub(crate) fn set_bounds(&mut self, lane: usize, bounds: &Extent<D>) {
        for axis in 0..D {
            (self.min[axis][lane], self.max[axis][lane]) = (bounds.min[axis], bounds.max[axis]);
        }
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, lane: usize, entry: &Entry<D>) {
        self.set_bounds(lane, &entry.bounds);
        (self.layers[lane], self.children[lane]) = (entry.layers, entry.child.0);
    }

    /// The lanes in use, with their numbers.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (usize, Entry<D>)> {
        (0..WIDTH).filter(|&lane| self.children[lane] != NONE).map(|lane| (lane, self.get(lane)))
    }

    #[inline(always)]
    pub(crate) fn boxes<S: Simd>(&self, simd: S) -> Extent<D, f32x16<S>> {
        let zeros = [f32x16::splat(simd, 0.0); D];
        let mut boxes = Extent { min: zeros, max: zeros };
        for axis in 0..D {
            boxes.min[axis] = f32x16::load_array_ref(simd, &self.min[axis]);
            boxes.max[axis] = f32x16::load_array_ref(simd, &self.max[axis]);
        }
        boxes
    }

    /// The lanes that share a layer with `layers`.
    #[inline(always)]
    pub(crate) fn on_layers<S: Simd>(&self, simd: S, layers: u32) -> mask32x16<S> {
        (u32x16::load_array_ref(simd, &self.layers) & layers).simd_ne(0)
    }

    #[inline(always)]
    pub(crate) fn unused<S: Simd>(&self, simd: S) -> mask32x16<S> {
        u32x16::load_array_ref(simd, &self.children).simd_eq(NONE)
    }

    /// The entry by which a parent refers to this node, which is `child`.
    #[cfg_attr(not(test), inline(always))]
    pub(crate) fn summary<S: Simd>(&self, simd: S, child: Child) -> Entry<D> {
        let boxes = self.boxes(simd);
        let mut entry = Entry { child, ..Entry::UNUSED };
        for axis in 0..D {
            entry.bounds.min[axis] = boxes.min[axis].reduce_min();
            entry.bounds.max[axis] = boxes.max[axis].reduce_max();
        }
        for layers in self.layers {
            entry.layers |= layers;
        }
        entry
    }
}
