//! A file of named effects, and the parts of an emitter that can be switched off in it.

use super::{Affector, Emitter, Shape};

/// Several effects, as an editor saves them.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "Stored", into = "Stored")
)]
pub struct EffectFile {
    /// In the editor's order. A file of one [`EffectDesc`](super::EffectDesc) reads as one, with no name.
    pub effects: Vec<NamedEffect>,
}

/// An effect in an [`EffectFile`].
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
pub struct NamedEffect {
    /// What a level calls it.
    pub name: String,
    /// As in an [`EffectDesc`](super::EffectDesc).
    pub emitters: Vec<Emitter>,
}

#[cfg(feature = "serde")]
#[derive(Default, serde::Serialize, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Stored {
    version: Option<u32>,
    effects: Vec<NamedEffect>,
    #[serde(skip_serializing)]
    emitters: Vec<Emitter>,
}

#[cfg(feature = "serde")]
impl TryFrom<Stored> for EffectFile {
    type Error = String;

    fn try_from(Stored { version, mut effects, emitters }: Stored) -> Result<Self, String> {
        if let Some(version) = version.filter(|&version| version != 1) {
            return Err(format!("the file has version {version}, and this program reads 1"));
        }
        effects
            .extend((!emitters.is_empty()).then(|| NamedEffect { name: String::new(), emitters }));
        Ok(Self { effects })
    }
}

#[cfg(feature = "serde")]
impl From<EffectFile> for Stored {
    fn from(EffectFile { effects }: EffectFile) -> Self {
        Self { version: Some(1), effects, emitters: Vec::new() }
    }
}

/// A part of an [`Emitter`] that can be [off](Emitter::off), and then counts as absent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
#[allow(missing_docs, reason = "each is the field or the affector of its name")]
pub enum Module {
    /// All of it.
    Emitter,
    Rate,
    Bursts,
    Shape,
    /// `velocity`, `speed` and `spread`.
    Launch,
    Spin,
    Gravity,
    Drag,
    Attraction,
    Turbulence,
    ColorCurve,
    SizeCurve,
}

impl Affector {
    /// The module that switches it.
    pub fn module(&self) -> Module {
        match self {
            Self::Gravity(_) => Module::Gravity,
            Self::Drag(_) => Module::Drag,
            Self::Attraction { .. } => Module::Attraction,
            Self::Turbulence { .. } => Module::Turbulence,
        }
    }
}

impl Emitter {
    /// The emitter without what is switched off.
    pub(super) fn as_switched(&self) -> Self {
        let mut on = self.clone();
        for &module in &self.off {
            match module {
                Module::Emitter => (on.rate, on.bursts) = Default::default(),
                Module::Rate => on.rate = 0.0,
                Module::Bursts => on.bursts.clear(),
                Module::Shape => on.shape = Shape::Point,
                Module::Launch => (on.velocity, on.speed, on.spread) = Default::default(),
                Module::Spin => on.spin = [0.0; 2],
                Module::ColorCurve => on.color_curve.clear(),
                Module::SizeCurve => on.size_curve.clear(),
                force => on.affectors.retain(|affector| affector.module() != force),
            }
        }
        on
    }
}
