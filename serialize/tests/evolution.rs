//! Saves of one version of a program, loaded by another.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Debug;
use std::sync::atomic::{AtomicIsize, Ordering};

use jogak_reflect::glam::{DVec3, Quat, Vec3};
use jogak_reflect::prelude::*;
use jogak_reflect::{UnknownFields, Value};
use jogak_serialize::{AssetPath, Loader, from_bytes, from_json5, to_bytes, to_json5};

/// Loads by way of a plan, of tagged values and of text, which must agree.
fn load<New: Reflect + PartialEq + Debug>(old: &impl Reflect) -> (New, String) {
    let planned = from_bytes::<New>(&to_bytes(old).unwrap()).unwrap();
    let tagged = from_bytes::<New>(&to_bytes(&old.to_value().unwrap()).unwrap()).unwrap();
    let lenient = Loader { drop_unknown_keys: true, ..Loader::default() };
    let text = lenient.from_json5::<New>(to_json5(old).unwrap()).unwrap();
    for other in [tagged, text] {
        assert_eq!((&other.value, &other.report), (&planned.value, &planned.report));
    }
    (planned.value, planned.report.to_string())
}

fn binary<New: Reflect>(old: &impl Reflect) -> Result<New, String> {
    from_bytes(&to_bytes(old).unwrap())
        .map(|loaded| loaded.value)
        .map_err(|error| error.to_string())
}

#[derive(Reflect, Debug, PartialEq)]
struct Player {
    hp: u32,
    ammo: u32,
}

const PLAYER: Player = Player { hp: 100, ammo: 7 };

#[test]
fn fields_are_reordered_added_removed_and_renamed() {
    #[derive(Reflect, Debug, PartialEq)]
    struct Reordered {
        ammo: u32,
        hp: u32,
    }
    assert_eq!(load(&PLAYER), (Reordered { ammo: 7, hp: 100 }, "".into()));

    #[derive(Reflect, Debug, PartialEq)]
    struct Next {
        #[reflect(default = 3)]
        lives: u8,
        #[reflect(was = "hp")]
        health: Option<f64>,
    }
    let next = || Next { lives: 3, health: Some(100.0) };
    let report = "defaulted Next.lives (2×)\ndropped Next.ammo (2×)\n";
    assert_eq!(load(&[PLAYER, PLAYER]), (vec![next(), next()], report.into()));
    assert_eq!(load::<Vec<Next>>(&Vec::<Player>::new()).1, "");
}

#[test]
fn variants_are_inserted_renamed_and_removed() {
    #[derive(Reflect)]
    enum Old {
        Apple,
        Peach,
        Plum { stones: u8, note: String },
    }
    #[derive(Reflect, Debug, PartialEq)]
    enum Fruit {
        Grape,
        #[reflect(was = "Plum")]
        Prune {
            stones: u64,
        },
        Peach,
    }
    let basket = vec![Old::Peach, Old::Plum { stones: 1, note: "ripe".into() }];
    let expected =
        (vec![Fruit::Peach, Fruit::Prune { stones: 1 }], "dropped Fruit::Prune.note (1×)\n".into());
    assert_eq!(load(&basket), expected);
    assert_eq!(
        binary::<Vec<Fruit>>(&[Old::Peach, Old::Apple]),
        Err("[1]: unknown variant `Apple`".into())
    );

    #[derive(Reflect)]
    struct WithEnum {
        hp: u32,
        lunch: Vec<Old>,
        ammo: u32,
    }
    let old = WithEnum { hp: 100, lunch: basket, ammo: 7 };
    assert_eq!(load(&old), (PLAYER, "dropped Player.lunch (1×)\n".into()));
}

#[test]
fn a_variant_gains_its_first_field_or_loses_its_last() {
    #[derive(Reflect, Debug, PartialEq)]
    enum Bare {
        Patrol,
        Wait,
    }
    #[derive(Reflect, Debug, PartialEq)]
    enum Tuned {
        Patrol {
            #[reflect(default = 4)]
            radius: u8,
        },
        Wait(f32),
    }
    let tuned = [Tuned::Patrol { radius: 4 }, Tuned::Wait(0.0)];
    assert_eq!(load::<[Tuned; 2]>(&[Bare::Patrol, Bare::Wait]).0, tuned);
    assert_eq!(
        load::<Bare>(&tuned[0]),
        (Bare::Patrol, "dropped Bare::Patrol.radius (1×)\n".into())
    );
    assert_eq!(load::<Bare>(&tuned[1]).0, Bare::Wait);
    assert_eq!(from_json5::<Tuned>("'Patrol'").unwrap().value, tuned[0]);
}

#[test]
fn fields_move_into_and_out_of_a_base() {
    #[derive(Reflect, Debug, PartialEq)]
    struct Living {
        hp: u32,
    }
    #[derive(Reflect, Debug, PartialEq)]
    struct Soldier {
        ammo: u32,
        #[reflect(flatten)]
        base: Living,
    }
    let (soldier, report) = load::<Soldier>(&PLAYER);
    assert_eq!((&soldier, &*report), (&Soldier { ammo: 7, base: Living { hp: 100 } }, ""));
    assert_eq!(load(&soldier), (PLAYER, "".into()));
}

