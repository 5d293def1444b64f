//! Runs the viewer as a user would: headless, and in a window under Xvfb.

use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;

/// A scratch folder to run in.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.0)
            .env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"))
            .env_remove("WAYLAND_DISPLAY");
        command
    }

    fn viewer(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_viewer"));
        command.args(arguments);
        command
    }

    /// Draws with validation, and returns the picture and the report.
    fn draw(&self, arguments: &[&str]) -> (image::RgbImage, Value) {
        let size = if arguments.contains(&"--play") { &[][..] } else { &["--size", "160x120"] };
        let common =
            ["--headless", "--validate", "--screenshot", "out.png", "--report", "out.json"];
        succeed(self.viewer(arguments).args(size).args(common).output().unwrap());
        (image::open(self.0.path().join("out.png")).unwrap().into_rgb8(), self.json("out.json"))
    }

    fn json(&self, name: &str) -> Value {
        serde_json::from_slice(&std::fs::read(self.0.path().join(name)).unwrap()).unwrap()
    }

    fn write(&self, name: &str, contents: &str) {
        std::fs::write(self.0.path().join(name), contents).unwrap();
    }
}

#[track_caller]
fn succeed(output: Output) {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

fn differing(a: &image::RgbImage, b: &image::RgbImage) -> usize {
    a.pixels()
        .zip(b.pixels())
        .filter(|(a, b)| a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > 8))
        .count()
}

#[test]
fn the_built_in_scene_is_the_same_every_run_and_each_switch_shows() {
    let folder = Folder::new();
    let (picture, report) = folder.draw(&["--frames", "2"]);
    assert!(
        picture == folder.draw(&["--frames", "2", "--shadow-cache", "off", "--occlusion", "off"]).0
    );
    assert!(
        report["frames"] == 2
            && report["frame_ms"].is_f64()
            && report["passes"]["ssr trace"].is_f64(),
        "{report:#}"
    );
    assert!(
        report["counters"]["cached_shadow_maps"].as_u64() > Some(0)
            && report["counters"]["particles"].as_u64() > Some(0)
    );

    let (plain, report) =
        folder.draw(&["--frames", "2", "--ssr", "off", "--ao", "off", "--lighting", "volumes"]);
    assert!(
        report["passes"]["light volumes"].is_f64()
            && report["passes"]["ao"].is_null()
            && differing(&picture, &plain) > 500
    );
}

