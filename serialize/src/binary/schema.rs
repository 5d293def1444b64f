//! The table of types at the start of a file.

use std::any::TypeId;
use std::collections::VecDeque;

use hashbrown::{HashMap, HashSet};
use jogak_reflect::raw::name_hash;
use jogak_reflect::{Name, Record, Scalar, Shape, Type};

use super::input::Input;
use super::{deeper, put_text, put_varint};
use crate::{Error, Limits};

/// The number of a type within one file.
pub(super) type Id = usize;

/// The scalars in the order of their numbers, each with its width if all bit patterns are valid.
const SCALARS: [(Scalar, Option<usize>); 18] = [
    (Scalar::Bool, None),
    (Scalar::U8, Some(1)),
    (Scalar::U16, Some(2)),
    (Scalar::U32, Some(4)),
    (Scalar::U64, Some(8)),
    (Scalar::U128, Some(16)),
    (Scalar::I8, Some(1)),
    (Scalar::I16, Some(2)),
    (Scalar::I32, Some(4)),
    (Scalar::I64, Some(8)),
    (Scalar::I128, Some(16)),
    (Scalar::F32, Some(4)),
    (Scalar::F64, Some(8)),
    (Scalar::Char, None),
    (Scalar::String, None),
    (Scalar::Guid, Some(16)),
    (Scalar::AssetPath, None),
    (Scalar::ObjectId, None),
];
const DYNAMIC: Id = 18;
const OBJECT: Id = 19;
const FIRST_DEFINED: Id = 32;

/// The first byte of a definition.
mod tag {
    pub(super) const OPTION: u8 = 0;
    pub(super) const LIST: u8 = 1;
    pub(super) const SET: u8 = 2;
    pub(super) const MAP: u8 = 3;
    pub(super) const ARRAY: u8 = 4;
    pub(super) const STRUCT: u8 = 5;
    pub(super) const OPEN_STRUCT: u8 = 6;
    pub(super) const ENUM: u8 = 7;
}

pub(super) fn scalar_id(scalar: Scalar) -> Id {
    SCALARS.iter().position(|&(it, _)| it == scalar).expect("every scalar is listed")
}

pub(super) fn scalar_of(id: Id) -> Option<Scalar> {
    SCALARS.get(id).map(|&(scalar, _)| scalar)
}

pub(super) fn plain_width(scalar: Scalar) -> Option<usize> {
    SCALARS[scalar_id(scalar)].1
}

pub(super) type Fields = Vec<(Name, Id)>;

pub(super) enum Definition {
    Scalar(Scalar),
    Dynamic,
    Object,
    Option(Id),
    List(Id),
    Set(Id),
    Map(Id, Id),
    Array(Id, usize),
    /// An open struct starts with the fields that its writer kept without knowing them.
    Struct {
        name: Name,
        fields: Fields,
        open: bool,
    },
    Enum(Vec<(Name, Fields)>),
}

/// The room that a value takes in the data.
#[derive(Clone, Copy)]
pub(super) struct Size {
    /// At least 1, so that no count can exceed the bytes that are left.
    pub(super) least: usize,
    /// Whether it always takes just that, and any bytes are valid.
    pub(super) is_plain: bool,
    /// How deep its structs and arrays nest.
    height: usize,
}

pub(super) struct Schema {
    pub(super) bytes: Box<[u8]>,
    types: Vec<(Definition, Size)>,
    pub(super) root: Id,
    /// The types of boxed objects, under their qualified names.
    pub(super) classes: Vec<(Name, Id)>,
}

impl Schema {
    #[inline]
    pub(super) fn definition(&self, id: Id) -> &Definition {
        &self.types[id].0
    }

    #[inline]
    pub(super) fn size(&self, id: Id) -> Size {
        self.types[id].1
    }

