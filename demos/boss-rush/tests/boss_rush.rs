//! Runs the game as a user would, from another directory.

use std::process::{Command, Output};

use serde_json::{Value, json};

fn run(arguments: &[&str]) -> (Output, Value) {
    let folder = tempfile::tempdir().unwrap();
    let mut game = Command::new(env!("CARGO_BIN_EXE_boss-rush"));
    game.current_dir(&folder).args(["--headless", "--size=160x90", "--report=report.json"]);
    let output = game.args(arguments).output().unwrap();
    let report = jogak_text::from_file::<Value>(folder.path().join("report.json"));
    (output, report.unwrap_or_default()["state"].take())
}

#[test]
fn the_playthrough_wins_and_no_input_does_not() {
    let tape = concat!(env!("CARGO_MANIFEST_DIR"), "/playthrough.json5");
    let (output, state) = run(&["--play", tape, "--validate"]);
    assert!(output.status.success(), "{output:?}");
    assert_eq!(state["outcome"], "won");
    assert_eq!(state["restored"], json!(["red", "green", "blue"]));
    assert!(state["sounds"].as_u64().unwrap() > 100);
    assert_eq!(run(&["--frames=600", "--record=idle.json5"]).1["outcome"], "playing");
}

#[test]
fn a_missing_folder_is_named() {
    let (output, _) = run(&["--assets", "nowhere"]);
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("nowhere"));
}
