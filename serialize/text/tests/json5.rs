//! Reading and writing, against the specification, the `json5` crate and `serde_json`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use jogak_text::{ErrorKind, Reader, from_file, from_slice, from_str, to_json, to_string};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Boss {
    health: u8,
    #[serde(alias = "velocity")]
    speed: f32,
    phases: Vec<Phase>,
    drops: BTreeMap<i32, Option<char>>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Phase {
    Idle,
    Wait(f64),
    Jump(i8, i8),
    Charge { seed: u128 },
}

fn message(text: &str) -> String {
    from_str::<Boss>(text).unwrap_err().to_string()
}

#[test]
fn values_are_those_of_the_specification() {
    let cases = [
        ("[0x1F, -0Xa, +3, .5, 5., 1e3, -1.5E-2]", json!([31, -10, 3, 0.5, 5.0, 1e3, -0.015])),
        (r#"'a"\'\x41\u00e9\ud83d\ude00\0\v\q'"#, json!("a\"'Aé😀\0\u{b}q")),
        ("'one \\\r\nline \\\u{2028}only\u{2029}'", json!("one line only\u{2029}")),
        (r"{$a_1: 1, 체력: 2, \u0061b: 3, null: 4}", json!({"$a_1":1, "체력":2, "ab":3, "null":4})),
        ("/* a */ [ // b\r 1,\u{a0}\u{3000}\u{feff} ] // c", json!([1])),
        ("{a: 1, a: 2}", json!({"a": 2})),
        ("[-9223372036854775808, 18446744073709551615]", json!([i64::MIN, u64::MAX])),
    ];
    for (text, expected) in cases {
        assert_eq!(from_str::<Value>(text).unwrap(), expected, "{text}");
    }
    let [nan, infinity, zero] = from_str::<[f32; 3]>("[NaN, -Infinity, -0]").unwrap();
    assert!(nan.is_nan() && infinity == f32::NEG_INFINITY && zero.is_sign_negative());
    assert_eq!(from_str::<[i64; 4]>("[3.0, 1.5e3, -200e-2, -0]").unwrap(), [3, 1500, -2, 0]);
    assert_eq!(from_str::<u64>("9007199254740993.0").unwrap(), 9007199254740993);
    // Rounded through f64, this one comes out a step too high.
    assert_eq!(from_str::<f32>("7.038531e-26").unwrap(), 7.038531e-26);
}

#[test]
fn errors_give_line_column_and_field() {
    let cases = [
        ("{\n helth: 1 }", "2:2: unknown field `helth`; did you mean `health`?"),
        ("{\r\n\r health: 300 }", "3:10: health: expected u8, found integer `300`"),
        ("\u{feff}{health: 1.5}", "1:10: health: expected u8, found floating point `1.5`"),
        ("{speed: 1e39}", "1:9: speed: too large for f32"),
        ("{phases: ['Idel']}", "1:11: phases[0]: unknown variant `Idel`; did you mean `Idle`?"),
        ("{phases: [{Charge: {}}]}", "1:20: phases[0].Charge: missing field `seed`"),
        ("{phases: ['Charge']}", "1:11: phases[0]: missing field `seed`"),
        ("{phases: [{Jump: [1, 2, 3]}]}", "1:25: phases[0].Jump: too many items; expected 2"),
        ("{drops: {'1': 'a', '1': 'b'}}", "1:20: drops: duplicate key `1`"),
        ("{/*한글*/ health: 1 speed: 2}", "1:19: expected `,` or `}`, found `speed`"),
        ("{speed: fast}", "1:9: speed: expected a value, found `fast`"),
        ("{“speed”: 1}", "1:2: expected a key or `}`, found `“`; use straight quotes"),
        ("{} {}", "1:4: expected the end of the text, found `{`"),
        ("", "1:1: expected a value, found the end of the text"),
    ];
    for (text, expected) in cases {
        assert_eq!(message(text), expected);
    }
}

#[test]
fn files_are_named_and_may_come_from_windows() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("boss.json5");
    let error = from_file::<Boss>(&path).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::Io(_)) && error.file() == Some(&path));
    std::fs::write(&path, "\u{feff}{\r\n velocity: 2, // m/s\r\n}\r\n").unwrap();
    assert_eq!(from_file::<Boss>(&path).unwrap().speed, 2.0);
    std::fs::write(&path, b"{\n // caf\xe9\n}").unwrap();
    let expected =
        format!("{}:2:8: this is not UTF-8 text; save the file as UTF-8", path.display());
    assert_eq!(from_file::<Boss>(&path).unwrap_err().to_string(), expected);
    let small = Reader { max_bytes: 4, ..Reader::default() };
    let error = small.parse_file::<Boss>(&path).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::TooLarge { limit: 4 }));
}

#[test]
fn nesting_is_limited() {
    let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
    let deepest: Value = from_str(&nested(256)).unwrap();
    assert!(to_string(&deepest).is_ok() && to_string(&[deepest]).is_err());
    for text in [nested(257), "[".repeat(1_000_000), "{a:".repeat(20_000)] {
        let error = from_str::<Value>(&text).unwrap_err();
        assert!(matches!(error.kind(), ErrorKind::TooDeep { limit: 256 }));
    }
    #[derive(Debug, PartialEq, Deserialize)]
    struct Hollow(Option<Box<Hollow>>);
    assert!(matches!(from_str::<Hollow>("1").unwrap_err().kind(), ErrorKind::TooDeep { .. }));
}

