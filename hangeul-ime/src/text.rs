//! The few characters that one key can produce.

use core::fmt::{self, Write};
use core::hint::{cold_path, select_unpredictable};
use core::mem;

use crate::jamo::{BEFORE_FIRST, FINAL_NUMBER, FIRST_VOWEL, INITIAL_NUMBER, TABLE};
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

/// The code points of a syllable that has a jamo in each byte: initial, vowel, final.
#[inline]
pub(crate) fn spell(slots: u32) -> u64 {
    const INITIAL_FILLER: u32 = 0x115f;
    const VOWEL_FILLER: u32 = 0x1160;
    let [initial, vowel, last, _] = slots.to_le_bytes().map(|jamo| u32::from(jamo) % TABLE as u32);
    let initial_index = u32::from(INITIAL_NUMBER[initial as usize]).wrapping_sub(1);
    let vowel_index = vowel.wrapping_sub(FIRST_VOWEL.into());
    let final_number = u32::from(FINAL_NUMBER[last as usize]);

    let partial = initial * vowel == 0;
    if select_unpredictable(partial, (initial | vowel) * last, 0) != 0 {
        cold_path();
        let initial = if initial == 0 { INITIAL_FILLER } else { INITIAL_BASE + initial_index };
        let vowel = if vowel == 0 { VOWEL_FILLER } else { VOWEL_BASE + vowel_index };
        let last = FINAL_BASE + final_number;
        return u64::from(initial) | u64::from(vowel) << 16 | u64::from(last) << 32;
    }
    let syllable = (FIRST_SYLLABLE + final_number)
        .wrapping_add(initial_index.wrapping_mul(PER_INITIAL))
        .wrapping_add(vowel_index.wrapping_mul(PER_VOWEL));
    let lone = select_unpredictable(slots == 0, 0, BEFORE_FIRST + (initial | vowel | last));
    select_unpredictable(partial, lone, syllable).into()
}
