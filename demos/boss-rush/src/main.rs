//! Three Lamps: a boss rush whose fights are data. `rules` describes the files in `assets/`, `world`
//! plays them, and `scene` draws the result in full colour, which a shader then takes away.
#![forbid(unsafe_code)]

mod app;
mod art;
mod assets;
mod boss;
mod hazard;
mod hero;
mod hud;
mod pilot;
mod rules;
mod scene;
mod sparks;
#[cfg(test)]
mod tests;
mod world;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

/// Three Lamps: win red, green and blue back from their keepers.
#[derive(Parser)]
#[command(version)]
struct Options {
    /// Read the game's files from a folder, and again as they are saved [default: the checkout's
    /// own folder, or else the built-in copy]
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
    jogak_shell::run("boss-rush", &options.shell, |gpu, stage| app::App::new(&options, gpu, stage))
}
