#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod action;
mod args;
#[cfg(feature = "audio")]
mod audio;
mod camera_rig;
mod executor;
#[cfg(feature = "text")]
mod font;
mod game;
#[cfg(feature = "gamepad")]
mod gamepad;
mod input;
mod menu;
mod painter;
mod panels;
#[cfg(feature = "engine")]
mod presenter;
mod recording;
mod report;
pub mod switches;
#[cfg(feature = "audio")]
mod synth;
mod window;

use std::process::ExitCode;

pub use action::{Action, Pad};
use anyhow::{Result, ensure};
pub use args::{Args, data_folder};
#[cfg(feature = "audio")]
pub use audio::{Audio, Playback, Sound, Sounds, load_sounds};
pub use camera_rig::CameraRig;
pub use executor::{Budget, Executor, Task};
#[cfg(feature = "text")]
pub use font::add_korean_font;
pub use input::{Control, Input};
use jogak_render_vk::{
    Camera, Canvas, Counters, Frame, Gpu, PassTime, Quality, Scene, Settings, Texture,
};
pub use menu::{Choice, Menu, default_font, show_problem};
pub use panels::{Panels, View};
#[cfg(feature = "engine")]
pub use presenter::{Presenter, build_effect};
pub use recording::replay;
pub use report::write_png;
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
    /// A colour to draw the canvas on, in place of the 3D scene.
    pub backdrop: Option<glam::Vec4>,
    /// Hides the pointer and keeps it in the window, so that the mouse gives [`Input::look`].
    pub captures_pointer: bool,
    /// Ends the run after this frame.
    pub quit: bool,
    /// The loudspeakers.
    #[cfg(feature = "audio")]
    pub audio: Audio,
    jobs: painter::Jobs,
}

impl Stage {
    /// Records passes on the render thread before this frame's picture is begun, even in a frame
    /// that a replay does not draw. So it can keep a texture up to date.
    pub fn before_picture(
        &mut self,
        job: impl FnOnce(&mut Frame) -> jogak_render_vk::Result<()> + Send + 'static,
    ) {
        self.jobs.before.push(Box::new(job));
    }

    /// Records passes over this frame's picture, after the scene and before the canvas.
    pub fn under_canvas(
        &mut self,
        job: impl FnOnce(&mut Frame, &Texture) -> jogak_render_vk::Result<()> + Send + 'static,
    ) {
        self.jobs.under_canvas.push(Box::new(job));
    }
}

/// Measurements of a frame.
#[derive(Clone, Debug, Default)]
pub struct Stats {
    /// The GPU's name.
    pub(crate) device: String,
    /// The GPU's time for each pass.
    pub(crate) passes: Vec<PassTime>,
    /// The render thread's time, without waits.
    pub(crate) cpu_ms: f32,
    /// What was drawn.
    pub(crate) counters: Counters,
    /// The preset and the render scale that were used.
    pub quality: (Quality, f32),
}

/// A demo's rules. All of it runs on the main thread.
pub trait Demo {
    /// Advances by one frame.
    fn update(&mut self, stage: &mut Stage, input: &Input) -> Result<()>;

    /// Lays out its panels. A headless run has none, unless it replays a recording.
    fn ui(&mut self, _stage: &mut Stage, _ui: &mut egui::Ui) {}

    /// Called once, for panels that run on the render thread in place of [`Demo::ui`]. They are
    /// drawn in a headless run too.
    fn panels(&mut self) -> Option<Box<dyn Panels>> {
        None
    }

    /// Adds input of the demo's own making to the next frame. It is followed and recorded like a
    /// player's, so a bot can write a playthrough.
    fn pilot(&mut self, _actions: &mut Vec<Action>) {}

    /// Called ten times a second in place of [`Demo::update`] while the window is minimised.
    fn update_hidden(&mut self) {}

    /// Whether the window's close button ends the run. If not, ask the user, and set [`Stage::quit`].
    fn may_close(&mut self) -> bool {
        true
    }

    /// Called after the last frame of a run that met no error.
    fn finish(&mut self) -> Result<()> {
        Ok(())
    }

    /// An object of counts that join the renderer's in the report.
    fn counters(&self) -> serde_json::Value {
        serde_json::json!({})
    }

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
    let (mut log, start) = (None, std::time::Instant::now());
    let load = |gpu: &Gpu, stage: &mut Stage| {
        log = Some(gpu.validation_log());
        load(gpu, stage)
    };
    let result = if args.headless {
        run_headless(args, start, load)
    } else {
        window::run(name, args, start, load)
    };
    // Read last, as leaks are reported when the device is destroyed.
    let messages = log.map(|log| log.messages()).unwrap_or_default();
    let validated = || {
        ensure!(messages.is_empty(), "validation failed:\n{}", messages.join("\n"));
        Ok(())
    };
    exit_code(name, result.and_then(|()| validated()))
}

/// Prints an error after the program's name.
pub fn exit_code(name: &str, result: Result<()>) -> ExitCode {
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{name}: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run_headless<D: Demo>(
    args: &Args,
    start: std::time::Instant,
    load: impl FnOnce(&Gpu, &mut Stage) -> Result<D>,
) -> Result<()> {
    let replay = args.replay()?;
    let size = args.picture_size(replay.as_ref()).unwrap_or(args::DEFAULT_SIZE);
    let gpu = Gpu::new(&args.gpu_desc())?;
    let mut game = Game::new(args, replay, Painter::new(&gpu, None, start)?, load, || {})?;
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
