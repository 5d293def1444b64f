//! The difference of two values, as edits.
//!
//! A list is edited from its end, so indices count in the old value. A run of insertions counts on
//! from its first.

mod align;
mod same;

use std::collections::BTreeMap;

use crate::error::deeper;
use crate::path::{Hop, hop};
use crate::{Action, Edit, Error, Held, Map, Path, Reflect, ReflectExt, Shape, Value, View};
use same::same;

/// The edits that give `from` the stored state `to`.
pub(crate) fn to_value(from: &dyn Reflect, to: &Value) -> Result<Vec<Edit>, Error> {
    let mut differ = Differ { root: from, at: Vec::new(), edits: Vec::new() };
    match from.downcast_ref() {
        Some(from) => differ.values(from, to),
        None => differ.values(&from.to_value()?, to),
    }
    .map(|()| differ.edits)
}

/// The edits between two values of one type. Only the parts that differ are copied.
pub(crate) fn between(from: &dyn Reflect, to: &dyn Reflect) -> Result<Vec<Edit>, Error> {
    let mut differ = Differ { root: from, at: Vec::new(), edits: Vec::new() };
    differ.live(from, to).map(|()| differ.edits)
}

/// Which edits a part can take.
#[derive(PartialEq)]
enum Takes {
    Any,
    /// An array keeps its length.
    NoInsertion,
    /// An adapter may refuse or reorder a half-edited stand-in.
    OnlyWhole,
}

fn takes(value: &dyn Reflect, steps: &[Value]) -> Takes {
    let next = match (value.reflect_type().shape(), steps) {
        (Shape::Adapter(_), _) => return Takes::OnlyWhole,
        (Shape::List(list), []) if list.fixed_len().is_some() => return Takes::NoInsertion,
        (Shape::Dynamic, _) => return Takes::Any,
        (Shape::Option(_) | Shape::Pointer(_) | Shape::Object(_), []) => const { &Value::UNIT },
        (_, []) => return Takes::Any,
        (_, [step, ..]) => step,
    };
    match hop(value, next, false) {
        Ok(Hop::Inside(inner)) => takes(&*inner, steps),
        Ok(Hop::Child(child)) => takes(&*child, &steps[1..]),
        Err(_) => Takes::Any,
    }
}

/// What a list holds: dynamic values, or references to live ones.
trait Item {
    fn is_same(&self, other: &Self) -> bool;
    fn copy(&self) -> Result<Value, Error>;
    fn compare(&self, other: &Self, differ: &mut Differ) -> Result<(), Error>;
}

impl Item for Value {
    fn is_same(&self, other: &Self) -> bool {
        self == other
    }

    fn copy(&self) -> Result<Value, Error> {
        Ok(self.clone())
    }

    fn compare(&self, other: &Self, differ: &mut Differ) -> Result<(), Error> {
        differ.values(self, other)
    }
}

impl Item for &dyn Reflect {
    fn is_same(&self, other: &Self) -> bool {
        same(*self, *other)
    }

    fn copy(&self) -> Result<Value, Error> {
        (**self).to_value()
    }

    fn compare(&self, other: &Self, differ: &mut Differ) -> Result<(), Error> {
        differ.live(*self, *other)
    }
}

struct Differ<'a> {
    /// The old value, which knows the types along a path.
    root: &'a dyn Reflect,
    at: Vec<Value>,
    edits: Vec<Edit>,
}

