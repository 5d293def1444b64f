//! Lamps that flicker and go out.

use jogak_engine::prelude::*;
use jogak_engine::{Light, Mesh};

/// Switches the actor's `Light`, and the glow of its `Mesh`.
#[derive(Clone, Debug, Default, Reflect)]
#[reflect(kind(Behavior))]
pub struct Lamp {
    /// The seconds for which it will still flicker, once it is failing.
    pub left: Option<f32>,
}

impl Lamp {
    pub(crate) fn fail(&mut self, after: f32) {
        self.left.get_or_insert(after);
    }
}

impl Step for Lamp {
    fn step(&mut self, actor: Actor, world: &mut World, seconds: f32) {
        let Some(left) = self.left.as_mut().filter(|left| **left > 0.0) else { return };
        *left -= seconds;
        // Slow enough to stay under three flashes a second.
        let is_lit = *left > 0.0 && (*left * 2.5).fract() < 0.55;
        world.set_component_enabled::<Light>(actor, is_lit);
        if let Some(mesh) = world.get_mut::<Mesh>(actor) {
            mesh.glow = f32::from(is_lit);
        }
    }
}
