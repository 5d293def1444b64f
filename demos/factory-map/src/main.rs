//! A live map of a factory. The library holds the map; `app` is the window around it.
#![forbid(unsafe_code)]

mod app;
mod controls;
mod options;
mod panel;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    let options = options::Options::parse();
    jogak_shell::run("factory-map", &options.shell, |gpu, _| app::App::open(gpu, &options))
}
