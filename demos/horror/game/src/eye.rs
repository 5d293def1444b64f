//! The camera over the hero's shoulder. Shots start from it, so they land under the crosshair.

use jogak_engine::glam::EulerRot;
use jogak_engine::prelude::*;

use crate::{Game, Hero};

/// To the right of the hero's head, and behind it: with the pistol down, and raised.
const OFFSETS: [Vec3; 2] = [Vec3::new(0.5, 0.02, 1.9), Vec3::new(0.45, 0.05, 0.95)];
const FIELDS_OF_VIEW: [f32; 2] = [1.0, 0.8];
/// How far it stays from walls.
const CLEARANCE: f32 = 0.18;

/// Where the game is seen from.
#[derive(Clone, Copy, Debug)]
pub struct Eye {
    /// Where it is.
    pub position: Vec3,
    /// It looks along its −Z.
    pub rotation: Quat,
    /// From bottom to top, in radians.
    pub field_of_view: f32,
}

impl Game {
    /// The view, for a hero who is drawn at `feet`.
    pub fn eye(&self, feet: Vec3) -> Eye {
        self.eye_of(&self.hero(), feet)
    }

    pub(crate) fn eye_of(&self, hero: &Hero, feet: Vec3) -> Eye {
        let rotation = Quat::from_euler(EulerRot::YXZ, hero.yaw, hero.pitch, 0.0);
        let raised = hero.aim * hero.aim * (3.0 - 2.0 * hero.aim);
        let (head, offset) = (feet + Vec3::Y * 1.55, OFFSETS[0].lerp(OFFSETS[1], raised));
        // Out to the shoulder and then back, stopping short of whatever is in the way.
        let position =
            [offset.with_z(0.0), Vec3::Z * offset.z].into_iter().fold(head, |from, leg| {
                let (direction, length) = (rotation * leg).normalize_and_length();
                let hit = self.solids.cast_ray(from, direction, length + CLEARANCE);
                from + direction * hit.map_or(length, |hit| (hit.distance - CLEARANCE).max(0.0))
            });
        Eye {
            position,
            rotation,
            field_of_view: FIELDS_OF_VIEW[0] + (FIELDS_OF_VIEW[1] - FIELDS_OF_VIEW[0]) * raised,
        }
    }
}