    pub(super) fn parse(bytes: &[u8], limits: &Limits) -> Result<Self, Error> {
        let mut input = Input::new(bytes, limits);
        // No byte of a schema turns into more than this.
        input.charge(bytes.len(), 64)?;
        let end = FIRST_DEFINED + input.count(2)?;
        let mut parser = Parser { input, end };
        let mut schema =
            Self { bytes: bytes.into(), types: Vec::new(), root: 0, classes: Vec::new() };
        for id in 0..end {
            let definition = match id {
                OBJECT => Definition::Object,
                // The unused numbers are refused wherever they are named.
                ..FIRST_DEFINED => scalar_of(id).map_or(Definition::Dynamic, Definition::Scalar),
                _ => parser.definition()?,
            };
            let size = schema.measure(&definition)?;
            schema.types.push((definition, size));
        }
        schema.root = parser.id()?;
        for _ in 0..parser.input.count(2)? {
            schema.classes.push((parser.input.text()?.into(), parser.id()?));
        }
        parser.input.finish().map(|()| schema)
    }

    /// Structs and arrays hold only earlier types, so none holds itself.
    fn measure(&self, definition: &Definition) -> Result<Size, Error> {
        let earlier = |id: Id| {
            let later = || Error::malformed("a struct or array holds a type defined after it");
            self.types.get(id).map(|(_, size)| *size).ok_or_else(later)
        };
        let mut size = Size { least: 0, is_plain: true, height: 0 };
        let mut hold = |part: Size, count: usize| {
            size.least = size.least.saturating_add(part.least.saturating_mul(count));
            size.is_plain &= part.is_plain;
            deeper(part.height, 1).map(|height| size.height = size.height.max(height))
        };
        match definition {
            Definition::Array(item, len) => hold(earlier(*item)?, *len)?,
            Definition::Struct { fields, open, .. } => {
                fields.iter().try_for_each(|(_, id)| hold(earlier(*id)?, 1))?;
                size.is_plain &= !open;
            }
            &Definition::Scalar(scalar) if let Some(width) = plain_width(scalar) => {
                size.least = width
            }
            _ => size.is_plain = false,
        }
        Ok(Size { least: size.least.max(1), ..size })
    }
}

struct Parser<'a> {
    input: Input<'a>,
    end: Id,
}

impl Parser<'_> {
    fn id(&mut self) -> Result<Id, Error> {
        match self.input.varint()? {
            id if id <= OBJECT || (FIRST_DEFINED..self.end).contains(&id) => Ok(id),
            _ => Err(Error::malformed("a type is not defined")),
        }
    }

    /// A list of distinct names, each with its hash and then something more.
    fn named<T>(
        &mut self,
        more: fn(&mut Self) -> Result<T, Error>,
    ) -> Result<Vec<(Name, T)>, Error> {
        let mut seen = HashSet::new();
        let count = self.input.count(6)?;
        let entry = |_| {
            let name = self.input.text()?;
            if self.input.array()? != name_hash(name).to_le_bytes() {
                return Err(Error::malformed("a name and its hash differ"));
            }
            if !seen.insert(name) {
                return Err(Error::malformed("a name is used twice in one type"));
            }
            Ok((name.into(), more(self)?))
        };
        (0..count).map(entry).collect()
    }

    fn definition(&mut self) -> Result<Definition, Error> {
        Ok(match self.input.array()? {
            [tag::OPTION] => Definition::Option(self.id()?),
            [tag::LIST] => Definition::List(self.id()?),
            [tag::SET] => Definition::Set(self.id()?),
            [tag::MAP] => Definition::Map(self.id()?, self.id()?),
            [tag::ARRAY] => Definition::Array(self.id()?, self.input.varint()?),
            [tag @ (tag::STRUCT | tag::OPEN_STRUCT)] => Definition::Struct {
                name: self.input.text()?.into(),
                fields: self.named(Self::id)?,
                open: tag == tag::OPEN_STRUCT,
            },
            [tag::ENUM] => {
                let _name = self.input.text()?;
                Definition::Enum(self.named(|parser| parser.named(Self::id))?)
            }
            _ => return Err(Error::malformed("a type is of an unknown kind")),
        })
    }
}

