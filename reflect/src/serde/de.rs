//! Reading a reflected value from any serde format.
//!
//! This follows the structure, so that the format can tell where an error lies. The rules for
//! leaves, missing fields and unknown ones are the [`Converter`]'s.

use std::fmt;

use serde::de::{
    DeserializeSeed, EnumAccess, Error as _, IgnoredAny, MapAccess, SeqAccess, Unexpected,
    VariantAccess, Visitor,
};
use serde::{Deserialize, Deserializer};

use super::ser::is_nullable;
use super::value::AnyValue;
use crate::build::{Buffer, Filled, Slot, Unfinished, boxed};
use crate::convert::Destination;
use crate::error::deeper;
use crate::{Converter, EnumShape, Error, Reflect, Scalar, Shape, Type, Value};

/// Reads a value whose type is known at run time. [`Converter::seed`] makes one.
pub struct Seed<'a, 'r>(&'a mut Converter<'r>, &'static Type);

impl<'r> Converter<'r> {
    /// A serde seed that reads a value of `ty` by this converter's rules, into its report.
    pub fn seed<'a>(&'a mut self, ty: &'static Type) -> Seed<'a, 'r> {
        Seed(self, ty)
    }
}

impl<'de> DeserializeSeed<'de> for Seed<'_, '_> {
    type Value = Box<dyn Reflect>;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<Self::Value, D::Error> {
        let mut cx = Context { converter: self.0, depth: 0, is_text: input.is_human_readable() };
        boxed(self.1, |slot| cx.fill(slot).deserialize(input))
    }
}

struct Context<'a, 'r> {
    converter: &'a mut Converter<'r>,
    depth: usize,
    is_text: bool,
}

impl<'r> Context<'_, 'r> {
    #[inline]
    fn fill(&mut self, slot: Slot) -> Fill<'_, 'r> {
        Fill(Context { converter: self.converter, ..*self }, slot)
    }
}

/// The seed and the visitor of one slot.
struct Fill<'a, 'r>(Context<'a, 'r>, Slot);

impl<'de> DeserializeSeed<'de> for Fill<'_, '_> {
    type Value = Filled;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<Filled, D::Error> {
        let Shape::Scalar(scalar) = *self.1.ty.shape() else { return self.compound(input) };
        let Self(cx, slot) = self;
        // The commonest leaves need no conversion.
        match (scalar, leaf(scalar, input)?) {
            (Scalar::F32, Value::F32(number)) => Ok(slot.put(number)),
            (Scalar::U8, Value::Int(number @ 0..=0xff)) => Ok(slot.put(number as u8)),
            (Scalar::String, Value::String(text)) => Ok(slot.put(text)),
            (_, other) => slot.scalar(&other, cx.converter.exact).map_err(D::Error::custom),
        }
    }
}

impl Fill<'_, '_> {
    #[inline(never)]
    fn compound<'de, D: Deserializer<'de>>(mut self, input: D) -> Result<Filled, D::Error> {
        let (ty, is_text) = (self.1.ty, self.0.is_text);
        self.0.depth = deeper(self.0.depth).map_err(D::Error::custom)?;
        match ty.shape() {
            Shape::Pointer(pointer) => self.wrap(pointer.inner(), input),
            Shape::Adapter(adapter) => self.wrap(adapter.stored(), input),
            Shape::Option(option) if is_text && is_nullable(option.inner()) => {
                self.through_value(input)
            }
            Shape::Option(_) => input.deserialize_option(self),
            Shape::Struct(record) if record.unknown_fields_offset().is_some() && !is_text => {
                self.through_value(input)
            }
            Shape::Struct(record) => {
                let fields = Fields(self.0, self.1.record(None));
                if record.is_newtype() {
                    fields.deserialize(input)
                } else if record.is_tuple() {
                    input.deserialize_tuple(record.fields().len(), fields)
                } else if record.unknown_fields_offset().is_some() {
                    input.deserialize_map(fields)
                } else {
                    input.deserialize_struct(ty.name(), &record.names, fields)
                }
            }
            // serde must be told a variant's form before it shows the data, and old data may
            // have another form.
            Shape::Enum(_) if is_text && self.0.converter.drop_unknown_fields => {
                self.through_value(input)
            }
            Shape::Enum(shape) => input.deserialize_enum(ty.name(), shape.names(), self),
            Shape::List(list) => match list.fixed_len() {
                Some(len) => input.deserialize_tuple(len, self),
                None => input.deserialize_seq(self),
            },
            Shape::Map(map) if map.is_set() => input.deserialize_seq(self),
            Shape::Map(_) if is_text => input.deserialize_any(self),
            Shape::Map(_) | Shape::Object(_) => input.deserialize_map(self),
            Shape::Dynamic | Shape::Scalar(_) => Ok(self.1.put(Value::deserialize(input)?)),
        }
    }
}

