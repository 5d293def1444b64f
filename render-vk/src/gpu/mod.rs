//! The device layer: choosing or adopting a GPU, and the resources that live on it.

mod buffer;
mod device;
mod instance;
mod sampler;
mod select;
mod shader;
mod texture;
mod upload;
#[cfg(feature = "window")]
mod window;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use ash::vk;
use parking_lot::Mutex;

pub use buffer::{Buffer, Slice};
pub use device::SharedAllocator;
pub(crate) use device::{Device, Garbage};
pub use instance::ValidationLog;
pub use sampler::{Filter, Sampler, Wrap};
pub use select::Requirements;
pub use shader::Shader;
pub(crate) use shader::WeakShader;
pub use texture::{PixelFormat, Pixels, Texture, TextureDesc};
#[cfg(feature = "window")]
pub use window::Window;

use crate::graph::{Frame, PassTime, Queue};
use crate::{Error, Result};
use device::Handles;
use instance::Instance;
use select::Choice;

/// How to open a GPU.
#[derive(Clone, Debug, Default)]
pub struct GpuDesc {
    /// A device's index, or part of its name. If `None`, the variable `JOGAK_GPU` is read, and
    /// failing that the most powerful kind of device is taken.
    pub device: Option<String>,
    /// Turns on the validation layer, synchronisation included. See [`Gpu::validation_log`].
    pub validate: bool,
    /// A file in which compiled pipelines are kept between runs.
    pub pipeline_cache: Option<PathBuf>,
    /// Bytes past which allocation fails with [`Error::OutOfMemory`].
    pub memory_budget: Option<u64>,
}

/// An engine's own Vulkan objects, for [`Gpu::adopt`].
pub struct AdoptDesc {
    /// The instance.
    pub instance: ash::Instance,
    /// Whether the instance has `VK_EXT_debug_utils`, for names and labels.
    pub debug_utils: bool,
    /// The physical device behind `device`.
    pub physical_device: vk::PhysicalDevice,
    /// A device made with the [`Requirements`].
    pub device: ash::Device,
    /// The features that `device` was made with.
    pub features: vk::PhysicalDeviceFeatures,
    /// The queue on which all work is submitted.
    pub queue: vk::Queue,
    /// Its family.
    pub queue_family: u32,
    /// The engine's allocator. If `None`, the renderer makes its own.
    pub allocator: Option<SharedAllocator>,
}

/// An open GPU. Clones share it, and resources may be made from any thread.
#[derive(Clone)]
pub struct Gpu(Arc<Shared>);

struct Shared {
    device: Arc<Device>,
    queue: Queue,
    uploads: Mutex<upload::Pending>,
    white: Texture,
}

impl Gpu {
    /// Opens a GPU with no window.
    pub fn new(desc: &GpuDesc) -> Result<Self> {
        let instance = Instance::new(desc.validate, &[])?;
        let choice = Self::choose(&instance, desc, None)?;
        let device = choice.create_device(&instance)?;
        Self::open(Handles { device, instance }, &choice, desc)
    }

    /// Works on an engine's device, queue and allocator, and destroys none of them.
    ///
    /// # Safety
    /// The handles must be valid, belong together, meet the [`Requirements`], and outlive the result
    /// and all that is made from it. No other thread may use the queue during a call on a `Gpu` or a
    /// [`Frame`], or while one is dropped.
    pub unsafe fn adopt(desc: AdoptDesc) -> Result<Self> {
        if let Some(feature) = Requirements::missing_feature(&desc.features) {
            return Err(Error::NoGpu(format!("the device was made without {feature}")));
        }
        let instance = Instance::adopt(desc.instance, desc.debug_utils);
        let handles = Handles { device: desc.device, instance };
        let device =
            Device::new(handles, desc.physical_device, desc.features, desc.allocator, None)?;
        Self::on_queue(device, desc.queue, desc.queue_family, None)
    }

    fn choose(
        instance: &Instance,
        desc: &GpuDesc,
        presents: Option<select::Presents>,
    ) -> Result<Choice> {
        let wanted = desc.device.clone().or_else(|| std::env::var("JOGAK_GPU").ok());
        Choice::best(instance, wanted.as_deref().filter(|name| !name.is_empty()), presents)
    }

