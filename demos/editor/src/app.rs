//! Puts the session on the shell's game thread, and the interface on its render thread.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use jogak_engine::jogak_spatial::{Aabb, Ray};
use jogak_engine::{Actor, Info};
use jogak_render_vk::{Camera, Environment, Gpu, Outline, Projection, Sky};
use jogak_shell::{CameraRig, Demo, Input, Panels, Presenter, Stage, View};
use serde_json::json;

use crate::program::Options;
use crate::{Interface, Lens, Next, Request, Session, Sight};

/// How long a headless guest waits for the host's level.
const PATIENCE: Duration = Duration::from_secs(20);

pub(crate) struct App {
    session: Session,
    scene: Scene,
    gpu: Gpu,
    /// The folder that the presenter's assets come from.
    folder: Option<PathBuf>,
    start: Instant,
    is_headless: bool,
    save_at_end: Option<PathBuf>,
}

struct Scene(Presenter);

impl Sight for Scene {
    fn pick(&self, ray: &Ray) -> Option<(Actor, f32)> {
        self.0.pick(ray.origin(), ray.direction())
    }

    fn bounds(&self, actor: Actor) -> Option<Aabb> {
        self.0.bounds(actor)
    }

    fn problems(&self) -> Vec<String> {
        let mut problems = Vec::from_iter(self.0.problems().take(100).map(String::from));
        problems.sort();
        problems
    }
}

impl App {
    pub(crate) fn new(
        mut session: Session,
        options: &Options,
        gpu: &Gpu,
        stage: &mut Stage,
    ) -> Result<Self> {
        let (start, is_headless) = (Instant::now(), options.shell.headless);
        while is_headless && !session.has_level() {
            ensure!(
                start.elapsed() < PATIENCE,
                "no level came from the host; check the address and secret"
            );
            session.update(start.elapsed(), 0.0, &());
            std::thread::sleep(Duration::from_millis(5));
        }
        // For a level that has no atmosphere.
        stage.scene.set_environment(&Environment::sky(gpu, &Sky::default())?);
        let ends_by_itself = is_headless || options.shell.frames.is_some();
        let save_at_end = options.save.clone().filter(|_| ends_by_itself);
        let mut app = Self {
            session,
            scene: Scene(Presenter::new(gpu)),
            gpu: gpu.clone(),
            folder: None,
            start,
            is_headless,
            save_at_end,
        };
        app.show(stage)?;
        if let Some(name) = &options.select {
            let world = app.session.level();
            let actor =
                world.find_named(name).with_context(|| format!("no actor is named {name:?}"))?;
            app.session.line().send(Request::Select(Some(world.guid(actor)), false));
        }
        Ok(app)
    }

    fn show(&mut self, stage: &mut Stage) -> Result<()> {
        let (world, changes, is_new) = self.session.take_changes();
        if is_new {
            self.scene.0.clear(stage)?;
        }
        if self.folder.as_deref() != world.assets().root() {
            self.folder = world.assets().root().map(PathBuf::from);
            self.scene.0 = Presenter::new(&self.gpu);
        }
        self.scene.0.update(world, changes, stage)?;
        let outlined = self.session.publish(&self.scene);
        outlined.map_or(Ok(()), |actors| self.scene.0.set_highlighted(actors, &mut stage.scene))
    }
}

impl Demo for App {
    fn update(&mut self, stage: &mut Stage, input: &Input) -> Result<()> {
        self.session.update(self.start.elapsed(), input.seconds, &self.scene);
        stage.quit = self.session.has_quit();
        self.show(stage)
    }

    fn update_hidden(&mut self) {
        self.session.update(self.start.elapsed(), 0.0, &self.scene);
    }

    fn panels(&mut self) -> Option<Box<dyn Panels>> {
        let interface = Interface::new(self.session.line());
        Some(Box::new(Overlay { interface, input: Input::default(), is_set_up: false }))
    }

    fn may_close(&mut self) -> bool {
        self.session.line().send(Request::Close(Next::Quit));
        self.update_hidden();
        self.session.has_quit()
    }

    fn finish(&mut self) -> Result<()> {
        self.update_hidden();
        if self.is_headless {
            let shown = self.session.line().snapshot();
            let errors = shown.log.iter().filter(|(_, is_error)| *is_error).map(|(text, _)| text);
            errors.chain(&shown.problems).for_each(|text| eprintln!("editor: warning: {text}"));
        }
        if let Some(path) = self.save_at_end.as_ref().filter(|_| !self.session.has_quit()) {
            eprintln!("{}", self.session.save(path)?);
        }
        self.session.finish(!self.is_headless)
    }

    fn state(&self, _: &Stage) -> serde_json::Value {
        let (world, shown) = (self.session.shown(), self.session.line().snapshot());
        let name = |actor| world.get::<Info>(actor).map(|info| info.name.clone());
        json!({
            "actors": world.len(),
            "selected": Vec::from_iter(self.session.selected().filter_map(name)),
            "unsaved": shown.unsaved,
            "problems": shown.problems,
        })
    }
}

struct Overlay {
    interface: Interface,
    /// The last frame's. The camera moves before the gizmos are drawn, so that the two agree.
    input: Input,
    is_set_up: bool,
}

impl Panels for Overlay {
    fn ui(&mut self, ui: &mut egui::Ui, view: &mut View) {
        if !std::mem::replace(&mut self.is_set_up, true) {
            jogak_shell::add_korean_font(ui.ctx());
            // A click that straddles a slow frame is still a click.
            ui.ctx().options_mut(|options| options.input_options.max_click_duration = 5.0);
        }
        let mut input = std::mem::take(&mut self.input);
        if !self.interface.may_steer() {
            input.motion = glam::Vec2::ZERO;
        }
        // Ctrl+S saves, and does not fly backwards.
        if input.modifiers.command {
            input.seconds = 0.0;
        }
        let lens = self.interface.lens();
        let (mut rig, mut camera) =
            (CameraRig { distance: lens.distance }, camera(lens, view.camera));
        rig.steer(&mut camera, &input);
        (lens.position, lens.rotation, lens.distance) =
            (camera.position, camera.rotation, rig.distance);
        self.interface.show(ui);
    }

    fn update(&mut self, input: &Input, view: &mut View) {
        self.input.clone_from(input);
        *view.camera = camera(self.interface.lens(), view.camera);
        if let Some((color, desaturation)) = self.interface.outline() {
            view.settings.effects.extend(Outline { color, desaturation, width: 2.0 }.effect());
        }
    }
}

fn camera(&Lens { position, rotation, stops, .. }: &Lens, level: &Camera) -> Camera {
    let projection = Projection::Perspective { vertical_fov: Lens::FOV, near: Lens::NEAR };
    Camera { position, rotation, projection, exposure: (level.exposure * stops.exp2()).min(1e20) }
}
