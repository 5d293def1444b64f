//! Watching, holding back and pressing keys on Windows.

use std::collections::{HashMap, VecDeque};
use std::mem;
use std::sync::PoisonError;
use std::time::Duration;

use anyhow::Result;
use jogak_expander::{Hotkey, Key};
use windows_sys::Win32::UI::Input::KeyboardAndMouse::*;

use super::focus;
use super::hook::{self, Seen, shared};
use super::keys::{self, ALT_GR, LEFT_CTRL, LEFT_SHIFT, MODIFIER_KEYS, Press};
use crate::desktop::stroke::{Effect, Stroke, qwerty_place};

/// The most bytes of text typed between two looks at the mouse.
const BATCH: usize = 64;

pub(crate) struct Keyboard {
    /// Oldest first.
    pub(crate) strokes: VecDeque<Stroke>,
    /// By the path of the executable.
    program_names: HashMap<String, Option<String>>,
    /// During a hold, the modifier keys that the focused program believes are down.
    pressed: u8,
}

fn send(code: VIRTUAL_KEY, scan_code: u16, flags: KEYBD_EVENT_FLAGS) {
    let ki = KEYBDINPUT {
        wVk: code,
        wScan: scan_code,
        dwFlags: flags,
        time: 0,
        dwExtraInfo: hook::OURS,
    };
    let input = INPUT { r#type: INPUT_KEYBOARD, Anonymous: INPUT_0 { ki } };
    // SAFETY: there is one structure, of the size given.
    unsafe { SendInput(1, &input, size_of::<INPUT>() as i32) };
}

fn send_key(press: Press, down: bool) {
    let extended = if press.is_extended() { KEYEVENTF_EXTENDEDKEY } else { 0 };
    send(press.code, press.scan_code & 0xff, extended | if down { 0 } else { KEYEVENTF_KEYUP });
}

fn send_unit(unit: u16) {
    send(0, unit, KEYEVENTF_UNICODE);
    send(0, unit, KEYEVENTF_UNICODE | KEYEVENTF_KEYUP);
}

fn stroke(seen: Seen) -> Stroke {
    let Seen::Key { press, caps_lock, landed } = seen else { return Stroke::RESET };
    let (key, typed) = (press.key(), press.typed(caps_lock));
    let types_with_alt_gr = press.held & ALT_GR == ALT_GR && typed.is_some();
    let modifiers =
        keys::modifiers(if types_with_alt_gr { press.held & !ALT_GR } else { press.held });
    let effect = match press.code {
        VK_HANGUL => Effect::SwitchMode,
        // Text that another program sends.
        VK_PACKET => Effect::Reset,
        _ => Effect::of(key, typed, press.scan_code.into(), modifiers),
    };
    let native = [u32::from(press.code) << 16 | u32::from(press.scan_code), press.held.into()];
    Stroke { effect, chord: key.map(|key| keys::modifiers(press.held).with(key)), landed, native }
}

impl Keyboard {
    pub(crate) fn new() -> Result<Self> {
        hook::install()?;
        Ok(Self { strokes: VecDeque::new(), program_names: HashMap::new(), pressed: 0 })
    }

    pub(crate) fn hangeul_mode(&self) -> bool {
        focus::hangeul_mode()
    }

    pub(crate) fn program(&mut self) -> Option<String> {
        let entry = self.program_names.entry(focus::executable()?);
        entry.or_insert_with_key(|path| focus::program_name(path)).clone()
    }

    /// Keeps these chords from other programs.
    pub(crate) fn reserve(&mut self, hotkeys: [Hotkey; 2]) -> Result<()> {
        shared().hotkeys = hotkeys.into();
        Ok(())
    }

    /// Adds to `strokes` whatever has happened, waiting for something if nothing has.
    pub(crate) fn wait(&mut self, limit: Duration) -> Result<()> {
        let woken = hook::SOMETHING_SEEN.wait_timeout_while(shared(), limit, |s| s.seen.is_empty());
        let seen = mem::take(&mut woken.unwrap_or_else(PoisonError::into_inner).0.seen);
        self.strokes.extend(seen.into_iter().map(stroke));
        Ok(())
    }

    /// Holds back the keys pressed from now on. All that landed before is then in `strokes`.
    pub(crate) fn hold(&mut self) -> Result<()> {
        let mut shared = shared();
        (shared.holding, self.pressed) = (true, shared.held);
        drop(shared);
        self.set_modifiers(0);
        self.wait(Duration::ZERO)
    }

    /// Ends the hold, unless more strokes have come. Returns whether it did.
    pub(crate) fn release(&mut self) -> Result<bool> {
        let mut shared = shared();
        let held = shared.held;
        let done = shared.seen.is_empty() && held == self.pressed;
        shared.holding = !done;
        drop(shared);
        self.set_modifiers(held);
        self.wait(Duration::ZERO)?;
        Ok(done)
    }

    fn set_modifiers(&mut self, held: u8) {
        for (bit, code) in MODIFIER_KEYS.into_iter().enumerate() {
            if (held ^ self.pressed) & 1 << bit != 0 {
                send_key(Press::of_code(code, 0), held & 1 << bit != 0);
            }
        }
        self.pressed = held;
    }

    fn chord(&mut self, press: Press) -> Result<()> {
        self.set_modifiers(press.held);
        send_key(press, true);
        send_key(press, false);
        Ok(())
    }

    pub(crate) fn replay(&mut self, stroke: &Stroke) -> Result<()> {
        let [key, held] = stroke.native;
        let press = Press { code: (key >> 16) as u16, scan_code: key as u16, held: held as u8 };
        if press.code == VK_PACKET {
            send_unit(press.scan_code);
            return Ok(());
        }
        self.chord(press)
    }

    pub(crate) fn tap(&mut self, key: Key, count: usize) -> Result<()> {
        (0..count).filter_map(|_| Press::of_key(key)).try_for_each(|press| self.chord(press))
    }

    pub(crate) fn tap_qwerty(&mut self, key: char) -> Result<()> {
        let Some((scan_code, shift)) = qwerty_place(key) else { return Ok(()) };
        // SAFETY: it takes no pointers.
        let code = unsafe { MapVirtualKeyExW(scan_code, MAPVK_VSC_TO_VK, focus::layout()) } as u16;
        self.chord(Press {
            code,
            scan_code: scan_code as u16,
            held: if shift { LEFT_SHIFT } else { 0 },
        })
    }

    pub(crate) fn switch_mode(&mut self) -> Result<()> {
        self.chord(Press::of_code(VK_HANGUL, 0))
    }

    pub(crate) fn paste(&mut self) -> Result<()> {
        self.chord(Press::of_code(VK_V, LEFT_CTRL))
    }

    /// Types the start of `text`, and returns the rest.
    pub(crate) fn type_some<'a>(&mut self, text: &'a str) -> Result<&'a str> {
        self.set_modifiers(0);
        let (now, rest) = text.split_at(text.ceil_char_boundary(BATCH));
        for unit in now.encode_utf16() {
            match u8::try_from(unit) {
                Ok(b'\n') => self.tap(Key::Enter, 1)?,
                Ok(b'\t') => self.tap(Key::Tab, 1)?,
                _ => send_unit(unit),
            }
        }
        Ok(rest)
    }
}
