//! Initial-consonant search.

use core::ops::Range;

use crate::jamo::{self, INITIALS};
use crate::syllable::Letters;
use crate::{Syllable, compose};

/// The bytes of `text` where `query` first matches.
///
/// A consonant in the query matches every syllable that starts with it, so `ㅎㄱ` finds 한글. A
/// cluster stands for its two consonants, since an input method joins ㅂ ㅅ into `ㅄ`. Any other
/// character matches itself, in either ASCII case. Either text may be decomposed.
pub fn find_initials(text: &str, query: &str) -> Option<Range<usize>> {
    let offset = |letters: &Letters| text.len() - letters.0.len();
    let mut start = Letters(text);
    loop {
        let mut end = start.clone();
        if compose(query).all(|wanted| take(&mut end, wanted)) {
            return Some(offset(&start)..offset(&end));
        }
        start.next()?;
    }
}

fn take(letters: &mut Letters, wanted: char) -> bool {
    let Some(letter) = letters.next() else { return false };
    let matches = |letter: char, wanted: char| {
        letter.eq_ignore_ascii_case(&wanted)
            || Syllable::from_char(letter).is_some_and(|syllable| syllable.initial() == wanted)
    };
    matches(letter, wanted)
        || matches!(wanted, 'ㄱ'..='ㅎ')
            && !INITIALS.contains(&wanted)
            && jamo::split(wanted).is_some_and(|[first, second]| {
                matches(letter, first) && letters.next().is_some_and(|next| matches(next, second))
            })
}
