//! `./dev bench serialize`. `docs/performance.md` describes the cases.

mod editing;
mod files;
#[cfg(feature = "inspector")]
mod inspector;

use std::any::TypeId;
use std::fmt::Debug;
use std::hint::black_box;

use bevy_reflect::serde::{TypedReflectDeserializer, TypedReflectSerializer};
use bevy_reflect::{FromReflect, GetPath, ParsedPath, TypeRegistry};
use jogak_bench::Suite;
use jogak_bench::criterion::{BatchSize, Bencher};
use jogak_bench_serialize::peers::{bevy, fixed, fory, proto};
use jogak_bench_serialize::{Row, changed, level, ours, transforms};
use jogak_reflect::prelude::*;
use jogak_reflect::{Guid, ResolvedPath, Type, Value};
use jogak_serialize::checkpoint::{Checkpoint, Parent, Saveable, Saved, hecs};
use jogak_serialize::{from_bytes, from_json5, to_buffer, to_bytes, to_json5};
use prost::Message;
use rkyv::rancor::Failure;
use serde::de::DeserializeSeed;

const ENTITIES: u32 = 100_000;

fn convert<A: Clone, B: From<A>>(all: &[A]) -> Vec<B> {
    all.iter().cloned().map(B::from).collect()
}

/// Checks what `load` returns, then times it. Dropping the result is not timed.
fn loading<T: Into<R>, R: PartialEq>(
    expected: &[R],
    load: impl Fn() -> Vec<T>,
) -> impl FnMut(&mut Bencher) {
    let mut calls = 0;
    move |bencher| {
        // The first call's heap is measured.
        calls += 1;
        if calls == 2 {
            assert!(load().into_iter().map(T::into).collect::<Vec<R>>() == expected);
        }
        making(&load)(bencher);
    }
}

/// Times `make`, and not the dropping of what it makes.
fn making<T>(make: impl Fn() -> T) -> impl FnMut(&mut Bencher) {
    move |bencher| bencher.iter_batched(|| (), |()| make(), BatchSize::PerIteration)
}

/// Times `save` into a buffer that is used again, which is every side's fastest way.
fn saving<T, E: Debug>(
    expected: &[u8],
    save: impl Fn(&mut Vec<u8>) -> Result<T, E>,
) -> impl FnMut(&mut Bencher) {
    let mut buffer = Vec::new();
    move |bencher| {
        bencher.iter(|| {
            buffer.clear();
            save(&mut buffer).unwrap()
        });
        assert!(buffer == expected);
    }
}

fn load<T: Reflect>(bytes: &[u8]) -> T {
    from_bytes(bytes).unwrap().value
}

fn evolving(suite: &mut Suite, rows: &[Row], size: &str) {
    let (old, new) = (
        fory::with_entity::<fory::Entity>().unwrap(),
        fory::with_entity::<fory::ChangedEntity>().unwrap(),
    );
    let fory_level: Vec<fory::Entity> = convert(rows);
    let fory_bytes = old.serialize(&fory_level).unwrap();
    let proto_level = proto::Level { entities: convert(rows) };
    let proto_bytes = proto_level.encode_to_vec();
    let with_strings: Vec<ours::strings::Entity> = convert(rows);
    let unshared: Vec<ours::Entity> = convert(rows);
    let with_paths: Vec<ours::Entity> = load(&to_bytes(&unshared).unwrap());
    let changed_rows: Vec<_> = rows.iter().map(changed).collect();

    let variants: [(&str, &dyn Reflect); 3] =
        [("", &with_paths), ("/strings", &with_strings), ("/unshared", &unshared)];
    for (variant, level) in variants.into_iter().take(if size.is_empty() { 3 } else { 1 }) {
        let bytes = to_bytes(level).unwrap();
        let case = &format!("level-save{variant}{size}");
        suite.ours(case, saving(&bytes, |buffer| to_buffer(level, buffer)));
        suite.peer(
            case,
            "fory",
            saving(&fory_bytes, |buffer| old.serialize_to(buffer, &fory_level)),
        );
        suite.peer(case, "prost", saving(&proto_bytes, |buffer| proto_level.encode(buffer)));
        if variant == "/unshared" {
            continue;
        }

        let case = &format!("level-load{variant}{size}");
        match variant {
            "" => suite.ours(case, loading(rows, || load::<Vec<ours::Entity>>(&bytes))),
            _ => suite.ours(case, loading(rows, || load::<Vec<ours::strings::Entity>>(&bytes))),
        }
        suite.peer(
            case,
            "fory",
            loading(rows, || old.deserialize::<Vec<fory::Entity>>(&fory_bytes).unwrap()),
        );
        suite.peer(
            case,
            "prost",
            loading(rows, || proto::Level::decode(&*proto_bytes).unwrap().entities),
        );

        let (case, rows) = (&format!("changed-load{variant}{size}"), &changed_rows);
        match variant {
            "" => suite.ours(case, loading(rows, || load::<Vec<ours::ChangedEntity>>(&bytes))),
            _ => suite
                .ours(case, loading(rows, || load::<Vec<ours::strings::ChangedEntity>>(&bytes))),
        }
        suite.peer(
            case,
            "fory",
            loading(rows, || new.deserialize::<Vec<fory::ChangedEntity>>(&fory_bytes).unwrap()),
        );
        suite.peer(
            case,
            "prost",
            loading(rows, || proto::ChangedLevel::decode(&*proto_bytes).unwrap().entities),
        );
    }
    println!(
        "bytes{size}: ours {}, fory {}, prost {}",
        to_bytes(&with_paths).unwrap().len(),
        fory_bytes.len(),
        proto_bytes.len()
    );
}

