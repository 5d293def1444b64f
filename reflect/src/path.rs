//! The way from a value to one inside it.

use std::fmt;
use std::str::FromStr;

use crate::build::boxed;
use crate::{
    Converter, Error, ErrorKind, Held, Record, Reflect, ReflectExt, Shape, Type, Value, View,
};

/// The way from a value to one inside it: field names, indices and keys.
///
/// As text it reads `items[2].name`, `pair.0` or `scores["two words"]`; brackets hold any JSON5
/// value. Options, boxes, adapters, trait objects and an enum's variant take no step of their own.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Reflect)]
#[reflect(name = "PatchPath")]
pub struct Path(pub Vec<Value>);

impl Path {
    /// The path of the root itself.
    pub const ROOT: Self = Self(Vec::new());

    /// This path and one more step.
    pub fn join(&self, step: impl Into<Value>) -> Self {
        Self(self.0.iter().cloned().chain([step.into()]).collect())
    }

    /// A copy of the value at this path, read through getters.
    pub fn get(&self, root: &dyn Reflect) -> Result<Value, Error> {
        self.with(root, |value| value.to_value())?
    }

    /// Lends the value at this path, read through getters.
    pub fn with<R>(
        &self,
        root: &dyn Reflect,
        read: impl FnOnce(&dyn Reflect) -> R,
    ) -> Result<R, Error> {
        follow(root, &self.0, read)
    }
}

fn follow<R>(
    value: &dyn Reflect,
    steps: &[Value],
    read: impl FnOnce(&dyn Reflect) -> R,
) -> Result<R, Error> {
    let Some((step, rest)) = steps.split_first() else { return Ok(read(value)) };
    match hop(value, step, true)? {
        Hop::Inside(inner) => follow(&*inner, steps, read),
        Hop::Child(child) => {
            follow(&*child, rest, read).map_err(|error| error.inside(step.clone()))
        }
    }
}

pub(crate) enum Hop<'a> {
    /// The step is still to be taken.
    Inside(Held<'a>),
    Child(Held<'a>),
}

pub(crate) fn hop<'a>(
    value: &'a dyn Reflect,
    step: &Value,
    getters: bool,
) -> Result<Hop<'a>, Error> {
    let child = match value.view()? {
        View::Inner(inner) => return Ok(Hop::Inside(inner)),
        View::Option(Some(inner)) | View::Object(inner) => {
            return Ok(Hop::Inside(Held::Borrowed(inner)));
        }
        View::Option(None) => return Err(ErrorKind::Absent.into()),
        View::Struct(fields) | View::Enum(_, fields) => match field_index(fields.record(), step) {
            Ok(index) if getters => return Ok(Hop::Child(fields.get(index))),
            Ok(index) => Some(fields.stored(index)),
            Err(error) => {
                let kept = fields.unknown().iter().find(|(name, _)| step.as_str() == Some(name));
                Some(&kept.ok_or(error)?.1 as &dyn Reflect)
            }
        },
        View::List(list) => list.get(index(step)?),
        View::Map(map) | View::Set(map) => {
            map.get(&*key(value.reflect_type(), step, &mut Converter::default())?)
        }
        View::Dynamic(value) => value.get(step).map(|child| child as &dyn Reflect),
        View::Scalar(_) => return Err(has_no_parts(value.reflect_type(), step)),
    };
    child.map(|child| Hop::Child(Held::Borrowed(child))).ok_or_else(|| absent(step))
}

pub(crate) fn absent(step: &Value) -> Error {
    Error::from(ErrorKind::Absent).inside(step.clone())
}

pub(crate) fn has_no_parts(ty: &Type, step: &Value) -> Error {
    Error::mismatch(format_args!("something that holds {step}"), ty)
}

pub(crate) fn index(step: &Value) -> Result<usize, Error> {
    let index = match step {
        Value::Int(index) => usize::try_from(*index).ok(),
        other => other.as_str().and_then(|digits| digits.parse().ok()),
    };
    index.ok_or_else(|| Error::mismatch("an index", step.describe()))
}

pub(crate) fn field_index(record: &Record, step: &Value) -> Result<usize, Error> {
    match step.as_str() {
        Some(name) => record.position(name).ok_or_else(|| record.no_such_field(name)),
        None => match index(step) {
            Ok(index) if record.is_positional() && index < record.fields().len() => Ok(index),
            _ => Err(record.no_such_field(&step.to_string())),
        },
    }
}

/// A step as a key of the map type `ty`.
pub(crate) fn key(
    ty: &Type,
    step: &Value,
    converter: &mut Converter,
) -> Result<Box<dyn Reflect>, Error> {
    let Shape::Map(map) = ty.shape() else { unreachable!() };
    boxed(map.key(), |slot| converter.key(slot, step, 0))
}

impl Value {
    /// The field, item or entry that one step of a [`Path`] leads to.
    pub fn get(&self, step: &Value) -> Option<&Value> {
        let container = self.container();
        let position = container.position(step)?;
        match container {
            Self::List(items) | Self::Set(items) => items.get(position),
            Self::Map(entries) => Some(&entries[position].1),
            Self::Struct(fields) => Some(&fields[position].1),
            _ => None,
        }
    }

    /// This value without the wrappers that paths see through.
    pub(crate) fn container(&self) -> &Value {
        std::iter::successors(Some(self), |value| value.inner()).last().unwrap_or(self)
    }

    pub(crate) fn position(&self, step: &Value) -> Option<usize> {
        match (self, step.as_str()) {
            (Self::Struct(fields), Some(name)) => fields.iter().position(|(it, _)| **it == *name),
            (Self::Struct(_), None) => index(step)
                .ok()
                .filter(|&index| self.as_tuple().is_some_and(|fields| index < fields.len())),
            (Self::List(items), _) => index(step).ok().filter(|&index| index < items.len()),
            (Self::Set(items), _) => find(items, |item| item, step),
            (Self::Map(entries), _) => find(entries, |(key, _)| key, step),
            _ => None,
        }
    }
}

/// Keys are sorted unless they came from text or were built by hand.
fn find<T>(all: &[T], key: fn(&T) -> &Value, wanted: &Value) -> Option<usize> {
    let sorted = all.binary_search_by(|it| key(it).cmp(wanted)).ok();
    sorted.or_else(|| all.iter().position(|it| key(it) == wanted))
}

fn is_bare(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

pub(crate) fn step_text(step: &Value) -> String {
    match step {
        Value::String(name) if !name.is_empty() && name.chars().all(is_bare) => format!(".{name}"),
        other => format!("[{other}]"),
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let text: String = self.0.iter().map(step_text).collect();
        f.write_str(text.strip_prefix('.').unwrap_or(&text))
    }
}

impl FromStr for Path {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (mut steps, mut rest) = (Vec::new(), text);
        while !rest.is_empty() {
            let parsed = match rest.strip_prefix('[') {
                // A key may hold brackets of its own, so each one is tried as the closing one.
                Some(inside) => inside.match_indices(']').take(64).find_map(|(end, _)| {
                    Some((jogak_text::from_str(&inside[..end]).ok()?, &inside[end + 1..]))
                }),
                None => {
                    rest.strip_prefix('.').or(steps.is_empty().then_some(rest)).and_then(|rest| {
                        let (name, rest) =
                            rest.split_at(rest.find(|c| !is_bare(c)).unwrap_or(rest.len()));
                        (!name.is_empty()).then(|| (name.into(), rest))
                    })
                }
            };
            let (step, after) = parsed.ok_or_else(|| ErrorKind::BadPath(text.into()))?;
            steps.push(step);
            rest = after;
        }
        Ok(Self(steps))
    }
}
