//! What the host and each library have a copy of their own of.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::Panic;

pub(crate) struct Runtime {
    /// Only the copy of the standard library that began a panic can catch it.
    catch: fn(&mut dyn FnMut()) -> Result<(), Panic>,
    /// The first panic in a call.
    pub(crate) panic: Mutex<Option<Panic>>,
    pub(crate) retired: AtomicBool,
    /// Takes the host's level of logging.
    #[cfg(feature = "reload")]
    pub(crate) set_log_level: fn(log::LevelFilter),
}

pub(crate) static RUNTIME: Runtime = Runtime {
    catch: |work| catch(work),
    panic: Mutex::new(None),
    retired: AtomicBool::new(false),
    #[cfg(feature = "reload")]
    set_log_level: log::set_max_level,
};

thread_local! {
    static LOCATION: Cell<Option<String>> = const { Cell::new(None) };
}

impl Runtime {
    /// Runs `work`, and catches a panic in the code of this runtime's owner.
    pub(crate) fn guard<R>(&self, work: impl FnOnce() -> R) -> Result<R, Panic> {
        let (mut work, mut result) = (Some(work), None);
        (self.catch)(&mut || result = work.take().map(|work| work()))?;
        Ok(result.expect("the work has run"))
    }

    #[cold]
    pub(crate) fn note(&self, panic: &Panic) {
        lock(&self.panic).get_or_insert_with(|| panic.clone());
    }
}

/// Whether the library that asks has been replaced. Its threads keep running safely, on the old
/// code, and should end when this is true.
pub fn is_retired() -> bool {
    RUNTIME.retired.load(Ordering::Relaxed)
}

#[inline]
pub(crate) fn catch<R>(work: impl FnOnce() -> R) -> Result<R, Panic> {
    panic::catch_unwind(AssertUnwindSafe(work))
        .map_err(|payload| Panic::new(payload, LOCATION.try_with(Cell::take).ok().flatten()))
}

/// Makes a call that came from the other side.
#[inline]
pub fn call<R>(work: impl FnOnce() -> R) -> Result<R, Panic> {
    catch(work).inspect_err(|panic| RUNTIME.note(panic))
}

/// Goes on with a panic that the other side has caught.
pub fn raise<R>(outcome: Result<R, Panic>) -> R {
    outcome.unwrap_or_else(|panic| panic::resume_unwind(Box::new(panic)))
}

/// Has panics remember where they began. This is for libraries: the host's hook is its own affair.
pub(crate) fn record_locations() {
    let former = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        _ = LOCATION.try_with(|last| last.set(info.location().map(ToString::to_string)));
        former(info);
    }));
}

/// Locks are the standard library's, since parking_lot's do not wake a waiter on the other side.
/// None of them guards data that a panic could leave half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
