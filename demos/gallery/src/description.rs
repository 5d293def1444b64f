//! What a scene file holds.

use std::collections::BTreeMap;
use std::fmt;

use glam::{Vec2, Vec3, Vec4};
use jogak_shell::anyhow::{Error, Result};
use serde::Deserialize;

use crate::model::Model;
use crate::parameter::{Number, Parameter};
use crate::shader::ShaderFiles;
use crate::texture::TextureSource;

/// A scene file.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Description {
    pub(crate) version: u32,
    /// A few words.
    pub title: String,
    /// The explanation for a student.
    pub about: String,
    /// Where the camera starts.
    pub camera: Viewpoint,
    /// Words on the picture.
    pub labels: Vec<Label>,
    /// What can be changed while it runs.
    pub parameters: Vec<Parameter>,
    pub(crate) background: Vec3,
    /// Draws one sample a pixel instead of four.
    pub(crate) aliased: bool,
    pub(crate) textures: BTreeMap<String, TextureSource>,
    pub(crate) models: BTreeMap<String, Model>,
    pub(crate) shaders: BTreeMap<String, ShaderFiles>,
    pub(crate) groups: BTreeMap<String, Vec<Object>>,
    pub(crate) passes: Vec<Pass>,
}

/// A camera's place.
#[derive(Clone, Copy, Deserialize, PartialEq)]
pub struct Viewpoint {
    /// Where it is.
    pub position: Vec3,
    /// What it looks at, and orbits.
    pub target: Vec3,
}

impl Default for Viewpoint {
    fn default() -> Self {
        Self { position: Vec3::new(0.0, 2.0, 6.0), target: Vec3::ZERO }
    }
}

/// A line of text.
#[derive(Deserialize)]
pub struct Label {
    /// The words.
    pub text: String,
    /// Their middle, as a share of the picture from its top left corner.
    pub at: Vec2,
}

#[derive(Deserialize)]
pub(crate) struct Object {
    pub(crate) model: String,
    #[serde(default)]
    pub(crate) at: [Number; 3],
    /// Degrees about X, Y and Z.
    #[serde(default)]
    pub(crate) turn: [Number; 3],
    pub(crate) scale: Option<Number>,
    pub(crate) color: Option<Vec3>,
}

/// One shader over a group of objects, or over vertices that the shader places by itself.
#[derive(Deserialize)]
pub(crate) struct Pass {
    pub(crate) shader: String,
    pub(crate) group: Option<String>,
    pub(crate) vertices: Option<Number>,
    pub(crate) copies: Option<Number>,
    pub(crate) into: Option<String>,
    /// Left, top, width and height, as shares of the target.
    pub(crate) region: Option<Vec4>,
    pub(crate) when: Option<Number>,
    #[serde(default)]
    pub(crate) data: [Number; 4],
}

/// A mistake about a name or a path in a scene file, by which its line can be found.
#[derive(Debug)]
pub(crate) struct Mistake {
    pub(crate) word: String,
    message: String,
}

impl Mistake {
    pub(crate) fn about(word: &str, message: impl fmt::Display) -> Error {
        Error::msg(Self { word: word.into(), message: message.to_string() })
    }

    pub(crate) fn unknown<'a>(
        kind: &str,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Error {
        let hint = jogak_text::closest(name, known).map(|it| format!("; did you mean `{it}`?"));
        Self::about(name, format!("no {kind} is called `{name}`{}", hint.unwrap_or_default()))
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

pub(crate) fn find<'a, T>(kind: &str, all: &'a BTreeMap<String, T>, name: &str) -> Result<&'a T> {
    all.get(name).ok_or_else(|| Mistake::unknown(kind, name, all.keys().map(String::as_str)))
}
