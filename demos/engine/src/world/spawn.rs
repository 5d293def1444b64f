//! Making, moving and removing actors.

use jogak_reflect::prelude::*;
use jogak_reflect::{Guid, Value};
use std::collections::HashSet;

use super::World;
use super::components::{Unknown, insert_into, is_intrinsic, name_of};
use crate::actor::assign_guids;
use crate::error::ensure;
use crate::{Actor, ActorData, Error, Info, Prefab, Result, Transform};

impl World {
    /// Adds an actor and all below it, after its siblings.
    pub fn spawn(&mut self, mut data: ActorData, parent: Option<Actor>) -> Result<Actor> {
        let guid = *data.guid.get_or_insert_with(Guid::random);
        self.spawn_all(vec![data], parent, None, false)?;
        self.expand_prefabs();
        self.find(guid).ok_or(Error::NoActor(guid))
    }

    /// Adds all of `actors`, or none.
    pub(crate) fn spawn_all(
        &mut self,
        mut actors: Vec<ActorData>,
        parent: Option<Actor>,
        before: Option<Actor>,
        generated: bool,
    ) -> Result<()> {
        self.check_place(parent, before)?;
        assign_guids(&mut actors, parent.map_or(Guid::default(), |parent| self.guid(parent)));
        let mut guids = HashSet::new();
        self.check_actors(&actors, self.depth(parent), &mut guids)?;
        let total = self.len() + guids.len();
        ensure!(total <= Self::MAX_ACTORS, "a world has at most {} actors", Self::MAX_ACTORS);
        self.by_guid.reserve(guids.len());
        let builder = &mut hecs::EntityBuilder::new();
        actors
            .into_iter()
            .try_for_each(|data| self.create(data, parent, before, generated, builder))
    }

    fn depth(&self, actor: Option<Actor>) -> usize {
        actor.map_or(0, |actor| self.lineage(actor).count())
    }

    fn check_place(&self, parent: Option<Actor>, before: Option<Actor>) -> Result<()> {
        if !parent.into_iter().chain(before).all(|actor| self.contains(actor)) {
            return Err(Error::Gone);
        }
        let is_sibling = before.is_none_or(|before| self.parent(before) == parent);
        ensure!(is_sibling, "the actor to go before has another parent");
        Ok(())
    }

    fn check_actors(
        &self,
        actors: &[ActorData],
        above: usize,
        guids: &mut HashSet<Guid>,
    ) -> Result<()> {
        for actor in actors {
            let (guid, name) = (actor.guid.unwrap_or_default(), &actor.info.name);
            ensure!(above < Self::MAX_DEPTH, "{name:?} is over {} levels deep", Self::MAX_DEPTH);
            let is_new = guids.insert(guid) && self.find(guid).is_none();
            ensure!(is_new, "{name:?} has the GUID of another actor, {guid}");
            let mut names: Vec<_> = actor.components.iter().map(|it| name_of(&**it)).collect();
            names.sort_unstable();
            let twice = names.windows(2).find(|pair| pair[0] == pair[1]).map(|pair| pair[0]);
            let intrinsic =
                actor.components.iter().map(|it| (**it).reflect_type()).find(|ty| is_intrinsic(ty));
            if let Some(twice) = twice.or(intrinsic.map(|ty| ty.name())) {
                return Err(Error::Invalid(format!("{name:?} has more than one {twice}")));
            }
            self.check_actors(&actor.children, above + 1, guids)?;
        }
        Ok(())
    }

    pub(super) fn create(
        &mut self,
        data: ActorData,
        parent: Option<Actor>,
        before: Option<Actor>,
        generated: bool,
        builder: &mut hecs::EntityBuilder,
    ) -> Result<()> {
        let mut unknown = Unknown::default();
        data.components.into_iter().try_for_each(|it| insert_into(builder, &mut unknown, it))?;
        if !unknown.0.is_empty() {
            builder.add(unknown);
        }
        let ty = if builder.has::<Prefab>() { Prefab::type_info() } else { Value::type_info() };
        let actor = self.store.spawn(builder.add(data.info).add(data.transform).build());
        let guid = data.guid.unwrap_or_default();
        self.by_guid.insert(guid, actor);
        self.tree.create(actor, guid, generated);
        self.tree.link(actor, parent, before);
        self.note(actor, ty);
        let mut children = data.children.into_iter();
        children.try_for_each(|child| self.create(child, Some(actor), None, generated, builder))
    }

