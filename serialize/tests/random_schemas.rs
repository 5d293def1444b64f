//! Random histories of a type. Each case writes a file of an imagined earlier version, straight
//! from the specification, and knows what the present type must make of it.

mod common;

use fastrand::Rng;
use jogak_reflect::Value;
use jogak_reflect::prelude::*;
use jogak_reflect::raw::name_hash;
use jogak_serialize::{ChangeKind, from_bytes, to_bytes};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[derive(Reflect, Debug, Default, PartialEq)]
struct Unit {
    a: u32,
    b: i64,
    c: f64,
    #[reflect(was = "old_d")]
    d: Option<u16>,
    e: String,
    f: Vec<u32>,
    g: Order,
    #[reflect(flatten)]
    base: Base,
}

#[derive(Reflect, Debug, Default, PartialEq)]
struct Base {
    h: u32,
    i: u32,
}

#[derive(Reflect, Debug, Default, PartialEq)]
enum Order {
    #[default]
    Wait,
    Move {
        x: i64,
        y: u32,
    },
    Say(String),
}

type Fields = Vec<(&'static str, Old)>;

/// A type of the earlier version.
#[derive(Clone)]
enum Old {
    /// The type's number and width.
    Integer(u8, usize),
    F32,
    Text,
    Option(Box<Old>),
    List(Box<Old>),
    Struct(Fields),
    Enum(Vec<(&'static str, Fields)>),
}

fn unsigned(rng: &mut Rng, widths: u8) -> Old {
    let id = rng.u8(1..=widths);
    Old::Integer(id, 1 << (id - 1))
}

fn signed(rng: &mut Rng) -> Old {
    let id = rng.u8(6..=9);
    Old::Integer(id, 1 << (id - 6))
}

/// Any type, for a field that has been removed since.
fn junk(rng: &mut Rng, depth: u8) -> Old {
    match rng.u8(..if depth == 0 { 3 } else { 7 }) {
        0 => unsigned(rng, 5),
        1 => Old::F32,
        2 => Old::Text,
        3 => Old::Option(junk(rng, depth - 1).into()),
        4 => Old::List(junk(rng, depth - 1).into()),
        5 => Old::Struct(evolve(rng, vec![], depth - 1)),
        _ => Old::Enum(vec![
            ("P", evolve(rng, vec![], depth - 1)),
            ("Q", evolve(rng, vec![], depth - 1)),
        ]),
    }
}

/// Leaves some fields out, puts others in, and shuffles them.
fn evolve(rng: &mut Rng, mut fields: Fields, depth: u8) -> Fields {
    fields.retain(|_| rng.u8(..5) > 0);
    for name in ["junk1", "junk2", "junk3"] {
        fields.extend(rng.bool().then(|| (name, junk(rng, depth))));
    }
    rng.shuffle(&mut fields);
    fields
}

fn earlier_unit(rng: &mut Rng) -> Fields {
    let position = vec![("x", signed(rng)), ("y", unsigned(rng, 3))];
    let mut orders =
        vec![("Wait", vec![]), ("Move", evolve(rng, position, 1)), ("Say", vec![("0", Old::Text)])];
    rng.shuffle(&mut orders);
    orders.truncate(rng.usize(1..=3));
    let d = unsigned(rng, 2);
    let fields = vec![
        ("a", unsigned(rng, 3)),
        ("b", if rng.bool() { signed(rng) } else { unsigned(rng, 3) }),
        ("c", if rng.bool() { Old::F32 } else { unsigned(rng, 3) }),
        (
            if rng.bool() { "d" } else { "old_d" },
            if rng.bool() { d } else { Old::Option(d.into()) },
        ),
        ("e", Old::Text),
        ("f", Old::List(unsigned(rng, 3).into())),
        ("g", Old::Enum(orders)),
        ("h", Old::Integer(3, 4)),
        ("i", Old::Integer(3, 4)),
    ];
    evolve(rng, fields, 2)
}

fn name(name: &str) -> Vec<u8> {
    [&[name.len() as u8], name.as_bytes(), &name_hash(name).to_le_bytes()].concat()
}

fn define_fields(fields: &Fields, table: &mut Vec<Vec<u8>>) -> Vec<u8> {
    let entries = fields.iter().flat_map(|(field, old)| [name(field), define(old, table)].concat());
    [fields.len() as u8].into_iter().chain(entries).collect()
}

fn varint(number: usize) -> Vec<u8> {
    if number < 0x80 { vec![number as u8] } else { vec![number as u8 | 0x80, (number >> 7) as u8] }
}

/// Adds a type to the table, and returns its number.
fn define(old: &Old, table: &mut Vec<Vec<u8>>) -> Vec<u8> {
    let definition = match old {
        Old::Integer(id, _) => return vec![*id],
        Old::F32 => return vec![11],
        Old::Text => return vec![14],
        Old::Option(inner) => [vec![0], define(inner, table)].concat(),
        Old::List(item) => [vec![1], define(item, table)].concat(),
        Old::Struct(fields) => [b"\x05\x04Unit", &define_fields(fields, table)[..]].concat(),
        Old::Enum(variants) => {
            let each = variants
                .iter()
                .flat_map(|(it, fields)| [name(it), define_fields(fields, table)].concat());
            [7, 1, b'E', variants.len() as u8].into_iter().chain(each).collect()
        }
    };
    table.push(definition);
    varint(31 + table.len())
}

fn invent_fields(fields: &Fields, rng: &mut Rng, data: &mut Vec<u8>) -> Value {
    Value::from_fields(fields.iter().map(|(name, old)| (*name, invent(old, rng, data))))
}

/// Makes up a value, and appends its bytes.
fn invent(old: &Old, rng: &mut Rng, data: &mut Vec<u8>) -> Value {
    let mut count = |below: usize| {
        data.push(rng.usize(..below) as u8);
        usize::from(data[data.len() - 1])
    };
    match old {
        &Old::Integer(id, width) => {
            let (bits, unused) = (rng.u128(..), 128 - 8 * width);
            data.extend(&bits.to_le_bytes()[..width]);
            if id < 6 {
                (bits << unused >> unused).into()
            } else {
                ((bits << unused) as i128 >> unused).into()
            }
        }
        Old::F32 => {
            let number = rng.f32();
            data.extend(number.to_le_bytes());
            number.into()
        }
        Old::Text => {
            let text: String = (0..count(70)).map(|_| rng.alphanumeric()).collect();
            data.extend(text.as_bytes());
            text.into()
        }
        Old::Option(inner) => (count(2) == 1).then(|| invent(inner, rng, data)).into(),
        Old::List(item) => Value::List((0..count(4)).map(|_| invent(item, rng, data)).collect()),
        Old::Struct(fields) => {
            data.extend(fields.is_empty().then_some(0));
            invent_fields(fields, rng, data)
        }
        Old::Enum(variants) => {
            let (name, fields) = &variants[count(variants.len())];
            Value::Variant((*name).into(), invent_fields(fields, rng, data).into())
        }
    }
}

/// The oracle, which shares nothing with the loader.
fn expected(old: &Value) -> Unit {
    fn integer(value: Option<&Value>) -> Option<i128> {
        match value? {
            Value::Int(number) => Some(*number),
            other => integer(other.children().next()),
        }
    }
    let field = |name: &str| old.get(&name.into());
    let number = |owner: &Value, name: &str| integer(owner.get(&name.into())).unwrap_or(0);
    let text = |value: Option<&Value>| value.and_then(Value::as_str).unwrap_or("").to_owned();
    Unit {
        a: number(old, "a") as u32,
        b: number(old, "b") as i64,
        c: field("c").and_then(Value::as_f64).unwrap_or(0.0),
        d: integer(field("d").or(field("old_d"))).map(|it| it as u16),
        e: text(field("e")),
        f: field("f")
            .iter()
            .flat_map(|it| it.children())
            .map(|it| integer(Some(it)).unwrap() as u32)
            .collect(),
        g: match field("g") {
            Some(Value::Variant(name, it)) if &**name == "Move" => {
                Order::Move { x: number(it, "x") as i64, y: number(it, "y") as u32 }
            }
            Some(Value::Variant(name, it)) if &**name == "Say" => {
                Order::Say(text(it.get(&"0".into())))
            }
            _ => Order::Wait,
        },
        base: Base { h: number(old, "h") as u32, i: number(old, "i") as u32 },
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 500, rng_seed: RngSeed::Fixed(4), ..ProptestConfig::default() })]

    #[test]
    fn any_earlier_version_loads_with_the_right_values(seed: u64, count in 1u8..5) {
        let rng = &mut Rng::with_seed(seed);
        let fields = earlier_unit(rng);
        let unit = Old::Struct(fields.clone());
        let (mut table, mut data) = (Vec::new(), vec![count]);
        let root = define(&Old::List(unit.clone().into()), &mut table);
        let values: Vec<_> = (0..count).map(|_| invent(&unit, rng, &mut data)).collect();
        let file = common::file(&[varint(table.len()), table.concat(), root, vec![0]].concat(), &data, b"");

        let loaded = from_bytes::<Vec<Unit>>(&file).unwrap();
        prop_assert_eq!(&loaded.value, &values.iter().map(expected).collect::<Vec<_>>());
        let of_unit = |kind| loaded.report.names(kind).iter().filter(|it| it.starts_with("Unit.")).count();
        let dropped = fields.iter().filter(|(name, _)| name.starts_with("junk")).count();
        prop_assert_eq!(of_unit(ChangeKind::Dropped), dropped);
        prop_assert_eq!(of_unit(ChangeKind::Defaulted), 9 - (fields.len() - dropped));

        let dynamic = from_bytes::<Value>(&file).unwrap().value;
        prop_assert_eq!(&dynamic, &Value::List(values));
        let converted = from_bytes::<Vec<Unit>>(&to_bytes(&dynamic).unwrap()).unwrap();
        prop_assert_eq!((converted.value, converted.report), (loaded.value, loaded.report));
    }
}
