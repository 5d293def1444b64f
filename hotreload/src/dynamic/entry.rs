//! The one symbol that a library exports, and the handshake through it. Each step uses only what
//! the steps before it have shown both sides to agree on.

use std::any::TypeId;
use std::ffi::{CStr, c_char};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::Path;

use jogak_reflect::{Field, Record, Reflect, Registry, Shape, Type};
use log::{Log, Metadata};

use super::allocator::{self, Allocator};
use crate::interface::{Description, other_identity};
use crate::library::Exports;
use crate::runtime::{Runtime, catch, record_locations};
use crate::{Error, ImplementedBy, Interface, Panic};

/// The name changes if the first two fields of [`Entry`] ever do.
pub(super) const SYMBOL: &str = "JOGAK_HOTRELOAD_1";
const COMPILER: &str = concat!(env!("JOGAK_RUSTC"), " for ", env!("JOGAK_TARGET"), "\0");

#[doc(hidden)]
#[macro_export]
macro_rules! __export {
    ($state:ty, $interface:ty) => {
        const _: () = {
            #[global_allocator]
            static ALLOCATOR: $crate::__private::HostAllocator = $crate::__private::HostAllocator;

            #[unsafe(no_mangle)]
            static JOGAK_HOTRELOAD_1: $crate::__private::Entry =
                $crate::__private::Entry::new::<$interface, $state>();
        };
    };
}

/// What a library exports.
#[repr(C)]
pub struct Entry {
    /// Text that ends with a zero.
    compiler: &'static [u8; COMPILER.len()],
    /// Tells apart builds of this crate, and so of the crates whose types are in [`Exports`].
    identity: extern "C" fn() -> u64,
    bind_allocator: fn(&'static Allocator) -> &'static Allocator,
    start: fn(&'static dyn Log) -> Result<Exports, Panic>,
}

impl Entry {
    /// The entry of a library whose state is a `T`.
    pub const fn new<I: Interface + ImplementedBy<T> + ?Sized, T: Reflect>() -> Self {
        Self {
            compiler: COMPILER.as_bytes().first_chunk().expect("it has this length"),
            identity,
            bind_allocator: allocator::bind,
            start: |logger| start(logger, Exports::new::<I, T>),
        }
    }
}

extern "C" fn identity() -> u64 {
    // A crate that is a path dependency keeps its identity when it is edited, but a type that gains
    // a field does not.
    fn of<T: 'static>() -> (TypeId, usize) {
        (TypeId::of::<T>(), size_of::<T>())
    }
    let ours = [of::<Entry>(), of::<Exports>(), of::<Description>(), of::<Runtime>()];
    let reflected = [of::<Registry>(), of::<Type>(), of::<Shape>(), of::<Record>(), of::<Field>()];
    BuildHasherDefault::<DefaultHasher>::new().hash_one((ours, reflected))
}

fn start(logger: &'static dyn Log, exports: fn() -> Exports) -> Result<Exports, Panic> {
    record_locations();
    // It fails only if the library has chosen a logger of its own.
    _ = log::set_logger(logger);
    catch(exports)
}

/// The host's logger, even one that is set after a library is loaded.
struct HostLogger;

impl Log for HostLogger {
    fn enabled(&self, metadata: &Metadata) -> bool {
        log::logger().enabled(metadata)
    }

    fn log(&self, record: &log::Record) {
        log::logger().log(record);
    }

    fn flush(&self) {
        log::logger().flush();
    }
}

/// Loads `copy`, a whole library that nothing else writes to, for good. Errors name `path`.
pub(super) fn open(copy: &Path, path: &Path) -> Result<Exports, Error> {
    let damaged = |error: libloading::Error| Error::Damaged {
        path: path.to_owned(),
        // Its own text names only the call that failed.
        reason: std::error::Error::source(&error).map_or(error.to_string(), ToString::to_string),
    };
    let mismatch = |reason| Err(Error::Mismatch { path: path.to_owned(), reason });

    // SAFETY: the file was made with `export!`, and the host's author trusts its initialisers.
    let library = unsafe { libloading::Library::new(copy) }.map_err(damaged)?;
    // Never unloaded: its threads, thread-local destructors, vtables and strings all stay valid.
    let library = std::mem::ManuallyDrop::new(library);
    // SAFETY: a symbol's value is its address.
    let entry = *unsafe { library.get::<*const Entry>(SYMBOL.as_bytes()) }.map_err(damaged)?;

    // SAFETY: under this name, an entry begins with a pointer to a C string.
    let theirs = unsafe { CStr::from_ptr(entry.cast::<*const c_char>().read()) }.to_string_lossy();
    let ours = COMPILER.trim_end_matches('\0');
    if theirs != ours {
        return mismatch(format!("it was built by {theirs}, and the host by {ours}"));
    }
    // SAFETY: under this name, that is followed by this function.
    if unsafe { (*entry).identity }() != identity() {
        return mismatch(other_identity(env!("CARGO_PKG_NAME")));
    }
    // SAFETY: the same compiler has built both sides from the same crate.
    let entry = unsafe { &*entry };
    if !std::ptr::eq((entry.bind_allocator)(&allocator::OURS), &allocator::OURS) {
        return mismatch(
            "it allocates while it is loaded, before it has the host's allocator".into(),
        );
    }
    Ok((entry.start)(&HostLogger)?)
}
