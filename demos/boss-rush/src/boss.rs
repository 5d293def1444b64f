//! Plays a boss's file. It keeps only names and clocks, so the file can change under it.

use glam::Vec2;

use crate::hazard::{Hazard, HitBox};
use crate::rules::{Anchor, BossRules, Motion, Move, Phase, Strike};
use crate::world::{Cue, STEP};

/// The pause before the fight and before each later phase.
const ROAR: f32 = 1.2;

#[derive(Clone, Default)]
pub(crate) struct Boss {
    /// Its place in `COLORS`.
    pub(crate) color: usize,
    pub(crate) at: Vec2,
    pub(crate) facing: Vec2,
    pub(crate) wounds: f32,
    pub(crate) phase: usize,
    /// Above the floor, in a leap.
    pub(crate) height: f32,
    /// From −1 with its weapon raised to 1 with it brought down.
    pub(crate) pose: f32,
    /// What is left of the flash of a hit.
    pub(crate) flash: f32,
    pub(crate) doing: Option<String>,
    /// Since the move or the rest began.
    time: f32,
    /// Where in its phase's list it looks first.
    turn: usize,
    /// Where it and the hero stood as the move began.
    stood: [Vec2; 2],
}

impl Boss {
    pub(crate) fn new(color: usize, at: Vec2) -> Self {
        Self { color, at, facing: -Vec2::X, time: -ROAR, ..Self::default() }
    }

    pub(crate) fn step(
        &mut self,
        hero: Vec2,
        rules: &BossRules,
        hazards: &mut Vec<Hazard>,
    ) -> Option<Cue> {
        (self.flash, self.height, self.pose) = (self.flash - STEP, 0.0, self.pose * 0.9);
        self.phase = self.phase.min(rules.phases.len() - 1);
        let phase = &rules.phases[self.phase];
        if let Some(doing) = self.doing.as_ref().and_then(|name| rules.moves.get(name)) {
            return self.perform(doing, phase.tempo, hero, hazards);
        }
        let left = 1.0 - self.wounds / rules.health;
        if rules.phases.get(self.phase + 1).is_some_and(|next| left <= next.below) {
            (self.phase, self.turn, self.time) = (self.phase + 1, 0, -ROAR);
            return Some(Cue::Roar);
        }
        (self.doing, self.time) = (None, self.time + STEP);
        self.facing = (hero - self.at).normalize_or(self.facing);
        if self.time < 0.0 {
            self.pose = -1.0;
            return None;
        }
        let (distance, stride) = (self.at.distance(hero), phase.speed * STEP);
        self.at += self.facing * (distance - phase.distance).clamp(-stride, stride);
        (self.time >= phase.rest).then(|| self.choose(phase, rules, hero))?
    }

    fn choose(&mut self, phase: &Phase, rules: &BossRules, hero: Vec2) -> Option<Cue> {
        let count = phase.moves.len();
        let reaches =
            |&index: &usize| rules.moves[&phase.moves[index]].within >= self.at.distance(hero);
        let index = (self.turn..self.turn + count).map(|index| index % count).find(reaches)?;
        (self.doing, self.turn) = (Some(phase.moves[index].clone()), index + 1);
        (self.time, self.stood) = (0.0, [self.at, hero]);
        Some(Cue::Warn)
    }

    fn perform(
        &mut self,
        doing: &Move,
        tempo: f32,
        hero: Vec2,
        hazards: &mut Vec<Hazard>,
    ) -> Option<Cue> {
        let now = self.time..self.time + STEP * tempo;
        self.time = now.end;
        for strike in &doing.strikes {
            let due = |&nth: &f32| now.contains(&(strike.delay[0] + strike.delay[1] * nth));
            let copies = (0..strike.count).map(|nth| nth as f32).filter(due);
            hazards.extend(copies.map(|nth| self.aim(strike, nth, doing, tempo, hero)));
        }

        let wound = (self.time / doing.windup).min(1.0);
        let (winding, active) =
            (now.start <= doing.windup, self.time < doing.windup + doing.active);
        if winding || active {
            self.pose = if winding { -wound } else { (self.pose + 0.8).min(1.0) };
        }
        match doing.motion {
            Motion::Dash { speed } if active && !winding => {
                self.at += self.facing * speed * tempo * STEP;
            }
            Motion::Leap if winding => {
                self.at = self.stood[0].lerp(self.stood[1], wound);
                self.height = 420.0 * wound * (1.0 - wound);
            }
            Motion::Blink if now.contains(&doing.windup) => {
                self.at = -hero.signum() * Vec2::new(220.0, 50.0);
                return Some(Cue::Blink);
            }
            _ => {}
        }
        if self.time >= doing.windup + doing.active + doing.recovery {
            (self.doing, self.time) = (None, 0.0);
        }
        None
    }

    fn aim(&self, strike: &Strike, nth: f32, doing: &Move, tempo: f32, hero: Vec2) -> Hazard {
        let (sine, cosine) = libm::sincosf((strike.turn[0] + strike.turn[1] * nth).to_radians());
        let heading = self.facing.rotate(Vec2::new(cosine, sine));
        let anchor = if strike.from == Anchor::Hero { hero } else { self.at };
        let at = anchor + heading * (strike.ahead[0] + strike.ahead[1] * nth);
        let follows_boss = strike.from == Anchor::Body;
        let (speed, lasts) = match doing.motion {
            Motion::Dash { speed } if follows_boss => (speed * tempo, strike.lasts / tempo),
            _ => (strike.speed, strike.lasts),
        };
        let warning = doing.windup / tempo;
        Hazard {
            area: HitBox { shape: strike.shape, at, heading },
            figure: strike.figure.clone(),
            damage: strike.damage,
            age: -warning,
            speed,
            follows_boss,
            warning,
            lasts,
        }
    }
}
