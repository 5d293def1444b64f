//! Opening, saving, recovering and leaving a level.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use glam::Vec3;
use jogak_engine::{ActorData, Assets, Atmosphere, Level, Light, LightKind, Mesh};

use super::Session;
use crate::autosave::Autosave;
use crate::history::History;
use crate::journal::Journal;
use crate::sharing::Role;
use crate::worlds::{self, Worlds};
use crate::{Next, Project};

impl Session {
    /// Changes nothing if it fails.
    pub(super) fn load(&mut self, mut project: Project) -> Result<()> {
        let (assets, is_guest) = (project.assets()?, self.role.is_guest());
        let loaded = (!is_guest).then(|| project.read(&assets, &self.types)).transpose()?;
        let (level, report, damage) =
            loaded.map(|it| (it.value, it.report, it.fell_back)).unwrap_or_default();
        let name = project.level.clone().unwrap_or("level".into());
        self.replace_level(level, &assets).context(name.display().to_string())?;
        self.report(&report);
        if let Some(damage) = damage {
            self.log(format!("Opened the save before the last, as {damage}"), true);
        }

        // An import is never saved over, nor is a guest's own copy of the level.
        let own = project.level.clone().filter(|it| !is_guest && !Level::is_imported(it));
        let unnamed = Project { save: None, ..project.clone() };
        project.save = project.save.or(own);
        let folders = [&project, &unnamed].into_iter().flat_map(Project::autosaves);
        self.autosave = Autosave::new(folders.collect());
        let name = if name.is_dir() { name.join("level") } else { name };
        self.screen.suggested_file = name.with_extension("json5");
        (self.screen.assets, self.project) = (project.list(&assets).into(), project);
        Ok(())
    }

    fn replace_level(&mut self, level: Level, assets: &Assets) -> Result<()> {
        let journal = Journal::of(&level).unwrap_or_default();
        self.worlds = Worlds { level: worlds::build(level, assets, &self.types)?, play: None };
        (self.history, self.screen.unsaved, self.wants_focus) = (History::default(), false, true);
        self.selection.clear();
        self.autosave.discard();
        self.level_replaced(journal);
        Ok(())
    }

    /// Starts a level with a sky, a sun and ground, in the same project.
    fn start_afresh(&mut self) -> Result<()> {
        let (kind, direction) = (LightKind::Directional, Vec3::new(0.4, -0.8, -0.45));
        let sun = Light {
            kind,
            direction,
            intensity: 3.0,
            range: 50.0,
            shadows: true,
            ..Light::default()
        };
        let sky = ActorData::new("Sky").with(Atmosphere::default());
        let sun = ActorData::new("Sun").at(Vec3::Y * 2.0).with(sun);
        let mut ground =
            ActorData::new("Ground").with(Mesh { color: Vec3::splat(0.4), ..Mesh::new(":plane") });
        ground.transform.scale = Vec3::new(10.0, 1.0, 10.0);
        let assets = self.level().assets().clone();
        self.replace_level(Level::new(vec![sky, sun, ground]), &assets)?;
        (self.project.level, self.project.save) = (assets.root().map(PathBuf::from), None);
        self.screen.suggested_file = assets.root().unwrap_or("".as_ref()).join("new.json5");
        self.autosave = Autosave::new(self.project.autosaves().into_iter().collect());
        Ok(())
    }

    /// Asks first if work would be lost.
    pub(super) fn close(&mut self, next: Next) -> Result<()> {
        let may = matches!(next, Next::Quit) || matches!(self.role, Role::Alone);
        ensure!(may, "A shared level cannot be exchanged for another");
        self.screen.closing = Some(next);
        if self.screen.unsaved { Ok(()) } else { self.go_on() }
    }

    /// Does what waited for the user's answer.
    pub(super) fn go_on(&mut self) -> Result<()> {
        match self.screen.closing.take() {
            Some(Next::Quit) => self.quit = true,
            Some(Next::New) => self.start_afresh()?,
            Some(Next::Open(path)) => {
                self.load(Project { level: Some(path), save: None, ..self.project.clone() })?;
            }
            None => {}
        }
        Ok(())
    }

    /// Saves the level with its collectors baked, and returns what to tell the user.
    pub fn save(&mut self, path: &Path) -> Result<String> {
        ensure!(self.has_level(), "The host's level has not come yet");
        let told = self.project.write(&self.worlds.level, path)?;
        self.autosave.discard();
        (self.autosave.folder, self.screen.unsaved) = (self.project.autosaves(), false);
        Ok(told)
    }

    pub(super) fn recover(&mut self, wanted: bool) -> Result<()> {
        if let Some(path) = self.autosave.found().filter(|_| wanted) {
            ensure!(!self.role.is_guest(), "A guest cannot replace the level");
            let level = Level::open(path, &self.level().loader())?.value;
            self.replace_level(level, &self.level().assets().clone())?;
            self.screen.unsaved = true;
        }
        self.autosave.settle_found(wanted);
        Ok(())
    }

    /// Ends a run. With `keep`, unsaved work can be recovered, unless the user chose to quit.
    pub fn finish(&mut self, keep: bool) -> Result<()> {
        match keep && !self.quit {
            true => self.autosave.flush(&self.worlds.level, &mut self.journal)?,
            false => self.autosave.discard(),
        }
        Ok(())
    }
}
