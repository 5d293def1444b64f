//! Runs the command on small projects. They share one runtime, so that it is
//! compiled once.
#![cfg(all(target_arch = "x86_64", target_os = "linux", target_env = "gnu"))]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use jogak_profiler::Profile;
use serde_json::Value;
use tempfile::TempDir;

const PROGRAM: &str = env!("CARGO_BIN_EXE_jogak-profile");

struct Project {
    _folder: TempDir,
    root: PathBuf,
    target: PathBuf,
}

struct Outcome {
    code: Option<i32>,
    stdout: String,
    stderr: String,
    summary: Value,
}

fn manifest(name: &str, rest: &str) -> String {
    format!("[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2024\"\n{rest}")
}

impl Project {
    fn new(files: &[(&str, &str)]) -> Self {
        static TOOLKIT: std::sync::Mutex<()> = std::sync::Mutex::new(());
        let folder = TempDir::new().unwrap();
        let root = folder.path().join("내 게임");
        let project = Self { target: root.join("target"), root, _folder: folder };
        for (path, text) in files {
            let path = project.root.join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let _only_one = TOOLKIT.lock();
        let shared = Path::new(env!("CARGO_TARGET_TMPDIR")).join("profile-toolkit");
        // With no manifest there, this builds the toolkit and fails.
        let mut warm_up = Command::new(PROGRAM);
        warm_up.args(["run", "--manifest-path=none/Cargo.toml", "--target-dir"]).arg(&shared);
        warm_up.output().unwrap();
        fs::create_dir_all(project.target.join("jogak-profile")).unwrap();
        for entry in fs::read_dir(shared.join("jogak-profile")).unwrap().flatten() {
            let link = project.target.join("jogak-profile").join(entry.file_name());
            std::os::unix::fs::symlink(entry.path(), link).unwrap();
        }
        project
    }

    /// A program with a path dependency, which its build script uses too.
    fn game() -> Self {
        let rules = "rules = { path = \"rules\" }\n";
        let release = "[profile.release]\nlto = true\nstrip = true\n";
        let rest = format!("[dependencies]\n{rules}[build-dependencies]\n{rules}{release}");
        let library = "/// ```\n/// assert_eq!(rules::tiny(1), 2);\n/// ```\n\
                       pub fn tiny(x: u32) -> u32 { x + 1 }";
        Self::new(&[
            ("Cargo.toml", &manifest("game", &format!("{rest}[workspace]"))),
            ("build.rs", "fn main() { rules::tiny(0); }"),
            ("src/main.rs", include_str!("fixtures/game.rs")),
            ("rules/Cargo.toml", &manifest("rules", "")),
            ("rules/src/lib.rs", library),
        ])
    }

    fn run(&self, program: &str, arguments: &str) -> Outcome {
        let summary = self.root.join("summary.json");
        _ = fs::remove_file(&summary);
        let mut command = Command::new(program);
        command.args(arguments.split(' ')).current_dir(&self.root);
        command.env("CARGO_TARGET_DIR", &self.target).env("CARGO_NET_OFFLINE", "true");
        let output = command.output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        println!("{arguments}\n{stderr}{stdout}");
        let summary = fs::read(summary).map(|bytes| serde_json::from_slice(&bytes).unwrap());
        Outcome { code: output.status.code(), stdout, stderr, summary: summary.unwrap_or_default() }
    }

    fn profile(&self, arguments: &str) -> Outcome {
        self.run(PROGRAM, &format!("--summary summary.json {arguments}"))
    }
}

impl Outcome {
    fn function(&self, name: &str) -> &Value {
        let functions = self.summary.as_array().expect("a summary was written");
        functions.iter().find(|function| function["name"] == name).unwrap_or(&Value::Null)
    }

