//! The quadtree and the octree.

use std::fmt;
use std::marker::PhantomData;
use std::ops::ControlFlow;

use crate::store::Store;
use crate::{Aabb, Bounds, Error, Handle, Hit, Layers, Rect, Shape, View};

/// A [`Tree`] of rectangles.
pub type Quadtree<T> = Tree<T, Rect, 2>;
/// A [`Tree`] of boxes.
pub type Octree<T> = Tree<T, Aabb, 3>;

/// Values of type `T`, each with a box, indexed by where they are. Use it as [`Quadtree`] or
/// [`Octree`].
///
/// Queries see an edit at once. Edits slowly loosen the tree, and
/// [`maintain`](Self::maintain) restores its speed; nothing is ever rebuilt behind your back.
///
/// The common queries are here. [`view`](Self::view) has them all, and layer masks.
#[derive(Clone)]
pub struct Tree<T, B, const D: usize> {
    pub(crate) store: Store<T, D, 1>,
    pub(crate) bounds: PhantomData<B>,
}

impl<T, B: Bounds<D>, const D: usize> Default for Tree<T, B, D> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T, B, const D: usize> fmt::Debug for Tree<T, B, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tree").field("len", &self.store.len()).finish_non_exhaustive()
    }
}

impl<T, B: Bounds<D>, const D: usize> Tree<T, B, D> {
    /// An empty tree. There are no world bounds to declare.
    pub fn new() -> Self {
        Self { store: Store::new([0.0]), bounds: PhantomData }
    }

    /// Builds a tree in one go, with every object on all layers. Until the first edit,
    /// [`iter`](Self::iter) gives the handles in the order of `objects`.
    ///
    /// # Errors
    /// If any box is not finite or is inverted, or there are too many.
    pub fn build(objects: impl IntoIterator<Item = (B, T)>) -> Result<Self, Error> {
        Self::build_layered(objects.into_iter().map(|(bounds, value)| (bounds, Layers::ALL, value)))
    }

    /// Like [`build`](Self::build), with each object's layers.
    pub fn build_layered(objects: impl IntoIterator<Item = (B, Layers, T)>) -> Result<Self, Error> {
        let objects =
            objects.into_iter().map(|(bounds, layers, value)| (bounds.into(), layers, value));
        Ok(Self { store: Store::build(objects)?, bounds: PhantomData })
    }

    /// Adds an object on all layers.
    ///
    /// # Errors
    /// If the box is not finite or is inverted, or the tree is full.
    pub fn insert(&mut self, bounds: B, value: T) -> Result<Handle, Error> {
        self.insert_layered(bounds, Layers::ALL, value)
    }

    /// Like [`insert`](Self::insert), on the given layers.
    pub fn insert_layered(&mut self, bounds: B, layers: Layers, value: T) -> Result<Handle, Error> {
        self.store.insert(0, bounds.into(), layers, value)
    }

    /// Moves or resizes an object.
    ///
    /// # Errors
    /// If the handle is stale, or the box is not finite or is inverted.
    #[inline]
    pub fn set_bounds(&mut self, handle: Handle, bounds: B) -> Result<(), Error> {
        let (_, object) = self.store.find(handle)?;
        self.store.parts[0].bvh.set_bounds(object, bounds.into().checked()?);
        Ok(())
    }

    /// Changes an object's layers. Fails if the handle is stale.
    pub fn set_layers(&mut self, handle: Handle, layers: Layers) -> Result<(), Error> {
        self.store.set_layers(handle, layers)
    }

    /// Takes an object out. Fails if the handle is stale.
    pub fn remove(&mut self, handle: Handle) -> Result<T, Error> {
        self.store.remove(handle)
    }

    /// Removes every object, and keeps the memory. All handles become stale.
    pub fn clear(&mut self) {
        self.store.clear();
    }

    /// Rebuilds the tree if it has been edited enough for that to pay, and tells if it did. Call it
    /// once a frame, between the edits and the queries.
    pub fn maintain(&mut self) -> bool {
        self.store.maintain()
    }

    /// Rebuilds the tree now. Handles stay valid.
    pub fn rebuild(&mut self) {
        self.store.parts[0].bvh.rebuild();
    }

    /// The number of objects.
    pub fn len(&self) -> usize {
        self.store.len()
    }

    /// Whether there are no objects.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// An object's value.
    pub fn get(&self, handle: Handle) -> Option<&T> {
        self.store.get(handle)
    }

    /// An object's value, to change.
    pub fn get_mut(&mut self, handle: Handle) -> Option<&mut T> {
        self.store.get_mut(handle)
    }

    /// An object's box.
    pub fn bounds(&self, handle: Handle) -> Option<B> {
        self.store.entry(handle).map(|entry| entry.bounds.into())
    }

    /// An object's layers.
    pub fn layers(&self, handle: Handle) -> Option<Layers> {
        self.store.entry(handle).map(|entry| Layers(entry.layers))
    }

    /// Every object.
    pub fn iter(&self) -> impl Iterator<Item = (Handle, &T)> {
        self.store.iter()
    }

    /// All the queries: `tree.view().layers(ENEMIES).query(..)`.
    #[inline]
    pub fn view(&self) -> View<'_, T, B, D> {
        self.store.view([true])
    }

    /// [`View::query`] on all layers.
    #[inline]
    pub fn query<'a>(&'a self, shape: &impl Shape<D>, visit: impl FnMut(Handle, &'a T)) {
        self.view().query(shape, visit);
    }

    /// [`View::try_query`] on all layers.
    #[inline]
    pub fn try_query<'a, R>(
        &'a self,
        shape: &impl Shape<D>,
        visit: impl FnMut(Handle, &'a T) -> ControlFlow<R>,
    ) -> ControlFlow<R> {
        self.view().try_query(shape, visit)
    }

    /// [`View::cast_ray`] on all layers.
    #[inline]
    pub fn cast_ray<'a>(
        &'a self,
        ray: &B::Ray,
        test: impl FnMut(Handle, &'a T, f32) -> Option<f32>,
    ) -> Option<Hit> {
        self.view().cast_ray(ray, test)
    }

    /// [`View::nearest`] on all layers.
    pub fn nearest(&self, point: B::Point, count: usize, hits: &mut Vec<Hit>) {
        self.view().nearest(point, count, hits);
    }

    /// The bytes that the tree has allocated, without any that the values own.
    pub fn memory_used(&self) -> usize {
        self.store.memory_used()
    }

    /// Frees spare capacity, and the buffers that a rebuild keeps for the next.
    pub fn shrink_to_fit(&mut self) {
        self.store.shrink_to_fit();
    }

    /// Checks every rule of the structure, in time proportional to its size. For tests: it only
    /// fails if this crate has a bug.
    pub fn check_invariants(&self) -> Result<(), Error> {
        self.store.check()
    }
}
