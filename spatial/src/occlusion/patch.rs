//! Gathers connected triangles that face the same way, and merges them into the depth buffer as one.
//!
//! Its border winds around a point once for each triangle over that point. So a patch covers all of
//! a pixel if the border winds around it and does not touch it, and only the border has to be
//! rasterised. The triangles only lower the nearness of the blocks that they may touch.

use fearless_simd::{f32x16, mask32x16, prelude::*, u8x16, u32x16};
use glam::{DVec2, DVec3, DVec4, Vec3A, Vec3Swizzles, Vec4Swizzles};

use super::depth::{
    BLOCK_HEIGHT, BLOCK_WIDTH, DepthBuffer, MARGIN, TILE_HEIGHT, TILE_WIDTH, block_centers, tiles,
    whole,
};
use super::outline::{Outline, Side};
use crate::bounds::Extent;
use crate::simd::Real;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Tile {
    /// The least nearness of the triangles that touch each block.
    nearness: [f32; 16],
    /// The pixels that the border touches, or that the near plane may cut open.
    border: [u32; 16],
    /// By how much the winding number changes at each pixel, from left to right. It wraps.
    steps: [[u8; TILE_HEIGHT]; TILE_WIDTH],
}

impl Tile {
    const CLEAR: Self =
        Self { nearness: [1.0; 16], border: [0; 16], steps: [[0; TILE_HEIGHT]; TILE_WIDTH] };

    #[inline(always)]
    fn lower<S: Simd>(&mut self, blocks: mask32x16<S>, nearness: f32x16<S>) {
        let before = f32x16::load_array_ref(nearness.simd, &self.nearness);
        before
            .min(blocks.select(nearness, f32x16::splat(nearness.simd, 1.0)))
            .store_array(&mut self.nearness);
    }

    #[inline(always)]
    fn exclude<S: Simd>(&mut self, pixels: u32x16<S>) {
        (u32x16::load_array_ref(pixels.simd, &self.border) | pixels).store_array(&mut self.border);
    }

    /// The pixels that are covered. It carries each row's `winding` number across the tile.
    #[cfg_attr(not(test), inline(always))]
    fn covered<S: Simd>(&self, winding: &mut u8x16<S>) -> u32x16<S> {
        let (simd, mut blocks) = (winding.simd, [0; 16]);
        for (column, steps) in self.steps.as_chunks::<BLOCK_WIDTH>().0.iter().enumerate() {
            let mut rows = u8x16::splat(simd, 0);
            for (bit, steps) in steps.iter().enumerate() {
                *winding += u8x16::load_array_ref(simd, steps);
                rows = winding.simd_eq(0).select(rows, rows | 1u8 << bit);
            }
            for (row, &bytes) in rows.as_slice().as_chunks().0.iter().enumerate() {
                blocks[4 * row + column] = u32::from_le_bytes(bytes);
            }
        }
        u32x16::load_array(simd, blocks) & !u32x16::load_array_ref(simd, &self.border)
    }
}

#[derive(Clone)]
pub(super) struct Patch {
    tiles: Vec<Tile>,
    /// The pixels around the border so far.
    reach: Extent<2>,
    /// How far the placement's rounding can move a vertex, in clip space.
    error: f64,
}

impl Default for Patch {
    fn default() -> Self {
        Self { tiles: Vec::new(), reach: Extent::EMPTY, error: 0.0 }
    }
}

impl Patch {
    pub(super) fn prepare(&mut self, depth: &DepthBuffer, error: f64) {
        self.tiles.resize(depth.columns * depth.rows, Tile::CLEAR);
        self.error = error;
    }

