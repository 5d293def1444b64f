//! From any `Serialize` type to a [`Value`].

use std::fmt::Display;

use serde::ser::{self, Serialize};

use crate::{Error, Value};

impl Value {
    /// The dynamic form of a type that has serde's traits and is not reflected. `&Value` is a
    /// `Deserializer`, which gives it back.
    pub fn from_serde<T: Serialize + ?Sized>(value: &T) -> Result<Self, Error> {
        value.serialize(ToValue)
    }
}

impl ser::Error for Error {
    fn custom<T: Display>(message: T) -> Self {
        Self::refused(message)
    }
}

struct ToValue;

/// A container being filled, and the variant that it belongs to.
struct Parts(Value, Option<&'static str>);

type Label = &'static str;

macro_rules! leaves {
    ($($method:ident $type:ty)*) => {$(
        fn $method(self, leaf: $type) -> Result<Value, Error> {
            Ok(leaf.into())
        }
    )*};
}

macro_rules! containers {
    ($($method:ident($($parameter:tt: $type:ty),*) $container:ident $variant:expr;)*) => {$(
        fn $method(self, $($parameter: $type),*) -> Result<Parts, Error> {
            Ok(Parts(Value::$container(Vec::new()), $variant))
        }
    )*};
}

impl ser::Serializer for ToValue {
    type Ok = Value;
    type Error = Error;
    type SerializeSeq = Parts;
    type SerializeTuple = Parts;
    type SerializeTupleStruct = Parts;
    type SerializeTupleVariant = Parts;
    type SerializeMap = Parts;
    type SerializeStruct = Parts;
    type SerializeStructVariant = Parts;

    leaves! {
        serialize_bool bool serialize_char char serialize_str &str
        serialize_f32 f32 serialize_f64 f64
        serialize_i8 i8 serialize_i16 i16 serialize_i32 i32 serialize_i64 i64 serialize_i128 i128
        serialize_u8 u8 serialize_u16 u16 serialize_u32 u32 serialize_u64 u64 serialize_u128 u128
    }

    containers! {
        serialize_seq(_: Option<usize>) List None;
        serialize_tuple(_: usize) List None;
        serialize_tuple_struct(_: Label, _: usize) List None;
        serialize_tuple_variant(_: Label, _: u32, name: Label, _: usize) List Some(name);
        serialize_map(_: Option<usize>) Map None;
        serialize_struct(_: Label, _: usize) Struct None;
        serialize_struct_variant(_: Label, _: u32, name: Label, _: usize) Struct Some(name);
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result<Value, Error> {
        Ok(bytes.to_vec().into())
    }

    fn serialize_none(self) -> Result<Value, Error> {
        Ok(Value::Option(None))
    }

    fn serialize_some<T: Serialize + ?Sized>(self, inner: &T) -> Result<Value, Error> {
        Ok(Some(inner.serialize(self)?).into())
    }

    fn serialize_unit(self) -> Result<Value, Error> {
        Ok(Value::UNIT)
    }

    fn serialize_unit_struct(self, _: Label) -> Result<Value, Error> {
        Ok(Value::UNIT)
    }

    fn serialize_unit_variant(self, _: Label, _: u32, name: Label) -> Result<Value, Error> {
        Ok(Value::variant(name))
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: Label,
        inner: &T,
    ) -> Result<Value, Error> {
        inner.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: Label,
        _: u32,
        name: Label,
        inner: &T,
    ) -> Result<Value, Error> {
        Parts(Value::from_fields([("0", inner.serialize(self)?)]), Some(name)).finish()
    }
}

impl Parts {
    fn add<T: Serialize + ?Sized>(&mut self, name: &str, part: &T) -> Result<(), Error> {
        let part = part.serialize(ToValue)?;
        match &mut self.0 {
            Value::List(items) => items.push(part),
            Value::Struct(fields) => fields.push((name.into(), part)),
            Value::Map(entries) => entries.push((part, Value::UNIT)),
            _ => unreachable!("it was made as one of those"),
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Value, Error> {
        if let Value::Map(entries) = &mut self.0 {
            entries.sort();
        }
        Ok(match self.1 {
            Some(name) => Value::Variant(name.into(), self.0.into()),
            None => self.0,
        })
    }
}

macro_rules! compounds {
    ($($trait:ident $method:ident($($name:ident)?);)*) => {$(
        impl ser::$trait for Parts {
            type Ok = Value;
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, $($name: Label,)? part: &T) -> Result<(), Error> {
                self.add([$($name,)? ""][0], part)
            }

            fn end(self) -> Result<Value, Error> {
                self.finish()
            }
        }
    )*};
}

compounds! {
    SerializeSeq serialize_element();
    SerializeTuple serialize_element();
    SerializeTupleStruct serialize_field();
    SerializeTupleVariant serialize_field();
    SerializeStruct serialize_field(name);
    SerializeStructVariant serialize_field(name);
}

impl ser::SerializeMap for Parts {
    type Ok = Value;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Error> {
        self.add("", key)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        if let Value::Map(entries) = &mut self.0
            && let Some((_, slot)) = entries.last_mut()
        {
            *slot = value.serialize(ToValue)?;
        }
        Ok(())
    }

    fn end(self) -> Result<Value, Error> {
        self.finish()
    }
}
