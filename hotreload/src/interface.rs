//! What the two sides share, and how they find out whether they agree on it.

use std::alloc::Layout;
use std::any::{TypeId, type_name};
use std::collections::HashSet;
use std::marker::PhantomData;

use jogak_reflect::Reflect;

use crate::global::Bind;

/// `dyn Trait`, for the `#[library]` trait of an [`interface!`](crate::interface).
pub trait Interface: HasCalls<Calls: HoldsState> {
    #[doc(hidden)]
    fn describe() -> Description;
}

/// Says that `T` implements the trait of an [`interface!`](crate::interface).
#[diagnostic::on_unimplemented(
    message = "`{T}` cannot serve as `{Self}`",
    note = "it must implement the trait; a library's state also derives `Reflect`, \
            and a host's service is `Send + Sync`"
)]
pub trait ImplementedBy<T>: HasCalls {
    #[doc(hidden)]
    fn guard(inner: T) -> Box<Self::Calls>;
}

/// A trait object with a twin, whose methods return panics as errors.
pub trait HasCalls: 'static {
    /// The twin.
    type Calls: ?Sized + Send + Sync + 'static;
}

/// Implements the twin of each trait that `T` implements.
pub struct Guarded<T>(pub T);

/// The supertrait of a library trait's twin.
pub trait HoldsState: Send + Sync + 'static {
    /// The library's state.
    fn __state(&self) -> &dyn Reflect;
}

impl<T: Reflect> HoldsState for Guarded<T> {
    fn __state(&self) -> &dyn Reflect {
        &self.0
    }
}

/// An interface as one side was compiled with it.
pub struct Description {
    /// The trait. Its identity covers the features and profiles of all that its crate depends on.
    pub identity: Footprint,
    /// Methods and globals, in order.
    pub items: Vec<Item>,
    /// The types of the interface's crate: name, file and a hash of the declaration.
    pub declarations: &'static [(&'static str, &'static str, u64)],
    /// In order.
    pub host_globals: Vec<&'static dyn Bind>,
    /// In order.
    pub library_globals: Vec<&'static dyn Bind>,
}

/// A method or a global, with the types that are written in it.
pub struct Item(&'static str, Vec<Footprint>);

impl Item {
    /// An item of this name.
    pub fn new(name: &'static str, types: Vec<Footprint>) -> Self {
        Self(name, types)
    }
}

/// All that is known of a type. Its `TypeId` alone stays the same when a field's type changes.
#[derive(Clone, Copy)]
pub struct Footprint {
    name: &'static str,
    id: TypeId,
    layout: Option<Layout>,
    structure: Option<u64>,
}

impl Footprint {
    fn of<T: ?Sized + 'static>(layout: Option<Layout>, structure: Option<u64>) -> Self {
        Self { name: type_name::<T>(), id: TypeId::of::<T>(), layout, structure }
    }

    fn check(&self, theirs: &Self) -> Result<(), String> {
        if self.name != theirs.name {
            Err(format!("it has `{}` where the host has `{}`", theirs.name, self.name))
        } else if (self.layout, self.structure) != (theirs.layout, theirs.structure) {
            Err(other_structure(self.name))
        } else if self.id != theirs.id {
            Err(other_identity(self.name))
        } else {
            Ok(())
        }
    }
}

pub(crate) fn other_identity(name: &str) -> String {
    format!(
        "its `{name}` has another declaration, profile or set of features; \
         build both at once, as in `cargo build -p HOST -p LIBRARY`"
    )
}

pub(crate) fn other_structure(name: &str) -> String {
    format!("the shared type `{name}` has another structure; rebuild and restart the host")
}

impl Description {
    /// Says what differs in a library's description, if anything does.
    pub(crate) fn check(&self, theirs: &Self) -> Result<(), String> {
        self.identity.check(&theirs.identity)?;
        for index in 0..self.items.len().max(theirs.items.len()) {
            match (self.items.get(index), theirs.items.get(index)) {
                (Some(Item(name, ours)), Some(Item(namesake, theirs))) if name == namesake => {
                    let mut pairs = ours.iter().zip(theirs);
                    let checked = pairs.try_for_each(|(ours, theirs)| ours.check(theirs));
                    checked.map_err(|reason| format!("in `{name}`, {reason}"))?;
                    if ours.len() != theirs.len() {
                        return Err(format!("its interface declares `{name}` with other types"));
                    }
                }
                (ours, theirs) => {
                    let [ours, theirs] = [ours, theirs]
                        .map(|item| item.map_or("nothing".into(), |item| format!("`{}`", item.0)));
                    return Err(format!("its interface has {theirs} where the host's has {ours}"));
                }
            }
        }
        Ok(())
    }

    /// Says which type is declared otherwise in a library. One that only a side has is never shared.
    pub(crate) fn check_declarations(&self, theirs: &Self) -> Result<(), String> {
        let hashes: HashSet<_> = theirs.declarations.iter().collect();
        let names: HashSet<_> = theirs.declarations.iter().map(|it| (it.0, it.1)).collect();
        let changed = |ours: &&(&str, &str, u64)| {
            !hashes.contains(*ours) && names.contains(&(ours.0, ours.1))
        };
        match self.declarations.iter().find(changed) {
            Some((name, file, _)) => Err(format!("in {file}, {}", other_structure(name))),
            None => Ok(()),
        }
    }
}

/// `(&&Probe::<T>::NEW).footprint()` finds the method that says most about `T`.
pub struct Probe<T: ?Sized>(PhantomData<T>);

impl<T: ?Sized> Probe<T> {
    /// The only value.
    pub const NEW: Self = Self(PhantomData);
}

/// Method lookup tries these in order.
pub mod probes {
    use super::{Footprint, Layout, Probe, Reflect};

    /// For reflected types.
    pub trait WithStructure {
        /// Identity, size and structure.
        fn footprint(&self) -> Footprint;
    }

    impl<T: Reflect> WithStructure for &Probe<T> {
        fn footprint(&self) -> Footprint {
            Footprint::of::<T>(Some(Layout::new::<T>()), Some(T::type_info().layout_hash()))
        }
    }

    /// For other sized types.
    pub trait WithLayout {
        /// Identity and size.
        fn footprint(&self) -> Footprint;
    }

    impl<T: 'static> WithLayout for &&Probe<T> {
        fn footprint(&self) -> Footprint {
            Footprint::of::<T>(Some(Layout::new::<T>()), None)
        }
    }

    /// For unsized types.
    pub trait WithIdentity {
        /// Identity alone.
        fn footprint(&self) -> Footprint;
    }

    impl<T: ?Sized + 'static> WithIdentity for Probe<T> {
        fn footprint(&self) -> Footprint {
            Footprint::of::<T>(None, None)
        }
    }
}
