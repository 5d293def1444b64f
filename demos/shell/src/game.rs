//! The main thread's side of a frame: input, the demo's rules and its panels.

use std::sync::mpsc;
use std::time::Instant;

use anyhow::{Context, Result};
use glam::UVec2;
use jogak_render_vk::{Gpu, RenderThread};
use serde_json::json;

use crate::painter::{Outcome, Packet, Painter, Task};
use crate::recording::Recording;
use crate::{Args, Demo, Input, Stage};

const FIXED_STEP: f32 = 1.0 / 60.0;
/// A longer pause is not made up for.
const LONGEST_STEP: f32 = 0.25;
/// How many frames a headless replay draws, at its end.
const REPLAY_TAIL: u64 = 2;

pub(crate) struct Game<'a, D> {
    args: &'a Args,
    demo: D,
    stage: Stage,
    input: Input,
    pub(crate) egui: egui::Context,
    /// What is played, or recorded and played at once, so that a replay sees the very same events.
    tape: Option<Recording>,
    last_frame: Option<u64>,
    submitted: u64,
    clock: Option<Instant>,
    packet: Packet,
    thread: RenderThread<Packet>,
    outcome: mpsc::Receiver<Outcome>,
}

/// Calls a function when the render thread ends, even by a panic.
struct Notifier<F: Fn()>(F);

impl<F: Fn()> Drop for Notifier<F> {
    fn drop(&mut self) {
        self.0();
    }
}

impl<'a, D: Demo> Game<'a, D> {
    /// `ready` is called from the render thread when it can take another packet, or has stopped.
    pub(crate) fn new(
        args: &'a Args,
        replay: Option<Recording>,
        mut painter: Painter,
        load: impl FnOnce(&Gpu, &mut Stage) -> Result<D>,
        ready: impl Fn() + Send + 'static,
    ) -> Result<Self> {
        let mut stage = Stage::default();
        let demo = load(&painter.gpu, &mut stage)?;
        let last_frame = args
            .frames
            .or(args.headless.then(|| replay.as_ref().map_or(1, |replay| replay.frames)));
        let tape = replay.or_else(|| args.record.as_ref().map(|_| Recording::new()));
        let clock = (painter.has_window() && tape.is_none()).then(Instant::now);

        let ((report, outcome), with_picture, ready) =
            (mpsc::channel(), args.screenshot.is_some(), Notifier(ready));
        let thread = RenderThread::spawn(move |packet: &mut Packet| {
            match packet.task {
                Task::Conclude => _ = report.send(painter.conclude(with_picture)?),
                _ => painter.paint(packet)?,
            }
            let Notifier(ready) = &ready;
            ready();
            Ok(())
        })?;
        let (input, egui, packet) = Default::default();
        Ok(Self {
            args,
            demo,
            stage,
            input,
            egui,
            tape,
            last_frame,
            submitted: 0,
            clock,
            packet,
            thread,
            outcome,
        })
    }

    pub(crate) fn is_over(&self) -> bool {
        self.last_frame.is_some_and(|last| self.submitted >= last)
    }

