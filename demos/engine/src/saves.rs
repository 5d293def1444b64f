//! A game's checkpoints on the disk.

use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

use jogak_serialize::checkpoint::Checkpoint;

use crate::{Error, Result};

/// Every checkpoint of a game, each in a file such as `0007 Roof.jogak`. None is overwritten or
/// deleted. The default keeps them in memory alone.
#[derive(Default)]
pub struct Saves {
    folder: Option<PathBuf>,
    /// The oldest first.
    slots: Vec<Slot>,
    current: usize,
    writers: Vec<JoinHandle<Result<(), jogak_serialize::Error>>>,
}

struct Slot {
    number: u64,
    name: String,
    source: Source,
}

enum Source {
    File(PathBuf),
    /// One that was made in this run loads even if it could not be written.
    Memory(Checkpoint),
}

impl Saves {
    /// Lists a folder, which need not exist yet.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        let entries = folder.exists().then(|| std::fs::read_dir(folder)).transpose();
        let entries =
            entries.map_err(|cause| Error::Invalid(format!("{}: {cause}", folder.display())))?;
        let slot = |file: PathBuf| {
            let (number, name) =
                file.file_name()?.to_str()?.strip_suffix(".jogak")?.split_once(' ')?;
            Some(Slot {
                number: number.parse().ok()?,
                name: name.into(),
                source: Source::File(file),
            })
        };
        let mut slots: Vec<_> = entries
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(|entry| slot(entry.path()))
            .collect();
        slots.sort_by_key(|slot| slot.number);
        Ok(Self { folder: Some(folder.into()), slots, current: 0, writers: Vec::new() })
    }

    /// Their names, the newest first. A checkpoint's place is its index here.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.slots.iter().rev().map(|slot| slot.name.as_str())
    }

    /// The place of the one that was last added or loaded.
    pub fn current(&self) -> usize {
        self.current
    }

    /// Adds one, and writes it on a thread of its own so that no frame waits for the disk.
    pub fn add(&mut self, name: &str, checkpoint: Checkpoint) {
        let number = self.slots.last().map_or(1, |last| last.number.saturating_add(1));
        let name: String =
            name.chars().take(60).map(|it| if it.is_alphanumeric() { it } else { ' ' }).collect();
        if let Some(folder) = &self.folder {
            let (file, checkpoint) =
                (folder.join(format!("{number:04} {name}.jogak")), checkpoint.clone());
            self.writers.push(std::thread::spawn(move || checkpoint.save(file)));
        }
        self.slots.push(Slot { number, name, source: Source::Memory(checkpoint) });
        self.current = 0;
    }

    /// Why a checkpoint could not be written, once for each.
    pub fn take_error(&mut self) -> Option<Error> {
        let mut finished = self.writers.extract_if(.., |writer| writer.is_finished());
        finished.find_map(|writer| writer.join().ok()?.err()).map(Error::from)
    }

    /// Passes `restore` the checkpoint at `place`. If either fails, `on_damage` is told and the one
    /// before is tried. Returns whether any was restored.
    pub fn load(
        &mut self,
        place: usize,
        mut restore: impl FnMut(&Checkpoint) -> Result<()>,
        mut on_damage: impl FnMut(Error),
    ) -> bool {
        let mut attempt = |slot: &Slot| match &slot.source {
            Source::Memory(checkpoint) => restore(checkpoint),
            Source::File(file) => restore(&Checkpoint::load(file)?.value),
        };
        let mut candidates = self.slots.iter().rev().enumerate().skip(place);
        let restored = candidates.find(|(_, slot)| attempt(slot).map_err(&mut on_damage).is_ok());
        self.current = restored.map_or(self.slots.len(), |(place, _)| place);
        self.current < self.slots.len()
    }
}

impl Drop for Saves {
    /// Quitting just after a checkpoint must not lose it.
    fn drop(&mut self) {
        self.writers.drain(..).for_each(|writer| drop(writer.join()));
    }
}
