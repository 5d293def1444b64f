//! One frame: input goes to the rules, and what they did goes to the screen and the speakers.

use std::path::Path;

use glam::Vec3;
use horror_game::{Controls, Cue, Enemy, Game};
use include_dir::{Dir, include_dir};
use jogak_engine::jogak_anim::{Gltf, RotationBlend};
use jogak_engine::jogak_serialize::{self, checkpoint::Checkpoint};
use jogak_engine::{Assets, Clock, Saves};
use jogak_render_vk::{Gpu, Lighting, Projection};
use jogak_shell::anyhow::{Context, Result};
use jogak_shell::egui::{self, Key};
use jogak_shell::{Action, Demo, Input, Playback, Presenter, Sounds, Stage};
use serde_json::json;

use crate::Options;
use crate::hud::Hud;
use crate::pilot::Pilot;
use crate::preferences::Preferences;
use crate::screens::{Screen, Screens};

static ASSETS: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets");

pub(crate) struct App {
    pub(crate) game: Game,
    /// The level as it begins.
    pub(crate) start: Checkpoint,
    pub(crate) saves: Saves,
    pub(crate) preferences: Preferences,
    pub(crate) screens: Screens,
    pub(crate) hud: Hud,
    pub(crate) controls: Controls,
    presenter: Presenter,
    clock: Clock,
    /// Where the hero stood before the last step, to draw the camera between the two.
    feet_before: Vec3,
    sounds: Sounds,
    pilot: Option<Pilot>,
    shows_timings: bool,
    profiler: jogak_profiler::Overlay,
    frame: u64,
    saved_in_frames: Vec<u64>,
}

impl App {
    pub(crate) fn new(options: &Options, gpu: &Gpu, stage: &mut Stage) -> Result<Self> {
        let assets = Assets::embedded(&ASSETS).or_folder(options.assets.as_ref())?;
        let sounds = jogak_shell::load_sounds(&assets)?;
        stage.audio.set_background(sounds.get("night"));
        stage.settings.lighting = Lighting::Volumes;
        // Shadows here are short and soft, and maps are redrawn as the hero nears their lamps.
        stage.settings.shadow_atlas_height = 2048;

        // A run that must be the same each time neither reads nor adds to the player's files. Nor does
        // one on an edited level, whose edits an old checkpoint would undo.
        let own_folder =
            (!options.shell.is_repeatable() && !options.autoplay && options.assets.is_none())
                .then(|| jogak_shell::data_folder("horror"));
        let folder = options.saves.clone().map(Ok).or(own_folder).transpose()?;
        let mut hud = Hud::new(gpu)?;
        let game = Game::new(assets)?;
        let mut app = Self {
            start: game.world.checkpoint()?,
            saves: folder.as_ref().map_or(Ok(Saves::default()), Saves::open)?,
            preferences: Preferences::load(folder.as_deref(), &mut hud),
            screens: Screens::new(),
            hud,
            controls: Controls::default(),
            presenter: Presenter::new(gpu),
            clock: Clock::default(),
            feet_before: game.feet(),
            game,
            sounds,
            pilot: options.autoplay.then(Pilot::new),
            shows_timings: false,
            profiler: jogak_profiler::Overlay::default(),
            frame: 0,
            saved_in_frames: Vec::new(),
        };
        app.present(stage)?;
        if let Some(model) = &options.character {
            app.swap_hero(model, options.clips.as_deref())
                .with_context(|| model.display().to_string())?;
        }
        Ok(app)
    }

    fn swap_hero(&mut self, model: &Path, clips: Option<&Path>) -> Result<()> {
        let beside = model.with_extension("json5");
        let map = match clips.or(beside.exists().then_some(&beside)) {
            Some(path) => jogak_serialize::load_json5(path)?,
            None => jogak_serialize::from_json5(include_str!("../knight.json5"))?,
        };
        let swapped =
            self.game.world.swap_model("characters/hero.json5", Gltf::open(model)?, map.value);
        swapped.context("it does not fit its clip map (see --clips)")
    }

    /// Follows each step and each restore.
    pub(crate) fn present(&mut self, stage: &mut Stage) -> Result<()> {
        self.presenter.update(&self.game.world, &self.game.changes, stage)?;
        self.game.changes.problems.iter().for_each(|problem| self.hud.tell(problem));
        for cue in std::mem::take(&mut self.game.cues) {
            match cue {
                Cue::Sound(name, at) => {
                    let playback = Playback::at(at, &stage.camera);
                    self.sounds.get(&name).inspect(|sound| stage.audio.play(sound, playback));
                }
                Cue::Message(text) => self.hud.tell(text),
                Cue::Memory(title, text) => self.hud.remember(title, text),
                // The capture takes microseconds, and another thread waits for the disk.
                Cue::Checkpoint(name) => {
                    self.saves.add(&name, self.game.world.checkpoint()?);
                    self.saved_in_frames.push(self.frame);
                    self.hud.tell(format!("Checkpoint: {name}"));
                }
            }
        }
        Ok(())
    }

