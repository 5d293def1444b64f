//! A level editor. The library holds the editing and the panels; this is the window around them.
#![forbid(unsafe_code)]

mod app;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Parser;
use editor::{Library, PROTOCOL, Project, Session};

/// Edit a level, alone or together, while the game's code reloads.
#[derive(Parser)]
#[command(version)]
struct Options {
    /// A level (.json5, .jogak), or a file to import (.gltf, .glb, .t3d). Assets are named from its
    /// folder, which is all that --join needs [default: a sample]
    level: Option<PathBuf>,
    /// The game's components: a built library, or a package's name or folder to build and watch
    #[arg(long, value_name = "LIB")]
    game: Option<PathBuf>,
    /// Save here, not over LEVEL. With --headless or --frames, the run saves as it ends
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Start with the actor of this name selected
    #[arg(long, value_name = "NAME")]
    select: Option<String>,
    #[command(flatten, next_help_heading = "Collaboration")]
    net: jogak_net::Args,
    #[command(flatten)]
    shell: jogak_shell::Args,
}

fn open(options: &Options) -> Result<Session> {
    let Options { level, game, save, net, shell, .. } = options;
    let is_import = save.as_ref().is_some_and(jogak_engine::Level::is_imported);
    ensure!(!is_import, "--save takes a .json5 or a .jogak file");
    // A headless run or a tape depends on nothing but its arguments.
    let is_live = !shell.is_repeatable();
    let library = match game {
        Some(game) => {
            eprintln!("Loading {}", game.display());
            Library::open(game)?
        }
        None if is_live && level.is_none() => Library::sample(),
        None => Library::default(),
    };
    let network = net.open(jogak_net::Settings::new(PROTOCOL))?;
    if let Some(jogak_net::Session::Host(host)) = &network {
        println!("Others join with: editor {}", host.invitation());
    }
    let scratch = jogak_shell::data_folder("editor").ok().filter(|_| is_live);
    let scratch = scratch.map(|folder| folder.join("autosave"));
    Session::open(Project { level: level.clone(), save: save.clone(), scratch }, library, network)
}

fn main() -> ExitCode {
    let options = Options::parse();
    match open(&options) {
        Ok(session) => jogak_shell::run("editor", &options.shell, |gpu, stage| {
            app::App::new(session, &options, gpu, stage)
        }),
        Err(error) => jogak_shell::exit_code("editor", Err(error)),
    }
}