#[inline(always)]
fn leaf<'de, D: Deserializer<'de>>(scalar: Scalar, input: D) -> Result<Value, D::Error> {
    let any = AnyValue(scalar.name());
    match scalar {
        Scalar::Bool => input.deserialize_bool(any),
        Scalar::U8 => input.deserialize_u8(any),
        Scalar::U16 => input.deserialize_u16(any),
        Scalar::U32 => input.deserialize_u32(any),
        Scalar::U64 => input.deserialize_u64(any),
        Scalar::U128 => input.deserialize_u128(any),
        Scalar::I8 => input.deserialize_i8(any),
        Scalar::I16 => input.deserialize_i16(any),
        Scalar::I32 => input.deserialize_i32(any),
        Scalar::I64 => input.deserialize_i64(any),
        Scalar::I128 => input.deserialize_i128(any),
        Scalar::F32 => input.deserialize_f32(any),
        Scalar::F64 => input.deserialize_f64(any),
        _ => input.deserialize_string(any),
    }
}

impl Fill<'_, '_> {
    fn wrap<'de, D: Deserializer<'de>>(
        mut self,
        inner: &'static Type,
        input: D,
    ) -> Result<Filled, D::Error> {
        let inner = boxed(inner, |slot| self.0.fill(slot).deserialize(input))?;
        self.1.wrap(inner).map_err(D::Error::custom)
    }

    fn through_value<'de, D: Deserializer<'de>>(self, input: D) -> Result<Filled, D::Error> {
        self.0.converter.fill(self.1, &Value::deserialize(input)?, 0).map_err(D::Error::custom)
    }
}

/// Runs a seed on the next item, if there is one. The end of the input travels as `Err(None)`, so
/// that the slot counts as empty.
fn or_end<E>(next: Result<Option<Filled>, E>) -> Result<Filled, Option<E>> {
    next.map_err(Some)?.ok_or(None)
}

/// Whether [`or_end`] met an item.
fn more<E>(filled: Result<(), Option<E>>) -> Result<bool, E> {
    filled.map_or_else(|error| error.map_or(Ok(false), Err), |()| Ok(true))
}

