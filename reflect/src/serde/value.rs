//! serde's traits for [`Value`].
//!
//! In text a value looks as its typed original would, and converts back to that type. Binary
//! formats, which cannot describe themselves, get it with its tags.

use std::cell::Cell;
use std::fmt;

use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::SOME_NULL;
use crate::{AssetPath, ErrorKind, Guid, MAX_DEPTH, Name, ObjectId, Value};

#[derive(Serialize, Deserialize)]
#[serde(remote = "Value")]
enum Tagged {
    Bool(bool),
    Int(i128),
    HugeInt(u128),
    F32(f32),
    F64(f64),
    String(String),
    Guid(Guid),
    AssetPath(AssetPath),
    ObjectId(ObjectId),
    Option(Option<Box<Value>>),
    List(Vec<Value>),
    Set(Vec<Value>),
    Map(Vec<(Value, Value)>),
    Struct(Vec<(Name, Value)>),
    Variant(Name, Box<Value>),
    Object(Name, Box<Value>),
}

macro_rules! as_text {
    ($($type:ty = $parse:expr;)*) => {$(
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(&self.to_string())
            }
        }

        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let parse: fn(&str) -> Result<Self, crate::Error> = $parse;
                parse(&String::deserialize(deserializer)?).map_err(de::Error::custom)
            }
        }
    )*};
}

as_text! {
    Guid = str::parse;
    ObjectId = str::parse;
    AssetPath = |text| Ok(text.into());
}

impl Value {
    pub(super) fn reads_as_null(&self) -> bool {
        match self.without_newtypes() {
            Self::Option(None) => true,
            // It is written with the marker, which an outer `Some` must not be mistaken for.
            Self::Option(Some(inner)) => inner.reads_as_null(),
            _ => false,
        }
    }

    /// Whether it can be the key of a JSON object. A map with other keys is a list of pairs.
    pub(super) fn is_text_key(&self) -> bool {
        match self.without_newtypes() {
            Self::Variant(_, fields) => **fields == Self::UNIT,
            Self::Bool(_) | Self::Int(_) | Self::HugeInt(_) | Self::String(_) => true,
            Self::Guid(_) | Self::AssetPath(_) | Self::ObjectId(_) => true,
            _ => false,
        }
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        if !out.is_human_readable() {
            return Tagged::serialize(self, out);
        }
        match self.without_newtypes() {
            Self::Bool(flag) => flag.serialize(out),
            &Self::Int(number) => match (i64::try_from(number), u64::try_from(number)) {
                (Ok(small), _) => small.serialize(out),
                (_, Ok(small)) => small.serialize(out),
                _ => number.serialize(out),
            },
            Self::HugeInt(number) => number.serialize(out),
            Self::F32(number) => number.serialize(out),
            Self::F64(number) => number.serialize(out),
            Self::String(text) => text.serialize(out),
            Self::Guid(guid) => guid.serialize(out),
            Self::AssetPath(path) => path.serialize(out),
            Self::ObjectId(id) => id.serialize(out),
            Self::Option(Some(inner)) if inner.reads_as_null() => {
                out.collect_map([(SOME_NULL, inner)])
            }
            Self::Option(inner) => inner.serialize(out),
            Self::List(items) | Self::Set(items) => items.serialize(out),
            Self::Map(entries) if entries.iter().all(|(key, _)| key.is_text_key()) => {
                out.collect_map(entries.iter().map(|(key, value)| (key, value)))
            }
            Self::Map(entries) => entries.serialize(out),
            tuple @ Self::Struct(_) if tuple.as_tuple().is_some() => {
                out.collect_seq(tuple.children())
            }
            Self::Struct(fields) => {
                out.collect_map(fields.iter().map(|(name, value)| (name, value)))
            }
            Self::Variant(name, fields) if **fields == Self::UNIT => name.serialize(out),
            Self::Variant(name, inner) | Self::Object(name, inner) => {
                out.collect_map([(name, inner)])
            }
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        if input.is_human_readable() {
            input.deserialize_any(AnyValue("any value"))
        } else {
            let _level = Level::enter().map_err(de::Error::custom)?;
            Tagged::deserialize(input)
        }
    }
}

/// One level of a tagged value that is being read. Text formats limit nesting themselves, binary ones
/// do not, and serde's derive has no place to carry a depth.
struct Level;

thread_local!(static DEPTH: Cell<usize> = const { Cell::new(0) });

impl Level {
    fn enter() -> Result<Self, ErrorKind> {
        if DEPTH.get() > MAX_DEPTH {
            return Err(ErrorKind::TooDeep);
        }
        DEPTH.set(DEPTH.get() + 1);
        Ok(Self)
    }
}

impl Drop for Level {
    fn drop(&mut self) {
        DEPTH.set(DEPTH.get() - 1);
    }
}

/// Takes whatever the format has. It holds what to say was expected.
pub(super) struct AnyValue(pub(super) &'static str);

macro_rules! leaves {
    ($($method:ident $type:ty)*) => {$(
        fn $method<E>(self, leaf: $type) -> Result<Value, E> {
            Ok(leaf.into())
        }
    )*};
}

impl<'de> Visitor<'de> for AnyValue {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.0)
    }

    leaves! {
        visit_bool bool visit_i64 i64 visit_i128 i128 visit_u64 u64 visit_u128 u128
        visit_f32 f32 visit_f64 f64 visit_str &str visit_string String
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Value, E> {
        Ok(bytes.to_vec().into())
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Option(None))
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Option(None))
    }

    fn visit_some<D: Deserializer<'de>>(self, input: D) -> Result<Value, D::Error> {
        Value::deserialize(input).map(|inner| Some(inner).into())
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, input: D) -> Result<Value, D::Error> {
        Value::deserialize(input)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose())
            .collect::<Result<_, _>>()
            .map(Value::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        let entries = std::iter::from_fn(|| map.next_entry().transpose());
        entries.collect::<Result<_, _>>().map(Value::Map)
    }
}
