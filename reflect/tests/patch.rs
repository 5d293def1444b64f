//! Paths, patches and undo.

use std::collections::{BTreeMap, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;
use jogak_reflect::glam::Vec3;
use jogak_reflect::prelude::*;
use jogak_reflect::serde::Serde;
use jogak_reflect::{ErrorKind, Patch, Path, ResolvedPath, Type, UndoStack, UnknownFields, Value};

#[derive(Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(after_load = Self::measure)]
struct Body {
    #[reflect(set = Self::set_radius)]
    radius: f32,
    resizes: u32,
    #[reflect(skip)]
    area: f32,
}

impl Body {
    fn set_radius(&mut self, radius: f32) -> Result<(), &'static str> {
        self.resizes += 1;
        if radius < 0.0 {
            return Err("a radius is positive");
        }
        self.radius = radius.min(10.0);
        self.measure();
        Ok(())
    }

    fn measure(&mut self) {
        self.area = self.radius * self.radius;
    }
}

#[derive(Reflect, Clone, Debug, Default, PartialEq)]
struct Player {
    #[reflect(read_only)]
    id: u32,
    #[reflect(flatten)]
    body: Body,
    #[reflect(range = 0.1..=0.3)]
    grip: f32,
    #[reflect(get = Self::degrees, set = Self::set_degrees)]
    turns: Vec3,
    items: Vec<Item>,
    pet: Option<Box<Player>>,
}

impl Player {
    fn degrees(&self) -> Vec3 {
        self.turns * 360.0
    }

    fn set_degrees(&mut self, degrees: Vec3) {
        self.turns = degrees / 360.0;
    }
}

#[derive(Reflect, Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Item {
    Key,
    Coins(u16),
    Sword { name: String, edge: Option<u8> },
}

fn path(text: &str) -> Path {
    text.parse().unwrap()
}

#[test]
fn edits_go_through_accessors_and_undo_exactly() {
    let mut player = Player::default();
    let undo = player.set_path("radius", 50).unwrap();
    assert_eq!(player.body, Body { radius: 10.0, resizes: 1, area: 100.0 });
    let redo = undo.apply(&mut player).unwrap();
    assert_eq!(player, Player::default());
    redo.apply(&mut player).unwrap();
    assert_eq!(player.body, Body { radius: 10.0, resizes: 1, area: 100.0 });

    player.set_path("turns.y", 90).unwrap();
    assert_eq!((player.turns.y, player.get_path("turns[1]")), (0.25, Ok(90f32.into())));
    player.set_path("grip", 0.3f32).unwrap();
    player.set_path("", Value::from_fields([("id", 0.into()), ("radius", 2.into())])).unwrap();
    assert_eq!(player.body.resizes, 2);
}

#[test]
fn a_failed_patch_changes_nothing_and_names_the_field() {
    let before = Player { items: vec![Item::Key], pet: Some(Box::default()), ..Player::default() };
    let cases: [(&str, Value, &str); 10] = [
        ("pet.radius", (-1).into(), "pet.radius: a radius is positive"),
        ("id", 1.into(), "id: this field is read-only"),
        ("pet.grip", 0.5.into(), "pet.grip: 0.5 is outside the range 0.1..=0.3"),
        ("grip", f32::NAN.into(), "grip: NaN is outside the range 0.1..=0.3"),
        ("", Value::from_fields([("id", 1.into())]), "id: this field is read-only"),
        ("pet.raduis", 1.into(), "pet: unknown field `raduis`; did you mean `radius`?"),
        ("pet.pet.grip", 1.into(), "pet.pet: there is nothing here"),
        ("items[7]", "Key".into(), "items[7]: there is nothing here"),
        ("items[0]", "Kay".into(), "items[0]: unknown variant `Kay`; did you mean `Key`?"),
        ("resizes", 1.5.into(), "resizes: expected u32, found 1.5"),
    ];
    for (at, value, expected) in cases {
        let mut player = before.clone();
        let patch = Patch::new()
            .set(path("radius"), 3)
            .insert(path("items[0]"), "Key")
            .set(path(at), value);
        assert_eq!(patch.apply(&mut player).unwrap_err().to_string(), expected);
        assert_eq!(player, before);
    }
}

#[test]
fn paths_parse_and_print() {
    for text in ["", "a", "a.0.b[2]", r#"[1]["two ] words"].체력"#, "map[[1, 2]]"] {
        assert_eq!(path(text).to_string(), text);
    }
    for text in ["a..b", "a[", "a[1]b", "a b", "a[]"] {
        assert_eq!(text.parse::<Path>().unwrap_err().kind(), &ErrorKind::BadPath(text.into()));
    }
}

