//! Bringing a world in line with a checkpoint.

use hashbrown::HashMap;
use jogak_reflect::prelude::*;
use jogak_reflect::{ChangeKind, Converter, Guid, Registry, Report, Type, Value};

use super::{SavedCustom, SavedEntity, UnknownComponents, World, check_distinct, is_saved};
use crate::Error;

/// What a restore did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Restored {
    /// How many entities were found and updated.
    pub updated: usize,
    /// How many were made again.
    pub created: usize,
    /// How many saveable ones did not exist then.
    pub removed: usize,
    /// Entities left without a parent, because theirs was not saved and is gone.
    pub orphans: Vec<Guid>,
    /// The fields and components that were defaulted, dropped or kept unknown.
    pub report: Report,
}

/// A component that is ready to go into the world.
enum Ready {
    Fields(Box<dyn Reflect>),
    /// With a default component, if the entity has none.
    Custom(&'static Type, Box<dyn Reflect>, Option<Box<dyn Reflect>>),
}

impl Ready {
    fn ty(&self) -> &'static Type {
        match self {
            Self::Fields(component) => (**component).reflect_type(),
            Self::Custom(ty, ..) => ty,
        }
    }
}

/// An entity of the checkpoint, and its counterpart in the world.
struct Pair<E> {
    guid: Guid,
    parent: Option<Guid>,
    components: Vec<Ready>,
    found: Option<E>,
}

pub(super) fn restore<W: World>(
    saved: Vec<SavedEntity>,
    world: &mut W,
    registry: &Registry,
    report: Report,
) -> Result<Restored, Error> {
    check_distinct(saved.iter().map(|entity| entity.guid))?;
    let parents: HashMap<_, _> = saved.iter().map(|entity| (entity.guid, entity.parent)).collect();
    if let Some(guid) = depths(&parents).err() {
        return Err(jogak_reflect::Error::refused(format_args!(
            "the entity {guid} is its own ancestor"
        ))
        .into());
    }

    // Only the entities that the checkpoint names are looked up, however large the world is.
    let named = saved.iter().flat_map(|entity| entity.parent.into_iter().chain([entity.guid]));
    let mut handles: HashMap<Guid, Option<W::Entity>> = named.map(|guid| (guid, None)).collect();
    world.identified(&mut |entity, guid| {
        if let Some(handle) = handles.get_mut(&guid) {
            *handle = Some(entity);
        }
    });
    let mut doomed = Vec::new();
    world.saveable(&mut |entity, guid| {
        doomed.extend((!parents.contains_key(&guid)).then_some((entity, guid)))
    });

    let mut converter = Converter {
        registry: Some(registry),
        drop_unknown_fields: true,
        report,
        ..Converter::default()
    };
    let mut pairs = Vec::with_capacity(saved.len());
    for (index, entity) in saved.into_iter().enumerate() {
        let (guid, parent, found) = (entity.guid, entity.parent, handles[&entity.guid]);
        let has = |ty| found.is_some_and(|found| world.component_mut(found, ty).is_some());
        let components = prepare(entity, &mut converter, registry, has);
        let components = components.map_err(|error| error.inside(index).inside("entities"))?;
        pairs.push(Pair { guid, parent, components, found });
    }

    let mut restored =
        Restored { removed: doomed.len(), report: converter.report, ..Restored::default() };
    let (mut moved, mut stale, mut first_error) = (Vec::new(), Vec::new(), Ok(()));
    for Pair { guid, parent, components, found } in pairs {
        *(if found.is_some() { &mut restored.updated } else { &mut restored.created }) += 1;
        let entity = found.unwrap_or_else(|| world.spawn_saveable(guid));
        handles.insert(guid, Some(entity));
        if found.is_some() {
            let is_wanted = |ty| components.iter().any(|ready| ready.ty() == ty);
            world.components(entity, registry, &mut |component| {
                stale.extend(
                    Some(component.reflect_type()).filter(|&ty| !is_wanted(ty) && is_saved(ty)),
                );
            });
            stale.drain(..).for_each(|ty| world.remove_component(entity, ty));
        }
        for ready in components {
            // Each hook has accepted this state once already, so the restore goes on regardless.
            first_error = first_error.and(put(world, entity, ready));
        }
        // Everything is detached before anything is attached, so that no cycle forms on the way.
        let now = found.and_then(|entity| world.parent(entity));
        if now != parent || parent.is_some_and(|parent| !parents.contains_key(&parent)) {
            now.inspect(|_| world.set_parent(entity, None));
            moved.extend(parent.map(|parent| (entity, guid, parent)));
        }
    }

    let doomed_parents: HashMap<_, _> =
        doomed.iter().map(|&(entity, guid)| (guid, world.parent(entity))).collect();
    let depths = depths(&doomed_parents).unwrap_or_default();
    for (entity, guid, parent) in moved {
        match handles[&parent].filter(|_| !doomed_parents.contains_key(&parent)) {
            Some(parent) => world.set_parent(entity, Some(parent)),
            None => restored.orphans.push(guid),
        }
    }
    doomed.sort_by_key(|(_, guid)| std::cmp::Reverse(depths.get(guid)));
    doomed.into_iter().for_each(|(entity, _)| world.despawn_saveable(entity));
    Ok(first_error.map(|()| restored)?)
}

