//! What crosses over, and how.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use jogak_python::{Handle, HandleError, Module, Shared};
use jogak_reflect::glam::Vec2;
use jogak_reflect::{Reflect, Value, export};

use crate::scripts;

/// Says "hello".
#[derive(Reflect, Default, Clone, Debug, PartialEq)]
struct Hero {
    #[reflect(set = Self::set_health)]
    health: i32,
    #[reflect(read_only)]
    alive: bool,
    at: Vec2,
    bag: Vec<Item>,
    mood: Mood,
}

#[derive(Reflect, Default, Clone, Debug, PartialEq)]
struct Item {
    #[reflect(range = 0..=9)]
    count: u8,
}

#[derive(Reflect, Default, Clone, Debug, PartialEq)]
enum Mood {
    #[default]
    Calm,
    Angry {
        at: String,
    },
    Lost(f32, f32),
}

impl Hero {
    fn set_health(&mut self, health: i32) {
        assert!(health != 13, "unlucky");
        (self.health, self.alive) = (health.min(100), health > 0);
    }
}

#[export]
impl Item {
    /// Returns the new count.
    pub(crate) fn add(&mut self, more: u8) -> u8 {
        self.count += more;
        self.count
    }
}

fn host() -> Module {
    let mut module = Module::new("host");
    module
        .function("none", || ())
        .function("add(a, b): Sums.", |a: i32, b: u8| a + i32::from(b))
        .function("narrow", |x: f32| x)
        .function("parse", |text: String| text.parse::<i64>())
        .function("crash", || -> u8 { panic!("on purpose") })
        .function("hero(who)", |hero: Hero| hero)
        .function("moods", |all: Vec<Option<Mood>>| all)
        .function("table", |it: BTreeMap<String, (u128, BTreeSet<char>)>| it)
        .function("anything", |value: Value| value);
    module
}

#[test]
fn values_cross_both_ways_and_wrong_ones_raise() {
    let mut module = host();
    type B = u8;
    let many = |a: B, b: B, c: B, d: B, e: B, f: B, g: B, h: B, i: B, j: B, k: B, l: B, m: B| {
        vec![a, b, c, d, e, f, g, h, i, j, k, l, m]
    };
    module.function("many", many).function("floats(all)", |all: Vec<f32>| all);
    module.function("octets", |all: Vec<u8>| all).function("items", |all: Vec<Item>| all);
    module.function("points", |all: Vec<Vec2>| all).function("cell(at)", |at: (u32, u32)| at);
    module.function("triples(all)", |all: Vec<(f32, f32, f32)>| all);
    scripts(
        module,
        r#"
assert none() is None and add(-5, 2) == -3 and narrow(2) == 2.0 and add.__doc__ == "Sums."
assert many(*range(13)) == list(range(13))
assert floats([1, 2.5]) == floats((1, 2.5)) == [1.0, 2.5] and octets(b"ab") == [97, 98]
raises(TypeError, "argument `all`", lambda: floats([1.0, "2"]))
raises(TypeError, "argument `all`", lambda: floats([1e39]))
assert items([{"count": 3}, {}]) == [Item(3), Item(0)] and points([(1, 2)]) == [Vec2(1, 2)]
raises(ValueError, "outside the range", lambda: items([{"count": 10}]))
raises(Exception, "missing component `y`", lambda: points([(1,)]))
assert triples([(1, 2.5, 3), (4, 5, 6)]) == triples([[1, 2.5, 3], (4, 5, 6)]) == [(1, 2.5, 3), (4, 5, 6)]
assert cell((1, 2)) == cell([1, 2]) == (1, 2)
for wrong in (1, 2), (1, 2, 3, 4), (1, 2, "3"), (1, 2, 1e39):
    raises(TypeError, "argument `all`", lambda: triples([wrong]))
raises(TypeError, "argument `at`", lambda: cell((-1, 2)))
some = ["Calm", None, {"Angry": {"at": "한"}}, {"Lost": (1.0, 2.0)}]
assert moods(some) == some
assert table({"a": (2**127, {"x"})}) == {"a": (2**127, {"x"})}
assert anything({"a": [1, 2.5, None, True]}) == {"a": [1, 2.5, None, True]}
raises(TypeError, "takes 2 arguments, not 1", lambda: add(1))
raises(TypeError, "argument `b`", lambda: add(1, 256))
raises(TypeError, "argument `a`", lambda: add("1", 2))
raises(TypeError, "argument `a`", lambda: add(1.5, 2))
raises(TypeError, "argument `a`", lambda: add(2**31, 2))
raises(ValueError, "did you mean `Calm`", lambda: moods(["Calmm"]))
raises(RuntimeError, "invalid digit", lambda: parse("x"))
raises(Exception, "on purpose", crash)
loop = []
loop.append(loop)
raises(ValueError, "nested", lambda: anything(loop))
"#,
    );
}

