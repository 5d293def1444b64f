//! One frame: input goes to the rules, and what they did goes to the screen and the speakers.

use collapse_game::{Controls, Game, Lamp};
use glam::{Vec2, Vec3, Vec4};
use include_dir::{Dir, include_dir};
use jogak_engine::{Assets, Clock};
use jogak_render_vk::{Font, Gpu, Style};
use jogak_shell::anyhow::Result;
use jogak_shell::egui::{self, Key};
use jogak_shell::{Choice, Demo, Input, Menu, Pad, Playback, Presenter, Sounds, Stage};
use serde_json::json;

use crate::debris::Debris;
use crate::{Options, overlay};

static ASSETS: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets");
const HELP: &str =
    "WASD  move      Shift  run      F  fields      R  replay      Esc  pause      F1  timings";

pub(crate) struct App {
    gpu: Gpu,
    game: Game,
    presenter: Presenter,
    debris: Debris,
    clock: Clock,
    /// Where the hero stood before the last step, to draw the camera between the two.
    feet_before: Vec3,
    /// The height that the camera follows, with the stairs smoothed out.
    eye_level: f32,
    sounds: Sounds,
    font: Font,
    menu: Menu,
    is_paused: bool,
    shows_fields: bool,
    shows_timings: bool,
    /// Why the last replay did not start.
    problem: Option<String>,
}

impl App {
    pub(crate) fn new(options: &Options, gpu: &Gpu, stage: &mut Stage) -> Result<Self> {
        let assets = Assets::embedded(&ASSETS).or_folder(options.assets.as_ref())?;
        let sounds = jogak_shell::load_sounds(&assets)?;
        stage.audio.set_background(sounds.get("hum"));
        let mut app = Self {
            gpu: gpu.clone(),
            game: Game::new(assets)?,
            presenter: Presenter::new(gpu),
            debris: Debris::default(),
            clock: Clock::default(),
            feet_before: Vec3::ZERO,
            eye_level: 0.0,
            sounds,
            font: jogak_shell::default_font(gpu)?,
            menu: Menu::new(Vec2::new(0.08, 0.42), Vec4::new(0.4, 0.9, 1.0, 1.0)),
            is_paused: false,
            shows_fields: options.fields,
            shows_timings: false,
            problem: None,
        };
        app.begin(stage).map(|()| app)
    }

    fn begin(&mut self, stage: &mut Stage) -> Result<()> {
        (self.feet_before, self.eye_level) = (self.game.feet(), self.game.feet().y);
        self.presenter.clear(stage)?;
        self.presenter.update(&self.game.world, &self.game.changes, stage)?;
        Ok(self.debris.reset(&self.game, &self.gpu, &mut stage.scene)?)
    }

    /// Reads the level again. If that fails, the game goes on as it was.
    fn restart(&mut self, at_the_collapse: bool, stage: &mut Stage) -> Result<()> {
        match Game::new(self.game.world.assets().clone()) {
            Ok(game) => (self.game, self.problem, self.is_paused) = (game, None, false),
            Err(error) => {
                self.problem = Some(error.to_string());
                return Ok(());
            }
        }
        if at_the_collapse {
            self.game.skip_to_the_collapse();
        }
        self.begin(stage)
    }

    fn is_in_menu(&self) -> bool {
        self.is_paused || self.game.has_won
    }

    fn simulate(&mut self, stage: &mut Stage, input: &Input) -> Result<()> {
        let mut controls = Controls::default();
        if !self.is_in_menu() {
            let stick = input.sticks[1] * Vec2::new(2.5, -1.8) * input.seconds;
            self.game.look(input.look * Input::RADIANS_A_COUNT + stick);
            let run = input.modifiers.shift || input.holds(Pad::LeftBumper);
            controls = Controls { movement: input.movement(), run };
        }
        for _ in 0..self.clock.steps(if self.is_paused { 0.0 } else { input.seconds }) {
            self.feet_before = self.game.feet();
            self.game.step(&controls)?;
            self.presenter.update(&self.game.world, &self.game.changes, stage)?;
            self.debris.follow(&self.game);
        }
        for (name, at) in self.game.sounds.drain(..) {
            // No two impacts sound quite alike.
            let pitch = if name == "impact" { 0.7 + 0.6 * (at.x * 7.0).fract().abs() } else { 1.0 };
            let playback = Playback { pitch, ..Playback::at(at, &stage.camera) };
            self.sounds.get(&name).inspect(|sound| stage.audio.play(sound, playback));
        }

        let share = self.clock.share();
        self.presenter.blend(share, &mut stage.scene);
        self.debris.blend(share, &mut stage.scene)?;
        let feet = self.feet_before.lerp(self.game.feet(), share);
        self.eye_level = feet.y + (self.eye_level - feet.y) * (-12.0 * input.seconds).exp();
        (stage.camera.position, stage.camera.rotation) = self.game.eye(feet.with_y(self.eye_level));
        Ok(())
    }

