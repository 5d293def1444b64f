//! The three commands, run as a user would.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use jogak_serialize::jogak_reflect::Value;
use serde_json::json;

/// The exit status, standard output and standard error.
fn run(folder: &Path, arguments: &[&str]) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_jogak-file"));
    let output = command.current_dir(folder).args(arguments).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

fn files() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let hero = Value::from_fields([
        ("hp", 100.into()),
        ("speed", 0.1f32.into()),
        ("items", ["axe"].into()),
    ]);
    let bytes = jogak_serialize::to_bytes(&hero).unwrap();
    let write = |name, bytes: &[u8]| fs::write(folder.path().join(name), bytes).unwrap();
    write("hero.save", &bytes);
    write("cut.save", &bytes[..40]);
    write("same.json5", "\u{feff}{items: ['axe'],\r\n hp: 1, speed: .1, hp: 100.0}".as_bytes());
    write("later.json5", b"{hp: 35, items: ['rope', 'axe']}");
    write("bad.json5", b"{\n  hp: 1\n  speed: 2\n}");
    folder
}

#[test]
fn check_names_each_bad_file_and_goes_on() {
    let errors = "cut.save: the file is damaged: it is cut short\nbad.json5:3:3: expected `,` or `}`, found `speed`\n";
    let result =
        run(files().path(), &["check", "cut.save", "hero.save", "bad.json5", "same.json5"]);
    assert_eq!(result, (1, "hero.save: ok\nsame.json5: ok\n".into(), errors.into()));
    let (status, _, error) = run(files().path(), &["check", "missing"]);
    assert!(status == 1 && error.starts_with("missing: "));
}

#[test]
fn dump_prints_json() {
    let (status, json, _) = run(files().path(), &["dump", "hero.save"]);
    let expected = json!({"hp": 100, "speed": 0.1, "items": ["axe"]});
    assert_eq!((status, serde_json::from_str::<serde_json::Value>(&json).unwrap()), (0, expected));
}

#[test]
fn diff_compares_values_and_not_formats() {
    let folder = files();
    assert_eq!(run(folder.path(), &["diff", "hero.save", "same.json5"]), (0, "".into(), "".into()));
    let changes = "~ hp: 100 -> 35\n+ items[0]: \"rope\"\n- speed: 0.1\n";
    assert_eq!(
        run(folder.path(), &["diff", "hero.save", "later.json5"]),
        (1, changes.into(), "".into())
    );
    assert_eq!(run(folder.path(), &["diff", "hero.save", "cut.save"]).0, 2);
}

#[test]
fn a_save_of_every_kind_of_value_equals_its_text() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/fixtures");
    let same = run(&fixtures, &["diff", "version-1.jogak", "version-1.json5"]);
    assert_eq!(same, (0, "".into(), "".into()));

    let (folder, floats) = (files(), [1e20, 16_777_216.0, 3e38, 1e-30, f32::NAN, f32::INFINITY]);
    let value = (floats, floats.map(f64::from), 0.1f64, Some(None::<u8>));
    jogak_serialize::save(folder.path().join("a"), &value).unwrap();
    jogak_serialize::save_json5(folder.path().join("b"), &value).unwrap();
    assert_eq!(run(folder.path(), &["diff", "a", "b"]), same);
}

#[test]
fn diff_follows_items_that_have_shifted() {
    let (folder, mut list) = (files(), Vec::from_iter(0..1000));
    jogak_serialize::save(folder.path().join("a"), &list).unwrap();
    list[500] = -1;
    list.remove(3);
    list.push(-2);
    jogak_serialize::save(folder.path().join("b"), &list).unwrap();
    let changes = "- [3]: 3\n~ [500]: 500 -> -1\n+ [1000]: -2\n";
    assert_eq!(run(folder.path(), &["diff", "a", "b"]), (1, changes.into(), "".into()));
}

#[test]
#[ignore = "needs JOGAK_CORPUS"]
fn check_agrees_with_the_public_json5_suite() {
    let root = PathBuf::from(env::var_os("JOGAK_CORPUS").unwrap()).join("json5");
    let folders =
        root.read_dir().unwrap().filter_map(|entry| entry.unwrap().path().read_dir().ok());
    let paths = folders
        .flatten()
        .map(|entry| entry.unwrap().path().into_os_string().into_string().unwrap());
    let cases: Vec<_> = paths.filter(|path| !path.ends_with(".errorSpec")).collect();
    let arguments: Vec<_> = ["check"].into_iter().chain(cases.iter().map(String::as_str)).collect();
    let (_, accepted, rejected) = run(&root, &arguments);
    assert_eq!((accepted.lines().count(), rejected.lines().count()), (82, 31));
    assert!(
        accepted.lines().all(|line| line.ends_with(".json: ok") || line.ends_with(".json5: ok"))
    );
}

#[test]
fn insertions_are_listed_where_they_go_in_the_old_list() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("old"), "[0, 1, 2, 3, 4, 5, 6, 7]").unwrap();
    fs::write(folder.path().join("new"), "[0, 10, 11, 12, 13, 1, 2, 20, 3, 4, 5, 6, 7]").unwrap();
    let changes = "+ [1]: 10\n+ [1]: 11\n+ [1]: 12\n+ [1]: 13\n+ [3]: 20\n";
    assert_eq!(run(folder.path(), &["diff", "old", "new"]), (1, changes.into(), "".into()));
}
