//! Graphics pipelines as plain descriptions.

use ash::vk::{self, BlendFactor as Factor};

use crate::Shader;

pub(super) const MAX_COLORS: usize = 4;

/// Shaders and fixed state for drawing triangles.
#[derive(Clone, Copy, Debug)]
pub struct Pipeline<'a> {
    /// The vertex stage.
    pub vertex: &'a Shader,
    /// The control and evaluation stages, which take patches of three vertices.
    pub tessellation: Option<[&'a Shader; 2]>,
    /// The fragment stage; `None` draws depth and stencil alone.
    pub fragment: Option<&'a Shader>,
    /// The vertex buffers.
    pub streams: &'static [Stream],
    /// Blending, depth and stencil.
    pub state: RasterState,
    /// Which faces are discarded.
    pub cull: vk::CullModeFlags,
    /// Which way a front face winds on the screen.
    pub front_face: vk::FrontFace,
}

impl<'a> Pipeline<'a> {
    /// A pipeline with no vertex buffers, that draws both faces.
    pub fn new(vertex: &'a Shader, fragment: Option<&'a Shader>, state: RasterState) -> Self {
        let (cull, front_face) = (vk::CullModeFlags::NONE, vk::FrontFace::COUNTER_CLOCKWISE);
        Self { vertex, tessellation: None, fragment, streams: &[], state, cull, front_face }
    }
}

/// The layout of one vertex buffer.
#[derive(Debug)]
pub struct Stream {
    /// Bytes from one element to the next.
    pub stride: u32,
    /// Whether it advances by instance instead of by vertex.
    pub per_instance: bool,
    /// Each attribute's location, format and offset.
    pub attributes: &'static [(u32, vk::Format, u32)],
}

/// The format of a `vec4` attribute.
pub(crate) const VEC4: vk::Format = vk::Format::R32G32B32A32_SFLOAT;

impl Stream {
    pub(crate) const fn vertices(
        stride: u32,
        attributes: &'static [(u32, vk::Format, u32)],
    ) -> Self {
        Self { stride, per_instance: false, attributes }
    }

    /// One `T` for each instance.
    pub(crate) const fn instances<T>(attributes: &'static [(u32, vk::Format, u32)]) -> Self {
        Self { stride: size_of::<T>() as u32, per_instance: true, attributes }
    }
}

/// How a fragment's colour joins the target's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Blend {
    /// It replaces it.
    #[default]
    Replace,
    /// It is added.
    Add,
    /// It is laid over, having been multiplied by its alpha.
    Premultiplied,
}

/// A stencil test against zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stencil {
    /// The comparison.
    pub compare: vk::CompareOp,
    /// What a fragment that passes both tests does.
    pub pass: vk::StencilOp,
    /// What a front face, and a back face, does where it fails the depth test.
    pub depth_fail: [vk::StencilOp; 2],
}

/// The fixed-function state of a [`Pipeline`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct RasterState {
    /// Blending, for all colour targets.
    pub blend: Blend,
    /// The depth test, if any.
    pub depth_test: Option<vk::CompareOp>,
    /// Whether depth is written.
    pub depth_write: bool,
    /// Clamps depth instead of clipping at the near and far planes.
    pub depth_clamp: bool,
    /// Adds this many times a triangle's depth slope to its depth.
    pub slope_bias: i8,
    /// The stencil test, if any.
    pub stencil: Option<Stencil>,
}

/// The formats of a pass's targets. Unused ones are `UNDEFINED`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Formats {
    pub(super) colors: [vk::Format; MAX_COLORS],
    pub(super) depth: vk::Format,
    pub(super) stencil: bool,
}

