//! A project's files, by path.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use include_dir::Dir;
use jogak_reflect::{AssetPath, Reflect};
use jogak_serialize::Loader;
use jogak_watch::{Watch, Watcher};
use std::collections::HashMap;

use crate::{Error, Result};

const MAX_LISTED: usize = 100_000;

/// Where a world's files come from. Clones share it. The default has no files.
#[derive(Clone)]
pub struct Assets(Source);

#[derive(Clone)]
enum Source {
    Embedded(&'static Dir<'static>),
    Folder(Arc<Folder>),
}

struct Folder {
    root: PathBuf,
    /// With the spellings under which each file was asked for.
    watch: Mutex<(Watch, HashMap<PathBuf, Vec<AssetPath>>)>,
}

impl Default for Assets {
    fn default() -> Self {
        const NONE: Dir = Dir::new("", &[]);
        Self::embedded(&NONE)
    }
}

impl Assets {
    /// Files within the program.
    pub fn embedded(files: &'static Dir<'static>) -> Self {
        Self(Source::Embedded(files))
    }

    /// The files in `folder` if there is one, and otherwise these.
    pub fn or_folder(self, folder: Option<impl AsRef<Path>>) -> Result<Self> {
        folder.map_or(Ok(self), Self::folder)
    }

    /// The files in a folder. Each is watched, on a thread, once it has been asked for.
    pub fn folder(root: impl AsRef<Path>) -> Result<Self> {
        let root = Path::new(".").join(root);
        let root =
            root.canonicalize().map_err(|cause| Error::asset(&root.to_string_lossy(), cause))?;
        let watch = Mutex::new((Watcher::new()?.empty(), HashMap::new()));
        Ok(Self(Source::Folder(Arc::new(Folder { root, watch }))))
    }

    /// The project's folder, if it has one.
    pub fn root(&self) -> Option<&Path> {
        self.as_folder().map(|folder| &*folder.root)
    }

    fn as_folder(&self) -> Option<&Folder> {
        if let Source::Folder(folder) = &self.0 { Some(folder) } else { None }
    }

    /// Where an asset is on the disk, or `None` if it is embedded. Levels and commands may come from
    /// strangers, so no path leads out of the folder, whether by `..`, a drive or a symbolic link.
    fn locate(&self, path: &str) -> Result<Option<PathBuf>> {
        let outside = || Error::asset(path, "an asset must be within the project's folder");
        let steps = || path.split(['/', '\\']);
        if path.starts_with(['/', '\\']) || steps().any(|step| step == ".." || step.contains(':')) {
            return Err(outside());
        }
        let Some(folder) = self.as_folder() else { return Ok(None) };
        let file = steps().fold(folder.root.clone(), |file, step| file.join(step));
        let existing = file.ancestors().find_map(|above| above.canonicalize().ok());
        if !existing.is_some_and(|real| real.starts_with(&folder.root)) {
            return Err(outside());
        }
        let (watch, spellings) = &mut *folder.watch.lock().unwrap_or_else(PoisonError::into_inner);
        watch.add(&file)?;
        let known = spellings.entry(file.clone()).or_default();
        if !known.iter().any(|known| known.as_str() == path) {
            known.push(path.into());
        }
        Ok(Some(file))
    }

    /// An asset's bytes.
    pub fn read(&self, path: &str) -> Result<Cow<'static, [u8]>> {
        match (self.locate(path)?, &self.0) {
            (Some(file), _) => Ok(Loader::default().read_bytes(file)?.into()),
            (None, Source::Embedded(files)) if let Some(file) = files.get_file(path) => {
                Ok(file.contents().into())
            }
            (None, _) => Err(Error::asset(path, "there is no such asset")),
        }
    }

    /// Reads a JSON5 asset.
    pub fn load<T: Reflect>(&self, path: &str) -> Result<T> {
        let loaded =
            Loader { check_ranges: true, ..Loader::default() }.from_json5(self.read(path)?);
        Ok(loaded.map_err(|error| error.in_file(path))?.value)
    }

    /// Opens a glTF asset.
    pub fn gltf(&self, path: &str) -> Result<jogak_import::gltf::Gltf> {
        let folder = self.locate(path)?.and_then(|file| file.parent().map(Path::to_owned));
        let file = jogak_import::gltf::Gltf::from_bytes(&self.read(path)?, folder.as_deref());
        file.map_err(|cause| Error::asset(path, cause))
    }

    /// The folder's first 100,000 files, without hidden ones, backups and Cargo's `target`.
    pub fn list(&self) -> Vec<AssetPath> {
        let Some(root) = self.root() else { return Vec::new() };
        let is_shown = |entry: &walkdir::DirEntry| {
            let name = entry.file_name().to_string_lossy();
            entry.depth() == 0
                || !(name.starts_with('.') || name == "target" || name.ends_with(".bak"))
        };
        let entries =
            walkdir::WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(is_shown);
        let files = entries.flatten().take(MAX_LISTED).filter(|entry| entry.file_type().is_file());
        let name =
            |file: &Path| Some(file.strip_prefix(root).ok()?.to_str()?.replace('\\', "/").into());
        files.filter_map(|entry| name(entry.path())).collect()
    }

    /// The assets that were read, and have been written since the last call. A [`World`](crate::World)
    /// calls it for its own, and lists them in its [`Changes`](crate::Changes).
    pub fn poll(&self) -> Vec<AssetPath> {
        let Some(folder) = self.as_folder() else { return Vec::new() };
        let (watch, spellings) = &mut *folder.watch.lock().unwrap_or_else(PoisonError::into_inner);
        watch.poll().iter().filter_map(|file| spellings.get(file)).flatten().cloned().collect()
    }
}

/// What has been made of each asset. A file that goes bad keeps its last good value.
pub struct Cache<T>(HashMap<AssetPath, Entry<T>>);

struct Entry<T> {
    value: Option<T>,
    /// `None` until the file, as it is now, has been tried.
    outcome: Option<Result<(), String>>,
}

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<T> Cache<T> {
    /// The asset's value. `load` runs the first time, and again after the file has changed.
    pub fn get<E: std::fmt::Display>(
        &mut self,
        path: &AssetPath,
        load: impl FnOnce() -> Result<T, E>,
    ) -> Option<&T> {
        let entry = self.0.entry(path.clone()).or_insert(Entry { value: None, outcome: None });
        entry.outcome.get_or_insert_with(|| {
            load().map(|value| entry.value = Some(value)).map_err(|error| format!("{error:#}"))
        });
        entry.value.as_ref()
    }

    /// Takes [`Changes::assets`](crate::Changes::assets), and tells whether any of them is here.
    pub fn invalidate(&mut self, changed: &[AssetPath]) -> bool {
        changed.iter().filter_map(|path| self.0.get_mut(path).map(|it| it.outcome = None)).count()
            > 0
    }

    /// Has everything loaded again, as when something that it is made from has changed.
    pub fn invalidate_all(&mut self) {
        self.0.values_mut().for_each(|entry| entry.outcome = None);
    }

    /// Why assets are missing or out of date.
    pub fn problems(&self) -> impl Iterator<Item = &str> {
        self.0.values().filter_map(|entry| Some(entry.outcome.as_ref()?.as_ref().err()?.as_str()))
    }
}
