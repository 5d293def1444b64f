#![doc = include_str!("../README.md")]

// Lets the derive's paths resolve inside this crate.
extern crate self as jogak_reflect;

mod adapter;
mod build;
mod convert;
mod defaults;
mod diff;
mod edit;
mod error;
mod function;
mod hash;
mod ids;
mod impls;
mod info;
mod object;
mod patch;
mod path;
mod record;
mod registry;
mod report;
mod resolved;
mod scalar;
pub mod serde;
mod shape;
mod undo;
mod value;
mod view;

#[cfg(feature = "glam")]
pub use glam;
pub use jogak_reflect_derive::{Reflect, export};

pub use adapter::Adapter;
pub use convert::Converter;
pub use error::{Error, ErrorKind};
pub use function::{Callable, Function, Method, Parameter};
pub use ids::{AssetPath, Guid, ObjectId};
pub use info::{Kind, Kinds, Type};
pub use patch::{Action, Edit, Patch};
pub use path::Path;
pub use record::{Field, Range, Record, UnknownFields, Variant};
pub use registry::Registry;
pub use report::{Change, ChangeKind, Report};
pub use resolved::ResolvedPath;
pub use scalar::Scalar;
pub use shape::{AdapterShape, EnumShape, ListShape, MapShape, ObjectShape, Shape, Wrapper};
pub use undo::UndoStack;
pub use value::{Name, Value};
pub use view::{Fields, Held, List, Map, View};

/// The derive and the traits that most programs need.
pub mod prelude {
    pub use crate::{AsReflect, Reflect, ReflectExt};
}

/// What `jogak-serialize` needs to read and build values in place, together with the hidden methods of
/// [`Type`], [`Record`] and each [`Shape`]. Not a stable interface.
#[doc(hidden)]
pub mod raw {
    pub use crate::build::{Allocation, Buffer};
    pub use crate::defaults::Defaults;
    pub use crate::hash::name_hash;
}

/// What the macros expand to. Not a stable interface.
#[doc(hidden)]
pub mod __private {
    pub use inventory;

    pub use crate::adapter::{Adapted, ViaSerde, adapter_type, short_name};
    pub use crate::defaults::{HasDefault, LacksDefault, Probe};
    pub use crate::error::Outcome;
    pub use crate::info::{TypeBuilder, intern};
    pub use crate::object::object_type;
    pub use crate::record::declare::{Bounds, FieldBuilder, Owned, RecordBuilder};
    pub use crate::record::flatten::{FieldNames, NamedFields};
    pub use crate::registry::Linked;
}

/// How many structs, enums, collections and pointers a value may nest. Deeper ones are refused
/// with an error, because walking them takes stack. At the limit an unoptimised build may need nearly
/// the 2 MiB of a spawned thread, which is more than a main thread has on Windows.
pub const MAX_DEPTH: usize = 256;

/// A type that describes itself. Derive it; the attributes are listed with
/// [the macro](macro@Reflect).
///
/// # Safety
///
/// [`Reflect::type_info`] must describe `Self`, as the derive guarantees.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not reflected",
    note = "add `#[derive(Reflect)]` to it; or mark the field `#[reflect(skip)]`, \
            `#[reflect(serde)]` or `#[reflect(with = AnAdapter)]`"
)]
pub unsafe trait Reflect: AsReflect + Send + Sync + 'static {
    /// The description of this type, built on first use.
    fn type_info() -> &'static Type
    where
        Self: Sized;
}

/// The part of [`Reflect`] that works on trait objects. Every reflected type has it.
pub trait AsReflect: sealed::Sealed {
    /// The description of this value's type.
    fn reflect_type(&self) -> &'static Type;
    /// This value as a trait object.
    fn as_reflect(&self) -> &dyn Reflect;
    /// This value as a mutable trait object.
    fn as_reflect_mut(&mut self) -> &mut dyn Reflect;
}

mod sealed {
    pub trait Sealed {}
    impl<T: super::Reflect> Sealed for T {}
}

impl<T: Reflect> AsReflect for T {
    #[inline]
    fn reflect_type(&self) -> &'static Type {
        T::type_info()
    }

    #[inline]
    fn as_reflect(&self) -> &dyn Reflect {
        self
    }

    #[inline]
    fn as_reflect_mut(&mut self) -> &mut dyn Reflect {
        self
    }
}

/// What any reflected value can do.
pub trait ReflectExt: Reflect {
    /// One level of this value, for walking it.
    fn view(&self) -> Result<View<'_>, Error> {
        view::view(self.as_reflect())
    }

    /// A copy of the stored state. Getters are not called, and skipped fields are left out.
    fn to_value(&self) -> Result<Value, Error> {
        view::to_value(self.as_reflect(), 0)
    }

    /// The value at a [`Path`] such as `"items[2].name"`, read through getters.
    fn get_path(&self, path: &str) -> Result<Value, Error> {
        path.parse::<Path>()?.get(self.as_reflect())
    }

    /// Sets the value at a [`Path`] through setters, and returns the patch that undoes it.
    fn set_path(&mut self, path: &str, value: impl Into<Value>) -> Result<Patch, Error> {
        Patch::new().set(path.parse()?, value).apply(self.as_reflect_mut())
    }
}

impl<T: Reflect + ?Sized> ReflectExt for T {}
