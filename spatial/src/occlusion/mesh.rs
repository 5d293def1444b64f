//! Prepares triangles for drawing: welds them, splits them into pieces and spots the convex ones.

use std::fmt;
use std::sync::Arc;

use glam::{BVec3, DVec3, Vec3};

use super::convex::{Convex, Edge, MAX_FACES};
use super::surface::{OPEN, Surface};
use crate::bounds::Extent;
use crate::{Aabb, Error};

/// Which sides of an occluder's triangles hide things.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sides {
    /// The side from which the corners run anticlockwise, in right-handed coordinates.
    #[default]
    Front,
    /// Both.
    Both,
}

/// The shape of an occluder. Clones share their data.
///
/// Any triangles will do. Boxes, and other convex solids or polygons of up to 16 faces, are
/// recognised and drawn several times faster.
#[derive(Clone)]
pub struct OccluderMesh {
    pieces: Arc<[Piece]>,
    bounds: Aabb,
}

/// A connected part of a mesh.
pub(super) struct Piece {
    pub surface: Surface,
    pub convex: Option<Convex>,
}

impl fmt::Debug for OccluderMesh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OccluderMesh").field("bounds", &self.bounds).finish_non_exhaustive()
    }
}

impl OccluderMesh {
    /// Prepares a list of triangles, three indices each. Vertices at the same position are joined,
    /// so a mesh that is split for its normals or texture coordinates has no seams.
    ///
    /// # Errors
    /// If a position is not finite, an index is out of range or the last triangle is incomplete.
    pub fn new(positions: &[Vec3], indices: &[u32], sides: Sides) -> Result<Self, Error> {
        let (triangles, []) = indices.as_chunks::<3>() else {
            return Err(Error::IncompleteTriangle { indices: indices.len() });
        };
        if let Some(&index) = indices.iter().find(|&&index| index as usize >= positions.len()) {
            return Err(Error::Index { index, vertices: positions.len() });
        }
        if !positions.iter().all(|position| position.is_finite()) {
            return Err(Error::NotFinite);
        }
        let welded = weld(positions);
        let triangles: Vec<_> = triangles
            .iter()
            .map(|corners| corners.map(|index| welded[index as usize]))
            .filter(|[a, b, c]| a != b && b != c && c != a)
            .collect();
        let corners = triangles.as_flattened().iter().map(|&index| positions[index as usize]);
        let bounds = Aabb::from_points(corners);
        let bounds = if triangles.is_empty() { Aabb::default() } else { bounds };
        let piece = |surface| Piece { convex: as_convex(&surface), surface };
        let pieces = split(positions, &triangles, sides).into_iter().map(piece).collect();
        Ok(Self { pieces, bounds })
    }

    /// A solid box.
    ///
    /// # Errors
    /// If it is not finite or is inverted.
    pub fn cuboid(bounds: Aabb) -> Result<Self, Error> {
        Extent::from(bounds).checked()?;
        let corners: [Vec3; 8] = std::array::from_fn(|bits| {
            Vec3::select(
                BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0),
                bounds.max,
                bounds.min,
            )
        });
        let faces =
            [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        let indices = faces.map(|[a, b, c, d]| [a, b, c, a, c, d]);
        Self::new(&corners, indices.as_flattened(), Sides::Front)
    }

    /// The box around its triangles.
    pub fn bounds(&self) -> Aabb {
        self.bounds
    }

    pub(super) fn pieces(&self) -> &[Piece] {
        &self.pieces
    }
}

/// For each vertex, the one that stands for all at its position.
fn weld(positions: &[Vec3]) -> Vec<u32> {
    let key = |(position, index): (&Vec3, u32)| {
        // Adding zero turns -0.0 into 0.0.
        let bits = (position + 0.0).to_array().map(f32::to_bits);
        bits.into_iter().chain([index]).fold(0, |key: u128, word| key << 32 | u128::from(word))
    };
    let mut keys: Vec<_> = positions.iter().zip(0..=u32::MAX).map(key).collect();
    keys.sort_unstable();
    let mut welded = vec![0; keys.len()];
    for same in keys.chunk_by(|a, b| a >> 32 == b >> 32) {
        same.iter().for_each(|&key| welded[key as u32 as usize] = same[0] as u32);
    }
    welded
}

/// Pairs each edge with one that runs the other way between the same vertices, if there is any.
fn find_neighbors(triangles: &[[u32; 3]]) -> Vec<[u32; 3]> {
    // An edge's lower and higher vertex, and its place among the corners, by which way it runs.
    let mut edges = [(); 2].map(|()| Vec::with_capacity(triangles.len() * 3 / 2));
    for (first, &[a, b, c]) in (0_usize..).step_by(3).zip(triangles) {
        for (place, (from, to)) in (first..).zip([(a, b), (b, c), (c, a)]) {
            let ends = u64::from(from.min(to)) << 32 | u64::from(from.max(to));
            edges[usize::from(from > to)].push((ends, place));
        }
    }
    edges.iter_mut().for_each(|edges| edges.sort_by_key(|&(ends, _)| ends));
    let [rising, falling] = edges;
    let mut falling = falling.into_iter().peekable();
    let mut neighbors = vec![[OPEN; 3]; triangles.len()];
    for (ends, place) in rising {
        while falling.next_if(|other| other.0 < ends).is_some() {}
        if let Some((_, other)) = falling.next_if(|other| other.0 == ends) {
            let places: &mut [u32] = neighbors.as_flattened_mut();
            (places[place], places[other]) = ((other / 3) as u32, (place / 3) as u32);
        }
    }
    neighbors
}

