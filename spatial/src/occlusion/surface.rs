//! Draws any triangles, one patch at a time.
//!
//! A patch is a connected set of triangles that all face the same way. It covers a pixel entirely
//! if one of its triangles touches that pixel and none of its border edges does. So the triangles
//! and the border are drawn to a side buffer, both generously, and the difference is merged.

use fearless_simd::{f32x16, prelude::*, u32x16};
use glam::{DVec2, DVec3, DVec4, Vec3, Vec3Swizzles};

use super::Sides;
use super::camera::Placement;
use super::depth::{DepthBuffer, MARGIN, NEAR_LIMIT, Plane, block_centers};
use super::outline::{Outline, Side};
use crate::bounds::Extent;
use crate::simd::dispatch;

/// The neighbour across an edge that has none.
pub(super) const OPEN: u32 = u32::MAX;

pub(super) struct Surface {
    pub vertices: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    /// The triangle across the edge that starts at each corner. It has that edge the other way round.
    pub neighbors: Vec<[u32; 3]>,
    pub sides: Sides,
}

/// A tile of the side buffer.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct PatchTile {
    touched: [u32; 16],
    border: [u32; 16],
    /// The least nearness of the triangles that touch each block.
    nearness: [f32; 16],
}

impl PatchTile {
    const CLEAR: Self = Self { touched: [0; 16], border: [0; 16], nearness: [1.0; 16] };
}

#[derive(Clone, Copy)]
struct Vertex {
    clip: DVec4,
    /// x and y in normalised device coordinates, and nearness. Meaningless before the near plane.
    screen: DVec3,
}

impl Vertex {
    #[inline(always)]
    fn new(clip: DVec4) -> Self {
        Self { clip, screen: clip.truncate() * clip.w.recip() }
    }

    /// How far it is beyond the near plane, which is moved back a little to be safe.
    #[inline(always)]
    fn clearance(&self) -> f64 {
        self.clip.w * f64::from(NEAR_LIMIT) - self.clip.z
    }
}

/// Buffers that are kept from one surface to the next.
#[derive(Clone, Default)]
pub(super) struct Scratch {
    vertices: Vec<Vertex>,
    /// For each triangle, the sign of its area on the screen, or 0 if it is not drawn.
    facing: Vec<i8>,
    reached: Vec<bool>,
    waiting: Vec<u32>,
    patch: Patch,
}

#[derive(Clone, Default)]
struct Patch {
    tiles: Vec<PatchTile>,
    is_dirty: Vec<bool>,
    dirty: Vec<u32>,
    /// How far the placement's rounding can move a vertex, in clip space.
    error: f64,
}

impl Surface {
    pub(super) fn draw(
        &self,
        placement: &Placement,
        scratch: &mut Scratch,
        depth: &mut DepthBuffer,
    ) {
        let Scratch { vertices, facing, reached, waiting, patch } = scratch;
        let matrix = placement.matrix.as_dmat4();
        vertices.clear();
        vertices
            .extend(self.vertices.iter().map(|v| Vertex::new(matrix * v.as_dvec3().extend(1.0))));
        facing.clear();
        facing.extend(self.triangles.iter().map(|corners| {
            let [a, b, c] = corners.map(|corner| vertices[corner as usize].clip);
            let [a, b, c] = [a, b - a, c - a].map(|v| DVec3::new(v.x, v.y, v.w));
            let area = a.dot(b.cross(c));
            let drawn = self.sides == Sides::Both || area * f64::from(placement.handedness) > 0.0;
            (i8::from(area > 0.0) - i8::from(area < 0.0)) * i8::from(drawn)
        }));
        reached.clear();
        reached.extend(facing.iter().map(|&facing| facing == 0));
        patch.tiles.resize(depth.columns * depth.rows, PatchTile::CLEAR);
        patch.is_dirty.resize(patch.tiles.len(), false);
        patch.error = placement.error.into();

        dispatch!(simd => for seed in 0..self.triangles.len() {
            if std::mem::replace(&mut reached[seed], true) {
                continue;
            }
            waiting.push(seed as u32);
            while let Some(triangle) = waiting.pop() {
                let mut is_border = [true; 3];
                for (edge, neighbor) in self.neighbors[triangle as usize].into_iter().enumerate() {
                    if facing.get(neighbor as usize) == Some(&facing[seed]) {
                        is_border[edge] = false;
                        if !std::mem::replace(&mut reached[neighbor as usize], true) {
                            waiting.push(neighbor);
                        }
                    }
                }
                let [a, b, c] = self.triangles[triangle as usize];
                let corners = [&vertices[a as usize], &vertices[b as usize], &vertices[c as usize]];
                patch.add_triangle(simd, corners, is_border, facing[seed].into(), depth);
            }
            patch.flush(simd, depth);
        });
    }
}

