//! Builds a hierarchy from the bottom up, along a Morton curve.
//!
//! Sorted by Morton code, the objects of any cell of a binary space partition are neighbours. Each
//! largest cell with at most sixteen objects becomes a leaf, each largest cell with at most sixteen
//! leaves becomes a node, and so on up to the root.

use fearless_simd::{prelude::*, u32x16};

use super::{Bvh, Entry, WIDTH, bytes};
use crate::bounds::Extent;
use crate::simd::{Real, dispatch};

/// Up to this many keys are sorted by comparison, and more by radix.
const FEW: usize = 96;
/// The bits of one of the radix sort's two digits, at most.
const DIGIT: u32 = 11;
/// The seams of each refinement of the grid rank below those of the one before. A refinement
/// shrinks the cells by a factor of 16 or more, so the range of `f32` has room for fewer than this.
const REFINEMENTS: u32 = 128;

/// Buffers that a rebuild keeps for the next one.
#[derive(Clone, Default)]
pub(super) struct Scratch<const D: usize> {
    entries: Vec<Entry<D>>,
    /// A Morton code in the high half and an index into `entries` in the low half.
    keys: Vec<u64>,
    spare_keys: Vec<u64>,
    /// For each key, the rank of the cell wall between it and the next: larger cells rank higher.
    seams: Vec<u32>,
    /// How many children each node takes, level after level from the leaves up.
    groups: Vec<u8>,
}

impl<const D: usize> Scratch<D> {
    pub(super) fn memory(&self) -> usize {
        bytes(&self.entries)
            + bytes(&self.keys)
            + bytes(&self.spare_keys)
            + bytes(&self.seams)
            + bytes(&self.groups)
    }
}

impl<const D: usize> Bvh<D> {
    /// Replaces the contents. The entries' children number them in some order.
    pub(crate) fn build(&mut self, entries: Vec<Entry<D>>) {
        self.build_from(&mut Scratch { entries, ..Scratch::default() });
    }

    pub(crate) fn rebuild(&mut self) {
        let mut scratch = std::mem::take(&mut self.scratch);
        scratch.entries.clear();
        scratch.entries.reserve(self.places.len());
        for (node, _) in self.nodes().iter().zip(&self.links).filter(|(_, link)| link.is_leaf) {
            scratch.entries.extend(node.entries().map(|(_, entry)| entry));
        }
        self.build_from(&mut scratch);
        self.scratch = scratch;
    }

    fn build_from(&mut self, scratch: &mut Scratch<D>) {
        self.clear();
        let Scratch { entries, keys, spare_keys, seams, groups } = scratch;
        let count = entries.len();
        if count == 0 {
            return;
        }
        keys.clear();
        keys.extend(0..count as u64);
        spare_keys.resize(count, 0);
        seams.resize(count + WIDTH, 0);
        if count > WIDTH {
            sort(entries, keys, spare_keys, seams, REFINEMENTS);
        } else {
            // One leaf has no seams. Those of an earlier build could keep `group` from ever ending.
            seams.fill(0);
        }
        dispatch!(simd => {
            let leaves = group(simd, seams, count, groups);
            self.places.resize(count, 0);
            self.links.reserve(groups.len());
            self.rows.reserve(groups.len() * (2 * D + 2));
            self.assemble(simd, entries, keys, groups, leaves);
        });
    }

    /// Makes the nodes that `groups` describes. Each level's nodes follow those of the one below.
    #[inline(always)]
    fn assemble<S: Simd>(
        &mut self,
        simd: S,
        entries: &[Entry<D>],
        mut keys: &[u64],
        groups: &[u8],
        leaves: usize,
    ) {
        for &size in &groups[..leaves] {
            let leaf = self.add_node(true);
            let members;
            (members, keys) = keys.split_at(size.into());
            for (lane, &key) in members.iter().enumerate() {
                self.attach(leaf, lane % WIDTH, &entries[key as u32 as usize]);
            }
        }
        let mut child = 0;
        for &size in &groups[leaves..] {
            let node = self.add_node(false);
            for lane in 0..size.into() {
                self.attach(node, lane, &self.summary(simd, child));
                child += 1;
            }
        }
        self.root = groups.len() as u32 - 1;
    }
}

