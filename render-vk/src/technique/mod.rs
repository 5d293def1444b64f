//! Techniques that stand alone: each records into any frame, on any images.

mod ao;
mod bindings;
mod color_removal;
mod environment;
mod light;
mod ssr;
mod view;
mod volumes;

pub use ao::{AmbientOcclusion, AoMethod, AoSettings};
pub(crate) use bindings::Bindings;
pub use color_removal::ColorRemoval;
pub use environment::{Environment, Sky};
pub(crate) use light::GpuLight;
pub use light::{Light, LightKind};
pub use ssr::{ReflectionInput, Reflections, SsrSettings};
pub(crate) use view::ViewUniform;
pub use view::{GBuffer, View};
pub use volumes::LightVolumes;
#[cfg(feature = "scene")]
pub(crate) use volumes::{Output, shade_everywhere};

use ash::vk::{Format, ImageUsageFlags as Usage};
use glam::UVec2;

use crate::TextureDesc;

/// A half-float texture that compute passes hand to each other.
pub(crate) fn scratch(name: &'static str, size: UVec2) -> TextureDesc {
    let (format, usage) = (Format::R16G16B16A16_SFLOAT, Usage::SAMPLED | Usage::STORAGE);
    TextureDesc { name, size, format, levels: 1, usage }
}
