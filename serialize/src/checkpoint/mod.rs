//! Saving the entities of a world, and putting them back as they were.
//!
//! Entities opt in through the [`World`], and components with `#[reflect(kind(Saved))]`. Components
//! refer to other entities by [`Guid`], which outlives any handle.
//!
//! ```
//! use jogak_serialize::checkpoint::{Checkpoint, Saveable, Saved};
//! use jogak_serialize::{Guid, Loader, jogak_reflect::Reflect};
//!
//! #[derive(Reflect)]
//! #[reflect(kind(Saved))]
//! struct Health(u32);
//!
//! let mut world = hecs::World::new();
//! let hero = world.spawn((Guid::random(), Saveable, Health(100)));
//! let checkpoint = Checkpoint::capture(&world)?;
//!
//! world.get::<&mut Health>(hero).unwrap().0 = 0;
//! checkpoint.restore(&mut world)?;
//! assert_eq!(world.get::<&Health>(hero).unwrap().0, 100);
//! # Ok::<(), jogak_serialize::Error>(())
//! ```

#[cfg(feature = "hecs")]
mod hecs_world;
mod restore;

use std::collections::BTreeMap;
use std::path::Path;

use hashbrown::HashMap;
#[cfg(feature = "hecs")]
pub use hecs;
#[cfg(feature = "hecs")]
pub use hecs_world::{Parent, Saveable};
use jogak_reflect::prelude::*;
use jogak_reflect::{Guid, Kind, Registry, Type, Value};
pub use restore::Restored;

use crate::binary::{Encoder, encode};
use crate::{Error, Loaded, Loader, Report};

/// What a checkpoint needs of an entity store. An entity has at most one component of each type.
pub trait World {
    /// The store's own handle.
    type Entity: Copy;

    /// Visits the entities that have opted in.
    fn saveable(&self, visit: &mut dyn FnMut(Self::Entity, Guid));

    /// Visits every entity that has a GUID, since one that is not saved may be a parent.
    fn identified(&self, visit: &mut dyn FnMut(Self::Entity, Guid)) {
        self.saveable(visit);
    }

    /// The GUID of an entity's parent.
    fn parent(&self, entity: Self::Entity) -> Option<Guid>;

    /// Visits an entity's components. It may leave out those that are not [saved](is_saved).
    fn components(
        &self,
        entity: Self::Entity,
        registry: &Registry,
        visit: &mut dyn FnMut(&dyn Reflect),
    );

    /// An entity's component of a [saved](is_saved) type.
    fn component_mut(
        &mut self,
        entity: Self::Entity,
        ty: &'static Type,
    ) -> Option<&mut dyn Reflect>;

    /// Adds a component of a [saved](is_saved) type that the entity lacks.
    fn insert_component(&mut self, entity: Self::Entity, component: Box<dyn Reflect>);

    /// Removes a component of a [saved](is_saved) type that the entity has.
    fn remove_component(&mut self, entity: Self::Entity, ty: &'static Type);

    /// Makes a saveable entity with no parent and no components.
    fn spawn_saveable(&mut self, guid: Guid) -> Self::Entity;

    /// Removes an entity. Children come before their parents, and no saved child is left under it.
    fn despawn_saveable(&mut self, entity: Self::Entity);

    /// Attaches or detaches an entity.
    fn set_parent(&mut self, entity: Self::Entity, parent: Option<Self::Entity>);

    /// Where an entity stands among its siblings. A store that orders them gives this and
    /// [`move_before`](Self::move_before).
    fn order(&self, _entity: Self::Entity) -> Order {
        Order::None
    }

    /// Puts an entity just before one of its siblings, or after them all.
    fn move_before(&mut self, _entity: Self::Entity, _sibling: Option<Self::Entity>) {}
}

/// Where an entity stands among its siblings, saved or not. Those without a parent are siblings too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(name = "SavedOrder")]
pub enum Order {
    /// The store does not order them.
    #[default]
    None,
    /// After all the others.
    Last,
    /// Just before this one.
    Before(Guid),
}

/// The kind of components whose reflected fields are saved: `#[reflect(kind(Saved))]`.
pub struct Saved {
    #[cfg(feature = "hecs")]
    hecs: hecs_world::Access,
}

impl<T: Reflect> Kind<T> for Saved {
    fn new() -> Self {
        Self {
            #[cfg(feature = "hecs")]
            hecs: hecs_world::Access::of::<T>(),
        }
    }
}

/// A component that saves data of its own choosing in place of its fields. Mark it
/// `#[reflect(kind(SavedCustom))]`.
pub trait CustomSave: Reflect {
    /// What is saved. It may evolve like any reflected type.
    type Data: Reflect;

