//! The depth buffer: tiles of 4×4 blocks of 8×4 pixels. A tile is one vector, with a lane per block.

use std::ops::Range;

use fearless_simd::{f32x4, f32x16, i32x16, mask32x16, prelude::*, u8x16, u8x64, u32x16};
use glam::{UVec2, Vec2, Vec4, Vec4Swizzles};

use crate::Rect;
use crate::bounds::Extent;
use crate::simd::{Bits, Real};

pub(super) const TILE_WIDTH: usize = 32;
pub(super) const TILE_HEIGHT: usize = 16;
pub(super) const BLOCK_WIDTH: usize = 8;
pub(super) const BLOCK_HEIGHT: usize = 4;
const MAX_SIDE: u32 = 2048;
const MAX_TILES: usize = MAX_SIDE.pow(2) as usize / (TILE_WIDTH * TILE_HEIGHT);
/// Every edge and depth is moved this many pixels to the safe side, which outweighs rounding.
pub(super) const MARGIN: f32 = 1.0 / 64.0;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Tile {
    /// Every pixel of the block is covered by something at least this near.
    floor: [f32; 16],
    /// The pixels in `mask` are covered by something at least this near. It is never below `floor`.
    layer: [f32; 16],
    /// A byte for each row of the block, and a bit for each pixel.
    mask: [u32; 16],
}

impl Tile {
    const CLEAR: Self = Self { floor: [0.0; 16], layer: [0.0; 16], mask: [0; 16] };

    /// Whether something at `nearness` would show in any of the pixels in `mask`.
    #[cfg_attr(not(test), inline(always))]
    fn shows<S: Simd>(&self, mask: u32x16<S>, nearness: f32) -> bool {
        let under_floor = f32x16::load_array_ref(mask.simd, &self.floor).simd_gt(nearness);
        let under_layer = f32x16::load_array_ref(mask.simd, &self.layer).simd_gt(nearness);
        let uncovered = mask & !u32x16::load_array_ref(mask.simd, &self.mask);
        (under_layer.select(uncovered, mask).simd_ne(0) & !under_floor).any_true()
    }
}

#[derive(Clone)]
pub(super) struct DepthBuffer {
    pub columns: usize,
    pub rows: usize,
    /// In pixels.
    pub size: Vec2,
    /// The size of a pixel in normalised device coordinates.
    step: Vec2,
    /// The scale, offset and limit that take a rectangle's corners to what rounds to their tiles.
    to_tiles: [Vec4; 3],
    tiles: Vec<Tile>,
    /// The level above: the lowest `floor` of each tile, and padding so that 4×4 can always be read.
    floors: Box<[f32; MAX_TILES + 3 * MAX_SIDE as usize / TILE_WIDTH + 3]>,
}

impl DepthBuffer {
    pub(super) fn new(width: u32, height: u32) -> Self {
        let columns = (width.clamp(1, MAX_SIDE) as usize).div_ceil(TILE_WIDTH);
        let rows = (height.clamp(1, MAX_SIDE) as usize).div_ceil(TILE_HEIGHT);
        let counts = Vec4::new(columns as f32, rows as f32, 0.0, 0.0).xyxy();
        let outwards = Vec4::new(-1.0, -1.0, 1.0, 1.0) * 2.0 * MARGIN / TILE_HEIGHT as f32;
        let size = Vec2::new((columns * TILE_WIDTH) as f32, (rows * TILE_HEIGHT) as f32);
        Self {
            columns,
            rows,
            size,
            step: 2.0 / size,
            to_tiles: [counts * 0.5, counts * 0.5 - 0.5 + outwards, counts - 1.0],
            tiles: vec![Tile::CLEAR; columns * rows],
            floors: Box::new([0.0; _]),
        }
    }

    pub(super) fn clear(&mut self) {
        self.tiles.fill(Tile::CLEAR);
        self.floors[..self.tiles.len()].fill(0.0);
    }

