//! Calls from a Python loop: a one-line binding beside a hand-written `#[pyfunction]`.

use cpu_time::ThreadTime;
use jogak_bench::Suite;
use jogak_bench::criterion::Bencher;
use jogak_python::{Module, Scripts, Settings, Shared};
use jogak_reflect::{Reflect, export, glam::Vec3};
use pyo3::prelude::*;

/// Calls in one iteration, ten to a turn of the loop so that the loop itself counts for little.
const CALLS: usize = 10_000;
const CASES: [(&str, &str); 4] = [
    ("nothing", "()"),
    ("add", "(3, 4)"),
    ("mix", "(1.0, 2.0, 0.25)"),
    ("greet", "('traveller', True)"),
];

/// Calls that pass `LENGTHS` items each way.
const LISTS: [(&str, &str); 2] = [("numbers", "i / 4"), ("points", "(i / 4, 1.0, 2.0)")];
const LENGTHS: [usize; 2] = [10_000, 100_000];
/// Statements on a handle's value, which have no peer.
const OBJECTS: [(&str, &str); 5] = [
    ("get", "body.position.x"),
    ("set", "body.position.x = 1.5"),
    ("method", "body.speed()"),
    ("new", "ours.Body(mass=2.0)"),
    ("list-of-1000", "body.trail"),
];

#[derive(Reflect, Default)]
struct Body {
    position: Vec3,
    mass: f32,
    trail: Vec<f32>,
}

#[export]
impl Body {
    pub(crate) fn speed(&self) -> f32 {
        self.position.x / self.mass
    }
}

#[pyfunction]
fn numbers(all: Vec<f32>) -> Vec<f32> {
    all
}

#[pyfunction]
fn points(all: Vec<(f32, f32, f32)>) -> Vec<(f32, f32, f32)> {
    all
}

#[pyfunction]
fn nothing() {}

#[pyfunction]
fn add(a: i64, b: i64) -> i64 {
    a.wrapping_add(b)
}

#[pyfunction]
fn mix(a: f32, b: f32, share: f32) -> f32 {
    a + (b - a) * share
}

#[pyfunction]
fn greet(name: String, loudly: bool) -> String {
    name + if loudly { "!" } else { "." }
}

fn add_by_hand(py: Python) -> PyResult<()> {
    let module = PyModule::new(py, "by_hand")?;
    module.add_function(wrap_pyfunction!(nothing, py)?)?;
    module.add_function(wrap_pyfunction!(add, py)?)?;
    module.add_function(wrap_pyfunction!(mix, py)?)?;
    module.add_function(wrap_pyfunction!(greet, py)?)?;
    module.add_function(wrap_pyfunction!(numbers, py)?)?;
    module.add_function(wrap_pyfunction!(points, py)?)?;
    py.import("sys")?.getattr("modules")?.set_item("by_hand", module)
}

fn script() -> String {
    let mut text = String::from("import by_hand, ours\n");
    for (name, arguments) in CASES {
        text += &format!("assert ours.{name}{arguments} == by_hand.{name}{arguments}\n");
        for side in ["ours", "by_hand"] {
            let (turns, calls) = (CALLS / 10, format!("f{arguments};").repeat(10));
            text += &format!(
                "def {side}_{name}(f={side}.{name}):\n for _ in range({turns}): {calls}\n"
            );
        }
    }
    for ((name, item), length) in
        LISTS.into_iter().flat_map(|it| LENGTHS.map(|length| (it, length)))
    {
        let list = format!("{name}{length}");
        text += &format!("{list} = [{item} for i in range({length})]\n");
        for side in ["ours", "by_hand"] {
            text += &format!("assert {side}.{name}({list}) == {list}\n");
            text += &format!("def {side}_{list}(): {side}.{name}({list})\n");
        }
    }
    text += "body = ours.body()\ndef structs(): ours.bodies(many)\n";
    text += "many = [ours.Body(mass=i) for i in range(10_000)]\n";
    for (index, (_, statement)) in OBJECTS.iter().enumerate() {
        text += &format!("def object{index}():\n for _ in range(1000): {statement}\n");
    }
    text
}

/// Counts this thread's processor time, so that other work on the machine counts against neither side.
fn time(bencher: &mut Bencher, scripts: &mut Scripts, function: &str) {
    bencher.iter_custom(|iterations| {
        let start = ThreadTime::now();
        (0..iterations)
            .for_each(|_| scripts.call::<()>(function, ()).expect("the script is sound"));
        start.elapsed()
    });
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut ours = Module::new("ours");
    ours.function("nothing", nothing).function("add", add);
    ours.function("mix", mix).function("greet", greet);
    let body = Shared::new(Body { trail: vec![0.5; 1000], ..Body::default() });
    let handle = body.handle();
    ours.function("numbers", numbers).function("points", points);
    ours.function("body", move || handle).function("bodies", |all: Vec<Body>| all);
    let mut scripts = Scripts::new(ours, Settings::default())?;
    Python::attach(add_by_hand)?;
    scripts.load([("main.py", script())])?;

    let mut suite = Suite::new("python");
    for (name, _) in CASES {
        let case = format!("call/{name}");
        suite.ours(&case, |it| time(it, &mut scripts, &format!("main.ours_{name}")));
        suite.peer(&case, "pyfunction", |it| {
            time(it, &mut scripts, &format!("main.by_hand_{name}"))
        });
    }
    for (name, length) in LISTS.into_iter().flat_map(|it| LENGTHS.map(|length| (it.0, length))) {
        let case = format!("list/{name}/{length}");
        suite.ours(&case, |it| time(it, &mut scripts, &format!("main.ours_{name}{length}")));
        suite.peer(&case, "pyfunction", |it| {
            time(it, &mut scripts, &format!("main.by_hand_{name}{length}"))
        });
    }
    suite.ours("list/structs/10000", |it| time(it, &mut scripts, "main.structs"));
    for (index, (name, _)) in OBJECTS.iter().enumerate() {
        let case = format!("1000-times/{name}");
        suite.ours(&case, |it| time(it, &mut scripts, &format!("main.object{index}")));
    }
    Ok(suite.finish()?)
}
