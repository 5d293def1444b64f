//! Reads a settings file and prints it tidied, or says what is wrong with it.
//!
//! `cargo run -p jogak-text --example check_settings -- settings.json5`

use std::process::ExitCode;

#[derive(serde::Deserialize, serde::Serialize, Default)]
#[serde(default)]
struct Settings {
    resolution: [u32; 2],
    fullscreen: bool,
    volume: f32,
}

fn main() -> ExitCode {
    let settings: Result<Settings, _> = match std::env::args_os().nth(1) {
        Some(path) => jogak_text::from_file(path),
        None => jogak_text::from_str("{ resolution: [1920, 1080], volume: .8 } // a sample"),
    };
    match settings.and_then(|settings| jogak_text::to_string(&settings)) {
        Ok(text) => print!("{text}"),
        Err(error) => {
            eprintln!("{error}");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}
