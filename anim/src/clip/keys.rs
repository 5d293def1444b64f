//! The stored form of a clip, and the kernel that samples it.
//!
//! A clip is a base pose plus 16-bit offsets from it, at frames that all joints share. A frame
//! holds offsets only for the lanes that move. One byte shuffle spreads them back to their lanes,
//! so constant channels take no room in a frame and joints stay in the caller's order.

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::{i32x16, u8x16, u8x32, u8x64};
use glam::Vec4;

use super::section::Section;
use crate::blend::Sum;
use crate::simd::{LANES, Wide, each};

/// The most bytes that a track reads from its offset on. This many follow the last frame.
pub(super) const WINDOW: usize = 4 * LANES * size_of::<i16>();

/// The moving lanes of one row of a pose, or of the four rows of a block's rotations.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Track {
    /// What one unit of a key is worth in each lane; 0 where the lane does not move.
    pub(super) units: [f32; LANES],
    /// The row of `Pose::linear`. Rotation tracks are in block order and need none.
    pub(super) row: u32,
    /// Where the keys start in a frame, in bytes. A rotation has all its x, then y, z and w.
    pub(super) offset: u32,
    /// A bit for each lane that moves.
    pub(super) moving: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct Keys {
    /// When each frame is. The first is at 0, and two at one time make a jump.
    pub(super) times: Section<f32>,
    /// The base pose: the rows of `Pose::rotations`, then those of `Pose::linear`.
    pub(super) base: Section<[f32; LANES]>,
    /// A rotation track for each block, then the linear tracks. These add up, so a second track
    /// on a row refines lanes whose range is too wide for 16 bits.
    pub(super) tracks: Section<Track>,
    /// Little-endian `i16`s, frame after frame.
    pub(super) frames: Section<u8>,
    pub(super) frame_bytes: usize,
    /// On average, which finds a time's frame at once if they are evenly spaced.
    frames_per_second: f32,
    evenly_spaced: bool,
}

impl Keys {
    /// There is at least one time, and `frames` ends in a [`WINDOW`] of padding.
    pub(super) fn new(
        times: Section<f32>,
        base: Section<[f32; LANES]>,
        tracks: Section<Track>,
        frames: Section<u8>,
    ) -> Self {
        let frame_bytes = (frames.len() - WINDOW) / times.len();
        let frames_per_second = (times.len() - 1) as f32 / times[times.len() - 1];
        let on_beat =
            |(frame, time): (usize, f32)| f32::abs(time * frames_per_second - frame as f32) < 0.01;
        let evenly_spaced = times.iter().copied().enumerate().all(on_beat);
        Self { times, base, tracks, frames, frame_bytes, frames_per_second, evenly_spaced }
    }

    pub(super) fn memory_used(&self) -> usize {
        size_of_val(&*self.times)
            + size_of_val(&*self.base)
            + size_of_val(&*self.tracks)
            + self.frames.len()
    }

    /// The frames on either side of `time`, and how far it is from the first to the second.
    #[inline(always)]
    fn locate<S: Simd>(&self, simd: S, time: f32) -> ([&[u8]; 2], f32) {
        let times = &*self.times;
        let mut guess = (time * self.frames_per_second) as u32 as usize;
        if !self.evenly_spaced
            && let Some(last) = times.len().checked_sub(LANES)
        {
            // The frame is usually near the guess, where one comparison finds it.
            let first = guess.saturating_sub(LANES / 2).min(last);
            let passed = Wide::from_slice(simd, &times[first..][..LANES]).simd_le(time);
            guess = (first + passed.to_bitmask().count_ones() as usize).wrapping_sub(1);
        }
        let (before, after) = match times.get(guess..) {
            Some(&[start, end, ..]) if start <= time && time < end => (guess, guess + 1),
            _ => bracket(times, time.into()),
        };
        let (start, end) = (times[before], times[after]);
        let t = if before == after { 0.0 } else { (time - start) / (end - start) };
        let frames = &*self.frames;
        ([&frames[before * self.frame_bytes..], &frames[after * self.frame_bytes..]], t)
    }

    /// Adds the pose at `time`, times `weight`, to a sum of the same layout.
    #[inline(always)]
    pub(crate) fn add_to<S: Simd>(&self, simd: S, sum: &mut Sum, time: f32, weight: f32) {
        let (frames, t) = self.locate(simd, time);
        let blocks = sum.out.rotations.len();
        let (base_rotations, base_linear) = self.base.split_at(4 * blocks);
        let (rotation_tracks, linear_tracks) = self.tracks.split_at(blocks);
        let series = [slerp_series(1.0 - t), slerp_series(t)];
        let (t, weight) = (Wide::splat(simd, t), Wide::splat(simd, weight));

        let rotations = rotation_tracks.iter().zip(base_rotations.as_chunks::<4>().0);
        for (block, (track, base)) in rotations.enumerate() {
            let mut q = each!(c => Wide::load_array_ref(simd, &base[c]));
            if track.moving != 0 {
                let units = Wide::load_array_ref(simd, &track.units);
                let reader = Reader::new(simd, track, frames);
                let [a, b] = each!(frame in [0, 1] => {
                    each!(c => reader.read(frame, c).mul_add(units, q[c]))
                });
                let x =
                    a[0].mul_add(b[0], a[1].mul_sub(b[1], 1.0)) + a[2].mul_add(b[2], a[3] * b[3]);
                let [of_a, of_b] = each!(frame in [0, 1] => {
                    let [k0, k1, k2, k3] = series[frame];
                    x.mul_add(k3, k2).mul_add(x * x, x.mul_add(k1, k0))
                });
                q = each!(c => a[c].mul_add(of_a, b[c] * of_b));
            }
            sum.add_rotations(block, q, weight);
        }

        let (first, out) = (sum.first, &mut sum.out.linear[..]);
        for (out, base) in out.iter_mut().zip(base_linear) {
            out.add_product(first, Wide::load_array_ref(simd, base), weight);
        }
        for track in linear_tracks {
            let reader = Reader::new(simd, track, frames);
            let (a, b) = (reader.read(0, 0), reader.read(1, 0));
            let units = Wide::load_array_ref(simd, &track.units) * weight;
            out[track.row as usize].add_product(false, (b - a).mul_add(t, a), units);
        }
    }
}

