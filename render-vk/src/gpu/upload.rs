//! Staged uploads: copied to host-visible memory at once, and to their place before the next pass.

use glam::{UVec2, Vec4};
use gpu_allocator::MemoryLocation;

use super::{Buffer, Gpu, Texture};
use crate::{Binding, Frame, Result};

/// Staging past this is flushed at once, so that loading does not hold a second copy of a scene.
const FLUSH_BYTES: u64 = 64 << 20;

#[derive(Default)]
pub(super) struct Pending {
    uploads: Vec<Upload>,
    bytes: u64,
}

enum Upload {
    Buffer { from: Buffer, to: Buffer },
    Pixels { from: Buffer, to: Texture, offset: UVec2, size: UVec2 },
    Color { to: Texture, color: Vec4 },
}

impl Gpu {
    pub(super) fn upload_buffer(&self, to: &Buffer, bytes: &[u8]) -> Result<()> {
        self.stage(bytes, |from| Upload::Buffer { from, to: to.clone() })
    }

    pub(super) fn upload_pixels(
        &self,
        to: &Texture,
        offset: UVec2,
        size: UVec2,
        bytes: &[u8],
    ) -> Result<()> {
        self.stage(bytes, |from| Upload::Pixels { from, to: to.clone(), offset, size })
    }

    pub(super) fn upload_color(&self, to: &Texture, color: Vec4) {
        self.0.uploads.lock().uploads.push(Upload::Color { to: to.clone(), color });
    }

    fn stage(&self, bytes: &[u8], upload: impl FnOnce(Buffer) -> Upload) -> Result<()> {
        let size = bytes.len() as u64;
        let mut staging = self.allocating(|device| {
            Buffer::allocate(device, "staging", size, MemoryLocation::CpuToGpu)
        })?;
        staging.mapped()?.copy_from_slice(bytes);
        let full = {
            let mut pending = self.0.uploads.lock();
            pending.uploads.push(upload(staging));
            pending.bytes += size;
            pending.bytes > FLUSH_BYTES
        };
        if full && self.0.queue.is_free() { self.wait_idle() } else { Ok(()) }
    }

    pub(crate) fn record_uploads(&self, frame: &mut Frame) -> Result<()> {
        let uploads = std::mem::take(&mut *self.0.uploads.lock()).uploads;
        if uploads.is_empty() {
            return Ok(());
        }
        for upload in &uploads {
            match upload {
                Upload::Buffer { from, to } => frame.copy_buffer(from, to)?,
                Upload::Pixels { from, to, offset, size } => {
                    frame.copy_pixels(from, to, *offset, *size)?;
                }
                Upload::Color { to, color } => frame.fill("upload", to, *color)?,
            }
        }
        frame.share(uploads.iter().map(|upload| match upload {
            Upload::Buffer { to, .. } => Binding::Read(to.all()),
            Upload::Pixels { to, .. } | Upload::Color { to, .. } => Binding::Sampled(to),
        }))
    }
}
