//! What moves by itself.

use jogak_engine::prelude::*;
use jogak_engine::{Light, Mesh};

/// Makes a light, and the mesh that it comes from, unsteady. A change of brightness keeps the
/// light's cached shadows.
#[derive(Clone, Debug, Default, Reflect)]
#[reflect(kind(Behavior))]
struct Flicker {
    /// The light's intensity at its brightest.
    #[reflect(range = 0.0..)]
    intensity: f32,
    /// The share of the time for which it is out.
    #[reflect(range = 0.0..=1.0)]
    darkness: f32,
    /// How many times a second it changes.
    #[reflect(range = 0.0..=30.0)]
    rate: f32,
    #[reflect(skip)]
    changes: f32,
}

impl Step for Flicker {
    fn step(&mut self, actor: Actor, world: &mut World, seconds: f32) {
        let before = self.changes;
        self.changes = (self.changes + self.rate * seconds) % 4096.0;
        if before.ceil() == self.changes.ceil() {
            return;
        }
        // From 0 to 1, and different for each lamp.
        let seed = u128::from_le_bytes(world.guid(actor).0) as u32;
        let chance = |turn: u32| {
            let mixed = (turn ^ seed).wrapping_mul(0x9e37_79b1);
            ((mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b) >> 24) as f32 / 256.0
        };
        // It is out for spells, and stutters now and then.
        let turn = self.changes as u32;
        let is_out = chance(if chance(turn + 9000) < 0.25 { turn } else { turn / 12 + 5000 })
            < self.darkness;
        let glow = if is_out { 0.0 } else { 1.0 - (chance(turn) * 4.0).floor() / 16.0 };
        world
            .get_mut::<Light>(actor)
            .into_iter()
            .for_each(|light| light.intensity = self.intensity * glow);
        world.get_mut::<Mesh>(actor).into_iter().for_each(|mesh| mesh.glow = glow);
    }
}

/// Turns its actor, to catch the eye.
#[derive(Clone, Debug, Default, Reflect)]
#[reflect(kind(Behavior))]
struct Spin;

impl Step for Spin {
    fn step(&mut self, actor: Actor, world: &mut World, seconds: f32) {
        if let Some(transform) = world.get_mut::<Transform>(actor) {
            transform.rotation =
                (Quat::from_rotation_y(seconds * 1.5) * transform.rotation).normalize();
        }
    }
}

/// Removes its actor after a while.
#[derive(Clone, Debug, Default, Reflect)]
#[reflect(kind(Behavior))]
pub(crate) struct Fleeting {
    /// The time left.
    pub(crate) seconds: f32,
}

impl Step for Fleeting {
    fn step(&mut self, actor: Actor, world: &mut World, seconds: f32) {
        self.seconds -= seconds;
        if self.seconds <= 0.0 {
            world.despawn(actor);
        }
    }
}
