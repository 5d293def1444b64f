//! The player's character.

use jogak_engine::prelude::*;
use jogak_engine::{Body, Character, Clock, Light, Result};

use crate::Game;

/// Metres a second. The first and the last are the clips' own speeds.
const WALK: f32 = 1.4;
const STALK: f32 = 1.1;
const RUN: f32 = 3.2;

/// What the player asks for in one step.
#[derive(Clone, Copy, Debug, Default)]
pub struct Controls {
    /// To the right, and ahead; at most 1 long.
    pub movement: Vec2,
    /// Held to run.
    pub run: bool,
    /// Held to raise the pistol.
    pub aim: bool,
    /// Pressed to shoot.
    pub fire: bool,
    /// Pressed to reload.
    pub reload: bool,
    /// Pressed to open or take what is near.
    pub interact: bool,
    /// Pressed to switch the flashlight.
    pub flashlight: bool,
}

/// The one whom the player steers.
#[derive(Clone, Debug, PartialEq, Reflect)]
#[reflect(kind(Component))]
pub struct Hero {
    /// At 0, the hero dies.
    #[reflect(range = 0..=100)]
    pub health: u32,
    /// Rounds in the pistol.
    #[reflect(range = 0..=8)]
    pub loaded: u32,
    /// Rounds in the pocket.
    pub spare: u32,
    /// The keys found.
    pub keys: Vec<String>,
    /// How many memories have been found.
    pub memories: u32,
    /// What to do next.
    pub objective: String,
    /// Whether the bell has rung.
    pub has_won: bool,
    /// Radians to the left of −Z.
    pub yaw: f32,
    /// Radians above the horizon.
    #[reflect(range = -1.0..=1.0)]
    pub pitch: f32,
    /// How far the pistol is raised, from 0 to 1.
    pub aim: f32,
    /// The seconds since the hero was last hurt.
    pub unhurt_for: f32,
    pub(crate) in_the_dark: bool,
    /// To the right, and ahead.
    pub(crate) velocity: Vec2,
    /// How much of its way out to the shoulder, and back from the head, the camera has room for.
    pub(crate) boom: Vec2,
    pub(crate) since_shot: f32,
    pub(crate) reload_left: f32,
}

impl Default for Hero {
    fn default() -> Self {
        Self {
            health: 100,
            loaded: 8,
            spare: 8,
            keys: Vec::new(),
            memories: 0,
            objective: String::new(),
            has_won: false,
            yaw: 0.0,
            pitch: 0.0,
            aim: 0.0,
            unhurt_for: 60.0,
            in_the_dark: false,
            velocity: Vec2::ZERO,
            boom: Vec2::ONE,
            since_shot: 60.0,
            reload_left: 0.0,
        }
    }
}

impl Hero {
    /// Whether the game goes on.
    pub fn is_playing(&self) -> bool {
        self.health > 0 && !self.has_won
    }
}

impl Game {
    /// Turns the view right and down by these radians. It takes effect at once, between steps.
    pub fn look(&mut self, by: Vec2) {
        if let Some(hero) = self.world.get_mut::<Hero>(self.hero).filter(|hero| hero.is_playing()) {
            hero.yaw = (hero.yaw - by.x) % std::f32::consts::TAU;
            hero.pitch = (hero.pitch - by.y).clamp(-1.0, 1.0);
        }
    }

    /// The hero answers to the controls at once, and the legs follow: the opposite of root motion.
    pub(crate) fn move_hero(&mut self, hero: &mut Hero, controls: &Controls) -> Result<()> {
        let controls = if hero.is_playing() { *controls } else { Controls::default() };
        let speed = match (controls.aim, controls.run) {
            (true, _) => STALK,
            (false, true) => RUN,
            (false, false) => WALK,
        };
        hero.velocity = hero.velocity.move_towards(controls.movement * speed, 11.0 * Clock::STEP);
        hero.aim = (hero.aim + if controls.aim { 6.0 } else { -5.0 } * Clock::STEP).clamp(0.0, 1.0);
        hero.unhurt_for += Clock::STEP;
        hero.in_the_dark ^= controls.flashlight;

        let (rotation, from) = (Quat::from_rotation_y(hero.yaw), self.feet());
        let travel = rotation * Vec3::new(hero.velocity.x, 0.0, -hero.velocity.y) * Clock::STEP;
        let feet = self.solids.walk(Body::HUMAN, from, travel + self.crowding(self.hero, from));
        self.world
            .set_placement(self.hero, Transform { rotation, ..Transform::from_translation(feet) });

        // Against a wall, the legs slow down with the body.
        let moved = rotation.inverse() * (feet - from) / Clock::STEP;
        let legs = hero.velocity.clamp_length_max(moved.with_y(0.0).length());
        let mut puppet = self.world.puppet(self.hero)?;
        let dead = f32::from(hero.health == 0);
        for (parameter, value) in [
            ("right", legs.x),
            ("ahead", legs.y),
            ("aim", hero.aim),
            ("pitch", hero.pitch),
            ("dead", dead),
        ] {
            puppet.set(parameter, value)?;
        }
        puppet
            .advance(Clock::STEP, |event| self.cues.push(crate::Cue::Sound(event.into(), feet)))?;

        if let Some(flashlight) = self.carried("Flashlight") {
            self.world.set_enabled(flashlight, !hero.in_the_dark);
            // It points a little to the right, where the camera looks.
            let direction = Quat::from_rotation_x(hero.pitch) * Vec3::new(0.08, -0.02, -1.0);
            self.world
                .get_mut::<Light>(flashlight)
                .into_iter()
                .for_each(|light| light.direction = direction);
        }
        self.fit_boom(hero, feet);
        // With its back to a wall, the camera would be inside the hero's head.
        let has_room =
            self.eye_of(hero, feet).position.distance(feet + Vec3::Y * crate::eye::HEAD) > 0.42;
        self.world.set_component_enabled::<Character>(self.hero, has_room);
        Ok(())
    }

    /// One of the hero's children.
    pub(crate) fn carried(&self, name: &str) -> Option<Actor> {
        let is_named =
            |&child: &Actor| self.world.get::<Info>(child).is_some_and(|info| info.name == name);
        self.world.children(Some(self.hero)).find(is_named)
    }

    pub(crate) fn hurt_hero(&mut self, hero: &mut Hero, damage: u32) -> Result<()> {
        (hero.health, hero.unhurt_for) = (hero.health.saturating_sub(damage), 0.0);
        self.sound("hurt", self.feet());
        self.world.puppet(self.hero)?.trigger("hurt")
    }
}