/// How many of each entity's ancestors are in the map, or an entity that is its own ancestor.
fn depths(parents: &HashMap<Guid, Option<Guid>>) -> Result<HashMap<Guid, usize>, Guid> {
    let (mut depths, mut chain) = (HashMap::with_capacity(parents.len()), Vec::new());
    for &start in parents.keys() {
        let mut next = Some(start);
        while let Some((&guid, &parent)) =
            next.filter(|it| !depths.contains_key(it)).and_then(|it| parents.get_key_value(&it))
        {
            if chain.len() > parents.len() {
                return Err(guid);
            }
            chain.push(guid);
            next = parent;
        }
        let first = next.and_then(|known| depths.get(&known)).map_or(0, |depth| depth + 1);
        depths.extend(chain.drain(..).rev().zip(first..));
    }
    Ok(depths)
}

/// Does all that can fail for one entity's components.
fn prepare(
    entity: SavedEntity,
    converter: &mut Converter,
    registry: &Registry,
    mut has: impl FnMut(&'static Type) -> bool,
) -> Result<Vec<Ready>, jogak_reflect::Error> {
    let (mut ready, mut unknown) = (Vec::new(), UnknownComponents::default());
    for component in entity.components {
        match component.downcast::<Value>() {
            Ok(kept) => unknown.components.push(*kept),
            Err(component) if is_saved((*component).reflect_type()) => {
                ready.push(Ready::Fields(component))
            }
            Err(component) => {
                converter.report.add(ChangeKind::Dropped, (*component).reflect_type().name(), 1)
            }
        }
    }
    for (name, data) in entity.custom {
        if !registry.knows(&name) {
            converter.report.add(ChangeKind::Kept, &name, 1);
            unknown.custom.insert(name, data);
            continue;
        }
        let ty = registry.get(&name)?;
        let located = |error: jogak_reflect::Error| error.inside(ty.name());
        if let Some(kind) = ty.kind::<SavedCustom>() {
            let data = converter.convert((kind.data_type)(), &data).map_err(located)?;
            ready.push(Ready::Custom(
                ty,
                data,
                (!has(ty)).then(|| ty.construct()).transpose().map_err(located)?,
            ));
        } else if is_saved(ty) {
            ready.push(Ready::Fields(converter.convert(ty, &data).map_err(located)?));
        } else {
            converter.report.add(ChangeKind::Dropped, ty.name(), 1);
        }
    }
    if !unknown.components.is_empty() || !unknown.custom.is_empty() {
        ready.push(Ready::Fields(Box::new(unknown)));
    }
    Ok(ready)
}

fn put<W: World>(
    world: &mut W,
    entity: W::Entity,
    ready: Ready,
) -> Result<(), jogak_reflect::Error> {
    let ty = ready.ty();
    let restore = |component: &mut dyn Reflect, data| {
        ty.kind::<SavedCustom>().map(|kind| (kind.restore)(component, data))
    };
    match (ready, world.component_mut(entity, ty)) {
        (Ready::Fields(saved), Some(present)) => return present.assign(saved),
        (Ready::Fields(saved), None) => world.insert_component(entity, saved),
        (Ready::Custom(_, data, _), Some(present)) => drop(restore(present, data)),
        (Ready::Custom(_, data, new), None) => {
            let mut new = new.map_or_else(|| ty.construct(), Ok)?;
            restore(&mut *new, data);
            world.insert_component(entity, new);
        }
    }
    Ok(())
}
