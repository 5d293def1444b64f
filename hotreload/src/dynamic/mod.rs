//! Libraries that are built, watched and loaded while the host runs.

#[allow(unsafe_code)]
mod allocator;
mod cargo;
mod copies;
#[allow(unsafe_code)]
mod entry;
mod sources;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use jogak_watch::{Watch, Watcher};

pub use allocator::HostAllocator;
pub use cargo::Cargo;
pub(crate) use copies::Copies;
pub use entry::Entry;

use crate::hot::Host;
use crate::library::Library;
use crate::runtime::lock;
use crate::{Error, Hot, Interface};
use copies::Stamp;
use sources::Sources;

/// How long files must rest. A save takes less, and a build that starts too early is made again.
const QUIET: Duration = Duration::from_millis(10);
/// How soon the thread notices that its host is gone.
const WAKE: Duration = Duration::from_millis(200);

/// Where new builds come from.
trait Supply: Send + 'static {
    /// Whether there is something new, within [`WAKE`].
    fn wait(&mut self) -> Result<bool, Error>;
    /// The file of the newest build.
    fn build(&mut self) -> Result<PathBuf, Error>;
}

struct WatchedFile(PathBuf, Watch);

impl Supply for WatchedFile {
    fn wait(&mut self) -> Result<bool, Error> {
        // A build removes the library before it writes the next.
        let changed = !self.1.wait(WAKE).is_empty() && self.0.exists();
        self.1.take_error().map_or(Ok(changed), |error| Err(error.into()))
    }

    fn build(&mut self) -> Result<PathBuf, Error> {
        Ok(self.0.clone())
    }
}

impl<I: Interface + ?Sized> Hot<I> {
    /// Builds a package of the host's workspace and runs it. From then on a thread builds it again
    /// whenever its sources change. [`cargo!`](crate::cargo) makes the argument.
    pub fn from_cargo(cargo: Cargo) -> Result<Self, Error> {
        Self::supplied(Box::new(Sources::new(cargo, watch()?)?))
    }

    /// Runs a library that was built elsewhere. From then on a thread loads it again whenever the
    /// file changes. Loading a library runs its code, so it must be one that you trust.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = std::path::absolute(&path).map_err(io(path.as_ref()))?;
        let mut watch = watch()?;
        watch.add(&path)?;
        Self::supplied(Box::new(WatchedFile(path, watch)))
    }

    /// Checks and loads a library now, for the next [`reload`](Self::reload) to swap in.
    pub fn offer(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.host.offer(path.as_ref())
    }

    fn supplied(mut supply: Box<dyn Supply>) -> Result<Self, Error> {
        let (host, path) = (Host::new::<I>(), supply.build()?);
        let (loaded, library) = (Stamp::of(&path)?, host.load(&path)?);
        let hot = Self::start(host, library)?;
        hot.host.follow(supply, loaded)?;
        Ok(hot)
    }
}

impl Host {
    fn load(&self, path: &Path) -> Result<Library, Error> {
        let copy = lock(&self.copies).make(path)?;
        let exports = entry::open(&copy, path)?;
        let (runtime, path) = (exports.runtime, path.to_owned());
        let joined = runtime.guard(|| Library::join(exports, &self.interface))?;
        joined.map_err(|reason| Error::Mismatch { path, reason })
    }

    fn offer(&self, path: &Path) -> Result<(), Error> {
        let found = Instant::now();
        let library = self.load(path)?;
        let mut news = lock(&self.news);
        (news.library, news.error) = (Some((library, found)), None);
        Ok(())
    }

    /// Starts the thread, which ends with the host.
    fn follow(
        self: &Arc<Self>,
        mut supply: Box<dyn Supply>,
        mut loaded: Stamp,
    ) -> Result<(), Error> {
        let host = Arc::downgrade(self);
        let work = move || -> Option<()> {
            loop {
                let changed = supply.wait();
                lock(&host.upgrade()?.news).building = matches!(changed, Ok(true));
                let built = match changed {
                    Ok(false) => continue,
                    changed => changed.and_then(|_| supply.build()),
                };
                let host = host.upgrade()?;
                let offered = built.and_then(|path| {
                    let stamp = Stamp::of(&path)?;
                    if stamp != loaded {
                        host.offer(&path)?;
                        loaded = stamp;
                    }
                    Ok(())
                });
                let mut news = lock(&host.news);
                (news.building, news.error) = (false, offered.err());
            }
        };
        let thread = thread::Builder::new().name("hot reload".into());
        thread.spawn(work).map(drop).map_err(io(Path::new("a thread")))
    }
}

fn watch() -> Result<Watch, Error> {
    Ok(Watcher::new()?.with_quiet(QUIET).empty())
}

fn io(path: &Path) -> impl FnOnce(std::io::Error) -> Error {
    move |cause| Error::Io { path: path.to_owned(), cause }
}
