//! Bringing a world in line with a checkpoint.

use hashbrown::HashMap;
use jogak_reflect::prelude::*;
use jogak_reflect::{ChangeKind, Converter, Guid, Registry, Report, Type, Value};

use super::{Order, SavedCustom, SavedEntity, UnknownComponents, World, is_saved, positions};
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

/// Where the entities of a checkpoint are in the world as it is now.
struct Census<E> {
    /// The position of each entity in the checkpoint.
    positions: HashMap<Guid, usize>,
    /// By position.
    found: Vec<Option<E>>,
    /// The parents and next siblings that are not in the checkpoint themselves, and are going to stay.
    outsiders: HashMap<Guid, Option<E>>,
    /// The saveable entities that did not exist then.
    doomed: Vec<(E, Guid)>,
    /// The positions of the entities that have an order, each after its next sibling.
    ordered: Vec<(usize, Order)>,
}

impl<E: Copy> Census<E> {
    fn take(saved: &[SavedEntity], world: &impl World<Entity = E>) -> Result<Self, Error> {
        let positions = positions(saved.iter().map(|entity| entity.guid))?;
        let mut outsiders = HashMap::new();
        let mut position_of = |parent| {
            positions.get(&parent).copied().or_else(|| outsiders.insert(parent, None).and(None))
        };
        let parents: Vec<_> = saved.iter().map(|entity| position_of(entity.parent?)).collect();
        if let Err(position) = depths(&parents) {
            let reason = format!("the entity {} is its own ancestor", saved[position].guid);
            return Err(jogak_reflect::Error::refused(reason).into());
        }

        let next_of = |entity: &SavedEntity| match entity.order {
            Order::Before(next) => position_of(next),
            _ => None,
        };
        let from_the_end =
            depths(&saved.iter().map(next_of).collect::<Vec<_>>()).map_err(|at| {
                let reason = format!("the entity {} comes after itself", saved[at].guid);
                jogak_reflect::Error::refused(reason)
            })?;
        let orders = saved.iter().map(|entity| entity.order).enumerate();
        let mut ordered: Vec<_> = orders.filter(|&(_, order)| order != Order::None).collect();
        ordered.sort_unstable_by_key(|&(position, _)| (from_the_end[position], position));

        let (mut found, mut doomed) = (vec![None; saved.len()], Vec::new());
        // A world lists its entities much as it did then, which spares most lookups.
        let mut next = 0;
        world.saveable(&mut |entity, guid| {
            let expected = saved.get(next).is_some_and(|it| it.guid == guid).then_some(next);
            match expected.or_else(|| positions.get(&guid).copied()) {
                Some(position) => (found[position], next) = (Some(entity), position + 1),
                None => doomed.push((entity, guid)),
            }
        });
        for (_, guid) in &doomed {
            outsiders.remove(guid);
        }
        // The rest of the world may be far larger, so it is searched only if something is missing.
        if !outsiders.is_empty() || found.iter().any(Option::is_none) {
            world.identified(&mut |entity, guid| {
                let position = positions.get(&guid);
                if let Some(place) =
                    position.map(|&at| &mut found[at]).or_else(|| outsiders.get_mut(&guid))
                {
                    place.get_or_insert(entity);
                }
            });
        }
        Ok(Self { positions, found, outsiders, doomed, ordered })
    }
}

