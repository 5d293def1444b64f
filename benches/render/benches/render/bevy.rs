//! Drives the Bevy program in `benches/bevy`, which `JOGAK_BEVY` may name if it is already built.

use std::io::{BufRead, BufReader, Lines, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use jogak_render_vk::glam::UVec2;

use crate::Frames;

/// How far the two pictures may differ on average, out of 255. Their tone mapping differs.
const LIKENESS: f64 = 24.0;

pub(crate) struct Bevy {
    child: Child,
    replies: Lines<BufReader<ChildStdout>>,
}

fn program() -> PathBuf {
    if let Some(built) = std::env::var_os("JOGAK_BEVY") {
        return built.into();
    }
    let (manifest, target) = (
        concat!(env!("CARGO_MANIFEST_DIR"), "/../bevy/Cargo.toml"),
        jogak_bench::output_folder().join("bevy"),
    );
    let build = Command::new(env!("CARGO"))
        .args(["build", "--release", "--manifest-path", manifest, "--target-dir"])
        .arg(&target)
        .status();
    assert!(build.is_ok_and(|status| status.success()), "Bevy did not build");
    target.join("release/jogak-bench-bevy")
}

impl Bevy {
    pub(crate) fn start(device: &str, scene: &str, size: UVec2, occlusion: bool) -> Self {
        let mut child = Command::new(program())
            .args([scene, &size.x.to_string(), &size.y.to_string(), &occlusion.to_string()])
            .envs([("WGPU_BACKEND", "vulkan"), ("WGPU_ADAPTER_NAME", device)])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("Bevy did not start");
        let mut bevy =
            Self { replies: BufReader::new(child.stdout.take().unwrap()).lines(), child };
        assert_eq!(bevy.reply(), device, "Bevy chose another device");
        bevy
    }

    /// Saves its picture beside ours, and checks that they show the same thing.
    pub(crate) fn saved(mut self, path: &Path) -> Self {
        self.ask(&path.to_string_lossy());
        let scene = path.file_name().unwrap().to_string_lossy();
        let ours = path.with_file_name(format!("{}ours.png", scene.split("bevy").next().unwrap()));
        if let Ok(ours) = image::open(ours) {
            let [ours, theirs] =
                [ours, image::open(path).unwrap()].map(|picture| picture.into_rgb8().into_raw());
            let difference =
                ours.iter().zip(theirs).map(|(a, b)| f64::from(a.abs_diff(b))).sum::<f64>()
                    / ours.len() as f64;
            assert!(
                difference < LIKENESS,
                "{scene} differs from ours by {difference:.1} on average"
            );
        }
        self
    }

    fn ask(&mut self, request: &str) -> String {
        writeln!(self.child.stdin.as_ref().unwrap(), "{request}").expect("Bevy stopped");
        self.reply()
    }

    fn reply(&mut self) -> String {
        self.replies.next().expect("Bevy stopped").unwrap()
    }
}

impl Frames for Bevy {
    fn time(&mut self, frames: u64) -> Duration {
        Duration::from_nanos(self.ask(&frames.to_string()).parse().unwrap())
    }
}

impl Drop for Bevy {
    /// Closing its input ends it, with its device idle.
    fn drop(&mut self) {
        let _ = self.child.wait();
    }
}
