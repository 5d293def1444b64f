//! Plays the game as a user would, by recorded input.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::{Value, json};

const PLAYTHROUGH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/playthrough.json5");

fn horror(folder: &Path, arguments: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_horror"));
    command.current_dir(folder).env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
    command.env("XDG_DATA_HOME", folder.join("data")).args(arguments);
    command.args(["--headless", "--size", "160x90", "--report", "report.json"]).output().unwrap()
}

#[track_caller]
fn report(folder: &Path, arguments: &[&str]) -> Value {
    let output = horror(folder, arguments);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let report: Value = jogak_text::from_file(folder.join("report.json")).unwrap();
    assert_eq!(report["state"]["problems"], json!([]));
    report
}

/// Plays these events, and returns the report.
#[track_caller]
fn play(folder: &Path, frames: u64, events: Value, arguments: &[&str]) -> Value {
    let tape =
        json!({"version": 1, "size": [160, 90], "scale": 1, "frames": frames, "events": events});
    std::fs::write(folder.join("tape.json5"), tape.to_string()).unwrap();
    report(folder, &[&["--play", "tape.json5"], arguments].concat())
}

fn taps(keys: &[&str]) -> Vec<Value> {
    let tap = |(frame, key)| [json!([frame, {"key_down": key}]), json!([frame, {"key_up": key}])];
    keys.iter().enumerate().flat_map(tap).collect()
}

fn checkpoints(folder: &Path) -> Vec<PathBuf> {
    let mut files: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    files
}

#[test]
fn the_playthrough_wins_and_so_does_the_rest_of_it_in_a_new_process() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let whole = report(folder, &["--play", PLAYTHROUGH, "--validate"]);
    assert_eq!(whole["state"]["outcome"], "won");
    assert!(!folder.join("data").exists(), "a replay must leave the player's saves alone");
    for counter in [
        "light_volumes",
        "cached_shadow_maps",
        "occluders",
        "reflection_pixels",
        "eigen_blends",
        "target_root_motion_steps",
    ] {
        assert!(whole["counters"][counter].as_u64() > Some(0), "{counter}");
    }

    // Quit in the very frame of the third checkpoint, which is saved as two enemies close in.
    let saved = whole["state"]["saved_in_frames"][2].as_u64().unwrap();
    report(
        folder,
        &["--play", PLAYTHROUGH, "--saves", "saves", "--frames", &(saved + 1).to_string()],
    );
    let tape: Value = jogak_text::from_file(PLAYTHROUGH).unwrap();
    let shifted = |event: &Value| {
        // Whatever was held then is pressed again once the menu has gone.
        let (frame, action) = (event[0].as_u64().unwrap(), &event[1]);
        let is_held = |kind, which: Value| action[kind] == which;
        let holds = action.get("modifiers").is_some()
            || ["key_down", "key_up"]
                .into_iter()
                .any(|kind| is_held(kind, json!("W")) || is_held(kind, json!("S")))
            || ["button_down", "button_up"].into_iter().any(|kind| is_held(kind, json!(1)));
        (frame > saved || holds).then(|| json!([frame.saturating_sub(saved).max(1), action]))
    };
    let events = taps(&["Enter"])
        .into_iter()
        .chain(tape["events"].as_array().unwrap().iter().filter_map(shifted));
    let rest = play(
        folder,
        tape["frames"].as_u64().unwrap() - saved,
        events.collect(),
        &["--saves", "saves"],
    );
    for key in ["outcome", "keys", "health", "dead_enemies", "rounds", "memories", "position"] {
        assert_eq!(rest["state"][key], whole["state"][key], "{key}");
    }
    assert!(whole["state"]["dead_enemies"].as_array().unwrap().len() >= 8);

    // The menu's third line lists the checkpoints. The newest is damaged, so the one before it loads.
    let files = checkpoints(&folder.join("saves"));
    let bytes = std::fs::read(&files[files.len() - 1]).unwrap();
    std::fs::write(&files[files.len() - 1], &bytes[..bytes.len() / 2]).unwrap();
    let state = &play(folder, 6, taps(&["S", "S", "Enter", "Enter"]).into(), &["--saves", "saves"])
        ["state"];
    let notice = state["notices"][0].as_str().unwrap();
    assert!(notice.contains("Roof.jogak") && notice.contains("damaged"), "{notice}");
    assert_eq!((&state["screen"], state["keys"].as_array().unwrap().len()), (&json!("Playing"), 4));
}

#[test]
fn with_no_input_nothing_is_won() {
    let folder = tempfile::tempdir().unwrap();
    let state = &play(folder.path(), 600, json!([]), &[])["state"];
    assert_eq!((&state["outcome"], &state["screen"]), (&json!("unfinished"), &json!("Title")));
}