#[test]
fn resolved_paths_agree_with_named_ones() {
    let pet = Player { grip: 0.2, turns: Vec3::X, ..Player::default() };
    let mut players =
        vec![Player::default(), Player { pet: Some(pet.into()), ..Player::default() }];
    let resolve = |text| ResolvedPath::<f32>::new(Type::of::<Vec<Player>>(), text);
    for text in ["[1].pet.grip", "[1].pet.turns.x", "[0].radius", "[0].pet.grip", "[2].grip"] {
        let resolved = resolve(text).unwrap();
        assert_eq!(resolved.get(&players).map(Value::from), players.get_path(text));
        for value in [0.25, 20.0] {
            let mut twin = players.clone();
            assert_eq!(resolved.set(&mut players, value), twin.set_path(text, value).map(drop));
            assert_eq!(players, twin);
        }
    }
    assert_eq!(resolve("[0].id").err().unwrap().to_string(), "[0].id: expected f32, found u32");
    assert!(resolve("[0].grip").unwrap().get(&5u8).is_err());
}

#[test]
fn the_stack_undoes_redoes_and_forgets() {
    let (mut player, mut history) = (Player::default(), UndoStack::default());
    history.limit = 2;
    let mut states = vec![];
    for radius in 1..=3 {
        history.apply("grow", &Patch::new().set(path("radius"), radius), &mut player).unwrap();
        history.amend(&Patch::new().set(path("radius"), radius * 2), &mut player).unwrap();
        history.amend(&Patch::new().insert(path("items[0]"), "Key"), &mut player).unwrap();
        states.push(player.clone());
    }
    assert_eq!((history.undo(&mut player), &player), (Ok(true), &states[1]));
    assert_eq!((history.undo(&mut player), &player), (Ok(true), &states[0]));
    assert_eq!(history.undo(&mut player), Ok(false));
    assert_eq!((history.redo(&mut player), &player), (Ok(true), &states[1]));
    history.apply("drop", &Patch::new().remove(path("items[0]")), &mut player).unwrap();
    assert_eq!((history.next_undo(), history.next_redo()), (Some("drop"), None));
}

#[derive(serde::Serialize, serde::Deserialize)]
enum Foreign {
    Plain,
    Id(uuid::Uuid),
    Pair(Option<Option<i8>>, f32),
    Table { by_pair: BTreeMap<(u8, u8), ()>, by_number: BTreeMap<i32, char> },
}

/// One of everything.
#[derive(Reflect)]
struct Zoo {
    items: Vec<Item>,
    queue: VecDeque<Option<Option<u8>>>,
    chain: LinkedList<(i128, bool)>,
    slice: Box<[u128]>,
    by_name: HashMap<String, [Body; 1]>,
    by_item: BTreeMap<Item, Arc<Vec<u8>>>,
    by_number: hashbrown::HashMap<i8, f32>,
    set: HashSet<char>,
    heap: Option<BinaryHeap<u8>>,
    time: Duration,
    objects: Vec<Box<dyn Reflect>>,
    #[reflect(serde)]
    foreign: Vec<Foreign>,
    #[reflect(unknown)]
    unknown: UnknownFields,
}

fn several<T, C: FromIterator<T>>(rng: &mut Rng, mut one: impl FnMut(&mut Rng) -> T) -> C {
    (0..rng.usize(..4)).map(|_| one(rng)).collect()
}

fn item(rng: &mut Rng) -> Item {
    match rng.u8(..3) {
        0 => Item::Key,
        1 => Item::Coins(rng.u16(..2)),
        _ => {
            Item::Sword { name: "x".repeat(rng.usize(..2)), edge: rng.bool().then(|| rng.u8(..2)) }
        }
    }
}

