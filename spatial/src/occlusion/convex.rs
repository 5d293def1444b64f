//! Draws a convex solid or polygon as a single outline, with a face or an edge in each SIMD lane.
//!
//! A ray enters a convex solid at the farthest of its front faces' planes, if it passes inside every
//! silhouette edge. Both are linear over the picture and come straight from clip coordinates, as in
//! Olano and Greer's homogeneous rasterisation, so nothing is clipped and no seam lies inside.

use fearless_simd::{f32x16, mask32x16, prelude::*, u32x16};
use glam::{DVec3, Vec3};

use super::camera::Placement;
use super::depth::{DepthBuffer, MARGIN, NEAR_LIMIT, Plane, block_centers};
use super::outline::{Outline, Side};
use crate::bounds::Extent;
use crate::simd::Bits;

/// The most faces that a convex piece may have.
pub(super) const MAX_FACES: usize = 16;
/// The most edges that a silhouette may have.
const MAX_SIDES: usize = 16;

/// Sixteen vectors.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Vectors([[f32; 16]; 3]);

/// Sixteen points or directions in clip space.
#[derive(Clone, Copy)]
struct Clip<S: Simd> {
    /// x, y and w.
    screen: [f32x16<S>; 3],
    z: f32x16<S>,
}

impl Vectors {
    fn set(&mut self, lane: usize, vector: Vec3) {
        (0..3).for_each(|axis| self.0[axis][lane] = vector[axis]);
    }

    /// Transforms them as points if `w` is 1, and as directions if it is 0.
    #[cfg_attr(not(test), inline(always))]
    fn project<S: Simd>(&self, simd: S, placement: &Placement, w: f32) -> Clip<S> {
        let columns = placement.matrix.to_cols_array_2d();
        let mut clip = [f32x16::splat(simd, 0.0); 4];
        for (row, clip) in clip.iter_mut().enumerate() {
            *clip = f32x16::splat(simd, if w == 0.0 { 0.0 } else { columns[3][row] });
            for (axis, values) in self.0.iter().enumerate() {
                *clip = f32x16::load_array_ref(simd, values).mul_add(columns[axis][row], *clip);
            }
        }
        Clip { screen: [clip[0], clip[1], clip[3]], z: clip[2] }
    }
}

#[inline(always)]
fn cross<S: Simd>(a: &Clip<S>, b: &Clip<S>) -> [f32x16<S>; 3] {
    let ([ax, ay, aw], [bx, by, bw]) = (a.screen, b.screen);
    [ay * bw - aw * by, aw * bx - ax * bw, ax * by - ay * bx]
}

#[inline(always)]
fn taxicab<S: Simd>([x, y, w]: [f32x16<S>; 3]) -> f32x16<S> {
    x.abs() + y.abs() + w.abs()
}

/// Sixteen edges. Unused lanes repeat a vertex and belong to no face.
#[derive(Clone, Default)]
struct Edges {
    start: Vectors,
    run: Vectors,
    /// The bit of the face that has the edge anticlockwise.
    face: [u32; 16],
    /// The bit of the face across the edge, if any.
    neighbor: [u32; 16],
}

/// An edge from `start` to `end` on the anticlockwise border of `face`.
pub(super) struct Edge {
    pub start: Vec3,
    pub end: Vec3,
    pub face: usize,
    pub neighbor: Option<usize>,
}

pub(super) struct Convex {
    /// A corner of each face and two anticlockwise directions along it. Unused lanes are zero.
    faces: [Vectors; 3],
    edges: Vec<Edges>,
    /// Whether its inside hides things too.
    hollow: bool,
}

impl Convex {
    /// Takes a triangle in each face's plane, and each edge between two faces once.
    pub(super) fn new(faces: &[[Vec3; 3]], edges: &[Edge], hollow: bool) -> Self {
        let mut convex = Self { faces: Default::default(), edges: Vec::new(), hollow };
        for (lane, &[a, b, c]) in faces.iter().enumerate() {
            // The shortest side and a line square to it: the cross product of two long sides of a
            // sliver would be mostly rounding.
            let [a, b, c] = [a, b, c].map(|corner| corner.as_dvec3());
            let turns = [[a, b, c], [b, c, a], [c, a, b]];
            let side = |[a, b, _]: &[DVec3; 3]| a.distance(*b);
            let [a, b, c] =
                turns.into_iter().min_by(|x, y| side(x).total_cmp(&side(y))).unwrap_or(turns[0]);
            let frame = [a, b - a, (c - a).reject_from(b - a)].map(|vector| vector.as_vec3());
            for (vectors, vector) in convex.faces.iter_mut().zip(frame) {
                vectors.set(lane, vector);
            }
        }
        for edges in edges.chunks(16) {
            let mut packed = Edges::default();
            (0..16).for_each(|lane| packed.start.set(lane, edges[0].start));
            for (lane, edge) in edges.iter().enumerate() {
                packed.start.set(lane, edge.start);
                packed.run.set(lane, edge.end - edge.start);
                packed.face[lane] = 1 << edge.face;
                packed.neighbor[lane] = edge.neighbor.map_or(0, |face| 1 << face);
            }
            convex.edges.push(packed);
        }
        convex
    }

