//! Buffers, and ranges of them.

use std::ops::Range;
use std::sync::Arc;

use ash::vk;
use bytemuck::Pod;
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::Allocation;
use parking_lot::Mutex;

use super::{Device, Garbage, Gpu};
use crate::Result;
use crate::error::{ensure, invalid};
use crate::graph::SyncState;

const MAX_BYTES: u64 = 2 << 30;

/// Memory on the GPU, usable as vertices, indices, uniforms or storage. Clones share it, and it is
/// destroyed once the last is dropped and the GPU has finished with it.
#[derive(Clone)]
pub struct Buffer(pub(crate) Arc<RawBuffer>);

pub(crate) struct RawBuffer {
    pub(crate) device: Arc<Device>,
    pub(crate) handle: vk::Buffer,
    pub(crate) state: Mutex<SyncState>,
    size: u64,
    memory: Option<Allocation>,
}

impl Buffer {
    /// A buffer of `size` bytes, at most 2 GiB, whose contents are undefined until written.
    pub fn new(gpu: &Gpu, name: &str, size: u64) -> Result<Self> {
        gpu.allocating(|device| Self::allocate(device, name, size, MemoryLocation::GpuOnly))
    }

    /// A buffer that holds `data` from the next pass on. Any pass may read it without declaring so.
    pub fn from_data<T: Pod>(gpu: &Gpu, name: &str, data: &[T]) -> Result<Self> {
        let buffer = Self::new(gpu, name, size_of_val(data) as u64)?;
        gpu.upload_buffer(&buffer, bytemuck::cast_slice(data))?;
        Ok(buffer)
    }

    pub(crate) fn allocate(
        device: &Arc<Device>,
        name: &str,
        size: u64,
        location: MemoryLocation,
    ) -> Result<Self> {
        use vk::BufferUsageFlags as Usage;
        ensure!((1..=MAX_BYTES).contains(&size), "{name} has {size} bytes; a buffer has 1 to 2³¹");
        let usage = Usage::VERTEX_BUFFER
            | Usage::INDEX_BUFFER
            | Usage::UNIFORM_BUFFER
            | Usage::STORAGE_BUFFER
            | Usage::TRANSFER_SRC
            | Usage::TRANSFER_DST;
        let info = vk::BufferCreateInfo::default().size(size).usage(usage);
        // SAFETY: the size is not zero, and the memory is chosen by the buffer's own requirements.
        unsafe {
            let handle = device.raw().create_buffer(&info, None)?;
            let state = Mutex::default();
            let mut buffer =
                RawBuffer { device: device.clone(), handle, state, size, memory: None };
            let requirements = device.raw().get_buffer_memory_requirements(handle);
            let memory =
                buffer.memory.insert(device.allocate(name, requirements, location, true)?);
            device.raw().bind_buffer_memory(handle, memory.memory(), memory.offset())?;
            device.name(handle, name);
            Ok(Self(Arc::new(buffer)))
        }
    }

    /// The bytes of a host-visible buffer that has no clone. The caller keeps clear of what the GPU
    /// is using.
    pub(crate) fn mapped(&mut self) -> Result<&mut [u8]> {
        let size = self.size() as usize;
        let memory = Arc::get_mut(&mut self.0).and_then(|raw| raw.memory.as_mut());
        let bytes = memory.and_then(Allocation::mapped_slice_mut);
        Ok(&mut bytes.ok_or_else(|| invalid!("the buffer is not mapped"))?[..size])
    }

    /// The size in bytes.
    pub fn size(&self) -> u64 {
        self.0.size
    }

    /// The whole buffer.
    pub fn all(&self) -> Slice<'_> {
        self.slice(0..self.size())
    }

    /// A range of bytes, cut to the buffer's size. A shader binding must start at a multiple of 256.
    pub fn slice(&self, bytes: Range<u64>) -> Slice<'_> {
        let end = bytes.end.min(self.size());
        let offset = bytes.start.min(end);
        Slice { handle: self.0.handle, offset, size: end - offset, owner: Owner::Buffer(&self.0) }
    }
}

impl Drop for RawBuffer {
    fn drop(&mut self) {
        let memory = self.memory.take().map(Garbage::Memory);
        self.device.retire([Garbage::Buffer(self.handle)].into_iter().chain(memory));
    }
}

/// A range of a [`Buffer`], or data from [`Frame::upload`](crate::Frame::upload).
#[derive(Clone, Copy)]
pub struct Slice<'a> {
    pub(crate) handle: vk::Buffer,
    pub(crate) offset: u64,
    pub(crate) size: u64,
    owner: Owner<'a>,
}

#[derive(Clone, Copy)]
enum Owner<'a> {
    Buffer(&'a RawBuffer),
    /// A frame's number, which is unique among all GPUs.
    Frame(u64),
}

impl<'a> Slice<'a> {
    pub(crate) fn of_frame(frame: u64, buffer: &Buffer, offset: u64, size: u64) -> Self {
        Self { handle: buffer.0.handle, offset, size, owner: Owner::Frame(frame) }
    }

    /// The state to synchronise with, if any, once it is known that this frame may use the slice.
    pub(crate) fn state(
        &self,
        device: &Arc<Device>,
        frame: u64,
    ) -> Result<Option<&'a Mutex<SyncState>>> {
        match self.owner {
            Owner::Buffer(buffer) if Arc::ptr_eq(&buffer.device, device) => Ok(Some(&buffer.state)),
            Owner::Frame(number) if number == frame => Ok(None),
            _ => Err(invalid!("a buffer belongs to another GPU or another frame")),
        }
    }
}
