//! A system-wide text expander that works while typing Korean.

#[cfg(any(target_os = "linux", windows))]
mod clipboard;
mod command;
mod library;
#[cfg(target_os = "linux")]
mod linux;
mod offline;
#[cfg(any(target_os = "linux", windows))]
mod session;
#[cfg(any(target_os = "linux", windows))]
mod stroke;
#[cfg(any(target_os = "linux", windows))]
mod tray;
#[cfg(unix)]
mod unix;
#[cfg(not(any(target_os = "linux", windows)))]
mod unsupported;
#[cfg(windows)]
mod windows;

use std::io;
use std::path::{self, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand, ValueEnum};
use jogak_hangeul_ime::Layout;
#[cfg(target_os = "linux")]
use linux as platform;
#[cfg(not(any(target_os = "linux", windows)))]
use unsupported::{self as platform, self as session};
#[cfg(windows)]
use windows as platform;

/// Expands triggers as you type, in any program, in English or Korean.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// The folder that holds config.json5
    #[arg(long, global = true, value_name = "FOLDER")]
    data: Option<PathBuf>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Watch the keyboard and expand (the default)
    Run,
    /// Start at login
    Install,
    /// Stop starting at login
    Uninstall,
    /// Validate the config and its match files, or the match files given
    Check {
        /// Match files
        files: Vec<PathBuf>,
        /// Another way to name one
        #[arg(long, value_name = "FILE")]
        matches: Vec<PathBuf>,
    },
    /// Type each line of standard input into a simulated field, and print the field
    ///
    /// Keys are QWERTY keys. ⇄ is Han/Yeong, ␣ Space, ⌫ Backspace, ⇥ End and ⏎ Enter.
    Try {
        /// The match file
        #[arg(long, value_name = "FILE")]
        matches: PathBuf,
        /// Settings, if not the defaults
        #[arg(long, value_name = "FILE")]
        config: Option<PathBuf>,
    },
    /// Compose each line of standard input from QWERTY keys (0x08 is Backspace)
    Compose {
        #[arg(long, value_enum, default_value = "dubeolsik")]
        layout: LayoutName,
    },
    /// Print the plain matches of an espanso file as a match file
    Import {
        /// espanso's YAML
        file: PathBuf,
    },
}

#[derive(Clone, Copy, ValueEnum)]
enum LayoutName {
    Dubeolsik,
    #[value(name = "390")]
    Sebeolsik390,
    Final,
}

fn run(Arguments { data, command }: Arguments) -> Result<()> {
    let folder = || match &data {
        Some(folder) => Ok(path::absolute(folder)?),
        None => platform::data_folder(),
    };
    match command.unwrap_or(Command::Run) {
        Command::Run => session::run(&folder()?),
        Command::Install => platform::install(&std::env::current_exe()?, &folder()?),
        Command::Uninstall => platform::uninstall(),
        Command::Check { files, matches } => match [files, matches].concat() {
            files if files.is_empty() => offline::check_folder(&folder()?),
            files => offline::check_files(files),
        },
        Command::Try { matches, config } => offline::rehearse(matches, config.as_deref()),
        Command::Compose { layout } => offline::compose(match layout {
            LayoutName::Dubeolsik => Layout::Dubeolsik,
            LayoutName::Sebeolsik390 => Layout::Sebeolsik390,
            LayoutName::Final => Layout::SebeolsikFinal,
        }),
        Command::Import { file } => offline::import(&file),
    }
}

fn main() -> ExitCode {
    let reader_left = |error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe;
    match run(Arguments::parse()) {
        Err(error) if !error.downcast_ref().is_some_and(reader_left) => {
            eprintln!("expander: {error:#}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
