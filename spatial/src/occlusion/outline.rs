//! Turns a convex outline into coverage masks, sixteen rows at a time.

use fearless_simd::{f32x16, i32x16, prelude::*, u32x16};

use super::depth::{TILE_HEIGHT, TILE_WIDTH, lanes, span_mask, tiles};
use crate::bounds::Extent;
use crate::simd::Real;

/// One side of an outline. Row `y` keeps the pixels from `y * slope + left` to `y * slope + right`,
/// and one of those two is infinite.
#[derive(Clone, Copy)]
pub(super) struct Side<R = f32> {
    pub slope: R,
    pub left: R,
    pub right: R,
}

impl<R: Real> Side<R> {
    /// Keeps the pixels for which `a * x + b * y + c >= 0` throughout a square around their middle,
    /// which reaches `inset` each way. If `inset` is negative, anywhere in that square is enough.
    #[inline(always)]
    pub(super) fn new([a, b, c]: [R; 3], inset: f32) -> Self {
        let c = c + (a + b) * 0.5 - (a.abs() + b.abs()) * inset;
        // A level side is tilted by far less than the margin, so that it crosses every row.
        let run = a.abs().raise_to(b.abs() * 1e-6).raise_to(a.constant(1e-36));
        let is_left = a.constant(0.0).at_most(a);
        let scale = R::choose(is_left, a.constant(-1.0), a.constant(1.0)) / run;
        Self {
            slope: b * scale,
            left: R::choose(is_left, c * scale, a.constant(f32::NEG_INFINITY)),
            right: R::choose(is_left, a.constant(f32::INFINITY), c * scale),
        }
    }
}

/// The pixels within a rectangle and within some sides.
pub(super) struct Outline<'a> {
    pub sides: &'a [Side],
    /// From `DepthBuffer::pixels`.
    pub pixels: Extent<2>,
}

/// The part of an outline in one row of tiles.
pub(super) struct Band<S: Simd> {
    start: i32x16<S>,
    end: i32x16<S>,
}

impl Outline<'_> {
    /// The rows of tiles that it may touch.
    #[inline(always)]
    pub(super) fn rows(&self) -> std::ops::Range<usize> {
        let [_, rows] = tiles(&self.pixels);
        rows
    }

    #[cfg_attr(not(test), inline(always))]
    pub(super) fn band<S: Simd>(&self, simd: S, row: usize) -> Band<S> {
        let y: f32x16<S> = (lanes(simd) + (row * TILE_HEIGHT) as i32).to_float();
        let first = f32x16::splat(simd, self.pixels.min[0].floor());
        let last = f32x16::splat(simd, self.pixels.max[0]);
        let (mut left, mut right) = (first, last);
        for side in self.sides {
            left = left.max(y.mul_add(side.slope, side.left));
            right = right.min(y.mul_add(side.slope, side.right));
        }
        let (left, right) = (left.ceil(), right.floor());
        let in_rows = y.simd_ge(self.pixels.min[1].floor()) & y.simd_le(self.pixels.max[1]);
        let covered = in_rows & left.simd_le(right);
        Band {
            start: covered.select(left.to_int(), i32x16::splat(simd, i32::MAX)),
            end: covered.select(right.to_int::<i32x16<S>>() + 1, i32x16::splat(simd, 0)),
        }
    }
}

impl<S: Simd> Band<S> {
    /// The columns of tiles that it touches.
    #[inline(always)]
    pub(super) fn columns(&self) -> std::ops::Range<usize> {
        let (start, end) = (self.start.reduce_min() as usize, self.end.reduce_max() as usize);
        start / TILE_WIDTH..end.div_ceil(TILE_WIDTH)
    }

    #[inline(always)]
    pub(super) fn mask(&self, column: usize) -> u32x16<S> {
        span_mask(self.start, self.end, column)
    }
}
