//! One building. As in the game, X is east, Y is south and Z is up. What is stored is in whole
//! centimetres, so that every copy of a map is exact; what is computed is in metres.

use std::f32::consts::TAU;

use glam::{IVec2, IVec3, U16Vec2, Vec2};
use jogak_spatial::Rect;
use serde::{Deserialize, Serialize};

const STEPS_PER_TURN: f32 = 65_536.0;

/// A footprint, or the look of a path whose points the [`Factory`](crate::Factory) keeps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Building {
    /// An index into [`Factory::classes`](crate::Factory::classes).
    pub class: u16,
    /// The middle of the footprint, and the height by which it is ordered and filtered.
    pub position: IVec3,
    /// Clockwise, in 65,536ths of a turn.
    pub yaw: u16,
    /// The footprint's sides. A path is as wide as the first.
    pub size: U16Vec2,
    /// Whether the game holds it as an instance instead of an actor.
    pub lightweight: bool,
}

impl Building {
    /// From metres and radians.
    pub fn new(class: u16, center: Vec2, height: f32, angle: f32, size: Vec2) -> Self {
        Self {
            class,
            position: centimetres(center).extend((height * 100.0).round() as i32),
            yaw: (angle / TAU * STEPS_PER_TURN).round() as i32 as u16,
            size: (size * 100.0).round().as_u16vec2(),
            lightweight: false,
        }
    }

    /// In metres.
    pub fn center(&self) -> Vec2 {
        metres(self.position.truncate())
    }

    /// In metres.
    pub fn height(&self) -> f32 {
        self.position.z as f32 / 100.0
    }

    /// In metres.
    pub fn sides(&self) -> Vec2 {
        metres(self.size.as_ivec2())
    }

    /// In radians.
    pub fn angle(&self) -> f32 {
        f32::from(self.yaw) * (TAU / STEPS_PER_TURN)
    }

    pub(crate) fn bounds(&self, path: &[IVec2]) -> Rect {
        let half = self.sides() / 2.0;
        if !path.is_empty() {
            return Rect::from_points(path.iter().copied().map(metres)).expanded(half.x);
        }
        let turn = Vec2::from_angle(self.angle()).abs();
        Rect::from_center(self.center(), turn * half.x + Vec2::new(turn.y, turn.x) * half.y)
    }

    /// How far a point is outside it; at most zero inside.
    pub(crate) fn distance(&self, path: &[IVec2], point: Vec2) -> f32 {
        let half = self.sides() / 2.0;
        let from_segment = |ends: &[IVec2]| {
            let (offset, along) = (point - metres(ends[0]), metres(ends[1]) - metres(ends[0]));
            let share = (offset.dot(along) / along.length_squared().max(1e-6)).clamp(0.0, 1.0);
            offset.distance(along * share) - half.x
        };
        path.windows(2).map(from_segment).reduce(f32::min).unwrap_or_else(|| {
            (Vec2::from_angle(-self.angle()).rotate(point - self.center()).abs() - half)
                .max_element()
        })
    }
}

pub(crate) fn metres(point: IVec2) -> Vec2 {
    point.as_vec2() / 100.0
}

pub(crate) fn centimetres(point: Vec2) -> IVec2 {
    (point * 100.0).round().as_ivec2()
}
