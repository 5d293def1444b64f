//! The binary format. `docs/save-format.md` is its specification.
//!
//! Each Rust type is compiled once into a flat list of operations on offsets, and a small
//! interpreter runs that list for every value. Structs within structs disappear in the list, and
//! neighbouring numbers merge into one copy.
//!
//! The interpreters call themselves for nested values. An unoptimised build does not inline their
//! steps, whose locals would otherwise take stack at every level.

#[allow(unsafe_code)]
mod copy;
#[allow(unsafe_code)]
mod decode;
mod dynamic;
#[allow(unsafe_code)]
mod encode;
mod input;
mod paths;
mod plan;
mod program;
mod schema;
mod stream;

use std::io;

pub(crate) use copy::reserve;
pub(crate) use decode::{decode, decode_boxed};
pub(crate) use encode::{Encoder, encode};

use crate::{Error, ErrorKind, Limits};
use input::Input;
use schema::Schema;

/// The version of the binary format that this release writes. It reads every earlier one.
pub const VERSION: u32 = 1;

/// As in PNG, the odd bytes show up a transfer that changed line ends or dropped the high bit.
const SIGNATURE: [u8; 8] = *b"\x89JGK\r\n\x1a\n";
const HEADER_LEN: usize = 32;

/// Whether the bytes are meant to be in the binary format. No UTF-8 text starts as they do.
pub fn is_binary(bytes: &[u8]) -> bool {
    bytes.first() == SIGNATURE.first()
}

/// The sections of a file whose length and checksum are right.
struct Sections<'a> {
    schema: &'a [u8],
    data: &'a [u8],
    paths: &'a [u8],
}

/// Covers all that follows the signature except itself, so that a damaged version number is told
/// from a later one.
fn checksum(file: &[u8]) -> [u8; 4] {
    let mut crc = crc32fast::Hasher::new();
    crc.update(&file[12..]);
    crc.finalize().to_le_bytes()
}

/// Fills in the header of a file whose sections are in place.
fn seal(file: &mut [u8], schema_len: usize, paths_len: usize) -> Result<(), Error> {
    let data_len = (file.len() - HEADER_LEN - schema_len - paths_len) as u64;
    let short = |len| u32::try_from(len).map_err(|_| Error::malformed("a table passes 4 GiB"));
    file[..8].copy_from_slice(&SIGNATURE);
    file[12..16].copy_from_slice(&VERSION.to_le_bytes());
    file[16..20].copy_from_slice(&short(schema_len)?.to_le_bytes());
    file[20..24].copy_from_slice(&short(paths_len)?.to_le_bytes());
    file[24..32].copy_from_slice(&data_len.to_le_bytes());
    let checksum = checksum(file);
    file[8..12].copy_from_slice(&checksum);
    Ok(())
}

fn open<'a>(file: &'a [u8], limits: &Limits) -> Result<Sections<'a>, Error> {
    limits.check_size(file.len() as u64)?;
    let damaged = |reason| Err(ErrorKind::Damaged(reason).into());
    if !SIGNATURE.starts_with(&file[..file.len().min(SIGNATURE.len())]) {
        return match file.starts_with(&SIGNATURE[..4]) {
            true => damaged("it was copied or checked out as text"),
            false => Err(ErrorKind::NotBinary.into()),
        };
    }
    let Some((header, body)) = file.split_first_chunk::<HEADER_LEN>() else {
        return damaged("it is cut short");
    };
    let word = |at: usize| u64::from(u32::from_le_bytes(std::array::from_fn(|i| header[at + i])));
    let (version, schema_len, paths_len) = (word(12) as u32, word(16), word(20));
    let length = (word(24) | word(28) << 32).saturating_add(schema_len + paths_len);
    if checksum(file) != header[8..12] {
        let is_short = length > body.len() as u64;
        return damaged(if is_short { "it is cut short" } else { "its checksum is wrong" });
    }
    if version != VERSION {
        return Err(ErrorKind::UnsupportedVersion(version).into());
    }
    if length != body.len() as u64 {
        return damaged("its length is wrong");
    }
    let (schema, rest) = body.split_at(schema_len as usize);
    let (data, paths) = rest.split_at(rest.len() - paths_len as usize);
    Ok(Sections { schema, data, paths })
}

/// Checks only the header and the checksum.
pub(crate) fn check_frame(file: &[u8], limits: &Limits) -> Result<(), Error> {
    open(file, limits).map(drop)
}

pub(crate) fn check(file: &[u8], limits: &Limits) -> Result<(), Error> {
    check_sections(&open(file, limits)?, limits).map(drop)
}

fn check_sections(sections: &Sections, limits: &Limits) -> Result<Schema, Error> {
    let schema = Schema::parse(sections.schema, limits)?;
    let mut input = Input::of_data(sections, limits)?;
    input.skip(&schema, schema.root, 0)?;
    input.finish().map(|()| schema)
}

/// Writes nothing unless the whole file is sound.
pub(crate) fn write_json(file: &[u8], limits: &Limits, out: impl io::Write) -> Result<(), Error> {
    let sections = open(file, limits)?;
    let schema = &check_sections(&sections, limits)?;
    let input = &Input::of_data(&sections, limits)?.into();
    Ok(jogak_text::write_json(&stream::Unread { input, schema, id: schema.root }, out)?)
}

/// Appends an unsigned LEB128 number.
fn put_varint(out: &mut Vec<u8>, mut number: usize) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

fn put_text(out: &mut Vec<u8>, text: &str) {
    put_varint(out, text.len());
    out.extend_from_slice(text.as_bytes());
}

/// A level further down, unless that passes the limit.
#[inline]
fn deeper(depth: usize, levels: usize) -> Result<usize, Error> {
    Some(depth + levels)
        .filter(|&depth| depth <= jogak_reflect::MAX_DEPTH)
        .ok_or_else(Error::too_deep)
}

/// A map's key as a step in an error's field.
#[cold]
fn key_step(key: &dyn jogak_reflect::Reflect) -> String {
    let key = jogak_reflect::ReflectExt::to_value(key).unwrap_or_default();
    format!("[{key}]")
}