impl Patch {
    /// Adds the part of a triangle that is beyond the near plane. The cut becomes a border.
    #[inline(always)]
    fn add_triangle<S: Simd>(
        &mut self,
        simd: S,
        corners: [&Vertex; 3],
        is_border: [bool; 3],
        facing: f64,
        depth: &DepthBuffer,
    ) {
        let [a, b, c] = corners;
        // The corners that are left, and whether the edge that starts at each is a border.
        let mut polygon = [(a, is_border[0]), (b, is_border[1]), (c, is_border[2]), (a, false)];
        let mut count = 3;
        let cut_polygon;
        if a.clearance().min(b.clearance()).min(c.clearance()) < 0.0 {
            (cut_polygon, count) = cut(corners, is_border);
            polygon = cut_polygon.each_ref().map(|(vertex, is_border)| (vertex, *is_border));
        }
        // One triangle is left, or two that share a diagonal.
        for last in 2..count {
            let [first, middle, end] = [polygon[0], polygon[last - 1], polygon[last]];
            let part =
                [(first.0, first.1 && last == 2), middle, (end.0, end.1 && last + 1 == count)];
            self.add_uncut(simd, part, corners, facing, depth);
        }
    }

    /// Adds a triangle beyond the near plane that is part of `whole`. With each corner comes whether
    /// the edge that starts there is a border.
    #[inline(always)]
    fn add_uncut<S: Simd>(
        &mut self,
        simd: S,
        polygon: [(&Vertex, bool); 3],
        whole: [&Vertex; 3],
        facing: f64,
        depth: &DepthBuffer,
    ) {
        let (mut low, mut high, mut least_w) =
            (DVec3::INFINITY, DVec3::NEG_INFINITY, f64::INFINITY);
        for (vertex, _) in polygon {
            (low, high) = (low.min(vertex.screen), high.max(vertex.screen));
            least_w = least_w.min(vertex.clip.w);
        }
        if low.xy().max_element() > 1.0 || high.xy().min_element() < -1.0 {
            return;
        }

        let mut sides = [Side { slope: 0.0, left: 0.0, right: 0.0 }; 3];
        for (index, &(from, is_border)) in polygon.iter().enumerate() {
            let to = polygon[(index + 1) % 3].0;
            let (start, end) = (from.screen.xy(), to.screen.xy());
            let inward = (end - start).perp() * facing;
            let line = inward.extend(-inward.dot(start));
            let [a, b, c] = depth.per_pixel(line.as_vec3().to_array());
            sides[index] = Side::new([a, b, c], -0.5 - MARGIN);
            if is_border {
                // Wider than the triangle's own reach, and than any error in where the edge is.
                let doubt = 2.0 * self.error / from.clip.w.min(to.clip.w);
                let slack = (doubt * inward.abs().element_sum()) as f32;
                let inset = -0.5 - 3.0 * MARGIN;
                let strip =
                    [Side::new([a, b, c + slack], inset), Side::new([-a, -b, slack - c], inset)];
                let pad = doubt + f64::from(4.0 * MARGIN / depth.size.min_element());
                let pixels = depth.pixels(&rect(start.min(end) - pad, start.max(end) + pad));
                self.add(simd, &Outline { sides: &strip, pixels }, None, depth);
            }
        }

        let (factors, doubt) = plane_of(whole, self.error);
        let mut plane = depth.plane(factors.as_vec3().to_array(), doubt as f32);
        let trust = 1.0 - (self.error / least_w).min(1.0);
        if high.z < trust * 0.99 {
            plane.limit = f32::INFINITY;
        }
        let pixels = depth.pixels(&rect(low.xy(), high.xy()));
        let outline = Outline { sides: &sides, pixels };
        self.add(simd, &outline, Some((plane, (low.z * trust) as f32)), depth);
    }

