//! The fields of structs and of enum variants.

pub(crate) mod declare;
pub(crate) mod flatten;

use std::alloc::Layout;
use std::fmt;
use std::sync::OnceLock;

use crate::info::{Dropper, Maker, leak};
use crate::{Error, ErrorKind, Name, Reflect, Type, Value};

type Getter = &'static (dyn Fn(&dyn Reflect, &Type) -> Box<dyn Reflect> + Send + Sync);
type Setter =
    &'static (dyn Fn(&mut dyn Reflect, Box<dyn Reflect>) -> Result<(), Error> + Send + Sync);

/// The fields of a struct, tuple or variant. Those of a flattened base stand among them.
#[derive(Default)]
pub struct Record {
    fields: Vec<Field>,
    /// Skipped fields, and the one that keeps unknown fields.
    pub(crate) hidden: Vec<Member>,
    /// The offset and type of each flattened base, outer ones before those they hold.
    pub(crate) bases: Vec<(usize, &'static Type)>,
    unknown_fields: Option<usize>,
    pub(crate) is_vector: bool,
    /// Present names, then former ones, as serde asks for them.
    pub(crate) names: Vec<&'static str>,
}

/// What it takes to create and drop a field, reflected or not.
#[derive(Clone)]
pub(crate) struct Member {
    pub(crate) offset: usize,
    pub(crate) size: usize,
    pub(crate) type_name: &'static str,
    pub(crate) drop: Dropper,
    /// From `#[reflect(default)]`; it wins over the owner's `Default`.
    pub(crate) own_default: Option<Maker>,
    /// The `Default` of a type that is not reflected itself.
    pub(crate) type_default: Option<Maker>,
    /// The flattened bases that hold it, as indices into `Record::bases`, outermost first.
    pub(crate) within: Vec<usize>,
}

/// A reflected field. Those of tuples are named `0`, `1` and so on.
#[derive(Clone)]
pub struct Field {
    name: Name,
    /// The name again, in the form that serde wants.
    literal: &'static str,
    former_names: &'static [&'static str],
    doc: &'static str,
    /// Looked up late, since a type may hold itself.
    ty: (OnceLock<&'static Type>, fn() -> &'static Type),
    range: Option<Range>,
    read_only: bool,
    pub(crate) getter: Option<Getter>,
    pub(crate) setter: Option<Setter>,
    pub(crate) member: Member,
}

/// A variant of an enum.
pub struct Variant {
    name: Name,
    /// The name again, in the form that serde wants.
    pub(crate) literal: &'static str,
    former_names: &'static [&'static str],
    doc: &'static str,
    record: Record,
    payload: Layout,
    assemble: &'static (dyn Fn(*mut u8, *mut u8) + Send + Sync),
}

/// The numbers that edits may put in a field, ends included. An open end is infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    /// The least.
    pub min: f64,
    /// The greatest.
    pub max: f64,
}

/// Keeps the fields that a struct does not know through a load and a save. Mark the field that
/// holds it with `#[reflect(unknown)]`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct UnknownFields(pub Vec<(Name, Value)>);

impl Record {
    /// In the order of declaration, without skipped ones.
    #[inline]
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    /// The index of the field that has, or had, this name.
    pub fn position(&self, name: &str) -> Option<usize> {
        let now = self.fields.iter().position(|field| *field.name == *name);
        now.or_else(|| self.fields.iter().position(|field| field.former_names.contains(&name)))
    }

    /// Whether the fields have numbers for names.
    #[inline]
    pub fn is_tuple(&self) -> bool {
        self.fields.first().is_some_and(|field| &*field.name == "0")
    }

    /// Whether this is a tuple of one field, which text formats write as that field alone.
    #[inline]
    pub fn is_newtype(&self) -> bool {
        self.fields.len() == 1 && self.is_tuple()
    }

    /// Whether this is a vector, quaternion or matrix. It may be given as an array, and it never
    /// gains or loses a field in a conversion.
    pub fn is_vector(&self) -> bool {
        self.is_vector
    }

