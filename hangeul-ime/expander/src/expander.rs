//! From keys to the edits that expand a trigger.

use std::path::PathBuf;
use std::sync::Arc;
use std::{fmt, mem};

use jogak_hangeul_ime::{Composer, is_hangeul};
use unicode_segmentation::UnicodeSegmentation;

use crate::file::Content;
use crate::matcher::{Hit, Matcher};
use crate::replacement::Replacement;
use crate::set::Timing;
use crate::{Input, MatchSet};

/// One step of an edit at the caret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    /// Press Backspace this many times.
    Erase(usize),
    /// Insert this as committed text. A line feed is the Enter key.
    Text(String),
    /// Press these keys in Hangeul mode, switching to it if need be. They stay in composition.
    Compose(String),
    /// Press Left this many times.
    Left(usize),
    /// Paste this image.
    Image(PathBuf),
    /// Run this in the shell and insert its output. It is the file's text, with nothing typed in it.
    Command(String),
}

/// Watches what is typed, and says how to expand it.
///
/// It remembers only the last few letters, and its `Debug` output shows none of them.
#[derive(Clone)]
pub struct Expander {
    set: Arc<MatchSet>,
    matcher: Matcher,
    /// The input method as it was when the last match fired.
    composer_at_hit: Composer,
    /// How to take back the last expansion, if the last input made one.
    undo: Option<Undo>,
}

#[derive(Clone)]
struct Undo {
    /// Backspaces, besides the user's own.
    erase: usize,
    typed: String,
}

impl Expander {
    /// Starts with nothing typed.
    pub fn new(set: impl Into<Arc<MatchSet>>) -> Self {
        let set = set.into();
        let matcher = Matcher::new(&set);
        Self { composer_at_hit: matcher.composer, matcher, set, undo: None }
    }

    /// Switches to other matches. Partial matches are dropped; the letter in composition is kept.
    pub fn use_matches(&mut self, set: &Arc<MatchSet>) {
        if Arc::ptr_eq(set, &self.set) {
            return;
        }
        if set.layout != self.set.layout {
            self.matcher = Matcher::new(set);
        }
        self.matcher.restart(None);
        (self.set, self.undo) = (set.clone(), None);
    }

    /// Follows an input that has reached the field, and returns the edit to make, if any.
    ///
    /// The edit's own keys must not be reported back.
    #[inline]
    pub fn input(&mut self, input: Input) -> Vec<Action> {
        if self.undo.is_some()
            && let (Some(undo), Input::Backspace) = (self.undo.take(), input)
        {
            return self.take_back(undo);
        }
        match self.matcher.input(&self.set, input) {
            Some(hit) => self.fire(hit),
            None => Vec::new(),
        }
    }

    /// Widens the last edit so that it first erases `late`: inputs that reached the field before the
    /// edit could be made. The caller then makes the edit, and types and reports them again.
    ///
    /// Returns false if they cannot be taken back, as with Enter or a click. The edit is then void,
    /// and the expander is reset.
    pub fn widen(&mut self, edit: &mut [Action], late: impl IntoIterator<Item = Input>) -> bool {
        let Some(Action::Erase(erase)) = edit.first_mut() else { return false };
        let mut composer = self.composer_at_hit;
        let mut committed = erase.saturating_sub(composer.pending_keystrokes());
        for input in late {
            match input {
                Input::Hangeul(key) => committed += composer.press(key).into_iter().count(),
                Input::Char(c) if !c.is_control() => {
                    committed += composer.flush().into_iter().count() + 1;
                }
                Input::Backspace if composer.backspace() => {}
                Input::Backspace if committed > 0 => committed -= 1,
                _ => {
                    self.input(Input::Reset);
                    return false;
                }
            }
        }
        *erase = committed + composer.pending_keystrokes();
        true
    }

    #[cold]
    fn take_back(&mut self, Undo { erase, typed }: Undo) -> Vec<Action> {
        self.composer_at_hit = self.matcher.composer;
        self.composer_at_hit.backspace();
        self.matcher.composer.flush();
        self.matcher.restart(typed.chars().next_back());
        vec![Action::Erase(erase), Action::Text(typed)]
    }

    #[cold]
    fn fire(&mut self, hit: Hit) -> Vec<Action> {
        self.composer_at_hit = self.matcher.composer;
        let mut edit = Vec::new();
        // A syllable that had begun may be a whole trigger itself.
        if self.expand(hit, &mut edit)
            && let Some(second) = self.matcher.check_pending(&self.set)
        {
            self.expand(second, &mut edit);
        }
        edit
    }

    /// Returns whether a syllable that followed the trigger is still in composition.
    fn expand(&mut self, hit: Hit, edit: &mut Vec<Action>) -> bool {
        let (set, composer) = (&*self.set, &mut self.matcher.composer);
        let rule = &set.rules[hit.rule as usize];
        let entry = set.match_of(rule);
        let committed = hit.typed.chars().chain(hit.after.chars()).count();
        let erase = committed - usize::from(hit.in_composition) + composer.pending_keystrokes();
        edit.push(Action::Erase(erase));
        let pending = composer.flush();
        let mut composing = if hit.in_composition { String::new() } else { pending.to_string() };

        let Replacement { before: mut text, after: past_caret } = match &entry.content {
            Content::Text(text) => Replacement::new(set, rule, text, &hit.typed),
            Content::Image(path) => insert(edit, Action::Image(path.clone())),
            Content::Command(line) => insert(edit, Action::Command(line.clone())),
        };
        let begun = !composing.is_empty();
        let mut left = 0;
        let mut before_caret = text.chars().next_back();
        match past_caret {
            Some(mut rest) if !rest.is_empty() || !hit.after.is_empty() || begun => {
                // Moving the caret would commit the syllable, so it goes in as text.
                rest.extend([hit.after.as_str(), &mem::take(&mut composing)]);
                left = rest.graphemes(true).count();
                text += &rest;
            }
            _ if !hit.after.is_empty() || begun => {
                text += &hit.after;
                before_caret = text.chars().next_back();
            }
            _ => {
                let keeps = |&last: &char| is_hangeul(last) && set.letters_of(rule) != [last];
                if entry.options.keep_composite
                    && rule.timing == Timing::AtOnce
                    && before_caret.as_ref().is_some_and(keeps)
                {
                    composing.extend(text.pop());
                    before_caret = text.chars().next_back();
                }
            }
        }

        let keys = String::from_iter(set.layout.keystrokes(&composing));
        for key in keys.chars() {
            composer.press(key);
        }
        // Fields disagree on how much of a cluster one Backspace erases.
        let undoable = set.undo
            && matches!(entry.content, Content::Text(_))
            && (left == 0 && !begun)
            && text.graphemes(true).count() == text.chars().count();
        let erase = (text.chars().count() + keys.len()).checked_sub(1).filter(|_| undoable);
        self.undo = erase.map(|erase| Undo { erase, typed: hit.typed + &hit.after });
        self.matcher.restart(before_caret);

        edit.extend((!text.is_empty()).then_some(Action::Text(text)));
        edit.extend((!keys.is_empty()).then_some(Action::Compose(keys)));
        edit.extend((left > 0).then_some(Action::Left(left)));
        begun && left == 0
    }
}

/// Adds content that is not text, which leaves no text to type.
fn insert(edit: &mut Vec<Action>, content: Action) -> Replacement {
    edit.push(content);
    Replacement { before: String::new(), after: None }
}

impl fmt::Debug for Expander {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Expander").finish_non_exhaustive()
    }
}
