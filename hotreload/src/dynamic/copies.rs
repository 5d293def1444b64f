//! Libraries are loaded from copies. The original stays free to be rebuilt, which Windows would
//! forbid, and nobody changes the copy between its check and its use.

use std::env::consts::DLL_SUFFIX;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use object::{Object, ObjectSection, ObjectSegment, ReadCache};

use super::entry::SYMBOL;
use crate::Error;

const PREFIX: &str = ".jogak-hot-";
/// A file that is locked while its folder is in use.
const LOCK: &str = "in-use";

#[derive(Default)]
pub(crate) struct Copies {
    folder: Option<(PathBuf, File)>,
    count: u64,
}

/// The length and time of a file, which tell its versions apart.
#[derive(PartialEq)]
pub(super) struct Stamp(u64, SystemTime);

impl Stamp {
    pub(super) fn of(path: &Path) -> Result<Self, Error> {
        fs::metadata(path)
            .and_then(|it| Ok(Self(it.len(), it.modified()?)))
            .map_err(super::io(path))
    }
}

impl Copies {
    /// Copies a library under a new name, and checks that the copy is whole.
    pub(super) fn make(&mut self, path: &Path) -> Result<PathBuf, Error> {
        let damaged = |reason: String| Error::Damaged { path: path.to_owned(), reason };
        let before = Stamp::of(path)?;
        if !path.is_file() {
            return Err(damaged("it is not a file".into()));
        }
        let copy = self.next_name(path).map_err(super::io(path))?;
        let checked = fs::copy(path, &copy).map_err(super::io(path)).and_then(|_| {
            if Stamp::of(path)? != before {
                return Err(damaged("it is still being written".into()));
            }
            check(File::open(&copy).map_err(super::io(&copy))?).map_err(damaged)
        });
        checked.inspect_err(|_| _ = fs::remove_file(&copy)).map(|()| copy)
    }

    fn next_name(&mut self, library: &Path) -> io::Result<PathBuf> {
        let library = std::path::absolute(library)?;
        let (folder, _) = match &mut self.folder {
            Some(folder) => folder,
            // Beside the library is best: the temporary folder may be memory, or forbid code.
            none => none.insert(
                claim(library.parent().unwrap_or(&library))
                    .or_else(|_| claim(&std::env::temp_dir()))?,
            ),
        };
        self.count += 1;
        // Windows would add the suffix to a name without one, and not find the file.
        let name = library.file_stem().unwrap_or_default();
        Ok(folder.join(format!("{}-{}{DLL_SUFFIX}", self.count, name.display())))
    }

    /// Removes the copies. Windows keeps loaded ones, which the next host sweeps away.
    pub(crate) fn remove(&mut self) {
        if let Some((folder, _lock)) = self.folder.take() {
            _ = fs::remove_dir_all(folder);
        }
    }
}

impl Drop for Copies {
    fn drop(&mut self) {
        self.remove();
    }
}

/// Makes a folder of our own in `parent`, and sweeps away those of hosts that have ended.
fn claim(parent: &Path) -> io::Result<(PathBuf, File)> {
    for entry in fs::read_dir(parent)?.flatten() {
        if entry.file_name().to_string_lossy().starts_with(PREFIX) && is_abandoned(&entry) {
            _ = fs::remove_dir_all(entry.path());
        }
    }
    let folder = parent.join(format!("{PREFIX}{}", jogak_reflect::Guid::random()));
    fs::create_dir(&folder)?;
    let lock = File::create(folder.join(LOCK))?;
    // Where files cannot be locked, no folder is ever found abandoned either.
    _ = lock.try_lock();
    Ok((folder, lock))
}

fn is_abandoned(folder: &fs::DirEntry) -> bool {
    // A young folder may not have its lock yet.
    let is_old = |time: SystemTime| time.elapsed().is_ok_and(|age| age > Duration::from_secs(10));
    folder.metadata().and_then(|it| it.modified()).is_ok_and(is_old)
        && match File::open(folder.path().join(LOCK)) {
            Ok(lock) => lock.try_lock().is_ok(),
            Err(error) => error.kind() == io::ErrorKind::NotFound,
        }
}

/// The system's loader maps what the headers promise, and dies of a bus error if it is not there.
fn check(file: File) -> Result<(), String> {
    let length = file.metadata().map_err(|error| error.to_string())?.len();
    let unreadable = |error| format!("it is cut short, or is no library for this system ({error})");
    let cache = ReadCache::new(file);
    let library = object::File::parse(&cache).map_err(unreadable)?;
    let segments = library.segments().map(|segment| segment.file_range());
    let sections = library.sections().filter_map(|section| section.file_range());
    // Windows maps the padding of each section too.
    #[cfg(windows)]
    let sections = sections.chain(match &library {
        object::File::Pe64(it) => Some((0, it.section_table().max_section_file_offset())),
        _ => None,
    });
    let mut parts = segments.chain(sections);
    if parts.any(|(start, size)| start.saturating_add(size) > length) {
        return Err("it is cut short".into());
    }
    let is_entry = |name: &[u8]| name.ends_with(SYMBOL.as_bytes());
    let mut exports = library.exports().map_err(unreadable)?.flatten();
    if !exports.any(|export| export.name().into_name().is_some_and(is_entry)) {
        return Err("it is half written, or lacks `jogak_hotreload::export!`".into());
    }
    Ok(())
}
