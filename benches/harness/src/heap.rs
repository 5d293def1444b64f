//! Finds the most heap memory that a piece of work holds at once.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicIsize};

static COUNTING: AtomicBool = AtomicBool::new(false);
static HELD: AtomicIsize = AtomicIsize::new(0);
static PEAK: AtomicIsize = AtomicIsize::new(0);

/// Runs `work`, and returns the most bytes that all threads held beyond what they held before it.
pub fn peak_heap(work: impl FnOnce()) -> usize {
    HELD.store(0, Relaxed);
    PEAK.store(0, Relaxed);
    COUNTING.store(true, Relaxed);
    work();
    COUNTING.store(false, Relaxed);
    PEAK.load(Relaxed).unsigned_abs()
}

/// The system's allocator. Outside [`peak_heap`] it adds one untaken branch, for us and peers alike.
struct Counted;

#[global_allocator]
static ALLOCATOR: Counted = Counted;

#[inline]
fn count(change: isize) {
    if COUNTING.load(Relaxed) {
        PEAK.fetch_max(HELD.fetch_add(change, Relaxed) + change, Relaxed);
    }
}

// SAFETY: every call goes to `System` unchanged.
unsafe impl GlobalAlloc for Counted {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size().cast_signed());
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(layout.size().cast_signed());
        // SAFETY: the caller's promise.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, start: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size.cast_signed() - layout.size().cast_signed());
        // SAFETY: the caller's promise.
        unsafe { System.realloc(start, layout, size) }
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        count(-layout.size().cast_signed());
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(start, layout) }
    }
}

#[cfg(test)]
mod tests {
    use std::hint::black_box;

    #[test]
    fn the_peak_is_the_most_held_at_once() {
        const MEGABYTE: usize = 1 << 20;
        let _held_before = black_box(vec![1u8; 50 * MEGABYTE]);
        let peak = super::peak_heap(|| {
            let mut growing = black_box(vec![0u8; 2 * MEGABYTE]);
            drop(black_box(vec![1u8; 4 * MEGABYTE]));
            growing.reserve_exact(5 * MEGABYTE);
            black_box(growing);
        });
        assert_eq!((peak + MEGABYTE / 2) / MEGABYTE, 7);
    }
}
