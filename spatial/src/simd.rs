//! Lets a geometric test be written once, for one box or for sixteen.
//!
//! SIMD code is only fast if it is inlined into a [`dispatch`]. The larger steps are not inlined in
//! this crate's own tests, which add the portable level: LLVM takes minutes over that in one piece.

use std::ops::{Add, BitAnd, Div, Mul, Sub};

use fearless_simd::{Level, f32x16, mask32x16, prelude::*};

/// Evaluates `$body` with `$simd` set to the best instruction set of this processor.
///
/// On x86-64 that is AVX-512, AVX2 or SSE2. `fearless_simd::dispatch!` would add a copy of every
/// kernel for SSE4.2, and one for its portable level whenever any crate in the build enables that.
macro_rules! dispatch {
    ($simd:ident => $body:expr) => {
        match $crate::simd::level() {
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::Avx512(token) => dispatch!(token, $simd => $body),
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::Avx2(token) => dispatch!(token, $simd => $body),
            #[cfg(all(target_arch = "x86_64", test))]
            fearless_simd::Level::Fallback(token) => dispatch!(token, $simd => $body),
            #[cfg(target_arch = "x86_64")]
            level => dispatch!(level.as_sse2().expect("x86-64 has SSE2"), $simd => $body),
            #[cfg(not(target_arch = "x86_64"))]
            level => fearless_simd::dispatch!(level, $simd => $body),
        }
    };
    ($token:expr, $simd:ident => $body:expr) => {{
        let $simd = $token;
        fearless_simd::Simd::vectorize($simd, #[inline(always)] || $body)
    }};
}
pub(crate) use dispatch;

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
    + Div<Output = Self>
    + Add<f32, Output = Self>
    + Sub<f32, Output = Self>
    + Mul<f32, Output = Self>
{
    type Mask: Copy + BitAnd<Output = Self::Mask>;

    /// `value` in the shape of `self`.
    fn constant(self, value: f32) -> Self;
    fn at_most(self, other: Self) -> Self::Mask;
    fn choose(mask: Self::Mask, if_set: Self, if_clear: Self) -> Self;
    fn abs(self) -> Self;
    /// The larger of the two, or `self` if they are equal or `other` is NaN.
    fn raise_to(self, other: Self) -> Self;
    /// The smaller of the two, or `self` if they are equal or `other` is NaN.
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
    fn choose(mask: bool, if_set: Self, if_clear: Self) -> Self {
        std::hint::select_unpredictable(mask, if_set, if_clear)
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self::abs(self)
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
    fn choose(mask: Self::Mask, if_set: Self, if_clear: Self) -> Self {
        mask.select(if_set, if_clear)
    }

    #[inline(always)]
    fn abs(self) -> Self {
        SimdBase::abs(self)
    }

    #[inline(always)]
    fn raise_to(self, other: Self) -> Self {
        if is_x86(self.simd) { other.max(self) } else { other.simd_gt(self).select(other, self) }
    }

    #[inline(always)]
    fn lower_to(self, other: Self) -> Self {
        if is_x86(self.simd) { other.min(self) } else { other.simd_lt(self).select(other, self) }
    }
}

/// Whether `min` and `max` are x86's, which give their second operand for NaNs and for zeros of
/// either sign. That saves a comparison.
#[inline(always)]
fn is_x86(simd: impl Simd) -> bool {
    cfg!(target_arch = "x86_64") && !simd.level().is_fallback()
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

/// Asks for `item` to be brought into the cache, on processors where that can be asked.
#[inline(always)]
#[cfg_attr(target_arch = "x86_64", expect(unsafe_code))]
pub(crate) fn prefetch<T>(item: &T) {
    let _address: *const i8 = std::ptr::from_ref(item).cast();
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has the instruction, and it changes nothing.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address);
    }
}
