//! Volumes that notice who comes and goes.

use glam::{Affine3A, Vec3};
use jogak_reflect::Guid;
use jogak_reflect::prelude::*;
use jogak_spatial::Aabb;

use crate::{Actor, Component, World};

/// A region around an actor, which turns and scales with it.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub enum Volume {
    /// A box.
    Box {
        /// Its sides.
        #[reflect(range = 0.0.., default = Vec3::splat(2.0))]
        size: Vec3,
    },
    /// A sphere.
    Sphere {
        /// Its radius.
        #[reflect(range = 0.0.., default = 1.0)]
        radius: f32,
    },
}

impl Default for Volume {
    fn default() -> Self {
        Self::Box { size: Vec3::splat(2.0) }
    }
}

impl Volume {
    /// The test of whether a point of the world is within it, for an actor placed so.
    pub fn placed(self, placement: Affine3A) -> impl Fn(Vec3) -> bool {
        let local_from_world = placement.inverse();
        move |point| {
            let local = local_from_world.transform_point3(point);
            match self {
                Self::Box { size } => local.abs().cmple(size / 2.0).all(),
                Self::Sphere { radius } => local.length() <= radius,
            }
        }
    }

    /// The box around it, in its actor's space.
    pub fn bounds(self) -> Aabb {
        match self {
            Self::Box { size } => Aabb::from_center(Vec3::ZERO, size / 2.0),
            Self::Sphere { radius } => Aabb::from_center(Vec3::ZERO, Vec3::splat(radius)),
        }
    }
}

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
        self.crossings.clear();
        let activators = self.enabled::<Activator>();
        let activators: Vec<_> =
            activators.iter().map(|&it| (self.guid(it), self.position(it))).collect();
        for (actor, trigger) in &mut self.store.query::<(Actor, &Trigger)>() {
            if activators.is_empty() && trigger.inside.is_empty() {
                continue;
            }
            let within = trigger.volume.placed(self.placement(actor));
            let now = || activators.iter().filter(|(_, at)| within(*at)).map(|&(guid, _)| guid);
            let came = now().filter(|guid| !trigger.inside.contains(guid)).map(|guid| (guid, true));
            let went = trigger.inside.iter().filter(|&&guid| !now().any(|it| it == guid));
            let crossings = came.chain(went.map(|&guid| (guid, false)));
            self.crossings.extend(crossings.map(|(activator, entered)| Crossing {
                trigger: actor,
                activator,
                entered,
            }));
        }

        let mut crossings = std::mem::take(&mut self.crossings);
        crossings.sort_by_key(|crossing| self.guid(crossing.trigger));
        crossings.retain(|&crossing| self.fire(crossing));
        self.crossings = crossings;
    }

    /// Returns whether the trigger is switched on.
    fn fire(&mut self, Crossing { trigger: actor, activator, entered }: Crossing) -> bool {
        let is_on = self.get_enabled::<Trigger>(actor).is_some();
        let Some(trigger) = is_on.then(|| self.get_mut::<Trigger>(actor)).flatten() else {
            return false;
        };
        trigger.inside.retain(|&guid| guid != activator);
        if entered {
            trigger.inside.push(activator);
            let (once, targets) = (trigger.once, trigger.enables.clone());
            for target in targets {
                self.find(target).inspect(|&target| self.set_enabled(target, true));
            }
            if once {
                self.set_component_enabled::<Trigger>(actor, false);
            }
        }
        true
    }
}
