//! Light volumes with stencil culling.
//!
//! Each light is drawn as the sphere or cone that it reaches. A first draw counts, in the stencil, the
//! faces that lie behind the scene (the depth-fail method of shadow volumes), which leaves a mark on
//! exactly the pixels whose surface is inside the volume, wherever the camera is. A second draw
//! shades the marked pixels and clears their marks.
//!
//! The classic form takes those two draws for every light. Here lights that are apart on the screen
//! share them, as instances.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use ash::vk::{self, CompareOp, Format, StencilOp};
use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec4};

use super::light::Sector;
use super::view::same_size;
use super::{Bindings, GpuLight, ViewUniform};
use crate::graph::VEC4;
use crate::shaders::{screen, volumes};
use crate::{
    Blend, Buffer, DepthAccess, Frame, GBuffer, Gpu, Light, Load, Pipeline, RasterState, Result,
    Stencil, Stream, Targets, Texture, TextureDesc, View,
};

const SEGMENTS: u32 = 12;
const RINGS: u32 = 6;
/// The screen is divided into this many cells to find lights that are apart.
const GRID: UVec2 = UVec2::new(64, 36);

const MESH: Stream = Stream::vertices(16, &[(0, VEC4, 0)]);
static OUTLINE_STREAMS: [Stream; 2] =
    [MESH, Stream::instances::<Instance>(&[(1, VEC4, 0), (2, VEC4, 16)])];
static LIGHT_STREAMS: [Stream; 2] = [
    MESH,
    Stream::instances::<Instance>(&[
        (1, VEC4, 0),
        (2, VEC4, 16),
        (3, VEC4, 32),
        (4, VEC4, 48),
        (5, VEC4, 64),
    ]),
];

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Instance {
    volume: Sector,
    light: GpuLight,
}

/// What the marked pixels receive.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Output {
    Light,
    /// One in the red channel, for each light.
    #[cfg(feature = "scene")]
    Count,
    /// As `Count`, but without the directional lights, which have no volume.
    #[cfg(feature = "scene")]
    Mask,
}

/// Adds lights to a picture by drawing their volumes.
pub struct LightVolumes {
    vertices: Buffer,
    indices: Buffer,
    no_shadows: Texture,
    /// Each light still to be placed, with the cells that it covers.
    waiting: Vec<(Instance, [UVec2; 2])>,
    /// For each cell, the batches of this round that have a light there.
    cells: Vec<u64>,
    round: Vec<Vec<Instance>>,
    instances: Vec<Instance>,
    batch_ends: Vec<u32>,
    directional: Vec<GpuLight>,
}

