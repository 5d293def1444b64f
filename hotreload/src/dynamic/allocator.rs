//! One allocator for both sides, so that either may free what the other has allocated.

use std::alloc::{self, GlobalAlloc, Layout, System};
use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering};

/// Both sides have the same compiler by the time that they share one of these.
pub(super) type Allocator = &'static (dyn GlobalAlloc + Sync);

/// The global allocator of the side whose copy of this is used.
pub(super) static OURS: Allocator = &Ours;
static SYSTEM: Allocator = &System;
/// Null until it is bound or first used; it never changes after that.
static BOUND: AtomicPtr<Allocator> = AtomicPtr::new(ptr::null_mut());

/// A library's global allocator: the host's, or the system's where the library is linked.
pub struct HostAllocator;

struct Ours;

/// Settles on `wanted`, unless an allocator is in use already, and returns the one that holds.
pub(super) fn bind(wanted: &'static Allocator) -> &'static Allocator {
    let new = ptr::from_ref(wanted).cast_mut();
    match BOUND.compare_exchange(ptr::null_mut(), new, Ordering::AcqRel, Ordering::Acquire) {
        Ok(_) => wanted,
        // SAFETY: it was stored just above, from a static reference.
        Err(bound) => unsafe { &*bound },
    }
}

#[inline]
fn bound() -> Allocator {
    // SAFETY: only `bind` stores a pointer, from a static reference.
    *unsafe { BOUND.load(Ordering::Acquire).as_ref() }.unwrap_or_else(|| bind(&SYSTEM))
}

macro_rules! pass_on {
    ($allocator:ty => $($target:tt)*) => {
        // SAFETY: every call goes unchanged to one and the same allocator.
        unsafe impl GlobalAlloc for $allocator {
            #[inline]
            unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
                // SAFETY: the caller's promise.
                unsafe { $($target)* alloc(layout) }
            }

            #[inline]
            unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
                // SAFETY: the caller's promise.
                unsafe { $($target)* alloc_zeroed(layout) }
            }

            #[inline]
            unsafe fn realloc(&self, at: *mut u8, layout: Layout, size: usize) -> *mut u8 {
                // SAFETY: the caller's promise.
                unsafe { $($target)* realloc(at, layout, size) }
            }

            #[inline]
            unsafe fn dealloc(&self, at: *mut u8, layout: Layout) {
                // SAFETY: the caller's promise.
                unsafe { $($target)* dealloc(at, layout) }
            }
        }
    };
}

pass_on!(HostAllocator => bound().);
pass_on!(Ours => alloc::);
