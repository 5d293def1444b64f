//! An index for a whole scene.

use std::fmt;

use glam::Affine3A;

use crate::bounds::Extent;
use crate::store::Store;
use crate::{Aabb, Error, Handle, Layers, Occluder, Octree, View};

/// Which of a scene's trees an object is in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Mobility {
    /// It is expected to stay where it is, so what depends on it, such as a shadow, can be cached.
    #[default]
    Static,
    /// It is expected to move.
    Dynamic,
}

const STATIC: usize = Mobility::Static as usize;
const DYNAMIC: usize = Mobility::Dynamic as usize;

/// An object to add to a [`SceneIndex`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ObjectDesc {
    /// Its box in world space.
    pub bounds: Aabb,
    /// Static by default.
    pub mobility: Mobility,
    /// All by default.
    pub layers: Layers,
}

/// Names an occluder in the scene that issued it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct OccluderHandle(Handle);

/// A scene in three trees: of objects that stay, of objects that move, and of occluders.
///
/// The static tree's boxes are tight. The dynamic tree's leaves are enlarged by a margin, so a
/// small move only overwrites the object's own box. Queries on both are exact, and see an edit at
/// once. Call [`maintain`](Self::maintain) once a frame to keep them fast.
///
/// To cull, draw the occluders with `buffer.draw_all(scene.occluders())`, and then ask
/// `scene.all().query(&buffer, ..)`: see [`OcclusionBuffer`](crate::OcclusionBuffer).
#[derive(Clone)]
pub struct SceneIndex<T> {
    objects: Store<T, 3, 2>,
    occluders: Octree<Occluder>,
}

impl<T> Default for SceneIndex<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> fmt::Debug for SceneIndex<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SceneIndex").field("len", &self.len()).finish_non_exhaustive()
    }
}

impl<T> SceneIndex<T> {
    /// An empty scene with a margin of half a metre.
    pub fn new() -> Self {
        Self::with_margin(0.5)
    }

    /// An empty scene in which a dynamic object can move about `margin` in any direction before
    /// the tree has to change. A margin that is negative or NaN counts as zero.
    pub fn with_margin(margin: f32) -> Self {
        Self { objects: Store::new([0.0, margin]), occluders: Octree::new() }
    }

    /// Adds an object.
    ///
    /// # Errors
    /// If the box is not finite or is inverted, or the scene is full.
    pub fn insert(&mut self, object: ObjectDesc, value: T) -> Result<Handle, Error> {
        self.objects.insert(object.mobility as usize, object.bounds.into(), object.layers, value)
    }

    /// Moves or resizes an object.
    ///
    /// A static object becomes dynamic, even if its box is the same, as it may have turned within
    /// it. Then the box that it left is returned: whatever was cached about the static objects in
    /// that region is out of date.
    ///
    /// # Errors
    /// If the handle is stale, or the box is not finite or is inverted.
    #[inline]
    pub fn set_bounds(&mut self, handle: Handle, bounds: Aabb) -> Result<Option<Aabb>, Error> {
        let (part, object) = self.objects.find(handle)?;
        let bounds = Extent::from(bounds).checked()?;
        if part == DYNAMIC {
            self.objects.parts[DYNAMIC].bvh.set_bounds(object, bounds);
            return Ok(None);
        }
        let invalidated = self.objects.parts[STATIC].bvh.entry(object).bounds;
        self.objects.transfer((part, object), DYNAMIC, bounds);
        Ok(Some(invalidated.into()))
    }

    /// Moves an object to the other tree, say once it has come to rest. If that changes anything,
    /// returns the region in which the static objects changed. Fails if the handle is stale.
    pub fn set_mobility(&mut self, handle: Handle, to: Mobility) -> Result<Option<Aabb>, Error> {
        let (part, object) = self.objects.find(handle)?;
        if part == to as usize {
            return Ok(None);
        }
        let bounds = self.objects.parts[part].bvh.entry(object).bounds;
        self.objects.transfer((part, object), to as usize, bounds);
        Ok(Some(bounds.into()))
    }

    /// Changes an object's layers. Fails if the handle is stale.
    pub fn set_layers(&mut self, handle: Handle, layers: Layers) -> Result<(), Error> {
        self.objects.set_layers(handle, layers)
    }

