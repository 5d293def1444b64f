//! Draws any triangles, one [`Patch`] at a time: a connected set that all face the same way.

use fearless_simd::prelude::*;
use glam::{DVec3, DVec4, Vec3, Vec3A, Vec4Swizzles};

use super::Sides;
use super::camera::Placement;
use super::depth::{DepthBuffer, NEAR_LIMIT};
use super::patch::Patch;
use crate::simd::dispatch;

/// The neighbour across an edge that has none.
pub(super) const OPEN: u32 = u32::MAX;
/// A triangle at most this many pixels wide and high counts as flat, at its farthest corner.
const SMALL: f32 = 16.0;

pub(super) struct Surface {
    pub vertices: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    /// The triangle across the edge that starts at each corner. It has that edge the other way round.
    pub neighbors: Vec<[u32; 3]>,
    pub sides: Sides,
}

#[derive(Clone, Copy)]
struct Vertex {
    clip: DVec4,
    /// x and y in pixels, and the least nearness that rounding allows. Infinite close to the near plane.
    screen: Vec3A,
    /// A bit for each side of the picture that it is well outside of, and for the near plane.
    outside: u8,
}

impl Vertex {
    #[inline(always)]
    fn new(clip: DVec4, error: f64, half_size: Vec3A) -> Self {
        let (scale, edge) = (clip.w.recip(), clip.w * 1.01);
        let screen =
            (clip.xyz() * scale).as_vec3a() * half_size.with_z((1.0 - error * scale) as f32);
        let is_safe = (clip.w > error) & (clip.z < (clip.w - error) * 0.99);
        let outside = u8::from(clip.x > edge)
            | u8::from(clip.x < -edge) << 1
            | u8::from(clip.y > edge) << 2
            | u8::from(clip.y < -edge) << 3
            | u8::from(clearance(clip) < 0.0) << 4;
        Self { clip, screen: if is_safe { screen + half_size } else { Vec3A::INFINITY }, outside }
    }
}

/// How far a point is beyond the near plane, which is moved back a little to be safe.
#[inline(always)]
fn clearance(clip: DVec4) -> f64 {
    clip.w * f64::from(NEAR_LIMIT) - clip.z
}

/// Buffers that are kept from one surface to the next.
#[derive(Clone, Default)]
pub(super) struct Scratch {
    vertices: Vec<Vertex>,
    /// For each triangle, the sign of its area on the screen, or 0 if it is not drawn.
    facing: Vec<i8>,
    /// The same, but also 0 once it has joined a patch.
    unclaimed: Vec<i8>,
    /// The triangles of one patch.
    members: Vec<u32>,
    patch: Patch,
}

impl Surface {
    pub(super) fn draw(
        &self,
        placement: &Placement,
        scratch: &mut Scratch,
        depth: &mut DepthBuffer,
    ) {
        scratch.patch.prepare(depth, placement.error.into());
        dispatch!(simd => {
            self.project(placement, depth, scratch);
            for seed in 0..self.triangles.len() {
                if scratch.unclaimed[seed] != 0 {
                    self.add_patch(simd, seed, scratch, depth);
                    scratch.patch.flush(simd, depth);
                }
            }
        });
    }

    /// Places the vertices, and finds which way each triangle faces.
    #[inline(always)]
    fn project(&self, placement: &Placement, depth: &DepthBuffer, scratch: &mut Scratch) {
        let Scratch { vertices, facing, unclaimed, members, .. } = scratch;
        let (matrix, half_size) = (placement.matrix.as_dmat4(), (depth.size * 0.5).extend(0.0));
        vertices.clear();
        for vertex in &self.vertices {
            let clip = matrix * vertex.as_dvec3().extend(1.0);
            vertices.push(Vertex::new(clip, placement.error.into(), half_size.into()));
        }
        // One more, which is never drawn, stands for `OPEN`.
        facing.clear();
        facing.resize(self.triangles.len() + 1, 0);
        let back = if self.sides == Sides::Both { 0 } else { -placement.handedness as i8 };
        for (facing, &[a, b, c]) in facing.iter_mut().zip(&self.triangles) {
            let [a, b, c] = [&vertices[a as usize], &vertices[b as usize], &vertices[c as usize]];
            let area =
                DVec3::dot(a.clip.xyw(), (b.clip - a.clip).xyw().cross((c.clip - a.clip).xyw()));
            let sign = i8::from(area > 0.0) - i8::from(area < 0.0);
            *facing = sign * i8::from((sign != back) & (a.outside & b.outside & c.outside == 0));
        }
        unclaimed.clone_from(facing);
        members.resize(members.len().max(facing.len()), 0);
    }

