//! A glTF primitive as a mesh.

use glam::{Vec3, Vec4};
use jogak_import::gltf::{self, Gltf};

use crate::{Gpu, Mesh, MeshData, MorphTarget, Result};

/// `None` if it has no triangles.
pub(super) fn load(gpu: &Gpu, file: &Gltf, primitive: &gltf::Primitive) -> Result<Option<Mesh>> {
    fn read<const N: usize, T: From<[f32; N]>>(
        file: &Gltf,
        accessor: Option<&usize>,
    ) -> Result<Vec<T>> {
        let values = accessor.map(|&accessor| file.vectors(accessor)).transpose()?;
        Ok(values.into_iter().flatten().map(T::from).collect())
    }
    let get = |name| primitive.attributes.get(name);
    let indices = file.triangles(primitive)?;
    if indices.is_empty() {
        return Ok(None);
    }
    let colors = match get("COLOR_0") {
        Some(&rgb) if file.accessors[rgb].shape == gltf::Shape::Vec3 => {
            read::<3, Vec3>(file, Some(&rgb))?.into_iter().map(|color| color.extend(1.0)).collect()
        }
        rgba => read::<4, Vec4>(file, rgba)?,
    };
    let joints =
        get("JOINTS_0").map(|&accessor| file.integers(accessor)).transpose()?.unwrap_or_default();
    let morph_targets = primitive.targets.iter().map(|target| {
        let [positions, normals, tangents] =
            ["POSITION", "NORMAL", "TANGENT"].map(|name| read::<3, _>(file, target.get(name)));
        Ok(MorphTarget { positions: positions?, normals: normals?, tangents: tangents? })
    });
    let data = MeshData {
        positions: read::<3, _>(file, get("POSITION"))?,
        indices,
        normals: read::<3, _>(file, get("NORMAL"))?,
        tangents: read::<4, _>(file, get("TANGENT"))?,
        uvs: [read::<2, _>(file, get("TEXCOORD_0"))?, read::<2, _>(file, get("TEXCOORD_1"))?],
        colors,
        joints: joints
            .as_chunks()
            .0
            .iter()
            .map(|four| four.map(|joint| joint.min(u16::MAX.into()) as u16))
            .collect(),
        weights: read::<4, _>(file, get("WEIGHTS_0"))?,
        morph_targets: morph_targets.collect::<Result<_>>()?,
    };
    Mesh::new(gpu, &data).map(Some)
}
