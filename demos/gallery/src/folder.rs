//! Where a scene's files come from.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use include_dir::{Dir, include_dir};
use jogak_shell::anyhow::Result;
use jogak_watch::Watch;

use crate::description::{Description, Mistake};

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/scenes");

/// A folder of scenes. A file that it lacks is taken from those built into the program.
#[derive(Clone)]
pub struct Folder(PathBuf);

impl Folder {
    /// The folder does not have to exist.
    pub fn new(path: impl AsRef<Path>) -> Self {
        Self(path.as_ref().into())
    }

    /// Each scene's file name and title, in order.
    pub fn scenes(&self) -> Vec<(String, String)> {
        let own = Path::new(".").join(&self.0).read_dir().into_iter().flatten().flatten();
        let built_in = BUILT_IN.files().map(|file| file.path().into());
        let names = own.map(|entry| entry.file_name()).chain(built_in);
        let names: BTreeSet<_> = names.filter_map(|name| name.into_string().ok()).collect();
        let title = |name: &str| {
            let description: Description = jogak_text::from_slice(&self.read(name).ok()?).ok()?;
            Some(description.title)
        };
        let titled = |name: String| {
            let title = title(&name).unwrap_or("(has a mistake)".into());
            (name, title)
        };
        names.into_iter().filter(|name| name.ends_with(".json5")).map(titled).collect()
    }

    pub(crate) fn path(&self, name: &str) -> Result<PathBuf> {
        let inward = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        if !Path::new(name).components().all(inward) {
            return Err(Mistake::about(name, format!("`{name}` leads out of the scene's folder")));
        }
        Ok(self.0.join(name))
    }

    fn read(&self, name: &str) -> Result<Vec<u8>> {
        let path = self.path(name)?;
        let absent = path.metadata().is_err_and(|error| error.kind() == ErrorKind::NotFound);
        match BUILT_IN.get_file(name) {
            Some(file) if absent => Ok(file.contents().into()),
            _ => {
                jogak_text::Reader::default().read_bytes(&path).map_err(|e| Mistake::about(name, e))
            }
        }
    }
}

/// Reads a folder's files, and watches each that it was asked for.
pub(crate) struct Files {
    pub(crate) folder: Folder,
    pub(crate) watch: Watch,
}

impl Files {
    pub(crate) fn read(&mut self, name: &str) -> Result<Vec<u8>> {
        if Path::new(".").join(&self.folder.0).is_dir() {
            self.watch.add(self.folder.path(name)?)?;
        }
        self.folder.read(name)
    }
}
