//! The events that a thread has recorded and nobody has counted yet.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize};

use super::clock::ticks;

/// 16 KiB, so that the events are still in the first-level cache when they are counted.
pub(crate) const CAPACITY: usize = 1024;

// An event's word is the address of a function that was entered, `FUNCTION_END`, or a site with
// the `SCOPE` bit and perhaps the `END` bit.
pub(crate) const SCOPE: u64 = 1 << 62;
pub(crate) const END: u64 = 1 << 63;
pub(crate) const FUNCTION_END: u64 = u64::MAX;

#[derive(Default)]
#[repr(C, align(16))]
pub(crate) struct Event {
    pub(crate) ticks: AtomicU64,
    pub(crate) word: AtomicU64,
}

/// One thread writes, and any may read. The hooks' assembly relies on this layout.
#[repr(C)]
pub(crate) struct Buffer {
    pub(crate) len: AtomicUsize,
    pub(crate) events: [Event; CAPACITY],
}

impl Buffer {
    pub(crate) fn new() -> Self {
        Self { len: AtomicUsize::new(0), events: std::array::from_fn(|_| Event::default()) }
    }

    /// Returns false if the buffer is full.
    #[inline(always)]
    pub(crate) fn push(&self, word: u64) -> bool {
        let len = self.len.load(Relaxed);
        let Some(event) = self.events.get(len) else { return false };
        event.word.store(word, Relaxed);
        event.ticks.store(ticks(), Relaxed);
        self.len.store(len + 1, Release);
        true
    }

    pub(crate) fn written(&self) -> &[Event] {
        &self.events[..self.len.load(Acquire).min(CAPACITY)]
    }

    /// The ticks that one event costs, when `record_pair` writes two to this buffer. The median
    /// of many batches leaves out the ones that were interrupted.
    pub(crate) fn calibrate(&self, mut record_pair: impl FnMut()) -> i64 {
        const EVENTS: u64 = 256;
        let mut batches = [(); 31].map(|()| {
            self.len.store(0, Relaxed);
            let start = ticks();
            (0..EVENTS / 2).for_each(|_| record_pair());
            ticks().saturating_sub(start)
        });
        batches.sort_unstable();
        (batches[batches.len() / 2] / EVENTS) as i64
    }
}