#[test]
fn wrappers_and_containers_change() {
    #[derive(Reflect, Debug, PartialEq)]
    struct Marker;
    #[derive(Reflect, Debug, PartialEq)]
    struct Metres(f32);
    assert_eq!(load::<Vec<Marker>>(&vec![Marker, Marker]).0, [Marker, Marker]);
    assert_eq!(load::<Box<Option<Metres>>>(&2u8).0, Box::new(Some(Metres(2.0))));
    assert_eq!(load::<f64>(&Some(Metres(0.5))).0, 0.5);
    assert_eq!(load::<BTreeSet<i64>>(&[3u8, 1]).0, [1, 3].into());
    assert_eq!(load::<[u16; 2]>(&vec![3u8, 1]).0, [3, 1]);
    assert_eq!(load::<DVec3>(&[1u8, 2, 3]).0, DVec3::new(1.0, 2.0, 3.0));
    assert_eq!(load::<(u8, bool, String)>(&(1u8, true)).0, (1, true, "".into()));
    assert_eq!(
        load::<HashMap<u64, AssetPath>>(&HashMap::from([(1u8, String::from("a"))])).0[&1],
        "a".into()
    );
    assert_eq!(load::<f32>(&0.1f64).0, 0.1);

    #[derive(Reflect, Debug, PartialEq)]
    enum Inline {
        Hero { hp: u32, ammo: u32 },
    }
    #[derive(Reflect, Debug, PartialEq)]
    enum Extracted {
        Hero(Player),
    }
    assert_eq!(load::<Extracted>(&Inline::Hero { hp: 100, ammo: 7 }).0, Extracted::Hero(PLAYER));
    assert_eq!(load::<Inline>(&Extracted::Hero(PLAYER)).0, Inline::Hero { hp: 100, ammo: 7 });
}

#[test]
fn what_cannot_be_converted_names_the_field() {
    #[derive(Reflect, Debug, PartialEq)]
    struct Holder<T> {
        slots: Vec<T>,
    }
    fn refused<New: Reflect + Debug>(old: impl Reflect) -> String {
        let error = binary::<Holder<New>>(&Holder { slots: vec![old] }).unwrap_err();
        error.strip_prefix("slots[0]").expect(&error).into()
    }
    #[derive(Reflect, Debug)]
    struct Settings {
        volume: f32,
    }
    #[derive(Reflect, Debug)]
    struct Merged {
        #[reflect(was = "hp", was = "ammo")]
        total: u32,
    }
    assert_eq!(refused::<u8>(300u16), ": expected u8, found 300");
    assert_eq!(refused::<u32>(-1i32), ": expected u32, found -1");
    assert_eq!(refused::<i32>(1.5f32), ": expected i32, found 1.5");
    assert_eq!(refused::<f32>(16_777_217u32), ": expected f32, found 16777217");
    assert_eq!(refused::<f32>(1.0f64 / 3.0), ": expected f32, found 0.3333333333333333");
    assert_eq!(refused::<bool>(1u8), ": expected bool, found 1");
    assert_eq!(refused::<u8>(String::from("1")), ": expected u8, found \"1\"");
    assert_eq!(refused::<u8>(None::<u8>), ": expected u8, found null");
    assert_eq!(refused::<[u8; 2]>([1u8; 3]), ": expected 2 items, found 3");
    assert_eq!(refused::<BTreeSet<u8>>(vec![1u8, 1]), ": a key occurs twice");
    assert_eq!(refused::<Quat>(Vec3::ONE), ": missing component `w`");
    assert!(refused::<Vec3>(Quat::IDENTITY).starts_with(": unknown field `w`"));
    assert!(refused::<(u8, u8)>((1u8, 2u8, 3u8)).starts_with(": unknown field `2`"));
    assert_eq!(
        refused::<Settings>(PLAYER),
        ": expected Settings, found a `Player` with other fields"
    );
    assert_eq!(refused::<Merged>(PLAYER), ": the field `total` occurs twice");
    let by_name = HashMap::from([(String::from("k"), (true, 256u16))]);
    assert_eq!(
        refused::<HashMap<String, (bool, u8)>>(by_name),
        "[\"k\"].1: expected u8, found 256"
    );
}

#[test]
fn saves_use_stored_fields_and_hooks_rebuild_the_rest() {
    #[derive(Reflect, Debug, PartialEq)]
    #[reflect(after_load = Self::rebuild)]
    struct Gun {
        #[reflect(get = |_| 0, set = Self::refuse, range = 0..=1)]
        ammo: u32,
        #[reflect(skip)]
        label: String,
    }
    impl Gun {
        fn refuse(&mut self, _: u32) -> Result<(), &'static str> {
            Err("a load must not call this")
        }

        fn rebuild(&mut self) -> Result<(), &'static str> {
            self.label += &format!("{} left", self.ammo);
            if self.ammo < 50 { Ok(()) } else { Err("too much ammo") }
        }
    }
    let gun = |ammo| Gun { ammo, label: "unsaved".into() };
    assert_eq!(load::<Gun>(&gun(7)).0.label, "7 left");
    assert_eq!(binary::<(u8, Gun)>(&(1u8, gun(99))), Err("1: too much ammo".into()));
}

