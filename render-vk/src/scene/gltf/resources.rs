//! Makes each mesh, texture and material that a scene uses, once.

use std::collections::BTreeSet;
use std::hash::Hash;

use hashbrown::{HashMap, HashSet};
use jogak_import::gltf::{self, Gltf};

use super::{material, mesh};
use crate::error::invalid;
use crate::scene::parallel::map_each;
use crate::{Error, Gpu, Material, Mesh, Result};

pub(super) struct Resources {
    /// By mesh and primitive. One with no triangles is `None`.
    pub(super) meshes: HashMap<(usize, usize), Option<Mesh>>,
    /// `None` is glTF's default material.
    pub(super) materials: HashMap<Option<usize>, Material>,
    pub(super) warnings: Vec<String>,
}

impl Resources {
    pub(super) fn load(gpu: &Gpu, file: &Gltf, nodes: &[usize]) -> Result<Self> {
        let used: BTreeSet<_> = nodes.iter().filter_map(|&node| file.nodes[node].mesh).collect();
        let places =
            |mesh: usize| (0..file.meshes[mesh].primitives.len()).map(move |at| (mesh, at));
        let places: Vec<_> = used.into_iter().flat_map(places).collect();
        let primitive = |&(mesh, at): &(usize, usize)| &file.meshes[mesh].primitives[at];
        let meshes = load_each(&places, |place @ (mesh, at)| {
            mesh::load(gpu, file, primitive(&place))
                .map_err(|error| within(format!("meshes[{mesh}].primitives[{at}]"), error))
        })?;

        let drawn = || places.iter().filter(|place| meshes[*place].is_some()).map(primitive);
        let default = gltf::Material::default();
        let source = |index: Option<usize>| index.map_or(&default, |index| &file.materials[index]);
        let used: BTreeSet<_> = drawn().map(|primitive| primitive.material).collect();
        let maps = || used.iter().flat_map(|&index| material::images(file, source(index)));
        let mut listed = HashSet::new();
        let images: Vec<_> = maps().flatten().filter(|&image| listed.insert(image)).collect();
        let textures = load_each(&images, |image| {
            material::load_texture(gpu, file, image)
                .map_err(|error| within(format!("images[{}]", image.0), error))
        })?;
        let convert = |&index| {
            Ok((index, material::convert(file, source(index), |image| textures[&image].clone())?))
        };
        let materials = used.iter().map(convert).collect::<Result<_>>()?;

        let shortfalls = [
            (
                meshes.values().any(Option::is_none),
                "primitives with no triangles, such as points and lines, are not drawn",
            ),
            (
                drawn().any(|primitive| primitive.attributes.contains_key("JOINTS_1")),
                "only the first four joints of a vertex move it",
            ),
            (
                maps().any(|image| image.is_none()),
                "textures with no PNG or JPEG image, or on a third set of UVs, are left out",
            ),
        ];
        let warnings = (file.ignored_material_extensions())
            .map(|name| format!("{name} is not supported; the core material is used"))
            .chain(
                shortfalls
                    .iter()
                    .filter(|(found, _)| *found)
                    .map(|(_, warning)| warning.to_string()),
            )
            .collect();
        Ok(Self { meshes, materials, warnings })
    }
}

/// The error is that of the first key that fails, whichever thread fails first.
fn load_each<K: Copy + Eq + Hash + Sync, T: Send>(
    keys: &[K],
    load: impl Fn(K) -> Result<T> + Sync,
) -> Result<HashMap<K, T>> {
    let loaded = map_each(keys, |&key| load(key));
    keys.iter().zip(loaded).map(|(&key, loaded)| Ok((key, loaded?))).collect()
}

/// Says where in the file an error lies.
fn within(place: String, error: Error) -> Error {
    match error {
        Error::Invalid(_) | Error::Gltf(_) => invalid!("{place}: {error}"),
        other => other,
    }
}
