//! Levels of detail, by meshoptimizer. All levels share the mesh's vertices.

use meshopt::{SimplifyOptions, VertexDataAdapter};

use super::mesh::Level;
use crate::MeshData;

const MAX_LEVELS: usize = 8;
/// Below this many indices a draw costs more than its triangles.
const MIN_INDICES: usize = 3 * 24;
/// How much a change of normal, UV and colour counts, beside a move by the mesh's size.
const WEIGHTS: [f32; 9] = [0.1; 9];

/// Orders `indices` for the vertex cache, and appends ever coarser copies, each half the last.
pub(super) fn simplify(data: &MeshData, indices: &mut Vec<u32>, levels: &mut Vec<Level>) {
    let vertices = data.positions.len();
    meshopt::optimize_vertex_cache_in_place(indices, vertices);
    // What a deformed mesh can lose depends on its pose.
    if indices.len() < 2 * MIN_INDICES || !data.joints.is_empty() || !data.morph_targets.is_empty()
    {
        return;
    }
    let Ok(positions) = VertexDataAdapter::new(bytemuck::cast_slice(&data.positions), 12, 0) else {
        return;
    };
    let attributes: Vec<f32> = (0..vertices)
        .flat_map(|vertex| {
            let normal = data.normals[vertex];
            let uv = data.uvs[0].get(vertex).copied().unwrap_or_default();
            let color = data.colors.get(vertex).copied().unwrap_or_default();
            [normal.x, normal.y, normal.z, uv.x, uv.y, color.x, color.y, color.z, color.w]
        })
        .collect();
    // Borders stay, or gaps would open between the meshes of one model.
    let options = SimplifyOptions::LockBorder | SimplifyOptions::ErrorAbsolute;
    let (locks, mut last) = (vec![false; vertices], levels[0].clone());
    while levels.len() < MAX_LEVELS && last.indices.len() >= 2 * MIN_INDICES {
        let source = &indices[last.indices.start as usize..];
        let mut error = 0.0;
        let mut coarser = meshopt::simplify_with_attributes_and_locks(
            source,
            &positions,
            &attributes,
            &WEIGHTS,
            size_of_val(&WEIGHTS),
            &locks,
            source.len() / 2,
            f32::MAX,
            options,
            Some(&mut error),
        );
        if coarser.is_empty() || coarser.len() > source.len() * 3 / 4 {
            return;
        }
        meshopt::optimize_vertex_cache_in_place(&mut coarser, vertices);
        let start = indices.len() as u32;
        indices.append(&mut coarser);
        last = Level { indices: start..indices.len() as u32, error: last.error + error };
        levels.push(last.clone());
    }
}