    /// The data for a checkpoint.
    fn save(&self) -> Self::Data;

    /// Takes the data back. If the entity lacked the component, `self` is its default.
    fn restore(&mut self, data: Self::Data);
}

/// The kind of components that implement [`CustomSave`].
pub struct SavedCustom {
    saved: Saved,
    data_type: fn() -> &'static Type,
    save: fn(&dyn Reflect) -> Result<Value, jogak_reflect::Error>,
    restore: fn(&mut dyn Reflect, Box<dyn Reflect>),
}

impl<T: CustomSave> Kind<T> for SavedCustom {
    fn new() -> Self {
        const OWN: &str = "a kind is used with its own type";
        Self {
            saved: <Saved as Kind<T>>::new(),
            data_type: T::Data::type_info,
            save: |component| component.downcast_ref::<T>().expect(OWN).save().to_value(),
            restore: |component, data| {
                component.downcast_mut::<T>().expect(OWN).restore(*data.downcast().expect(OWN));
            },
        }
    }
}

fn saved(ty: &Type) -> Option<&Saved> {
    ty.kind::<Saved>().or_else(|| ty.kind::<SavedCustom>().map(|custom| &custom.saved))
}

/// Whether components of this type go into checkpoints.
pub fn is_saved(ty: &Type) -> bool {
    saved(ty).is_some()
}

/// The component in which an entity keeps those that this program has no type for. The next
/// checkpoint has them again, under their own names.
#[derive(Clone, Debug, Default, PartialEq, Reflect)]
#[reflect(kind(Saved))]
pub struct UnknownComponents {
    /// Each is a [`Value::Object`].
    pub components: Vec<Value>,
    /// The data of [`CustomSave`] components, by type name.
    pub custom: BTreeMap<String, Value>,
}

// Checkpoints on disk have these names and fields. `capture_with` writes this layout directly.
#[derive(Reflect)]
struct SavedWorld {
    entities: Vec<SavedEntity>,
}

#[derive(Reflect)]
struct SavedEntity {
    guid: Guid,
    parent: Option<Guid>,
    order: Order,
    components: Vec<Box<dyn Reflect>>,
    custom: BTreeMap<String, Value>,
}

/// The saveable entities of a world at one moment. It holds only bytes, so it outlives the types
/// of a reloaded library.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Checkpoint(Vec<u8>);

impl Checkpoint {
    /// Saves a world, with the types of [`Registry::global`].
    pub fn capture(world: &impl World) -> Result<Self, Error> {
        Self::capture_with(world, Registry::global())
    }

    /// Saves a world. A `hecs` world finds its components' types in `registry`, so generic ones
    /// must have been added to it. Two entities with one GUID are an error.
    pub fn capture_with(world: &impl World, registry: &Registry) -> Result<Self, Error> {
        let mut entities = Vec::new();
        world.saveable(&mut |entity, guid| entities.push((entity, guid)));
        positions(entities.iter().map(|&(_, guid)| guid))?;
        let write_entities = |encoder: &mut Encoder| {
            for (index, &(entity, guid)) in entities.iter().enumerate() {
                let written = write_entity(encoder, world, registry, entity, guid);
                written.map_err(|error| error.at_index(index).inside(".entities"))?;
            }
            Ok(entities.len())
        };
        let mut bytes = Vec::new();
        encode(Type::of::<SavedWorld>(), &mut bytes, |encoder| encoder.counted(write_entities))?;
        Ok(Self(bytes))
    }

    /// Puts a world back, with the default [`Loader`].
    pub fn restore(&self, world: &mut impl World) -> Result<Restored, Error> {
        self.restore_with(world, &Loader::default())
    }

    /// Updates the entities that the world still has, creates those that it lacks, and removes the
    /// saveable ones that did not exist then. Their saved components are treated likewise; other
    /// components, and the skipped fields of updated ones, stay as they are.
    ///
    /// The whole checkpoint is read and checked before the world is touched.
    pub fn restore_with(&self, world: &mut impl World, loader: &Loader) -> Result<Restored, Error> {
        let Loaded { value: SavedWorld { entities }, report, .. } = self.read(loader)?;
        // Checkpoints of the first release have no order, which is nothing to report.
        let mut ours = Report::default();
        let changes = report.changes().filter(|change| change.name != "SavedEntity.order");
        changes.for_each(|change| ours.add(change.kind, change.name, change.count));
        restore::restore(entities, world, loader.registry(), ours)
    }

