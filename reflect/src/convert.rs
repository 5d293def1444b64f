//! From a dynamic [`Value`] to a typed one.

use crate::build::{Buffer, Filled, Slot, Unfinished, boxed};
use crate::error::deeper;
use crate::serde::SOME_NULL;
use crate::{
    ChangeKind, Error, ErrorKind, MapShape, ObjectShape, Reflect, ReflectExt, Registry, Report,
    Shape, Type, Value,
};

/// Makes typed values out of dynamic ones, or out of any serde format, and keeps a [`Report`].
///
/// Values are made from stored fields: no setter runs, and `after_load` hooks do.
#[derive(Default)]
pub struct Converter<'a> {
    /// Where the types of boxed trait objects are looked up; by default [`Registry::global`].
    pub registry: Option<&'a Registry>,
    /// Drops fields that a struct lacks. By default they are errors, as a misspelling would be.
    pub drop_unknown_fields: bool,
    /// Refuses numbers that a float cannot hold exactly. By default they are rounded.
    pub exact: bool,
    /// Refuses numbers outside their field's range.
    pub check_ranges: bool,
    /// How many more bytes [`Converter::convert`] may allocate for items and boxes. When one would
    /// pass this, it fails and leaves `Some(0)`.
    #[doc(hidden)]
    pub memory_left: Option<usize>,
    /// What has been defaulted, dropped or kept so far.
    pub report: Report,
}

/// What becomes of a field that the data has.
pub(crate) enum Destination {
    Field(usize),
    Keep,
    Drop,
}

