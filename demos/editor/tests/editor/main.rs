//! The editor's tests. All but those in `program` run without a GPU.

mod files;
mod interface;
mod program;
mod reload;
mod together;

use std::path::{Path, PathBuf};
use std::time::Duration;

use editor::{Action, Library, Project, Request, Session};
use jogak_engine::{Clock, Command, Guid};
use jogak_reflect::Value;

/// A session with a clock of its own.
struct Editor {
    session: Session,
    now: Duration,
}

impl Editor {
    fn new(level: Option<&Path>, library: Library, network: Option<jogak_net::Session>) -> Self {
        let project = Project { level: level.map(Into::into), ..Project::default() };
        let session = Session::open(project, library, network).unwrap();
        let mut editor = Self { session, now: Duration::ZERO };
        editor.frame();
        editor
    }

    fn open(level: &Path) -> Self {
        Self::new(Some(level), Library::default(), None)
    }

    fn frame(&mut self) {
        self.now += Duration::from_millis(16);
        self.session.update(self.now, Clock::STEP, &());
        self.session.take_changes();
        self.session.publish(&());
    }

    fn ask(&mut self, request: Request) {
        self.session.line().send(request);
        self.frame();
    }

    fn edit(&mut self, command: Command) {
        self.ask(Request::Act(Action::edit("Edit", command)));
    }

    fn set(&mut self, name: &str, component: &str, path: &str, value: impl Into<Value>) {
        self.edit(Command::set(self.guid(name), component, path, value).unwrap());
    }

    fn guid(&self, name: &str) -> Guid {
        let world = self.session.shown();
        world.guid(world.find_named(name).unwrap_or_else(|| panic!("no actor is named {name}")))
    }

    fn level(&self) -> Value {
        self.session.level().level_value().unwrap()
    }

    /// A number in one of the game's components, in the world that is shown.
    fn number(&self, name: &str, component: &str, field: &str) -> Option<f64> {
        let world = self.session.shown();
        let values = world.component_values(world.find_named(name)?).unwrap();
        values.iter().find_map(|value| match value {
            Value::Object(ty, fields) if ty.ends_with(component) => match &**fields {
                Value::Struct(fields) => fields.iter().find(|it| &*it.0 == field)?.1.as_f64(),
                Value::Map(fields) => {
                    fields.iter().find(|it| it.0.as_str() == Some(field))?.1.as_f64()
                }
                _ => None,
            },
            _ => None,
        })
    }

    fn errors(&self) -> Vec<String> {
        let shown = self.session.line().snapshot();
        shown.log.iter().filter(|(_, is_error)| *is_error).map(|(text, _)| text.clone()).collect()
    }
}

/// A folder with a level of these actors in it.
fn level_file(actors: &str) -> (tempfile::TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("나의 level.json5");
    std::fs::write(&path, format!("{{version: 1, actors: [{actors}]}}")).unwrap();
    (folder, path)
}

/// A game library that cargo built as a dependency of these tests.
fn built(name: &str) -> PathBuf {
    std::env::current_exe().unwrap().with_file_name(format!(
        "{}{name}{}",
        std::env::consts::DLL_PREFIX,
        std::env::consts::DLL_SUFFIX
    ))
}

fn workspace(package: &str) -> jogak_hotreload::Cargo {
    editor::cargo!(package)
}

/// The sample's game, from a file that [`edit_game`] can replace.
fn game(folder: &Path) -> Library {
    std::fs::copy(built("editor_game"), folder.join("game.bin")).unwrap();
    Library::open(&folder.join("game.bin"), workspace).unwrap()
}

fn edit_game(folder: &Path) {
    std::fs::copy(built("editor_next_game"), folder.join("next.bin")).unwrap();
    std::fs::rename(folder.join("next.bin"), folder.join("game.bin")).unwrap();
}

/// For what another thread does.
#[track_caller]
fn wait_until(mut is_done: impl FnMut() -> bool) {
    let start = std::time::Instant::now();
    while !is_done() {
        assert!(start.elapsed() < Duration::from_secs(120), "it never happened");
        std::thread::sleep(Duration::from_millis(5));
    }
}
