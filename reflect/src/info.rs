//! [`Type`], and how each one is built once.

use std::alloc::Layout;
use std::any::{Any, TypeId};
use std::fmt;
use std::hash::{BuildHasher, BuildHasherDefault, Hasher};
use std::marker::PhantomData;
use std::sync::OnceLock;

use crate::error::Outcome;
use crate::object::Cast;
use crate::{Converter, Error, Name, Reflect, Shape, build};

/// Writes a new value to an address.
pub(crate) type Maker = &'static (dyn Fn(*mut u8) + Send + Sync);
pub(crate) type Dropper = Option<unsafe fn(*mut u8)>;
type Hook = &'static (dyn Fn(*mut u8) -> Result<(), Error> + Send + Sync);

/// The description of a reflected type. Two are equal if they describe the same Rust type.
pub struct Type {
    /// Made late: a type may flatten a base that has the type itself as an argument.
    names: OnceLock<Names>,
    stem: String,
    former_stems: &'static [&'static str],
    arguments: fn() -> Vec<String>,
    module: &'static str,
    doc: &'static str,
    id: TypeId,
    /// Differs from `id` for the transparent wrapper around an adapted field.
    holds: TypeId,
    layout: Layout,
    shape: Shape,
    kinds: Vec<Box<dyn Any + Send + Sync>>,
    interfaces: Vec<&'static str>,
    pub(crate) as_dyn: fn(*mut u8) -> *mut dyn Reflect,
    pub(crate) drop: Dropper,
    pub(crate) default: Option<Maker>,
    after_load: Option<Hook>,
    is_all_stored: OnceLock<bool>,
}

struct Names {
    short: String,
    qualified: Name,
    former: Vec<String>,
}

/// Data that `#[reflect(kind(K))]` attaches to a type `T`, to mark it as one of a kind or to keep
/// functions that need to know `T`.
///
/// ```
/// use jogak_reflect::{Kind, Reflect, Registry};
///
/// struct Component;
/// impl<T> Kind<T> for Component {
///     fn new() -> Self { Component }
/// }
///
/// #[derive(Reflect)]
/// #[reflect(kind(Component))]
/// struct Health(u32);
///
/// let components = Registry::global().of_kind::<Component>();
/// assert_eq!(components.map(|ty| ty.name()).collect::<Vec<_>>(), ["Health"]);
/// ```
pub trait Kind<T>: Send + Sync + 'static {
    /// The data for `T`. It must not ask for `T`'s [`Type`], which is still being built.
    fn new() -> Self;

    /// Adds the kinds that every type of this kind is of too.
    fn implies(_kinds: &mut Kinds<T>) {}
}

/// The kinds of a type `T` that is being described.
pub struct Kinds<'a, T>(&'a mut Vec<Box<dyn Any + Send + Sync>>, PhantomData<T>);

impl<T> Kinds<'_, T> {
    /// Attaches `K`, and all that it implies.
    pub fn add<K: Kind<T>>(&mut self) {
        if !self.0.iter().any(|kind| kind.is::<K>()) {
            self.0.insert(0, Box::new(K::new()));
            K::implies(self);
        }
    }
}

