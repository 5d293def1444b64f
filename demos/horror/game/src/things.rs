//! What the hero can open and take.

use jogak_engine::prelude::*;

use crate::{Cue, Game, Hero};

/// How near the hero's chest must be.
const REACH: f32 = 1.6;
/// In radians. Any wider, and a door beside a wall could shut the hero in behind it.
const OPEN: f32 = 1.5;
const DOOR_WIDTH: f32 = 1.08;

/// The interface of all that answers to the "use" key.
pub(crate) trait Interact {
    /// Where the hand goes, in the actor's space.
    fn handle(&self) -> Vec3 {
        Vec3::ZERO
    }

    /// What using it would do, unless it is of no use now. `name` is its actor's.
    fn prompt(&self, name: &str, hero: &Hero) -> Option<String>;

    fn interact(&mut self, name: &str, hero: &mut Hero) -> Outcome;
}

pub(crate) struct Outcome {
    sound: &'static str,
    cue: Option<Cue>,
    is_used_up: bool,
}

/// Passed by entering its actor's trigger, or taking its pickup.
#[derive(Clone, Debug, Default, Reflect)]
#[reflect(kind(Component))]
pub(crate) struct Milestone {
    /// What the hero should do next.
    pub(crate) objective: String,
    /// The name to save the game under, if any.
    pub(crate) checkpoint: String,
}

/// It swings to the left about its actor's origin, and then stays open.
#[derive(Clone, Debug, Default, Reflect)]
#[reflect(kind(Behavior), implements(Interact))]
pub struct Door {
    /// The key that it needs, if any.
    pub key: String,
    /// Whether it has been opened.
    pub is_open: bool,
    /// How far it has swung, in radians.
    angle: f32,
}

impl Step for Door {
    fn step(&mut self, actor: Actor, world: &mut World, seconds: f32) {
        let swing = ((OPEN - self.angle) * 4.0).min(2.4) * seconds;
        if self.is_open
            && swing > 1e-3
            && let Some(transform) = world.get_mut::<Transform>(actor)
        {
            self.angle += swing;
            transform.rotation = transform.rotation.normalize() * Quat::from_rotation_y(swing);
        }
    }
}

impl Interact for Door {
    fn handle(&self) -> Vec3 {
        Vec3::new(DOOR_WIDTH / 2.0, 1.1, 0.0)
    }

    fn prompt(&self, _: &str, _: &Hero) -> Option<String> {
        (!self.is_open).then(|| "Open".into())
    }

    fn interact(&mut self, _: &str, hero: &mut Hero) -> Outcome {
        self.is_open = self.key.is_empty() || hero.keys.contains(&self.key);
        let refusal =
            (!self.is_open).then(|| Cue::Message(format!("Locked. It needs the {}.", self.key)));
        Outcome {
            sound: if self.is_open { "door" } else { "locked" },
            cue: refusal,
            is_used_up: false,
        }
    }
}

#[derive(Clone, Debug, Default, Reflect)]
enum Item {
    #[default]
    Medicine,
    Ammunition(u32),
    Key(String),
    /// Its text. The actor's name is its title.
    Memory(String),
    /// Ringing it wins the game.
    Bell,
}

/// Something to take.
#[derive(Clone, Debug, Default, Reflect)]
#[reflect(kind(Component), implements(Interact))]
pub struct Pickup {
    item: Item,
}

impl Pickup {
    /// Whether it is a memory.
    pub fn is_memory(&self) -> bool {
        matches!(self.item, Item::Memory(_))
    }
}

impl Interact for Pickup {
    fn prompt(&self, name: &str, hero: &Hero) -> Option<String> {
        match self.item {
            Item::Medicine if hero.health >= 100 => None,
            Item::Memory(_) => Some("Remember".into()),
            Item::Bell => Some("Ring the bell".into()),
            _ => Some(format!("Take the {}", name.to_lowercase())),
        }
    }

    fn interact(&mut self, name: &str, hero: &mut Hero) -> Outcome {
        let (sound, cue) = match &self.item {
            Item::Medicine => {
                hero.health = (hero.health + 50).min(100);
                ("pickup", Cue::Message("That is better.".into()))
            }
            Item::Ammunition(rounds) => {
                hero.spare = hero.spare.saturating_add(*rounds);
                ("pickup", Cue::Message(format!("{rounds} rounds.")))
            }
            Item::Key(key) => {
                hero.keys.push(key.clone());
                ("pickup", Cue::Message(format!("The {key}.")))
            }
            Item::Memory(text) => {
                hero.memories += 1;
                ("memory", Cue::Memory(name.into(), text.clone()))
            }
            Item::Bell => {
                hero.has_won = true;
                return Outcome { sound: "bell", cue: None, is_used_up: false };
            }
        };
        Outcome { sound, cue: Some(cue), is_used_up: true }
    }
}

impl Game {
    /// The nearest thing that the hero can use, and what that would do.
    pub fn prompt(&self) -> Option<(Actor, String)> {
        self.prompt_for(&self.hero())
    }

    /// Where a thing is taken hold of, unless it is gone.
    pub fn handle(&self, actor: Actor) -> Option<Vec3> {
        let handle = self.world.with_interface::<dyn Interact, _>(actor, |thing| thing.handle())?;
        Some(self.world.placement(actor).transform_point3(handle))
    }

    fn prompt_for(&self, hero: &Hero) -> Option<(Actor, String)> {
        let chest = self.feet() + Vec3::Y * 1.3;
        let reachable = self
            .usable
            .iter()
            .filter(|&&actor| self.world.position(actor).distance(chest) < REACH * 2.0);
        let offers = reachable.filter_map(|&actor| {
            let (way, name) = (self.handle(actor)? - chest, self.world.get::<Info>(actor)?);
            let is_seen =
                self.solids.cast_ray(chest, way, 0.95).is_none_or(|hit| hit.actor == actor);
            let prompt = self.world.with_interface::<dyn Interact, _>(actor, |thing| {
                thing.prompt(&name.name, hero)
            })??;
            (hero.is_playing() && is_seen && way.length() < REACH).then_some((
                way.length(),
                actor,
                prompt,
            ))
        });
        offers.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, actor, prompt)| (actor, prompt))
    }

    pub(crate) fn interact(&mut self, hero: &mut Hero) {
        let Some((actor, _)) = self.prompt_for(hero) else { return };
        let name = self.world.get::<Info>(actor).map(|info| info.name.clone()).unwrap_or_default();
        let Some(thing) = self.world.interface_mut::<dyn Interact>(actor) else { return };
        let Outcome { sound, cue, is_used_up } = thing.interact(&name, hero);
        self.sound(sound, self.world.position(actor));
        self.cues.extend(cue);
        if is_used_up {
            self.world.set_enabled(actor, false);
            self.pass_milestone(actor, hero);
        }
    }
}
