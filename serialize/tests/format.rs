//! The bytes themselves: the frozen fixtures, the specification, damage and limits.

mod common;

use std::collections::HashMap;

use common::{Sample, file, reseal, sample};
use jogak_reflect::Value;
use jogak_reflect::prelude::*;
use jogak_serialize::{
    AssetPath, ErrorKind, Limits, Loader, from_bytes, from_json5, to_bytes, to_json5,
};

/// Written by the first release. Never regenerate it: it proves that old saves still open.
const VERSION_1: &[u8] = include_bytes!("fixtures/version-1.jogak");

#[test]
fn version_1_still_opens() {
    let loaded = from_bytes::<Sample>(VERSION_1).unwrap();
    assert_eq!(loaded.value.to_value(), sample().to_value());
    assert_eq!(
        loaded.report.to_string(),
        "kept unknown Open.later (1×)\nkept unknown mod::Ghost (1×)\n"
    );
    let dump = to_json5(&from_bytes::<Value>(VERSION_1).unwrap().value).unwrap();
    assert!(dump.lines().eq(include_str!("fixtures/version-1.json5").lines()), "{dump}");
}

#[test]
fn everything_round_trips() {
    let (bytes, expected) = (to_bytes(&sample()).unwrap(), sample().to_value().unwrap());
    assert_eq!(from_bytes::<Value>(&bytes).unwrap().value, expected);
    assert_eq!(to_bytes(&from_bytes::<Sample>(&bytes).unwrap().value).unwrap(), bytes);
    // An editor that has none of the types saves what it read, and the game reads that.
    assert_eq!(
        from_bytes::<Sample>(&to_bytes(&expected).unwrap()).unwrap().value.to_value().unwrap(),
        expected
    );
    let text = to_json5(&sample()).unwrap();
    assert_eq!(to_json5(&from_json5::<Sample>(&text).unwrap().value).unwrap(), text);
    let boxed =
        Loader::default().from_bytes_as(jogak_reflect::Type::of::<Sample>(), &bytes).unwrap().value;
    assert_eq!(boxed.as_ref().to_value().unwrap(), expected);
}

#[test]
fn every_length_survives_the_short_copies() {
    #[derive(Reflect, Debug, PartialEq)]
    enum Blob<const N: usize> {
        Empty,
        Bytes([u8; N]),
    }
    fn check<T: Reflect + PartialEq + std::fmt::Debug>(value: T) {
        let bytes = to_bytes(&value).unwrap();
        assert_eq!(from_bytes::<Value>(&bytes).unwrap().value, value.to_value().unwrap());
        assert_eq!(from_bytes::<T>(&bytes).unwrap().value, value);
    }
    fn fixed<const N: usize>() {
        let bytes: [u8; N] = std::array::from_fn(|index| index as u8 + 1);
        check(Vec::from_iter(
            (0..70).map(|_| (bytes, Some(bytes), Blob::Bytes(bytes), Blob::<N>::Empty)),
        ));
        check(vec![(bytes, 7u32, bytes); 70]);
    }
    macro_rules! lengths {
        ($($len:literal)*) => { $(fixed::<$len>();)* };
    }
    lengths!(1 2 3 4 7 8 15 16 17 32 33 64 65 120 121);

    let row = |len: u8| {
        let text: String = (0..len).map(|index| char::from(b'!' + index % 90)).collect();
        (Some(text.clone() + "é"), text, Vec::from_iter(0..len))
    };
    check(Vec::from_iter((0..200).cycle().take(400).map(row)));
    // Indices of one, two and three bytes, for paths that share their text and for those that do not.
    let paths = Vec::from_iter((0..17_000).map(|index| Some(AssetPath::from(index.to_string()))));
    check([&paths[..], &paths[..], &paths[..], &[None, Some("7".into())]].concat());

    for at in 1..=40 {
        let mut bytes = to_bytes(&"x".repeat(at.max(20))).unwrap();
        let last = bytes.len() - at;
        bytes[last] = 0xff;
        reseal(&mut bytes);
        assert!(from_bytes::<String>(&bytes).is_err());
    }
}

#[test]
fn the_example_of_the_specification_is_what_is_written() {
    #[derive(Reflect)]
    struct Hero {
        hp: u16,
        skin: Option<AssetPath>,
    }
    let schema = b"\x02\x00\x10\x05\x04Hero\x02\x02hp\x65\xd2\x3a\x51\x02\x04skin\xb8\x65\x6b\x33\x20\x21\x00";
    let hero = Hero { hp: 300, skin: Some("a.png".into()) };
    assert_eq!(to_bytes(&hero).unwrap(), file(schema, b"\x2c\x01\x01\x00", b"\x05a.png"));
}