    fn open(handles: Handles, choice: &Choice, desc: &GpuDesc) -> Result<Self> {
        // SAFETY: the device was made with one queue of this family.
        let queue = unsafe { handles.device.get_device_queue(choice.family, 0) };
        let device =
            Device::new(handles, choice.physical, choice.features, None, desc.memory_budget)?;
        Self::on_queue(device, queue, choice.family, desc.pipeline_cache.clone())
    }

    fn on_queue(
        device: Arc<Device>,
        queue: vk::Queue,
        family: u32,
        pipeline_cache: Option<PathBuf>,
    ) -> Result<Self> {
        let queue = Queue::new(&device, queue, family, pipeline_cache)?;
        let usage = vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::TRANSFER_DST;
        let white = Texture::allocate(
            &device,
            &TextureDesc { name: "white", usage, ..Default::default() },
        )?;
        let gpu = Self(Arc::new(Shared { device, queue, uploads: Mutex::default(), white }));
        gpu.upload_color(gpu.white(), glam::Vec4::ONE);
        Ok(gpu)
    }

    /// Begins a frame, waiting if two are already in flight. Pending uploads are recorded first.
    ///
    /// One frame is open at a time: another thread waits for it, and the same thread gets an error.
    pub fn frame(&self) -> Result<Frame<'_>> {
        if self.device().ran_short.swap(false, Ordering::Relaxed) {
            self.wait_idle()?;
        }
        self.begin(None, true)
    }

    /// Begins a frame that records into the caller's command buffer, and submits nothing. The caller
    /// may record commands of their own between passes. Passes leave bound pipelines, descriptors and
    /// dynamic state changed.
    ///
    /// # Safety
    /// `commands` must be recording, outside a render pass, and for this GPU's queue. It must be
    /// submitted there exactly once, before the next frame, read-back or wait, or the GPU's drop.
    pub unsafe fn frame_in(&self, commands: vk::CommandBuffer) -> Result<Frame<'_>> {
        self.begin(Some(commands), true)
    }

    fn begin(&self, commands: Option<vk::CommandBuffer>, timed: bool) -> Result<Frame<'_>> {
        let mut frame = self.0.queue.begin(self, commands, timed)?;
        self.record_uploads(&mut frame)?;
        Ok(frame)
    }

    /// Finishes all uploads and frames, and destroys all that was dropped.
    pub fn wait_idle(&self) -> Result<()> {
        self.begin(None, false)?.submit_and_wait()
    }

    /// If memory is short, and no frame is open, destroys all that was dropped and tries again.
    fn allocating<T>(&self, allocate: impl Fn(&Arc<Device>) -> Result<T>) -> Result<T> {
        match allocate(self.device()) {
            Err(Error::OutOfMemory { .. }) if self.0.queue.is_free() => {
                self.wait_idle().and_then(|()| allocate(self.device()))
            }
            result => result,
        }
    }

    /// The device's name.
    pub fn name(&self) -> &str {
        let name = self.device().properties.device_name_as_c_str().unwrap_or_default();
        name.to_str().unwrap_or_default()
    }

    /// Whether the device is a CPU, as lavapipe is.
    pub fn is_software(&self) -> bool {
        self.device().is_software()
    }

    /// Bytes held by buffers and textures, including dropped ones that are not yet destroyed.
    pub fn memory_used(&self) -> u64 {
        self.device().memory_used.load(Ordering::Relaxed)
    }

    /// Replaces `times` with the GPU time of each pass in the latest frame known to have finished.
    pub fn pass_times(&self, times: &mut Vec<PassTime>) {
        times.clone_from(&self.0.queue.times.lock());
    }

    /// Where validation messages go. It stays empty without [`GpuDesc::validate`].
    pub fn validation_log(&self) -> ValidationLog {
        self.device().instance().log.clone()
    }

    /// One opaque white texel, which stands in for a missing texture.
    pub(crate) fn white(&self) -> &Texture {
        &self.0.white
    }

    pub(crate) fn device(&self) -> &Arc<Device> {
        &self.0.device
    }
}

impl std::fmt::Debug for Gpu {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_tuple("Gpu").field(&self.name()).finish()
    }
}
