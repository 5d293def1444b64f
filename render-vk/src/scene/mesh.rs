//! Meshes on the GPU.

use std::ops::Range;
use std::sync::Arc;

use ash::vk::Format;
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};
use jogak_spatial::{Aabb, OccluderMesh, Sides};

use super::deform::Rig;
#[cfg(feature = "lod")]
use super::lod::levels;
use super::mesh_data::triangle_area;
use super::slots::unique;
use crate::graph::VEC4;
use crate::{Buffer, Gpu, MeshData, Result, Slice, Stream};

/// An occluder is made of at most this many of a mesh's largest triangles.
const OCCLUDER_TRIANGLES: usize = 128;

/// A mesh on the GPU. Clones share it and compare equal.
#[derive(Clone)]
pub struct Mesh(pub(crate) Arc<RawMesh>);

pub(crate) struct RawMesh {
    pub(super) id: u32,
    pub(super) bounds: Aabb,
    pub(super) vertices: u32,
    pub(super) has_colors: bool,
    /// From the finest to the coarsest.
    pub(crate) levels: Vec<Level>,
    pub(super) rig: Option<Rig>,
    pub(super) occluder: Option<OccluderShape>,
    buffer: Buffer,
    sections: [Range<u64>; 6],
}

#[derive(Clone)]
pub(crate) struct Level {
    pub(crate) indices: Range<u32>,
    /// How far it strays from the finest level, in the mesh's units.
    pub(super) error: f32,
}

/// Some of a mesh's own triangles, so it never hides more than the mesh does.
pub(super) struct OccluderShape {
    /// For single-sided and for double-sided materials.
    pub(super) meshes: [OccluderMesh; 2],
    /// The largest triangle that faces mostly along each axis, as twice its area times its normal.
    pub(super) largest: [Vec3; 3],
}

/// The parts of a mesh's buffer, in order.
#[derive(Clone, Copy)]
pub(crate) enum Section {
    Positions,
    Frames,
    Paint,
    Indices,
    Influences,
    Deltas,
}

/// A vertex's UVs and colour.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Paint {
    uvs: [Vec2; 2],
    color: [u16; 4],
}

pub(crate) const POSITIONS: Stream = Stream::vertices(12, &[(0, Format::R32G32B32_SFLOAT, 0)]);
pub(crate) const NORMALS: Stream = Stream::vertices(16, &[(1, Format::R16G16B16A16_SNORM, 0)]);
pub(super) const FRAMES: Stream =
    Stream::vertices(16, &[(1, Format::R16G16B16A16_SNORM, 0), (2, Format::R16G16B16A16_SNORM, 8)]);
pub(crate) const PAINT: Stream =
    Stream::vertices(24, &[(3, VEC4, 0), (4, Format::R16G16B16A16_UNORM, 16)]);