    /// Takes a checkpoint in the binary format or in JSON, and checks that it is whole.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self, Error> {
        let checkpoint = Self(bytes);
        match crate::is_binary(&checkpoint.0) {
            true => Loader::default().check(&checkpoint.0),
            false => Loader::default().check_json5(&checkpoint.0),
        }
        .map(|()| checkpoint)
    }

    /// The bytes, in the format that it was captured or loaded in.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// The same checkpoint as JSON.
    pub fn to_json(&self) -> Result<String, Error> {
        crate::to_json(&self.read::<Value>(&Loader::default())?.value)
    }

    /// Writes [its bytes](Self::as_bytes) by way of [`write_file`](crate::write_file).
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        crate::write_file(path, &self.0)
    }

    /// Writes it as JSON by way of [`write_file`](crate::write_file).
    pub fn save_json(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        crate::write_file(path, self.to_json()?.as_bytes())
    }

    /// Reads a file of either format, or the save before it if that one is damaged.
    pub fn load(path: impl AsRef<Path>) -> Result<Loaded<Self>, Error> {
        let (value, fell_back) =
            crate::file::read_or_backup(path.as_ref(), &Default::default(), Self::from_bytes)?;
        Ok(Loaded { value, report: Report::default(), fell_back })
    }

    fn read<T: Reflect>(&self, loader: &Loader) -> Result<Loaded<T>, Error> {
        match crate::is_binary(&self.0) {
            true => loader.from_bytes(&self.0),
            false => Loader { drop_unknown_keys: true, ..*loader }.from_json5(&self.0),
        }
    }
}

/// The position of each GUID, unless one occurs twice.
fn positions(guids: impl ExactSizeIterator<Item = Guid>) -> Result<HashMap<Guid, usize>, Error> {
    let mut positions = HashMap::with_capacity(guids.len());
    for (position, guid) in guids.enumerate() {
        if positions.insert(guid, position).is_some() {
            let twice = jogak_reflect::ErrorKind::Duplicate(format!("the GUID {guid}"));
            return Err(crate::ErrorKind::Value(twice).into());
        }
    }
    Ok(positions)
}

fn write_entity<W: World>(
    encoder: &mut Encoder,
    world: &W,
    registry: &Registry,
    entity: W::Entity,
    guid: Guid,
) -> Result<(), Error> {
    /// Levels above an entity's fields: the world, its list, and the entity.
    const DEPTH: usize = 3;
    encoder.raw(&guid.0);
    if let Some(parent) = encoder.flag(world.parent(entity)) {
        encoder.raw(&parent.0);
    }
    match world.order(entity) {
        Order::None => encoder.raw(&[0]),
        Order::Last => encoder.raw(&[1]),
        Order::Before(next) => [&[2], &next.0[..]].into_iter().for_each(|it| encoder.raw(it)),
    }

    let mut custom = BTreeMap::new();
    encoder.counted(|encoder| {
        let mut count = 0;
        let mut write = |component: &dyn Reflect| {
            let ty = component.reflect_type();
            if let Some(unknown) = component.downcast_ref::<UnknownComponents>() {
                custom.extend(unknown.custom.clone());
                count += unknown.components.len();
                unknown.components.iter().try_for_each(|kept| encoder.object(kept, DEPTH + 2))
            } else if ty.kind::<Saved>().is_some() {
                count += 1;
                encoder.object(component, DEPTH + 2)
            } else if let Some(kind) = ty.kind::<SavedCustom>() {
                custom.insert(ty.qualified_name().to_string(), (kind.save)(component)?);
                Ok(())
            } else {
                Ok(())
            }
        };
        let mut written = Ok(());
        world.components(entity, registry, &mut |component| {
            if written.is_ok() {
                written = write(component)
                    .map_err(|it| it.inside(format_args!(".{}", component.reflect_type())));
            }
        });
        written.map(|()| count)
    })?;
    if custom.is_empty() { encoder.counted(|_| Ok(0)) } else { encoder.value(&custom, DEPTH) }
}
