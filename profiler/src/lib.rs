#![doc = include_str!("../README.md")]

mod forest;
mod hash;
#[cfg(all(feature = "hooks", target_arch = "x86_64", target_os = "linux"))]
pub mod hooks;
mod link;
mod live;
mod mark;
#[cfg(feature = "egui")]
mod overlay;
mod profile;
mod recorder;
#[cfg(feature = "report")]
mod report;
mod sites;
mod text;

pub use link::{JoinError, Link};
pub use live::Live;
pub use mark::{Label, Scope, capture, counter, frame_mark, gpu_span, keep_timeline};
pub use profile::{Branch, Counter, Dropped, Figures, Profile};
#[cfg(feature = "report")]
pub use report::{Nanoseconds, Table};
pub use sites::Site;
pub use text::ParseError;
#[cfg(feature = "egui")]
pub use {egui, overlay::Overlay};

/// Whether the `enable` feature is on. Without it nothing is recorded and every profile is empty.
pub const ENABLED: bool = cfg!(feature = "enable");

macro_rules! sources {
    ($($path:literal)*) => { &[$(($path, include_str!(concat!("../", $path)))),*] };
}

/// The files that build this crate with `hooks` alone. `jogak-profile` compiles them with the
/// compiler of the project that it times, wherever it is installed.
#[doc(hidden)]
pub const SOURCES: &[(&str, &str)] = sources! {
    "README.md" "src/forest.rs" "src/hash.rs" "src/hooks.rs" "src/lib.rs" "src/link.rs"
    "src/live.rs" "src/mark.rs" "src/profile.rs" "src/recorder/buffer.rs" "src/recorder/clock.rs"
    "src/recorder/mod.rs" "src/recorder/shared.rs" "src/recorder/tally.rs"
    "src/recorder/timeline.rs" "src/sites.rs" "src/text.rs"
};
