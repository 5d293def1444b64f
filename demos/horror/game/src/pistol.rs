//! Shooting and reloading.

use jogak_engine::prelude::*;
use jogak_engine::{ActorData, Clock, Particles, Result};

use crate::scenery::Fleeting;
use crate::{Controls, Enemy, Game, Hero};

const MAGAZINE: u32 = 8;
const RANGE: f32 = 60.0;
/// In seconds.
const BETWEEN_SHOTS: f32 = 0.35;
const FLASH: f32 = 0.04;
const RELOAD: f32 = 1.4;
/// The balls that a shot can hit: a joint, how far above that, a radius, and the damage.
const TARGETS: [(&str, f32, f32, u32); 4] = [
    ("head", 0.1, 0.15, 2),
    ("chest", 0.05, 0.26, 1),
    ("hips", 0.0, 0.26, 1),
    ("hips", -0.45, 0.24, 1),
];

impl Game {
    pub(crate) fn work_pistol(&mut self, hero: &mut Hero, controls: &Controls) -> Result<()> {
        hero.since_shot += Clock::STEP;
        if hero.reload_left > 0.0 {
            hero.reload_left -= Clock::STEP;
            if hero.reload_left <= 0.0 {
                let rounds = hero.spare.min(MAGAZINE.saturating_sub(hero.loaded));
                (hero.loaded, hero.spare) = (hero.loaded + rounds, hero.spare - rounds);
            }
        } else if hero.is_playing() {
            let pulls = controls.fire && hero.aim > 0.6 && hero.since_shot >= BETWEEN_SHOTS;
            if pulls && hero.loaded > 0 {
                self.shoot(hero)?;
            } else if (pulls || controls.reload) && hero.loaded < MAGAZINE && hero.spare > 0 {
                hero.reload_left = RELOAD;
                self.world.puppet(self.hero)?.trigger("reload")?;
                self.sound("reload", self.feet());
            } else if pulls {
                self.sound("empty", self.feet());
            }
        }
        self.carried("Muzzle flash")
            .inspect(|&flash| self.world.set_enabled(flash, hero.since_shot < FLASH));
        // The hands go to the pistol, and come back, in a sixth of a second.
        self.world
            .puppet(self.hero)?
            .set("reloading", hero.reload_left.min(RELOAD - hero.reload_left) * 6.0)
    }

    fn shoot(&mut self, hero: &mut Hero) -> Result<()> {
        (hero.loaded, hero.since_shot) = (hero.loaded - 1, 0.0);
        self.world.puppet(self.hero)?.trigger("fire")?;
        self.sound("shot", self.feet());

        let eye = self.eye_of(hero, self.feet());
        let direction = eye.rotation * Vec3::NEG_Z;
        let wall = self.solids.cast_ray(eye.position, direction, RANGE).map(|hit| hit.distance);
        let hits = self
            .living_enemies()
            .into_iter()
            .filter_map(|enemy| Some((enemy, self.aim_at(enemy, eye.position, direction)?)));
        let nearest = hits.min_by(|(_, (a, _)), (_, (b, _))| a.total_cmp(b));
        let (effect, distance) = match (nearest, wall) {
            (Some((enemy, (distance, damage))), _) if distance < wall.unwrap_or(RANGE) => {
                self.world
                    .get_mut::<Enemy>(enemy)
                    .into_iter()
                    .for_each(|it| it.health = it.health.saturating_sub(damage));
                self.world.puppet(enemy)?.trigger("hit")?;
                self.sound("splash", eye.position + direction * distance);
                ("splash", distance)
            }
            (_, Some(distance)) => ("sparks", distance - 0.03),
            (_, None) => return Ok(()),
        };
        let particles = Particles { path: "effects.json5".into(), effect: effect.into() };
        let impact = ActorData::new("Impact").at(eye.position + direction * distance);
        self.world.spawn(impact.with(particles).with(Fleeting { seconds: 1.0 }), None).map(drop)
    }

    /// How far along a ray it passes the enemy, and the most damage that it does there.
    fn aim_at(&self, enemy: Actor, origin: Vec3, direction: Vec3) -> Option<(f32, u32)> {
        TARGETS.into_iter().find_map(|(joint, above, radius, damage)| {
            let offset = self.world.joint_position(enemy, joint)? + Vec3::Y * above - origin;
            let along = offset.dot(direction);
            (along > 0.0 && offset.distance(direction * along) < radius).then_some((along, damage))
        })
    }
}