pub(super) fn restore<W: World>(
    saved: Vec<SavedEntity>,
    world: &mut W,
    registry: &Registry,
    report: Report,
) -> Result<Restored, Error> {
    let Census { positions, mut found, mut outsiders, doomed, ordered } =
        Census::take(&saved, world)?;
    let mut converter = Converter {
        registry: Some(registry),
        drop_unknown_fields: true,
        report,
        ..Converter::default()
    };
    let mut prepared = Vec::with_capacity(saved.len());
    for (position, entity) in saved.into_iter().enumerate() {
        let (guid, parent) = (entity.guid, entity.parent);
        let has = |ty| found[position].is_some_and(|it| world.component_mut(it, ty).is_some());
        let components = prepare(entity, &mut converter, registry, has);
        prepared.push((
            guid,
            parent,
            components.map_err(|it| it.inside(position).inside("entities"))?,
        ));
    }

    let updated = found.iter().flatten().count();
    let (mut moved, mut first_error) = (Vec::new(), Ok(()));
    for ((guid, parent, components), handle) in prepared.into_iter().zip(&mut found) {
        let present_parent = handle.and_then(|entity| world.parent(entity));
        if let Some(entity) = *handle {
            remove_other_components(world, entity, &components, registry);
        }
        let entity = *handle.get_or_insert_with(|| world.spawn_saveable(guid));
        for ready in components {
            // Each hook has accepted this state once already, so the restore goes on regardless.
            first_error = first_error.and(put(world, entity, ready));
        }
        // Everything is detached before anything is attached, so that no cycle forms on the way.
        let is_doomed = |guid| {
            !doomed.is_empty() && !positions.contains_key(&guid) && !outsiders.contains_key(&guid)
        };
        if present_parent != parent || parent.is_some_and(is_doomed) {
            present_parent.inspect(|_| world.set_parent(entity, None));
            moved.extend(parent.map(|parent| (entity, guid, parent)));
        }
    }

    let find = |guid, outsiders: &HashMap<Guid, _>| {
        *positions.get(&guid).map(|&at| &found[at]).or_else(|| outsiders.get(&guid))?
    };
    let mut orphans = Vec::new();
    for (entity, guid, parent) in moved {
        match find(parent, &outsiders) {
            Some(parent) => world.set_parent(entity, Some(parent)),
            None => orphans.push(guid),
        }
    }
    despawn_children_first(world, &doomed);
    // Removing an entity may have removed some that are not saved, so those are looked up again.
    if !doomed.is_empty() && !ordered.is_empty() && !outsiders.is_empty() {
        outsiders.values_mut().for_each(|entity| *entity = None);
        world.identified(&mut |entity, guid| {
            outsiders.get_mut(&guid).into_iter().for_each(|place| *place = Some(entity));
        });
    }
    for (position, order) in ordered {
        let Some(entity) = found[position].filter(|&it| world.order(it) != order) else { continue };
        match order {
            Order::Before(next) => {
                // If that sibling is not saved, it may be gone or elsewhere.
                let next = find(next, &outsiders);
                if next.is_some_and(|next| world.parent(next) == world.parent(entity)) {
                    world.move_before(entity, next);
                }
            }
            _ => world.move_before(entity, None),
        }
    }
    first_error?;
    let (created, removed) = (found.len() - updated, doomed.len());
    Ok(Restored { updated, created, removed, orphans, report: converter.report })
}

fn remove_other_components<W: World>(
    world: &mut W,
    entity: W::Entity,
    wanted: &[Ready],
    registry: &Registry,
) {
    let mut others = Vec::new();
    world.components(entity, registry, &mut |component| {
        let ty = component.reflect_type();
        others.extend((wanted.iter().all(|ready| ready.ty() != ty) && is_saved(ty)).then_some(ty));
    });
    others.into_iter().for_each(|ty| world.remove_component(entity, ty));
}

fn despawn_children_first<W: World>(world: &mut W, doomed: &[(W::Entity, Guid)]) {
    let positions: HashMap<_, _> =
        doomed.iter().enumerate().map(|(at, &(_, guid))| (guid, at)).collect();
    let parent = |&(entity, _): &(_, _)| positions.get(&world.parent(entity)?).copied();
    let depths = depths(&doomed.iter().map(parent).collect::<Vec<_>>()).unwrap_or_default();
    let mut order: Vec<_> = (0..doomed.len()).collect();
    order.sort_by_key(|&position| std::cmp::Reverse(depths.get(position)));
    order.into_iter().for_each(|position| world.despawn_saveable(doomed[position].0));
}

/// Each entity's depth from 1, given the position of its parent; or one that is its own ancestor.
fn depths(parents: &[Option<usize>]) -> Result<Vec<usize>, usize> {
    let (mut depths, mut chain) = (vec![0; parents.len()], Vec::new());
    for start in 0..parents.len() {
        let mut next = Some(start);
        while let Some(position) = next.filter(|&position| depths[position] == 0) {
            if chain.len() > parents.len() {
                return Err(position);
            }
            chain.push(position);
            next = parents[position];
        }
        let above = next.map_or(0, |known| depths[known]);
        chain
            .drain(..)
            .rev()
            .zip(above + 1..)
            .for_each(|(position, depth)| depths[position] = depth);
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
    let (mut ready, mut unknown) =
        (Vec::with_capacity(entity.components.len()), UnknownComponents::default());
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
