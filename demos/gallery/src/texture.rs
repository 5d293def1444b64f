//! Textures that are read, computed or drawn into.

use fastnoise_lite::{FastNoiseLite, FractalType};
use glam::{UVec2, Vec2};
use jogak_render_vk::ash::vk::{Format, ImageUsageFlags as Usage};
use jogak_render_vk::{Gpu, PixelFormat, Pixels, Texture, TextureDesc};
use jogak_shell::anyhow::Result;
use serde::Deserialize;

use crate::description::Mistake;
use crate::folder::Files;
use crate::parameter::{Lookup, Number};

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum TextureSource {
    /// A PNG of sRGB colour.
    File(String),
    /// Grey, with 0.5 in the middle.
    Noise(Noise),
    /// For passes to draw into, as large as the picture.
    Image {},
    /// For passes to draw depth into.
    Depth { size: Option<Number> },
}

/// Fractal simplex noise over a square.
#[derive(Deserialize)]
pub(crate) struct Noise {
    pub(crate) samples: Option<Number>,
    seed: Option<Number>,
    frequency: Option<Number>,
    octaves: Option<Number>,
    gain: Option<Number>,
    lacunarity: Option<Number>,
    ridged: Option<Number>,
}

impl Noise {
    /// The square's side in samples, and their values, from −1 to 1.
    pub(crate) fn sample(&self, lookup: &mut Lookup) -> Result<(u32, Vec<f32>)> {
        let side = lookup.count(&self.samples, 128, 1024)?.max(2);
        let mut noise = FastNoiseLite::with_seed(lookup.or(&self.seed, 0.0)? as i32);
        let ridged = lookup.or(&self.ridged, 0.0)? != 0.0;
        noise.set_fractal_type(Some(if ridged { FractalType::Ridged } else { FractalType::FBm }));
        noise.set_frequency(Some(lookup.or(&self.frequency, 2.0)?.clamp(0.0, 1024.0)));
        noise.set_fractal_octaves(Some(lookup.count(&self.octaves, 4, 10)? as i32));
        noise.set_fractal_gain(Some(lookup.or(&self.gain, 0.5)?));
        noise.set_fractal_lacunarity(Some(lookup.or(&self.lacunarity, 2.0)?.clamp(1.0, 4.0)));
        let at = |index: u32| UVec2::new(index % side, index / side).as_vec2() / (side - 1) as f32;
        let value = |Vec2 { x, y }| noise.get_noise_2d(x, y);
        Ok((side, (0..side * side).map(at).map(value).collect()))
    }
}

/// What passes draw into. Depth alone is for a shadow map.
#[derive(Clone)]
pub(crate) struct Target {
    pub(crate) color: Option<Texture>,
    pub(crate) depth: Texture,
}

impl Target {
    pub(crate) fn new(gpu: &Gpu, size: UVec2, has_color: bool) -> Result<Self> {
        let usage = Usage::DEPTH_STENCIL_ATTACHMENT | Usage::SAMPLED;
        let desc =
            TextureDesc { name: "depth", size, format: Format::D32_SFLOAT, levels: 1, usage };
        let color = has_color.then(|| Texture::target(gpu, size)).transpose()?;
        Ok(Self { color, depth: Texture::new(gpu, &desc)? })
    }

    pub(crate) fn sampled(&self) -> &Texture {
        self.color.as_ref().unwrap_or(&self.depth)
    }
}

#[derive(Clone)]
pub(crate) enum Image {
    Fixed(Texture),
    Drawn(Target),
}

impl TextureSource {
    /// Without `files`, a file is not read: it has no parameter, and so never changes with one.
    pub(crate) fn make(
        &self,
        gpu: &Gpu,
        picture: UVec2,
        lookup: &mut Lookup,
        files: Option<&mut Files>,
    ) -> Result<Image> {
        let fixed = |size, bytes: &[u8], format| {
            Texture::from_pixels(gpu, &Pixels { size, bytes, format, mipmaps: true })
                .map(Image::Fixed)
        };
        Ok(match (self, files) {
            (Self::File(name), files) => {
                let bytes = files.map(|files| files.read(name)).transpose()?.unwrap_or_default();
                let faulty = |cause: String| Mistake::about(name, format!("{name}: {cause}"));
                let image = image::load_from_memory(&bytes).map_err(|e| faulty(e.to_string()))?;
                let image = image.into_rgba8();
                fixed(image.dimensions().into(), &image, PixelFormat::Srgb)
                    .map_err(|e| faulty(e.to_string()))?
            }
            (Self::Noise(noise), _) => {
                let (side, values) = noise.sample(lookup)?;
                let grey = |value: &f32| [(value * 127.5 + 128.0) as u8; 4];
                let bytes: Vec<u8> = values.iter().flat_map(grey).collect();
                fixed(UVec2::splat(side), &bytes, PixelFormat::Unorm)?
            }
            (Self::Image {}, _) => Image::Drawn(Target::new(gpu, picture, true)?),
            (Self::Depth { size }, _) => {
                let side = lookup.count(size, 1024, 4096)?;
                Image::Drawn(Target::new(gpu, UVec2::splat(side), false)?)
            }
        })
    }
}
