//! A frame being recorded.

use ash::vk;
use bytemuck::Pod;
use gpu_allocator::MemoryLocation;
use parking_lot::MutexGuard;

use super::barrier::{SHADERS, SyncState, Use};
use super::queue::{FRAMES_IN_FLIGHT, Progress, Queue, Ring};
use crate::{Binding, Buffer, Gpu, Result, Slice, Texture};

/// The passes of one frame, recorded in order. Dropping it submits whatever was recorded.
pub struct Frame<'g> {
    pub(super) gpu: &'g Gpu,
    queue: &'g Queue,
    pub(super) ring: MutexGuard<'g, Ring>,
    pub(super) commands: vk::CommandBuffer,
    pub(super) number: u64,
    /// The pipeline last bound in the current pass.
    pub(super) bound: vk::Pipeline,
    /// Whether the command buffer is the caller's.
    foreign: bool,
    ended: bool,
}

impl<'g> Frame<'g> {
    pub(super) fn new(
        gpu: &'g Gpu,
        queue: &'g Queue,
        ring: MutexGuard<'g, Ring>,
        commands: vk::CommandBuffer,
        number: u64,
        foreign: bool,
    ) -> Self {
        let bound = vk::Pipeline::null();
        Self { gpu, queue, ring, commands, number, bound, foreign, ended: false }
    }

