//! GPU timestamps and debug labels around passes.

use std::sync::Arc;

use ash::vk;
use parking_lot::Mutex;

use crate::Result;
use crate::gpu::Device;

/// Changes of pass name past this many in a frame are counted with the last.
const MAX_SPANS: usize = 127;

/// The GPU time of all the passes of one name in a frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PassTime {
    /// The passes' name.
    pub name: &'static str,
    /// Their time, barriers included.
    pub milliseconds: f32,
}

/// Each span starts at a timestamp and ends at the next.
pub(super) struct Timer {
    device: Arc<Device>,
    pool: vk::QueryPool,
    spans: Vec<&'static str>,
    enabled: bool,
}

impl Timer {
    pub(super) fn new(device: &Arc<Device>) -> Result<Self> {
        let info = vk::QueryPoolCreateInfo::default()
            .query_type(vk::QueryType::TIMESTAMP)
            .query_count(MAX_SPANS as u32 + 1);
        // SAFETY: the description is valid on every device.
        let pool = unsafe { device.raw().create_query_pool(&info, None) }?;
        Ok(Self {
            device: device.clone(),
            pool,
            spans: Vec::with_capacity(MAX_SPANS),
            enabled: false,
        })
    }

    /// # Safety
    /// `commands` must be recording, and the last frame that used this timer must have finished.
    pub(super) unsafe fn start(&mut self, commands: vk::CommandBuffer, enabled: bool) {
        let supported = self.device.properties.limits.timestamp_compute_and_graphics == vk::TRUE;
        self.enabled = enabled && supported;
        self.spans.clear();
        // SAFETY: the caller's promise.
        unsafe {
            self.device.raw().cmd_reset_query_pool(commands, self.pool, 0, MAX_SPANS as u32 + 1)
        };
    }

    /// Opens a pass's label, and a new span unless the last pass had the same name.
    ///
    /// # Safety
    /// `commands` must be the buffer given to `start`, still recording.
    pub(super) unsafe fn enter(&mut self, commands: vk::CommandBuffer, name: &'static str) {
        if self.enabled && self.spans.last() != Some(&name) && self.spans.len() < MAX_SPANS {
            // SAFETY: the caller's promise.
            unsafe { self.stamp(commands) };
            self.spans.push(name);
        }
        if let Some(debug) = &self.device.debug {
            let mut text = [0; 64];
            text[..63].iter_mut().zip(name.bytes()).for_each(|(to, byte)| *to = byte);
            let text = std::ffi::CStr::from_bytes_until_nul(&text).unwrap_or_default();
            let label = vk::DebugUtilsLabelEXT::default().label_name(text);
            // SAFETY: the caller's promise.
            unsafe { debug.cmd_begin_debug_utils_label(commands, &label) };
        }
    }

    /// # Safety
    /// As for `enter`, which must have been called for this pass.
    pub(super) unsafe fn leave(&self, commands: vk::CommandBuffer) {
        if let Some(debug) = &self.device.debug {
            // SAFETY: the caller's promise.
            unsafe { debug.cmd_end_debug_utils_label(commands) };
        }
    }

    /// Ends the last span.
    ///
    /// # Safety
    /// As for `enter`. Outside this type, call it once, at the end of the frame.
    pub(super) unsafe fn stamp(&self, commands: vk::CommandBuffer) {
        if self.enabled {
            let (stage, query) = (vk::PipelineStageFlags2::ALL_COMMANDS, self.spans.len() as u32);
            // SAFETY: the caller's promise; this query was reset and is not yet written.
            unsafe { self.device.raw().cmd_write_timestamp2(commands, stage, self.pool, query) };
        }
    }

    /// # Safety
    /// The frame must have finished.
    pub(super) unsafe fn read(&self, times: &Mutex<Vec<PassTime>>) -> Result<()> {
        if self.spans.is_empty() {
            return Ok(());
        }
        let ticks = &mut [0u64; MAX_SPANS + 1][..=self.spans.len()];
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        // SAFETY: all these queries were written by the finished frame.
        unsafe { self.device.raw().get_query_pool_results(self.pool, 0, ticks, flags) }?;
        let tick = self.device.properties.limits.timestamp_period / 1e6;
        let mut times = times.lock();
        times.clear();
        for (&name, span) in self.spans.iter().zip(ticks.windows(2)) {
            let milliseconds = span[1].saturating_sub(span[0]) as f32 * tick;
            match times.iter_mut().find(|time| time.name == name) {
                Some(time) => time.milliseconds += milliseconds,
                None => times.push(PassTime { name, milliseconds }),
            }
        }
        Ok(())
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        // SAFETY: the ring that owns this timer has waited for the queue.
        unsafe { self.device.raw().destroy_query_pool(self.pool, None) };
    }
}
