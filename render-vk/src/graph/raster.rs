//! Raster passes.

use std::ops::Range;

use ash::vk::{self, ImageLayout, ImageUsageFlags as Usage};
use bytemuck::Pod;
use glam::{UVec2, Vec4};

use super::barrier::{GRAPHICS, Use};
use super::binding::Signature;
use super::pipeline::{Formats, MAX_COLORS};
use crate::error::{ensure, invalid};
use crate::{Binding, Frame, Pipeline, Result, Slice, Texture};

/// What a colour target holds when a pass begins.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Load {
    /// What it held before.
    Keep,
    /// One colour.
    Clear(Vec4),
    /// Anything, as the pass writes all that will be read.
    Discard,
}

/// How a pass uses its depth target.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DepthAccess {
    /// Cleared to a depth, then tested and written.
    Clear(f32),
    /// Tested and written.
    Write,
    /// Only tested. Shaders may sample it.
    Test,
    /// As `Test`, with a stencil that is cleared to zero, tested and written.
    TestWithStencil,
}

/// What a raster pass draws into. All must have one size.
#[derive(Clone, Copy, Default)]
pub struct Targets<'a> {
    /// Up to four colour targets.
    pub colors: &'a [(&'a Texture, Load)],
    /// The depth target.
    pub depth: Option<(&'a Texture, DepthAccess)>,
}

/// Draws into a set of targets.
pub struct RasterPass<'f, 'g> {
    frame: &'f mut Frame<'g>,
    formats: Formats,
    size: UVec2,
    depth: Option<DepthAccess>,
    /// How many vertex streams the bound pipeline reads, and how many are bound.
    pipeline: Option<usize>,
    streams: usize,
}

impl<'g> Frame<'g> {
    /// Begins a raster pass that reads `resources`. The viewport starts as the whole target.
    pub fn raster_pass<'a>(
        &mut self,
        name: &'static str,
        targets: &Targets,
        resources: impl IntoIterator<Item = Binding<'a>>,
    ) -> Result<RasterPass<'_, 'g>> {
        let Targets { colors, depth } = *targets;
        let mut all = colors.iter().map(|color| color.0).chain(depth.map(|depth| depth.0));
        let size = all.next().ok_or_else(|| invalid!("the pass {name} has no target"))?.size();
        ensure!(all.all(|other| other.size() == size), "the targets of {name} differ in size");
        ensure!(colors.len() <= MAX_COLORS, "{name} has more than {MAX_COLORS} colour targets");

        let mut formats = Formats::default();
        let mut color_infos = [vk::RenderingAttachmentInfo::default(); MAX_COLORS];
        let mut depth_infos = [vk::RenderingAttachmentInfo::default(); 2];
        self.gpu.record_uploads(self)?;
        self.begin_pass(name, |frame| {
            for (index, &(texture, load)) in colors.iter().enumerate() {
                color_infos[index] = frame.color_target(texture, load)?;
                formats.colors[index] = texture.desc().format;
            }
            if let Some((texture, access)) = depth {
                depth_infos = frame.depth_target(texture, access)?;
                formats.depth = texture.desc().format;
                formats.stencil = access == DepthAccess::TestWithStencil;
            }
            resources.into_iter().try_for_each(|binding| match binding {
                Binding::Sampled(texture) if depth.is_some_and(|depth| depth.0 == texture) => {
                    Ok(())
                }
                _ => frame.declare(binding, GRAPHICS),
            })
        })?;

        let mut info = vk::RenderingInfo::default()
            .render_area(rectangle(UVec2::ZERO, size))
            .layer_count(1)
            .color_attachments(&color_infos[..colors.len()]);
        if depth.is_some() {
            info = info.depth_attachment(&depth_infos[0]);
        }
        if formats.stencil {
            info = info.stencil_attachment(&depth_infos[1]);
        }
        // SAFETY: the targets have these layouts and the usages for them. The pass's drop ends it.
        unsafe { self.raw().cmd_begin_rendering(self.commands, &info) };
        let depth = depth.map(|depth| depth.1);
        let mut pass = RasterPass { frame: self, formats, size, depth, pipeline: None, streams: 0 };
        pass.viewport(UVec2::ZERO, size);
        Ok(pass)
    }

    fn color_target(
        &mut self,
        texture: &Texture,
        load: Load,
    ) -> Result<vk::RenderingAttachmentInfo<'static>> {
        let layout = ImageLayout::COLOR_ATTACHMENT_OPTIMAL;
        self.declare_texture(texture, Usage::COLOR_ATTACHMENT, layout, Use::write(GRAPHICS))?;
        let info = attachment(texture, layout);
        Ok(match load {
            Load::Keep => info,
            Load::Discard => info.load_op(vk::AttachmentLoadOp::DONT_CARE),
            Load::Clear(color) => {
                info.load_op(vk::AttachmentLoadOp::CLEAR).clear_value(vk::ClearValue {
                    color: vk::ClearColorValue { float32: color.into() },
                })
            }
        })
    }

    /// The depth attachment, and the stencil attachment if `access` has one.
    fn depth_target(
        &mut self,
        texture: &Texture,
        access: DepthAccess,
    ) -> Result<[vk::RenderingAttachmentInfo<'static>; 2]> {
        let layout = match access {
            DepthAccess::Clear(_) | DepthAccess::Write => {
                ImageLayout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL
            }
            DepthAccess::Test => ImageLayout::DEPTH_STENCIL_READ_ONLY_OPTIMAL,
            DepthAccess::TestWithStencil => {
                let has_stencil = texture.aspects().contains(vk::ImageAspectFlags::STENCIL);
                ensure!(has_stencil, "{} needs a format with a stencil", texture.desc().name);
                ImageLayout::DEPTH_READ_ONLY_STENCIL_ATTACHMENT_OPTIMAL
            }
        };
        let usage = Use { stages: GRAPHICS, writes: access != DepthAccess::Test };
        self.declare_texture(texture, Usage::DEPTH_STENCIL_ATTACHMENT, layout, usage)?;
        let info = attachment(texture, layout);
        let cleared =
            |depth| info.load_op(vk::AttachmentLoadOp::CLEAR).clear_value(depth_value(depth));
        let depth = match access {
            DepthAccess::Clear(depth) => cleared(depth),
            DepthAccess::Write => info,
            _ => info.store_op(vk::AttachmentStoreOp::NONE),
        };
        Ok([depth, cleared(0.0)])
    }
}

