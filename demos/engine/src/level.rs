//! Level files.

use std::path::Path;

use jogak_reflect::Value;
use jogak_reflect::prelude::*;
use jogak_serialize::{Loaded, Loader};

use crate::actor::walk;
use crate::error::ensure;
use crate::{ActorData, Assets, Collector, Error, Result, World, import};

const VERSION: u32 = 1;

/// What a level's or a prefab's file holds.
#[derive(Reflect)]
pub struct Level {
    version: u32,
    /// The actors that have no parent.
    pub actors: Vec<ActorData>,
}

impl Default for Level {
    fn default() -> Self {
        Self::new(Vec::new())
    }
}

impl Level {
    /// A level of these actors.
    pub fn new(actors: Vec<ActorData>) -> Self {
        Self { version: VERSION, actors }
    }

    /// Reads JSON5 or the binary format, or imports a `.gltf`, `.glb` or `.t3d` file. Assets are named
    /// from the file's folder. A damaged binary file falls back to the save before it.
    pub fn open(path: impl AsRef<Path>, loader: &Loader) -> Result<Loaded<Self>> {
        let path = path.as_ref();
        let blame = |cause: Error| Error::Invalid(format!("{}: {cause}", path.display()));
        let imported = |actors| Loaded {
            value: Self::new(actors),
            report: Default::default(),
            fell_back: None,
        };
        let loaded = match extension(path).as_str() {
            "gltf" | "glb" => imported(import::gltf(path).map_err(blame)?),
            "t3d" => imported(import::t3d(path).map_err(blame)?),
            "jogak" => loader.load(path)?,
            _ => loader.load_json5(path)?,
        };
        loaded.value.check().map_err(blame)?;
        Ok(loaded)
    }

    /// Reads the bytes of a JSON5 or a binary file.
    pub fn from_bytes(bytes: &[u8], loader: &Loader) -> Result<Loaded<Self>> {
        let loaded: Loaded<Self> = match jogak_serialize::is_binary(bytes) {
            true => loader.from_bytes(bytes)?,
            false => loader.from_json5(bytes)?,
        };
        loaded.value.check().map(|()| loaded)
    }

    /// Reads one of a project's assets.
    pub fn from_asset(assets: &Assets, path: &str, loader: &Loader) -> Result<Loaded<Self>> {
        Self::from_bytes(&assets.read(path)?, loader).map_err(|error| match error {
            Error::File(error) => error.in_file(path).into(),
            error => Error::asset(path, error),
        })
    }

    fn check(&self) -> Result<()> {
        let version = self.version;
        ensure!(
            version == VERSION,
            "the level has version {version}, and this program reads {VERSION}"
        );
        Ok(())
    }

    /// In the binary format.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        Ok(jogak_serialize::to_bytes(self)?)
    }

    /// Replaces a file safely: in the binary format if it ends in `.jogak`, and otherwise in JSON5.
    /// It refuses the formats that are only imported, and text that is too long to be read.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        ensure!(
            !Self::is_imported(path),
            "{}: levels are saved as .json5 or .jogak",
            path.display()
        );
        match extension(path).as_str() {
            "jogak" => Ok(jogak_serialize::save(path, self)?),
            _ => self.save_text(path, jogak_text::Reader::default().max_bytes),
        }
    }

    fn save_text(&self, path: &Path, limit: usize) -> Result<()> {
        let text = jogak_serialize::to_json5(self).map_err(|error| error.in_file(path))?;
        ensure!(
            text.len() <= limit,
            "{}: as JSON5 the level would be too long to open again; save it as .jogak",
            path.display()
        );
        Ok(jogak_serialize::write_file(path, text.as_bytes())?)
    }

    /// Whether a file of this name is imported, and so cannot be saved to.
    pub fn is_imported(path: impl AsRef<Path>) -> bool {
        matches!(extension(path.as_ref()).as_str(), "gltf" | "glb" | "t3d")
    }
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

impl World {
    /// A world with this program's components, and the level that is the asset `path`.
    pub fn open(assets: Assets, path: &str) -> Result<Self> {
        let mut world = Self::new(assets);
        let level = Level::from_asset(world.assets(), path, &world.loader())?.value;
        world.add_level(level).map_err(|error| Error::asset(path, error))?;
        Ok(world)
    }

    /// Adds a level's actors: all of them or, on an error, none.
    pub fn add_level(&mut self, level: Level) -> Result<()> {
        self.spawn_all(level.actors, None, None, false)?;
        self.expand_prefabs();
        Ok(())
    }

    /// A copy of the world as it is, without what prefabs made.
    pub fn level(&self) -> Result<Level> {
        let roots = self.children(None).map(|root| self.actor_data(root));
        Ok(Level::new(roots.collect::<Result<_>>()?))
    }

    /// The same as a list of [`ActorData`]'s values, for comparing worlds.
    pub fn level_value(&self) -> Result<Value> {
        self.children_value(None)
    }

    /// [Saves](Level::save) the level, with each [`Collector`]'s list baked. The world does not change.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let (mut level, mut lists) = (self.level()?, self.gather_all());
        walk(&mut level.actors, &mut |actor| {
            let collector =
                actor.components.iter_mut().find_map(|it| (**it).downcast_mut::<Collector>());
            if let Some((collector, list)) =
                collector.zip(actor.guid.and_then(|guid| lists.remove(&guid)))
            {
                collector.gathered = list;
            }
        });
        level.save(path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_that_could_not_be_opened_replaces_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("level.json5");
        Level::default().save_text(&path, 100).unwrap();
        let error = Level::new(vec![ActorData::new("Long")]).save_text(&path, 100).unwrap_err();
        assert!(error.to_string().ends_with("save it as .jogak"));
        assert!(Level::open(&path, &Loader::default()).unwrap().value.actors.is_empty());
    }
}
