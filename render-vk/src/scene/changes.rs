//! The game's side of a scene: handles, and a list of changes for the renderer.

use glam::{Affine3A, Mat4};

use super::mesh_data::MAX_COORDINATE;
use super::slots::{Key, Slots, unique};
use crate::error::ensure;
#[cfg(feature = "particles")]
use crate::particles::Effect;
use crate::{Environment, Light, Material, Mesh, Result};

/// Names an object in its [`Scene`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectHandle(Key);

/// Names a light in its [`Scene`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LightHandle(Key);

/// Names a playing particle effect in its [`Scene`].
#[cfg(feature = "particles")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EffectHandle(Key);

/// A mesh with a material, somewhere.
#[derive(Clone, Debug)]
pub struct Object {
    /// Its shape.
    pub mesh: Mesh,
    /// Its surface.
    pub material: Material,
    /// From the mesh's space to the world. It may mirror.
    pub transform: Affine3A,
    /// Whether it is drawn and casts shadows.
    pub visible: bool,
    /// Whether it casts shadows when visible.
    pub casts_shadows: bool,
}

impl Object {
    /// A visible object that casts shadows.
    pub fn new(mesh: &Mesh, material: &Material, transform: Affine3A) -> Self {
        Self {
            mesh: mesh.clone(),
            material: material.clone(),
            transform,
            visible: true,
            casts_shadows: true,
        }
    }
}

pub(super) enum Change {
    Add(u32, Object),
    Edit(u32, Edit),
    Remove(u32),
    ReplaceMaterial([Material; 2]),
    Light(u32, Option<Light>),
    Environment(Environment),
    Advance(f32),
    #[cfg(feature = "particles")]
    Play(u32, Option<(Effect, u32)>),
    #[cfg(feature = "particles")]
    MoveEffect(u32, Affine3A),
}

pub(super) enum Edit {
    Transform(Affine3A),
    Material(Material),
    Visible(bool),
    Highlighted(bool),
    /// How many of the list's next joints and weights are this object's.
    Pose {
        joints: usize,
        weights: usize,
    },
}

/// What has happened to a [`Scene`] that a renderer has not yet seen. Only a render thread needs to
/// handle one: see [`Scene::take_changes`].
#[derive(Default)]
pub struct Changes {
    /// Zero if this has never held a scene's changes.
    pub(super) scene: u64,
    /// How many of the scene's changes came before these.
    pub(super) preceding: u64,
    pub(super) list: Vec<Change>,
    pub(super) joints: Vec<Mat4>,
    pub(super) weights: Vec<f32>,
}

/// Objects, lights and effects, as the game sees them.
///
/// It checks each edit and notes it for the one [`Renderer`](crate::Renderer) that draws it, which
/// keeps the scene's state. So the two can live on different threads, and a frame in which nothing
/// changes costs nothing here. A renderer holds a scene's meshes until it is given another scene.
///
/// An object is static until it is first moved or posed, and then dynamic for good. Shadows of static
/// objects are cached.
pub struct Scene {
    /// The joints and morph targets that each object's mesh has.
    objects: Slots<(usize, usize)>,
    lights: Slots<()>,
    #[cfg(feature = "particles")]
    effects: Slots<()>,
    changes: Changes,
}

impl Default for Scene {
    fn default() -> Self {
        Self::new()
    }
}

impl Scene {
    /// An empty scene, under the default [`Sky`](crate::Sky).
    pub fn new() -> Self {
        Self {
            objects: Slots::default(),
            lights: Slots::default(),
            #[cfg(feature = "particles")]
            effects: Slots::default(),
            changes: Changes { scene: unique(), ..Changes::default() },
        }
    }

    /// Adds an object.
    pub fn insert(&mut self, object: Object) -> Result<ObjectHandle> {
        check_numbers("a transform", &object.transform.to_cols_array())?;
        let rig = object.mesh.0.rig.as_ref();
        let key =
            self.objects.insert(rig.map_or((0, 0), |rig| (rig.joints.len(), rig.targets.len())));
        self.changes.list.push(Change::Add(key.index, object));
        Ok(ObjectHandle(key))
    }

    /// Removes an object.
    pub fn remove(&mut self, ObjectHandle(key): ObjectHandle) -> Result<()> {
        self.objects.remove(key)?;
        self.changes.list.push(Change::Remove(key.index));
        Ok(())
    }

    /// Moves an object.
    pub fn set_transform(&mut self, object: ObjectHandle, transform: Affine3A) -> Result<()> {
        check_numbers("a transform", &transform.to_cols_array())?;
        self.edit(object, Edit::Transform(transform))
    }

    /// Gives an object another material.
    pub fn set_material(&mut self, object: ObjectHandle, material: &Material) -> Result<()> {
        self.edit(object, Edit::Material(material.clone()))
    }

    /// Gives `new` to every object that has `old`.
    pub fn replace_material(&mut self, old: &Material, new: &Material) {
        self.changes.list.push(Change::ReplaceMaterial([old.clone(), new.clone()]));
    }

    /// Shows or hides an object, and its shadow.
    pub fn set_visible(&mut self, object: ObjectHandle, visible: bool) -> Result<()> {
        self.edit(object, Edit::Visible(visible))
    }

    /// Marks an opaque object for post effects, such as [`Outline`](crate::Outline).
    pub fn set_highlighted(&mut self, object: ObjectHandle, highlighted: bool) -> Result<()> {
        self.edit(object, Edit::Highlighted(highlighted))
    }

