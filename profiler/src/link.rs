//! The way from a copy of this crate to the one recorder of the process.
//!
//! Each dynamic library has its own copy of this crate's statics, and perhaps another allocator.
//! So only C functions and borrowed text cross a link, and names are copied by the recorder.

use std::ffi::c_void;
use std::sync::OnceLock;
use std::{error, fmt, ptr, slice, str};

use crate::Profile;
use crate::recorder::{RECORDER, exclusively, record_here};
use crate::sites::OTHER_NAMES;

/// Raised with every change to [`Link`], [`Message`] or the words of events.
const VERSION: u32 = 1;

/// Lets a dynamic library record into its host's profile. The host passes [`Link::chosen`] to the
/// library, which calls [`Link::join`] before it records. Under `jogak-profile` there is no need.
#[repr(C)]
#[derive(Debug)]
pub struct Link {
    version: u32,
    record: extern "C" fn(u64),
    send: extern "C" fn(&Message<'_>) -> u32,
    capture: extern "C" fn(bool, Receiver),
}

/// Takes a profile as text, as each copy of the crate lays a `Profile` out in its own way.
#[repr(C)]
struct Receiver {
    receive: extern "C" fn(*mut c_void, Text<'_>),
    profile: *mut c_void,
}

/// Why a library cannot record into its host's profile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum JoinError {
    /// The host has an incompatible version of this crate.
    Version,
    /// The library has already recorded elsewhere.
    TooLate,
}

/// A `&str` with a layout that compilers agree on.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct Text<'a> {
    start: *const u8,
    len: usize,
    borrow: std::marker::PhantomData<&'a str>,
}

#[repr(C, u32)]
pub(crate) enum Message<'a> {
    /// Is answered with the site's number.
    Site {
        name: Text<'a>,
        file: Text<'a>,
        line: u32,
    },
    FrameMark,
    Counter {
        name: Text<'a>,
        value: f64,
    },
    GpuSpan {
        name: Text<'a>,
        ago_ns: f64,
        length_ns: f64,
    },
    KeepTimeline {
        capacity: usize,
    },
}

pub(crate) static OWN: Link = Link { version: VERSION, record: record_here, send, capture };
pub(crate) static CHOSEN: OnceLock<&Link> = OnceLock::new();

impl Link {
    /// The link that this copy of the crate records through.
    pub fn chosen() -> &'static Self {
        CHOSEN.get_or_init(|| Self::of_runtime().filter(|it| it.version == VERSION).unwrap_or(&OWN))
    }

    /// Sends all that this copy of the crate records through `self`.
    pub fn join(&'static self) -> Result<(), JoinError> {
        if self.version != VERSION {
            return Err(JoinError::Version);
        }
        ptr::eq(*CHOSEN.get_or_init(|| self), self).then_some(()).ok_or(JoinError::TooLate)
    }

    /// The link of the runtime that `jogak-profile` loads into a program.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    fn of_runtime() -> Option<&'static Self> {
        use std::ffi::c_char;
        unsafe extern "C" {
            fn dlsym(
                library: *mut c_void,
                name: *const c_char,
            ) -> Option<extern "C" fn() -> &'static Link>;
        }
        // SAFETY: null searches the whole process, and the runtime defines the name with this type.
        unsafe { dlsym(ptr::null_mut(), c"jogak_profile_link".as_ptr()) }.map(|link| link())
    }

    #[cfg(not(all(target_os = "linux", target_env = "gnu")))]
    fn of_runtime() -> Option<&'static Self> {
        None
    }

    pub(crate) fn record(&self, word: u64) {
        (self.record)(word);
    }

    pub(crate) fn send(&self, message: &Message<'_>) -> u32 {
        (self.send)(message)
    }

    pub(crate) fn capture(&self, with_timeline: bool) -> Profile {
        extern "C" fn receive(profile: *mut c_void, text: Text<'_>) {
            // SAFETY: it is the pointer made below, which comes back before `capture` returns.
            unsafe { *profile.cast::<Profile>() = text.get().parse().unwrap_or_default() };
        }
        if ptr::eq(self, &OWN) {
            return exclusively(|| RECORDER.capture(with_timeline)).unwrap_or_default();
        }
        let mut profile = Profile::default();
        (self.capture)(with_timeline, Receiver { receive, profile: (&raw mut profile).cast() });
        profile
    }
}

extern "C" fn capture(with_timeline: bool, receiver: Receiver) {
    (receiver.receive)(receiver.profile, OWN.capture(with_timeline).to_text().as_str().into());
}

extern "C" fn send(message: &Message<'_>) -> u32 {
    let mut site = OTHER_NAMES;
    exclusively(|| match *message {
        Message::Site { name, file, line } => {
            site = RECORDER.shared().sites.intern(name.get(), file.get(), line);
        }
        Message::FrameMark => RECORDER.shared().frame_mark(),
        Message::Counter { name, value } => RECORDER.shared().counter(name.get(), value),
        Message::GpuSpan { name, ago_ns, length_ns } => {
            RECORDER.shared().gpu_span(name.get(), ago_ns, length_ns);
        }
        Message::KeepTimeline { capacity } => RECORDER.keep_timeline(capacity),
    });
    site
}

impl<'a> From<&'a str> for Text<'a> {
    fn from(text: &'a str) -> Self {
        Self { start: text.as_ptr(), len: text.len(), borrow: std::marker::PhantomData }
    }
}

impl<'a> Text<'a> {
    fn get(self) -> &'a str {
        // SAFETY: a `Text` is only made from a `&'a str`.
        unsafe { str::from_utf8_unchecked(slice::from_raw_parts(self.start, self.len)) }
    }
}

impl fmt::Display for JoinError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Version => "the host has an incompatible version of jogak-profiler",
            Self::TooLate => "the library recorded before it joined its host's profile",
        })
    }
}

impl error::Error for JoinError {}
