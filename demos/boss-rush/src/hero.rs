//! Walking, dodging, swinging and drinking, and the stamina that they cost.

use glam::Vec2;

use crate::hazard::HitBox;
use crate::rules::HeroRules;
use crate::world::{Cue, STEP};

/// How long a press waits for the hero to be free.
const BUFFER: f32 = 0.2;
const STAGGER: f32 = 0.25;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Act {
    Dodge,
    Swing,
    Drink,
    Stagger,
}

/// What the player asks for in one step.
#[derive(Clone, Copy, Default)]
pub(crate) struct Intent {
    pub(crate) walk: Vec2,
    pub(crate) act: Option<Act>,
}

#[derive(Clone, Default)]
pub(crate) struct Hero {
    pub(crate) at: Vec2,
    pub(crate) facing: Vec2,
    pub(crate) velocity: Vec2,
    pub(crate) wounds: f32,
    /// Stamina spent.
    pub(crate) fatigue: f32,
    pub(crate) drinks: u32,
    pub(crate) act: Option<Act>,
    /// Since the act began.
    pub(crate) time: f32,
    /// What is left of the protection that a wound gives.
    pub(crate) grace: f32,
    /// Whether this swing has hit.
    pub(crate) landed: bool,
    waiting: Option<(Act, f32)>,
}

impl Hero {
    pub(crate) fn new(at: Vec2) -> Self {
        Self { at, facing: Vec2::X, ..Self::default() }
    }

    pub(crate) fn is_invulnerable(&self, rules: &HeroRules) -> bool {
        self.grace > 0.0 || (self.act == Some(Act::Dodge) && self.time < rules.dodge.invulnerable)
    }

    /// The sword's hit box, while it can hit.
    pub(crate) fn blade(&self, rules: &HeroRules) -> Option<HitBox> {
        let swing = &rules.swing;
        let active = (swing.windup..swing.windup + swing.active).contains(&self.time);
        let at = self.at + self.facing * swing.ahead;
        (active && self.act == Some(Act::Swing)).then_some(HitBox {
            shape: swing.shape,
            at,
            heading: self.facing,
        })
    }

    /// Remembers a press until the hero is free.
    pub(crate) fn wish(&mut self, intent: Intent) {
        self.waiting = intent.act.map(|act| (act, BUFFER)).or(self.waiting);
    }

    /// A swing turns toward `foe`.
    pub(crate) fn step(
        &mut self,
        intent: Intent,
        foe: Option<Vec2>,
        rules: &HeroRules,
    ) -> Option<Cue> {
        (self.time, self.grace) = (self.time + STEP, self.grace - STEP);
        self.waiting = self.waiting.map(|(act, left)| (act, left - STEP)).filter(|it| it.1 > 0.0);
        self.wish(intent);

        let HeroRules { dodge, swing, flask, .. } = rules;
        let (seconds, velocity) = match self.act {
            None => (f32::INFINITY, intent.walk * rules.speed),
            Some(Act::Dodge) => {
                let slowing = 1.5 - (self.time / dodge.seconds).min(1.0);
                (dodge.seconds, self.facing * dodge.speed * slowing)
            }
            Some(Act::Swing) => (swing.windup + swing.active + swing.recovery, Vec2::ZERO),
            Some(Act::Drink) => (flask.seconds, intent.walk * rules.speed * 0.3),
            Some(Act::Stagger) => (STAGGER, self.velocity * 0.85),
        };
        self.velocity = velocity;
        self.at += velocity * STEP;
        if self.time >= seconds && self.act.take() == Some(Act::Drink) {
            (self.wounds, self.drinks) = ((self.wounds - flask.heals).max(0.0), self.drinks + 1);
            return Some(Cue::Heal);
        }
        if self.act.is_some() {
            return None;
        }
        self.facing = intent.walk.normalize_or(self.facing);
        self.fatigue = (self.fatigue - rules.breath * STEP).max(0.0);
        let (act, _) = self.waiting.take()?;
        Some(self.begin(act, foe, rules))
    }

    fn begin(&mut self, act: Act, foe: Option<Vec2>, rules: &HeroRules) -> Cue {
        let (cost, cue) = match act {
            Act::Dodge => (rules.dodge.cost, Cue::Dodge),
            Act::Swing => (rules.swing.cost, Cue::Swing),
            Act::Drink if self.drinks < rules.flask.count && self.wounds > 0.0 => (0.0, Cue::Drink),
            _ => return Cue::Refused,
        };
        if self.fatigue + cost > rules.stamina {
            return Cue::Refused;
        }
        (self.act, self.time, self.landed) = (Some(act), 0.0, false);
        self.fatigue += cost;
        if let Some(foe) = foe.filter(|_| act == Act::Swing) {
            self.facing = (foe - self.at).normalize_or(self.facing);
        }
        cue
    }

    pub(crate) fn wound(&mut self, damage: f32, from: Vec2, rules: &HeroRules) {
        (self.wounds, self.grace) = (self.wounds + damage, rules.grace);
        (self.act, self.time) = (Some(Act::Stagger), 0.0);
        self.velocity = (self.at - from).normalize_or(-self.facing) * 480.0;
    }
}