    fn write(&mut self, stage: &mut Stage, input: &Input) -> Result<()> {
        let (screen, has_won) = (input.size.as_vec2(), self.game.has_won);
        let mut lines = vec![(HELP, Vec2::new(0.02, 0.95), 0.024, Vec4::ONE.with_w(0.7))];
        if self.is_in_menu() {
            stage.canvas.rectangle(screen / 2.0, screen, 0.0, 0.0, &Style::fill(Vec4::W * 0.6));
            lines.push((
                if has_won { "You made it out" } else { "Paused" },
                Vec2::new(0.08, 0.25),
                0.09,
                Vec4::ONE,
            ));
        } else {
            let goal =
                if self.game.motion.fell > 2.0 { "Find the exit" } else { "Climb to the bridge" };
            lines.push((goal, Vec2::new(0.02, 0.03), 0.036, Vec4::ONE));
        }
        for (row, (text, color)) in (0u8..).zip(overlay::LEGEND).filter(|_| self.shows_fields) {
            lines.push((text, Vec2::new(0.02, 0.1 + 0.04 * f32::from(row)), 0.028, color));
        }
        for (text, corner, size, color) in lines {
            stage.canvas.text(&mut self.font, text, corner * screen, size * screen.y, color)?;
        }
        let problem = self.problem.as_deref().or(self.presenter.problems().next());
        problem.map_or(Ok(()), |it| {
            jogak_shell::show_problem(it, input, &mut stage.canvas, &mut self.font)
        })
    }
}

impl Demo for App {
    fn update(&mut self, stage: &mut Stage, input: &Input) -> Result<()> {
        self.shows_timings ^= input.pressed(Key::F1);
        self.shows_fields ^= input.pressed(Key::F) || input.pressed(Pad::North);
        self.is_paused ^=
            !self.game.has_won && (input.pressed(Key::Escape) || input.pressed(Pad::Start));
        if input.pressed(Key::R) || input.pressed(Pad::West) {
            self.restart(true, stage)?;
        }
        self.simulate(stage, input)?;
        if self.shows_fields {
            overlay::draw(&self.game, &stage.camera, input.size, &mut stage.canvas)?;
        }
        self.write(stage, input)?;
        if self.is_in_menu() {
            let lines = ["Replay the collapse", "Start again", "Quit"];
            match self.menu.show(&lines, input, &mut stage.canvas, &mut self.font)? {
                Some(Choice::Back) if input.pressed(Pad::East) => self.is_paused = false,
                Some(Choice::Pick(2)) => stage.quit = true,
                Some(Choice::Pick(line)) => self.restart(line == 0, stage)?,
                _ => {}
            }
        }
        stage.captures_pointer = !self.is_in_menu() && !self.shows_timings;
        Ok(())
    }

    fn ui(&mut self, stage: &mut Stage, ui: &mut egui::Ui) {
        if self.shows_timings {
            jogak_shell::switches::show(ui, stage, |_, _| {});
        }
    }

    fn state(&self, stage: &Stage) -> serde_json::Value {
        let (game, world) = (&self.game, &self.game.world);
        let (mut pieces, mut free, mut anchored, mut anchored_moved) = (0, 0, 0, 0f32);
        for ruin in &game.ruins {
            for (index, (center, rotation)) in game.poses(ruin).enumerate() {
                pieces += 1;
                free += usize::from(ruin.structure.is_free(index));
                if ruin.structure.is_anchored(index) {
                    let shift = center.distance(ruin.fracture.pieces[index].mass.center);
                    anchored += 1;
                    anchored_moved = anchored_moved.max(shift + rotation.xyz().length());
                }
            }
        }
        let has_failed = |&lamp: &_| world.get::<Lamp>(lamp).is_some_and(|it| it.left.is_some());
        json!({
            "outcome": if game.has_won { "won" } else { "unfinished" },
            "position": game.feet().to_array(),
            "fell": game.motion.fell,
            "pieces": pieces,
            "free_pieces": free,
            "anchored_pieces": anchored,
            "anchored_moved": anchored_moved,
            "debris_in_exit": game.debris_in_exits(),
            "failed_lamps": world.having::<Lamp>().into_iter().filter(has_failed).count(),
            "sounds": stage.audio.played(),
            "problems": self.presenter.problems().chain(self.problem.as_deref()).collect::<Vec<_>>(),
        })
    }
}
