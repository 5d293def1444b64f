//! The drowned. The rules only turn them and choose their state: their clips do the walking.

use jogak_engine::glam::Vec3Swizzles;
use jogak_engine::prelude::*;
use jogak_engine::{Body, Clock, Result};

use crate::{Game, Hero};

/// It attacks from the first distance, and the blow lands within the second.
const REACH: [f32; 2] = [1.0, 1.45];
const DAMAGE: u32 = 20;
/// Radians a second.
const TURNING: f32 = 2.6;
/// Bodies nearer than this push each other apart.
const ELBOW_ROOM: f32 = 0.6;
/// A search costs about a microsecond a cell. A longer way is found a stretch at a time.
const MAX_CELLS: usize = 1500;
const SECONDS_BETWEEN_SEARCHES: f32 = 0.6;

/// It starts disabled, and a trigger wakes it.
#[derive(Clone, Debug, Reflect)]
#[reflect(kind(Component))]
pub struct Enemy {
    /// The shots that it can take. One to the head counts twice.
    pub health: u32,
    /// From a shamble at 0 to a lurch at 1.
    #[reflect(range = 0.0..=1.0)]
    pub pace: f32,
    has_woken: bool,
    /// The places on its way to the hero, the last one first.
    way: Vec<Vec3>,
    until_search: f32,
}

impl Default for Enemy {
    fn default() -> Self {
        Self { health: 4, pace: 0.0, has_woken: false, way: Vec::new(), until_search: 0.0 }
    }
}

impl Game {
    /// The enemies that are awake and alive.
    pub fn living_enemies(&self) -> Vec<Actor> {
        let mut enemies = self.world.enabled::<Enemy>();
        enemies
            .retain(|&actor| self.world.get::<Enemy>(actor).is_some_and(|enemy| enemy.health > 0));
        enemies
    }

    /// The step that takes a body out of the enemies around it.
    pub(crate) fn crowding(&self, actor: Actor, feet: Vec3) -> Vec3 {
        let others = self.living_enemies().into_iter().filter(|&other| other != actor);
        let offsets = others.map(|other| feet - self.world.position(other));
        offsets
            .map(|offset| {
                offset.normalize_or_zero() * (ELBOW_ROOM - offset.length()).max(0.0) * 0.3
            })
            .sum()
    }

    pub(crate) fn move_enemy(&mut self, actor: Actor, hero: &mut Hero) -> Result<()> {
        let Some(mut enemy) = self.world.get_mut::<Enemy>(actor).map(std::mem::take) else {
            return Ok(());
        };
        let (placement, prey) = (self.world.placement(actor), self.feet());
        let (feet, facing) =
            (Vec3::from(placement.translation), placement.transform_vector3(Vec3::NEG_Z));
        if !std::mem::replace(&mut enemy.has_woken, true) {
            self.sound("wake", feet);
        }
        let hunts = enemy.health > 0 && hero.is_playing();
        let is_open = hunts && self.solids.is_clear(feet + Vec3::Y, prey + Vec3::Y);
        let [is_near, can_hit] = REACH.map(|reach| is_open && feet.distance(prey) < reach);
        let next = hunts.then(|| self.next_place(&mut enemy, feet, prey)).flatten();
        // Positive is to the left.
        let bearing = |to: Vec3| {
            (to - feet).xz().try_normalize().map_or(0.0, |way| way.angle_to(facing.xz()))
        };
        let turn = next.map_or(0.0, bearing);

        let mut puppet = self.world.puppet(actor)?;
        puppet.set("pace", enemy.pace)?;
        puppet.set("dead", f32::from(enemy.health == 0))?;
        puppet.set("near", f32::from(is_near && bearing(prey).abs() < 0.7))?;
        puppet.set("walking", f32::from(next.is_some() && !is_near && turn.abs() < 1.2))?;
        let mut events = Vec::new();
        let motion = puppet.advance(Clock::STEP, |event| events.push(event.to_owned()))?;
        let (may_turn, is_fading) =
            (matches!(puppet.state(), "Wait" | "Chase"), puppet.is_fading());
        self.target_motion_steps += u64::from(is_fading);

        let push = if enemy.health > 0 { self.crowding(actor, feet) } else { Vec3::ZERO };
        let moved = self.solids.walk(
            Body::HUMAN,
            feet,
            placement.transform_vector3(motion.translation) + push,
        );
        let limit = if may_turn { TURNING * Clock::STEP } else { 0.0 };
        let rotation =
            Quat::from_rotation_y((-facing.x).atan2(-facing.z) + turn.clamp(-limit, limit));
        if enemy.health > 0 || is_fading {
            self.world
                .set_placement(actor, Transform { rotation, ..Transform::from_translation(moved) });
        }
        for event in events {
            self.sound(&event, feet);
            if event == "strike" && bearing(prey).abs() < 1.0 && can_hit {
                self.hurt_hero(hero, DAMAGE)?;
            }
        }
        self.world.insert(actor, enemy)
    }

    /// Where to head for: the hero if the way is straight, and else the next corner.
    fn next_place(&mut self, enemy: &mut Enemy, feet: Vec3, prey: Vec3) -> Option<Vec3> {
        enemy.until_search -= Clock::STEP;
        if feet.distance(prey) < 4.0 && self.navigator.is_straight(&self.solids, feet, prey) {
            enemy.until_search = 0.0;
            return Some(prey);
        }
        if enemy.until_search <= 0.0 {
            enemy.until_search = SECONDS_BETWEEN_SEARCHES;
            self.navigator.find(&self.solids, [feet, prey], 0.5, MAX_CELLS, &mut enemy.way);
        }
        self.navigator
            .follow(&self.solids, feet, &mut enemy.way)
            .filter(|next| next.distance(feet) > 0.1)
    }
}
