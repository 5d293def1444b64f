use std::io;
use std::path::Path;

use jogak_reflect::{Converter, Reflect, Registry, Report, Type};
use serde::de::IgnoredAny;

use crate::{Error, ErrorKind, binary, file};

/// A loaded value, and what it took to load it.
#[derive(Debug)]
pub struct Loaded<T> {
    /// The value.
    pub value: T,
    /// The fields that were defaulted, dropped or kept unknown.
    pub report: Report,
    /// What was wrong with the file, if the value comes from the save before it.
    pub fell_back: Option<Error>,
}

impl Loaded<Box<dyn Reflect>> {
    fn downcast<T: Reflect>(self) -> Loaded<T> {
        let value = *self.value.downcast().expect("the type asked for");
        Loaded { value, report: self.report, fell_back: self.fell_back }
    }
}

/// Bounds on one load. Nesting is bound by [`MAX_DEPTH`](jogak_reflect::MAX_DEPTH).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// The longest binary input. 2 GiB by default. Text is bound by this and by 256 MiB.
    pub max_bytes: usize,
    /// The most that a binary input may make the loader allocate, counted before each allocation.
    /// 4 GiB by default, or all that can be addressed.
    pub max_memory: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { max_bytes: 2 << 30, max_memory: usize::try_from(4u64 << 30).unwrap_or(usize::MAX) }
    }
}

impl Limits {
    pub(crate) fn check_size(&self, size: u64) -> Result<(), Error> {
        if size > self.max_bytes as u64 {
            return Err(ErrorKind::TooLarge { limit: "max_bytes", bytes: self.max_bytes }.into());
        }
        Ok(())
    }
}

/// Settings for loading. Load a [`Value`](jogak_reflect::Value) to read any file without its types.
#[derive(Clone, Copy, Default)]
pub struct Loader<'a> {
    /// Where the types of boxed trait objects are looked up; by default [`Registry::global`].
    pub registry: Option<&'a Registry>,
    /// Bounds on size.
    pub limits: Limits,
    /// Drops and reports unknown keys in JSON5, as binary loads do. By default they are errors,
    /// since in a file that people edit they are most likely misspelt.
    pub drop_unknown_keys: bool,
    /// Refuses numbers in JSON5 that lie outside their field's range.
    pub check_ranges: bool,
}

#[allow(clippy::wrong_self_convention, reason = "they mirror the crate's functions")]
impl<'a> Loader<'a> {
    /// Loads from the binary format.
    pub fn from_bytes<T: Reflect>(&self, bytes: &[u8]) -> Result<Loaded<T>, Error> {
        let (value, report) = binary::decode(bytes, self)?;
        Ok(Loaded { value, report, fell_back: None })
    }

    /// Loads a type that is known only at run time from the binary format.
    pub fn from_bytes_as(
        &self,
        ty: &'static Type,
        bytes: &[u8],
    ) -> Result<Loaded<Box<dyn Reflect>>, Error> {
        let (value, report) = binary::decode_boxed(ty, bytes, self)?;
        Ok(Loaded { value, report, fell_back: None })
    }

    /// Loads a binary file. If it is damaged, this loads the save before it and says so in
    /// [`Loaded::fell_back`]. A file that is missing, or that does not fit the type, is an error.
    pub fn load<T: Reflect>(&self, path: impl AsRef<Path>) -> Result<Loaded<T>, Error> {
        let (loaded, fell_back) =
            file::read_or_backup(path.as_ref(), &self.limits, |it| self.from_bytes(&it))?;
        Ok(Loaded { fell_back, ..loaded })
    }

    /// Reads JSON5 text or its bytes.
    pub fn from_json5<T: Reflect>(&self, text: impl AsRef<[u8]>) -> Result<Loaded<T>, Error> {
        self.from_json5_as(T::type_info(), text.as_ref()).map(Loaded::downcast)
    }

    /// Reads a type that is known only at run time from JSON5.
    pub fn from_json5_as(
        &self,
        ty: &'static Type,
        text: &[u8],
    ) -> Result<Loaded<Box<dyn Reflect>>, Error> {
        let mut converter = Converter {
            registry: self.registry,
            drop_unknown_fields: self.drop_unknown_keys,
            check_ranges: self.check_ranges,
            ..Converter::default()
        };
        let value = self.text_reader().parse_seed(text, converter.seed(ty))?;
        Ok(Loaded { value, report: converter.report, fell_back: None })
    }

    /// Loads a JSON5 file. It never falls back, so a mistake in an edit is always seen.
    pub fn load_json5<T: Reflect>(&self, path: impl AsRef<Path>) -> Result<Loaded<T>, Error> {
        let text = self.text_reader().read_bytes(path.as_ref()).map_err(Error::from);
        text.and_then(|text| self.from_json5(text)).map_err(|error| error.in_file(path.as_ref()))
    }

    /// Checks everything about a binary input that can be checked without its types, and builds
    /// no values.
    pub fn check(&self, bytes: &[u8]) -> Result<(), Error> {
        binary::check(bytes, &self.limits)
    }

    /// Checks the syntax of JSON5 text, and builds no values.
    pub fn check_json5(&self, text: impl AsRef<[u8]>) -> Result<(), Error> {
        Ok(self.text_reader().parse::<IgnoredAny>(text.as_ref()).map(drop)?)
    }

    /// Writes a binary input as strict JSON, without its types. Lists and structs are read as they
    /// are written, so a large file takes little memory.
    pub fn write_json(&self, bytes: &[u8], out: impl io::Write) -> Result<(), Error> {
        binary::write_json(bytes, &self.limits, out)
    }

    /// The bytes of a file, within [`Limits::max_bytes`].
    pub fn read_bytes(&self, path: impl AsRef<Path>) -> Result<Vec<u8>, Error> {
        file::read(path.as_ref(), &self.limits).map_err(|error| error.in_file(path.as_ref()))
    }

    pub(crate) fn registry(&self) -> &'a Registry {
        self.registry.unwrap_or_else(|| Registry::global())
    }

    fn text_reader(&self) -> jogak_text::Reader {
        let reader = jogak_text::Reader::default();
        let max_bytes = reader.max_bytes.min(self.limits.max_bytes);
        // The converter knows former names and kept fields, so it judges the keys.
        jogak_text::Reader { max_bytes, ignore_unknown_fields: true, wide_integers: true, ..reader }
    }
}
