//! Particles whose form depends on how the word before them ends.

use crate::{Syllable, compose};

/// A particle with one form after a consonant and another after a vowel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Particle {
    /// 은 or 는.
    Topic,
    /// 이 or 가.
    Subject,
    /// 을 or 를.
    Object,
    /// 으로 or 로. The short form also follows ㄹ.
    Direction,
    /// 과 or 와.
    And,
}

enum Ending {
    Vowel,
    Rieul,
    Consonant,
}

impl Particle {
    /// The form that follows `word`.
    ///
    /// Closing punctuation is skipped, numbers are read in Sino-Korean and a lone jamo by its name.
    /// Where spelling does not tell the sound, as in Latin script, it gives both: `은(는)`.
    pub fn after(self, word: &str) -> &'static str {
        let [consonant, vowel, either] = match self {
            Self::Topic => ["은", "는", "은(는)"],
            Self::Subject => ["이", "가", "이(가)"],
            Self::Object => ["을", "를", "을(를)"],
            Self::Direction => ["으로", "로", "(으)로"],
            Self::And => ["과", "와", "과(와)"],
        };
        match ending(word) {
            None => either,
            Some(Ending::Vowel) => vowel,
            Some(Ending::Rieul) if self == Self::Direction => vowel,
            Some(Ending::Rieul | Ending::Consonant) => consonant,
        }
    }
}

fn ending(word: &str) -> Option<Ending> {
    // `%` is read 퍼센트.
    let word = word.trim_end_matches(|c: char| !c.is_alphanumeric() && c != '%');
    let last = compose(word).next_back()?;
    Some(match last {
        '0' => round_number(word),
        '1' | '7' | '8' | 'ㄹ' => Ending::Rieul,
        '3' | '6' | 'ㄱ'..='ㅎ' => Ending::Consonant,
        '2' | '4' | '5' | '9' | '%' | 'ㅏ'..='ㅣ' => Ending::Vowel,
        _ => match Syllable::from_char(last)?.final_consonant() {
            None => Ending::Vowel,
            Some('ㄹ') => Ending::Rieul,
            Some(_) => Ending::Consonant,
        },
    })
}

/// 영, 십, 백, 천, 만, 억 and 경 end in a consonant. 조, the unit of 10¹², does not.
fn round_number(word: &str) -> Ending {
    let zeros = word.chars().rev().filter(|&c| c != ',').take_while(|&c| c == '0').count();
    if (12..16).contains(&zeros) { Ending::Vowel } else { Ending::Consonant }
}
