//! Trait objects: casts from `dyn Reflect`, and boxes of other traits as fields.

use std::fmt;

use crate::info::TypeBuilder;
use crate::{ObjectShape, Reflect, ReflectExt, Shape, Type};

/// Turns the address of one type's value into a pointer to `I`.
pub(crate) struct Cast<I: ?Sized>(pub(crate) Box<dyn Fn(*mut u8) -> *mut I + Send + Sync>);

impl dyn Reflect {
    /// The value, if it is a `T`.
    pub fn downcast_ref<T: 'static>(&self) -> Option<&T> {
        // SAFETY: the type is checked.
        self.reflect_type().is::<T>().then(|| unsafe { &*(&raw const *self).cast() })
    }

    /// The value, if it is a `T`.
    pub fn downcast_mut<T: 'static>(&mut self) -> Option<&mut T> {
        // SAFETY: the type is checked.
        self.reflect_type().is::<T>().then(|| unsafe { &mut *(&raw mut *self).cast() })
    }

    /// The box, if it holds a `T`.
    pub fn downcast<T: 'static>(self: Box<Self>) -> Result<Box<T>, Box<Self>> {
        if !(*self).reflect_type().is::<T>() {
            return Err(self);
        }
        // SAFETY: the type is checked.
        Ok(unsafe { Box::from_raw(Box::into_raw(self).cast()) })
    }

    /// The value as an `I` that its type [implements](Type::implements).
    pub fn cast_ref<I: ?Sized + 'static>(&self) -> Option<&I> {
        let cast = self.reflect_type().kind::<Cast<I>>()?;
        // SAFETY: the cast belongs to this value's type, and keeps the address.
        Some(unsafe { &*cast.0((&raw const *self).cast_mut().cast()) })
    }

    /// The value as an `I` that its type [implements](Type::implements).
    pub fn cast_mut<I: ?Sized + 'static>(&mut self) -> Option<&mut I> {
        let cast = self.reflect_type().kind::<Cast<I>>()?;
        // SAFETY: as in `cast_ref`.
        Some(unsafe { &mut *cast.0((&raw mut *self).cast()) })
    }

    /// The box as one of an `I` that its content [implements](Type::implements).
    pub fn cast<I: ?Sized + 'static>(self: Box<Self>) -> Result<Box<I>, Box<Self>> {
        let Some(cast) = (*self).reflect_type().kind::<Cast<I>>() else { return Err(self) };
        // SAFETY: as in `cast_ref`.
        Ok(unsafe { Box::from_raw(cast.0(Box::into_raw(self).cast())) })
    }
}

impl fmt::Debug for dyn Reflect {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.to_value() {
            Ok(value) => write!(f, "{} {value}", self.reflect_type()),
            Err(error) => write!(f, "{} <{error}>", self.reflect_type()),
        }
    }
}

/// Boxes a value that may be reflected only through a wrapper, whose type is `ty`.
pub(crate) fn box_as<T: 'static>(value: T, ty: &Type) -> Box<dyn Reflect> {
    assert!(ty.is::<T>());
    // SAFETY: the type is checked.
    unsafe { Box::from_raw((ty.as_dyn)(Box::into_raw(Box::new(value)).cast())) }
}

#[doc(hidden)]
pub fn object_type<I: Reflect + ?Sized>(path: &'static str) -> Type
where
    Box<I>: Reflect,
{
    let interface = path.rsplit("::").next().unwrap_or(path).trim();
    // SAFETY: the functions work on a `Box<I>`, and are called as `ObjectShape` documents.
    unsafe {
        let shape = ObjectShape {
            interface,
            accepts: Type::implements::<I>,
            get: |at| I::as_reflect(&*at.cast::<Box<I>>()),
            get_mut: |at| I::as_reflect_mut(&mut *at.cast::<Box<I>>()),
            put: |object, at| object.cast().map(|object| at.cast::<Box<I>>().write(object)).is_ok(),
        };
        TypeBuilder::<Box<I>>::new(&format!("dyn {interface}"), Shape::Object(shape)).finish()
    }
}

/// Makes `Box<dyn Trait>` a reflected type, for a trait that extends [`Reflect`].
///
/// ```
/// use jogak_reflect::prelude::*;
///
/// trait Weapon: Reflect {
///     fn damage(&self) -> u32;
/// }
/// jogak_reflect::interface!(Weapon);
///
/// #[derive(Reflect)]
/// #[reflect(implements(Weapon))]
/// struct Axe { edge: u32 }
/// impl Weapon for Axe {
///     fn damage(&self) -> u32 { self.edge * 2 }
/// }
///
/// let mut hands: Vec<Box<dyn Weapon>> = vec![Box::new(Axe { edge: 1 })];
/// hands.set_path("[0].edge", 4)?;
/// assert_eq!(hands[0].damage(), 8);
/// # Ok::<(), jogak_reflect::Error>(())
/// ```
#[macro_export]
macro_rules! interface {
    ($trait:path) => {
        // SAFETY: `object_type` describes this box.
        unsafe impl $crate::Reflect for ::std::boxed::Box<dyn $trait> {
            fn type_info() -> &'static $crate::Type {
                static TYPE: ::std::sync::OnceLock<$crate::Type> = ::std::sync::OnceLock::new();
                TYPE.get_or_init(|| {
                    $crate::__private::object_type::<dyn $trait>(::std::stringify!($trait))
                })
            }
        }
    };
}

interface!(Reflect);