#[test]
fn mistakes_exit_with_a_message_that_names_the_cause() {
    let folder = Folder::new();
    folder.write("cut.gltf", r#"{"asset": {"version": "2.0"}, "nodes": ["#);
    folder.write(
        "draco.gltf",
        r#"{"asset": {"version": "2.0"}, "extensionsRequired": ["KHR_draco_mesh_compression"]}"#,
    );
    folder.write("empty.gltf", r#"{"asset": {"version": "2.0"}}"#);
    folder.write(
        "keys.json5",
        "{version: 1, size: [8, 8], scale: 1, frames: 1, events: [[0, {key_down: 'Any'}]]}",
    );
    let refused = |command: &mut Command, code, cause: &str| {
        let output = command.output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(code) && message.contains(cause),
            "{:?}: {message}",
            output.status
        );
    };
    for (arguments, code, cause) in [
        (&["--size", "0x0"][..], 2, "each side from 1"),
        (&["--lighting", "bright"], 2, "volumes, clustered, naive"),
        (&["gone.glb"], 1, "gone.glb"),
        (&["cut.gltf"], 1, "cut.gltf: not valid glTF: EOF"),
        (&["draco.gltf"], 1, "KHR_draco_mesh_compression"),
        (&["empty.gltf", "--clip", "Walk"], 1, "no animations"),
        (
            &["empty.gltf", "--size", "8x8", "--screenshot", "no/such/folder.png"],
            1,
            "cannot write no/such/folder.png",
        ),
        (&["--play", "keys.json5"], 1, "keys.json5: in frame 0"),
        (&["--gpu", "Voodoo"], 1, "does not match"),
    ] {
        refused(folder.viewer(arguments).arg("--headless"), code, cause);
    }
    let no_driver = [("VK_DRIVER_FILES", "none.json"), ("VK_ICD_FILENAMES", "none.json")];
    refused(folder.viewer(&["--headless"]).envs(no_driver), 1, "no Vulkan driver");
    if cfg!(target_os = "linux") {
        refused(folder.viewer(&[]).env_remove("DISPLAY"), 1, "--headless");
    }
}

/// Version 1 of the recording format, which must keep playing. The pointer's jump to a click is no drag.
#[test]
fn a_recording_flies_the_camera() {
    let folder = Folder::new();
    folder.write("empty.gltf", r#"{"asset": {"version": "2.0"}}"#);
    let events = "[0, {pointer: [900, 9]}], [0, {scroll: [0, 0]}], [0, {modifiers: [false, false, false]}], [0, {text: 'e'}], \
        [7, {pointer: [500, 50]}], [7, {button_down: 0}], [9, {button_up: 0}], [10, {key_down: 'E'}], [70, {key_up: 'E'}]";
    folder.write(
        "up.json5",
        &format!("{{version: 1, size: [960, 64], scale: 1, frames: 80, events: [{events}]}}"),
    );
    let camera = |frames| {
        let report = folder.draw(&["empty.gltf", "--play", "up.json5", "--frames", frames]).1;
        glam::Vec3::from(
            serde_json::from_value::<[f32; 3]>(report["state"]["camera"].clone()).unwrap(),
        )
    };
    let (before, after) = (camera("5"), camera("80"));
    assert!(
        (after - before).abs_diff_eq(glam::Vec3::Y * 0.6 * before.length(), 1e-3),
        "{before} to {after}"
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_window_is_minimised_and_resized_and_its_recording_replays_exactly() {
    let folder = Folder::new();
    folder.write("empty.gltf", r#"{"asset": {"version": "2.0"}}"#);
    // Each step waits for the one before, and closing the window ends a run, so speed does not matter.
    let script = r#"
        set -e
        drive() { xdotool search --sync --onlyvisible --name '^viewer$' "$@"; }
        drawn() { until [ "$(xwd -silent -name viewer | tail -c 400 | tr -d '\0' | wc -c)" -gt 100 ]; do sleep 0.1; done; }
        trap 'kill $(jobs -p) 2>/dev/null || true' EXIT
        openbox >/dev/null 2>&1 & until xprop -root _NET_SUPPORTING_WM_CHECK | grep -q '#'; do sleep 0.1; done
        # Openbox can sit on a request that came as it started, until another event wakes it.
        while xprop -root -f WAKE 8s -set WAKE 1; do sleep 0.3; done >/dev/null 2>&1 &

        "$0" empty.gltf --validate --size 200x150 --quality low --screenshot resized.png &
        drive && drawn
        drive windowminimize --sync && xdotool search --name '^viewer$' windowactivate --sync
        drive windowsize --sync 480 360 && drawn && sleep 1
        wmctrl -Fc viewer; wait $!

        "$0" empty.gltf --size 400x300 --quality low --record tape.json5 --report live.json &
        drive windowactivate --sync && drawn
        drive mousemove --window %1 380 200 sleep 0.2 mousedown 1 sleep 0.2 mousemove_relative -- -30 20 sleep 0.2 mouseup 1
        wmctrl -Fc viewer; wait $!
    "#;
    succeed(
        folder
            .command("timeout")
            .args([
                "200",
                "xvfb-run",
                "-a",
                "-s",
                "-noreset -screen 0 800x600x24",
                "bash",
                "-c",
                script,
                env!("CARGO_BIN_EXE_viewer"),
            ])
            .output()
            .unwrap(),
    );
    assert_eq!(image::image_dimensions(folder.0.path().join("resized.png")).unwrap(), (480, 360));
    let (_, replayed) = folder.draw(&["empty.gltf", "--play", "tape.json5"]);
    assert_eq!(replayed["state"], folder.json("live.json")["state"]);
}

fn corpus(name: &str) -> String {
    Path::new(&std::env::var("JOGAK_CORPUS").expect("JOGAK_CORPUS"))
        .join("gltf")
        .join(name)
        .to_string_lossy()
        .into()
}

#[test]
#[ignore = "needs JOGAK_CORPUS"]
fn every_model_in_the_corpus_draws_with_validation_silent() {
    let folder = Folder::new();
    let files = [corpus(""), corpus("LightsPunctualLamp")]
        .into_iter()
        .flat_map(|path| std::fs::read_dir(path).unwrap());
    let models = files
        .map(|file| file.unwrap().path())
        .filter(|path| path.extension().is_some_and(|end| end == "glb" || end == "gltf"));
    let mut count = 0;
    for path in models {
        let (picture, report) = folder.draw(&[path.to_str().unwrap()]);
        // The sky hardly changes along a row, so the row's first pixel stands for it.
        let sky = image::RgbImage::from_fn(160, 120, |_, y| picture[(0, y)]);
        assert!(
            report["counters"]["objects"].as_u64() > Some(0) && differing(&picture, &sky) > 300,
            "{path:?} does not show"
        );
        count += 1;
    }
    assert!(count >= 12);
}

#[test]
#[ignore = "needs JOGAK_CORPUS"]
fn a_blend_space_on_a_sample_is_that_clip_and_time_moves_it() {
    let (folder, fox) = (Folder::new(), corpus("Fox.glb"));
    let draw = |arguments: &[&str]| folder.draw(&[&[fox.as_str()], arguments].concat()).0;
    let running = draw(&["--clip", "Run", "--time", "0.3"]);
    assert!(differing(&running, &draw(&["--blend", "0,1", "--time", "0.3"])) < 5);
    assert!(differing(&running, &draw(&["--clip", "Run", "--time", "0.8"])) > 100);
    assert!(differing(&running, &draw(&["--clip", "Run", "--time", "0.3", "--skeleton"])) > 100);
}
