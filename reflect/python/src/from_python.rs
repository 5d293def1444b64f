//! Python objects as Rust values.

use std::any::Any;

use jogak_reflect::prelude::*;
use jogak_reflect::{
    Converter, Error, ErrorKind, Field, MAX_DEPTH, Patch, Path, Record, Shape, Type, Value,
};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyDict, PyFloat, PyFrozenSet, PyInt, PyList};
use pyo3::types::{PyMapping, PySet, PyString, PyTuple};

use crate::error::raise;
use crate::handle::Target;
use crate::object::{Object, record_of};

/// The common scalars, their tuples and their lists, without reflection. After inlining, only the one
/// line for `T` is left. `None` leaves the object to [`extract`], which also words the errors.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn extract_quickly<T: Reflect>(object: &Bound<PyAny>) -> Option<T> {
    let mut found = None::<T>;
    macro_rules! read {
        ($($rust:ty),+: $python:ty => $read:expr) => {$(
            if let Some(slot) = (&mut found as &mut dyn Any).downcast_mut::<Option<$rust>>() {
                *slot = object.cast::<$python>().ok().and_then($read);
                return found;
            }
        )+};
    }
    read!(bool: PyBool => |it| Some(it.is_true()));
    read!(f64: PyAny => number);
    read!(f32: PyAny => |it| number(it).map(|it| it as f32).filter(|it| it.is_finite()));
    read!(i32, u32, i64, u64, usize: PyAny => integer);
    read!(String: PyString => |it| it.to_str().ok().map(str::to_owned));
    read!(Vec<u8>: PyBytes => |it| Some(it.as_bytes().to_vec()));
    read!(Vec<bool>, Vec<f32>, Vec<f64>, Vec<String>: PyList => list);
    read!(Vec<i32>, Vec<u32>, Vec<i64>, Vec<u64>, Vec<usize>: PyList => list);
    macro_rules! read_tuples {
        ($($tuple:ty: $len:literal $item:ty),+) => {$(
            read!($tuple: PyTuple => |it| tuple::<$item, $len>(it).map(Into::into));
            read!(Vec<$tuple>: PyList => list);
        )+};
    }
    with_common_tuples!(read_tuples);
    None
}

/// Gives a macro the tuples that skip reflection, each with its length and its items' type.
macro_rules! with_common_tuples {
    ($apply:ident) => {
        with_common_tuples!($apply: f32 f64 i32 u32)
    };
    ($apply:ident: $($n:ty)+) => {
        $apply!($(($n, $n): 2 $n, ($n, $n, $n): 3 $n, ($n, $n, $n, $n): 4 $n),+)
    };
}
pub(crate) use with_common_tuples;

fn tuple<T: Reflect + Copy + Default, const N: usize>(tuple: &Bound<PyTuple>) -> Option<[T; N]> {
    let tuple = tuple.cast_exact::<PyTuple>().ok()?;
    let (objects, mut items) = (tuple.as_slice().as_array::<N>()?, [T::default(); N]);
    for (item, object) in items.iter_mut().zip(objects) {
        *item = extract_quickly(object)?;
    }
    Some(items)
}

#[inline(never)]
fn list<T: Reflect>(list: &Bound<PyList>) -> Option<Vec<T>> {
    let mut items = Vec::with_capacity(list.len());
    list.iter().try_for_each(|item| extract_quickly(&item).map(|item| items.push(item)))?;
    Some(items)
}

#[inline(always)]
fn integer<T: TryFrom<i64>>(object: &Bound<PyAny>) -> Option<T> {
    object.cast_exact::<PyInt>().ok()?.extract::<i64>().ok()?.try_into().ok()
}

#[inline(always)]
fn number(object: &Bound<PyAny>) -> Option<f64> {
    let float = object.cast_exact::<PyFloat>().ok().map(|float| float.value());
    float.or_else(|| integer::<i32>(object).map(f64::from))
}

pub(crate) fn extract<T: Reflect>(object: &Bound<PyAny>) -> PyResult<T> {
    let ty = Type::of::<T>();
    Ok(*convert(ty, &to_value(object, ty, 0)?)?.downcast().expect("the type asked for"))
}

fn convert(ty: &'static Type, value: &Value) -> PyResult<Box<dyn Reflect>> {
    Converter { check_ranges: true, ..Converter::default() }.convert(ty, value).map_err(raise)
}

