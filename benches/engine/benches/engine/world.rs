//! Edits and files, on a hierarchy that is as wide as can be and on one that is nearly as deep.

use std::fmt::Write;
use std::path::Path;

use jogak_bench::Suite;
use jogak_engine::glam::Vec3;
use jogak_engine::{
    Actor, ActorData, Assets, Changes, Collector, Command, Level, Mesh, Prefab, Volume, World,
};

use crate::{MOST_AS_TEXT, case};

/// One actor above the rest, which hang from it in chains of this length.
pub(crate) fn tree(
    actors: usize,
    chain: usize,
    part: impl Fn(ActorData) -> ActorData,
) -> ActorData {
    let link = |below: Option<ActorData>, index: usize| {
        let actor = part(ActorData::new("Part").at(Vec3::X * (index % 100) as f32));
        Some(ActorData { children: below.into_iter().collect(), ..actor })
    };
    let chains = (0..actors / chain).filter_map(|index| (index..index + chain).fold(None, link));
    ActorData { children: chains.collect(), ..ActorData::new("Top") }
}

pub(crate) fn holding(top: ActorData) -> (World, Actor) {
    let mut world = World::new(Assets::default());
    let top = world.spawn(top, None).unwrap();
    settle(&mut world);
    (world, top)
}

fn settle(world: &mut World) {
    world.take_changes(&mut Changes::default());
}

/// With the list of changes that follows. Returns the inverse.
fn apply(world: &mut World, command: &Command) -> Command {
    let inverse = world.apply(command).unwrap();
    settle(world);
    inverse
}

pub(crate) fn cases(suite: &mut Suite, folder: &Path, actors: usize) {
    let meshes = |chain| tree(actors, chain, |actor| actor.with(Mesh::default()));
    for (shape, chain) in [("wide", 1), ("deep", actors.min(90))] {
        let (name, built) = (|case| format!("{case}/{shape}"), || holding(meshes(chain)));
        case(
            suite,
            &name("spawn"),
            || (),
            |(), watch| {
                let top = meshes(chain);
                watch.time(|| holding(top));
            },
        );
        case(suite, &name("re-parent"), built, |(world, top), watch| {
            let other = world.spawn(ActorData::new("Other"), None).unwrap();
            let command = world.reparent_in_place(world.guid(*top), Some(world.guid(other)), None);
            let inverse = watch.time(|| apply(world, &command.unwrap()));
            apply(world, &inverse);
        });
        case(suite, &name("patch-each"), built, |(world, _), watch| {
            let lift = |actor| Command::set(world.guid(actor), "Transform", "translation.y", 1.0);
            let command = Command::Batch(world.actors().flat_map(lift).collect());
            watch.time(|| apply(world, &command));
        });
        case(suite, &name("gather"), built, |(world, top), watch| {
            let volume = Volume::Sphere { radius: 50.0 };
            world.insert(*top, Collector { volume, ..Collector::default() }).unwrap();
            watch.time(|| world.gather(*top));
        });
    }
    let built = || holding(meshes(1));
    let top = |world: &World| world.guid(world.children(None).next().unwrap());
    case(
        suite,
        "despawn",
        || (),
        |(), watch| {
            let (mut world, top) = built();
            watch.time(|| world.despawn(top));
        },
    );
    case(suite, "delete-and-undo", built, |(world, _), watch| {
        let command = Command::Despawn { actor: top(world) };
        watch.time(|| {
            let inverse = apply(world, &command);
            apply(world, &inverse)
        });
    });
    case(suite, "duplicate", built, |(world, _), watch| {
        let copy = watch.time(|| {
            let (command, copy) = world.duplicate(top(world)).unwrap();
            apply(world, &command);
            copy
        });
        world.despawn(world.find(copy).unwrap());
    });
    let saveable = || {
        holding(tree(actors, 1, |mut actor| {
            actor.info.saveable = true;
            actor.with(Mesh::default())
        }))
    };
    case(suite, "restore", saveable, |(world, _), watch| {
        let checkpoint = world.checkpoint().unwrap();
        watch.time(|| world.restore(&checkpoint).unwrap());
    });
    for format in ["jogak"].into_iter().chain((actors <= MOST_AS_TEXT).then_some("json5")) {
        let file = folder.join(format!("saved.{format}"));
        case(suite, &format!("save/{format}"), built, |(world, _), watch| {
            watch.time(|| world.save(&file).unwrap())
        });
    }
    files(suite, folder, actors);
}

fn files(suite: &mut Suite, folder: &Path, actors: usize) {
    let prefab = || {
        Level::new(vec![tree(9, 3, |it| it.with(Mesh::default()))])
            .save(folder.join("ten.json5"))
            .unwrap()
    };
    case(suite, "prefabs", prefab, |(), watch| {
        let mut world = World::new(Assets::folder(folder).unwrap());
        let top = tree(actors / 11, 1, |actor| actor.with(Prefab { path: "ten.json5".into() }));
        watch.time(|| world.spawn(top, None).unwrap());
        assert_eq!(world.len(), actors / 11 * 11 + 1);
    });
    for (format, text) in [("gltf", gltf as fn(usize) -> String), ("t3d", t3d)] {
        let file = folder.join(format!("import.{format}"));
        let write = || std::fs::write(&file, text(actors)).unwrap();
        case(suite, &format!("import/{format}"), write, |(), watch| {
            let mut world = World::new(Assets::default());
            watch.time(|| {
                world.add_level(Level::open(&file, &world.loader()).unwrap().value).unwrap()
            });
            assert_eq!(world.len(), actors);
        });
    }
}

/// Its nodes all have one name, which is the worst case for giving them GUIDs.
fn gltf(actors: usize) -> String {
    let nodes = vec![r#"{"name": "Part", "translation": [1, 2, 3]}"#; actors].join(",");
    let roots = Vec::from_iter(0..actors);
    format!(
        r#"{{"asset": {{"version": "2.0"}}, "scenes": [{{"nodes": {roots:?}}}], "nodes": [{nodes}]}}"#
    )
}

fn t3d(actors: usize) -> String {
    let mut text = String::from("Begin Map\n");
    for index in 0..actors {
        let _ = write!(
            text,
            "Begin Actor Class=PointLight Name=Lamp_{index}\n\
             Begin Object Class=PointLightComponent Name=Light\n\
             RelativeLocation=(X={index}.0,Y=2.0)\nEnd Object\nEnd Actor\n"
        );
    }
    text + "End Map\n"
}