    /// Returns false, having drawn nothing, if it has to be drawn as a surface from here.
    #[inline(always)]
    pub(super) fn draw<S: Simd>(
        &self,
        simd: S,
        placement: &Placement,
        depth: &mut DepthBuffer,
    ) -> bool {
        let (front, planes) = self.front_planes(simd, placement, depth);
        if front == 0 {
            return !self.hollow;
        }
        let mut sides = [Side { slope: 0.0, left: 0.0, right: 0.0 }; MAX_SIDES];
        let mut side_count = 0;
        let mut reach = Reach::new(simd);
        for edges in &self.edges {
            let start = edges.start.project(simd, placement, 1.0);
            let run = edges.run.project(simd, placement, 0.0);
            reach.include(&start, &run);
            let is_front = (u32x16::load_array_ref(simd, &edges.face) & front).simd_ne(0);
            let neighbor_is_front =
                (u32x16::load_array_ref(simd, &edges.neighbor) & front).simd_ne(0);
            let sign = f32x16::splat(simd, placement.handedness);
            let sign = is_front.select(sign, -sign);
            let [a, b, c] = cross(&start, &run);
            let slack = taxicab(run.screen) * (2.0 * placement.error);
            let all =
                Side::new(depth.per_pixel([a * sign, b * sign, c * sign - slack]), 0.5 + MARGIN);
            for lane in Bits((is_front ^ neighbor_is_front).to_bitmask()) {
                let Some(side) = sides.get_mut(side_count) else { return false };
                *side =
                    Side { slope: all.slope[lane], left: all.left[lane], right: all.right[lane] };
                side_count += 1;
            }
        }

        let (rect, farthest, nearest) = reach.finish(placement);
        let outline = Outline { sides: &sides[..side_count], pixels: depth.pixels(&rect) };

        for row in outline.rows() {
            let band = outline.band(simd, row);
            for column in band.columns() {
                let tile = row * depth.columns + column;
                if depth.tile_hides(tile, nearest) {
                    continue;
                }
                let centers = block_centers(simd, column, row);
                let mut low = f32x16::splat(simd, f32::INFINITY);
                // Where the near plane cuts the solid open, the camera sees into it and beyond.
                let mut uncut = mask32x16::splat(simd, nearest < NEAR_LIMIT);
                for face in Bits(front.into()) {
                    let Plane { per_x, per_y, base, limit } = &planes;
                    let plane = Plane {
                        per_x: per_x[face],
                        per_y: per_y[face],
                        base: base[face],
                        limit: limit[face],
                    };
                    let here = plane.at(centers);
                    low = low.min(here);
                    uncut |= here.simd_lt(plane.limit);
                }
                let mask = uncut.select(band.mask(column), u32x16::splat(simd, 0));
                depth.merge(tile, mask, low.max(farthest));
            }
        }
        true
    }

    /// The bits of the faces that face the camera, and the planes of all.
    #[cfg_attr(not(test), inline(always))]
    fn front_planes<S: Simd>(
        &self,
        simd: S,
        placement: &Placement,
        depth: &DepthBuffer,
    ) -> (u32, Plane<f32x16<S>>) {
        let corner = self.faces[0].project(simd, placement, 1.0);
        let u = self.faces[1].project(simd, placement, 0.0);
        let v = self.faces[2].project(simd, placement, 0.0);
        let (normal, across_u, across_v) = (cross(&u, &v), cross(&v, &corner), cross(&corner, &u));
        let [x, y, w] = corner.screen;
        let volume = x * normal[0] + y * normal[1] + w * normal[2];
        // The face may be this much farther than it seems, or even seen from behind.
        let doubt = taxicab(u.screen) * taxicab(v.screen) * placement.error;
        let front = (volume * placement.handedness).simd_gt(doubt + 1e-30);
        let scale = volume.recip();
        let mut plane = normal;
        for (axis, plane) in plane.iter_mut().enumerate() {
            *plane = (*plane * corner.z + across_u[axis] * u.z + across_v[axis] * v.z) * scale;
        }

        (front.to_bitmask() as u32, depth.plane(plane, doubt * scale.abs()))
    }
}

/// The ranges of x, y and nearness over the vertices so far, lane by lane.
struct Reach<S: Simd> {
    ranges: Extent<3, f32x16<S>>,
    least_w: f32x16<S>,
}

impl<S: Simd> Reach<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let infinity = f32x16::splat(simd, f32::INFINITY);
        Self { ranges: Extent { min: [infinity; 3], max: [-infinity; 3] }, least_w: infinity }
    }

    #[cfg_attr(not(test), inline(always))]
    fn include(&mut self, start: &Clip<S>, run: &Clip<S>) {
        let ([x, y, w], [dx, dy, dw]) = (start.screen, run.screen);
        for [x, y, z, w] in [[x, y, start.z, w], [x + dx, y + dy, start.z + run.z, w + dw]] {
            self.least_w = self.least_w.min(w);
            let scale = w.recip();
            for (axis, value) in [x * scale, y * scale, z * scale].into_iter().enumerate() {
                self.ranges.min[axis] = self.ranges.min[axis].min(value);
                self.ranges.max[axis] = self.ranges.max[axis].max(value);
            }
        }
    }

    /// A rectangle around the solid, and its least and greatest nearness.
    #[inline(always)]
    fn finish(&self, placement: &Placement) -> (Extent<2>, f32, f32) {
        let least_w = self.least_w.reduce_min();
        if least_w <= placement.error * 1024.0 {
            // A vertex behind the eye or next to it has no place in the picture.
            return (Extent { min: [-1.0; 2], max: [1.0; 2] }, 0.0, f32::INFINITY);
        }
        let Extent { min, max } = &self.ranges;
        let rect = Extent { min: [-1.0, min[1].reduce_min()], max: [1.0, max[1].reduce_max()] };
        (rect, min[2].reduce_min() * (1.0 - placement.error / least_w), max[2].reduce_max())
    }
}
