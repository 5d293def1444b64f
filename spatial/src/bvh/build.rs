//! Builds a hierarchy from the bottom up, along a Morton curve.
//!
//! Sorted by Morton code, the objects of any cell of a binary space partition are neighbours. Each
//! largest cell with at most sixteen objects becomes a leaf, each largest cell with at most sixteen
//! leaves becomes a node, and so on up to the root.

use bytemuck::cast_slice_mut;
use fearless_simd::{f32x16, i32x16, prelude::*, u32x16};

use super::{AlignedRow, Bvh, Entry, LEAF, Node, WIDTH, bytes, place};
use crate::simd::{dispatch, prefetch};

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
    /// How many children each node takes, level after level from the leaves up.
    groups: Vec<u8>,
}

/// Room for [`sort`] to work in.
struct Spare<'a, const D: usize> {
    positions: &'a mut [[[f32; WIDTH]; D]],
    keys: &'a mut [u64],
}

impl<const D: usize> Scratch<D> {
    pub(super) fn memory_used(&self) -> usize {
        bytes(&self.entries) + bytes(&self.keys) + bytes(&self.groups)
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
        self.view().objects().for_each(|entry| scratch.entries.push(entry));
        self.build_from(&mut scratch);
        self.scratch = scratch;
    }

    fn build_from(&mut self, scratch: &mut Scratch<D>) {
        let Scratch { entries, keys, groups } = scratch;
        let count = entries.len();
        if count == 0 {
            return self.clear();
        }
        // Until the nodes are made, their memory serves the sort. A large build spends most of its
        // time getting fresh memory from the system.
        let mut rows = std::mem::take(&mut self.rows);
        self.clear();
        self.has_hidden = entries.iter().fold(false, |any, entry| any | (entry.layers == 0));
        keys.clear();
        keys.extend(0..count as u64);

        let blocks = count.div_ceil(WIDTH);
        // An aligned block cannot grow in place. This is room for the nodes of most trees.
        rows.reserve((blocks * 7 / 4 * (2 * D + 2)).saturating_sub(rows.len()));
        rows.resize(blocks * (D + 3) + 1, AlignedRow([0; WIDTH]));
        let (positions, rest) = rows.split_at_mut(blocks * D);
        let (spare_keys, seams) = rest.split_at_mut(blocks * 2);
        // For each key, the rank of the cell wall between it and the next: larger cells rank higher.
        let seams: &mut [u32] = cast_slice_mut(seams);
        if count > WIDTH {
            let (positions, spare_keys) = (cast_slice_mut(positions), cast_slice_mut(spare_keys));
            sort(entries, keys, &mut Spare { positions, keys: spare_keys }, seams, REFINEMENTS);
        } else {
            // One leaf has no seams. Whatever is there could keep `group` from ever ending.
            seams.fill(0);
        }
        let leaves = dispatch!(simd => group(simd, seams, count, groups));
        rows.clear();
        let needed = groups.len() * (2 * D + 2);
        if rows.capacity() < needed {
            // Growing would double it, and copy what is no longer wanted.
            drop(rows);
            rows = Vec::with_capacity(needed + needed / 16);
        }
        self.rows = rows;
        self.places.resize(count, 0);
        self.links.reserve(groups.len());
        dispatch!(simd => self.assemble(simd, entries, keys, groups, leaves));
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
            let leaf = self.add_node(LEAF);
            let node: &mut Node<D> = &mut cast_slice_mut(&mut self.rows)[leaf];
            for (lane, &key) in (0..WIDTH).zip(&keys[..size.into()]) {
                if let Some(&later) = keys.get(3 * WIDTH + lane) {
                    prefetch(&entries[later as u32 as usize]);
                }
                let entry = &entries[key as u32 as usize];
                node.set(lane, entry);
                self.places[entry.child.0 as usize] = place(leaf, lane);
            }
            keys = &keys[size.into()..];
        }
        let mut child = 0;
        for &size in &groups[leaves..] {
            let node = self.add_node(self.as_child(child).height() + 1);
            for lane in 0..size.into() {
                self.attach(node, lane, &self.summary(simd, child));
                child += 1;
            }
        }
        self.root = self.as_child(groups.len() - 1);
    }
}