#[test]
fn unknown_fields_can_be_skipped() {
    let lenient = Reader { ignore_unknown_fields: true, ..Reader::default() };
    assert_eq!(lenient.parse::<Boss>("{extra: [{}], health: 3}").unwrap().health, 3);
}

#[test]
fn typed_values_are_laid_out_and_come_back() {
    let boss = Boss {
        health: 9,
        speed: f32::INFINITY,
        phases: vec![Phase::Idle, Phase::Wait(0.1), Phase::Jump(-1, 2), Phase::Charge { seed: !0 }],
        drops: [(-1, None), (2, Some('\n'))].into(),
    };
    let expected = r#"{
  health: 9,
  speed: Infinity,
  phases: [
    "Idle",
    { Wait: 0.1 },
    { Jump: [-1, 2] },
    { Charge: { seed: 340282366920938463463374607431768211455 } },
  ],
  drops: { "-1": null, "2": "\n" },
}
"#;
    assert_eq!(to_string(&boss).unwrap(), expected);
    assert_eq!(from_str::<Boss>(expected).unwrap(), boss);
    assert_eq!(from_str::<Boss>(&to_json(&boss).unwrap()).unwrap(), boss);
    let long = to_string(&vec![1000; 100]).unwrap();
    assert!(long.lines().count() < 10 && long.lines().all(|line| line.len() <= 100));
}

fn any_value() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        any::<f64>().prop_map(Value::from),
        "(?s).{0,30}".prop_map(Value::from),
    ];
    leaf.prop_recursive(4, 60, 12, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..12).prop_map(Value::from),
            prop::collection::vec(("[a-c1$ ]{0,3}", inner), 0..6).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), ..ProptestConfig::default() })]

    #[test]
    fn other_readers_agree_with_what_is_written(value in any_value()) {
        let (text, json) = (to_string(&value).unwrap(), to_json(&value).unwrap());
        prop_assert_eq!(&from_str::<Value>(&text).unwrap(), &value);
        prop_assert_eq!(&json5::from_str::<Value>(&text).unwrap(), &value);
        prop_assert_eq!(&serde_json::from_str::<Value>(&json).unwrap(), &value);
    }

    #[test]
    fn the_json5_crate_agrees_on_scrambled_text(
        texts in prop::collection::vec(r#"([\[\]{}:,'"\\/* \n.+-]|[01ax]|e1|é|null|\\u0041){0,7}"#, 40)
    ) {
        for text in texts {
            let (ours, theirs) = (from_str::<Value>(&text), json5::from_str::<Value>(&text));
            if !ours.as_ref().is_err_and(|error| error.to_string().contains("too large")) {
                prop_assert_eq!(ours.ok(), theirs.ok(), "{:?}", text);
            }
        }
    }
}

#[test]
#[ignore = "needs JOGAK_CORPUS"]
fn the_public_suite_passes_with_the_right_values() {
    let root = PathBuf::from(std::env::var_os("JOGAK_CORPUS").unwrap()).join("json5");
    let folders =
        root.read_dir().unwrap().filter_map(|entry| entry.unwrap().path().read_dir().ok());
    let mut cases = 0;
    for path in folders.flatten().map(|entry| entry.unwrap().path()) {
        let text = std::fs::read_to_string(&path).unwrap();
        let ours = from_slice::<Value>(text.as_bytes());
        match path.extension().unwrap().to_str().unwrap() {
            "json" | "json5" => assert_eq!(ours.ok(), Some(json5::from_str(&text).unwrap())),
            "js" | "txt" => assert!(ours.unwrap_err().position().is_some(), "{path:?}"),
            _ => continue,
        }
        cases += 1;
    }
    assert_eq!(cases, 113);
}

#[test]
fn decimals_round_as_the_standard_library_rounds_them() {
    let mut state = 1u64;
    let mut next = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        state >> 11
    };
    // The last two are halfway between two `f32`s as an `f64`, and the last only as that.
    let edges = ["-0.0", "5.", ".5", "0.000000000000001", "16777217.0", "1.00000661611557"];
    let random = (0..50_000).map(|_| {
        let digits = (next() % 10u64.pow(1 + (next() % 17) as u32)).to_string();
        let (whole, fraction) = digits.split_at(next() as usize % digits.len());
        format!("{whole}.{fraction}")
    });
    for text in random.chain(edges.map(String::from)) {
        let ours = (from_str(&text).unwrap(), from_str(&text).unwrap());
        let bits = |(single, double): (f32, f64)| (single.to_bits(), double.to_bits());
        assert_eq!(bits(ours), bits((text.parse().unwrap(), text.parse().unwrap())), "{text}");
    }
}

#[test]
fn text_that_is_handed_on_in_parts_is_the_same_text() {
    struct Parts(Vec<Vec<u8>>);
    impl std::io::Write for Parts {
        fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
            self.0.push(bytes.into());
            Ok(bytes.len())
        }

        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }
    let row = |index: usize| serde_json::json!({"at": [index, 1], "more": vec![index; index % 70]});
    let rows = Vec::from_iter((0..3000).map(row));
    let value =
        serde_json::json!({"a": [rows, [[1]]], "b": vec![[0]; 20_000], "c": vec![7; 30_000]});
    let mut parts = Parts(Vec::new());
    jogak_text::write_json(&value, &mut parts).unwrap();
    assert!(parts.0.len() > 10 && parts.0.concat() == to_json(&value).unwrap().as_bytes());
}
