//! Turns a glTF file into meshes, materials, lights and cameras.

use std::path::Path;

use glam::{Affine3A, Mat4, UVec2, Vec3, Vec4};
use hashbrown::HashMap;
use jogak_import::gltf::{self, Gltf};
use jogak_spatial::Aabb;

use crate::error::{ensure, invalid};
use crate::{
    AlphaMode, Camera, Error, Filter, Gpu, Light, LightHandle, LightKind, Map, Material,
    MaterialDesc, Mesh, MeshData, MorphTarget, Object, ObjectHandle, PixelFormat, Pixels,
    Projection, Result, Sampler, Scene, Texture, Wrap,
};

/// A light with no range is ended where it falls to this many lux, or well beyond the model.
const FAINTEST: f32 = 0.002;

/// One primitive of one node.
#[derive(Clone, Debug)]
pub struct Part {
    /// The node's index in the file.
    pub node: usize,
    /// The skin's index in the file, if it is skinned. Its joints then place it, and not its node.
    pub skin: Option<usize>,
    /// It as the file leaves it, in the model's space.
    pub object: Object,
    /// Its skinning matrices at rest.
    pub joints: Vec<Mat4>,
    /// Its morph weights at rest.
    pub morph_weights: Vec<f32>,
}

/// The default scene of a glTF file, on the GPU.
#[derive(Clone, Debug)]
pub struct Model {
    /// What is drawn.
    pub parts: Vec<Part>,
    /// Its lights, each with its node's index. All cast shadows.
    pub lights: Vec<(usize, Light)>,
    /// Its cameras, in the file's order.
    pub cameras: Vec<Camera>,
    /// The box around its parts at rest; [`Aabb::EMPTY`] if it has none.
    pub bounds: Aabb,
    /// What is not shown as the file means it.
    pub warnings: Vec<String>,
}

/// What [`Model::insert_into`] added, in the order of the model's parts and lights.
#[derive(Clone, Debug)]
pub struct ModelInstance {
    /// An object for each part.
    pub objects: Vec<ObjectHandle>,
    /// Its lights.
    pub lights: Vec<LightHandle>,
}

impl Model {
    /// Reads a `.gltf` or `.glb` file.
    pub fn open(gpu: &Gpu, path: impl AsRef<Path>) -> Result<Self> {
        Self::from_gltf(gpu, &Gltf::open(path)?)
    }

    /// Uploads an opened file.
    pub fn from_gltf(gpu: &Gpu, file: &Gltf) -> Result<Self> {
        let (mut placements, mut shown) =
            (vec![Mat4::IDENTITY; file.nodes.len()], vec![true; file.nodes.len()]);
        for index in file.all_nodes() {
            let (above, visible) =
                file.parents()[index].map_or((Mat4::IDENTITY, true), |p| (placements[p], shown[p]));
            (placements[index], shown[index]) =
                (above * file.nodes[index].matrix(), visible && file.nodes[index].visible());
        }
        let ignored = file.ignored_material_extensions();
        let warnings = ignored
            .map(|name| format!("{name} is not supported; the core material is used"))
            .collect();
        let mut loader = Loader {
            gpu,
            file,
            meshes: HashMap::new(),
            materials: HashMap::new(),
            textures: HashMap::new(),
            warnings,
        };

        let (nodes, mut parts) = (file.scene_nodes(), Vec::new());
        for &index in &nodes {
            loader.parts(index, &placements, shown[index], &mut parts)?;
        }
        let bounds = parts
            .iter()
            .filter(|part| part.object.visible)
            .fold(Aabb::EMPTY, |all, part| all.union(&part.bounds()));
        let lights = nodes.iter().filter(|&&index| shown[index]).filter_map(|&index| {
            Some((
                index,
                light(&file.lights()[file.nodes[index].light()?], placements[index], &bounds),
            ))
        });
        let mut cameras: Vec<_> = nodes
            .iter()
            .filter_map(|&index| Some((file.nodes[index].camera?, placements[index])))
            .collect();
        cameras.sort_by_key(|(index, _)| *index);
        let cameras = cameras
            .into_iter()
            .map(|(index, placement)| camera(file.cameras[index], placement))
            .collect();
        Ok(Self { parts, lights: lights.collect(), cameras, bounds, warnings: loader.warnings })
    }

