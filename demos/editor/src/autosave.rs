//! Copies of unsaved work. Each editor locks a folder of its own, and the system frees the lock when
//! the editor dies, which tells the next one that there is something to recover.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use std::time::Duration;

use anyhow::{Context, Result};
use jogak_engine::{Guid, World};

use crate::journal::Journal;

/// The longest that an edit waits to be written.
const DELAY: Duration = Duration::from_secs(10);
/// How long an editor that has just been killed may still hold its lock.
const DYING: Duration = Duration::from_secs(3);
const FILE: &str = "level.jogak";

struct Slot {
    folder: PathBuf,
    lock: File,
}

impl Slot {
    fn claim(folder: PathBuf) -> Result<Self> {
        fs::create_dir_all(&folder)?;
        let lock = File::create(folder.join("lock"))?;
        lock.try_lock()?;
        Ok(Self { folder, lock })
    }

    fn remove(self) {
        drop(self.lock);
        let _ = fs::remove_dir_all(&self.folder);
        // It stays if another editor uses it.
        let _ = self.folder.parent().map(fs::remove_dir);
    }
}

#[derive(Default)]
pub(crate) struct Autosave {
    /// Without one, nothing is written.
    pub(crate) folder: Option<PathBuf>,
    own: Option<Slot>,
    /// What a dead editor left, until the user has said what to do with it.
    found: Option<Slot>,
    /// The folders that were locked at the start, newest first, and when that was.
    others: Vec<PathBuf>,
    started: Option<Duration>,
    /// When the oldest edit that is not written yet was made.
    waiting_since: Option<Duration>,
    writer: Option<JoinHandle<Result<()>>>,
}

impl Autosave {
    /// Looks in `folders` for the newest work that was left behind, and writes to the first.
    pub(crate) fn new(folders: Vec<PathBuf>) -> Self {
        let entries = folders.iter().flat_map(fs::read_dir).flatten().flatten();
        let written = |folder: PathBuf| {
            Some((fs::metadata(folder.join(FILE)).ok()?.modified().ok()?, folder))
        };
        let mut slots: Vec<_> = entries.filter_map(|entry| written(entry.path())).collect();
        slots.sort();
        let others = slots.into_iter().rev().map(|(_, folder)| folder).collect();
        let mut autosave = Self { folder: folders.into_iter().next(), others, ..Self::default() };
        autosave.look();
        autosave
    }

    fn look(&mut self) {
        let mut written = self.others.iter().filter(|folder| folder.join(FILE).exists());
        self.found = written.find_map(|folder| Slot::claim(folder.clone()).ok());
        self.others.retain(|_| self.found.is_none());
    }

    /// The file that can be recovered.
    pub(crate) fn found(&self) -> Option<PathBuf> {
        self.found.as_ref().map(|slot| slot.folder.join(FILE))
    }

    /// Makes what was found this editor's own autosave, or removes it.
    pub(crate) fn settle_found(&mut self, keep: bool) {
        if keep {
            self.discard();
            self.own = self.found.take();
        }
        self.found.take().into_iter().for_each(Slot::remove);
    }

    pub(crate) fn note_edit(&mut self, now: Duration) {
        self.waiting_since.get_or_insert(now);
    }

    /// Starts a write on another thread if one is due, and returns how the last one ended.
    pub(crate) fn update(
        &mut self,
        world: &World,
        journal: &mut Journal,
        now: Duration,
    ) -> Result<()> {
        if !self.others.is_empty() && now.saturating_sub(*self.started.get_or_insert(now)) < DYING {
            self.look();
        }
        let Some(folder) = self.folder.clone() else { return Ok(()) };
        if self.writer.as_ref().is_some_and(|writer| !writer.is_finished()) {
            return Ok(());
        }
        let mut outcome = self.wait();
        if self.waiting_since.take_if(|since| now.saturating_sub(*since) >= DELAY).is_some() {
            outcome = outcome.and(self.start(world, journal, &folder));
        }
        outcome
            .inspect_err(|_| self.note_edit(now))
            .with_context(|| format!("Cannot autosave to {}", folder.display()))
    }

    /// Writes what is waiting, and returns when it is on the disk.
    pub(crate) fn flush(&mut self, world: &World, journal: &mut Journal) -> Result<()> {
        let is_due = self.wait().is_err() || self.waiting_since.is_some();
        let mut write = |is_due: bool| {
            if is_due {
                self.waiting_since = Some(Duration::ZERO);
            }
            self.update(world, journal, Duration::MAX).and_then(|()| self.wait())
        };
        // If a replay of commands fails, the write after it reads the world itself.
        write(is_due).or_else(|_| write(true))
    }

    fn start(&mut self, world: &World, journal: &mut Journal, folder: &Path) -> Result<()> {
        let claim = || Slot::claim(folder.join(Guid::random().to_string()));
        let slot = self.own.take().map_or_else(claim, Ok)?;
        let path = self.own.insert(slot).folder.join(FILE);
        let job = journal.job(world)?;
        let write = move || Ok(jogak_serialize::write_file(path, job.run()?)?);
        // A deep hierarchy takes much stack in an unoptimised build.
        self.writer = Some(std::thread::Builder::new().stack_size(8 << 20).spawn(write)?);
        Ok(())
    }

    fn wait(&mut self) -> Result<()> {
        let joined = self.writer.take().map_or(Ok(Ok(())), JoinHandle::join);
        joined.ok().context("the writing thread panicked")?
    }

    /// Removes this editor's autosave, as the work is saved or unwanted.
    pub(crate) fn discard(&mut self) {
        let _ = self.wait();
        self.waiting_since = None;
        self.own.take().into_iter().for_each(Slot::remove);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_last_write_that_cannot_start_is_an_error_until_it_can() {
        let parent = tempfile::tempdir().unwrap();
        let (folder, world) = (parent.path().join("autosaves"), World::new(Default::default()));
        fs::write(&folder, "a file is in the way").unwrap();
        let (mut autosave, mut journal) = (Autosave::new(vec![folder.clone()]), Journal::default());
        autosave.note_edit(Duration::from_secs(1));
        for _ in 0..2 {
            let error = autosave.flush(&world, &mut journal).unwrap_err();
            assert!(error.to_string().starts_with("Cannot autosave to"), "{error}");
        }
        fs::remove_file(&folder).unwrap();
        autosave.flush(&world, &mut journal).unwrap();
        drop(autosave);
        assert!(Autosave::new(vec![folder]).found().is_some());
    }
}
