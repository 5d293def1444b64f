//! Volumes that gather actors while editing, so that the game does no query.

use glam::{Affine3A, Vec3};
use jogak_reflect::Guid;
use jogak_reflect::prelude::*;
use std::collections::HashMap;

use crate::volume::Points;
use crate::world::{Unknown, short_name};
use crate::{Actor, Component, Info, Transform, Volume, World};

/// Gathers the actors whose origins are within a volume, enabled or not. An empty filter passes all.
#[derive(Clone, Debug, Default, PartialEq, Reflect)]
#[reflect(kind(Component))]
pub struct Collector {
    /// Where.
    pub volume: Volume,
    /// Only actors of this class.
    pub class: String,
    /// Only actors with a component that implements this interface.
    pub interface: String,
    /// Only actors with this component.
    pub component: String,
    /// What it gathered when the level was saved.
    #[reflect(read_only)]
    pub gathered: Vec<Guid>,
}

impl World {
    /// What an actor's [`Collector`] gathers now, in the order of their GUIDs. One whose interface
    /// this build lacks keeps the list that a build with the game's library baked.
    pub fn gather(&self, collector: Actor) -> Vec<Guid> {
        match self.get::<Collector>(collector) {
            None => Vec::new(),
            Some(baked) if !self.can_gather(&baked) => baked.gathered.clone(),
            Some(_) => self.gather_among(collector, &Points::new(self.positions(), 1)),
        }
    }

    fn can_gather(&self, collector: &Collector) -> bool {
        let wanted = collector.interface.trim();
        let mut interfaces = self.registry().types().flat_map(|ty| ty.interfaces());
        wanted.is_empty() || interfaces.any(|known| short_name(known) == wanted)
    }

    fn gather_among(&self, actor: Actor, candidates: &Points<Actor>) -> Vec<Guid> {
        let Some(collector) = self.get::<Collector>(actor) else { return Vec::new() };
        let mut guids = Vec::new();
        candidates.within(collector.volume, self.placement(actor), |other| {
            guids.extend(
                (other != actor && self.passes(other, &collector)).then(|| self.guid(other)),
            );
        });
        guids.sort_unstable();
        guids
    }

    fn passes(&self, actor: Actor, filter: &Collector) -> bool {
        let [class, interface, component] =
            [&filter.class, &filter.interface, &filter.component].map(|it| it.trim());
        let types = || self.unsorted_types(actor);
        let is_kept = || {
            self.store.get::<&Unknown>(actor).is_ok_and(|kept| kept.position(component).is_some())
        };
        (class.is_empty() || self.get::<Info>(actor).is_some_and(|info| info.class == class))
            && (component.is_empty() || types().any(|ty| ty.answers_to(component)) || is_kept())
            && (interface.is_empty()
                || types().flat_map(|ty| ty.interfaces()).any(|it| short_name(it) == interface))
    }

    /// The list of each collector that this build can gather for.
    pub(crate) fn gather_all(&self) -> HashMap<Guid, Vec<Guid>> {
        let mut collectors = self.having::<Collector>();
        collectors.retain(|&it| self.get(it).is_some_and(|it| self.can_gather(&it)));
        if collectors.is_empty() {
            return HashMap::new();
        }
        let points = Points::new(self.positions(), collectors.len());
        collectors.into_iter().map(|it| (self.guid(it), self.gather_among(it, &points))).collect()
    }

    /// Where every actor is. Each placement is worked out once, however deep the hierarchy.
    fn positions(&self) -> Vec<(Vec3, Actor)> {
        let (mut positions, mut above) = (Vec::with_capacity(self.len()), Vec::new());
        for (actor, depth) in self.children(None).flat_map(|root| self.tree.descent(root)) {
            let local = self.get::<Transform>(actor).map(|it| it.matrix()).unwrap_or_default();
            above.truncate(depth);
            let placement: Affine3A = above.last().map_or(local, |&parent| parent * local);
            above.push(placement);
            positions.push((placement.translation.into(), actor));
        }
        positions
    }
}
