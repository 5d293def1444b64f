//! Each test starts a real host, then edits, rebuilds and swaps its library. The three crates are
//! in `fixture`.

mod handed;
mod project;
mod rebuilt;

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use project::{Program, Project};

const API: &str = include_str!("fixture/api.rs");
const GAME: &str = include_str!("fixture/game.rs");
/// The host's own feature changes the identity of every shared type, so a rebuild must pass it on.
const BOTH: &str = "-p fixture-host -p fixture-game --no-default-features -F fixture-host/extra";

type Edits<'a> = &'a [(&'a str, &'a str)];

struct Fixture {
    project: Project,
    version: u32,
}

impl Fixture {
    /// The workspace as it is in `fixture`.
    fn new() -> Self {
        let jogak = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
        // Names as people have them.
        let project = Project::open("hot reload 조각", jogak);
        let common = "[dependencies]\nhecs.workspace = true\nlog.workspace = true\n\
            jogak-hotreload.workspace = true\njogak-reflect.workspace = true\n\
            jogak-serialize = { workspace = true, features = ['hecs'] }\n";
        let user = format!("{common}fixture-api.path = '../fixture-api'\n");
        let api = format!("{common}[features]\nextra = []\nunwanted = []\n");
        let host = format!(
            "{user}fixture-game = {{ path = '../fixture-game', optional = true }}\n[features]\n\
            default = ['fixture-api/unwanted']\nextra = ['fixture-api/extra']\n\
            linked = ['dep:fixture-game']\n"
        );
        project.package("fixture-api", "lib", &api, API);
        project.package("fixture-game", "cdylib", &user, GAME);
        project.package("fixture-host", "bin", &host, include_str!("fixture/host.rs"));
        Self { project, version: 0 }
    }

    fn start(&self, library: Option<&Path>) -> Program {
        let mut host = Command::new(self.project.built("../debug/fixture-host"));
        let mut host = Program::start(host.args(library));
        assert_eq!(host.ask("version"), "0");
        host
    }

    /// Saves the next version of the game: the original with these edits.
    fn edit(&mut self, edits: Edits) {
        self.version += 1;
        let version = format!("VERSION: u32 = {};", self.version);
        let game = edited(GAME, edits).replace("VERSION: u32 = 0;", &version);
        self.project.write("fixture-game/src/lib.rs", &game);
    }

    fn edit_api(&self, edits: Edits) {
        self.project.write("fixture-api/src/lib.rs", &edited(API, edits));
    }

    fn library(&self) -> PathBuf {
        self.project.built(&format!("../debug/{DLL_PREFIX}fixture_game{DLL_SUFFIX}"))
    }
}

fn edited(source: &str, edits: Edits) -> String {
    edits.iter().fold(source.to_owned(), |source, (old, new)| {
        assert!(source.contains(old), "the fixture has no `{old}`");
        source.replace(old, new)
    })
}

/// Asks until the answer holds `expected`. A save may be built twice, and fail twice.
#[track_caller]
fn until(host: &mut Program, question: &str, expected: &str) -> String {
    let deadline = Instant::now() + Duration::from_secs(120);
    loop {
        let answer = host.ask(question);
        if answer.contains(expected) {
            return answer;
        }
        eprintln!("waiting for `{expected}`, got `{answer}`");
        assert!(Instant::now() < deadline);
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[track_caller]
fn assert_has(text: String, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "`{text}` lacks one of {parts:?}");
}

#[test]
fn the_same_code_links_statically() {
    let fixture = Fixture::new();
    fixture.project.build(&format!("{BOTH},fixture-host/linked"));
    let mut host = fixture.start(None);
    assert_eq!(host.ask("update"), "frame 1");
    assert_eq!(host.ask("ask shout hey"), "HEY");
    assert_eq!(host.ask("ask nonsense"), "error: panicked: no such question");
    assert_has(host.ask("world"), &["Spin:{turns:1}"]);
    host.finish();
}
