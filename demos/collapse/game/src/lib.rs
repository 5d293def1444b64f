//! The rules of the collapse. They need no window and no GPU, so the editor can load them.
#![deny(unsafe_code)]

mod components;
mod hero;
mod lamp;
mod physics;
mod ruin;

pub use components::{Anchor, Beat, Breakable, Director, Exit, Fields, Force, Strain};
pub use hero::{Controls, Hero, Motion};
use jogak_engine::prelude::*;
use jogak_engine::{Assets, Changes, Clock, Collector, Error, Result, Solids, Trigger};
pub use lamp::Lamp;
use physics::Physics;
pub use ruin::Ruin;

jogak_engine::export!();

/// A game in progress.
pub struct Game {
    /// The level.
    pub world: World,
    /// What the last step changed.
    pub changes: Changes,
    /// The level's fields, in the world's space.
    pub fields: Fields,
    /// Each thing that can break.
    pub ruins: Vec<Ruin>,
    /// How the hero moves.
    pub motion: Motion,
    /// The seconds since the [`Director`] was set off.
    pub seconds: Option<f32>,
    /// How hard the ground shakes, from 0 to 1.
    pub shake: f32,
    /// Whether the hero has reached an [`Exit`].
    pub has_won: bool,
    /// The sounds made since the caller last emptied this, and where.
    pub sounds: Vec<(String, Vec3)>,
    solids: Solids,
    physics: Physics,
    hero: Actor,
}

impl Game {
    /// Opens `level.json5`, and breaks what is breakable. The pieces stay put until a field frees them.
    pub fn new(assets: Assets) -> Result<Self> {
        let mut world = World::open(assets, "level.json5")?;
        let hero = world.having::<Hero>().first().copied();
        let hero = hero.ok_or(Error::Invalid("no actor has a Hero component".into()))?;
        let (fields, mut physics) = (Fields::of(&world), Physics::new(&world)?);
        let breakables = world.enabled::<Breakable>().into_iter();
        let ruins = breakables.map(|actor| Ruin::new(actor, &fields, &mut world, &mut physics));
        let mut game = Self {
            ruins: ruins.collect::<Result<_>>()?,
            world,
            changes: Changes::default(),
            fields,
            motion: Motion::default(),
            seconds: None,
            shake: 0.0,
            has_won: false,
            sounds: Vec::new(),
            solids: Solids::default(),
            physics,
            hero,
        };
        game.settle();
        Ok(game)
    }

    /// Puts the hero where the collapse is set off.
    pub fn skip_to_the_collapse(&mut self) {
        if let Some(&director) = self.world.enabled::<Director>().first() {
            self.world.set_placement(
                self.hero,
                Transform::from_translation(self.world.position(director)),
            );
        }
    }

    /// Advances by one [`Clock::STEP`].
    pub fn step(&mut self, controls: &Controls) -> Result<()> {
        self.world.step(Clock::STEP)?;
        for crossing in self.world.crossings().iter().filter(|crossing| crossing.entered) {
            self.has_won |= self.world.get_enabled::<Exit>(crossing.trigger).is_some();
            if self.world.get_enabled::<Director>(crossing.trigger).is_some() {
                self.seconds.get_or_insert(0.0);
            }
        }
        self.shake = (self.shake - 0.5 * Clock::STEP).max(0.0);
        if let Some(seconds) = self.seconds {
            self.play_beats(seconds);
            for ruin in &mut self.ruins {
                ruin.strain(&self.fields, seconds, &mut self.world, &mut self.physics);
            }
            if let Some(impact) = self.physics.step(&self.fields, seconds, self.feet()) {
                self.sounds.push(("impact".into(), impact));
            }
            self.seconds = Some(seconds + Clock::STEP);
        }
        self.move_hero(controls)?;
        self.settle();
        Ok(())
    }

    fn settle(&mut self) {
        self.world.take_changes(&mut self.changes);
        self.solids.update(&self.world, &self.changes);
    }

    fn play_beats(&mut self, seconds: f32) {
        for actor in self.world.enabled::<Beat>() {
            let beat = self.world.get::<Beat>(actor).map(|beat| Beat::clone(&beat));
            let Some(beat) = beat.filter(|beat| beat.at <= seconds) else { continue };
            self.world.set_component_enabled::<Beat>(actor, false);
            self.shake = self.shake.max(beat.shake);
            self.sounds.push((beat.sound, self.world.position(actor)));
            for child in self.world.children(Some(actor)).collect::<Vec<_>>() {
                self.world.set_enabled(child, true);
            }
            // The list was baked when the level was saved, so nothing is searched for here.
            let gathered = self.world.get::<Collector>(actor).map(|it| it.gathered.clone());
            for (index, guid) in gathered.into_iter().flatten().enumerate() {
                if let Some(lamp) =
                    self.world.find(guid).and_then(|it| self.world.get_mut::<Lamp>(it))
                {
                    lamp.fail(0.5 + 0.35 * index as f32);
                }
            }
        }
    }

    /// Where each of a ruin's pieces has its centre now, and how it is turned.
    pub fn poses<'a>(&'a self, ruin: &'a Ruin) -> impl Iterator<Item = (Vec3, Quat)> {
        ruin.colliders.iter().map(|&collider| self.physics.pose(collider))
    }

    /// How many pieces have their centres within an exit.
    pub fn debris_in_exits(&self) -> usize {
        let count = |exit| {
            let volume = self.world.get::<Trigger>(exit)?.volume;
            let within = volume.placed(self.world.placement(exit));
            let poses = self.ruins.iter().flat_map(|ruin| self.poses(ruin));
            Some(poses.filter(|&(center, _)| within(center)).count())
        };
        self.world.enabled::<Exit>().into_iter().filter_map(count).sum()
    }
}
