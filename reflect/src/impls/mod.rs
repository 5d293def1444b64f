//! `Reflect` for the types of the standard library, hashbrown and glam.

mod collections;
#[cfg(feature = "glam")]
mod glam;

use std::collections::BinaryHeap;
use std::marker::PhantomData;
use std::mem::offset_of;
use std::num::NonZero;
use std::ops::{Range, RangeInclusive};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use crate::adapter::adapter_type;
use crate::info::{TypeBuilder, intern};
use crate::record::declare::{FieldBuilder, RecordBuilder};
use crate::record::flatten::{FieldNames, NamedFields};
use crate::registry::Linked;
use crate::{Adapter, AssetPath, Guid, ObjectId, Reflect, Scalar, Shape, Type, Value, Wrapper};

/// Implements the trait for a type without parameters, and registers it.
macro_rules! reflect_one {
    ($type:ty, $builder:expr) => {
        // SAFETY: each use of the macro gives the shape of its type.
        unsafe impl Reflect for $type {
            #[inline]
            fn type_info() -> &'static Type {
                static TYPE: OnceLock<Type> = OnceLock::new();
                TYPE.get_or_init(|| $builder.finish())
            }
        }
        inventory::submit!(Linked::Type(<$type>::type_info));
    };
}
#[cfg(feature = "glam")]
use reflect_one;

/// Implements the trait for a generic type.
macro_rules! reflect_generic {
    ([$($parameters:tt)*] $type:ty, $builder:expr) => {
        // SAFETY: each use of the macro gives the shape of its type.
        unsafe impl<$($parameters)*> Reflect for $type {
            #[inline]
            fn type_info() -> &'static Type {
                intern::<Self>(|| $builder.finish())
            }
        }
    };
}
use reflect_generic;

/// Starts a description. It is private because it trusts the shape, as every use here may.
fn describe<T: Reflect>(name: &str, shape: Shape) -> TypeBuilder<T> {
    // SAFETY: see above.
    unsafe { TypeBuilder::new(name, shape) }
}

fn field<Owner: Reflect, T: Reflect>(name: &'static str, offset: usize) -> FieldBuilder<Owner, T> {
    FieldBuilder::new(name, offset, T::type_info)
}

macro_rules! scalars {
    ($($type:ident $scalar:expr,)*) => {$(
        reflect_one!($type, describe::<$type>(stringify!($type), Shape::Scalar($scalar))
            .default(Some($type::default)));
    )*};
}

const POINTER_SIZED: (Scalar, Scalar) = match usize::BITS {
    64 => (Scalar::U64, Scalar::I64),
    32 => (Scalar::U32, Scalar::I32),
    _ => (Scalar::U16, Scalar::I16),
};

scalars! {
    bool Scalar::Bool, char Scalar::Char, String Scalar::String, f32 Scalar::F32, f64 Scalar::F64,
    u8 Scalar::U8, u16 Scalar::U16, u32 Scalar::U32, u64 Scalar::U64, u128 Scalar::U128,
    i8 Scalar::I8, i16 Scalar::I16, i32 Scalar::I32, i64 Scalar::I64, i128 Scalar::I128,
    usize POINTER_SIZED.0, isize POINTER_SIZED.1,
    Guid Scalar::Guid, AssetPath Scalar::AssetPath, ObjectId Scalar::ObjectId,
}

reflect_one!(Value, describe::<Value>("Value", Shape::Dynamic).default(Some(Value::default)));
reflect_one!((), describe::<()>("()", Shape::Struct(Default::default())));
reflect_generic!(
    [T: ?Sized + Send + Sync + 'static] PhantomData<T>,
    describe::<Self>("PhantomData", Shape::Struct(Default::default()))
);

macro_rules! tuples {
    ($(($($item:ident $index:tt)+))*) => {$(
        reflect_generic!([$($item: Reflect),+] ($($item,)+), {
            let name = format!("({})", [$($item::type_info().name()),+].join(", "));
            let record = RecordBuilder::default()
                $(.field(field::<Self, $item>(stringify!($index), offset_of!(Self, $index))))+;
            describe::<Self>(&name, Shape::Struct(record.finish()))
        });
    )*};
}

tuples! {
    (A 0)
    (A 0 B 1)
    (A 0 B 1 C 2)
    (A 0 B 1 C 2 D 3)
    (A 0 B 1 C 2 D 3 E 4)
    (A 0 B 1 C 2 D 3 E 4 F 5)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11)
}

impl<T> NamedFields for Range<T> {
    const NAMES: &'static FieldNames = &FieldNames(&["start", "end"], &[]);
}

reflect_generic!([T: Reflect] Range<T>, {
    let record = RecordBuilder::default()
        .field(field::<Self, T>("start", offset_of!(Self, start)))
        .field(field::<Self, T>("end", offset_of!(Self, end)));
    describe::<Self>(&format!("Range<{}>", T::type_info()), Shape::Struct(record.finish()))
});