#[test]
fn every_truncation_and_every_changed_byte_is_an_error() {
    let is_damage = |bytes: &[u8]| {
        let error = from_bytes::<Sample>(bytes).unwrap_err();
        matches!(error.kind(), ErrorKind::Damaged(_) | ErrorKind::NotBinary)
    };
    for at in 0..VERSION_1.len() {
        assert!(is_damage(&VERSION_1[..at]), "cut at {at}");
        for mask in [0x01, 0x02, 0x10, 0x80, 0xff] {
            let mut bytes = VERSION_1.to_vec();
            bytes[at] ^= mask;
            assert!(is_damage(&bytes), "byte {at}");
        }
    }
    assert!(is_damage(&[VERSION_1, b"\0"].concat()));
    let as_text: Vec<u8> = VERSION_1.iter().copied().filter(|&byte| byte != b'\r').collect();
    assert!(from_bytes::<Value>(&as_text).unwrap_err().to_string().contains("as text"));
}

#[test]
fn a_later_version_is_named() {
    let mut bytes = VERSION_1.to_vec();
    bytes[12] = 2;
    reseal(&mut bytes);
    assert!(matches!(
        from_bytes::<Value>(&bytes).unwrap_err().kind(),
        ErrorKind::UnsupportedVersion(2)
    ));
}

/// The quick, seeded cousin of the fuzz target. `JOGAK_FUZZ_ROUNDS` makes it longer.
#[test]
fn scrambled_files_with_a_right_checksum_do_no_harm() {
    let rounds = std::env::var("JOGAK_FUZZ_ROUNDS").map_or(4000, |rounds| rounds.parse().unwrap());
    let loader = Loader {
        limits: Limits { max_memory: 16 << 20, ..Limits::default() },
        ..Loader::default()
    };
    let (mut rng, mut accepted) = (fastrand::Rng::with_seed(3), 0);
    for _ in 0..rounds {
        let mut bytes = VERSION_1.to_vec();
        for _ in 0..rng.usize(1..3) {
            let at = rng.usize(32..bytes.len());
            match rng.u8(..8) {
                0 => bytes.insert(at, rng.u8(..)),
                1 => drop(bytes.remove(at)),
                2..5 => bytes[at] = rng.u8(..64),
                _ => bytes[at] = rng.u8(..),
            }
        }
        reseal(&mut bytes);
        let is_valid = loader.check(&bytes).is_ok();
        assert_eq!(loader.from_bytes::<Value>(&bytes).is_ok(), is_valid);
        if let Ok(loaded) = loader.from_bytes::<Sample>(&bytes) {
            assert!(is_valid && to_bytes(&loaded.value).is_ok());
            accepted += 1;
        }
    }
    assert!(accepted > rounds / 20 && accepted < rounds);
}

#[test]
fn false_lengths_are_refused_before_allocating() {
    let huge = b"\xff\xff\xff\xff\xff\xff\xff\x7f";
    let list_of_units = b"\x02\x05\x00\x00\x01\x20\x21\x00";
    let huge_array = [b"\x01\x04\x01", &huge[..], b"\x20\x00"].concat();
    let self_holding = b"\x01\x04\x20\x01\x20\x00";
    for bytes in [
        file(list_of_units, huge, b""),
        file(&huge_array, b"\0", b""),
        file(self_holding, b"\0", b""),
        file(huge, b"", b""),
    ] {
        assert!(matches!(from_bytes::<Value>(&bytes).unwrap_err().kind(), ErrorKind::Malformed(_)));
        assert!(matches!(
            from_bytes::<Vec<()>>(&bytes).unwrap_err().kind(),
            ErrorKind::Malformed(_)
        ));
    }
}

#[test]
fn size_and_memory_are_limited() {
    let limited = |limits, bytes: &[u8]| {
        let result =
            Loader { limits, ..Loader::default() }.from_bytes::<Vec<Option<[u8; 4096]>>>(bytes);
        result.err().map(|error| error.to_string())
    };
    let nones = vec![None::<[u8; 4096]>; 1000];
    let typed = to_bytes(&nones).unwrap();
    let tight = Limits { max_memory: 1 << 20, ..Limits::default() };
    for bytes in [&typed, &to_bytes(&nones.to_value().unwrap()).unwrap()] {
        assert_eq!(limited(Limits::default(), bytes), None);
        assert_eq!(
            limited(tight, bytes).unwrap(),
            "this passes the limit `max_memory` of 1048576 bytes"
        );
    }
    assert!(limited(Limits { max_bytes: 100, ..tight }, &typed).unwrap().contains("max_bytes"));
}