    /// Adds a triangle with this plane and least nearness, or else a border.
    #[cfg_attr(not(test), inline(always))]
    fn add<S: Simd>(
        &mut self,
        simd: S,
        outline: &Outline<'_>,
        triangle: Option<(Plane, f32)>,
        depth: &DepthBuffer,
    ) {
        for row in outline.rows() {
            let band = outline.band(simd, row);
            for column in band.columns() {
                let index = row * depth.columns + column;
                if !std::mem::replace(&mut self.is_dirty[index], true) {
                    self.dirty.push(index as u32);
                }
                let (tile, mask) = (&mut self.tiles[index], band.mask(column));
                let mut border = mask;
                if let Some((plane, farthest)) = triangle {
                    let here = plane.at(block_centers(simd, column, row));
                    let before = f32x16::load_array_ref(simd, &tile.nearness);
                    let after =
                        mask.simd_ne(0).select(before.min(here.max_precise(farthest)), before);
                    after.store_array(&mut tile.nearness);
                    (u32x16::load_array_ref(simd, &tile.touched) | mask)
                        .store_array(&mut tile.touched);
                    border = here.simd_ge(plane.limit).select(mask, u32x16::splat(simd, 0));
                }
                (u32x16::load_array_ref(simd, &tile.border) | border).store_array(&mut tile.border);
            }
        }
    }

    /// Merges the patch into the depth buffer, and clears it.
    #[inline(always)]
    fn flush<S: Simd>(&mut self, simd: S, depth: &mut DepthBuffer) {
        for index in self.dirty.drain(..).map(|index| index as usize) {
            let tile = &mut self.tiles[index];
            let touched = u32x16::load_array_ref(simd, &tile.touched);
            let covered = touched & !u32x16::load_array_ref(simd, &tile.border);
            depth.merge(index, covered, f32x16::load_array_ref(simd, &tile.nearness));
            (*tile, self.is_dirty[index]) = (PatchTile::CLEAR, false);
        }
    }
}

/// What the near plane leaves of a triangle: no corners, or three or four.
#[cold]
fn cut(corners: [&Vertex; 3], is_border: [bool; 3]) -> ([(Vertex, bool); 4], usize) {
    let (mut polygon, mut count) = ([(*corners[0], false); 4], 0);
    for edge in 0..3 {
        let (from, to) = (corners[edge], corners[(edge + 1) % 3]);
        let (here, there) = (from.clearance(), to.clearance());
        if here >= 0.0 {
            polygon[count] = (*from, is_border[edge]);
            count += 1;
        }
        if (here >= 0.0) != (there >= 0.0) {
            let cut = Vertex::new(from.clip.lerp(to.clip, here / (here - there)));
            polygon[count] = (cut, here >= 0.0 || is_border[edge]);
            count += 1;
        }
    }
    (polygon, count)
}

#[inline(always)]
fn rect(min: DVec2, max: DVec2) -> Extent<2> {
    Extent { min: min.as_vec2().into(), max: max.as_vec2().into() }
}

/// The factors of x, y and 1 that give a triangle's nearness, and the share by which moving its
/// corners by `error` could change that.
#[inline(always)]
fn plane_of([a, b, c]: [&Vertex; 3], error: f64) -> (DVec3, f64) {
    let (a, u, v) = (a.clip, b.clip - a.clip, c.clip - a.clip);
    let screen = |clip: DVec4| DVec3::new(clip.x, clip.y, clip.w);
    let normal = screen(u).cross(screen(v));
    let sum = normal * a.z + screen(v).cross(screen(a)) * u.z + screen(a).cross(screen(u)) * v.z;
    let scale = normal.dot(screen(a)).recip();
    (sum * scale, normal.abs().element_sum() * error * scale.abs())
}
