//! A system-wide text expander that works while typing Korean. `desktop/session.rs` has its loop.

mod arguments;
mod command;
mod desktop;
mod library;
mod offline;
mod platform;

use std::process::ExitCode;
use std::{io, path};

use anyhow::Result;
use arguments::{Arguments, Command};
use clap::Parser;

fn run(Arguments { data, command }: Arguments) -> Result<()> {
    let folder = || match &data {
        Some(folder) => Ok(path::absolute(folder)?),
        None => platform::data_folder(),
    };
    match command.unwrap_or(Command::Run) {
        Command::Run => platform::run(&folder()?),
        Command::Install => platform::install(&std::env::current_exe()?, &folder()?),
        Command::Uninstall => platform::uninstall(),
        Command::Check { files, matches } => match [files, matches].concat() {
            files if files.is_empty() => offline::check_folder(&folder()?),
            files => offline::check_files(files),
        },
        Command::Try { matches, config } => offline::rehearse(matches, config.as_deref()),
        Command::Compose { layout } => offline::compose(layout.into()),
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