#[test]
fn an_editor_keeps_the_fields_that_it_does_not_know() {
    #[derive(Reflect, Debug, PartialEq)]
    struct Edited {
        hp: u32,
        #[reflect(unknown)]
        rest: UnknownFields,
    }
    let (mut party, report) = load::<Vec<Edited>>(&vec![PLAYER, Player { hp: 1, ammo: 2 }]);
    assert_eq!(report, "kept unknown Edited.ammo (2×)\n");
    party.swap(0, 1);
    party[0].hp = 5;
    party.push(Edited { hp: 9, rest: UnknownFields::default() });
    let expected = vec![Player { hp: 5, ammo: 2 }, PLAYER, Player { hp: 9, ammo: 0 }];
    assert_eq!(load(&party), (expected, "defaulted Player.ammo (1×)\n".into()));
}

#[test]
fn a_failed_load_drops_what_it_built_exactly_once() {
    static ALIVE: AtomicIsize = AtomicIsize::new(0);
    struct Token(());
    impl Default for Token {
        fn default() -> Self {
            ALIVE.fetch_add(1, Ordering::Relaxed);
            Self(())
        }
    }
    impl Drop for Token {
        fn drop(&mut self) {
            ALIVE.fetch_sub(1, Ordering::Relaxed);
        }
    }
    #[derive(Reflect, Default)]
    struct Leaf<N> {
        name: String,
        number: N,
        #[reflect(skip)]
        _token: Token,
    }
    #[derive(Reflect)]
    enum Branch<N> {
        Two(Leaf<N>, Box<Leaf<N>>, #[reflect(skip)] Token),
    }
    type Tree<N> = (Leaf<N>, Vec<Option<Branch<N>>>, HashMap<u8, [Leaf<N>; 2]>, N);
    for bad in 0..=8 {
        let leaf = |index| Leaf {
            name: "leaf".into(),
            number: if index == bad { 300u16 } else { 1 },
            _token: Token::default(),
        };
        let branch =
            |index| Some(Branch::Two(leaf(index), leaf(index + 1).into(), Token::default()));
        let tree: Tree<u16> =
            (leaf(0), vec![branch(1), branch(3)], [(0, [leaf(5), leaf(6)])].into(), leaf(7).number);
        assert_eq!(binary::<Tree<u8>>(&tree).is_ok(), bad == 8);
        assert_eq!(tree.to_value().unwrap().to::<Tree<u8>>().is_ok(), bad == 8);
        assert_eq!(from_json5::<Tree<u8>>(to_json5(&tree).unwrap()).is_ok(), bad == 8);
        // Text can go wrong just after a value has become whole.
        let text = to_json5(&tree).unwrap();
        for (at, _) in text.match_indices([']', '}']).filter(|_| bad == 8) {
            assert!(from_json5::<Tree<u8>>(text[..at].to_owned() + ", 0: 0").is_err());
        }
        drop(tree);
        assert_eq!(ALIVE.load(Ordering::Relaxed), 0);
    }
}

#[test]
fn json5_errors_give_file_line_and_field() {
    #[derive(Reflect, Debug)]
    struct Wave {
        enemies: Vec<Player>,
        #[reflect(range = 0..=1)]
        chance: f32,
        origin: Vec3,
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("wave.json5");
    let read = |text: &str, loader: Loader| {
        std::fs::write(&path, text).unwrap();
        loader
            .load_json5::<Wave>(&path)
            .map_err(|error| error.to_string().replace(path.to_str().unwrap(), "F"))
    };
    let wave =
        read("\u{feff}{\r\n  origin: [1, 2, .5], // here\r\n  chance: 2,\r\n}", Loader::default())
            .unwrap();
    assert_eq!(
        (wave.value.origin, &*wave.report.to_string()),
        (Vec3::new(1.0, 2.0, 0.5), "defaulted Wave.enemies (1×)\n")
    );
    let cases = [
        (
            "{enemies: [\r\n  {amo: 1}]}",
            "F:2:4: enemies[0]: unknown field `amo`; did you mean `ammo`?",
        ),
        ("{enemies: [{hp: -1}]}", "F:1:17: enemies[0].hp: expected u32, found -1"),
        ("{enemies: [[1, 2]]}", "F:1:12: enemies[0]: expected Player, found an array"),
        ("{chance: 1,\n chance: 0}", "F:2:2: the field `chance` occurs twice"),
        ("{chance: 2}", "F:1:10: chance: 2 is outside the range 0..=1"),
        ("{origin: [1, 2]}", "F:1:10: origin: missing component `z`"),
    ];
    for (text, expected) in cases {
        assert_eq!(
            read(text, Loader { check_ranges: true, ..Loader::default() }).unwrap_err(),
            expected
        );
    }
    assert_eq!(from_json5::<Value>("{a: 1}").unwrap().value.get_path("a"), Ok(1.into()));
}
