//! The dynamic [`Value`].

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use crate::{AssetPath, Error, Guid, ObjectId, Reflect};

/// The name of a field, variant or type. Values share it, so a clone allocates nothing.
pub type Name = Arc<str>;

/// The stored state of any reflected value, without its Rust type.
///
/// Floats compare by their bits, so every value equals itself and can be sorted.
#[derive(Clone, Debug)]
pub enum Value {
    /// A flag.
    Bool(bool),
    /// An integer of any width.
    Int(i128),
    /// An integer above `i128::MAX`.
    HugeInt(u128),
    /// A single-precision float.
    F32(f32),
    /// A double-precision float.
    F64(f64),
    /// Text, or one character.
    String(String),
    /// An identity.
    Guid(Guid),
    /// A reference to an asset.
    AssetPath(AssetPath),
    /// A reference to an object.
    ObjectId(ObjectId),
    /// An `Option`. JSON's `null` is `None`.
    Option(Option<Box<Value>>),
    /// A sequence or an array.
    List(Vec<Value>),
    /// A set. [`to_value`](crate::ReflectExt::to_value) sorts it.
    Set(Vec<Value>),
    /// A map, or a JSON object. [`to_value`](crate::ReflectExt::to_value) sorts it by key.
    Map(Vec<(Value, Value)>),
    /// A struct, or a tuple with the names `0`, `1` and so on.
    Struct(Vec<(Name, Value)>),
    /// A variant's name, and its fields as a [`Value::Struct`].
    Variant(Name, Box<Value>),
    /// The content of a boxed trait object, with its type's qualified name.
    Object(Name, Box<Value>),
}

impl Value {
    /// `()`, or any struct with no fields.
    pub const UNIT: Self = Self::Struct(Vec::new());

    /// A struct with these fields.
    pub fn from_fields<'a>(fields: impl IntoIterator<Item = (&'a str, Value)>) -> Self {
        Self::Struct(fields.into_iter().map(|(name, value)| (name.into(), value)).collect())
    }

    /// A variant with no fields given. Those that it has take their defaults.
    pub fn variant(name: &str) -> Self {
        Self::Variant(name.into(), Box::new(Self::UNIT))
    }

    /// Converts to a `T` with the default [`Converter`](crate::Converter).
    pub fn to<T: Reflect>(&self) -> Result<T, Error> {
        crate::Converter::default().convert_to(self)
    }

    /// The flag, if this is one.
    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(flag) = self { Some(*flag) } else { None }
    }

    /// The nearest `f64`, if this is any number.
    #[inline]
    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Self::Int(number) => Some(number as f64),
            Self::HugeInt(number) => Some(number as f64),
            Self::F32(number) => Some(number.into()),
            Self::F64(number) => Some(number),
            _ => None,
        }
    }

    /// The text of a string or an asset path.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) => Some(text),
            Self::AssetPath(path) => Some(path),
            _ => None,
        }
    }

    /// The values directly inside this one. Keys of maps are not among them.
    pub fn children(&self) -> impl Iterator<Item = &Value> {
        let (mut items, mut entries, mut fields) = (&[][..], &[][..], &[][..]);
        match self {
            Self::List(all) | Self::Set(all) => items = all,
            Self::Map(all) => entries = all,
            Self::Struct(all) => fields = all,
            _ => {}
        }
        let entries = entries.iter().map(|(_, value)| value);
        items.iter().chain(entries).chain(fields.iter().map(|(_, value)| value)).chain(self.inner())
    }

    pub(crate) fn is_unit(&self) -> bool {
        matches!(self, Self::Struct(fields) if fields.is_empty())
    }

    /// What an option, a variant or an object holds. Paths see through these.
    pub(crate) fn inner(&self) -> Option<&Value> {
        match self {
            Self::Option(Some(inner)) | Self::Variant(_, inner) | Self::Object(_, inner) => {
                Some(inner)
            }
            _ => None,
        }
    }

    /// The fields, if they are a tuple's.
    pub(crate) fn as_tuple(&self) -> Option<&[(Name, Value)]> {
        let Self::Struct(fields) = self else { return None };
        let in_place = |(index, (name, _)): (usize, &(Name, Value))| name.parse() == Ok(index);
        (!fields.is_empty() && fields.iter().enumerate().all(in_place)).then_some(fields)
    }

    /// The value inside any number of one-field tuples.
    pub(crate) fn without_newtypes(&self) -> &Value {
        let mut value = self;
        while let Some([(_, inner)]) = value.as_tuple() {
            value = inner;
        }
        value
    }

    /// The fields of a struct, or of a map whose keys are all strings, as JSON objects are.
    pub(crate) fn named_fields(&self) -> Option<impl Iterator<Item = (&str, &Value)>> {
        let (fields, entries) = match self {
            Self::Struct(fields) => (&fields[..], &[][..]),
            Self::Map(all) if all.iter().all(|(key, _)| key.as_str().is_some()) => {
                (&[][..], &all[..])
            }
            _ => return None,
        };
        let entries = entries.iter().filter_map(|(key, value)| Some((key.as_str()?, value)));
        Some(fields.iter().map(|(name, value)| (&**name, value)).chain(entries))
    }

    /// A few words for an error message.
    pub(crate) fn describe(&self) -> String {
        match self {
            Self::String(text) if text.len() > 60 => "a string".into(),
            Self::List(items) | Self::Set(items) => format!("a list of {} items", items.len()),
            Self::Map(_) | Self::Struct(_) => "an object".into(),
            Self::Option(Some(inner)) => inner.describe(),
            Self::Variant(name, _) => format!("the variant `{name}`"),
            Self::Object(name, _) => format!("an object of type `{name}`"),
            leaf => leaf.to_string(),
        }
    }

    fn rank(&self) -> u8 {
        match self {
            Self::Bool(_) => 0,
            Self::Int(_) => 1,
            Self::HugeInt(_) => 2,
            Self::F32(_) => 3,
            Self::F64(_) => 4,
            Self::String(_) => 5,
            Self::Guid(_) => 6,
            Self::AssetPath(_) => 7,
            Self::ObjectId(_) => 8,
            Self::Option(_) => 9,
            Self::List(_) => 10,
            Self::Set(_) => 11,
            Self::Map(_) => 12,
            Self::Struct(_) => 13,
            Self::Variant(..) => 14,
            Self::Object(..) => 15,
        }
    }
}

