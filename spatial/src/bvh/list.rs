//! A list on the stack that takes a vector at a time. Clearing its memory first would cost a small
//! query a fifth of its time.
#![expect(unsafe_code)]

use std::mem::MaybeUninit;

use fearless_simd::{mask32x16, prelude::*, u32x16};

use super::WIDTH;

#[repr(C)]
pub(super) struct List<const N: usize> {
    /// At most `N`, and the items before it are initialised.
    len: usize,
    items: [MaybeUninit<u32>; N],
}

impl<const N: usize> List<N> {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self { len: 0, items: [const { MaybeUninit::uninit() }; N] }
    }

    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub(super) fn as_slice(&self) -> &[u32] {
        // SAFETY: see `len`. It only ever grows over items that have just been written.
        unsafe { self.items.get_unchecked(..self.len).assume_init_ref() }
    }

    #[inline(always)]
    pub(super) fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    #[inline(always)]
    pub(super) fn push(&mut self, item: u32) {
        self.items[self.len].write(item);
        self.len += 1;
    }

    #[inline(always)]
    pub(super) fn swap_remove(&mut self, index: usize) -> u32 {
        let (item, last) = (self.as_slice()[index], self.as_slice()[self.len - 1]);
        self.items[index].write(last);
        self.len -= 1;
        item
    }

    /// Appends copies of `item`, at most sixteen, to reach the length `len`.
    #[inline(always)]
    pub(super) fn extend_to<S: Simd>(&mut self, simd: S, len: usize, item: u32) {
        let start = self.len;
        self.items[start..start + WIDTH].write_copy_of_slice(u32x16::splat(simd, item).as_slice());
        self.len = len.min(start + WIDTH);
    }

    /// Appends the chosen lanes, without a branch. There must be room for all sixteen.
    #[inline(always)]
    pub(super) fn push_lanes<S: Simd>(&mut self, items: u32x16<S>, chosen: mask32x16<S>) {
        let len = self.len;
        self.items[len..len + WIDTH].write_copy_of_slice(items.compress(chosen).as_slice());
        self.len = len + (chosen.to_bitmask() as u16).count_ones() as usize;
    }
}
