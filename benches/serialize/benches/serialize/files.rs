//! Graphs, files, caches and other people's formats. These have no peer.

use std::fmt::Write;
use std::{fs, io};

use jogak_bench::Suite;
use jogak_bench::criterion::BatchSize;
use jogak_bench_serialize::{level, ours};
use jogak_import::{gltf::Gltf, t3d};
use jogak_reflect::{Reflect, Registry, Value};
use jogak_serialize::cooked::Cache;
use jogak_serialize::{Error, Graph, Loader, Ref, from_json5, to_bytes, to_json5};

use crate::{convert, load, making};

pub(crate) const CASES: [&str; 8] =
    ["graph", "file-", "cooked", "json5-check", "json5-value", "json5-defaults", "gltf", "t3d"];

pub(crate) fn run(suite: &mut Suite) -> io::Result<()> {
    let folder = jogak_bench::output_folder().join("serialize-files");
    fs::create_dir_all(&folder)?;
    for count in [10_000, 100_000] {
        graph(suite, count);
        without_types(suite, count);
        imports(suite, count);
    }
    let path = folder.join("level.save");
    let entities: Vec<ours::Entity> = convert(&level(100_000));
    jogak_serialize::save(&path, &entities).unwrap();
    suite.ours("file-save", making(|| jogak_serialize::save(&path, &entities).unwrap()));
    suite.ours("file-load", making(|| jogak_serialize::load::<Vec<ours::Entity>>(&path).unwrap()));
    cooked(suite, Cache { folder: folder.clone(), version: 1 });
    fs::remove_dir_all(folder)
}

fn graph(suite: &mut Suite, count: u32) {
    #[derive(Reflect)]
    struct Room {
        name: String,
        exits: [Ref<Room>; 2],
    }
    let build = || {
        let (mut graph, mut exits) = (Graph::default(), [Ref::NONE; 2]);
        for index in 0..count {
            exits = [graph.insert(Room { name: format!("room {index}"), exits }), exits[0]];
        }
        graph
    };
    let graph = build();
    let bytes = to_bytes(&graph).unwrap();
    let walk = || graph.iter::<Room>().filter_map(|(_, room)| graph.get(room.exits[1])).count();
    suite.ours(&format!("graph-build/{count}"), making(build));
    suite.ours(&format!("graph-walk/{count}"), making(walk));
    suite.ours(&format!("graph-save/{count}"), making(|| to_bytes(&graph).unwrap()));
    suite.ours(&format!("graph-load/{count}"), making(|| load::<Graph>(&bytes)));
    suite.ours(&format!("graph-append/{count}"), |bencher| {
        let append = |[mut live, more]: [Graph; 2]| {
            live.append(more, Registry::global()).unwrap();
            live
        };
        bencher.iter_batched(|| [build(), build()], append, BatchSize::PerIteration);
    });
}

/// The work of `jogak-file`, and text that leaves most fields to their defaults.
fn without_types(suite: &mut Suite, count: u32) {
    let entities: Vec<ours::Entity> = convert(&level(count));
    let (bytes, text) = (to_bytes(&entities).unwrap(), to_json5(&entities).unwrap());
    let loader = Loader::default();
    suite.ours(&format!("file-check/{count}"), making(|| loader.check(&bytes).unwrap()));
    let dump = || loader.write_json(&bytes, io::sink()).unwrap();
    suite.ours(&format!("file-dump/{count}"), making(dump));
    suite.ours(&format!("json5-check/{count}"), making(|| loader.check_json5(&text).unwrap()));
    suite.ours(&format!("json5-value/{count}"), making(|| from_json5::<Value>(&text).unwrap()));
    let sparse = format!("[{}]", "{ name: 'crate', kind: 'Prop' },".repeat(count as usize));
    let defaulted = || from_json5::<Vec<ours::Entity>>(&sparse).unwrap();
    suite.ours(&format!("json5-defaults/{count}"), making(defaulted));
}

fn cooked(suite: &mut Suite, cache: Cache) {
    #[derive(Reflect, rkyv::Archive, rkyv::Serialize)]
    struct Heights(Vec<u8>);
    let get = |name: &str, source: &[u8]| {
        cache.get_or_cook(name, source, || Ok::<_, Error>(Heights(source.into()))).unwrap()
    };
    let large = vec![7; 10_000_000];
    get("large", &large);
    suite.ours("cooked/hit", making(|| assert!(get("large", &large).was_cached())));
    (0..5000).for_each(|index| drop(get(&index.to_string(), b"small")));
    let mut turn = 0u64;
    suite.ours("cooked/miss-among-5000", |bencher| {
        bencher.iter(|| {
            turn += 1;
            assert!(!get("0", &turn.to_le_bytes()).was_cached());
        });
    });
}

fn imports(suite: &mut Suite, count: u32) {
    let node = |index| format!(r#"{{"name":"node {index}","mesh":0,"children":[{}]}},"#, index + 1);
    let (nodes, vertices): (String, _) = ((0..count).map(node).collect(), 30 * count as usize);
    let (length, word) = (12 * vertices, |number: usize| (number as u32).to_le_bytes());
    let glb = |nodes: &str| {
        let json = format!(
            r#"{{"asset":{{"version":"2.0"}},"nodes":[{nodes}{{}}],"buffers":[{{"byteLength":{length}}}],
            "bufferViews":[{{"buffer":0,"byteLength":{length}}}],
            "accessors":[{{"bufferView":0,"componentType":5126,"count":{vertices},"type":"VEC3"}}],
            "meshes":[{{"primitives":[{{"attributes":{{"POSITION":0}}}}]}}]}}"#
        );
        let head = [*b"glTF", word(2), word(28 + json.len() + length), word(json.len()), *b"JSON"];
        [head.as_flattened(), json.as_bytes(), &word(length), b"BIN\0", &vec![1; length]].concat()
    };
    let (chain, mesh) = (glb(&nodes), Gltf::from_bytes(&glb(""), None).unwrap());
    let open = || Gltf::from_bytes(&chain, None).map(|file| (file.scene_nodes(), file)).unwrap();
    suite.ours(&format!("gltf-open/{count}"), making(open));
    let read =
        || (mesh.vectors::<3>(0).unwrap(), mesh.triangles(&mesh.meshes[0].primitives[0]).unwrap());
    suite.ours(&format!("gltf-mesh/{vertices}"), making(read));

    let mut text = String::from("Begin Map\r\n");
    for index in 0..count {
        let actor = write!(
            text,
            r#"Begin Actor Class=/Script/Engine.StaticMeshActor Name="Wall_{index}"
               Begin Object Class=/Script/Engine.StaticMeshComponent Name="Mesh"
               End Object
               Begin Object Name="Mesh"
                  StaticMesh="/Script/Engine.StaticMesh'/Game/Walls/Wall.Wall'"
                  RelativeLocation=(X={index}.000000,Y=20.500000,Z=0.000000)
               End Object
               ActorLabel="Wall {index}"
            End Actor
            "#
        );
        actor.unwrap();
    }
    text += "End Map";
    suite.ours(&format!("t3d/{count}"), making(|| t3d::parse(text.as_bytes()).unwrap()));
}
