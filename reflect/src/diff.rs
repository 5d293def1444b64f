//! The difference of two values, as edits.

use std::collections::BTreeMap;

use crate::path::{Hop, hop};
use crate::{Action, Edit, Error, Path, Reflect, ReflectExt, Shape, Value};

pub(crate) fn values(from: &Value, to: &Value) -> Vec<Edit> {
    let mut differ = Differ { at: Vec::new(), edits: Vec::new() };
    differ.compare(from, to);
    differ.edits
}

/// Like [`values`], but an adapter is set whole: it may refuse or reorder a half-edited stand-in.
pub(crate) fn typed(from: &dyn Reflect, to: &Value) -> Result<Vec<Edit>, Error> {
    let mut edits: Vec<Edit> = Vec::new();
    for mut edit in values(&from.to_value()?, to) {
        if let Some(steps) = steps_to_adapter(from, &edit.path.0) {
            edit.path.0.truncate(steps);
            if edits.last().is_some_and(|last| last.path == edit.path) {
                continue;
            }
            edit.action = Action::Set(edit.path.get(to)?);
        }
        edits.push(edit);
    }
    Ok(edits)
}

fn steps_to_adapter(value: &dyn Reflect, steps: &[Value]) -> Option<usize> {
    let (step, rest) = steps.split_first()?;
    match value.reflect_type().shape() {
        Shape::Adapter(_) => Some(0),
        Shape::Dynamic => None,
        _ => match hop(value, step, false).ok()? {
            Hop::Inside(inner) => steps_to_adapter(&*inner, steps),
            Hop::Child(child) => Some(1 + steps_to_adapter(&*child, rest)?),
        },
    }
}

struct Differ {
    at: Vec<Value>,
    edits: Vec<Edit>,
}

impl Differ {
    fn edit(&mut self, step: Option<Value>, action: Action) {
        let path = Path(self.at.iter().cloned().chain(step).collect());
        self.edits.push(Edit { path, action, stored: true });
    }

    fn compare(&mut self, from: &Value, to: &Value) {
        use Value::*;
        let (mut a, mut b) = (from, to);
        loop {
            (a, b) = match (a, b) {
                (Option(Some(a)), Option(Some(b))) => (a, b),
                (Variant(m, a), Variant(n, b)) | (Object(m, a), Object(n, b)) if m == n => (a, b),
                _ => break,
            };
        }
        match (a, b) {
            (List(a), List(b)) => self.lists(a, b),
            (Struct(a), Struct(b)) => self.keyed(a, b, |(name, value)| (name, value), Value::from),
            (Map(a), Map(b)) => self.keyed(a, b, |(key, value)| (key, value), Value::clone),
            (Set(a), Set(b)) => self.keyed(a, b, |key| (key, const { &Value::UNIT }), Value::clone),
            _ if a == b => {}
            _ => self.edit(None, Action::Set(to.clone())),
        }
    }

    fn child(&mut self, step: impl FnOnce() -> Value, from: &Value, to: &Value) {
        if from != to {
            self.at.push(step());
            self.compare(from, to);
            self.at.pop();
        }
    }

    /// Keeps the common start and end, pairs up the items between, and then evens the lengths.
    fn lists(&mut self, from: &[Value], to: &[Value]) {
        let start = from.iter().zip(to).take_while(|(a, b)| a == b).count();
        let (from, to) = (&from[start..], &to[start..]);
        let end = from.iter().rev().zip(to.iter().rev()).take_while(|(a, b)| a == b).count();
        let (from, to) = (&from[..from.len() - end], &to[..to.len() - end]);
        for (index, (a, b)) in from.iter().zip(to).enumerate() {
            self.child(|| (start + index).into(), a, b);
        }
        for index in (to.len()..from.len()).rev() {
            self.edit(Some((start + index).into()), Action::Remove);
        }
        for (index, item) in to.iter().enumerate().skip(from.len()) {
            self.edit(Some((start + index).into()), Action::Insert(item.clone()));
        }
    }

    fn keyed<'a, T, K: Ord + 'a>(
        &mut self,
        from: &'a [T],
        to: &'a [T],
        split: fn(&'a T) -> (&'a K, &'a Value),
        step: fn(&'a K) -> Value,
    ) {
        let mut wanted: BTreeMap<_, _> = to.iter().map(split).collect();
        for (key, old) in from.iter().map(split) {
            match wanted.remove(key) {
                Some(new) => self.child(|| step(key), old, new),
                None => self.edit(Some(step(key)), Action::Remove),
            }
        }
        for (key, new) in to.iter().map(split).filter(|(key, _)| wanted.remove(key).is_some()) {
            self.edit(Some(step(key)), Action::Insert(new.clone()));
        }
    }
}