impl Converter<'_> {
    /// Makes a value of `ty`.
    pub fn convert(&mut self, ty: &'static Type, value: &Value) -> Result<Box<dyn Reflect>, Error> {
        boxed(ty, |slot| self.fill(slot, value, 0))
    }

    /// Makes a `T`.
    pub fn convert_to<T: Reflect>(&mut self, value: &Value) -> Result<T, Error> {
        Ok(*self.convert(T::type_info(), value)?.downcast().expect("the type asked for"))
    }

    /// Makes a value of `ty` in place. On failure nothing is left there.
    ///
    /// # Safety
    ///
    /// `at` has room for a value of `ty`.
    #[doc(hidden)]
    pub unsafe fn convert_at(
        &mut self,
        ty: &'static Type,
        value: &Value,
        at: *mut u8,
    ) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        self.fill(unsafe { Slot::new(ty, at) }, value, 0).map(Filled::keep)
    }

    /// The type that a boxed trait object names, or `None` if it is unknown and the box can keep it.
    #[doc(hidden)]
    pub fn object_type(
        &mut self,
        shape: &ObjectShape,
        name: &str,
    ) -> Result<Option<&'static Type>, Error> {
        let registry = self.registry.unwrap_or_else(|| Registry::global());
        if shape.keeps_unknown() && !registry.knows(name) {
            self.report.add(ChangeKind::Kept, name, 1);
            return Ok(None);
        }
        registry.get(name).map(Some)
    }

    pub(crate) fn fill(
        &mut self,
        slot: Slot,
        value: &Value,
        depth: usize,
    ) -> Result<Filled, Error> {
        let ty = slot.ty;
        let mismatch = |value: &Value| Error::mismatch(ty, value.describe());
        match ty.shape() {
            Shape::Scalar(_) => slot.scalar(bare(value), self.exact),
            Shape::Dynamic => Ok(slot.put(value.clone())),
            Shape::Struct(_) => self.record(slot.record(None), value, deeper(depth)?),
            Shape::Pointer(pointer) => self.wrap(slot, pointer.inner(), value, depth),
            Shape::Adapter(adapter) => self.wrap(slot, adapter.stored(), value, depth),
            Shape::Option(option) => match (value.without_newtypes(), tagged(value)) {
                (Value::Option(None), _) => Ok(slot.none()),
                (Value::Option(Some(inner)), _) => self.wrap(slot, option.inner(), inner, depth),
                (Value::Map(_), Some((SOME_NULL, inner))) => {
                    self.wrap(slot, option.inner(), inner, depth)
                }
                _ => self.wrap(slot, option.inner(), value, depth),
            },
            Shape::Enum(shape) => {
                let (name, fields) = match bare(value) {
                    Value::Variant(name, fields) => (&**name, &**fields),
                    Value::String(name) => (&**name, const { &Value::UNIT }),
                    other => tagged(other).ok_or_else(|| mismatch(other))?,
                };
                let variant = slot.record(Some(shape.position(name)?));
                self.record(variant, fields, deeper(depth)?)
            }
            Shape::List(list) => match bare(value) {
                Value::List(items) | Value::Set(items) => {
                    slot.list(self.items(list.item(), items, deeper(depth)?)?)
                }
                other => Err(mismatch(other)),
            },
            Shape::Map(map) => self.map(slot, map, bare(value), deeper(depth)?),
            Shape::Object(object) => {
                let (name, inner) = match bare(value) {
                    Value::Object(name, inner) => (&**name, &**inner),
                    other => tagged(other).ok_or_else(|| mismatch(other))?,
                };
                match self.object_type(object, name)? {
                    Some(ty) => self.wrap(slot, ty, inner, depth),
                    None => slot.wrap(Box::new(Value::Object(name.into(), inner.clone().into()))),
                }
            }
        }
    }

    fn wrap(
        &mut self,
        slot: Slot,
        inner: &'static Type,
        value: &Value,
        depth: usize,
    ) -> Result<Filled, Error> {
        self.charge(inner, 1)?;
        slot.wrap(boxed(inner, |slot| self.fill(slot, value, deeper(depth)?))?)
    }

    fn charge(&mut self, ty: &Type, count: usize) -> Result<(), Error> {
        let Some(left) = &mut self.memory_left else { return Ok(()) };
        let after = left.checked_sub(ty.layout().size().saturating_mul(count));
        *left = after.unwrap_or(0);
        after.map(drop).ok_or_else(|| Error::refused("this needs more memory than is allowed"))
    }

    fn buffer(&mut self, ty: &'static Type, len: usize) -> Result<Buffer, Error> {
        self.charge(ty, len).map(|()| Buffer::with_capacity(ty, len))
    }

    fn items(
        &mut self,
        ty: &'static Type,
        values: &[Value],
        depth: usize,
    ) -> Result<Buffer, Error> {
        let mut items = self.buffer(ty, values.len())?;
        for (index, value) in values.iter().enumerate() {
            items
                .push(|slot| self.fill(slot, value, depth))
                .map_err(|error| error.inside(index))?;
        }
        Ok(items)
    }

    fn map(
        &mut self,
        slot: Slot,
        map: &MapShape,
        value: &Value,
        depth: usize,
    ) -> Result<Filled, Error> {
        let len = if map.is_set() { 0 } else { value.children().count() };
        let (mut keys, mut values) = (self.buffer(map.key(), len)?, self.buffer(map.value(), len)?);
        let mut entry = |key: &Value, value: &Value| {
            keys.push(|slot| self.key(slot, key, depth))
                .and_then(|()| values.push(|slot| self.fill(slot, value, depth)))
                .map_err(|error| error.inside(key.clone()))
        };
        match (value, map.is_set()) {
            (Value::List(items) | Value::Set(items), true) => {
                keys = self.items(map.key(), items, depth)?
            }
            (Value::Map(entries), false) => entries.iter().try_for_each(|(k, v)| entry(k, v))?,
            (Value::List(pairs), false) => pairs.iter().try_for_each(|pair| match pair {
                Value::List(pair) if pair.len() == 2 => entry(&pair[0], &pair[1]),
                other => Err(Error::mismatch("a pair of key and value", other.describe())),
            })?,
            _ => return Err(Error::mismatch(slot.ty, value.describe())),
        }
        slot.map(keys, values)
    }

    /// JSON's keys are all text, so here text may stand for a number or a flag.
    pub(crate) fn key(&mut self, slot: Slot, key: &Value, depth: usize) -> Result<Filled, Error> {
        let parsed = match (slot.ty.core().shape(), key) {
            (Shape::Scalar(scalar), Value::String(text)) if scalar.is_integer() => {
                text.parse().map(Value::Int).or_else(|_| text.parse().map(Value::HugeInt)).ok()
            }
            (Shape::Scalar(crate::Scalar::Bool), Value::String(text)) => {
                text.parse().map(Value::Bool).ok()
            }
            _ => None,
        };
        self.fill(slot, parsed.as_ref().unwrap_or(key), depth)
    }

    fn record(
        &mut self,
        mut unfinished: Unfinished,
        value: &Value,
        depth: usize,
    ) -> Result<Filled, Error> {
        let record = unfinished.record;
        let is_fields = value.as_tuple().is_some() || value.is_unit();
        if record.is_newtype() && !is_fields {
            self.field(&mut unfinished, 0, value, depth)?;
            return self.finish(unfinished, depth);
        }
        let value =
            if is_fields && !record.takes_inside_of_newtype() { value } else { bare(value) };
        let value = match value {
            Value::Object(name, inner) if unfinished.ty().answers_to(name) => inner,
            other => other,
        };
        match (value, value.named_fields()) {
            (_, Some(fields)) => {
                for (name, value) in fields {
                    match self.destination(&unfinished, name)? {
                        Destination::Field(index) => {
                            self.field(&mut unfinished, index, value, depth)?
                        }
                        Destination::Keep => unfinished.unknown.push((name.into(), value.clone())),
                        Destination::Drop => {}
                    }
                }
            }
            (Value::List(items), _) if record.is_positional() => {
                let expected = record.fields().len();
                if items.len() > expected {
                    return Err(Error::mismatch(format_args!("{expected} items"), items.len()));
                }
                for (index, item) in items.iter().enumerate() {
                    self.field(&mut unfinished, index, item, depth)?;
                }
            }
            (Value::Option(None), _) if record.fields().is_empty() => {}
            // In text, a tuple that has since lost its fields is a list or a bare value.
            _ if record.fields().is_empty()
                && self.drop_unknown_fields
                && unfinished.is_variant() =>
            {
                self.report.add(ChangeKind::Dropped, &unfinished.label("0"), 1);
            }
            _ => return Err(Error::mismatch(unfinished.ty(), value.describe())),
        }
        self.finish(unfinished, depth)
    }

    fn field(
        &mut self,
        unfinished: &mut Unfinished,
        index: usize,
        value: &Value,
        depth: usize,
    ) -> Result<(), Error> {
        let field = &unfinished.record.fields()[index];
        let filled = unfinished.field(index, |slot| self.fill(slot, value, depth));
        filled
            .and_then(|()| self.check_range(unfinished, index))
            .map_err(|it| it.inside(field.name()))
    }

    pub(crate) fn check_range(&self, unfinished: &Unfinished, index: usize) -> Result<(), Error> {
        match unfinished.record.fields()[index].range() {
            Some(range) if self.check_ranges => range.check(&unfinished.given(index).to_value()?),
            _ => Ok(()),
        }
    }

    pub(crate) fn destination(
        &mut self,
        unfinished: &Unfinished,
        name: &str,
    ) -> Result<Destination, Error> {
        let record = unfinished.record;
        let (destination, change) =
            match unfinished.next_if_named(name).or_else(|| record.position(name)) {
                Some(index) => {
                    return unfinished.check_vacant(index).map(|()| Destination::Field(index));
                }
                None if record.unknown_fields_offset().is_some() => {
                    (Destination::Keep, ChangeKind::Kept)
                }
                None if self.drop_unknown_fields && record.may_drop(name) => {
                    (Destination::Drop, ChangeKind::Dropped)
                }
                None => return Err(record.no_such_field(name)),
            };
        self.report.add(change, &unfinished.label(name), 1);
        Ok(destination)
    }

    pub(crate) fn finish(&mut self, unfinished: Unfinished, depth: usize) -> Result<Filled, Error> {
        if unfinished.is_whole() {
            return unfinished.finish(depth);
        }
        for field in unfinished.missing() {
            if unfinished.record.is_vector() {
                return Err(ErrorKind::MissingComponent(field.name().clone()).into());
            }
            self.report.add(ChangeKind::Defaulted, &unfinished.label(field.name()), 1);
        }
        unfinished.finish(depth)
    }
}

/// The value inside newtypes and `Some`s, which a type may have shed.
fn bare(value: &Value) -> &Value {
    let mut value = value.without_newtypes();
    while let Value::Option(Some(inner)) = value {
        value = inner.without_newtypes();
    }
    value
}

/// JSON writes a variant or an object as `{ name: content }`.
pub(crate) fn tagged(value: &Value) -> Option<(&str, &Value)> {
    match value {
        Value::Map(entries) if entries.len() == 1 => Some((entries[0].0.as_str()?, &entries[0].1)),
        _ => None,
    }
}

impl Type {
    /// The type inside newtypes, pointers and adapters, none of which show in text.
    pub(crate) fn core(&'static self) -> &'static Type {
        let inner = |ty: &&'static Type| match ty.shape() {
            Shape::Struct(record) if record.is_newtype() => Some(record.fields()[0].ty()),
            Shape::Pointer(pointer) => Some(pointer.inner()),
            Shape::Adapter(adapter) => Some(adapter.stored()),
            _ => None,
        };
        std::iter::successors(Some(self), inner).take(crate::MAX_DEPTH).last().unwrap_or(self)
    }
}
