//! What makes a reflected type a component.

use std::panic::{AssertUnwindSafe, catch_unwind};

use jogak_reflect::prelude::*;
use jogak_reflect::{Kind, Kinds};
use jogak_serialize::checkpoint::Saved;

use crate::{Actor, Error, Result, World};

type Visitor<'a> = &'a mut dyn FnMut(&dyn Reflect);

/// `#[reflect(kind(Component))]` puts a type in the editor, in levels and in checkpoints.
///
/// hecs reaches components only by their Rust types, so each brings these functions along.
pub struct Component {
    pub(crate) visit: fn(hecs::EntityRef, Visitor),
    pub(crate) get_mut: fn(&mut hecs::World, Actor) -> Option<&mut dyn Reflect>,
    pub(crate) add: fn(&mut hecs::EntityBuilder, Box<dyn Reflect>),
    pub(crate) remove: fn(&mut hecs::World, Actor),
}

impl<T: Reflect> Kind<T> for Component {
    fn new() -> Self {
        Self {
            visit: |actor, visit| actor.get::<&T>().into_iter().for_each(|it| visit(&*it)),
            get_mut: |store, actor| {
                store.query_one_mut::<&mut T>(actor).ok().map(T::as_reflect_mut)
            },
            add: |builder, component| {
                builder.add(*component.downcast::<T>().expect("a kind is used with its own type"));
            },
            remove: |store, actor| drop(store.remove_one::<T>(actor)),
        }
    }

    fn implies(kinds: &mut Kinds<T>) {
        kinds.add::<Saved>();
    }
}

/// What a [`Behavior`] does.
pub trait Step: Reflect + Default {
    /// Advances by one fixed step. Meanwhile the world holds a default in this component's place.
    fn step(&mut self, actor: Actor, world: &mut World, seconds: f32);
}

/// `#[reflect(kind(Behavior))]` makes a [`Component`] that [`World::step`] runs while it is enabled.
pub struct Behavior {
    pub(crate) step_all: fn(&mut World, f32) -> Result<()>,
}

impl<T: Step> Kind<T> for Behavior {
    fn new() -> Self {
        Self { step_all: step_all::<T> }
    }

    fn implies(kinds: &mut Kinds<T>) {
        kinds.add::<Component>();
    }
}

/// This is compiled into the library that declares `T`, which a panic must not leave.
fn step_all<T: Step>(world: &mut World, seconds: f32) -> Result<()> {
    for actor in world.enabled::<T>() {
        let Some(mut component) = world.get_mut::<T>(actor).map(std::mem::take) else { continue };
        let stepped = catch_unwind(AssertUnwindSafe(|| component.step(actor, world, seconds)));
        if let Some(place) = world.get_mut::<T>(actor) {
            *place = component;
        }
        stepped.map_err(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let message = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or_default().into();
            Error::Panic { component: T::type_info().name().into(), message }
        })?;
    }
    Ok(())
}
