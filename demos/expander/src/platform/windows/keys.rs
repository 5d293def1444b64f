//! What virtual keys mean.

use jogak_expander::Key;
use windows_sys::Win32::UI::Input::KeyboardAndMouse::*;

use super::focus;
use crate::desktop::stroke::Modifiers;

/// A set of modifier keys has a bit for each of these.
pub(super) const MODIFIER_KEYS: [VIRTUAL_KEY; 8] =
    [VK_LSHIFT, VK_RSHIFT, VK_LCONTROL, VK_RCONTROL, VK_LMENU, VK_RMENU, VK_LWIN, VK_RWIN];
pub(super) const LEFT_SHIFT: u8 = 1;
pub(super) const LEFT_CTRL: u8 = 1 << 2;
/// Windows reports AltGr as left Ctrl with right Alt.
pub(super) const ALT_GR: u8 = LEFT_CTRL | 1 << 5;

const NAMED: [(VIRTUAL_KEY, Key); 36] = [
    (VK_TAB, Key::Tab),
    (VK_RETURN, Key::Enter),
    (VK_BACK, Key::Backspace),
    (VK_ESCAPE, Key::Esc),
    (VK_CAPITAL, Key::CapsLock),
    (VK_SNAPSHOT, Key::PrintScreen),
    (VK_SCROLL, Key::ScrollLock),
    (VK_PAUSE, Key::Pause),
    (VK_INSERT, Key::Insert),
    (VK_DELETE, Key::Delete),
    (VK_HOME, Key::Home),
    (VK_END, Key::End),
    (VK_PRIOR, Key::PageUp),
    (VK_NEXT, Key::PageDown),
    (VK_UP, Key::Up),
    (VK_DOWN, Key::Down),
    (VK_LEFT, Key::Left),
    (VK_RIGHT, Key::Right),
    (VK_DECIMAL, Key::NumDot),
    (VK_ADD, Key::NumPlus),
    (VK_SUBTRACT, Key::NumMinus),
    (VK_MULTIPLY, Key::NumMultiply),
    (VK_DIVIDE, Key::NumDivide),
    (VK_NUMLOCK, Key::NumLock),
    (VK_SPACE, Key::Char(' ')),
    (VK_OEM_1, Key::Char(';')),
    (VK_OEM_2, Key::Char('/')),
    (VK_OEM_3, Key::Char('`')),
    (VK_OEM_4, Key::Char('[')),
    (VK_OEM_5, Key::Char('\\')),
    (VK_OEM_6, Key::Char(']')),
    (VK_OEM_7, Key::Char('\'')),
    (VK_OEM_PLUS, Key::Char('=')),
    (VK_OEM_MINUS, Key::Char('-')),
    (VK_OEM_COMMA, Key::Char(',')),
    (VK_OEM_PERIOD, Key::Char('.')),
];

/// A key, as a hook reports it and as it is sent.
#[derive(Clone, Copy)]
pub(super) struct Press {
    pub(super) code: VIRTUAL_KEY,
    /// With 0xe0 in the upper byte for an extended key.
    pub(super) scan_code: u16,
    /// See [`MODIFIER_KEYS`].
    pub(super) held: u8,
}

pub(super) fn modifiers(held: u8) -> Modifiers {
    let [shift, ctrl, alt, win] = [0, 2, 4, 6].map(|bit| held & 3 << bit != 0);
    Modifiers { ctrl, shift, alt, win }
}

/// The modifier keys that Windows has down.
pub(super) fn held_now() -> u8 {
    // SAFETY: it takes no pointers.
    let is_down = |code: VIRTUAL_KEY| unsafe { GetAsyncKeyState(code.into()) } < 0;
    MODIFIER_KEYS.iter().rev().fold(0, |held, &code| held << 1 | u8::from(is_down(code)))
}

impl Press {
    pub(super) fn of_code(code: VIRTUAL_KEY, held: u8) -> Self {
        // SAFETY: it takes no pointers.
        let scan_code = unsafe { MapVirtualKeyW(code.into(), MAPVK_VK_TO_VSC_EX) } as u16;
        // Without this, Left would be the keypad's.
        let extended = if code == VK_LEFT { 0xe000 } else { 0 };
        Self { code, scan_code: scan_code | extended, held }
    }

    pub(super) fn of_key(key: Key) -> Option<Self> {
        NAMED.iter().find(|entry| entry.1 == key).map(|entry| Self::of_code(entry.0, 0))
    }

    pub(super) fn is_extended(self) -> bool {
        self.scan_code >> 8 == 0xe0
    }

    pub(super) fn key(self) -> Option<Key> {
        Some(match self.code {
            VK_RETURN if self.is_extended() => Key::NumEnter,
            VK_0..=VK_9 | VK_A..=VK_Z => {
                Key::Char(char::from(self.code as u8).to_ascii_lowercase())
            }
            VK_F1..=VK_F12 => Key::Function((self.code - VK_F1 + 1) as u8),
            VK_NUMPAD0..=VK_NUMPAD9 => Key::Num((self.code - VK_NUMPAD0) as u8),
            code => NAMED.iter().find(|entry| entry.0 == code)?.1,
        })
    }

    /// The character that the key types in the focused program's layout.
    pub(super) fn typed(self, caps_lock: bool) -> Option<char> {
        const KEEP_DEAD_KEYS: u32 = 4;
        let (mut state, mut units, held) = ([0; 256], [0; 4], modifiers(self.held));
        for (code, down) in [(VK_SHIFT, held.shift), (VK_CONTROL, held.ctrl), (VK_MENU, held.alt)] {
            state[usize::from(code)] = u8::from(down) << 7;
        }
        state[usize::from(VK_CAPITAL)] = caps_lock.into();
        let (code, scan_code) = (self.code.into(), u32::from(self.scan_code & 0xff));
        // SAFETY: the state has the 256 entries required, and the buffer the length given.
        let count = unsafe {
            ToUnicodeEx(
                code,
                scan_code,
                state.as_ptr(),
                units.as_mut_ptr(),
                4,
                KEEP_DEAD_KEYS,
                focus::layout(),
            )
        };
        char::from_u32(units[0].into()).filter(|_| count == 1)
    }
}
