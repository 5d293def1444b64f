//! Turns a glTF file into meshes, materials, lights and cameras.

mod material;
mod mesh;
mod resources;

use std::path::Path;

use glam::{Affine3A, Mat4, Vec3};
use jogak_import::gltf::{self, Gltf};
use jogak_spatial::Aabb;

use crate::error::ensure;
use crate::{
    Camera, Gpu, Light, LightHandle, LightKind, Object, ObjectHandle, Projection, Result, Scene,
};
use resources::Resources;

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

    /// Uploads an opened file. With the `rayon` feature, meshes and images are prepared on all cores.
    pub fn from_gltf(gpu: &Gpu, file: &Gltf) -> Result<Self> {
        let (mut placements, mut shown) =
            (vec![Mat4::IDENTITY; file.nodes.len()], vec![true; file.nodes.len()]);
        for index in file.all_nodes() {
            let (above, visible) =
                file.parents()[index].map_or((Mat4::IDENTITY, true), |p| (placements[p], shown[p]));
            (placements[index], shown[index]) =
                (above * file.nodes[index].matrix(), visible && file.nodes[index].visible());
        }
        let (nodes, mut parts) = (file.scene_nodes(), Vec::new());
        let resources = Resources::load(gpu, file, &nodes)?;
        let placer = Placer { file, resources: &resources, placements: &placements };
        nodes.iter().try_for_each(|&index| placer.parts(index, shown[index], &mut parts))?;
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
        Ok(Self { parts, lights: lights.collect(), cameras, bounds, warnings: resources.warnings })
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

/// Turns nodes into parts.
struct Placer<'a> {
    file: &'a Gltf,
    resources: &'a Resources,
    /// Each node's transform in the model.
    placements: &'a [Mat4],
}

impl Placer<'_> {
    fn parts(&self, index: usize, visible: bool, parts: &mut Vec<Part>) -> Result<()> {
        let (file, node) = (self.file, &self.file.nodes[index]);
        let Some(mesh_index) = node.mesh else { return Ok(()) };
        let joints = node.skin.map(|skin| self.rest_pose(skin)).transpose()?.unwrap_or_default();
        for (position, primitive) in file.meshes[mesh_index].primitives.iter().enumerate() {
            let Some(mesh) = self.resources.meshes[&(mesh_index, position)].clone() else {
                continue;
            };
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

            let transform =
                Affine3A::from_mat4(skin.map_or(self.placements[index], |_| Mat4::IDENTITY));
            let object = Object {
                visible,
                ..Object::new(&mesh, &self.resources.materials[&primitive.material], transform)
            };
            let joints = skin.map(|_| joints.clone()).unwrap_or_default();
            parts.push(Part { node: index, skin, object, joints, morph_weights });
        }
        Ok(())
    }

    fn rest_pose(&self, skin: usize) -> Result<Vec<Mat4>> {
        let gltf::Skin { joints, inverse_bind_matrices, .. } = &self.file.skins[skin];
        let inverses = match inverse_bind_matrices {
            Some(accessor) => self.file.vectors(*accessor)?,
            None => vec![Mat4::IDENTITY.to_cols_array(); joints.len()],
        };
        ensure!(inverses.len() >= joints.len(), "skins[{skin}] has too few inverse bind matrices");
        Ok(joints
            .iter()
            .zip(&inverses)
            .map(|(&joint, inverse)| self.placements[joint] * Mat4::from_cols_array(inverse))
            .collect())
    }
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
