//! The text of a replacement: its case, and its caret.

use crate::MatchSet;
use crate::set::{Rule, is_cased, is_separator};

/// A replacement, divided at its caret.
pub(crate) struct Replacement {
    pub(crate) before: String,
    /// `None` if there is no placeholder.
    pub(crate) after: Option<String>,
}

impl Replacement {
    pub(crate) fn new(set: &MatchSet, rule: &Rule, text: &str, typed: &str) -> Self {
        let mark = set.cursor_placeholder.as_str();
        let (before, after) = match text.split_once(mark).filter(|_| !mark.is_empty()) {
            Some((before, after)) => (before, Some(after)),
            None => (text, None),
        };
        let options = set.match_of(rule).options;
        let follows_case = options.propagate_case
            && !options.case_sensitive
            && set.written(rule).contains(is_cased);
        let mut upper = typed.chars().filter(|&c| is_cased(c)).map(char::is_uppercase);
        let mut raise = match upper.next() {
            Some(true) if follows_case && upper.all(|upper| upper) => Raise::All,
            Some(true) if follows_case => Raise::Next,
            _ => Raise::None,
        };
        let again = options.capitalize_words && raise == Raise::Next;
        let mut recase = |text: &str| {
            let mut raised = String::with_capacity(text.len());
            for c in text.chars() {
                match raise {
                    Raise::None => raised.push(c),
                    Raise::Next | Raise::All => raised.extend(c.to_uppercase()),
                }
                if raise == Raise::Next && is_cased(c) {
                    raise = Raise::None;
                } else if again && is_separator(c) {
                    raise = Raise::Next;
                }
            }
            raised
        };
        Self { before: recase(before), after: after.map(recase) }
    }
}

/// Which cased letters become upper case.
#[derive(Clone, Copy, PartialEq)]
enum Raise {
    None,
    Next,
    All,
}
