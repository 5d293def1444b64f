//! Boxes that move through a grid of tiles. Lengths are in pixels, with Y down.

use glam::{IVec2, Vec2};
use jogak_reflect::Reflect;

pub(crate) const TILE: f32 = 16.0;
pub(crate) const STEP: f32 = jogak_engine::Clock::STEP;
pub(crate) const ROCK: char = '#';
/// Stops only what comes from above.
pub(crate) const PLANK: char = '=';
/// Keeps a box that rests against a tile from being inside it.
const SKIN: f32 = 0.01;

/// A box, placed by the middle of its bottom edge.
#[derive(Reflect, Clone, Copy, Default)]
pub(crate) struct Body {
    #[reflect(range = -1e5..=1e5)]
    x: f32,
    #[reflect(range = -1e5..=1e5)]
    y: f32,
    #[reflect(range = 0.0..=256.0)]
    width: f32,
    #[reflect(range = 0.0..=256.0)]
    height: f32,
    /// In pixels a second, as is `vy`.
    #[reflect(range = -2000.0..=2000.0)]
    vx: f32,
    #[reflect(range = -2000.0..=2000.0)]
    vy: f32,
    /// Whether its last move ended on a tile.
    #[reflect(read_only)]
    grounded: bool,
    /// Whether its last move met a wall.
    #[reflect(read_only)]
    blocked: bool,
}

impl Body {
    fn corners(&self) -> [Vec2; 2] {
        let half = self.width / 2.0;
        [Vec2::new(self.x - half, self.y - self.height), Vec2::new(self.x + half, self.y)]
    }

    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        let ([low, high], [other_low, other_high]) = (self.corners(), other.corners());
        low.cmplt(other_high).all() && other_low.cmplt(high).all()
    }
}

#[derive(Default)]
pub(crate) struct Tiles(pub(crate) Vec<Vec<char>>);

pub(crate) fn cell_of(point: Vec2) -> IVec2 {
    (point / TILE).floor().as_ivec2()
}

impl Tiles {
    /// Rock lies to the left and the right, and nothing above or below.
    pub(crate) fn at(&self, cell: IVec2) -> char {
        if !(0..self.0.first().map_or(0, Vec::len)).contains(&(cell.x as usize)) {
            return ROCK;
        }
        *self.0.get(cell.y as usize).and_then(|row| row.get(cell.x as usize)).unwrap_or(&' ')
    }

    /// Moves a body for one step, an axis at a time.
    pub(crate) fn advance(&self, body: &mut Body) {
        let (across, blocked) = self.sweep(body, 0, body.vx * STEP);
        body.x += across;
        let (down, stopped) = self.sweep(body, 1, body.vy * STEP);
        body.y += down;
        (body.blocked, body.grounded) = (blocked, stopped && body.vy > 0.0);
        body.vx = if blocked { 0.0 } else { body.vx };
        body.vy = if stopped { 0.0 } else { body.vy };
    }

    /// How far a body gets, and whether a tile stops it. Every line of tiles on the way is tested.
    fn sweep(&self, body: &Body, axis: usize, distance: f32) -> (f32, bool) {
        let ([low, high], forward) = (body.corners(), distance > 0.0);
        let (first, last) = (cell_of(low + SKIN), cell_of(high - SKIN));
        let (edge, mut line) =
            if forward { (high[axis], last[axis]) } else { (low[axis], first[axis]) };
        loop {
            line += if forward { 1 } else { -1 };
            let room = (line + i32::from(!forward)) as f32 * TILE - edge;
            if distance == 0.0 || room.abs() > distance.abs() {
                return (distance, false);
            }
            let stops = |other| {
                let tile = self.at(if axis == 0 { [line, other] } else { [other, line] }.into());
                tile == ROCK || (tile == PLANK && axis == 1 && forward)
            };
            if (first[1 - axis]..=last[1 - axis]).any(stops) {
                return (room, true);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tiles(rows: &[&str]) -> Tiles {
        Tiles(rows.iter().map(|row| row.chars().collect()).collect())
    }

    #[test]
    fn no_speed_takes_a_body_into_rock() {
        let room = tiles(&["########", "#      #", "#  #   #", "#    = #", "#      #", "########"]);
        let mut random = fastrand::Rng::with_seed(1);
        let mut body = Body { x: 24.0, y: 32.0, width: 10.0, height: 14.0, ..Body::default() };
        for _ in 0..20_000 {
            [body.vx, body.vy] = [(); 2].map(|()| (random.f32() * 2.0 - 1.0).powi(3) * 2000.0);
            room.advance(&mut body);
            let [low, high] = body.corners();
            for corner in [low + 0.02, high - 0.02] {
                for point in [corner.with_x(low.x + 0.02), corner.with_x(high.x - 0.02)] {
                    assert_ne!(room.at(cell_of(point)), ROCK);
                }
            }
        }
    }

    #[test]
    fn a_plank_lets_a_body_up_and_not_down() {
        let room = tiles(&[" ", "=", " "]);
        let mut body =
            Body { x: 8.0, y: 44.0, width: 8.0, height: 8.0, vy: -1920.0, ..Body::default() };
        room.advance(&mut body);
        assert_eq!((body.y.round(), body.grounded), (12.0, false));
        body.vy = 2000.0;
        room.advance(&mut body);
        assert_eq!((body.y, body.vy, body.grounded), (16.0, 0.0, true));
    }
}
