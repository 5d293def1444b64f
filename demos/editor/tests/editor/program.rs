//! The program itself, on the shell's two threads.

use std::path::Path;
use std::process::{Command, Output};

use crate::{Editor, built, level_file};

fn run(folder: &Path, arguments: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_editor"));
    command.current_dir(folder).env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
    command.args(arguments).arg("--headless").output().unwrap()
}

#[track_caller]
fn succeed(folder: &Path, arguments: &[&str]) {
    let output = run(folder, arguments);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn a_click_on_what_a_prefab_made_selects_the_instance() {
    let (folder, path) =
        level_file(r#"{name: "Hut", components: [{Prefab: {path: "hut.json5"}}]}, {name: "Kept"}"#);
    let hut = r#"{version: 1, actors: [{name: "Wall", components: [{Mesh: {}}]}]}"#;
    std::fs::write(folder.path().join("hut.json5"), hut).unwrap();
    let tape = r#"{version: 1, size: [400, 300], scale: 1, frames: 14, events: [
        [3, {pointer: [190, 140]}], [4, {button_down: 0}], [5, {button_up: 0}], [9, {key_down: "Delete"}],
    ]}"#;
    std::fs::write(folder.path().join("tape.json5"), tape).unwrap();
    let game = built("editor_game");
    let files = [path.to_str().unwrap(), "--game", game.to_str().unwrap(), "--save", "out.jogak"];
    succeed(folder.path(), &[&files[..], &["--play", "tape.json5", "--validate"]].concat());
    let saved = Editor::open(&folder.path().join("out.jogak"));
    assert!(
        saved.session.level().len() == 1 && saved.guid("Kept") == Editor::open(&path).guid("Kept")
    );
}

#[test]
fn it_converts_an_import_and_names_a_bad_file() {
    let folder = tempfile::tempdir().unwrap();
    let gltf =
        r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"name": "문"}]}"#;
    std::fs::write(folder.path().join("in.gltf"), gltf).unwrap();
    succeed(folder.path(), &["in.gltf", "--save", "out.json5", "--size", "160x90"]);
    assert!(
        Editor::open(&folder.path().join("out.json5")).session.level().find_named("문").is_some()
    );

    std::fs::write(folder.path().join("bad.json5"), "{version: 1, actors: [").unwrap();
    for arguments in [&["bad.json5"][..], &["absent.json5"], &["--game", "bad.json5"]] {
        let output = run(folder.path(), arguments);
        assert_eq!(output.status.code(), Some(1));
        assert!(String::from_utf8_lossy(&output.stderr).contains(arguments.last().unwrap()));
    }
}
