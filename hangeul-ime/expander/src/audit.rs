//! Finds triggers that can never fire, by typing each one.
//!
//! Comparing triggers as text would miss most Korean cases: 곡 shows on the way to 고가, and the keys
//! of ㄱㅅ give ㄳ.

use jogak_hangeul_ime::{Composer, is_hangeul};

use crate::matcher::Matcher;
use crate::set::{Rule, Timing, is_cased};
use crate::{Input, MatchSet, Problem, ProblemKind};

pub(crate) fn dead_triggers(set: &MatchSet) -> Vec<Problem> {
    let mut matcher = Matcher::new(set);
    let mut problems = Vec::new();
    for (rule, index) in set.rules.iter().zip(0..) {
        let letters = set.letters_of(rule);
        // A case-sensitive rival is dodged by typing the free letters in another case.
        let swapped = letters.iter().enumerate().map(|(at, &c)| match c {
            _ if at < rule.exact || !is_cased(c) => c,
            _ if c.is_lowercase() => c.to_uppercase().next().unwrap_or(c),
            _ => c.to_lowercase().next().unwrap_or(c),
        });
        let winner = first_to_fire(&mut matcher, set, rule, letters.iter().copied());
        let differs = || swapped.clone().ne(letters.iter().copied());
        if winner == Some(index)
            || differs() && first_to_fire(&mut matcher, set, rule, swapped) == Some(index)
        {
            continue;
        }
        let trigger = String::from_iter(letters);
        let kind = match winner.map(|winner| &set.rules[winner as usize]) {
            Some(winner) => ProblemKind::Shadowed {
                trigger,
                winner: set.written(winner).into(),
                winner_place: set.place_of(winner),
            },
            None => ProblemKind::Untypeable { composed: as_composed(set, letters), trigger },
        };
        problems.push((rule.origin, Problem { place: set.place_of(rule), kind }));
    }
    problems.sort_by_cached_key(|&(origin, _)| origin);
    problems.into_iter().map(|(_, problem)| problem).collect()
}

fn inputs(set: &MatchSet, letter: char, mut each: impl FnMut(Input)) {
    if is_hangeul(letter) {
        set.layout.keystrokes(letter.encode_utf8(&mut [0; 4])).map(Input::Hangeul).for_each(each);
    } else {
        each(Input::Char(letter));
    }
}

/// Types a trigger where it has the best chance.
fn first_to_fire(
    matcher: &mut Matcher,
    set: &MatchSet,
    rule: &Rule,
    letters: impl Iterator<Item = char>,
) -> Option<u32> {
    matcher.composer.flush();
    // After a letter, rivals that need a word boundary stay quiet.
    matcher.restart((!rule.left_word).then_some('a'));
    let mut fired = None;
    let mut press = |input| fired = fired.or_else(|| Some(matcher.input(set, input)?.rule));
    letters.for_each(|letter| inputs(set, letter, &mut press));
    match rule.timing {
        Timing::AtOnce => {}
        Timing::OnCommit => press(Input::Commit),
        // A separator that is in no trigger.
        Timing::OnSeparator => press(Input::Char(char::MAX)),
    }
    fired
}

fn as_composed(set: &MatchSet, letters: &[char]) -> String {
    let (mut composer, mut text) = (Composer::new(set.layout), String::new());
    for &letter in letters {
        inputs(set, letter, |input| match input {
            Input::Hangeul(key) => text.extend(composer.press(key)),
            _ => text.extend(composer.flush().into_iter().chain([letter])),
        });
    }
    text.extend(composer.flush());
    text
}
