//! Hit boxes in play.

use glam::Vec2;

use crate::rules::Shape;
use crate::world::STEP;

/// A [`Shape`] in its place.
#[derive(Clone, Copy)]
pub(crate) struct HitBox {
    pub(crate) shape: Shape,
    pub(crate) at: Vec2,
    pub(crate) heading: Vec2,
}

impl HitBox {
    pub(crate) fn touches(&self, middle: Vec2, reach: f32) -> bool {
        let offset = middle - self.at;
        let gap = match self.shape {
            Shape::Circle { radius } => offset.length() - radius,
            Shape::Ring { radius, width, .. } => (offset.length() - radius).abs() - width / 2.0,
            Shape::Box { length, width } => {
                let local = Vec2::new(offset.dot(self.heading), offset.perp_dot(self.heading));
                (local.abs() - Vec2::new(length, width) / 2.0).max(Vec2::ZERO).length()
            }
        };
        gap < reach
    }
}

/// A boss's hit box: first a warning, and then harmful.
#[derive(Clone)]
pub(crate) struct Hazard {
    pub(crate) area: HitBox,
    pub(crate) figure: Option<String>,
    pub(crate) damage: f32,
    pub(crate) speed: f32,
    pub(crate) follows_boss: bool,
    pub(crate) warning: f32,
    pub(crate) lasts: f32,
    /// Negative during the warning.
    pub(crate) age: f32,
}

impl Hazard {
    pub(crate) fn is_live(&self) -> bool {
        self.age >= 0.0
    }

    pub(crate) fn step(&mut self, boss: Vec2) {
        self.age += STEP;
        if self.follows_boss {
            self.area.at = boss;
        } else if self.is_live() {
            self.area.at += self.area.heading * self.speed * STEP;
        }
        if let (true, Shape::Ring { radius, growth, .. }) = (self.is_live(), &mut self.area.shape) {
            *radius += *growth * STEP;
        }
    }
}
