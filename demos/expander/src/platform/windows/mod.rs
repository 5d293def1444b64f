//! Windows: low-level hooks for the keyboard, and the notification area.

mod focus;
mod hook;
mod keyboard;
mod keys;
mod tray;

use std::ffi::OsStr;
use std::os::windows::ffi::OsStrExt;
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::ptr::{null, null_mut};
use std::{env, io};

use anyhow::{Context, Result, ensure};
pub(crate) use keyboard::Keyboard;
pub(crate) use tray::Tray;
use windows_sys::Win32::Foundation::{ERROR_FILE_NOT_FOUND, ERROR_SUCCESS};
use windows_sys::Win32::Globalization::{CP_ACP, MultiByteToWideChar};
use windows_sys::Win32::System::Console::{FreeConsole, GetConsoleProcessList};
use windows_sys::Win32::System::Registry::{
    HKEY_CURRENT_USER, REG_SZ, RegDeleteKeyValueW, RegSetKeyValueW,
};
use windows_sys::Win32::System::Threading::CREATE_NO_WINDOW;
use windows_sys::Win32::UI::Shell::ShellExecuteW;
use windows_sys::Win32::UI::WindowsAndMessaging::SW_SHOWNORMAL;
use windows_sys::core::PCWSTR;
use windows_sys::w;

const RUN_KEY: PCWSTR = w!("Software\\Microsoft\\Windows\\CurrentVersion\\Run");
const RUN_VALUE: PCWSTR = w!("jogak-expander");

/// UTF-16 that ends in zero.
fn wide(text: impl AsRef<OsStr>) -> Vec<u16> {
    text.as_ref().encode_wide().chain([0]).collect()
}

fn app_data() -> Result<PathBuf> {
    Ok(env::var_os("APPDATA").context("APPDATA is not set")?.into())
}

/// Typoon's folder if there is one and we have no config of our own.
pub(crate) fn data_folder() -> Result<PathBuf> {
    let [own, typoon] = [app_data()?.join("jogak-expander"), app_data()?.join("Typoon")];
    Ok(if typoon.is_dir() && !own.join("config.json5").exists() { typoon } else { own })
}

pub(crate) fn lock_file() -> Result<PathBuf> {
    Ok(app_data()?.join("jogak-expander").join("running.lock"))
}

/// Every desktop is usable.
pub(crate) fn check_desktop() -> Result<Option<&'static str>> {
    Ok(None)
}

/// Closes the console if it was opened just for us, as at login.
fn leave_own_console() {
    // SAFETY: the list has the length given, and std treats a missing console as a closed stream.
    unsafe {
        if GetConsoleProcessList([0; 2].as_mut_ptr(), 2) == 1 {
            FreeConsole();
        }
    }
}

pub(crate) fn open(path: &Path) -> Result<()> {
    let file = wide(path.components().collect::<PathBuf>());
    // SAFETY: the path ends in zero, and the other pointers may be null.
    let code =
        unsafe { ShellExecuteW(null_mut(), null(), file.as_ptr(), null(), null(), SW_SHOWNORMAL) };
    ensure!(code.addr() > 32, "no program opens {}", path.display());
    Ok(())
}

pub(crate) fn install(program: &Path, folder: &Path) -> Result<()> {
    // A closing backslash would escape the quote.
    let folder = folder.join(".");
    let line = wide(format!("\"{}\" --data \"{}\"", program.display(), folder.display()));
    let (data, size) = (line.as_ptr().cast(), size_of_val(&line[..]) as u32);
    // SAFETY: the strings end in zero, and the size is the data's.
    let code =
        unsafe { RegSetKeyValueW(HKEY_CURRENT_USER, RUN_KEY, RUN_VALUE, REG_SZ, data, size) };
    ensure!(code == ERROR_SUCCESS, io::Error::from_raw_os_error(code as i32));
    println!("The expander will start at login.");
    Ok(())
}

pub(crate) fn uninstall() -> Result<()> {
    // SAFETY: the strings end in zero.
    let code = unsafe { RegDeleteKeyValueW(HKEY_CURRENT_USER, RUN_KEY, RUN_VALUE) };
    let gone = matches!(code, ERROR_SUCCESS | ERROR_FILE_NOT_FOUND);
    ensure!(gone, io::Error::from_raw_os_error(code as i32));
    println!("The expander will not start at login.");
    Ok(())
}

pub(crate) fn shell(line: &str) -> Command {
    let mut command = Command::new("cmd");
    command.raw_arg(format!("/s /c \"{line}\"")).creation_flags(CREATE_NO_WINDOW);
    command
}

pub(crate) fn kill_with_children(shell: &mut Child) {
    let arguments = ["/f", "/t", "/pid", &shell.id().to_string()];
    let _may_have_ended =
        Command::new("taskkill").args(arguments).creation_flags(CREATE_NO_WINDOW).output();
    let _may_have_ended = shell.kill();
}

/// From the system's ANSI code page.
pub(crate) fn decode_output(bytes: &[u8]) -> String {
    let (mut units, size) = (vec![0; bytes.len()], bytes.len() as i32);
    // SAFETY: both buffers have the length given.
    let count =
        unsafe { MultiByteToWideChar(CP_ACP, 0, bytes.as_ptr(), size, units.as_mut_ptr(), size) };
    String::from_utf16_lossy(&units[..count as usize])
}