impl<'de> Visitor<'de> for Fill<'_, '_> {
    type Value = Filled;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.1.ty.name())
    }

    fn visit_none<E: serde::de::Error>(self) -> Result<Filled, E> {
        self.visit_unit()
    }

    fn visit_unit<E: serde::de::Error>(self) -> Result<Filled, E> {
        match self.1.ty.shape() {
            Shape::Option(_) => Ok(self.1.none()),
            _ => Err(E::invalid_type(Unexpected::Unit, &self)),
        }
    }

    fn visit_some<D: Deserializer<'de>>(self, input: D) -> Result<Filled, D::Error> {
        match self.1.ty.shape() {
            Shape::Option(option) => self.wrap(option.inner(), input),
            _ => Err(D::Error::invalid_type(Unexpected::Option, &self)),
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut input: A) -> Result<Filled, A::Error> {
        let expected = match self.1.ty.shape() {
            Shape::List(list) => list.fixed_len().unwrap_or(0),
            _ => 0,
        };
        let mut read_all = |ty| {
            // The end is found by trying one more item, which needs room too.
            let mut items = Buffer::with_capacity(ty, expected + usize::from(expected > 0));
            while more(items.push(|slot| or_end(input.next_element_seed(self.0.fill(slot)))))? {}
            Ok(items)
        };
        let filled = match self.1.ty.shape() {
            Shape::List(list) => read_all(list.item()).map(|items| self.1.list(items))?,
            Shape::Map(map) if map.is_set() => {
                let keys = read_all(map.key())?;
                self.1.map(keys, Buffer::with_capacity(map.value(), 0))
            }
            Shape::Map(map) => {
                let mut entries = [map.key(), map.value()].map(|ty| Buffer::with_capacity(ty, 0));
                while input.next_element_seed(Pair(&mut self.0, &mut entries))?.is_some() {}
                let [keys, values] = entries;
                self.1.map(keys, values)
            }
            _ => return Err(A::Error::invalid_type(Unexpected::Seq, &self)),
        };
        filled.map_err(A::Error::custom)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut input: A) -> Result<Filled, A::Error> {
        let filled = match self.1.ty.shape() {
            Shape::Map(map) if !map.is_set() => {
                let [mut keys, mut values] =
                    [map.key(), map.value()].map(|ty| Buffer::with_capacity(ty, 0));
                while more(keys.push(|slot| or_end(input.next_key_seed(self.0.fill(slot)))))? {
                    values.push(|slot| input.next_value_seed(self.0.fill(slot)))?;
                }
                self.1.map(keys, values)
            }
            Shape::Object(shape) => {
                let find =
                    |name: &str| Ok((self.0.converter.object_type(shape, name)?, name.into()));
                let found = input.next_key_seed(Named(find))?;
                let object: Box<dyn Reflect> = match found {
                    Some((Some(ty), _)) => {
                        boxed(ty, |slot| input.next_value_seed(self.0.fill(slot)))?
                    }
                    Some((None, name)) => Box::new(Value::Object(name, input.next_value()?)),
                    None => return Err(A::Error::invalid_length(0, &"the name of a type")),
                };
                self.1.wrap(object)
            }
            _ => return Err(A::Error::invalid_type(Unexpected::Map, &self)),
        };
        filled.map_err(A::Error::custom)
    }

    fn visit_enum<A: EnumAccess<'de>>(self, input: A) -> Result<Filled, A::Error> {
        let Shape::Enum(shape) = self.1.ty.shape() else {
            return Err(A::Error::invalid_type(Unexpected::Enum, &self));
        };
        let (index, content) = input.variant_seed(VariantIndex(shape))?;
        let fields = Fields(self.0, self.1.record(Some(index)));
        let record = fields.1.record;
        if record.fields().is_empty() {
            content.unit_variant().and_then(|()| fields.finish())
        } else if record.is_newtype() {
            content.newtype_variant_seed(fields)
        } else if record.is_tuple() {
            content.tuple_variant(record.fields().len(), fields)
        } else {
            content.struct_variant(&record.names, fields)
        }
    }
}

/// The visitor of a struct or a variant, and the seed of a newtype.
struct Fields<'a, 'r>(Context<'a, 'r>, Unfinished);

impl Fields<'_, '_> {
    fn finish<E: serde::de::Error>(self) -> Result<Filled, E> {
        self.0.converter.finish(self.1, self.0.depth).map_err(E::custom)
    }
}

/// The seed of one field.
struct OneField<'b, 'a, 'r>(&'b mut Fields<'a, 'r>, usize);

impl<'de> DeserializeSeed<'de> for OneField<'_, '_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        let Self(Fields(cx, unfinished), index) = self;
        unfinished.field(index, |slot| cx.fill(slot).deserialize(input))?;
        if !cx.converter.check_ranges {
            return Ok(());
        }
        cx.converter.check_range(unfinished, index).map_err(D::Error::custom)
    }
}

