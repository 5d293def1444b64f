//! How a texture is sampled.

use ash::vk;

use super::Device;
use crate::Result;

/// How neighbouring texels or mip levels are combined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Filter {
    /// Blend them.
    #[default]
    Linear,
    /// Take the nearest.
    Nearest,
}

/// What lies beyond a texture's edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    /// The texture again.
    #[default]
    Repeat,
    /// The texture again, mirrored.
    Mirror,
    /// The edge's texel.
    Clamp,
}

/// A sampler, as a plain value. The GPU's objects are made on first use and shared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sampler {
    /// When a texel is larger than a pixel.
    pub magnify: Filter,
    /// When it is smaller.
    pub minify: Filter,
    /// Between mip levels; `None` uses the top level alone.
    pub mipmaps: Option<Filter>,
    /// Along U and V.
    pub wrap: [Wrap; 2],
    /// Sharpens surfaces seen at a slant. Software drivers, where it is very slow, ignore it.
    pub anisotropic: bool,
    /// Makes a depth comparison instead of returning texels.
    pub compare: Option<vk::CompareOp>,
}

impl Default for Sampler {
    /// Trilinear, anisotropic and repeating.
    fn default() -> Self {
        let wrap = [Wrap::Repeat; 2];
        Self { mipmaps: Some(Filter::Linear), wrap, anisotropic: true, ..Self::BILINEAR }
    }
}

impl Sampler {
    /// Bilinear and clamped, on the top level.
    pub const BILINEAR: Self = Self {
        magnify: Filter::Linear,
        minify: Filter::Linear,
        mipmaps: None,
        wrap: [Wrap::Clamp; 2],
        anisotropic: false,
        compare: None,
    };

    pub(crate) fn create(&self, device: &Device) -> Result<vk::Sampler> {
        let filter = |filter| match filter {
            Filter::Linear => vk::Filter::LINEAR,
            Filter::Nearest => vk::Filter::NEAREST,
        };
        let [u, v] = self.wrap.map(|wrap| match wrap {
            Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
            Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
            Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
        });
        let (mipmap_mode, max_lod) = match self.mipmaps {
            Some(Filter::Linear) => (vk::SamplerMipmapMode::LINEAR, vk::LOD_CLAMP_NONE),
            Some(Filter::Nearest) => (vk::SamplerMipmapMode::NEAREST, vk::LOD_CLAMP_NONE),
            // Just above zero, so that the minifying filter still applies.
            None if self.minify != self.magnify => (vk::SamplerMipmapMode::NEAREST, 0.25),
            None => (vk::SamplerMipmapMode::NEAREST, 0.0),
        };
        let anisotropic = self.anisotropic
            && device.features.sampler_anisotropy == vk::TRUE
            && !device.is_software();
        let info = vk::SamplerCreateInfo::default()
            .mag_filter(filter(self.magnify))
            .min_filter(filter(self.minify))
            .mipmap_mode(mipmap_mode)
            .max_lod(max_lod)
            .address_mode_u(u)
            .address_mode_v(v)
            .anisotropy_enable(anisotropic)
            .max_anisotropy(if anisotropic { 8.0 } else { 1.0 })
            .compare_enable(self.compare.is_some())
            .compare_op(self.compare.unwrap_or_default());
        // SAFETY: anisotropy is enabled only with its feature, which guarantees a limit of 16.
        Ok(unsafe { device.raw().create_sampler(&info, None) }?)
    }
}
