//! Volumes that gather actors while editing, so that the game does no query.

use jogak_reflect::Guid;
use jogak_reflect::prelude::*;
use jogak_spatial::{Aabb, Octree};
use std::collections::HashMap;

use crate::world::{Unknown, short_name};
use crate::{Actor, Component, Info, Volume, World};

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
            Some(baked) if !self.can_gather(&baked) => baked.gathered.clone(),
            _ => self.gather_among(collector, self.actors()),
        }
    }

    fn can_gather(&self, collector: &Collector) -> bool {
        let wanted = collector.interface.trim();
        let mut interfaces = self.registry().types().flat_map(|ty| ty.interfaces());
        wanted.is_empty() || interfaces.any(|known| short_name(known) == wanted)
    }

    fn gather_among(&self, actor: Actor, candidates: impl Iterator<Item = Actor>) -> Vec<Guid> {
        let Some(collector) = self.get::<Collector>(actor) else { return Vec::new() };
        let within = collector.volume.placed(self.placement(actor));
        let fits = |&other: &Actor| {
            other != actor && within(self.position(other)) && self.passes(other, &collector)
        };
        let mut guids: Vec<_> = candidates.filter(fits).map(|actor| self.guid(actor)).collect();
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
        let points = self
            .actors()
            .map(|actor| (self.position(actor), actor))
            .filter(|(at, _)| at.is_finite());
        let index =
            Octree::build(points.map(|(at, actor)| (Aabb::new(at, at), actor))).unwrap_or_default();
        let list = |actor| {
            let volume = self.get::<Collector>(actor).map(|it| it.volume).unwrap_or_default();
            // The margin covers rounding, as the exact test works in the collector's space.
            let reach = volume.bounds().transformed(&self.placement(actor)).expanded(0.1);
            let mut near = Vec::new();
            index.query(&reach, |_, &other| near.push(other));
            (self.guid(actor), self.gather_among(actor, near.into_iter()))
        };
        collectors.into_iter().map(list).collect()
    }
}