    /// Adds its parts and lights to a scene. On an error, nothing is added.
    pub fn insert_into(&self, scene: &mut Scene, transform: Affine3A) -> Result<ModelInstance> {
        let mut added = ModelInstance { objects: Vec::new(), lights: Vec::new() };
        let mut add = || {
            for Part { object, joints, morph_weights, .. } in &self.parts {
                let id = scene
                    .insert(Object { transform: transform * object.transform, ..object.clone() })?;
                added.objects.push(id);
                scene.set_pose(id, joints, morph_weights)?;
            }
            self.lights.iter().try_for_each(|&(_, light)| {
                let (position, direction) = (
                    transform.transform_point3(light.position),
                    transform.transform_vector3(light.direction),
                );
                added.lights.push(scene.insert_light(Light { position, direction, ..light })?);
                Ok(())
            })
        };
        match add() {
            Ok(()) => Ok(added),
            Err(error) => added.remove_from(scene).and(Err(error)),
        }
    }
}

impl ModelInstance {
    /// Removes all that was added.
    pub fn remove_from(self, scene: &mut Scene) -> Result<()> {
        self.objects.into_iter().try_for_each(|object| scene.remove(object))?;
        self.lights.into_iter().try_for_each(|light| scene.remove_light(light))
    }
}

impl Part {
    fn bounds(&self) -> Aabb {
        let mut pose = super::deform::Pose::default();
        pose.set(&self.joints, &self.morph_weights);
        pose.bounds(&self.object.mesh).transformed(&self.object.transform)
    }
}

/// Makes each mesh, material and texture once.
struct Loader<'a> {
    gpu: &'a Gpu,
    file: &'a Gltf,
    meshes: HashMap<(usize, usize), Option<Mesh>>,
    materials: HashMap<Option<usize>, Material>,
    textures: HashMap<(usize, PixelFormat), Texture>,
    warnings: Vec<String>,
}

/// Says where in the file an error lies.
fn at(place: String) -> impl FnOnce(Error) -> Error {
    move |error| match error {
        Error::Invalid(_) | Error::Gltf(_) => invalid!("{place}: {error}"),
        other => other,
    }
}

