//! Levels of detail, by meshoptimizer's algorithms. All levels share the mesh's vertices.

use hashbrown::HashMap;
use optimesh::simplifier::{self, Attributes, SimplifyTarget, VertexData};
use optimesh::spatialorder::spatial_sort_triangles;
use optimesh::vcacheoptimizer::optimize_vertex_cache;

use super::mesh::Level;
use super::parallel::map_each;
use crate::MeshData;

const MAX_LEVELS: usize = 8;
/// Below this many indices a draw costs more than its triangles.
const MIN_INDICES: usize = 3 * 24;
/// How much a change of normal, UV and colour counts, beside a move by the mesh's size.
const ATTRIBUTE_WEIGHT: f32 = 0.1;
/// A large mesh is worked on in patches, which fit in the cache and can go to different threads.
const PATCH_INDICES: usize = 3 << 14;

/// The mesh's indices and ever coarser copies, each half the last and ordered for the vertex cache.
pub(super) fn levels(data: &MeshData) -> (Vec<u32>, Vec<Level>) {
    let positions = bytemuck::cast_slice(&data.positions);
    let extent = simplifier::simplify_scale(positions, data.positions.len(), 12);
    // What a deformed mesh can lose depends on its pose.
    let most = if data.joints.is_empty() && data.morph_targets.is_empty() { MAX_LEVELS } else { 1 };
    let mut finer = data.indices.clone();
    if finer.len() > PATCH_INDICES {
        spatial_sort_triangles(&mut finer, &data.indices, positions, data.positions.len(), 12);
    }

    let (mut indices, mut levels, mut error) = (Vec::new(), Vec::new(), 0.0);
    loop {
        let goes_on = levels.len() + 1 < most && finer.len() >= 2 * MIN_INDICES;
        let patches: Vec<_> = finer.chunks(PATCH_INDICES).collect();
        let patches = map_each(&patches, |indices| {
            let patch = Patch::new(indices);
            (patch.ordered(), if goes_on { patch.halved(data, extent) } else { (Vec::new(), 0.0) })
        });
        let (start, mut coarser, mut worst) = (indices.len() as u32, Vec::new(), 0.0f32);
        for (ordered, (halved, error)) in patches {
            indices.extend(ordered);
            coarser.extend(halved);
            worst = worst.max(error);
        }
        levels.push(Level { indices: start..indices.len() as u32, error });
        if coarser.is_empty() || coarser.len() > finer.len() * 3 / 4 {
            return (indices, levels);
        }
        (finer, error) = (coarser, error + worst);
    }
}

/// Some triangles, with their vertices numbered afresh.
struct Patch {
    /// The mesh's number for each.
    vertices: Vec<u32>,
    indices: Vec<u32>,
}

impl Patch {
    fn new(indices: &[u32]) -> Self {
        let (mut vertices, mut numbers) = (Vec::new(), HashMap::with_capacity(indices.len() / 4));
        let number = |&vertex: &u32| {
            *numbers.entry(vertex).or_insert_with(|| {
                vertices.push(vertex);
                vertices.len() as u32 - 1
            })
        };
        Self { indices: indices.iter().map(number).collect(), vertices }
    }

    fn in_mesh(&self, mut indices: Vec<u32>) -> Vec<u32> {
        indices.iter_mut().for_each(|index| *index = self.vertices[*index as usize]);
        indices
    }

    fn ordered(&self) -> Vec<u32> {
        let mut ordered = vec![0; self.indices.len()];
        optimize_vertex_cache(&mut ordered, &self.indices, self.vertices.len());
        self.in_mesh(ordered)
    }

    /// About half the triangles, and how far they stray. `extent` is the whole mesh's.
    fn halved(&self, data: &MeshData, extent: f32) -> (Vec<u32>, f32) {
        let vertex = |&vertex: &u32| {
            let (position, normal) =
                (data.positions[vertex as usize], data.normals[vertex as usize]);
            let uv = data.uvs[0].get(vertex as usize).copied().unwrap_or_default();
            let color = data.colors.get(vertex as usize).copied().unwrap_or_default();
            let attributes =
                [normal.x, normal.y, normal.z, uv.x, uv.y, color.x, color.y, color.z, color.w];
            (position.to_array(), attributes)
        };
        let (positions, values): (Vec<_>, Vec<_>) = self.vertices.iter().map(vertex).unzip();
        let vertices =
            VertexData { positions: positions.as_flattened(), count: positions.len(), stride: 12 };

        // The simplifier weighs attributes against the size of what it is given.
        let own_extent = simplifier::simplify_scale(vertices.positions, vertices.count, 12);
        let weights = [ATTRIBUTE_WEIGHT * (extent / own_extent).min(1e3); 9];
        let count = if data.colors.is_empty() { 5 } else { weights.len() };
        let attributes = Attributes {
            data: values.as_flattened(),
            stride: size_of_val(&weights),
            weights: &weights[..count],
            count,
        };
        // Borders stay, or gaps would open between patches, and between the meshes of one model.
        let options = simplifier::SIMPLIFY_LOCK_BORDER | simplifier::SIMPLIFY_ERROR_ABSOLUTE;
        let target = SimplifyTarget {
            target_index_count: self.indices.len() / 2,
            target_error: f32::MAX,
            options,
        };
        let mut coarser = vec![0; self.indices.len()];
        let (length, error) = simplifier::simplify_with_attributes(
            &mut coarser,
            &self.indices,
            &vertices,
            &attributes,
            None,
            &target,
        );
        coarser.truncate(length);
        (self.in_mesh(coarser), error)
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    #[test]
    fn every_level_of_a_mesh_of_several_patches_is_closed_and_near_the_surface() {
        let data = MeshData::torus(3.0, 1.0, 200, 100);
        assert!(data.indices.len() > 2 * PATCH_INDICES);
        let (indices, levels) = levels(&data);
        assert_eq!((levels.len(), levels[0].indices.len()), (MAX_LEVELS, data.indices.len()));
        for Level { indices: range, error } in levels {
            let mut unmatched = HashMap::<_, i32>::new();
            for corners in indices[range.start as usize..range.end as usize].as_chunks::<3>().0 {
                let corners = corners.map(|index| data.positions[index as usize]);
                let center = corners.iter().sum::<Vec3>() / 3.0;
                let stray = (center.with_y(0.0).length() - 3.0).hypot(center.y) - 1.0;
                assert!(stray.abs() < 2.0 * error + 0.002, "{stray} is past {error}");
                let [a, b, c] = corners.map(|corner| (corner * 997.0).round().as_ivec3());
                for [from, to] in [[a, b], [b, c], [c, a]] {
                    *unmatched.entry([from, to]).or_default() += 1;
                    *unmatched.entry([to, from]).or_default() -= 1;
                }
            }
            assert!(unmatched.values().all(|&count| count == 0));
        }
    }
}
