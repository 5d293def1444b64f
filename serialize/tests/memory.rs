//! Memory stays in proportion to the data, up to a million entities.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use jogak_reflect::Reflect;
use jogak_serialize::{AssetPath, Guid, Loader, from_bytes, to_bytes};

static LIVE: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: it only counts what the system's allocator does.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        PEAK.fetch_max(LIVE.fetch_add(layout.size(), Relaxed) + layout.size(), Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        LIVE.fetch_sub(layout.size(), Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(start, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// A result, the bytes that it holds, and the most that were in use while it was made.
fn measure<T>(work: impl FnOnce() -> T) -> (T, usize, usize) {
    let before = LIVE.load(Relaxed);
    PEAK.store(before, Relaxed);
    let result = work();
    (result, LIVE.load(Relaxed).saturating_sub(before), PEAK.load(Relaxed) - before)
}

#[derive(Reflect, PartialEq)]
struct Entity {
    guid: Guid,
    mesh: Option<AssetPath>,
    links: Vec<u32>,
}

#[test]
fn nothing_large_is_allocated_but_the_result() {
    const SPARE: usize = 64 << 10;
    let mesh = AssetPath::from("crate.glb");
    for count in [10_000, 1_000_000] {
        let entity = |id: u32| Entity {
            guid: u128::from(id).into(),
            mesh: Some(mesh.clone()),
            links: vec![id],
        };
        let level: Vec<_> = (0..count).map(entity).collect();
        let (bytes, _, peak) = measure(|| to_bytes(&level).unwrap());
        assert!(peak < bytes.len() * 5 / 4 + SPARE, "saving took {peak} for {}", bytes.len());
        let (loaded, held, peak) = measure(|| from_bytes::<Vec<Entity>>(&bytes).unwrap().value);
        assert!(loaded == level && peak < held + SPARE, "loading took {peak} for {held}");
        let ((), _, peak) = measure(|| Loader::default().check(&bytes).unwrap());
        assert!(peak < SPARE, "checking took {peak}");
    }
}
