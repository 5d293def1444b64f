//! Meshes, as they go in and come out.

use glam::{DVec2, Vec2, Vec3};

use crate::polygon::Triangulator;
use crate::source::Source;
use crate::{Error, MassProperties};

/// Triangles, anticlockwise from outside. Vertices with the same position count as one, so a mesh
/// may have hard edges and seams and still be closed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// One for each vertex.
    pub positions: Vec<Vec3>,
    /// Three for each triangle.
    pub indices: Vec<u32>,
    /// One for each vertex; without them the mesh is flat-shaded.
    pub normals: Vec<Vec3>,
    /// One for each vertex; without them, faces get their own coordinates in metres.
    pub uvs: Vec<Vec2>,
    /// One for each triangle; without them every triangle has material 0.
    pub materials: Vec<u32>,
}

impl Mesh {
    /// A box around the origin.
    pub fn cuboid(size: Vec3) -> Self {
        let corners = [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]];
        Self::prism(&corners.map(|corner| Vec2::from(corner) * size.truncate()), size.z)
    }

    /// An outline in the XY plane, drawn out from `-depth / 2` to `depth / 2` along Z. It may be
    /// concave and may run either way round, but must not cross itself.
    pub fn prism(outline: &[Vec2], depth: f32) -> Self {
        let mut flat: Vec<DVec2> = outline.iter().map(|point| point.as_dvec2()).collect();
        let count = flat.len() as u32;
        let next = |index: u32| (index + 1) % count;
        let turns =
            (0..count).map(|index| flat[index as usize].perp_dot(flat[next(index) as usize]));
        if turns.sum::<f64>() < 0.0 {
            flat.reverse();
        }
        let mut triangles = Vec::new();
        let edges = &mut (0..count).map(|index| [index, next(index)]).collect::<Vec<_>>();
        Triangulator::default().fill(
            edges,
            |index| flat[index as usize],
            &mut triangles,
            &mut vec![],
        );

        let back = triangles.iter().flat_map(|&[a, b, c]| [a + count, c + count, b + count]);
        let side = |a| [a, a + count, next(a) + count, a, next(a) + count, next(a)];
        let front = triangles.iter().flatten().copied();
        let at = |z: f32| flat.iter().map(move |point| point.as_vec2().extend(z));
        Self {
            positions: at(0.5 * depth).chain(at(-0.5 * depth)).collect(),
            indices: front.chain(back).chain((0..count).flat_map(side)).collect(),
            ..Self::default()
        }
    }

    /// The corners of each triangle, leaving out any with an index that names no vertex.
    pub fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> {
        let corner = |index: u32| self.positions.get(index as usize).copied();
        let triangles = self.indices.as_chunks().0.iter();
        triangles.filter_map(move |&[a, b, c]| Some([corner(a)?, corner(b)?, corner(c)?]))
    }

    /// The indices of the triangles that have this material, for a draw call of their own.
    pub fn indices_of(&self, material: u32) -> Vec<u32> {
        let materials = self.materials.iter().chain(std::iter::repeat(&0));
        let triangles = self.indices.chunks_exact(3).zip(materials);
        triangles
            .filter(|(_, it)| **it == material)
            .flat_map(|(corners, _)| corners)
            .copied()
            .collect()
    }

    /// Checks that the mesh is closed, and weighs it. `density` is in kg/m³.
    pub fn mass_properties(&self, density: f32) -> Result<MassProperties, Error> {
        let source = Source::new(self)?;
        Ok(source.moments.properties(density, source.origin))
    }
}