impl Type {
    /// The description of `T`.
    pub fn of<T: Reflect>() -> &'static Self {
        T::type_info()
    }

    fn names(&self) -> &Names {
        self.names.get_or_init(|| {
            let arguments = (self.arguments)().join(", ");
            let name = |stem: &str| {
                if arguments.is_empty() { stem.into() } else { format!("{stem}<{arguments}>") }
            };
            let short = name(&self.stem);
            let separator = if self.module.is_empty() { "" } else { "::" };
            let qualified = [self.module, separator, &short].concat().into();
            Names {
                short,
                qualified,
                former: self.former_stems.iter().map(|stem| name(stem)).collect(),
            }
        })
    }

    /// The name without any module, such as `Pool<f32>`.
    pub fn name(&self) -> &str {
        &self.names().short
    }

    /// The name with its module, which saves use only to tell namesakes apart.
    pub fn qualified_name(&self) -> &Name {
        &self.names().qualified
    }

    /// The module that declares the type. Empty for built-in types.
    pub fn module(&self) -> &'static str {
        self.module
    }

    /// The names given with `#[reflect(was = "..")]`.
    pub fn former_names(&self) -> &[String] {
        &self.names().former
    }

    /// Whether this is the type's name, now or formerly, in any module.
    pub fn answers_to(&self, name: &str) -> bool {
        let name = name.rsplit_once("::").map_or(name, |(_, name)| name);
        self.name() == name || self.former_names().iter().any(|former| former == name)
    }

    /// The doc comment.
    pub fn doc(&self) -> &'static str {
        self.doc
    }

    /// Rust's identity for the type.
    pub fn id(&self) -> TypeId {
        self.id
    }

    /// Whether a value of this type is a `T`.
    #[inline]
    pub fn is<T: 'static>(&self) -> bool {
        self.holds == TypeId::of::<T>() || self.id == TypeId::of::<T>()
    }

    /// Size and alignment.
    #[inline]
    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// What the type is made of.
    #[inline]
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// The data attached with `#[reflect(kind(K))]`.
    pub fn kind<K: 'static>(&self) -> Option<&K> {
        self.kinds.iter().find_map(|kind| kind.downcast_ref())
    }

    /// Whether a value of this type can be cast to `I`: a trait object named in
    /// `#[reflect(implements(..))]`, `dyn Reflect`, or the type itself.
    pub fn implements<I: ?Sized + 'static>(&self) -> bool {
        self.kind::<Cast<I>>().is_some()
    }

    /// The traits named in `#[reflect(implements(..))]`, with their modules.
    pub fn interfaces(&self) -> &[&'static str] {
        &self.interfaces
    }

    /// A new value: the type's `Default`, or else one made of its fields' defaults.
    pub fn construct(&'static self) -> Result<Box<dyn Reflect>, Error> {
        build::boxed(self, |slot| slot.default(0))
    }

    /// A new value converted from a dynamic one, with the default [`Converter`].
    pub fn construct_from(&'static self, value: &crate::Value) -> Result<Box<dyn Reflect>, Error> {
        Converter::default().convert(self, value)
    }

    /// Whether neither this struct nor one directly within it has a skipped field or a hook.
    pub(crate) fn is_all_stored(&self) -> bool {
        let Shape::Struct(record) = &self.shape else { return true };
        *self.is_all_stored.get_or_init(|| {
            let mut owners = record.bases.iter().map(|&(_, base)| base).chain([self]);
            record.hidden.is_empty()
                && !owners.any(Self::has_after_load)
                && record.fields().iter().all(|field| field.ty().is_all_stored())
        })
    }

    /// Whether the type has an `after_load` hook of its own.
    #[doc(hidden)]
    pub fn has_after_load(&self) -> bool {
        self.after_load.is_some()
    }

    /// Runs the type's own `after_load` hook, if it has one.
    ///
    /// # Safety
    ///
    /// `at` is a value of this type that nothing else borrows.
    #[doc(hidden)]
    pub unsafe fn after_load(&self, at: *mut u8) -> Result<(), Error> {
        self.after_load.map_or(Ok(()), |hook| hook(at))
    }

    /// The function that drops a value of this type in place, unless there is nothing to drop.
    #[doc(hidden)]
    pub fn drop_fn(&self) -> Option<unsafe fn(*mut u8)> {
        self.drop
    }

    /// The value at an address.
    ///
    /// # Safety
    ///
    /// `at` is a value of this type, borrowed for `'a`.
    #[doc(hidden)]
    #[inline]
    pub unsafe fn value_at<'a>(&self, at: *const u8) -> &'a dyn Reflect {
        // SAFETY: the caller's promise.
        unsafe { &*(self.as_dyn)(at.cast_mut()) }
    }
}

impl PartialEq for Type {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Type {}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.qualified_name())
    }
}

/// Descriptions last as long as the program. Most closures are empty, so this allocates nothing.
pub(crate) fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

pub(crate) fn maker<T>(make: impl Fn() -> T + Send + Sync + 'static) -> Maker {
    // SAFETY: makers are private, and called only with room for their type.
    leak(move |at: *mut u8| unsafe { at.cast::<T>().write(make()) })
}

