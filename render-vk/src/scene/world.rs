//! The renderer's side of a scene: its objects and lights, and the spatial indexes over them.

use std::sync::Arc;

use glam::{Affine3A, Mat4, Vec3};
use hashbrown::HashMap;
use jogak_spatial::{
    Aabb, Handle, Layers, Mobility, ObjectDesc, Occluder, OccluderHandle, Octree, SceneIndex,
};

use super::changes::{Change, Edit};
use super::deform::Pose;
use super::slots::slot;
use crate::error::{ensure, invalid};
#[cfg(feature = "particles")]
use crate::particles::Playing;
use crate::{AlphaMode, Changes, Environment, Light, Material, Mesh, Object, Result};

pub(super) const OPAQUE: Layers = Layers(1);
pub(super) const BLENDED: Layers = Layers(4);
pub(super) const CASTERS: Layers = Layers(2);

/// An object occludes if one of its triangles has at least this area, in square metres.
const MIN_OCCLUDER_AREA: f32 = 0.75;

pub(super) struct Placed {
    pub(super) transform: Affine3A,
    pub(super) mesh: Mesh,
    pub(super) material: Material,
    pub(super) pose: Option<Box<Pose>>,
    /// A sphere around it.
    pub(super) center: Vec3,
    pub(super) radius: f32,
    /// The most that its transform stretches a length.
    pub(super) scale: f32,
    /// The number of the change that last altered its shadow.
    pub(super) changed: u64,
    pub(super) mirrored: bool,
    pub(super) highlighted: bool,
    pub(super) occluder: Option<OccluderHandle>,
    visible: bool,
    casts_shadows: bool,
    handle: Option<Handle>,
}

#[derive(Default)]
pub(super) struct World {
    scene: u64,
    /// How many of the scene's changes have been applied.
    applied: u64,
    objects: Vec<Option<Placed>>,
    /// Old and new materials. A run of these costs one visit to each object.
    replacements: Vec<[Material; 2]>,
    pub(super) index: SceneIndex<u32>,
    lights: Vec<Option<(Light, Option<Handle>)>>,
    pub(super) local_lights: Octree<u32>,
    pub(super) directional_lights: Vec<u32>,
    pub(super) environment: Option<Environment>,
    pub(super) time: f64,
    /// Where static casters have changed since the shadows last looked.
    pub(super) disturbed: Vec<Aabb>,
    #[cfg(feature = "particles")]
    pub(super) effects: Vec<Option<Playing>>,
}

impl World {
    /// Empties `changes`. Returns true if they began another scene.
    pub(super) fn apply(&mut self, changes: &mut Changes) -> Result<bool> {
        if changes.scene == 0 {
            return Ok(false);
        }
        let is_new = changes.scene != self.scene;
        let expected = if is_new { 0 } else { self.applied };
        ensure!(
            changes.preceding == expected,
            "this renderer has missed changes: a scene is drawn by one renderer, without a break"
        );
        if is_new {
            *self = Self { scene: changes.scene, ..Self::default() };
        }
        let (mut joints, mut weights) = (&changes.joints[..], &changes.weights[..]);
        let mut result = Ok(());
        let mut list = changes.list.drain(..).peekable();
        while let Some(change) = list.next() {
            self.applied += 1;
            result = result.and(self.change(change, &mut joints, &mut weights));
            if !self.replacements.is_empty()
                && !matches!(list.peek(), Some(Change::ReplaceMaterial(_)))
            {
                result = result.and(self.replace_materials());
            }
        }
        drop(list);
        changes.clear();
        changes.preceding = self.applied;
        self.index.maintain();
        self.local_lights.maintain();
        result.map(|()| is_new).map_err(|cause| invalid!("the scene cannot be indexed: {cause}"))
    }

    /// An object that the index named.
    pub(super) fn object(&self, index: u32) -> &Placed {
        self.objects[index as usize].as_ref().expect("the index holds only live objects")
    }

    pub(super) fn pose_mut(&mut self, index: u32) -> Option<(&mut Pose, &Mesh)> {
        let object = self.objects[index as usize].as_mut()?;
        Some((object.pose.as_mut()?, &object.mesh))
    }

    /// A light that an index named.
    pub(super) fn light(&self, index: u32) -> &Light {
        &self.lights[index as usize].as_ref().expect("the indexes hold only live lights").0
    }

