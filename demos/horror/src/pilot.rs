//! A bot that plays with the keyboard and the mouse. It wrote `playthrough.json5`.

use glam::{Vec2, Vec3, Vec3Swizzles};
use horror_game::{Door, Game};
use jogak_engine::{Actor, Body, Info, Navigator};
use jogak_shell::egui::Key;
use jogak_shell::{Action, Input};

use crate::screens::Screen;

/// What it uses, in order. Of namesakes it takes the nearest.
const ERRANDS: [&str; 27] = [
    "The notice",
    "Door 102",
    "Ammunition",
    "The bell",
    "Door 103",
    "Ammunition",
    "Stair key",
    "Stair door 1",
    "Stair door 2",
    "Door 204",
    "Ammunition",
    "The rain",
    "The knock",
    "Door 202",
    "Third floor key",
    "Stair door 3",
    "Door 304",
    "Ammunition",
    "Key to 301",
    "Door 303",
    "Ammunition",
    "The boat",
    "Door 301",
    "Roof key",
    "Under the bed",
    "Roof door",
    "Bell",
];
/// The most that it turns in a frame, in radians.
const TURN: f32 = 0.07;

/// What it wants to do in one frame.
#[derive(Default)]
struct Intent {
    look: Vec2,
    walks: bool,
    backs: bool,
    runs: bool,
    aims: bool,
    fires: bool,
    key: Option<Key>,
}

pub(crate) struct Pilot {
    navigator: Navigator,
    errand: usize,
    target: Option<Actor>,
    way: Vec<Vec3>,
    last: Intent,
    frame: u32,
    frames_since_the_end: u32,
}

impl Pilot {
    pub(crate) fn new() -> Self {
        // It leaves itself some room at corners.
        let navigator = Navigator::new(Body { radius: 0.36, ..Body::HUMAN });
        Self {
            navigator,
            errand: 0,
            target: None,
            way: Vec::new(),
            last: Intent::default(),
            frame: 0,
            frames_since_the_end: 0,
        }
    }

    pub(crate) fn is_done(&self) -> bool {
        self.frames_since_the_end > 180
    }

    pub(crate) fn act(&mut self, game: &Game, screen: Screen, actions: &mut Vec<Action>) {
        self.frame += 1;
        self.frames_since_the_end += u32::from(matches!(screen, Screen::Won | Screen::Dead));
        let intent = match screen {
            Screen::Title => {
                Intent { key: (self.frame == 30).then_some(Key::Enter), ..Intent::default() }
            }
            Screen::Playing => {
                self.fight(game).or_else(|| self.run_errand(game)).unwrap_or_default()
            }
            _ => Intent::default(),
        };
        let counts = (intent.look.clamp_length_max(TURN) / Input::RADIANS_A_COUNT).round();
        actions.extend((counts != Vec2::ZERO).then(|| Action::Look(counts.into())));
        actions
            .extend((intent.walks != self.last.walks).then(|| Action::key(Key::W, intent.walks)));
        actions.extend((intent.runs != self.last.runs).then_some(Action::Modifiers([
            intent.runs,
            false,
            false,
        ])));
        actions
            .extend((intent.backs != self.last.backs).then(|| Action::key(Key::S, intent.backs)));
        if intent.aims != self.last.aims {
            actions.push(if intent.aims { Action::ButtonDown(1) } else { Action::ButtonUp(1) });
        }
        if intent.fires {
            actions.extend([Action::ButtonDown(0), Action::ButtonUp(0)]);
        }
        actions.extend(
            intent.key.into_iter().flat_map(|key| [true, false].map(|down| Action::key(key, down))),
        );
        self.last = intent;
    }

    fn fight(&mut self, game: &Game) -> Option<Intent> {
        let (eye, feet) = (game.eye(game.feet()).position, game.feet());
        let chests = game
            .living_enemies()
            .into_iter()
            .filter_map(|enemy| game.world.joint_position(enemy, "chest"));
        let seen = chests.filter(|&chest| {
            chest.distance(feet) < 6.0 && game.solids.is_clear(feet + Vec3::Y * 1.5, chest)
        });
        let chest = seen.min_by(|a, b| a.distance(feet).total_cmp(&b.distance(feet)))?;
        let look = turn_to(game, chest - eye);
        self.way.clear();
        let fires = look.length() < 0.015 && self.frame.is_multiple_of(40);
        Some(Intent {
            look: if look.length() > 0.006 { look } else { Vec2::ZERO },
            aims: true,
            backs: chest.distance(feet) < 2.2,
            fires,
            ..Intent::default()
        })
    }

    fn run_errand(&mut self, game: &Game) -> Option<Intent> {
        let (world, feet) = (&game.world, game.feet());
        let is_done = |actor| {
            game.handle(actor).is_none()
                || world.get::<Door>(actor).is_some_and(|door| door.is_open)
        };
        if self.target.is_none_or(is_done) {
            let name = ERRANDS.get(self.errand)?;
            let named = world.actors().filter(|&it| {
                world.get::<Info>(it).is_some_and(|info| info.name == *name) && !is_done(it)
            });
            let remoteness = |&actor: &Actor| {
                ((world.position(actor) - feet) * Vec3::new(1.0, 10.0, 1.0)).length() as u32
            };
            (self.target, self.errand) = (named.min_by_key(remoteness), self.errand + 1);
            self.way.clear();
        }
        let target = self.target?;
        if game.prompt().is_some_and(|(actor, _)| actor == target) {
            return Some(Intent {
                key: self.frame.is_multiple_of(15).then_some(Key::E),
                ..Intent::default()
            });
        }
        // It searches again now and then, as a door may have been swinging.
        if self.frame.is_multiple_of(if self.way.len() < 2 { 10 } else { 90 }) {
            let handle = game.handle(target)?;
            let floor = handle.with_y(world.position(world.parent(target)?).y);
            self.navigator.find(&game.solids, [feet, floor], 0.85, 20_000, &mut self.way);
        }
        let way = self.navigator.follow(&game.solids, feet, &mut self.way)? - feet;
        let (look, hero) = (turn_to(game, way.with_y(-0.05 * way.xz().length())), game.hero());
        let reloads = hero.loaded < 5 && self.frame.is_multiple_of(120);
        Some(Intent {
            look: if look.length() > 0.06 { look } else { Vec2::ZERO },
            walks: look.x.abs() < 0.45,
            runs: self.way.len() > 16,
            key: reloads.then_some(Key::R),
            ..Intent::default()
        })
    }
}

/// The turn to the right and down that makes the hero look along `way`.
fn turn_to(game: &Game, way: Vec3) -> Vec2 {
    let hero = game.hero();
    let facing = -Vec2::new(hero.yaw.sin(), hero.yaw.cos());
    Vec2::new(facing.angle_to(way.xz()), hero.pitch - way.y.atan2(way.xz().length()))
}
