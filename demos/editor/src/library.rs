//! The game library, which brings components.

use std::path::Path;
use std::sync::Arc;
use std::thread::JoinHandle;

use anyhow::{Context, Result, anyhow, ensure};
use jogak_hotreload::{Cargo, Hot, Status, Types};
use jogak_reflect::{Registry, Report};

use crate::worlds::Worlds;

const SAMPLE: &str = "editor-game";

/// How the running program builds a package of its workspace: `|package| cargo!(package)`.
pub type Workspace = fn(&str) -> Cargo;

/// A game's library, which is swapped when it changes. The default is none.
#[derive(Default)]
pub struct Library {
    hot: Option<Hot<dyn Types>>,
    first_build: Option<JoinHandle<Result<Workspace, String>>>,
}

impl Library {
    /// Loads a built library. Or, given the name or the folder of a package in `workspace`, builds
    /// that, now and after each edit.
    pub fn open(game: &Path, workspace: Workspace) -> Result<Self> {
        let folder = game.parent().filter(|_| game.ends_with("Cargo.toml")).unwrap_or(game);
        let is_name = !game.is_file() && game.extension().is_none() && game.iter().count() == 1;
        let hot = if folder.join("Cargo.toml").is_file() {
            let folder = std::path::absolute(Path::new(".").join(folder))?;
            Hot::from_cargo(workspace(&folder.to_string_lossy()))
        } else if is_name {
            Hot::from_cargo(workspace(&game.to_string_lossy()))
        } else {
            ensure!(!game.is_dir(), "{}: the folder holds no Cargo package", game.display());
            Hot::from_file(game)
        };
        let hot = hot.with_context(|| format!("cannot load the game {}", game.display()))?;
        Ok(Self { hot: Some(hot), first_build: None })
    }

    /// The sample's library, if its source is still there. The editor does not wait for its build.
    pub fn sample(workspace: Workspace) -> Self {
        let has_source = Path::new(env!("CARGO_MANIFEST_DIR")).join("game").is_dir();
        // A `Hot` stays on its thread, so this one only leaves the build for the next to find.
        let build = move || {
            Self::open(SAMPLE.as_ref(), workspace)
                .map(|_| workspace)
                .map_err(|error| format!("{error:#}"))
        };
        Self { hot: None, first_build: has_source.then(|| std::thread::spawn(build)) }
    }

    /// The engine's types and the library's.
    pub(crate) fn types(&self) -> Arc<Registry> {
        let hot = self.hot.as_ref();
        hot.map_or_else(|| Registry::global().clone().into(), |hot| hot.registry().clone())
    }

    pub(crate) fn is_building(&self) -> bool {
        let rebuilds = self.hot.as_ref().is_some_and(|hot| hot.status() == Status::Building);
        rebuilds || self.first_build.is_some()
    }

    /// Runs `work`, and returns a panic in the library's defaults or setters as an error.
    pub(crate) fn guard(&self, work: impl FnOnce()) -> Result<()> {
        match &self.hot {
            Some(hot) => hot.guard(work)?,
            None => work(),
        }
        Ok(())
    }

    /// If there is new code, saves the worlds, loads new ones with its types and drops the old.
    pub(crate) fn swap(
        &mut self,
        worlds: &mut Worlds,
        host: Option<u64>,
    ) -> Option<Result<Report>> {
        if let Some(build) = self.first_build.take_if(|build| build.is_finished()) {
            let built = build.join().ok()?.map_err(|error| anyhow!(error));
            return Some(built.and_then(|workspace| {
                let library = Self::open(SAMPLE.as_ref(), workspace)?;
                let (loaded, report) = worlds.save()?.load(&library.types(), host)?;
                (*worlds, *self) = (loaded, library);
                Ok(report)
            }));
        }
        let mut report = Report::default();
        let outcome = self.hot.as_mut()?.reload_with(
            worlds,
            |worlds, _| Ok(worlds.save()?),
            |saved, types| {
                let (worlds, changed) = saved.load(types, host)?;
                report = changed;
                Ok(worlds)
            },
        )?;
        Some(outcome.map(|_| report).map_err(Into::into))
    }

    /// Changes with each swap, even one back from code that has panicked.
    pub(crate) fn generation(&self) -> Option<u64> {
        self.hot.as_ref().map(Hot::generation)
    }
}
