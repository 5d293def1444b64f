//! Unreal's tagged properties. Each states its size, so those that a map does not need are passed over.

use super::cursor::Cursor;
use super::{Error, Result};

/// The engine's format version in saves that state none.
pub(super) const FIRST_ENGINE: u32 = 1000;
/// From this engine version on, a byte precedes an object's properties.
const CONTROL_BYTE: u32 = 1011;
/// From this one on, a tag holds its type as a tree of names.
const TYPE_TREES: u32 = 1012;

/// A list of properties.
pub(super) struct Properties<'a> {
    pub(super) rest: Cursor<'a>,
    pub(super) engine: u32,
}

impl<'a> Properties<'a> {
    /// The list in an actor's data.
    pub(super) fn of_actor(mut rest: Cursor<'a>, engine: u32) -> Result<Self> {
        rest.reference()?; // Its owner.
        rest.skip_references()?; // Its components.
        if engine >= CONTROL_BYTE && rest.u8()? != 0 {
            return Err(Error::Damaged("an object has an unknown extension"));
        }
        Ok(Self { rest, engine })
    }

    /// The lists in an array of structs, one after the other, and how many there are.
    pub(super) fn of_array(mut rest: Cursor<'a>, engine: u32) -> Result<(Self, u32)> {
        let count = rest.u32()?;
        if engine < TYPE_TREES {
            // One more tag wraps the elements.
            rest = Self { rest, engine }.next()?.map_or(rest, |(_, elements)| elements);
        }
        Ok((Self { rest, engine }, count))
    }

    /// The next name and value, or `None` at the end of the list.
    pub(super) fn next(&mut self) -> Result<Option<(&'a [u8], Cursor<'a>)>> {
        let name = self.rest.text()?;
        if name == b"None" {
            return Ok(None);
        }
        let size = if self.engine >= TYPE_TREES { self.tag()? } else { self.old_tag()? };
        Ok(Some((name, self.rest.take(size.into())?)))
    }

    /// Reads a tag after its name, and returns the value's size.
    fn tag(&mut self) -> Result<u32> {
        let (rest, mut names) = (&mut self.rest, 1u64);
        while names > 0 {
            rest.text()?;
            names = names - 1 + u64::from(rest.u32()?);
        }
        let (size, flags) = (rest.u32()?, rest.u8()?);
        if flags & 4 != 0 {
            return Err(Error::Damaged("a property has an unknown extension"));
        }
        let (index, guid) = (flags & 1 != 0, flags & 2 != 0);
        rest.take(4 * u64::from(index) + 16 * u64::from(guid))?;
        Ok(size)
    }

    fn old_tag(&mut self) -> Result<u32> {
        let rest = &mut self.rest;
        let (kind, size, _index) = (rest.text()?, rest.u32()?, rest.u32()?);
        let (names, bytes) = match kind {
            b"StructProperty" => (1, 16),
            b"BoolProperty" => (0, 1),
            b"ByteProperty" | b"EnumProperty" | b"ArrayProperty" | b"SetProperty" => (1, 0),
            b"MapProperty" => (2, 0),
            _ => (0, 0),
        };
        (0..names).try_for_each(|_| rest.text().map(drop))?;
        rest.take(bytes)?;
        if rest.u8()? != 0 {
            rest.take(16)?;
        }
        Ok(size)
    }
}
