//! The screens, the controls, and the way from a full-colour canvas to the picture.

use glam::{UVec2, Vec2, Vec3, Vec4, vec2};
use jogak_engine::Clock;
use jogak_render_vk::{Camera2d, Canvas, ColorRemoval, Font, Gpu, Load, Texture};
use jogak_shell::anyhow::Result;
use jogak_shell::egui::{Key, PointerButton};
use jogak_shell::{Action, Choice, Control, Demo, Input, Menu, Pad, Stage, default_font};
use serde_json::{Value, json};

use crate::art::{Brush, INK, glow_texture};
use crate::assets::{COLORS, Files};
use crate::hero::{Act, Intent};
use crate::hud::{BONE, Hud, spaced};
use crate::pilot::Pilot;
use crate::scene::{self, EYE, VIEW};
use crate::sparks::Sparks;
use crate::world::{DAWN, Outcome, STEP, World};

const CONTROLS: [(Act, Control); 9] = [
    (Act::Dodge, Control::Key(Key::Space)),
    (Act::Dodge, Control::Key(Key::K)),
    (Act::Dodge, Control::Button(PointerButton::Secondary)),
    (Act::Dodge, Control::Pad(Pad::South)),
    (Act::Swing, Control::Key(Key::J)),
    (Act::Swing, Control::Button(PointerButton::Primary)),
    (Act::Swing, Control::Pad(Pad::West)),
    (Act::Drink, Control::Key(Key::E)),
    (Act::Drink, Control::Pad(Pad::North)),
];
const HELP: &str = "Move: WASD or stick     Strike: J or west     Dodge: Space or south     \
    Drink: E or north     Boxes: B or select";
/// How many steps an ending ignores buttons, which are still being hammered.
const HUSH: u32 = 50;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Screen {
    Title,
    Playing,
    Paused,
    Ended,
}

pub(crate) struct App {
    files: Files,
    clock: Clock,
    world: World,
    screen: Screen,
    /// Steps on this screen, and in all.
    shown: u32,
    steps: u32,
    /// A press that no step has seen.
    pressed: Option<Act>,
    /// How much of each primary the world has.
    colors: Vec3,
    shows_boxes: bool,
    sparks: Sparks,
    menu: Menu,
    pilot: Option<Pilot>,
    gpu: Gpu,
    font: Font,
    glow: Texture,
    full_color: Option<Texture>,
}

impl App {
    pub(crate) fn new(options: &crate::Options, gpu: &Gpu, stage: &mut Stage) -> Result<Self> {
        let files = Files::open(options.assets.as_deref())?;
        stage.backdrop = Some(Vec4::W);
        stage.audio.set_background(files.data.sounds.get("Hall"));
        Ok(Self {
            world: World::new(&files.data, [false; 3], None),
            files,
            clock: Clock::rounding(),
            screen: Screen::Title,
            shown: 0,
            steps: 0,
            pressed: None,
            colors: Vec3::ZERO,
            shows_boxes: false,
            sparks: Sparks::new(),
            menu: Menu::new(vec2(0.44, 0.56), BONE),
            pilot: options.autoplay.then(Pilot::default),
            gpu: gpu.clone(),
            font: default_font(gpu)?,
            glow: glow_texture(gpu)?,
            full_color: None,
        })
    }

    fn show(&mut self, screen: Screen) {
        (self.screen, self.shown, self.menu.selected, self.pressed) = (screen, 0, 0, None);
    }

    fn step(&mut self, walk: Vec2, stage: &mut Stage) {
        (self.steps, self.shown) = (self.steps + 1, self.shown + 1);
        let (world, data) = (&mut self.world, &self.files.data);
        if self.screen == Screen::Title {
            // The title shows what there is to win, a primary at a time.
            let phases = Vec3::new(0.0, 2.1, 4.2) - self.steps as f32 * STEP * 0.6;
            self.colors = (phases.map(f32::cos) * 1.2 + 0.3).saturate();
            return;
        }
        if self.screen == Screen::Playing {
            let fight = world.fight();
            world.step(Intent { walk, act: self.pressed.take() }, data);
            if world.fight() != fight {
                stage.audio.set_background(data.sounds.get(fight.map_or("Fight", |_| "Hall")));
            }
        }
        self.sparks.step(world, data, &mut stage.audio);
        let won = Vec3::from(world.restored.map(f32::from));
        self.colors = (self.colors + 1.5 / DAWN as f32).min(won);
        if self.screen == Screen::Playing && world.outcome != Outcome::Playing {
            self.show(Screen::Ended);
        }
    }

    /// Draws the world into a texture of its own, and that through the shader into the picture.
    fn draw_world(&mut self, stage: &mut Stage, size: UVec2, camera: Camera2d) -> Result<()> {
        let (mut canvas, data) = (Canvas::default(), &self.files.data);
        let frame = (VIEW * camera.zoom).round().as_uvec2().min(size);
        canvas.set_scissor(Some([(size - frame) / 2, frame]));
        canvas.set_camera(Some(camera));
        let time = self.steps as f32 * STEP;
        let mut brush = Brush { canvas: &mut canvas, art: &data.art, glow: &self.glow, time };
        scene::draw(&mut brush, &self.world, data);
        self.sparks.draw(&mut canvas);

        let kept = self.full_color.take().filter(|texture| texture.size() == size);
        let full_color = kept.map_or_else(|| Texture::target(&self.gpu, size), Ok)?;
        self.full_color = Some(full_color.clone());
        let removal = ColorRemoval { removed: 1.0 - self.colors };
        stage.under_canvas(move |frame, picture| {
            canvas.draw(frame, &full_color, Load::Clear(INK))?;
            removal.record(frame, &full_color, picture)
        });
        Ok(())
    }

