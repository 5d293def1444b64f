//! Ember Run: an action platformer whose rules are the Python in `assets/`. `api` is all that the
//! scripts can ask of Rust; `window` and `terminal` are two ways to show what they draw.
#![forbid(unsafe_code)]

mod api;
mod art;
mod collision;
mod controls;
mod game;
mod painter;
mod terminal;
mod window;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

/// Ember Run: carry the last ember to three beacons.
#[derive(Parser)]
#[command(version)]
struct Options {
    /// Read scripts and art from a folder, and again as they are saved [default: the checkout's own
    /// folder, or else the built-in copy]
    #[arg(long, value_name = "DIR")]
    assets: Option<PathBuf>,
    /// Play in the terminal; headless or into a pipe, print only the last frame
    #[arg(long, conflicts_with_all = ["record", "screenshot", "validate"])]
    ascii: bool,
    /// Let a bot play
    #[arg(long, conflicts_with = "play")]
    autoplay: bool,
    /// Print game.pyi, which describes Rust's side to editors and type checkers
    #[arg(long, exclusive = true)]
    stub: bool,
    #[command(flatten)]
    shell: jogak_shell::Args,
}

fn main() -> ExitCode {
    let options = Options::parse();
    let result = if options.stub {
        api::module(&Default::default()).stub().map(|stub| print!("{stub}")).map_err(Into::into)
    } else if options.ascii {
        terminal::run(&options)
    } else {
        return jogak_shell::run("platformer", &options.shell, |gpu, stage| {
            window::Window::new(&options, gpu, stage)
        });
    };
    jogak_shell::exit_code("platformer", result)
}
