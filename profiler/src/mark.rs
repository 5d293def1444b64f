//! What a program calls to record, and to get its profile.

use std::marker::PhantomData;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use crate::link::Message;
use crate::recorder::buffer::{END, SCOPE};
use crate::recorder::record;
use crate::sites::OTHER_NAMES;
use crate::{ENABLED, Link, Profile};

/// Times the rest of the block under a constant name. [`Scope::named`] takes any other.
///
/// ```
/// fn step() {
///     jogak_profiler::scope!("physics");
/// }
/// ```
#[macro_export]
macro_rules! scope {
    ($name:expr) => {
        let _scope = $crate::Scope::enter({
            static LABEL: $crate::Label = $crate::Label::new($name, file!(), line!());
            &LABEL
        });
    };
}

/// The name and place of a scope, kept in a `static` so that they are looked up once.
#[derive(Debug)]
pub struct Label {
    name: &'static str,
    file: &'static str,
    line: u32,
    site: AtomicU32,
}

impl Label {
    /// [`scope!`] makes one for you.
    pub const fn new(name: &'static str, file: &'static str, line: u32) -> Self {
        Self { name, file, line, site: AtomicU32::new(OTHER_NAMES) }
    }

    #[cold]
    fn register(&self) -> u32 {
        let site = site(self.name, self.file, self.line);
        self.site.store(site, Relaxed);
        site
    }
}

fn site(name: &str, file: &str, line: u32) -> u32 {
    Link::chosen().send(&Message::Site { name: name.into(), file: file.into(), line })
}

/// Times until it is dropped, which a panic does too. It belongs to its thread.
#[derive(Debug)]
#[must_use = "a scope ends when it is dropped"]
pub struct Scope {
    /// Takes no room when recording is off.
    site: [u32; ENABLED as usize],
    thread: PhantomData<*const ()>,
}

const _: () = assert!(ENABLED || size_of::<Scope>() == 0);

impl Scope {
    /// Starts a scope. [`scope!`] is the short way.
    #[inline(always)]
    pub fn enter(label: &Label) -> Self {
        Self::begin(|| match label.site.load(Relaxed) {
            OTHER_NAMES => label.register(),
            site => site,
        })
    }

    /// Starts a scope whose name is known only at run time. It takes a lock to look the name up.
    #[inline]
    #[track_caller]
    pub fn named(name: &str) -> Self {
        let place = std::panic::Location::caller();
        Self::begin(|| site(name, place.file(), place.line()))
    }

    #[inline(always)]
    fn begin(site: impl FnOnce() -> u32) -> Self {
        let site = if ENABLED { site() } else { OTHER_NAMES };
        if ENABLED {
            record(SCOPE | u64::from(site));
        }
        Self { site: [site; _], thread: PhantomData }
    }
}

impl Drop for Scope {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(&site) = self.site.first() {
            record(SCOPE | END | u64::from(site));
        }
    }
}

#[inline(always)]
fn send<'a>(message: impl FnOnce() -> Message<'a>) {
    if ENABLED {
        Link::chosen().send(&message());
    }
}

/// Ends a frame. Call it once a frame, from any one thread.
#[inline]
pub fn frame_mark() {
    send(|| Message::FrameMark);
}

/// Records a value, such as the number of draw calls. One that is not finite is ignored.
#[inline]
pub fn counter(name: &str, value: f64) {
    if value.is_finite() {
        send(|| Message::Counter { name: name.into(), value });
    }
}

/// Records work of the GPU, whenever its timestamps have been read back. Spans should not overlap.
/// `start` only places the span in a trace; the moment of submission serves if the clocks are not
/// calibrated.
#[inline]
pub fn gpu_span(name: &str, start: Instant, length: Duration) {
    send(|| {
        let now = Instant::now();
        let ago_ns = (now - start).as_nanos() as f64 - (start - now).as_nanos() as f64;
        Message::GpuSpan { name: name.into(), ago_ns, length_ns: length.as_nanos() as f64 }
    });
}

/// Starts a new timeline of single calls, for a trace. It keeps at most `capacity` spans, the
/// longest ones, and as many counter values, at 32 bytes each. 0, the default, keeps none.
pub fn keep_timeline(capacity: usize) {
    send(|| Message::KeepTimeline { capacity });
}

/// All that every thread has recorded so far. Open scopes count up to now, and recording goes on.
pub fn capture() -> Profile {
    snapshot(true)
}

pub(crate) fn snapshot(with_timeline: bool) -> Profile {
    if ENABLED { Link::chosen().capture(with_timeline) } else { Profile::default() }
}
