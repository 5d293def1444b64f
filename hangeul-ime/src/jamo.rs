//! The 51 modern jamo, and how they join. The orders are those of the Unicode Standard, 3.12.

/// A jamo's place in the Compatibility Jamo block: ㄱ is 1 and ㅣ is 51. Zero is no jamo.
pub(crate) type Jamo = u8;

pub(crate) const BEFORE_FIRST: u32 = 'ㄱ' as u32 - 1;
pub(crate) const FIRST_VOWEL: Jamo = from_char('ㅏ');
/// The length of a table that is indexed by [`Jamo`].
pub(crate) const TABLE: usize = 64;

pub(crate) const fn from_char(c: char) -> Jamo {
    if matches!(c, 'ㄱ'..='ㅣ') { (c as u32 - BEFORE_FIRST) as Jamo } else { 0 }
}

pub(crate) const fn to_char(jamo: Jamo) -> char {
    char::from_u32(BEFORE_FIRST + jamo as u32).expect("this block has no surrogates")
}

/// The characters of a string of `N` characters from the Basic Multilingual Plane, at compile time.
pub(crate) const fn chars<const N: usize>(text: &str) -> [char; N] {
    let (mut rest, mut chars, mut count) = (text.as_bytes(), ['\0'; N], 0);
    while let [first, ..] = *rest {
        let length = if first.is_ascii() { 1 } else { first.leading_ones() as usize };
        let (mut code, mut index) = ((first & (0xff >> length)) as u32, 1);
        while index < length {
            code = code << 6 | (rest[index] & 0x3f) as u32;
            index += 1;
        }
        chars[count] = char::from_u32(code).expect("a str holds only characters");
        (rest, count) = (rest.split_at(length).1, count + 1);
    }
    assert!(count == N);
    chars
}

pub(crate) const INITIALS: [char; 19] = chars("ㄱㄲㄴㄷㄸㄹㅁㅂㅃㅅㅆㅇㅈㅉㅊㅋㅌㅍㅎ");
pub(crate) const FINALS: [char; 27] =
    chars("ㄱㄲㄳㄴㄵㄶㄷㄹㄺㄻㄼㄽㄾㄿㅀㅁㅂㅄㅅㅆㅇㅈㅊㅋㅌㅍㅎ");

/// Each jamo's number among the initials, from 1. Zero if it is no initial.
pub(crate) const INITIAL_NUMBER: [u8; TABLE] = numbers(&INITIALS);
/// Each jamo's number among the finals, from 1. Zero if it is no final.
pub(crate) const FINAL_NUMBER: [u8; TABLE] = numbers(&FINALS);

const fn numbers(list: &[char]) -> [u8; TABLE] {
    let (mut numbers, mut index) = ([0; TABLE], 0);
    while index < list.len() {
        numbers[from_char(list[index]) as usize] = index as u8 + 1;
        index += 1;
    }
    numbers
}

/// Two jamo, and what they make together.
pub(crate) const PAIRS: [[char; 3]; 23] = [
    ['ㄱ', 'ㄱ', 'ㄲ'],
    ['ㄷ', 'ㄷ', 'ㄸ'],
    ['ㅂ', 'ㅂ', 'ㅃ'],
    ['ㅅ', 'ㅅ', 'ㅆ'],
    ['ㅈ', 'ㅈ', 'ㅉ'],
    ['ㄱ', 'ㅅ', 'ㄳ'],
    ['ㄴ', 'ㅈ', 'ㄵ'],
    ['ㄴ', 'ㅎ', 'ㄶ'],
    ['ㄹ', 'ㄱ', 'ㄺ'],
    ['ㄹ', 'ㅁ', 'ㄻ'],
    ['ㄹ', 'ㅂ', 'ㄼ'],
    ['ㄹ', 'ㅅ', 'ㄽ'],
    ['ㄹ', 'ㅌ', 'ㄾ'],
    ['ㄹ', 'ㅍ', 'ㄿ'],
    ['ㄹ', 'ㅎ', 'ㅀ'],
    ['ㅂ', 'ㅅ', 'ㅄ'],
    ['ㅗ', 'ㅏ', 'ㅘ'],
    ['ㅗ', 'ㅐ', 'ㅙ'],
    ['ㅗ', 'ㅣ', 'ㅚ'],
    ['ㅜ', 'ㅓ', 'ㅝ'],
    ['ㅜ', 'ㅔ', 'ㅞ'],
    ['ㅜ', 'ㅣ', 'ㅟ'],
    ['ㅡ', 'ㅣ', 'ㅢ'],
];

/// The two jamo that make this one.
pub(crate) fn split(joined: char) -> Option<[char; 2]> {
    PAIRS.iter().find(|pair| pair[2] == joined).map(|&[first, second, _]| [first, second])
}

/// The three places in a syllable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Slot {
    Initial,
    Vowel,
    Final,
}
