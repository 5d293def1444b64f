//! Matches compiled for typing.

use std::collections::HashSet;
use std::mem;
use std::ops::Range;
use std::sync::Arc;

use jogak_hangeul_ime::{Composer, is_hangeul};

use crate::file::{Match, Options};
use crate::tree::{Branch, Tree};
use crate::{Config, Layout, MatchFile, Place, Problem, audit};

/// The matches of some files, ready for an [`Expander`](crate::Expander).
#[derive(Debug)]
pub struct MatchSet {
    pub(crate) tree: Tree,
    /// In the tree's order, so that triggers which start alike are together in memory.
    pub(crate) rules: Vec<Rule>,
    /// Every rule's trigger, end to end.
    letters: Vec<char>,
    files: Vec<Arc<MatchFile>>,
    pub(crate) layout: Layout,
    pub(crate) max_wrong_letters: usize,
    pub(crate) cursor_placeholder: String,
    pub(crate) undo: bool,
}

/// One form of one trigger.
#[derive(Clone, Debug)]
pub(crate) struct Rule {
    letters: Range<usize>,
    /// Indices of its file, of the match there, and of the trigger in that.
    pub(crate) origin: [u32; 3],
    pub(crate) timing: Timing,
    /// How many of its first letters must be typed in exactly their case.
    pub(crate) exact: usize,
    pub(crate) left_word: bool,
}

/// When a trigger fires.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Timing {
    /// As soon as its last letter shows.
    AtOnce,
    /// When its last letter is committed.
    OnCommit,
    /// When a separator follows.
    OnSeparator,
}

pub(crate) fn is_cased(c: char) -> bool {
    !is_hangeul(c) && c.to_lowercase().ne(c.to_uppercase())
}

#[inline]
pub(crate) fn is_separator(c: char) -> bool {
    !is_hangeul(c) && !c.is_alphanumeric()
}

/// The form in which the tree holds a letter.
#[inline]
pub(crate) fn fold(c: char) -> char {
    if c.is_ascii() | is_hangeul(c) {
        return c.to_ascii_lowercase();
    }
    match c.to_lowercase().next().unwrap_or(c) {
        'ς' => 'σ',
        lower => lower,
    }
}

impl MatchSet {
    /// Compiles files in load order. Also gives their warnings, and the triggers that cannot fire.
    pub fn new(
        files: impl IntoIterator<Item = impl Into<Arc<MatchFile>>>,
        config: &Config,
    ) -> (Self, Vec<Problem>) {
        let mut set = Self {
            tree: Tree::new(&[]),
            rules: Vec::new(),
            letters: Vec::new(),
            files: Vec::new(),
            layout: config.layout,
            max_wrong_letters: config.max_backspace_count.clamp(0, 1000) as usize,
            cursor_placeholder: config.cursor_placeholder.clone(),
            undo: config.undo_with_backspace,
        };
        let mut problems = Vec::new();
        for (file, file_index) in files.into_iter().map(Into::into).zip(0..) {
            for (entry, match_index) in file.matches.iter().zip(0..) {
                for ((trigger, _), index) in entry.triggers.iter().zip(0..) {
                    set.add_trigger(trigger, entry.options, [file_index, match_index, index]);
                }
            }
            problems.extend_from_slice(&file.warnings);
            set.files.push(file);
        }

        set.sort_rules();
        set.tree = set.grow_tree();
        problems.extend(audit::dead_triggers(&set));
        (set, problems)
    }