fn zoo(rng: &mut Rng) -> Zoo {
    let body =
        |rng: &mut Rng| Body { radius: rng.u8(..3).into(), resizes: rng.u32(..2), area: 0.0 };
    Zoo {
        items: several(rng, item),
        queue: several(rng, |rng| rng.bool().then(|| rng.bool().then_some(1))),
        chain: several(rng, |rng| (rng.i128(-1..2), rng.bool())),
        slice: several(rng, |rng| rng.u128(..3)),
        by_name: several(rng, |rng| (rng.choice(["0", "a", "b c"]).unwrap().into(), [body(rng)])),
        by_item: several(rng, |rng| (item(rng), Arc::new(several(rng, |rng| rng.u8(..2))))),
        by_number: several(rng, |rng| (rng.i8(-1..2), rng.choice([0.1, f32::NAN, -0.0]).unwrap())),
        set: several(rng, |rng| rng.char('a'..'d')),
        heap: rng.bool().then(|| several(rng, |rng| rng.u8(..9))),
        time: Duration::from_millis(rng.u64(..3000)),
        objects: several(rng, |rng| -> Box<dyn Reflect> {
            match rng.u8(..4) {
                0 => Box::new(item(rng)),
                1 => Box::new(body(rng)),
                2 => Box::new(rng.u8(..2)),
                _ => Box::new(Value::Object(
                    "gone::Ghost".into(),
                    Box::new(vec![rng.u8(..2)].into()),
                )),
            }
        }),
        foreign: several(rng, |rng| match rng.u8(..4) {
            0 => Foreign::Plain,
            1 => Foreign::Id(uuid::Uuid::from_u128(rng.u128(..2))),
            2 => Foreign::Pair(rng.bool().then(|| rng.bool().then_some(-1)), f32::INFINITY),
            _ => Foreign::Table {
                by_pair: several(rng, |rng| ((rng.u8(..2), 0), ())),
                by_number: several(rng, |rng| (rng.i32(-1..2), 'é')),
            },
        }),
        unknown: UnknownFields(
            rng.bool().then(|| ("extra".into(), vec![rng.u8(..2)].into())).into_iter().collect(),
        ),
    }
}

#[test]
fn a_difference_applies_and_inverts_after_travelling() {
    let rng = &mut Rng::with_seed(1);
    for round in 0..400 {
        let (mut from, to) = (zoo(rng), zoo(rng));
        let (before, after) = (from.to_value().unwrap(), to.to_value().unwrap());
        let _shared = rng.bool().then(|| from.by_item.clone());
        let patch = Patch::diff(&from, &to).unwrap();
        let patch: Patch = match round % 3 {
            0 => patch,
            1 => postcard::from_bytes(&postcard::to_allocvec(&patch).unwrap()).unwrap(),
            _ => jogak_text::from_str(&jogak_text::to_json(&patch).unwrap()).unwrap(),
        };
        let undo = patch.apply(&mut from).unwrap_or_else(|error| panic!("{error}\n{patch}"));
        assert_eq!(from.to_value().unwrap(), after, "{patch}");
        undo.apply(&mut from).unwrap();
        assert_eq!(from.to_value().unwrap(), before, "{undo}");

        let mut snapshot = before.clone();
        let undo = Patch::diff(&before, &after).unwrap().apply(&mut snapshot).unwrap();
        assert_eq!(snapshot, after);
        undo.apply(&mut snapshot).unwrap();
        assert_eq!(snapshot, before);
    }
}

#[test]
fn every_route_through_serde_gives_the_value_back() {
    let rng = &mut Rng::with_seed(2);
    for _ in 0..200 {
        let zoo = Serde(zoo(rng));
        let value = zoo.0.to_value().unwrap();
        let text = jogak_text::to_string(&zoo).unwrap();
        assert_eq!(text, jogak_text::to_string(&value).unwrap());
        let Serde(objects): Serde<Vec<Box<dyn Reflect>>> =
            postcard::from_bytes(&postcard::to_allocvec(zoo.0.objects.as_reflect()).unwrap())
                .unwrap();
        assert_eq!(objects.to_value(), zoo.0.objects.to_value());
        let copies: [Zoo; 4] = [
            value.to().unwrap(),
            jogak_text::from_str::<Serde<Zoo>>(&text).unwrap().0,
            jogak_text::from_str::<Value>(&text).unwrap().to().unwrap(),
            postcard::from_bytes::<Serde<Zoo>>(&postcard::to_allocvec(&zoo).unwrap()).unwrap().0,
        ];
        copies.iter().for_each(|copy| assert_eq!(copy.to_value().unwrap(), value));
    }
}

#[test]
fn serde_output_is_that_of_serdes_own_derive() {
    #[derive(Reflect, serde::Serialize, Debug, PartialEq)]
    enum Both {
        Unit,
        One(i64),
        Two(u16, [f32; 2]),
        Named { text: String, more: Vec<Option<Both>>, map: BTreeMap<u8, (bool, char)> },
    }
    let more = vec![None, Some(Both::Unit), Some(Both::One(-300)), Some(Both::Two(300, [0.5; 2]))];
    let both = Both::Named { text: "é".into(), more, map: [(1, (true, 'c'))].into() };
    let (json, bytes) =
        (serde_json::to_string(&both).unwrap(), postcard::to_allocvec(&both).unwrap());
    assert_eq!(serde_json::to_string(both.as_reflect()).unwrap(), json);
    assert_eq!(postcard::to_allocvec(both.as_reflect()).unwrap(), bytes);
    assert_eq!(serde_json::from_str::<Serde<Both>>(&json).unwrap().0, both);
    assert_eq!(postcard::from_bytes::<Serde<Both>>(&bytes).unwrap().0, both);
}