    /// Runs the next frame, and fills the packet with it.
    pub(crate) fn step(
        &mut self,
        mut raw: egui::RawInput,
        size: UVec2,
    ) -> Result<egui::PlatformOutput> {
        let elapsed =
            self.clock.as_mut().map(|clock| std::mem::replace(clock, Instant::now()).elapsed());
        (self.input.seconds, self.input.size) =
            (elapsed.map_or(FIXED_STEP, |time| time.as_secs_f32().min(LONGEST_STEP)), size);
        self.follow_tape(&mut raw, size);

        let with_panels = !self.args.headless || self.args.play.is_some();
        let mut output = self.egui.run_ui(raw, |ui| {
            if with_panels {
                self.demo.ui(&mut self.stage, ui);
            }
        });
        let Self { stage, packet, .. } = self;
        packet.panels.meshes =
            self.egui.tessellate(std::mem::take(&mut output.shapes), output.pixels_per_point);
        packet.panels.textures.append(std::mem::take(&mut output.textures_delta));
        packet.panels.scale = output.pixels_per_point;

        self.input.read(&self.egui);
        stage.canvas.clear();
        self.demo.update(stage, &self.input)?;
        stage.scene.advance(self.input.seconds)?;

        let skips = self.args.headless && self.args.play.is_some() && !self.args.draw_all;
        let early = self.last_frame.is_some_and(|last| self.submitted + REPLAY_TAIL < last);
        packet.task = if skips && early { Task::Skip } else { Task::Draw };
        stage.scene.move_changes_to(&mut packet.changes);
        std::mem::swap(&mut stage.canvas, &mut packet.canvas);
        (packet.size, packet.camera, packet.quality) = (size, stage.camera, stage.quality);
        packet.settings.clone_from(&stage.settings);
        Ok(std::mem::take(&mut output.platform_output))
    }

    fn follow_tape(&mut self, raw: &mut egui::RawInput, size: UVec2) {
        let scale = &mut raw.viewports.entry(raw.viewport_id).or_default().native_pixels_per_point;
        match &mut self.tape {
            Some(tape) if self.args.record.is_some() => {
                (tape.size, tape.scale) = (size, scale.unwrap_or(1.0));
                tape.push(&raw.events);
                raw.events = tape.play(self.submitted);
            }
            // When a replay in a window has ended, the player takes over.
            Some(tape) if self.submitted < tape.frames => {
                (*scale, raw.events) = (Some(tape.scale), tape.play(self.submitted))
            }
            _ => {}
        }
        if self.clock.is_none() {
            let points = size.as_vec2() / scale.unwrap_or(1.0);
            raw.screen_rect =
                Some(egui::Rect::from_min_size(egui::Pos2::ZERO, points.to_array().into()));
            (raw.time, raw.focused) = (Some(self.submitted as f64 * f64::from(FIXED_STEP)), true);
        }
    }

    /// Hands the packet over, waiting for the render thread if it is busy.
    pub(crate) fn submit(&mut self) -> Result<()> {
        self.thread.submit(&mut self.packet)?;
        self.submitted += 1;
        // Times differ from run to run, and a headless run's panels must not.
        if !self.args.headless {
            std::mem::swap(&mut self.stage.stats, &mut self.packet.stats);
        }
        Ok(())
    }

    /// Writes the files that were asked for. A recording is written even if `played` is an error.
    pub(crate) fn finish(mut self, played: Result<()>) -> Result<()> {
        let saved =
            self.tape.zip(self.args.record.as_ref()).map_or(Ok(()), |(tape, path)| tape.save(path));
        played.and(saved)?;
        self.packet.task = Task::Conclude;
        self.thread.submit(&mut self.packet)?;
        self.thread.finish()?;
        let Outcome { stats, frame_ms, picture } = self.outcome.recv()?;

        if let Some((path, (size, pixels))) = self.args.screenshot.as_ref().zip(picture) {
            image::save_buffer_with_format(
                path,
                &pixels,
                size.x,
                size.y,
                image::ColorType::Rgba8,
                image::ImageFormat::Png,
            )
            .with_context(|| format!("cannot write {}", path.display()))?;
        }
        let Some(path) = &self.args.report else { return Ok(()) };
        let passes: serde_json::Map<_, _> =
            stats.passes.iter().map(|pass| (pass.name.into(), json!(pass.milliseconds))).collect();
        let report = json!({
            "device": stats.device,
            "frames": self.submitted,
            "frame_ms": frame_ms,
            "cpu_ms": stats.cpu_ms,
            "passes": passes,
            "counters": stats.counters,
            "state": self.demo.state(&self.stage),
        });
        std::fs::write(path, format!("{report:#}\n"))
            .with_context(|| format!("cannot write {}", path.display()))
    }
}
