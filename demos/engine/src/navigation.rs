//! Finding a way on foot, with nothing to bake.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{IVec2, IVec3, Vec3, Vec3Swizzles};
use hashbrown::HashMap;

use crate::{Body, Solids};

/// The side of a cell, in metres.
const CELL: f32 = 0.25;
/// Heights are rounded finely, as each stair is a floor of its own.
const PITCH: Vec3 = Vec3::new(CELL, 0.02, CELL);
/// Levels are built on round numbers. A cell on the very edge of a stair could be stood in and never
/// reached, so the grid keeps off them.
const ORIGIN: Vec3 = Vec3::new(0.0173, 0.0, 0.0173);

/// A* over a grid whose cells are probed in the [`Solids`] as the search reaches them, so it follows
/// stairs, and sees a door open at once.
pub struct Navigator {
    body: Body,
    /// Where a body stands in a cell that it enters from about this height, if it can.
    stands: HashMap<IVec3, Option<Vec3>>,
    revision: u64,
    /// For each cell that the search has reached: where it stands, the way's cost, and the cell before.
    reached: HashMap<IVec3, (Vec3, f32, IVec3)>,
    frontier: BinaryHeap<Reverse<(u32, [i32; 3])>>,
}

fn cell_of(point: Vec3) -> IVec3 {
    ((point - ORIGIN) / PITCH).round().as_ivec3()
}

impl Navigator {
    /// For bodies of one size.
    pub fn new(body: Body) -> Self {
        Self {
            body,
            stands: HashMap::new(),
            revision: 0,
            reached: HashMap::new(),
            frontier: BinaryHeap::new(),
        }
    }

    fn stand(&self, solids: &Solids, near: Vec3) -> Option<Vec3> {
        solids.ground(self.body, near).filter(|&feet| solids.escape(self.body, feet).is_none())
    }

    /// Whether a body can walk straight from one place to the other.
    pub fn is_straight(&self, solids: &Solids, from: Vec3, to: Vec3) -> bool {
        let strides = (from.xz().distance(to.xz()) / (CELL / 2.0)).ceil().clamp(1.0, 4000.0);
        let stride = |feet: Vec3, index| {
            self.stand(solids, from.lerp(to, index as f32 / strides).with_y(feet.y))
        };
        (1..=strides as u32)
            .try_fold(from, stride)
            .is_some_and(|end| (end.y - to.y).abs() <= self.body.step)
    }

    /// Replaces `way` with the places to walk through, the last one first, and tells whether they
    /// end within `near` of `to`. If not, or if `max_cells` were not enough to tell, they lead to the
    /// nearest place that was found.
    pub fn find(
        &mut self,
        solids: &Solids,
        [from, to]: [Vec3; 2],
        near: f32,
        max_cells: usize,
        way: &mut Vec<Vec3>,
    ) -> bool {
        if std::mem::replace(&mut self.revision, solids.revision()) != self.revision {
            self.stands.clear();
        }
        // A floor up or down is further than it looks.
        let left =
            |at: Vec3| at.xz().distance(to.xz()) + 2.0 * ((at.y - to.y).abs() - 0.3).max(0.0);
        let start = cell_of(from);
        self.reached.clear();
        self.reached.insert(start, (from, 0.0, start));
        self.frontier.clear();
        self.frontier.push(Reverse((0, start.into())));
        let mut best = (left(from), start);
        while let Some(Reverse((_, cell))) = self.frontier.pop() {
            let cell = IVec3::from(cell);
            let (at, cost, _) = self.reached[&cell];
            if left(at) < best.0 {
                best = (left(at), cell);
            }
            if best.0 <= near || self.reached.len() > max_cells {
                break;
            }
            for step in (0..9).map(|index| IVec2::new(index % 3 - 1, index / 3 - 1)) {
                let Some(next) = self.enter(solids, cell + IVec3::new(step.x, 0, step.y)) else {
                    continue;
                };
                let cost = cost + at.distance(next);
                if self.reached.get(&cell_of(next)).is_none_or(|&(_, known, _)| cost < known - 1e-3)
                {
                    self.reached.insert(cell_of(next), (next, cost, cell));
                    self.frontier
                        .push(Reverse((((cost + left(next)) * 1e3) as u32, cell_of(next).into())));
                }
            }
        }
        way.clear();
        let cells = std::iter::successors(Some(best.1), |cell| Some(self.reached[cell].2));
        way.extend(cells.take_while(|&cell| cell != start).map(|cell| self.reached[&cell].0));
        best.0 <= near
    }

    fn enter(&mut self, solids: &Solids, cell: IVec3) -> Option<Vec3> {
        if let Some(&known) = self.stands.get(&cell) {
            return known;
        }
        let found = self.stand(solids, ORIGIN + cell.as_vec3() * PITCH);
        *self.stands.entry(cell).or_insert(found)
    }

    /// Drops the places of `way` that a body at `feet` has passed or can cut, and returns the one to head for.
    pub fn follow(&self, solids: &Solids, feet: Vec3, way: &mut Vec<Vec3>) -> Option<Vec3> {
        while let [.., after, next] = way[..] {
            let is_passed = feet.distance(next) < CELL / 2.0;
            if !is_passed && (feet.distance(after) > 1.5 || !self.is_straight(solids, feet, after))
            {
                break;
            }
            way.pop();
        }
        way.last().copied()
    }
}
