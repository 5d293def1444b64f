//! Runs the game as a user would, from another directory.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;

const ASSETS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/assets");
const PLAYTHROUGH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/playthrough.json5");

/// Ends the game if a test fails.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

fn command(folder: &TempDir, arguments: &[&str]) -> Command {
    let mut game = Command::new(env!("CARGO_BIN_EXE_platformer"));
    game.current_dir(folder).args(arguments);
    game
}

/// What it prints, and its last state.
#[track_caller]
fn run(folder: &TempDir, arguments: &[&str]) -> (String, Value) {
    let output = command(folder, arguments).arg("--report=report.json").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let mut report: Value = jogak_text::from_file(folder.path().join("report.json")).unwrap();
    (String::from_utf8(output.stdout).unwrap(), report["state"].take())
}

/// A copy of the assets, with some text of one file replaced.
fn edited(file: &str, old: &str, new: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for entry in Path::new(ASSETS).read_dir().unwrap().flatten().filter(|it| it.path().is_file()) {
        std::fs::copy(entry.path(), folder.path().join(entry.file_name())).unwrap();
    }
    save(&folder, file, old, new);
    folder
}

/// Returns the number of the line.
fn save(folder: &TempDir, file: &str, old: &str, new: &str) -> usize {
    let (text, draft) = (
        std::fs::read_to_string(Path::new(ASSETS).join(file)).unwrap(),
        folder.path().join("draft"),
    );
    std::fs::write(&draft, text.replacen(old, new, 1)).unwrap();
    std::fs::rename(draft, folder.path().join(file)).unwrap();
    text[..text.find(old).unwrap()].matches('\n').count() + 1
}

#[test]
fn the_playthrough_wins_in_a_picture_and_in_a_terminal_and_no_input_does_not() {
    let folder = tempfile::tempdir().unwrap();
    let (_, mut drawn) =
        run(&folder, &["--headless", "--size=160x90", "--validate", "--play", PLAYTHROUGH]);
    assert_eq!((&drawn["outcome"], &drawn["problem"]), (&json!("won"), &Value::Null));
    assert!(drawn.as_object_mut().unwrap().remove("sounds").unwrap().as_u64() > Some(50));
    let (screen, state) = run(&folder, &["--ascii", "--play", PLAYTHROUGH]);
    assert!(screen.contains("THE BEACONS BURN") && screen.contains("###"), "{screen}");
    assert_eq!(state, drawn);
    assert_eq!(run(&folder, &["--ascii", "--frames=600"]).1["outcome"], "playing");
}

#[test]
fn a_jump_may_be_a_little_late_or_early_and_pits_end_the_game() {
    let folder = edited(
        "levels.py",
        "LEVELS = [",
        "LEVELS = [Layout('Ledge', 'meadow', '\\nP           \\n##          \\n\\n\\n\\n'),",
    );
    let play = |frames: u64, keys: &[(u64, &str)]| {
        let start = [json!([0, {"key_down": "Enter"}]), json!([1, {"key_up": "Enter"}])];
        let events = keys.iter().map(|(frame, key)| json!([frame, {"key_down": key}]));
        let events = Vec::from_iter(start.into_iter().chain(events));
        let tape = json!({"version": 1, "size": [160, 90], "scale": 1, "frames": frames, "events": events});
        std::fs::write(folder.path().join("tape.json5"), tape.to_string()).unwrap();
        run(&folder, &["--ascii", "--assets=.", "--play=tape.json5"]).1
    };
    let rises = |frames, keys: &[_]| play(frames, keys)["player"]["vy"].as_f64().unwrap() < 0.0;
    // The player leaves the ledge in frame 28.
    assert_eq!(play(30, &[(10, "D")])["player"]["grounded"], false);
    assert_eq!([32, 40].map(|at| rises(at + 2, &[(10, "D"), (at, "Space")])), [true, false]);
    // A full jump from frame 10 lands in about frame 48.
    assert!(!rises(46, &[(10, "Space"), (44, "K")]));
    assert_eq!([44, 30].map(|at| rises(54, &[(10, "Space"), (at, "K")])), [true, false]);
    assert_eq!(play(600, &[(10, "D")])["outcome"], "lost");
}

#[test]
fn an_enemy_is_edited_in_play_and_broken_edits_name_their_line() {
    let stride = "self.body.vx = self.facing * 28";
    let folder = edited("main.py", "world.screen = \"title\"", "world.screen = \"playing\"");
    let mut game =
        command(&folder, &["--ascii", "--assets=.", "--frames=3000000", "--report=report.json"]);
    // Each version says once that it runs.
    let speaks = |word: &str, then: &str| {
        format!(
            "{stride}; import sys; globals().get('said') or print('{word}', file=sys.stderr); globals()['said'] = 1; {then}"
        )
    };
    save(&folder, "enemies.py", stride, &speaks("first", ""));
    let mut child = Running(game.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap());
    let (errors, (sender, lines)) = (child.0.stderr.take().unwrap(), mpsc::channel());
    std::thread::spawn(move || BufReader::new(errors).lines().try_for_each(|it| sender.send(it)));
    let expect = |text: &str| {
        let next = || lines.recv_timeout(Duration::from_secs(60)).expect(text).unwrap();
        while !next().contains(text) {}
    };

    expect("first");
    let line = save(&folder, "enemies.py", stride, "self.body.vx = = 1");
    expect(&format!("enemies.py:{line}: SyntaxError"));
    for broken in ["self.body.vx = misspelt", "while True: pass"] {
        save(&folder, "enemies.py", stride, broken);
        expect(&format!("enemies.py\", line {line}, in think"));
        expect("Went back");
    }
    save(&folder, "enemies.py", stride, &speaks("second", "game.quit()"));
    expect("second");
    assert!(child.0.wait().unwrap().success());
}

#[test]
fn the_stub_is_up_to_date() {
    let output = command(&tempfile::tempdir().unwrap(), &["--stub"]).output().unwrap();
    let kept = std::fs::read_to_string(Path::new(ASSETS).join("game.pyi")).unwrap();
    assert_eq!(
        String::from_utf8(output.stdout).unwrap(),
        kept.replace("\r\n", "\n"),
        "write it with --stub"
    );
}