#[test]
fn nesting_is_limited() {
    #[derive(Reflect, Debug)]
    struct Hollow(Option<Box<Hollow>>);
    assert_eq!(Value::from(1).to::<Hollow>().unwrap_err().kind(), &ErrorKind::TooDeep);
    assert!(postcard::from_bytes::<Serde<Hollow>>(&[1; 100_000]).is_err());
    let deep = (0..300).fold(Hollow(None), |inner, _| Hollow(Some(inner.into())));
    assert_eq!(deep.to_value().unwrap_err().kind(), &ErrorKind::TooDeep);
}

#[test]
fn a_dynamic_value_in_a_binary_format_is_limited_too() {
    let nested = |depth| (0..depth).fold(Value::default(), |inner, _| Some(inner).into());
    let read = |bytes: &[u8]| postcard::from_bytes::<Value>(bytes);
    let one_level = &postcard::to_allocvec(&nested(1)).unwrap()[..2];
    assert!(read(&one_level.repeat(100_000)).is_err());
    assert_eq!(read(&postcard::to_allocvec(&nested(200)).unwrap()), Ok(nested(200)));
}

#[test]
fn a_difference_follows_items_that_have_shifted() {
    let rng = &mut Rng::with_seed(3);
    for round in 0..300 {
        let distinct = [2, 1 << 30][round % 2];
        let from: Vec<u32> = (0..rng.usize(..400)).map(|_| rng.u32(..distinct)).collect();
        let (mut to, changes) = (from.clone(), rng.usize(..6));
        for _ in 0..changes {
            match (rng.u8(..3), rng.usize(..=to.len())) {
                (0, at) if at < to.len() => drop(to.remove(at)),
                (1, at) if at < to.len() => to[at] = rng.u32(..distinct),
                (_, at) => to.insert(at, rng.u32(..distinct)),
            }
        }
        let patch = Patch::diff(&from, &to).unwrap();
        assert_eq!(Patch::diff_to_value(&from, &to.to_value().unwrap()), Ok(patch.clone()));
        // Changes that lie close together count as one stretch.
        assert!(distinct == 2 || patch.edits.len() <= 4 * changes, "{patch}");
        let mut patched = from;
        patch.apply(&mut patched).unwrap();
        assert_eq!(patched, to);
    }

    let [mut from, to] = [0, 1].map(|first| Some(std::array::from_fn::<_, 20, _>(|i| first + i)));
    Patch::diff(&from, &to).unwrap().apply(&mut from).unwrap();
    assert_eq!(from, to);
}

#[test]
fn removing_many_keys_of_a_dynamic_value_copies_it_once() {
    let entry = |key: u32| (key.into(), vec![key].into());
    let map = Value::Map((0..100).rev().map(entry).collect());
    let mut value = Value::List(vec![map.clone(), map]);
    let before = value.clone();
    let patch = (0..50).fold(Patch::new(), |patch, key| {
        let entry = |key: u32| path("[0]").join(key);
        patch.remove(entry(2 * key)).set(entry(2 * key + 1).join(0), "odd")
    });
    let undo = patch.remove(path("[0]")).remove(path("[0][7]")).apply(&mut value).unwrap();
    assert_eq!(undo.edits.len(), 3);
    undo.apply(&mut value).unwrap();
    assert_eq!(value, before);
}

#[test]
fn a_difference_sees_what_a_keys_own_order_passes_over() {
    use std::collections::{BTreeMap, BTreeSet};

    #[derive(Reflect, Clone, Debug, Eq)]
    struct Task {
        id: u8,
        done: bool,
    }
    impl Ord for Task {
        fn cmp(&self, other: &Self) -> std::cmp::Ordering {
            self.id.cmp(&other.id)
        }
    }
    impl PartialOrd for Task {
        fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
            Some(self.cmp(other))
        }
    }
    impl PartialEq for Task {
        fn eq(&self, other: &Self) -> bool {
            self.id == other.id
        }
    }
    let [mut from, to] = [false, true].map(|done| {
        (BTreeSet::from([Task { id: 1, done }]), BTreeMap::from([(Task { id: 1, done }, 5)]))
    });
    Patch::diff(&from, &to).unwrap().apply(&mut from).unwrap();
    assert_eq!(from.to_value().unwrap(), to.to_value().unwrap());
}