/// The schema of a root type and of the objects found in its value.
pub(super) fn write(
    root: &'static Type,
    classes: &[(Name, &'static Type)],
) -> Result<Vec<u8>, Error> {
    let mut writer = Writer::default();
    let mut tail = Vec::new();
    put_varint(&mut tail, writer.id(root, 0)?);
    put_varint(&mut tail, classes.len());
    for (name, ty) in classes {
        put_text(&mut tail, name);
        put_varint(&mut tail, writer.id(ty, 0)?);
    }
    while let Some((index, ty)) = writer.postponed.pop_front() {
        writer.definitions[index] = writer.definition(ty, 0)?;
    }
    let mut bytes = Vec::new();
    put_varint(&mut bytes, writer.definitions.len());
    bytes.extend(writer.definitions.into_iter().chain([tail]).flatten());
    Ok(bytes)
}

#[derive(Default)]
struct Writer {
    ids: HashMap<TypeId, Id>,
    definitions: Vec<Vec<u8>>,
    /// Types that have a number, and whose definitions may refer to any other.
    postponed: VecDeque<(usize, &'static Type)>,
}

impl Writer {
    fn id(&mut self, ty: &'static Type, depth: usize) -> Result<Id, Error> {
        if let Some(&id) = self.ids.get(&ty.id()) {
            return Ok(id);
        }
        let definition = match ty.shape() {
            Shape::Scalar(scalar) => return Ok(scalar_id(*scalar)),
            Shape::Dynamic => return Ok(DYNAMIC),
            Shape::Object(_) => return Ok(OBJECT),
            Shape::Pointer(pointer) => return self.id(pointer.inner(), deeper(depth, 1)?),
            Shape::Adapter(adapter) => return self.id(adapter.stored(), deeper(depth, 1)?),
            Shape::Struct(_) => self.definition(ty, deeper(depth, 1)?)?,
            Shape::List(list) if list.fixed_len().is_some() => {
                self.definition(ty, deeper(depth, 1)?)?
            }
            _ => {
                self.postponed.push_back((self.definitions.len(), ty));
                Vec::new()
            }
        };
        let id = FIRST_DEFINED + self.definitions.len();
        self.definitions.push(definition);
        self.ids.insert(ty.id(), id);
        Ok(id)
    }

    fn definition(&mut self, ty: &'static Type, depth: usize) -> Result<Vec<u8>, Error> {
        let mut out = Vec::new();
        let mut holder = |tag: u8, parts: &[&'static Type]| {
            out.push(tag);
            parts
                .iter()
                .try_for_each(|part| self.id(part, depth).map(|id| put_varint(&mut out, id)))
        };
        match ty.shape() {
            Shape::Option(option) => holder(tag::OPTION, &[option.inner()])?,
            Shape::Map(map) if map.is_set() => holder(tag::SET, &[map.key()])?,
            Shape::Map(map) => holder(tag::MAP, &[map.key(), map.value()])?,
            Shape::List(list) => {
                holder(list.fixed_len().map_or(tag::LIST, |_| tag::ARRAY), &[list.item()])?;
                list.fixed_len().into_iter().for_each(|len| put_varint(&mut out, len));
            }
            Shape::Struct(record) => {
                out.push(record.unknown_fields_offset().map_or(tag::STRUCT, |_| tag::OPEN_STRUCT));
                put_text(&mut out, ty.name());
                self.fields(record, depth, &mut out)?;
            }
            Shape::Enum(shape) => {
                out.push(tag::ENUM);
                put_text(&mut out, ty.name());
                put_varint(&mut out, shape.variants().len());
                for variant in shape.variants() {
                    put_name(&mut out, variant.name());
                    self.fields(variant.record(), depth, &mut out)?;
                }
            }
            _ => unreachable!("the other shapes have no definition"),
        }
        Ok(out)
    }

    fn fields(&mut self, record: &Record, depth: usize, out: &mut Vec<u8>) -> Result<(), Error> {
        put_varint(out, record.fields().len());
        for field in record.fields() {
            put_name(out, field.name());
            put_varint(out, self.id(field.ty(), depth)?);
        }
        Ok(())
    }
}

fn put_name(out: &mut Vec<u8>, name: &str) {
    put_text(out, name);
    out.extend(name_hash(name).to_le_bytes());
}
