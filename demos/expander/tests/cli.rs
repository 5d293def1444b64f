//! The commands that need no desktop.

use std::fs;
use std::io::{Seek, Write};
use std::process::Command;

use tempfile::TempDir;

/// A folder that is both the working directory and the home.
struct Home(TempDir);

impl Home {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
        Self(folder)
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_expander"));
        command.args(arguments.split(' ')).current_dir(&self.0);
        for name in ["XDG_CONFIG_HOME", "XDG_RUNTIME_DIR", "APPDATA"] {
            command.env(name, self.0.path());
        }
        command
    }

    /// The exit code, standard output and standard error.
    fn run(&self, arguments: &str, input: &str) -> (i32, String, String) {
        let mut stdin = tempfile::tempfile().unwrap();
        stdin.write_all(input.as_bytes()).unwrap();
        stdin.rewind().unwrap();
        let output = self.command(arguments).stdin(stdin).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
    }
}

#[test]
fn compose_prints_each_line() {
    let home = Home::with(&[]);
    assert_eq!(home.run("compose", "\u{feff}gksrmf\r\n\nrkqt\u{8} 1\u{8}").1, "한글\n\n갑 \n");
    assert_eq!(home.run("compose --layout 390", "mfskgwM").1, "한글1\n");
    assert_eq!(home.run("compose --layout final", "mfskgwJ").1, "한글1\n");
}

#[test]
fn try_prints_the_field() {
    let matches = "\u{feff}{matches: [{trigger: '곰', replace: 'a bear', full_composite: true},\r
        {trigger: ';b', replace: '<|_|>\r\n.'}, {trigger: ';c', replace_command: 'echo out'}]}";
    let home = Home::with(&[("m", matches)]);
    let (code, output, _) = home.run("try --matches m", "⇄rhadl\n;bx␣y\n;c!\nrha\n");
    assert_eq!((code, output.as_str()), (0, "a bear[이]\n<x y‸>⏎.\nout!\nrha\n"));
    let (code, _, errors) = home.run("try --matches gone", "");
    assert!(code == 1 && errors.contains("cannot read gone"), "{errors}");
}

#[test]
fn check_names_file_and_line() {
    let home = Home::with(&[
        (
            "config.json5",
            "{match_file_path: 'm', program_overrides: [{programs: ['A'], includes: ['bad']}]}",
        ),
        ("m", "{matches: [{trigger: 'ab', replace: '1'},\n{trigger: 'abc', replace: '2'}]}"),
        ("bad", "{\n\nmatches: 3}"),
    ]);
    let warning = "warning: m:2: trigger \"abc\" can never fire: \"ab\" at m:1 fires first\n";
    assert_eq!(home.run("check m", ""), (0, "2 trigger(s), 1 warning(s)\n".into(), warning.into()));
    let (code, _, errors) = home.run("check --data .", "");
    assert!(code == 1 && errors.contains("bad:3: matches: expected an array"), "{errors}");
}

#[test]
fn an_imported_espanso_file_works() {
    let home = Home::with(&[("e.yml", "matches:\n  - trigger: ':ㅎ'\n    replace: 안녕\n")]);
    fs::write(home.0.path().join("m"), home.run("import e.yml", "").1).unwrap();
    assert_eq!(home.run("try --matches m", ":⇄g").1, "안녕\n");
}

#[test]
#[cfg(unix)]
fn a_command_is_stopped_at_its_limits() {
    let matches = "{matches: [{trigger: 's', replace_command: 'sleep 600 | cat'},
        {trigger: 'y', replace_command: 'yes'}]}";
    let home = Home::with(&[
        ("m", matches),
        ("c", "{command_timeout_ms: 50}"),
        ("long", "{command_timeout_ms: 600000}"),
    ]);
    // A survivor would keep standard error open, and this would not return.
    assert!(home.run("try --matches m --config c", "s").2.contains("time limit of 50ms"));
    assert!(home.run("try --matches m --config long", "y").2.contains("over 65536 bytes"));
}

#[test]
#[cfg(target_os = "linux")]
fn install_writes_an_autostart_entry_and_uninstall_removes_it() {
    let home = Home::with(&[]);
    let entry = home.0.path().join("autostart/jogak-expander.desktop");
    assert_eq!(home.run("install --data /a$b%\"", "").0, 0);
    assert!(fs::read_to_string(&entry).unwrap().ends_with("--data \"/a\\\\$b%%\\\\\"\"\n"));
    assert_eq!([home.run("uninstall", "").0, home.run("uninstall", "").0], [0, 0]);
    assert!(!entry.exists());
}

#[test]
#[cfg(target_os = "linux")]
fn under_wayland_it_says_what_it_cannot_see() {
    let home = Home::with(&[]);
    let output =
        home.command("run").env("WAYLAND_DISPLAY", "w").env_remove("DISPLAY").output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot see keys typed in Wayland"));
}
