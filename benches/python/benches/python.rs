//! Calls from a Python loop: a one-line binding beside a hand-written `#[pyfunction]`.

use cpu_time::ThreadTime;
use jogak_bench::Suite;
use jogak_bench::criterion::Bencher;
use jogak_python::{Module, Scripts, Settings};
use pyo3::prelude::*;

/// Calls in one iteration, ten to a turn of the loop so that the loop itself counts for little.
const CALLS: usize = 10_000;
const CASES: [(&str, &str); 4] = [
    ("nothing", "()"),
    ("add", "(3, 4)"),
    ("mix", "(1.0, 2.0, 0.25)"),
    ("greet", "('traveller', True)"),
];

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
    Ok(suite.finish()?)
}
