//! The low-level hooks. Windows drops a hook that is slow, so they have a thread of their own and do
//! no more than queue what they see.

use std::ptr::{null, null_mut};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError, mpsc};
use std::{io, thread};

use anyhow::{Context, Result};
use jogak_expander::Hotkey;
use windows_sys::Win32::Foundation::{LPARAM, LRESULT, WPARAM};
use windows_sys::Win32::System::LibraryLoader::GetModuleHandleW;
use windows_sys::Win32::UI::Input::KeyboardAndMouse::{GetKeyState, VK_CAPITAL};
use windows_sys::Win32::UI::WindowsAndMessaging::*;

use super::keys::{self, MODIFIER_KEYS, Press};

/// In the extra information of the keys that we send.
pub(super) const OURS: usize = 0x4a4f_4741;

pub(super) enum Seen {
    Key { press: Press, caps_lock: bool, landed: bool },
    Click,
}

pub(super) struct Shared {
    pub(super) seen: Vec<Seen>,
    pub(super) holding: bool,
    /// The modifier keys that the user has down.
    pub(super) held: u8,
    pub(super) hotkeys: Vec<Hotkey>,
    /// So that a hotkey does not repeat.
    hotkey_is_down: bool,
}

static SHARED: Mutex<Shared> = Mutex::new(Shared {
    seen: Vec::new(),
    holding: false,
    held: 0,
    hotkeys: Vec::new(),
    hotkey_is_down: false,
});
pub(super) static SOMETHING_SEEN: Condvar = Condvar::new();

/// Never send keys while holding this: they would wait behind a hook that waits for it.
pub(super) fn shared() -> MutexGuard<'static, Shared> {
    SHARED.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn install() -> Result<()> {
    let (sender, installed) = mpsc::channel();
    // SAFETY: the hooks have the signature required, and the message outlives each call.
    thread::spawn(move || unsafe {
        let module = GetModuleHandleW(null());
        let failed = SetWindowsHookExW(WH_KEYBOARD_LL, Some(on_key), module, 0).is_null()
            || SetWindowsHookExW(WH_MOUSE_LL, Some(on_mouse), module, 0).is_null();
        _ = sender.send(if failed { Err(io::Error::last_os_error()) } else { Ok(()) });
        while GetMessageW(&mut MSG::default(), null_mut(), 0, 0) > 0 {}
    });
    installed.recv()?.context("cannot watch the keyboard")
}

/// Returns whether to keep the key from the focused program.
fn swallows(key: &KBDLLHOOKSTRUCT) -> bool {
    let (code, down) = (key.vkCode as u16, key.flags & LLKHF_UP == 0);
    // SAFETY: it takes no pointers.
    let (held_now, caps_lock) =
        (keys::held_now(), unsafe { GetKeyState(VK_CAPITAL.into()) } & 1 != 0);
    let mut shared = shared();
    if !shared.holding {
        // Hooks miss keys that are released on the secure desktop.
        shared.held = held_now;
    }
    if let Some(bit) = MODIFIER_KEYS.iter().position(|&modifier| modifier == code) {
        shared.held = shared.held & !(1 << bit) | u8::from(down) << bit;
        return shared.holding;
    }
    if !down {
        shared.hotkey_is_down = false;
        return false;
    }
    let extended = if key.flags & LLKHF_EXTENDED == 0 { 0 } else { 0xe000 };
    let (held, landed) = (shared.held, !shared.holding);
    let press = Press { code, scan_code: key.scanCode as u16 | extended, held };
    let is_hotkey =
        press.key().is_some_and(|key| shared.hotkeys.contains(&keys::modifiers(held).with(key)));
    if !(is_hotkey && shared.hotkey_is_down) {
        shared.seen.push(Seen::Key { press, caps_lock, landed });
        SOMETHING_SEEN.notify_one();
    }
    shared.hotkey_is_down = is_hotkey;
    is_hotkey || !landed
}

unsafe extern "system" fn on_key(code: i32, message: WPARAM, data: LPARAM) -> LRESULT {
    // SAFETY: with HC_ACTION, `data` points to this structure. The arguments are passed on as given.
    unsafe {
        let key = (code == HC_ACTION as i32).then(|| &*(data as *const KBDLLHOOKSTRUCT));
        if key.is_some_and(|key| key.dwExtraInfo != OURS && swallows(key)) {
            return 1;
        }
        CallNextHookEx(null_mut(), code, message, data)
    }
}

unsafe extern "system" fn on_mouse(code: i32, message: WPARAM, data: LPARAM) -> LRESULT {
    if code >= 0 && matches!(message as u32, WM_LBUTTONDOWN | WM_RBUTTONDOWN | WM_XBUTTONDOWN) {
        shared().seen.push(Seen::Click);
        SOMETHING_SEEN.notify_one();
    }
    // SAFETY: the arguments are passed on as given.
    unsafe { CallNextHookEx(null_mut(), code, message, data) }
}