#[test]
fn structs_change_only_through_their_setters() {
    scripts(
        host(),
        r#"
import copy
class Immortal(Hero):
    alive = "always"
assert (Immortal().alive, Immortal(5).health, Hero().__class__) == ("always", 5, Hero)
for made in Hero(500), Hero(health=500), hero({"health": 500}):
    assert isinstance(made, Hero) and (made.health, made.alive) == (100, True)
made.at = (1, 2)
before = copy.copy(made.at)
made.at.x += 2
made.bag = [Item(1), {"count": 2}]
made.bag[1].count = 5
assert made.bag[0].add(3) == 4
assert (before, made.at) == (Vec2(1, 2), Vec2(3, 2))
assert hero(made) == made and [item.count for item in made.bag] == [4, 5]
raises(AttributeError, "append", lambda: made.bag.append(Item()))
raises(AttributeError, "read-only", lambda: setattr(made, "alive", False))
raises(AttributeError, "did you mean `health`", lambda: made.helth)
raises(ValueError, "outside the range", lambda: Item(10))
raises(Exception, "unlucky", lambda: setattr(made, "health", 13))
raises(TypeError, "expected Hero", lambda: hero(Item()))
assert made.health == 100 and Hero.__module__ == "python::values"
"#,
    );
}

#[test]
fn a_handle_changes_the_original_until_it_is_stale() {
    let (mut module, hero) = (host(), Shared::new(Hero::default()));
    module.function("health", |all: Vec<Handle<Hero>>| all[0].with(|hero| hero.health));
    let mut scripts = scripts(
        module,
        r#"
def take(given):
    global kept, at
    kept, at = given, given.at
    kept.health, at.y = 250, 4
    raises(TypeError, "Handle", lambda: health([Hero()]))
    return health([kept]), kept
def use():
    return kept.health
def stale():
    for work in use, lambda: at.x, lambda: setattr(kept, "health", 1), lambda: health([kept]):
        raises(ReferenceError, "no longer exists", work)
"#,
    );
    let handle = hero.handle();
    assert_eq!(scripts.call::<(i32, Handle<Hero>)>("main.take", handle).unwrap(), (100, handle));
    let locked = hero.lock();
    assert_eq!((locked.alive, locked.at.y), (true, 4.0));
    assert!(scripts.call::<i32>("main.use", ()).unwrap_err().to_string().contains("in use"));
    drop(locked);
    drop(hero);
    let _successor = Shared::new(Hero::default());
    scripts.call::<()>("main.stale", ()).unwrap();
    assert_eq!(handle.with(|_| ()), Err(HandleError::Stale));
}

#[derive(Reflect, Default)]
struct Chest {
    spare: Option<Item>,
    boxed: Box<Item>,
    by_slot: BTreeMap<u8, Item>,
    owner: Option<Handle<Hero>>,
    #[reflect(get = Self::doubled)]
    gold: u32,
    mood: Mood,
    extra: Value,
}

impl Chest {
    fn doubled(&self) -> u32 {
        self.gold * 2
    }
}

#[test]
fn every_kind_of_field_is_read_and_changed_in_place_from_any_thread() {
    let (hero, chest) = (Shared::new(Hero::default()), Shared::new(Chest::default()));
    let mut scripts = scripts(
        host(),
        r#"
def fill(chest, hero):
    assert chest.spare is None and chest.owner is None
    chest.spare, chest.by_slot, chest.owner, chest.gold = Item(1), {7: Item(2)}, hero, 21
    chest.spare.count += 1
    chest.boxed.count += 3
    chest.by_slot[7].count += 2
    chest.owner.health = 5
    chest.mood, chest.extra = {"Lost": (1, 2)}, {"a": [1]}
    assert (chest.gold, chest.owner, chest.mood, chest.extra) == (42, hero, {"Lost": (1, 2)}, {"a": [1]})
    orphan, chest.owner = chest.by_slot[7], None
    def change(): chest.by_slot[8] = orphan
    raises(TypeError, "assignment", change)
"#,
    );
    let handles = (chest.handle(), hero.handle());
    std::thread::spawn(move || scripts.call::<()>("main.fill", handles).unwrap()).join().unwrap();
    let chest = chest.lock();
    assert_eq!(
        [chest.spare.as_ref().unwrap().count, chest.boxed.count, chest.by_slot[&7].count],
        [2, 3, 4]
    );
    assert_eq!((chest.gold, chest.owner, hero.lock().health), (21, None, 5));
}

#[test]
fn closures_are_freed_with_their_scripts() {
    let (mut module, token) = (host(), Arc::new(7));
    let held = token.clone();
    module.function("held", move || *held);
    drop(scripts(module, "assert held() == 7"));
    scripts(host(), "import gc; gc.collect(); gc.collect()");
    assert_eq!(Arc::strong_count(&token), 1);
}

#[test]
fn the_stub_is_python_and_names_every_type() {
    let stub = host().stub().unwrap();
    for line in [
        "def add(a: int, b: int, /) -> int:\n    \"\"\"Sums.\"\"\"",
        "def moods(arg0: typing.Sequence[Mood | None], /)",
        "Mood: typing.TypeAlias = typing.Literal[\"Calm\"] | typing.Mapping",
        "    alive: typing.Final[bool]",
        "    def __init__(self, health: int = ..., *, at: Vec2 = ..., bag:",
        "    def add(self, more: int, /) -> int:",
    ] {
        assert!(stub.contains(line), "{line} is not in\n{stub}");
    }
    let mut checker = scripts(host(), "def check(text): compile(text, 'host.pyi', 'exec')");
    checker.call::<()>("main.check", stub).unwrap();
    for bad in ["none", "two words", "lambda(x)", "short()", "Hero"] {
        assert!(host().function(bad, |x: u8| x).stub().is_err(), "{bad}");
    }
}