    fn change(&mut self, change: Change, joints: &mut &[Mat4], weights: &mut &[f32]) -> Indexed {
        match change {
            Change::Add(index, object) => {
                *slot(&mut self.objects, index) = Some(Placed::new(object));
                self.reindex(index, false)?;
            }
            Change::Edit(index, edit) => self.edit(index, edit, joints, weights)?,
            Change::Remove(index) => {
                if let Some(Placed { handle, occluder, .. }) = slot(&mut self.objects, index).take()
                {
                    let removed = handle.map(|handle| self.index.remove(handle)).transpose()?;
                    self.disturb(removed.map(|(entry, _)| entry));
                    occluder.map(|occluder| self.index.remove_occluder(occluder)).transpose()?;
                }
            }
            Change::ReplaceMaterial(pair) => self.replacements.push(pair),
            Change::Light(index, light) => self.set_light(index, light)?,
            Change::Environment(environment) => self.environment = Some(environment),
            Change::Advance(seconds) => self.time += f64::from(seconds),
            #[cfg(feature = "particles")]
            Change::Play(index, effect) => {
                *slot(&mut self.effects, index) =
                    effect.map(|(effect, seed)| Playing::new(effect, seed, self.time));
            }
            #[cfg(feature = "particles")]
            Change::MoveEffect(index, transform) => {
                slot(&mut self.effects, index)
                    .iter_mut()
                    .for_each(|playing| playing.transform = transform);
            }
        }
        Ok(())
    }

    fn replace_materials(&mut self) -> Indexed {
        // Backwards, so that each old material leads straight to the last that it becomes.
        let (replacements, mut outcomes) = (std::mem::take(&mut self.replacements), HashMap::new());
        for [old, new] in replacements.iter().rev() {
            outcomes.insert(
                Arc::as_ptr(&old.0),
                outcomes.get(&Arc::as_ptr(&new.0)).copied().unwrap_or(new),
            );
        }
        for index in 0..self.objects.len() {
            let Some(object) = &self.objects[index] else { continue };
            if let Some(&new) = outcomes.get(&Arc::as_ptr(&object.material.0)) {
                self.edit(index as u32, Edit::Material(new.clone()), &mut &[][..], &mut &[][..])?;
            }
        }
        Ok(())
    }

    fn edit(
        &mut self,
        index: u32,
        edit: Edit,
        joints: &mut &[Mat4],
        weights: &mut &[f32],
    ) -> Indexed {
        let Some(object) = slot(&mut self.objects, index) else { return Ok(()) };
        let moved = matches!(edit, Edit::Transform(_) | Edit::Pose { .. });
        match edit {
            Edit::Transform(transform) if transform != object.transform => {
                object.transform = transform
            }
            Edit::Material(material) if material != object.material => object.material = material,
            Edit::Visible(visible) if visible != object.visible => object.visible = visible,
            Edit::Pose { joints: joint_count, weights: weight_count }
                if joint_count + weight_count > 0 =>
            {
                let (joints, weights) =
                    (joints.split_off(..joint_count), weights.split_off(..weight_count));
                object
                    .pose
                    .get_or_insert_default()
                    .set(joints.unwrap_or_default(), weights.unwrap_or_default());
            }
            Edit::Pose { .. } if object.pose.is_some() => object.pose = None,
            Edit::Highlighted(highlighted) => {
                object.highlighted = highlighted;
                return Ok(());
            }
            // An edit that changes nothing must not cost a cached shadow.
            _ => return Ok(()),
        }
        self.reindex(index, moved)
    }

    /// Brings the indexes up to date with an object.
    fn reindex(&mut self, index: u32, moved: bool) -> Indexed {
        let Some(object) = slot(&mut self.objects, index) else { return Ok(()) };
        let bounds = object.measure();
        object.changed = self.applied;
        let before = object.handle.and_then(|handle| self.index.object(handle));
        let dynamic = moved
            || object.material.0.displaces
            || before.is_some_and(|old| old.mobility == Mobility::Dynamic);
        let mobility = if dynamic { Mobility::Dynamic } else { Mobility::Static };
        let after = ObjectDesc { bounds, mobility, layers: object.layers() };
        match object.handle {
            None => object.handle = Some(self.index.insert(after, index)?),
            Some(handle) => {
                if dynamic {
                    self.index.set_bounds(handle, bounds)?;
                }
                if !moved {
                    self.index.set_layers(handle, after.layers)?;
                }
            }
        }
        match (object.occluder, object.as_occluder()) {
            (Some(handle), Some(_)) if moved => {
                self.index.set_occluder_transform(handle, object.transform)?
            }
            (old, new) => {
                old.map(|handle| self.index.remove_occluder(handle)).transpose()?;
                object.occluder =
                    new.map(|new| self.index.insert_occluder(new, Layers::ALL)).transpose()?;
            }
        }
        self.disturb(before.into_iter().chain([after]));
        Ok(())
    }