/// Puts `keys` in Morton order on a grid of cubes that just covers them, and ranks the seams
/// between them. A cell with too many objects for a leaf gets a grid of its own, so that a far
/// object cannot squeeze all the others into one cell.
fn sort<const D: usize>(
    entries: &[Entry<D>],
    keys: &mut [u64],
    spare: &mut [u64],
    seams: &mut [u32],
    refinements_left: u32,
) {
    let count = keys.len();
    let digit = if count <= FEW { DIGIT } else { (count.ilog2() / 2 + 3).clamp(7, DIGIT) };
    if refinements_left == 0 || !encode(entries, keys, 2 * digit) {
        // They share one centre, so any grouping will do: take them in sixteens.
        for (index, seam) in seams[..count - 1].iter_mut().enumerate() {
            *seam = (index + 1).trailing_zeros();
        }
        return;
    }
    if count <= FEW {
        keys.sort_unstable();
    } else {
        radix_sort(keys, &mut spare[..count], digit);
    }

    let code = |key: u64| (key >> 32) as u32;
    for ((seam, &key), &next) in seams.iter_mut().zip(&*keys).zip(&keys[1..]) {
        // The exponent of a float is a logarithm that vectorises on every processor.
        let highest_bit = (code(key ^ next) as i32 as f32).to_bits() >> 23;
        *seam = refinements_left << 8 | highest_bit;
    }
    let mut start = 0;
    while start + WIDTH < count {
        let cell = code(keys[start]);
        if code(keys[start + WIDTH]) != cell {
            start += 1;
            continue;
        }
        let end = start + keys[start..].iter().take_while(|&&key| code(key) == cell).count();
        sort(entries, &mut keys[start..end], spare, &mut seams[start..], refinements_left - 1);
        start = end;
    }
}

/// Writes a code of `bits` bits into each key, unless all the objects have one centre.
fn encode<const D: usize>(entries: &[Entry<D>], keys: &mut [u64], bits: u32) -> bool {
    let mut span = Extent::<D>::EMPTY;
    for &key in &*keys {
        let bounds = &entries[key as u32 as usize].bounds;
        for axis in 0..D {
            span.min[axis] = span.min[axis].lower_to(bounds.position(axis));
            span.max[axis] = span.max[axis].raise_to(bounds.position(axis));
        }
    }
    let side = (0..D).map(|axis| span.max[axis] - span.min[axis]).fold(0.0, f32::max);
    let axis_bits = bits.div_ceil(D as u32);
    let scale = ((1 << axis_bits) as f32 - 0.01) / side;
    if !scale.is_finite() {
        return false;
    }
    let spread = const { &spread_bits(D) };
    for key in keys {
        let index = *key as u32;
        let bounds = &entries[index as usize].bounds;
        let mut code = 0;
        for axis in 0..D {
            let cell = ((bounds.position(axis) - span.min[axis]) * scale) as usize;
            code = code << 1 | spread[cell % spread.len()];
        }
        *key = u64::from(code >> (axis_bits * D as u32 - bits)) << 32 | u64::from(index);
    }
    true
}

/// A table that moves bit `i` of its index to bit `i * stride`.
const fn spread_bits(stride: usize) -> [u32; 1 << DIGIT] {
    let mut table = [0; 1 << DIGIT];
    let mut index = 1;
    while index < table.len() {
        table[index] = table[index / 2] << stride | (index % 2) as u32;
        index += 1;
    }
    table
}

/// Sorts by codes of two digits.
fn radix_sort(keys: &mut [u64], spare: &mut [u64], digit: u32) {
    let mask = ((1 << digit) - 1) % (1 << DIGIT);
    let digit_of = |key: u64, pass: u32| (key >> (32 + pass * digit)) as usize & mask;
    let mut starts = [[0u32; 1 << DIGIT]; 2];
    for &key in &*keys {
        starts[0][digit_of(key, 0)] += 1;
        starts[1][digit_of(key, 1)] += 1;
    }
    let (mut from, mut to) = (keys, spare);
    for (pass, starts) in (0..).zip(&mut starts) {
        let mut total = 0;
        for start in &mut starts[..=mask] {
            total += std::mem::replace(start, total);
        }
        for &key in &*from {
            let start = &mut starts[digit_of(key, pass)];
            to[*start as usize] = key;
            *start += 1;
        }
        (from, to) = (to, from);
    }
}

/// Fills `groups` for every level, and returns the number of leaves.
#[inline(always)]
fn group<S: Simd>(simd: S, seams: &mut [u32], mut count: usize, groups: &mut Vec<u8>) -> usize {
    groups.clear();
    let mut leaves = None;
    while count > 1 || leaves.is_none() {
        seams[count - 1..][..WIDTH].fill(u32::MAX);
        let (mut start, mut made, mut before) = (0, 0, u32::MAX);
        while start < count {
            // The cell ends at the first seam as high as the one it began at. If that is out of
            // reach, it is split at its highest seam.
            let ahead = u32x16::from_slice(simd, &seams[start..start + WIDTH]).min(before);
            let mut size =
                ahead.simd_eq(ahead.reduce_max()).to_bitmask().trailing_zeros() as usize + 1;
            // Nested cells of one object each would make the tree as deep as they are many.
            if made > WIDTH / 2 + start / 4 {
                size = size.max(WIDTH / 2).min(count - start);
            }
            start += size;
            before = seams[start - 1];
            seams[made] = before;
            made += 1;
            groups.push(size as u8);
        }
        leaves.get_or_insert(made);
        count = made;
    }
    leaves.unwrap_or(0)
}
