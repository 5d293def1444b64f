use std::collections::BTreeSet;

use jogak_engine::prelude::*;
use jogak_engine::{Activator, ActorData, Clock, Trigger, Volume};

use crate::{Health, Hurt, changes, named, world};

#[derive(Default, Reflect)]
#[reflect(kind(Behavior))]
struct Fuse(u32);

impl Step for Fuse {
    fn step(&mut self, _: Actor, _: &mut World, _: f32) {
        self.0 += 1;
        assert!(self.0 < 3, "bang");
    }
}

#[test]
fn behaviours_run_while_enabled_and_a_panic_keeps_their_state() {
    let mut world = world("{name: 'Top', children: [{name: 'Bomb', components: [{Fuse: 0}]}]}");
    let [top, bomb] = ["Top", "Bomb"].map(|name| named(&world, name));
    for (actor_on, component_on, count) in
        [(true, true, 1), (false, true, 1), (true, false, 1), (true, true, 2)]
    {
        world.set_enabled(top, actor_on);
        world.set_component_enabled::<Fuse>(bomb, component_on);
        world.step(Clock::STEP).unwrap();
        assert_eq!(world.get::<Fuse>(bomb).unwrap().0, count);
    }
    assert_eq!(world.step(Clock::STEP).unwrap_err().to_string(), "Fuse panicked: bang");
    assert_eq!(world.get::<Fuse>(bomb).unwrap().0, 3);
}

#[test]
fn an_interface_reaches_the_component() {
    let mut world = world("{name: 'Rock'}, {name: 'Hero', components: [{Health: {points: 9}}]}");
    let hero = named(&world, "Hero");
    assert_eq!(world.implementing::<dyn Hurt>(), [hero]);
    world.interface_mut::<dyn Hurt>(hero).unwrap().hurt(4);
    assert_eq!(world.get::<Health>(hero).unwrap().points, 5);
}

#[test]
fn a_trigger_reports_crossings_and_wakes_its_targets() {
    let mut world = world(
        "{name: 'Gate', translation: [5, 0, 0], components: [{Trigger: {}}]}, {name: 'Ghost', enabled: false}, {name: 'Hero', components: [{Activator: {}}]}",
    );
    let [gate, ghost, hero] = ["Gate", "Ghost", "Hero"].map(|name| named(&world, name));
    world.get_mut::<Trigger>(gate).unwrap().enables = vec![world.guid(ghost)];
    let mut go = |x: f32, once: bool| {
        world.get_mut::<Trigger>(gate).unwrap().once = once;
        world.get_mut::<Transform>(hero).unwrap().translation.x = x;
        world.step(Clock::STEP).unwrap();
        (world.crossings().iter().map(|it| it.entered).collect::<Vec<_>>(), world.is_active(ghost))
    };
    assert_eq!(go(3.9, false), (vec![], false));
    assert_eq!(go(4.1, false), (vec![true], true));
    assert!(go(5.0, false).0.is_empty());
    assert_eq!(go(7.0, false).0, [false]);
    assert_eq!([go(5.0, true).0, go(7.0, true).0, go(5.0, true).0], [vec![true], vec![], vec![]]);
}

#[test]
fn a_checkpoint_restores_the_saveable_and_leaves_the_rest() {
    let mut world = world(
        "{name: 'Room', children: [{name: 'Key', saveable: true}, {name: 'Bed'}]}, {name: 'Hero', saveable: true, components: [{Health: {points: 9}}]}",
    );
    let [room, key, hero] = ["Room", "Key", "Hero"].map(|name| named(&world, name));
    let checkpoint = world.checkpoint().unwrap();
    world.get_mut::<Transform>(room).unwrap().translation.y = 1.0;
    let expected = world.level_value().unwrap();

    world.despawn(key);
    world.remove::<Health>(hero).unwrap();
    world.set_enabled(hero, false);
    let mut extra = ActorData::new("Extra");
    extra.info.saveable = true;
    world.spawn(extra, None).unwrap();
    changes(&mut world);
    world.restore(&checkpoint).unwrap();
    assert_eq!(world.level_value().unwrap(), expected);
    assert_eq!(changes(&mut world).actors.len(), 2);
    assert!(changes(&mut world).actors.is_empty());
}

#[test]
fn the_clock_gives_sixty_steps_a_second_at_any_rate() {
    for rate in [24, 60, 144] {
        let mut clock = Clock::default();
        let steps: u32 = (0..rate * 10).map(|_| clock.steps(1.0 / rate as f32)).sum();
        assert!((steps as f32 + clock.share() - 600.0).abs() < 0.01);
    }
}

#[test]
fn crowds_cross_triggers_as_testing_every_pair_says() {
    let (mut random, mut world) = (fastrand::Rng::with_seed(3), world(""));
    let mut place = move || Vec3::new(random.f32(), 0.0, random.f32()) * 20.0;
    let (mut walkers, mut gates) = (Vec::new(), Vec::new());
    for index in 0..100 {
        let gate = Trigger { volume: Volume::Sphere { radius: 3.0 }, ..Trigger::default() };
        gates.push(world.spawn(ActorData::new("").at(place()).with(gate), None).unwrap());
        let leader = walkers.last().copied().filter(|_| index % 4 > 0);
        walkers.push(world.spawn(ActorData::new("").with(Activator), leader).unwrap());
    }
    let mut before = BTreeSet::new();
    for round in 0..6 {
        for (index, &walker) in walkers.iter().enumerate() {
            world.set_placement(walker, Transform::from_translation(place()));
            world.set_enabled(walker, (index + round) % 7 > 0);
        }
        world.step(Clock::STEP).unwrap();
        let pairs =
            gates.iter().flat_map(|&gate| walkers.iter().map(move |&walker| (gate, walker)));
        let inside = pairs.filter(|&(gate, walker)| {
            world.is_active(walker) && world.position(gate).distance(world.position(walker)) <= 3.0
        });
        let now = BTreeSet::from_iter(inside.map(|(gate, walker)| (gate, world.guid(walker))));
        let expected = now.symmetric_difference(&before).map(|pair| (*pair, now.contains(pair)));
        let found = world.crossings().iter().map(|it| ((it.trigger, it.activator), it.entered));
        assert!(now.len() > 100 && BTreeSet::from_iter(found).into_iter().eq(expected));
        before = now;
    }
}