    fn disturb(&mut self, entries: impl IntoIterator<Item = ObjectDesc>) {
        let cached = |entry: &ObjectDesc| {
            entry.mobility == Mobility::Static && entry.layers & CASTERS == CASTERS
        };
        self.disturbed.extend(entries.into_iter().filter(cached).map(|entry| entry.bounds));
    }

    fn set_light(&mut self, index: u32, light: Option<Light>) -> Indexed {
        let entry = slot(&mut self.lights, index);
        let bounds = light.as_ref().filter(|light| !light.is_directional()).map(light_bounds);
        let handle = match (entry.take().and_then(|(_, handle)| handle), bounds) {
            (Some(handle), Some(bounds)) => {
                self.local_lights.set_bounds(handle, bounds).map(|()| Some(handle))?
            }
            (Some(handle), None) => self.local_lights.remove(handle).map(|_| None)?,
            (None, Some(bounds)) => Some(self.local_lights.insert(bounds, index)?),
            (None, None) => None,
        };
        *entry = light.map(|light| (light, handle));
        match (self.directional_lights.binary_search(&index), light.is_some() && handle.is_none()) {
            (Err(at), true) => self.directional_lights.insert(at, index),
            (Ok(at), false) => _ = self.directional_lights.remove(at),
            _ => {}
        }
        Ok(())
    }
}

/// Fails only if an index is full.
type Indexed = std::result::Result<(), jogak_spatial::Error>;

pub(super) fn light_bounds(light: &Light) -> Aabb {
    let (center, radius) = light.sector().sphere();
    Aabb::from_center(center, Vec3::splat(radius))
}

impl Placed {
    fn new(Object { mesh, material, transform, visible, casts_shadows }: Object) -> Self {
        Self {
            transform,
            mesh,
            material,
            pose: None,
            center: Vec3::ZERO,
            radius: 0.0,
            scale: 1.0,
            changed: 0,
            mirrored: false,
            highlighted: false,
            occluder: None,
            visible,
            casts_shadows,
            handle: None,
        }
    }

    /// Updates all that follows from its transform and pose, and returns its box.
    fn measure(&mut self) -> Aabb {
        let local = self.pose.as_ref().map_or(self.mesh.bounds(), |pose| pose.bounds(&self.mesh));
        let mut bounds =
            local.transformed(&self.transform).expanded(self.material.desc().shaders.reach);
        if !(bounds.min.is_finite() && bounds.max.is_finite()) {
            bounds = Aabb::from_center(Vec3::ZERO, Vec3::splat(1e30));
        }
        let axes = self.transform.matrix3;
        let lengths = Vec3::new(
            axes.x_axis.length_squared(),
            axes.y_axis.length_squared(),
            axes.z_axis.length_squared(),
        );
        (self.scale, self.mirrored) = (lengths.max_element().sqrt(), axes.determinant() < 0.0);
        (self.center, self.radius) = (bounds.center(), bounds.half_size().length());
        bounds
    }

    fn layers(&self) -> Layers {
        match self.visible {
            false => Layers::NONE,
            true if self.material.desc().alpha == AlphaMode::Blend => BLENDED,
            true if self.casts_shadows => OPAQUE | CASTERS,
            true => OPAQUE,
        }
    }

    /// Large, solid and simple objects hide others. Any custom shader might cut holes.
    fn as_occluder(&self) -> Option<Occluder> {
        let (shape, desc) = (self.mesh.0.occluder.as_ref()?, self.material.desc());
        let solid = desc.alpha == AlphaMode::Opaque
            && desc.shaders.fragment.is_none()
            && !self.material.0.displaces;
        let glam::Mat3A { x_axis: x, y_axis: y, z_axis: z } = self.transform.matrix3;
        let cofactors = glam::Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y));
        let large = |face: &Vec3| (cofactors * *face).length() >= 2.0 * MIN_OCCLUDER_AREA;
        (self.visible && solid && shape.largest.iter().any(large)).then(|| Occluder {
            mesh: shape.meshes[usize::from(desc.double_sided)].clone(),
            transform: self.transform,
        })
    }
}