impl RasterPass<'_, '_> {
    /// As [`Frame::upload`].
    pub fn upload<T: Pod>(&mut self, data: &[T]) -> Result<Slice<'static>> {
        self.frame.upload(data)
    }

    /// Draws into a rectangle of the target from now on, and sets the scissor to match.
    pub fn viewport(&mut self, offset: UVec2, size: UVec2) {
        let offset = offset.min(self.size - 1);
        let size = size.clamp(UVec2::ONE, self.size - offset);
        let ([x, y], [width, height]) = (offset.as_vec2().into(), size.as_vec2().into());
        let viewport = vk::Viewport { x, y, width, height, min_depth: 0.0, max_depth: 1.0 };
        // SAFETY: the rectangle is not empty and lies within the target.
        unsafe { self.frame.raw().cmd_set_viewport(self.frame.commands, 0, &[viewport]) };
        self.scissor(offset, size);
    }

    /// Discards all that falls outside a rectangle.
    pub fn scissor(&mut self, offset: UVec2, size: UVec2) {
        // SAFETY: the rectangle lies within the target.
        unsafe {
            self.frame.raw().cmd_set_scissor(self.frame.commands, 0, &[self.clip(offset, size)])
        };
    }

    /// Sets a rectangle of the depth target to one value.
    pub fn clear_depth(&mut self, offset: UVec2, size: UVec2, depth: f32) -> Result<()> {
        ensure!(self.writes_depth(), "the pass does not write depth");
        let rect = self.clip(offset, size);
        if rect.extent.width > 0 && rect.extent.height > 0 {
            let what = vk::ClearAttachment::default()
                .aspect_mask(vk::ImageAspectFlags::DEPTH)
                .clear_value(depth_value(depth));
            let area = vk::ClearRect { rect, base_array_layer: 0, layer_count: 1 };
            // SAFETY: the rectangle lies within a writable depth target.
            unsafe {
                self.frame.raw().cmd_clear_attachments(self.frame.commands, &[what], &[area])
            };
        }
        Ok(())
    }

    /// Binds a pipeline, built on first use, with its resources and push constants (`&()` for none).
    /// Each binding must have been declared or shared.
    pub fn bind(
        &mut self,
        pipeline: &Pipeline,
        bindings: &[Binding],
        constants: &impl Pod,
    ) -> Result<()> {
        self.pipeline = None;
        ensure!(
            self.writes_depth() || !pipeline.state.depth_write,
            "the pass does not write depth"
        );
        let frame = &mut *self.frame;
        let built =
            frame.ring.pipelines.graphics(pipeline, self.formats, Signature::of(bindings)?)?;
        frame.bind(vk::PipelineBindPoint::GRAPHICS, built, bindings, GRAPHICS)?;
        frame.push_constants(built.1, bytemuck::bytes_of(constants))?;
        // SAFETY: every pipeline leaves these two states dynamic.
        unsafe {
            frame.raw().cmd_set_cull_mode(frame.commands, pipeline.cull);
            frame.raw().cmd_set_front_face(frame.commands, pipeline.front_face);
        }
        self.pipeline = Some(pipeline.streams.len());
        Ok(())
    }

    /// Binds one buffer for each of the pipeline's streams.
    pub fn vertices<const N: usize>(&mut self, streams: [Slice; N]) -> Result<()> {
        streams.iter().try_for_each(|&slice| self.frame.check_slice(slice, Use::read(GRAPHICS)))?;
        let (buffers, offsets) = (streams.map(|s| s.handle), streams.map(|s| s.offset));
        // SAFETY: each slice is of this GPU and not empty, and every buffer can hold vertices.
        unsafe {
            self.frame.raw().cmd_bind_vertex_buffers(self.frame.commands, 0, &buffers, &offsets)
        };
        self.streams = N;
        Ok(())
    }

    /// Draws a range of vertices.
    pub fn draw(&mut self, vertices: Range<u32>, instances: Range<u32>) -> Result<()> {
        self.check_ready()?;
        let (count, copies) = (vertices.len() as u32, instances.len() as u32);
        // SAFETY: all is bound; staying within it is the shader's contract.
        unsafe {
            self.frame.raw().cmd_draw(
                self.frame.commands,
                count,
                copies,
                vertices.start,
                instances.start,
            );
        }
        Ok(())
    }

    /// Draws a range of the 32-bit `indices`.
    pub fn draw_indexed(
        &mut self,
        indices: Slice,
        range: Range<u32>,
        instances: Range<u32>,
    ) -> Result<()> {
        self.check_ready()?;
        self.frame.check_slice(indices, Use::read(GRAPHICS))?;
        let fits = indices.offset.is_multiple_of(4) && u64::from(range.end) * 4 <= indices.size;
        ensure!(fits, "a draw reads indices outside their buffer");
        let (device, commands) = (self.frame.raw(), self.frame.commands);
        let (count, copies) = (range.len() as u32, instances.len() as u32);
        // SAFETY: all is bound, and the range was checked; the rest is the shader's contract.
        unsafe {
            device.cmd_bind_index_buffer(
                commands,
                indices.handle,
                indices.offset,
                vk::IndexType::UINT32,
            );
            device.cmd_draw_indexed(commands, count, copies, range.start, 0, instances.start);
        }
        Ok(())
    }

    fn check_ready(&self) -> Result<()> {
        let ready = self.pipeline.is_some_and(|streams| streams <= self.streams);
        ensure!(ready, "a draw needs a pipeline, and a buffer for each of its streams");
        Ok(())
    }

    fn writes_depth(&self) -> bool {
        matches!(self.depth, Some(DepthAccess::Clear(_) | DepthAccess::Write))
    }

    fn clip(&self, offset: UVec2, size: UVec2) -> vk::Rect2D {
        let offset = offset.min(self.size);
        rectangle(offset, size.min(self.size - offset))
    }
}

impl Drop for RasterPass<'_, '_> {
    fn drop(&mut self) {
        // SAFETY: `raster_pass` began rendering.
        unsafe { self.frame.raw().cmd_end_rendering(self.frame.commands) };
        self.frame.end_pass();
    }
}

fn attachment(texture: &Texture, layout: ImageLayout) -> vk::RenderingAttachmentInfo<'static> {
    vk::RenderingAttachmentInfo::default()
        .image_view(texture.0.levels[0])
        .image_layout(layout)
        .load_op(vk::AttachmentLoadOp::LOAD)
        .store_op(vk::AttachmentStoreOp::STORE)
}

fn depth_value(depth: f32) -> vk::ClearValue {
    let depth = depth.clamp(0.0, 1.0);
    vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth, stencil: 0 } }
}

fn rectangle(offset: UVec2, size: UVec2) -> vk::Rect2D {
    let offset = vk::Offset2D { x: offset.x as i32, y: offset.y as i32 };
    vk::Rect2D { offset, extent: vk::Extent2D { width: size.x, height: size.y } }
}
