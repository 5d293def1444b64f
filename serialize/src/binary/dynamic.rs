//! Values without Rust types: those that the schema describes, and those that carry their own tags.

use jogak_reflect::{Name, Scalar, Value};

use super::encode::Encoder;
use super::input::Input;
use super::schema::{Definition, Id, Schema, scalar_id, scalar_of};
use super::{deeper, put_text, put_varint};
use crate::Error;

/// The first byte of a tagged value, unless that is a scalar's number.
mod tag {
    pub(super) const NONE: u8 = 32;
    pub(super) const SOME: u8 = 33;
    pub(super) const LIST: u8 = 34;
    pub(super) const SET: u8 = 35;
    pub(super) const MAP: u8 = 36;
    pub(super) const STRUCT: u8 = 37;
    pub(super) const VARIANT: u8 = 38;
    pub(super) const OBJECT: u8 = 39;
}

impl Input<'_> {
    pub(super) fn value(&mut self, schema: &Schema, id: Id, depth: usize) -> Result<Value, Error> {
        Walk::<true>(self, schema).typed(id, depth)
    }

    /// Checks a value as [`Input::value`] does, and builds nothing.
    #[inline]
    pub(super) fn skip(&mut self, schema: &Schema, id: Id, depth: usize) -> Result<(), Error> {
        Walk::<false>(self, schema).typed(id, depth).map(drop)
    }
}

