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

/// A syllable in four lanes of 16 bits. The first three are what each [`Slot`] adds to its code point,
/// and the last is the code point of the newest jamo standing alone.
pub(crate) type Lanes = u64;

pub(crate) const LONE_LANE: Lanes = 0xffff << 48;
/// For [`read`]: multiplying by this sums the first three lanes into the last.
pub(crate) const SYLLABLE: u64 = 0x0001_0001_0001_0000;
/// For [`read`]: this leaves the last lane as it is.
pub(crate) const LONE_JAMO: u64 = 1;

pub(crate) const fn lane(slot: Slot) -> Lanes {
    0xffff << (16 * slot as u32)
}

/// Each jamo, in every lane where it can stand.
pub(crate) static LANES: [Lanes; TABLE] = {
    let (mut lanes, mut jamo) = ([0; TABLE], 1);
    while jamo < TABLE {
        let initial = FIRST_SYLLABLE + INITIAL_NUMBER[jamo].saturating_sub(1) as u32 * PER_INITIAL;
        let vowel = (jamo as u32).saturating_sub(FIRST_VOWEL as u32) * PER_VOWEL;
        let (last, lone) = (FINAL_NUMBER[jamo] as u64, BEFORE_FIRST as u64 + jamo as u64);
        lanes[jamo] = initial as u64 | (vowel as u64) << 16 | last << 32 | lone << 48;
        jamo += 1;
    }
    lanes
};

/// The code point of a syllable, or of a lone jamo.
#[inline]
pub(crate) fn read(lanes: Lanes, reading: u64) -> u64 {
    lanes.wrapping_mul(reading) >> 48
}

/// The three code points of a final with only an initial or only a vowel.
#[inline]
pub(crate) fn spell_incomplete(lanes: Lanes) -> u64 {
    const INITIAL_FILLER: u32 = 0x115f;
    const VOWEL_FILLER: u32 = 0x1160;
    let [initial, vowel, last] = [0, 16, 32].map(|shift| u32::from((lanes >> shift) as u16));
    let (initial, vowel) = if initial != 0 {
        (INITIAL_BASE + (initial - FIRST_SYLLABLE) / PER_INITIAL, VOWEL_FILLER)
    } else {
        (INITIAL_FILLER, VOWEL_BASE + vowel / PER_VOWEL)
    };
    u64::from(initial) | u64::from(vowel) << 16 | u64::from(FINAL_BASE + last) << 32
}
