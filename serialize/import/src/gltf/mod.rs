//! glTF 2.0, as `.gltf` or `.glb`.

mod accessor;
mod check;
mod container;
mod schema;

use std::borrow::Cow;
use std::io;
use std::ops::Deref;
use std::path::{Path, PathBuf};

pub use glam;
pub use schema::*;
use serde_json::Value;

/// Why a file could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file, or one that it refers to, could not be opened.
    #[error("cannot read {}: {cause}", path.display())]
    Io {
        /// The file that failed.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The JSON is malformed, or a property has the wrong type.
    #[error("not valid glTF: {0}")]
    Json(serde_json::Error),
    /// The file breaks a rule of the format or passes a limit.
    #[error("{0}")]
    Invalid(String),
    /// The file cannot be shown without an extension that is not supported.
    #[error("the file requires the unsupported extension {0}")]
    UnsupportedExtension(String),
}

type Result<T> = std::result::Result<T, Error>;

macro_rules! invalid {
    ($($message:tt)*) => { $crate::gltf::Error::Invalid(format!($($message)*)) };
}
use invalid;

const EXTENSIONS: [&str; 5] = [
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_mesh_quantization",
    "KHR_node_visibility",
    "KHR_texture_transform",
];
const MATERIAL_EXTENSION: &str = "KHR_materials_";

/// An opened file with its buffers. It dereferences to the [`Document`], whose indices are all in
/// range.
#[derive(Debug)]
pub struct Gltf {
    document: Document,
    data: Vec<Vec<u8>>,
    /// The bytes in all of `data`.
    data_len: u64,
    folder: Option<PathBuf>,
    parents: Vec<Option<usize>>,
}

impl Deref for Gltf {
    type Target = Document;

    fn deref(&self) -> &Document {
        &self.document
    }
}

impl Gltf {
    /// Reads and checks a file, and the buffers beside it.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::new(container::read_file(path)?.into(), path.parent())
    }

    /// Reads a file from memory. Relative URIs start at `folder`; without one they are an error.
    pub fn from_bytes(bytes: &[u8], folder: Option<&Path>) -> Result<Self> {
        Self::new(bytes.into(), folder)
    }

    fn new(file: Cow<[u8]>, folder: Option<&Path>) -> Result<Self> {
        let (json, binary) = container::split(&file)?;
        let document = parse(json).map_err(Error::Json)?;
        if !document.asset.version.starts_with("2.") {
            return Err(invalid!("asset.version is {:?}, not 2.0", document.asset.version));
        }
        let known = |name: &str| EXTENSIONS.contains(&name) || name.starts_with(MATERIAL_EXTENSION);
        if let Some(name) = document.extensions_required.iter().find(|name| !known(name)) {
            return Err(Error::UnsupportedExtension(name.clone()));
        }
        check::indices(&document)?;
        let parents = check::forest(&document.nodes)?;

        // A file of our own becomes its binary chunk, so a large GLB is in memory only once.
        let mut binary = binary.map(|chunk| match file {
            Cow::Borrowed(bytes) => bytes[chunk].to_vec(),
            Cow::Owned(mut bytes) => {
                bytes.truncate(chunk.end);
                bytes.drain(..chunk.start);
                bytes
            }
        });
        let (mut data, mut data_len) = (Vec::new(), 0);
        for (index, buffer) in document.buffers.iter().enumerate() {
            let bytes = match &buffer.uri {
                Some(uri) => container::read_uri(uri, folder)?,
                None => binary.take().ok_or_else(|| invalid!("buffer {index} has no data"))?,
            };
            if bytes.len() < buffer.byte_length {
                let (found, expected) = (bytes.len(), buffer.byte_length);
                return Err(invalid!("buffer {index} is truncated: {found} of {expected} bytes"));
            }
            data_len += bytes.len() as u64;
            if data_len > container::MAX_BYTES {
                return Err(invalid!("the buffers together are larger than 4 GiB"));
            }
            data.push(bytes);
        }
        Ok(Self { document, data, data_len, folder: folder.map(Into::into), parents })
    }

    /// The parent of each node.
    pub fn parents(&self) -> &[Option<usize>] {
        &self.parents
    }

    /// Every node, each after its parent.
    pub fn all_nodes(&self) -> Vec<usize> {
        self.with_descendants((0..self.nodes.len()).collect())
    }

    /// The nodes of the default scene (or the first, or all if there is none), each after its parent.
    pub fn scene_nodes(&self) -> Vec<usize> {
        match self.scenes.get(self.scene.unwrap_or(0)) {
            Some(scene) => self.with_descendants(scene.nodes.clone()),
            None => self.all_nodes(),
        }
    }

    fn with_descendants(&self, mut order: Vec<usize>) -> Vec<usize> {
        let mut listed = vec![false; self.nodes.len()];
        order.retain(|&n| self.parents[n].is_none() && !std::mem::replace(&mut listed[n], true));
        let mut next = 0;
        while let Some(&node) = order.get(next) {
            order.extend(&self.nodes[node].children);
            next += 1;
        }
        order
    }

    /// The encoded (PNG or JPEG) bytes of an image.
    pub fn image_bytes(&self, index: usize) -> Result<Cow<'_, [u8]>> {
        match self.images.get(index) {
            Some(Image { buffer_view: Some(view), .. }) => Ok(self.view_bytes(*view).into()),
            Some(Image { uri: Some(uri), .. }) => {
                Ok(container::read_uri(uri, self.folder.as_deref())?.into())
            }
            _ => Err(invalid!("image {index} has no data")),
        }
    }

    /// The `KHR_materials_*` extensions that the file uses and that are not read.
    pub fn ignored_material_extensions(&self) -> impl Iterator<Item = &str> {
        let names = self.extensions_used.iter().map(String::as_str);
        names.filter(|name| name.starts_with(MATERIAL_EXTENSION) && !EXTENSIONS.contains(name))
    }

    fn view_bytes(&self, index: usize) -> &[u8] {
        let view = &self.buffer_views[index];
        &self.data[view.buffer][view.byte_offset..][..view.byte_length]
    }
}

/// glTF allows an integer to be written as `1.0` or `1e2`, which serde refuses. Few files do that, so
/// only they pay for going through a tree of values.
fn parse(json: &[u8]) -> serde_json::Result<Document> {
    fn make_whole(value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(make_whole),
            Value::Object(fields) => fields.values_mut().for_each(make_whole),
            _ => {
                let whole = value.as_f64().filter(|&number| number == f64::from(number as u32));
                whole.into_iter().for_each(|number| *value = (number as u32).into());
            }
        }
    }
    match serde_json::from_slice(json) {
        Err(error) if error.to_string().starts_with("invalid type: floating point") => {
            let mut tree = serde_json::from_slice(json)?;
            make_whole(&mut tree);
            serde_json::from_value(tree)
        }
        result => result,
    }
}
