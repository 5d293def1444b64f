//! The input method.

use core::hint::cold_path;
use core::{fmt, iter, mem};

use crate::jamo;
use crate::layout::{Key, Keymap};
use crate::rules::{self, EFFECTS, ROWS, Rules};
use crate::text::{LANES, Lanes};
use crate::{Layout, Text};

/// Variations on the rules of composition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    /// Jamo typed out of order still make a syllable: ㅏ ㄱ gives 가.
    pub auto_reorder: bool,
    /// A repeated consonant doubles: ㄱ ㄱ gives ㄲ. In Sebeolsik it always does.
    pub double_by_repeat: bool,
    /// Consonants with no vowel join: ㄱ ㅅ gives ㄳ.
    pub bare_clusters: bool,
}

impl Settings {
    /// The defaults: bare clusters for Dubeolsik, and nothing else.
    pub const fn of(layout: Layout) -> Self {
        let bare_clusters = matches!(layout, Layout::Dubeolsik);
        Self { auto_reorder: false, double_by_repeat: false, bare_clusters }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self::of(Layout::default())
    }
}

/// Turns keys into Hangeul. It holds the syllable being typed, and nothing that was committed.
#[derive(Clone, Copy)]
pub struct Composer {
    keymap: &'static Keymap,
    rules: &'static Rules,
    draft: Draft,
}

/// The syllable being typed.
#[derive(Clone, Copy)]
struct Draft {
    /// Its keystrokes, the newest in the lowest byte. There are six at most.
    keys: u64,
    /// Its code points.
    spelling: u64,
    /// The same, one keystroke ago.
    previous: u64,
    lanes: Lanes,
    /// The key whose jamo the next one may join.
    last: &'static Key,
    row: usize,
}

impl Draft {
    const EMPTY: Self =
        Self { keys: 0, spelling: 0, previous: 0, lanes: 0, last: &Key::NONE, row: 0 };
}

impl Composer {
    /// A composer with the layout's [default settings](Settings::of).
    pub const fn new(layout: Layout) -> Self {
        Self::with_settings(layout, Settings::of(layout))
    }

    /// A composer with other settings.
    pub const fn with_settings(layout: Layout, settings: Settings) -> Self {
        Self { keymap: layout.keymap(), rules: rules::rules(layout, settings), draft: Draft::EMPTY }
    }

    /// Presses a key and returns the text that it commits.
    ///
    /// `key` is the character on US QWERTY, with Shift applied but not Caps Lock. A key with no
    /// jamo commits the pending text and then its own symbol. NUL has no symbol.
    #[inline]
    pub fn press(&mut self, key: char) -> Text {
        let draft = &mut self.draft;
        let Some(pressed) = self.keymap.keys.get(key as usize) else {
            let letter = mem::replace(draft, Draft::EMPTY).spelling;
            return Text::new(letter, key.into());
        };
        let last = draft.last;
        let join = last.joins[usize::from(pressed.jamo) % jamo::TABLE];
        let rule = self.rules[pressed.class as usize][usize::from(join & 3)][draft.row % ROWS];
        let effect = &EFFECTS[usize::from(rule.effect) % EFFECTS.len()];

        let committed = draft.spelling & effect.commit | draft.previous & u64::from(effect.carry);
        draft.lanes = draft.lanes & effect.keep
            | pressed.lanes & effect.place
            | LANES[usize::from(join >> 2)] & effect.join
            | last.lanes & u64::from(effect.carry);
        draft.keys = (draft.keys << 8 | key as u64) & effect.keys;
        draft.previous = draft.spelling;
        draft.spelling = effect.reading.of(draft.lanes);
        (draft.last, draft.row) = (pressed, rule.next.into());
        if effect.prepends {
            cold_path();
            draft.last = last;
        }
        Text::new(committed, pressed.symbol.into())
    }

    /// Undoes one keystroke of the pending text.
    ///
    /// Returns false if nothing was pending. The caller then erases one code point of its own text.
    #[inline]
    pub fn backspace(&mut self) -> bool {
        let (keys, count) = (self.draft.keys, self.pending_keystrokes());
        self.draft = Draft::EMPTY;
        for age in (1..count).rev() {
            let _nothing = self.press(char::from((keys >> (8 * age)) as u8));
        }
        count > 0
    }

    /// The text in composition, to be drawn at the caret.
    #[inline]
    pub fn pending(&self) -> Text {
        Text::new(self.draft.spelling, 0)
    }

    /// How many Backspaces erase the pending text.
    #[inline]
    pub fn pending_keystrokes(&self) -> usize {
        (u64::BITS - self.draft.keys.leading_zeros()).div_ceil(8) as usize
    }

    /// Commits the pending text and returns it. Call it when the caret moves or the focus leaves.
    #[inline]
    pub fn flush(&mut self) -> Text {
        let pending = self.pending();
        self.draft = Draft::EMPTY;
        pending
    }

    /// Presses every key, then flushes.
    pub fn type_keys(mut self, keys: impl IntoIterator<Item = char>) -> impl Iterator<Item = char> {
        keys.into_iter().chain(iter::once('\0')).flat_map(move |key| self.press(key))
    }
}

impl Default for Composer {
    fn default() -> Self {
        Self::new(Layout::default())
    }
}

impl fmt::Debug for Composer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Composer").field("pending", &self.pending()).finish_non_exhaustive()
    }
}
