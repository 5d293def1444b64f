//! The rules of High Water. They need only the engine, so the editor can load them.
#![deny(unsafe_code)]

mod enemy;
mod eye;
mod hero;
mod pistol;
mod scenery;
mod things;

use std::ops::Deref;

pub use enemy::Enemy;
pub use eye::Eye;
pub use hero::{Controls, Hero};
use jogak_engine::jogak_serialize::checkpoint::Checkpoint;
use jogak_engine::prelude::*;
use jogak_engine::{
    Activator, Assets, Body, Changes, Clock, Error, Navigator, Result, Solids, Trigger,
};
use things::Milestone;
pub use things::{Door, Pickup};

jogak_engine::export!();

/// Something that the player should see or hear.
#[derive(Clone, Debug, PartialEq)]
pub enum Cue {
    /// A sound's name, and where it is made.
    Sound(String, Vec3),
    /// A line of text.
    Message(String),
    /// A memory's title and text.
    Memory(String, String),
    /// It is time to save, under this name.
    Checkpoint(String),
}

/// Goes with the hero into each checkpoint, to tell which level that came from.
#[derive(Clone, Copy, Default, PartialEq, Reflect)]
#[reflect(kind(Component))]
struct Origin {
    /// [`World::saveable_digest`] of the level as it began.
    level: Guid,
}

/// A game in progress. All of its state is in the world's components, so a checkpoint is exact.
pub struct Game {
    /// The level.
    pub world: World,
    /// What the last step changed.
    pub changes: Changes,
    /// What the hero and the enemies collide with.
    pub solids: Solids,
    /// What has happened since the caller last emptied this.
    pub cues: Vec<Cue>,
    /// How many steps enemies have spent in a fade, moved by the target state's root motion.
    pub target_motion_steps: u64,
    navigator: Navigator,
    hero: Actor,
    usable: Vec<Actor>,
    origin: Origin,
}

impl Game {
    /// Opens `level.json5`.
    pub fn new(assets: Assets) -> Result<Self> {
        let mut world = World::open(assets, "level.json5")?;
        // A game could not be won if the hero's keys went back to a checkpoint and the world's did not.
        let stateful = [
            World::having::<Hero>,
            World::having::<Enemy>,
            World::having::<Door>,
            World::having::<Pickup>,
            World::having::<Trigger>,
        ];
        for actor in stateful.map(|having| having(&world)).concat() {
            world.get_mut::<Info>(actor).into_iter().for_each(|info| info.saveable = true);
        }
        let mut game = Self {
            origin: Origin { level: world.saveable_digest()? },
            world,
            changes: Changes::default(),
            solids: Solids::default(),
            cues: Vec::new(),
            target_motion_steps: 0,
            navigator: Navigator::new(Body::HUMAN),
            hero: Actor::DANGLING,
            usable: Vec::new(),
        };
        game.take_stock()?;
        game.world.insert(game.hero, game.origin).map(|()| game)
    }

    /// Goes back, or on, to a checkpoint. One that undoes edits to the level says so in a [`Cue`].
    pub fn restore(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        self.world.restore(checkpoint)?;
        self.cues.clear();
        self.take_stock()?;
        if self.world.get::<Origin>(self.hero).is_some_and(|origin| *origin != self.origin) {
            let news = "This checkpoint is from another version of the level. It keeps its own \
                        doors, pickups and enemies; a new game has the present ones.";
            self.cues.push(Cue::Message(news.into()));
        }
        Ok(())
    }

    fn take_stock(&mut self) -> Result<()> {
        let hero = self.world.having::<Hero>().first().copied();
        self.hero = hero.ok_or(Error::Invalid("no actor has a Hero component".into()))?;
        // A trigger may enable one later, and until then its interface does not answer.
        self.usable = [self.world.having::<Door>(), self.world.having::<Pickup>()].concat();
        self.settle();
        Ok(())
    }

    fn settle(&mut self) {
        self.world.take_changes(&mut self.changes);
        self.solids.update(&self.world, &self.changes);
    }

    /// Advances by one [`Clock::STEP`]. Without controls, only the scenery moves, as behind a menu.
    pub fn step(&mut self, controls: Option<&Controls>) -> Result<()> {
        self.world.set_component_enabled::<Activator>(self.hero, controls.is_some());
        self.world.step(Clock::STEP)?;
        if self.world.get::<Hero>(self.hero).is_none() {
            return Err(Error::Invalid("the hero has been removed".into()));
        }
        if let Some(controls) = controls {
            let mut hero = self.world.get_mut(self.hero).map(std::mem::take).unwrap_or_default();
            for crossing in self.world.crossings().to_vec().into_iter().filter(|it| it.entered) {
                self.pass_milestone(crossing.trigger, &mut hero);
            }
            self.move_hero(&mut hero, controls)?;
            self.work_pistol(&mut hero, controls)?;
            if controls.interact {
                self.interact(&mut hero);
            }
            for enemy in self.world.enabled::<Enemy>() {
                self.move_enemy(enemy, &mut hero)?;
            }
            self.world.insert(self.hero, hero)?;
        }
        self.settle();
        Ok(())
    }

    /// The hero's state.
    pub fn hero(&self) -> impl Deref<Target = Hero> {
        self.world.get(self.hero).expect("a start, a restore or a step fails without a hero")
    }

    /// Where the hero stands.
    pub fn feet(&self) -> Vec3 {
        self.world.position(self.hero)
    }

    fn pass_milestone(&mut self, actor: Actor, hero: &mut Hero) {
        let Some(milestone) = self.world.get::<Milestone>(actor) else { return };
        hero.objective.clone_from(&milestone.objective);
        if !milestone.checkpoint.is_empty() {
            self.cues.push(Cue::Checkpoint(milestone.checkpoint.clone()));
        }
    }

    fn sound(&mut self, name: &str, at: Vec3) {
        self.cues.push(Cue::Sound(name.into(), at));
    }
}
