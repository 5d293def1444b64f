//! The process's recorder.
//!
//! A thread appends events to its own buffer without a lock, and counts them itself when the buffer
//! is full, so that none is ever dropped for want of a reader. Locks are taken in this order: the
//! list of threads, one thread's tally, what is shared.

pub(crate) mod buffer;
mod clock;
mod shared;
mod tally;
pub(crate) mod timeline;

use std::cell::{Cell, OnceCell};
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI64, AtomicU64};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, OnceLock, PoisonError};

use crate::forest::{Forest, Node};
use crate::sites::OTHER_NAMES;
use crate::{Link, Profile};
use buffer::{Buffer, END, SCOPE};
use clock::ticks;
use shared::Shared;
use tally::Tally;
use timeline::{Sample, Span};

pub(crate) struct Recorder {
    threads: Mutex<Threads>,
    shared: Mutex<Shared>,
    /// The ticks that one event costs.
    pub(crate) cost: AtomicI64,
}

#[derive(Default)]
struct Threads {
    running: Vec<Arc<Thread>>,
    /// In ticks. Threads of one name share a tree.
    ended: Forest,
}

struct Thread {
    buffer: Buffer,
    tally: Mutex<Tally>,
}

/// Hands a thread's figures over when it ends.
struct Registration(Arc<Thread>);

pub(crate) static RECORDER: LazyLock<Recorder> = LazyLock::new(|| {
    let scratch = Box::new(Buffer::new());
    let cost = scratch.calibrate(|| _ = (scratch.push(SCOPE), scratch.push(SCOPE | END)));
    Recorder { threads: Mutex::default(), shared: Mutex::new(Shared::new()), cost: cost.into() }
});
/// Names the calling thread, where the standard library cannot.
pub(crate) static THREAD_NAME: OnceLock<fn() -> String> = OnceLock::new();
static LOST: AtomicU64 = AtomicU64::new(0);

thread_local! {
    /// Null, or the buffer that `REGISTRATION` keeps alive.
    static BUFFER: Cell<*const Buffer> = const { Cell::new(ptr::null()) };
    static REGISTRATION: OnceCell<Registration> = const { OnceCell::new() };
    static BUSY: Cell<bool> = const { Cell::new(false) };
}

#[inline(always)]
pub(crate) fn record(word: u64) {
    // SAFETY: the pointer is cleared before the registration lets go of the buffer.
    let buffer = unsafe { BUFFER.get().as_ref() };
    if !buffer.is_some_and(|buffer| buffer.push(word)) {
        Link::chosen().record(word);
    }
}

/// Records an event, first making or emptying this thread's buffer if need be.
pub(crate) extern "C" fn record_here(word: u64) {
    // SAFETY: as in `record`.
    if unsafe { BUFFER.get().as_ref() }.is_some_and(|buffer| buffer.push(word)) {
        return;
    }
    let start = ticks();
    let refill = |registration: &OnceCell<Registration>| {
        let thread = &registration.get_or_init(|| RECORDER.register()).0;
        let mut tally = RECORDER.drain(thread);
        thread.buffer.len.store(0, Relaxed);
        tally.read = 0;
        tally.debt += ticks().saturating_sub(start) as i64;
        thread.buffer.push(word);
        &raw const thread.buffer
    };
    match exclusively(|| REGISTRATION.try_with(refill)) {
        Some(Ok(buffer)) => set_buffer(buffer),
        _ => _ = LOST.fetch_add(u64::from(word & END == 0), Relaxed),
    }
}

fn set_buffer(buffer: *const Buffer) {
    BUFFER.set(buffer);
    #[cfg(all(feature = "hooks", target_arch = "x86_64", target_os = "linux"))]
    crate::hooks::set_buffer(buffer);
}

