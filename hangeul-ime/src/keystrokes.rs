//! From text back to keys.

use crate::jamo::{self, FINALS, FIRST_VOWEL, INITIALS, Slot};
use crate::syllable::{FINAL_BASE, INITIAL_BASE, VOWEL_BASE};
use crate::{Composer, Layout, Syllable, compose, is_hangeul};

impl Layout {
    /// The keys that type `text` in Hangeul mode. A character that no key types stays as it is.
    ///
    /// Typing them gives `text` again unless it has Latin letters, or lone jamo that would join
    /// their neighbours.
    pub fn keystrokes(self, text: &str) -> impl Iterator<Item = char> + Clone {
        compose(text).flat_map(move |letter| self.keys_of_letter(letter))
    }

    /// What was meant by text typed in the wrong mode.
    ///
    /// Text with any Hangeul becomes the keys that typed it. Other text is typed in Hangeul mode.
    /// Where two keys give the same text it takes the plainer: no Shift, and in Sebeolsik an
    /// initial for a lone consonant.
    pub fn repair(self, text: &str) -> impl Iterator<Item = char> {
        let (hangeul, latin) = if compose(text).any(is_hangeul) { (text, "") } else { ("", text) };
        self.keystrokes(hangeul).chain(Composer::new(self).type_keys(latin.chars()))
    }

    fn keys_of_letter(self, letter: char) -> impl Iterator<Item = char> + Clone {
        const NONE: [Option<char>; 2] = [None; 2];
        let number = |base| (u32::from(letter) - base) as usize;
        let alone = |slot, jamo| [self.keys_of_jamo(slot, jamo), NONE, NONE];
        let keys = match (Syllable::from_char(letter), letter) {
            (Some(syllable), _) => [
                self.keys_of_jamo(Slot::Initial, syllable.initial()),
                self.keys_of_jamo(Slot::Vowel, syllable.vowel()),
                syllable.final_consonant().map_or(NONE, |c| self.keys_of_jamo(Slot::Final, c)),
            ],
            (_, 'ㅏ'..='ㅣ') => alone(Slot::Vowel, letter),
            (_, 'ㄱ'..='ㅎ') if INITIALS.contains(&letter) => alone(Slot::Initial, letter),
            (_, 'ㄱ'..='ㅎ') => alone(Slot::Final, letter),
            // What is left of an incomplete Sebeolsik syllable.
            (_, '\u{1100}'..='\u{1112}') => alone(Slot::Initial, INITIALS[number(INITIAL_BASE)]),
            (_, '\u{115f}' | '\u{1160}') => [NONE; 3],
            (_, '\u{1161}'..='\u{1175}') => {
                alone(Slot::Vowel, jamo::to_char(FIRST_VOWEL + number(VOWEL_BASE) as u8))
            }
            (_, '\u{11a8}'..='\u{11c2}') => alone(Slot::Final, FINALS[number(FINAL_BASE + 1)]),
            _ => [[Some(self.key_of_symbol(letter)), None], NONE, NONE],
        };
        keys.into_iter().flatten().flatten()
    }

    fn keys_of_jamo(self, slot: Slot, jamo: char) -> [Option<char>; 2] {
        let key = |jamo| {
            let key = self.keymap().key_of[slot as usize][usize::from(jamo::from_char(jamo))];
            (key != 0).then_some(char::from(key))
        };
        match key(jamo) {
            None => jamo::split(jamo).map_or([None; 2], |parts| parts.map(key)),
            own => [own, None],
        }
    }

    fn key_of_symbol(self, symbol: char) -> char {
        let keys = &self.keymap().keys;
        let on_own_key = keys.get(symbol as usize).is_some_and(|key| key.symbol == symbol as u16);
        // Beyond ASCII, the layouts have only punctuation.
        if on_own_key || self == Self::Dubeolsik || symbol > '※' {
            return symbol;
        }
        let moved = keys.iter().position(|key| u32::from(key.symbol) == u32::from(symbol));
        moved.map_or(symbol, |key| char::from(key as u8))
    }
}
