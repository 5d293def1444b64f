//! Types into a real edit control with the expander running.
//!
//! It takes over the keyboard and the clipboard, so it runs only with `JOGAK_DESKTOP_TESTS` set.
#![cfg(windows)]

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::ptr::{null, null_mut};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use windows_sys::Win32::Foundation::HWND;
use windows_sys::Win32::UI::Input::KeyboardAndMouse::*;
use windows_sys::Win32::UI::WindowsAndMessaging::*;
use windows_sys::w;

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
    }
}

fn key(code: VIRTUAL_KEY, down: bool) {
    // SAFETY: neither takes pointers.
    unsafe {
        let scan_code = MapVirtualKeyW(code.into(), MAPVK_VK_TO_VSC) as u8;
        keybd_event(code as u8, scan_code, if down { 0 } else { KEYEVENTF_KEYUP }, 0);
    }
}

/// Letters, digits and spaces, with no pause between them.
fn keys(text: &str) {
    for code in text.to_ascii_uppercase().bytes().map(u16::from) {
        key(code, true);
        key(code, false);
    }
}

fn chord(modifiers: &[VIRTUAL_KEY], text: &str) {
    modifiers.iter().for_each(|&code| key(code, true));
    keys(text);
    modifiers.iter().for_each(|&code| key(code, false));
}

/// Waits until the field has shown `expected` for a while, then empties it.
#[track_caller]
fn expect(field: HWND, expected: &str) {
    let (start, mut text, mut steady) = (Instant::now(), String::new(), 0);
    while steady < 30 && start.elapsed() < Duration::from_secs(30) {
        let (mut message, mut units) = (MSG::default(), [0; 1000]);
        // SAFETY: the message and the buffer outlive the calls, and the buffer has the length given.
        let length = unsafe {
            while PeekMessageW(&mut message, null_mut(), 0, 0, PM_REMOVE) != 0 {
                TranslateMessage(&message);
                DispatchMessageW(&message);
            }
            GetWindowTextW(field, units.as_mut_ptr(), 1000)
        };
        text = String::from_utf16_lossy(&units[..length as usize]);
        steady = if text == expected { steady + 1 } else { 0 };
        thread::sleep(Duration::from_millis(10));
    }
    assert_eq!(text, expected);
    // SAFETY: the text ends in zero.
    unsafe { SetWindowTextW(field, w!("")) };
}

#[test]
fn triggers_expand_in_an_edit_control() {
    if env::var_os("JOGAK_DESKTOP_TESTS").is_none() {
        return eprintln!("JOGAK_DESKTOP_TESTS is not set, so nothing was typed");
    }
    let long = String::from_iter(('가'..).step_by(53).take(200));
    let folder = tempfile::tempdir().unwrap();
    let matches = format!(
        "{{matches: [{{trigger: 'brb', replace: 'back soon'}}, {{trigger: 'qq', replace: '{long}'}},
        {{trigger: 'tag', replace: '<|_|>\n🍎'}}, {{trigger: 'cmd', replace_command: 'echo out'}}]}}"
    );
    fs::create_dir_all(folder.path().join("Typoon/match")).unwrap();
    fs::write(folder.path().join("Typoon/match/matches.json5"), matches).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_expander"));
    let mut expander =
        Running(command.env("APPDATA", folder.path()).stderr(Stdio::piped()).spawn().unwrap());
    let mut log = BufReader::new(expander.0.stderr.take().unwrap()).lines();
    assert_eq!(log.next().unwrap().unwrap(), "4 trigger(s) ready");
    let second = command.output().unwrap();
    assert!(String::from_utf8_lossy(&second.stderr).contains("already running"));

    let (style, none) =
        (WS_POPUP | WS_VISIBLE | (ES_MULTILINE | ES_AUTOVSCROLL) as u32, null_mut());
    // SAFETY: the strings end in zero, and the other pointers may be null.
    let field = unsafe {
        let field =
            CreateWindowExW(0, w!("EDIT"), w!(""), style, 0, 0, 400, 300, none, none, none, null());
        SetForegroundWindow(field);
        SetFocus(field);
        field
    };
    expect(field, "");

    keys(&"brb 1".repeat(8));
    expect(field, &"back soon 1".repeat(8));
    keys("qqand more");
    expect(field, &format!("{long}and more"));
    key(VK_LSHIFT, true);
    keys("brba");
    expect(field, "back soonA");
    keys("b");
    key(VK_LSHIFT, false);
    keys("c");
    expect(field, "Bc");
    keys("cmd2");
    expect(field, "out2");
    keys("br");
    // SAFETY: neither takes pointers.
    unsafe {
        SetCursorPos(300, 200);
        mouse_event(MOUSEEVENTF_LEFTDOWN | MOUSEEVENTF_LEFTUP, 0, 0, 0, 0);
    }
    keys("b");
    expect(field, "brb");
    for expected in ["brb", "back soon"] {
        chord(&[VK_LCONTROL, VK_LSHIFT, VK_LMENU], "s");
        keys("brb");
        expect(field, expected);
    }
    keys("tag");
    expect(field, "<>\r\n🍎");
    chord(&[VK_LCONTROL, VK_LSHIFT, VK_LMENU], "d");
    let name = env::current_exe().unwrap().file_stem().unwrap().display().to_string();
    assert_eq!(log.next().unwrap().unwrap(), format!("Program: {name}"));
}
