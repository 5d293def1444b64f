//! Runs the program as a user would.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use image::RgbImage;
use serde_json::{Value, json};

use crate::{corpus, writer};

struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_factory-map"));
        command.current_dir(&self.0).env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
        command.env_remove("JOGAK_SECRET").arg("--headless").args(arguments);
        command
    }

    /// Draws with validation, and returns the picture and the report.
    fn draw(&self, arguments: &[&str]) -> (RgbImage, Value) {
        let size = if arguments.contains(&"--play") { &[][..] } else { &["--size", "320x180"] };
        let files = ["--validate", "--screenshot", "out.png", "--report", "out.json"];
        let output = self.command(arguments).args(size).args(files).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let report = self.read("out.json");
        let all = [&output.stdout[..], &output.stderr, &report].concat();
        let all = String::from_utf8_lossy(&all);
        assert!(!all.contains(writer::PLAYER) && !all.contains("ClientIdentity"));
        (self.picture("out.png"), serde_json::from_slice(&report).unwrap())
    }

    /// Replays clicks, each a place and a button, on the generated factory.
    fn click(&self, clicks: &[([u32; 2], u8)], arguments: &[&str]) -> Value {
        let events = (0..).step_by(30).zip(clicks).flat_map(|(frame, (at, button))| {
            let actions = [
                json!({"pointer": at}),
                json!({"button_down": button}),
                json!({"button_up": button}),
            ];
            (frame + 3..).zip(actions)
        });
        let (frames, events) = (30 * clicks.len(), events.collect::<Vec<(u32, _)>>());
        let tape = json!({"version": 1, "size": [520, 480], "scale": 1, "frames": frames, "events": events});
        self.write("tape.json5", tape.to_string().as_bytes());
        self.draw(&[&["--play", "tape.json5"], arguments].concat()).1
    }

    fn picture(&self, name: &str) -> RgbImage {
        image::open(self.0.path().join(name)).unwrap().into_rgb8()
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.0.path().join(name)).unwrap()
    }

    fn write(&self, name: &str, contents: &[u8]) {
        std::fs::write(self.0.path().join(name), contents).unwrap();
    }
}

/// The share of pixels that are brighter than the ground and its grid.
fn built_up(picture: &RgbImage) -> f32 {
    picture.pixels().filter(|pixel| pixel[1] > 50).count() as f32 / picture.pixels().len() as f32
}

#[test]
fn a_save_is_drawn_exported_and_left_alone() {
    let (folder, save) = (Folder::new(), writer::save(writer::VERSIONS[2]));
    folder.write("우리 공장.sav", &save);
    let (picture, report) = folder.draw(&["우리 공장.sav", "--export", "whole.png"]);
    assert!(report["counters"]["buildings"] == 6 && report["counters"]["lightweight"] == 2);
    let whole = folder.picture("whole.png");
    assert!(
        built_up(&picture) > 0.02 && whole.width() == 4096 && folder.read("우리 공장.sav") == save
    );
}

#[test]
fn mistakes_exit_with_a_message_that_names_the_cause() {
    let (folder, save) = (Folder::new(), writer::save(writer::VERSIONS[0]));
    folder.write("cut.sav", &save[..save.len() - 9]);
    folder.write("new.sav", &writer::save((14, 70)));
    folder.write("backup", &save);
    folder.write("bad.json5", b"{version: 1, hidden");
    for (arguments, code, cause) in [
        (&["cut.sav"][..], 1, "cut.sav: the save is truncated"),
        (&["new.sav"], 1, "new.sav: the save's version (14/70) is newer"),
        (&["gone.sav"], 1, "gone.sav"),
        (&["backup", "--export", "./backup"], 1, "will not write to a save"),
        (&["--screenshot", "cut.sav"], 1, "will not write to a save"),
        (&["--toggles", "bad.json5"], 1, "bad.json5"),
        (&["--join"], 1, "needs the host's secret"),
        (&["--buildings", "5000001"], 2, "5000000"),
        (&["--budget", "NaN"], 2, "0.1 to 100"),
    ] {
        let output = folder.command(arguments).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(code) && message.contains(cause), "{message}");
        assert!(!message.contains(writer::PLAYER));
    }
}

#[test]
fn clicks_place_dismantle_and_toggle_and_toggles_are_remembered() {
    let folder = Folder::new();
    let placed = folder.click(&[([300, 30], 0), ([480, 30], 0)], &[]);
    assert!(
        placed["counters"]["buildings"] == 8002 && placed["state"]["hovered"] == "ConstructorMk1"
    );
    let dismantled = folder.click(&[([300, 30], 0), ([300, 30], 1)], &[]);
    assert!(
        dismantled["counters"]["buildings"] == 8000 && dismantled["state"]["hovered"].is_null()
    );

    let toggles = ["--toggles", "new folder/toggles.json5"];
    let hidden = folder.click(&[([90, 72], 0)], &toggles)["state"]["hidden_categories"].take();
    assert_eq!(hidden.as_array().unwrap().len(), 1);
    let (filtered, report) = folder.draw(&toggles);
    assert!(report["state"]["hidden_categories"] == hidden && filtered != folder.draw(&[]).0);
}

#[test]
fn the_panel_filters_heights_and_exports_without_overwriting() {
    let folder = Folder::new();
    folder.write("factory-map-1.png", b"earlier");
    let report = folder.click(&[([60, 333], 0), ([136, 458], 0)], &[]);
    assert!(report["state"]["heights"][1].as_f64().is_some_and(|top| top < 40.0), "{report:#}");
    assert_eq!(folder.read("factory-map-1.png"), b"earlier");
    let (width, height) =
        image::image_dimensions(folder.0.path().join("factory-map-2.png")).unwrap();
    assert_eq!(width.max(height), 4096);
}

#[test]
fn a_joiner_draws_the_same_picture_as_its_host() {
    let folder = Folder::new();
    let (expected, _) = folder.draw(&["--buildings", "3000"]);
    let hosting = ["--buildings", "3000", "--host", "0", "--size", "8x8", "--frames", "6000"];
    let mut host = folder.command(&hosting).stdout(Stdio::piped()).spawn().unwrap();
    let joined = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        let line = BufReader::new(host.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        folder.draw(&line.split(' ').skip_while(|word| *word != "--join").collect::<Vec<_>>())
    }));
    host.kill().and_then(|()| host.wait()).unwrap();
    let (picture, report) = joined.unwrap();
    assert!(
        report["counters"]["buildings"] == 3000 && picture == expected && built_up(&picture) > 0.05
    );
}

#[test]
#[ignore = "needs JOGAK_CORPUS"]
fn real_saves_draw() {
    for (name, buildings) in
        [("Release-032.sav", 2993), ("Dunarr-027.sav", 18_371), ("Another-1-2.sav", 5)]
    {
        let (picture, report) = Folder::new().draw(&[corpus(name).to_str().unwrap()]);
        assert!(
            report["counters"]["buildings"] == buildings && built_up(&picture) > 0.001,
            "{name}"
        );
    }
}
