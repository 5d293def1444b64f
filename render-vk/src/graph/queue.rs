//! The queue, and the ring of frames in flight on it.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread::{self, ThreadId};

use ash::vk;
use parking_lot::Mutex;

use super::barrier::Barrier;
use super::pipeline_cache::PipelineCache;
use super::timer::Timer;
use super::{Frame, PassTime};
use crate::error::ensure;
use crate::gpu::Device;
use crate::{Buffer, Gpu, Result};

pub(crate) const FRAMES_IN_FLIGHT: usize = 2;

/// Frames are numbered across all GPUs, so that a number identifies one.
static NEXT_FRAME: AtomicU64 = AtomicU64::new(1);

pub(crate) struct Queue {
    ring: Mutex<Ring>,
    /// The thread that has a frame open, and would wait for itself if it began another.
    pub(super) recorder: Mutex<Option<ThreadId>>,
    pub(crate) times: Mutex<Vec<PassTime>>,
}

/// All that recording needs. Holding it is what synchronises access to the `vk::Queue`.
pub(super) struct Ring {
    device: Arc<Device>,
    pub(super) queue: vk::Queue,
    pool: vk::CommandPool,
    slots: Vec<Slot>,
    pub(super) current: usize,
    pub(super) barrier: Barrier,
    pub(super) pipelines: PipelineCache,
}

/// What one frame in flight owns.
pub(super) struct Slot {
    commands: vk::CommandBuffer,
    pub(super) fence: vk::Fence,
    pub(super) progress: Progress,
    frame: u64,
    pub(super) timer: Timer,
    /// Host-visible memory for the frame's uniforms and instances.
    pub(super) arena: Option<Buffer>,
    pub(super) arena_used: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Progress {
    Idle,
    /// Recorded into the caller's command buffer, so not yet followed by a fence.
    HandedOver,
    Submitted,
}

impl Queue {
    pub(crate) fn new(
        device: &Arc<Device>,
        queue: vk::Queue,
        family: u32,
        pipeline_cache: Option<PathBuf>,
    ) -> Result<Self> {
        let mut ring = Ring {
            device: device.clone(),
            queue,
            pool: vk::CommandPool::null(),
            slots: Vec::new(),
            current: 0,
            barrier: Barrier::default(),
            pipelines: PipelineCache::new(device, pipeline_cache)?,
        };
        let info = vk::CommandPoolCreateInfo::default()
            .queue_family_index(family)
            .flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER);
        // SAFETY: the family is the queue's own, and `Ring`'s drop destroys what is made here.
        unsafe {
            ring.pool = device.raw().create_command_pool(&info, None)?;
            let info = vk::CommandBufferAllocateInfo::default()
                .command_pool(ring.pool)
                .command_buffer_count(FRAMES_IN_FLIGHT as u32);
            for commands in device.raw().allocate_command_buffers(&info)? {
                ring.slots.push(Slot {
                    commands,
                    timer: Timer::new(device)?,
                    fence: device.raw().create_fence(&Default::default(), None)?,
                    progress: Progress::Idle,
                    frame: 0,
                    arena: None,
                    arena_used: 0,
                });
            }
        }
        Ok(Self { ring: Mutex::new(ring), recorder: Mutex::default(), times: Mutex::default() })
    }

    /// Whether work of our own can be submitted now, with no wait and ahead of nobody's.
    pub(crate) fn is_free(&self) -> bool {
        self.ring.try_lock().is_some_and(|mut ring| ring.slot().progress != Progress::HandedOver)
    }

    pub(crate) fn begin<'g>(
        &'g self,
        gpu: &'g Gpu,
        callers: Option<vk::CommandBuffer>,
        timed: bool,
    ) -> Result<Frame<'g>> {
        let thread = Some(thread::current().id());
        ensure!(*self.recorder.lock() != thread, "this thread already has a frame open");
        let mut ring = self.ring.lock();
        let device = gpu.device();
        if ring.slot().progress == Progress::HandedOver {
            let fence = ring.slot().fence;
            // SAFETY: the fence is unused. With no work of its own it signals after all earlier work.
            unsafe { device.raw().queue_submit2(ring.queue, &[], fence) }?;
            ring.slot().progress = Progress::Submitted;
        }
        ring.current = (ring.current + 1) % FRAMES_IN_FLIGHT;
        let current = ring.current;
        ring.finish(current, &self.times)?;

        let number = NEXT_FRAME.fetch_add(1, Ordering::Relaxed);
        device.frame.store(number, Ordering::SeqCst);
        let slot = ring.slot();
        (slot.frame, slot.arena_used) = (number, 0);
        let commands = callers.unwrap_or(slot.commands);
        // SAFETY: the slot's last frame has finished, so its commands and queries can be reset.
        unsafe {
            if callers.is_none() {
                let once = vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT;
                let info = vk::CommandBufferBeginInfo::default().flags(once);
                device.raw().begin_command_buffer(commands, &info)?;
            }
            slot.timer.start(commands, timed);
        }
        *self.recorder.lock() = thread;
        Ok(Frame::new(gpu, self, ring, commands, number, callers.is_some()))
    }
}

impl Ring {
    pub(super) fn slot(&mut self) -> &mut Slot {
        &mut self.slots[self.current]
    }

    /// Waits for a slot's frame, takes its timings and destroys what it was the last to use.
    pub(super) fn finish(&mut self, index: usize, times: &Mutex<Vec<PassTime>>) -> Result<()> {
        let (device, slot) = (&self.device, &mut self.slots[index]);
        if slot.progress == Progress::Submitted {
            // SAFETY: the fence was submitted, and frames on one queue finish in order.
            unsafe {
                device.raw().wait_for_fences(&[slot.fence], true, u64::MAX)?;
                device.raw().reset_fences(&[slot.fence])?;
                slot.progress = Progress::Idle;
                device.collect_garbage(slot.frame);
                slot.timer.read(times)?;
            }
        }
        Ok(())
    }
}

impl Drop for Ring {
    fn drop(&mut self) {
        let device = self.device.raw();
        // SAFETY: nothing is in flight after the wait, or ever again if the device is lost.
        unsafe {
            let _ = device.queue_wait_idle(self.queue);
            for slot in &self.slots {
                device.destroy_fence(slot.fence, None);
            }
            device.destroy_command_pool(self.pool, None);
        }
    }
}
