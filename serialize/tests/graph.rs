//! Boxed objects, and graphs of them.

use jogak_reflect::prelude::*;
use jogak_reflect::{Registry, Value, interface};
use jogak_serialize::{AssetPath, Graph, Loader, Ref, from_bytes, from_json5, to_bytes, to_json5};

trait Actor: Reflect {
    fn describe(&self) -> String;
}
interface!(Actor);

#[derive(Reflect)]
#[reflect(implements(Actor))]
struct Door {
    mesh: AssetPath,
    opener: Ref<dyn Actor>,
}

#[derive(Reflect)]
#[reflect(implements(Actor))]
struct Lever {
    doors: Vec<Ref<Door>>,
}

impl Actor for Door {
    fn describe(&self) -> String {
        format!("door {}", self.mesh)
    }
}

impl Actor for Lever {
    fn describe(&self) -> String {
        format!("lever for {}", self.doors.len())
    }
}

#[derive(Reflect)]
struct Level {
    start: Ref<Lever>,
    objects: Graph,
}

/// The lever refers forward to two doors, one of them twice, and to one that is gone. They refer back.
fn level() -> Level {
    let mut objects = Graph::default();
    let start = objects.insert(Lever { doors: vec![] });
    let mut door = || objects.insert(Door { mesh: "oak.glb".into(), opener: start.cast() });
    let (gone, left, right) = (door(), door(), door());
    objects.remove(gone);
    objects.get_mut(start).unwrap().doors = vec![left, right, left, gone];
    Level { start, objects }
}

fn check(Level { start, objects }: &mut Level) {
    let doors = objects.get(*start).unwrap().doors.clone();
    assert!(doors[0] == doors[2] && doors[0] != doors[1]);
    let opener = objects.get(doors[1]).unwrap().opener;
    assert_eq!(
        (opener, objects.get(opener).unwrap().describe()),
        (start.cast(), "lever for 4".into())
    );
    let newcomer = objects.insert(Door { mesh: "iron.glb".into(), opener });
    assert!(newcomer.id().offset == doors[3].id().offset && objects.get(doors[3]).is_none());
}

#[test]
fn shared_cyclic_forward_and_stale_references_survive() {
    let mut loaded = from_bytes::<Level>(&to_bytes(&level()).unwrap()).unwrap().value;
    let meshes: Vec<_> =
        loaded.objects.iter::<Door>().map(|(_, door)| door.mesh.as_ptr()).collect();
    assert_eq!(meshes, [meshes[0]; 2]);
    assert_eq!(loaded.objects.iter::<dyn Actor>().count(), 3);
    check(&mut loaded);
    check(&mut from_json5(to_json5(&level()).unwrap()).unwrap().value);
}

#[test]
fn an_appended_graph_is_rebound() {
    let (mut world, prefab) = (level(), level());
    check(&mut world);
    let appended = world.objects.append(prefab.objects, Registry::global()).unwrap();
    world.start = appended.rebind(prefab.start);
    assert_eq!(world.start.id().offset, 4);
    check(&mut world);
}

#[test]
fn unknown_types_are_kept_through_an_edit() {
    let mut only_levers = Registry::default();
    only_levers.add::<Lever>();
    let editor = Loader { registry: Some(&only_levers), ..Loader::default() };
    let loaded = editor.from_bytes::<Level>(&to_bytes(&level()).unwrap()).unwrap();
    assert_eq!(loaded.report.to_string(), "kept unknown graph::Door (2×)\n");
    let mut edited = loaded.value;
    assert_eq!(edited.objects.iter::<Value>().count(), 2);
    edited.objects.insert(Lever { doors: vec![] });
    edited.objects.insert(Lever { doors: vec![] });
    for game in
        [from_bytes::<Level>(&to_bytes(&edited).unwrap()), from_json5(to_json5(&edited).unwrap())]
    {
        let game = game.unwrap();
        let door = game.value.objects.get(game.value.start).unwrap().doors[0];
        assert!(
            game.report.is_empty()
                && game.value.objects.get(door).unwrap().describe() == "door oak.glb"
        );
    }

    let actors: Vec<Box<dyn Actor>> = vec![Box::new(Door { mesh: "".into(), opener: Ref::NONE })];
    let error =
        editor.from_bytes::<Vec<Box<dyn Actor>>>(&to_bytes(&actors).unwrap()).err().unwrap();
    assert_eq!(error.to_string(), "[0]: unknown type `Door`");
}

mod moved {
    #[derive(jogak_reflect::Reflect, Debug, PartialEq)]
    #[reflect(was = "Lever")]
    pub(crate) struct Switch {
        pub(crate) on: bool,
    }
    #[derive(jogak_reflect::Reflect)]
    pub(crate) struct Door {
        pub(crate) mesh: String,
    }
}

#[test]
fn a_type_may_move_or_be_renamed() {
    let mut registry = Registry::default();
    registry.add::<moved::Switch>().add::<moved::Door>();
    let loader = Loader { registry: Some(&registry), ..Loader::default() };
    let graph = loader.from_bytes::<Level>(&to_bytes(&level()).unwrap()).unwrap().value.objects;
    assert_eq!(graph.iter::<moved::Switch>().next().unwrap().1, &moved::Switch { on: false });
    assert_eq!(graph.iter::<moved::Door>().next().unwrap().1.mesh, "oak.glb");
}

#[test]
fn a_reference_to_the_wrong_thing_is_an_error() {
    let text = to_json5(&level()).unwrap();
    let error =
        |to| from_json5::<Level>(text.replacen("[\"#2\"", to, 1)).err().unwrap().to_string();
    assert!(error("['#0'").ends_with(
        "object_table[0].object.doors[0]: expected Ref<Door>, found a reference to a `Lever`"
    ));
    assert!(error("['#9'").ends_with("found #9, which never held an object"));
}
