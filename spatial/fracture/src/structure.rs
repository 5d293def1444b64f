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
}

#[derive(Clone, Debug, Default, PartialEq)]
struct State {
    bonds: Vec<usize>,
    anchored: bool,
    free: bool,
    /// It has lost a bond or its anchor since the last release.
    shaken: bool,
}

impl Structure {
    /// Every bond is intact, and the pieces that a field pins are anchored.
    pub fn new(fracture: &Fracture, anchors: &[AnchorField]) -> Self {
        let anchored = fracture.pieces.iter().map(|piece| anchors.iter().any(|it| it.pins(piece)));
        let state = |anchored| State { anchored, shaken: true, ..State::default() };
        let mut pieces: Vec<State> = anchored.map(state).collect();
        let mut intact = Vec::new();
        for (index, bond) in fracture.bonds.iter().enumerate() {
            intact.push(bond.pieces.iter().all(|&piece| piece < pieces.len()));
            if intact[index] {
                bond.pieces.iter().for_each(|&piece| pieces[piece].bonds.push(index));
            }
        }
        Self { bonds: fracture.bonds.clone(), intact, pieces }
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
            self.bonds[bond].pieces.iter().for_each(|&piece| self.pieces[piece].shaken = true);
        }
    }

    /// Breaks every bond of a piece, as when it is hit.
    pub fn detach(&mut self, piece: usize) {
        let bonds = self.pieces.get_mut(piece).map(|piece| std::mem::take(&mut piece.bonds));
        bonds.into_iter().flatten().for_each(|bond| self.break_bond(bond));
    }

    /// Pins a piece that is not yet free, or lets one go.
    pub fn set_anchored(&mut self, piece: usize, anchored: bool) {
        if let Some(piece) = self.pieces.get_mut(piece).filter(|piece| !piece.free) {
            (piece.anchored, piece.shaken) = (anchored, true);
        }
    }

    /// The chunks that have come free since the last call. A chunk is a sorted list of pieces that
    /// are still bonded to each other, and so make one rigid body. If a free chunk loses a bond, its
    /// parts are given again. A call with nothing broken allocates nothing.
    pub fn release(&mut self) -> Vec<Vec<usize>> {
        let (mut chunks, mut seen) = (Vec::new(), Vec::new());
        for start in 0..self.pieces.len() {
            if !std::mem::take(&mut self.pieces[start].shaken) {
                continue;
            }
            seen.resize(self.pieces.len(), false);
            if seen[start] {
                continue;
            }
            let mut chunk = self.bonded_to(start, &mut seen);
            if !chunk.iter().any(|&piece| self.pieces[piece].anchored) {
                chunk.iter().for_each(|&piece| self.pieces[piece].free = true);
                chunk.sort_unstable();
                chunks.push(chunk);
            }
        }
        chunks
    }

    fn bonded_to(&self, start: usize, seen: &mut [bool]) -> Vec<usize> {
        let (mut chunk, mut done) = (vec![start], 0);
        seen[start] = true;
        while let Some(&piece) = chunk.get(done) {
            let intact = self.pieces[piece].bonds.iter().filter(|&&bond| self.intact[bond]);
            let ends = intact.flat_map(|&bond| self.bonds[bond].pieces);
            chunk.extend(ends.filter(|&other| !std::mem::replace(&mut seen[other], true)));
            done += 1;
        }
        chunk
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