/// Runs the profiler's own work with recording off on this thread. A global allocator or a signal
/// handler that records in the middle of it gets `None`, where it would otherwise deadlock.
pub(crate) fn exclusively<T>(work: impl FnOnce() -> T) -> Option<T> {
    if BUSY.replace(true) {
        return None;
    }
    let buffer = BUFFER.get();
    set_buffer(ptr::null());
    let result = work();
    set_buffer(buffer);
    BUSY.set(false);
    Some(result)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Recorder {
    pub(crate) fn shared(&self) -> MutexGuard<'_, Shared> {
        lock(&self.shared)
    }

    fn register(&self) -> Registration {
        let name = match THREAD_NAME.get() {
            Some(name) => name(),
            None => std::thread::current().name().unwrap_or("unnamed threads").into(),
        };
        let mut shared = self.shared();
        let tally = Tally::new(shared.sites.intern(&name, "", 0), shared.new_track());
        drop(shared);
        let thread = Arc::new(Thread { buffer: Buffer::new(), tally: Mutex::new(tally) });
        lock(&self.threads).running.push(thread.clone());
        lock(&thread.tally).shortest = self.shared().timeline.shortest();
        Registration(thread)
    }

    /// Counts the events that a thread has written so far.
    fn drain<'a>(&self, thread: &'a Thread) -> MutexGuard<'a, Tally> {
        let mut guard = lock(&thread.tally);
        let (tally, events) = (&mut *guard, thread.buffer.written());
        let site_of = |word: u64| match word & SCOPE {
            0 => self.shared().functions.get(&word).copied().unwrap_or(OTHER_NAMES),
            _ => word as u32,
        };
        tally.count(events.get(tally.read..).unwrap_or(&[]), self.cost.load(Relaxed), &site_of);
        tally.read = events.len();
        // Without a timeline, threads that count at the same time share no lock.
        if tally.shortest.is_some() || tally.misnested + tally.lost > 0 {
            let mut shared = self.shared();
            tally.spans.drain(..).for_each(|span| shared.timeline.push_span(span));
            shared.timeline.omitted += std::mem::take(&mut tally.omitted);
            shared.misnested += std::mem::take(&mut tally.misnested);
            LOST.fetch_add(std::mem::take(&mut tally.lost), Relaxed);
            tally.shortest = shared.timeline.shortest();
        }
        guard
    }

    pub(crate) fn keep_timeline(&self, capacity: usize) {
        let threads = lock(&self.threads);
        threads.running.iter().for_each(|thread| self.drain(thread).shortest = None);
        self.shared().timeline.restart(capacity);
        for thread in &threads.running {
            lock(&thread.tally).shortest = self.shared().timeline.shortest();
        }
    }

    /// Counts every event so far, as the addresses in them are about to be given new meanings.
    #[cfg(all(feature = "hooks", target_arch = "x86_64", target_os = "linux"))]
    pub(crate) fn forget_addresses(&self) {
        lock(&self.threads).running.iter().for_each(|thread| self.drain(thread).forget_addresses());
    }

    pub(crate) fn capture(&self, with_timeline: bool) -> Profile {
        let threads = lock(&self.threads);
        let (mut forest, mut open) = (threads.ended.clone(), Vec::new());
        for thread in &threads.running {
            // Read first: a later event then shows that the thread has gone on.
            let now = ticks();
            let tally = self.drain(thread);
            let nodes = tally.nodes_at(now);
            if with_timeline && tally.shortest.is_some() {
                open.extend(tally.open_spans(ticks()));
            }
            drop(tally);
            forest.add(&nodes, |node| node);
        }

        let shared = self.shared();
        let (start, tick_ns) = (shared.start, shared.start.tick_ns());
        let ns = |ticks: i64| (ticks as f64 * tick_ns) as i64;
        for node in &mut forest.nodes {
            *node = Node { own: ns(node.own), total: ns(node.total), ..*node };
        }
        forest.add(&shared.gpu.nodes, |node| node);
        let mut profile = Profile {
            sites: shared.sites.clone(),
            forest,
            counters: shared.counters.clone(),
            frames: shared.frames,
            frame_ns: shared.frame_ns.iter().copied().collect(),
            lost: LOST.load(Relaxed),
            misnested: shared.misnested,
            event_ns: self.cost.load(Relaxed) as f64 * tick_ns,
            ..Profile::default()
        };
        if with_timeline {
            // Times since 1970 and tracks that hold the process's id let processes share a trace.
            let time = |ticks: u64| {
                start.unix_ns.saturating_add_signed(ns(ticks.wrapping_sub(start.ticks) as i64))
            };
            let process = u64::from(std::process::id()) << 32;
            let span = |span: &Span| Span {
                track: process | span.track,
                start: time(span.start),
                length: time(span.start.saturating_add(span.length))
                    .saturating_sub(time(span.start)),
                ..*span
            };
            let sample = |sample: &Sample| Sample { time: time(sample.time), ..*sample };
            profile.spans = shared.timeline.spans.iter().chain(&open).map(span).collect();
            profile.samples = shared.timeline.samples.iter().map(sample).collect();
            profile.omitted = shared.timeline.omitted;
        }
        profile
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        set_buffer(ptr::null());
        exclusively(|| {
            let mut threads = lock(&RECORDER.threads);
            threads.running.retain(|thread| !Arc::ptr_eq(thread, &self.0));
            // Calls are still open when a thread ends by `process::exit`.
            let now = ticks();
            let tally = RECORDER.drain(&self.0);
            threads.ended.add(&tally.nodes_at(now), |node| node);
            let mut shared = RECORDER.shared();
            tally.open_spans(now).for_each(|span| shared.timeline.push_span(span));
        });
    }
}
