//! The program that has the keyboard, and its input method.

use std::path::Path;
use std::ptr::null_mut;
use std::slice;

use windows_sys::Win32::Foundation::{CloseHandle, HWND};
use windows_sys::Win32::Storage::FileSystem::{
    GetFileVersionInfoSizeW, GetFileVersionInfoW, VerQueryValueW,
};
use windows_sys::Win32::System::Threading::{
    OpenProcess, PROCESS_QUERY_LIMITED_INFORMATION, QueryFullProcessImageNameW,
};
use windows_sys::Win32::UI::Input::Ime::{IME_CMODE_HANGUL, ImmGetDefaultIMEWnd};
use windows_sys::Win32::UI::Input::KeyboardAndMouse::{GetKeyboardLayout, HKL};
use windows_sys::Win32::UI::WindowsAndMessaging::{
    GUITHREADINFO, GetForegroundWindow, GetGUIThreadInfo, GetWindowThreadProcessId,
    SMTO_ABORTIFHUNG, SendMessageTimeoutW, WM_IME_CONTROL,
};

use super::wide;

fn window() -> HWND {
    let mut info =
        GUITHREADINFO { cbSize: size_of::<GUITHREADINFO>() as u32, ..Default::default() };
    // SAFETY: the structure states its size. Thread 0 means the foreground thread.
    unsafe {
        GetGUIThreadInfo(0, &mut info);
        if info.hwndFocus.is_null() { GetForegroundWindow() } else { info.hwndFocus }
    }
}

pub(super) fn layout() -> HKL {
    // SAFETY: any window handle is accepted, and the pointer may be null.
    unsafe { GetKeyboardLayout(GetWindowThreadProcessId(window(), null_mut())) }
}

pub(super) fn hangeul_mode() -> bool {
    const KOREAN: usize = 0x12;
    const IMC_GETCONVERSIONMODE: usize = 1;
    let mut mode = 0;
    // SAFETY: the message carries no pointer, and `mode` outlives the call.
    layout().addr() & 0x3ff == KOREAN
        && unsafe {
            let (ime, flags) = (ImmGetDefaultIMEWnd(window()), SMTO_ABORTIFHUNG);
            SendMessageTimeoutW(
                ime,
                WM_IME_CONTROL,
                IMC_GETCONVERSIONMODE,
                0,
                flags,
                200,
                &mut mode,
            );
            mode as u32 & IME_CMODE_HANGUL != 0
        }
}

pub(super) fn executable() -> Option<String> {
    let (mut id, mut path) = (0, [0; 1024]);
    let mut length = path.len() as u32;
    // SAFETY: the buffer has the length given. A null handle only makes the later calls fail.
    let found = unsafe {
        GetWindowThreadProcessId(window(), &mut id);
        let process = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, 0, id);
        let found = QueryFullProcessImageNameW(process, 0, path.as_mut_ptr(), &mut length);
        CloseHandle(process);
        found != 0
    };
    found.then(|| String::from_utf16_lossy(&path[..length as usize]))
}

/// The file description, or else the file name without its extension.
pub(super) fn program_name(executable: &str) -> Option<String> {
    let stem = || Some(Path::new(executable).file_stem()?.to_string_lossy().into());
    description(&wide(executable)).filter(|text| !text.is_empty()).or_else(stem)
}

fn description(path: &[u16]) -> Option<String> {
    // SAFETY: the path ends in zero.
    let size = unsafe { GetFileVersionInfoSizeW(path.as_ptr(), null_mut()) };
    let mut block = vec![0u32; size.div_ceil(4) as usize];
    // SAFETY: the block has at least the size given.
    if unsafe { GetFileVersionInfoW(path.as_ptr(), 0, size, block.as_mut_ptr().cast()) } == 0 {
        return None;
    }
    // Lengths are given in bytes for numbers, and in units for text.
    let value = |name: &str, per_unit: u32| {
        let (mut start, mut length) = (null_mut(), 0);
        // SAFETY: on success the value lies inside the block, aligned, with the length given.
        unsafe {
            let found =
                VerQueryValueW(block.as_ptr().cast(), wide(name).as_ptr(), &mut start, &mut length);
            (found != 0)
                .then(|| slice::from_raw_parts(start.cast::<u16>(), (length / per_unit) as usize))
        }
    };
    let &[language, code_page, ..] = value(r"\VarFileInfo\Translation", 2)? else { return None };
    let text =
        value(&format!(r"\StringFileInfo\{language:04x}{code_page:04x}\FileDescription"), 1)?;
    Some(String::from_utf16_lossy(text.split(|&unit| unit == 0).next()?))
}
