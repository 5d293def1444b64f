//! The sample's components. Press Play in the editor, then edit this file and save it: change a
//! formula, or add a field. The running level goes on with the new code.

use jogak_engine::prelude::*;
use jogak_engine::{Light, Mesh};

jogak_engine::export!();

/// An interface, which a collector can ask for by name.
pub trait Treasure {
    /// What it adds to the score.
    fn worth(&self) -> u32;
}

/// Something to pick up.
#[derive(Default, Reflect)]
#[reflect(kind(Component), implements(Treasure))]
struct Gem {
    /// Its weight.
    #[reflect(range = 0..=100)]
    carats: u32,
}

impl Treasure for Gem {
    fn worth(&self) -> u32 {
        self.carats * self.carats
    }
}

/// Turns its actor about the vertical.
#[derive(Default, Reflect)]
#[reflect(kind(Behavior))]
struct Spinner {
    /// Radians a second.
    #[reflect(range = -10.0..=10.0)]
    speed: f32,
    /// How far it has turned.
    #[reflect(read_only)]
    turned: f32,
}

impl Step for Spinner {
    fn step(&mut self, actor: Actor, world: &mut World, seconds: f32) {
        let angle = self.speed * seconds;
        self.turned += angle;
        if let Some(transform) = world.get_mut::<Transform>(actor) {
            transform.rotation = (Quat::from_rotation_y(angle) * transform.rotation).normalize();
        }
    }
}

/// Lets its actor float up and down.
#[derive(Default, Reflect)]
#[reflect(kind(Behavior))]
struct Bob {
    /// Metres from the middle to the top.
    #[reflect(range = 0.0..=2.0)]
    height: f32,
    /// Where it is in its cycle, in radians.
    phase: f32,
}

impl Step for Bob {
    fn step(&mut self, actor: Actor, world: &mut World, seconds: f32) {
        let before = self.phase.sin();
        self.phase += 2.0 * seconds;
        if let Some(transform) = world.get_mut::<Transform>(actor) {
            transform.translation.y += self.height * (self.phase.sin() - before);
        }
    }
}

/// Makes a light and its mesh waver like a flame.
#[derive(Default, Reflect)]
#[reflect(kind(Behavior))]
struct Flame {
    /// The light's mean intensity.
    #[reflect(range = 0.0..)]
    intensity: f32,
    /// How long it has burned.
    seconds: f32,
}

impl Step for Flame {
    fn step(&mut self, actor: Actor, world: &mut World, seconds: f32) {
        self.seconds += seconds;
        let glow = 1.0 + 0.3 * (self.seconds * 7.0).sin() * (self.seconds * 2.3).cos();
        if let Some(light) = world.get_mut::<Light>(actor) {
            light.intensity = self.intensity * glow;
        }
        if let Some(mesh) = world.get_mut::<Mesh>(actor) {
            mesh.glow = glow;
        }
    }
}
