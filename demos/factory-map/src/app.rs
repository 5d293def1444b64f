//! The window around a [`Map`].

use std::path::PathBuf;
use std::time::{Duration, Instant};

use factory_map::{Export, Filter, GROUND, Map, PROTOCOL, Source};
use glam::UVec2;
use jogak_net::{Session, Settings};
use jogak_render_vk::Gpu;
use jogak_shell::anyhow::{Result, ensure};
use jogak_shell::{Demo, Input, Stage, egui};
use serde_json::{Value, json};

use crate::controls::Controls;
use crate::options::Options;
use crate::panel;

const FRAME: Duration = Duration::from_micros(16_667);
/// Loading before the first frame, which holds up no frame. It is enough for most saves.
const HEAD_START: Duration = Duration::from_millis(100);

pub(crate) struct App {
    pub(crate) gpu: Gpu,
    pub(crate) map: Map,
    /// A joiner has none.
    pub(crate) source: Option<Source>,
    pub(crate) controls: Controls,
    pub(crate) budget_ms: f32,
    /// Whether each frame waits for all work, so that every run is the same.
    exact: bool,
    /// Whether frames have to be slowed to real time, for the network's sake.
    paced: bool,
    start: Instant,
    pub(crate) toggles_file: Option<PathBuf>,
    pub(crate) export: Option<Export>,
    /// The latest error or news, for the panel.
    pub(crate) notice: String,
}

impl App {
    pub(crate) fn open(gpu: &Gpu, options: &Options) -> Result<Self> {
        options.spare_the_save()?;
        let session = options.net.open(Settings::new(PROTOCOL))?;
        if let Some(Session::Host(host)) = &session {
            println!("Others join with: factory-map {}", host.invitation());
        }
        let mut app = Self {
            gpu: gpu.clone(),
            paced: session.is_some() && options.shell.headless,
            map: Map::new(gpu, UVec2::ONE, session),
            source: options.source(),
            controls: Controls::default(),
            budget_ms: options.budget,
            exact: options.shell.is_repeatable(),
            start: Instant::now(),
            toggles_file: options.toggles_file(),
            export: None,
            notice: String::new(),
        };
        if let Some(path) = &app.toggles_file {
            app.map.filter = Filter::recall(path)?;
        }
        app.reload();
        if app.exact || options.export.is_some() {
            app.wait_for_factory()?;
        } else {
            app.map.executor.run(HEAD_START);
        }
        if let Some((path, factory)) = options.export.as_ref().zip(app.map.model.factory()) {
            factory_map::export(gpu, factory, &app.map.filter, path)?;
        }
        Ok(app)
    }

    pub(crate) fn reload(&mut self) {
        if let Some(source) = &self.source {
            self.map.load(source.clone());
        }
    }

    fn wait_for_factory(&mut self) -> Result<()> {
        let Map { model, executor, .. } = &mut self.map;
        loop {
            executor.run(Duration::MAX);
            model.update(self.start.elapsed(), executor, drop)?;
            if model.is_settled() {
                return Ok(());
            }
            ensure!(
                model.failed_joins() < 3,
                "the host does not answer: check the address and the secret"
            );
            std::thread::sleep(FRAME / 4);
        }
    }

    /// Loads, edits and paints for one budget's time.
    fn work(&mut self, stage: &mut Stage) -> Result<()> {
        let budget =
            if self.exact { Duration::MAX } else { Duration::from_secs_f32(self.budget_ms / 1e3) };
        loop {
            let strokes = self.map.frame(self.start.elapsed(), budget)?;
            stage.before_picture(|frame| strokes.record(frame));
            if !self.exact || self.map.is_settled() {
                return Ok(());
            }
        }
    }
}

impl Demo for App {
    fn update(&mut self, stage: &mut Stage, input: &Input) -> Result<()> {
        self.map.view.size = input.size.max(UVec2::ONE);
        self.controls.follow_keys(&mut self.map, input);
        if input.pressed(egui::Key::F5) {
            self.reload();
        }
        match self.work(stage) {
            // A failed reload leaves the map as it was.
            Err(error) if self.map.model.factory().is_some() => self.notice = format!("{error:#}"),
            result => result?,
        }
        if let Some(export) = &mut self.export
            && let Some(outcome) = export.update(stage)
        {
            let done = |()| format!("Wrote {}", export.path.display());
            self.notice = outcome.map_or_else(|error| format!("{error:#}"), done);
            self.export = None;
        }
        stage.backdrop = Some(GROUND);
        self.map.picture.show(&mut stage.canvas, &self.map.view);
        self.controls.mark(&self.map, &mut stage.canvas);
        if self.paced {
            std::thread::sleep(FRAME);
        }
        Ok(())
    }

    fn ui(&mut self, _stage: &mut Stage, ui: &mut egui::Ui) {
        let shown = panel::show(self, ui);
        if let Err(error) = shown.and(self.controls.follow_pointer(&mut self.map, ui)) {
            self.notice = format!("{error:#}");
        }
    }

    fn counters(&self) -> Value {
        let factory = self.map.model.factory().cloned().unwrap_or_default();
        json!({
            "buildings": factory.standing(),
            "lightweight": factory.lightweight(),
            "full_redraws": self.map.picture.full_redraws(),
        })
    }

    fn state(&self, _stage: &Stage) -> Value {
        let Map { view, filter, model, .. } = &self.map;
        json!({
            "center": view.center,
            "zoom": view.zoom,
            "hidden_categories": filter.hidden_categories,
            "hidden_classes": filter.hidden_classes,
            "heights": filter.heights,
            "hovered": self.controls.hovered(&self.map).map(|(_, class)| &class.name),
            "network": model.network(),
        })
    }
}