impl Mesh {
    /// Checks and uploads a mesh. With the `lod` feature it also gets levels of detail, unless it is
    /// skinned or morphed.
    pub fn new(gpu: &Gpu, data: &MeshData) -> Result<Self> {
        data.check()?;
        let flat = data.normals.is_empty().then(|| data.flat_shaded());
        let data = flat.as_ref().unwrap_or(data);

        let vertices = 0..data.positions.len();
        let frames: Vec<[[i16; 4]; 2]> = (vertices.clone())
            .map(|vertex| {
                let tangent = data.tangents.get(vertex).copied().unwrap_or_default();
                let tangent = tangent
                    .truncate()
                    .try_normalize()
                    .map(|along| along.extend(tangent.w.signum()));
                let normal = data.normals[vertex].normalize_or(Vec3::Y).extend(0.0);
                [normal, tangent.unwrap_or_default()]
                    .map(|v| (v * 32767.0).round().as_i16vec4().into())
            })
            .collect();
        let paint: Vec<Paint> = vertices
            .map(|vertex| Paint {
                uvs: data.uvs.each_ref().map(|uvs| uvs.get(vertex).copied().unwrap_or_default()),
                color: unorm16(data.colors.get(vertex).copied().unwrap_or(Vec4::ONE)),
            })
            .collect();
        let (indices, levels) = levels(data);
        let (influences, deltas) = Rig::pack(data);

        let mut bytes = Vec::new();
        let sections = [
            bytemuck::cast_slice(&data.positions),
            bytemuck::cast_slice(&frames),
            bytemuck::cast_slice(&paint),
            bytemuck::cast_slice(&indices),
            bytemuck::cast_slice(&influences),
            bytemuck::cast_slice::<_, u8>(&deltas),
        ]
        .map(|section| {
            let start = bytes.len().next_multiple_of(256);
            bytes.resize(start, 0);
            bytes.extend_from_slice(section);
            // A shader must be given something for an empty section, and reads none of it.
            if section.is_empty() { 0..4 } else { start as u64..bytes.len() as u64 }
        });
        let rig = Rig::of(data);
        Ok(Self(Arc::new(RawMesh {
            id: unique() as u32,
            bounds: Aabb::from_points(data.positions.iter().copied()),
            vertices: data.positions.len() as u32,
            has_colors: !data.colors.is_empty(),
            levels,
            occluder: if rig.is_none() { OccluderShape::of(data) } else { None },
            rig,
            buffer: Buffer::from_data(gpu, "a mesh", &bytes)?,
            sections,
        })))
    }

    /// The box around its vertices, at rest.
    pub fn bounds(&self) -> Aabb {
        self.0.bounds
    }

    pub(crate) fn section(&self, section: Section) -> Slice<'_> {
        self.0.buffer.slice(self.0.sections[section as usize].clone())
    }
}

#[cfg(not(feature = "lod"))]
fn levels(data: &MeshData) -> (Vec<u32>, Vec<Level>) {
    (data.indices.clone(), vec![Level { indices: 0..data.indices.len() as u32, error: 0.0 }])
}

pub(super) fn unorm16(value: Vec4) -> [u16; 4] {
    (value * 65535.0).round().as_u16vec4().into()
}

impl OccluderShape {
    /// `None` for a finely divided mesh, whose largest triangles are little of it.
    fn of(data: &MeshData) -> Option<Self> {
        let mut triangles: Vec<(f32, [Vec3; 3])> =
            data.triangles().map(|t| (triangle_area(t), t)).collect();
        let total: f32 = triangles.iter().map(|(area, _)| area).sum();
        if triangles.len() > OCCLUDER_TRIANGLES {
            triangles.select_nth_unstable_by(OCCLUDER_TRIANGLES, |a, b| b.0.total_cmp(&a.0));
            triangles.truncate(OCCLUDER_TRIANGLES);
        }
        if triangles.iter().map(|(area, _)| area).sum::<f32>() < 0.4 * total {
            return None;
        }
        let mut largest = [Vec3::ZERO; 3];
        for &(_, [a, b, c]) in &triangles {
            let face = (b - a).cross(c - a);
            let best = &mut largest[face.abs().max_position()];
            *best = if face.length_squared() > best.length_squared() { face } else { *best };
        }
        let corners: Vec<Vec3> = triangles.iter().flat_map(|(_, corners)| *corners).collect();
        let indices: Vec<u32> = (0..corners.len() as u32).collect();
        let [front, both] = [Sides::Front, Sides::Both]
            .map(|sides| OccluderMesh::new(&corners, &indices, sides).ok());
        Some(Self { meshes: [front?, both?], largest })
    }
}

impl PartialEq for Mesh {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl std::fmt::Debug for Mesh {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let triangles: Vec<_> = self.0.levels.iter().map(|level| level.indices.len() / 3).collect();
        f.debug_struct("Mesh")
            .field("vertices", &self.0.vertices)
            .field("triangles", &triangles)
            .finish()
    }
}