    /// Adds the depth of a triangle as that of the far side of its box, which is in pixels.
    #[cfg_attr(not(test), inline(always))]
    pub(super) fn add_flat<S: Simd>(
        &mut self,
        simd: S,
        low: Vec3A,
        high: Vec3A,
        depth: &DepthBuffer,
    ) {
        let last = Vec3A::from((depth.size - 1.0).extend(0.0));
        let min = (low - MARGIN).max(Vec3A::ZERO).min(last);
        let max = (high + MARGIN).max(Vec3A::ZERO).min(last);
        let half_block = Vec3A::new(BLOCK_WIDTH as f32, BLOCK_HEIGHT as f32, 0.0) * 0.5;
        let (from, to) = (min - half_block, max + half_block);
        let [columns, rows] = tiles(&Extent { min: min.xy().into(), max: max.xy().into() });
        for row in rows {
            for column in columns.clone() {
                let [x, y] = block_centers(simd, column, row);
                let blocks =
                    x.simd_ge(from.x) & x.simd_le(to.x) & y.simd_ge(from.y) & y.simd_le(to.y);
                self.tiles[row * depth.columns + column].lower(blocks, f32x16::splat(simd, low.z));
            }
        }
    }

    /// Adds the depth of a triangle beyond the near plane that is part of `whole`.
    #[cfg_attr(not(test), inline(always))]
    pub(super) fn add_sloped<S: Simd>(
        &mut self,
        simd: S,
        [a, b, c]: [DVec4; 3],
        whole: [DVec4; 3],
        facing: f64,
        depth: &DepthBuffer,
    ) {
        let trust = 1.0 - (self.error / a.w.min(b.w).min(c.w)).min(1.0);
        let [a, b, c] = [on_screen(a), on_screen(b), on_screen(c)];
        let (low, high) = (a.min(b).min(c), a.max(b).max(c));
        let mut sides = [Side { slope: 0.0, left: 0.0, right: 0.0 }; 3];
        for (side, (from, to)) in sides.iter_mut().zip([(a, b), (b, c), (c, a)]) {
            *side = Side::new(line(from.xy(), (to - from).xy() * facing, depth), -0.5 - MARGIN);
        }
        let (factors, doubt) = plane_of(whole, self.error);
        let mut plane = depth.plane(factors.as_vec3().to_array(), doubt as f32);
        if high.z < trust * 0.99 {
            plane.limit = f32::INFINITY;
        }
        let outline = Outline { sides: &sides, pixels: depth.pixels(&rect(low.xy(), high.xy())) };
        for row in outline.rows() {
            let band = outline.band(simd, row);
            for column in band.columns() {
                let (tile, mask) =
                    (&mut self.tiles[row * depth.columns + column], band.mask(column));
                let here = plane.at(block_centers(simd, column, row));
                tile.lower(mask.simd_ne(0), here.max_precise((low.z * trust) as f32));
                tile.exclude(here.simd_ge(plane.limit).select(mask, u32x16::splat(simd, 0)));
            }
        }
    }

    /// Adds an edge of the border, in the direction that its triangle gives it.
    #[cfg_attr(not(test), inline(always))]
    pub(super) fn add_border<S: Simd>(
        &mut self,
        simd: S,
        from: DVec4,
        to: DVec4,
        depth: &DepthBuffer,
    ) {
        let (start, end) = (on_screen(from).xy(), on_screen(to).xy());
        // Wider than any error in where the edge is.
        let doubt = 2.0 * self.error / from.w.min(to.w);
        let pad = doubt + f64::from(4.0 * MARGIN / depth.size.min_element());
        let (min, max) = (start.min(end) - pad, start.max(end) + pad);
        let pixels = depth.pixels(&rect(min, max));
        for axis in 0..2 {
            self.reach.min[axis] = self.reach.min[axis].lower_to(pixels.min[axis]);
            self.reach.max[axis] = self.reach.max[axis].raise_to(pixels.max[axis]);
        }
        self.wind(start, end, &pixels, depth);
        if min.max_element() > 1.0 || max.min_element() < -1.0 {
            return;
        }

        let [a, b, c] = line(start, end - start, depth);
        let (slack, inset) =
            ((doubt * (end - start).abs().element_sum()) as f32, -0.5 - 3.0 * MARGIN);
        let strip = [Side::new([a, b, c + slack], inset), Side::new([-a, -b, slack - c], inset)];
        let outline = Outline { sides: &strip, pixels };
        for row in outline.rows() {
            let band = outline.band(simd, row);
            for column in band.columns() {
                self.tiles[row * depth.columns + column].exclude(band.mask(column));
            }
        }
    }

