//! Runs the program on its scenes, and a scene while its files are edited.

use std::path::Path;
use std::process::{Command, Output};
use std::time::{Duration, Instant};

use gallery::{Folder, Live, Moment};
use glam::{UVec2, Vec3};
use image::RgbImage;
use jogak_render_vk::{Camera, Gpu, GpuDesc};
use serde_json::{Value, json};

fn run(folder: &Path, arguments: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_gallery"));
    command.current_dir(folder).env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
    command.args(arguments).output().unwrap()
}

#[track_caller]
fn picture(arguments: &[&str]) -> RgbImage {
    let folder = tempfile::tempdir().unwrap();
    let common = ["--headless", "--validate", "--size", "240x180", "--screenshot", "out.png"];
    let output = run(folder.path(), &[arguments, &common].concat());
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    image::open(folder.path().join("out.png")).unwrap().into_rgb8()
}

fn differing(a: &RgbImage, b: &RgbImage) -> usize {
    let differs =
        |(a, b): &(&image::Rgb<u8>, &image::Rgb<u8>)| (0..3).any(|it| a[it].abs_diff(b[it]) > 8);
    a.pixels().zip(b.pixels()).filter(differs).count()
}

#[test]
fn every_scene_validates_and_answers_to_a_parameter() {
    let changes = [
        ("meshes", "segments=4"),
        ("shadows", "bias=1"),
        ("splines", "t1=[0,0.4]"),
        ("terrain", "octaves=1"),
        ("tessellation", "detail=5"),
        ("toon", "bands=6"),
    ];
    let list = String::from_utf8(run(Path::new("."), &["--list"]).stdout).unwrap();
    let names: Vec<_> = list.lines().filter_map(|line| line.split(' ').next()).collect();
    assert_eq!(names, changes.map(|(scene, _)| scene));
    for (scene, change) in changes {
        let changed = differing(&picture(&[scene]), &picture(&[scene, "--set", change]));
        assert!(changed > 100, "{change} changed {changed} pixels of {scene}");
    }
}

#[test]
fn tessellation_has_no_cracks_unless_they_are_allowed() {
    // The lower part of the picture is all ground, so any sky in it is seen through a crack.
    let sky = |cracks: &str| {
        let picture = picture(&[
            "tessellation",
            "--set",
            "color_by_level=false",
            "--set",
            "detail=25",
            "--set",
            cracks,
        ]);
        picture.rows().skip(110).flatten().filter(|it| it[2] > 150 && it[2] > it[0]).count()
    };
    assert_eq!(sky("allow_cracks=false"), 0);
    assert!(sky("allow_cracks=true") > 5);
}

#[test]
fn a_point_follows_the_pointer() {
    let folder = tempfile::tempdir().unwrap();
    // Beside the panel of 280 pixels, the picture's middle is at (540, 200), and a unit is 200 pixels.
    let events = json!([[2, {"pointer": [530, 100]}], [3, {"button_down": 0}], [5, {"pointer": [640, 150]}], [7, {"button_up": 0}]]);
    let tape = json!({"version": 1, "size": [800, 400], "scale": 1, "frames": 9, "events": events});
    std::fs::write(folder.path().join("tape.json5"), tape.to_string()).unwrap();
    run(
        folder.path(),
        &["splines", "--headless", "--play", "tape.json5", "--report", "report.json"],
    );
    let report: Value = jogak_text::from_file(folder.path().join("report.json")).unwrap();
    assert_eq!(report["state"]["parameters"]["h1"], json!([0.5, 0.25]));
}

#[test]
fn bad_arguments_are_explained() {
    for (arguments, expected) in [
        (&["nothing"][..], "see --list"),
        (&["nowhere/toon.json5"], "no such file"),
        (&["--set", "bands=NaN"], "no NaN"),
        (&["--set", "bands=true"], "bands=true"),
    ] {
        let output = run(Path::new("."), &[arguments, &["--headless"]].concat());
        assert_eq!(output.status.code(), Some(1));
        assert!(String::from_utf8_lossy(&output.stderr).contains(expected));
    }
}

