//! Edits a file of particle effects, with a live preview.
#![forbid(unsafe_code)]

mod app;
mod curves;
mod document;
mod modules;
mod panels;
mod preview;
#[cfg(test)]
mod tests;
mod timeline;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

/// Edits a file of particle effects.
#[derive(Parser)]
#[command(version)]
struct Options {
    /// The file. If there is none yet, it starts with the presets
    #[arg(default_value = "effects.json5")]
    file: PathBuf,
    /// The effect to show first
    #[arg(long, value_name = "NAME")]
    effect: Option<String>,
    /// The time to start the preview at
    #[arg(long, value_name = "SECONDS", default_value_t = 2.0)]
    time: f32,
    #[command(flatten)]
    shell: jogak_shell::Args,
}

fn main() -> ExitCode {
    let options = Options::parse();
    jogak_shell::run("particle-editor", &options.shell, |gpu, stage| {
        app::Tool::open(&options, gpu, stage)
    })
}
