//! Hands out square tiles of the shadow atlas, which is two squares side by side.

use glam::UVec2;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Tile {
    pub(super) corner: UVec2,
    pub(super) side: u32,
}

/// A buddy allocator: a tile splits into four, and four free siblings join again.
#[derive(Default)]
pub(super) struct Tiles {
    /// The free corners of each size, by the logarithm of the side.
    free: Vec<Vec<UVec2>>,
}

impl Tiles {
    /// Frees everything. `height` is a power of two.
    pub(super) fn reset(&mut self, height: u32) {
        self.free.iter_mut().for_each(Vec::clear);
        self.free.resize(height.ilog2() as usize + 1, Vec::new());
        self.free[height.ilog2() as usize].extend([UVec2::new(height, 0), UVec2::ZERO]);
    }

    pub(super) fn take(&mut self, side: u32) -> Option<Tile> {
        let level = side.ilog2() as usize;
        if let Some(corner) = self.free.get_mut(level)?.pop() {
            return Some(Tile { corner, side });
        }
        let corner = self.take(2 * side)?.corner;
        self.free[level].extend([UVec2::ONE, UVec2::Y, UVec2::X].map(|step| corner + step * side));
        Some(Tile { corner, side })
    }

    pub(super) fn give_back(&mut self, Tile { corner, side }: Tile) {
        let parent = |corner: UVec2| corner & !(2 * side - 1);
        let free = &mut self.free[side.ilog2() as usize];
        if free.iter().filter(|&&other| parent(other) == parent(corner)).count() < 3 {
            return free.push(corner);
        }
        free.retain(|&other| parent(other) != parent(corner));
        self.give_back(Tile { corner: parent(corner), side: 2 * side });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tiles_never_overlap_and_all_space_comes_back() {
        let (mut random, mut tiles, mut held) =
            (fastrand::Rng::with_seed(1), Tiles::default(), Vec::<Tile>::new());
        tiles.reset(64);
        for _ in 0..3000 {
            if random.u8(..5) < 2 && !held.is_empty() {
                tiles.give_back(held.swap_remove(random.usize(..held.len())));
            } else if let Some(new) = tiles.take(1 << random.u32(0..6)) {
                assert!((new.corner + new.side).cmple(UVec2::new(128, 64)).all());
                let overlaps = |old: &Tile| {
                    new.corner.cmplt(old.corner + old.side).all()
                        && old.corner.cmplt(new.corner + new.side).all()
                };
                assert!(!held.iter().any(overlaps));
                held.push(new);
            }
        }
        held.into_iter().for_each(|tile| tiles.give_back(tile));
        assert_eq!([64, 64, 1].map(|side| tiles.take(side).is_some()), [true, true, false]);
    }
}