    /// Of two triggers with one spelling, a case-sensitive one comes first, or else the earlier.
    fn sort_rules(&mut self) {
        let folded =
            |index: u32| self.letters_of(&self.rules[index as usize]).iter().map(|&c| fold(c));
        // Six letters in a number settle nearly every comparison without a look at the rules.
        let start = |index| {
            let codes = folded(index).map(u128::from).chain([0; 6]).take(6);
            (codes.fold(0, |start, code| start << 21 | code), index)
        };
        let mut order = Vec::from_iter((0..self.rules.len() as u32).map(start));
        let rank = |index: u32| (self.rules[index as usize].exact == 0, index);
        order.sort_unstable_by(|&(a_start, a), &(b_start, b)| {
            a_start.cmp(&b_start).then_with(|| folded(a).cmp(folded(b)).then(rank(a).cmp(&rank(b))))
        });
        self.rules =
            order.into_iter().map(|(_, index)| self.rules[index as usize].clone()).collect();

        let unsorted = mem::take(&mut self.letters);
        self.letters.reserve_exact(unsorted.len());
        for rule in &mut self.rules {
            let place = self.letters.len()..self.letters.len() + rule.letters.len();
            self.letters.extend_from_slice(&unsorted[mem::replace(&mut rule.letters, place)]);
        }
    }

    fn grow_tree(&self) -> Tree {
        let folded = Vec::from_iter(self.letters.iter().copied().map(fold));
        let spelling = |rule: &Rule| &folded[rule.letters.clone()];
        let (mut branches, mut numbers) = (Vec::with_capacity(self.rules.len()), 0..);
        for alike in self.rules.chunk_by(|a, b| spelling(a) == spelling(b)) {
            let mut seen = HashSet::new();
            for (rule, number) in alike.iter().zip(&mut numbers) {
                // A repeat can never fire, and would make every visit to its node longer.
                let exact = &self.letters_of(rule)[..rule.exact];
                if alike.len() == 1 || seen.insert((exact, rule.timing, rule.left_word)) {
                    let blocks =
                        rule.timing != Timing::OnSeparator && rule.exact == 0 && !rule.left_word;
                    branches.push(Branch { letters: spelling(rule), rule: number, blocks });
                }
            }
        }
        Tree::new(&branches)
    }

    /// How many triggers were loaded, whether or not they can fire.
    pub fn trigger_count(&self) -> usize {
        self.files.iter().flat_map(|file| &file.matches).map(|entry| entry.triggers.len()).sum()
    }

    fn add_trigger(&mut self, trigger: &str, options: Options, origin: [u32; 3]) {
        let layout = self.layout;
        let mut add = |form: &str, timing, loose_end: usize| {
            let start = self.letters.len();
            self.letters.extend(form.chars());
            let strict = &self.letters[start..self.letters.len().saturating_sub(loose_end)];
            let exact = options.case_sensitive && strict.iter().copied().any(is_cased);
            self.rules.push(Rule {
                letters: start..self.letters.len(),
                origin,
                timing: if options.word { Timing::OnSeparator } else { timing },
                exact: if exact { strict.len() } else { 0 },
                left_word: options.left_word,
            });
        };
        if options.kor_eng_insensitive {
            let english = String::from_iter(layout.keystrokes(trigger));
            let hangeul = String::from_iter(Composer::new(layout).type_keys(english.chars()));
            if !hangeul.is_empty() {
                add(&hangeul, Timing::AtOnce, 0);
            }
            if english != hangeul {
                add(&english, Timing::AtOnce, 1);
            }
        } else if options.full_composite && trigger.ends_with(is_hangeul) {
            add(trigger, Timing::OnCommit, 0);
        } else {
            add(trigger, Timing::AtOnce, 0);
        }
    }

    pub(crate) fn letters_of(&self, rule: &Rule) -> &[char] {
        &self.letters[rule.letters.clone()]
    }

    pub(crate) fn match_of(&self, rule: &Rule) -> &Match {
        &self.files[rule.origin[0] as usize].matches[rule.origin[1] as usize]
    }

    /// The trigger as the file has it.
    pub(crate) fn written(&self, rule: &Rule) -> &str {
        &self.match_of(rule).triggers[rule.origin[2] as usize].0
    }

    pub(crate) fn place_of(&self, rule: &Rule) -> Place {
        let line = self.match_of(rule).triggers[rule.origin[2] as usize].1;
        Place { file: self.files[rule.origin[0] as usize].path.clone(), line }
    }
}

impl Default for MatchSet {
    fn default() -> Self {
        Self::new(Vec::<MatchFile>::new(), &Config::default()).0
    }
}
