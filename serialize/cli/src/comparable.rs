//! Values as they read in text, where the widths of numbers, wrappers and the order of keys do not show.

use std::collections::HashSet;

use jogak_serialize::jogak_reflect::{Error, Name, Path, Value};

/// Leaves only lists, structs sorted by name, numbers, flags, strings and `null`.
pub(crate) fn normalised(value: Value) -> Result<Value, Error> {
    normalised_with(value, &mut HashSet::new())
}

/// The part of a normalised value at a path that it has.
pub(crate) fn at<'a>(value: &'a Value, path: &Path) -> &'a Value {
    let part = |value: &'a Value, step: &Value| match (value, step.as_str()) {
        (Value::Struct(fields), Some(name)) => {
            fields.binary_search_by(|it| (*it.0).cmp(name)).ok().map(|at| &fields[at].1)
        }
        _ => value.get(step),
    };
    path.0.iter().try_fold(value, part).expect("a difference's paths are the old value's")
}

fn normalise(value: &mut Value, names: &mut HashSet<Name>) -> Result<(), Error> {
    match value {
        Value::Bool(_) | Value::Int(_) | Value::HugeInt(_) | Value::String(_) => {}
        Value::Option(None) => {}
        Value::F32(number) if number.fract() == 0.0 => *value = double(widened(*number)),
        Value::F32(number) if number.is_nan() => *number = f32::NAN,
        Value::F32(_) => {}
        Value::F64(number) => *value = double(*number),
        Value::List(items) => items.iter_mut().try_for_each(|item| normalise(item, names))?,
        Value::Struct(fields) if fields.first().is_none_or(|(name, _)| &**name != "0") => {
            sort(fields, names)?;
        }
        Value::Map(entries) if entries.iter().all(|(key, _)| key.as_str().is_some()) => {
            *value = object(std::mem::take(entries), names)?;
        }
        // serde gives the rest their text forms.
        _ => match Value::from_serde(value)? {
            Value::Map(entries) => *value = object(entries, names)?,
            Value::Option(Some(inner)) => *value = normalised_with(*inner, names)?,
            plain => *value = normalised_with(plain, names)?,
        },
    }
    Ok(())
}

fn normalised_with(mut value: Value, names: &mut HashSet<Name>) -> Result<Value, Error> {
    normalise(&mut value, names).map(|()| value)
}

/// Most keys recur in every item of a list, so each is kept once.
fn object(entries: Vec<(Value, Value)>, names: &mut HashSet<Name>) -> Result<Value, Error> {
    let mut fields = Vec::with_capacity(entries.len());
    for (key, value) in entries {
        let key = if let Value::String(text) = key { text } else { key_text(&key) };
        let name = names.get(&*key).cloned().unwrap_or_else(|| {
            let name = Name::from(key);
            names.insert(name.clone());
            name
        });
        fields.push((name, value));
    }
    sort(&mut fields, names).map(|()| Value::Struct(fields))
}

fn key_text(key: &Value) -> String {
    key.as_str().map_or_else(|| key.to_string(), String::from)
}

fn sort(fields: &mut Vec<(Name, Value)>, names: &mut HashSet<Name>) -> Result<(), Error> {
    // Of two equal keys in JSON5, the last counts.
    fields.reverse();
    fields.sort_by(|a, b| a.0.cmp(&b.0));
    fields.dedup_by(|a, b| a.0 == b.0);
    fields.iter_mut().try_for_each(|(_, value)| normalise(value, names))
}

/// The number that an `f32` is printed as.
fn widened(number: f32) -> f64 {
    match number.abs() < 1e7 && number.fract() == 0.0 {
        true => number.into(),
        false => zmij::Buffer::new().format(number).parse().unwrap_or(f64::NAN),
    }
}

/// The narrowest form that is printed as the same number.
fn double(number: f64) -> Value {
    if number.fract() == 0.0 && number.abs() < 1e30 {
        (number as i128).into()
    } else if number.is_nan() {
        f32::NAN.into()
    } else if number.fract() != 0.0 && widened(number as f32) == number {
        (number as f32).into()
    } else {
        number.into()
    }
}
