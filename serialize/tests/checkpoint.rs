//! The same scenarios on `hecs` and on a world of boxed actors, written outside the crate.

use std::collections::BTreeMap;

use jogak_reflect::prelude::*;
use jogak_reflect::{Registry, Type};
use jogak_serialize::checkpoint::{Checkpoint, CustomSave, Order, Saved, SavedCustom, World, hecs};
use jogak_serialize::{Guid, Loader};

#[derive(Reflect, Debug, PartialEq)]
#[reflect(kind(Saved))]
struct Health {
    points: u32,
    #[reflect(skip)]
    bar_handle: u32,
}

#[derive(Reflect, Debug, PartialEq)]
#[reflect(kind(Saved))]
struct Follows(Guid);

#[derive(Reflect, Debug, PartialEq)]
#[reflect(kind(SavedCustom))]
struct Fog {
    seen: Vec<bool>,
}

impl CustomSave for Fog {
    type Data = String;

    fn save(&self) -> String {
        self.seen.iter().map(|&seen| if seen { '#' } else { '.' }).collect()
    }

    fn restore(&mut self, data: String) {
        self.seen = data.chars().map(|cell| cell == '#').collect();
    }
}

/// Despawning takes the children along, and a cycle is a fault, as in most scene trees. Siblings are
/// in the order of the list, and entities from 100 on are not saveable.
#[derive(Default)]
struct Stage(BTreeMap<Guid, Actor>, Vec<Guid>);

#[derive(Default)]
struct Actor {
    parent: Option<Guid>,
    components: Vec<Box<dyn Reflect>>,
}

impl World for Stage {
    type Entity = Guid;

    fn saveable(&self, visit: &mut dyn FnMut(Guid, Guid)) {
        self.0.range(..Guid::from(100)).for_each(|(&guid, _)| visit(guid, guid));
    }

    fn identified(&self, visit: &mut dyn FnMut(Guid, Guid)) {
        self.0.keys().for_each(|&guid| visit(guid, guid));
    }

    fn parent(&self, entity: Guid) -> Option<Guid> {
        self.0[&entity].parent
    }

    fn components(&self, entity: Guid, _: &Registry, visit: &mut dyn FnMut(&dyn Reflect)) {
        self.0[&entity].components.iter().for_each(|component| visit(&**component));
    }

    fn component_mut(&mut self, entity: Guid, ty: &'static Type) -> Option<&mut dyn Reflect> {
        let components = self.0.get_mut(&entity)?.components.iter_mut();
        components.map(|it| &mut **it).find(|it| (**it).reflect_type() == ty)
    }

    fn insert_component(&mut self, entity: Guid, component: Box<dyn Reflect>) {
        self.0.get_mut(&entity).unwrap().components.push(component);
    }

    fn remove_component(&mut self, entity: Guid, ty: &'static Type) {
        self.0.get_mut(&entity).unwrap().components.retain(|it| (**it).reflect_type() != ty);
    }

    fn spawn_saveable(&mut self, guid: Guid) -> Guid {
        assert!(self.0.insert(guid, Actor::default()).is_none());
        self.1.push(guid);
        guid
    }

    fn despawn_saveable(&mut self, entity: Guid) {
        self.0.remove(&entity).unwrap();
        self.1.retain(|&it| it != entity);
        let children: Vec<_> =
            self.0.iter().filter(|it| it.1.parent == Some(entity)).map(|it| *it.0).collect();
        children.into_iter().for_each(|child| self.despawn_saveable(child));
    }

    fn set_parent(&mut self, entity: Guid, parent: Option<Guid>) {
        assert!(std::iter::successors(parent, |it| self.0[it].parent).all(|it| it != entity));
        self.0.get_mut(&entity).unwrap().parent = parent;
    }

    fn order(&self, entity: Guid) -> Order {
        let mut later = self.1.iter().skip_while(|&&it| it != entity).skip(1);
        let next = later.find(|&&it| self.parent(it) == self.parent(entity));
        next.map_or(Order::Last, |&next| Order::Before(next))
    }

