//! Checkpoints of the [saveable](Info::saveable) actors.

use std::collections::BTreeMap;

use jogak_reflect::prelude::*;
use jogak_reflect::{Guid, Registry, Type, Value};
use jogak_serialize::Loader;
use jogak_serialize::checkpoint::{self, Checkpoint, Order, Restored, UnknownComponents};

use super::{Unknown, World};
use crate::actor::derive_guid;
use crate::{Actor, ActorData, Component, Info, Result};

impl World {
    /// Saves the saveable actors with all their components.
    pub fn checkpoint(&self) -> Result<Checkpoint> {
        Ok(Checkpoint::capture_with(&Store(self), &self.registry)?)
    }

    /// A hash of the saveable actors, their parents and all below them, which is the same on any
    /// machine. Keep that of a fresh level in its checkpoints: if the level's is another later on, a
    /// restore would undo edits to it.
    pub fn saveable_digest(&self) -> Result<Guid> {
        let mut actors = self.having::<Info>();
        actors.retain(|&actor| self.get::<Info>(actor).is_some_and(|info| info.saveable));
        actors.into_iter().try_fold(Guid::default(), |digest, actor| {
            let parent = self.parent(actor).map(|parent| self.guid(parent)).unwrap_or_default();
            let text = jogak_serialize::to_json5(&self.actor_value(actor)?)?;
            Ok(derive_guid(derive_guid(digest, &parent.0), text.as_bytes()))
        })
    }

    /// Puts the saveable actors back as they were, and leaves the others alone.
    pub fn restore(&mut self, checkpoint: &Checkpoint) -> Result<Restored> {
        let registry = self.registry.clone();
        let loader = Loader { registry: Some(&registry), ..Loader::default() };
        let restored = checkpoint.restore_with(&mut Store(&mut *self), &loader)?;
        self.expand_prefabs();
        Ok(restored)
    }
}

/// What components with a `CustomSave` stored, where this build lacks their types. Only checkpoints hold it.
struct UnknownCustom(BTreeMap<String, Value>);

/// Keeps the trait's methods, which check nothing, out of [`World`]'s own interface.
struct Store<W>(W);

/// A capture borrows the world and only reads; a restore borrows it for change.
trait Lent: std::ops::Deref<Target = World> {
    fn edit(&mut self) -> &mut World;
}

impl Lent for &World {
    fn edit(&mut self) -> &mut World {
        unreachable!("a capture only reads")
    }
}

impl Lent for &mut World {
    fn edit(&mut self) -> &mut World {
        self
    }
}

impl<W: Lent> checkpoint::World for Store<W> {
    type Entity = Actor;

    fn saveable(&self, visit: &mut dyn FnMut(Actor, Guid)) {
        for (actor, info) in &mut self.0.store.query::<(Actor, &Info)>() {
            if info.saveable {
                visit(actor, self.0.tree[actor].guid);
            }
        }
    }

    fn identified(&self, visit: &mut dyn FnMut(Actor, Guid)) {
        self.0.by_guid.iter().for_each(|(&guid, &actor)| visit(actor, guid));
    }

    fn parent(&self, actor: Actor) -> Option<Guid> {
        self.0.parent(actor).map(|parent| self.0.guid(parent))
    }

    fn components(&self, actor: Actor, _: &Registry, visit: &mut dyn FnMut(&dyn Reflect)) {
        for ty in self.0.unsorted_types(actor) {
            self.0.with_component(actor, ty, &mut *visit);
        }
        if let Ok(kept) = self.0.store.get::<&Unknown>(actor) {
            let custom = self.0.store.get::<&UnknownCustom>(actor).map(|custom| custom.0.clone());
            visit(&UnknownComponents {
                components: kept.0.clone(),
                custom: custom.unwrap_or_default(),
            });
        }
    }

    fn component_mut(&mut self, actor: Actor, ty: &'static Type) -> Option<&mut dyn Reflect> {
        self.0.edit().dynamic_mut(actor, ty)
    }

    fn insert_component(&mut self, actor: Actor, component: Box<dyn Reflect>) {
        let world = self.0.edit();
        let inserted = match component.downcast::<UnknownComponents>() {
            Ok(kept) => world
                .store
                .insert(actor, (Unknown(kept.components), UnknownCustom(kept.custom)))
                .is_ok(),
            Err(component) => world.insert_dynamic(actor, component).is_ok(),
        };
        debug_assert!(inserted, "a restore works on living actors and loaded values");
    }

    fn remove_component(&mut self, actor: Actor, ty: &'static Type) {
        let world = self.0.edit();
        world.note(actor, ty);
        match ty.kind::<Component>() {
            Some(_) if super::components::is_intrinsic(ty) => {}
            Some(kind) => (kind.remove)(&mut world.store, actor),
            None => drop((
                world.store.remove_one::<Unknown>(actor),
                world.store.remove_one::<UnknownCustom>(actor),
            )),
        }
    }

    fn spawn_saveable(&mut self, guid: Guid) -> Actor {
        let world = self.0.edit();
        let data = ActorData { guid: Some(guid), ..ActorData::default() };
        let made = world.create(data, None, None, false, &mut hecs::EntityBuilder::new());
        made.ok().and(world.find(guid)).expect("an actor without components can always be made")
    }

    fn despawn_saveable(&mut self, actor: Actor) {
        self.0.edit().despawn(actor);
    }

    fn set_parent(&mut self, actor: Actor, parent: Option<Actor>) {
        // An actor that is not saved may have come between the two since, and make this a loop.
        let _ = self.0.edit().set_parent(actor, parent, None);
    }

    fn order(&self, actor: Actor) -> Order {
        self.0.tree[actor].next.map_or(Order::Last, |next| Order::Before(self.0.guid(next)))
    }

    fn move_before(&mut self, actor: Actor, sibling: Option<Actor>) {
        let parent = self.0.parent(actor);
        let moved = self.0.edit().set_parent(actor, parent, sibling);
        debug_assert!(moved.is_ok(), "the actor keeps its parent");
    }
}
