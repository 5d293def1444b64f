//! What the keys of an X11 keyboard mean.

use anyhow::Result;
use jogak_expander::Key;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{ConnectionExt, Keycode, Keysym};
use x11rb::rust_connection::RustConnection;

use crate::desktop::stroke::Modifiers;

// Bits of a modifier state, as every desktop assigns them. The layout group is above them.
pub(super) const SHIFT: u32 = 1;
pub(super) const CAPS_LOCK: u32 = 1 << 1;
pub(super) const CTRL: u32 = 1 << 2;
pub(super) const ALT: u32 = 1 << 3;
pub(super) const NUM_LOCK: u32 = 1 << 4;
pub(super) const WIN: u32 = 1 << 6;
const ALT_GR: u32 = 1 << 7;
pub(super) const OTHER_GROUP: u32 = 1 << 13;

pub(super) const HANGUL: Keysym = 0xff31;
/// Added to a code point, it gives a keysym that input methods leave alone.
pub(super) const UNICODE: Keysym = 0x0100_0000;
/// A keycode is a PC scan code plus this.
pub(super) const SCAN_CODE_OFFSET: u32 = 8;

pub(super) fn modifiers(state: u32) -> Modifiers {
    let [ctrl, shift, alt, win] = [CTRL, SHIFT, ALT, WIN].map(|bit| state & bit != 0);
    Modifiers { ctrl, shift, alt, win }
}

pub(super) struct Keymap {
    /// Indexed by keycode.
    keysyms: Vec<Vec<Keysym>>,
    /// Each key that sets a modifier while it is down, with that modifier's bit.
    pub(super) modifier_keys: Vec<(Keycode, u32)>,
}

impl Keymap {
    pub(super) fn read(x: &RustConnection) -> Result<Self> {
        let (first, last) = (x.setup().min_keycode, x.setup().max_keycode);
        let (keys, bits) =
            (x.get_keyboard_mapping(first, last - first + 1)?, x.get_modifier_mapping()?);
        let (keys, bits) = (keys.reply()?, bits.reply()?);
        let mut keysyms = vec![Vec::new(); first.into()];
        keysyms.extend(keys.keysyms.chunks(keys.keysyms_per_keycode.max(1).into()).map(Vec::from));
        let rows = bits.keycodes.chunks(bits.keycodes_per_modifier().max(1).into()).zip(0..);
        let all = rows.flat_map(|(codes, bit)| codes.iter().map(move |&code| (code, 1 << bit)));
        let modifier_keys =
            all.filter(|&(code, bit)| code != 0 && bit & (CAPS_LOCK | NUM_LOCK) == 0);
        Ok(Self { keysyms, modifier_keys: modifier_keys.collect() })
    }

    pub(super) fn keysym(&self, code: Keycode, column: usize) -> Keysym {
        self.keysyms.get(usize::from(code)).and_then(|row| row.get(column)).copied().unwrap_or(0)
    }

    pub(super) fn is_modifier(&self, code: Keycode) -> bool {
        self.modifier_keys.iter().any(|&(key, _)| key == code)
    }

    /// Keycodes with no keysym, or with one that a killed expander left on them.
    pub(super) fn spare_keycodes(&self) -> Vec<Keycode> {
        let spare = |&code: &Keycode| {
            let first = self.keysym(code, 0);
            let row = self.keysyms.get(usize::from(code));
            (first == 0 || first >> 24 == UNICODE >> 24 && self.keysym(code, 1) == first)
                && row.is_some_and(|row| row.iter().all(|&keysym| keysym == 0 || keysym == first))
                && !self.is_modifier(code)
        };
        (SCAN_CODE_OFFSET as Keycode + 1..=Keycode::MAX).filter(spare).collect()
    }

    /// The character that a key types, if it is in Latin-1 or has a Unicode keysym.
    pub(super) fn typed(&self, code: Keycode, state: u32) -> Option<char> {
        let column = match (state & ALT_GR != 0, state & OTHER_GROUP != 0) {
            (true, _) => 4,
            (false, true) => 2,
            (false, false) => 0,
        };
        let (low, high) = (self.keysym(code, column), self.keysym(code, column + 1));
        let character = |keysym: Keysym| match keysym {
            0x20..=0xff => char::from_u32(keysym),
            0xffaa..=0xffb9 => char::from_u32(keysym - 0xff80),
            _ => char::from_u32(keysym.checked_sub(UNICODE)?),
        };
        let lock = match (high, character(low)) {
            (0xffaa..=0xffb9, _) => NUM_LOCK,
            (_, Some(letter)) if letter.is_lowercase() => CAPS_LOCK,
            _ => 0,
        };
        character(if high != 0 && (state & SHIFT != 0) != (state & lock != 0) { high } else { low })
    }

    pub(super) fn key(&self, code: Keycode) -> Option<Key> {
        Some(match (self.keysym(code, 0), self.keysym(code, 1)) {
            (_, digit @ 0xffb0..=0xffb9) => Key::Num((digit - 0xffb0) as u8),
            (_, 0xffae) => Key::NumDot,
            (keysym, _) => match keysym {
                0x20..=0x7e => Key::Char(char::from(keysym as u8)),
                0xffbe..=0xffc9 => Key::Function((keysym - 0xffbd) as u8),
                0xff08 => Key::Backspace,
                0xff09 => Key::Tab,
                0xff0d => Key::Enter,
                0xff13 => Key::Pause,
                0xff14 => Key::ScrollLock,
                0xff1b => Key::Esc,
                0xff50 => Key::Home,
                0xff51 => Key::Left,
                0xff52 => Key::Up,
                0xff53 => Key::Right,
                0xff54 => Key::Down,
                0xff55 => Key::PageUp,
                0xff56 => Key::PageDown,
                0xff57 => Key::End,
                0xff61 => Key::PrintScreen,
                0xff63 => Key::Insert,
                0xff7f => Key::NumLock,
                0xff8d => Key::NumEnter,
                0xffaa => Key::NumMultiply,
                0xffab => Key::NumPlus,
                0xffad => Key::NumMinus,
                0xffaf => Key::NumDivide,
                0xffe5 => Key::CapsLock,
                0xffff => Key::Delete,
                _ => return None,
            },
        })
    }

    pub(super) fn keycode(&self, key: Key) -> Option<Keycode> {
        (0..=Keycode::MAX).find(|&code| self.key(code) == Some(key))
    }
}
