use glam::{Mat4, Quat, Vec3};

use crate::error::{self, Result};

/// A joint's place in its parent's space: scaled, then rotated, then translated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// The joint's origin.
    pub translation: Vec3,
    /// Skeletons and poses normalise it as they store it.
    pub rotation: Quat,
    /// May be non-uniform, negative or zero.
    pub scale: Vec3,
}

impl Transform {
    /// Changes nothing.
    pub const IDENTITY: Self =
        Self { translation: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE };

    /// Translates and does nothing else.
    pub const fn from_translation(translation: Vec3) -> Self {
        Self { translation, ..Self::IDENTITY }
    }

    /// The same transform as a matrix.
    pub fn to_mat4(self) -> Mat4 {
        Mat4::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    /// This transform with a unit rotation, if it is usable at all.
    pub(crate) fn checked(mut self) -> Result<Self> {
        error::finite("a translation", &self.translation.to_array())?;
        error::finite("a scale", &self.scale.to_array())?;
        let squared = self.rotation.length_squared();
        error::require(squared.is_normal(), "a rotation's length", "finite and not 0", squared)?;
        // A rotation that is unit already keeps its bits, so that storing it twice changes nothing.
        if (squared - 1.0).abs() > 1e-6 {
            self.rotation /= squared.sqrt();
        }
        Ok(self)
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}
