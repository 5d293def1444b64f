//! Which jamo is on which key.

use crate::jamo::{self, FINAL_NUMBER, FIRST_VOWEL, Jamo, Slot, chars};
use crate::rules::{Class, JOINS};
use crate::text::{LANES, Lanes};

/// An arrangement of jamo on the keyboard. A key is named by the character it has on US QWERTY.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Layout {
    /// The national standard, KS X 5002: one set of consonants and one of vowels.
    #[default]
    Dubeolsik,
    /// Initials, vowels and finals on keys of their own, with every ASCII symbol.
    Sebeolsik390,
    /// Three sets, with a key for every final.
    SebeolsikFinal,
}

/// What a key types: a jamo, or else a symbol.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Key {
    pub(crate) class: Class,
    pub(crate) jamo: Jamo,
    /// Zero for a jamo.
    pub(crate) symbol: u16,
    /// The jamo's entries in [`LANES`] and [`JOINS`].
    pub(crate) lanes: Lanes,
    pub(crate) joins: &'static [u8; jamo::TABLE],
}

impl Key {
    pub(crate) const NONE: Self = Self::jamo(Class::Symbol, 0);

    const fn jamo(class: Class, jamo: Jamo) -> Self {
        Self { class, jamo, symbol: 0, lanes: LANES[jamo as usize], joins: &JOINS[jamo as usize] }
    }

    const fn symbol(symbol: u16) -> Self {
        Self { symbol, ..Self::NONE }
    }
}

pub(crate) struct Keymap {
    /// Indexed by ASCII code.
    pub(crate) keys: [Key; 128],
    /// The key of each jamo in each [`Slot`], or zero.
    pub(crate) key_of: [[u8; jamo::TABLE]; 3],
}

impl Keymap {
    /// Every key types its own character.
    const QWERTY: Self = {
        let (mut keys, mut key) = ([Key::NONE; 128], 0);
        while key < keys.len() {
            keys[key] = Key::symbol(key as u16);
            key += 1;
        }
        Self { keys, key_of: [[0; jamo::TABLE]; 3] }
    };

    /// Puts each legend on its key. Of two keys for one jamo, text is typed with the first.
    const fn with<const N: usize>(mut self, slot: Slot, keys: &[u8; N], legends: &str) -> Self {
        let (legends, mut index) = (chars::<N>(legends), 0);
        while index < N {
            let (key, jamo) = (keys[index], jamo::from_char(legends[index]));
            let class = match slot {
                Slot::Initial if FINAL_NUMBER[jamo as usize] == 0 => Class::NeverFinal,
                Slot::Initial => Class::Initial,
                Slot::Vowel => Class::Vowel,
                Slot::Final => Class::Final,
            };
            assert!(jamo != 0 && (jamo >= FIRST_VOWEL) == matches!(slot, Slot::Vowel));
            self.keys[key as usize] = Key::jamo(class, jamo);
            if self.key_of[slot as usize][jamo as usize] == 0 {
                self.key_of[slot as usize][jamo as usize] = key;
            }
            index += 1;
        }
        self
    }

    const fn with_symbols<const N: usize>(mut self, keys: &[u8; N], legends: &str) -> Self {
        let (legends, mut index) = (chars::<N>(legends), 0);
        while index < N {
            self.keys[keys[index] as usize] = Key::symbol(legends[index] as u16);
            index += 1;
        }
        self
    }
}

static DUBEOLSIK: Keymap = {
    let mut map = Keymap::QWERTY
        .with(Slot::Initial, b"qwertasdfgzxcv", "ㅂㅈㄷㄱㅅㅁㄴㅇㄹㅎㅋㅌㅊㅍ")
        .with(Slot::Initial, b"QWERTASDFGZXCV", "ㅃㅉㄸㄲㅆㅁㄴㅇㄹㅎㅋㅌㅊㅍ")
        .with(Slot::Vowel, b"yuiophjklbnm", "ㅛㅕㅑㅐㅔㅗㅓㅏㅣㅠㅜㅡ")
        .with(Slot::Vowel, b"YUIOPHJKLBNM", "ㅛㅕㅑㅒㅖㅗㅓㅏㅣㅠㅜㅡ");
    map.key_of[Slot::Final as usize] = map.key_of[Slot::Initial as usize];
    map
};

/// The unshifted keys, which both Sebeolsik layouts share.
const SEBEOLSIK: Keymap = Keymap::QWERTY
    .with(Slot::Initial, b"0yuiophjkl;'nm", "ㅋㄹㄷㅁㅊㅍㄴㅇㄱㅈㅂㅌㅅㅎ")
    .with(Slot::Vowel, b"45678ertdfgcvb9/", "ㅛㅠㅑㅖㅢㅕㅐㅓㅣㅏㅡㅔㅗㅜㅜㅗ")
    .with(Slot::Final, b"123qwaszx", "ㅎㅆㅂㅅㄹㅇㄴㅁㄱ");

static SEBEOLSIK_390: Keymap = SEBEOLSIK
    .with(Slot::Vowel, b"R", "ㅒ")
    .with(Slot::Final, b"!QWEASDFZXCV", "ㅈㅍㅌㅋㄷㄶㄺㄲㅊㅄㄻㅀ")
    .with_symbols(b"TYUIOPGHJKLBNM<>", ";<789>/'456!0123");

static SEBEOLSIK_FINAL: Keymap = SEBEOLSIK
    .with(Slot::Vowel, b"G", "ㅒ")
    .with(Slot::Final, b"!@#$%QWERTASDFZXCV", "ㄲㄺㅈㄿㄾㅍㅌㄵㅀㄽㄷㄶㄼㄻㅊㅄㅋㄳ")
    .with_symbols(b"`-=[]\\~^&*()_", "*)>(<:※=“”'~;")
    .with_symbols(b"YUIOP{}|HJKL:\"BNM<>?", "56789%/\\01234·?-\",.!");

impl Layout {
    pub(crate) const fn keymap(self) -> &'static Keymap {
        match self {
            Self::Dubeolsik => &DUBEOLSIK,
            Self::Sebeolsik390 => &SEBEOLSIK_390,
            Self::SebeolsikFinal => &SEBEOLSIK_FINAL,
        }
    }
}
