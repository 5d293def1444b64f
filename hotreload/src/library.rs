//! One build of the game's code, linked or loaded.

use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use jogak_reflect::{Reflect, Registry, Report, Type};
use jogak_serialize::{Loader, checkpoint};

use crate::interface::{Description, other_identity, other_structure};
use crate::runtime::{RUNTIME, Runtime};
use crate::{Error, ImplementedBy, Interface};

type Adopt<Calls> = fn(Box<dyn Reflect>) -> Box<Calls>;

/// What a library gives its host. It points into the library, which is never unloaded.
pub struct Exports {
    pub(crate) interface: Description,
    pub(crate) runtime: &'static Runtime,
    registry: &'static Registry,
    state: &'static Type,
    /// An [`Adopt`].
    adopt: Box<dyn Any + Send + Sync>,
}

impl Exports {
    /// The exports of the side that calls this.
    pub fn new<I: Interface + ImplementedBy<T> + ?Sized, T: Reflect>() -> Self {
        let adopt: Adopt<I::Calls> =
            |state| I::guard(*state.downcast::<T>().expect("the state has the exported type"));
        Self {
            interface: I::describe(),
            runtime: &RUNTIME,
            registry: Registry::global(),
            state: T::type_info(),
            adopt: Box::new(adopt),
        }
    }
}

pub(crate) struct Library {
    pub(crate) exports: Exports,
    /// The host's types, and then the library's.
    pub(crate) registry: Arc<Registry>,
}

impl Library {
    pub(crate) fn linked(exports: Exports) -> Self {
        Self { exports, registry: Arc::new(Registry::global().clone()) }
    }

    /// Joins a loaded library to the host, or says how the two differ.
    pub(crate) fn join(exports: Exports, host: &Description) -> Result<Self, String> {
        host.check(&exports.interface)?;
        let ours = Registry::global();
        let mut registry = ours.clone();
        let clashes = registry.merge(exports.registry);
        if let Some(clash) = clashes.first() {
            return Err(other_structure(clash.qualified_name()));
        }
        // A type that lost to the host's namesake is not found by its own identity.
        if let Some(lost) = exports.registry.types().find(|ty| registry.by_id(ty.id()).is_none()) {
            return Err(other_identity(lost.qualified_name()));
        }
        host.check_declarations(&exports.interface)?;
        for (theirs, ours) in exports.interface.host_globals.iter().zip(&host.host_globals) {
            theirs.bind(*ours);
        }
        Ok(Self { exports, registry: Arc::new(registry) })
    }

    /// Makes this the library whose globals the host sees.
    pub(crate) fn activate(&self, host: &Description) {
        self.exports.runtime.retired.store(false, Ordering::Relaxed);
        let theirs = &self.exports.interface.library_globals;
        host.library_globals.iter().zip(theirs).for_each(|(ours, theirs)| ours.bind(*theirs));
        self.share_log_level();
    }

    pub(crate) fn retire(&self) {
        // Linked code shares the host's runtime, and the host goes on.
        if !std::ptr::eq(self.exports.runtime, &RUNTIME) {
            self.exports.runtime.retired.store(true, Ordering::Relaxed);
        }
    }

    pub(crate) fn share_log_level(&self) {
        #[cfg(feature = "reload")]
        if !std::ptr::eq(self.exports.runtime, &RUNTIME) {
            (self.exports.runtime.set_log_level)(log::max_level());
        }
    }

    /// Runs code that may call this library's.
    pub(crate) fn guard<R>(&self, work: impl FnOnce() -> Result<R, Error>) -> Result<R, Error> {
        self.exports.runtime.guard(work)?
    }

    /// Drops a value that may run this library's code. A panic there must not undo a swap.
    pub(crate) fn discard<T>(&self, value: T) {
        _ = self.exports.runtime.guard(|| drop(value));
    }

    /// A state of this library's type: the saved one, or else the default.
    pub(crate) fn state<I: Interface + ?Sized>(
        &self,
        saved: Option<&[u8]>,
    ) -> Result<(Box<I::Calls>, Report), Error> {
        let Exports { state, adopt, .. } = &self.exports;
        let adopt = adopt.downcast_ref::<Adopt<I::Calls>>().expect("the interface is checked");
        let loader = Loader { registry: Some(&self.registry), ..Loader::default() };
        self.guard(|| {
            Ok(match saved {
                Some(bytes) => {
                    let loaded = loader.from_bytes_as(state, bytes)?;
                    (adopt(loaded.value), loaded.report)
                }
                None => {
                    let fresh = state.construct().map_err(jogak_serialize::Error::from)?;
                    (adopt(fresh), Report::default())
                }
            })
        })
    }

    /// A saved component that `next` lacks, or has with another identity or layout.
    pub(crate) fn component_changed_in(&self, next: &Self) -> Result<Option<&'static Type>, Error> {
        // A hash finishes building a description, which runs its library's code.
        let hash = |library: &Self, ty: &'static Type| library.guard(|| Ok(ty.layout_hash()));
        for old in self.registry.types().filter(|ty| checkpoint::is_saved(ty)) {
            match next.registry.by_id(old.id()) {
                Some(new) if std::ptr::eq(new, old) || hash(next, new)? == hash(self, old)? => {}
                _ => return Ok(Some(old)),
            }
        }
        Ok(None)
    }
}
