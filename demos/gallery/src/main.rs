//! A gallery of graphics techniques. The scenes are in `scenes/`, and none of them is named in Rust.
#![forbid(unsafe_code)]

mod app;
mod controls;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use gallery::Folder;
use jogak_shell::anyhow::anyhow;

/// The checkout's scenes, which are used and watched if they are still there.
const CHECKOUT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/scenes");

/// Graphics techniques, as scenes that change when their files are saved.
#[derive(Parser)]
#[command(version)]
struct Options {
    /// A scene's name, or a .json5 file
    #[arg(default_value = "toon")]
    scene: PathBuf,
    /// Print the scenes
    #[arg(long)]
    list: bool,
    /// Set a parameter, as in bands=5
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<String>,
    #[command(flatten)]
    shell: jogak_shell::Args,
}

fn main() -> ExitCode {
    let options = Options::parse();
    let scene = &options.scene;
    let (folder, name) = match (scene.extension(), scene.parent(), scene.file_name()) {
        // Or a built-in scene of the same name would stand in for it.
        (Some(_), ..) if !scene.exists() => {
            return jogak_shell::exit_code(
                "gallery",
                Err(anyhow!("{}: no such file", scene.display())),
            );
        }
        (Some(_), Some(folder), Some(name)) => (Folder::new(folder), name.to_string_lossy().into()),
        _ => (Folder::new(CHECKOUT), format!("{}.json5", scene.display())),
    };
    if options.list {
        for (file, title) in folder.scenes() {
            println!("{:14}{title}", file.trim_end_matches(".json5"));
        }
        return ExitCode::SUCCESS;
    }
    jogak_shell::run("gallery", &options.shell, |gpu, stage| {
        app::App::new(&options, folder, &name, gpu, stage)
    })
}
