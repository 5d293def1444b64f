use std::fmt;
use std::path::{Path, PathBuf};

use crate::{Cause, Error, Watch, Watcher};

type Loader<T> = Box<dyn FnMut(&Path) -> Result<T, Cause> + Send + Sync>;

/// The last good value of a file. [`Watcher::load`] makes one.
pub struct Watched<T> {
    path: PathBuf,
    watch: Watch,
    loader: Loader<T>,
    value: T,
    error: Option<Error>,
}

impl<T> Watched<T> {
    pub(crate) fn new<E: Into<Cause>>(
        watcher: &Watcher,
        path: &Path,
        fallback: Option<T>,
        mut loader: impl FnMut(&Path) -> Result<T, E> + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        let watch = watcher.watch([path])?;
        let mut loader: Loader<T> = Box::new(move |path| loader(path).map_err(Into::into));
        let (value, error) = match (load(&mut loader, path), fallback) {
            (Ok(value), _) => (value, None),
            (Err(error), Some(fallback)) => (fallback, Some(error)),
            (Err(error), None) => return Err(error),
        };
        Ok(Self { path: path.to_owned(), watch, loader, value, error })
    }

    /// Loads the file again if it has changed, and returns the outcome. After a failure,
    /// [`get`](Self::get) still gives the last good value.
    pub fn poll(&mut self) -> Option<Result<&T, &Error>> {
        if !self.watch.poll().is_empty() {
            self.error = load(&mut self.loader, &self.path).map(|value| self.value = value).err();
        } else {
            self.error = Some(self.watch.take_error()?);
        }
        Some(self.error.as_ref().map_or(Ok(&self.value), Err))
    }

    /// The last value that loaded.
    pub fn get(&self) -> &T {
        &self.value
    }

    /// Why the value is out of date, until the file loads again.
    pub fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }

    /// The file, as it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Reloads also when `path` changes: a shader's includes, say.
    pub fn depend_on(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.watch.add(path)
    }
}

fn load<T>(loader: &mut Loader<T>, path: &Path) -> Result<T, Error> {
    loader(path).map_err(|cause| Error::Load { path: path.to_owned(), cause })
}

impl<T: fmt::Debug> fmt::Debug for Watched<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut out = f.debug_struct("Watched");
        out.field("path", &self.path).field("value", &self.value).field("error", &self.error);
        out.finish_non_exhaustive()
    }
}
