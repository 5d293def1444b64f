//! Edits as data: what the editor, undo and the network pass around.

use jogak_reflect::prelude::*;
use jogak_reflect::{Action, Edit, Guid, Patch, Path, Registry, Value};

use crate::actor::{derive_guid, renew_guids};
use crate::error::ensure;
use crate::world::{Unknown, to_object};
use crate::{Actor, ActorData, Error, Result, Transform, World};

/// An edit to a world. It names actors by GUID and components by name, and holds nothing of a game
/// library, so it can be kept across a reload or sent to another machine.
#[derive(Clone, Debug, PartialEq, Reflect)]
pub enum Command {
    /// Adds an actor and all below it.
    Spawn {
        /// An [`ActorData`] with a GUID.
        actor: Value,
        /// Where it goes.
        parent: Option<Guid>,
        /// The sibling that it goes before. If that is no child of `parent` now, it goes last.
        before: Option<Guid>,
    },
    /// Removes an actor and all below it.
    Despawn {
        /// Which.
        actor: Guid,
    },
    /// Moves an actor in the hierarchy, and keeps its [`Transform`].
    Reparent {
        /// Which.
        actor: Guid,
        /// Where it goes.
        parent: Option<Guid>,
        /// As for [`Command::Spawn`].
        before: Option<Guid>,
    },
    /// Gives an actor a component that it lacks.
    AddComponent {
        /// Which.
        actor: Guid,
        /// A [`Value::Object`]. Fields that it lacks take their defaults.
        component: Value,
    },
    /// Takes a component off.
    RemoveComponent {
        /// Which.
        actor: Guid,
        /// The name of its type.
        component: String,
    },
    /// Edits a component, `Info` and `Transform` included.
    Patch {
        /// Which.
        actor: Guid,
        /// The name of its type.
        component: String,
        /// The edits.
        patch: Patch,
    },
    /// All of these in order, or none.
    Batch(Vec<Command>),
}

impl Command {
    /// Adds an actor after its siblings.
    pub fn spawn(mut actor: ActorData, parent: Option<Guid>) -> Result<Self> {
        actor.guid.get_or_insert_with(Guid::random);
        Ok(Self::Spawn { actor: actor.to_value()?, parent, before: None })
    }

    /// Sets one field of a component, by a path such as `translation.x`.
    pub fn set(actor: Guid, component: &str, path: &str, value: impl Into<Value>) -> Result<Self> {
        let patch = Patch::new().set(path.parse()?, value);
        Ok(Self::Patch { actor, component: component.into(), patch })
    }

    /// Replaces an actor's transform.
    pub fn place(actor: Guid, transform: &Transform) -> Result<Self> {
        let patch = Patch::new().set(Path::ROOT, transform.to_value()?);
        Ok(Self::Patch { actor, component: "Transform".into(), patch })
    }
}

impl World {
    /// Applies a command whole or not at all, and returns the one that undoes it.
    pub fn apply(&mut self, command: &Command) -> Result<Command> {
        let inverse = self.apply_unexpanded(command, None);
        self.expand_prefabs();
        inverse
    }

    /// Like [`World::apply`], and also returns the command for copies of this world: the same one,
    /// with what a game library's defaults and setters made of it. So a copy needs no library.
    pub fn apply_and_echo(&mut self, command: &Command) -> Result<(Command, Command)> {
        let mut echoes = Vec::new();
        let inverse = self.apply_unexpanded(command, Some(&mut echoes));
        self.expand_prefabs();
        Ok((inverse?, Command::Batch(echoes)))
    }

    /// `command` has just been applied, and `inverse` undoes it.
    fn echo(&self, command: &Command, inverse: &Command) -> Result<Command> {
        let now = |actor: Guid, name: &str| {
            let ty = self.component_type(name)?;
            let is_ours = Registry::global().by_id(ty.id()).is_some();
            self.with_component(self.find(actor).filter(|_| !is_ours)?, ty, to_object)
        };
        let mut echo = command.clone();
        match (&mut echo, inverse) {
            (Command::Spawn { actor: value, .. }, Command::Despawn { actor }) => {
                *value = self.actor_value(self.editable(*actor)?)?;
            }
            (
                Command::AddComponent { component: value, .. },
                Command::RemoveComponent { actor, component },
            ) => {
                if let Some(whole) = now(*actor, component) {
                    *value = whole?;
                }
            }
            (Command::Patch { actor, component, patch }, _) => {
                if let Some(Value::Object(_, fields)) = now(*actor, component).transpose()? {
                    let action = Action::Set(*fields);
                    patch.edits = vec![Edit { path: Path::ROOT, action, stored: true }];
                }
            }
            _ => {}
        }
        // A world without the type could not tell that a former name means it.
        if let Command::Patch { component, .. } | Command::RemoveComponent { component, .. } =
            &mut echo
            && let Some(ty) =
                self.component_type(component).filter(|ty| !ty.former_names().is_empty())
        {
            *component = ty.qualified_name().to_string();
        }
        Ok(echo)
    }

