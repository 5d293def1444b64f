//! Runs a `replace_command`.

use std::io::Read;
use std::process::Stdio;
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use jogak_expander::{Action, Config};

use crate::platform;

/// More than this would take minutes to type.
const MAX_OUTPUT_BYTES: usize = 64 << 10;

/// Replaces each command in an edit by its output.
pub(crate) fn run_all(edit: &mut [Action], config: &Config) -> Result<()> {
    for action in edit {
        if let Action::Command(line) = action {
            let limit = Duration::from_millis(config.command_timeout_ms.into());
            *action = Action::Text(run(line, limit).with_context(|| format!("`{line}`"))?);
        }
    }
    Ok(())
}

fn run(line: &str, limit: Duration) -> Result<String> {
    let deadline = Instant::now() + limit;
    let mut child = platform::shell(line).stdin(Stdio::null()).stdout(Stdio::piped()).spawn()?;
    let mut pipe = child.stdout.take().context("no output")?.take(MAX_OUTPUT_BYTES as u64 + 1);
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        sender.send(pipe.read_to_end(&mut bytes).map(|_| bytes))
    });
    let output = receiver.recv_timeout(limit);
    // A command may close its output and go on working.
    let complete = matches!(&output, Ok(Ok(bytes)) if bytes.len() <= MAX_OUTPUT_BYTES);
    while complete && Instant::now() < deadline && child.try_wait()?.is_none() {
        thread::sleep(Duration::from_millis(1));
    }
    if !complete || child.try_wait()?.is_none() {
        platform::kill_with_children(&mut child);
        child.wait()?;
    }
    let bytes =
        output.ok().with_context(|| format!("stopped at the time limit of {limit:?}"))??;
    ensure!(bytes.len() <= MAX_OUTPUT_BYTES, "stopped: it printed over {MAX_OUTPUT_BYTES} bytes");
    let text = platform::decode_output(&bytes).replace("\r\n", "\n");
    Ok(text.strip_suffix('\n').unwrap_or(&text).into())
}
