//! The file: a header, then the body in zlib chunks.

use std::io::{self, Read, Seek, SeekFrom};

use jogak_shell::Budget;
use zlib_rs::{InflateConfig, ReturnCode};

use super::cursor::Cursor;
use super::{Error, HEADER_VERSIONS, MAX_BODY, Result, SAVE_VERSIONS};
use crate::Progress;

const CHUNK_TAG: [u8; 8] = [0xc1, 0x83, 0x2a, 0x9e, 0x22, 0x22, 0x22, 0x22];
const ZLIB: u8 = 3;
/// The game writes 128 KiB.
const MAX_CHUNK: u64 = 1 << 20;

/// The save's version and its body.
pub(super) async fn inflate(
    mut file: impl Read + Seek,
    progress: &Progress,
    budget: &Budget,
) -> Result<(u32, Vec<u8>)> {
    let length = file.seek(SeekFrom::End(0))?;
    file.rewind()?;
    let version = header(&mut file)?;

    // The chunks' headers show a cut or oversized file before anything is inflated.
    let (start, mut total) = (file.stream_position()?, 0);
    let mut at = start;
    while at < length {
        let (packed, size) = chunk_header(&mut file)?;
        total = size.saturating_add(total);
        if total > MAX_BODY {
            return Err(Error::TooLarge);
        }
        if size > MAX_CHUNK || packed > 2 * MAX_CHUNK {
            return Err(Error::Damaged("a chunk is past the limit of 1 MiB"));
        }
        at = file.seek(SeekFrom::Current(packed as i64))?;
        budget.pause().await;
    }
    if at > length || total == 0 {
        return Err(Error::Truncated);
    }

    file.seek(SeekFrom::Start(start))?;
    let (mut body, mut input) = (Vec::new(), Vec::new());
    body.try_reserve_exact(total as usize).map_err(io::Error::from)?;
    while (body.len() as u64) < total {
        let ((packed, size), filled) = (chunk_header(&mut file)?, body.len());
        // The game may be writing the file again.
        input.resize(packed.min(2 * MAX_CHUNK) as usize, 0);
        body.resize(filled + size.min(MAX_CHUNK) as usize, 0);
        file.read_exact(&mut input)?;
        match zlib_rs::decompress_slice(&mut body[filled..], &input, InflateConfig::default()) {
            (chunk, ReturnCode::Ok) if chunk.len() as u64 == size => {}
            _ => return Err(Error::Damaged("a chunk does not inflate to its stated size")),
        }
        // The body begins with the length of its rest, which shows a cut between two chunks.
        match Cursor(&body).u64()?.saturating_add(8) {
            stated if stated > MAX_BODY => return Err(Error::TooLarge),
            stated if stated > total => return Err(Error::Truncated),
            stated if stated < total => return Err(Error::Damaged("the body is too long")),
            _ => progress.set(0.7 * body.len() as f32 / total as f32),
        }
        budget.pause().await;
    }
    Ok((version, body))
}

/// Passes over the header, and returns the save's version.
fn header(file: &mut (impl Read + Seek)) -> Result<u32> {
    let (header, save) = (number(file)?, number(file)?);
    if header == 0 || header > 10_000 || save > 10_000 {
        return Err(Error::NotASave);
    } else if header > *HEADER_VERSIONS.end() || save > *SAVE_VERSIONS.end() {
        return Err(Error::Newer(header, save));
    } else if header < *HEADER_VERSIONS.start() || save < *SAVE_VERSIONS.start() {
        return Err(Error::Older(header, save));
    }
    file.seek_relative(4)?; // The build.
    // From version 14 the save's name; then the map, its options and the session.
    (0..if header >= 14 { 4 } else { 3 }).try_for_each(|_| skip_text(file))?;
    file.seek_relative(4 + 8 + 1 + 4)?; // Time played, date, visibility, editor version.
    skip_text(file)?; // The mods.
    file.seek_relative(4)?;
    skip_text(file)?; // The save's identifier.
    file.seek_relative(4)?;
    let hash = if number(file)? != 0 { 16 } else { 0 };
    file.seek_relative(hash)?;
    number(file)?; // Creative mode.
    Ok(save)
}

fn number(file: &mut impl Read) -> Result<u32> {
    let mut bytes = [0; 4];
    file.read_exact(&mut bytes)?;
    Ok(u32::from_le_bytes(bytes))
}

fn skip_text(file: &mut (impl Read + Seek)) -> Result<()> {
    let bytes = super::cursor::text_bytes(number(file)?);
    Ok(file.seek_relative(bytes as i64)?)
}

/// A chunk's size in the file, and inflated.
fn chunk_header(file: &mut impl Read) -> Result<(u64, u64)> {
    let mut bytes = [0; 49];
    file.read_exact(&mut bytes)?;
    if bytes[..8] != CHUNK_TAG || bytes[16] != ZLIB {
        return Err(Error::Damaged("a chunk's header is wrong"));
    }
    let mut sizes = Cursor(&bytes[17..]);
    Ok((sizes.u64()?, sizes.u64()?))
}
