//! Generational handles.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::{Error, Result};

/// A number that nothing else in the process is given.
pub(super) fn unique() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// Generations are unique across scenes, so one scene's key is stale in another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Key {
    pub(super) index: u32,
    generation: u32,
}

pub(super) struct Slots<T> {
    entries: Vec<Option<(u32, T)>>,
    free: Vec<u32>,
}

impl<T> Default for Slots<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), free: Vec::new() }
    }
}

impl<T> Slots<T> {
    pub(super) fn insert(&mut self, value: T) -> Key {
        let key = Key {
            index: self.free.pop().unwrap_or(self.entries.len() as u32),
            generation: unique() as u32,
        };
        *slot(&mut self.entries, key.index) = Some((key.generation, value));
        key
    }

    pub(super) fn get(&self, key: Key) -> Result<&T> {
        match self.entries.get(key.index as usize) {
            Some(Some((generation, value))) if *generation == key.generation => Ok(value),
            _ => Err(Error::StaleHandle),
        }
    }

    pub(super) fn remove(&mut self, key: Key) -> Result<()> {
        self.get(key)?;
        self.entries[key.index as usize] = None;
        self.free.push(key.index);
        Ok(())
    }
}

/// An entry of a sparse table, which grows to hold it.
pub(crate) fn slot<T>(table: &mut Vec<Option<T>>, index: u32) -> &mut Option<T> {
    if table.len() <= index as usize {
        table.resize_with(index as usize + 1, || None);
    }
    &mut table[index as usize]
}
