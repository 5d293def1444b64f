//! Plays the game by recorded input, and its rules without a window.

use std::path::Path;
use std::process::Command;

use collapse_game::{Controls, Force, Game, Lamp};
use glam::{Vec2, Vec3};
use jogak_engine::{ActorData, Assets, Collector, Collider, Level, Light, World};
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
fn a_gamepad_backs_out_of_the_pause() {
    let folder = tempfile::tempdir().unwrap();
    let text = "\u{feff}{version: 1, size: [160, 90], scale: 1, frames: 40, events: [\r\n\
        [0, {pad_down: 'start'}], [2, {pad_down: 'east'}], [3, {left_stick: [0, 1]}], // 걷기\r\n]}";
    std::fs::write(folder.path().join("나의 입력.json5"), text).unwrap();
    let walked = Vec3::from_array(
        serde_json::from_value(play(&folder.path().join("나의 입력.json5"))["position"].take())
            .unwrap(),
    );
    assert!(walked.distance(Game::new(assets()).unwrap().feet()) > 0.3);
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

#[test]
fn a_collider_stops_debris_as_it_stops_the_hero() {
    let fallen_through = |assets| {
        let mut game = Game::new(assets).unwrap();
        game.skip_to_the_collapse();
        (0..200).for_each(|_| game.step(&Controls::default()).unwrap());
        let heights = game.poses(&game.ruins[0]).map(|(center, _)| center.y);
        let fallen = heights
            .zip(&game.ruins[0].fracture.pieces)
            .filter(|(now, piece)| piece.mass.center.y > NET + 1.0 && *now < NET - 1.0);
        fallen.count()
    };
    const NET: f32 = 2.0;
    let (source, folder) = (assets(), tempfile::tempdir().unwrap());
    for path in source.list() {
        let file = folder.path().join(path.as_str());
        jogak_engine::jogak_serialize::write_file(file, &source.read(&path).unwrap()).unwrap();
    }
    let mut level = World::open(assets(), "level.json5").unwrap();
    let net = Collider { center: Vec3::Y * NET, size: Vec3::new(200.0, 0.5, 200.0) };
    level.spawn(ActorData::new("Net").with(net), None).unwrap();
    level.save(folder.path().join("level.json5")).unwrap();
    assert!(fallen_through(source) > 10);
    assert_eq!(fallen_through(Assets::folder(folder.path()).unwrap()), 0);
}

#[test]
#[cfg(target_os = "linux")]
fn a_captured_mouse_is_counted_once() {
    // The pointer cannot leave the window while the game has it, which tells when that is.
    let script = r#"
        set -e
        trap 'kill $(jobs -p) 2>/dev/null || true' EXIT
        is_free() { xdotool mousemove 700 500 getmouselocation | grep -q 'x:700 y:500'; }
        "$0" --size 64x48 --record tape.json5 &
        xdotool search --sync --onlyvisible --name '^collapse$' windowfocus --sync
        while is_free; do sleep 0.1; done
        xdotool mousemove_relative -- -30 -10 key Escape
        until is_free; do sleep 0.1; done
        xdotool key Up Return
        wait $!
    "#;
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new("timeout");
    command.args(["200", "xvfb-run", "-a", "-s", "-noreset -screen 0 800x600x24", "bash", "-c"]);
    command.args([script, env!("CARGO_BIN_EXE_collapse")]).env_remove("WAYLAND_DISPLAY");
    command.current_dir(&folder).env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let tape: Value = jogak_text::from_file(folder.path().join("tape.json5")).unwrap();
    let events = tape["events"].as_array().unwrap();
    let total =
        |axis: usize| events.iter().filter_map(|it| it[1]["look"][axis].as_f64()).sum::<f64>();
    assert_eq!([0, 1].map(total), [-30.0, -10.0]);
}
