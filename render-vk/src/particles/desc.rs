//! What an effect is. With the `serde` feature, all of this can be read from a file.

use glam::{Vec3, Vec4};

/// Emitters that play together.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
pub struct EffectDesc {
    /// Drawn in this order.
    pub emitters: Vec<Emitter>,
}

/// One stream of like particles. A pair of numbers is a range that each particle picks from.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
pub struct Emitter {
    /// Shown in errors.
    pub name: String,
    /// Where it is in the effect.
    pub offset: Vec3,
    /// Particles a second.
    pub rate: f32,
    /// Particles born all at once.
    pub bursts: Vec<Burst>,
    /// For how many seconds it emits.
    pub duration: f32,
    /// Whether it then starts again.
    pub looping: bool,
    /// Where particles are born.
    pub shape: Shape,
    /// On the shape's surface, instead of throughout its volume.
    pub from_surface: bool,
    /// Seconds, up to 600.
    pub lifetime: [f32; 2],
    /// The velocity that all start with, in the effect's space.
    pub velocity: Vec3,
    /// Added along a surface's normal, or else away from the shape's origin.
    pub speed: [f32; 2],
    /// Up to this speed is added in any direction.
    pub spread: f32,
    /// Metres across.
    pub size: [f32; 2],
    /// Radians a second. Particles that can spin start at any angle.
    pub spin: [f32; 2],
    /// Forces. There may be four attractions and one turbulence; the others add up.
    pub affectors: Vec<Affector>,
    /// Up to 8 keys of linear colour and alpha, by share of life. Unlit colour may pass 1.
    pub color_curve: Vec<(f32, Vec4)>,
    /// Up to 8 keys that multiply the size, by share of life.
    pub size_curve: Vec<(f32, f32)>,
    /// What is drawn for each.
    pub look: Look,
    /// How it joins the picture.
    pub shading: Shading,
    /// The name of one of the [assets](super::EffectAssets). Without it, a billboard is a soft disc.
    pub texture: Option<String>,
    /// How the texture is divided into frames.
    pub flipbook: Flipbook,
    /// The metres over which a particle fades as it nears a surface behind it.
    pub softness: f32,
    /// What is switched off, and keeps its settings for later.
    pub off: Vec<super::Module>,
}

impl Default for Emitter {
    fn default() -> Self {
        Self {
            name: String::new(),
            offset: Vec3::ZERO,
            rate: 0.0,
            bursts: Vec::new(),
            duration: 1.0,
            looping: true,
            shape: Shape::Point,
            from_surface: false,
            lifetime: [1.0; 2],
            velocity: Vec3::ZERO,
            speed: [0.0; 2],
            spread: 0.0,
            size: [0.1; 2],
            spin: [0.0; 2],
            affectors: Vec::new(),
            color_curve: Vec::new(),
            size_curve: Vec::new(),
            look: Look::Billboard,
            shading: Shading::Additive,
            texture: None,
            flipbook: Flipbook::default(),
            softness: 0.1,
            off: Vec::new(),
        }
    }
}

/// Particles born at one moment of each loop.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
pub struct Burst {
    /// Seconds into the loop; less than the emitter's duration.
    pub time: f32,
    /// How many.
    pub count: u32,
}

/// Where particles are born.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case", deny_unknown_fields)
)]
pub enum Shape {
    /// At the origin.
    Point,
    /// A sphere of this radius.
    Sphere(f32),
    /// A box of this size.
    Box(Vec3),
    /// A cone with its tip at the origin, that opens along +Y. Its surface has no base.
    Cone {
        /// At its wide end.
        radius: f32,
        /// Along Y.
        height: f32,
    },
    /// A mesh among the [assets](super::EffectAssets). Its volume needs it to be closed.
    Mesh(String),
}

/// Something that changes a particle's velocity.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case", deny_unknown_fields)
)]
pub enum Affector {
    /// An acceleration in world space.
    Gravity(Vec3),
    /// Speed falls by a factor of e in `1 / drag` seconds.
    Drag(f32),
    /// A steady pull.
    Attraction {
        /// Toward where, relative to the emitter.
        point: Vec3,
        /// Its acceleration; negative repels.
        strength: f32,
    },
    /// Eddies that change over time.
    Turbulence {
        /// Their acceleration.
        strength: f32,
        /// Their width in metres.
        scale: f32,
    },
}

/// What is drawn for a particle.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
pub enum Look {
    /// A square that faces the camera.
    Billboard,
    /// A billboard lengthened by the way that it travels in this many seconds.
    Stretched(f32),
    /// A mesh among the [assets](super::EffectAssets), scaled by the size. If lit, it is solid.
    Mesh(String),
}

/// How a particle joins the picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
pub enum Shading {
    /// Its light is added, like a spark's.
    Additive,
    /// It covers what is behind, and is sorted far to near within its emitter.
    Alpha,
    /// As `Alpha`, lit and shadowed by the scene, like smoke.
    Lit,
}

/// Frames in a texture, row by row.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
pub struct Flipbook {
    /// Frames across.
    pub columns: u16,
    /// Frames down.
    pub rows: u16,
    /// How many times they play in a life.
    pub cycles: f32,
}

impl Default for Flipbook {
    fn default() -> Self {
        Self { columns: 1, rows: 1, cycles: 1.0 }
    }
}
