//! Levels within levels.

use jogak_reflect::prelude::*;
use jogak_reflect::{AssetPath, Guid, Value};
use std::collections::{HashMap, HashSet};

use crate::actor::{assign_guids, renew_guids, walk};
use crate::error::ensure;
use crate::world::object_name;
use crate::{Actor, ActorData, Component, Error, Level, Result, World};

/// Puts the actors of another level file below this one. They are made again when that file changes.
#[derive(Clone, Debug, Default, PartialEq, Reflect)]
#[reflect(kind(Component))]
pub struct Prefab {
    /// A level file.
    pub path: AssetPath,
}

/// Actors that can be copied any number of times.
struct Template {
    actors: Value,
    guids: HashSet<Guid>,
}

impl Template {
    fn new(mut actors: Vec<ActorData>) -> Result<Self> {
        assign_guids(&mut actors, Guid::default());
        let mut guids = HashSet::new();
        walk(&mut actors, &mut |actor| guids.extend(actor.guid));
        Ok(Self { actors: actors.to_value()?, guids })
    }

    /// A list of actors whose GUIDs follow from `seed`. References among them follow too.
    fn copy(&self, seed: Guid) -> Value {
        let mut copy = self.actors.clone();
        renew_guids(&mut copy, &self.guids, seed);
        copy
    }
}

#[derive(Default)]
pub(crate) struct Prefabs {
    templates: HashMap<AssetPath, Template>,
    /// The actors whose [`Prefab`] may have changed.
    pub(crate) pending: Vec<Actor>,
    pub(crate) problems: Vec<Error>,
}

/// The file that an actor's generated children come from.
struct Expanded(AssetPath);

impl World {
    /// What [`World::level_value`] leaves out: the actors that prefabs made, as they are now.
    pub fn generated_value(&self) -> Result<Value> {
        let made = self.actors().filter(|&actor| self.is_generated(actor));
        Ok(Value::List(made.map(|actor| self.actor_value(actor)).collect::<Result<_>>()?))
    }

    /// Takes [`World::generated_value`] from a world of the same level, so that a running game goes
    /// on after a reload.
    pub fn restore_generated(&mut self, actors: Vec<ActorData>) -> Result<()> {
        let living = HashSet::<_>::from_iter(actors.iter().filter_map(|actor| actor.guid));
        for ActorData { guid, info, transform, components, children } in actors {
            let Some(actor) = guid.and_then(|guid| self.find(guid)) else { continue };
            for old in self.component_values(actor)? {
                self.remove_named(actor, object_name(&old))?;
            }
            components.into_iter().try_for_each(|it| self.insert_dynamic(actor, it))?;
            self.insert(actor, info).and(self.insert(actor, transform))?;
            self.spawn_all(children, Some(actor), None, false)?;
            self.expand_prefabs();
        }
        let is_gone = |&it: &Actor| self.is_generated(it) && !living.contains(&self.guid(it));
        Vec::from_iter(self.actors().filter(is_gone)).into_iter().for_each(|it| self.despawn(it));
        Ok(())
    }

    pub(crate) fn reload_prefabs(&mut self, changed: &[AssetPath]) {
        for path in changed {
            let mut users = self.having::<Prefab>();
            users.retain(|&actor| {
                self.get::<Prefab>(actor).is_some_and(|prefab| prefab.path == *path)
            });
            if users.is_empty() {
                self.prefabs.templates.remove(path);
            } else if let Err(error) = self.read_template(path) {
                self.prefabs.problems.push(error);
            } else {
                users.iter().for_each(|&actor| drop(self.store.remove_one::<Expanded>(actor)));
                self.prefabs.pending.extend(users);
            }
        }
    }

    fn read_template(&mut self, path: &AssetPath) -> Result<()> {
        let level = Level::from_asset(self.assets(), path, &self.loader())?.value;
        self.prefabs.templates.insert(path.clone(), Template::new(level.actors)?);
        Ok(())
    }

    /// A prefab that cannot be made stays empty, and the rest of the level opens.
    pub(crate) fn expand_prefabs(&mut self) {
        let mut failed = HashSet::new();
        while let Some(actor) = self.prefabs.pending.pop() {
            let path =
                self.get::<Prefab>(actor).map(|prefab| prefab.path.clone()).unwrap_or_default();
            if !self.contains(actor)
                || self.store.get::<&Expanded>(actor).is_ok_and(|from| from.0 == path)
            {
                continue;
            }
            let old: Vec<_> =
                self.children(Some(actor)).filter(|&it| self.is_generated(it)).collect();
            let was_expanded = self.store.remove_one::<Expanded>(actor).is_ok();
            // A generated actor's own children are generated too, and are not this prefab's.
            if was_expanded || !self.is_generated(actor) {
                old.into_iter().for_each(|child| self.despawn(child));
            }
            if !path.is_empty()
                && !failed.contains(&path)
                && let Err(error) = self.expand(actor, &path)
            {
                self.prefabs.problems.push(error);
                failed.insert(path);
            }
        }
    }

    fn expand(&mut self, actor: Actor, path: &AssetPath) -> Result<()> {
        let holds = |above| self.get::<Prefab>(above).is_some_and(|prefab| prefab.path == *path);
        let mut makers = self
            .lineage(actor)
            .take_while(|&it| self.is_generated(it))
            .filter_map(|it| self.parent(it));
        ensure!(!makers.any(holds), "{path}: a prefab cannot contain itself");
        drop(makers);
        if !self.prefabs.templates.contains_key(path) {
            self.read_template(path)?;
        }
        let actors = self.convert(&self.prefabs.templates[path].copy(self.guid(actor)))?;
        // They go first, so that the sibling after one of the level's own is always its own too.
        let first = self.children(Some(actor)).next();
        self.spawn_all(actors, Some(actor), first, true)
            .map_err(|error| Error::asset(path, error))?;
        self.store.insert_one(actor, Expanded(path.clone())).map_err(|_| Error::Gone)
    }
}
