//! What the files in `assets/` hold. Lengths are in a 960 × 540 view whose middle is zero, with Y
//! down. Times are in seconds, and angles in degrees.

use std::collections::BTreeMap;

use glam::Vec2;
use jogak_reflect::Reflect;

use crate::art::Color;

/// `hero.json5`.
#[derive(Reflect)]
pub(crate) struct HeroRules {
    #[reflect(range = 1.0..=1e6)]
    pub(crate) health: f32,
    #[reflect(range = 1.0..=1e6)]
    pub(crate) stamina: f32,
    /// Stamina regained in a second of walking or standing.
    #[reflect(range = 0.0..=1e6)]
    pub(crate) breath: f32,
    #[reflect(range = 0.0..=5000.0)]
    pub(crate) speed: f32,
    /// Of the hurt box.
    #[reflect(range = 1.0..=100.0)]
    pub(crate) radius: f32,
    /// How long a wound protects from the next.
    #[reflect(range = 0.0..=60.0)]
    pub(crate) grace: f32,
    pub(crate) dodge: Dodge,
    pub(crate) swing: Swing,
    pub(crate) flask: Flask,
}

#[derive(Reflect)]
pub(crate) struct Dodge {
    #[reflect(range = 0.0..=1e6)]
    pub(crate) cost: f32,
    #[reflect(range = 0.01..=10.0)]
    pub(crate) seconds: f32,
    /// Nothing hits for this long from its start.
    #[reflect(range = 0.0..=10.0)]
    pub(crate) invulnerable: f32,
    #[reflect(range = 0.0..=5000.0)]
    pub(crate) speed: f32,
}

#[derive(Reflect)]
pub(crate) struct Swing {
    #[reflect(range = 0.0..=1e6)]
    pub(crate) cost: f32,
    #[reflect(range = 0.01..=10.0)]
    pub(crate) windup: f32,
    #[reflect(range = 0.02..=10.0)]
    pub(crate) active: f32,
    #[reflect(range = 0.0..=10.0)]
    pub(crate) recovery: f32,
    #[reflect(range = 0.0..=1e6)]
    pub(crate) damage: f32,
    pub(crate) shape: Shape,
    /// How far in front of the hero the hit box's middle is.
    #[reflect(range = 0.0..=1000.0)]
    pub(crate) ahead: f32,
}

#[derive(Reflect)]
pub(crate) struct Flask {
    #[reflect(range = 0..=9)]
    pub(crate) count: u32,
    #[reflect(range = 0.0..=10.0)]
    pub(crate) seconds: f32,
    #[reflect(range = 0.0..=1e6)]
    pub(crate) heals: f32,
}

/// A hit box.
#[derive(Reflect, Clone, Copy)]
pub(crate) enum Shape {
    Circle {
        #[reflect(range = 1.0..=2000.0)]
        radius: f32,
    },
    /// Its length lies along its heading.
    Box {
        #[reflect(range = 1.0..=2000.0)]
        length: f32,
        #[reflect(range = 1.0..=2000.0)]
        width: f32,
    },
    /// A band that spreads by `growth` each second.
    Ring {
        #[reflect(range = 1.0..=2000.0)]
        radius: f32,
        #[reflect(range = 1.0..=2000.0)]
        width: f32,
        #[reflect(range = -5000.0..=5000.0)]
        growth: f32,
    },
}

/// `bosses/*.json5`.
#[derive(Reflect)]
#[reflect(after_load = Self::check)]
pub(crate) struct BossRules {
    pub(crate) name: String,
    pub(crate) figure: String,
    /// Of its attacks.
    pub(crate) color: Color,
    #[reflect(range = 1.0..=1e6)]
    pub(crate) health: f32,
    /// Of the hurt box.
    #[reflect(range = 1.0..=150.0)]
    pub(crate) radius: f32,
    pub(crate) phases: Vec<Phase>,
    pub(crate) moves: BTreeMap<String, Move>,
}

impl BossRules {
    fn check(&mut self) -> Result<(), String> {
        let mut named = self.phases.iter().flat_map(|phase| &phase.moves);
        match named.find(|name| !self.moves.contains_key(*name)) {
            Some(name) => Err(format!("a phase names `{name}`, which is not among the moves")),
            None if self.phases.is_empty() => Err("a boss needs a phase".into()),
            None => self.moves.iter().try_for_each(|(name, it)| it.check(name)),
        }
    }
}

#[derive(Reflect)]
pub(crate) struct Phase {
    /// It begins at this share of the boss's health.
    #[reflect(range = 0.0..=1.0)]
    pub(crate) below: f32,
    #[reflect(range = 0.0..=5000.0)]
    pub(crate) speed: f32,
    /// How far from the hero it likes to be.
    #[reflect(range = 0.0..=1000.0)]
    pub(crate) distance: f32,
    /// How long it walks between moves.
    #[reflect(range = 0.0..=1e6)]
    pub(crate) rest: f32,
    /// Multiplies the speed of its moves and their warnings.
    #[reflect(default = 1.0, range = 0.1..=10.0)]
    pub(crate) tempo: f32,
    /// Taken in turn, skipping those that are out of reach.
    pub(crate) moves: Vec<String>,
}

