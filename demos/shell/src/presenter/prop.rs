//! Meshes from a prop's parts.

use std::collections::BTreeMap;

use anyhow::Result;
use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles};
use jogak_engine::jogak_spatial::Aabb;
use jogak_engine::{AssetPath, Part, Prop, Shape};
use jogak_render_vk::{Gpu, Material, Mesh, MeshData};

use super::library::Piece;

/// The mesh of a path such as `:box`.
pub(super) fn built_in(path: &str) -> Option<MeshData> {
    Some(match path {
        ":box" => unit(Shape::Box),
        ":sphere" => unit(Shape::Sphere),
        ":cylinder" => unit(Shape::Cylinder),
        ":cone" => unit(Shape::Cone),
        ":plane" => MeshData::plane(Vec2::ONE, glam::UVec2::ONE),
        _ => return None,
    })
}

/// A shape that is a metre across.
fn unit(shape: Shape) -> MeshData {
    match shape {
        Shape::Box => MeshData::cuboid(Vec3::ONE),
        Shape::Sphere => MeshData::sphere(0.5, 24, 12),
        Shape::Cylinder => MeshData::cylinder(0.5, 1.0, 24),
        Shape::Cone => MeshData::cone(0.5, 1.0, 24),
    }
}

/// One piece for each surface.
pub(super) fn pieces(gpu: &Gpu, prop: &Prop, plain: &Material) -> Result<Vec<(AssetPath, Piece)>> {
    let mut merged = BTreeMap::<_, (MeshData, Vec<_>)>::new();
    for part in prop.parts.iter().filter(|part| !part.surface.is_empty()) {
        let ((data, boxes), shape) = (merged.entry(part.surface.clone()).or_default(), sized(part));
        for placement in part.placements() {
            append(data, &shape, placement, part.color);
            boxes.push((placement, Aabb::from_center(Vec3::ZERO, part.size() / 2.0)));
        }
    }
    let piece = |(surface, (data, boxes)): (_, (_, Vec<_>))| {
        Ok((surface, Piece { boxes: boxes.into(), ..Piece::new(Mesh::new(gpu, &data)?, plain) }))
    };
    merged.into_iter().map(piece).collect()
}

fn sized(part: &Part) -> MeshData {
    let size = part.size().max(Vec3::splat(1e-4));
    if part.shape == Shape::Box && part.round > 0.0 {
        return rounded_box(size / 2.0, part.round.min(size.min_element() / 2.0));
    }
    let mut data = unit(part.shape);
    data.positions.iter_mut().for_each(|position| *position *= size);
    data.normals.iter_mut().for_each(|normal| *normal = (*normal / size).normalize());
    data
}

/// Each face is a grid whose border is pulled in, to a radius from a smaller box.
fn rounded_box(half_size: Vec3, radius: f32) -> MeshData {
    let (mut data, core) = (MeshData::default(), half_size - radius);
    for (axis, sign) in (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
        let [normal, across, up] = [0, 1, 2].map(|step| Vec3::AXES[(axis + step) % 3]);
        let start = data.positions.len() as u32;
        // Which side of the core each line of the grid is on, and how far out it leans.
        const LINES: [(f32, f32); 4] = [(-1.0, -1.0), (-1.0, 0.0), (1.0, 0.0), (1.0, 1.0)];
        for (row, column) in LINES.iter().flat_map(|row| LINES.map(|column| (row, column))) {
            let out = ((normal + across * column.1) * sign + up * row.1).normalize();
            data.positions
                .push(((normal + across * column.0) * sign + up * row.0) * core + out * radius);
            data.normals.push(out);
        }
        let corners = (0..9).map(|cell| start + cell / 3 * 4 + cell % 3);
        data.indices
            .extend(corners.flat_map(|corner| [0, 1, 5, 0, 5, 4].map(|step| corner + step)));
    }
    data
}

/// Texture coordinates are the prop's own metres, seen along the nearest axis, so a pattern runs on
/// from part to part.
fn append(data: &mut MeshData, shape: &MeshData, placement: Affine3A, color: Vec3) {
    let start = data.positions.len() as u32;
    data.indices.extend(shape.indices.iter().map(|index| start + index));
    for (&position, &normal) in shape.positions.iter().zip(&shape.normals) {
        let (position, normal) =
            (placement.transform_point3(position), placement.transform_vector3(normal));
        data.uvs[0].push(match normal.abs().max_position() {
            0 => Vec2::new(position.z, -position.y),
            1 => position.xz(),
            _ => Vec2::new(position.x, -position.y),
        });
        data.positions.push(position);
        data.normals.push(normal);
        data.colors.push(color.extend(1.0));
    }
}
