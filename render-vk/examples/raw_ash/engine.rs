//! A very small engine in raw ash. It asks the renderer only what to enable.

use std::ffi::c_void;
use std::sync::{Arc, Mutex};

use jogak_render_vk::ash::{self, ext, vk};
use jogak_render_vk::glam::Vec4;
use jogak_render_vk::gpu_allocator::MemoryLocation;
use jogak_render_vk::gpu_allocator::vulkan::*;
use jogak_render_vk::{AdoptDesc, Requirements, SharedAllocator};

use crate::{Fallible, SIZE};

const EXTENT: vk::Extent3D = vk::Extent3D { width: SIZE.x, height: SIZE.y, depth: 1 };

pub(crate) struct Image {
    pub(crate) handle: vk::Image,
    pub(crate) format: vk::Format,
    pub(crate) usage: vk::ImageUsageFlags,
}

pub(crate) struct Engine {
    entry: ash::Entry,
    instance: ash::Instance,
    messenger: vk::DebugUtilsMessengerEXT,
    physical: vk::PhysicalDevice,
    device: ash::Device,
    family: u32,
    allocator: Option<SharedAllocator>,
    pool: vk::CommandPool,
    commands: vk::CommandBuffer,
    images: Vec<vk::Image>,
    buffers: Vec<vk::Buffer>,
    memory: Vec<Allocation>,
}

unsafe extern "system" fn abort_on_message(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT,
    _: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid data.
    panic!("{:?}", unsafe { (*data).message_as_c_str() });
}

impl Engine {
    pub(crate) fn new(validate: bool) -> Fallible<Self> {
        // SAFETY: ordinary Vulkan start-up; each description outlives its call.
        unsafe {
            let entry = ash::Entry::load()?;
            let application = vk::ApplicationInfo::default().api_version(Requirements::API_VERSION);
            let (layers, extensions) =
                ([c"VK_LAYER_KHRONOS_validation".as_ptr()], [ext::debug_utils::NAME.as_ptr()]);
            let info = vk::InstanceCreateInfo::default()
                .application_info(&application)
                .enabled_extension_names(&extensions);
            let instance = entry
                .create_instance(&info.enabled_layer_names(&layers[..validate.into()]), None)?;
            let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
                .message_severity(vk::DebugUtilsMessageSeverityFlagsEXT::ERROR)
                .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
                .pfn_user_callback(Some(abort_on_message));
            let messenger = ext::debug_utils::Instance::new(&entry, &instance)
                .create_debug_utils_messenger(&info, None)?;

            let physical = *instance.enumerate_physical_devices()?.first().ok_or("no device")?;
            let families = instance.get_physical_device_queue_family_properties(physical);
            let family = families
                .iter()
                .position(|family| family.queue_flags.contains(Requirements::QUEUE))
                .ok_or("no queue")? as u32;
            let queues = [vk::DeviceQueueCreateInfo::default()
                .queue_family_index(family)
                .queue_priorities(&[1.0])];
            let extensions = Requirements::EXTENSIONS.map(|name| name.as_ptr());
            let (features, mut features_13) = (
                Requirements::features(Default::default()),
                Requirements::features_13(Default::default()),
            );
            let info = vk::DeviceCreateInfo::default()
                .queue_create_infos(&queues)
                .enabled_extension_names(&extensions);
            let device = instance.create_device(
                physical,
                &info.enabled_features(&features).push_next(&mut features_13),
                None,
            )?;

            let allocator = Allocator::new(&AllocatorCreateDesc {
                instance: instance.clone(),
                device: device.clone(),
                physical_device: physical,
                debug_settings: Default::default(),
                buffer_device_address: false,
                allocation_sizes: Default::default(),
            })?;
            let pool = device.create_command_pool(
                &vk::CommandPoolCreateInfo::default().queue_family_index(family),
                None,
            )?;
            let commands = device.allocate_command_buffers(
                &vk::CommandBufferAllocateInfo::default()
                    .command_pool(pool)
                    .command_buffer_count(1),
            )?[0];
            let (allocator, (images, buffers, memory)) =
                (Some(Arc::new(Mutex::new(allocator))), Default::default());
            Ok(Self {
                entry,
                instance,
                messenger,
                physical,
                device,
                family,
                allocator,
                pool,
                commands,
                images,
                buffers,
                memory,
            })
        }
    }

