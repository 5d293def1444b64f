//! Where the bytes are: GLB chunks, data URIs and neighbouring files.

use std::ops::Range;
use std::path::Path;
use std::{fs, io};

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use unicode_normalization::UnicodeNormalization;

use super::{Error, Result, invalid};

/// For one file, and for all of a document's buffers together, since many may name one file.
pub(super) const MAX_BYTES: u64 = 4 << 30;
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// The JSON, and where the binary chunk is if this is a GLB that has one.
pub(super) fn split(file: &[u8]) -> Result<(&[u8], Option<Range<usize>>)> {
    if matches!(file, [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [0, b'{', ..] | [b'{', 0, ..]) {
        return Err(invalid!("the file is UTF-16, and glTF is UTF-8; save it as UTF-8"));
    }
    if !file.starts_with(b"glTF") {
        return Ok((file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(file), None));
    }
    let truncated = || invalid!("the GLB file is truncated: it ends after {} bytes", file.len());
    let word = |at: usize| {
        let bytes = file.get(at..).and_then(<[u8]>::first_chunk).ok_or_else(truncated)?;
        Ok(u32::from_le_bytes(*bytes) as usize)
    };
    let (version, length) = (word(4)?, word(8)?);
    if version != 2 {
        return Err(invalid!("the GLB version is {version}, not 2"));
    }
    let (mut json, mut binary, mut at) = (None, None, 12);
    while at < length {
        let size = word(at)?;
        let chunk = file.get(at + 8..).and_then(|rest| rest.get(..size)).ok_or_else(truncated)?;
        match &file[at + 4..at + 8] {
            b"JSON" => json = json.or(Some(chunk)),
            b"BIN\0" => binary = binary.or(Some(at + 8..at + 8 + size)),
            _ => {}
        }
        at += 8 + size;
    }
    Ok((json.ok_or_else(|| invalid!("the GLB file has no JSON chunk"))?, binary))
}

pub(super) fn read_uri(uri: &str, folder: Option<&Path>) -> Result<Vec<u8>> {
    if let Some(data) = uri.strip_prefix("data:") {
        let (_, text) =
            data.split_once(";base64,").ok_or_else(|| invalid!("a data URI is not base64"))?;
        return BASE64.decode(text).map_err(|cause| invalid!("a data URI is damaged: {cause}"));
    }
    // Not every exporter escapes, and those on Windows write backslashes.
    let decoded = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
    let [path, raw] = [&decoded, uri].map(|path| path.replace('\\', "/"));
    // Windows would open a path that starts with two slashes over the network.
    if path.contains("://") || path.starts_with("//") {
        return Err(invalid!(
            "{uri:?} is not a path on this computer; give one from the file's folder"
        ));
    }
    // macOS spells Korean and accents in parts, and a copy to another system may change that in the
    // file's name but not in the URI.
    let spellings =
        [&path, &raw].map(|path| [path.clone(), path.nfc().collect(), path.nfd().collect()]);
    let mut files = spellings.as_flattened().iter().filter_map(|path| Some(folder?.join(path)));
    match (files.find(|file| file.exists()), folder) {
        (Some(file), _) => read_file(&file),
        _ if path.contains(char::REPLACEMENT_CHARACTER) => {
            Err(invalid!("the escapes in {uri:?} are not UTF-8"))
        }
        (None, Some(folder)) => read_file(&folder.join(path)),
        (None, None) => Err(invalid!("no folder was given in which to find {uri:?}")),
    }
}

pub(super) fn read_file(path: &Path) -> Result<Vec<u8>> {
    let read = || match fs::metadata(path)? {
        // A pipe or a device could block, or never end.
        file if !file.is_file() => Err(io::Error::other("it is not a regular file")),
        file if file.len() > MAX_BYTES => Err(io::Error::other("it is larger than 4 GiB")),
        _ => fs::read(path),
    };
    read().map_err(|cause| Error::Io { path: path.into(), cause })
}
