//! Levels of detail, by meshoptimizer's algorithms. All levels share the mesh's vertices.

use optimesh::simplifier::{self, Attributes, SimplifyTarget, VertexData};
use optimesh::vcacheoptimizer::optimize_vertex_cache;

use super::mesh::Level;
use crate::MeshData;

const MAX_LEVELS: usize = 8;
/// Below this many indices a draw costs more than its triangles.
const MIN_INDICES: usize = 3 * 24;
/// How much a change of normal, UV and colour counts, beside a move by the mesh's size.
const WEIGHTS: [f32; 9] = [0.1; 9];

/// The mesh's indices and ever coarser copies, each half the last and ordered for the vertex cache.
pub(super) fn levels(data: &MeshData) -> (Vec<u32>, Vec<Level>) {
    let (count, mut indices, mut levels) = (data.positions.len(), Vec::new(), Vec::new());
    let mut append = |source: &[u32], error: f32| {
        let start = indices.len();
        indices.resize(start + source.len(), 0);
        optimize_vertex_cache(&mut indices[start..], source, count);
        levels.push(Level { indices: start as u32..indices.len() as u32, error });
    };
    append(&data.indices, 0.0);
    // What a deformed mesh can lose depends on its pose.
    if !data.joints.is_empty() || !data.morph_targets.is_empty() {
        return (indices, levels);
    }

    let attribute = |vertex: usize| {
        let normal = data.normals[vertex];
        let uv = data.uvs[0].get(vertex).copied().unwrap_or_default();
        let color = data.colors.get(vertex).copied().unwrap_or_default();
        [normal.x, normal.y, normal.z, uv.x, uv.y, color.x, color.y, color.z, color.w]
    };
    let values: Vec<f32> = (0..count).flat_map(attribute).collect();
    let used = if data.colors.is_empty() { 5 } else { WEIGHTS.len() };
    let attributes = Attributes {
        data: &values,
        stride: size_of_val(&WEIGHTS),
        weights: &WEIGHTS[..used],
        count: used,
    };
    let vertices =
        VertexData { positions: bytemuck::cast_slice(&data.positions), count, stride: 12 };
    // Borders stay, or gaps would open between the meshes of one model.
    let options = simplifier::SIMPLIFY_LOCK_BORDER | simplifier::SIMPLIFY_ERROR_ABSOLUTE;

    let (mut finer, mut total_error) = (data.indices.clone(), 0.0);
    for _ in 1..MAX_LEVELS {
        if finer.len() < 2 * MIN_INDICES {
            break;
        }
        let target =
            SimplifyTarget { target_index_count: finer.len() / 2, target_error: f32::MAX, options };
        let mut coarser = vec![0; finer.len()];
        let (length, error) = simplifier::simplify_with_attributes(
            &mut coarser,
            &finer,
            &vertices,
            &attributes,
            None,
            &target,
        );
        if length == 0 || length > finer.len() * 3 / 4 {
            break;
        }
        coarser.truncate(length);
        (finer, total_error) = (coarser, total_error + error);
        append(&finer, total_error);
    }
    (indices, levels)
}
