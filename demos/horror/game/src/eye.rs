//! The camera over the hero's shoulder. Shots start from it, so they land under the crosshair.

use jogak_engine::Clock;
use jogak_engine::glam::EulerRot;
use jogak_engine::prelude::*;

use crate::{Game, Hero};

/// To the right of the hero's head, and behind it: with the pistol down, and raised.
const OFFSETS: [Vec3; 2] = [Vec3::new(0.55, 0.02, 2.0), Vec3::new(0.5, 0.08, 1.1)];
const FIELDS_OF_VIEW: [f32; 2] = [1.0, 0.8];
pub(crate) const HEAD: f32 = 1.55;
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
        let (head, boom) = (feet + Vec3::Y * HEAD, boom(hero, hero.boom.x));
        let [wide, narrow] = FIELDS_OF_VIEW;
        Eye {
            position: head + boom * self.room_for(head, boom).min(hero.boom.y),
            rotation: rotation(hero),
            field_of_view: wide + (narrow - wide) * raised(hero),
        }
    }

    /// In a doorway the camera slides behind the head. It jumps in from a wall, and eases back out.
    pub(crate) fn fit_boom(&self, hero: &mut Hero, feet: Vec3) {
        let room = |shoulder: f32| self.room_for(feet + Vec3::Y * HEAD, boom(hero, shoulder));
        let ahead = rotation(hero) * Vec3::NEG_Z * 1.2;
        let view = |shoulder: f32| {
            let beside = rotation(hero) * Vec3::X * OFFSETS[0].x * shoulder;
            self.room_for(feet + Vec3::Y * HEAD + beside - ahead * 0.3, ahead)
        };
        let worth = |&shoulder: &f32| room(shoulder) + view(shoulder) * 0.7 + shoulder * 0.3;
        let best = [0.0, 0.5, 1.0].into_iter().max_by(|a, b| worth(a).total_cmp(&worth(b)));
        let shoulder = hero.boom.x + (best.unwrap_or(1.0) - hero.boom.x) * 7.0 * Clock::STEP;
        hero.boom = Vec2::new(shoulder, room(shoulder).min(hero.boom.y + 2.0 * Clock::STEP));
    }

    /// The share of a boom that is clear.
    fn room_for(&self, head: Vec3, boom: Vec3) -> f32 {
        self.solids.room_for(head, boom, CLEARANCE)
    }
}

fn rotation(hero: &Hero) -> Quat {
    Quat::from_euler(EulerRot::YXZ, hero.yaw, hero.pitch, 0.0)
}

fn raised(hero: &Hero) -> f32 {
    hero.aim * hero.aim * (3.0 - 2.0 * hero.aim)
}

/// From the head to the camera.
fn boom(hero: &Hero, shoulder: f32) -> Vec3 {
    rotation(hero) * (OFFSETS[0].lerp(OFFSETS[1], raised(hero)) * Vec3::new(shoulder, 1.0, 1.0))
}
