//! Writing a reflected value to any serde format.

use serde::ser::{
    Error as _, SerializeMap, SerializeStruct, SerializeStructVariant, SerializeTuple,
    SerializeTupleVariant,
};
use serde::{Serialize, Serializer};

use super::SOME_NULL;
use crate::error::deeper;
use crate::view::to_value;
use crate::{Fields, Map, Reflect, Scalar, Shape, Type, Value, Variant, View};

impl Serialize for dyn Reflect {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        Node(self, 0).serialize(out)
    }
}

/// A value and its depth.
#[derive(Clone, Copy)]
struct Node<'a>(&'a dyn Reflect, usize);

impl Serialize for Node<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let Self(value, depth) = *self;
        let (ty, is_text) = (value.reflect_type(), out.is_human_readable());
        let view = crate::view::view(value).map_err(S::Error::custom)?;
        let depth = match view {
            View::Scalar(_) | View::Dynamic(_) => depth,
            _ => deeper(depth).map_err(S::Error::custom)?,
        };
        let node = |value| Node(value, depth);
        match view {
            View::Scalar(value) => scalar(ty, value, out),
            View::Dynamic(value) => value.serialize(out),
            View::Inner(inner) => Node(&*inner, depth).serialize(out),
            View::Option(Some(inner)) if is_text && reads_as_null(inner) => {
                out.collect_map([(SOME_NULL, node(inner))])
            }
            View::Option(inner) => inner.map(node).serialize(out),
            View::Struct(fields) if fields.record().unknown_fields_offset().is_some() => {
                to_value(value, depth).map_err(S::Error::custom)?.serialize(out)
            }
            View::Struct(fields) => structure(ty, fields, depth, out),
            View::Enum(variant, fields) => enumeration(ty, variant, fields, depth, out),
            View::List(list) if matches!(ty.shape(), Shape::List(it) if it.fixed_len().is_some()) =>
            {
                let mut tuple = out.serialize_tuple(list.len())?;
                list.iter().try_for_each(|item| tuple.serialize_element(&node(item)))?;
                tuple.end()
            }
            View::List(list) => out.collect_seq(list.iter().map(node)),
            View::Set(set) if is_text => {
                out.collect_seq(sorted::<S>(set, depth)?.into_iter().map(|(key, _)| key))
            }
            View::Set(set) => out.collect_seq(set.iter().map(|(key, _)| node(key))),
            View::Map(map) if is_text => match sorted::<S>(map, depth)? {
                entries if entries.iter().all(|(key, _)| key.is_text_key()) => {
                    out.collect_map(entries)
                }
                entries => entries.serialize(out),
            },
            View::Map(map) => out.collect_map(map.iter().map(|(k, v)| (node(k), node(v)))),
            View::Object(object) => match object.downcast_ref() {
                Some(kept @ Value::Object(..)) if is_text => kept.serialize(out),
                _ => {
                    let mut map = out.serialize_map(Some(1))?;
                    map.serialize_entry(object.reflect_type().qualified_name(), &node(object))?;
                    map.end()
                }
            },
        }
    }
}

/// Whether a type's text can be `null`, so that an option around it needs care.
pub(super) fn is_nullable(ty: &'static Type) -> bool {
    matches!(ty.core().shape(), Shape::Option(_) | Shape::Dynamic)
}

fn reads_as_null(value: &dyn Reflect) -> bool {
    is_nullable(value.reflect_type()) && to_value(value, 0).is_ok_and(|value| value.reads_as_null())
}

/// Text goes under version control, so it must not depend on a hash map's order.
fn sorted<S: Serializer>(map: Map<'_>, depth: usize) -> Result<Vec<(Value, Node<'_>)>, S::Error> {
    let entry = |(key, value)| to_value(key, depth).map(|key| (key, Node(value, depth)));
    let mut entries: Vec<_> =
        map.iter().map(entry).collect::<Result<_, _>>().map_err(S::Error::custom)?;
    entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    Ok(entries)
}

/// Binary formats need each integer at its own width. The casts undo the widening into `Value`.
fn scalar<S: Serializer>(ty: &Type, value: Value, out: S) -> Result<S::Ok, S::Error> {
    let Shape::Scalar(scalar) = ty.shape() else { unreachable!() };
    match (scalar, value) {
        (Scalar::U8, Value::Int(number)) => out.serialize_u8(number as u8),
        (Scalar::U16, Value::Int(number)) => out.serialize_u16(number as u16),
        (Scalar::U32, Value::Int(number)) => out.serialize_u32(number as u32),
        (Scalar::U64, Value::Int(number)) => out.serialize_u64(number as u64),
        (Scalar::U128, Value::Int(number)) => out.serialize_u128(number as u128),
        (Scalar::I8, Value::Int(number)) => out.serialize_i8(number as i8),
        (Scalar::I16, Value::Int(number)) => out.serialize_i16(number as i16),
        (Scalar::I32, Value::Int(number)) => out.serialize_i32(number as i32),
        (Scalar::I64, Value::Int(number)) => out.serialize_i64(number as i64),
        (_, Value::Int(number)) => number.serialize(out),
        (_, Value::HugeInt(number)) => number.serialize(out),
        (_, Value::Bool(flag)) => flag.serialize(out),
        (_, Value::F32(number)) => number.serialize(out),
        (_, Value::F64(number)) => number.serialize(out),
        (_, Value::Guid(guid)) => guid.serialize(out),
        (_, Value::ObjectId(id)) => id.serialize(out),
        (_, text) => text.as_str().unwrap_or_default().serialize(out),
    }
}

fn structure<S: Serializer>(
    ty: &'static Type,
    fields: Fields,
    depth: usize,
    out: S,
) -> Result<S::Ok, S::Error> {
    let (record, mut all) = (fields.record(), fields.iter());
    if record.is_newtype() {
        Node(fields.stored(0), depth).serialize(out)
    } else if record.is_tuple() {
        let mut tuple = out.serialize_tuple(all.len())?;
        all.try_for_each(|(_, value)| tuple.serialize_element(&Node(value, depth)))?;
        tuple.end()
    } else {
        let mut named = out.serialize_struct(ty.name(), all.len())?;
        all.try_for_each(|(field, value)| {
            named.serialize_field(field.name(), &Node(value, depth))
        })?;
        named.end()
    }
}

fn enumeration<S: Serializer>(
    ty: &'static Type,
    variant: &'static Variant,
    fields: Fields,
    depth: usize,
    out: S,
) -> Result<S::Ok, S::Error> {
    let Shape::Enum(shape) = ty.shape() else { unreachable!() };
    let index = shape.variants().element_offset(variant).expect("it is one of them") as u32;
    let (record, mut all, name) = (fields.record(), fields.iter(), &**variant.name());
    if all.len() == 0 {
        out.serialize_unit_variant(ty.name(), index, name)
    } else if record.is_newtype() {
        out.serialize_newtype_variant(ty.name(), index, name, &Node(fields.stored(0), depth))
    } else if record.is_tuple() {
        let mut tuple = out.serialize_tuple_variant(ty.name(), index, name, all.len())?;
        all.try_for_each(|(_, value)| tuple.serialize_field(&Node(value, depth)))?;
        tuple.end()
    } else {
        let mut named = out.serialize_struct_variant(ty.name(), index, name, all.len())?;
        all.try_for_each(|(field, value)| {
            named.serialize_field(field.name(), &Node(value, depth))
        })?;
        named.end()
    }
}
