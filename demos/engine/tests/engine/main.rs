//! The engine, through its public interface.

mod characters;
mod commands;
mod files;
mod imports;
mod rules;
mod walking;

use jogak_engine::prelude::*;
use jogak_engine::{Assets, Changes, Level};

trait Hurt {
    fn hurt(&mut self, by: u32);
}

#[derive(Clone, Debug, Default, PartialEq, Reflect)]
#[reflect(kind(Component), implements(Hurt))]
struct Health {
    #[reflect(range = 0..=100)]
    points: u32,
    healer: Option<Guid>,
}

impl Hurt for Health {
    fn hurt(&mut self, by: u32) {
        self.points -= by;
    }
}

/// A world with these actors, given as JSON5.
fn world_with(assets: Assets, actors: &str) -> World {
    let mut world = World::new(assets);
    let text = format!("{{version: 1, actors: [{actors}]}}");
    world.add_level(Level::from_bytes(text.as_bytes(), &world.loader()).unwrap().value).unwrap();
    world
}

fn world(actors: &str) -> World {
    world_with(Assets::default(), actors)
}

fn named(world: &World, name: &str) -> Actor {
    world.find_named(name).unwrap_or_else(|| panic!("there is no {name}"))
}

fn changes(world: &mut World) -> Changes {
    let mut changes = Changes::default();
    world.take_changes(&mut changes);
    changes
}

#[track_caller]
fn assert_near(found: Vec3, expected: [f32; 3]) {
    assert!(found.abs_diff_eq(expected.into(), 2e-3), "{found} is not {expected:?}");
}