    /// Steps the winding number where an edge crosses the middle of each row. That a row through a
    /// vertex counts for exactly one of the edges that meet there depends on the vertex alone.
    #[inline(always)]
    fn wind(&mut self, start: DVec2, end: DVec2, pixels: &Extent<2>, depth: &DepthBuffer) {
        let size = depth.size.as_dvec2();
        let (start, end) = ((start + 1.0) * 0.5 * size, (end + 1.0) * 0.5 * size);
        let (top, bottom, step) =
            if start.y < end.y { (start, end, 1) } else { (end, start, u8::MAX) };
        let row_below = |y: f64| (y + 0.5).clamp(0.0, size.y) as u32;
        let slope = (bottom.x - top.x) / (bottom.y - top.y);
        for y in row_below(top.y)..row_below(bottom.y) {
            let x = (top.x + (f64::from(y) + 0.5 - top.y) * slope) as f32;
            if x < depth.size.x {
                let x = whole(pixels.min[0].raise_to(x).lower_to(pixels.max[0])) as usize;
                let tile =
                    &mut self.tiles[y as usize / TILE_HEIGHT * depth.columns + x / TILE_WIDTH];
                let steps = &mut tile.steps[x % TILE_WIDTH][y as usize % TILE_HEIGHT];
                *steps = steps.wrapping_add(step);
            }
        }
    }

    /// Merges the patch into the depth buffer, and clears it.
    #[inline(always)]
    pub(super) fn flush<S: Simd>(&mut self, simd: S, depth: &mut DepthBuffer) {
        let reach = std::mem::replace(&mut self.reach, Extent::EMPTY);
        if reach == Extent::EMPTY {
            return;
        }
        let [columns, rows] = tiles(&reach);
        for row in rows {
            let mut winding = u8x16::splat(simd, 0);
            for column in columns.clone() {
                let index = row * depth.columns + column;
                let tile = &mut self.tiles[index];
                let nearness = f32x16::load_array_ref(simd, &tile.nearness);
                depth.merge(index, tile.covered(&mut winding), nearness);
                *tile = Tile::CLEAR;
            }
        }
    }
}

/// x and y in normalised device coordinates, and nearness.
#[inline(always)]
fn on_screen(clip: DVec4) -> DVec3 {
    clip.xyz() * clip.w.recip()
}

/// The factors of a pixel's x, y and 1 that are positive to the left of a line.
#[inline(always)]
fn line(through: DVec2, along: DVec2, depth: &DepthBuffer) -> [f32; 3] {
    depth.per_pixel(along.perp().extend(-along.perp_dot(through)).as_vec3().to_array())
}

#[inline(always)]
fn rect(min: DVec2, max: DVec2) -> Extent<2> {
    Extent { min: min.as_vec2().into(), max: max.as_vec2().into() }
}

/// The factors of x, y and 1 that give a triangle's nearness, and the share by which moving its
/// corners by `error` could change that.
#[inline(always)]
fn plane_of([a, b, c]: [DVec4; 3], error: f64) -> (DVec3, f64) {
    let (u, v) = (b - a, c - a);
    let normal = u.xyw().cross(v.xyw());
    let sum = normal * a.z + v.xyw().cross(a.xyw()) * u.z + a.xyw().cross(u.xyw()) * v.z;
    let scale = normal.dot(a.xyw()).recip();
    (sum * scale, normal.abs().element_sum() * error * scale.abs())
}
