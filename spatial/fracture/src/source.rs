//! The mesh that is to be broken: checked, welded, and moved to the origin in double precision.

use std::collections::HashMap;

use glam::{DVec2, DVec3};

use crate::mass::Moments;
use crate::solid::{Edge, Face, Solid, bounds};
use crate::{Error, Mesh};

pub(crate) struct Source<'a> {
    pub(crate) mesh: &'a Mesh,
    /// The middle of the mesh's bounds, from which all points here count.
    pub(crate) origin: DVec3,
    pub(crate) half_size: DVec3,
    pub(crate) solid: Solid,
    pub(crate) moments: Moments,
}

impl<'a> Source<'a> {
    pub(crate) fn new(mesh: &'a Mesh) -> Result<Self, Error> {
        check_lists(mesh)?;
        let [min, max] = bounds(mesh.triangles().flatten().map(|corner| corner.as_dvec3()));
        let (solid, moments) = Default::default();
        let (origin, half_size) = (0.5 * (min + max), 0.5 * (max - min));
        let mut source = Self { mesh, origin, half_size, solid, moments };
        source.join_triangles()?;

        let mut area = 0.0;
        for triangle in 0..source.triangle_count() {
            let corners @ [a, b, c] = source.corners(triangle);
            source.moments.add(corners);
            area += 0.5 * (b - a).cross(c - a).length();
        }
        // A sheet with two sides has some volume left over from the rounding of its corners.
        let (volume, rounding) = (source.moments.volume(), 1e-7 * half_size.max_element() * area);
        match volume {
            _ if volume > rounding => Ok(source),
            _ if volume < -rounding => Err(Error::InsideOut),
            _ => Err(Error::NoVolume),
        }
    }

    /// Pairs each side of a triangle with one that runs the other way.
    fn join_triangles(&mut self) -> Result<(), Error> {
        let (mut places, Solid { points, edges }) = (HashMap::new(), &mut self.solid);
        let Mesh { positions, indices, .. } = self.mesh;
        let mut welded = vec![None; positions.len()];
        let mut weld = |vertex: u32| {
            *welded[vertex as usize].get_or_insert_with(|| {
                let corner = positions[vertex as usize];
                // Adding 0 makes -0 and 0 one key.
                *places.entry((corner + 0.0).to_array().map(f32::to_bits)).or_insert_with(|| {
                    points.push(corner.as_dvec3() - self.origin);
                    points.len() as u32 - 1
                })
            })
        };
        let mut sides = Vec::with_capacity(indices.len());
        for (&[a, b, c], triangle) in indices.as_chunks().0.iter().zip(0..) {
            let [a, b, c] = [weld(a), weld(b), weld(c)];
            if a != b && b != c && c != a {
                for (from, to) in [(a, b), (b, c), (c, a)] {
                    sides.push((
                        [from.min(to), from.max(to)],
                        from > to,
                        Face::of_triangle(triangle),
                    ));
                }
            }
        }
        sides.sort_by_key(|&([low, high], backward, _)| {
            u64::from(low) << 33 | u64::from(high) << 1 | u64::from(backward)
        });
        for sides in sides.chunk_by(|a, b| a.0 == b.0) {
            let (forward, backward) = sides.split_at(sides.partition_point(|side| !side.1));
            let ends @ [from, to] = sides[0].0;
            if forward.len() != backward.len() {
                let [from, to] = ends.map(|end| (points[end as usize] + self.origin).as_vec3());
                return Err(Error::Open { from, to });
            }
            let pairs = forward.iter().zip(backward);
            edges.extend(pairs.map(|(left, right)| Edge {
                from,
                to,
                left: left.2,
                right: right.2,
            }));
        }
        Ok(())
    }

    pub(crate) fn triangle_count(&self) -> usize {
        self.mesh.indices.len() / 3
    }

    pub(crate) fn vertices(&self, triangle: usize) -> [usize; 3] {
        let [a, b, c] = self.mesh.indices.as_chunks().0[triangle];
        [a as usize, b as usize, c as usize]
    }

    #[inline]
    pub(crate) fn corners(&self, triangle: usize) -> [DVec3; 3] {
        let [a, b, c] = self.vertices(triangle);
        let corner = |vertex: usize| self.mesh.positions[vertex].as_dvec3() - self.origin;
        [corner(a), corner(b), corner(c)]
    }
}

fn check_lists(mesh: &Mesh) -> Result<(), Error> {
    let (vertices, triangles) = (mesh.positions.len(), mesh.indices.len().div_ceil(3));
    let lists = [
        ("indices", mesh.indices.len(), 3 * triangles),
        ("normals", mesh.normals.len(), vertices),
        ("uvs", mesh.uvs.len(), vertices),
        ("materials", mesh.materials.len(), triangles),
    ];
    if let Some((list, found, expected)) = lists.into_iter().find(|it| it.1 != 0 && it.1 != it.2) {
        return Err(Error::Length { list, found, expected });
    }
    for &index in &mesh.indices {
        let position =
            mesh.positions.get(index as usize).ok_or(Error::Index { index, vertices })?;
        if !position.is_finite() {
            return Err(Error::NotFinite(index as usize));
        }
    }
    if triangles == 0 { Err(Error::NoVolume) } else { Ok(()) }
}

/// 1 if a ray from `point` along Z leaves a solid by this triangle, -1 if it enters, or else 0.
pub(crate) fn crossing(point: DVec3, corners: [DVec3; 3]) -> i32 {
    let [a, b, c] = corners.map(|corner| corner - point);
    let weights = DVec3::from([(b, c), (c, a), (a, b)].map(|(p, q)| p.x * q.y - p.y * q.x));
    let height = weights.dot(DVec3::new(a.z, b.z, c.z));
    i32::from(weights.min_element() > 0.0 && height > 0.0)
        - i32::from(weights.max_element() < 0.0 && height < 0.0)
}

/// Tells whether a point is inside the mesh, from the triangles in its column of a grid.
pub(crate) struct Interior<'a> {
    source: &'a Source<'a>,
    side: usize,
    columns: Vec<Vec<u32>>,
}

impl<'a> Interior<'a> {
    pub(crate) fn new(source: &'a Source<'a>) -> Self {
        // Coarse enough that long thin triangles cannot fill memory.
        let side = (source.triangle_count().isqrt() / 2).clamp(1, 48);
        let mut interior = Self { source, side, columns: vec![Vec::new(); side * side] };
        for triangle in 0..source.triangle_count() {
            let [[x0, y0], [x1, y1]] =
                bounds(source.corners(triangle)).map(|it| interior.column(it));
            for y in y0..=y1 {
                (x0..=x1).for_each(|x| interior.columns[y * side + x].push(triangle as u32));
            }
        }
        interior
    }

    fn column(&self, point: DVec3) -> [usize; 2] {
        let share: DVec2 = 0.5 * (point / self.source.half_size + 1.0).truncate();
        share.to_array().map(|share| ((share * self.side as f64) as usize).min(self.side - 1))
    }

    pub(crate) fn contains(&self, point: DVec3) -> bool {
        let [x, y] = self.column(point);
        let triangles = self.columns[y * self.side + x].iter();
        triangles.map(|&it| crossing(point, self.source.corners(it as usize))).sum::<i32>() > 0
    }
}
