//! Other systems have only the commands that need no desktop.

use std::path::Path;

use anyhow::{Result, bail};

pub(crate) use crate::platform::unix::{data_folder, decode_output, kill_with_children, shell};

pub(crate) fn run(_folder: &Path) -> Result<()> {
    uninstall()
}

pub(crate) fn install(_program: &Path, _folder: &Path) -> Result<()> {
    uninstall()
}

pub(crate) fn uninstall() -> Result<()> {
    bail!("system-wide expansion needs X11 on Linux, or Windows")
}
