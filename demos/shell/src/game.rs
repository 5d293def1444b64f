//! The main thread's side of a frame: input, the demo's rules and its panels.

use std::sync::mpsc;
use std::time::Instant;

use anyhow::Result;
use glam::UVec2;
use jogak_profiler::{frame_mark, scope};
use jogak_render_vk::{Gpu, RenderThread};

use crate::action::Translator;
use crate::painter::{Outcome, Packet, Painter, Task};
use crate::recording::Recording;
use crate::{Action, Args, Demo, Input, Stage, Stats, View, report};

pub(crate) const FIXED_STEP: f32 = 1.0 / 60.0;
/// A longer pause is not made up for.
const LONGEST_STEP: f32 = 0.25;
/// How many frames a headless replay draws, at its end.
const REPLAY_TAIL: u64 = 2;

pub(crate) struct Game<'a, D> {
    args: &'a Args,
    pub(crate) demo: D,
    pub(crate) stage: Stage,
    input: Input,
    /// The next frame's input that does not pass through egui.
    pub(crate) actions: Vec<Action>,
    translator: Translator,
    pub(crate) egui: egui::Context,
    /// With panels on the render thread, what each of their frames asks of the window.
    remote_panels: Option<mpsc::Receiver<egui::PlatformOutput>>,
    lasting: egui::PlatformOutput,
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
        #[cfg(feature = "audio")]
        if painter.has_window() {
            stage.audio = crate::Audio::open();
        }
        let mut demo = load(&painter.gpu, &mut stage)?;
        let (asks, asked) = mpsc::channel();
        // One context, so that the window converts the pointer by the zoom that the panels have.
        let egui = egui::Context::default();
        let mut panels = demo.panels().map(|it| (it, egui.clone(), Input::default()));
        let remote_panels = panels.is_some().then_some(asked);
        let last_frame = args
            .frames
            .or(args.headless.then(|| replay.as_ref().map_or(1, |replay| replay.frames)));
        let tape = replay.or_else(|| args.record.as_ref().map(|_| Recording::new()));
        let clock = (painter.has_window() && tape.is_none()).then(Instant::now);

        let ((report, outcome), with_picture, ready) =
            (mpsc::channel(), args.screenshot.is_some(), Notifier(ready));
        let thread = RenderThread::spawn(move |packet: &mut Packet| {
            if let Some((panels, egui, input)) =
                panels.as_mut().filter(|_| packet.task != Task::Conclude)
            {
                let Packet { camera, settings, stats, .. } = packet;
                let mut view = View { camera, settings, stats };
                packet.panels.run(egui, packet.input.0.take(), |ui| panels.ui(ui, &mut view));
                (input.seconds, input.size) = (packet.input.1, packet.size);
                input.read(egui, &[]);
                panels.update(input, &mut view);
                let _ = asks.send(std::mem::take(&mut packet.panels.platform));
            }
            match packet.task {
                Task::Conclude => _ = report.send(painter.conclude(with_picture)?),
                _ => painter.paint(packet)?,
            }
            let Notifier(ready) = &ready;
            ready();
            Ok(())
        })?;
        Ok(Self {
            args,
            demo,
            stage,
            input: Input::default(),
            actions: Vec::new(),
            translator: Translator::default(),
            egui,
            remote_panels,
            lasting: egui::PlatformOutput::default(),
            tape,
            last_frame,
            submitted: 0,
            clock,
            packet: Packet::default(),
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
        scope!("step");
        let elapsed =
            self.clock.as_mut().map(|clock| std::mem::replace(clock, Instant::now()).elapsed());
        (self.input.seconds, self.input.size) =
            (elapsed.map_or(FIXED_STEP, |time| time.as_secs_f32().min(LONGEST_STEP)), size);
        self.follow_tape(&mut raw, size);

        let Self { stage, packet, demo, args, .. } = self;
        let mut platform = egui::PlatformOutput::default();
        if let Some(asked) = &self.remote_panels {
            let takes_turns = self.clock.is_none() && self.submitted > 0;
            let awaited = takes_turns.then(|| asked.recv().ok()).flatten();
            let mut outputs = awaited.into_iter().chain(asked.try_iter()).peekable();
            if outputs.peek().is_none() {
                // Nothing new: the pointer's shape and the input method stay as they are.
                (platform.cursor_icon, platform.ime) = (self.lasting.cursor_icon, self.lasting.ime);
            }
            outputs.for_each(|output| platform.append(output));
            (self.lasting.cursor_icon, self.lasting.ime) = (platform.cursor_icon, platform.ime);
            packet.input = (raw, self.input.seconds);
        } else {
            let shown = !args.headless || args.play.is_some();
            packet.panels.run(&self.egui, raw, |ui| {
                if shown {
                    demo.ui(stage, ui);
                }
            });
            platform = std::mem::take(&mut packet.panels.platform);
            self.input.read(&self.egui, &self.actions);
        }
        self.actions.clear();
        stage.canvas.clear();
        {
            scope!("update");
            demo.update(stage, &self.input)?;
        }
        stage.scene.advance(self.input.seconds)?;

        if stage.quit {
            self.last_frame = Some(self.submitted + 1);
        }
        let skips = args.headless && self.tape.is_some() && !args.draw_all;
        let early = self.last_frame.is_some_and(|last| self.submitted + REPLAY_TAIL < last);
        packet.task = if skips && early { Task::Skip } else { Task::Draw };
        stage.scene.take_changes(&mut packet.changes);
        std::mem::swap(&mut stage.canvas, &mut packet.canvas);
        std::mem::swap(&mut stage.jobs, &mut packet.jobs);
        (packet.size, packet.camera, packet.quality) = (size, stage.camera, stage.quality);
        packet.backdrop = stage.backdrop;
        packet.settings.clone_from(&stage.settings);
        Ok(platform)
    }

    fn follow_tape(&mut self, raw: &mut egui::RawInput, size: UVec2) {
        let scale = &mut raw.viewports.entry(raw.viewport_id).or_default().native_pixels_per_point;
        self.demo.pilot(&mut self.actions);
        match &mut self.tape {
            Some(tape) if self.args.record.is_some() => {
                (tape.size, tape.scale) = (size, scale.unwrap_or(1.0));
                let events = raw.events.drain(..);
                self.actions.extend(events.filter_map(|event| Action::from_event(&event)));
                tape.push(&self.actions);
            }
            // When a replay in a window has ended, the player takes over.
            Some(tape) if self.submitted < tape.frames => {
                *scale = Some(tape.scale);
                raw.events.clear();
                self.actions.clear();
                self.actions.extend(tape.actions(self.submitted).cloned());
            }
            _ => {}
        }
        raw.events.extend(self.actions.iter().filter_map(|action| self.translator.event(action)));
        if self.clock.is_none() {
            let points = size.as_vec2() / scale.unwrap_or(1.0);
            raw.screen_rect =
                Some(egui::Rect::from_min_size(egui::Pos2::ZERO, points.to_array().into()));
            (raw.time, raw.focused) = (Some(self.submitted as f64 * f64::from(FIXED_STEP)), true);
        }
    }

    /// Hands the packet over, waiting for the render thread if it is busy.
    pub(crate) fn submit(&mut self) -> Result<()> {
        scope!("hand over");
        self.thread.submit(&mut self.packet)?;
        self.submitted += 1;
        frame_mark();
        // Times differ from run to run, and a headless run's panels must not.
        if self.args.headless {
            self.packet.stats = Stats::default();
        } else {
            self.stage.stats.clone_from(&self.packet.stats);
        }
        Ok(())
    }

    /// Writes the files that were asked for. A recording is written even if `played` is an error.
    pub(crate) fn finish(mut self, played: Result<()>) -> Result<()> {
        let saved =
            self.tape.zip(self.args.record.as_ref()).map_or(Ok(()), |(tape, path)| tape.save(path));
        played.and(saved)?;
        self.demo.finish()?;
        self.packet.task = Task::Conclude;
        self.thread.submit(&mut self.packet)?;
        self.thread.finish()?;
        let outcome = self.outcome.recv()?;
        if let (Some(path), Some((size, pixels))) = (&self.args.screenshot, &outcome.picture) {
            report::write_png(path, *size, pixels)?;
        }
        let Some(path) = &self.args.report else { return Ok(()) };
        let (counters, state) = (self.demo.counters(), self.demo.state(&self.stage));
        report::write_report(path, &outcome, self.submitted, counters, state)
    }
}
