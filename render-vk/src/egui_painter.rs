//! Draws egui's output as a pass of the graph.

use ash::vk::Format;
use egui::epaint::{ImageDelta, Primitive};
use egui::{ClippedPrimitive, ImageData, TextureFilter, TextureId, TexturesDelta};
use glam::{UVec2, Vec2};
use hashbrown::HashMap;

use crate::shaders::egui as shader;
use crate::{
    Binding, Blend, Filter, Frame, Gpu, Load, Pipeline, PixelFormat, Pixels, RasterState, Result,
    Sampler, Stream, Targets, Texture,
};

static STREAMS: [Stream; 1] = [Stream {
    stride: 20,
    per_instance: false,
    attributes: &[
        (0, Format::R32G32_SFLOAT, 0),
        (1, Format::R32G32_SFLOAT, 8),
        (2, Format::R8G8B8A8_UNORM, 16),
    ],
}];

/// Keeps egui's textures, and draws its meshes. Paint callbacks are skipped.
#[derive(Default)]
pub struct EguiPainter {
    textures: HashMap<TextureId, (Texture, Sampler)>,
    /// Freed by the last update, but still needed by the meshes that came with it.
    freed: Vec<TextureId>,
}

impl EguiPainter {
    /// Lets egui show one of your textures as `TextureId::User(id)`; `None` forgets it.
    pub fn set_user_texture(&mut self, id: u64, texture: Option<&Texture>) {
        match texture {
            Some(texture) => {
                self.textures.insert(TextureId::User(id), (texture.clone(), Sampler::BILINEAR))
            }
            None => self.textures.remove(&TextureId::User(id)),
        };
    }

    /// Applies and empties a frame's changes of texture. Call it for every frame, drawn or not.
    pub fn update(&mut self, gpu: &Gpu, changes: &mut TexturesDelta) -> Result<()> {
        for id in self.freed.drain(..) {
            self.textures.remove(&id);
        }
        self.freed.extend(changes.free.drain());
        changes.set.drain().try_for_each(|(id, deltas)| {
            deltas.iter().try_for_each(|delta| self.set(gpu, id, delta))
        })
    }

    fn set(&mut self, gpu: &Gpu, id: TextureId, delta: &ImageDelta) -> Result<()> {
        let ImageData::Color(image) = &delta.image;
        let vector = |pair: [usize; 2]| UVec2::from(pair.map(|side| side as u32));
        let (size, bytes) = (vector(image.size), bytemuck::cast_slice(&image.pixels));
        if let Some((corner, (texture, _))) = delta.pos.zip(self.textures.get(&id)) {
            return texture.write(gpu, vector(corner), size, bytes);
        }
        let texture = Texture::from_pixels(
            gpu,
            &Pixels { size, bytes, format: PixelFormat::Unorm, mipmaps: false },
        )?;
        let filter = if delta.options.magnification == TextureFilter::Nearest {
            Filter::Nearest
        } else {
            Filter::Linear
        };
        self.textures.insert(
            id,
            (texture, Sampler { magnify: filter, minify: filter, ..Sampler::BILINEAR }),
        );
        Ok(())
    }

    /// Draws over `target`, a [`Texture::target`].
    pub fn draw(
        &self,
        frame: &mut Frame,
        primitives: &[ClippedPrimitive],
        pixels_per_point: f32,
        target: &Texture,
    ) -> Result<()> {
        if primitives.is_empty() {
            return Ok(());
        }
        let state = RasterState { blend: Blend::Premultiplied, ..Default::default() };
        let pipeline = Pipeline {
            streams: &STREAMS,
            ..Pipeline::new(&shader::VERTEX, Some(&shader::FRAGMENT), state)
        };
        let mut pass = frame.raster_pass(
            "ui",
            &Targets { colors: &[(target, Load::Keep)], depth: None },
            [],
        )?;
        for ClippedPrimitive { clip_rect, primitive } in primitives {
            let Primitive::Mesh(mesh) = primitive else { continue };
            let Some((texture, sampler)) =
                self.textures.get(&mesh.texture_id).filter(|_| mesh.is_valid())
            else {
                continue;
            };
            let [min, max] = [clip_rect.min, clip_rect.max]
                .map(|p| (Vec2::new(p.x, p.y) * pixels_per_point).round().as_uvec2());
            pass.scissor(min, max.saturating_sub(min));
            let points = target.size().as_vec2() / pixels_per_point;
            pass.bind(
                &pipeline,
                &[Binding::Sampled(texture), Binding::Sampler(*sampler)],
                &points,
            )?;
            let (vertices, indices) = (pass.upload(&mesh.vertices)?, pass.upload(&mesh.indices)?);
            pass.vertices([vertices])?;
            pass.draw_indexed(indices, 0..mesh.indices.len() as u32, 0..1)?;
        }
        Ok(())
    }
}
