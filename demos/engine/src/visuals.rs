//! The components that are drawn. The shell's `Presenter` shows them; the engine needs no GPU.

use glam::Vec3;
use jogak_reflect::AssetPath;
use jogak_reflect::prelude::*;

use crate::Component;

/// Something to look at.
#[derive(Clone, Debug, PartialEq, Reflect)]
#[reflect(kind(Component))]
pub struct Mesh {
    /// A prop's JSON5 file, a glTF file, or one of `:box`, `:sphere`, `:cylinder`, `:cone` and
    /// `:plane`, which are a metre across.
    pub path: AssetPath,
    /// One node of a glTF file, in place of its whole scene.
    pub node: Option<u32>,
    /// A surface's JSON5 file, in place of the mesh's own.
    pub surface: AssetPath,
    /// Multiplies its linear colour.
    #[reflect(range = 0.0..=1.0)]
    pub color: Vec3,
    /// Multiplies the light that it gives off.
    #[reflect(range = 0.0..)]
    pub glow: f32,
    /// Whether it casts shadows.
    pub shadows: bool,
}

impl Mesh {
    /// A mesh as its file has it.
    pub fn new(path: &str) -> Self {
        let (path, surface) = (path.into(), AssetPath::default());
        Self { path, node: None, surface, color: Vec3::ONE, glow: 1.0, shadows: true }
    }

    /// Whether its file is a [`Prop`](crate::Prop).
    pub fn is_prop(&self) -> bool {
        let extension = self.path.rsplit_once('.').map_or("", |(_, extension)| extension);
        ["json5", "json"].iter().any(|known| extension.eq_ignore_ascii_case(known))
    }
}

impl Default for Mesh {
    fn default() -> Self {
        Self::new(":box")
    }
}

/// The shape of a light's emission.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
pub enum LightKind {
    /// Equal in all directions.
    #[default]
    Point,
    /// A cone.
    Spot {
        /// The angle from the axis, in radians, at which it starts to fade.
        #[reflect(range = 0.0..=1.57, default = 0.3)]
        inner: f32,
        /// The angle at which it ends.
        #[reflect(range = 0.01..=1.57, default = 0.6)]
        outer: f32,
    },
    /// Parallel rays, like the sun's.
    Directional,
}

/// A light.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(kind(Component))]
pub struct Light {
    /// Point, spot or directional.
    pub kind: LightKind,
    /// Where it shines, in the actor's space.
    pub direction: Vec3,
    /// Linear colour.
    #[reflect(range = 0.0..=1.0)]
    pub color: Vec3,
    /// Candela, or lux for a directional light.
    #[reflect(range = 0.0..)]
    pub intensity: f32,
    /// The distance at which it has faded to nothing; for a directional light, its shadows.
    #[reflect(range = 0.01..)]
    pub range: f32,
    /// Whether it casts shadows.
    pub shadows: bool,
}

impl Default for Light {
    fn default() -> Self {
        let (kind, direction) = (LightKind::Point, Vec3::NEG_Z);
        Self { kind, direction, color: Vec3::ONE, intensity: 10.0, range: 10.0, shadows: false }
    }
}

/// A particle effect, which starts when it is enabled.
#[derive(Clone, Debug, Default, PartialEq, Reflect)]
#[reflect(kind(Component))]
pub struct Particles {
    /// A file of the particle editor's, or of one effect.
    pub path: AssetPath,
    /// Which of the file's effects; if empty, the first.
    pub effect: String,
}

/// The sky, the air and the exposure. A level has one.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(kind(Component))]
pub struct Atmosphere {
    /// The radiance from straight up.
    #[reflect(range = 0.0..)]
    pub zenith: Vec3,
    /// From the horizon.
    #[reflect(range = 0.0..)]
    pub horizon: Vec3,
    /// From straight down.
    #[reflect(range = 0.0..)]
    pub ground: Vec3,
    /// The fog's radiance, after exposure.
    #[reflect(range = 0.0..)]
    pub fog_color: Vec3,
    /// The share of light lost per metre.
    #[reflect(range = 0.0..=1.0)]
    pub fog_density: f32,
    /// The share of light that spreads around bright things.
    #[reflect(range = 0.0..=1.0)]
    pub bloom: f32,
    /// What all light is multiplied by.
    #[reflect(range = 0.001..)]
    pub exposure: f32,
}

impl Default for Atmosphere {
    fn default() -> Self {
        Self {
            zenith: Vec3::new(0.16, 0.26, 0.5),
            horizon: Vec3::new(0.5, 0.55, 0.62),
            ground: Vec3::new(0.14, 0.13, 0.12),
            fog_color: Vec3::splat(0.5),
            fog_density: 0.0,
            bloom: 0.0,
            exposure: 1.0,
        }
    }
}