#[test]
fn with_a_gamepad_the_hero_runs_into_an_enemy_dies_and_returns_to_the_checkpoint() {
    let folder = tempfile::tempdir().unwrap();
    let mut events = json!([
        [0, {"pad_down": "south"}], [1, {"pad_up": "south"}], [2, {"pad_down": "left_bumper"}],
        [2, {"left_stick": [0, 1]}], [560, {"left_stick": [0, 0]}],
    ]);
    assert_eq!(play(folder.path(), 1700, events.clone(), &[])["state"]["outcome"], "dead");
    events.as_array_mut().unwrap().push(json!([1700, {"pad_down": "south"}]));
    let state = &play(folder.path(), 1703, events, &[])["state"];
    assert_eq!((&state["health"], &state["position"][0]), (&json!(100), &json!(3.0)));
}

#[test]
fn settings_are_kept_and_a_bad_model_is_named() {
    let folder = tempfile::tempdir().unwrap();
    play(folder.path(), 5, taps(&["S", "Enter", "A", "A"]).into(), &["--saves", "내 저장"]);
    let settings: Value =
        jogak_text::from_file(folder.path().join("내 저장/settings.json5")).unwrap();
    assert_eq!(settings["volume"], 6);

    std::fs::write(
        folder.path().join("cube.gltf"),
        r#"{"asset": {"version": "2.0"}, "nodes": [{}]}"#,
    )
    .unwrap();
    let output = horror(folder.path(), &["--character", "cube.gltf"]);
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(1)
            && message.contains("cube.gltf")
            && message.contains("no clip"),
        "{message}"
    );
}

#[test]
#[ignore = "needs JOGAK_CORPUS"]
fn the_knight_walks_in_the_heros_place() {
    let folder = tempfile::tempdir().unwrap();
    let knight = std::env::var("JOGAK_CORPUS").unwrap() + "/gltf/Knight.glb";
    let events = json!([[0, {"key_down": "Enter"}], [1, {"key_down": "W"}]]);
    let report = play(folder.path(), 60, events, &["--character", &knight, "--validate"]);
    assert!(report["state"]["position"][0].as_f64() > Some(4.0));
}

#[test]
fn an_open_door_lets_the_hero_out_from_behind_it() {
    use horror_game::{Controls, Game};
    use jogak_engine::prelude::*;

    let assets = jogak_engine::Assets::folder(concat!(env!("CARGO_MANIFEST_DIR"), "/assets"));
    let mut game = Game::new(assets.unwrap()).unwrap();
    let [hero, floor] = ["Hero", "Floor 2"].map(|name| game.world.find_named(name).unwrap());
    game.world.set_parent(hero, Some(floor), None).unwrap();
    game.world.get_mut::<Transform>(hero).unwrap().translation = Vec3::new(39.4, 0.0, 2.15);
    let opening = [Controls { interact: true, ..Controls::default() }; 120];
    let backing = [Controls { movement: Vec2::NEG_Y, ..Controls::default() }; 120];
    opening.iter().chain(&backing).for_each(|controls| game.step(Some(controls)).unwrap());
    let door = game.world.find_named("Stair door 2").unwrap();
    assert!(game.world.get::<horror_game::Door>(door).unwrap().is_open);
    assert!(game.feet().x < 38.0 && (game.feet().y - 3.2).abs() < 0.01, "{}", game.feet());
}

#[test]
fn a_checkpoint_from_another_level_opens_and_says_so() {
    use horror_game::{Cue, Game};
    use jogak_engine::{Assets, Command, Transform, World};

    let (source, folder) =
        (concat!(env!("CARGO_MANIFEST_DIR"), "/assets"), tempfile::tempdir().unwrap());
    let assets = Assets::folder(source).unwrap();
    for path in assets.list() {
        let file = folder.path().join(path.as_str());
        jogak_engine::jogak_serialize::write_file(file, &assets.read(&path).unwrap()).unwrap();
    }
    let first = Game::new(assets.clone()).unwrap();
    let checkpoint = first.world.checkpoint().unwrap();
    let warns = |lift: f32, checkpoint: &_| {
        let mut level = World::open(assets.clone(), "level.json5").unwrap();
        let actor = level.find_named("Hero").unwrap();
        let mut place = *level.get::<Transform>(actor).unwrap();
        place.translation.y += lift;
        level.apply(&Command::place(level.guid(actor), &place).unwrap()).unwrap();
        level.save(folder.path().join("level.json5")).unwrap();
        let mut game = Game::new(Assets::folder(folder.path()).unwrap()).unwrap();
        game.restore(checkpoint).unwrap();
        assert_eq!(game.feet(), first.feet());
        matches!(&game.cues[..], [Cue::Message(text)] if text.contains("another version"))
    };
    assert!(!warns(0.0, &checkpoint), "saving again is no edit");
    assert!(warns(1.0, &checkpoint));

    // A save need not have the level's hash.
    let mut old = Game::new(assets.clone()).unwrap().world;
    let actor = old.guid(old.find_named("Hero").unwrap());
    old.apply(&Command::RemoveComponent { actor, component: "Origin".into() }).unwrap();
    assert!(!warns(0.0, &old.checkpoint().unwrap()));
}
