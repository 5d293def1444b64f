//! The stored form of a clip, and the kernel that samples it.
//!
//! A clip is a base pose plus 16-bit offsets from it, at frames that all joints share. A frame
//! holds offsets only for the lanes that move. One byte shuffle spreads them back to their lanes,
//! so constant channels take no room in a frame and joints stay in the caller's order.

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::{i32x16, u8x16, u8x32, u8x64};

use super::section::Section;
use crate::blend::Sum;
use crate::simd::{LANES, Wide, dot, each};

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
    /// Finds the frame of a time at once, where the frames are evenly spaced.
    frames_per_second: f32,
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
        Self { times, base, tracks, frames, frame_bytes, frames_per_second }
    }

    pub(super) fn memory(&self) -> usize {
        size_of_val(&*self.times)
            + size_of_val(&*self.base)
            + size_of_val(&*self.tracks)
            + self.frames.len()
    }

    /// Adds the pose at `time`, times `weight`, to a sum of the same layout.
    #[inline(always)]
    pub(crate) fn add_to<S: Simd>(&self, simd: S, sum: &mut Sum, time: f32, weight: f32) {
        let times = &*self.times;
        let guess = (time * self.frames_per_second) as usize;
        let (before, after) = match times.get(guess..) {
            Some(&[start, end, ..]) if start <= time && time < end => (guess, guess + 1),
            _ => bracket(times, time.into()),
        };
        let t = if before == after {
            0.0
        } else {
            (time - times[before]) / (times[after] - times[before])
        };
        let frames = &*self.frames;
        let frames = [&frames[before * self.frame_bytes..], &frames[after * self.frame_bytes..]];

        let blocks = sum.out.rotations.len();
        let (base_rotations, base_linear) = self.base.split_at(4 * blocks);
        let (rotation_tracks, linear_tracks) = self.tracks.split_at(blocks);
        let [linear, quadratic] = slerp_correction(t);
        let (t, weight) = (Wide::splat(simd, t), Wide::splat(simd, weight));

        let rotations = rotation_tracks.iter().zip(base_rotations.as_chunks::<4>().0);
        for (block, (track, base)) in rotations.enumerate() {
            let mut q = each!(c => Wide::load_array_ref(simd, &base[c]));
            if track.moving != 0 {
                let units = Wide::load_array_ref(simd, &track.units);
                let reader = Reader::new(simd, track, frames);
                let a = each!(c => reader.read(0, c));
                let change = each!(c => reader.read(1, c) - a[c]);
                let chord = dot(change, change) * (units * units);
                let t = chord.mul_add(chord.mul_add(quadratic, linear), t);
                q = each!(c => change[c].mul_add(t, a[c]).mul_add(units, q[c]));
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

/// Normalising a straight mix of two quaternions gives their slerp at `t` if it is taken at
/// `t + c·(k[0] + c·k[1])` instead, where `c` is their squared distance and `k` is the result.
///
/// These are the first terms of the series of the exact place, ½ + tan((t − ½)θ) / (2 tan(θ/2)).
#[inline(always)]
pub(super) fn slerp_correction(t: f32) -> [f32; 2] {
    let s = 2.0 * t - 1.0;
    let odd = s * (s * s - 1.0);
    [odd * (1.0 / 24.0), odd * (s * s + 1.0) * (1.0 / 240.0)]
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
    #[inline(always)]
    fn new(simd: S, track: &Track, frames: [&'a [u8]; 2]) -> Self {
        let [low, high, ..] = track.moving.to_le_bytes();
        let shuffle = u8x32::load_array_ref(simd, &SPREAD_KEYS[usize::from(low)])
            .combine(u8x32::load_array_ref(simd, &SPREAD_KEYS[usize::from(high)]));
        let window = track.offset as usize..track.offset as usize + WINDOW;
        Self {
            windows: each!(frame in [0, 1] => &frames[frame][window.clone()]),
            shuffle,
            half_bytes: 2 * low.count_ones() as usize,
            row_bytes: 2 * (track.moving as u16).count_ones() as usize,
        }
    }

    /// The keys of one component. Lanes that do not move get any key, which their unit of 0 hides.
    #[inline(always)]
    fn read(&self, frame: usize, component: usize) -> Wide<S> {
        let simd = self.shuffle.token();
        let [low, high] = each!(half in [0, 1] => {
            let start = component * self.row_bytes + half * self.half_bytes;
            u8x32::block_splat(u8x16::from_slice(simd, &self.windows[frame][start..start + 16]))
        });
        let spread: i32x16<S> = low.combine(high).swizzle_dyn_within_blocks(self.shuffle).bitcast();
        (spread >> 16).to_float()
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
