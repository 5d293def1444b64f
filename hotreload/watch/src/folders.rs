//! The system's watches. They are set on folders, since a watch on a file ends when an editor
//! replaces it, and each is shared by all who need it.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::path::{Path, PathBuf};

use notify::{Config, ErrorKind, EventHandler, RecommendedWatcher, RecursiveMode, Watcher};

/// How many folders above a path are watched, to see them replaced. Outside Linux a watch near the
/// root is costly.
const ANCESTORS: usize = if cfg!(target_os = "linux") { usize::MAX } else { 2 };

pub(crate) struct Folders {
    system: RecommendedWatcher,
    folders: BTreeMap<PathBuf, Folder>,
}

#[derive(Default)]
struct Folder {
    users: usize,
    recursive_users: usize,
    /// Whether the system's watch is recursive, if there is one and it can be trusted.
    recursive: Option<bool>,
}

/// A share in the watches on some folders, and whether each is recursive.
#[derive(Debug, Default)]
pub(crate) struct Lease(Vec<(PathBuf, bool)>);

impl Folders {
    pub(crate) fn new(listener: impl EventHandler) -> notify::Result<Self> {
        let config = Config::default().with_follow_symlinks(false);
        Ok(Self { system: RecommendedWatcher::new(listener, config)?, folders: BTreeMap::new() })
    }

    /// Watches all that can change `place`, an absolute path.
    pub(crate) fn cover(&mut self, place: &Path, lease: &mut Lease) -> notify::Result<()> {
        // From the top down: a folder that appears meanwhile is then either seen here or reported.
        let nearest = place.ancestors().skip(1).position(Path::is_dir).unwrap_or(0);
        let count = nearest.saturating_add(ANCESTORS);
        let above: Vec<_> = place.ancestors().skip(1).take(count).collect();
        let mut outcome = Ok(());
        for folder in above.into_iter().rev().take_while(|folder| folder.is_dir()) {
            // Only the nearest matters: one further up may well be unreadable.
            outcome = self.acquire(folder, false, lease);
        }
        if place.is_dir() && !place.is_symlink() {
            outcome = self.acquire(place, true, lease);
        }
        outcome
    }

    fn acquire(&mut self, path: &Path, recursive: bool, lease: &mut Lease) -> notify::Result<()> {
        let folder = self.folders.entry(path.to_owned()).or_default();
        folder.users += 1;
        folder.recursive_users += usize::from(recursive);
        lease.0.push((path.to_owned(), recursive));
        folder.arm(path, &mut self.system)
    }

    pub(crate) fn release(&mut self, lease: Lease) {
        for (path, recursive) in lease.0 {
            let Some(folder) = self.folders.get_mut(&path) else { continue };
            folder.users -= 1;
            folder.recursive_users -= usize::from(recursive);
            // Both calls fail only where the folder is gone, and its watch with it.
            if folder.users == 0 {
                self.folders.remove(&path);
                _ = self.system.unwatch(&path);
            } else if folder.recursive.is_some() {
                _ = folder.arm(&path, &mut self.system);
            }
        }
    }

    /// Notes that `path` was made, removed or renamed, so that watches within it may be dead.
    pub(crate) fn distrust(&mut self, path: &Path) {
        let from = self.folders.range_mut::<Path, _>((Bound::Included(path), Bound::Unbounded));
        for (_, folder) in from.take_while(|(folder, _)| folder.starts_with(path)) {
            folder.recursive = None;
        }
    }
}

impl Folder {
    fn arm(&mut self, path: &Path, system: &mut RecommendedWatcher) -> notify::Result<()> {
        let recursive = self.recursive_users > 0;
        if self.recursive == Some(recursive) {
            return Ok(());
        }
        let mode = if recursive { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
        match system.watch(path, mode) {
            Ok(()) => self.recursive = Some(recursive),
            // It has just been removed, which the watch above it reports.
            Err(error) if matches!(error.kind, ErrorKind::PathNotFound) => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }
}
