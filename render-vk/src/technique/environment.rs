//! Light from all around: a sky or a panorama.
//!
//! Diffuse light is the panorama's first nine spherical harmonics (Ramamoorthi and Hanrahan, 2001).
//! Specular light is the panorama convolved for each roughness, one to a mip level.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec3, Vec4};
use half::f16;

use super::scratch;
use crate::error::ensure;
use crate::shaders::prefilter;
use crate::{
    Binding, Frame, Gpu, PixelFormat, Pixels, Result, Sampler, Texture, TextureDesc, Wrap,
};

const SAMPLER: Sampler = Sampler {
    mipmaps: Some(crate::Filter::Linear),
    wrap: [Wrap::Repeat, Wrap::Clamp],
    ..Sampler::BILINEAR
};
/// The size of the roughest level; each of the others is twice the next.
const SMALLEST: UVec2 = UVec2::new(16, 8);

/// A clear sky over plain ground. Colours are linear radiance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sky {
    /// Straight up.
    pub zenith: Vec3,
    /// At the horizon.
    pub horizon: Vec3,
    /// Straight down.
    pub ground: Vec3,
    /// The direction in which the sun's light travels.
    pub sun_direction: Vec3,
    /// The haze around the sun. The sun itself is a [`Light`](crate::Light), so that it casts shadows.
    pub glow: Vec3,
}

impl Default for Sky {
    fn default() -> Self {
        Self {
            zenith: Vec3::new(0.22, 0.38, 0.72),
            horizon: Vec3::new(0.74, 0.78, 0.82),
            ground: Vec3::new(0.17, 0.16, 0.15),
            sun_direction: Vec3::new(-0.5, -0.7, -0.5),
            glow: Vec3::new(1.0, 0.85, 0.6),
        }
    }
}

impl Sky {
    /// The radiance that comes from a unit direction.
    pub fn radiance(&self, direction: Vec3) -> Vec3 {
        let toward_sun = (-self.sun_direction.normalize_or_zero()).dot(direction).max(0.0);
        let haze = (1.0 - direction.y.abs()).powi(4);
        let air = self.zenith.lerp(self.horizon, haze)
            + self.glow * (0.25 * toward_sun.powi(6) + toward_sun.powi(64));
        air.lerp(self.ground, 1.0 - (direction.y.min(0.0) * 9.0).exp())
    }
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Uniform {
    diffuse: [Vec4; 9],
    /// The last level, and the intensity.
    factors: Vec4,
}

/// What lights a scene from infinitely far away, and shows behind it. Clones share it.
#[derive(Clone)]
pub struct Environment {
    maps: Arc<Maps>,
    intensity: f32,
}

struct Maps {
    panorama: Texture,
    specular: Texture,
    convolved: AtomicBool,
    diffuse: [Vec4; 9],
}

impl Environment {
    /// A sky.
    pub fn sky(gpu: &Gpu, sky: &Sky) -> Result<Self> {
        Self::from_fn(gpu, UVec2::new(512, 256), |direction| sky.radiance(direction))
    }

    /// The same radiance from everywhere.
    pub fn uniform(gpu: &Gpu, radiance: Vec3) -> Result<Self> {
        Self::from_fn(gpu, SMALLEST, |_| radiance)
    }

    fn from_fn(gpu: &Gpu, size: UVec2, radiance: impl Fn(Vec3) -> Vec3) -> Result<Self> {
        let pixels: Vec<Vec3> = texels(size).map(|(direction, _)| radiance(direction)).collect();
        Self::from_panorama(gpu, size, &pixels)
    }