/// A struct made from arguments, each of which passes through its setter.
pub(crate) fn build(
    ty: &'static Type,
    given: &[Bound<PyAny>],
    named: Option<&Bound<PyDict>>,
    depth: usize,
) -> PyResult<Box<dyn Reflect>> {
    let record = record_of(ty).ok_or_else(|| raise(Error::mismatch("a struct", ty)))?;
    let values = fields(record, given, named, depth)?;
    // A vector has no setters, and must be given whole.
    let mut value = match ty.construct() {
        Ok(default) if !record.is_vector() => default,
        _ => convert(ty, &values)?,
    };
    Patch::new().set(Path::ROOT, values).apply(&mut *value).map_err(raise)?;
    Ok(value)
}

fn fields(
    record: &Record,
    given: &[Bound<PyAny>],
    named: Option<&Bound<PyDict>>,
    depth: usize,
) -> PyResult<Value> {
    let all = record.fields();
    if given.len() > all.len() {
        return Err(raise(Error::mismatch(format_args!("{} values", all.len()), given.len())));
    }
    let mut found = Vec::with_capacity(given.len() + named.map_or(0, |named| named.len()));
    let mut add = |field: &Field, object: &Bound<PyAny>| {
        to_value(object, field.ty(), depth + 1).map(|it| found.push((field.name().clone(), it)))
    };
    all.iter().zip(given).try_for_each(|(field, object)| add(field, object))?;
    for (name, object) in named.into_iter().flatten() {
        let name: &str = name.extract()?;
        let index = record.position(name).ok_or_else(|| raise(record.no_such_field(name)))?;
        if index < given.len() {
            return Err(PyTypeError::new_err(format!("`{name}` is given twice")));
        }
        add(&all[index], &object)?;
    }
    Ok(Value::Struct(found))
}

