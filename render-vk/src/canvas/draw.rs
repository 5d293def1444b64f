//! Records a canvas's batches.

use ash::vk::Format;
use bytemuck::{Pod, Zeroable};
use glam::{Affine2, UVec2, Vec2};

use super::{Canvas, Quad, TEXTURE_SLOTS};
use crate::graph::VEC4;
use crate::shaders::canvas;
use crate::{
    Binding, Blend, Frame, Load, Pipeline, RasterState, Result, Sampler, Stream, Targets, Texture,
};

const COLOR: Format = Format::R8G8B8A8_UNORM;
static STREAMS: [Stream; 1] = [Stream::instances::<Quad>(&[
    (0, VEC4, 0),
    (1, VEC4, 16),
    (2, VEC4, 32),
    (3, COLOR, 48),
    (4, COLOR, 52),
    (5, Format::R32G32_UINT, 56),
])];

/// `Batch` in the shader.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Constants {
    pixel_from_world: [f32; 6],
    size: Vec2,
    linear_textures: [u32; 4],
}

impl Canvas {
    /// Draws into a [`Texture::target`], and returns how many draws that took. With [`Load::Keep`] the
    /// texture persists from frame to frame, and can then be a sprite or a material's map.
    pub fn draw(&self, frame: &mut Frame, target: &Texture, load: Load) -> Result<usize> {
        if self.quads.is_empty() && load == Load::Keep {
            return Ok(0);
        }
        let white = frame.gpu().white();
        let (quads, indices) = (frame.upload(&self.quads)?, frame.upload(&[0u32, 1, 2, 2, 1, 3])?);
        let targets = Targets { colors: &[(target, load)], depth: None };
        let mut pass =
            frame.raster_pass("canvas", &targets, self.textures.iter().map(Binding::Sampled))?;
        pass.vertices([quads])?;
        for (index, batch) in self.batches.iter().enumerate() {
            let next = self.batches.get(index + 1);
            let textures = &self.textures
                [batch.first_texture..next.map_or(self.textures.len(), |next| next.first_texture)];
            let filter = batch.state.filter;
            let sampler = Sampler {
                magnify: filter,
                minify: filter,
                mipmaps: Some(filter),
                ..Sampler::BILINEAR
            };
            let mut bindings = [Binding::Sampled(white); 1 + TEXTURE_SLOTS];
            bindings[0] = Binding::Sampler(sampler);
            let mut linear = 0;
            for (slot, texture) in textures.iter().enumerate() {
                bindings[1 + slot] = Binding::Sampled(texture);
                linear |= u32::from(matches!(
                    texture.desc().format,
                    Format::R8G8B8A8_SRGB | Format::R16G16B16A16_SFLOAT
                )) << slot;
            }

            let fragment = [&canvas::SHAPES, &canvas::ONE_TEXTURE, &canvas::MANY_TEXTURES]
                [textures.len().min(2)];
            let state = RasterState { blend: Blend::Premultiplied, ..Default::default() };
            let camera = batch
                .state
                .camera
                .map_or(Affine2::IDENTITY, |camera| camera.pixel_from_world(target.size()));
            let constants = Constants {
                pixel_from_world: camera.to_cols_array(),
                size: target.size().as_vec2(),
                linear_textures: [linear; 4],
            };
            pass.bind(
                &Pipeline {
                    streams: &STREAMS,
                    ..Pipeline::new(&canvas::VERTEX, Some(fragment), state)
                },
                &bindings,
                &constants,
            )?;
            let [corner, size] = batch.state.scissor.unwrap_or([UVec2::ZERO, target.size()]);
            pass.scissor(corner, size);
            let end = next.map_or(self.quads.len(), |next| next.first_quad);
            pass.draw_indexed(indices, 0..6, batch.first_quad as u32..end as u32)?;
        }
        drop(pass);
        frame.share([Binding::Sampled(target)])?;
        Ok(self.batches.len())
    }
}
