//! The few characters that one key can produce.

use core::fmt::{self, Write};
use core::mem;

use crate::jamo::{BEFORE_FIRST, FINAL_NUMBER, FIRST_VOWEL, INITIAL_NUMBER, Slot, TABLE};
use crate::syllable::{
    FINAL_BASE, FIRST_SYLLABLE, INITIAL_BASE, PER_INITIAL, PER_VOWEL, VOWEL_BASE,
};

/// At most one letter, then at most one symbol. Iterate over it, or print it.
///
/// The letter is one character, unless it is a Sebeolsik final with only an initial or only a
/// vowel. Unicode has no syllable for that, so it is three conjoining jamo, one of them a filler.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Text {
    /// Code points of 16 bits, the first lowest.
    letter: u64,
    /// A code point, or zero.
    symbol: u32,
}

impl Text {
    #[inline]
    pub(crate) fn new(letter: u64, symbol: u32) -> Self {
        Self { letter, symbol }
    }

    /// Whether there are no characters.
    #[inline]
    pub fn is_empty(self) -> bool {
        self == Self::default()
    }

    /// The character, if there is exactly one.
    #[inline]
    pub fn as_char(self) -> Option<char> {
        let mut chars = self.into_iter();
        chars.next().filter(|_| chars.0.is_empty())
    }
}

/// The characters of a [`Text`].
#[derive(Clone, Debug)]
pub struct Chars(Text);

impl Iterator for Chars {
    type Item = char;

    #[inline]
    fn next(&mut self) -> Option<char> {
        let Text { letter, symbol } = &mut self.0;
        let code = if *letter == 0 { mem::take(symbol) } else { u32::from(*letter as u16) };
        *letter >>= 16;
        char::from_u32(code).filter(|&c| c != '\0')
    }
}

impl IntoIterator for Text {
    type Item = char;
    type IntoIter = Chars;

    #[inline]
    fn into_iter(self) -> Chars {
        Chars(self)
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.into_iter().try_for_each(|c| f.write_char(c))
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "\"{self}\"")
    }
}

impl PartialEq<&str> for Text {
    fn eq(&self, other: &&str) -> bool {
        self.into_iter().eq(other.chars())
    }
}

/// A syllable in four lanes of 16 bits. The first three number the jamo in each [`Slot`] from 1, and
/// the last is the code point of the newest jamo standing alone.
pub(crate) type Lanes = u64;

pub(crate) const LONE_LANE: Lanes = 0xffff << 48;

pub(crate) const fn lane(slot: Slot) -> Lanes {
    0xffff << (16 * slot as u32)
}

/// Each jamo, in every lane where it can stand.
pub(crate) static LANES: [Lanes; TABLE] = {
    let (mut lanes, mut jamo) = ([0; TABLE], 1);
    while jamo < TABLE {
        let vowel = (jamo as u64 + 1).saturating_sub(FIRST_VOWEL as u64);
        let (last, lone) = (FINAL_NUMBER[jamo] as u64, BEFORE_FIRST as u64 + jamo as u64);
        lanes[jamo] = INITIAL_NUMBER[jamo] as u64 | vowel << 16 | last << 32 | lone << 48;
        jamo += 1;
    }
    lanes
};

/// Turns [`Lanes`] into code points with the same three steps, whatever kind of letter they make.
#[derive(Clone, Copy)]
// So that the effect around it fits a cache line.
#[repr(Rust, packed)]
pub(crate) struct Reading {
    factor: u64,
    shift: u8,
    offset: u64,
}

impl Reading {
    /// The last lane as it is.
    pub(crate) const LONE_JAMO: Self = Self { factor: 1, shift: 48, offset: 0 };
    /// The product gathers the weighted sum of the first three lanes in the last.
    pub(crate) const SYLLABLE: Self = Self {
        factor: (PER_INITIAL as u64) << 48 | (PER_VOWEL as u64) << 32 | 1 << 16,
        shift: 48,
        offset: (FIRST_SYLLABLE - PER_INITIAL - PER_VOWEL) as u64,
    };
    pub(crate) const WITHOUT_VOWEL: Self = Self::conjoining(INITIAL_BASE - 1, 0x1160);
    pub(crate) const WITHOUT_INITIAL: Self = Self::conjoining(0x115f, VOWEL_BASE - 1);

    /// Three conjoining jamo. The empty lane gets a filler.
    const fn conjoining(initial: u32, vowel: u32) -> Self {
        let offset = initial as u64 | (vowel as u64) << 16 | (FINAL_BASE as u64) << 32;
        Self { factor: 1 << 16, shift: 16, offset }
    }

    #[inline]
    pub(crate) fn of(self, lanes: Lanes) -> u64 {
        lanes.wrapping_mul(self.factor).wrapping_shr(self.shift.into()) + self.offset
    }
}
