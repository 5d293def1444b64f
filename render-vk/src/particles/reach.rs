//! How far from its emitter a particle can be drawn, worked out from the description alone.

use glam::{Mat4, Vec3};
use jogak_spatial::Aabb;

use super::emission::STEPS_PER_SECOND;
use super::{Affector, Emitter};

/// The greatest length of `swirl` in the shader, whose three parts are each within 1.5.
const SWIRL: f32 = 2.6;

/// A radius, in two parts: one that the effect's transform scales, and one in metres.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    local: f32,
    world: f32,
}

impl Reach {
    /// `birth` is the radius of the emitter's shape, and `look` of what is drawn for a particle of size 1.
    pub(super) fn of(emitter: &Emitter, birth: f32, look: f32, stretch: f32) -> Self {
        let (mut gravity, mut pull, mut drag) = (Vec3::ZERO, 0.0, 0.0);
        for affector in &emitter.affectors {
            match *affector {
                Affector::Gravity(acceleration) => gravity += acceleration,
                Affector::Drag(more) => drag += more,
                Affector::Attraction { strength, .. } => pull += strength.abs(),
                Affector::Turbulence { strength, .. } => pull += SWIRL * strength.abs(),
            }
        }
        let acceleration = gravity.length() + pull;
        let speed = emitter.velocity.length() + largest(emitter.speed) + emitter.spread.abs();
        let curve = emitter.size_curve.iter().map(|key| key.1);
        let size = largest(emitter.size) * largest(curve).max(1.0) * look;

        // A particle moves for part of a step before its first, and after its last.
        let spare = 3.0 / STEPS_PER_SECOND as f32;
        let life = emitter.lifetime[1] + spare;
        // The seconds that a speed lasts, and that an acceleration builds up for.
        let coast = match drag {
            ..=0.0 => life * (-drag * life).exp(),
            _ => life.min(drag.recip() + spare),
        };
        let sweep = stretch.abs() * (coast / life).max(1.0);
        Self {
            local: birth + speed * (coast + sweep),
            world: size + acceleration * coast * (life - 0.5 * coast.min(life) + sweep),
        }
    }

    /// A box that is not finite means anywhere.
    pub(super) fn around(self, world_from_local: Mat4) -> Aabb {
        let Mat4 { x_axis: x, y_axis: y, z_axis: z, w_axis: origin } = world_from_local;
        let scaled = (x * x + y * y + z * z).truncate().map(f32::sqrt) * self.local;
        // A NaN, from infinity times zero, becomes infinity.
        let half_size = (scaled + self.world).map(|half| half.min(f32::INFINITY));
        Aabb::from_center(origin.truncate(), half_size)
    }
}

/// The radius about the origin that holds a box.
pub(super) fn radius_of(bounds: Aabb) -> f32 {
    bounds.min.abs().max(bounds.max.abs()).length()
}

fn largest(numbers: impl IntoIterator<Item = f32>) -> f32 {
    numbers.into_iter().map(f32::abs).fold(0.0, f32::max)
}
