//! A render thread beside the game's.

mod exchange;

/// What `exchange` needs of the standard library, in the shape that loom models.
mod sync {
    pub(super) use std::sync::Arc;
    pub(super) use std::sync::atomic::{AtomicU8, Ordering};
    pub(super) use std::thread;

    pub(super) struct UnsafeCell<T>(std::cell::UnsafeCell<T>);

    impl<T> UnsafeCell<T> {
        pub(super) fn new(value: T) -> Self {
            Self(value.into())
        }

        pub(super) fn with_mut<R>(&self, access: impl FnOnce(*mut T) -> R) -> R {
            access(self.0.get())
        }
    }
}

use crate::error::invalid;
use crate::{Error, Result};
use exchange::{Producer, Stopped};

/// A thread that draws one packet while the game fills the other. Neither takes a lock.
///
/// A packet is any type of yours: typically a scene's changes, a camera, and whatever the renderer
/// should send back. Packets are swapped, so what you get back is the one from two frames ago.
///
/// ```
/// use jogak_render_vk::RenderThread;
///
/// let (log, drawn) = std::sync::mpsc::channel();
/// let mut thread = RenderThread::spawn(move |packet: &mut Vec<u32>| {
///     packet.drain(..).for_each(|change| log.send(change).unwrap());
///     Ok(())
/// })?;
/// let mut packet = Vec::new();
/// for frame in 0..100 {
///     packet.push(frame);
///     // If the renderer is busy, the changes pile up in this packet.
///     thread.try_submit(&mut packet)?;
/// }
/// thread.submit(&mut packet)?;
/// thread.finish()?;
/// assert!(drawn.iter().eq(0..100));
/// # Ok::<(), jogak_render_vk::Error>(())
/// ```
pub struct RenderThread<T>(Producer<T, Error>);

impl<T: Default + Send + 'static> RenderThread<T> {
    /// Starts a thread that calls `render` on each packet. An error ends it, and comes out of the
    /// next call here; so does a panic.
    pub fn spawn(mut render: impl FnMut(&mut T) -> Result<()> + Send + 'static) -> Result<Self> {
        let producer = Producer::spawn(T::default(), move |packet| render(packet).err());
        producer.map(Self).map_err(|cause| invalid!("the render thread cannot start: {cause}"))
    }
}

impl<T> RenderThread<T> {
    /// Swaps `packet` with the one that the renderer has finished, sleeping until it has.
    pub fn submit(&mut self, packet: &mut T) -> Result<()> {
        self.0.exchange(packet, true).map(drop).map_err(|Stopped| self.cause())
    }

    /// As [`RenderThread::submit`], but returns false at once if the renderer is busy.
    pub fn try_submit(&mut self, packet: &mut T) -> Result<bool> {
        self.0.exchange(packet, false).map_err(|Stopped| self.cause())
    }

    /// Waits for the last packet to be drawn, and ends the thread. Dropping does too, but loses errors.
    pub fn finish(mut self) -> Result<()> {
        self.join().map_or(Ok(()), Err)
    }

    fn join(&mut self) -> Option<Error> {
        self.0.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    fn cause(&mut self) -> Error {
        self.join().unwrap_or_else(|| invalid!("the render thread has already failed"))
    }
}
