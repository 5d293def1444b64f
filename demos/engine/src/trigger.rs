//! Volumes that notice who comes and goes.

use jogak_reflect::Guid;
use jogak_reflect::prelude::*;

use crate::volume::Points;
use crate::{Actor, Component, Volume, World};

/// Notices when the origin of an actor with an `Activator` enters or leaves.
#[derive(Clone, Debug, Default, PartialEq, Reflect)]
#[reflect(kind(Component))]
pub struct Trigger {
    /// Where.
    pub volume: Volume,
    /// Whether it switches itself off after the first entry.
    pub once: bool,
    /// The actors that an entry enables.
    pub enables: Vec<Guid>,
    /// Who is within it now.
    #[reflect(read_only)]
    pub inside: Vec<Guid>,
}

/// Sets off triggers, as a player does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(kind(Component))]
pub struct Activator;

/// An [`Activator`] that has entered or left a [`Trigger`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Crossing {
    /// The trigger's actor.
    pub trigger: Actor,
    /// The activator, which may have left by being despawned.
    pub activator: Guid,
    /// Whether it came in.
    pub entered: bool,
}

impl World {
    /// What crossed a trigger in the last [`World::step`].
    pub fn crossings(&self) -> &[Crossing] {
        &self.crossings
    }

    pub(crate) fn cross_triggers(&mut self) {
        let mut found = self.find_crossings();
        found.sort_by_key(|crossing| self.guid(crossing.trigger));
        self.crossings.clear();
        found.chunk_by(|a, b| a.trigger == b.trigger).for_each(|crossings| self.fire(crossings));
    }

    /// For each trigger, switched on or not: who came, and then who went.
    fn find_crossings(&self) -> Vec<Crossing> {
        let mut query = self.store.query::<(Actor, &Trigger)>();
        let triggers = query.iter();
        let activators = self.enabled::<Activator>().into_iter();
        let activators = activators.map(|actor| (self.position(actor), self.guid(actor)));
        let activators = Points::new(activators.collect(), triggers.len());
        let (mut crossings, mut now, mut before) = (Vec::new(), Vec::new(), Vec::new());
        for (actor, trigger) in triggers {
            now.clear();
            if !activators.is_empty() {
                activators.within(trigger.volume, self.placement(actor), |guid| now.push(guid));
            }
            before.clone_from(&trigger.inside);
            now.sort_unstable();
            before.sort_unstable();
            for (these, others, entered) in [(&now, &before, true), (&before, &now, false)] {
                let crossed = these.iter().filter(|guid| others.binary_search(guid).is_err());
                crossings.extend(crossed.map(|&activator| Crossing {
                    trigger: actor,
                    activator,
                    entered,
                }));
            }
        }
        crossings
    }

    /// Takes one trigger's crossings, if it is switched on by now.
    fn fire(&mut self, crossings: &[Crossing]) {
        let Crossing { trigger: actor, entered, .. } = crossings[0];
        let is_on = self.get_enabled::<Trigger>(actor).is_some();
        let Some(trigger) = is_on.then(|| self.get_mut::<Trigger>(actor)).flatten() else { return };
        let is_spent = entered && trigger.once;
        let crossings = if is_spent { &crossings[..1] } else { crossings };
        let (came, went) = crossings.split_at(crossings.partition_point(|it| it.entered));
        trigger.inside.retain(|guid| went.binary_search_by_key(guid, |it| it.activator).is_err());
        trigger.inside.extend(came.iter().map(|it| it.activator));
        for target in if entered { trigger.enables.clone() } else { Vec::new() } {
            self.find(target).inspect(|&target| self.set_enabled(target, true));
        }
        if is_spent {
            self.set_component_enabled::<Trigger>(actor, false);
        }
        self.crossings.extend(crossings);
    }
}
