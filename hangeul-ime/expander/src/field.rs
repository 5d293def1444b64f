//! A simulated text field, for trying matches without a desktop.

use std::fmt;

use jogak_hangeul_ime::Composer;
use unicode_segmentation::UnicodeSegmentation;

use crate::{Action, Expander, Input, Layout};

/// A text field with an input method, empty and in English mode at first.
///
/// It prints with `[ ]` round the letter in composition, `⏎` for a line break, and `‸` at the caret
/// unless that is at the end.
#[derive(Clone, Debug)]
pub struct Field {
    before_caret: String,
    after_caret: String,
    composer: Composer,
    hangeul_mode: bool,
}

impl Field {
    /// An empty field.
    pub fn new(layout: Layout) -> Self {
        let (before_caret, after_caret) = Default::default();
        Self { before_caret, after_caret, composer: Composer::new(layout), hangeul_mode: false }
    }

    /// Presses a QWERTY key, and returns what to tell an [`Expander`].
    ///
    /// `⇄` is Han/Yeong, `␣` Space, `⌫` Backspace, `⇥` End and `⏎` Enter.
    pub fn press(&mut self, key: char) -> Input {
        match key {
            '⇄' => {
                self.insert("");
                self.hangeul_mode ^= true;
                Input::Commit
            }
            '⌫' | '\u{8}' => {
                if !self.composer.backspace() {
                    self.before_caret.pop();
                }
                Input::Backspace
            }
            '⇥' => {
                let end = self.after_caret.find('\n').unwrap_or(self.after_caret.len());
                let passed = String::from_iter(self.after_caret.drain(..end));
                self.insert(&passed);
                Input::Reset
            }
            '␣' => self.press(' '),
            '⏎' => self.press('\n'),
            _ if self.hangeul_mode => {
                self.before_caret.extend(self.composer.press(key));
                Input::Hangeul(key)
            }
            _ => {
                self.before_caret.push(key);
                Input::Char(key)
            }
        }
    }

    /// Makes one step of an edit. An image shows as `<image PATH>`, a command as `<command LINE>`.
    pub fn apply(&mut self, action: &Action) {
        match action {
            Action::Erase(count) => (0..*count).for_each(|_| _ = self.press('⌫')),
            Action::Text(text) => self.insert(text),
            Action::Compose(keys) => {
                self.hangeul_mode = true;
                keys.chars().for_each(|key| _ = self.press(key));
            }
            Action::Left(count) => {
                self.insert("");
                let passed = self.before_caret.grapheme_indices(true).rev().take(*count).last();
                let caret = passed.map_or(self.before_caret.len(), |(start, _)| start);
                self.after_caret.insert_str(0, &self.before_caret.split_off(caret));
            }
            Action::Image(path) => self.insert(&format!("<image {}>", path.display())),
            Action::Command(line) => self.insert(&format!("<command {line}>")),
        }
    }

    /// Presses each key, and makes the edits that `expander` asks for.
    pub fn type_keys(&mut self, expander: &mut Expander, keys: &str) {
        for key in keys.chars() {
            expander.input(self.press(key)).iter().for_each(|action| self.apply(action));
        }
    }

    fn insert(&mut self, text: &str) {
        self.before_caret.extend(self.composer.flush());
        self.before_caret.push_str(text);
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.before_caret.replace('\n', "⏎"))?;
        if !self.composer.pending().is_empty() {
            write!(f, "[{}]", self.composer.pending())?;
        }
        if !self.after_caret.is_empty() {
            write!(f, "‸{}", self.after_caret.replace('\n', "⏎"))?;
        }
        Ok(())
    }
}
