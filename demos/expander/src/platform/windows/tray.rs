//! The icon in the notification area, its menu, and its balloons.

use std::ptr::{null, null_mut};
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Sender};
use std::thread;

use windows_sys::Win32::Foundation::{HWND, LPARAM, LRESULT, POINT, WPARAM};
use windows_sys::Win32::System::LibraryLoader::GetModuleHandleW;
use windows_sys::Win32::UI::Shell::*;
use windows_sys::Win32::UI::WindowsAndMessaging::*;
use windows_sys::w;

use super::wide;
use crate::desktop::tray::{ICON_SIZE, Item, TITLE, icon, menu};

const WM_ICON: u32 = WM_APP;
// A window procedure has no state of its own, and there is one tray.
static ON: AtomicBool = AtomicBool::new(true);
static CHOSEN: OnceLock<Sender<Item>> = OnceLock::new();

pub(crate) struct Tray {
    /// Hidden. It receives the icon's clicks, on a thread of its own.
    window: HWND,
}

impl Tray {
    pub(crate) fn new(chosen: Sender<Item>) -> Self {
        CHOSEN.get_or_init(|| chosen);
        let (sender, created) = mpsc::channel();
        // SAFETY: the class's name is static, its procedure has the signature required, and the
        // message outlives each call.
        thread::spawn(move || unsafe {
            let (name, module, none) = (w!("jogak-expander"), GetModuleHandleW(null()), null_mut());
            let class = WNDCLASSW {
                lpfnWndProc: Some(on_message),
                hInstance: module,
                lpszClassName: name,
                ..Default::default()
            };
            RegisterClassW(&class);
            let window = CreateWindowExW(0, name, name, 0, 0, 0, 0, 0, none, none, module, null());
            _ = sender.send(window as usize);
            let mut message = MSG::default();
            while GetMessageW(&mut message, none, 0, 0) > 0 {
                DispatchMessageW(&message);
            }
        });
        let window = created.recv().unwrap_or(0) as HWND;
        draw(window, NIM_ADD);
        super::leave_own_console();
        Self { window }
    }

    pub(crate) fn show(&self, on: bool) {
        ON.store(on, Relaxed);
        draw(self.window, NIM_MODIFY);
    }

    pub(crate) fn notify(&self, text: &str) {
        let (title, text) = (fixed(TITLE), fixed(text));
        tell_shell(
            self.window,
            NIM_MODIFY,
            NOTIFYICONDATAW {
                uFlags: NIF_INFO,
                szInfoTitle: title,
                szInfo: text,
                ..Default::default()
            },
        );
    }
}

impl Drop for Tray {
    fn drop(&mut self) {
        tell_shell(self.window, NIM_DELETE, NOTIFYICONDATAW::default());
    }
}

/// As much of `text` as fits before a closing zero.
fn fixed<const N: usize>(text: &str) -> [u16; N] {
    let mut units = text.encode_utf16().take(N - 1);
    std::array::from_fn(|_| units.next().unwrap_or(0))
}

fn tell_shell(window: HWND, message: NOTIFY_ICON_MESSAGE, data: NOTIFYICONDATAW) {
    let data = NOTIFYICONDATAW { cbSize: size_of_val(&data) as u32, hWnd: window, ..data };
    // SAFETY: the structure states its size, and its strings end in zero.
    unsafe { Shell_NotifyIconW(message, &data) };
}

fn draw(window: HWND, message: NOTIFY_ICON_MESSAGE) {
    let pixels = Vec::from_iter(icon(ON.load(Relaxed)));
    let mask = [0; (ICON_SIZE * ICON_SIZE / 8) as usize];
    // SAFETY: the mask has one bit for each pixel, and the colours 32.
    let icon = unsafe {
        CreateIcon(null_mut(), ICON_SIZE, ICON_SIZE, 1, 32, mask.as_ptr(), pixels.as_ptr().cast())
    };
    let data = NOTIFYICONDATAW {
        uFlags: NIF_ICON | NIF_MESSAGE | NIF_TIP,
        uCallbackMessage: WM_ICON,
        hIcon: icon,
        szTip: fixed(TITLE),
        ..Default::default()
    };
    tell_shell(window, message, data);
    // SAFETY: the shell has taken its own copy.
    unsafe { DestroyIcon(icon) };
}

fn choose(window: HWND) -> Option<Item> {
    let (entries, mut at) = (menu(ON.load(Relaxed)), POINT::default());
    // SAFETY: the labels end in zero and are copied. The menu lives until it is destroyed here.
    let number = unsafe {
        let popup = CreatePopupMenu();
        for ((_, label), number) in entries.iter().zip(1..) {
            AppendMenuW(popup, MF_STRING, number, wide(label).as_ptr());
        }
        GetCursorPos(&mut at);
        // Otherwise a click elsewhere would not close the menu.
        SetForegroundWindow(window);
        let number =
            TrackPopupMenu(popup, TPM_RETURNCMD | TPM_RIGHTBUTTON, at.x, at.y, 0, window, null());
        DestroyMenu(popup);
        number
    };
    Some(entries.get((number as usize).checked_sub(1)?)?.0)
}

unsafe extern "system" fn on_message(window: HWND, message: u32, w: WPARAM, l: LPARAM) -> LRESULT {
    // SAFETY: the name ends in zero.
    let shell_restarted = unsafe { RegisterWindowMessageW(w!("TaskbarCreated")) };
    if message == shell_restarted {
        draw(window, NIM_ADD);
    } else if message == WM_ICON
        && matches!(l as u32, WM_LBUTTONUP | WM_RBUTTONUP)
        && let (Some(item), Some(chosen)) = (choose(window), CHOSEN.get())
    {
        _ = chosen.send(item);
    }
    // SAFETY: the arguments are passed on as given.
    unsafe { DefWindowProcW(window, message, w, l) }
}
