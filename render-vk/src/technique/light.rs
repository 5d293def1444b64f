//! Punctual lights.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};

use crate::Result;
use crate::error::ensure;

/// The shape of a light's emission.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum LightKind {
    /// Equal in all directions from `position`.
    #[default]
    Point,
    /// A cone from `position` along `direction`.
    Spot {
        /// The angle from the axis at which it starts to fade.
        inner: f32,
        /// The angle at which it ends: above 0, and at most 90°.
        outer: f32,
    },
    /// Parallel rays along `direction`, like the sun's.
    Directional,
}

/// A light, in the units of glTF's `KHR_lights_punctual`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    /// Point, spot or directional.
    pub kind: LightKind,
    /// Where it is.
    pub position: Vec3,
    /// Where it shines; any length but zero.
    pub direction: Vec3,
    /// Linear colour.
    pub color: Vec3,
    /// Candela, or lux for a directional light.
    pub intensity: f32,
    /// The distance at which it has faded to nothing. For a directional light, the distance from the
    /// camera at which its shadows have.
    pub range: f32,
    /// Whether it casts shadows in a scene.
    pub shadows: bool,
}

impl Default for Light {
    fn default() -> Self {
        Self {
            kind: LightKind::Point,
            position: Vec3::ZERO,
            direction: Vec3::NEG_Y,
            color: Vec3::ONE,
            intensity: 10.0,
            range: 10.0,
            shadows: false,
        }
    }
}

impl Light {
    /// A directional light with shadows to 60 m.
    pub fn sun(direction: Vec3, intensity: f32) -> Self {
        let kind = LightKind::Directional;
        Self { kind, direction, intensity, range: 60.0, shadows: true, ..Self::default() }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let Self { kind, position, direction, color, intensity, range, .. } = *self;
        ensure!(
            position.abs().max_element() < 1e18 && position.is_finite(),
            "a light is at {position}"
        );
        ensure!(direction.try_normalize().is_some(), "a light's direction is {direction}");
        let power = color * intensity;
        ensure!(
            power.is_finite() && power.min_element() >= 0.0,
            "a light's colour times intensity is {power}"
        );
        ensure!(
            (1e-6..=1e9).contains(&range),
            "a light's range is {range}; it must be 1e-6 to 1e9"
        );
        if let LightKind::Spot { inner, outer } = kind {
            let ordered =
                0.0 <= inner && inner <= outer && 0.0 < outer && outer <= FRAC_PI_2 + 1e-4;
            ensure!(
                ordered,
                "a spot's angles are {inner} and {outer}; they must rise from 0 to π/2"
            );
        }
        Ok(())
    }

    pub(crate) fn is_directional(&self) -> bool {
        self.kind == LightKind::Directional
    }

    /// The region that a point or spot light reaches.
    pub(crate) fn sector(&self) -> Sector {
        let angle = match self.kind {
            LightKind::Spot { outer, .. } => outer.min(FRAC_PI_2),
            _ => PI,
        };
        Sector { apex: self.position, radius: self.range, axis: self.direction.normalize(), angle }
    }
}

/// The part of a ball within an angle of an axis.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Sector {
    pub(crate) apex: Vec3,
    pub(crate) radius: f32,
    pub(crate) axis: Vec3,
    pub(crate) angle: f32,
}

impl Sector {
    /// The centre and radius of the smallest sphere around it.
    pub(crate) fn sphere(&self) -> (Vec3, f32) {
        let (ahead, radius) = match self.angle {
            FRAC_PI_2.. => (0.0, 1.0),
            FRAC_PI_4.. => (self.angle.cos(), self.angle.sin()),
            _ => (0.5 / self.angle.cos(), 0.5 / self.angle.cos()),
        };
        (self.apex + self.axis * (ahead * self.radius), radius * self.radius)
    }
}

/// `Light` in `light.wgsl`, which explains the fields.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct GpuLight {
    pub(crate) position: Vec3,
    pub(crate) inverse_range2: f32,
    pub(crate) color: Vec3,
    pub(crate) shadow: f32,
    pub(crate) cone: Vec4,
}

impl GpuLight {
    pub(crate) fn new(light: &Light) -> Self {
        let backward = || -light.direction.normalize();
        let (position, inverse_range2) = match light.kind {
            LightKind::Directional => (backward(), 0.0),
            _ => (light.position, light.range.powi(-2)),
        };
        let cone = match light.kind {
            LightKind::Spot { inner, outer } => {
                backward().extend(-outer.cos()) / (inner.cos() - outer.cos()).max(1e-4)
            }
            _ => Vec4::W,
        };
        Self { position, inverse_range2, color: light.color * light.intensity, shadow: -1.0, cone }
    }
}
