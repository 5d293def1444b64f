//! Linux: X11 for the keyboard, D-Bus for the input method and the tray.

mod focus;
mod ime;
mod keyboard;
mod keymap;
mod tray;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io, thread};

use anyhow::{Context, Result, bail, ensure};
pub(crate) use keyboard::Keyboard;
pub(crate) use tray::Tray;

use crate::platform::unix::{NAME, config_home};
pub(crate) use crate::platform::unix::{data_folder, decode_output, kill_with_children, shell};

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// Fails where the expander cannot work, and gives a warning where it works only in part.
pub(crate) fn check_desktop() -> Result<Option<&'static str>> {
    let wayland = variable("WAYLAND_DISPLAY").is_some()
        || variable("XDG_SESSION_TYPE").as_deref() == Some("wayland");
    match (wayland, variable("DISPLAY")) {
        (false, Some(_)) => Ok(None),
        (false, None) => bail!("there is no X11 display: DISPLAY is not set"),
        (true, Some(_)) => Ok(Some(
            "This is a Wayland session. The expander cannot see keys typed in Wayland programs, \
             so it expands nothing there. It sees only X11 programs, through XWayland.",
        )),
        (true, None) => bail!(
            "this is a Wayland session without XWayland. The expander cannot see keys typed in \
             Wayland programs; log in to an X11 session to use it"
        ),
    }
}

/// One for each display.
pub(crate) fn lock_file() -> Result<PathBuf> {
    let folder = variable("XDG_RUNTIME_DIR").map_or_else(data_folder, |path| Ok(path.into()))?;
    let display = variable("DISPLAY").unwrap_or_default().replace('/', "_");
    Ok(folder.join(format!("{NAME}{display}.lock")))
}

pub(crate) fn open(path: &Path) -> Result<()> {
    let opener = Command::new("xdg-open").arg(path).stdin(Stdio::null()).spawn();
    let mut opener = opener.with_context(|| format!("cannot run xdg-open {}", path.display()))?;
    thread::spawn(move || opener.wait());
    Ok(())
}

fn autostart_file() -> Result<PathBuf> {
    Ok(config_home()?.join("autostart").join(NAME).with_extension("desktop"))
}

/// A path as one argument of `Exec`, by the Desktop Entry Specification: escaped once as a quoted
/// argument, and again as a string value.
fn quote(path: &Path) -> Result<String> {
    let text = path.to_str().with_context(|| format!("{} is not UTF-8", path.display()))?;
    ensure!(!text.contains(char::is_control), "{text:?} holds a control character");
    let escaped = ["\\", "\"", "`", "$"]
        .iter()
        .fold(text.to_owned(), |text, special| text.replace(special, &format!("\\{special}")));
    Ok(format!("\"{}\"", escaped.replace('\\', r"\\").replace('%', "%%")))
}

pub(crate) fn install(program: &Path, folder: &Path) -> Result<()> {
    let (file, title) = (autostart_file()?, crate::desktop::tray::TITLE);
    let command = format!("{} --data {}", quote(program)?, quote(folder)?);
    let entry = format!("[Desktop Entry]\nType=Application\nName={title}\nExec={command}\n");
    let written =
        file.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&file, entry));
    written.with_context(|| format!("cannot write {}", file.display()))?;
    println!("The expander will start at login: {}", file.display());
    Ok(())
}

pub(crate) fn uninstall() -> Result<()> {
    let file = autostart_file()?;
    match fs::remove_file(&file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
        result => result.with_context(|| format!("cannot remove {}", file.display()))?,
    }
    println!("The expander will not start at login.");
    Ok(())
}
