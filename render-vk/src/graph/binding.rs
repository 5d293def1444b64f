//! What shaders are given, declared to the graph and pushed as descriptors.

use ash::vk::{self, DescriptorType as Kind, ImageLayout, ImageUsageFlags as Usage};

use super::Frame;
use super::barrier::Use;
use crate::error::ensure;
use crate::{Result, Sampler, Slice, Texture};

/// The least `maxPushDescriptors` that a device may have.
pub(super) const MAX_BINDINGS: usize = 32;

/// A resource, and how a shader uses it. Its place in a list is its binding in descriptor set 0.
#[derive(Clone, Copy)]
pub enum Binding<'a> {
    /// A gap in the numbering.
    None,
    /// A uniform buffer.
    Uniform(Slice<'a>),
    /// A storage buffer that is only read. It also declares vertices and indices.
    Read(Slice<'a>),
    /// A storage buffer that is written, and perhaps read.
    Write(Slice<'a>),
    /// A sampled image, with all its levels.
    Sampled(&'a Texture),
    /// One level of a storage image that is written.
    Storage(&'a Texture, u32),
    /// A sampler.
    Sampler(Sampler),
}

/// The descriptor type of each binding in a list, as part of a pipeline's key.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Signature(u128);

impl Signature {
    pub(super) fn of(bindings: &[Binding]) -> Result<Self> {
        ensure!(bindings.len() <= MAX_BINDINGS, "a shader takes at most {MAX_BINDINGS} bindings");
        let code = |binding: &Binding| binding.kind().map_or(0, |kind| kind.as_raw() as u128 + 1);
        Ok(Self(bindings.iter().rev().fold(0, |packed, binding| packed << 4 | code(binding))))
    }

    pub(super) fn kinds(self) -> impl Iterator<Item = (u32, Kind)> {
        (0..MAX_BINDINGS as u32).filter_map(move |index| {
            let code = (self.0 >> (4 * index)) as u8 & 15;
            Some((index, Kind::from_raw(code.checked_sub(1)?.into())))
        })
    }
}

impl Binding<'_> {
    fn kind(&self) -> Option<Kind> {
        Some(match self {
            Self::None => return None,
            Self::Uniform(_) => Kind::UNIFORM_BUFFER,
            Self::Read(_) | Self::Write(_) => Kind::STORAGE_BUFFER,
            Self::Sampled(_) => Kind::SAMPLED_IMAGE,
            Self::Storage(..) => Kind::STORAGE_IMAGE,
            Self::Sampler(_) => Kind::SAMPLER,
        })
    }

    fn usage(&self, stages: vk::PipelineStageFlags2) -> Use {
        Use { stages, writes: matches!(self, Self::Write(_) | Self::Storage(..)) }
    }
}

impl Frame<'_> {
    /// Adds a binding to the barrier of the pass being declared.
    pub(super) fn declare(
        &mut self,
        binding: Binding,
        stages: vk::PipelineStageFlags2,
    ) -> Result<()> {
        let usage = binding.usage(stages);
        match binding {
            Binding::None | Binding::Sampler(_) => Ok(()),
            Binding::Uniform(slice) | Binding::Read(slice) | Binding::Write(slice) => {
                self.declare_slice(slice, usage)
            }
            Binding::Sampled(texture) => {
                self.declare_texture(texture, Usage::SAMPLED, texture.read_layout(), usage)
            }
            Binding::Storage(texture, _) => {
                self.declare_texture(texture, Usage::STORAGE, ImageLayout::GENERAL, usage)
            }
        }
    }

    pub(super) fn declare_slice(&mut self, slice: Slice, usage: Use) -> Result<()> {
        if let Some(state) = slice.state(self.gpu.device(), self.number)? {
            self.ring.barrier.buffer(&mut state.lock(), usage);
        }
        Ok(())
    }

    pub(super) fn declare_texture(
        &mut self,
        texture: &Texture,
        needs: Usage,
        layout: ImageLayout,
        usage: Use,
    ) -> Result<()> {
        texture.require(self.gpu.device(), needs)?;
        let consistent = self.ring.barrier.texture(texture, layout, usage);
        ensure!(
            consistent,
            "a pass uses {} in two ways that exclude each other",
            texture.desc().name
        );
        Ok(())
    }

    /// Checks that the current pass declared a slice, or that it is shared.
    pub(super) fn check_slice(&self, slice: Slice, usage: Use) -> Result<()> {
        let declared = match slice.state(self.gpu.device(), self.number)? {
            Some(state) => state.lock().allows(usage, self.ring.barrier.pass),
            None => !usage.writes,
        };
        ensure!(declared, "a pass uses a buffer that it did not declare");
        ensure!(slice.size > 0, "a pass uses an empty buffer");
        Ok(())
    }

    fn describe_slice(
        &self,
        slice: Slice,
        usage: Use,
        most: u32,
    ) -> Result<vk::DescriptorBufferInfo> {
        self.check_slice(slice, usage)?;
        let Slice { handle: buffer, offset, size: range, .. } = slice;
        ensure!(offset % 256 == 0, "a bound buffer must start at a multiple of 256 bytes");
        ensure!(range <= most.into(), "a binding has {range} bytes; this GPU's limit is {most}");
        Ok(vk::DescriptorBufferInfo { buffer, offset, range })
    }

    fn describe_texture(
        &self,
        texture: &Texture,
        level: Option<u32>,
        usage: Use,
    ) -> Result<vk::DescriptorImageInfo> {
        let name = texture.desc().name;
        texture.require(self.gpu.device(), level.map_or(Usage::SAMPLED, |_| Usage::STORAGE))?;
        let state = texture.0.state.lock();
        let readable = state.layout == texture.read_layout()
            || state.layout == ImageLayout::DEPTH_READ_ONLY_STENCIL_ATTACHMENT_OPTIMAL;
        let declared = readable && state.allows(usage, self.ring.barrier.pass);
        ensure!(declared, "a pass uses {name} without declaring it");
        let view = level.map_or(Some(&texture.0.sampled), |at| texture.0.levels.get(at as usize));
        let view = view.ok_or_else(|| crate::error::invalid!("{name} has no such level"))?;
        Ok(vk::DescriptorImageInfo::default().image_view(*view).image_layout(state.layout))
    }

    /// Binds a pipeline and its resources.
    pub(super) fn bind(
        &mut self,
        point: vk::PipelineBindPoint,
        (pipeline, layout): (vk::Pipeline, vk::PipelineLayout),
        bindings: &[Binding],
        stages: vk::PipelineStageFlags2,
    ) -> Result<()> {
        let device = self.gpu.device();
        let limits = &device.properties.limits;
        let mut buffers = [vk::DescriptorBufferInfo::default(); MAX_BINDINGS];
        let mut images = [vk::DescriptorImageInfo::default(); MAX_BINDINGS];
        for ((binding, buffer), image) in bindings.iter().zip(&mut buffers).zip(&mut images) {
            let usage = binding.usage(stages);
            match *binding {
                Binding::None => {}
                Binding::Uniform(slice) => {
                    *buffer = self.describe_slice(slice, usage, limits.max_uniform_buffer_range)?;
                }
                Binding::Read(slice) | Binding::Write(slice) => {
                    *buffer = self.describe_slice(slice, usage, limits.max_storage_buffer_range)?;
                }
                Binding::Sampled(texture) => {
                    *image = self.describe_texture(texture, None, usage)?
                }
                Binding::Storage(texture, level) => {
                    *image = self.describe_texture(texture, Some(level), usage)?;
                }
                Binding::Sampler(sampler) => {
                    image.sampler = self.ring.pipelines.sampler(sampler)?
                }
            }
        }
        let mut writes = [vk::WriteDescriptorSet::default(); MAX_BINDINGS];
        let mut count = 0;
        for (index, binding) in bindings.iter().enumerate() {
            let Some(kind) = binding.kind() else { continue };
            let write = writes[count].dst_binding(index as u32).descriptor_type(kind);
            writes[count] = match kind {
                Kind::UNIFORM_BUFFER | Kind::STORAGE_BUFFER => {
                    write.buffer_info(&buffers[index..=index])
                }
                _ => write.image_info(&images[index..=index]),
            };
            count += 1;
        }
        // SAFETY: the layout was made from these bindings' signature, and each was checked above.
        unsafe {
            if std::mem::replace(&mut self.bound, pipeline) != pipeline {
                device.raw().cmd_bind_pipeline(self.commands, point, pipeline);
            }
            if count > 0 {
                let (push, writes) = (&device.push_descriptor, &writes[..count]);
                push.cmd_push_descriptor_set(self.commands, point, layout, 0, writes);
            }
        }
        Ok(())
    }

    pub(super) fn push_constants(
        &mut self,
        layout: vk::PipelineLayout,
        bytes: &[u8],
    ) -> Result<()> {
        let fits = bytes.len() <= 128 && bytes.len().is_multiple_of(4);
        ensure!(fits, "push constants are whole words, and 128 bytes at most");
        if !bytes.is_empty() {
            // SAFETY: every layout has one range of 128 bytes for all stages.
            unsafe {
                let all = vk::ShaderStageFlags::ALL;
                self.raw().cmd_push_constants(self.commands, layout, all, 0, bytes);
            }
        }
        Ok(())
    }
}