    /// Takes an object out, and returns it as it last was. Fails if the handle is stale.
    pub fn remove(&mut self, handle: Handle) -> Result<(ObjectDesc, T), Error> {
        let object = self.object(handle).ok_or(Error::StaleHandle)?;
        Ok((object, self.objects.remove(handle)?))
    }

    /// Adds an occluder. It is not an object: queries for objects do not find it.
    ///
    /// # Errors
    /// If its transform is not finite, or the scene is full.
    pub fn insert_occluder(
        &mut self,
        occluder: Occluder,
        layers: Layers,
    ) -> Result<OccluderHandle, Error> {
        self.occluders.insert_layered(occluder.bounds(), layers, occluder).map(OccluderHandle)
    }

    /// Moves an occluder.
    ///
    /// # Errors
    /// If the handle is stale, or the transform is not finite.
    pub fn set_occluder_transform(
        &mut self,
        OccluderHandle(handle): OccluderHandle,
        transform: Affine3A,
    ) -> Result<(), Error> {
        let mesh = &self.occluders.get(handle).ok_or(Error::StaleHandle)?.mesh;
        self.occluders.set_bounds(handle, mesh.bounds().transformed(&transform))?;
        self.occluders.get_mut(handle).ok_or(Error::StaleHandle)?.transform = transform;
        Ok(())
    }

    /// Changes an occluder's layers. Fails if the handle is stale.
    pub fn set_occluder_layers(
        &mut self,
        handle: OccluderHandle,
        layers: Layers,
    ) -> Result<(), Error> {
        self.occluders.set_layers(handle.0, layers)
    }

    /// Takes an occluder out. Fails if the handle is stale.
    pub fn remove_occluder(&mut self, handle: OccluderHandle) -> Result<Occluder, Error> {
        self.occluders.remove(handle.0)
    }

    /// Removes everything, and keeps the memory. All handles become stale.
    pub fn clear(&mut self) {
        self.objects.clear();
        self.occluders.clear();
    }

    /// Rebuilds each tree that has been edited enough for that to pay, and tells if any was. Call
    /// it once a frame, between the edits and the queries.
    pub fn maintain(&mut self) -> bool {
        self.objects.maintain() | self.occluders.maintain()
    }

    /// Rebuilds every tree now. Handles stay valid.
    pub fn rebuild(&mut self) {
        self.objects.parts.iter_mut().for_each(|part| part.bvh.rebuild());
        self.occluders.rebuild();
    }

    /// The number of objects.
    pub fn len(&self) -> usize {
        self.objects.len()
    }

    /// Whether there are no objects.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// An object's value.
    pub fn get(&self, handle: Handle) -> Option<&T> {
        self.objects.get(handle)
    }

    /// An object's value, to change.
    pub fn get_mut(&mut self, handle: Handle) -> Option<&mut T> {
        self.objects.get_mut(handle)
    }

    /// An object's box, mobility and layers.
    pub fn object(&self, handle: Handle) -> Option<ObjectDesc> {
        let (part, object) = self.objects.find(handle).ok()?;
        let entry = self.objects.parts[part].bvh.entry(object);
        let mobility = if part == STATIC { Mobility::Static } else { Mobility::Dynamic };
        Some(ObjectDesc { bounds: entry.bounds.into(), mobility, layers: Layers(entry.layers) })
    }

    /// Every object.
    pub fn iter(&self) -> impl Iterator<Item = (Handle, &T)> {
        self.objects.iter()
    }

    /// Queries on static and dynamic objects alike: `scene.all().layers(SHADOWS).query(..)`.
    #[inline]
    pub fn all(&self) -> View<'_, T, Aabb, 3> {
        self.objects.view([true, true])
    }

    /// Queries on the static objects, or on the dynamic ones.
    #[inline]
    pub fn only(&self, mobility: Mobility) -> View<'_, T, Aabb, 3> {
        self.objects.view([mobility == Mobility::Static, mobility == Mobility::Dynamic])
    }

    /// The occluders, for [`OcclusionBuffer::draw_all`](crate::OcclusionBuffer::draw_all).
    #[inline]
    pub fn occluders(&self) -> View<'_, Occluder, Aabb, 3> {
        self.occluders.view()
    }

    /// Checks every rule of the structure, in time proportional to its size. For tests: it only
    /// fails if this crate has a bug.
    pub fn check_invariants(&self) -> Result<(), Error> {
        self.objects.check().and(self.occluders.check_invariants())
    }
}
