//! Counts its own runs in a save file. Change `Progress`, run it again, and read the report.
//!
//! `cargo run -p jogak-serialize --example save_game -- [FILE]`

use std::path::PathBuf;
use std::process::ExitCode;

use jogak_reflect::Reflect;
use jogak_serialize::{AssetPath, Error, Loaded, load, save, to_json5};

#[derive(Reflect, Default)]
struct Progress {
    runs: u32,
    visited: Vec<AssetPath>,
}

fn play(path: PathBuf) -> Result<(), Error> {
    let mut progress = Progress::default();
    if path.exists() {
        let Loaded { value, report, fell_back } = load(&path)?;
        if let Some(damage) = fell_back {
            println!("{damage}; using the save before it");
        }
        print!("{report}");
        progress = value;
    }
    progress.runs += 1;
    progress.visited.push(format!("levels/{}.json5", progress.runs % 3).into());
    save(&path, &progress)?;
    print!("{}: {}", path.display(), to_json5(&progress)?);
    Ok(())
}

fn main() -> ExitCode {
    let path = std::env::args_os().nth(1).map(PathBuf::from);
    match play(path.unwrap_or_else(|| std::env::temp_dir().join("jogak-example.save"))) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
