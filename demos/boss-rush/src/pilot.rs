//! A bot with a gamepad. It attacks unless a copy of the world shows that it would be hurt.

use glam::Vec2;
use jogak_shell::{Action, Pad};

use crate::assets::Data;
use crate::hero::{Act, Intent};
use crate::world::{Outcome, World};

/// Steps between decisions, and steps of foresight.
const REACTION: u32 = 8;
const FORESIGHT: u32 = 36;

#[derive(Default)]
pub(crate) struct Pilot {
    frame: u32,
    stick: Vec2,
    held: Option<Pad>,
}

impl Pilot {
    /// Without a world, it picks a menu's first line.
    pub(crate) fn act(&mut self, world: Option<&World>, data: &Data, actions: &mut Vec<Action>) {
        self.frame += 1;
        actions.extend(self.held.take().map(Action::PadUp));
        if !self.frame.is_multiple_of(REACTION) {
            return;
        }
        let confirm = Intent { act: Some(Act::Dodge), ..Intent::default() };
        let intent = world.map_or(confirm, |world| decide(world, data));
        if std::mem::replace(&mut self.stick, intent.walk) != intent.walk {
            actions.push(Action::LeftStick([intent.walk.x, 0.0 - intent.walk.y]));
        }
        self.held = intent.act.map(|act| match act {
            Act::Swing => Pad::West,
            Act::Drink => Pad::North,
            _ => Pad::South,
        });
        actions.extend(self.held.map(Action::PadDown));
    }
}

/// The nearest of eight directions, which keeps a recording short.
fn toward(offset: Vec2) -> Vec2 {
    let signs = (offset.normalize_or_zero() * 1.3).round();
    signs * if signs.length_squared() > 1.0 { 0.7 } else { 1.0 }
}

fn decide(world: &World, data: &Data) -> Intent {
    let (hero, rules) = (&world.hero, &data.hero);
    let Some(boss) = &world.boss else {
        let next = world.restored.iter().position(|done| !done).unwrap_or(0);
        return Intent { walk: toward(data.hub.marks[next] - hero.at), act: None };
    };
    let reach = data.fights[boss.color].0.radius + rules.swing.ahead * 1.6;
    let rested = hero.fatigue + rules.swing.cost + rules.dodge.cost <= rules.stamina;
    let wish = if world.dawn > 0 || hero.act.is_some() {
        Intent::default()
    } else if hero.wounds >= rules.flask.heals && hero.drinks < rules.flask.count {
        Intent { walk: Vec2::ZERO, act: Some(Act::Drink) }
    } else if hero.at.distance(boss.at) > reach {
        Intent { walk: toward(boss.at - hero.at), act: None }
    } else {
        Intent { walk: Vec2::ZERO, act: rested.then_some(Act::Swing) }
    };
    let ways = (0..9).map(|way| toward(Vec2::new((way % 3 - 1) as f32, (way / 3 - 1) as f32)));
    let escapes =
        [None, Some(Act::Dodge)].map(|act| ways.clone().map(move |walk| Intent { walk, act }));
    let mut best = (0, wish);
    for plan in [wish].into_iter().chain(escapes.into_iter().flatten()) {
        let safe = steps_unhurt(world, plan, data);
        if safe == FORESIGHT {
            return plan;
        } else if safe > best.0 {
            best = (safe, plan);
        }
    }
    best.1
}

fn steps_unhurt(world: &World, mut plan: Intent, data: &Data) -> u32 {
    let mut future = world.clone();
    let hurt = |_: &u32| {
        future.step(plan, data);
        plan.act = None;
        future.hero.wounds > world.hero.wounds || future.outcome == Outcome::Lost
    };
    (0..FORESIGHT).find(hurt).unwrap_or(FORESIGHT)
}
