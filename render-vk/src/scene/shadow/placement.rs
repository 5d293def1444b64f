//! Finds tiles for what the budget granted. A map that moves must be drawn again, so as few move as can.

use hashbrown::HashMap;

use super::budget::Claim;
use super::tiles::Tiles;
use super::views::ShadowView;
use super::{Holding, Map};

/// The atlas's free space, and who holds the rest.
#[derive(Default)]
pub(super) struct Placement {
    tiles: Tiles,
    pub(super) holdings: HashMap<u32, Holding>,
    frame: u64,
}

impl Placement {
    pub(super) fn reset(&mut self, height: u32) {
        self.holdings.clear();
        self.tiles.reset(height);
    }

    /// Gives each claim its tiles. In a fragmented atlas one may get half the side that it was
    /// granted, as packing the atlas afresh would redraw every map in one frame.
    pub(super) fn place(&mut self, claims: &mut [Claim], height: u32) {
        self.frame += 1;
        // Largest first, which leaves no gaps in an empty atlas.
        claims.sort_unstable_by_key(|claim| (!claim.granted, claim.light));
        for claim in &*claims {
            if claim.held == 0 || claim.held > claim.granted {
                self.release(claim.light);
            }
            self.holdings.get_mut(&claim.light).into_iter().for_each(|it| it.claimed = self.frame);
        }
        if !claims.iter().all(|claim| self.place_one(claim, height / 64)) {
            self.reset(height);
            claims.iter().for_each(|claim| _ = self.place_one(claim, height / 64));
        }
    }

    fn place_one(&mut self, claim: &Claim, smallest: u32) -> bool {
        let held = self.holdings.get(&claim.light).map_or(0, |holding| holding.maps[0].tile.side);
        for side in [claim.granted, (claim.granted / 2).max(smallest)] {
            if side <= held {
                return true;
            }
            loop {
                if let Some(maps) = self.take(side, claim.maps) {
                    self.release(claim.light);
                    self.holdings.insert(
                        claim.light,
                        Holding { maps, first_view: None, claimed: self.frame },
                    );
                    return true;
                }
                if !self.evict() {
                    break;
                }
            }
        }
        false
    }

    /// All of them, or none.
    fn take(&mut self, side: u32, count: u32) -> Option<Vec<Map>> {
        let view = ShadowView::default();
        let tiles = (0..count).map_while(|_| self.tiles.take(side));
        let maps: Vec<_> = tiles
            .map(|tile| Map { tile, view, frustum: view.frustum(), holds: None, saved: false })
            .collect();
        if maps.len() < count as usize {
            maps.into_iter().for_each(|map| self.tiles.give_back(map.tile));
            return None;
        }
        Some(maps)
    }

    /// Frees the tiles of the light that has been off screen longest, if any is.
    fn evict(&mut self) -> bool {
        let ages = self.holdings.iter().map(|(&light, holding)| (holding.claimed, light));
        ages.min()
            .filter(|&(claimed, _)| claimed < self.frame)
            .map(|(_, light)| self.release(light))
            .is_some()
    }

    fn release(&mut self, light: u32) {
        let maps = self.holdings.remove(&light).into_iter().flat_map(|holding| holding.maps);
        maps.for_each(|map| self.tiles.give_back(map.tile));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn walking_through_a_crowded_atlas_moves_few_maps() {
        let (mut placement, mut moves) = (Placement::default(), Vec::new());
        placement.reset(4096);
        for frame in 0..600 {
            let corner = |placement: &Placement, light| {
                Some(placement.holdings.get(&light)?.maps[0].tile.corner)
            };
            let claim = |light: u32| {
                let distance = light as f32 - frame as f32 * 0.1;
                let held = placement.holdings.get(&light).map_or(0, |it| it.maps[0].tile.side);
                let (maps, ideal) =
                    (if light.is_multiple_of(3) { 6 } else { 1 }, (9000.0 / distance).min(1024.0));
                (distance > 0.0).then_some(Claim {
                    light,
                    maps,
                    importance: 1.0 / distance,
                    ideal,
                    held,
                    granted: 0,
                })
            };
            let mut claims: Vec<_> = (0..frame / 10 + 70).filter_map(claim).collect();
            super::super::budget::share(&mut claims, 4096);
            let before: HashMap<_, _> =
                claims.iter().map(|it| (it.light, corner(&placement, it.light))).collect();
            placement.place(&mut claims, 4096);
            assert!(
                claims
                    .iter()
                    .all(|it| placement.holdings[&it.light].maps[0].tile.side * 2 >= it.granted)
            );
            moves.push(
                before.iter().filter(|&(&light, &was)| corner(&placement, light) != was).count(),
            );
        }
        assert!(moves[1..].iter().filter(|&&count| count > 20).count() <= 1, "{moves:?}");
    }
}