impl Default for Value {
    /// `None`, which JSON writes as `null`.
    fn default() -> Self {
        Self::Option(None)
    }
}

impl Ord for Value {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Bool(a), Self::Bool(b)) => a.cmp(b),
            (Self::Int(a), Self::Int(b)) => a.cmp(b),
            (Self::HugeInt(a), Self::HugeInt(b)) => a.cmp(b),
            (Self::F32(a), Self::F32(b)) => a.total_cmp(b),
            (Self::F64(a), Self::F64(b)) => a.total_cmp(b),
            (Self::String(a), Self::String(b)) => a.cmp(b),
            (Self::Guid(a), Self::Guid(b)) => a.cmp(b),
            (Self::AssetPath(a), Self::AssetPath(b)) => a.cmp(b),
            (Self::ObjectId(a), Self::ObjectId(b)) => a.cmp(b),
            (Self::Option(a), Self::Option(b)) => a.cmp(b),
            (Self::List(a), Self::List(b)) | (Self::Set(a), Self::Set(b)) => a.cmp(b),
            (Self::Map(a), Self::Map(b)) => a.cmp(b),
            (Self::Struct(a), Self::Struct(b)) => a.cmp(b),
            (Self::Variant(m, a), Self::Variant(n, b))
            | (Self::Object(m, a), Self::Object(n, b)) => (m, a).cmp(&(n, b)),
            _ => self.rank().cmp(&other.rank()),
        }
    }
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        // Equality of names stops at a shared pointer, and that of lists at their lengths.
        match (self, other) {
            (Self::F32(a), Self::F32(b)) => a.to_bits() == b.to_bits(),
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::List(a), Self::List(b)) => a == b,
            (Self::Struct(a), Self::Struct(b)) => a == b,
            (Self::Map(a), Self::Map(b)) => a == b,
            _ => self.cmp(other).is_eq(),
        }
    }
}

impl Eq for Value {}

impl fmt::Display for Value {
    /// Writes JSON5 on one line.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match jogak_text::to_string(self) {
            Ok(text) => {
                let line = text.lines().map(str::trim_start).collect::<Vec<_>>().join(" ");
                f.write_str(&line)
            }
            Err(error) => write!(f, "<{error}>"),
        }
    }
}

macro_rules! from {
    ($($variant:ident: $($type:ty),*;)*) => {$($(
        impl From<$type> for Value {
            #[inline]
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )*)*};
}

from! {
    Bool: bool;
    Int: u8, u16, u32, u64, i8, i16, i32, i64, i128;
    F32: f32;
    F64: f64;
    String: char, &str, String;
    Guid: Guid;
    AssetPath: AssetPath;
    ObjectId: ObjectId;
}

impl From<u128> for Value {
    fn from(number: u128) -> Self {
        i128::try_from(number).map_or(Self::HugeInt(number), Self::Int)
    }
}

impl From<usize> for Value {
    fn from(number: usize) -> Self {
        Self::Int(number as i128)
    }
}

impl From<&Name> for Value {
    fn from(name: &Name) -> Self {
        (**name).into()
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        Self::Option(value.map(|inner| Box::new(inner.into())))
    }
}

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        Self::List(items.into_iter().map(T::into).collect())
    }
}

impl<T: Into<Value>, const N: usize> From<[T; N]> for Value {
    fn from(items: [T; N]) -> Self {
        Vec::from(items).into()
    }
}