    /// An equirectangular image of linear radiance, row by row from straight up. Its middle faces −Z.
    pub fn from_panorama(gpu: &Gpu, size: UVec2, pixels: &[Vec3]) -> Result<Self> {
        let count = size.as_u64vec2().element_product();
        ensure!(
            pixels.len() as u64 == count,
            "a panorama of {size} has {count} pixels, not {}",
            pixels.len()
        );
        ensure!(pixels.iter().all(|pixel| !pixel.is_nan()), "the panorama holds a NaN");
        let pixels = || pixels.iter().map(|pixel| pixel.clamp(Vec3::ZERO, Vec3::splat(60_000.0)));
        let halves: Vec<_> = pixels()
            .map(|pixel| pixel.extend(1.0).to_array().map(|c| f16::from_f32(c).to_bits()))
            .collect();
        let bytes = bytemuck::cast_slice(&halves);
        let panorama = Texture::from_pixels(
            gpu,
            &Pixels { size, bytes, format: PixelFormat::Half, mipmaps: true },
        )?;

        let last_level = if size.cmple(SMALLEST).all() { 0 } else { 5 };
        let desc = TextureDesc {
            levels: last_level + 1,
            ..scratch("environment", SMALLEST << last_level)
        };
        let (specular, diffuse) = (Texture::new(gpu, &desc)?, irradiance(size, pixels()));
        Ok(Self {
            maps: Arc::new(Maps { panorama, specular, convolved: false.into(), diffuse }),
            intensity: 1.0,
        })
    }

    /// The same environment, `factor` times as bright.
    pub fn scaled(&self, factor: f32) -> Self {
        Self { maps: self.maps.clone(), intensity: (self.intensity * factor).max(0.0) }
    }

    #[cfg(feature = "scene")]
    pub(crate) fn background(&self) -> &Texture {
        &self.maps.panorama
    }

    /// What `environment.wgsl` binds. The first call records the convolution.
    pub(crate) fn bindings(&self, frame: &mut Frame) -> Result<[Binding<'_>; 3]> {
        let Maps { panorama, specular, convolved, diffuse } = &*self.maps;
        let last_level = (specular.desc().levels - 1) as f32;
        if !convolved.load(Ordering::Relaxed) {
            for level in 0..specular.desc().levels {
                let roughness = level as f32 / last_level.max(1.0);
                let bindings = [
                    Binding::None,
                    Binding::Sampled(panorama),
                    Binding::Sampler(SAMPLER),
                    Binding::Storage(specular, level),
                ];
                frame.compute_pixels(
                    "environment",
                    &prefilter::CONVOLVE,
                    &bindings,
                    &roughness,
                    specular.size() >> level,
                )?;
            }
            convolved.store(true, Ordering::Relaxed);
        }
        let factors = Vec4::new(last_level, self.intensity, 0.0, 0.0);
        let uniform = Uniform { diffuse: diffuse.map(|term| term * self.intensity), factors };
        Ok([frame.uniform(&uniform)?, Binding::Sampled(specular), Binding::Sampler(SAMPLER)])
    }
}

/// Each texel's direction and solid angle.
fn texels(size: UVec2) -> impl Iterator<Item = (Vec3, f32)> {
    let (width, height) = (size.x as f32, size.y as f32);
    (0..size.y).flat_map(move |y| {
        let (ring, up) = ((y as f32 + 0.5) / height * PI).sin_cos();
        let angle = 2.0 * ring * (PI / height / 2.0).sin() * TAU / width;
        (0..size.x).map(move |x| {
            let (sine, cosine) = (((x as f32 + 0.5) / width - 0.5) * TAU).sin_cos();
            (Vec3::new(sine * ring, up, -cosine * ring), angle)
        })
    })
}

/// The coefficients of `sky_diffuse` in the shader.
fn irradiance(size: UVec2, pixels: impl Iterator<Item = Vec3>) -> [Vec4; 9] {
    // Each harmonic's squared norm times its band's share of a cosine lobe, times pi.
    const WEIGHTS: [f64; 9] = [0.25, 0.5, 0.5, 0.5, 0.9375, 0.9375, 0.9375, 0.078125, 0.234375];
    let mut sums = [glam::DVec3::ZERO; 9];
    for ((Vec3 { x, y, z }, angle), radiance) in texels(size).zip(pixels) {
        let terms = [1.0, x, y, z, x * y, y * z, z * x, 3.0 * z * z - 1.0, x * x - y * y];
        sums.iter_mut()
            .zip(terms)
            .for_each(|(sum, term)| *sum += (radiance * (term * angle)).as_dvec3());
    }
    std::array::from_fn(|index| ((sums[index] * WEIGHTS[index]).as_vec3() / PI).extend(0.0))
}