    fn simulate(&mut self, stage: &mut Stage, input: &Input) -> Result<()> {
        let is_played = self.screens.now.runs_the_game();
        if self.screens.now == Screen::Playing {
            let aim = self.game.hero().aim;
            self.game.look(self.preferences.look(input, aim));
            crate::controls::read(input, &mut self.controls);
        }
        for _ in 0..self.clock.steps(input.seconds) {
            self.feet_before = self.game.feet();
            self.game.step(is_played.then_some(&self.controls))?;
            crate::controls::forget_presses(&mut self.controls);
            self.present(stage)?;
        }
        Ok(())
    }

    fn aim_camera(&self, stage: &mut Stage) {
        self.presenter.blend(self.clock.share(), &mut stage.scene);
        let eye = self.game.eye(self.feet_before.lerp(self.game.feet(), self.clock.share()));
        stage.camera.exposure = self.presenter.exposure() * self.preferences.exposure();
        (stage.camera.position, stage.camera.rotation) = (eye.position, eye.rotation);
        stage.camera.projection =
            Projection::Perspective { vertical_fov: eye.field_of_view, near: 0.05 };
    }
}

impl Demo for App {
    fn update(&mut self, stage: &mut Stage, input: &Input) -> Result<()> {
        self.shows_timings ^= input.pressed(Key::F1);
        self.simulate(stage, input)?;
        self.saves
            .take_error()
            .inspect(|error| self.hud.tell(format!("The game could not be saved: {error}")));
        self.show_screen(stage, input)?;
        let problems = self.presenter.problems().chain(self.game.world.character_problems());
        self.hud.draw_notices(problems, input, &mut stage.canvas)?;
        self.aim_camera(stage);
        stage.captures_pointer = self.screens.now == Screen::Playing && !self.shows_timings;
        stage.quit |= self.pilot.as_ref().is_some_and(Pilot::is_done);
        self.frame += 1;
        Ok(())
    }

    fn ui(&mut self, stage: &mut Stage, ui: &mut egui::Ui) {
        if self.shows_timings {
            jogak_shell::switches::show(ui, stage, |ui, _| {
                let blend = self.game.world.rotation_blend_mut();
                let mut is_eigen = *blend == RotationBlend::Eigen;
                ui.checkbox(&mut is_eigen, "Eigenvector blending");
                *blend = if is_eigen { RotationBlend::Eigen } else { RotationBlend::Normalized };
                ui.collapsing("Profiler", |ui| ui.add(&mut self.profiler));
            });
        }
    }

    fn pilot(&mut self, actions: &mut Vec<Action>) {
        if let Some(pilot) = &mut self.pilot {
            pilot.act(&self.game, self.screens.now, actions);
        }
    }

    fn counters(&self) -> serde_json::Value {
        json!({"eigen_blends": self.game.world.eigen_blends(), "target_root_motion_steps": self.game.target_motion_steps})
    }

    fn state(&self, stage: &Stage) -> serde_json::Value {
        let (hero, world) = (self.game.hero(), &self.game.world);
        let is_dead = |&actor: &_| world.get::<Enemy>(actor).is_some_and(|enemy| enemy.health == 0);
        let dead: Vec<_> = world
            .having::<Enemy>()
            .into_iter()
            .filter(is_dead)
            .map(|it| world.guid(it).to_string())
            .collect();
        json!({
            "outcome": if hero.has_won { "won" } else if hero.health == 0 { "dead" } else { "unfinished" },
            "screen": format!("{:?}", self.screens.now),
            "position": self.game.feet().to_array(),
            "health": hero.health,
            "rounds": hero.loaded + hero.spare,
            "keys": hero.keys,
            "memories": hero.memories,
            "dead_enemies": dead,
            "saved_in_frames": self.saved_in_frames,
            "notices": self.hud.notices().collect::<Vec<_>>(),
            "problems": self.presenter.problems().collect::<Vec<_>>(),
            "sounds": stage.audio.played(),
            "level_lights": world.having::<jogak_engine::Light>().len(),
        })
    }
}
