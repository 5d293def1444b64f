//! Reading bytes that cannot be trusted.

use jogak_reflect::{AssetPath, Guid, ObjectId, Scalar, Value};

use super::Sections;
use crate::{Error, ErrorKind, Limits};

pub(super) struct Input<'a> {
    rest: &'a [u8],
    paths: Vec<AssetPath>,
    pub(super) memory_left: usize,
    max_memory: usize,
}

impl<'a> Input<'a> {
    pub(super) fn new(bytes: &'a [u8], limits: &Limits) -> Self {
        // No allocation may pass `isize::MAX`, whatever the limit.
        let memory_left = limits.max_memory.min(isize::MAX as usize / 2);
        Self { rest: bytes, paths: Vec::new(), memory_left, max_memory: limits.max_memory }
    }

    pub(super) fn of_data(sections: &Sections<'a>, limits: &Limits) -> Result<Self, Error> {
        let mut input = Self::new(sections.paths, limits);
        while !input.rest.is_empty() {
            let path = input.text()?;
            input.charge(1, path.len() + 2 * size_of::<AssetPath>())?;
            input.paths.push(path.into());
        }
        Ok(Self { rest: sections.data, ..input })
    }

    pub(super) fn finish(&self) -> Result<(), Error> {
        if self.rest.is_empty() { Ok(()) } else { Err(Error::malformed("bytes are left over")) }
    }

    /// Counts an allocation that is about to be made.
    #[inline]
    pub(super) fn charge(&mut self, count: usize, size: usize) -> Result<(), Error> {
        let too_large = || ErrorKind::TooLarge { limit: "max_memory", bytes: self.max_memory };
        self.memory_left =
            self.memory_left.checked_sub(count.saturating_mul(size)).ok_or_else(too_large)?;
        Ok(())
    }

    #[cold]
    fn overrun() -> Error {
        Error::malformed("a value runs past the end")
    }

    #[inline]
    pub(super) fn take(&mut self, len: usize) -> Result<&'a [u8], Error> {
        self.rest.split_off(..len).ok_or_else(Self::overrun)
    }

    #[inline]
    pub(super) fn array<const N: usize>(&mut self) -> Result<[u8; N], Error> {
        let (taken, rest) = self.rest.split_first_chunk().ok_or_else(Self::overrun)?;
        self.rest = rest;
        Ok(*taken)
    }

    /// Takes the next byte if it is zero.
    pub(super) fn take_zero(&mut self) -> bool {
        self.rest.strip_prefix(&[0]).map(|rest| self.rest = rest).is_some()
    }

    #[inline]
    pub(super) fn flag(&mut self) -> Result<bool, Error> {
        match self.array()? {
            [byte @ (0 | 1)] => Ok(byte == 1),
            _ => Err(Error::malformed("a flag is neither 0 nor 1")),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn varint(&mut self) -> Result<usize, Error> {
        match self.array()? {
            [small @ ..0x80] => Ok(small.into()),
            [first] => self.long_varint(first),
        }
    }

    /// A varint that takes one byte about as often as two, read with no branch on which.
    #[inline(always)]
    fn index(&mut self) -> Result<usize, Error> {
        match *self.rest {
            [first, second, ..] if first & second < 0x80 => {
                let is_long = usize::from(first >> 7);
                self.rest = &self.rest[1 + is_long..];
                Ok(usize::from(first & 0x7f) + (usize::from(second) << 7) * is_long)
            }
            _ => self.varint(),
        }
    }

    fn long_varint(&mut self, first: u8) -> Result<usize, Error> {
        let mut number = u128::from(first & 0x7f);
        for shift in (7..70).step_by(7) {
            let [byte] = self.array()?;
            number |= u128::from(byte & 0x7f) << shift;
            if let (..0x80, Ok(number)) = (byte, number.try_into()) {
                return Ok(number);
            }
            if byte < 0x80 {
                break;
            }
        }
        Err(Error::malformed("a number is too long"))
    }

    /// The length of a collection whose items each take at least `item_bytes`, which is never 0.
    #[inline]
    pub(super) fn count(&mut self, item_bytes: usize) -> Result<usize, Error> {
        let count = self.varint()?;
        self.expect(count, item_bytes).map(|()| count)
    }

    #[inline]
    pub(super) fn expect(&self, count: usize, item_bytes: usize) -> Result<(), Error> {
        if count.saturating_mul(item_bytes) > self.rest.len() {
            return Err(Error::malformed("a length is greater than the data that is left"));
        }
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn text(&mut self) -> Result<&'a str, Error> {
        let len = self.varint()?;
        super::copy::as_text(self.take(len)?).ok_or_else(|| Error::malformed("text is not UTF-8"))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn string(&mut self) -> Result<String, Error> {
        let text = self.text()?;
        self.charge(1, text.len())?;
        Ok(super::copy::to_string(text))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn path(&mut self) -> Result<&AssetPath, Error> {
        let index = self.index()?;
        self.paths.get(index).ok_or_else(|| Error::malformed("an asset path is not in the table"))
    }

    pub(super) fn object_id(&mut self) -> Result<ObjectId, Error> {
        let mut half = || {
            u32::try_from(self.varint()?).map_err(|_| Error::malformed("a reference is too large"))
        };
        Ok(ObjectId { offset: half()?.wrapping_sub(1), generation: half()? })
    }

    #[inline]
    pub(super) fn scalar(&mut self, scalar: Scalar) -> Result<Value, Error> {
        Ok(match scalar {
            Scalar::Bool => self.flag()?.into(),
            Scalar::U8 => u8::from_le_bytes(self.array()?).into(),
            Scalar::U16 => u16::from_le_bytes(self.array()?).into(),
            Scalar::U32 => u32::from_le_bytes(self.array()?).into(),
            Scalar::U64 => u64::from_le_bytes(self.array()?).into(),
            Scalar::U128 => u128::from_le_bytes(self.array()?).into(),
            Scalar::I8 => i8::from_le_bytes(self.array()?).into(),
            Scalar::I16 => i16::from_le_bytes(self.array()?).into(),
            Scalar::I32 => i32::from_le_bytes(self.array()?).into(),
            Scalar::I64 => i64::from_le_bytes(self.array()?).into(),
            Scalar::I128 => i128::from_le_bytes(self.array()?).into(),
            Scalar::F32 => f32::from_le_bytes(self.array()?).into(),
            Scalar::F64 => f64::from_le_bytes(self.array()?).into(),
            Scalar::Char => char::from_u32(u32::from_le_bytes(self.array()?))
                .ok_or_else(|| Error::malformed("a character is not Unicode"))?
                .into(),
            Scalar::String => self.string()?.into(),
            Scalar::Guid => Guid(self.array()?).into(),
            Scalar::AssetPath => {
                // It is shared now, but a conversion may yet copy it.
                let path = self.path()?.clone();
                self.charge(1, path.len())?;
                path.into()
            }
            Scalar::ObjectId => self.object_id()?.into(),
        })
    }
}
