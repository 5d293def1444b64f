//! Keeps the last good version of a scene.

use jogak_render_vk::Gpu;
use jogak_shell::anyhow::{Error, Result, anyhow};
use jogak_watch::Watcher;

use crate::description::Mistake;
use crate::folder::Files;
use crate::{Description, Exhibit, Folder};

/// A scene that follows its files.
pub struct Live {
    gpu: Gpu,
    files: Files,
    name: String,
    /// The last version that loaded, or an empty scene.
    pub exhibit: Exhibit,
    /// Why that is not the newest, as `file:line: cause`.
    pub mistake: Option<String>,
}

impl Live {
    /// Loads the scene in the file `name`. A mistake in it is kept in [`Live::mistake`], so that it
    /// can be put right while the program runs; a file that cannot be read is an error.
    pub fn open(gpu: &Gpu, folder: &Folder, name: &str) -> Result<Self> {
        let mut files = Files { folder: folder.clone(), watch: Watcher::new()?.empty() };
        files.read(name)?;
        let exhibit = Exhibit::new(gpu, Description::default(), &mut files, None)?;
        let mut live = Self { gpu: gpu.clone(), files, name: name.into(), exhibit, mistake: None };
        live.load();
        Ok(live)
    }

    /// The scene's file name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Loads the scene again if one of its files was saved, and says whether one was.
    pub fn poll(&mut self) -> bool {
        let saved = !self.files.watch.poll().is_empty();
        if saved {
            self.load();
        }
        saved
    }

    fn load(&mut self) {
        match self.files.read(&self.name).and_then(|text| self.build(&text)) {
            Ok(exhibit) => (self.exhibit, self.mistake) = (exhibit, None),
            Err(error) => self.mistake = Some(format!("{error:#}")),
        }
    }

    fn build(&mut self, text: &[u8]) -> Result<Exhibit> {
        let name = &self.name;
        let description: Description =
            jogak_text::from_slice(text).map_err(|error| anyhow!("{}", error.in_file(name)))?;
        let exhibit = match description.version {
            1 => Exhibit::new(&self.gpu, description, &mut self.files, Some(&self.exhibit)),
            _ => Err(Mistake::about("version", "a scene needs `version: 1`")),
        };
        exhibit.map_err(|error| locate(error, name, &String::from_utf8_lossy(text)))
    }
}

/// Points a [`Mistake`] to the first line on which its word is a string, or else a key.
fn locate(error: Error, file: &str, text: &str) -> Error {
    let Some(Mistake { word, .. }) = error.downcast_ref() else { return error };
    let spellings = [format!("\"{word}\""), format!("'{word}'"), format!("{word}:")];
    let line = spellings.iter().find_map(|it| text.lines().position(|line| line.contains(it)));
    error.context(format!("{file}:{}", line.unwrap_or(0) + 1))
}
