use std::io;
use std::path::Path;

use jogak_text::ErrorKind;

use super::desc::MachineDesc;
use crate::error::{Error, Result};

impl MachineDesc {
    /// Reads JSON or JSON5 text. Errors give the line and column.
    pub fn from_json5(text: impl AsRef<[u8]>) -> Result<Self> {
        jogak_text::from_slice(text.as_ref()).map_err(unreadable)
    }

    /// Reads a JSON or JSON5 file. Errors give its name, the line and the column.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        jogak_text::from_file(path).map_err(unreadable)
    }

    /// Writes strict JSON.
    pub fn to_json(&self) -> Result<String> {
        jogak_text::to_json(self).map_err(unreadable)
    }
}

fn unreadable(error: jogak_text::Error) -> Error {
    match (error.file(), error.kind()) {
        (Some(path), ErrorKind::Io(cause)) => {
            Error::Io { path: path.into(), cause: io::Error::new(cause.kind(), cause.to_string()) }
        }
        _ => Error::Format { format: "state machine", problem: error.to_string() },
    }
}
