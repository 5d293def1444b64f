//! Meshes in memory.

use glam::{Vec2, Vec3, Vec4};

use crate::Result;
use crate::error::ensure;

/// The largest coordinate of a vertex or a transform. Products of a few such numbers stay finite.
pub(crate) const MAX_COORDINATE: f32 = 1e12;

/// Triangles, anticlockwise from the front. Every attribute but the positions may be empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MeshData {
    /// One for each vertex.
    pub positions: Vec<Vec3>,
    /// Three for each triangle.
    pub indices: Vec<u32>,
    /// Without them the mesh is flat-shaded.
    pub normals: Vec<Vec3>,
    /// With the bitangent's sign in `w`. Without them, normal maps use a frame derived from the UVs.
    pub tangents: Vec<Vec4>,
    /// Two sets of texture coordinates, with V running down.
    pub uvs: [Vec<Vec2>; 2],
    /// Linear colours from 0 to 1, which multiply the base colour.
    pub colors: Vec<Vec4>,
    /// The four joints that move each vertex.
    pub joints: Vec<[u16; 4]>,
    /// Their weights, which need not sum to 1.
    pub weights: Vec<Vec4>,
    /// Shapes that can be mixed in.
    pub morph_targets: Vec<MorphTarget>,
}

/// Changes to each vertex. Any of the three may be empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MorphTarget {
    /// Of position.
    pub positions: Vec<Vec3>,
    /// Of the normal.
    pub normals: Vec<Vec3>,
    /// Of the tangent.
    pub tangents: Vec<Vec3>,
}

impl MeshData {
    pub(crate) fn check(&self) -> Result<()> {
        let (vertices, indices) = (self.positions.len(), self.indices.len());
        ensure!(
            indices > 0 && indices % 3 == 0,
            "a mesh has {indices} indices, not three for each triangle"
        );
        let highest = self.indices.iter().max().map_or(0, |&index| index as usize);
        ensure!(highest < vertices, "vertex index {highest} is out of range: there are {vertices}");
        ensure!(self.joints.len() == self.weights.len(), "a mesh needs a weight for each joint");

        let numbers: fn(&[Vec3]) -> &[f32] = bytemuck::cast_slice;
        let attributes = [
            ("positions", 3, numbers(&self.positions)),
            ("normals", 3, numbers(&self.normals)),
            ("tangents", 4, bytemuck::cast_slice(&self.tangents)),
            ("UVs", 2, bytemuck::cast_slice(&self.uvs[0])),
            ("UVs", 2, bytemuck::cast_slice(&self.uvs[1])),
            ("colours", 4, bytemuck::cast_slice(&self.colors)),
            ("weights", 4, bytemuck::cast_slice(&self.weights)),
        ];
        let deltas = self
            .morph_targets
            .iter()
            .flat_map(|target| [&target.positions, &target.normals, &target.tangents]);
        for (name, width, values) in
            attributes.into_iter().chain(deltas.map(|d| ("morph deltas", 3, numbers(d))))
        {
            let count = values.len() / width;
            ensure!(
                count == 0 || count == vertices,
                "a mesh has {vertices} vertices but {count} {name}"
            );
            let sound =
                values.iter().fold(true, |sound, value| sound & (value.abs() <= MAX_COORDINATE));
            ensure!(sound, "a mesh's {name} hold a NaN, or a number beyond {MAX_COORDINATE:e}");
        }
        Ok(())
    }

    /// A copy in which each triangle has its own vertices, with its own normal. The mesh is checked.
    pub(super) fn flat_shaded(&self) -> Self {
        fn spread<T: Copy>(values: &[T], indices: &[u32]) -> Vec<T> {
            indices.iter().map_while(|&index| values.get(index as usize).copied()).collect()
        }
        let normals = |positions: &[Vec3]| -> Vec<Vec3> {
            let triangles = positions.as_chunks().0.iter();
            triangles
                .flat_map(|&[a, b, c]| [(b - a).cross(c - a).normalize_or(Vec3::Y); 3])
                .collect()
        };
        let positions = spread(&self.positions, &self.indices);
        let rest = normals(&positions);
        let morph = |target: &MorphTarget| {
            let deltas = spread(&target.positions, &self.indices);
            let moved: Vec<Vec3> =
                positions.iter().zip(&deltas).map(|(from, by)| from + by).collect();
            let turns = normals(&moved).iter().zip(&rest).map(|(to, from)| to - from).collect();
            MorphTarget { positions: deltas, normals: turns, tangents: Vec::new() }
        };
        Self {
            indices: (0..self.indices.len() as u32).collect(),
            tangents: Vec::new(),
            uvs: self.uvs.each_ref().map(|uvs| spread(uvs, &self.indices)),
            colors: spread(&self.colors, &self.indices),
            joints: spread(&self.joints, &self.indices),
            weights: spread(&self.weights, &self.indices),
            morph_targets: self.morph_targets.iter().map(morph).collect(),
            normals: rest,
            positions,
        }
    }

    pub(crate) fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> {
        let corners = self.indices.as_chunks().0.iter();
        corners.map(|corners| corners.map(|index| self.positions[index as usize]))
    }
}

pub(crate) fn triangle_area([a, b, c]: [Vec3; 3]) -> f32 {
    0.5 * (b - a).cross(c - a).length()
}
