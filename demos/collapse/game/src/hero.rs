//! The player's character. It walks on the engine's solids, so debris never blocks its way.

use jogak_engine::glam::EulerRot;
use jogak_engine::prelude::*;
use jogak_engine::{Body, Clock, Result};

use crate::Game;
use crate::physics::GRAVITY;

/// The clips' own speeds, in metres a second.
const WALK: f32 = 1.4;
const RUN: f32 = 3.2;
/// From the head to the camera.
const BOOM: Vec3 = Vec3::new(0.5, 0.3, 3.6);
/// How far the camera stays from walls.
const CLEARANCE: f32 = 0.2;

/// The one whom the player steers.
#[derive(Clone, Debug, Default, Reflect)]
#[reflect(kind(Component))]
pub struct Hero;

/// What the player asks for in one step.
#[derive(Clone, Copy, Debug, Default)]
pub struct Controls {
    /// To the camera's right, and ahead of it; at most 1 long.
    pub movement: Vec2,
    /// Held to run.
    pub run: bool,
}

/// The state of the hero and the camera.
#[derive(Clone, Copy, Debug, Default)]
pub struct Motion {
    /// The longest fall so far, in metres.
    pub fell: f32,
    /// Radians to the left of −Z, and above the usual view.
    look: Vec2,
    velocity: Vec3,
    /// The height from which the hero is falling.
    falling_from: Option<f32>,
}

impl Game {
    /// Where the hero stands.
    pub fn feet(&self) -> Vec3 {
        self.world.position(self.hero)
    }

    /// Turns the view right and down by these radians.
    pub fn look(&mut self, by: Vec2) {
        let Vec2 { x, y } = self.motion.look - by;
        self.motion.look = Vec2::new(x % std::f32::consts::TAU, y.clamp(-1.0, 1.0));
    }

    /// The camera's place and rotation, for a hero who is drawn at `feet`.
    pub fn eye(&self, feet: Vec3) -> (Vec3, Quat) {
        let time = self.seconds.unwrap_or(0.0);
        let jolt = Vec2::new((time * 31.0).sin(), (time * 43.0).sin()) * self.shake.powi(2) * 0.015;
        let Vec2 { x: yaw, y: pitch } = self.motion.look + jolt;
        let rotation = Quat::from_euler(EulerRot::YXZ, yaw, pitch - 0.15, 0.0);
        let (head, boom) = (feet + Vec3::Y * 1.55, rotation * BOOM);
        (head + boom * self.solids.room_for(head, boom, CLEARANCE), rotation)
    }

    pub(crate) fn move_hero(&mut self, controls: &Controls) -> Result<()> {
        let (from, is_landing) = (self.feet(), self.world.puppet(self.hero)?.state() == "Land");
        let motion = &mut self.motion;
        let footing = if is_landing { 0.0 } else { (1.0 - 1.2 * self.shake).max(0.2) };
        let speed = footing * if controls.run { RUN } else { WALK };
        let wish = Vec3::new(controls.movement.x, 0.0, -controls.movement.y) * speed;
        let wish = Quat::from_rotation_y(motion.look.x) * wish;
        let level = motion.velocity.with_y(0.0).move_towards(wish, 12.0 * Clock::STEP);
        motion.velocity = level.with_y(motion.velocity.y - GRAVITY * Clock::STEP);

        let mut feet = self.solids.walk(Body::HUMAN, from, level * Clock::STEP);
        if motion.falling_from.is_some() {
            // No faster than a stair's height in a step, so that no floor is missed.
            feet.y = from.y + (motion.velocity.y * Clock::STEP).max(-Body::HUMAN.step);
        }
        let ground = self.solids.ground(Body::HUMAN, feet);
        match ground.filter(|ground| motion.falling_from.is_none() || ground.y >= feet.y) {
            Some(ground) => {
                (feet.y, motion.velocity.y) = (ground.y, 0.0);
                if let Some(height) = motion.falling_from.take() {
                    motion.fell = motion.fell.max(height - feet.y);
                    self.sounds.push(("land".into(), feet));
                }
            }
            None => _ = motion.falling_from.get_or_insert(feet.y),
        }

        let mut rotation = Transform::from_matrix(self.world.placement(self.hero)).rotation;
        if level.length() > 0.1 {
            let heading = Quat::from_rotation_y(f32::atan2(-level.x, -level.z));
            rotation = rotation.rotate_towards(heading, 9.0 * Clock::STEP);
        }
        self.world
            .set_placement(self.hero, Transform { rotation, ..Transform::from_translation(feet) });
        let mut puppet = self.world.puppet(self.hero)?;
        puppet.set("speed", (feet - from).with_y(0.0).length() / Clock::STEP)?;
        puppet.set("falling", f32::from(motion.velocity.y < -1.0))?;
        puppet.advance(Clock::STEP, |event| self.sounds.push((event.into(), feet)))?;
        Ok(())
    }
}
