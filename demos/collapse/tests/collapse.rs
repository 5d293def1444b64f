//! Plays the game by recorded input, and its rules without a window.

use std::path::Path;
use std::process::Command;

use collapse_game::{Controls, Force, Game, Lamp};
use glam::Vec2;
use jogak_engine::{Assets, Collector, Level, Light, World};
use serde_json::{Value, json};

const FOLDER: &str = env!("CARGO_MANIFEST_DIR");

fn play(tape: &Path) -> Value {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_collapse"));
    command.current_dir(&folder).env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
    command.args(["--headless", "--validate", "--size", "160x90", "--report", "report.json"]);
    let output = command.arg("--play").arg(tape).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let report: Value = jogak_text::from_file(folder.path().join("report.json")).unwrap();
    assert_eq!(report["state"]["problems"], json!([]));
    report["state"].clone()
}

fn assets() -> Assets {
    Assets::folder(Path::new(FOLDER).join("assets")).unwrap()
}

#[test]
fn the_playthrough_falls_walks_out_and_moves_no_anchored_piece() {
    let state = play(&Path::new(FOLDER).join("playthrough.json5"));
    let number = |name: &str| state[name].as_f64().unwrap();
    assert_eq!(state["outcome"], "won");
    assert!(number("fell") > 5.0);
    assert!(number("anchored_pieces") > 10.0 && number("free_pieces") > 100.0, "{state}");
    assert_eq!((number("anchored_moved"), number("debris_in_exit")), (0.0, 0.0));
    assert_eq!(number("failed_lamps"), 4.0);
}

#[test]
fn r_replays_the_collapse_from_whole_stairs() {
    let folder = tempfile::tempdir().unwrap();
    let state = |frames: u64| {
        let events = json!([[0, {"key_down": "R"}], [0, {"key_down": "F"}], [1, {"key_up": "R"}], [150, {"key_down": "R"}]]);
        let tape = json!({"version": 1, "size": [160, 90], "scale": 1, "frames": frames, "events": events});
        std::fs::write(folder.path().join("tape.json5"), tape.to_string()).unwrap();
        play(&folder.path().join("tape.json5"))
    };
    assert!(state(150)["free_pieces"].as_u64().unwrap() > 100);
    assert_eq!(state(155)["free_pieces"], 0);
}

#[test]
fn the_hero_falls_whichever_way_they_run() {
    for movement in [Vec2::Y, Vec2::NEG_Y, Vec2::X] {
        let mut game = Game::new(assets()).unwrap();
        game.skip_to_the_collapse();
        (0..200).for_each(|_| game.step(&Controls { movement, run: true }).unwrap());
        assert!(game.motion.fell > 4.0, "running {movement} ended at {}", game.feet());
    }
}

#[test]
fn the_baked_list_is_current_and_only_its_lamps_go_out() {
    let mut game = Game::new(assets()).unwrap();
    let collector = game.world.having::<Collector>()[0];
    let baked = game.world.get::<Collector>(collector).unwrap().gathered.clone();
    assert_eq!(baked, game.world.gather(collector));

    // The game goes by the list, and not by the volume.
    let spared = game.world.get_mut::<Collector>(collector).unwrap().gathered.pop().unwrap();
    game.skip_to_the_collapse();
    (0..170).for_each(|_| game.step(&Controls::default()).unwrap());
    for lamp in game.world.having::<Lamp>() {
        let (guid, is_out) =
            (game.world.guid(lamp), game.world.get_enabled::<Light>(lamp).is_none());
        assert_eq!(is_out, baked.contains(&guid) && guid != spared);
    }
}

#[test]
fn the_level_keeps_its_fields_when_it_is_saved() {
    let open = |path: &Path| {
        let mut world = World::new(assets());
        world.add_level(Level::open(path, &world.loader()).unwrap().value).unwrap();
        world
    };
    let (world, folder) =
        (open(&Path::new(FOLDER).join("assets/level.json5")), tempfile::tempdir().unwrap());
    world.save(folder.path().join("level.json5")).unwrap();
    let again = open(&folder.path().join("level.json5"));
    assert_eq!(again.having::<Force>().len(), 4);
    assert_eq!(again.level_value().unwrap(), world.level_value().unwrap());
}