#[derive(Reflect)]
pub(crate) struct Move {
    /// Chosen only if the hero is this near.
    #[reflect(default = 2000.0, range = 0.0..=2000.0)]
    pub(crate) within: f32,
    /// Each strike is shown for this long before it hurts.
    #[reflect(range = 0.05..=10.0)]
    pub(crate) windup: f32,
    #[reflect(range = 0.0..=10.0)]
    pub(crate) active: f32,
    /// The hero's opening.
    #[reflect(range = 0.0..=10.0)]
    pub(crate) recovery: f32,
    pub(crate) motion: Motion,
    pub(crate) strikes: Vec<Strike>,
}

impl Move {
    fn check(&self, name: &str) -> Result<(), String> {
        let last = |it: &Strike| it.delay[0] + it.delay[1] * it.count.saturating_sub(1) as f32;
        let seconds = self.windup + self.active + self.recovery;
        match self.strikes.iter().map(last).find(|&due| due >= seconds) {
            Some(due) => Err(format!(
                "`{name}` ends after {seconds} s, before a strike that is due at {due} s"
            )),
            None => Ok(()),
        }
    }
}

#[derive(Reflect, Clone, Copy, Default, PartialEq)]
pub(crate) enum Motion {
    #[default]
    Stand,
    /// Straight on, while the move is active.
    Dash {
        #[reflect(range = 0.0..=5000.0)]
        speed: f32,
    },
    /// Through the air during the windup, to where the hero stood.
    Leap,
    /// To the hero's far side of the arena, as the windup ends.
    Blink,
}

/// A series of hit boxes.
#[derive(Reflect)]
pub(crate) struct Strike {
    pub(crate) shape: Shape,
    #[reflect(range = 0.0..=1e6)]
    pub(crate) damage: f32,
    pub(crate) from: Anchor,
    /// Drawn in the box's place.
    pub(crate) figure: Option<String>,
    #[reflect(default = 0.15, range = 0.02..=20.0)]
    pub(crate) lasts: f32,
    #[reflect(range = 0.0..=5000.0)]
    pub(crate) speed: f32,
    #[reflect(default = 1, range = 1..=200)]
    pub(crate) count: u32,
    /// When the first is shown, from the move's start, and how much later each next one is.
    #[reflect(range = 0.0..=10.0)]
    pub(crate) delay: [f32; 2],
    /// The first one's distance from the anchor, and what each next one adds.
    #[reflect(range = -2000.0..=2000.0)]
    pub(crate) ahead: [f32; 2],
    /// The first one's angle from the way to the hero, and what each next one adds.
    #[reflect(range = -360.0..=360.0)]
    pub(crate) turn: [f32; 2],
}

/// Where a [`Strike`] is measured from.
#[derive(Reflect, Clone, Copy, Default, PartialEq)]
pub(crate) enum Anchor {
    /// Where the boss is as it appears.
    #[default]
    Boss,
    /// The boss, which it then follows.
    Body,
    /// Where the hero is as it appears.
    Hero,
}

/// `arenas/*.json5`.
#[derive(Reflect)]
pub(crate) struct Arena {
    /// Half the floor's width and depth.
    #[reflect(range = 160.0..=2000.0)]
    pub(crate) extent: Vec2,
    #[reflect(range = -2000.0..=2000.0)]
    pub(crate) hero: Vec2,
    /// Where the boss begins; in the hub, the ways to the red, green and blue arenas.
    #[reflect(range = -2000.0..=2000.0)]
    pub(crate) marks: Vec<Vec2>,
    /// Each stone has a colour between two.
    pub(crate) floor: [Color; 2],
    pub(crate) wall: [Color; 2],
    /// Of what drifts in the air.
    pub(crate) motes: Color,
    /// Figures strewn over the floor.
    pub(crate) litter: Vec<String>,
    pub(crate) props: Vec<Prop>,
}

#[derive(Reflect)]
pub(crate) struct Prop {
    pub(crate) figure: String,
    #[reflect(range = -2000.0..=2000.0)]
    pub(crate) at: Vec<Vec2>,
    /// The radius within which nobody walks.
    #[reflect(range = 0.0..=500.0)]
    pub(crate) solid: f32,
    /// Lies on the floor, under everything else.
    pub(crate) flat: bool,
}

impl Arena {
    /// The nearest place to `at` where a body of this radius can stand.
    pub(crate) fn confine(&self, mut at: Vec2, radius: f32) -> Vec2 {
        for prop in self.props.iter().filter(|prop| prop.solid > 0.0) {
            for &middle in &prop.at {
                let (away, least) = (at - middle, prop.solid + radius);
                if away.length() < least {
                    at = middle + away.normalize_or(Vec2::Y) * least;
                }
            }
        }
        at.clamp(radius - self.extent, self.extent - radius)
    }
}
