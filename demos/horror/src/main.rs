//! High Water: a short third-person survival horror game. The rules are in `game/`; this is the
//! window around them.
#![forbid(unsafe_code)]

mod app;
mod controls;
mod hud;
mod pilot;
mod preferences;
mod screens;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

/// High Water: climb a flooded apartment block, and ring the bell.
#[derive(Parser)]
#[command(version)]
struct Options {
    /// Play as a glTF model
    #[arg(long, value_name = "FILE.glb")]
    character: Option<PathBuf>,
    /// The model's clip map [default: FILE.json5 beside it, or else the map for KayKit's characters]
    #[arg(long, value_name = "F.json5", requires = "character")]
    clips: Option<PathBuf>,
    /// Where checkpoints and settings are kept [default: your data folder; nowhere if headless, on tape or with --assets]
    #[arg(long, value_name = "DIR")]
    saves: Option<PathBuf>,
    /// Read the level and its assets from a folder, and reload the assets as they are saved
    #[arg(long, value_name = "DIR")]
    assets: Option<PathBuf>,
    /// Let a bot play
    #[arg(long, conflicts_with = "play")]
    autoplay: bool,
    #[command(flatten)]
    shell: jogak_shell::Args,
}

fn main() -> ExitCode {
    let options = Options::parse();
    jogak_shell::run("horror", &options.shell, |gpu, stage| app::App::new(&options, gpu, stage))
}