impl<'de> DeserializeSeed<'de> for Fields<'_, '_> {
    type Value = Filled;

    fn deserialize<D: Deserializer<'de>>(mut self, input: D) -> Result<Filled, D::Error> {
        OneField(&mut self, 0).deserialize(input)?;
        self.finish()
    }
}

impl<'de> Visitor<'de> for Fields<'_, '_> {
    type Value = Filled;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.1.ty().name())
    }

    fn visit_unit<E: serde::de::Error>(self) -> Result<Filled, E> {
        match self.1.record.fields() {
            [] => self.finish(),
            _ => Err(E::invalid_type(Unexpected::Unit, &self)),
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut input: A) -> Result<Filled, A::Error> {
        // Named fields may be reordered, so text must name them.
        if self.0.is_text && !self.1.record.is_positional() {
            return Err(A::Error::invalid_type(Unexpected::Seq, &self));
        }
        for index in 0..self.1.record.fields().len() {
            if input.next_element_seed(OneField(&mut self, index))?.is_none() {
                break;
            }
        }
        self.finish()
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut input: A) -> Result<Filled, A::Error> {
        loop {
            let mut kept_name = None;
            let find = |name: &str| {
                if let Some(next) = self.1.next_if_named(name) {
                    return Ok(Destination::Field(next));
                }
                let destination = self.0.converter.destination(&self.1, name)?;
                kept_name = matches!(destination, Destination::Keep).then(|| name.into());
                Ok(destination)
            };
            match (input.next_key_seed(Named(find))?, kept_name) {
                (None, _) => return self.finish(),
                (Some(Destination::Field(index)), _) => {
                    input.next_value_seed(OneField(&mut self, index))?
                }
                (_, Some(name)) => self.1.unknown.push((name, input.next_value()?)),
                (_, None) => drop(input.next_value::<IgnoredAny>()?),
            }
        }
    }
}

/// `[key, value]`, for a map whose keys are not text.
struct Pair<'b, 'a, 'r>(&'b mut Context<'a, 'r>, &'b mut [Buffer; 2]);

impl<'de> DeserializeSeed<'de> for Pair<'_, '_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        input.deserialize_tuple(2, self)
    }
}

impl<'de> Visitor<'de> for Pair<'_, '_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a pair of key and value")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut input: A) -> Result<(), A::Error> {
        for index in 0..2 {
            if !more(self.1[index].push(|slot| or_end(input.next_element_seed(self.0.fill(slot)))))?
            {
                return Err(A::Error::invalid_length(index, &self));
            }
        }
        Ok(())
    }
}

/// Looks a name up while the format still points at it.
struct Named<F>(F);

impl<'de, T, F: FnOnce(&str) -> Result<T, Error>> DeserializeSeed<'de> for Named<F> {
    type Value = T;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<T, D::Error> {
        if input.is_human_readable() {
            input.deserialize_identifier(self)
        } else {
            input.deserialize_str(self)
        }
    }
}

impl<T, F: FnOnce(&str) -> Result<T, Error>> Visitor<'_> for Named<F> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a name")
    }

    fn visit_str<E: serde::de::Error>(self, name: &str) -> Result<T, E> {
        self.0(name).map_err(E::custom)
    }
}

struct VariantIndex(&'static EnumShape);

impl<'de> DeserializeSeed<'de> for VariantIndex {
    type Value = usize;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<usize, D::Error> {
        input.deserialize_identifier(self)
    }
}

impl Visitor<'_> for VariantIndex {
    type Value = usize;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a variant")
    }

    fn visit_u64<E: serde::de::Error>(self, index: u64) -> Result<usize, E> {
        let known = usize::try_from(index).ok().filter(|&index| index < self.0.variants().len());
        known.ok_or_else(|| E::invalid_value(Unexpected::Unsigned(index), &self))
    }

    fn visit_str<E: serde::de::Error>(self, name: &str) -> Result<usize, E> {
        self.0.position(name).map_err(E::custom)
    }
}