    pub(super) fn nearness_at(&self, pixel: UVec2) -> f32 {
        let (x, y) = (pixel.x as usize, pixel.y as usize);
        let tile = &self.tiles[y / TILE_HEIGHT * self.columns + x / TILE_WIDTH];
        let block = y / BLOCK_HEIGHT % 4 * 4 + x / BLOCK_WIDTH % 4;
        let bit = y % BLOCK_HEIGHT * BLOCK_WIDTH + x % BLOCK_WIDTH;
        if tile.mask[block] >> bit & 1 == 1 { tile.layer[block] } else { tile.floor[block] }
    }

    /// Whether a whole tile hides everything at `nearness`.
    #[inline(always)]
    pub(super) fn tile_hides(&self, tile: usize, nearness: f32) -> bool {
        self.floors[tile] >= nearness
    }

    /// Records that the pixels in `mask` are covered by something at least as near as `nearness`.
    #[cfg_attr(not(test), inline(always))]
    pub(super) fn merge<S: Simd>(&mut self, index: usize, mask: u32x16<S>, nearness: f32x16<S>) {
        let simd = mask.simd;
        let tile = &mut self.tiles[index];
        let floor = f32x16::load_array_ref(simd, &tile.floor);
        let layer = f32x16::load_array_ref(simd, &tile.layer);
        let old_mask = u32x16::load_array_ref(simd, &tile.mask);
        let none = u32x16::splat(simd, 0);

        // Two layers meet, and only one can stay above the floor.
        let useful = mask.simd_ne(0) & nearness.simd_gt(floor);
        let (mask, nearness) = (useful.select(mask, none), useful.select(nearness, floor));
        let is_nearer = nearness.simd_gt(layer);
        let (near, far) = (nearness.max(layer), nearness.min(layer));
        let (near_mask, both) = (is_nearer.select(mask, old_mask), mask | old_mask);
        // If they fill the block between them, the far one becomes the floor.
        let floor = both.simd_eq(u32::MAX).select(far, floor);
        let floor = near_mask.simd_eq(u32::MAX).select(near, floor);
        // The far one is dropped if it is closer to the floor than to the near one. If not, they join.
        let keep_near = (near - far).simd_ge(far - floor);
        let layer = keep_near.select(near, far);
        let mask = layer.simd_gt(floor).select(keep_near.select(near_mask, both), none);

        floor.store_array(&mut tile.floor);
        layer.store_array(&mut tile.layer);
        mask.store_array(&mut tile.mask);
        self.floors[index] = floor.reduce_min();
    }

    /// The first and last pixel that each rectangle touches, not yet rounded down, in the picture.
    #[inline(always)]
    pub(super) fn pixels<R: Real>(&self, rects: &Extent<2, R>) -> Extent<2, R> {
        let mut pixels = *rects;
        for (axis, side) in self.size.to_array().into_iter().enumerate() {
            let (first, last) = (rects.min[0].constant(0.0), rects.min[0].constant(side - 1.0));
            let half = side * 0.5;
            pixels.min[axis] =
                first.raise_to(rects.min[axis] * half + (half - MARGIN)).lower_to(last);
            pixels.max[axis] =
                last.lower_to(rects.max[axis] * half + (half + MARGIN)).raise_to(first);
        }
        pixels
    }

    /// The bits of those `lanes` whose rectangle [`shows`](Self::shows).
    #[inline(always)]
    pub(super) fn shows_each<S: Simd>(
        &self,
        rects: &Extent<2, f32x16<S>>,
        nearness: f32x16<S>,
        lanes: mask32x16<S>,
    ) -> u64 {
        let Extent { min: [left, top], max: [right, bottom] } = self.pixels(rects);
        let mut shown = 0;
        for lane in Bits(lanes.to_bitmask()) {
            let pixels = Extent { min: [left[lane], top[lane]], max: [right[lane], bottom[lane]] };
            shown |= u64::from(self.shows(nearness.simd, pixels, nearness[lane])) << lane;
        }
        shown
    }

