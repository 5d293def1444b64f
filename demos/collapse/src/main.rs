//! A staircase that falls as its level directs. The rules are in `game/`; this is the window
//! around them.
#![forbid(unsafe_code)]

mod app;
mod debris;
mod overlay;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

/// Climb the stairs, and find a way out.
#[derive(Parser)]
#[command(version)]
struct Options {
    /// Read the level and its assets from a folder, anew for each replay
    #[arg(long, value_name = "DIR")]
    assets: Option<PathBuf>,
    /// Start with the fields shown
    #[arg(long)]
    fields: bool,
    #[command(flatten)]
    shell: jogak_shell::Args,
}

fn main() -> ExitCode {
    let options = Options::parse();
    jogak_shell::run("collapse", &options.shell, |gpu, stage| app::App::new(&options, gpu, stage))
}