/// The connected surfaces among some triangles.
fn split(positions: &[Vec3], triangles: &[[u32; 3]], sides: Sides) -> Vec<Surface> {
    let neighbors = find_neighbors(triangles);
    // The latest surface that each vertex is in, and its number there.
    let mut vertex_numbers = vec![(usize::MAX, 0); positions.len()];
    // Each triangle's number within its surface.
    let mut numbers = vec![OPEN; triangles.len()];
    let mut surfaces = Vec::new();
    for seed in 0..triangles.len() {
        if numbers[seed] != OPEN {
            continue;
        }
        let mut surface = Surface { vertices: vec![], triangles: vec![], neighbors: vec![], sides };
        let mut members = vec![seed];
        numbers[seed] = 0;
        while let Some(&triangle) = members.get(surface.triangles.len()) {
            surface.triangles.push(triangles[triangle].map(|vertex| {
                let number = &mut vertex_numbers[vertex as usize];
                if number.0 != seed {
                    *number = (seed, surface.vertices.len() as u32);
                    surface.vertices.push(positions[vertex as usize]);
                }
                number.1
            }));
            surface.neighbors.push(neighbors[triangle].map(|neighbor| {
                let Some(number) = numbers.get_mut(neighbor as usize) else { return OPEN };
                if *number == OPEN {
                    *number = members.len() as u32;
                    members.push(neighbor as usize);
                }
                *number
            }));
        }
        surfaces.push(surface);
    }
    surfaces
}

/// The surface as a convex solid or polygon, if it is one with few enough faces and edges.
fn as_convex(surface: &Surface) -> Option<Convex> {
    const MAX_EDGES: usize = 64;
    let corners =
        |triangle: usize| surface.triangles[triangle].map(|v| surface.vertices[v as usize]);
    let radius = surface.vertices.iter().map(|v| v.abs().max_element()).fold(0.0, f32::max);
    // About the error that drawing allows for in any case.
    let tolerance = f64::from(radius * 2.0 * f32::EPSILON);
    let height =
        |normal: DVec3, origin: Vec3, point: Vec3| normal.dot(point.as_dvec3() - origin.as_dvec3());
    let all_behind = |normal: DVec3, origin: Vec3| {
        surface.vertices.iter().all(|&vertex| height(normal, origin, vertex) <= tolerance)
    };

    let mut faces: Vec<([Vec3; 3], DVec3)> = Vec::new();
    let mut face_of = Vec::new();
    for triangle in (0..surface.triangles.len()).map(corners) {
        let [a, b, c] = triangle.map(|corner| corner.as_dvec3());
        let normal = (b - a).cross(c - a).try_normalize()?;
        let coplanar = faces.iter().position(|&(face, face_normal)| {
            let in_plane = |&corner| height(face_normal, face[0], corner).abs() <= tolerance;
            face_normal.dot(normal) > 0.0 && triangle.iter().all(in_plane)
        });
        face_of.push(coplanar.unwrap_or(faces.len()));
        if coplanar.is_none() {
            if faces.len() == MAX_FACES || !all_behind(normal, triangle[0]) {
                return None;
            }
            faces.push((triangle, normal));
        }
    }

    let is_polygon = faces.len() == 1;
    let has_back = is_polygon && surface.sides == Sides::Both;
    let mut edges = Vec::new();
    for (triangle, neighbors) in surface.neighbors.iter().enumerate() {
        for (edge, &neighbor) in neighbors.iter().enumerate() {
            let (start, end) = (corners(triangle)[edge], corners(triangle)[(edge + 1) % 3]);
            let (face, neighbor) = (face_of[triangle], face_of.get(neighbor as usize).copied());
            if neighbor.is_some_and(|neighbor| neighbor <= face) {
                continue;
            }
            // Within its face's plane too, nothing may lie outside an edge.
            let outward = (end - start).as_dvec3().cross(faces[face].1).try_normalize()?;
            let is_flat = is_polygon
                || neighbor.is_some_and(|other| faces[other].1.dot(faces[face].1) < -0.999_999);
            if edges.len() == MAX_EDGES
                || if is_flat { !all_behind(outward, start) } else { neighbor.is_none() }
            {
                return None;
            }
            edges.push(Edge { start, end, face, neighbor: neighbor.or(has_back.then_some(1)) });
        }
    }
    let mut faces: Vec<_> = faces.into_iter().map(|(triangle, _)| triangle).collect();
    if has_back {
        faces.push([faces[0][0], faces[0][2], faces[0][1]]);
    }
    let hollow = !is_polygon && surface.sides == Sides::Both;
    (!edges.is_empty()).then(|| Convex::new(&faces, &edges, hollow))
}
