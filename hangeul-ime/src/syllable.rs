//! Syllables and their jamo, by the arithmetic of the Unicode Standard, 3.12.

use core::iter;

use crate::jamo::{self, FINAL_NUMBER, FINALS, FIRST_VOWEL, INITIAL_NUMBER, INITIALS};

pub(crate) const FIRST_SYLLABLE: u32 = '가' as u32;
pub(crate) const PER_VOWEL: u32 = 28;
pub(crate) const PER_INITIAL: u32 = 21 * PER_VOWEL;
pub(crate) const INITIAL_BASE: u32 = 0x1100;
pub(crate) const VOWEL_BASE: u32 = 0x1161;
/// One before the first conjoining final, since a final's number starts at 1.
pub(crate) const FINAL_BASE: u32 = 0x11a7;

/// One of the 11,172 syllables from 가 to 힣. Its jamo are the stand-alone ones, ㄱ to ㅣ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Syllable(char);

impl Syllable {
    /// Puts jamo together. `None` if one of them cannot stand in its place.
    pub fn new(initial: char, vowel: char, final_consonant: Option<char>) -> Option<Self> {
        let index = |numbers: &[u8], c| numbers[usize::from(jamo::from_char(c))].checked_sub(1);
        let initial = index(&INITIAL_NUMBER, initial)?;
        let vowel = jamo::from_char(vowel).checked_sub(FIRST_VOWEL)?;
        let last = final_consonant.map_or(Some(0), |c| Some(index(&FINAL_NUMBER, c)? + 1))?;
        Self::from_numbers([initial, vowel, last].map(u32::from))
    }

    /// `None` if `c` is no syllable.
    pub fn from_char(c: char) -> Option<Self> {
        matches!(c, '가'..='힣').then_some(Self(c))
    }

    /// The syllable as one character.
    pub fn to_char(self) -> char {
        self.0
    }

    /// The first consonant: ㅎ in 한.
    pub fn initial(self) -> char {
        INITIALS[self.numbers()[0] as usize]
    }

    /// The vowel: ㅏ in 한.
    pub fn vowel(self) -> char {
        jamo::to_char(FIRST_VOWEL + self.numbers()[1] as u8)
    }

    /// The closing consonant or cluster: ㄴ in 한.
    pub fn final_consonant(self) -> Option<char> {
        Some(FINALS[self.numbers()[2].checked_sub(1)? as usize])
    }

    fn from_numbers([initial, vowel, last]: [u32; 3]) -> Option<Self> {
        char::from_u32(FIRST_SYLLABLE + initial * PER_INITIAL + vowel * PER_VOWEL + last).map(Self)
    }

    fn numbers(self) -> [u32; 3] {
        let index = u32::from(self.0) - FIRST_SYLLABLE;
        [index / PER_INITIAL, index % PER_INITIAL / PER_VOWEL, index % PER_VOWEL]
    }
}

/// Whether `c` is a syllable, or a stand-alone modern jamo.
#[inline]
pub fn is_hangeul(c: char) -> bool {
    matches!(c, '가'..='힣' | 'ㄱ'..='ㅣ')
}

/// Joins conjoining jamo into syllables, as NFC does. Other characters stay as they are.
pub fn compose(text: &str) -> impl DoubleEndedIterator<Item = char> + Clone {
    Letters(text)
}

/// Splits syllables into conjoining jamo, as NFD does. Other characters stay as they are.
pub fn decompose(text: &str) -> impl Iterator<Item = char> + Clone {
    text.chars().flat_map(|c| {
        let codes = match Syllable::from_char(c).map(Syllable::numbers) {
            Some([initial, vowel, last]) => [
                Some(INITIAL_BASE + initial),
                Some(VOWEL_BASE + vowel),
                (last != 0).then_some(FINAL_BASE + last),
            ],
            None => [Some(c.into()), None, None],
        };
        codes.into_iter().flatten().filter_map(char::from_u32)
    })
}

/// The composed characters of the text that remains.
#[derive(Clone)]
pub(crate) struct Letters<'a>(pub(crate) &'a str);

fn join(first: char, second: char) -> Option<char> {
    let (first_code, code) = (u32::from(first), u32::from(second));
    let numbers = match (first, second) {
        ('\u{1100}'..='\u{1112}', '\u{1161}'..='\u{1175}') => {
            [first_code - INITIAL_BASE, code - VOWEL_BASE, 0]
        }
        (_, '\u{11a8}'..='\u{11c2}') => match Syllable::from_char(first)?.numbers() {
            [initial, vowel, 0] => [initial, vowel, code - FINAL_BASE],
            _ => return None,
        },
        _ => return None,
    };
    Syllable::from_numbers(numbers).map(Syllable::to_char)
}

impl Iterator for Letters<'_> {
    type Item = char;

    #[inline]
    fn next(&mut self) -> Option<char> {
        let mut chars = self.0.chars();
        let mut letter = chars.next()?;
        self.0 = chars.as_str();
        while let Some(joined) = chars.next().and_then(|next| join(letter, next)) {
            (letter, self.0) = (joined, chars.as_str());
        }
        Some(letter)
    }
}

impl DoubleEndedIterator for Letters<'_> {
    fn next_back(&mut self) -> Option<char> {
        // The longest tail that is one letter. No letter has more than three parts.
        let starts = self.0.char_indices().rev().take(3).map(|(start, _)| start);
        let whole = |start| {
            let mut tail = Letters(&self.0[start..]);
            tail.next().filter(|_| tail.0.is_empty()).zip(Some(start))
        };
        let (letter, start) = starts.filter_map(whole).last()?;
        self.0 = &self.0[..start];
        Some(letter)
    }
}

impl iter::FusedIterator for Letters<'_> {}