    fn show_menu(&mut self, stage: &mut Stage, input: &Input) -> Result<()> {
        let (title, motto, lines): (_, _, &[_]) = match (self.screen, self.world.outcome) {
            (Screen::Title, _) => {
                ("Three Lamps", "Their keepers have taken every colour.", &["Begin", "Quit"])
            }
            (Screen::Paused, _) => ("Paused", "", &["Go on", "Back to the hall", "Quit"]),
            (_, Outcome::Won) => ("Daybreak", "All three lamps burn.", &["Begin again", "Quit"]),
            _ => ("Snuffed out", "", &["Try again", "Back to the hall", "Quit"]),
        };
        let mut hud = Hud { canvas: &mut stage.canvas, font: &mut self.font };
        let veil = if self.world.fight().is_some() { 0.5 } else { 0.0 };
        hud.veil(INK.with_w(veil));
        hud.band(vec2(0.0, 22.0), 224.0);
        hud.words(&spaced(title), vec2(0.0, -42.0), 54.0, BONE)?;
        hud.words(motto, vec2(0.0, 4.0), 17.0, BONE.with_w(0.8))?;
        hud.words(HELP, vec2(0.0, 248.0), 14.0, BONE)?;
        if self.screen == Screen::Ended && self.shown < HUSH {
            return Ok(());
        }
        stage.canvas.set_camera(None);
        let choice = self.menu.show(lines, input, &mut stage.canvas, &mut self.font)?;
        let line = match choice {
            Some(Choice::Pick(line)) => lines[line],
            Some(Choice::Back) if self.screen == Screen::Paused => "Go on",
            _ if self.screen == Screen::Paused && input.pressed(Pad::Start) => "Go on",
            _ => return Ok(()),
        };
        let (data, restored) = (&self.files.data, self.world.restored);
        match line {
            "Quit" => {
                stage.quit = true;
                return Ok(());
            }
            "Go on" => {}
            "Try again" => self.world = World::new(data, restored, self.world.fight()),
            "Back to the hall" => {
                self.world = World::new(data, restored, None);
                stage.audio.set_background(data.sounds.get("Hall"));
            }
            _ => self.world = World::new(data, [false; 3], None),
        }
        self.show(Screen::Playing);
        Ok(())
    }
}

impl Demo for App {
    fn update(&mut self, stage: &mut Stage, input: &Input) -> Result<()> {
        if self.files.poll() {
            eprintln!("{}", self.files.problem.as_deref().unwrap_or("Reloaded."));
        }
        self.shows_boxes ^= input.pressed(Key::B) || input.pressed(Pad::Select);
        let press = CONTROLS.iter().find(|(_, control)| input.pressed(*control));
        self.pressed = press.map(|&(act, _)| act).or(self.pressed);
        for _ in 0..self.clock.steps(input.seconds) {
            self.step(input.movement() * vec2(1.0, -1.0), stage);
        }

        let zoom = (input.size.as_vec2() / VIEW).min_element();
        let shake = Vec2::from_angle(self.steps as f32 * 2.4) * self.sparks.shake;
        let camera = Camera2d { center: EYE + shake, zoom, rotation: 0.0 };
        self.draw_world(stage, input.size, camera)?;
        if self.shows_boxes {
            stage.canvas.set_camera(Some(camera));
            scene::boxes(&mut stage.canvas, &self.world, &self.files.data);
        }
        stage.canvas.set_camera(Some(Camera2d { zoom, ..Camera2d::default() }));
        let mut hud = Hud { canvas: &mut stage.canvas, font: &mut self.font };
        hud.veil(INK.with_w(self.sparks.fade));
        hud.veil(Vec4::ONE.with_w(0.2 * self.sparks.pain));
        if self.screen == Screen::Playing {
            hud.status(&self.world, &self.files.data, &self.sparks)?;
            if input.pressed(Key::Escape) || input.pressed(Pad::Start) {
                self.show(Screen::Paused);
            }
        } else {
            stage.quit = self.pilot.is_some() && self.screen == Screen::Ended && self.shown > HUSH;
            self.show_menu(stage, input)?;
        }
        let Some(problem) = &self.files.problem else { return Ok(()) };
        jogak_shell::show_problem(problem, input, &mut stage.canvas, &mut self.font)
    }

    fn pilot(&mut self, actions: &mut Vec<Action>) {
        if let Some(pilot) = self.pilot.as_mut().filter(|_| self.screen != Screen::Ended) {
            let world = (self.screen == Screen::Playing).then_some(&self.world);
            pilot.act(world, &self.files.data, actions);
        }
    }

    fn state(&self, stage: &Stage) -> Value {
        let World { hero, boss, restored, outcome, .. } = &self.world;
        json!({
            "outcome": format!("{outcome:?}").to_lowercase(),
            "screen": format!("{:?}", self.screen).to_lowercase(),
            "restored": Vec::from_iter((0..3).filter(|&it| restored[it]).map(|it| COLORS[it])),
            "hero": {"at": hero.at, "health": self.files.data.hero.health - hero.wounds},
            "boss": boss.as_ref().map(|boss| json!({
                "color": COLORS[boss.color], "at": boss.at, "wounds": boss.wounds, "phase": boss.phase,
            })),
            "sounds": stage.audio.played(),
            "problem": self.files.problem,
        })
    }
}
