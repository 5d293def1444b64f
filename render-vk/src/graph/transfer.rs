//! Copies and clears.

use ash::vk::{self, ImageLayout, ImageUsageFlags as Usage};
use glam::{UVec2, Vec4};

use super::barrier::{TRANSFER, Use};
use crate::error::ensure;
use crate::{Buffer, Frame, Result, Texture};

const SOURCE: ImageLayout = ImageLayout::TRANSFER_SRC_OPTIMAL;
const DESTINATION: ImageLayout = ImageLayout::TRANSFER_DST_OPTIMAL;

impl Frame<'_> {
    /// Fills every level of a colour texture.
    pub fn clear(&mut self, name: &'static str, texture: &Texture, color: Vec4) -> Result<()> {
        ensure!(texture.aspects() == vk::ImageAspectFlags::COLOR, "only colour can be cleared");
        self.gpu.record_uploads(self)?;
        self.fill(name, texture, color)
    }

    pub(crate) fn fill(
        &mut self,
        name: &'static str,
        texture: &Texture,
        color: Vec4,
    ) -> Result<()> {
        self.begin_pass(name, |frame| frame.declare_copy(None, Some(texture)))?;
        let value = vk::ClearColorValue { float32: color.into() };
        let range = texture.subresources();
        // SAFETY: the texture is a declared colour destination.
        unsafe {
            self.raw().cmd_clear_color_image(
                self.commands,
                texture.0.image,
                DESTINATION,
                &value,
                &[range],
            );
        }
        self.end_pass();
        Ok(())
    }

    /// Copies one colour texture over another, converting its format and scaling it to fit.
    pub fn blit(&mut self, name: &'static str, from: &Texture, to: &Texture) -> Result<()> {
        from.check_blit(to)?;
        self.gpu.record_uploads(self)?;
        self.begin_pass(name, |frame| frame.declare_copy(Some(from), Some(to)))?;
        self.blit_level((from, 0), (to, 0));
        self.end_pass();
        Ok(())
    }

    /// Copies squares, each a corner and a side, to the same places in a texture of the same shape.
    pub fn copy_squares(
        &mut self,
        name: &'static str,
        from: &Texture,
        to: &Texture,
        squares: impl IntoIterator<Item = (UVec2, u32)>,
    ) -> Result<()> {
        let alike = from.size() == to.size() && from.desc().format == to.desc().format;
        ensure!(alike, "{} and {} differ in size or format", from.desc().name, to.desc().name);
        self.gpu.record_uploads(self)?;
        self.begin_pass(name, |frame| frame.declare_copy(Some(from), Some(to)))?;
        for (corner, side) in squares {
            let size = from.size().saturating_sub(corner).min(UVec2::splat(side));
            if size.min_element() == 0 {
                continue;
            }
            let region = vk::ImageCopy {
                src_subresource: level(from, 0),
                src_offset: offset(corner, 0),
                dst_subresource: level(to, 0),
                dst_offset: offset(corner, 0),
                extent: extent(size),
            };
            // SAFETY: both are declared, and the region lies within them.
            unsafe {
                self.raw().cmd_copy_image(
                    self.commands,
                    from.0.image,
                    SOURCE,
                    to.0.image,
                    DESTINATION,
                    &[region],
                );
            }
        }
        self.end_pass();
        Ok(())
    }

    /// `from` is staging of the same size as `to`.
    pub(crate) fn copy_buffer(&mut self, from: &Buffer, to: &Buffer) -> Result<()> {
        self.begin_pass("upload", |frame| frame.declare_slice(to.all(), Use::write(TRANSFER)))?;
        let region = vk::BufferCopy::default().size(to.size());
        // SAFETY: the buffers have one size.
        unsafe { self.raw().cmd_copy_buffer(self.commands, from.0.handle, to.0.handle, &[region]) };
        self.end_pass();
        Ok(())
    }

    /// `from` is staging that holds exactly the rectangle, which lies within `to`.
    pub(crate) fn copy_pixels(
        &mut self,
        from: &Buffer,
        to: &Texture,
        corner: UVec2,
        size: UVec2,
    ) -> Result<()> {
        let levels = to.desc().levels;
        self.begin_pass("upload", |frame| frame.declare_copy(None, Some(to)))?;
        let region = vk::BufferImageCopy::default()
            .image_subresource(level(to, 0))
            .image_offset(offset(corner, 0))
            .image_extent(extent(size));
        // SAFETY: `Texture::write` checked the rectangle and the number of bytes.
        unsafe {
            self.raw().cmd_copy_buffer_to_image(
                self.commands,
                from.0.handle,
                to.0.image,
                DESTINATION,
                &[region],
            )
        };
        for level in (0..levels).filter(|_| levels > 1) {
            if level > 0 {
                self.blit_level((to, level - 1), (to, level));
            }
            self.synchronise(|frame| frame.ring.barrier.written_level(to, level));
        }
        self.end_pass();
        Ok(())
    }

    /// `to` is host-visible, and has the size of `from`'s top level.
    pub(crate) fn copy_to_host(&mut self, from: &Texture, to: &Buffer) -> Result<()> {
        self.begin_pass("read back", |frame| {
            frame.declare_copy(Some(from), None)?;
            frame.declare_slice(to.all(), Use::write(TRANSFER))
        })?;
        let region = vk::BufferImageCopy::default()
            .image_subresource(level(from, 0))
            .image_extent(extent(from.size()));
        // SAFETY: both are declared, and `Texture::read` sized the buffer.
        unsafe {
            self.raw().cmd_copy_image_to_buffer(
                self.commands,
                from.0.image,
                SOURCE,
                to.0.handle,
                &[region],
            )
        };
        self.end_pass();
        let host = Use::read(vk::PipelineStageFlags2::HOST);
        self.synchronise(|frame| frame.declare_slice(to.all(), host))?;
        self.share([crate::Binding::Sampled(from)])
    }

    fn declare_copy(&mut self, from: Option<&Texture>, to: Option<&Texture>) -> Result<()> {
        if let Some(from) = from {
            self.declare_texture(from, Usage::TRANSFER_SRC, SOURCE, Use::read(TRANSFER))?;
        }
        to.map_or(Ok(()), |to| {
            self.declare_texture(to, Usage::TRANSFER_DST, DESTINATION, Use::write(TRANSFER))
        })
    }

    fn blit_level(&mut self, from: (&Texture, u32), to: (&Texture, u32)) {
        let size = |(texture, level): (&Texture, u32)| (texture.size() >> level).max(UVec2::ONE);
        let region = vk::ImageBlit {
            src_subresource: level(from.0, from.1),
            src_offsets: [offset(UVec2::ZERO, 0), offset(size(from), 1)],
            dst_subresource: level(to.0, to.1),
            dst_offsets: [offset(UVec2::ZERO, 0), offset(size(to), 1)],
        };
        let filter = if size(from) == size(to) { vk::Filter::NEAREST } else { vk::Filter::LINEAR };
        // SAFETY: callers have checked the formats, and declared the levels as source and destination.
        unsafe {
            self.raw().cmd_blit_image(
                self.commands,
                from.0.0.image,
                SOURCE,
                to.0.0.image,
                DESTINATION,
                &[region],
                filter,
            );
        }
    }
}

fn level(texture: &Texture, mip_level: u32) -> vk::ImageSubresourceLayers {
    vk::ImageSubresourceLayers {
        aspect_mask: texture.aspects(),
        mip_level,
        base_array_layer: 0,
        layer_count: 1,
    }
}

fn offset(corner: UVec2, z: i32) -> vk::Offset3D {
    vk::Offset3D { x: corner.x as i32, y: corner.y as i32, z }
}

fn extent(size: UVec2) -> vk::Extent3D {
    vk::Extent3D { width: size.x, height: size.y, depth: 1 }
}