    fn move_before(&mut self, entity: Guid, sibling: Option<Guid>) {
        assert!(sibling.is_none_or(|it| self.parent(it) == self.parent(entity)));
        self.1.retain(|&it| it != entity);
        let at = self.1.iter().position(|&it| Some(it) == sibling);
        self.1.insert(at.unwrap_or(self.1.len()), entity);
    }
}

fn find<W: World>(world: &W, number: u128) -> Option<W::Entity> {
    let mut found = None;
    world.identified(&mut |entity, guid| {
        found = found.or((guid == number.into()).then_some(entity))
    });
    found
}

fn get<T: Reflect>(world: &mut impl World, number: u128) -> Option<&mut T> {
    world.component_mut(find(world, number)?, Type::of::<T>())?.downcast_mut()
}

/// Every entity with its parent and its components, in a fixed order.
fn state(world: &impl World) -> Vec<String> {
    let mut lines = Vec::new();
    world.saveable(&mut |entity, guid| {
        lines.push(format!("{guid} under {:?}", world.parent(entity)));
        world.components(entity, Registry::global(), &mut |it| {
            lines.push(format!("{guid} has {it:?}"))
        });
    });
    lines.sort();
    lines
}

/// Entity 1 is the parent of 2, and 3 stands alone.
fn family<W: World + Default>() -> W {
    let mut world = W::default();
    let [parent, child, loner] = [1, 2, 3].map(|number| world.spawn_saveable(number.into()));
    world.set_parent(child, Some(parent));
    world.insert_component(parent, Box::new(Health { points: 100, bar_handle: 0 }));
    world.insert_component(child, Box::new(Follows(3.into())));
    world.insert_component(loner, Box::new(Fog { seen: vec![true, false] }));
    world
}