    /// True only if no pixel of `rect` [`shows`](Self::shows). It settles most rectangles, those
    /// within 4×4 tiles that each hide them, and is short enough to need no wide vectors and no call.
    #[inline(always)]
    pub(super) fn surely_hides(&self, rect: &Rect, nearness: f32) -> bool {
        let [scale, offset, last] = self.to_tiles;
        let corners = Vec4::from((rect.min, rect.max)) * scale + offset;
        // The sum has no bits after the point, so it rounds.
        let rounded = corners.max(Vec4::ZERO).min(last) + 8_388_608.0;
        let [left, top, right, bottom] = rounded.to_array().map(|it| it.to_bits() as u8 as usize);
        let (wide, high) = (right.wrapping_sub(left), bottom.wrapping_sub(top));
        if wide | high > 3 {
            return false;
        }
        let line = |row| Vec4::from_slice(&self.floors[(row * self.columns + left) % MAX_TILES..]);
        let floors =
            line(top).min(line(top + high / 2)).min(line(bottom - high / 2).min(line(bottom)));
        !floors.cmpgt(Vec4::splat(nearness)).bitmask() & ((2 << wide) - 1) == 0
    }

    /// Whether something at `nearness` would show in any of these [`pixels`](Self::pixels).
    #[cfg_attr(not(test), inline(always))]
    pub(super) fn shows<S: Simd>(&self, simd: S, pixels: Extent<2>, nearness: f32) -> bool {
        let [left, top] = [whole(pixels.min[0]), whole(pixels.min[1])];
        let [right, bottom] = [whole(pixels.max[0]), whole(pixels.max[1])];
        let [first_row, last_row] = [top, bottom].map(|y| y as u32 as usize / TILE_HEIGHT);
        let [first_column, last_column] = [left, right].map(|x| x as u32 as usize / TILE_WIDTH);
        let (mut row, mut column) = (first_row, first_column);
        // The upper level, 4×4 tiles at a time, which is all that most rectangles touch.
        while row <= last_row {
            let floors = &self.floors[row * self.columns + column..][..3 * self.columns + 4];
            let line = |line: usize| f32x4::from_slice(simd, &floors[line * self.columns..][..4]);
            let floors = line(0).combine(line(1)).combine(line(2).combine(line(3)));
            let columns =
                0x1111 * (15 >> 3usize.saturating_sub(last_column.saturating_sub(column)));
            let rows = 0xffff >> (4 * 3usize.saturating_sub(last_row - row));
            for open in Bits(!floors.simd_gt(nearness).to_bitmask() & columns & rows) {
                let (row, column) = (row + open / 4, column + open % 4);
                let y = lanes(simd) + (row * TILE_HEIGHT) as i32;
                let start = i32x16::splat(simd, left);
                let end = (y.simd_ge(top) & y.simd_le(bottom))
                    .select(i32x16::splat(simd, right + 1), start);
                if self.tiles[row * self.columns + column]
                    .shows(span_mask(start, end, column), nearness)
                {
                    return true;
                }
            }
            column += 4;
            if column > last_column {
                (row, column) = (row + 4, first_column);
            }
        }
        false
    }
}

/// Rounds a coordinate in the picture down, give or take 1/512. Unlike `as`, it need not saturate:
/// the sum has 8 bits after the point.
#[inline(always)]
pub(super) fn whole(pixels: f32) -> i32 {
    ((pixels + 32768.0).to_bits() >> 8) as i32 & (MAX_SIDE as i32 - 1)
}

/// The columns and the rows of tiles that hold some [`pixels`](DepthBuffer::pixels).
#[inline(always)]
pub(super) fn tiles(pixels: &Extent<2>) -> [Range<usize>; 2] {
    let Extent { min: [left, top], max: [right, bottom] } = *pixels;
    let tile = |pixel: f32, size: usize| whole(pixel) as usize / size;
    [
        tile(left, TILE_WIDTH)..tile(right, TILE_WIDTH) + 1,
        tile(top, TILE_HEIGHT)..tile(bottom, TILE_HEIGHT) + 1,
    ]
}