/// Puts `keys` in Morton order on a grid of cubes that just covers them, and ranks the seams
/// between them. A cell with too many objects for a leaf gets a grid of its own, so that a far
/// object cannot squeeze all the others into one cell.
fn sort<const D: usize>(
    entries: &[Entry<D>],
    keys: &mut [u64],
    spare: &mut Spare<'_, D>,
    seams: &mut [u32],
    refinements_left: u32,
) {
    let count = keys.len();
    let digit = if count <= FEW { DIGIT } else { (count.ilog2() / 2 + 3).clamp(7, DIGIT) };
    if refinements_left == 0
        || !dispatch!(simd => encode(simd, entries, keys, spare.positions, 2 * digit))
    {
        // They share one centre, so any grouping will do: take them in sixteens.
        for (index, seam) in seams[..count - 1].iter_mut().enumerate() {
            *seam = (index + 1).trailing_zeros();
        }
        return;
    }
    if count <= FEW {
        keys.sort_unstable();
    } else if (1..4).all(|quarter| code(keys[quarter * count / 4]) == code(keys[1])) {
        // Most share a cell, beside a few far objects. That is quickest to partition.
        keys.sort_unstable_by_key(|&key| code(key));
    } else {
        radix_sort(keys, &mut spare.keys[..count], digit);
    }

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

#[inline(always)]
fn code(key: u64) -> u32 {
    (key >> 32) as u32
}

/// Writes a code of `bits` bits into each key, unless all the objects have one centre.
#[inline(always)]
fn encode<S: Simd, const D: usize>(
    simd: S,
    entries: &[Entry<D>],
    keys: &mut [u64],
    positions: &mut [[[f32; WIDTH]; D]],
    bits: u32,
) -> bool {
    // Unused lanes repeat the first object, so that they do not widen the span.
    let position = |key: u64, axis| entries[key as u32 as usize].bounds.position(axis);
    let positions = &mut positions[..keys.len().div_ceil(WIDTH)];
    positions[positions.len() - 1] = std::array::from_fn(|axis| [position(keys[0], axis); WIDTH]);
    for (rows, keys) in positions.iter_mut().zip(keys.chunks(WIDTH)) {
        for (lane, &key) in (0..WIDTH).zip(keys) {
            for (axis, row) in rows.iter_mut().enumerate() {
                row[lane] = position(key, axis);
            }
        }
    }
    let (mut origin, mut side) = ([0.0; D], 0f32);
    for axis in 0..D {
        let (mut low, mut high) = (f32x16::splat(simd, f32::MAX), f32x16::splat(simd, f32::MIN));
        for rows in &*positions {
            let row = f32x16::load_array_ref(simd, &rows[axis]);
            (low, high) = (low.min(row), high.max(row));
        }
        origin[axis] = low.reduce_min();
        side = side.max(high.reduce_max() - origin[axis]);
    }
    let axis_bits = bits.div_ceil(D as u32);
    let scale = ((1 << axis_bits) as f32 - 0.01) / side;
    if !scale.is_finite() {
        return false;
    }
    for (rows, keys) in positions.iter().zip(keys.chunks_mut(WIDTH)) {
        let mut codes = u32x16::splat(simd, 0);
        for (row, origin) in rows.iter().zip(origin) {
            let cells: i32x16<S> = ((f32x16::load_array_ref(simd, row) - origin) * scale).to_int();
            codes = codes << 1 | spread::<S, D>(cells.cast_unsigned());
        }
        let codes = codes >> (axis_bits * D as u32 - bits);
        for (key, &code) in keys.iter_mut().zip(codes.as_slice()) {
            *key = u64::from(code) << 32 | u64::from(*key as u32);
        }
    }
    true
}

/// Moves bit `i` to bit `i * D`, for as many bits as a code has for an axis.
#[inline(always)]
fn spread<S: Simd, const D: usize>(mut bits: u32x16<S>) -> u32x16<S> {
    let masks = if D == 2 {
        [0x00ff_00ff, 0x0f0f_0f0f, 0x3333_3333, 0x5555_5555]
    } else {
        [0x0300_00ff, 0x0300_f00f, 0x030c_30c3, 0x0924_9249]
    };
    for (step, mask) in [8, 4, 2, 1].into_iter().zip(masks) {
        bits = (bits | bits << (step * (D as u32 - 1))) & mask;
    }
    bits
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