fn fixed_layout(suite: &mut Suite, rows: &[Row]) {
    let level: Vec<fixed::Entity> = convert(rows);
    let (archive, packed) = (rkyv::to_bytes::<Failure>(&level).unwrap(), bitcode::encode(&level));
    let with_paths = to_bytes(&convert::<_, ours::Entity>(rows)).unwrap();
    let with_strings = to_bytes(&convert::<_, ours::strings::Entity>(rows)).unwrap();
    suite.ours("fixed-load", loading(rows, || load::<Vec<ours::Entity>>(&with_paths)));
    suite.ours(
        "fixed-load/strings",
        loading(rows, || load::<Vec<ours::strings::Entity>>(&with_strings)),
    );
    for case in ["fixed-load", "fixed-load/strings"] {
        suite.peer(
            case,
            "rkyv",
            loading(rows, || rkyv::from_bytes::<Vec<fixed::Entity>, Failure>(&archive).unwrap()),
        );
        suite.peer(
            case,
            "bitcode",
            loading(rows, || bitcode::decode::<Vec<fixed::Entity>>(&packed).unwrap()),
        );
    }
}

fn plain_data(suite: &mut Suite) {
    let rows = transforms(1_000_000);
    let fory = fory::with_entity::<fory::Entity>().unwrap();
    let fory_bytes = fory.serialize(&convert::<_, fory::Transform>(&rows)).unwrap();
    let proto_bytes = proto::Transforms { all: convert(&rows) }.encode_to_vec();
    let bytes = to_bytes(&convert::<_, ours::Transform>(&rows)).unwrap();
    suite.ours("pod-load", loading(&rows, || load::<Vec<ours::Transform>>(&bytes)));
    suite.ours("pod-load/glam", loading(&rows, || load::<Vec<ours::GlamTransform>>(&bytes)));
    for case in ["pod-load", "pod-load/glam"] {
        suite.peer(
            case,
            "fory",
            loading(&rows, || fory.deserialize::<Vec<fory::Transform>>(&fory_bytes).unwrap()),
        );
        suite.peer(
            case,
            "prost",
            loading(&rows, || proto::Transforms::decode(&*proto_bytes).unwrap().all),
        );
    }
}

fn reflection(suite: &mut Suite, rows: &[Row]) {
    let (level, their_level): (Vec<ours::Entity>, Vec<bevy::Entity>) =
        (convert(rows), convert(rows));
    let mut registry = TypeRegistry::new();
    registry.register::<Vec<bevy::Entity>>();
    let their_bytes =
        postcard::to_allocvec(&TypedReflectSerializer::new(&their_level, &registry)).unwrap();
    let their_load = || {
        let seed = TypedReflectDeserializer::new(
            registry.get(TypeId::of::<Vec<bevy::Entity>>()).unwrap(),
            &registry,
        );
        let dynamic =
            seed.deserialize(&mut postcard::Deserializer::from_bytes(&their_bytes)).unwrap();
        Vec::<bevy::Entity>::from_reflect(&*dynamic).unwrap()
    };
    let bytes = to_bytes(&level).unwrap();
    suite.ours("reflect-load", loading(rows, || load::<Vec<ours::Entity>>(&bytes)));
    suite.peer("reflect-load", "bevy_reflect + postcard", loading(rows, their_load));

    let text = "transform.position.y";
    let path = ResolvedPath::<f32>::new(Type::of::<ours::Entity>(), text).unwrap();
    let their_path = ParsedPath::parse(text).unwrap();
    let get = || black_box(&path).get(black_box(&level[0])).unwrap();
    let their_get = || *black_box(&their_level[0]).path::<f32>(black_box(&their_path)).unwrap();
    assert_eq!([get(), their_get()], [rows[0].transform[1]; 2]);
    suite.ours("field-get", |bencher| bencher.iter(get));
    suite.peer("field-get", "bevy_reflect", |bencher| bencher.iter(their_get));

    let mut entity = level[0].clone();
    suite.ours("patch-set", |bencher| bencher.iter(|| entity.set_path(text, 1.5f32).unwrap()));
    suite.ours("value-load", making(|| load::<Value>(&bytes)));
}

