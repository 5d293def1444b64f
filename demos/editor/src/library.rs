//! The game library, which brings components.

use std::path::Path;
use std::sync::Arc;
use std::thread::JoinHandle;

use anyhow::{Context, Result, anyhow, ensure};
use jogak_hotreload::{Hot, Status, Types, cargo};
use jogak_reflect::{Registry, Report};

use crate::worlds::Worlds;

const SAMPLE: &str = "editor-game";

/// A game's library, which is swapped when it changes. The default is none.
#[derive(Default)]
pub struct Library {
    hot: Option<Hot<dyn Types>>,
    first_build: Option<JoinHandle<Result<(), String>>>,
}

impl Library {
    /// Loads a built library. Or, given the name or the folder of a package in the editor's
    /// workspace, builds that, now and after each edit.
    pub fn open(game: &Path) -> Result<Self> {
        let folder = if game.ends_with("Cargo.toml") { game.parent() } else { Some(game) };
        let manifest = folder.and_then(|it| std::fs::read_to_string(it.join("Cargo.toml")).ok());
        let is_name = !game.is_file() && game.extension().is_none() && game.iter().count() == 1;
        let hot = match (manifest.as_deref().and_then(package_name), game.to_str()) {
            (Some(package), _) => Hot::from_cargo(cargo!(package)),
            (None, Some(package)) if is_name => Hot::from_cargo(cargo!(package)),
            _ => {
                ensure!(!game.is_dir(), "{}: the folder holds no Cargo package", game.display());
                Hot::from_file(game)
            }
        };
        let hot = hot.with_context(|| format!("cannot load the game {}", game.display()))?;
        Ok(Self { hot: Some(hot), first_build: None })
    }

    /// The sample's library, if its source is still there. The editor does not wait for its build.
    pub fn sample() -> Self {
        let has_source = Path::new(env!("CARGO_MANIFEST_DIR")).join("game").is_dir();
        // A `Hot` stays on its thread, so this one only leaves the build for the next to find.
        let build = || Self::open(SAMPLE.as_ref()).map(drop).map_err(|error| format!("{error:#}"));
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
            return Some(built.and_then(|()| {
                let library = Self::open(SAMPLE.as_ref())?;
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

fn package_name(manifest: &str) -> Option<&str> {
    let lines = manifest.split_once("[package]")?.1.lines();
    let (_, name) = lines.filter_map(|it| it.split_once('=')).find(|it| it.0.trim() == "name")?;
    name.split(['"', '\'']).nth(1)
}
