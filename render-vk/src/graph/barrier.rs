//! Turns declared uses into one barrier for each pass.

use std::sync::atomic::Ordering;

use ash::vk::{self, AccessFlags2 as Access, PipelineStageFlags2 as Stages};

use crate::Texture;

pub(super) const GRAPHICS: Stages = Stages::ALL_GRAPHICS;
pub(super) const COMPUTE: Stages = Stages::COMPUTE_SHADER;
pub(super) const TRANSFER: Stages = Stages::ALL_TRANSFER;
pub(super) const SHADERS: Stages = Stages::from_raw(GRAPHICS.as_raw() | COMPUTE.as_raw());

/// What was last done to a buffer or a texture.
#[derive(Debug, Default)]
pub(crate) struct SyncState {
    pub(super) layout: vk::ImageLayout,
    /// Where the last write or change of layout happened.
    writer: Stages,
    /// Where that write is already visible, and so where reads may have happened since.
    readers: Stages,
    /// The pass that last declared a write.
    writing_pass: u64,
}

impl SyncState {
    /// The state of an image that code elsewhere may have done anything to.
    pub(super) fn foreign(layout: vk::ImageLayout) -> Self {
        Self { layout, writer: Stages::ALL_COMMANDS, ..Self::default() }
    }

    /// Whether `usage` needs no further barrier within `pass`.
    pub(super) fn allows(&self, usage: Use, pass: u64) -> bool {
        self.writing_pass == pass || !usage.writes && self.readers.contains(usage.stages)
    }
}

/// One way in which a pass touches a resource.
#[derive(Clone, Copy)]
pub(super) struct Use {
    pub(super) stages: Stages,
    pub(super) writes: bool,
}

impl Use {
    pub(super) fn read(stages: Stages) -> Self {
        Self { stages, writes: false }
    }

    pub(super) fn write(stages: Stages) -> Self {
        Self { stages, writes: true }
    }
}

/// The barrier that the next pass needs. All its parts share one pair of scopes.
#[derive(Default)]
pub(super) struct Barrier {
    /// The number of the pass being declared or recorded.
    pub(super) pass: u64,
    before: Stages,
    after: Stages,
    transitions: Vec<vk::ImageMemoryBarrier2<'static>>,
}

impl Barrier {
    pub(super) fn buffer(&mut self, state: &mut SyncState, usage: Use) {
        if !state.allows(usage, self.pass) {
            self.order(state, usage, usage.writes);
        }
    }

    /// Returns false if this pass has already asked for another layout.
    pub(super) fn texture(
        &mut self,
        texture: &Texture,
        layout: vk::ImageLayout,
        usage: Use,
    ) -> bool {
        let mut state = texture.0.state.lock();
        let rewrites = usage.writes && state.layout != vk::ImageLayout::UNDEFINED;
        if rewrites && texture.0.is_mask.load(Ordering::Relaxed) {
            texture.0.device.mask_rewrites.fetch_add(1, Ordering::Relaxed);
        }
        if state.layout == layout {
            self.buffer(&mut state, usage);
            return true;
        }
        let image = texture.0.image;
        if state.writing_pass == self.pass || self.transitions.iter().any(|t| t.image == image) {
            return false;
        }
        let old = std::mem::replace(&mut state.layout, layout);
        self.transition(texture, texture.subresources(), [old, layout]);
        self.order(&mut state, usage, true);
        true
    }

    /// Makes one level of a copy's destination a source, for making mipmaps. Call it for every level
    /// in turn: only after the last does the texture have one layout again.
    pub(super) fn written_level(&mut self, texture: &Texture, level: u32) {
        let layouts =
            [vk::ImageLayout::TRANSFER_DST_OPTIMAL, vk::ImageLayout::TRANSFER_SRC_OPTIMAL];
        self.transition(
            texture,
            texture.subresources().base_mip_level(level).level_count(1),
            layouts,
        );
        let mut state = texture.0.state.lock();
        state.layout = layouts[1];
        self.order(&mut state, Use::write(TRANSFER), true);
    }

    fn transition(
        &mut self,
        texture: &Texture,
        range: vk::ImageSubresourceRange,
        [old, new]: [vk::ImageLayout; 2],
    ) {
        let barrier =
            vk::ImageMemoryBarrier2::default().image(texture.0.image).subresource_range(range);
        self.transitions.push(barrier.old_layout(old).new_layout(new));
    }

    fn order(&mut self, state: &mut SyncState, usage: Use, changes: bool) {
        self.before |= state.writer;
        self.after |= usage.stages;
        if changes {
            self.before |= std::mem::take(&mut state.readers);
            state.writer = usage.stages;
        }
        if usage.writes {
            state.writing_pass = self.pass;
        } else {
            state.readers |= usage.stages;
        }
    }

    /// # Safety
    /// `commands` must be recording, outside a render pass.
    pub(super) unsafe fn record(&mut self, device: &ash::Device, commands: vk::CommandBuffer) {
        let (before, after) = (std::mem::take(&mut self.before), std::mem::take(&mut self.after));
        if before.is_empty() && self.transitions.is_empty() {
            return;
        }
        let written = if before.is_empty() { Access::NONE } else { Access::MEMORY_WRITE };
        let accessed = Access::MEMORY_READ | Access::MEMORY_WRITE;
        let memory = [vk::MemoryBarrier2::default()
            .src_stage_mask(before)
            .src_access_mask(written)
            .dst_stage_mask(after)
            .dst_access_mask(accessed)];
        for image in &mut self.transitions {
            (image.src_stage_mask, image.src_access_mask) = (before, written);
            (image.dst_stage_mask, image.dst_access_mask) = (after, accessed);
        }
        let info = vk::DependencyInfo::default()
            .memory_barriers(&memory)
            .image_memory_barriers(&self.transitions);
        // SAFETY: the caller's promise; each image is kept until this frame has finished.
        unsafe { device.cmd_pipeline_barrier2(commands, &info) };
        self.transitions.clear();
    }
}