impl Differ<'_> {
    fn edit(&mut self, step: Option<Value>, action: Action) {
        let path = Path(self.at.iter().cloned().chain(step).collect());
        self.edits.push(Edit { path, action, stored: true });
    }

    fn child<T: Item>(
        &mut self,
        step: impl FnOnce() -> Value,
        from: &T,
        to: &T,
    ) -> Result<(), Error> {
        if from.is_same(to) {
            return Ok(());
        }
        deeper(self.at.len())?;
        self.at.push(step());
        let compared = from.compare(to, self);
        let step = self.at.pop().unwrap_or_default();
        compared.map_err(|error| error.inside(step))
    }

    fn live(&mut self, from: &dyn Reflect, to: &dyn Reflect) -> Result<(), Error> {
        let (mut a, mut b) = (from, to);
        loop {
            (a, b) = match (a.view()?, b.view()?) {
                (View::Dynamic(a), View::Dynamic(b)) if from.reflect_type().is::<Value>() => {
                    return self.values(a, b);
                }
                // A reloaded type may keep its `TypeId` and move its fields.
                (View::Struct(a), View::Struct(b))
                    if std::ptr::eq(a.record(), b.record()) && a.unknown() == b.unknown() =>
                {
                    return a.iter().zip(b.iter()).try_for_each(|((field, a), (_, b))| {
                        self.child(|| field.name().into(), &a, &b)
                    });
                }
                (View::List(a), View::List(b)) => {
                    return self.lists(&Vec::from_iter(a.iter()), &Vec::from_iter(b.iter()));
                }
                (View::Map(old), View::Map(new)) if same::has_plain_keys(a.reflect_type()) => {
                    return self.values(&entries_not_in(old, new)?, &entries_not_in(new, old)?);
                }
                (View::Option(Some(a)), View::Option(Some(b)))
                | (View::Inner(Held::Borrowed(a)), View::Inner(Held::Borrowed(b))) => (a, b),
                _ => return self.values(&from.to_value()?, &to.to_value()?),
            };
        }
    }

    fn values(&mut self, from: &Value, to: &Value) -> Result<(), Error> {
        use Value::*;
        let (mut a, mut b) = (from, to);
        loop {
            (a, b) = match (a, b) {
                (Option(Some(a)), Option(Some(b))) => (a, b),
                (Variant(m, a), Variant(n, b)) | (Object(m, a), Object(n, b)) if m == n => (a, b),
                _ => break,
            };
        }
        let has_parts = matches!(a, List(_) | Struct(_) | Map(_) | Set(_));
        let in_parts = has_parts && takes(self.root, &self.at) != Takes::OnlyWhole;
        match (a, b) {
            (List(a), List(b)) if in_parts => return self.lists(a, b),
            (Struct(a), Struct(b)) if in_parts => {
                return self.keyed(a, b, |(name, value)| (name, value), Value::from);
            }
            (Map(a), Map(b)) if in_parts => {
                return self.keyed(a, b, |(key, value)| (key, value), Value::clone);
            }
            (Set(a), Set(b)) if in_parts => {
                return self.keyed(a, b, |key| (key, const { &Value::UNIT }), Value::clone);
            }
            _ if a == b => {}
            _ => self.edit(None, Action::Set(to.clone())),
        }
        Ok(())
    }

    /// In each stretch that differs, pairs up the items and then evens the lengths.
    fn lists<T: Item>(&mut self, from: &[T], to: &[T]) -> Result<(), Error> {
        let stretches = match takes(self.root, &self.at) {
            Takes::Any => align::stretches(from, to, T::is_same),
            _ => vec![(0..from.len(), 0..to.len())],
        };
        for (old, new) in stretches.into_iter().rev() {
            let (start, from, to) = (old.start, &from[old], &to[new]);
            for (index, (a, b)) in from.iter().zip(to).enumerate() {
                self.child(|| (start + index).into(), a, b)?;
            }
            for index in (to.len()..from.len()).rev() {
                self.edit(Some((start + index).into()), Action::Remove);
            }
            for (index, item) in to.iter().enumerate().skip(from.len()) {
                self.edit(Some((start + index).into()), Action::Insert(item.copy()?));
            }
        }
        Ok(())
    }

    fn keyed<'a, T, K: Ord + 'a>(
        &mut self,
        from: &'a [T],
        to: &'a [T],
        split: fn(&'a T) -> (&'a K, &'a Value),
        step: fn(&'a K) -> Value,
    ) -> Result<(), Error> {
        let mut wanted: BTreeMap<_, _> = to.iter().map(split).collect();
        for (key, old) in from.iter().map(split) {
            match wanted.remove(key) {
                Some(new) => self.child(|| step(key), old, new)?,
                None => self.edit(Some(step(key)), Action::Remove),
            }
        }
        for (key, new) in to.iter().map(split).filter(|(key, _)| wanted.remove(key).is_some()) {
            self.edit(Some(step(key)), Action::Insert(new.clone()));
        }
        Ok(())
    }
}

/// A copy of the entries of `map` that `other` lacks, or has with another value.
fn entries_not_in(map: Map, other: Map) -> Result<Value, Error> {
    let differing = map.iter().filter(|&(key, it)| !other.get(key).is_some_and(|to| same(it, to)));
    crate::view::sorted(differing.map(|(key, it)| Ok((key.to_value()?, it.to_value()?))))
        .map(Value::Map)
}