/// The frames on either side of `time`; the same one twice if it is outside them all.
pub(super) fn bracket(times: &[f32], time: f64) -> (usize, usize) {
    let after = times.partition_point(|&frame| f64::from(frame) <= time);
    (after.saturating_sub(1), after.min(times.len() - 1))
}

/// The coefficients of sin(tθ) / sin θ, the factor of a slerp's far end, in powers of cos θ − 1.
///
/// This is the series in David Eberly's "A Fast and Accurate Algorithm for Computing SLERP" (2011).
/// It needs no division or root, and the clip gains frames wherever four terms are too few.
#[inline(always)]
pub(super) fn slerp_series(t: f32) -> [f32; 4] {
    // Term i is t times the product, for j from 1 to i, of (t² − j²) / (j·(2j + 1)).
    const BY_POWER_OF_T: [Vec4; 4] = [
        Vec4::new(1.0, -1.0 / 3.0, 4.0 / 30.0, -36.0 / 630.0),
        Vec4::new(0.0, 1.0 / 3.0, -5.0 / 30.0, 49.0 / 630.0),
        Vec4::new(0.0, 0.0, 1.0 / 30.0, -14.0 / 630.0),
        Vec4::new(0.0, 0.0, 0.0, 1.0 / 630.0),
    ];
    let ([first, third, fifth, seventh], t) = (BY_POWER_OF_T, Vec4::splat(t));
    let square = t * t;
    (((seventh * square + fifth) * (square * square) + (third * square + first)) * t).into()
}

/// Reads one track in two frames.
struct Reader<'a, S: Simd> {
    windows: [&'a [u8]; 2],
    shuffle: u8x64<S>,
    /// The bytes of the first eight lanes' keys, and of all lanes' keys.
    half_bytes: usize,
    row_bytes: usize,
}

impl<'a, S: Simd> Reader<'a, S> {
    /// Whether one shuffle reaches across a whole row. If not, each half is loaded on its own.
    const ONE_REGISTER: bool = S::f32s::LEN == LANES;

    #[inline(always)]
    fn new(simd: S, track: &Track, frames: [&'a [u8]; 2]) -> Self {
        let [low, high, ..] = track.moving.to_le_bytes();
        let half_bytes = 2 * low.count_ones() as u8;
        let [low, high] = each!(half in [0, 1] => {
            u8x32::load_array_ref(simd, &SPREAD_KEYS[usize::from([low, high][half])])
        });
        let shuffle = low.combine(if Self::ONE_REGISTER { high + half_bytes } else { high });
        let window = track.offset as usize..track.offset as usize + WINDOW;
        Self {
            windows: each!(frame in [0, 1] => &frames[frame][window.clone()]),
            shuffle,
            half_bytes: half_bytes.into(),
            row_bytes: 2 * (track.moving as u16).count_ones() as usize,
        }
    }

    /// The keys of one component. Lanes that do not move get any key, which their unit of 0 hides.
    #[inline(always)]
    fn read(&self, frame: usize, component: usize) -> Wide<S> {
        let simd = self.shuffle.token();
        let keys = &self.windows[frame][component * self.row_bytes..][..2 * LANES];
        let spread = if Self::ONE_REGISTER {
            let keys = u8x32::from_slice(simd, keys);
            keys.combine(keys).swizzle_dyn(self.shuffle)
        } else {
            let [low, high] = each!(half in [0, 1] => {
                u8x32::block_splat(u8x16::from_slice(simd, &keys[half * self.half_bytes..][..16]))
            });
            low.combine(high).swizzle_dyn_within_blocks(self.shuffle)
        };
        (spread.bitcast::<i32x16<S>>() >> 16).to_float()
    }
}

/// For each set of moving lanes out of eight, the byte shuffle that puts the n-th key into the
/// upper half of the n-th moving lane.
static SPREAD_KEYS: [[u8; 32]; 256] = {
    let mut table = [[0; 32]; 256];
    let mut i: usize = 0;
    while i < 256 * 8 {
        let (moving, lane) = (i / 8, i % 8);
        let key = (moving & ((1 << lane) - 1)).count_ones();
        let bytes = (((2 * key + 1) << 24) | ((2 * key) << 16)).to_ne_bytes();
        table[moving].split_at_mut(4 * lane).1.split_at_mut(4).0.copy_from_slice(&bytes);
        i += 1;
    }
    table
};