fn scenarios<W: World + Default>() {
    let mut world = family::<W>();
    let (before, binary) = (state(&world), Checkpoint::capture(&world).unwrap());
    let json = binary.to_json().unwrap();
    assert!(json.contains(r##""checkpoint::Fog": "#.""##));

    for checkpoint in [binary, Checkpoint::from_bytes(json.into()).unwrap()] {
        [2, 1].into_iter().for_each(|number| world.despawn_saveable(find(&world, number).unwrap()));
        let newcomer = world.spawn_saveable(4.into());
        world.set_parent(find(&world, 3).unwrap(), Some(newcomer));
        world.insert_component(find(&world, 3).unwrap(), Box::new(Follows(4.into())));
        get::<Fog>(&mut world, 3).unwrap().seen.clear();
        let restored = checkpoint.restore(&mut world).unwrap();
        assert_eq!((restored.updated, restored.created, restored.removed), (1, 2, 1));
        assert_eq!((state(&world), restored.report.is_empty()), (before.clone(), true));

        *get(&mut world, 1).unwrap() = Health { points: 1, bar_handle: 77 };
        checkpoint.restore(&mut world).unwrap();
        assert_eq!(get(&mut world, 1), Some(&mut Health { points: 100, bar_handle: 77 }));

        // A program with none of the types passes them on.
        let (mut editor, nothing) = (W::default(), Registry::default());
        let kept = checkpoint
            .restore_with(&mut editor, &Loader { registry: Some(&nothing), ..Loader::default() });
        assert_eq!(kept.unwrap().report.changes().count(), 3);
        let mut game = W::default();
        Checkpoint::capture_with(&editor, &nothing).unwrap().restore(&mut game).unwrap();
        assert_eq!(state(&game), before);
    }

    let mut rng = fastrand::Rng::with_seed(6);
    let mut random_world = || {
        let (mut world, mut numbers, mut made) = (W::default(), Vec::from_iter(0..8), Vec::new());
        rng.shuffle(&mut numbers);
        for number in numbers.into_iter().take(rng.usize(..8)) {
            let entity = world.spawn_saveable(number.into());
            world.set_parent(entity, made.get(rng.usize(..=made.len())).copied());
            if rng.bool() {
                world.insert_component(
                    entity,
                    Box::new(Health { points: rng.u32(..), bar_handle: 0 }),
                );
            }
            made.push(entity);
        }
        world
    };
    for _ in 0..300 {
        let (then, mut now) = (random_world(), random_world());
        Checkpoint::capture(&then).unwrap().restore(&mut now).unwrap();
        assert_eq!(state(&now), state(&then));
        then.saveable(&mut |entity, guid| {
            let twin = find(&now, u128::from_be_bytes(guid.0)).unwrap();
            assert_eq!(now.order(twin), then.order(entity));
        });
    }
}

#[test]
fn hecs_is_restored() {
    scenarios::<hecs::World>();
}

#[test]
fn another_kind_of_world_is_restored() {
    scenarios::<Stage>();
}

#[test]
fn an_entity_returns_to_its_place_among_siblings_that_are_not_saved() {
    let mut world = Stage::default();
    let row = [2, 100, 3, 1, 101, 4].map(|number| world.spawn_saveable(number.into()));
    let checkpoint = Checkpoint::capture(&world).unwrap();
    world.despawn_saveable(2.into());
    world.move_before(1.into(), None);
    world.move_before(4.into(), Some(100.into()));
    checkpoint.restore(&mut world).unwrap();
    assert_eq!(world.1, row);

    // One sibling goes with a newcomer that is removed, and one has another parent.
    let newcomer = world.spawn_saveable(5.into());
    world.set_parent(100.into(), Some(newcomer));
    world.set_parent(101.into(), Some(4.into()));
    checkpoint.restore(&mut world).unwrap();
    assert_eq!(world.1, [2, 3, 1, 101, 4].map(Guid::from));
}

#[test]
fn what_has_not_opted_in_is_left_alone() {
    let mut world = family::<hecs::World>();
    let scenery = world.spawn((Guid::from(9), Health { points: 5, bar_handle: 0 }));
    let loner = find(&world, 3).unwrap();
    world.set_parent(loner, Some(scenery));
    let checkpoint = Checkpoint::capture(&world).unwrap();

    get::<Health>(&mut world, 9).unwrap().points = 6;
    world.set_parent(loner, None);
    world.insert_one(loner, String::from("not saved")).unwrap();
    checkpoint.restore(&mut world).unwrap();
    assert_eq!(
        (get::<Health>(&mut world, 9).unwrap().points, world.parent(loner)),
        (6, Some(9.into()))
    );
    assert!(world.get::<&String>(loner).is_ok());

    world.despawn(scenery).unwrap();
    assert_eq!(checkpoint.restore(&mut world).unwrap().orphans, [3.into()]);
}

#[test]
fn a_bad_checkpoint_leaves_the_world_untouched() {
    let json = Checkpoint::capture(&family::<Stage>()).unwrap().to_json().unwrap();
    let cases = [
        (json.replace("\"#.\"", "7"), "entities[2].Fog: expected String, found 7"),
        (json.replacen("null", &format!("'{}'", Guid::from(2)), 1), "is its own ancestor"),
        (json.replace("0003", "0001"), "occurs twice"),
        (json.replace("\"Last\"", &format!("{{Before: '{}'}}", Guid::from(1))), "after itself"),
    ];
    for (text, expected) in cases {
        let mut world = Stage::default();
        world.spawn_saveable(5.into());
        let error = Checkpoint::from_bytes(text.into()).unwrap().restore(&mut world).unwrap_err();
        assert!(error.to_string().ends_with(expected), "{error}");
        assert_eq!(state(&world).len(), 1);
    }
    let mut twins = family::<hecs::World>();
    twins.spawn_saveable(1.into());
    assert!(Checkpoint::capture(&twins).is_err());
}

#[test]
fn files_of_both_formats_load_and_so_does_the_first_release() {
    let (folder, world) = (tempfile::tempdir().unwrap(), family::<Stage>());
    let checkpoint = Checkpoint::capture(&world).unwrap();
    let paths = ["a.save", "a.json"].map(|name| folder.path().join(name));
    checkpoint.save(&paths[0]).and(checkpoint.save_json(&paths[1])).unwrap();
    let frozen = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/version-1-checkpoint.jogak");
    for path in paths.into_iter().chain([frozen.into()]) {
        let mut loaded = hecs::World::new();
        let restored = Checkpoint::load(path).unwrap().value.restore(&mut loaded).unwrap();
        assert_eq!((state(&loaded), restored.report.is_empty()), (state(&world), true));
    }
}
