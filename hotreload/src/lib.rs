#![doc = include_str!("../README.md")]
#![deny(unsafe_code)]
// Without dynamic libraries, nothing reads what the two sides would compare.
#![cfg_attr(not(feature = "reload"), allow(dead_code))]

// Lets the macros' paths resolve inside this crate.
extern crate self as jogak_hotreload;

#[cfg(feature = "reload")]
mod dynamic;
mod error;
#[allow(unsafe_code)]
mod global;
mod hot;
mod interface;
mod library;
mod runtime;
mod service;

pub use jogak_hotreload_macros::interface;
pub use jogak_reflect;
pub use jogak_serialize;
#[cfg(feature = "reload")]
pub use jogak_watch;

#[cfg(feature = "reload")]
pub use dynamic::Cargo;
pub use error::{Cause, Error, Panic};
pub use global::Global;
pub use hot::{Hot, Reloaded, Status};
pub use interface::{ImplementedBy, Interface};
pub use runtime::is_retired;
pub use service::Service;

interface! {
    /// The interface of a library that only brings reflected types and functions, such as a game's
    /// components for an editor. `export!()` declares such a library, and a `Hot<dyn Types>` loads it.
    #[library]
    pub trait Types {}
}

impl Types for () {}

/// Makes this crate a library that hosts can load: `export!(MyGame as dyn Game)`, or `export!()`
/// for one that has only [`Types`].
///
/// The type is the library's state. It is reflected, and the first one is its default. The crate
/// needs `crate-type = ["cdylib", "rlib"]`. With the `reload` feature this also declares the crate's
/// global allocator, which passes on to the host's; without it, it declares nothing.
#[macro_export]
macro_rules! export {
    () => {
        $crate::export!(() as dyn $crate::Types);
    };
    ($state:ty as $interface:ty) => {
        $crate::__export!($state, $interface);
    };
}

#[cfg(not(feature = "reload"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __export {
    ($state:ty, $interface:ty) => {
        const _: fn() -> $crate::__private::Exports =
            $crate::__private::Exports::new::<$interface, $state>;
    };
}

/// What the macros expand to. Not a stable interface.
#[doc(hidden)]
pub mod __private {
    pub use jogak_hotreload_macros::features;

    #[cfg(feature = "reload")]
    pub use crate::dynamic::{Entry, HostAllocator};
    pub use crate::global::{Bind, global};
    pub use crate::interface::{
        Description, Footprint, Guarded, HasCalls, HoldsState, Item, Probe, probes,
    };
    pub use crate::library::Exports;
    pub use crate::runtime::{call, raise};
    pub use crate::service::{provider, service, service_global};
}