impl Loader<'_> {
    fn parts(
        &mut self,
        index: usize,
        placements: &[Mat4],
        visible: bool,
        parts: &mut Vec<Part>,
    ) -> Result<()> {
        let (file, node) = (self.file, &self.file.nodes[index]);
        let Some(mesh_index) = node.mesh else { return Ok(()) };
        let joints =
            node.skin.map(|skin| self.rest_pose(skin, placements)).transpose()?.unwrap_or_default();
        for (position, primitive) in file.meshes[mesh_index].primitives.iter().enumerate() {
            if !self.meshes.contains_key(&(mesh_index, position)) {
                let mesh = self
                    .mesh(primitive)
                    .map_err(at(format!("meshes[{mesh_index}].primitives[{position}]")))?;
                self.meshes.insert((mesh_index, position), mesh);
            }
            let Some(mesh) = self.meshes[&(mesh_index, position)].clone() else { continue };
            let (used, targets) =
                mesh.0.rig.as_ref().map_or((0, 0), |rig| (rig.joints.len(), rig.targets.len()));
            let skin = node.skin.filter(|_| used > 0);
            ensure!(
                skin.is_none() || used <= joints.len(),
                "nodes[{index}] uses {used} joints, but its skin has {}",
                joints.len()
            );
            let mut morph_weights =
                node.weights.as_ref().unwrap_or(&file.meshes[mesh_index].weights).clone();
            morph_weights.resize(targets, 0.0);

            let transform = Affine3A::from_mat4(skin.map_or(placements[index], |_| Mat4::IDENTITY));
            let object = Object {
                visible,
                ..Object::new(&mesh, &self.material(primitive.material)?, transform)
            };
            let joints = skin.map(|_| joints.clone()).unwrap_or_default();
            parts.push(Part { node: index, skin, object, joints, morph_weights });
        }
        Ok(())
    }

    fn rest_pose(&self, skin: usize, placements: &[Mat4]) -> Result<Vec<Mat4>> {
        let gltf::Skin { joints, inverse_bind_matrices, .. } = &self.file.skins[skin];
        let inverses = match inverse_bind_matrices {
            Some(accessor) => self.file.vectors(*accessor)?,
            None => vec![Mat4::IDENTITY.to_cols_array(); joints.len()],
        };
        ensure!(inverses.len() >= joints.len(), "skins[{skin}] has too few inverse bind matrices");
        Ok(joints
            .iter()
            .zip(&inverses)
            .map(|(&joint, inverse)| placements[joint] * Mat4::from_cols_array(inverse))
            .collect())
    }

    fn warn(&mut self, warning: &str) {
        if !self.warnings.iter().any(|given| given == warning) {
            self.warnings.push(warning.into());
        }
    }

    fn mesh(&mut self, primitive: &gltf::Primitive) -> Result<Option<Mesh>> {
        fn read<const N: usize, T: From<[f32; N]>>(
            file: &Gltf,
            accessor: Option<&usize>,
        ) -> Result<Vec<T>> {
            let values = accessor.map(|&accessor| file.vectors(accessor)).transpose()?;
            Ok(values.into_iter().flatten().map(T::from).collect())
        }
        let (file, get) = (self.file, |name| primitive.attributes.get(name));
        let indices = file.triangles(primitive)?;
        if indices.is_empty() {
            self.warn("primitives with no triangles, such as points and lines, are not drawn");
            return Ok(None);
        }
        if get("JOINTS_1").is_some() {
            self.warn("only the first four joints of a vertex move it");
        }
        let colors = match get("COLOR_0") {
            Some(&rgb) if file.accessors[rgb].shape == gltf::Shape::Vec3 => {
                read::<3, Vec3>(file, Some(&rgb))?
                    .into_iter()
                    .map(|color| color.extend(1.0))
                    .collect()
            }
            rgba => read::<4, Vec4>(file, rgba)?,
        };
        let joints = get("JOINTS_0")
            .map(|&accessor| file.integers(accessor))
            .transpose()?
            .unwrap_or_default();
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
        Mesh::new(self.gpu, &data).map(Some)
    }

    fn material(&mut self, index: Option<usize>) -> Result<Material> {
        if let Some(material) = self.materials.get(&index) {
            return Ok(material.clone());
        }
        let default = gltf::Material::default();
        let source = index.map_or(&default, |index| &self.file.materials[index]);
        let [base_color, metallic_roughness, normal, occlusion, emission] = source.maps();
        let factors = &source.pbr_metallic_roughness;
        let material = Material::new(MaterialDesc {
            base_color: factors.base_color_factor.into(),
            metallic: factors.metallic_factor,
            roughness: factors.roughness_factor,
            emission: source.emission(),
            normal_scale: normal.map_or(1.0, |map| map.strength),
            occlusion_strength: occlusion.map_or(1.0, |map| map.strength),
            base_color_map: self.map(base_color, PixelFormat::Srgb)?,
            metallic_roughness_map: self.map(metallic_roughness, PixelFormat::Unorm)?,
            normal_map: self.map(normal, PixelFormat::Unorm)?,
            occlusion_map: self.map(occlusion, PixelFormat::Unorm)?,
            emission_map: self.map(emission, PixelFormat::Srgb)?,
            alpha: match source.alpha_mode {
                gltf::AlphaMode::Opaque => AlphaMode::Opaque,
                gltf::AlphaMode::Mask => AlphaMode::Mask(source.alpha_cutoff.unwrap_or(0.5)),
                gltf::AlphaMode::Blend => AlphaMode::Blend,
            },
            double_sided: source.double_sided,
            shaders: Default::default(),
        })?;
        Ok(self.materials.entry(index).or_insert(material).clone())
    }

    fn map(
        &mut self,
        info: Option<&gltf::TextureInfo>,
        format: PixelFormat,
    ) -> Result<Option<Map>> {
        let Some(info) = info else { return Ok(None) };
        let gltf::Texture { source, sampler: filters } = self.file.textures[info.index];
        let Some(image) = source.filter(|_| info.uv_set() < 2) else {
            self.warn("textures with no PNG or JPEG image, or on a third set of UVs, are left out");
            return Ok(None);
        };
        if !self.textures.contains_key(&(image, format)) {
            let texture = self.texture(image, format).map_err(at(format!("images[{image}]")))?;
            self.textures.insert((image, format), texture);
        }
        Ok(Some(Map {
            texture: self.textures[&(image, format)].clone(),
            sampler: filters.map(|index| sampler(&self.file.samplers[index])).unwrap_or_default(),
            second_uvs: info.uv_set() == 1,
            transform: info.uv_transform(),
        }))
    }

    fn texture(&self, image: usize, format: PixelFormat) -> Result<Texture> {
        // The decoder refuses, before allocating, an image of more than 512 MiB.
        let decoded = image::load_from_memory(&self.file.image_bytes(image)?);
        let rgba = decoded.map_err(|cause| invalid!("it cannot be decoded: {cause}"))?.into_rgba8();
        Texture::from_pixels(
            self.gpu,
            &Pixels { size: UVec2::from(rgba.dimensions()), bytes: &rgba, format, mipmaps: true },
        )
    }
}

