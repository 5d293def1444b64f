//! What the renderer and the interface are told of the world.

use anyhow::Result;
use glam::Vec3;
use jogak_engine::jogak_spatial::Aabb;
use jogak_engine::{
    Actor, Changes, Collector, Component, Info, Light, Particles, Transform, Trigger, World,
};
use jogak_inspector::{Schema, snapshot};
use jogak_net::PeerId;
use jogak_reflect::{ReflectExt, Type, Value};

use super::{Session, Sight};
use crate::messages::{Addable, Inspected, Marker, Placed, Selected};
use crate::sharing::Role;

const MAX_MARKERS: usize = 2000;
/// The most actors that are measured to find the box around a level or a selection.
const MAX_MEASURED: usize = 2000;

impl Session {
    /// What changed in the [shown](Self::shown) world, and whether that is a new one.
    pub fn take_changes(&mut self) -> (&World, &Changes, bool) {
        let replaced = std::mem::take(&mut self.replaced);
        self.guarded(|session| {
            session.worlds.shown_mut().take_changes(&mut session.changes);
            Ok(())
        });
        for problem in std::mem::take(&mut self.changes.problems) {
            self.log(problem.to_string(), true);
        }
        let Changes { actors, removed, restructured, .. } = &self.changes;
        self.stale |= replaced || !actors.is_empty() || !removed.is_empty();
        self.outline.is_current &=
            !replaced && !restructured && self.shown().len() == self.screen.actors;
        self.follow_markers(replaced);
        (self.shown(), &self.changes, replaced)
    }

    fn follow_markers(&mut self, replaced: bool) {
        let (world, markers, mut changed) = (self.worlds.shown(), &mut self.markers, replaced);
        if replaced {
            markers.clear();
        }
        for (_, guid) in &self.changes.removed {
            changed |= markers.remove(guid).is_some();
        }
        for &actor in self.changes.actors.iter().filter(|&&actor| !world.is_generated(actor)) {
            changed |= match marker(world, actor) {
                Some(new) => markers.insert(new.guid, new) != Some(new),
                None => markers.remove(&world.guid(actor)).is_some(),
            };
        }
        if changed {
            self.screen.markers =
                Vec::from_iter(markers.values().take(MAX_MARKERS).copied()).into();
        }
    }

    /// Sends the interface a snapshot. If what is outlined may have changed, returns all of it: what
    /// the selected collector gathers, or else the selection.
    pub fn publish(&mut self, sight: &dyn Sight) -> Option<Vec<Actor>> {
        jogak_profiler::scope!("publish");
        let stale = std::mem::take(&mut self.stale);
        if stale {
            self.guarded(Self::inspect);
        }
        if self.has_level() && std::mem::take(&mut self.wants_focus) {
            let count = self.screen.focus.map_or(0, |(count, _)| count + 1);
            self.screen.focus = Some((count, self.focus(sight)));
        }
        self.describe_session(sight);
        let (world, screen) = (self.worlds.shown(), &mut self.screen);
        screen.outline = self.outline.rows(world, &self.selection, &self.gathered);
        (screen.actors, screen.file) = (world.len(), self.project.save.clone());
        screen.paused = self.worlds.play.is_some().then_some(self.play.paused);
        screen.building = self.library.is_building();
        screen.recoverable = self.autosave.found().is_some() && !self.role.is_guest();
        screen.problems = sight.problems();
        self.line.publish(screen.clone());

        let outlined = match screen.selected.gathered {
            Some(_) if stale => Vec::from_iter(self.gathered.iter().copied()),
            None if stale => self.tops(),
            _ => return None,
        };
        let tops = outlined.into_iter().filter_map(|guid| world.find(guid));
        Some(tops.flat_map(|top| world.subtree(top)).collect())
    }

    fn describe_session(&mut self, sight: &dyn Sight) {
        let (world, screen, (me, peers)) =
            (self.worlds.shown(), &mut self.screen, self.role.peers());
        let is_me = |id| Some(PeerId(id)) == me;
        screen.peers.clear();
        for peer in peers.iter().filter(|peer| !is_me(peer.id)) {
            let actors = peer.selection.iter().filter_map(|&guid| Some((guid, world.find(guid)?)));
            screen.peers.extend(actors.map(|(guid, it)| (peer.id, guid, bounds(world, it, sight))));
        }
        screen.labels = match (&self.worlds.play, &self.role) {
            (Some(_), _) => self.play.history.labels(PeerId::HOST),
            (_, Role::Guest(_)) => {
                peers.iter().find(|it| is_me(it.id)).map(|it| it.labels.clone()).unwrap_or_default()
            }
            _ => self.history.labels(PeerId::HOST),
        };
        (screen.session, screen.invitation) = match &self.role {
            Role::Alone => (None, None),
            Role::Host(host) => {
                let guests = host.net.peers().count();
                (Some(format!("Hosting; guests: {guests}")), Some(host.net.invitation()))
            }
            Role::Guest(guest) => {
                let joined = || format!("Guest {}", me.map_or(0, |id| id.0));
                (Some(guest.trouble.map_or_else(joined, String::from)), None)
            }
        };
    }

