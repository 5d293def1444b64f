//! A value with one of everything that the format can hold.
#![allow(dead_code, reason = "each test file uses a part")]

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use jogak_reflect::glam::{Quat, Vec3};
use jogak_reflect::{ObjectId, Reflect, UnknownFields, Value};
use jogak_serialize::{AssetPath, Graph, Guid, Ref};

#[derive(Reflect, Debug)]
pub(crate) struct Sample {
    unsigned: (u8, u16, u32, u64, u128),
    signed: (i8, i16, i32, i64, i128),
    floats: (f32, f64),
    flag: bool,
    letter: char,
    text: String,
    guid: Guid,
    meshes: Vec<AssetPath>,
    marker: Marker,
    nothing: [u8; 0],
    poses: Vec<(Vec3, Quat)>,
    pair: [String; 2],
    maybe: VecDeque<Option<Option<u8>>>,
    shapes: Vec<Shape>,
    scores: BTreeMap<String, i16>,
    tags: BTreeSet<u8>,
    graph: Graph,
    open: Open,
    dynamic: Vec<Value>,
}

#[derive(Reflect, Debug)]
struct Marker;

#[derive(Reflect, Debug)]
enum Shape {
    Point,
    Ball(f32),
    Pair { left: Box<Shape>, right: Box<Shape> },
}

#[derive(Reflect, Debug)]
struct Open {
    known: u8,
    #[reflect(unknown)]
    rest: UnknownFields,
}

#[derive(Reflect, Debug)]
struct Waypoint {
    label: String,
    next: Ref<Waypoint>,
}

pub(crate) fn sample() -> Sample {
    let mut graph = Graph::default();
    let gone = graph.insert(Marker);
    graph.remove(gone);
    let first = graph.insert(Waypoint { label: "a".into(), next: Ref::NONE });
    graph.insert(Waypoint { label: "b".into(), next: first });
    graph.insert(Value::Object("mod::Ghost".into(), Box::new(1.into())));
    let leaves: [Value; _] = [
        true.into(),
        7.into(),
        (-7).into(),
        i64::MIN.into(),
        i128::MIN.into(),
        u128::MAX.into(),
        0.5f32.into(),
        0.1.into(),
        "text".into(),
        Guid::from(1).into(),
        AssetPath::from("sky.png").into(),
        ObjectId { offset: 200, generation: 1 }.into(),
    ];
    Sample {
        unsigned: (1, 0x0203, 0x0405_0607, 0x0809_0a0b_0c0d_0e0f, u128::MAX - 1),
        signed: (-1, -2, -3, -4, -5),
        floats: (-1.5, f64::INFINITY),
        flag: true,
        letter: '한',
        text: "조각 ".repeat(20),
        guid: Guid::from(0x0011_2233_4455_6677_8899_aabb_ccdd_eeff),
        meshes: ["a.glb", "b.glb", "a.glb"].map(AssetPath::from).into(),
        marker: Marker,
        nothing: [],
        poses: vec![(Vec3::X, Quat::IDENTITY), (Vec3::Y, Quat::from_xyzw(1.0, 0.0, 0.0, 0.0))],
        pair: ["".into(), "x".into()],
        maybe: [None, Some(None), Some(Some(3))].into(),
        shapes: vec![Shape::Pair { left: Shape::Point.into(), right: Shape::Ball(2.0).into() }],
        scores: [("b".into(), -2), ("a".into(), 1)].into(),
        tags: [9, 4].into(),
        graph,
        open: Open { known: 1, rest: UnknownFields(vec![("later".into(), 2.into())]) },
        dynamic: vec![
            leaves.into(),
            Value::Set(vec![None::<u8>.into(), Some(1).into()]),
            Value::Map(vec![(1.into(), Value::variant("Idle"))]),
            Value::Object("Thing".into(), Value::from_fields([("x", 1.into())]).into()),
        ],
    }
}

/// Makes the length and the checksum right again after a change, as the specification says.
pub(crate) fn reseal(file: &mut [u8]) {
    let word = |at: usize| u32::from_le_bytes(file[at..at + 4].try_into().unwrap()) as usize;
    let data = file.len().saturating_sub(32 + word(16) + word(20)) as u64;
    file[24..32].copy_from_slice(&data.to_le_bytes());
    let checksum = crc32fast::hash(&file[12..]);
    file[8..12].copy_from_slice(&checksum.to_le_bytes());
}

/// A file with these sections, built from the specification.
pub(crate) fn file(schema: &[u8], data: &[u8], paths: &[u8]) -> Vec<u8> {
    let lengths = [1, schema.len() as u32, paths.len() as u32, 0, 0].map(u32::to_le_bytes).concat();
    let mut file = [b"\x89JGK\r\n\x1a\n\0\0\0\0", &lengths[..], schema, data, paths].concat();
    reseal(&mut file);
    file
}