    /// The GPU that this frame is for.
    pub fn gpu(&self) -> &'g Gpu {
        self.gpu
    }

    /// Copies `data` to memory that passes of this frame may read without declaring it. It is padded
    /// to 256 bytes, so that even no data can be bound.
    pub fn upload<T: Pod>(&mut self, data: &[T]) -> Result<Slice<'static>> {
        let bytes: &[u8] = bytemuck::cast_slice(data);
        let size = (bytes.len() as u64).max(1).next_multiple_of(256);
        let slot = self.ring.slot();
        let arena = match &mut slot.arena {
            Some(arena) if slot.arena_used + size <= arena.size() => arena,
            // Earlier slices stay valid: the old arena is destroyed only after this frame.
            full => {
                let capacity = (slot.arena_used + size).next_power_of_two().max(1 << 18);
                let location = MemoryLocation::CpuToGpu;
                full.insert(Buffer::allocate(self.gpu.device(), "frame data", capacity, location)?)
            }
        };
        let offset = slot.arena_used;
        arena.mapped()?[offset as usize..][..bytes.len()].copy_from_slice(bytes);
        slot.arena_used += size;
        Ok(Slice::of_frame(self.number, arena, offset, size))
    }

    /// Uploads one value as a uniform buffer.
    pub fn uniform<T: Pod>(&mut self, value: &T) -> Result<Binding<'static>> {
        self.upload(std::slice::from_ref(value)).map(Binding::Uniform)
    }

    /// Uploads one value as a storage buffer, for a shader to branch or loop on. Lavapipe 22 compiles a
    /// shader again, and leaks it, whenever it binds one that branches on a uniform or a push constant.
    pub fn branching<T: Pod>(&mut self, value: &T) -> Result<Binding<'static>> {
        self.upload(std::slice::from_ref(value)).map(Binding::Read)
    }

    /// Lets any later pass read these without declaring them, until they are next written.
    pub fn share<'a>(&mut self, reads: impl IntoIterator<Item = Binding<'a>>) -> Result<()> {
        let sampled = vk::ImageUsageFlags::SAMPLED;
        let mut reads = reads.into_iter().filter(
            |read| !matches!(read, Binding::Sampled(texture) if !texture.desc().usage.contains(sampled)),
        );
        self.synchronise(|frame| reads.try_for_each(|read| frame.declare(read, SHADERS)))
    }

    /// Says that commands from elsewhere left `texture` in `layout`. The next pass to use it waits
    /// for all of them.
    ///
    /// # Safety
    /// The image must really be in that layout at this point, unless it is `UNDEFINED`.
    pub unsafe fn acquire(&mut self, texture: &Texture, layout: vk::ImageLayout) {
        *texture.0.state.lock() = SyncState::foreign(layout);
    }

    /// Moves `texture` to `layout`, and makes it ready for any command from elsewhere.
    ///
    /// # Safety
    /// The texture must be of this GPU, and its usage must allow the layout.
    pub unsafe fn release(&mut self, texture: &Texture, layout: vk::ImageLayout) {
        let anything = Use::write(vk::PipelineStageFlags2::ALL_COMMANDS);
        self.synchronise(|frame| frame.ring.barrier.texture(texture, layout, anything));
    }

    /// Ends the frame and, unless it is in the caller's command buffer, submits it.
    pub fn submit(mut self) -> Result<()> {
        self.submit_between(None).map(drop)
    }

    pub(super) fn raw(&self) -> &'g ash::Device {
        self.gpu.device().raw()
    }

    /// Records the barrier that `declare` asks for, even if it fails halfway: the states that it has
    /// changed by then must stay true.
    pub(super) fn synchronise<R>(&mut self, declare: impl FnOnce(&mut Self) -> R) -> R {
        self.ring.barrier.pass += 1;
        let result = declare(self);
        let device = self.raw();
        // SAFETY: a raster pass borrows the frame, so none is open.
        unsafe { self.ring.barrier.record(device, self.commands) };
        result
    }

    /// Starts a pass. If it succeeds, `end_pass` must follow.
    pub(super) fn begin_pass(
        &mut self,
        name: &'static str,
        declare: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let commands = self.commands;
        self.bound = vk::Pipeline::null();
        // SAFETY: the frame is recording.
        unsafe { self.ring.slot().timer.enter(commands, name) };
        self.synchronise(declare).inspect_err(|_| self.end_pass())
    }

    pub(super) fn end_pass(&mut self) {
        let commands = self.commands;
        // SAFETY: the frame is recording, and `begin_pass` entered.
        unsafe { self.ring.slot().timer.leave(commands) };
    }

    /// Submits, waiting for the first semaphore and signalling the second. The queue is the caller's
    /// to use until the frame is dropped.
    pub(crate) fn submit_between(
        &mut self,
        semaphores: Option<(vk::Semaphore, vk::Semaphore)>,
    ) -> Result<vk::Queue> {
        self.ended = true;
        let (device, queue, commands) = (self.raw(), self.ring.queue, self.commands);
        let slot = self.ring.slot();
        // SAFETY: the frame is recording, and ends only once.
        unsafe { slot.timer.stamp(commands) };
        if self.foreign {
            slot.progress = Progress::HandedOver;
            return Ok(queue);
        }
        let at = |stage, semaphore| {
            vk::SemaphoreSubmitInfo::default().semaphore(semaphore).stage_mask(stage)
        };
        let wait = semaphores.map(|(wait, _)| at(vk::PipelineStageFlags2::ALL_TRANSFER, wait));
        let signal =
            semaphores.map(|(_, signal)| at(vk::PipelineStageFlags2::ALL_COMMANDS, signal));
        let buffers = [vk::CommandBufferSubmitInfo::default().command_buffer(commands)];
        let info = vk::SubmitInfo2::default()
            .wait_semaphore_infos(wait.as_slice())
            .command_buffer_infos(&buffers)
            .signal_semaphore_infos(signal.as_slice());
        // SAFETY: the ring is held, and the slot's fence was reset when its last frame finished.
        unsafe {
            device.end_command_buffer(commands)?;
            device.queue_submit2(queue, &[info], slot.fence)?;
        }
        slot.progress = Progress::Submitted;
        Ok(queue)
    }

    pub(crate) fn submit_and_wait(mut self) -> Result<()> {
        self.submit_between(None)?;
        self.wait_for_earlier_frames()?;
        let current = self.ring.current;
        (1..=FRAMES_IN_FLIGHT).try_for_each(|age| {
            self.ring.finish((current + age) % FRAMES_IN_FLIGHT, &self.queue.times)
        })
    }

    pub(crate) fn wait_for_earlier_frames(&mut self) -> Result<()> {
        // SAFETY: the ring is held.
        Ok(unsafe { self.raw().queue_wait_idle(self.ring.queue) }?)
    }

    #[cfg(feature = "window")]
    pub(crate) fn slot(&self) -> usize {
        self.ring.current
    }

    #[cfg(feature = "window")]
    pub(crate) fn submits_to(&self, gpu: &Gpu) -> bool {
        !self.foreign && std::sync::Arc::ptr_eq(gpu.device(), self.gpu.device())
    }
}

impl Drop for Frame<'_> {
    fn drop(&mut self) {
        if !self.ended {
            // The resources' states already assume these passes. A failure shows in the next frame.
            let _ = self.submit_between(None);
        }
        *self.queue.recorder.lock() = None;
    }
}
