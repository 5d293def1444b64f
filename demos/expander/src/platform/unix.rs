//! What Linux shares with other Unix systems.

use std::env;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command};

use anyhow::{Context, Result};
use rustix::process::{Pid, Signal, kill_process_group};

pub(crate) const NAME: &str = "jogak-expander";

pub(crate) fn config_home() -> Result<PathBuf> {
    let chosen =
        env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    chosen.or_else(|| Some(env::home_dir()?.join(".config"))).context("there is no home folder")
}

pub(crate) fn data_folder() -> Result<PathBuf> {
    Ok(config_home()?.join(NAME))
}

pub(crate) fn shell(line: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", line]).process_group(0);
    command
}

pub(crate) fn kill_with_children(shell: &mut Child) {
    let _may_have_ended = kill_process_group(Pid::from_child(shell), Signal::KILL);
}

pub(crate) fn decode_output(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into()
}
