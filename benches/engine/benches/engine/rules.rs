//! What a running game asks for: behaviors, triggers, solids and ways.

use fastrand::Rng;
use jogak_bench::Suite;
use jogak_engine::prelude::*;
use jogak_engine::{
    Activator, ActorData, Assets, Body, Changes, Clock, Collider, Navigator, Solids, Trigger,
};

use crate::case;
use crate::world::{holding, tree};

#[derive(Default, Reflect)]
#[reflect(kind(Behavior))]
struct Rise;

impl Step for Rise {
    fn step(&mut self, actor: Actor, world: &mut World, seconds: f32) {
        world.get_mut::<Transform>(actor).unwrap().translation.y += seconds;
    }
}

/// Each actor has about nine square metres of a level field. None stands near its corner.
fn field(actors: usize, part: impl Fn(usize, ActorData) -> ActorData) -> (World, Changes) {
    let (mut world, mut changes, mut random) =
        (World::new(Assets::default()), Changes::default(), Rng::with_seed(2));
    for index in 0..actors {
        let place = Vec3::new(random.f32(), 0.0, random.f32()) * (actors as f32).sqrt() * 3.0;
        world.spawn(part(index, ActorData::new("").at(place + Vec3::X * 2.0)), None).unwrap();
    }
    world.take_changes(&mut changes);
    (world, changes)
}

pub(crate) fn cases(suite: &mut Suite, actors: usize) {
    let step = |world: &mut World| {
        world.step(Clock::STEP).unwrap();
        world.take_changes(&mut Changes::default());
    };
    for (shape, chain) in [("wide", 1), ("deep", actors.min(90))] {
        let rising = || holding(tree(actors, chain, |actor| actor.with(Rise))).0;
        case(suite, &format!("step/{shape}"), rising, |world, watch| watch.time(|| step(world)));
    }
    let crowd = || {
        field(actors, |index, actor| match index % 2 {
            0 => actor.with(Trigger::default()),
            _ => actor.with(Activator),
        })
        .0
    };
    case(suite, "triggers", crowd, |world, watch| watch.time(|| step(world)));

    let pillar = Collider { center: Vec3::Y, size: Vec3::new(1.0, 2.0, 1.0) };
    let floor = Collider { center: Vec3::NEG_Y * 0.5, size: Vec3::new(8000.0, 1.0, 8000.0) };
    let forest =
        || field(actors, |index, actor| actor.with(if index == 0 { floor } else { pillar }));
    let solids_of = |(world, changes): &(World, Changes)| {
        let mut solids = Solids::default();
        solids.update(world, changes);
        solids
    };
    case(suite, "solids", forest, |forest, watch| drop(watch.time(|| solids_of(forest))));
    let solids = || solids_of(&forest());
    case(suite, "walk-1000-steps", solids, |solids, watch| {
        let stride = |feet, _| solids.walk(Body::HUMAN, feet, Vec3::new(0.04, 0.0, 0.03));
        watch.time(|| (0..1000).fold(Vec3::ZERO, stride));
    });
    case(suite, "find-a-way", solids, |solids, watch| {
        let (mut navigator, ends) =
            (Navigator::new(Body::HUMAN), [Vec3::ZERO, Vec3::new(80.0, 0.0, 60.0)]);
        assert!(watch.time(|| navigator.find(solids, ends, 2.0, 1_000_000, &mut Vec::new())));
    });
}