/// Without `KEEP`, what it returns is hollow and has allocated nothing.
struct Walk<'w, 'a, const KEEP: bool>(&'w mut Input<'a>, &'w Schema);

impl<const KEEP: bool> Walk<'_, '_, KEEP> {
    #[inline(always)]
    fn typed(&mut self, id: Id, depth: usize) -> Result<Value, Error> {
        // Most values are these, and they need no call.
        match self.1.definition(id) {
            Definition::Scalar(Scalar::F32) => Ok(f32::from_le_bytes(self.0.array()?).into()),
            Definition::Scalar(Scalar::U8) => Ok(u8::from_le_bytes(self.0.array()?).into()),
            _ => self.any_typed(id, depth),
        }
    }

    fn any_typed(&mut self, id: Id, depth: usize) -> Result<Value, Error> {
        let schema = self.1;
        if !KEEP && schema.size(id).is_plain {
            return self.0.take(schema.size(id).least).map(|_| Value::UNIT);
        }
        let depth = match schema.definition(id) {
            Definition::Scalar(scalar) => return self.scalar(*scalar),
            Definition::Dynamic => return self.tagged(depth),
            _ => deeper(depth, 1)?,
        };
        match *schema.definition(id) {
            Definition::Option(inner) => match self.0.flag()? {
                true => self
                    .typed(inner, depth)
                    .and_then(|it| self.wrap(it, |it| Value::Option(Some(it)))),
                false => Ok(Value::Option(None)),
            },
            Definition::List(item) => self.list(item, None, depth).map(Value::List),
            Definition::Set(item) => {
                self.list(item, None, depth).map(|items| Value::Set(sorted(items)))
            }
            Definition::Array(_, 0) => self.0.take(1).map(|_| Value::List(Vec::new())),
            Definition::Array(item, len) => self.list(item, Some(len), depth).map(Value::List),
            Definition::Map(key, value) => {
                let count = self.0.count(2)?;
                let entry =
                    |walk: &mut Self, _| Ok((walk.typed(key, depth)?, walk.typed(value, depth)?));
                self.repeat(count, entry).map(|entries| Value::Map(sorted(entries)))
            }
            Definition::Struct { ref fields, open: false, .. } if fields.is_empty() => {
                self.0.take(1).map(|_| Value::UNIT)
            }
            Definition::Struct { ref fields, open, .. } => {
                if !open {
                    return self.fields(fields, depth).map(Value::Struct);
                }
                let kept = self.tagged_fields(depth)?;
                let mut all = self.fields(fields, depth)?;
                all.extend(kept);
                Ok(Value::Struct(all))
            }
            Definition::Enum(ref variants) => {
                let (name, fields) = variants.get(self.0.varint()?).ok_or_else(no_such_variant)?;
                let fields = Value::Struct(self.fields(fields, deeper(depth, 1)?)?);
                self.wrap(fields, |fields| Value::Variant(name.clone(), fields))
            }
            Definition::Object => {
                let (name, id) = schema.classes.get(self.0.varint()?).ok_or_else(no_such_class)?;
                let inner = self.typed(*id, depth)?;
                self.wrap(inner, |inner| Value::Object(name.clone(), inner))
            }
            Definition::Scalar(_) | Definition::Dynamic => unreachable!("they are handled above"),
        }
    }

    fn scalar(&mut self, scalar: Scalar) -> Result<Value, Error> {
        match scalar {
            Scalar::String if !KEEP => self.0.text().map(|_| Value::UNIT),
            Scalar::AssetPath if !KEEP => self.0.path().map(|_| Value::UNIT),
            _ => self.0.scalar(scalar),
        }
    }

    fn list(&mut self, item: Id, len: Option<usize>, depth: usize) -> Result<Vec<Value>, Error> {
        let size = self.1.size(item);
        let len = len.map_or_else(|| self.0.varint(), Ok)?;
        self.0.expect(len, size.least)?;
        if !KEEP && size.is_plain {
            return self.0.take(len * size.least).map(|_| Vec::new());
        }
        self.repeat(len, |walk, index| {
            walk.typed(item, depth).map_err(|error| error.at_index(index))
        })
    }

    fn fields(&mut self, fields: &[(Name, Id)], depth: usize) -> Result<Vec<(Name, Value)>, Error> {
        let mut all = self.reserve(fields.len())?;
        for (name, id) in fields {
            let value =
                self.typed(*id, depth).map_err(|error| error.inside(format_args!(".{name}")))?;
            if KEEP {
                all.push((name.clone(), value));
            }
        }
        Ok(all)
    }

    fn tagged(&mut self, depth: usize) -> Result<Value, Error> {
        let [tag] = self.0.array()?;
        if let Some(scalar) = scalar_of(tag.into()) {
            return self.scalar(scalar);
        }
        let depth = deeper(depth, 1)?;
        match tag {
            tag::NONE => Ok(Value::Option(None)),
            tag::SOME => {
                self.tagged(depth).and_then(|it| self.wrap(it, |it| Value::Option(Some(it))))
            }
            tag::LIST | tag::SET => {
                let count = self.0.count(1)?;
                let items = self.repeat(count, |walk, _| walk.tagged(depth));
                items.map(if tag == tag::LIST { Value::List } else { Value::Set })
            }
            tag::MAP => {
                let count = self.0.count(2)?;
                self.repeat(count, |walk, _| Ok((walk.tagged(depth)?, walk.tagged(depth)?)))
                    .map(Value::Map)
            }
            tag::STRUCT => self.tagged_fields(depth).map(Value::Struct),
            tag::VARIANT | tag::OBJECT => {
                let (name, inner) = (self.name()?, self.tagged(depth)?);
                let make = if tag == tag::VARIANT { Value::Variant } else { Value::Object };
                self.wrap(inner, |inner| make(name, inner))
            }
            _ => Err(Error::malformed("a value has an unknown tag")),
        }
    }

    fn tagged_fields(&mut self, depth: usize) -> Result<Vec<(Name, Value)>, Error> {
        let count = self.0.count(2)?;
        self.repeat(count, |walk, _| Ok((walk.name()?, walk.tagged(depth)?)))
    }

    fn name(&mut self) -> Result<Name, Error> {
        let name = self.0.text()?;
        if KEEP {
            self.0.charge(1, name.len() + size_of::<Name>()).map(|()| name.into())
        } else {
            Ok(Name::default())
        }
    }

    fn reserve<T>(&mut self, count: usize) -> Result<Vec<T>, Error> {
        let count = if KEEP { count } else { 0 };
        self.0.charge(count, size_of::<T>()).map(|()| Vec::with_capacity(count))
    }

    fn repeat<T>(
        &mut self,
        count: usize,
        read: impl Fn(&mut Self, usize) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        let mut all = self.reserve(count)?;
        for index in 0..count {
            let item = read(self, index)?;
            if KEEP {
                all.push(item);
            }
        }
        Ok(all)
    }

    fn wrap(
        &mut self,
        inner: Value,
        make: impl FnOnce(Box<Value>) -> Value,
    ) -> Result<Value, Error> {
        if KEEP {
            self.0.charge(1, size_of::<Value>()).map(|()| make(inner.into()))
        } else {
            Ok(inner)
        }
    }
}

/// A hash map is saved in its own order, which means nothing.
fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort();
    items
}