/// A type that holds at most one value.
trait Holder: Reflect + Sized {
    type Inner: Reflect;
    fn get(&self) -> Option<&Self::Inner>;
    fn get_mut(&mut self) -> Option<&mut Self::Inner>;
    fn new(inner: Option<Self::Inner>) -> Self;
}

fn holder<H: Holder>(name: &str, shape: fn(Wrapper) -> Shape) -> TypeBuilder<H> {
    let inner = H::Inner::type_info();
    // SAFETY: the functions are called as `Wrapper` documents.
    let wrapper = unsafe {
        Wrapper {
            inner,
            get: |at| H::get(&*at.cast()).map(|inner| (&raw const *inner).cast()),
            get_mut: |at| H::get_mut(&mut *at.cast()).map(|inner| (&raw mut *inner).cast()),
            wrap: |inner, at| {
                at.cast::<H>().write(H::new(inner.map(|at| at.cast::<H::Inner>().read())))
            },
        }
    };
    describe(&format!("{name}<{inner}>"), shape(wrapper))
}

impl<T: Reflect> Holder for Option<T> {
    type Inner = T;

    fn get(&self) -> Option<&T> {
        self.as_ref()
    }

    fn get_mut(&mut self) -> Option<&mut T> {
        self.as_mut()
    }

    fn new(inner: Option<T>) -> Self {
        inner
    }
}

reflect_generic!([T: Reflect] Option<T>, holder::<Self>("Option", Shape::Option).default(Some(|| None)));

macro_rules! pointer {
    ($pointer:ident, $get_mut:expr) => {
        impl<T: Reflect> Holder for $pointer<T> {
            type Inner = T;

            fn get(&self) -> Option<&T> {
                Some(self)
            }

            fn get_mut(&mut self) -> Option<&mut T> {
                $get_mut(self)
            }

            fn new(inner: Option<T>) -> Self {
                $pointer::new(inner.expect("a pointer is never empty"))
            }
        }
        reflect_generic!([T: Reflect] $pointer<T>, holder::<Self>(stringify!($pointer), Shape::Pointer));
    };
}

pointer!(Box, |boxed| Some(Box::as_mut(boxed)));
pointer!(Arc, Arc::get_mut);

/// The adapter of the standard types that hide their fields.
struct Std;

macro_rules! adapt {
    ([$($parameters:tt)*] $type:ty as $stored:ty, $name:expr, $store:expr, $load:expr) => {
        impl<$($parameters)*> Adapter<$type> for Std {
            type Stored = $stored;

            fn store(value: &$type) -> Result<$stored, String> {
                let store: fn(&$type) -> Result<$stored, &'static str> = $store;
                Ok(store(value)?)
            }

            fn load(stored: $stored) -> Result<$type, String> {
                let load: fn($stored) -> Result<$type, &'static str> = $load;
                Ok(load(stored)?)
            }
        }
        reflect_generic!([$($parameters)*] $type, adapter_type::<Self, Std>(&$name));
    };
}

adapt!([] Box<str> as String, "Box<str>", |text| Ok(text.to_string()), |text| Ok(text.into()));
adapt!([] Arc<str> as String, "Arc<str>", |text| Ok(text.to_string()), |text| Ok(text.into()));
adapt!(
    [] std::borrow::Cow<'static, str> as String, "Cow<str>",
    |text| Ok(text.to_string()),
    |text| Ok(text.into())
);
adapt!(
    [] PathBuf as String, "PathBuf",
    |path| path.to_str().map(String::from).ok_or("the path is not Unicode"),
    |text| Ok(text.into())
);
adapt!(
    [] Duration as (u64, u32), "Duration",
    |time| Ok((time.as_secs(), time.subsec_nanos())),
    |(seconds, nanos)| match nanos {
        ..1_000_000_000 => Ok(Duration::new(seconds, nanos)),
        _ => Err("the nanoseconds make a second or more"),
    }
);
adapt!(
    [T: Reflect + Clone] RangeInclusive<T> as Range<T>,
    format!("RangeInclusive<{}>", T::type_info()),
    |range| Ok(range.start().clone()..range.end().clone()),
    |range| Ok(range.start..=range.end)
);
adapt!(
    [T: Reflect + Clone + Ord] BinaryHeap<T> as Vec<T>,
    format!("BinaryHeap<{}>", T::type_info()),
    |heap| Ok(heap.clone().into_sorted_vec()),
    |items| Ok(items.into())
);

macro_rules! non_zero {
    ($($integer:ty)*) => {$(
        adapt!(
            [] NonZero<$integer> as $integer, concat!("NonZero<", stringify!($integer), ">"),
            |number| Ok(number.get()),
            |number| NonZero::new(number).ok_or("the number must not be zero")
        );
    )*};
}

non_zero!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);
