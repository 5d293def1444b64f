//! Levels from other programs.

mod gltf;
mod t3d;

pub(crate) use gltf::gltf;
pub(crate) use t3d::t3d;

use crate::{Error, Light};

fn invalid(cause: impl std::fmt::Display) -> Error {
    Error::Invalid(cause.to_string())
}

/// Where a light that has no range of its own has fallen to a hundredth of a lux.
fn natural_range(light: &Light) -> f32 {
    (light.intensity / 0.01).sqrt().clamp(1.0, 1000.0)
}
