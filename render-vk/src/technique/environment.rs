//! Light from all around: a sky or a panorama.
//!
//! Diffuse light is the panorama's first nine spherical harmonics (Ramamoorthi and Hanrahan, 2001).
//! Specular light is the panorama convolved for each roughness, one to a mip level.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2, Vec3, Vec4};
use half::f16;
use half::slice::{HalfBitsSliceExt, HalfFloatSliceExt};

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
/// Pixels that become half floats in one call, which picks its SIMD instructions.
const BATCH: usize = 256;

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
        let (headings, mut pixels) = (headings(size.x), Vec::new());
        for (ring, up) in rows(size.y) {
            pixels.extend(
                headings.iter().map(|to| radiance(Vec3::new(to.x * ring, up, to.y * ring))),
            );
        }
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
        let numbers: &[f32] = bytemuck::cast_slice(pixels);
        ensure!(
            !numbers.iter().fold(false, |found, n| found | n.is_nan()),
            "the panorama holds a NaN"
        );
        let mut halves = vec![0u16; 4 * pixels.len()];
        for (halves, pixels) in halves.chunks_mut(4 * BATCH).zip(pixels.chunks(BATCH)) {
            let mut floats = [[1.0; 4]; BATCH];
            floats
                .iter_mut()
                .zip(pixels)
                .for_each(|(floats, &pixel)| *floats = bounded(pixel).into());
            halves
                .reinterpret_cast_mut::<f16>()
                .convert_from_f32_slice(&floats.as_flattened()[..4 * pixels.len()]);
        }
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
        let (specular, diffuse) = (Texture::new(gpu, &desc)?, irradiance(size, pixels));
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

/// With an alpha of 1, and within what a half float holds.
fn bounded(pixel: Vec3) -> Vec4 {
    pixel.extend(1.0).clamp(Vec4::ZERO, Vec4::splat(60_000.0))
}

/// The radius and the height of each row's circle of directions.
fn rows(height: u32) -> impl Iterator<Item = (f32, f32)> {
    (0..height).map(move |y| ((y as f32 + 0.5) / height as f32 * PI).sin_cos())
}

/// The X and Z of each column's direction, on the horizon.
fn headings(width: u32) -> Vec<Vec2> {
    let heading = |x: u32| {
        let (sine, cosine) = (((x as f32 + 0.5) / width as f32 - 0.5) * TAU).sin_cos();
        Vec2::new(sine, -cosine)
    };
    (0..width).map(heading).collect()
}

/// The coefficients of `sky_diffuse` in the shader.
fn irradiance(size: UVec2, pixels: &[Vec3]) -> [Vec4; 9] {
    // Each harmonic's squared norm times its band's share of a cosine lobe, times pi.
    const WEIGHTS: [f32; 9] = [0.25, 0.5, 0.5, 0.5, 0.9375, 0.9375, 0.9375, 0.078125, 0.234375];
    let (headings, mut sums) = (headings(size.x), [Vec4::ZERO; 9]);
    for ((ring, y), row) in rows(size.y).zip(pixels.chunks(size.x as usize)) {
        // Along a row, each harmonic is a mix of these five.
        let mut moments = [Vec4::ZERO; 5];
        for (&Vec2 { x, y: z }, &pixel) in headings.iter().zip(row) {
            let radiance = bounded(pixel);
            moments
                .iter_mut()
                .zip([1.0, x, z, z * x, z * z])
                .for_each(|(sum, term)| *sum += radiance * term);
        }
        let [one, x, z, zx, zz] = moments;
        let (x, z, zx) = (x * ring, z * ring, zx * ring * ring);
        let (xx, zz) = ((one - zz) * ring * ring, zz * ring * ring);
        let terms = [one, x, one * y, z, x * y, z * y, zx, 3.0 * zz - one, xx - one * y * y];
        let solid_angle = 2.0 * ring * (PI / size.y as f32 / 2.0).sin() * TAU / size.x as f32;
        sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term * solid_angle);
    }
    std::array::from_fn(|index| (sums[index] * WEIGHTS[index] / PI).with_w(0.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn irradiance_is_the_sum_over_texels_of_radiance_times_the_cosine() {
        let size = UVec2::new(64, 32);
        // Only the first nine harmonics are kept, so the light is made of those.
        let light = |Vec3 { x, y, z }| {
            Vec3::new(2.0 + x + y * z, 2.0 + z * x - y + x * x, 2.0 + x * y + z - z * z)
        };
        let headings = headings(size.x);
        let texels = rows(size.y).flat_map(|(ring, up)| {
            headings.iter().map(move |to| (Vec3::new(to.x * ring, up, to.y * ring), ring))
        });
        let texels: Vec<_> = texels.collect();
        let found = irradiance(size, &Vec::from_iter(texels.iter().map(|texel| light(texel.0))));
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20 {
            let normal @ Vec3 { x, y, z } =
                (Vec3::new(random.f32(), random.f32(), random.f32()) - 0.5).normalize();
            let share = |&(to, ring): &(Vec3, f32)| light(to) * to.dot(normal).max(0.0) * ring;
            let expected = texels.iter().map(share).sum::<Vec3>() * TAU / texels.len() as f32;
            let terms = [1.0, x, y, z, x * y, y * z, z * x, 3.0 * z * z - 1.0, x * x - y * y];
            let sum: Vec4 = found.iter().zip(terms).map(|(factor, term)| *factor * term).sum();
            assert!(sum.truncate().abs_diff_eq(expected, 0.01), "{sum} is not {expected}");
        }
    }
}
