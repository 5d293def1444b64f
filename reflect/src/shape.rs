//! What types are made of. The hidden, unsafe methods serve `jogak-serialize`.
//!
//! Each function pointer here is private, and is called only by the unsafe method of its name.

use crate::build::Buffer;
use crate::info::leak;
use crate::view::{AnyList, AnyMap, List, Map};
use crate::{Error, ErrorKind, Record, Reflect, Scalar, Type, Value, Variant};

/// What a [`Type`] is made of.
pub enum Shape {
    /// A number, a flag, text or an identifier.
    Scalar(Scalar),
    /// A struct or a tuple.
    Struct(Record),
    /// An enum.
    Enum(EnumShape),
    /// An `Option`.
    Option(Wrapper),
    /// A `Box` or an `Arc`, which paths and files see through.
    Pointer(Wrapper),
    /// A sequence or an array.
    List(ListShape),
    /// A map or a set.
    Map(MapShape),
    /// A type that is shown and stored as another.
    Adapter(AdapterShape),
    /// A boxed trait object, whose type is known only at run time.
    Object(ObjectShape),
    /// A [`Value`].
    Dynamic,
}

/// The variants of an enum.
pub struct EnumShape {
    variants: Vec<Variant>,
    names: Vec<&'static str>,
    active: &'static (dyn Fn(*const u8) -> usize + Send + Sync),
    locate: &'static (dyn Fn(*const u8, usize) -> usize + Send + Sync),
}

impl EnumShape {
    #[doc(hidden)]
    pub fn new<T>(
        variants: Vec<Variant>,
        active: impl Fn(&T) -> usize + Send + Sync + 'static,
        locate: impl Fn(&T, usize) -> *const u8 + Send + Sync + 'static,
    ) -> Self {
        // SAFETY: the methods below require a `T` at `at`.
        let value = |at: *const u8| unsafe { &*at.cast::<T>() };
        Self {
            names: variants.iter().map(|variant| variant.literal).collect(),
            variants,
            active: leak(move |at| active(value(at))),
            locate: leak(move |at, field| locate(value(at), field).addr() - at.addr()),
        }
    }

    /// In the order of declaration.
    pub fn variants(&self) -> &[Variant] {
        &self.variants
    }

    pub(crate) fn names(&self) -> &[&'static str] {
        &self.names
    }

    /// The index of the variant that has, or had, this name.
    pub fn position(&self, name: &str) -> Result<usize, Error> {
        let position = self.variants.iter().position(|variant| variant.answers_to(name));
        let names = self.variants.iter().map(|variant| &**variant.name());
        position.ok_or_else(|| Error::unknown("variant", name, names))
    }

    /// The index of a value's variant.
    ///
    /// # Safety
    ///
    /// `at` is a value of this enum.
    #[doc(hidden)]
    #[inline]
    pub unsafe fn active(&self, at: *const u8) -> usize {
        (self.active)(at)
    }

    /// Where a field lies within every value of the same variant as this one.
    ///
    /// # Safety
    ///
    /// `at` is a value of this enum, whose variant has a field of that index.
    #[doc(hidden)]
    pub unsafe fn field_offset(&self, at: *const u8, field: usize) -> usize {
        (self.locate)(at, field)
    }
}

/// A type that holds at most one value of another.
pub struct Wrapper {
    pub(crate) inner: &'static Type,
    pub(crate) get: unsafe fn(*const u8) -> Option<*const u8>,
    /// `None` for an empty option and for a shared `Arc`.
    pub(crate) get_mut: unsafe fn(*mut u8) -> Option<*mut u8>,
    pub(crate) wrap: unsafe fn(Option<*mut u8>, *mut u8),
}

impl Wrapper {
    /// The type inside.
    #[inline]
    pub fn inner(&self) -> &'static Type {
        self.inner
    }

    /// The address of the value inside.
    ///
    /// # Safety
    ///
    /// `at` is a value of this type.
    #[doc(hidden)]
    #[inline]
    pub unsafe fn get(&self, at: *const u8) -> Option<*const u8> {
        // SAFETY: the caller's promise.
        unsafe { (self.get)(at) }
    }

    /// Moves a value into a new wrapper.
    ///
    /// # Safety
    ///
    /// `inner` is a value of the inner type, given up by the caller, and is `None` only for an
    /// `Option`. `at` has room for the wrapper.
    #[doc(hidden)]
    #[inline]
    pub unsafe fn wrap(&self, inner: Option<*mut u8>, at: *mut u8) {
        // SAFETY: the caller's promise.
        unsafe { (self.wrap)(inner, at) }
    }
}

/// A sequence or an array.
pub struct ListShape {
    pub(crate) item: &'static Type,
    pub(crate) fixed_len: Option<usize>,
    pub(crate) as_list: fn(*mut u8) -> *mut dyn AnyList,
    pub(crate) slice: unsafe fn(*const u8) -> Option<(*const u8, usize)>,
    pub(crate) collect: unsafe fn(*mut u8, usize, usize, *mut u8),
}

