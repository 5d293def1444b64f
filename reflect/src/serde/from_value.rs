//! From a [`Value`] to any `Deserialize` type. The value may have been through text on its way.

use std::fmt::Display;

use serde::de::value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{self, Deserializer, IntoDeserializer, Visitor};
use serde::forward_to_deserialize_any;

use super::SOME_NULL;
use crate::convert::tagged;
use crate::scalar::not_finite;
use crate::{Error, Value};

impl de::Error for Error {
    fn custom<T: Display>(message: T) -> Self {
        Self::refused(message)
    }
}

impl IntoDeserializer<'_, Error> for &Value {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

/// Numbers and flags turn into text when they are keys.
macro_rules! maybe_text {
    ($($method:ident $visit:ident $parse:expr;)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            match self.as_str().and_then($parse) {
                Some(parsed) => visitor.$visit(parsed),
                None => self.deserialize_any(visitor),
            }
        }
    )*};
}

fn parse<T: std::str::FromStr>(text: &str) -> Option<T> {
    text.parse().ok()
}

impl<'de> Deserializer<'de> for &Value {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.without_newtypes() {
            &Value::Bool(flag) => visitor.visit_bool(flag),
            &Value::Int(number) => match (u64::try_from(number), i64::try_from(number)) {
                (Ok(small), _) => visitor.visit_u64(small),
                (_, Ok(small)) => visitor.visit_i64(small),
                _ => visitor.visit_i128(number),
            },
            &Value::HugeInt(number) => visitor.visit_u128(number),
            &Value::F32(number) => visitor.visit_f32(number),
            &Value::F64(number) => visitor.visit_f64(number),
            Value::String(text) => visitor.visit_str(text),
            Value::AssetPath(path) => visitor.visit_str(path),
            Value::Guid(guid) => visitor.visit_string(guid.to_string()),
            Value::ObjectId(id) => visitor.visit_string(id.to_string()),
            Value::Option(None) => visitor.visit_unit(),
            Value::Option(Some(inner)) => inner.deserialize_any(visitor),
            Value::List(items) | Value::Set(items) => {
                SeqDeserializer::new(items.iter()).deserialize_any(visitor)
            }
            Value::Map(entries) => {
                MapDeserializer::new(entries.iter().map(|(k, v)| (k, v))).deserialize_any(visitor)
            }
            tuple @ Value::Struct(_) if tuple.as_tuple().is_some() => {
                SeqDeserializer::new(tuple.children()).deserialize_any(visitor)
            }
            Value::Struct(fields) => {
                MapDeserializer::new(fields.iter().map(|(k, v)| (&**k, v))).deserialize_any(visitor)
            }
            Value::Variant(name, fields) if **fields == Value::UNIT => visitor.visit_str(name),
            Value::Variant(name, inner) | Value::Object(name, inner) => {
                MapDeserializer::new([(&**name, &**inner)].into_iter()).deserialize_any(visitor)
            }
        }
    }

    maybe_text! {
        deserialize_bool visit_bool parse;
        deserialize_i8 visit_i8 parse; deserialize_i16 visit_i16 parse;
        deserialize_i32 visit_i32 parse; deserialize_i64 visit_i64 parse;
        deserialize_u8 visit_u8 parse; deserialize_u16 visit_u16 parse;
        deserialize_u32 visit_u32 parse; deserialize_u64 visit_u64 parse;
        deserialize_i128 visit_i128 parse; deserialize_u128 visit_u128 parse;
        deserialize_f32 visit_f64 not_finite; deserialize_f64 visit_f64 not_finite;
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match (self.without_newtypes(), tagged(self)) {
            (Value::Option(None), _) => visitor.visit_none(),
            (Value::Option(Some(inner)), _) => visitor.visit_some(&**inner),
            (_, Some((SOME_NULL, inner))) => visitor.visit_some(inner),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.without_newtypes().named_fields().map(Iterator::count) {
            Some(0) => visitor.visit_unit(),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.deserialize_unit(visitor)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        fn pair(item: &Value) -> Option<(&Value, &Value)> {
            if let Value::List(pair) = item
                && let [key, value] = &pair[..]
            {
                Some((key, value))
            } else {
                None
            }
        }
        match self.without_newtypes() {
            Value::List(items) if items.iter().all(|item| pair(item).is_some()) => {
                MapDeserializer::new(items.iter().filter_map(pair)).deserialize_any(visitor)
            }
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let variant = match self.without_newtypes() {
            Value::Variant(name, fields) => Some((&**name, &**fields)),
            Value::String(name) => Some((&**name, const { &Value::UNIT })),
            other => tagged(other),
        };
        match variant {
            Some(entry) => visitor
                .visit_enum(MapAccessDeserializer::new(MapDeserializer::new([entry].into_iter()))),
            None => self.deserialize_any(visitor),
        }
    }

    forward_to_deserialize_any! {
        char str string bytes byte_buf seq tuple tuple_struct struct identifier ignored_any
    }
}
