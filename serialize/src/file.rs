//! Files that are whole whenever the program or the machine stops.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use crate::{Error, ErrorKind, Guid, Limits};

/// A temporary file of this age belongs to no save that is still running.
const ABANDONED_AFTER: Duration = Duration::from_secs(600);

/// Where the save before the present one is kept: the same name with `.bak` added.
pub fn backup_path(path: impl AsRef<Path>) -> PathBuf {
    path.as_ref().with_added_extension("bak")
}

/// Replaces a file atomically and durably, and keeps what it held at [`backup_path`].
///
/// The bytes go to a temporary file in one write, are flushed to the disk and are renamed into
/// place, so the path always holds a whole save. Permissions are kept, a symbolic link is
/// followed, and missing folders are made.
pub fn write_file(path: impl AsRef<Path>, bytes: &[u8]) -> Result<(), Error> {
    let path = path.as_ref();
    replace(path, bytes).map_err(|error| Error::from(error).in_file(path))
}

/// Replaces a file that has a checksum and can be made again, so that nothing need wait for the disk.
#[cfg(feature = "rkyv")]
pub(crate) fn replace_cached(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let new = Temporary::beside(path)?;
    fs::write(&new.0, bytes)?;
    // ext4 flushes a file that is renamed over another.
    let _ = fs::remove_file(path);
    fs::rename(&new.0, path)
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let backup = std::path::absolute(backup_path(path))?;
    let (path, previous) = match fs::canonicalize(path) {
        Ok(real) => (real, Some(fs::metadata(path)?)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => (std::path::absolute(path)?, None),
        Err(error) => return Err(error),
    };
    if previous.as_ref().is_some_and(|previous| !previous.is_file()) {
        return Err(io::Error::other("something other than a file is there"));
    }
    if previous.as_ref().is_some_and(|previous| previous.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
    }

    let new = Temporary::beside(&path)?;
    let mut file = File::create_new(&new.0)?;
    if let Some(previous) = &previous {
        file.set_permissions(previous.permissions())?;
    }
    file.write_all(bytes)?;
    file.sync_all()?;
    drop(file);

    if previous.is_some() && !(backup.exists() && is_damaged(&path, bytes)) {
        // A link, unlike a rename, leaves the path occupied throughout. FAT has no links.
        let old = Temporary::beside(&backup)?;
        if fs::hard_link(&path, &old.0).is_err() {
            fs::copy(&path, &old.0)?;
            File::options().write(true).open(&old.0)?.sync_all()?;
        }
        fs::rename(&old.0, &backup)?;
    }
    fs::rename(&new.0, &path)?;
    // The rename is durable only once the folder is. Windows cannot open a folder as a file.
    if cfg!(unix) { File::open(folder_of(&path)?)?.sync_all() } else { Ok(()) }
}

/// Whether a binary save is about to replace a ruined one, which must not push out the backup.
fn is_damaged(path: &Path, new: &[u8]) -> bool {
    let limits = Limits::default();
    let check = || crate::binary::check_frame(&read(path, &limits)?, &limits);
    crate::is_binary(new) && check().is_err_and(|error| error.is_damage())
}

/// A name that no other save uses. Whatever is still there when this is dropped is removed.
///
/// The name says when it was made, since a link has the age of the file that it links to.
struct Temporary(PathBuf);

impl Temporary {
    const PREFIX: &str = ".jogak-tmp-";

    /// Makes the folder too.
    fn beside(path: &Path) -> io::Result<Self> {
        let (folder, random) = (folder_of(path)?, Guid::random().to_string());
        fs::create_dir_all(folder)?;
        remove_abandoned(folder);
        Ok(Self(folder.join(format!("{}{}-{random:.13}", Self::PREFIX, seconds_now()))))
    }

    fn is_abandoned(name: &OsStr) -> bool {
        let made = || name.to_str()?.strip_prefix(Self::PREFIX)?.split_once('-')?.0.parse().ok();
        made().is_some_and(|made| seconds_now().saturating_sub(made) > ABANDONED_AFTER.as_secs())
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
    }
}

fn folder_of(path: &Path) -> io::Result<&Path> {
    path.parent().ok_or(io::ErrorKind::InvalidFilename.into())
}

fn seconds_now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
}

/// Clears away what killed saves left behind. Failing to is no reason not to save.
///
/// A folder is listed only now and then, or saving each of its files would take quadratic time.
fn remove_abandoned(folder: &Path) {
    static LISTED: Mutex<BTreeMap<PathBuf, Instant>> = Mutex::new(BTreeMap::new());
    const MOST_FOLDERS: usize = 1024;
    let mut listed = LISTED.lock().unwrap_or_else(PoisonError::into_inner);
    if listed.get(folder).is_some_and(|last| last.elapsed() < ABANDONED_AFTER) {
        return;
    }
    if listed.len() == MOST_FOLDERS {
        listed.clear();
    }
    listed.insert(folder.into(), Instant::now());
    drop(listed);
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if Temporary::is_abandoned(&entry.file_name()) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

pub(crate) fn read(path: &Path, limits: &Limits) -> Result<Vec<u8>, Error> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    limits.check_size(size)?;
    // A pipe reports no size, so the read is bounded as well.
    let mut bytes = Vec::new();
    crate::binary::reserve(&mut bytes, size as usize);
    file.take((limits.max_bytes as u64).saturating_add(1)).read_to_end(&mut bytes)?;
    limits.check_size(bytes.len() as u64).map(|()| bytes)
}

/// Parses a file, or its backup if the file is damaged, in which case the damage is returned too.
pub(crate) fn read_or_backup<T>(
    path: &Path,
    limits: &Limits,
    parse: impl Fn(Vec<u8>) -> Result<T, Error>,
) -> Result<(T, Option<Error>), Error> {
    let attempt = |path: &Path| read(path, limits).and_then(&parse).map_err(|it| it.in_file(path));
    match attempt(path) {
        Ok(value) => Ok((value, None)),
        Err(error) if error.is_damage() || matches!(error.kind(), ErrorKind::Text(_)) => {
            match attempt(&backup_path(path)) {
                Ok(value) => Ok((value, Some(error))),
                Err(_) => Err(error),
            }
        }
        Err(error) => Err(error),
    }
}