fn sampler(source: &gltf::Sampler) -> Sampler {
    use Filter::{Linear, Nearest};
    let (minify, mipmaps) = match source.min_filter {
        Some(9728) => (Nearest, None),
        Some(9729) => (Linear, None),
        Some(9984) => (Nearest, Some(Nearest)),
        Some(9985) => (Linear, Some(Nearest)),
        Some(9986) => (Nearest, Some(Linear)),
        _ => (Linear, Some(Linear)),
    };
    let magnify = if source.mag_filter == Some(9728) { Nearest } else { Linear };
    let wrap = [source.wrap_s, source.wrap_t].map(|mode| match mode {
        Some(33071) => Wrap::Clamp,
        Some(33648) => Wrap::Mirror,
        _ => Wrap::Repeat,
    });
    let anisotropic = (magnify, minify, mipmaps) == (Linear, Linear, Some(Linear));
    Sampler { magnify, minify, mipmaps, wrap, anisotropic, compare: None }
}

fn light(source: &gltf::Light, placement: Mat4, model: &Aabb) -> Light {
    let position = placement.w_axis.truncate();
    let beyond = if *model == Aabb::EMPTY {
        1.0
    } else {
        4.0 * (position.distance(model.center()) + model.half_size().length())
    };
    let fading = beyond.min((source.intensity / FAINTEST).sqrt());
    let outer = source.spot.outer_cone_angle.clamp(1e-3, std::f32::consts::FRAC_PI_2);
    let (kind, range) = match source.kind {
        gltf::LightKind::Directional => {
            (LightKind::Directional, 8.0 * model.half_size().length().min(50.0))
        }
        gltf::LightKind::Point => (LightKind::Point, fading),
        gltf::LightKind::Spot => (
            LightKind::Spot { inner: source.spot.inner_cone_angle.clamp(0.0, outer), outer },
            fading,
        ),
    };
    Light {
        kind,
        position,
        direction: (-placement.z_axis.truncate()).normalize_or(Vec3::NEG_Z),
        color: source.color.into(),
        intensity: source.intensity,
        range: source
            .range
            .filter(|&range| range > 0.0 && kind != LightKind::Directional)
            .unwrap_or(range)
            .clamp(1e-3, 1e9),
        shadows: true,
    }
}

fn camera(source: gltf::Camera, placement: Mat4) -> Camera {
    let projection = match source {
        gltf::Camera::Perspective { perspective: lens } => {
            Projection::Perspective { vertical_fov: lens.yfov, near: lens.znear }
        }
        gltf::Camera::Orthographic { orthographic: lens } => Projection::Orthographic {
            height: 2.0 * lens.ymag.abs(),
            near: lens.znear,
            far: lens.zfar,
        },
    };
    let [up, back] = [placement.y_axis, placement.z_axis].map(|axis| axis.truncate().normalize());
    let rotation = glam::camera::rh::view::look_to_quat(-back, up).inverse();
    Camera { position: placement.w_axis.truncate(), rotation, projection, exposure: 1.0 }
}
