use include_dir::{Dir, DirEntry, File};
use jogak_engine::prelude::*;
use jogak_engine::{Assets, Clock};

use crate::{changes, named, world_with};

const MACHINE: &str = "{parameters: {gait: 0}, states: [{name: 'Go', blend: {x: 'gait', samples: [
    {x: 0, clip: 'Shamble'}, {x: 1, clip: 'Lurch'}, {x: 2, clip: 'WalkE'}, {x: 3, clip: 'RunSW'}]}}]}";

fn walker() -> (World, Actor) {
    const FILES: Dir = Dir::new(
        "",
        &[
            DirEntry::File(File::new("who.json5", b"{machine: 'machine'}")),
            DirEntry::File(File::new("machine", MACHINE.as_bytes())),
        ],
    );
    let assets = Assets::embedded(&FILES);
    let world = world_with(
        assets,
        "{name: 'Who', saveable: true, components: [{Character: {path: 'who.json5'}}]}",
    );
    let who = named(&world, "Who");
    (world, who)
}

/// Returns where the left ankle is then.
fn stride(world: &mut World, who: Actor, steps: &mut u32) -> Vec3 {
    let motion = world.puppet(who).unwrap().advance(Clock::STEP, |_| *steps += 1).unwrap();
    let Transform { translation, rotation, .. } = world.get_mut(who).unwrap();
    motion.apply(translation, rotation);
    changes(world);
    world.joint_position(who, "foot_l").unwrap()
}

#[test]
fn under_root_motion_a_planted_foot_does_not_slide() {
    for (gait, speed, footfalls) in [(0.0, 0.7, 7), (1.0, 1.5, 9), (2.0, 1.4, 10), (3.0, 3.2, 13)] {
        let ((mut world, who), mut steps) = (walker(), 0);
        world.puppet(who).unwrap().set("gait", gait).unwrap();
        let ankles: Vec<_> = (0..240).map(|_| stride(&mut world, who, &mut steps)).collect();
        let planted =
            ankles.chunk_by(|a, b| a.y < 0.0805 && b.y < 0.0805).filter(|run| run.len() > 5);
        let slides: Vec<_> = planted.map(|run| run[0].distance(run[run.len() - 1])).collect();
        assert!(
            slides.len() >= 3 && slides.iter().all(|&slide| slide < 0.01),
            "gait {gait}: {slides:?}"
        );
        assert!((world.position(who).length() - speed * 4.0).abs() < 0.01);
        assert_eq!(steps, footfalls);
    }
}

#[test]
fn a_checkpoint_resumes_in_mid_stride() {
    let (mut world, who) = walker();
    let walk = |world: &mut World| (0..20).map(|_| stride(world, who, &mut 0)).collect::<Vec<_>>();
    walk(&mut world);
    let (checkpoint, first) = (world.checkpoint().unwrap(), walk(&mut world));
    world.restore(&checkpoint).unwrap();
    assert_eq!(walk(&mut world), first);
}

#[test]
fn a_figure_is_made_again_only_for_its_own_files() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    for (name, text) in
        [("a", "{machine: 'x'}"), ("b", "{machine: 'y'}"), ("x", MACHINE), ("y", MACHINE)]
    {
        write(name, text);
    }
    let actor =
        |name| format!("{{name: '{name}', components: [{{Character: {{path: '{name}'}}}}]}},");
    let mut world = world_with(Assets::folder(folder.path()).unwrap(), &(actor("a") + &actor("b")));
    changes(&mut world);
    let figures = |world: &World| {
        ["a", "b"].map(|name| world.posed(named(world, name)).unwrap().figure.clone())
    };
    let before = figures(&world);
    write("y", MACHINE);
    crate::files::await_reload(&mut world);
    let after = figures(&world);
    assert_eq!([0, 1].map(|it| std::sync::Arc::ptr_eq(&before[it], &after[it])), [true, false]);
}
