//! What the platforms report of the keyboard and the mouse.

use jogak_expander::{Hotkey, Key};

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Modifiers {
    pub(crate) ctrl: bool,
    pub(crate) shift: bool,
    pub(crate) alt: bool,
    pub(crate) win: bool,
}

/// A key press or a click. It has no `Debug`, so that it cannot end up in a log.
#[derive(Clone, Copy)]
pub(crate) struct Stroke {
    pub(crate) effect: Effect,
    pub(crate) chord: Option<Hotkey>,
    /// False if it was held back during an edit, and the focused program has yet to get it.
    pub(crate) landed: bool,
    /// The platform's key code and modifiers, to press it again.
    pub(crate) native: [u32; 2],
}

/// What a stroke does to the text at the caret.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Effect {
    /// Types a character. An input method looks at the key's place instead, given as on QWERTY.
    Char {
        typed: char,
        qwerty: Option<char>,
    },
    Backspace,
    SwitchMode,
    Commit,
    Reset,
    Nothing,
}

impl Stroke {
    pub(crate) const RESET: Self =
        Self { effect: Effect::Reset, chord: None, landed: true, native: [0; 2] };
}

impl Modifiers {
    pub(crate) fn with(self, key: Key) -> Hotkey {
        let Self { ctrl, shift, alt, win } = self;
        Hotkey { ctrl, shift, alt, win, key }
    }
}

impl Effect {
    /// `typed` is the key's character in the current layout, and `scan_code` its place.
    pub(crate) fn of(
        key: Option<Key>,
        typed: Option<char>,
        scan_code: u32,
        modifiers: Modifiers,
    ) -> Self {
        use Key::*;
        match (key, typed) {
            _ if modifiers.ctrl || modifiers.alt || modifiers.win => Self::Reset,
            (Some(Backspace), _) => Self::Backspace,
            (Some(PrintScreen), _) => Self::Nothing,
            // Shift+Insert pastes, and Shift+Tab leaves the field.
            (Some(Insert | Tab), _) if modifiers.shift => Self::Reset,
            (
                Some(CapsLock | NumLock | ScrollLock | Esc | Pause | Insert | PageUp | PageDown),
                _,
            ) => Self::Commit,
            (Some(Enter | NumEnter), _) => Self::Char { typed: '\n', qwerty: None },
            (Some(Tab), _) => Self::Char { typed: '\t', qwerty: None },
            (_, Some(typed)) if !typed.is_control() => {
                let place = (scan_code, modifiers.shift);
                let qwerty = qwerty_keys().find(|key| key.1 == place).map(|key| key.0);
                Self::Char { typed, qwerty }
            }
            _ => Self::Reset,
        }
    }
}

/// Each character of US QWERTY, with its PC scan code and whether it needs Shift.
fn qwerty_keys() -> impl Iterator<Item = (char, (u32, bool))> {
    const ROWS: [(u32, &str, &str); 4] = [
        (0x02, "1234567890-=", "!@#$%^&*()_+"),
        (0x10, "qwertyuiop[]", "QWERTYUIOP{}"),
        (0x1e, "asdfghjkl;'`", "ASDFGHJKL:\"~"),
        (0x2b, "\\zxcvbnm,./", "|ZXCVBNM<>?"),
    ];
    let rows = ROWS.into_iter().flat_map(|(at, low, high)| [(at, low, false), (at, high, true)]);
    rows.flat_map(|(first, keys, shift)| keys.chars().zip((first..).map(move |code| (code, shift))))
}

/// The scan code of a QWERTY character, and whether it needs Shift.
pub(crate) fn qwerty_place(key: char) -> Option<(u32, bool)> {
    qwerty_keys().find(|entry| entry.0 == key).map(|entry| entry.1)
}