fn text(suite: &mut Suite, rows: &[Row]) {
    let level: Vec<ours::Entity> = convert(rows);
    let text = to_json5(&level).unwrap();
    suite.ours("json5-save", |bencher| bencher.iter(|| to_json5(&level).unwrap()));
    let their_level: Vec<fixed::Entity> = convert(rows);
    suite.peer("json5-save", "json5 + serde derive", |bencher| {
        bencher.iter(|| json5::to_string(&their_level).unwrap())
    });
    suite.ours(
        "json5-load",
        loading(rows, || from_json5::<Vec<ours::Entity>>(&text).unwrap().value),
    );
    suite.ours(
        "json5-load/serde",
        loading(rows, || jogak_text::from_str::<Vec<fixed::Entity>>(&text).unwrap()),
    );
    for case in ["json5-load", "json5-load/serde"] {
        suite.peer(
            case,
            "json5 + serde derive",
            loading(rows, || json5::from_str::<Vec<fixed::Entity>>(&text).unwrap()),
        );
    }
}

/// A world of `total` entities, of which `saveable` opt in, in chains of four.
fn checkpoints(suite: &mut Suite, saveable: usize, total: usize) {
    #[derive(Reflect)]
    #[reflect(kind(Saved))]
    struct Placement(ours::Transform);
    #[derive(Reflect)]
    #[reflect(kind(Saved))]
    struct Vitals {
        name: String,
        health: u32,
    }

    let (mut world, mut last) = (hecs::World::new(), hecs::Entity::DANGLING);
    for (index, transform) in transforms(total).into_iter().enumerate() {
        let vitals = Vitals { name: format!("guard_{index}"), health: 100 };
        let entity = world.spawn((Guid::random(), Placement(transform.into()), vitals));
        if index < saveable {
            world.insert_one(entity, Saveable).unwrap();
        }
        if index % 4 > 0 {
            world.insert_one(entity, Parent(last)).unwrap();
        }
        last = entity;
    }
    let checkpoint = Checkpoint::capture(&world).unwrap();
    assert_eq!(checkpoint.restore(&mut world).unwrap().updated, saveable);
    let size = format!("{saveable}-of-{total}");
    suite.ours(&format!("checkpoint-capture/{size}"), |bencher| {
        bencher.iter(|| Checkpoint::capture(&world).unwrap())
    });
    suite.ours(&format!("checkpoint-restore/{size}"), |bencher| {
        bencher.iter(|| checkpoint.restore(&mut world).unwrap())
    });
}

/// Whether the command line's filter may select one of these cases. Making the data of the others
/// would take longer than a filtered run.
fn wanted(cases: &[&str]) -> bool {
    let Some(filter) = std::env::args().skip(1).find(|argument| !argument.starts_with('-')) else {
        return true;
    };
    let is_plain = filter.chars().all(|c| c.is_alphanumeric() || "-/".contains(c));
    let filter = filter.trim_start_matches("serialize/");
    !is_plain || cases.iter().any(|case| case.contains(filter) || filter.starts_with(case))
}

fn main() -> std::io::Result<()> {
    let mut suite = Suite::new("serialize");
    let rows = level(ENTITIES);
    if wanted(&["level-save", "level-load", "changed-load"]) {
        evolving(&mut suite, &rows, "");
        evolving(&mut suite, &level(1), "/1");
        evolving(&mut suite, &level(10 * ENTITIES), "/1000000");
    }
    if wanted(&["fixed-load"]) {
        fixed_layout(&mut suite, &rows);
    }
    if wanted(&["pod-load"]) {
        plain_data(&mut suite);
    }
    if wanted(&["reflect-load", "field-get", "patch-set", "value-load"]) {
        reflection(&mut suite, &rows);
    }
    if wanted(&["json5-save", "json5-load"]) {
        text(&mut suite, &rows[..10_000]);
    }
    if wanted(&["checkpoint-capture", "checkpoint-restore"]) {
        checkpoints(&mut suite, 1000, 100_000);
        checkpoints(&mut suite, 100_000, 100_000);
        checkpoints(&mut suite, 1_000_000, 1_000_000);
    }
    if wanted(&editing::CASES) {
        editing::run(&mut suite);
    }
    if wanted(&files::CASES) {
        files::run(&mut suite)?;
    }
    #[cfg(feature = "inspector")]
    if wanted(&["inspector"]) {
        [10_000, 100_000].into_iter().for_each(|count| inspector::run(&mut suite, count));
    }
    suite.finish()
}
