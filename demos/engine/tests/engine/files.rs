use std::path::Path;
use std::time::{Duration, Instant};

use jogak_engine::prelude::*;
use jogak_engine::{Assets, Changes, Collector, Command, Level, Light};

use crate::{Health, assert_near, changes, named, world, world_with};

pub(crate) fn open(path: &Path) -> World {
    let mut world = World::new(Assets::folder(path.parent().unwrap()).unwrap());
    world.add_level(Level::open(path, &world.loader()).unwrap().value).unwrap();
    world
}

#[test]
fn an_unknown_component_survives_both_formats_and_a_checkpoint() {
    let folder = tempfile::tempdir().unwrap();
    let mut world = world(
        "{name: '문', saveable: true, components: [{'game::Door': {key: 'red', open: [1, 2.5]}}, {Light: {}}]}",
    );
    let checkpoint = world.checkpoint().unwrap();
    world.clear();
    world.restore(&checkpoint).unwrap();
    world.save(folder.path().join("a.jogak")).unwrap();
    open(&folder.path().join("a.jogak")).save(folder.path().join("b 레벨.json5")).unwrap();
    let reopened = open(&folder.path().join("b 레벨.json5"));
    let values = reopened.component_values(named(&reopened, "문")).unwrap();
    let door = jogak_serialize::to_json(&values[0]).unwrap().replace([' ', '\n'], "");
    assert_eq!(door, r#"{"game::Door":{"key":"red","open":[1,2.5]}}"#);
    assert!(reopened.get::<Light>(named(&reopened, "문")).is_some());
}

#[test]
fn custom_data_of_an_unknown_component_stays_in_checkpoints() {
    let (folder, mut world) = (tempfile::tempdir().unwrap(), world(""));
    let (file, guid) = (folder.path().join("old.json"), Guid::from(7));
    let parts = "components: [{Info: {saveable: true}}], custom: {'game::Fog': '#..#'}";
    std::fs::write(&file, format!("{{entities: [{{guid: '{guid}', {parts}}}]}}")).unwrap();
    world.restore(&jogak_serialize::checkpoint::Checkpoint::load(file).unwrap().value).unwrap();
    assert!(world.checkpoint().unwrap().to_json().unwrap().contains(r##""game::Fog": "#..#""##));
}

#[test]
fn version_1_opens_with_the_same_guids() {
    let world = open(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/engine/version-1.json5"));
    let bulb = named(&world, "Bulb");
    assert_eq!(world.guid(bulb).to_string(), "3fe33e44-3fd8-7bf1-78c3-55b61e7bd27d");
    assert_near(world.position(bulb), [-1.0, 2.0, 0.0]);
    assert_eq!(world.get::<Light>(bulb).unwrap().intensity, 20.0);
    assert!(!world.is_active(bulb));
}

#[test]
fn bad_levels_are_refused_with_their_cause() {
    let guid = "guid: '00000000-0000-4000-8000-000000000001'";
    for (text, cause) in [
        ("{version: 2, actors: []}".into(), "version 2"),
        ("{emitters: []}".into(), "unknown field `emitters`"),
        (
            format!("{{version: 1, actors: [{{{guid}}}, {{name: 'B', {guid}}}]}}"),
            "\"B\" has the GUID of another",
        ),
        (
            "{version: 1, actors: [{components: [{Light: {}}, {Light: {}}]}]}".into(),
            "more than one Light",
        ),
        (
            "{version: 1, actors: [{components: [{Light: {colour: 1}}]}]}".into(),
            "did you mean `color`",
        ),
    ] {
        let mut world = world("");
        let level = Level::from_bytes(String::as_bytes(&text), &world.loader());
        let error = level.and_then(|level| world.add_level(level.value)).unwrap_err().to_string();
        assert!(error.contains(cause) && world.is_empty(), "{error}");
    }
}

#[test]
fn no_path_leads_out_of_the_project() {
    let folder = tempfile::tempdir().unwrap();
    let (project, secret) = (folder.path().join("project"), folder.path().join("secret"));
    std::fs::create_dir(&project).unwrap();
    std::fs::write(&secret, "1").unwrap();
    std::fs::write(project.join("own"), "2").unwrap();
    let assets = Assets::folder(&project).unwrap();
    let paths = ["../secret", "..\\secret", "a/../../secret", "C:secret", secret.to_str().unwrap()];
    #[cfg(unix)]
    let paths = {
        std::os::unix::fs::symlink(folder.path(), project.join("link")).unwrap();
        paths.into_iter().chain(["link/secret", "link/missing"])
    };
    for path in paths {
        assert!(
            assets.read(path).unwrap_err().to_string().contains("within the project"),
            "{path}"
        );
    }
    assert_eq!(*assets.read("./own").unwrap(), *b"2");
    assert_eq!(assets.list(), ["own".into()]);
}

pub(crate) fn await_reload(world: &mut World) -> Changes {
    let start = Instant::now();
    loop {
        let changes = changes(world);
        if !changes.assets.is_empty() {
            return changes;
        }
        assert!(start.elapsed() < Duration::from_secs(30), "nothing reloaded");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn a_prefab_follows_its_file_and_keeps_its_last_good_version() {
    let folder = tempfile::tempdir().unwrap();
    let write = |actors: &str| {
        std::fs::write(folder.path().join("p.json5"), format!("{{version: 1, actors: [{actors}]}}"))
            .unwrap()
    };
    write("{name: 'Part', translation: [0, 1, 0]}");
    let instance = "{name: 'One', translation: [3, 0, 0], components: [{Prefab: {path: 'p.json5'}}], children: [{name: 'Own'}]}";
    let mut world =
        world_with(Assets::folder(folder.path()).unwrap(), &format!("{instance}, {instance}"));
    let (part, saved) = (world.guid(named(&world, "Part")), world.level_value().unwrap());
    assert_eq!(world.len(), 6);
    assert!(
        world.apply(&Command::Despawn { actor: part }).unwrap_err().to_string().contains("prefab")
    );

    write("{name: 'Part', translation: [0, 2, 0]}, {name: 'More'}");
    assert!(await_reload(&mut world).problems.is_empty());
    assert_near(world.position(world.find(part).unwrap()), [3.0, 2.0, 0.0]);
    write("\n{name: }");
    assert!(await_reload(&mut world).problems[0].to_string().contains("p.json5:2:"));
    assert_eq!(world.len(), 8);
    write("{components: [{Prefab: {path: 'p.json5'}}]}");
    assert!(await_reload(&mut world).problems[0].to_string().contains("cannot contain itself"));
    assert_eq!(world.level_value().unwrap(), saved);
}

#[test]
fn saving_bakes_what_each_collector_gathers() {
    let mut world = world(
        "{name: 'Lamps', components: [{Collector: {volume: {Sphere: {radius: 3}}, class: 'Lamp'}}]},
         {name: 'Living', rotation: [0, 1, 0, 1], components: [{Collector: {volume: {Box: {size: [1, 1, 10]}}, interface: 'Hurt'}}]},
         {name: 'Lit', components: [{Collector: {volume: {Sphere: {radius: 50}}, component: 'Light'}}]},
         {name: 'Near', class: 'Lamp', enabled: false, translation: [0, 2, 2]},
         {name: 'Far', class: 'Lamp', translation: [0, 3, 3], components: [{Light: {}}]},
         {name: 'Along', translation: [4, 0, 0]}, {name: 'Across', translation: [0, 0, 4]}",
    );
    ["Along", "Across"]
        .into_iter()
        .for_each(|name| world.insert(named(&world, name), Health::default()).unwrap());
    let folder = tempfile::tempdir().unwrap();
    world.save(folder.path().join("level.json5")).unwrap();
    let reopened = open(&folder.path().join("level.json5"));
    for (collector, member) in [("Lamps", "Near"), ("Living", "Along"), ("Lit", "Far")] {
        let expected = [world.guid(named(&world, member))];
        assert_eq!(world.gather(named(&world, collector)), expected);
        assert_eq!(
            reopened.get::<Collector>(named(&reopened, collector)).unwrap().gathered,
            expected
        );
    }
}
