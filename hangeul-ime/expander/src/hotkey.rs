//! Hotkeys, and the names of keys.

use std::str::FromStr;

use serde::de::Error;
use serde::{Deserialize, Deserializer};

/// A key with the modifiers that must be held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each field is the key that it names")]
pub struct Hotkey {
    pub ctrl: bool,
    pub shift: bool,
    pub alt: bool,
    /// Windows, Super or Command.
    pub win: bool,
    pub key: Key,
}

/// A key of the US keyboard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each variant is the key that it names")]
pub enum Key {
    /// A lower-case letter, a digit, a space, or an unshifted punctuation mark.
    Char(char),
    /// F1 to F12.
    Function(u8),
    /// A digit of the keypad.
    Num(u8),
    Tab,
    Enter,
    Backspace,
    Esc,
    CapsLock,
    PrintScreen,
    ScrollLock,
    Pause,
    Insert,
    Delete,
    Home,
    End,
    PageUp,
    PageDown,
    Up,
    Down,
    Left,
    Right,
    NumDot,
    NumPlus,
    NumMinus,
    NumMultiply,
    NumDivide,
    NumEnter,
    NumLock,
}

impl FromStr for Key {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        let name = written.to_ascii_lowercase();
        Ok(match name.as_str() {
            "space" => Self::Char(' '),
            "tab" => Self::Tab,
            "enter" => Self::Enter,
            "backspace" => Self::Backspace,
            "esc" => Self::Esc,
            "caps_lock" => Self::CapsLock,
            "print_screen" => Self::PrintScreen,
            "scroll_lock" => Self::ScrollLock,
            "pause" => Self::Pause,
            "insert" => Self::Insert,
            "delete" => Self::Delete,
            "home" => Self::Home,
            "end" => Self::End,
            "page_up" => Self::PageUp,
            "page_down" => Self::PageDown,
            "up" => Self::Up,
            "down" => Self::Down,
            "left" => Self::Left,
            "right" => Self::Right,
            "num_dot" => Self::NumDot,
            "num_plus" => Self::NumPlus,
            "num_minus" => Self::NumMinus,
            "num_multiply" => Self::NumMultiply,
            "num_divide" => Self::NumDivide,
            "num_enter" => Self::NumEnter,
            "num_lock" => Self::NumLock,
            _ => match *name.as_bytes() {
                [c] if c.is_ascii_alphanumeric() || b"[]\\;',./-=`".contains(&c) => {
                    Self::Char(c.into())
                }
                [b'f', digit @ b'1'..=b'9'] => Self::Function(digit - b'0'),
                [b'f', b'1', digit @ b'0'..=b'2'] => Self::Function(10 + digit - b'0'),
                [b'n', b'u', b'm', b'_', digit @ b'0'..=b'9'] => Self::Num(digit - b'0'),
                _ => return Err(format!("no key is named `{written}`")),
            },
        })
    }
}

impl<'de> Deserialize<'de> for Key {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(D::Error::custom)
    }
}

impl Hotkey {
    pub(crate) const fn standard(key: char) -> Self {
        Self { ctrl: true, shift: true, alt: true, win: false, key: Key::Char(key) }
    }

    /// Reads fields, and lays them over Ctrl+Shift+Alt+`KEY`.
    pub(crate) fn over<'de, const KEY: char, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(expecting = "an object")]
        struct Fields {
            ctrl: Option<bool>,
            shift: Option<bool>,
            alt: Option<bool>,
            win: Option<bool>,
            cmd: Option<bool>,
            key: Option<Key>,
        }
        let (fields, standard) = (Fields::deserialize(deserializer)?, Self::standard(KEY));
        Ok(Self {
            ctrl: fields.ctrl.unwrap_or(standard.ctrl),
            shift: fields.shift.unwrap_or(standard.shift),
            alt: fields.alt.unwrap_or(standard.alt),
            win: fields.win == Some(true) || fields.cmd == Some(true),
            key: fields.key.unwrap_or(standard.key),
        })
    }
}