impl Pipeline<'_> {
    /// Describes the pipeline to Vulkan, and passes that to `create`.
    pub(super) fn describe<R>(
        &self,
        formats: Formats,
        create: impl FnOnce(vk::GraphicsPipelineCreateInfo) -> R,
    ) -> R {
        let (mut buffers, mut attributes) = (Vec::new(), Vec::new());
        for (binding, stream) in (0..).zip(self.streams) {
            let input_rate = vk::VertexInputRate::from_raw(stream.per_instance.into());
            buffers.push(vk::VertexInputBindingDescription {
                binding,
                stride: stream.stride,
                input_rate,
            });
            attributes.extend(stream.attributes.iter().map(|&(location, format, offset)| {
                vk::VertexInputAttributeDescription { location, binding, format, offset }
            }));
        }
        let input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&buffers)
            .vertex_attribute_descriptions(&attributes);
        let assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(match self.tessellation {
                Some(_) => vk::PrimitiveTopology::PATCH_LIST,
                None => vk::PrimitiveTopology::TRIANGLE_LIST,
            });
        let patches = vk::PipelineTessellationStateCreateInfo::default().patch_control_points(3);
        let viewport =
            vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let raster = vk::PipelineRasterizationStateCreateInfo::default()
            .line_width(1.0)
            .depth_clamp_enable(self.state.depth_clamp)
            .depth_bias_enable(self.state.slope_bias != 0)
            .depth_bias_slope_factor(self.state.slope_bias.into());
        let samples = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let depth = self.depth_and_stencil();

        let colors =
            formats.colors.iter().take_while(|&&format| format != vk::Format::UNDEFINED).count();
        let blends = [self.blending(); MAX_COLORS];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends[..colors]);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&[
            vk::DynamicState::VIEWPORT,
            vk::DynamicState::SCISSOR,
            vk::DynamicState::CULL_MODE,
            vk::DynamicState::FRONT_FACE,
        ]);
        let mut rendering = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&formats.colors[..colors])
            .depth_attachment_format(formats.depth)
            .stencil_attachment_format(if formats.stencil {
                formats.depth
            } else {
                vk::Format::UNDEFINED
            });
        create(
            vk::GraphicsPipelineCreateInfo::default()
                .vertex_input_state(&input)
                .input_assembly_state(&assembly)
                .tessellation_state(&patches)
                .viewport_state(&viewport)
                .rasterization_state(&raster)
                .multisample_state(&samples)
                .depth_stencil_state(&depth)
                .color_blend_state(&blend)
                .dynamic_state(&dynamic)
                .push_next(&mut rendering),
        )
    }

    fn depth_and_stencil(&self) -> vk::PipelineDepthStencilStateCreateInfo<'static> {
        let RasterState { depth_test, depth_write, stencil, .. } = self.state;
        let face = |side: usize| {
            stencil.map_or_else(Default::default, |stencil| vk::StencilOpState {
                pass_op: stencil.pass,
                depth_fail_op: stencil.depth_fail[side],
                compare_op: stencil.compare,
                compare_mask: 0xff,
                write_mask: 0xff,
                ..Default::default()
            })
        };
        vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(depth_test.is_some())
            .depth_compare_op(depth_test.unwrap_or_default())
            .depth_write_enable(depth_write)
            .stencil_test_enable(stencil.is_some())
            .front(face(0))
            .back(face(1))
    }

    fn blending(&self) -> vk::PipelineColorBlendAttachmentState {
        let kept = match self.state.blend {
            Blend::Replace => Factor::ZERO,
            Blend::Add => Factor::ONE,
            Blend::Premultiplied => Factor::ONE_MINUS_SRC_ALPHA,
        };
        let written = self.fragment.map(|_| vk::ColorComponentFlags::RGBA);
        vk::PipelineColorBlendAttachmentState::default()
            .color_write_mask(written.unwrap_or_default())
            .blend_enable(self.state.blend != Blend::Replace)
            .src_color_blend_factor(Factor::ONE)
            .src_alpha_blend_factor(Factor::ONE)
            .dst_color_blend_factor(kept)
            .dst_alpha_blend_factor(kept)
    }
}
