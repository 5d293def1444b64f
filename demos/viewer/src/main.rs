//! Shows a glTF file, or a built-in scene, with every switch of the renderer.
#![forbid(unsafe_code)]

mod animation;
mod app;
mod blend_pad;
mod courtyard;
mod model;
mod options;
mod panel;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    let options = options::Options::parse();
    jogak_shell::run("viewer", &options.shell, |gpu, stage| app::Viewer::load(gpu, stage, &options))
}
