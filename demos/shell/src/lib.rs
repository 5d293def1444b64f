#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod args;
mod camera_rig;
mod game;
mod input;
mod painter;
mod recording;
mod window;

use std::process::ExitCode;

use anyhow::{Result, ensure};
pub use args::Args;
pub use camera_rig::CameraRig;
pub use input::Input;
use jogak_render_vk::{Camera, Canvas, Counters, Gpu, PassTime, Quality, Scene, Settings};
pub use {anyhow, egui};

use game::Game;
use painter::Painter;

/// All that a demo shows.
#[derive(Default)]
pub struct Stage {
    /// The 3D scene. The shell advances its clock.
    pub scene: Scene,
    /// Where it is seen from.
    pub camera: Camera,
    /// How it is drawn, before the quality preset applies.
    pub settings: Settings,
    /// `None` picks a preset and a render scale from the frame time in a window, and is
    /// [`Quality::High`] without one.
    pub quality: Option<Quality>,
    /// Drawn over the scene, and cleared before each update.
    pub canvas: Canvas,
    /// What the renderer did two frames ago.
    pub stats: Stats,
}

/// Measurements of a frame.
#[derive(Clone, Debug, Default)]
pub struct Stats {
    /// The GPU's name.
    pub device: String,
    /// The GPU's time for each pass.
    pub passes: Vec<PassTime>,
    /// The render thread's time, without waits.
    pub cpu_ms: f32,
    /// What was drawn.
    pub counters: Counters,
    /// The preset and the render scale that were used.
    pub quality: (Quality, f32),
}

/// A demo's rules. All of it runs on the main thread.
pub trait Demo {
    /// Advances by one frame.
    fn update(&mut self, stage: &mut Stage, input: &Input) -> Result<()>;

    /// Lays out its panels. A headless run has none, unless it replays a recording.
    fn ui(&mut self, _stage: &mut Stage, _ui: &mut egui::Ui) {}

    /// The `state` of the report.
    fn state(&self, _stage: &Stage) -> serde_json::Value {
        serde_json::json!({})
    }
}

/// Runs a demo as `args` say, and prints any error. `load` is called once the GPU is open.
pub fn run<D: Demo>(
    name: &str,
    args: &Args,
    load: impl FnOnce(&Gpu, &mut Stage) -> Result<D>,
) -> ExitCode {
    let mut log = None;
    let load = |gpu: &Gpu, stage: &mut Stage| {
        log = Some(gpu.validation_log());
        load(gpu, stage)
    };
    let result =
        if args.headless { run_headless(args, load) } else { window::run(name, args, load) };
    // Read last, as leaks are reported when the device is destroyed.
    let messages = log.map(|log| log.messages()).unwrap_or_default();
    let validated = || {
        ensure!(messages.is_empty(), "validation failed:\n{}", messages.join("\n"));
        Ok(())
    };
    match result.and_then(|()| validated()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{name}: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run_headless<D: Demo>(
    args: &Args,
    load: impl FnOnce(&Gpu, &mut Stage) -> Result<D>,
) -> Result<()> {
    let replay = args.replay()?;
    let size = args.picture_size(replay.as_ref()).unwrap_or(args::DEFAULT_SIZE);
    let gpu = Gpu::new(&args.gpu_desc())?;
    let mut game = Game::new(args, replay, Painter::new(&gpu, None)?, load, || {})?;
    let mut play = || {
        while !game.is_over() {
            game.step(egui::RawInput::default(), size)?;
            game.submit()?;
        }
        Ok(())
    };
    let played = play();
    game.finish(played)
}