#[inline(always)]
pub(super) fn lanes<S: Simd>(simd: S) -> i32x16<S> {
    i32x16::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15])
}

/// The block masks of a tile in `column`, whose sixteen rows are covered from `start` up to `end`.
#[cfg_attr(not(test), inline(always))]
pub(super) fn span_mask<S: Simd>(start: i32x16<S>, end: i32x16<S>, column: usize) -> u32x16<S> {
    let left = (column * TILE_WIDTH) as i32;
    let rows = bits_from(start - left) & !bits_from(end - left);
    // Four rows of four bytes become four blocks of four rows.
    let transpose = [0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15];
    rows.swizzle_dyn_within_blocks(u8x64::block_splat(u8x16::load_array(start.simd, transpose)))
}

/// The bits at `position` and above.
#[inline(always)]
fn bits_from<S: Simd>(position: i32x16<S>) -> u32x16<S> {
    let ones = position.simd_lt(32).to_vector().cast_unsigned();
    ones << position.max(0).min(31).cast_unsigned()
}

/// Anything nearer than this may have been cut away by the near plane.
pub(super) const NEAR_LIMIT: f32 = 0.998;

/// A face's nearness over the picture, as functions of the middle of a block, in pixels.
#[derive(Clone, Copy)]
pub(super) struct Plane<R = f32> {
    pub per_x: R,
    pub per_y: R,
    /// With `x * per_x + y * per_y`, the least nearness in the block.
    pub base: R,
    /// If that is below this, the near plane does not cut the face anywhere in the block.
    pub limit: R,
}

impl DepthBuffer {
    /// Rewrites `a * x + b * y + c` from normalised device coordinates to pixels.
    #[inline(always)]
    pub(super) fn per_pixel<R: Real>(&self, [a, b, c]: [R; 3]) -> [R; 3] {
        [a * self.step.x, b * self.step.y, c - a - b]
    }

    /// The plane with the nearness `factors · (x, y, 1)` in normalised device coordinates, which
    /// rounding may have made too high or too low by the share `doubt`.
    #[inline(always)]
    pub(super) fn plane<R: Real>(&self, [a, b, c]: [R; 3], doubt: R) -> Plane<R> {
        let trust = doubt.constant(1.0) - doubt.lower_to(doubt.constant(1.0));
        let [per_x, per_y, middle] = self.per_pixel([a * trust, b * trust, c * trust]);
        let spread = per_x.abs() * (BLOCK_WIDTH as f32 / 2.0 + MARGIN)
            + per_y.abs() * (BLOCK_HEIGHT as f32 / 2.0 + MARGIN);
        Plane {
            per_x,
            per_y,
            base: middle - spread,
            limit: trust * trust * NEAR_LIMIT - spread * 2.0,
        }
    }
}

impl Plane {
    /// The least nearness in each block of a tile, given its [`block_centers`].
    #[inline(always)]
    pub(super) fn at<S: Simd>(&self, [x, y]: [f32x16<S>; 2]) -> f32x16<S> {
        x.mul_add(self.per_x, y.mul_add(self.per_y, self.base))
    }
}

/// The x and y of the middle of each block of a tile.
#[inline(always)]
pub(super) fn block_centers<S: Simd>(simd: S, column: usize, row: usize) -> [f32x16<S>; 2] {
    let x = (lanes(simd) & 3) * BLOCK_WIDTH as i32 + (column * TILE_WIDTH + BLOCK_WIDTH / 2) as i32;
    let y =
        (lanes(simd) >> 2) * BLOCK_HEIGHT as i32 + (row * TILE_HEIGHT + BLOCK_HEIGHT / 2) as i32;
    [x.to_float(), y.to_float()]
}
