//! The command line.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Parser;

use crate::app::App;
use crate::{Library, PROTOCOL, Project, Session, Workspace};

/// Edit a level, alone or together, while the game's code reloads.
#[derive(Parser)]
#[command(version)]
pub(crate) struct Options {
    /// A level (.json5, .jogak), or a file to import (.gltf, .glb, .t3d). Assets are named from its
    /// folder, which is all that --join needs [default: a sample]
    level: Option<PathBuf>,
    /// The game's components: a built library, or a package's name or folder to build and watch
    #[arg(long, value_name = "LIB")]
    game: Option<PathBuf>,
    /// Save here, not over LEVEL. With --headless or --frames, the run saves as it ends
    #[arg(long, value_name = "FILE")]
    pub(crate) save: Option<PathBuf>,
    /// Start with the actor of this name selected
    #[arg(long, value_name = "NAME")]
    pub(crate) select: Option<String>,
    #[command(flatten, next_help_heading = "Collaboration")]
    net: jogak_net::Args,
    #[command(flatten)]
    pub(crate) shell: jogak_shell::Args,
}

fn open(options: &Options, name: &str, workspace: Workspace) -> Result<Session> {
    let Options { level, game, save, net, shell, .. } = options;
    let is_import = save.as_ref().is_some_and(jogak_engine::Level::is_imported);
    ensure!(!is_import, "--save takes a .json5 or a .jogak file");
    // A headless run or a tape depends on nothing but its arguments.
    let is_live = !shell.is_repeatable();
    let library = match game {
        Some(game) => {
            eprintln!("Loading {}", game.display());
            Library::open(game, workspace)?
        }
        None if is_live && level.is_none() && name == env!("CARGO_PKG_NAME") => {
            Library::sample(workspace)
        }
        None => Library::default(),
    };
    let network = net.open(jogak_net::Settings::new(PROTOCOL))?;
    if let Some(jogak_net::Session::Host(host)) = &network {
        println!("Others join with: {name} {}", host.invitation());
    }
    let scratch = jogak_shell::data_folder("editor").ok().filter(|_| is_live);
    let scratch = scratch.map(|folder| folder.join("autosave"));
    Session::open(Project { level: level.clone(), save: save.clone(), scratch }, library, network)
}

/// The whole program, for the package `name`. `--game` builds the packages of `workspace`.
pub fn run(name: &str, workspace: Workspace) -> ExitCode {
    let options = Options::parse();
    match open(&options, name, workspace) {
        Ok(session) => jogak_shell::run(name, &options.shell, |gpu, stage| {
            App::new(session, &options, gpu, stage)
        }),
        Err(error) => jogak_shell::exit_code(name, Err(error)),
    }
}
