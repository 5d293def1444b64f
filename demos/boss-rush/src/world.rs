//! The game's state, and one fixed step of it. It knows no window, so a bot can try futures on a copy.

use glam::Vec2;

use crate::assets::Data;
use crate::boss::Boss;
use crate::hazard::Hazard;
use crate::hero::{Hero, Intent};
use crate::rules::Arena;

pub(crate) const STEP: f32 = jogak_engine::Clock::STEP;
/// How many steps a colour takes to come back.
pub(crate) const DAWN: u32 = 200;
const GATE_RADIUS: f32 = 34.0;

/// Something to see and hear. Its name is its sound's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cue {
    Swing,
    Dodge,
    Drink,
    Heal,
    Refused,
    Hit,
    Hurt,
    Warn,
    Slam,
    Shot,
    Blink,
    Roar,
    Gate,
    Victory,
    Death,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Outcome {
    Playing,
    Won,
    Lost,
}

#[derive(Clone)]
pub(crate) struct World {
    pub(crate) hero: Hero,
    /// `None` in the hub.
    pub(crate) boss: Option<Boss>,
    pub(crate) hazards: Vec<Hazard>,
    pub(crate) restored: [bool; 3],
    /// Steps since the boss fell.
    pub(crate) dawn: u32,
    pub(crate) outcome: Outcome,
    /// What has happened and where, until it is taken.
    pub(crate) cues: Vec<(Cue, Vec2)>,
    /// Steps for which all stands still, to give a hit its weight.
    frozen: u32,
}

impl World {
    /// In the hub, or in the arena of a colour.
    pub(crate) fn new(data: &Data, restored: [bool; 3], fight: Option<usize>) -> Self {
        let arena = fight.map_or(&data.hub, |color| &data.fights[color].1);
        Self {
            hero: Hero::new(arena.hero),
            boss: fight.map(|color| Boss::new(color, arena.marks[0])),
            hazards: Vec::new(),
            restored,
            dawn: 0,
            outcome: if restored == [true; 3] { Outcome::Won } else { Outcome::Playing },
            cues: vec![(Cue::Gate, arena.hero)],
            frozen: 0,
        }
    }

    pub(crate) fn fight(&self) -> Option<usize> {
        self.boss.as_ref().map(|boss| boss.color)
    }

    pub(crate) fn arena<'a>(&self, data: &'a Data) -> &'a Arena {
        self.fight().map_or(&data.hub, |color| &data.fights[color].1)
    }

    pub(crate) fn step(&mut self, intent: Intent, data: &Data) {
        if self.outcome != Outcome::Playing {
            return;
        }
        if self.frozen > 0 {
            self.frozen -= 1;
            return self.hero.wish(intent);
        }
        let cue = self.hero.step(intent, self.boss.as_ref().map(|boss| boss.at), &data.hero);
        self.cues.extend(cue.map(|cue| (cue, self.hero.at)));
        if self.dawn > 0 {
            self.dawn += 1;
        } else {
            self.step_fight(data);
        }
        self.hero.at = self.arena(data).confine(self.hero.at, data.hero.radius);

        let enters = |&color: &usize| {
            !self.restored[color] && data.hub.marks[color].distance(self.hero.at) < GATE_RADIUS
        };
        let gate = (0..3).find(enters).filter(|_| self.boss.is_none());
        if gate.is_some() || self.dawn > DAWN {
            *self = Self::new(data, self.restored, gate);
        }
    }

    fn step_fight(&mut self, data: &Data) {
        let Self { hero, boss: Some(boss), hazards, cues, .. } = self else { return };
        let (rules, arena) = &data.fights[boss.color];
        cues.extend(boss.step(hero.at, rules, hazards).map(|cue| (cue, boss.at)));
        boss.at = arena.confine(boss.at, rules.radius);
        let grounded = boss.height < rules.radius;
        let (apart, least) = (hero.at - boss.at, rules.radius + data.hero.radius);
        if grounded && apart.length() < least && !hero.is_invulnerable(&data.hero) {
            hero.at = hero.at.move_towards(boss.at + apart.normalize_or(Vec2::Y) * least, 6.0);
        }

        hazards.retain_mut(|hazard| {
            let was_live = hazard.is_live();
            hazard.step(boss.at);
            if hazard.is_live() && !was_live {
                cues.push((if hazard.speed > 0.0 { Cue::Shot } else { Cue::Slam }, hazard.area.at));
            }
            // What grows from the floor does not grow on the walls.
            let planted = hazard.figure.is_some() && hazard.speed == 0.0;
            hazard.age < hazard.lasts
                && !(planted && hazard.area.at.abs().cmpgt(arena.extent).any())
        });
        let hurts = |it: &&Hazard| it.is_live() && it.area.touches(hero.at, data.hero.radius);
        if let Some(hazard) = hazards.iter().find(hurts)
            && !hero.is_invulnerable(&data.hero)
        {
            hero.wound(hazard.damage, hazard.area.at, &data.hero);
            cues.push((Cue::Hurt, hero.at));
            self.frozen = 6;
        }
        let reaches = hero.blade(&data.hero).is_some_and(|it| it.touches(boss.at, rules.radius));
        if reaches && grounded && !hero.landed {
            (hero.landed, boss.flash, self.frozen) = (true, 0.1, 3);
            boss.wounds += data.hero.swing.damage;
            cues.push((Cue::Hit, boss.at - hero.facing * rules.radius));
        }

        if hero.wounds >= data.hero.health {
            self.outcome = Outcome::Lost;
            cues.push((Cue::Death, hero.at));
        } else if boss.wounds >= rules.health {
            (self.restored[boss.color], self.dawn, self.frozen) = (true, 1, 20);
            hazards.clear();
            cues.push((Cue::Victory, boss.at));
        }
    }
}
