//! Following keys through the input method and the trigger tree.

use jogak_hangeul_ime::{Composer, Text};

use crate::MatchSet;
use crate::set::{Timing, fold, is_separator};
use crate::tree::NodeId;

/// Letters kept beyond those that a trigger can need, so that the record is trimmed only now and then.
const SLACK: usize = 64;

/// What a key or a click does to the text at the caret.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// A character that bypasses composition. Enter is `'\n'`.
    Char(char),
    /// A key in Hangeul mode, named as for [`Composer::press`].
    Hangeul(char),
    /// Backspace.
    Backspace,
    /// Commits the letter in composition: Han/Yeong, Esc, the lock keys, Page Up and so on.
    Commit,
    /// The caret may have moved: a click, an arrow, a shortcut. Everything is forgotten.
    Reset,
}

/// A trigger that fired.
pub(crate) struct Hit {
    pub(crate) rule: u32,
    /// The trigger in the case in which it was typed.
    pub(crate) typed: String,
    /// The characters that came after it.
    pub(crate) after: String,
    /// Whether its last letter is the one in composition.
    pub(crate) in_composition: bool,
}

#[derive(Clone, Copy)]
struct Letter {
    typed: char,
    /// No trigger can start here any more: too many wrong letters followed.
    lost: bool,
}

#[derive(Clone)]
pub(crate) struct Matcher {
    pub(crate) composer: Composer,
    /// The last few committed letters.
    record: Vec<Letter>,
    /// The nodes that tails of the record lead to, the longest tail first.
    partials: Vec<NodeId>,
}

impl Matcher {
    pub(crate) fn new(set: &MatchSet) -> Self {
        Self { composer: Composer::new(set.layout), record: Vec::new(), partials: Vec::new() }
    }

    /// Drops the partial matches. `before` is the character left of the caret, if it is known.
    pub(crate) fn restart(&mut self, before: Option<char>) {
        self.partials.clear();
        self.record.clear();
        self.record.extend(before.map(|typed| Letter { typed, lost: true }));
    }

    /// After a hit, the caller must [`restart`](Self::restart).
    #[inline]
    pub(crate) fn input(&mut self, set: &MatchSet, input: Input) -> Option<Hit> {
        let (committed, typed): (Text, _) = match input {
            Input::Hangeul(key) => (self.composer.press(key), None),
            Input::Char(c) => (self.composer.flush(), Some(if c == '\r' { '\n' } else { c })),
            Input::Commit => (self.composer.flush(), None),
            Input::Backspace => {
                if !self.composer.backspace() {
                    self.erase(set);
                }
                (Text::default(), None)
            }
            Input::Reset => {
                self.composer.flush();
                self.restart(None);
                return None;
            }
        };
        let mut letters = committed.into_iter().chain(typed);
        while let Some(letter) = letters.next() {
            if let Some(mut hit) = self.commit(set, letter) {
                hit.after.extend(letters);
                return Some(hit);
            }
        }
        self.check_pending(set)
    }

    /// Looks for a trigger that ends in the letter in composition.
    #[inline]
    pub(crate) fn check_pending(&self, set: &MatchSet) -> Option<Hit> {
        let letter = self.composer.pending().as_char()?;
        let longer = self.partials.iter().rev().filter_map(|&node| set.tree.child(node, letter));
        let mut nodes = set.tree.start(letter).into_iter().chain(longer);
        let rule = nodes.find_map(|node| self.rule_at(set, node, 1, |t| t == Timing::AtOnce))?;
        let mut typed = self.tail(length(set, rule) - 1);
        typed.push(letter);
        Some(Hit { rule, typed, after: String::new(), in_composition: true })
    }

    #[inline]
    fn commit(&mut self, set: &MatchSet, letter: char) -> Option<Hit> {
        let word = if is_separator(letter) {
            self.shortest(set, |timing| timing == Timing::OnSeparator)
        } else {
            None
        };
        let word = word.map(|rule| self.hit(set, rule, letter.into()));

        let needed = set.tree.depth + set.max_wrong_letters + 1;
        if self.record.len() > needed + SLACK {
            self.record.drain(..self.record.len() - needed);
        }
        self.record.push(Letter { typed: letter, lost: false });
        let letter = fold(letter);
        self.partials
            .retain_mut(|node| set.tree.child(*node, letter).map(|to| *node = to).is_some());
        self.partials.extend(set.tree.start(letter));

        // A word's separator counts towards its length, but it wins a tie.
        let wins =
            |&rule: &u32| word.as_ref().is_none_or(|w| length(set, rule) <= length(set, w.rule));
        match self.shortest(set, |timing| timing != Timing::OnSeparator).filter(wins) {
            Some(rule) => Some(self.hit(set, rule, String::new())),
            None => word,
        }
    }

    #[cold]
    fn hit(&self, set: &MatchSet, rule: u32, after: String) -> Hit {
        Hit { rule, typed: self.tail(length(set, rule)), after, in_composition: false }
    }

    #[inline]
    fn shortest(&self, set: &MatchSet, due: impl Fn(Timing) -> bool + Copy) -> Option<u32> {
        self.partials.iter().rev().find_map(|&node| self.rule_at(set, node, 0, due))
    }

    /// The first rule of a node whose conditions hold. Its last `pending` letters are not recorded.
    #[inline]
    fn rule_at(
        &self,
        set: &MatchSet,
        node: NodeId,
        pending: usize,
        due: impl Fn(Timing) -> bool,
    ) -> Option<u32> {
        set.tree.rules(node).iter().copied().find(|&index| {
            let rule = &set.rules[index as usize];
            let trigger = set.letters_of(rule);
            let (before, typed) = self.record.split_at(self.record.len() + pending - trigger.len());
            due(rule.timing)
                && typed.iter().zip(&trigger[..rule.exact]).all(|(a, &b)| a.typed == b)
                && (!rule.left_word || before.last().is_none_or(|last| is_separator(last.typed)))
        })
    }

    fn tail(&self, count: usize) -> String {
        self.record[self.record.len() - count..].iter().map(|letter| letter.typed).collect()
    }

    /// Erases a committed letter. Backspaces are rare, so the partial matches are worked out again
    /// here and not kept for every letter.
    fn erase(&mut self, set: &MatchSet) {
        let end = self.record.len();
        self.partials.clear();
        for start in 0..end {
            let (mut node, mut matched, mut resumed) = (None, 0, None);
            for letter in self.record[start..].iter().map(|letter| fold(letter.typed)) {
                node = node.map_or_else(|| set.tree.start(letter), |at| set.tree.child(at, letter));
                if node.is_none() {
                    break;
                }
                matched += 1;
                if start + matched + 1 == end {
                    resumed = node;
                }
            }
            let first = &mut self.record[start];
            first.lost |= end - start - matched > set.max_wrong_letters;
            self.partials.extend(resumed.filter(|_| !first.lost));
        }
        self.record.pop();
    }
}

fn length(set: &MatchSet, rule: u32) -> usize {
    set.letters_of(&set.rules[rule as usize]).len()
}
