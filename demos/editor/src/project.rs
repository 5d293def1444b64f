//! Where a level comes from and goes to.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use include_dir::{Dir, include_dir};
use jogak_engine::{AssetPath, Assets, Level, World};
use jogak_reflect::Registry;
use jogak_serialize::{Loaded, Loader};

static SAMPLE: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets");
const SHAPES: [&str; 5] = [":box", ":sphere", ":cylinder", ":cone", ":plane"];

/// The files that an editor works on. The default is the sample, with no autosave.
#[derive(Clone, Debug, Default)]
pub struct Project {
    /// What is opened or imported. Assets are named from its folder. A guest may give the folder.
    pub level: Option<PathBuf>,
    /// Where saves go, if not to `level`.
    pub save: Option<PathBuf>,
    /// Where a level that has no file is autosaved.
    pub scratch: Option<PathBuf>,
}

impl Project {
    pub(crate) fn assets(&self) -> Result<Assets> {
        let Some(level) = &self.level else {
            return Ok(Assets::embedded(&SAMPLE));
        };
        std::fs::metadata(level).with_context(|| level.display().to_string())?;
        Ok(Assets::folder(if level.is_dir() { level } else { folder_of(level) })?)
    }

    pub(crate) fn read(&self, assets: &Assets, types: &Registry) -> Result<Loaded<Level>> {
        let loader = Loader { registry: Some(types), ..Loader::default() };
        Ok(match &self.level {
            Some(path) => Level::open(path, &loader)?,
            None => Level::from_asset(assets, "level.json5", &loader)?,
        })
    }

    /// The built-in shapes, and the project's files but the level's own.
    pub(crate) fn list(&self, assets: &Assets) -> Vec<AssetPath> {
        let own = self.level.as_ref().filter(|it| !Level::is_imported(it));
        let own = own.and_then(|level| level.file_name()?.to_str());
        let mut files = assets.list();
        files.retain(|file| Some(file.as_str()) != own);
        if self.level.is_none() {
            files.extend(sample_assets().map(|(path, _)| path.as_str().into()));
            files.sort();
        }
        SHAPES.into_iter().map(AssetPath::from).chain(files).collect()
    }

    /// The folder for autosaves: a hidden one beside the level's file.
    pub(crate) fn autosaves(&self) -> Option<PathBuf> {
        let file = self.save.as_ref().or(self.level.as_ref().filter(|level| level.is_file()));
        let beside = |file: &PathBuf| {
            Some(file.with_file_name(format!(".{}.autosave", file.file_name()?.display())))
        };
        file.and_then(beside).or_else(|| self.scratch.clone())
    }

    /// Saves, and makes `path` the place for later saves. Returns what to tell the user.
    pub(crate) fn write(&mut self, world: &World, path: &Path) -> Result<String> {
        ensure!(path.file_name().is_some() && !path.is_dir(), "{path:?} names no file");
        world.save(path)?;
        self.save = Some(path.into());
        let (folder, saved) = (folder_of(path), format!("Saved {}", path.display()));
        let Some(root) = world.assets().root() else {
            // The saved sample must find its assets. Files that are there are left as they are.
            for (name, bytes) in sample_assets().filter(|(name, _)| !folder.join(name).exists()) {
                jogak_serialize::write_file(folder.join(name), bytes)?;
            }
            return Ok(saved);
        };
        Ok(match folder.canonicalize().is_ok_and(|folder| folder == root) {
            true => saved,
            false => format!("{saved}, away from its assets in {}", root.display()),
        })
    }
}

fn sample_assets() -> impl Iterator<Item = (String, &'static [u8])> {
    let files = SAMPLE.dirs().flat_map(Dir::files);
    files.map(|file| (file.path().to_string_lossy().replace('\\', "/"), file.contents()))
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(".".as_ref())
}
