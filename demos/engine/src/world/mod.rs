//! The actors of a running level.

mod changes;
mod checkpoint;
mod components;
mod spawn;
mod tree;

use std::sync::Arc;

pub use changes::Changes;
pub(crate) use components::{Unknown, object_name, short_name, to_object};
use glam::Affine3A;
use jogak_reflect::{Guid, Registry};
use jogak_serialize::Loader;
use std::collections::HashMap;
use tree::Tree;

use crate::character::Characters;
use crate::prefab::Prefabs;
use crate::{Actor, Assets, Behavior, Crossing, Info, Result, Transform};

/// Actors with components, in a hierarchy.
///
/// Its queries take any handle, and answer for a despawned actor as for one that has nothing.
pub struct World {
    pub(crate) store: hecs::World,
    pub(crate) tree: Tree,
    by_guid: HashMap<Guid, Actor>,
    registry: Arc<Registry>,
    assets: Assets,
    log: changes::Log,
    pub(crate) prefabs: Prefabs,
    pub(crate) characters: Characters,
    pub(crate) crossings: Vec<Crossing>,
}

impl World {
    /// How many levels the hierarchy may have.
    pub const MAX_DEPTH: usize = 100;
    /// How many actors a world may have.
    pub(crate) const MAX_ACTORS: usize = 4_000_000;

    /// An empty world that knows this program's components.
    pub fn new(assets: Assets) -> Self {
        Self::with_registry(assets, Registry::global().clone())
    }

    /// An empty world that knows the components of `registry`, which may be a game library's too.
    pub fn with_registry(assets: Assets, registry: Registry) -> Self {
        Self {
            store: hecs::World::new(),
            tree: Tree::default(),
            by_guid: HashMap::new(),
            registry: Arc::new(registry),
            assets,
            log: changes::Log::default(),
            prefabs: Prefabs::default(),
            characters: Characters::default(),
            crossings: Vec::new(),
        }
    }

    /// The types that it knows.
    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    pub(crate) fn shared_registry(&self) -> Arc<Registry> {
        self.registry.clone()
    }

    /// The project's files.
    pub fn assets(&self) -> &Assets {
        &self.assets
    }

    /// Loads files with this world's types.
    pub fn loader(&self) -> Loader<'_> {
        Loader { registry: Some(&self.registry), ..Loader::default() }
    }

    /// Runs every enabled [`Behavior`], type by type, and then the triggers.
    pub fn step(&mut self, seconds: f32) -> Result<()> {
        for behaviour in self.shared_registry().types().filter_map(|ty| ty.kind::<Behavior>()) {
            (behaviour.step_all)(self, seconds)?;
        }
        self.cross_triggers();
        Ok(())
    }

    /// How many actors there are.
    pub fn len(&self) -> usize {
        self.by_guid.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.by_guid.is_empty()
    }

    /// Whether the actor is alive.
    pub fn contains(&self, actor: Actor) -> bool {
        self.store.contains(actor)
    }

    /// The actor with this GUID.
    pub fn find(&self, guid: Guid) -> Option<Actor> {
        self.by_guid.get(&guid).copied()
    }

    /// The first actor of this name. It looks at them all.
    pub fn find_named(&self, name: &str) -> Option<Actor> {
        self.actors().find(|&actor| self.get::<Info>(actor).is_some_and(|info| info.name == name))
    }

    fn node(&self, actor: Actor) -> Option<&tree::Node> {
        self.contains(actor).then(|| &self.tree[actor])
    }

    /// An actor's GUID; all zeros once it is gone.
    pub fn guid(&self, actor: Actor) -> Guid {
        self.node(actor).map_or(Guid::default(), |node| node.guid)
    }

    /// Whether a [`Prefab`](crate::Prefab) made it. Levels leave it out, and commands refuse it.
    pub fn is_generated(&self, actor: Actor) -> bool {
        self.node(actor).is_some_and(|node| node.generated)
    }

    /// The actor above it.
    pub fn parent(&self, actor: Actor) -> Option<Actor> {
        self.node(actor)?.parent
    }

    /// An actor's children in order, or for `None`, the actors that have no parent.
    pub fn children(&self, parent: Option<Actor>) -> impl Iterator<Item = Actor> {
        let alive = parent.is_none_or(|parent| self.contains(parent));
        let first = alive.then(|| self.tree.first_child(parent)).flatten();
        std::iter::successors(first, |&child| self.tree[child].next)
    }

    /// An actor and all below it, parents first.
    pub fn subtree(&self, top: Actor) -> impl Iterator<Item = Actor> {
        self.contains(top).then(|| self.tree.subtree(top)).into_iter().flatten()
    }

    /// An actor, its parent, and so on.
    pub fn lineage(&self, actor: Actor) -> impl Iterator<Item = Actor> {
        self.contains(actor).then(|| self.tree.lineage(actor)).into_iter().flatten()
    }

    /// Every actor, parents first.
    pub fn actors(&self) -> impl Iterator<Item = Actor> {
        self.children(None).flat_map(|root| self.tree.subtree(root))
    }

    /// From an actor's space to the world's. It is never out of date.
    pub fn placement(&self, actor: Actor) -> Affine3A {
        let locals = self.lineage(actor).filter_map(|above| self.get::<Transform>(above));
        locals.map(|local| local.matrix()).reduce(|below, above| above * below).unwrap_or_default()
    }

    /// Puts an actor somewhere in the world, whatever its parent is.
    pub fn set_placement(&mut self, actor: Actor, placement: Transform) {
        let within =
            |parent| Transform::from_matrix(self.placement(parent).inverse() * placement.matrix());
        let local = self.parent(actor).map_or(placement, within);
        self.get_mut(actor).into_iter().for_each(|transform| *transform = local);
    }

    /// Where an actor is in the world.
    pub fn position(&self, actor: Actor) -> glam::Vec3 {
        self.placement(actor).translation.into()
    }

    /// Whether the actor and all above it are enabled.
    pub fn is_active(&self, actor: Actor) -> bool {
        let enabled = |above| self.get::<Info>(above).is_some_and(|info| info.enabled);
        self.contains(actor) && self.tree.lineage(actor).all(enabled)
    }

    /// Enables or disables an actor.
    pub fn set_enabled(&mut self, actor: Actor, enabled: bool) {
        self.get_mut::<Info>(actor).into_iter().for_each(|info| info.enabled = enabled);
    }
}
