//! What an editor does with reflection, on a level and on awkward shapes. These have no peer.

use std::collections::HashMap;
use std::hint::black_box;

use jogak_bench::Suite;
use jogak_bench_serialize::{level, ours};
use jogak_reflect::prelude::*;
use jogak_reflect::{Function, Patch, Path, Registry, UndoStack, Value};

use crate::{convert, making};

pub(crate) const CASES: [&str; 7] =
    ["value-from", "value-to", "diff", "patch-apply", "undo", "path-", "registry"];

pub(crate) fn run(suite: &mut Suite) {
    for count in [10_000, 100_000] {
        let entities = convert(&level(count));
        values(suite, &entities);
        differences(suite, &entities);
    }
    edits(suite);
    lookups(suite);
}

fn values(suite: &mut Suite, level: &Vec<ours::Entity>) {
    let (count, value) = (level.len(), level.to_value().unwrap());
    suite.ours(&format!("value-from-typed/{count}"), making(|| level.to_value().unwrap()));
    let typed = making(|| value.to::<Vec<ours::Entity>>().unwrap());
    suite.ours(&format!("value-to-typed/{count}"), typed);
}

fn differences(suite: &mut Suite, level: &Vec<ours::Entity>) {
    let count = level.len();
    let moved = |every| {
        let mut moved = level.clone();
        moved.iter_mut().step_by(every).for_each(|it| it.transform.position.y += 1.0);
        moved
    };
    let mut shifted = moved(100);
    shifted.rotate_left(1);
    for (name, other, edits) in [
        ("few", moved(100), count / 100),
        ("shifted", shifted, count / 100 + 1),
        ("all", moved(1), count),
    ] {
        assert_eq!(Patch::diff(level, &other).unwrap().edits.len(), edits);
        suite.ours(&format!("diff/{name}/{count}"), making(|| Patch::diff(level, &other).unwrap()));
    }
    let (mut patch, mut target) = (Patch::diff(level, &moved(1)).unwrap(), level.clone());
    suite.ours(&format!("patch-apply/{count}"), |bencher| {
        bencher.iter(|| patch = patch.apply(&mut target).unwrap());
    });

    let table = |count| (0..count).map(|key| (format!("key {key}"), key)).collect();
    let [whole, fewer]: [HashMap<String, usize>; 2] = [table(count), table(count - 100)];
    suite.ours(&format!("diff/map/{count}"), making(|| Patch::diff(&whole, &fewer).unwrap()));
    let (patch, mut dynamic) = (Patch::diff(&whole, &fewer).unwrap(), whole.to_value().unwrap());
    suite.ours(&format!("patch-apply/value-map/{count}"), |bencher| {
        bencher.iter(|| patch.apply(&mut dynamic).unwrap().apply(&mut dynamic).unwrap());
    });
}

fn edits(suite: &mut Suite) {
    let mut level: Vec<ours::Entity> = convert(&level(1000));
    let text = "[700].transform.position.y";
    let path: Path = text.parse().unwrap();
    suite.ours("path-parse", |bencher| bencher.iter(|| black_box(text).parse::<Path>().unwrap()));
    suite.ours("path-get", |bencher| bencher.iter(|| path.get(&level).unwrap()));

    let (set, mut history) = (Patch::new().set(path, 2.0), UndoStack::default());
    suite.ours("undo/step", |bencher| {
        bencher.iter(|| {
            history.apply("Move", &set, &mut level).unwrap();
            assert!(history.undo(&mut level).unwrap());
        });
    });
    for count in [1000, 10_000] {
        let add = |index: usize| Patch::new().insert(Path::ROOT.join(index), index);
        let (stroke, mut points) = (Vec::from_iter((0..count).map(add)), Vec::<usize>::new());
        suite.ours(&format!("undo/amended/{count}"), |bencher| {
            bencher.iter(|| {
                history.clear();
                stroke.iter().for_each(|patch| history.amend(patch, &mut points).unwrap());
                assert!(history.undo(&mut points).unwrap() && points.is_empty());
            });
        });
    }
}

fn lookups(suite: &mut Suite) {
    let mut registry = Registry::global().clone();
    for index in 0..1000 {
        registry.add_function(Function::new(&format!("scale{index}"), |x: f32, by: f32| x * by));
    }
    let arguments = [Value::F32(1.5), Value::F32(2.0)];
    suite
        .ours("registry/type", |bencher| bencher.iter(|| registry.get(black_box("Vec3")).unwrap()));
    suite.ours("registry/call", |bencher| {
        bencher
            .iter(|| registry.function(black_box("scale500")).unwrap().call(&arguments).unwrap());
    });
    suite.ours("registry/merge", making(|| registry.clone().merge(&registry)));
}