    fn apply_unexpanded(
        &mut self,
        command: &Command,
        mut echoes: Option<&mut Vec<Command>>,
    ) -> Result<Command> {
        let inverse = match *command {
            Command::Spawn { ref actor, parent, before } => {
                let data: ActorData = self.convert(actor)?;
                let actor = data.guid.ok_or(Error::Invalid("the new actor needs a GUID".into()))?;
                let (parent, before) = self.place(parent, before)?;
                self.spawn_all(vec![data], parent, before, false)?;
                Command::Despawn { actor }
            }
            Command::Despawn { actor } => {
                let found = self.editable(actor)?;
                let ((parent, before), actor) = (self.place_of(found), self.actor_value(found)?);
                self.despawn(found);
                Command::Spawn { actor, parent, before }
            }
            Command::Reparent { actor, parent, before } => {
                let (found, (parent, before)) =
                    (self.editable(actor)?, self.place(parent, before)?);
                let was = self.place_of(found);
                self.set_parent(found, parent, before)?;
                Command::Reparent { actor, parent: was.0, before: was.1 }
            }
            Command::AddComponent { actor, ref component } => {
                let (found, made) =
                    (self.editable(actor)?, self.convert::<Box<dyn Reflect>>(component)?);
                let component = self.check_addition(found, &*made)?;
                self.insert_dynamic(found, made)?;
                Command::RemoveComponent { actor, component }
            }
            Command::RemoveComponent { actor, ref component } => {
                let component = self.remove_named(self.editable(actor)?, component)?;
                Command::AddComponent { actor, component }
            }
            Command::Patch { actor, ref component, ref patch } => {
                let patch = self.patch(self.editable(actor)?, component, patch)?;
                Command::Patch { actor, component: component.clone(), patch }
            }
            Command::Batch(ref commands) => {
                let mut inverses = Vec::with_capacity(commands.len());
                let applied = commands.iter().try_for_each(|command| {
                    let inverse = self.apply_unexpanded(command, echoes.as_deref_mut());
                    inverse.map(|inverse| inverses.push(inverse))
                });
                inverses.reverse();
                if let Err(error) = applied {
                    inverses
                        .iter()
                        .try_for_each(|inverse| self.apply_unexpanded(inverse, None).map(drop))?;
                    return Err(error);
                }
                return Ok(Command::Batch(inverses));
            }
        };
        if let Some(echoes) = echoes {
            match self.echo(command, &inverse) {
                Ok(echo) => echoes.push(echo),
                Err(error) => return self.apply_unexpanded(&inverse, None).and(Err(error)),
            }
        }
        Ok(inverse)
    }

    fn patch(&mut self, actor: Actor, name: &str, patch: &Patch) -> Result<Patch> {
        let (ty, registry) = (self.component_type(name), self.shared_registry());
        self.note(actor, Value::type_info());
        let component = match ty {
            Some(ty) => self.dynamic_mut(actor, ty),
            None => self.store.query_one_mut::<&mut Unknown>(actor).ok().and_then(|kept| {
                let position = kept.position(name)?;
                let Value::Object(_, fields) = &mut kept.0[position] else { return None };
                Some((**fields).as_reflect_mut())
            }),
        };
        let component =
            component.ok_or_else(|| Error::Invalid(format!("the actor has no {name}")))?;
        Ok(patch.apply_with(component, &registry)?)
    }

    fn editable(&self, guid: Guid) -> Result<Actor> {
        let actor = self.find(guid).ok_or(Error::NoActor(guid))?;
        ensure!(
            !self.is_generated(actor),
            "this actor comes from a prefab; edit the prefab's file"
        );
        Ok(actor)
    }

    fn place(
        &self,
        parent: Option<Guid>,
        before: Option<Guid>,
    ) -> Result<(Option<Actor>, Option<Actor>)> {
        let parent = parent.map(|parent| self.editable(parent)).transpose()?;
        let before = before.and_then(|before| self.editable(before).ok());
        Ok((parent, before.filter(|&before| self.parent(before) == parent)))
    }

    fn place_of(&self, actor: Actor) -> (Option<Guid>, Option<Guid>) {
        let guid = |actor| self.guid(actor);
        (self.parent(actor).map(guid), self.tree[actor].next.map(guid))
    }

    /// The command that gives an actor another parent, and leaves it where it is in the world.
    pub fn reparent_in_place(
        &self,
        actor: Guid,
        parent: Option<Guid>,
        before: Option<Guid>,
    ) -> Result<Command> {
        let (found, (above, _)) = (self.editable(actor)?, self.place(parent, before)?);
        let mut commands = vec![Command::Reparent { actor, parent, before }];
        let local = above.map(|it| self.placement(it).inverse()).unwrap_or_default()
            * self.placement(found);
        if above != self.parent(found) && local.is_finite() {
            commands.push(Command::place(actor, &Transform::from_matrix(local))?);
        }
        Ok(Command::Batch(commands))
    }

    /// The command that puts a copy of an actor after it, and the copy's GUID. References within the
    /// copy lead to the copy.
    pub fn duplicate(&self, actor: Guid) -> Result<(Command, Guid)> {
        let found = self.editable(actor)?;
        let own = self.subtree(found).filter(|&below| !self.is_generated(below));
        let (own, seed) = (own.map(|below| self.guid(below)).collect(), Guid::random());
        let mut copy = self.actor_value(found)?;
        renew_guids(&mut copy, &own, seed);
        let (parent, before) = self.place_of(found);
        Ok((Command::Spawn { actor: copy, parent, before }, derive_guid(seed, &actor.0)))
    }
}