    pub(super) fn list_components(&mut self) -> Result<()> {
        let addable = |ty: &'static Type| {
            let fields = Box::new((*ty.construct().ok()?).to_value().ok()?);
            let default = Value::Object(ty.qualified_name().clone(), fields);
            Some(Addable { schema: Schema::new(ty, &self.types), default })
        };
        let mut components = Vec::from_iter(self.types.of_kind::<Component>().filter_map(addable));
        components.sort_by(|a, b| a.schema.name().cmp(b.schema.name()));
        self.screen.components = components.into();
        Ok(())
    }

    fn inspect(&mut self) -> Result<()> {
        let world = self.worlds.shown();
        let placed = |guid| {
            let actor = world.find(guid)?;
            let parent = world.parent(actor).map(|it| world.placement(it)).unwrap_or_default();
            Some(Placed { guid, parent, local: *world.get::<Transform>(actor)? })
        };
        let tops = self.tops().into_iter().filter_map(placed).collect();
        let (mut selected, last) =
            (Selected { tops, ..Selected::default() }, self.selected().last());
        self.gathered.clear();
        if let Some(actor) = last {
            self.gathered.extend(world.gather(actor));
            selected.gathered = world.get::<Collector>(actor).map(|_| self.gathered.len());
            selected.actor = Some(world.guid(actor));
            selected
                .disabled
                .extend(world.get::<Info>(actor).iter().flat_map(|it| it.disabled.clone()));
            selected.components = self.components_of(actor)?;
        }
        self.screen.selected = selected.into();
        Ok(())
    }

    /// `Info` and `Transform` first, and last those that this build lacks.
    fn components_of(&self, actor: Actor) -> Result<Vec<Inspected>> {
        let (world, mut components) = (self.shown(), Vec::new());
        let mut types = world.component_types(actor);
        types.sort_by_key(|ty| (!ty.is::<Info>(), !ty.is::<Transform>()));
        for ty in types {
            let Some(mut value) = world.with_component(actor, ty, snapshot).transpose()? else {
                continue;
            };
            if let (true, Value::Struct(fields)) = (ty.is::<Info>(), &mut value) {
                // It is shown as a tick beside each component.
                fields.retain(|(name, _)| &**name != "disabled");
            } else if let Some(collector) =
                world.get::<Collector>(actor).filter(|_| ty.is::<Collector>())
            {
                // With the list that a save would bake.
                let mut gathered = Vec::from_iter(self.gathered.iter().copied());
                gathered.sort_unstable();
                value = snapshot(&Collector { gathered, ..Collector::clone(&collector) })?;
            }
            let listed = self.screen.components.iter().find(|it| it.schema.name() == ty.name());
            let schema = Some(listed.map(|it| it.schema.clone()).unwrap_or_default());
            components.push(Inspected { name: ty.name().into(), schema, value });
        }
        for value in world.component_values(actor)? {
            let Value::Object(name, value) = value else { continue };
            let name = String::from_iter(name.rsplit("::").next());
            if components.iter().all(|known| known.name != name) {
                components.push(Inspected { name, schema: None, value: *value });
            }
        }
        Ok(components)
    }

    /// The box around the selection, or around most of the level: a backdrop should not count.
    fn focus(&self, sight: &dyn Sight) -> Aabb {
        let world = self.shown();
        let selected = self.selected().map(|actor| bounds(world, actor, sight));
        selected.reduce(|a, b| a.union(&b)).unwrap_or_else(|| {
            let sample = world.actors().step_by(world.len() / MAX_MEASURED + 1);
            let boxes = Vec::from_iter(sample.filter_map(|actor| sight.bounds(actor)));
            let low = |side: &dyn Fn(&Aabb) -> Vec3| {
                Vec3::from_array([0, 1, 2].map(|axis| {
                    let mut ends = Vec::from_iter(boxes.iter().map(|it| side(it)[axis]));
                    ends.sort_by(f32::total_cmp);
                    ends.get(ends.len() / 10).copied().unwrap_or(-3.0)
                }))
            };
            Aabb::new(low(&|it| it.min), -low(&|it| -it.max))
        })
    }
}

/// The box around an actor and all below it.
fn bounds(world: &World, top: Actor, sight: &dyn Sight) -> Aabb {
    let volume =
        |actor| Some(marker(world, actor)?.volume?.bounds().transformed(&world.placement(actor)));
    let actors = world.subtree(top).take(MAX_MEASURED);
    let boxes = actors.filter_map(|actor| sight.bounds(actor).or_else(|| volume(actor)));
    let point = || Aabb::from_center(world.position(top), Vec3::splat(0.25));
    boxes.reduce(|a, b| a.union(&b)).unwrap_or_else(point)
}

fn marker(world: &World, actor: Actor) -> Option<Marker> {
    let collector = || world.get::<Collector>(actor).map(|it| ([0.1, 0.8, 1.0], Some(it.volume)));
    let trigger = || world.get::<Trigger>(actor).map(|it| ([0.3, 1.0, 0.2], Some(it.volume)));
    let light = || world.get::<Light>(actor).map(|it| (it.color.to_array(), None));
    let particles = || world.get::<Particles>(actor).map(|_| ([0.9, 0.3, 0.9], None));
    let (color, volume) = collector().or_else(trigger).or_else(light).or_else(particles)?;
    let (guid, placement) = (world.guid(actor), world.placement(actor));
    Some(Marker { guid, placement, color: color.into(), volume })
}
