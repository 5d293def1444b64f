use std::collections::BTreeMap;

use jogak_engine::jogak_reflect::Value;
use jogak_engine::prelude::*;
use jogak_engine::{ActorData, Assets, Command, Light, jogak_serialize};

use crate::{Health, assert_near, changes, named, world};

fn random_command(random: &mut fastrand::Rng, known: &mut Vec<Guid>) -> Command {
    let mut any = || known[random.usize(known.len().saturating_sub(25)..known.len())];
    let (actor, other, third) = (any(), any(), any());
    let (parent, before) = (random.bool().then_some(other), random.bool().then_some(third));
    let name = ["Health", "Light", "Stranger"][random.usize(..3)];
    match random.u8(..11) {
        0..3 => {
            known.push(random.u128(..).into());
            let data = ActorData { guid: known.last().copied(), ..ActorData::new("New") };
            Command::Spawn {
                actor: data.with(Health::default()).to_value().unwrap(),
                parent,
                before,
            }
        }
        3 => Command::Despawn { actor },
        4 => Command::Reparent { actor, parent, before },
        5 => {
            let fields = if name == "Stranger" {
                Value::from_fields([("points", 1.into())])
            } else {
                Value::UNIT
            };
            Command::AddComponent { actor, component: Value::Object(name.into(), Box::new(fields)) }
        }
        6 => Command::RemoveComponent { actor, component: name.into() },
        7 => Command::set(actor, name, "points", random.u32(..130)).unwrap(),
        8 => Command::set(actor, "Transform", "translation.x", random.f32()).unwrap(),
        9 => Command::set(actor, "Info", "enabled", random.bool()).unwrap(),
        _ => Command::Batch((0..2).map(|_| random_command(random, known)).collect()),
    }
}

#[test]
fn random_commands_apply_whole_undo_exactly_and_are_reported() {
    let (mut random, mut known) = (fastrand::Rng::with_seed(5), vec![Guid::default()]);
    let (mut world, mut history, mut mirror) = (world(""), Vec::new(), BTreeMap::new());
    let seen = |world: &World, actor| {
        (world.position(actor), world.is_active(actor), world.component_values(actor).unwrap())
    };
    for _ in 0..700 {
        let (before, command) =
            (world.level_value().unwrap(), random_command(&mut random, &mut known));
        let sent = jogak_serialize::from_bytes(&jogak_serialize::to_bytes(&command).unwrap())
            .unwrap()
            .value;
        match world.apply(&sent) {
            Ok(inverse) => history.push((before, inverse)),
            Err(_) => assert_eq!(world.level_value().unwrap(), before, "{command:?}"),
        }
        let changes = changes(&mut world);
        changes.removed.iter().for_each(|(_, guid)| drop(mirror.remove(guid)));
        mirror.extend(changes.actors.iter().map(|&actor| (world.guid(actor), seen(&world, actor))));
        assert_eq!(
            mirror,
            world.actors().map(|actor| (world.guid(actor), seen(&world, actor))).collect()
        );
    }
    assert!(history.len() > 200 && world.len() > 20);
    for (before, inverse) in history.into_iter().rev() {
        world.apply(&inverse).unwrap();
        assert_eq!(world.level_value().unwrap(), before);
    }
}

#[test]
fn reparenting_in_place_does_not_move_and_cannot_loop() {
    let mut world = world(
        "{name: 'A', translation: [1, 0, 0], rotation: [0, 1, 0, 1], scale: [2, 2, 2]}, {name: 'B', translation: [5, 1, 2]}",
    );
    let [a, b] = ["A", "B"].map(|name| world.guid(named(&world, name)));
    world.apply(&world.reparent_in_place(b, Some(a), None).unwrap()).unwrap();
    assert_near(world.position(named(&world, "B")), [5.0, 1.0, 2.0]);
    let error =
        world.apply(&Command::Reparent { actor: a, parent: Some(b), before: None }).unwrap_err();
    assert_eq!(error.to_string(), "an actor cannot go below itself");
}

#[test]
fn a_duplicate_refers_to_its_own_parts() {
    let mut world = world("{name: 'A', children: [{name: 'Medic'}]}, {name: 'Z'}");
    let (a, medic) = (named(&world, "A"), world.guid(named(&world, "Medic")));
    world.insert(a, Health { points: 1, healer: Some(medic) }).unwrap();
    let (command, copy) = world.duplicate(world.guid(a)).unwrap();
    world.apply(&command).unwrap();
    let copy = world.find(copy).unwrap();
    assert_eq!(world.children(None).nth(1), Some(copy));
    let healer = world.get::<Health>(copy).unwrap().healer.and_then(|guid| world.find(guid));
    assert_eq!(healer, world.children(Some(copy)).next());
}

#[test]
fn the_deepest_hierarchy_saves_and_a_deeper_one_is_refused() {
    let (mut world, mut parent) = (World::new(Assets::default()), None);
    for _ in 0..World::MAX_DEPTH {
        parent = Some(world.spawn(ActorData::new("Link").with(Light::default()), parent).unwrap());
    }
    assert!(
        world.spawn(ActorData::new("Link"), parent).unwrap_err().to_string().contains("100 levels")
    );
    let (pair, last) = (world.spawn(ActorData::new("Pair"), None).unwrap(), parent.unwrap());
    world.spawn(ActorData::new("Below"), Some(pair)).unwrap();
    let fitting = [1, 2]
        .map(|up| world.lineage(last).nth(up))
        .map(|above| world.set_parent(pair, above, None).is_ok());
    assert_eq!(fitting, [false, true]);
    let folder = tempfile::tempdir().unwrap();
    for name in ["deep.json5", "deep.jogak"] {
        world.save(folder.path().join(name)).unwrap();
        assert_eq!(
            crate::files::open(&folder.path().join(name)).level_value().unwrap(),
            world.level_value().unwrap()
        );
    }
}

#[test]
fn an_echo_calls_a_component_by_its_present_name() {
    #[derive(Default, Reflect)]
    #[reflect(kind(Component), was = "Fuel")]
    struct Charge {
        left: u32,
    }
    let mut world = world("{components: [{Charge: {}}]}");
    let actor = world.guid(world.having::<Charge>()[0]);
    let remove = Command::RemoveComponent { actor, component: "Fuel".into() };
    for command in [Command::set(actor, "Fuel", "left", 3).unwrap(), remove] {
        let (_, echo) = world.apply_and_echo(&command).unwrap();
        let echo = jogak_serialize::to_json5(&echo).unwrap();
        assert!(echo.contains("::Charge") && !echo.contains("Fuel"), "{echo}");
    }
}