    pub(crate) fn handles(&self) -> AdoptDesc {
        AdoptDesc {
            instance: self.instance.clone(),
            debug_utils: true,
            physical_device: self.physical,
            device: self.device.clone(),
            features: Requirements::features(Default::default()),
            // SAFETY: the device has this queue.
            queue: unsafe { self.device.get_device_queue(self.family, 0) },
            queue_family: self.family,
            allocator: self.allocator.clone(),
        }
    }

    fn allocate(
        &mut self,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
    ) -> Fallible<&mut Allocation> {
        let (linear, allocation_scheme) =
            (location != MemoryLocation::GpuOnly, AllocationScheme::GpuAllocatorManaged);
        let desc = AllocationCreateDesc {
            name: "the engine's",
            requirements,
            location,
            linear,
            allocation_scheme,
        };
        let allocation = self
            .allocator
            .as_ref()
            .ok_or("no allocator")?
            .lock()
            .map_err(|_| "poisoned")?
            .allocate(&desc)?;
        Ok(self.memory.push_mut(allocation))
    }

    pub(crate) fn image(
        &mut self,
        format: vk::Format,
        usage: vk::ImageUsageFlags,
    ) -> Fallible<Image> {
        let usage = usage
            | vk::ImageUsageFlags::SAMPLED
            | vk::ImageUsageFlags::TRANSFER_SRC
            | vk::ImageUsageFlags::TRANSFER_DST;
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(EXTENT)
            .usage(usage);
        let device = self.device.clone();
        // SAFETY: the memory fits the image.
        unsafe {
            let handle = *self.images.push_mut(device.create_image(
                &info.mip_levels(1).array_layers(1).samples(vk::SampleCountFlags::TYPE_1),
                None,
            )?);
            let memory = self
                .allocate(device.get_image_memory_requirements(handle), MemoryLocation::GpuOnly)?;
            device.bind_image_memory(handle, memory.memory(), memory.offset())?;
            Ok(Image { handle, format, usage })
        }
    }

    /// A host-visible buffer that holds `bytes`.
    fn buffer(&mut self, bytes: &[u8]) -> Fallible<vk::Buffer> {
        let (device, usage) = (
            self.device.clone(),
            vk::BufferUsageFlags::TRANSFER_SRC | vk::BufferUsageFlags::TRANSFER_DST,
        );
        // SAFETY: the memory fits the buffer.
        unsafe {
            let buffer = *self.buffers.push_mut(device.create_buffer(
                &vk::BufferCreateInfo::default().size(bytes.len() as u64).usage(usage),
                None,
            )?);
            let memory = self.allocate(
                device.get_buffer_memory_requirements(buffer),
                MemoryLocation::GpuToCpu,
            )?;
            memory.mapped_slice_mut().ok_or("not mapped")?[..bytes.len()].copy_from_slice(bytes);
            device.bind_buffer_memory(buffer, memory.memory(), memory.offset())?;
            Ok(buffer)
        }
    }

    pub(crate) fn begin(&self) -> Fallible<vk::CommandBuffer> {
        // SAFETY: the command buffer is new.
        unsafe { self.device.begin_command_buffer(self.commands, &Default::default()) }?;
        Ok(self.commands)
    }

