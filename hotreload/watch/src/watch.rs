use std::collections::HashMap;
use std::mem;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use walkdir::WalkDir;

use crate::folders::Lease;
use crate::routes::{Inbox, Subject};
use crate::{Cause, Error, Watcher};

/// Some files and folders, and the changes to them that have not been polled.
#[derive(Debug)]
pub struct Watch {
    watcher: Watcher,
    inbox: Arc<Inbox>,
    targets: HashMap<PathBuf, Target>,
    error: Option<Error>,
}

#[derive(Debug, Default)]
struct Target {
    absolute: PathBuf,
    places: Vec<PathBuf>,
    lease: Lease,
    exists: bool,
}

impl Watch {
    pub(crate) fn new(watcher: Watcher) -> Self {
        Self { watcher, inbox: Arc::default(), targets: HashMap::new(), error: None }
    }

    /// Watches a file, or a folder with all that is in it. It does not have to exist. Add a file
    /// before reading it, so that no change falls between the two. Adding it again does nothing.
    pub fn add(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        let name = path.as_ref();
        if self.contains(name) {
            return Ok(());
        }
        let absolute = std::path::absolute(name).map_err(|error| refused(name, error))?;
        self.targets.insert(name.to_owned(), Target { absolute, ..Target::default() });
        self.arm(name).inspect_err(|_| _ = self.remove(name))
    }

    /// Stops watching a path, spelled as it was added. False if it was not watched.
    pub fn remove(&mut self, path: impl AsRef<Path>) -> bool {
        let name = path.as_ref();
        self.targets.remove(name).map(|target| self.release(name, target)).is_some()
    }

    /// Whether `path` was added, spelled like this.
    pub fn contains(&self, path: impl AsRef<Path>) -> bool {
        self.targets.contains_key(path.as_ref())
    }

    /// The files that were written, made or removed since the last call and have settled: sorted,
    /// each once, and starting with the path as it was added. A folder that arrives gives its files;
    /// one that goes may give only itself. It never blocks, and allocates nothing when idle.
    pub fn poll(&mut self) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        for (Subject { name, within }, change) in self.inbox.take_settled(self.watcher.quiet) {
            let Some(target) = self.targets.get(&name) else { continue };
            let (mut absolute, mut path) = (target.absolute.clone(), name.clone());
            let mut existed = !change.new;
            if within.as_os_str().is_empty() {
                existed = target.exists;
                if change.moved
                    && let Err(error) = self.arm(&name)
                {
                    self.error = Some(error);
                }
            } else {
                absolute.push(&within);
                path.push(&within);
            }
            match absolute.metadata() {
                Ok(found) if found.is_dir() && change.moved => {
                    paths.extend(files_in(&absolute).map(|file| path.join(file)));
                }
                Ok(found) if found.is_dir() => {}
                // An editor's temporary file, or only a folder above has changed.
                Err(_) if !existed => {}
                _ => paths.push(path),
            }
        }
        paths.sort_unstable();
        paths.dedup();
        paths
    }

    /// Like [`poll`](Self::poll), but waits up to `timeout` for a change. For a thread of its own.
    pub fn wait(&mut self, timeout: Duration) -> Vec<PathBuf> {
        let start = Instant::now();
        loop {
            let (paths, left) = (self.poll(), timeout.saturating_sub(start.elapsed()));
            if !paths.is_empty() || left.is_zero() {
                return paths;
            }
            self.inbox.sleep(self.watcher.quiet, left);
        }
    }

    /// Takes the error, if the system refused to watch a path again after it was replaced.
    pub fn take_error(&mut self) -> Option<Error> {
        self.error.take()
    }

    /// Sets the watches that `name` needs as the disk now is, then gives up its former ones.
    fn arm(&mut self, name: &Path) -> Result<(), Error> {
        let Some(target) = self.targets.get_mut(name) else { return Ok(()) };
        let (absolute, places) = (target.absolute.clone(), places(&target.absolute));
        let former = mem::replace(target, Target { absolute, places, ..Target::default() });

        let mut folders = self.watcher.folders.lock();
        let mut routes = self.watcher.routes.lock();
        target.places.iter().for_each(|place| routes.add(place, &self.inbox, name));
        mem::take(&mut routes.moved).iter().for_each(|path| folders.distrust(path));
        drop(routes);
        let outcome = target.places.iter().try_for_each(|at| folders.cover(at, &mut target.lease));
        drop(folders);
        target.exists = target.absolute.exists();

        self.release(name, former);
        outcome.map_err(|error| refused(name, error))
    }

    fn release(&self, name: &Path, target: Target) {
        for place in &target.places {
            self.watcher.routes.lock().remove(place, &self.inbox, name);
        }
        self.watcher.folders.lock().release(target.lease);
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        for (name, target) in mem::take(&mut self.targets) {
            self.release(&name, target);
        }
    }
}

fn refused(path: &Path, cause: impl Into<Cause>) -> Error {
    Error::Watch { path: path.to_owned(), cause: cause.into() }
}

/// Where the system will report changes to `path`: at its real place, and at each link on the way.
fn places(path: &Path) -> Vec<PathBuf> {
    let links = path.ancestors().filter(|above| above.is_symlink());
    let links = links.filter_map(|link| Some(resolve(link.parent()?).join(link.file_name()?)));
    links.chain([resolve(path)]).collect()
}

/// `path` without links, even if its end is missing or a link leads to nothing.
fn resolve(path: &Path) -> PathBuf {
    const MOST_LINKS: usize = 40;
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        let found = path.ancestors().find(|above| above.symlink_metadata().is_ok());
        let Some(found) = found else { break };
        let rest = path.strip_prefix(found).unwrap_or(&path);
        let join_rest = |start: PathBuf| rest.iter().fold(start, |path, part| path.join(part));
        if let Ok(real) = found.canonicalize() {
            return join_rest(real);
        }
        let Ok(destination) = found.read_link() else { break };
        path = join_rest(found.with_file_name(destination));
    }
    path
}

/// The files at any depth in `folder`, relative to it.
fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = WalkDir::new(folder).min_depth(1).into_iter().flatten();
    let files = entries.filter(|entry| !entry.file_type().is_dir());
    files.filter_map(move |file| Some(file.path().strip_prefix(folder).ok()?.to_owned()))
}
