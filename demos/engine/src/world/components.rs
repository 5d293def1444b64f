//! Reaching components by type, by name and by interface.

use jogak_reflect::prelude::*;
use jogak_reflect::{Name, Type, Value};

use super::World;
use crate::error::ensure;
use crate::{Actor, Component, Error, Info, Result, Transform};

/// The components that this build has no type for, each a [`Value::Object`].
#[derive(Default)]
pub(crate) struct Unknown(pub(crate) Vec<Value>);

/// A type's name without its module.
pub(crate) fn short_name(name: &str) -> &str {
    name.rsplit("::").next().unwrap_or(name)
}

pub(crate) fn object_name(value: &Value) -> &str {
    if let Value::Object(name, _) = value { name } else { "" }
}

/// A component with the name of its type.
pub(crate) fn to_object(component: &dyn Reflect) -> Result<Value> {
    Ok(match component.downcast_ref::<Value>() {
        Some(kept) => kept.clone(),
        None => {
            let name = Name::clone(component.reflect_type().qualified_name());
            Value::Object(name, Box::new(component.to_value()?))
        }
    })
}

impl World {
    /// An actor's component.
    pub fn get<T: Reflect>(&self, actor: Actor) -> Option<hecs::Ref<'_, T>> {
        self.store.get::<&T>(actor).ok()
    }

    /// An actor's component, which is then counted as [changed](World::take_changes).
    pub fn get_mut<T: Reflect>(&mut self, actor: Actor) -> Option<&mut T> {
        self.note(actor, T::type_info());
        self.store.query_one_mut::<&mut T>(actor).ok()
    }

    /// An actor's component, if it is switched on and the actor is active.
    pub fn get_enabled<T: Reflect>(&self, actor: Actor) -> Option<hecs::Ref<'_, T>> {
        self.get(actor).filter(|_| self.is_enabled(actor, T::type_info()))
    }

    fn is_enabled(&self, actor: Actor, ty: &Type) -> bool {
        self.get::<Info>(actor).is_some_and(|info| info.enabled && info.leaves_on(ty))
            && self.parent(actor).is_none_or(|parent| self.is_active(parent))
    }

    /// Switches one of an actor's components on or off.
    pub fn set_component_enabled<T: Reflect>(&mut self, actor: Actor, enabled: bool) {
        let Some(info) = self.get_mut::<Info>(actor) else { return };
        info.disabled.retain(|name| !T::type_info().answers_to(name));
        info.disabled.extend((!enabled).then(|| T::type_info().name().into()));
    }

    /// The actors that have a `T`, in the order of their GUIDs, which is the same after any load.
    pub fn having<T: Reflect>(&self) -> Vec<Actor> {
        self.sorted(self.store.query::<Actor>().with::<&T>().iter())
    }

    fn sorted(&self, actors: impl Iterator<Item = Actor>) -> Vec<Actor> {
        let keyed = actors.map(|actor| (u128::from_be_bytes(self.tree[actor].guid.0), actor));
        let mut keyed: Vec<_> = keyed.collect();
        keyed.sort_unstable_by_key(|&(guid, _)| guid);
        keyed.into_iter().map(|(_, actor)| actor).collect()
    }

    /// Those of [`World::having`] for which it is enabled.
    pub fn enabled<T: Reflect>(&self) -> Vec<Actor> {
        let mut query = self.store.query::<(Actor, &Info)>().with::<&T>();
        // Neighbours in the store are mostly siblings, or a parent and its child.
        let (mut sibling, mut last) = ((None, true), (None, true));
        let enabled = query.iter().filter(|&(actor, info)| {
            let parent = self.tree[actor].parent;
            if parent != sibling.0 {
                let is_active = || parent.is_none_or(|parent| self.is_active(parent));
                sibling = if parent == last.0 { last } else { (parent, is_active()) };
            }
            last = (Some(actor), sibling.1 && info.enabled);
            last.1 && info.leaves_on(T::type_info())
        });
        self.sorted(enabled.map(|(actor, _)| actor))
    }

    /// The types of an actor's components by name, [`Info`] and [`Transform`] among them.
    pub fn component_types(&self, actor: Actor) -> Vec<&'static Type> {
        let mut types: Vec<_> = self.unsorted_types(actor).collect();
        types.sort_unstable_by_key(|ty| ty.name());
        types
    }

    pub(crate) fn unsorted_types(&self, actor: Actor) -> impl Iterator<Item = &'static Type> {
        let ids = self.store.entity(actor).into_iter().flat_map(|actor| actor.component_types());
        ids.filter_map(|id| self.registry.by_id(id)).filter(|ty| ty.kind::<Component>().is_some())
    }

    /// A copy of each of an actor's components but [`Info`] and [`Transform`], as a
    /// [`Value::Object`], by name. Those that this build has no type for are among them.
    pub fn component_values(&self, actor: Actor) -> Result<Vec<Value>> {
        let types = self.unsorted_types(actor).filter(|ty| !is_intrinsic(ty));
        let values = types.filter_map(|ty| self.with_component(actor, ty, to_object));
        let mut values = values.collect::<Result<Vec<_>>>()?;
        values.extend(self.store.get::<&Unknown>(actor).iter().flat_map(|kept| kept.0.clone()));
        values.sort_by(|a, b| short_name(object_name(a)).cmp(short_name(object_name(b))));
        Ok(values)
    }

    /// Lends a component whose type is known only at run time.
    pub fn with_component<R>(
        &self,
        actor: Actor,
        ty: &Type,
        read: impl FnOnce(&dyn Reflect) -> R,
    ) -> Option<R> {
        let (mut read, mut result) = (Some(read), None);
        (ty.kind::<Component>()?.visit)(self.store.entity(actor).ok()?, &mut |component| {
            result = read.take().map(|read| read(component));
        });
        result
    }

    pub(crate) fn dynamic_mut(&mut self, actor: Actor, ty: &Type) -> Option<&mut dyn Reflect> {
        self.note(actor, ty);
        (ty.kind::<Component>()?.get_mut)(&mut self.store, actor)
    }

    /// The actors with an enabled component that is marked `#[reflect(implements(Trait))]`, for
    /// `I = dyn Trait`. It looks at every actor, so keep the list.
    pub fn implementing<I: ?Sized + 'static>(&self) -> Vec<Actor> {
        self.actors().filter(|&actor| self.implementor::<I>(actor).is_some()).collect()
    }

    fn implementor<I: ?Sized + 'static>(&self, actor: Actor) -> Option<&'static Type> {
        let fits = |ty: &&Type| ty.implements::<I>() && self.is_enabled(actor, ty);
        self.unsorted_types(actor).filter(fits).min_by_key(|ty| ty.name())
    }

    /// Lends the actor's enabled component that implements an interface; of several, the first by name.
    pub fn with_interface<I: ?Sized + 'static, R>(
        &self,
        actor: Actor,
        read: impl FnOnce(&I) -> R,
    ) -> Option<R> {
        self.with_component(actor, self.implementor::<I>(actor)?, |it| it.cast_ref().map(read))?
    }

    /// The same component, to change.
    pub fn interface_mut<I: ?Sized + 'static>(&mut self, actor: Actor) -> Option<&mut I> {
        self.dynamic_mut(actor, self.implementor::<I>(actor)?)?.cast_mut()
    }

    /// Adds a component, or replaces the one of its type. It is saved if it is a [`Component`].
    pub fn insert<T: Reflect>(&mut self, actor: Actor, component: T) -> Result<()> {
        self.note(actor, T::type_info());
        self.store.insert_one(actor, component).map_err(|_| Error::Gone)
    }

    /// Takes a component off, unless it is [`Info`] or [`Transform`].
    pub fn remove<T: Reflect>(&mut self, actor: Actor) -> Option<T> {
        self.note(actor, T::type_info());
        (!is_intrinsic(T::type_info())).then(|| self.store.remove_one(actor).ok())?
    }

    pub(crate) fn component_type(&self, name: &str) -> Option<&'static Type> {
        self.registry.get(name).ok().filter(|ty| ty.kind::<Component>().is_some())
    }

    /// Checks that the actor may be given this component, and returns its name.
    pub(crate) fn check_addition(&self, actor: Actor, component: &dyn Reflect) -> Result<String> {
        let name = name_of(component);
        let kept =
            self.store.get::<&Unknown>(actor).is_ok_and(|kept| kept.position(name).is_some());
        let known = self.unsorted_types(actor).any(|ty| ty.name() == name);
        ensure!(!name.is_empty(), "a component needs the name of its type");
        ensure!(!kept && !known, "the actor already has a {name}");
        Ok(name.into())
    }

    /// Adds a component that has been checked, and that the actor lacks.
    pub(crate) fn insert_dynamic(
        &mut self,
        actor: Actor,
        component: Box<dyn Reflect>,
    ) -> Result<()> {
        self.note(actor, (*component).reflect_type());
        let mut unknown = self.store.remove_one::<Unknown>(actor).unwrap_or_default();
        let mut builder = hecs::EntityBuilder::new();
        let added = insert_into(&mut builder, &mut unknown, component);
        if !unknown.0.is_empty() {
            builder.add(unknown);
        }
        self.store.insert(actor, builder.build()).map_err(|_| Error::Gone).and(added)
    }

    /// Takes a component off by name, and returns its value.
    pub(crate) fn remove_named(&mut self, actor: Actor, name: &str) -> Result<Value> {
        self.note(actor, Value::type_info());
        let lacks = || Error::Invalid(format!("the actor has no {name}"));
        let Some(ty) = self.component_type(name) else {
            let kept = self.store.query_one_mut::<&mut Unknown>(actor).map_err(|_| lacks())?;
            return Ok(kept.0.remove(kept.position(name).ok_or_else(lacks)?));
        };
        ensure!(!is_intrinsic(ty), "every actor keeps its {ty}");
        let value = self.with_component(actor, ty, to_object).ok_or_else(lacks)??;
        self.note(actor, ty);
        ty.kind::<Component>().inspect(|kind| (kind.remove)(&mut self.store, actor));
        Ok(value)
    }
}

impl Unknown {
    pub(crate) fn position(&self, name: &str) -> Option<usize> {
        self.0.iter().position(|kept| short_name(object_name(kept)) == short_name(name))
    }
}

pub(super) fn is_intrinsic(ty: &Type) -> bool {
    ty.is::<Info>() || ty.is::<Transform>()
}

pub(super) fn insert_into(
    builder: &mut hecs::EntityBuilder,
    unknown: &mut Unknown,
    component: Box<dyn Reflect>,
) -> Result<()> {
    match (*component).reflect_type().kind::<Component>() {
        Some(kind) => (kind.add)(builder, component),
        None => unknown.0.push(to_object(&*component)?),
    }
    Ok(())
}

/// The name under which a component is told from the actor's others.
pub(super) fn name_of(component: &dyn Reflect) -> &str {
    match component.downcast_ref::<Value>() {
        Some(kept) => short_name(object_name(kept)),
        None => component.reflect_type().name(),
    }
}