    /// Adds the triangles that are connected to `seed` and face as it does, breadth first.
    #[inline(always)]
    fn add_patch<S: Simd>(&self, simd: S, seed: usize, scratch: &mut Scratch, depth: &DepthBuffer) {
        let Scratch { vertices, facing, unclaimed, members, patch } = scratch;
        let (vertices, facing) = (&vertices[..], &facing[..]);
        let (unclaimed, members) = (&mut unclaimed[..], &mut members[..]);
        let sign = std::mem::take(&mut unclaimed[seed]);
        members[0] = seed as u32;
        let (mut done, mut found) = (0, 1);
        while done < found {
            let triangle = members[done] as usize;
            done += 1;
            let mut is_border = [false; 3];
            for (is_border, neighbor) in is_border.iter_mut().zip(self.neighbors[triangle]) {
                // Which neighbours are new cannot be predicted, so this does not branch on it.
                let neighbor = (neighbor as usize).min(self.triangles.len());
                let is_new = unclaimed[neighbor] == sign;
                unclaimed[neighbor] *= i8::from(!is_new);
                members[found] = neighbor as u32;
                found += usize::from(is_new);
                *is_border = facing[neighbor] != sign;
            }

            let [a, b, c] = self.triangles[triangle];
            let [a, b, c] = [&vertices[a as usize], &vertices[b as usize], &vertices[c as usize]];
            let low = a.screen.min(b.screen).min(c.screen);
            let high = a.screen.max(b.screen).max(c.screen);
            let is_small = (high - low).cmple(Vec3A::splat(SMALL)).all();
            if is_small {
                patch.add_flat(simd, low, high, depth);
            }
            if !is_small || is_border != [false; 3] {
                let corners = [a.clip, b.clip, c.clip];
                add_rest(simd, patch, corners, is_border, (!is_small).then_some(sign), depth);
            }
        }
    }
}

/// Adds the border edges of what is beyond the near plane of a triangle. If its `facing` is given,
/// it adds its depth too.
#[inline(never)]
fn add_rest<S: Simd>(
    simd: S,
    patch: &mut Patch,
    corners: [DVec4; 3],
    is_border: [bool; 3],
    facing: Option<i8>,
    depth: &DepthBuffer,
) {
    simd.vectorize(
        #[inline(always)]
        || {
            let (polygon, count) = cut(corners, is_border);
            for (index, &(from, is_border)) in polygon[..count].iter().enumerate() {
                if is_border {
                    let next = if index + 1 == count { 0 } else { index + 1 };
                    patch.add_border(simd, from, polygon[next].0, depth);
                }
            }
            let Some(facing) = facing else { return };
            // One triangle is left, or two that share a diagonal.
            for last in 2..count {
                let part = [polygon[0].0, polygon[last - 1].0, polygon[last].0];
                patch.add_sloped(simd, part, corners, facing.into(), depth);
            }
        },
    );
}

/// What the near plane leaves of a triangle: up to four corners, each with whether the edge that
/// starts there is a border. The cut is one.
#[inline(always)]
fn cut(corners: [DVec4; 3], is_border: [bool; 3]) -> ([(DVec4, bool); 4], usize) {
    let (mut polygon, mut count) = ([(corners[0], false); 4], 0);
    for edge in 0..3 {
        let (from, to) = (corners[edge], corners[(edge + 1) % 3]);
        let stays = clearance(from) >= 0.0;
        if stays {
            polygon[count] = (from, is_border[edge]);
            count += 1;
        }
        if stays != (clearance(to) >= 0.0) {
            // The neighbour must get the very same point, or the border would not close.
            let (kept, lost) = if stays { (from, to) } else { (to, from) };
            let point = kept.lerp(lost, clearance(kept) / (clearance(kept) - clearance(lost)));
            polygon[count] = (point, stays || is_border[edge]);
            count += 1;
        }
    }
    (polygon, count)
}