impl LightVolumes {
    /// Makes the volumes' mesh.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let (vertices, indices) = sector_mesh();
        let usage = vk::ImageUsageFlags::SAMPLED;
        let no_shadows = TextureDesc {
            name: "no shadows",
            format: Format::D16_UNORM,
            usage,
            ..Default::default()
        };
        Ok(Self {
            vertices: Buffer::from_data(gpu, "light volume", &vertices)?,
            indices: Buffer::from_data(gpu, "light volume", &indices)?,
            no_shadows: Texture::new(gpu, &no_shadows)?,
            waiting: Vec::new(),
            cells: vec![0; GRID.element_product() as usize],
            round: vec![Vec::new(); 64],
            instances: Vec::new(),
            batch_ends: Vec::new(),
            directional: Vec::new(),
        })
    }

    /// Adds the radiance of `lights`, without shadows, to `target`, a floating-point colour attachment.
    /// Directional lights cover the screen. The depth buffer must be an attachment with a stencil,
    /// which is overwritten.
    pub fn record(
        &mut self,
        frame: &mut Frame,
        view: &View,
        gbuffer: &GBuffer,
        lights: &[Light],
        target: &Texture,
    ) -> Result<()> {
        lights.iter().try_for_each(Light::check)?;
        same_size(gbuffer.depth, &[target])?;
        let view = gbuffer.uniform(view)?;
        let suns = lights.iter().filter(|light| light.is_directional());
        self.directional.clear();
        self.directional.extend(suns.map(GpuLight::new));
        let (directional, atlas) = (frame.upload(&self.directional)?, self.no_shadows.clone());
        let no_views = frame.upload::<u32>(&[])?;
        let bindings = Bindings::new(frame.uniform(&view)?).gbuffer(gbuffer).lights(
            directional,
            no_views,
            &atlas,
        );
        shade_everywhere(frame, &bindings, self.directional.len() as u32, target)?;

        let local = lights.iter().filter(|light| !light.is_directional());
        self.batch(&view, local.map(|light| (light, GpuLight::new(light))));
        self.draw(frame, &view, &bindings, [target, gbuffer.depth], Output::Light)
    }

    /// Sorts point and spot lights into batches whose members are apart on the screen.
    pub(crate) fn batch<'a>(
        &mut self,
        view: &ViewUniform,
        lights: impl Iterator<Item = (&'a Light, GpuLight)>,
    ) {
        self.instances.clear();
        self.batch_ends.clear();
        self.waiting.extend(lights.filter_map(|(source, light)| {
            let volume = enclosing(source.sector());
            let (center, radius) = volume.sphere();
            let pixels = view.cover(center, radius * 1.001)?;
            Some((Instance { volume, light }, pixels.map(|pixel| pixel * GRID / view.pixels())))
        }));
        while !self.waiting.is_empty() {
            self.cells.fill(0);
            self.waiting.retain(|&(instance, [first, last])| {
                let rows = || {
                    (first.y..=last.y)
                        .map(|y| (y * GRID.x + first.x) as usize..=(y * GRID.x + last.x) as usize)
                };
                let taken = rows().try_fold(0, |taken, row| {
                    Some(self.cells[row].iter().fold(taken, |taken, cell| taken | cell))
                        .filter(|&taken| taken != u64::MAX)
                });
                let Some(batch) = taken.map(u64::trailing_ones) else { return true };
                rows().for_each(|row| {
                    self.cells[row].iter_mut().for_each(|cell| *cell |= 1 << batch)
                });
                self.round[batch as usize].push(instance);
                false
            });
            for batch in self.round.iter_mut().filter(|batch| !batch.is_empty()) {
                self.instances.append(batch);
                self.batch_ends.push(self.instances.len() as u32);
            }
        }
    }

    /// Draws the batches, with `bindings` holding the view, the G-buffer and the shadows.
    pub(crate) fn draw(
        &self,
        frame: &mut Frame,
        view: &ViewUniform,
        bindings: &Bindings,
        [target, depth]: [&Texture; 2],
        output: Output,
    ) -> Result<()> {
        let in_front =
            if view.is_reversed() { CompareOp::GREATER_OR_EQUAL } else { CompareOp::LESS_OR_EQUAL };
        let count = Stencil {
            compare: CompareOp::ALWAYS,
            pass: StencilOp::KEEP,
            depth_fail: [StencilOp::DECREMENT_AND_WRAP, StencilOp::INCREMENT_AND_WRAP],
        };
        // Clamping keeps a volume closed where the near or the far plane would cut it open.
        let clamped = RasterState { depth_clamp: true, ..Default::default() };
        let state = RasterState { depth_test: Some(in_front), stencil: Some(count), ..clamped };
        let mark =
            Pipeline { streams: &OUTLINE_STREAMS, ..Pipeline::new(&volumes::OUTLINE, None, state) };

        let consume = Stencil {
            compare: CompareOp::NOT_EQUAL,
            pass: StencilOp::ZERO,
            depth_fail: [StencilOp::KEEP; 2],
        };
        let upright =
            view.unproject.x * view.unproject.y * view.view_from_world.determinant() < 0.0;
        let mut shade = Pipeline {
            state: RasterState { blend: Blend::Add, stencil: Some(consume), ..clamped },
            cull: if upright { vk::CullModeFlags::FRONT } else { vk::CullModeFlags::BACK },
            fragment: Some(&volumes::COUNT),
            ..mark
        };
        if output == Output::Light {
            (shade.vertex, shade.fragment) = (&volumes::CARRY_LIGHT, Some(&volumes::ONE_LIGHT));
            shade.streams = &LIGHT_STREAMS;
        }

        let instances = frame.upload(&self.instances)?;
        let targets = Targets {
            colors: &[(target, Load::Keep)],
            depth: Some((depth, DepthAccess::TestWithStencil)),
        };
        let mut pass = frame.raster_pass("light volumes", &targets, bindings.iter().copied())?;
        pass.vertices([self.vertices.all(), instances])?;
        let (indices, mut start) = (0..self.indices.size() as u32 / 4, 0);
        for &end in &self.batch_ends {
            for (pipeline, bindings) in [(&mark, &bindings[..1]), (&shade, bindings)] {
                pass.bind(pipeline, bindings, &())?;
                pass.draw_indexed(self.indices.all(), indices.clone(), start..end)?;
            }
            start = end;
        }
        Ok(())
    }
}

/// Adds the first `count` bound lights at every pixel.
pub(crate) fn shade_everywhere(
    frame: &mut Frame,
    bindings: &Bindings,
    count: u32,
    target: &Texture,
) -> Result<()> {
    if count == 0 {
        return Ok(());
    }
    let bindings = &bindings.own([frame.branching(&count)?]);
    let state = RasterState { blend: Blend::Add, ..Default::default() };
    let targets = Targets { colors: &[(target, Load::Keep)], depth: None };
    let mut pass = frame.raster_pass("lights everywhere", &targets, bindings.iter().copied())?;
    pass.bind(
        &Pipeline::new(&screen::TRIANGLE, Some(&volumes::EVERY_LIGHT), state),
        bindings,
        &(),
    )?;
    pass.draw(0..3, 0..1)
}

/// A sector whose faceted mesh holds all of `exact`.
fn enclosing(exact: Sector) -> Sector {
    let inset = (PI / SEGMENTS as f32).cos();
    let angle = match exact.angle {
        FRAC_PI_2.. => exact.angle,
        angle => (angle.tan() / inset).atan(),
    };
    Sector { radius: exact.radius / (inset * (angle / (2 * RINGS) as f32).cos()), angle, ..exact }
}

/// Rings around an axis, and the apex, as `Volume.vertex` in the shader.
fn sector_mesh() -> (Vec<Vec4>, Vec<u32>) {
    let mut vertices = vec![Vec4::W];
    for ring in 1..=RINGS {
        vertices.extend((0..SEGMENTS).map(|segment| {
            let (sine, cosine) = (segment as f32 * TAU / SEGMENTS as f32).sin_cos();
            Vec4::new(ring as f32 / RINGS as f32, cosine, sine, 1.0)
        }));
    }
    vertices.push(Vec4::ZERO);
    let at = |ring: u32, segment: u32| match ring {
        0 => 0,
        1..=RINGS => 1 + (ring - 1) * SEGMENTS + segment % SEGMENTS,
        _ => 1 + RINGS * SEGMENTS,
    };
    let quads = (0..=RINGS).flat_map(|ring| (0..SEGMENTS).map(move |segment| (ring, segment)));
    let indices = quads
        .flat_map(|(r, s)| {
            [[at(r, s), at(r + 1, s), at(r + 1, s + 1)], [at(r, s), at(r + 1, s + 1), at(r, s + 1)]]
        })
        .filter(|&[a, b, c]| a != b && b != c && c != a)
        .flatten();
    (vertices, indices.collect())
}