/// What the converter makes a `ty` of. It leaves most checks to the converter.
pub(crate) fn to_value(object: &Bound<PyAny>, ty: &'static Type, depth: usize) -> PyResult<Value> {
    if depth > MAX_DEPTH / 2 {
        return Err(raise(ErrorKind::TooDeep.into()));
    }
    // The items of long lists are mostly these.
    match (ty.shape(), object.cast_exact::<PyTuple>()) {
        (Shape::Scalar(_), _) if let Some(number) = usual_number(object) => return Ok(number),
        (Shape::Struct(it), Ok(tuple))
            if it.fields().len() == tuple.len()
                && (it.is_vector() || it.is_tuple() && !it.is_newtype()) =>
        {
            return fields(it, tuple.as_slice(), None, depth);
        }
        _ => {}
    }
    let mismatch = || {
        raise(Error::mismatch(
            ty,
            object.get_type().name().map_or(String::new(), |it| it.to_string()),
        ))
    };
    let (ours, dict) = (object.cast::<Object>().ok().map(Bound::get), object.cast::<PyDict>().ok());
    if let Some(target) = ty.kind::<Target>() {
        let ours = ours.filter(|ours| ours.ty == (target.ty)()).ok_or_else(mismatch)?;
        let id = ours.place.id().ok_or_else(mismatch)?;
        return ours.place.read(|_| Ok(Value::from_fields([("id", id.into())])));
    }
    let items = (object.is_instance_of::<PyList>()
        || object.is_instance_of::<PyTuple>()
        || object.is_instance_of::<PySet>()
        || object.is_instance_of::<PyFrozenSet>()
        || object.is_instance_of::<PyBytes>())
    .then(|| object.try_iter()?.collect::<PyResult<Vec<_>>>())
    .transpose()?;
    let each = |items: &[Bound<PyAny>], ty| {
        items.iter().map(|item| to_value(item, ty, depth + 1)).collect::<PyResult<_>>()
    };
    let entries = |key_type, value_type| {
        let pairs = object.cast::<PyMapping>().map_err(|_| mismatch())?.items()?;
        let entry = |pair: Bound<PyAny>| {
            let key = to_value(&pair.get_item(0)?, key_type, depth + 1)?;
            Ok((key, to_value(&pair.get_item(1)?, value_type, depth + 1)?))
        };
        pairs.iter().map(entry).collect::<PyResult<_>>().map(Value::Map)
    };
    let any = Type::of::<Value>();
    match (ty.shape(), ours, &items) {
        (Shape::Option(_), ..) if object.is_none() => Ok(Value::Option(None)),
        (Shape::Option(it), ..) => Ok(Some(to_value(object, it.inner(), depth + 1)?).into()),
        (Shape::Pointer(it), ..) => to_value(object, it.inner(), depth + 1),
        (Shape::Adapter(it), ..) => to_value(object, it.stored(), depth + 1),
        (Shape::Struct(it), ..) if it.is_newtype() => {
            fields(it, std::slice::from_ref(object), None, depth)
        }
        (Shape::Struct(it), ..) if it.fields().is_empty() && object.is_none() => Ok(Value::UNIT),
        (Shape::Struct(it), _, Some(items))
            if it.is_tuple() && it.fields().len() == items.len() =>
        {
            fields(it, items, None, depth)
        }
        (Shape::Struct(it), ..) if it.is_vector() && (dict.is_some() || items.is_some()) => {
            fields(it, &items.unwrap_or_default(), dict, depth)
        }
        (Shape::Struct(it), ..) if dict.is_some() => {
            // Plain data that is given whole needs neither the default nor a patch.
            let is_guarded = |field: &Field| field.has_setter() || field.is_read_only();
            let is_leaf = |field: &Field| matches!(field.ty().shape(), Shape::Scalar(_));
            let is_whole = dict.is_some_and(|dict| dict.len() == it.fields().len());
            match is_whole && it.fields().iter().all(|field| is_leaf(field) && !is_guarded(field)) {
                true => fields(it, &[], dict, depth),
                false => build(ty, &[], dict, depth)?.to_value().map_err(raise),
            }
        }
        (Shape::Struct(_) | Shape::Dynamic, Some(ours), _) if ours.ty == ty || ty == any => {
            ours.stored()
        }
        (Shape::Object(_), Some(ours), _) => {
            Ok(Value::Object(ours.ty.qualified_name().clone(), Box::new(ours.stored()?)))
        }
        (Shape::List(it), _, Some(items)) => each(items, it.item()).map(Value::List),
        (Shape::Map(it), _, Some(items)) if it.is_set() => each(items, it.key()).map(Value::Set),
        (Shape::Map(it), ..) => entries(it.key(), it.value()),
        (Shape::Enum(it), ..) if dict.is_some_and(|dict| dict.len() == 1) => {
            let (name, payload) = dict.into_iter().flatten().next().ok_or_else(mismatch)?;
            let variant = &it.variants()[it.position(name.extract()?).map_err(raise)?];
            let values = match (variant.record(), payload.cast::<PyDict>()) {
                (record, _) if record.is_newtype() => fields(record, &[payload], None, depth),
                (record, Ok(named)) => fields(record, &[], Some(named), depth),
                (record, _) => fields(record, &payload.extract::<Vec<_>>()?, None, depth),
            };
            Ok(Value::Variant(variant.name().clone(), Box::new(values?)))
        }
        (Shape::Dynamic, _, Some(items)) => each(items, any).map(Value::List),
        (Shape::Dynamic, ..) if dict.is_some() => entries(any, any),
        (Shape::Dynamic, ..) if object.is_none() => Ok(Value::Option(None)),
        (Shape::Scalar(_) | Shape::Enum(_) | Shape::Dynamic, ..) => {
            scalar(object).ok_or_else(mismatch)
        }
        _ => Err(mismatch()),
    }
}

#[inline]
fn usual_number(object: &Bound<PyAny>) -> Option<Value> {
    let float = object.cast_exact::<PyFloat>().ok().map(|float| Value::F64(float.value()));
    float.or_else(|| integer::<i64>(object).map(Value::from))
}

fn scalar(object: &Bound<PyAny>) -> Option<Value> {
    if object.is_instance_of::<PyBool>() {
        object.extract().ok().map(Value::Bool)
    } else if object.is_instance_of::<PyString>() {
        object.extract().ok().map(Value::String)
    } else if object.is_instance_of::<PyInt>() {
        object.extract().map(Value::Int).or_else(|_| object.extract().map(Value::HugeInt)).ok()
    } else {
        object.extract().ok().map(Value::F64)
    }
}
