#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod folders;
mod routes;
mod value;
mod watch;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use folders::Folders;
use routes::Routes;
pub use value::Watched;
pub use watch::Watch;

/// Any error of a loader.
pub type Cause = Box<dyn std::error::Error + Send + Sync>;

/// Why a file is not watched, or not loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The system gave no watcher.
    #[error("cannot watch files: {0}")]
    Start(Cause),
    /// The system refused a watch; on Linux, usually for `fs.inotify.max_user_watches`.
    #[error("cannot watch {}: {cause}", path.display())]
    Watch {
        /// As the caller spelled it.
        path: PathBuf,
        /// The system's reason.
        cause: Cause,
    },
    /// A loader failed.
    #[error("{}", naming(path, cause))]
    Load {
        /// As the caller spelled it.
        path: PathBuf,
        /// What the loader returned.
        cause: Cause,
    },
}

/// The message of `cause`, which names `path` once.
fn naming(path: &Path, cause: &Cause) -> String {
    let (path, cause) = (path.display().to_string(), cause.to_string());
    if cause.contains(&path) { cause } else { format!("{path}: {cause}") }
}

/// The thread that listens to the system. Clones share it, and it ends with the last clone, [`Watch`]
/// and [`Watched`].
#[derive(Clone)]
pub struct Watcher {
    // The listening thread locks `routes`, and `folders` waits for that thread: never call
    // `folders` with `routes` locked.
    routes: Arc<Mutex<Routes>>,
    folders: Arc<Mutex<Folders>>,
    quiet: Duration,
}

impl Watcher {
    /// Starts the thread.
    pub fn new() -> Result<Self, Error> {
        let routes = Arc::<Mutex<Routes>>::default();
        let listener = Arc::clone(&routes);
        let folders = Folders::new(move |event| listener.lock().deliver(event))
            .map_err(|error| Error::Start(error.into()))?;
        let folders = Arc::new(Mutex::new(folders));
        Ok(Self { routes, folders, quiet: Duration::from_millis(50) })
    }

    /// A handle on the same thread, whose watches report after `quiet` without a change.
    #[must_use]
    pub fn with_quiet(&self, quiet: Duration) -> Self {
        Self { quiet, ..self.clone() }
    }

    /// A watch on nothing, to [`add`](Watch::add) to.
    pub fn empty(&self) -> Watch {
        Watch::new(self.clone())
    }

    /// Watches files, and folders with all that is in them. None has to exist.
    pub fn watch(&self, paths: impl IntoIterator<Item: AsRef<Path>>) -> Result<Watch, Error> {
        let mut watch = self.empty();
        paths.into_iter().try_for_each(|path| watch.add(path))?;
        Ok(watch)
    }

    /// Loads `path` now, which must succeed, and again whenever it changes.
    pub fn load<T, E: Into<Cause>>(
        &self,
        path: impl AsRef<Path>,
        loader: impl FnMut(&Path) -> Result<T, E> + Send + Sync + 'static,
    ) -> Result<Watched<T>, Error> {
        Watched::new(self, path.as_ref(), None, loader)
    }

    /// Like [`load`](Self::load), but holds `fallback` while the file has never loaded.
    /// [`Watched::error`] says why it has not.
    pub fn load_or<T, E: Into<Cause>>(
        &self,
        path: impl AsRef<Path>,
        fallback: T,
        loader: impl FnMut(&Path) -> Result<T, E> + Send + Sync + 'static,
    ) -> Result<Watched<T>, Error> {
        Watched::new(self, path.as_ref(), Some(fallback), loader)
    }
}

impl std::fmt::Debug for Watcher {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Watcher").field("quiet", &self.quiet).finish_non_exhaustive()
    }
}