impl ListShape {
    /// The type of the items.
    #[inline]
    pub fn item(&self) -> &'static Type {
        self.item
    }

    /// The length of an array, whose items lie side by side within it.
    #[inline]
    pub fn fixed_len(&self) -> Option<usize> {
        self.fixed_len
    }

    /// The address and number of the items, if they lie side by side.
    ///
    /// # Safety
    ///
    /// `at` is a value of this type.
    #[doc(hidden)]
    #[inline]
    pub unsafe fn slice(&self, at: *const u8) -> Option<(*const u8, usize)> {
        // SAFETY: the caller's promise.
        unsafe { (self.slice)(at) }
    }

    /// The items, however they lie.
    ///
    /// # Safety
    ///
    /// `at` is a value of this type, borrowed for `'a`.
    #[doc(hidden)]
    pub unsafe fn items<'a>(&self, at: *const u8) -> List<'a> {
        // SAFETY: the caller's promise.
        List(unsafe { &*(self.as_list)(at.cast_mut()) })
    }

    /// Makes a list of the items. It fails for an array of another length.
    ///
    /// # Safety
    ///
    /// `items` is of the item type, and `at` has room for the list.
    #[doc(hidden)]
    #[inline]
    pub unsafe fn collect(&self, items: Buffer, at: *mut u8) -> Result<(), Error> {
        if let Some(expected) = self.fixed_len.filter(|&len| len != items.len()) {
            return Err(Error::mismatch(format_args!("{expected} items"), items.len()));
        }
        let (start, len, capacity) = items.into_parts();
        // SAFETY: the caller's promise, and the length is checked.
        unsafe { (self.collect)(start, len, capacity, at) };
        Ok(())
    }
}

/// A map, or a set, which is a map whose values are `()`.
pub struct MapShape {
    pub(crate) key: &'static Type,
    pub(crate) value: &'static Type,
    pub(crate) is_set: bool,
    pub(crate) as_map: fn(*mut u8) -> *mut dyn AnyMap,
    /// Makes nothing, and returns false, if two keys are equal.
    pub(crate) collect: unsafe fn(Buffer, Buffer, *mut u8) -> bool,
}

impl MapShape {
    /// The type of the keys.
    pub fn key(&self) -> &'static Type {
        self.key
    }

    /// The type of the values.
    pub fn value(&self) -> &'static Type {
        self.value
    }

    /// Whether this is a set.
    pub fn is_set(&self) -> bool {
        self.is_set
    }

    /// The entries.
    ///
    /// # Safety
    ///
    /// `at` is a value of this type, borrowed for `'a`.
    #[doc(hidden)]
    pub unsafe fn entries<'a>(&self, at: *const u8) -> Map<'a> {
        // SAFETY: the caller's promise.
        Map(unsafe { &*(self.as_map)(at.cast_mut()) })
    }

    /// Makes a map. It fails if two keys are equal. A set ignores `values`.
    ///
    /// # Safety
    ///
    /// The buffers are of the key and value types, and `at` has room for the map.
    #[doc(hidden)]
    pub unsafe fn collect(&self, keys: Buffer, values: Buffer, at: *mut u8) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        let distinct = unsafe { (self.collect)(keys, values, at) };
        if distinct { Ok(()) } else { Err(ErrorKind::Duplicate("a key".into()).into()) }
    }
}

/// A type that goes through an [`Adapter`](crate::Adapter).
pub struct AdapterShape {
    pub(crate) stored: fn() -> &'static Type,
    pub(crate) store: unsafe fn(*const u8) -> Result<Box<dyn Reflect>, Error>,
    pub(crate) load: unsafe fn(*mut u8, *mut u8) -> Result<(), Error>,
}

impl AdapterShape {
    /// The type that stands in for this one.
    pub fn stored(&self) -> &'static Type {
        (self.stored)()
    }

    /// The stand-in for a value.
    ///
    /// # Safety
    ///
    /// `at` is a value of this type.
    #[doc(hidden)]
    pub unsafe fn store(&self, at: *const u8) -> Result<Box<dyn Reflect>, Error> {
        // SAFETY: the caller's promise.
        unsafe { (self.store)(at) }
    }

    /// Makes a value from its stand-in, which is consumed even on failure.
    ///
    /// # Safety
    ///
    /// `stored` is a value of the stored type, given up by the caller. `at` has room for this type.
    #[doc(hidden)]
    pub unsafe fn load(&self, stored: *mut u8, at: *mut u8) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        unsafe { (self.load)(stored, at) }
    }
}

/// A `Box<dyn Reflect>`, or the box of a trait named in [`interface!`](crate::interface).
pub struct ObjectShape {
    pub(crate) interface: &'static str,
    pub(crate) accepts: fn(&Type) -> bool,
    pub(crate) get: unsafe fn(*const u8) -> *const dyn Reflect,
    pub(crate) get_mut: unsafe fn(*mut u8) -> *mut dyn Reflect,
    pub(crate) put: unsafe fn(Box<dyn Reflect>, *mut u8) -> bool,
}

impl ObjectShape {
    /// The name of the trait.
    pub fn interface(&self) -> &'static str {
        self.interface
    }

    /// Whether the box can hold a value of this type.
    pub fn accepts(&self, ty: &Type) -> bool {
        (self.accepts)(ty)
    }

    /// Whether the box can keep an object of an unknown type, as a [`Value::Object`].
    pub(crate) fn keeps_unknown(&self) -> bool {
        self.accepts(Value::type_info())
    }

    /// The object in the box.
    ///
    /// # Safety
    ///
    /// `at` is a value of this type, borrowed for `'a`.
    #[doc(hidden)]
    pub unsafe fn get<'a>(&self, at: *const u8) -> &'a dyn Reflect {
        // SAFETY: the caller's promise.
        unsafe { &*(self.get)(at) }
    }

    /// Makes the box. It fails if the object lacks the trait.
    ///
    /// # Safety
    ///
    /// `at` has room for the box.
    #[doc(hidden)]
    pub unsafe fn put(&self, object: Box<dyn Reflect>, at: *mut u8) -> Result<(), Error> {
        let found = (*object).reflect_type();
        // SAFETY: the caller's promise.
        if unsafe { (self.put)(object, at) } {
            return Ok(());
        }
        let expected = format!("a type with `#[reflect(implements({}))]`", self.interface);
        Err(Error::mismatch(expected, found))
    }
}