    fn calls<const N: usize>(&self, names: [&str; N]) -> [u64; N] {
        names.map(|name| self.function(name)["calls"].as_u64().unwrap_or(0))
    }
}

const COUNTED: [&str; 4] = ["game::fib", "game::fall", "rules::tiny", "game::landed"];
const COUNTS: [u64; 4] = [3 * 21_891, 10, 10, 1];

#[test]
fn counts_are_exact_with_recursion_threads_and_a_panic() {
    let project = Project::game();
    let outcome = project.profile("--trace trace.json --min-percent 0 run -- count");
    assert_eq!((outcome.code, outcome.calls(COUNTED)), (Some(0), COUNTS));
    let fib = outcome.function("game::fib");
    assert_eq!((&fib["file"], &fib["line"]), (&"src/main.rs".into(), &6.into()));
    // After the panic, `landed` is a child of `main` again.
    assert!(outcome.stdout.contains("1      game::landed  src/main.rs:"));
    assert!(!outcome.summary.to_string().contains("\"core::"));

    let trace: Value =
        serde_json::from_slice(&fs::read(project.root.join("trace.json")).unwrap()).unwrap();
    let spans = trace["traceEvents"].as_array().unwrap().iter();
    assert_eq!(spans.filter(|span| span["name"] == "game::fib").count() as u64, COUNTS[0]);
    let flame = fs::read_to_string(project.target.join("jogak-profile/flame.svg")).unwrap();
    assert!(flame.contains("game::main"));

    // Filters take effect on a project that is already built.
    assert_eq!(project.profile("--skip fib run count").calls(COUNTED), [0, 10, 10, 1]);
    assert_eq!(project.profile("--only fall run count").calls(COUNTED), [0, 10, 0, 0]);
    assert_eq!(project.profile("--crate rules run count").calls(COUNTED), [0, 0, 10, 0]);
}

#[test]
fn a_release_build_keeps_its_recursion_and_on_request_its_inlined_functions() {
    let project = Project::game();
    assert_eq!(project.profile("run --release count").calls(COUNTED), [COUNTS[0], 10, 0, 1]);
    assert_eq!(project.profile("--all-functions run --release count").calls(COUNTED), COUNTS);
}

#[test]
fn times_agree_with_busy_waits() {
    let project = Project::game();
    // Being put aside between a hook and the program's own clock is rare, but not impossible.
    let agrees = |_| {
        let outcome = project.profile("run wait");
        let waits = outcome.stdout.split_whitespace().map(|number| number.parse::<f64>().unwrap());
        ["game::short_wait", "game::long_wait"].into_iter().zip(waits).all(|(name, real)| {
            let times =
                ["total_ns", "self_ns"].map(|it| outcome.function(name)[it].as_f64().unwrap());
            times.iter().all(|time| (time / real - 1.0).abs() < 0.05)
        })
    };
    assert!((0..3).any(agrees));
}

#[test]
fn a_process_that_exits_aborts_or_is_killed_leaves_its_figures() {
    let project = Project::game();
    for (how, code) in [("exit", 7), ("abort", 134), ("-TERM", 143), ("-KILL", 137)] {
        let outcome = project.profile(&format!("run -- {how}"));
        assert_eq!(
            (outcome.code, outcome.calls(["game::fib", "game::stop"])),
            (Some(code), [177, 1])
        );
        assert!(outcome.function("game::main")["total_ns"].as_u64() > Some(0));
        assert_eq!(outcome.stderr.contains("was killed"), how == "-KILL");
    }
}

#[test]
fn tests_are_timed_and_doctests_still_pass() {
    let outcome = Project::game().profile("test --workspace");
    assert_eq!(
        (outcome.code, outcome.calls(["game::fib", "game::fibonacci"])),
        (Some(0), [177, 1])
    );
    assert!(outcome.stderr.contains("Doc-tests rules"));
}

#[test]
fn reloaded_libraries_keep_their_own_names_with_and_without_the_command() {
    let library = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").canonicalize().unwrap();
    let uses = format!("[dependencies]\njogak-profiler = {{ path = {library:?} }}\n");
    let project = Project::new(&[
        ("Cargo.toml", &manifest("host", &format!("{uses}[workspace]\nmembers = [\"plugin\"]"))),
        ("src/main.rs", include_str!("fixtures/host.rs")),
        (
            "plugin/Cargo.toml",
            &manifest("plugin", &format!("{uses}[lib]\ncrate-type = [\"cdylib\"]")),
        ),
        ("plugin/src/lib.rs", ""),
    ]);
    let timed = project.profile("run");
    let names = ["plugin::first", "in first", "plugin::other", "in other", "update", "reload"];
    assert_eq!(timed.calls(names), [3, 3, 5, 5, 2, 2]);

    let alone = project.run(env!("CARGO"), "run");
    for (outcome, depth) in [(timed, 5), (alone, 2)] {
        let own_view: Profile =
            outcome.stdout.split("\nCall tree").next().unwrap().parse().unwrap();
        let tree = own_view.tree();
        let scope = tree.iter().find(|branch| branch.figures.site.name == "in other").unwrap();
        assert_eq!((scope.depth, scope.figures.calls), (depth, 5));
    }
}

#[test]
fn mistakes_get_a_clear_message() {
    let project = Project::new(&[
        ("Cargo.toml", &manifest("broken", "[workspace]")),
        ("src/main.rs", "fn main() { nothing }"),
        ("bad.json", "[{"),
    ]);
    for (arguments, message) in [
        ("run --target x86_64-pc-windows-msvc", "cannot time every function on x86_64-pc-windows"),
        ("--trace none/trace.json run", "none/trace.json: its folder does not exist"),
        ("compare bad.json bad.json", "bad.json is not a file that --summary wrote"),
        ("run", "cannot find value `nothing`"),
    ] {
        let outcome = project.profile(arguments);
        assert!(outcome.code != Some(0) && outcome.stderr.contains(message), "{arguments}");
        assert!(outcome.summary.is_null());
    }
}

#[test]
fn two_runs_are_compared_by_name() {
    let function = |name: &str, ns: u64| {
        format!(r#"{{"name": "{name}", "calls": 1, "total_ns": {ns}, "self_ns": {ns}}}"#)
    };
    let before = format!("\u{feff}[{},\r\n{}]", function("old", 500), function("save", 4000));
    let after = format!("[{}, {}]", function("save", 1000), function("fresh", 100));
    let project = Project::new(&[("a.json", &before), ("b.json", &after)]);
    let table = project.run(PROGRAM, "compare a.json b.json").stdout;
    let expected = [("-75%", "save"), ("gone", "old"), ("new", "fresh"), ("-76%", "3 functions")];
    assert_eq!(table.lines().count(), 5);
    for (line, (change, name)) in table.lines().skip(1).zip(expected) {
        assert!(line.contains(change) && line.ends_with(name), "{line}");
    }
}
