//! Models and surfaces that are written by hand, as JSON5.

use glam::{Affine3A, EulerRot, Quat, Vec3};
use jogak_reflect::AssetPath;
use jogak_reflect::prelude::*;

/// A model made of simple shapes. Those that share a surface are drawn as one mesh.
#[derive(Clone, Debug, Default, PartialEq, Reflect)]
pub struct Prop {
    /// Its shapes.
    pub parts: Vec<Part>,
}

/// What a [`Part`] is. Each fills the part's box, and the round ones stand along Y.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Shape {
    #[default]
    Box,
    Sphere,
    Cylinder,
    Cone,
}

/// One shape of a [`Prop`], or a row of them.
#[derive(Clone, Debug, PartialEq, Reflect)]
pub struct Part {
    /// What it is.
    pub shape: Shape,
    /// One corner of its box.
    pub from: Vec3,
    /// The opposite corner.
    pub to: Vec3,
    /// Degrees about X, Y and Z, around the box's middle: Z first, then X, then Y.
    pub turn: Vec3,
    /// The radius of a box's edges.
    #[reflect(range = 0.0..)]
    pub round: f32,
    /// A [`Surface`]'s file. Without one, the part is not drawn.
    pub surface: AssetPath,
    /// Multiplies the surface's colour.
    #[reflect(range = 0.0..=1.0)]
    pub color: Vec3,
    /// Whether its box stops bodies and rays.
    pub solid: bool,
    /// How many there are.
    #[reflect(range = 1..=1000)]
    pub count: u32,
    /// From each to the next.
    pub step: Vec3,
}

impl Default for Part {
    fn default() -> Self {
        Self {
            shape: Shape::Box,
            from: Vec3::ZERO,
            to: Vec3::ONE,
            turn: Vec3::ZERO,
            round: 0.0,
            surface: AssetPath::default(),
            color: Vec3::ONE,
            solid: false,
            count: 1,
            step: Vec3::ZERO,
        }
    }
}

impl Part {
    /// The sides of its box.
    pub fn size(&self) -> Vec3 {
        (self.to - self.from).abs()
    }

    /// Where the middle of each one in the row is, and how it is turned.
    pub fn placements(&self) -> impl Iterator<Item = Affine3A> {
        let [x, y, z] = self.turn.to_array().map(f32::to_radians);
        let (rotation, middle) =
            (Quat::from_euler(EulerRot::YXZ, y, x, z), self.from.midpoint(self.to));
        (0..self.count).map(move |index| {
            Affine3A::from_rotation_translation(rotation, middle + self.step * index as f32)
        })
    }
}

/// A texture that is computed, and repeats without a seam.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
pub enum Pattern {
    /// None.
    #[default]
    Plain,
    /// Plaster, concrete or cloth.
    Rough,
    /// Eight by eight squares with grout between.
    Tiles,
    /// The same, with every second one in the accent.
    Checks,
    /// Boards with a grain.
    Planks,
    /// Bricks with mortar between.
    Bricks,
    /// Wallpaper.
    Stripes,
}

/// What something is made of.
#[derive(Clone, Debug, PartialEq, Reflect)]
pub struct Surface {
    /// Linear colour.
    #[reflect(range = 0.0..=1.0)]
    pub color: Vec3,
    /// Below 1, it is glass.
    #[reflect(range = 0.0..=1.0)]
    pub opacity: f32,
    /// From 0 for a mirror to 1.
    #[reflect(range = 0.0..=1.0)]
    pub roughness: f32,
    /// From 0 to 1 for a metal.
    #[reflect(range = 0.0..=1.0)]
    pub metallic: f32,
    /// The radiance that it gives off.
    #[reflect(range = 0.0..)]
    pub emission: Vec3,
    /// A PNG or JPEG file that multiplies the colour, in place of a pattern.
    pub image: AssetPath,
    /// A computed texture.
    pub pattern: Pattern,
    /// The pattern's second colour.
    #[reflect(range = 0.0..=1.0)]
    pub accent: Vec3,
    /// On a prop, the metres after which the pattern or the image repeats.
    #[reflect(range = 0.001..)]
    pub repeat: f32,
    /// How stained the pattern is.
    #[reflect(range = 0.0..=1.0)]
    pub grime: f32,
    /// The share of the pattern that lies under puddles.
    #[reflect(range = 0.0..=1.0)]
    pub wet: f32,
}

impl Default for Surface {
    fn default() -> Self {
        Self {
            color: Vec3::splat(0.8),
            opacity: 1.0,
            roughness: 0.7,
            metallic: 0.0,
            emission: Vec3::ZERO,
            image: AssetPath::default(),
            pattern: Pattern::Plain,
            accent: Vec3::splat(0.1),
            repeat: 2.0,
            grime: 0.0,
            wet: 0.0,
        }
    }
}