    /// Removes an actor and all below it.
    pub fn despawn(&mut self, top: Actor) {
        let doomed: Vec<_> = self.subtree(top).collect();
        if !doomed.is_empty() {
            self.tree.unlink(top);
        }
        for actor in doomed {
            self.by_guid.remove(&self.tree[actor].guid);
            self.log.removed.push((actor, self.tree[actor].guid));
            let _ = self.store.despawn(actor);
        }
        self.log.restructured = true;
    }

    /// Removes every actor.
    pub fn clear(&mut self) {
        while let Some(root) = self.tree.first_child(None) {
            self.despawn(root);
        }
    }

    /// Moves an actor in the hierarchy, to before one of `parent`'s children or else after them all.
    /// Its [`Transform`] stays, so it moves in the world if the new parent is elsewhere.
    pub fn set_parent(
        &mut self,
        actor: Actor,
        parent: Option<Actor>,
        before: Option<Actor>,
    ) -> Result<()> {
        self.check_place(parent, before)?;
        if !self.contains(actor) {
            return Err(Error::Gone);
        }
        let loops = parent.is_some_and(|parent| self.lineage(parent).any(|above| above == actor));
        ensure!(!loops, "an actor cannot go below itself");
        let depth = self.depth(parent);
        let fits = depth < self.depth(Some(actor))
            || self.tree.descent(actor).all(|(_, below)| depth + below < Self::MAX_DEPTH);
        ensure!(fits, "the hierarchy would be over {} levels deep", Self::MAX_DEPTH);
        if before != Some(actor) {
            self.tree.unlink(actor);
            self.tree.link(actor, parent, before);
            self.note(actor, Transform::type_info());
            self.log.restructured = true;
        }
        Ok(())
    }

    /// A copy of an actor and all below it that no prefab made, as an [`ActorData`]'s value. It holds
    /// nothing of a game library.
    pub(crate) fn actor_value(&self, actor: Actor) -> Result<Value> {
        let mut fields = vec![("guid".into(), Some(self.guid(actor)).into())];
        let info = self.get::<Info>(actor).ok_or(Error::Gone)?.to_value()?;
        for base in [info, self.get::<Transform>(actor).ok_or(Error::Gone)?.to_value()?] {
            if let Value::Struct(own) = base {
                fields.extend(own);
            }
        }
        fields.push(("components".into(), Value::List(self.component_values(actor)?)));
        fields.push(("children".into(), self.children_value(Some(actor))?));
        Ok(Value::Struct(fields))
    }

    pub(crate) fn children_value(&self, parent: Option<Actor>) -> Result<Value> {
        let own = self.children(parent).filter(|&child| !self.is_generated(child));
        Ok(Value::List(own.map(|child| self.actor_value(child)).collect::<Result<_>>()?))
    }

    /// The same as an [`ActorData`].
    pub(crate) fn actor_data(&self, actor: Actor) -> Result<ActorData> {
        let components = self.component_values(actor)?;
        let own = self.children(Some(actor)).filter(|&child| !self.is_generated(child));
        Ok(ActorData {
            guid: Some(self.guid(actor)),
            info: Info::clone(&*self.get(actor).ok_or(Error::Gone)?),
            transform: *self.get(actor).ok_or(Error::Gone)?,
            components: components
                .iter()
                .map(|value| self.convert(value))
                .collect::<Result<_>>()?,
            children: own.map(|child| self.actor_data(child)).collect::<Result<_>>()?,
        })
    }

    /// Makes a `T` of a value, with this world's types.
    pub(crate) fn convert<T: Reflect>(&self, value: &Value) -> Result<T> {
        let mut converter =
            jogak_reflect::Converter { registry: Some(&self.registry), ..Default::default() };
        Ok(converter.convert_to(value)?)
    }
}
