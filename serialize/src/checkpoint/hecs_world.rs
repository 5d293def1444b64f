//! [`World`] for `hecs`. An entity's [`Guid`] is one of its components.

use hecs::{Entity, EntityRef};
use jogak_reflect::{Guid, Reflect, Registry, Type};

use super::{UnknownComponents, World, saved};

/// Puts a `hecs` entity that also has a [`Guid`] into checkpoints.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Saveable;

/// The parent of a `hecs` entity. The link is saved if the parent has a [`Guid`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parent(pub Entity);

type Visitor<'a> = &'a mut dyn FnMut(&dyn Reflect);

/// hecs reaches components only by their Rust types, so each saved type brings these along.
pub(super) struct Access {
    visit: fn(EntityRef, Visitor),
    get_mut: fn(&mut hecs::World, Entity) -> Option<&mut dyn Reflect>,
    insert: fn(&mut hecs::World, Entity, Box<dyn Reflect>),
    remove: fn(&mut hecs::World, Entity),
}

impl Access {
    pub(super) fn of<T: Reflect>() -> Self {
        Self {
            visit: |entity, visit| entity.get::<&T>().into_iter().for_each(|it| visit(&*it)),
            get_mut: |world, entity| {
                world.query_one_mut::<&mut T>(entity).ok().map(T::as_reflect_mut)
            },
            insert: |world, entity, component| {
                let component =
                    component.downcast::<T>().expect("a kind is used with its own type");
                world.insert_one(entity, *component).expect(ALIVE);
            },
            remove: |world, entity| drop(world.remove_one::<T>(entity)),
        }
    }
}

const ALIVE: &str = "a restore works on living entities";

impl World for hecs::World {
    type Entity = Entity;

    fn saveable(&self, visit: &mut dyn FnMut(Entity, Guid)) {
        let mut query = self.query::<(Entity, &Guid)>().with::<&Saveable>();
        query.iter().for_each(|(entity, guid)| visit(entity, *guid));
    }

    fn identified(&self, visit: &mut dyn FnMut(Entity, Guid)) {
        self.query::<(Entity, &Guid)>().iter().for_each(|(entity, guid)| visit(entity, *guid));
    }

    fn parent(&self, entity: Entity) -> Option<Guid> {
        let Parent(parent) = *self.entity(entity).ok()?.get::<&Parent>()?;
        self.entity(parent).ok()?.get::<&Guid>().map(|guid| *guid)
    }

    fn components(&self, entity: Entity, registry: &Registry, visit: &mut dyn FnMut(&dyn Reflect)) {
        let Ok(entity) = self.entity(entity) else { return };
        let unknown = Type::of::<UnknownComponents>();
        for id in entity.component_types() {
            let ty = if id == unknown.id() { Some(unknown) } else { registry.by_id(id) };
            if let Some(saved) = ty.and_then(saved) {
                (saved.hecs.visit)(entity, visit);
            }
        }
    }

    fn component_mut(&mut self, entity: Entity, ty: &'static Type) -> Option<&mut dyn Reflect> {
        (saved(ty)?.hecs.get_mut)(self, entity)
    }

    fn insert_component(&mut self, entity: Entity, component: Box<dyn Reflect>) {
        if let Some(saved) = saved((*component).reflect_type()) {
            (saved.hecs.insert)(self, entity, component);
        }
    }

    fn remove_component(&mut self, entity: Entity, ty: &'static Type) {
        if let Some(saved) = saved(ty) {
            (saved.hecs.remove)(self, entity);
        }
    }

    fn spawn_saveable(&mut self, guid: Guid) -> Entity {
        self.spawn((guid, Saveable))
    }

    fn despawn_saveable(&mut self, entity: Entity) {
        self.despawn(entity).expect(ALIVE);
    }

    fn set_parent(&mut self, entity: Entity, parent: Option<Entity>) {
        match parent {
            Some(parent) => self.insert_one(entity, Parent(parent)).expect(ALIVE),
            None => drop(self.remove_one::<Parent>(entity)),
        }
    }
}
