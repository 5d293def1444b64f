//! The render thread's side of a frame.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use glam::{UVec2, Vec4};
use jogak_profiler::{Scope, counter, gpu_span, scope};
use jogak_render_vk::{
    Camera, Canvas, Changes, EguiPainter, Frame, Gpu, Load, PassTime, Quality, QualityGovernor,
    Renderer, Result, Settings, Texture, Window,
};

use crate::Stats;
use crate::panels::Painted;

/// The frame time that a GPU, and a software driver, is held to.
const BUDGET_MS: [f32; 2] = [15.0, 50.0];
/// Percentiles and passes' means are of at most this many frames: half an hour at 60 a second.
const MAX_INTERVALS: usize = 108_000;

/// What goes to the render thread, and comes back with `stats`.
#[derive(Default)]
pub(crate) struct Packet {
    pub(crate) task: Task,
    pub(crate) size: UVec2,
    pub(crate) changes: Changes,
    pub(crate) camera: Camera,
    pub(crate) settings: Settings,
    pub(crate) quality: Option<Quality>,
    pub(crate) canvas: Canvas,
    pub(crate) backdrop: Option<Vec4>,
    pub(crate) jobs: Jobs,
    pub(crate) panels: Painted,
    /// For panels on the render thread: egui's input, and the frame's seconds.
    pub(crate) input: (egui::RawInput, f32),
    pub(crate) stats: Stats,
}

type Job = Box<dyn FnOnce(&mut Frame) -> Result<()> + Send>;
type PictureJob = Box<dyn FnOnce(&mut Frame, &Texture) -> Result<()> + Send>;

/// A demo's own passes in one frame.
#[derive(Default)]
pub(crate) struct Jobs {
    pub(crate) before: Vec<Job>,
    pub(crate) under_canvas: Vec<PictureJob>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Task {
    #[default]
    Draw,
    /// Take the changes, and draw nothing.
    Skip,
    /// Give the [`Outcome`].
    Conclude,
}

pub(crate) struct Outcome {
    /// The last frame's, with the passes' mean times.
    pub(crate) stats: Stats,
    pub(crate) first_frame_ms: f64,
    pub(crate) frame_ms: f64,
    pub(crate) frame_ms_p99: f32,
    pub(crate) passes_p99: BTreeMap<&'static str, f32>,
    pub(crate) picture: Option<(UVec2, Vec<u8>)>,
}

pub(crate) struct Painter {
    pub(crate) gpu: Gpu,
    window: Option<(Window, QualityGovernor)>,
    renderer: Renderer,
    egui: EguiPainter,
    picture: Option<Texture>,
    stats: Stats,
    /// Frames drawn, and when the timed ones began. The first builds pipelines, so it is timed only if
    /// it is the only one.
    drawn: u32,
    timed_from: Instant,
    /// When the program began, and how long after that the first frame was finished.
    start: Instant,
    first_frame_ms: f64,
    /// When the last frame was submitted, and the time from each timed one to the next.
    last_submitted: Instant,
    intervals: Vec<f32>,
    pass_history: BTreeMap<&'static str, Vec<f32>>,
}

impl Painter {
    pub(crate) fn new(gpu: &Gpu, window: Option<Window>, start: Instant) -> Result<Self> {
        Ok(Self {
            gpu: gpu.clone(),
            window: window.map(|window| {
                (window, QualityGovernor::new(BUDGET_MS[usize::from(gpu.is_software())]))
            }),
            renderer: Renderer::new(gpu)?,
            egui: EguiPainter::default(),
            picture: None,
            stats: Stats { device: gpu.name().into(), ..Stats::default() },
            drawn: 0,
            timed_from: Instant::now(),
            start,
            first_frame_ms: 0.0,
            last_submitted: start,
            intervals: Vec::new(),
            pass_history: BTreeMap::new(),
        })
    }

    pub(crate) fn has_window(&self) -> bool {
        self.window.is_some()
    }