    /// Morphs and then skins an object, before its transform applies. `joints` are skinning matrices:
    /// each joint's transform times its inverse bind matrix. Either list may be empty, for none of that.
    pub fn set_pose(
        &mut self,
        object: ObjectHandle,
        joints: &[Mat4],
        morph_weights: &[f32],
    ) -> Result<()> {
        let &(used, targets) = self.objects.get(object.0)?;
        let (given, weights) = (joints.len(), morph_weights.len());
        ensure!(
            given == 0 || given >= used,
            "the mesh uses {used} joints, but the pose has {given}"
        );
        ensure!(
            weights == 0 || weights == targets,
            "the mesh has {targets} morph targets, but the pose has {weights}"
        );
        let joints = &joints[..used.min(given)];
        check_numbers("a joint matrix", bytemuck::cast_slice(joints))?;
        check_numbers("a morph weight", morph_weights)?;
        self.changes.joints.extend_from_slice(joints);
        self.changes.weights.extend_from_slice(morph_weights);
        self.edit(object, Edit::Pose { joints: joints.len(), weights })
    }

    /// Adds a light. There is no limit to their number.
    pub fn insert_light(&mut self, light: Light) -> Result<LightHandle> {
        light.check()?;
        let key = self.lights.insert(());
        self.changes.list.push(Change::Light(key.index, Some(light)));
        Ok(LightHandle(key))
    }

    /// Changes a light. Its cached shadows survive a change of colour or intensity.
    pub fn set_light(&mut self, LightHandle(key): LightHandle, light: Light) -> Result<()> {
        self.lights.get(key)?;
        light.check()?;
        self.changes.list.push(Change::Light(key.index, Some(light)));
        Ok(())
    }

    /// Removes a light.
    pub fn remove_light(&mut self, LightHandle(key): LightHandle) -> Result<()> {
        self.lights.remove(key)?;
        self.changes.list.push(Change::Light(key.index, None));
        Ok(())
    }

    /// Sets what lights the scene from afar, and shows behind it.
    pub fn set_environment(&mut self, environment: &Environment) {
        self.changes.list.push(Change::Environment(environment.clone()));
    }

    /// Moves on the clock that particles and custom shaders follow.
    pub fn advance(&mut self, seconds: f32) -> Result<()> {
        ensure!((0.0..1e6).contains(&seconds), "time cannot advance by {seconds} s");
        self.changes.list.push(Change::Advance(seconds));
        Ok(())
    }

    /// Hands the changes so far to another thread's list. It swaps the two if the renderer has emptied
    /// that one, so nothing is copied or allocated.
    pub fn take_changes(&mut self, other: &mut Changes) {
        let own = &mut self.changes;
        let (scene, total) = (own.scene, own.preceding + own.list.len() as u64);
        if other.list.is_empty() || other.scene != scene {
            std::mem::swap(own, other);
            own.clear();
        } else {
            other.list.append(&mut own.list);
            other.joints.append(&mut own.joints);
            other.weights.append(&mut own.weights);
        }
        (own.scene, own.preceding) = (scene, total);
    }

    fn edit(&mut self, ObjectHandle(key): ObjectHandle, edit: Edit) -> Result<()> {
        self.objects.get(key)?;
        self.changes.list.push(Change::Edit(key.index, edit));
        Ok(())
    }
}

#[cfg(feature = "particles")]
impl Scene {
    /// Starts an effect. The same seed gives the same particles, at any frame rate.
    pub fn insert_effect(
        &mut self,
        effect: &Effect,
        transform: Affine3A,
        seed: u32,
    ) -> Result<EffectHandle> {
        check_numbers("a transform", &transform.to_cols_array())?;
        let key = self.effects.insert(());
        self.changes.list.push(Change::Play(key.index, Some((effect.clone(), seed))));
        self.changes.list.push(Change::MoveEffect(key.index, transform));
        Ok(EffectHandle(key))
    }

    /// Moves an effect's emitters. Particles already born stay in the world.
    pub fn set_effect_transform(
        &mut self,
        EffectHandle(key): EffectHandle,
        transform: Affine3A,
    ) -> Result<()> {
        self.effects.get(key)?;
        check_numbers("a transform", &transform.to_cols_array())?;
        self.changes.list.push(Change::MoveEffect(key.index, transform));
        Ok(())
    }

    /// Removes an effect and its particles.
    pub fn remove_effect(&mut self, EffectHandle(key): EffectHandle) -> Result<()> {
        self.effects.remove(key)?;
        self.changes.list.push(Change::Play(key.index, None));
        Ok(())
    }
}

impl Changes {
    pub(super) fn clear(&mut self) {
        self.list.clear();
        self.joints.clear();
        self.weights.clear();
    }
}

impl AsMut<Changes> for Changes {
    fn as_mut(&mut self) -> &mut Changes {
        self
    }
}

impl AsMut<Changes> for Scene {
    fn as_mut(&mut self) -> &mut Changes {
        &mut self.changes
    }
}

fn check_numbers(what: &str, numbers: &[f32]) -> Result<()> {
    let sound = numbers.iter().fold(true, |sound, number| sound & (number.abs() <= MAX_COORDINATE));
    ensure!(sound, "{what} holds a NaN, or a number beyond {MAX_COORDINATE:e}");
    Ok(())
}