    /// The offset and type of each flattened base, outer ones before those they hold.
    #[doc(hidden)]
    pub fn bases(&self) -> &[(usize, &'static Type)] {
        &self.bases
    }

    /// Where the struct keeps its [`UnknownFields`], if it does.
    #[doc(hidden)]
    pub fn unknown_fields_offset(&self) -> Option<usize> {
        self.unknown_fields
    }

    /// Whether a field that only the data has may be left out. A tuple's may not: the items after a
    /// removed one would silently change places.
    #[doc(hidden)]
    pub fn may_drop(&self, name: &str) -> bool {
        let is_position = name.bytes().all(|byte| byte.is_ascii_digit());
        self.fields.is_empty() || !self.is_positional() && !is_position
    }

    pub(crate) fn is_positional(&self) -> bool {
        self.is_vector || self.is_tuple()
    }

    /// Whether data of the form `Wrapper(x)` is read from `x`. Tuples take `x` as their first
    /// field instead, and a record with no fields drops it.
    #[doc(hidden)]
    pub fn takes_inside_of_newtype(&self) -> bool {
        self.position("0").is_none() && !self.fields.is_empty()
    }

    pub(crate) fn members(&self) -> impl Iterator<Item = &Member> {
        self.fields.iter().map(|field| &field.member).chain(&self.hidden)
    }

    /// The error for a name that is not here, with the closest that is.
    pub fn no_such_field(&self, name: &str) -> Error {
        Error::unknown("field", name, self.fields.iter().map(|field| &*field.name))
    }
}

impl Field {
    /// The name in paths and files.
    #[inline]
    pub fn name(&self) -> &Name {
        &self.name
    }

    /// The names given with `#[reflect(was = "..")]`.
    pub fn former_names(&self) -> &'static [&'static str] {
        self.former_names
    }

    /// The doc comment, for a tooltip.
    pub fn doc(&self) -> &'static str {
        self.doc
    }

    /// The field's type.
    #[inline]
    pub fn ty(&self) -> &'static Type {
        self.ty.0.get_or_init(self.ty.1)
    }

    /// The range that binds every number within the field.
    pub fn range(&self) -> Option<Range> {
        self.range
    }

    /// Whether edits are refused. The field is still saved and loaded.
    pub fn is_read_only(&self) -> bool {
        self.read_only
    }

    /// Whether reading it calls a getter.
    pub fn has_getter(&self) -> bool {
        self.getter.is_some()
    }

    /// Whether editing it calls a setter.
    pub fn has_setter(&self) -> bool {
        self.setter.is_some()
    }

    /// Bytes from the start of the struct, or of a variant's [payload](Variant::payload).
    #[doc(hidden)]
    #[inline]
    pub fn offset(&self) -> usize {
        self.member.offset
    }
}

impl Variant {
    #[doc(hidden)]
    pub fn new<T, Payload>(
        name: &'static str,
        former_names: &'static [&'static str],
        doc: &'static str,
        record: Record,
        assemble: impl Fn(Payload) -> T + Send + Sync + 'static,
    ) -> Self {
        let assemble = leak(move |payload: *mut u8, at: *mut u8| {
            // SAFETY: only `Variant::assemble` calls it, whose caller vouches for both.
            unsafe { at.cast::<T>().write(assemble(payload.cast::<Payload>().read())) }
        });
        let payload = Layout::new::<Payload>();
        Self { name: name.into(), literal: name, former_names, doc, record, payload, assemble }
    }

    /// The name in files.
    pub fn name(&self) -> &Name {
        &self.name
    }

    /// The doc comment, for a tooltip.
    pub fn doc(&self) -> &'static str {
        self.doc
    }

    /// The variant's fields.
    pub fn record(&self) -> &Record {
        &self.record
    }

    /// The layout of the tuple in which the fields are gathered before the enum is made.
    #[doc(hidden)]
    #[inline]
    pub fn payload(&self) -> Layout {
        self.payload
    }

    /// Moves the fields into a new value of the enum.
    ///
    /// # Safety
    ///
    /// `payload` holds every field, given up by the caller. `at` has room for the enum.
    #[doc(hidden)]
    #[inline]
    pub unsafe fn assemble(&self, payload: *mut u8, at: *mut u8) {
        (self.assemble)(payload, at);
    }

    pub(crate) fn answers_to(&self, name: &str) -> bool {
        *self.name == *name || self.former_names.contains(&name)
    }
}

impl Range {
    /// Checks every number within a value.
    pub(crate) fn check(self, value: &Value) -> Result<(), Error> {
        // The ends are rounded as the number was, or `0.3f32` would lie outside `..=0.3`.
        let (number, inside) = match *value {
            Value::F32(x) => (x.into(), (self.min as f32..=self.max as f32).contains(&x)),
            _ => match value.as_f64() {
                Some(x) => (x, (self.min..=self.max).contains(&x)),
                None => return value.children().try_for_each(|child| self.check(child)),
            },
        };
        if inside {
            Ok(())
        } else {
            Err(ErrorKind::OutOfRange { value: number, range: self }.into())
        }
    }
}

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.min.is_finite(), self.max.is_finite()) {
            (true, false) => write!(f, "{}..", self.min),
            (false, true) => write!(f, "..={}", self.max),
            _ => write!(f, "{}..={}", self.min, self.max),
        }
    }
}
