//! Unreal's little-endian primitives, borrowed from a slice.

use glam::{DVec3, Vec3};

use super::{Error, Result};

const OVERRUN: Error = Error::Damaged("a record runs past its end");

/// The bytes that are left.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a>(pub(super) &'a [u8]);

/// A negative length counts UTF-16 units.
pub(super) fn text_bytes(length: u32) -> u64 {
    let length = length as i32;
    u64::from(length.unsigned_abs()) * if length < 0 { 2 } else { 1 }
}

impl<'a> Cursor<'a> {
    /// The next `count` bytes.
    pub(super) fn take(&mut self, count: u64) -> Result<Self> {
        self.0.split_off(..usize::try_from(count).or(Err(OVERRUN))?).map(Self).ok_or(OVERRUN)
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (bytes, rest) = self.0.split_first_chunk().ok_or(OVERRUN)?;
        self.0 = rest;
        Ok(*bytes)
    }

    pub(super) fn u8(&mut self) -> Result<u8> {
        self.array().map(u8::from_le_bytes)
    }

    pub(super) fn u32(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub(super) fn u64(&mut self) -> Result<u64> {
        self.array().map(u64::from_le_bytes)
    }

    pub(super) fn flag(&mut self) -> Result<bool> {
        Ok(self.u32()? != 0)
    }

    pub(super) fn f32(&mut self) -> Result<f32> {
        self.array().map(f32::from_le_bytes)
    }

    pub(super) fn f64(&mut self) -> Result<f64> {
        self.array().map(f64::from_le_bytes)
    }

    pub(super) fn vector(&mut self) -> Result<Vec3> {
        Ok(DVec3::new(self.f64()?, self.f64()?, self.f64()?).as_vec3())
    }

    /// Bytes that follow their 32-bit length.
    pub(super) fn block(&mut self) -> Result<Self> {
        let length = self.u32()?;
        self.take(length.into())
    }

    /// Bytes that follow their 64-bit length.
    pub(super) fn long_block(&mut self) -> Result<Self> {
        let length = self.u64()?;
        self.take(length)
    }

    /// A string's bytes, without the terminator's last. It is UTF-16 if any character needs that.
    pub(super) fn text(&mut self) -> Result<&'a [u8]> {
        let length = text_bytes(self.u32()?);
        Ok(self.take(length)?.0.split_last().map_or(&[], |(_, text)| text))
    }

    /// The path of a reference to an object, without its level.
    pub(super) fn reference(&mut self) -> Result<&'a [u8]> {
        self.text()?;
        self.text()
    }

    pub(super) fn skip_references(&mut self) -> Result<()> {
        (0..self.u32()?).try_for_each(|_| self.reference().map(drop))
    }
}