pub(crate) fn dropper<T>() -> Dropper {
    // SAFETY: the pointer is handed out as an unsafe function, whose caller vouches for `at`.
    std::mem::needs_drop::<T>().then_some(|at| unsafe { at.cast::<T>().drop_in_place() })
}

#[doc(hidden)]
pub struct TypeBuilder<T>(Type, PhantomData<T>);

#[doc(hidden)]
impl<T: Reflect> TypeBuilder<T> {
    /// # Safety
    ///
    /// `shape` describes `T`.
    pub unsafe fn new(name: &str, shape: Shape) -> Self {
        let ty = Type {
            names: OnceLock::new(),
            stem: name.into(),
            former_stems: &[],
            arguments: Vec::new,
            module: "",
            doc: "",
            id: TypeId::of::<T>(),
            holds: TypeId::of::<T>(),
            layout: Layout::new::<T>(),
            shape,
            kinds: Vec::new(),
            interfaces: Vec::new(),
            as_dyn: |at| at.cast::<T>(),
            drop: dropper::<T>(),
            default: None,
            after_load: None,
            is_all_stored: OnceLock::new(),
        };
        // SAFETY: both casts keep the address.
        let mut builder = unsafe {
            Self(ty, PhantomData).implements::<T>(|at| at).implements::<dyn Reflect>(|at| at)
        };
        builder.0.interfaces.clear();
        builder
    }

    /// # Safety
    ///
    /// `T` is a transparent wrapper around `U`.
    pub(crate) unsafe fn holding<U: 'static>(mut self) -> Self {
        self.0.holds = TypeId::of::<U>();
        self
    }

    pub fn declared(
        mut self,
        module: &'static str,
        doc: &'static str,
        former: &'static [&'static str],
        arguments: fn() -> Vec<String>,
    ) -> Self {
        self.0 = Type { module, doc, former_stems: former, arguments, ..self.0 };
        self
    }

    pub fn default(mut self, make: Option<impl Fn() -> T + Send + Sync + 'static>) -> Self {
        self.0.default = make.map(maker);
        self
    }

    pub fn after_load<R: Outcome>(
        mut self,
        hook: impl Fn(&mut T) -> R + Send + Sync + 'static,
    ) -> Self {
        // SAFETY: only `Type::after_load` calls it, whose caller vouches for `at`.
        let hook = move |at: *mut u8| hook(unsafe { &mut *at.cast() }).into_result();
        self.0.after_load = Some(leak(hook));
        self
    }

    pub fn kind<K: Kind<T>>(mut self) -> Self {
        Kinds(&mut self.0.kinds, PhantomData).add::<K>();
        self
    }

    /// # Safety
    ///
    /// `cast` only coerces its argument.
    pub unsafe fn implements<I: ?Sized + 'static>(mut self, cast: fn(*mut T) -> *mut I) -> Self {
        self.0.interfaces.push(std::any::type_name::<I>().trim_start_matches("dyn "));
        self.0.kinds.push(Box::new(Cast::<I>(Box::new(move |at| cast(at.cast())))));
        self
    }

    pub fn finish(self) -> Type {
        self.0
    }
}

/// The one description of a generic type, which cannot keep it in a static of its own.
/// A lookup takes no lock: the table is a set of chains that only grow.
#[inline]
pub fn intern<T: 'static>(build: fn() -> Type) -> &'static Type {
    struct Entry(TypeId, OnceLock<Type>, OnceLock<Box<Entry>>);
    static CHAINS: [OnceLock<Box<Entry>>; 512] = [const { OnceLock::new() }; 512];

    let id = TypeId::of::<T>();
    let hash = BuildHasherDefault::<IdHasher>::new().hash_one(id);
    let mut link = &CHAINS[hash as usize % CHAINS.len()];
    loop {
        let Entry(owner, ty, next) =
            &**link.get_or_init(|| Box::new(Entry(id, OnceLock::new(), OnceLock::new())));
        if *owner == id {
            return ty.get_or_init(build);
        }
        link = next;
    }
}

/// A `TypeId` is a hash already.
#[derive(Default)]
pub(crate) struct IdHasher(u64);

impl Hasher for IdHasher {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |hash, &byte| hash.rotate_left(8) ^ u64::from(byte));
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}