#[test]
fn whatever_is_saved_can_be_read_and_deeper_files_are_refused() {
    #[derive(Reflect, Debug, Default)]
    struct Tree {
        children: Vec<Tree>,
    }
    #[derive(Reflect, Debug)]
    enum Chain {
        End(Value),
        Link(HashMap<u8, Chain>),
        Boxed(Box<dyn Reflect>),
    }
    fn deepest<T: Reflect>(mut value: T, grow: impl Fn(T) -> T) -> usize {
        let mut last = Vec::new();
        for depth in 0.. {
            let Ok(bytes) = to_bytes(&value) else {
                let (typed, dynamic) =
                    (from_bytes::<T>(&last).unwrap(), from_bytes::<Value>(&last).unwrap());
                assert_eq!(typed.value.to_value().unwrap(), dynamic.value);
                from_bytes::<T>(&to_bytes(&dynamic.value).unwrap()).unwrap();
                from_json5::<T>(to_json5(&typed.value).unwrap()).unwrap();
                return depth;
            };
            (last, value) = (bytes, grow(value));
        }
        unreachable!()
    }
    assert_eq!(deepest(Tree::default(), |tree| Tree { children: vec![tree] }), 128);
    assert_eq!(deepest(Chain::End(1.into()), |chain| Chain::Link([(0, chain)].into())), 85);
    assert_eq!(deepest(Chain::End(1.into()), |chain| Chain::Boxed(Box::new(chain))), 85);

    let mut bytes = to_bytes(&Tree::default()).unwrap();
    bytes.splice(bytes.len() - 1..bytes.len() - 1, [1; 100_000]);
    reseal(&mut bytes);
    for error in [from_bytes::<Tree>(&bytes).unwrap_err(), from_bytes::<Value>(&bytes).unwrap_err()]
    {
        assert!(matches!(error.kind(), ErrorKind::Value(jogak_reflect::ErrorKind::TooDeep)));
    }
}

#[test]
fn long_lists_survive_any_order_of_their_fields() {
    #[derive(Reflect, Debug, PartialEq)]
    struct Saved<const N: usize> {
        tag: u8,
        bytes: [u8; N],
        wide: u64,
        narrow: u16,
    }
    #[derive(Reflect, Debug, PartialEq)]
    #[repr(C)]
    struct Padded<const N: usize> {
        narrow: u16,
        wide: u64,
        bytes: [u8; N],
    }
    #[derive(Reflect, Debug, PartialEq)]
    struct Least {
        tag: u8,
    }
    fn check<const N: usize>() {
        let rng = &mut fastrand::Rng::with_seed(1);
        for len in [63, 64, 65, 200] {
            let saved = Vec::from_iter((0..len).map(|_| Saved::<N> {
                tag: rng.u8(..),
                bytes: std::array::from_fn(|_| rng.u8(..)),
                wide: rng.u64(..),
                narrow: rng.u16(..),
            }));
            let file = to_bytes(&saved).unwrap();
            assert_eq!(from_bytes::<Value>(&file).unwrap().value, saved.to_value().unwrap());
            assert_eq!(from_bytes::<Vec<Saved<N>>>(&file).unwrap().value, saved);
            let padded = saved.iter().map(|&Saved { narrow, wide, bytes, .. }| Padded {
                narrow,
                wide,
                bytes,
            });
            assert_eq!(from_bytes::<Vec<Padded<N>>>(&file).unwrap().value, Vec::from_iter(padded));
            let least = saved.iter().map(|it| Least { tag: it.tag });
            assert_eq!(from_bytes::<Vec<Least>>(&file).unwrap().value, Vec::from_iter(least));
        }
    }
    for check in
        [check::<1>, check::<5>, check::<16>, check::<17>, check::<50>, check::<80>, check::<130>]
    {
        check();
    }
}

#[test]
fn a_file_streams_as_the_json_of_its_value() {
    let bytes = to_bytes(&(0..300).map(|_| sample()).collect::<Vec<_>>()).unwrap();
    let whole = jogak_serialize::to_json(&from_bytes::<Value>(&bytes).unwrap().value).unwrap();
    let limits = Limits { max_memory: 100_000, ..Limits::default() };
    let (small, mut streamed) = (Loader { limits, ..Loader::default() }, Vec::new());
    assert!(small.from_bytes::<Value>(&bytes).is_err());
    small.write_json(&bytes, &mut streamed).unwrap();
    assert!(streamed == whole.as_bytes());
}

#[test]
fn paths_of_any_length_that_differ_in_one_place_are_told_apart() {
    let spelt =
        |(len, at): (usize, usize)| (0..len).map(move |it| if it == at { 'b' } else { 'a' });
    let places = (1..20).flat_map(|len| (0..=len).map(move |at| (len, at)));
    let once = Vec::from_iter(places.map(|place| String::from_iter(spelt(place))));
    let twice = Vec::from_iter(once.iter().chain(&once).map(|text| AssetPath::from(&**text)));
    let bytes = to_bytes(&twice).unwrap();
    assert_eq!(from_bytes::<Vec<AssetPath>>(&bytes).unwrap().value, twice);
    let table_len = u32::from_le_bytes(bytes[20..24].try_into().unwrap()) as usize;
    assert_eq!(table_len, once.iter().map(|text| 1 + text.len()).sum::<usize>());
}