#[cold]
pub(super) fn no_such_variant() -> Error {
    Error::malformed("a variant is not in its enum")
}

#[cold]
pub(super) fn no_such_class() -> Error {
    Error::malformed("an object's type is not in the schema")
}

impl Encoder {
    pub(super) fn tagged(&mut self, value: &Value, depth: usize) -> Result<(), Error> {
        let mut scalar = |scalar, bytes: &[u8]| {
            self.out.push(scalar_id(scalar) as u8);
            self.out.extend_from_slice(bytes);
        };
        match value {
            Value::Bool(flag) => scalar(Scalar::Bool, &[u8::from(*flag)]),
            // The low bytes of a number are the number, in any width that holds it.
            &Value::Int(number) => match number {
                0..=0xff => scalar(Scalar::U8, &number.to_le_bytes()[..1]),
                _ if i32::try_from(number).is_ok() => {
                    scalar(Scalar::I32, &number.to_le_bytes()[..4])
                }
                _ if i64::try_from(number).is_ok() => {
                    scalar(Scalar::I64, &number.to_le_bytes()[..8])
                }
                _ => scalar(Scalar::I128, &number.to_le_bytes()),
            },
            Value::HugeInt(number) => scalar(Scalar::U128, &number.to_le_bytes()),
            Value::F32(number) => scalar(Scalar::F32, &number.to_le_bytes()),
            Value::F64(number) => scalar(Scalar::F64, &number.to_le_bytes()),
            Value::Guid(guid) => scalar(Scalar::Guid, &guid.0),
            Value::String(text) => {
                scalar(Scalar::String, &[]);
                put_text(&mut self.out, text);
            }
            Value::AssetPath(path) => {
                scalar(Scalar::AssetPath, &[]);
                self.path(path);
            }
            Value::ObjectId(id) => {
                scalar(Scalar::ObjectId, &[]);
                self.object_id(*id);
            }
            container => return self.tagged_container(container, deeper(depth, 1)?),
        }
        Ok(())
    }

    fn tagged_container(&mut self, value: &Value, depth: usize) -> Result<(), Error> {
        self.out.push(match value {
            Value::Option(None) => tag::NONE,
            Value::Option(Some(_)) => tag::SOME,
            Value::List(_) => tag::LIST,
            Value::Set(_) => tag::SET,
            Value::Map(_) => tag::MAP,
            Value::Struct(_) => tag::STRUCT,
            Value::Variant(..) => tag::VARIANT,
            _ => tag::OBJECT,
        });
        match value {
            Value::Struct(fields) => return self.tagged_fields(fields, depth),
            Value::Map(entries) => {
                put_varint(&mut self.out, entries.len());
                return entries
                    .iter()
                    .flat_map(|(k, v)| [k, v])
                    .try_for_each(|it| self.tagged(it, depth));
            }
            Value::List(items) | Value::Set(items) => put_varint(&mut self.out, items.len()),
            Value::Variant(name, _) | Value::Object(name, _) => put_text(&mut self.out, name),
            _ => {}
        }
        value.children().try_for_each(|child| self.tagged(child, depth))
    }

    pub(super) fn tagged_fields(
        &mut self,
        fields: &[(Name, Value)],
        depth: usize,
    ) -> Result<(), Error> {
        put_varint(&mut self.out, fields.len());
        fields.iter().try_for_each(|(name, value)| {
            put_text(&mut self.out, name);
            self.tagged(value, depth)
        })
    }
}
