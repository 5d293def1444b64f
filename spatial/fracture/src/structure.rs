//! Which bonds still hold, and which pieces have lost their way to an anchor.

use crate::{AnchorField, Bond, Fracture, StrainField};

/// The state of one broken object. Many can share a [`Fracture`], and a clone is a save point.
///
/// Pieces and bonds are known by their places in the fracture's lists; a place past the end is
/// ignored. With no anchor, everything comes free at once.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Structure {
    bonds: Vec<Bond>,
    intact: Vec<bool>,
    pieces: Vec<State>,
    /// The pieces that have lost a bond or their anchor since the last release, in any order.
    shaken: Vec<usize>,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct State {
    bonds: Vec<usize>,
    anchored: bool,
    free: bool,
}

/// What a release has learnt of a piece.
#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Unseen,
    Loose,
    Held,
}

impl Structure {
    /// Every bond is intact, and the pieces that a field pins are anchored.
    pub fn new(fracture: &Fracture, anchors: &[AnchorField]) -> Self {
        let anchored = fracture.pieces.iter().map(|piece| anchors.iter().any(|it| it.pins(piece)));
        let state = |anchored| State { anchored, ..State::default() };
        let mut pieces: Vec<State> = anchored.map(state).collect();
        let mut intact = Vec::new();
        for (index, bond) in fracture.bonds.iter().enumerate() {
            intact.push(bond.pieces.iter().all(|&piece| piece < pieces.len()));
            if intact[index] {
                bond.pieces.iter().for_each(|&piece| pieces[piece].bonds.push(index));
            }
        }
        Self { bonds: fracture.bonds.clone(), intact, shaken: (0..pieces.len()).collect(), pieces }
    }

    /// Breaks each bond on which the fields' strains add up to more than its strength, and returns
    /// how many broke. Pieces that are free have moved, so their bonds are left alone.
    pub fn strain(&mut self, fields: &[StrainField], seconds: f32) -> usize {
        let mut broken = 0;
        for index in 0..self.bonds.len() {
            let bond = &self.bonds[index];
            if self.intact[index]
                && !self.pieces[bond.pieces[0]].free
                && fields.iter().map(|field| field.on(bond, seconds)).sum::<f32>() > bond.strength
            {
                self.break_bond(index);
                broken += 1;
            }
        }
        broken
    }

    /// Breaks one bond, whatever its strength.
    pub fn break_bond(&mut self, bond: usize) {
        if self.is_intact(bond) {
            self.intact[bond] = false;
            self.shaken.extend(self.bonds[bond].pieces);
        }
    }

    /// Breaks every bond of a piece, as when it is hit.
    pub fn detach(&mut self, piece: usize) {
        let bonds = self.pieces.get_mut(piece).map(|piece| std::mem::take(&mut piece.bonds));
        bonds.into_iter().flatten().for_each(|bond| self.break_bond(bond));
    }

    /// Pins a piece that is not yet free, or lets one go.
    pub fn set_anchored(&mut self, piece: usize, anchored: bool) {
        if let Some(state) = self.pieces.get_mut(piece).filter(|state| !state.free)
            && std::mem::replace(&mut state.anchored, anchored)
            && !anchored
        {
            self.shaken.push(piece);
        }
    }

    /// The chunks that have come free since the last call. A chunk is a sorted list of pieces that
    /// are still bonded to each other, and so make one rigid body. If a free chunk loses a bond, its
    /// parts are given again. A call with nothing broken allocates nothing.
    pub fn release(&mut self) -> Vec<Vec<usize>> {
        if self.shaken.is_empty() {
            return Vec::new();
        }
        let (mut chunks, mut verdicts) = (Vec::new(), vec![Verdict::Unseen; self.pieces.len()]);
        for &start in &self.shaken {
            if verdicts[start] == Verdict::Unseen {
                chunks.extend(self.loose_chunk(start, &mut verdicts));
            }
        }
        self.shaken.clear();
        chunks.iter().flatten().for_each(|&piece| self.pieces[piece].free = true);
        chunks.sort_unstable();
        chunks
    }

    /// The pieces that are bonded to `start`, unless one of them is held. The search stops there.
    fn loose_chunk(&self, start: usize, verdicts: &mut [Verdict]) -> Option<Vec<usize>> {
        let (mut chunk, mut done) = (vec![start], 0);
        verdicts[start] = Verdict::Loose;
        while let Some(&piece) = chunk.get(done) {
            let mut held = self.pieces[piece].anchored;
            let intact = self.pieces[piece].bonds.iter().filter(|&&bond| self.intact[bond]);
            for other in intact.flat_map(|&bond| self.bonds[bond].pieces) {
                held |= verdicts[other] == Verdict::Held;
                if verdicts[other] == Verdict::Unseen {
                    verdicts[other] = Verdict::Loose;
                    chunk.push(other);
                }
            }
            if held {
                chunk.iter().for_each(|&piece| verdicts[piece] = Verdict::Held);
                return None;
            }
            done += 1;
        }
        chunk.sort_unstable();
        Some(chunk)
    }

    /// Whether the piece is pinned.
    pub fn is_anchored(&self, piece: usize) -> bool {
        self.pieces.get(piece).is_some_and(|piece| piece.anchored)
    }

    /// Whether [`Structure::release`] has given the piece out.
    pub fn is_free(&self, piece: usize) -> bool {
        self.pieces.get(piece).is_some_and(|piece| piece.free)
    }

    /// Whether the bond still holds.
    pub fn is_intact(&self, bond: usize) -> bool {
        self.intact.get(bond) == Some(&true)
    }
}
