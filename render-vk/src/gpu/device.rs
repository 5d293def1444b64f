//! The logical device, its memory, and deferred destruction.

use std::collections::VecDeque;
use std::ffi::CString;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, PoisonError};

use ash::{ext, khr, vk};
use gpu_allocator::vulkan::{
    Allocation, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc,
};
use gpu_allocator::{AllocationSizes, MemoryLocation};
use parking_lot::Mutex;

use super::instance::Instance;
use crate::{Error, Result};

/// An allocator that the renderer shares with an engine.
pub type SharedAllocator = Arc<std::sync::Mutex<Allocator>>;

/// Something that the GPU may still be using.
pub(crate) enum Garbage {
    Buffer(vk::Buffer),
    Image(vk::Image),
    View(vk::ImageView),
    Pipeline(vk::Pipeline),
    Memory(Allocation),
}

/// Destroys the device when dropped, unless the instance, and so the device, is the caller's.
pub(super) struct Handles {
    pub(super) device: ash::Device,
    pub(super) instance: Instance,
}

impl Drop for Handles {
    fn drop(&mut self) {
        if self.instance.entry.is_some() {
            // SAFETY: every child object keeps `Device` alive, so all of them are gone.
            unsafe { self.device.destroy_device(None) };
        }
    }
}

/// What every resource keeps alive.
pub(crate) struct Device {
    pub(crate) physical: vk::PhysicalDevice,
    pub(crate) properties: vk::PhysicalDeviceProperties,
    pub(crate) features: vk::PhysicalDeviceFeatures,
    pub(crate) push_descriptor: khr::push_descriptor::Device,
    pub(crate) debug: Option<ext::debug_utils::Device>,
    /// The number of the latest frame that was begun.
    pub(crate) frame: AtomicU64,
    /// How many times a texture that is an alpha mask has been rewritten.
    pub(crate) mask_rewrites: AtomicU64,
    pub(super) memory_used: AtomicU64,
    /// Set when an allocation fails, so that the next frame first frees all that it can.
    pub(super) ran_short: AtomicBool,
    memory_budget: u64,
    garbage: Mutex<VecDeque<(u64, Garbage)>>,
    // Declared before `handles`, so that it frees its memory while the device lives.
    allocator: SharedAllocator,
    handles: Handles,
}

impl Device {
    pub(super) fn new(
        handles: Handles,
        physical: vk::PhysicalDevice,
        features: vk::PhysicalDeviceFeatures,
        allocator: Option<SharedAllocator>,
        memory_budget: Option<u64>,
    ) -> Result<Arc<Self>> {
        let Handles { device, instance } = &handles;
        let allocator = match allocator {
            Some(shared) => shared,
            None => {
                let own = Allocator::new(&AllocatorCreateDesc {
                    instance: instance.raw.clone(),
                    device: device.clone(),
                    physical_device: physical,
                    debug_settings: Default::default(),
                    buffer_device_address: false,
                    // Small blocks, so that a small scene claims little of an integrated GPU.
                    allocation_sizes: AllocationSizes::new(32 << 20, 16 << 20),
                });
                Arc::new(own.map_err(|error| Error::NoGpu(error.to_string()))?.into())
            }
        };
        Ok(Arc::new(Self {
            physical,
            // SAFETY: `physical` belongs to this instance.
            properties: unsafe { instance.raw.get_physical_device_properties(physical) },
            features,
            push_descriptor: khr::push_descriptor::Device::new(&instance.raw, device),
            debug: instance
                .has_debug_utils
                .then(|| ext::debug_utils::Device::new(&instance.raw, device)),
            frame: AtomicU64::new(0),
            mask_rewrites: AtomicU64::new(0),
            memory_used: AtomicU64::new(0),
            ran_short: AtomicBool::new(false),
            memory_budget: memory_budget.unwrap_or(u64::MAX),
            garbage: Mutex::default(),
            allocator,
            handles,
        }))
    }

    pub(crate) fn raw(&self) -> &ash::Device {
        &self.handles.device
    }

    pub(crate) fn instance(&self) -> &Instance {
        &self.handles.instance
    }

    pub(crate) fn is_software(&self) -> bool {
        self.properties.device_type == vk::PhysicalDeviceType::CPU
    }

    pub(crate) fn format_features(&self, format: vk::Format) -> vk::FormatFeatureFlags {
        // SAFETY: `physical` belongs to this instance.
        unsafe { self.instance().raw.get_physical_device_format_properties(self.physical, format) }
            .optimal_tiling_features
    }

    /// Names an object for debuggers and validation messages.
    pub(crate) fn name(&self, handle: impl vk::Handle, name: &str) {
        let (Some(debug), Ok(name)) = (&self.debug, CString::new(name)) else { return };
        let info =
            vk::DebugUtilsObjectNameInfoEXT::default().object_handle(handle).object_name(&name);
        // SAFETY: callers pass an object that they have just made on this device.
        let _ = unsafe { debug.set_debug_utils_object_name(&info) };
    }

    pub(super) fn allocate(
        &self,
        name: &str,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        linear: bool,
    ) -> Result<Allocation> {
        let bytes = requirements.size;
        let exhausted = || {
            self.ran_short.store(true, Ordering::Relaxed);
            Error::OutOfMemory { what: name.into(), bytes }
        };
        let mut allocator = self.allocator.lock().unwrap_or_else(PoisonError::into_inner);
        if self.memory_used.load(Ordering::Relaxed).saturating_add(bytes) > self.memory_budget {
            return Err(exhausted());
        }
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let desc = AllocationCreateDesc { name, requirements, location, linear, allocation_scheme };
        let allocation = allocator.allocate(&desc).map_err(|_| exhausted())?;
        self.memory_used.fetch_add(allocation.size(), Ordering::Relaxed);
        Ok(allocation)
    }

    /// Destroys `items` once every frame begun so far has finished.
    pub(crate) fn retire(&self, items: impl IntoIterator<Item = Garbage>) {
        let mut garbage = self.garbage.lock();
        let frame = self.frame.load(Ordering::SeqCst);
        garbage.extend(items.into_iter().map(|item| (frame, item)));
    }

    /// # Safety
    /// The GPU must have finished every frame up to and including `finished`.
    pub(crate) unsafe fn collect_garbage(&self, finished: u64) {
        let mut garbage = self.garbage.lock();
        while let Some((_, item)) = garbage.pop_front_if(|(frame, _)| *frame <= finished) {
            // SAFETY: its owner is gone, and no frame that could have used it is still running.
            unsafe {
                match item {
                    Garbage::Buffer(buffer) => self.raw().destroy_buffer(buffer, None),
                    Garbage::Image(image) => self.raw().destroy_image(image, None),
                    Garbage::View(view) => self.raw().destroy_image_view(view, None),
                    Garbage::Pipeline(pipeline) => self.raw().destroy_pipeline(pipeline, None),
                    Garbage::Memory(memory) => self.free(memory),
                }
            }
        }
    }

    fn free(&self, memory: Allocation) {
        self.memory_used.fetch_sub(memory.size(), Ordering::Relaxed);
        // It fails only for memory of another allocator.
        let _ = self.allocator.lock().unwrap_or_else(PoisonError::into_inner).free(memory);
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: the queue holds a `Device`, and waited for its work when it was dropped.
        unsafe { self.collect_garbage(u64::MAX) };
    }
}
