//! A cache of cooked assets, read in place through rkyv.
//!
//! rkyv's layout cannot evolve, so it holds only what can be made again. An entry is cooked anew
//! whenever its source, its type or the cooker's version changes, or its file is damaged.
//!
//! ```
//! use jogak_serialize::{Error, cooked::Cache, jogak_reflect::Reflect};
//!
//! #[derive(Reflect, rkyv::Archive, rkyv::Serialize)]
//! struct Heights { samples: Vec<u16> }
//!
//! let folder = tempfile::tempdir()?;
//! let cache = Cache { folder: folder.path().into(), version: 1 };
//! let source = b"hills";
//! let cook = || Ok::<_, Error>(Heights { samples: source.map(u16::from).into() });
//! assert!(!cache.get_or_cook("terrain/hills", source, cook)?.was_cached());
//! let heights = cache.get_or_cook("terrain/hills", source, cook)?;
//! assert!(heights.was_cached() && heights.samples[0] == 104);
//! # Ok::<(), Error>(())
//! ```

use std::fs::File;
use std::io;
use std::marker::PhantomData;
use std::ops::Deref;
use std::path::{Path, PathBuf};

use jogak_reflect::Reflect;
pub use rkyv;
use rkyv::api::high::{HighSerializer, HighValidator};
use rkyv::bytecheck::CheckBytes;
use rkyv::rancor;
use rkyv::ser::allocator::ArenaHandle;
use rkyv::util::AlignedVec;
use twox_hash::XxHash3_128;

use crate::Error;

/// The hash of the source (16 bytes), the type's layout hash (8) and the cooker's version (4).
const KEY_LEN: usize = 28;
/// The key and a checksum. A multiple of the archive's alignment.
const HEADER_LEN: usize = 32;

/// A folder of cooked assets, which may be deleted at any time.
#[derive(Clone, Debug)]
pub struct Cache {
    /// It is made when first needed.
    pub folder: PathBuf,
    /// Raise it when the cooking code changes its results.
    pub version: u32,
}

/// A validated archive, which dereferences to rkyv's view of a `T`.
pub struct Cooked<T> {
    file: AlignedVec,
    origin: Origin,
    archived: PhantomData<fn() -> T>,
}

enum Origin {
    Cache,
    Cooker { stored: io::Result<()> },
}

impl Cache {
    /// The entry called `name`, which is cooked and stored unless the cache has it for this source.
    pub fn get_or_cook<T, E>(
        &self,
        name: &str,
        source: &[u8],
        cook: impl FnOnce() -> Result<T, E>,
    ) -> Result<Cooked<T>, E>
    where
        T: Reflect
            + for<'a> rkyv::Serialize<HighSerializer<AlignedVec, ArenaHandle<'a>, rancor::Error>>,
        T::Archived: for<'a> CheckBytes<HighValidator<'a, rancor::Error>>,
        E: From<Error>,
    {
        let ty = T::type_info();
        let source_hash = XxHash3_128::oneshot(source).to_le_bytes();
        let key = [&source_hash[..], &ty.layout_hash().to_le_bytes(), &self.version.to_le_bytes()]
            .concat();
        // Hashed, so that no name can reach outside the folder.
        let entry = XxHash3_128::oneshot(format!("{ty}\0{name}").as_bytes());
        let path = self.folder.join(format!("{entry:032x}.cooked"));
        let validate =
            |file: &[u8]| rkyv::access::<T::Archived, rancor::Error>(&file[HEADER_LEN..]).map(drop);

        if let Some(file) = read_entry(&path, &key).filter(|file| validate(file).is_ok()) {
            return Ok(Cooked { file, origin: Origin::Cache, archived: PhantomData });
        }
        let refused = |error| Error::from(jogak_reflect::Error::refused(error));
        let archive = rkyv::to_bytes::<rancor::Error>(&cook()?).map_err(refused)?;
        let mut file = AlignedVec::with_capacity(HEADER_LEN + archive.len());
        for part in [&key[..], &crc32fast::hash(&archive).to_le_bytes(), &archive] {
            file.extend_from_slice(part);
        }
        validate(&file).map_err(refused)?;
        let stored = crate::file::replace_cached(&path, &file);
        Ok(Cooked { file, origin: Origin::Cooker { stored }, archived: PhantomData })
    }
}

fn read_entry(path: &Path, key: &[u8]) -> Option<AlignedVec> {
    let mut source = File::open(path).ok()?;
    let size = usize::try_from(source.metadata().ok()?.len()).ok()?;
    let mut file = AlignedVec::with_capacity(Some(size).filter(|&it| it <= u32::MAX as usize)?);
    file.resize(size, 0);
    io::Read::read_exact(&mut source, &mut file).ok()?;
    let (header, archive) = file.split_at_checked(HEADER_LEN)?;
    let is_intact =
        header[..KEY_LEN] == *key && header[KEY_LEN..] == crc32fast::hash(archive).to_le_bytes();
    is_intact.then_some(file)
}

impl<T> Cooked<T> {
    /// Whether it was read from the cache, and not cooked just now.
    pub fn was_cached(&self) -> bool {
        matches!(self.origin, Origin::Cache)
    }

    /// Why it could not be stored, as in a read-only install. The next call will cook it again.
    pub fn store_error(&self) -> Option<&io::Error> {
        if let Origin::Cooker { stored: Err(error) } = &self.origin { Some(error) } else { None }
    }
}

impl<T: rkyv::Archive> Deref for Cooked<T> {
    type Target = T::Archived;

    #[allow(unsafe_code)]
    fn deref(&self) -> &T::Archived {
        // SAFETY: these bytes were validated as this type, and have not changed or moved since.
        unsafe { rkyv::access_unchecked(&self.file[HEADER_LEN..]) }
    }
}
