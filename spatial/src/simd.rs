//! Lets a geometric test be written once, for one box or for sixteen.

use std::ops::{Add, BitAnd, Mul, Sub};

use fearless_simd::{Level, f32x16, mask32x16, prelude::*};

/// The best instruction set of this processor. Tests can pick another.
#[inline]
pub(crate) fn level() -> Level {
    #[cfg(test)]
    if let Some(level) = crate::tests::LEVEL.get() {
        return level;
    }
    Level::new()
}

/// One `f32` or a vector of them. Nothing is fused, so that both round alike on every processor.
pub trait Real:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Add<f32, Output = Self>
    + Sub<f32, Output = Self>
    + Mul<f32, Output = Self>
{
    type Mask: Copy + BitAnd<Output = Self::Mask>;

    /// `value` in the shape of `self`.
    fn constant(self, value: f32) -> Self;
    fn at_most(self, other: Self) -> Self::Mask;
    /// The larger of the two, or `self` if `other` is NaN.
    fn raise_to(self, other: Self) -> Self;
    /// The smaller of the two, or `self` if `other` is NaN.
    fn lower_to(self, other: Self) -> Self;
}

impl Real for f32 {
    type Mask = bool;

    #[inline(always)]
    fn constant(self, value: f32) -> Self {
        value
    }

    #[inline(always)]
    fn at_most(self, other: Self) -> bool {
        self <= other
    }

    #[inline(always)]
    fn raise_to(self, other: Self) -> Self {
        if other > self { other } else { self }
    }

    #[inline(always)]
    fn lower_to(self, other: Self) -> Self {
        if other < self { other } else { self }
    }
}

impl<S: Simd> Real for f32x16<S> {
    type Mask = mask32x16<S>;

    #[inline(always)]
    fn constant(self, value: f32) -> Self {
        Self::splat(self.simd, value)
    }

    #[inline(always)]
    fn at_most(self, other: Self) -> Self::Mask {
        self.simd_le(other)
    }

    #[inline(always)]
    fn raise_to(self, other: Self) -> Self {
        other.simd_gt(self).select(other, self)
    }

    #[inline(always)]
    fn lower_to(self, other: Self) -> Self {
        other.simd_lt(self).select(other, self)
    }
}

/// The positions of a mask's set bits, lowest first.
pub(crate) struct Bits(pub u64);

impl Iterator for Bits {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        if self.0 == 0 {
            return None;
        }
        let bit = self.0.trailing_zeros();
        self.0 &= self.0 - 1;
        Some(bit as usize)
    }
}
