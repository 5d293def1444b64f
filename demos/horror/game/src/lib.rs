//! The rules of High Water. They need only the engine, so the editor can load them.
#![deny(unsafe_code)]

mod enemy;
mod eye;
mod hero;
mod pistol;
mod scenery;
mod things;

pub use enemy::Enemy;
pub use eye::Eye;
pub use hero::{Controls, Hero};
use jogak_engine::jogak_serialize::checkpoint::Checkpoint;
use jogak_engine::prelude::*;
use jogak_engine::{
    Activator, Assets, Body, Changes, Clock, Error, Level, Navigator, Result, Solids, Trigger,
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
}

impl Game {
    /// Opens `level.json5`.
    pub fn new(assets: Assets) -> Result<Self> {
        let mut world = World::new(assets);
        let level = Level::from_bytes(&world.assets().read("level.json5")?, &world.loader());
        world.add_level(level.map_err(|error| Error::asset("level.json5", error))?.value)?;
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
            world,
            changes: Changes::default(),
            solids: Solids::default(),
            cues: Vec::new(),
            target_motion_steps: 0,
            navigator: Navigator::new(Body::HUMAN),
            hero: Actor::DANGLING,
            usable: Vec::new(),
        };
        game.take_stock().map(|()| game)
    }

    /// Goes back, or on, to a checkpoint.
    pub fn restore(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        self.world.restore(checkpoint)?;
        self.cues.clear();
        self.take_stock()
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
        if let Some(controls) = controls {
            let mut hero = self.hero();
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

    /// A copy of the hero's state.
    pub fn hero(&self) -> Hero {
        self.world.get::<Hero>(self.hero).map(|hero| Hero::clone(&hero)).unwrap_or_default()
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
