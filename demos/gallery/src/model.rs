//! Models that are generated or read.

use glam::{Mat4, UVec2, Vec2, Vec3, Vec4};
use jogak_import::gltf::Gltf;
use jogak_render_vk::{Buffer, Gpu, MeshData};
use jogak_shell::anyhow::{Result, ensure};
use serde::Deserialize;

use crate::description::Mistake;
use crate::folder::Files;
use crate::parameter::{Lookup, Number};
use crate::texture::Noise;

const MAX_SEGMENTS: u32 = 512;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Model {
    Plane {
        size: Number,
        cells: Option<Number>,
    },
    Box {
        size: [Number; 3],
    },
    Sphere {
        radius: Number,
        segments: Option<Number>,
    },
    Cylinder {
        radius: Number,
        height: Number,
        segments: Option<Number>,
    },
    Cone {
        radius: Number,
        height: Number,
        segments: Option<Number>,
    },
    Capsule {
        radius: Number,
        length: Number,
        segments: Option<Number>,
    },
    Torus {
        radius: Number,
        tube: Number,
        segments: Option<Number>,
    },
    Terrain {
        size: Number,
        height: Number,
        noise: Noise,
    },
    /// The triangles of a glTF file, at rest.
    File(String),
}

/// A model as the prelude's `corner` reads it.
#[derive(Clone)]
pub(crate) struct Geometry {
    pub(crate) vertices: Buffer,
    pub(crate) indices: Buffer,
    pub(crate) corners: u32,
}

impl Geometry {
    pub(crate) fn new(gpu: &Gpu, mesh: &MeshData) -> Result<Self> {
        let pack = |(index, position): (usize, &Vec3)| {
            let uv = mesh.uvs[0].get(index).copied().unwrap_or_default();
            let normal = mesh.normals.get(index).copied().unwrap_or(Vec3::Y);
            [position.extend(uv.x), normal.extend(uv.y)]
        };
        let vertices: Vec<Vec4> = mesh.positions.iter().enumerate().flat_map(pack).collect();
        Ok(Self {
            vertices: Buffer::from_data(gpu, "vertices", &vertices)?,
            indices: Buffer::from_data(gpu, "indices", &mesh.indices)?,
            corners: mesh.indices.len() as u32,
        })
    }
}

impl Model {
    /// Without `files`, a file is not read: it has no parameter, and so never changes with one.
    pub(crate) fn mesh(&self, lookup: &mut Lookup, files: Option<&mut Files>) -> Result<MeshData> {
        let around = match self {
            Self::Sphere { segments, .. }
            | Self::Cylinder { segments, .. }
            | Self::Cone { segments, .. }
            | Self::Capsule { segments, .. }
            | Self::Torus { segments, .. } => lookup.count(segments, 48, MAX_SEGMENTS)?.max(3),
            _ => 0,
        };
        let across = (around / 2).max(3);
        Ok(match self {
            Self::Plane { size, cells } => {
                let cells = UVec2::splat(lookup.count(cells, 1, MAX_SEGMENTS)?);
                MeshData::plane(Vec2::splat(lookup.get(size)?), cells)
            }
            Self::Box { size } => MeshData::cuboid(lookup.all(size)?.into()),
            Self::Sphere { radius, .. } => MeshData::sphere(lookup.get(radius)?, around, across),
            Self::Cylinder { radius, height, .. } => {
                MeshData::cylinder(lookup.get(radius)?, lookup.get(height)?, around)
            }
            Self::Cone { radius, height, .. } => {
                MeshData::cone(lookup.get(radius)?, lookup.get(height)?, around)
            }
            Self::Capsule { radius, length, .. } => {
                MeshData::capsule(lookup.get(radius)?, lookup.get(length)?, around)
            }
            Self::Torus { radius, tube, .. } => {
                MeshData::torus(lookup.get(radius)?, lookup.get(tube)?, around, across)
            }
            Self::Terrain { size, height, noise } => {
                let ((side, mut heights), height) = (noise.sample(lookup)?, lookup.get(height)?);
                heights.iter_mut().for_each(|value| *value *= height);
                MeshData::height_field(
                    Vec2::splat(lookup.get(size)?),
                    UVec2::splat(side),
                    &heights,
                )?
            }
            Self::File(name) => {
                let Some(files) = files else { return Ok(MeshData::default()) };
                let (bytes, path) = (files.read(name)?, files.folder.path(name)?);
                let mesh = Gltf::from_bytes(&bytes, path.parent()).map_err(Into::into);
                let mesh = mesh.and_then(|file| flatten(&file));
                mesh.map_err(|error| Mistake::about(name, format!("{name}: {error}")))?
            }
        })
    }
}

/// All the triangles of a file's scene, as one mesh.
fn flatten(file: &Gltf) -> Result<MeshData> {
    const MAX_CORNERS: usize = 1 << 24;
    let mut mesh = MeshData::default();
    for node in file.scene_nodes() {
        let Some(index) = file.nodes[node].mesh else { continue };
        let lineage = std::iter::successors(Some(node), |&node| file.parents()[node]);
        let matrix = lineage.fold(Mat4::IDENTITY, |below, node| file.nodes[node].matrix() * below);
        let for_normals = matrix.inverse().transpose();
        for primitive in &file.meshes[index].primitives {
            let attribute = |name| primitive.attributes.get(name).copied();
            let vectors = |name| attribute(name).map_or(Ok(Vec::new()), |it| file.vectors::<3>(it));
            let (positions, normals) = (vectors("POSITION")?, vectors("NORMAL")?);
            let uvs = attribute("TEXCOORD_0").map_or(Ok(Vec::new()), |it| file.vectors::<2>(it))?;
            for triangle in file.triangles(primitive)?.as_chunks::<3>().0 {
                let place =
                    |at: u32| Vec3::from(positions.get(at as usize).copied().unwrap_or_default());
                let [a, b, c] = triangle.map(place);
                for at in *triangle {
                    let normal =
                        normals.get(at as usize).map_or((b - a).cross(c - a), |&it| it.into());
                    mesh.indices.push(mesh.positions.len() as u32);
                    mesh.positions.push(matrix.transform_point3(place(at)));
                    mesh.normals.push(for_normals.transform_vector3(normal).normalize_or(Vec3::Y));
                    mesh.uvs[0].push(uvs.get(at as usize).copied().unwrap_or_default().into());
                }
                ensure!(mesh.indices.len() <= MAX_CORNERS, "more than {MAX_CORNERS} corners");
            }
        }
    }
    ensure!(!mesh.indices.is_empty(), "it has no triangles");
    Ok(mesh)
}