    pub(crate) fn paint(&mut self, packet: &mut Packet) -> Result<()> {
        scope!("paint");
        self.egui.update(&self.gpu, &mut packet.panels.textures)?;
        if packet.task == Task::Skip {
            packet.jobs.under_canvas.clear();
            if !packet.jobs.before.is_empty() {
                let mut frame = self.gpu.frame()?;
                packet.jobs.before.drain(..).try_for_each(|job| job(&mut frame))?;
                frame.submit()?;
            }
            return self.renderer.update(&mut packet.changes);
        }
        if self.drawn < 2 {
            self.timed_from = Instant::now();
            self.last_submitted = self.timed_from;
        }
        let kept = self.picture.take().filter(|picture| picture.size() == packet.size);
        let picture =
            self.picture.insert(kept.map_or_else(|| Texture::target(&self.gpu, packet.size), Ok)?);
        let governed = self
            .window
            .as_ref()
            .filter(|_| packet.quality.is_none())
            .map(|(_, governor)| governor.choice());
        let (quality, scale) = governed.unwrap_or((packet.quality.unwrap_or_default(), 1.0));
        let settings = &mut self.renderer.settings;
        std::mem::swap(settings, &mut packet.settings);
        quality.apply(settings);
        settings.render_scale = (settings.render_scale * scale).max(0.1);
        self.stats.quality = (quality, settings.render_scale);

        let mut frame = {
            scope!("wait for the GPU");
            self.gpu.frame()?
        };
        let (start, recording) = (Instant::now(), Scope::named("record passes"));
        packet.jobs.before.drain(..).try_for_each(|job| job(&mut frame))?;
        if let Some(color) = packet.backdrop {
            self.renderer.update(&mut packet.changes)?;
            Canvas::default().draw(&mut frame, picture, Load::Clear(color))?;
        } else {
            self.stats.counters =
                self.renderer.draw(&mut frame, &mut packet.changes, &packet.camera, picture)?;
        }
        packet.jobs.under_canvas.drain(..).try_for_each(|job| job(&mut frame, picture))?;
        packet.canvas.draw(&mut frame, picture, Load::Keep)?;
        self.egui.draw(&mut frame, &packet.panels.meshes, packet.panels.scale, picture)?;
        self.stats.cpu_ms = start.elapsed().as_secs_f32() * 1e3;
        drop(recording);
        self.gpu.pass_times(&mut self.stats.passes);
        tell_profiler(&self.stats);
        scope!("submit");
        match &mut self.window {
            None => frame.submit()?,
            Some((window, governor)) => {
                window.present(frame, picture)?;
                // Only the GPU's time answers to quality, and "present" includes waiting for vsync.
                let passes = self.stats.passes.iter().filter(|pass| pass.name != "present");
                governed.inspect(|_| governor.observe(passes.map(|pass| pass.milliseconds).sum()));
            }
        }
        self.drawn += 1;
        if self.drawn == 1 {
            self.gpu.wait_idle()?;
            self.first_frame_ms = self.start.elapsed().as_secs_f64() * 1e3;
        } else if self.intervals.len() < MAX_INTERVALS {
            let before = std::mem::replace(&mut self.last_submitted, Instant::now());
            self.intervals.push((self.last_submitted - before).as_secs_f32() * 1e3);
        }
        // Times lag by two frames, and the first frame's are left out.
        if self.drawn > 3 {
            for pass in &self.stats.passes {
                let times = self.pass_history.entry(pass.name).or_default();
                times.extend((times.len() < MAX_INTERVALS).then_some(pass.milliseconds));
            }
        }
        packet.stats.clone_from(&self.stats);
        Ok(())
    }

    pub(crate) fn conclude(&mut self, with_picture: bool) -> Result<Outcome> {
        self.gpu.wait_idle()?;
        let frame_ms =
            self.timed_from.elapsed().as_secs_f64() * 1e3 / f64::from(self.drawn.max(2) - 1);
        let mut stats = self.stats.clone();
        self.gpu.pass_times(&mut stats.passes);
        let frames = (self.drawn.saturating_sub(3) as usize).min(MAX_INTERVALS) as f32;
        if !self.pass_history.is_empty() {
            let mean = |(&name, times): (_, &Vec<f32>)| PassTime {
                name,
                milliseconds: times.iter().sum::<f32>() / frames,
            };
            stats.passes = self.pass_history.iter().map(mean).collect();
        }
        let passes_p99 = self
            .pass_history
            .iter_mut()
            .filter_map(|(&name, times)| Some((name, slow(times)?)))
            .collect();
        let picture = self.picture.as_ref().filter(|_| with_picture);
        let picture = picture
            .map(|picture| picture.read(&self.gpu).map(|pixels| (picture.size(), pixels)))
            .transpose()?;
        let frame_ms_p99 = slow(&mut self.intervals).unwrap_or(frame_ms as f32);
        Ok(Outcome {
            stats,
            first_frame_ms: self.first_frame_ms,
            frame_ms,
            frame_ms_p99,
            passes_p99,
            picture,
        })
    }
}

/// The 99th percentile.
fn slow(times: &mut [f32]) -> Option<f32> {
    times.sort_by(f32::total_cmp);
    times.get(times.len() * 99 / 100).copied()
}

/// The passes' times are known two frames late, so in a trace they end where they were read.
fn tell_profiler(stats: &Stats) {
    let length = |pass: &PassTime| Duration::from_micros((pass.milliseconds * 1e3) as u64);
    let now = Instant::now();
    let mut start = now.checked_sub(stats.passes.iter().map(length).sum()).unwrap_or(now);
    for pass in &stats.passes {
        gpu_span(pass.name, start, length(pass));
        start += length(pass);
    }
    counter("objects", stats.counters.objects as f64);
    counter("lights", stats.counters.lights as f64);
    counter("draws", stats.counters.draws as f64);
    counter("triangles", stats.counters.triangles as f64);
}