const SCENE: &str = r#"{
  version: 1,
  parameters: [{name: "tint", value: [1, 0, 0]}],
  shaders: {flat: {vertex: "shaders/screen.vert", fragment: "색 칠.frag"}},
  passes: [{shader: "flat"}],
}"#;
const SHADER: &str = "void main() {\n    pixel = vec4(tint, 1.0);\n}\n";

/// A scene of one colour that runs from a folder of its own.
struct Running {
    folder: tempfile::TempDir,
    gpu: Gpu,
    live: Live,
}

impl Running {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("own.json5"), SCENE).unwrap();
        std::fs::write(folder.path().join("색 칠.frag"), SHADER).unwrap();
        let gpu = Gpu::new(&GpuDesc::default()).unwrap();
        let live = Live::open(&gpu, &Folder::new(folder.path()), "own.json5").unwrap();
        Self { folder, gpu, live }
    }

    /// The middle of the picture.
    fn color(&mut self) -> [u8; 3] {
        let camera = Camera::looking_at(Vec3::Z * 3.0, Vec3::ZERO);
        let moment = Moment { camera, size: UVec2::splat(8), scale: 1.0, time: 0.0 };
        let picture = self.live.exhibit.picture(&moment).unwrap();
        let mut frame = self.gpu.frame().unwrap();
        picture.draw(&mut frame).unwrap();
        frame.submit().unwrap();
        picture.texture().read(&self.gpu).unwrap()[(8 * 16 + 8) * 4..][..3].try_into().unwrap()
    }

    /// Saves a file, and runs until the picture has a colour and the mistake starts with `mistake`.
    #[track_caller]
    fn save(
        &mut self,
        file: &str,
        contents: impl AsRef<[u8]>,
        color: [u8; 3],
        mistake: Option<&str>,
    ) {
        std::fs::write(self.folder.path().join(file), contents).unwrap();
        let start = Instant::now();
        loop {
            let (loaded, seen) = (self.live.poll(), (self.color(), self.live.mistake.as_deref()));
            let is_reported = seen.1.zip(mistake).is_some_and(|(seen, it)| seen.starts_with(it));
            assert!(mistake.is_none() || seen.0 == color, "the last good picture was lost");
            if loaded && seen.0 == color && (is_reported || seen.1 == mistake) {
                return;
            }
            assert!(start.elapsed() < Duration::from_secs(30), "still {seen:?}");
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}

#[test]
fn a_save_changes_the_picture_and_a_mistake_leaves_it() {
    let (mut scene, [red, green, blue]) = (Running::new(), [[255, 0, 0], [0, 255, 0], [0, 0, 255]]);
    assert_eq!(scene.color(), red);
    let greener = SCENE.replace("[1, 0, 0]", "[0, 1, 0]");
    scene.save("own.json5", &greener, green, None);
    let as_notepad_saves =
        format!("\u{feff}{}", SHADER.replace("tint", "tint.rbg").replace('\n', "\r\n"));
    scene.save("색 칠.frag", &as_notepad_saves, blue, None);

    for (from, to, line) in [
        ("passes:", "passes", "own.json5:5:"),
        ("value:", "valeu:", "own.json5:3:"),
        ("\"tint\"", "\"float\"", "own.json5:3: `float`"),
        ("shader: \"flat\"", "shader: \"flta\"", "own.json5:5: no shader"),
        ("shader: \"flat\"", "shader: \"flat\", when: \"on\"", "own.json5:5: no parameter"),
        ("색 칠.frag", "absent.frag", "own.json5:4:"),
        ("색 칠.frag", "../outside.frag", "own.json5:4: `../outside.frag` leads out"),
        ("[0, 1, 0]", "[0, NaN, 0]", "own.json5:3: a parameter holds"),
        ("version: 1", "version: 2", "own.json5:2:"),
    ] {
        scene.save("own.json5", greener.replace(from, to), blue, Some(line));
    }
    scene.save("own.json5", &greener, blue, None);
    for (text, line) in [
        (SHADER.replace("tint", "tnit"), "색 칠.frag:2:"),
        (format!("\n\n#include \"absent.glsl\"\n{SHADER}"), "색 칠.frag:3:"),
        (
            format!("layout(binding = 20) uniform sampler other;\n{SHADER}"),
            "색 칠.frag:1: `uniform`",
        ),
        ("\0".into(), "색 칠.frag:1: this is not"),
        (String::new(), "색 칠.frag:1:"),
    ] {
        scene.save("색 칠.frag", text, blue, Some(line));
    }
    scene.save("색 칠.frag", SHADER, green, None);
}

#[test]
fn textures_and_models_are_files_that_reload_too() {
    let png = |color| {
        let mut bytes = std::io::Cursor::new(Vec::new());
        RgbImage::from_pixel(2, 2, image::Rgb(color))
            .write_to(&mut bytes, image::ImageFormat::Png)
            .unwrap();
        bytes.into_inner()
    };
    let gltf = |x: f32| {
        json!({
            "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0, "translation": [x, 0, 0]}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
            "bufferViews": [{"buffer": 0, "byteLength": 36}],
            "buffers": [{"uri": "corners.bin", "byteLength": 36}],
        })
        .to_string()
    };
    let mut scene = Running::new();
    let corners = [-1f32, -1.0, 0.0, 1.0, -1.0, 0.0, 0.0, 1.0, 0.0];
    for (file, bytes) in [
        ("corners.bin", bytemuck::cast_slice(&corners)),
        ("shape.gltf", gltf(0.0).as_bytes()),
        ("paint.png", &png([0, 255, 255])),
        ("paint.frag", b"void main() { pixel = lookup(paint, incoming.uv); }"),
    ] {
        std::fs::write(scene.folder.path().join(file), bytes).unwrap();
    }
    let text = r#"{version: 1, textures: {paint: {file: "paint.png"}}, models: {shape: {file: "shape.gltf"}},
      shaders: {it: {vertex: "shaders/model.vert", fragment: "paint.frag"}},
      groups: {all: [{model: "shape"}]}, passes: [{shader: "it", group: "all"}]}"#;
    scene.save("own.json5", text, [0, 255, 255], None);
    scene.save("paint.png", "not a picture", [0, 255, 255], Some("own.json5:1: paint.png"));
    scene.save("paint.png", png([255, 255, 0]), [255, 255, 0], None);
    scene.save("shape.gltf", gltf(5.0), [0, 0, 0], None);
}

#[test]
fn a_comment_may_hold_any_words() {
    let comment = "/* A uniform 색,\r\n#include \"nothing\" // */ // buffer /*\r";
    let mut running = Running::new();
    running.save(
        "색 칠.frag",
        format!("{comment}{}", SHADER.replace("tint", "tint.gbr / 1.0")),
        [0, 0, 255],
        None,
    );
    running.save("색 칠.frag", format!("{comment}oops"), [0, 0, 255], Some("색 칠.frag:"));
}

#[test]
fn a_label_may_be_korean() {
    // Without a font for them, all syllables are the same box.
    let folder = tempfile::tempdir().unwrap();
    let [first, second] = ["가나다", "빨강색"].map(|text| {
        let file = folder.path().join(format!("{text} 장면.json5"));
        let scene =
            format!("\u{feff}{{version: 1,\r\nlabels: [{{text: '{text}', at: [0.5, 0.5]}}]}}");
        std::fs::write(&file, scene).unwrap();
        picture(&[file.to_str().unwrap()])
    });
    assert!(differing(&first, &second) > 20);
}