    /// Leaves the image in `TRANSFER_DST_OPTIMAL`.
    pub(crate) fn fill(&mut self, image: &Image, bytes: &[u8]) -> Fallible<()> {
        use vk::ImageAspectFlags as Aspect;
        let (buffer, layout) = (self.buffer(bytes)?, vk::ImageLayout::TRANSFER_DST_OPTIMAL);
        let aspects = if image.format == vk::Format::D32_SFLOAT_S8_UINT {
            Aspect::DEPTH | Aspect::STENCIL
        } else {
            Aspect::COLOR
        };
        let barriers = [vk::ImageMemoryBarrier2::default()
            .image(image.handle)
            .subresource_range(
                vk::ImageSubresourceRange::default()
                    .aspect_mask(aspects)
                    .level_count(1)
                    .layer_count(1),
            )
            .new_layout(layout)
            .dst_stage_mask(vk::PipelineStageFlags2::COPY)
            .dst_access_mask(vk::AccessFlags2::TRANSFER_WRITE)];
        // SAFETY: the command buffer is recording, and `bytes` cover the image.
        unsafe {
            self.device.cmd_pipeline_barrier2(
                self.commands,
                &vk::DependencyInfo::default().image_memory_barriers(&barriers),
            );
            self.device.cmd_copy_buffer_to_image(
                self.commands,
                buffer,
                image.handle,
                layout,
                &[whole(aspects & !Aspect::STENCIL)],
            );
        }
        Ok(())
    }

    /// The images are RGBA floats in `TRANSFER_SRC_OPTIMAL`.
    pub(crate) fn submit_and_read(&mut self, images: [&Image; 2]) -> Fallible<[Vec<Vec4>; 2]> {
        let (length, layout, queue) = (
            16 * SIZE.element_product() as usize,
            vk::ImageLayout::TRANSFER_SRC_OPTIMAL,
            self.handles().queue,
        );
        let to_host = [vk::MemoryBarrier2::default()
            .src_stage_mask(vk::PipelineStageFlags2::COPY)
            .src_access_mask(vk::AccessFlags2::TRANSFER_WRITE)
            .dst_stage_mask(vk::PipelineStageFlags2::HOST)
            .dst_access_mask(vk::AccessFlags2::HOST_READ)];
        // SAFETY: the command buffer is recording, and the buffers are read only after the wait.
        unsafe {
            for image in images {
                let buffer = self.buffer(&vec![0; length])?;
                self.device.cmd_copy_image_to_buffer(
                    self.commands,
                    image.handle,
                    layout,
                    buffer,
                    &[whole(vk::ImageAspectFlags::COLOR)],
                );
            }
            self.device.cmd_pipeline_barrier2(
                self.commands,
                &vk::DependencyInfo::default().memory_barriers(&to_host),
            );
            self.device.end_command_buffer(self.commands)?;
            self.device.queue_submit(
                queue,
                &[vk::SubmitInfo::default().command_buffers(&[self.commands])],
                vk::Fence::null(),
            )?;
            self.device.queue_wait_idle(queue)?;
        }
        let read = |memory: &Allocation| {
            memory
                .mapped_slice()
                .unwrap_or_default()
                .chunks(16)
                .take(length / 16)
                .map(bytemuck::pod_read_unaligned)
                .collect()
        };
        Ok(self.memory.last_chunk().ok_or("no buffers")?.each_ref().map(read))
    }
}

fn whole(aspect: vk::ImageAspectFlags) -> vk::BufferImageCopy {
    let layers = vk::ImageSubresourceLayers::default().aspect_mask(aspect).layer_count(1);
    vk::BufferImageCopy::default().image_subresource(layers).image_extent(EXTENT)
}

impl Drop for Engine {
    fn drop(&mut self) {
        // SAFETY: the queue is idle, and the renderer's objects are gone.
        unsafe {
            self.images.iter().for_each(|&image| self.device.destroy_image(image, None));
            self.buffers.iter().for_each(|&buffer| self.device.destroy_buffer(buffer, None));
            if let Some(Ok(mut allocator)) =
                self.allocator.take().and_then(Arc::into_inner).map(Mutex::into_inner)
            {
                self.memory.drain(..).for_each(|memory| _ = allocator.free(memory));
            }
            self.device.destroy_command_pool(self.pool, None);
            self.device.destroy_device(None);
            ext::debug_utils::Instance::new(&self.entry, &self.instance)
                .destroy_debug_utils_messenger(self.messenger, None);
            self.instance.destroy_instance(None);
        }
    }
}
