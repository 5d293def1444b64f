//! Rust values as Python objects.

use std::any::Any;

use jogak_reflect::prelude::*;
use jogak_reflect::{ErrorKind, Fields, MAX_DEPTH, Path, Shape, Type, Value, View};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyFrozenSet, PyList, PyMappingProxy, PySet, PyTuple};

use crate::error::raise;
use crate::from_python::with_common_tuples;
use crate::handle::Target;
use crate::object::{instance, record_of};
use crate::place::{Place, Root, copy};

type Made<'py> = PyResult<Bound<'py, PyAny>>;

/// But for bytes, what `extract_quickly` takes also goes back without reflection.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn give<T: Reflect>(py: Python<'_>, value: T) -> Made<'_> {
    macro_rules! quickly {
        ($($rust:ty),*) => {$(
            if let Some(value) = (&value as &dyn Any).downcast_ref::<$rust>() {
                return value.into_bound_py_any(py);
            }
        )*};
    }
    quickly!(bool, f32, f64, i32, u32, i64, u64, usize, String);
    quickly!(Vec<bool>, Vec<f32>, Vec<f64>, Vec<String>);
    quickly!(Vec<i32>, Vec<u32>, Vec<i64>, Vec<u64>, Vec<usize>);
    macro_rules! tuples_quickly {
        ($($tuple:ty: $len:literal $item:ty),+) => { quickly!($($tuple, Vec<$tuple>),+) };
    }
    with_common_tuples!(tuples_quickly);
    if (&value as &dyn Any).is::<()>() {
        return Ok(py.None().into_bound(py));
    }
    let ty = Type::of::<T>();
    if record_of(ty).is_some() && ty.kind::<Target>().is_none() {
        return instance(py, ty, Place::owning(Box::new(value)));
    }
    to_python(py, &value, None, 0)
}

/// With a `place`, structs stay there, and collections are frozen so that no change to them is lost.
pub(crate) fn to_python<'py>(
    py: Python<'py>,
    value: &dyn Reflect,
    place: Option<&Place>,
    depth: usize,
) -> Made<'py> {
    if depth > MAX_DEPTH {
        return Err(raise(ErrorKind::TooDeep.into()));
    }
    if let Some(number) = value.downcast_ref::<f32>() {
        return number.into_bound_py_any(py);
    }
    let ty = value.reflect_type();
    if let Some(target) = ty.kind::<Target>() {
        let place = Place { root: Root::Shared((target.id)(value)), path: Path::ROOT };
        return instance(py, (target.ty)(), place);
    }
    let same = |value: &dyn Reflect| to_python(py, value, place, depth + 1);
    let inner = |value: &dyn Reflect, step: &dyn Fn() -> Value| {
        // A scalar is a copy, and needs no place.
        let place = place.filter(|_| !matches!(value.reflect_type().shape(), Shape::Scalar(_)));
        to_python(py, value, place.map(|place| place.join(step())).as_ref(), depth + 1)
    };
    let mapping = |dict: Bound<'py, PyDict>| match place {
        Some(_) => PyMappingProxy::new(py, dict.as_mapping()).into_any(),
        None => dict.into_any(),
    };
    let contents = |fields: Fields| -> Made<'py> {
        let (record, all) = (fields.record(), fields.record().fields());
        let part = |index| inner(&*fields.get(index), &|| all[index].name().into());
        if all.is_empty() {
            Ok(py.None().into_bound(py))
        } else if record.is_newtype() {
            part(0)
        } else if record.is_tuple() {
            let items = (0..all.len()).map(part).collect::<PyResult<Vec<_>>>()?;
            PyTuple::new(py, items).map(Bound::into_any)
        } else {
            let dict = PyDict::new(py);
            (0..all.len())
                .try_for_each(|index| dict.set_item(&**all[index].name(), part(index)?))?;
            Ok(mapping(dict))
        }
    };
    match value.view().map_err(raise)? {
        View::Scalar(value) => dynamic(py, &value),
        View::Dynamic(_) => dynamic(py, &value.to_value().map_err(raise)?),
        View::Struct(_) if record_of(ty).is_some() => {
            let owned = || copy(value).map(Place::owning);
            instance(py, ty, place.cloned().map_or_else(owned, Ok)?)
        }
        View::Struct(fields) => contents(fields),
        View::Enum(variant, _) if variant.record().fields().is_empty() => {
            (&**variant.name()).into_bound_py_any(py)
        }
        View::Enum(variant, fields) => {
            let dict = PyDict::new(py);
            dict.set_item(&**variant.name(), contents(fields)?)?;
            Ok(mapping(dict))
        }
        View::Option(None) => Ok(py.None().into_bound(py)),
        View::Option(Some(value)) | View::Object(value) => same(value),
        View::Inner(value) => same(&*value),
        View::List(list) => {
            let items = list.iter().enumerate().map(|(index, item)| inner(item, &|| index.into()));
            let items = items.collect::<PyResult<Vec<_>>>()?;
            match place {
                Some(_) => PyTuple::new(py, items).map(Bound::into_any),
                None => PyList::new(py, items).map(Bound::into_any),
            }
        }
        View::Set(set) => {
            let items = set.iter().map(|(item, _)| to_python(py, item, None, depth + 1));
            let items = items.collect::<PyResult<Vec<_>>>()?;
            match place {
                Some(_) => PyFrozenSet::new(py, items).map(Bound::into_any),
                None => PySet::new(py, items).map(Bound::into_any),
            }
        }
        View::Map(map) => {
            let dict = PyDict::new(py);
            for (key, item) in map.iter() {
                let step = key.to_value().map_err(raise)?;
                let item = inner(item, &|| step.clone())?;
                dict.set_item(to_python(py, key, None, depth + 1)?, item)?;
            }
            Ok(mapping(dict))
        }
    }
}

/// As JSON would be read.
fn dynamic<'py>(py: Python<'py>, value: &Value) -> Made<'py> {
    let dict = |entries: &mut dyn Iterator<Item = (Value, &Value)>| {
        let dict = PyDict::new(py);
        for (key, item) in entries {
            dict.set_item(dynamic(py, &key)?, dynamic(py, item)?)?;
        }
        Ok(dict.into_any())
    };
    match value {
        Value::Bool(it) => it.into_bound_py_any(py),
        Value::Int(it) if let Ok(small) = i64::try_from(*it) => small.into_bound_py_any(py),
        Value::Int(it) => it.into_bound_py_any(py),
        Value::HugeInt(it) => it.into_bound_py_any(py),
        Value::F32(it) => it.into_bound_py_any(py),
        Value::F64(it) => it.into_bound_py_any(py),
        Value::String(it) => it.into_bound_py_any(py),
        Value::AssetPath(it) => it.as_str().into_bound_py_any(py),
        Value::Guid(it) => it.to_string().into_bound_py_any(py),
        Value::ObjectId(it) => it.to_string().into_bound_py_any(py),
        Value::Option(None) => Ok(py.None().into_bound(py)),
        Value::Option(Some(it)) | Value::Object(_, it) => dynamic(py, it),
        Value::List(items) | Value::Set(items) => {
            let items = items.iter().map(|item| dynamic(py, item));
            items.collect::<PyResult<Vec<_>>>()?.into_bound_py_any(py)
        }
        Value::Map(entries) => dict(&mut entries.iter().map(|(key, item)| (key.clone(), item))),
        Value::Struct(fields) => dict(&mut fields.iter().map(|(name, item)| (name.into(), item))),
        Value::Variant(name, it) if **it == Value::UNIT => (&**name).into_bound_py_any(py),
        Value::Variant(name, it) => dict(&mut [(name.into(), &**it)].into_iter()),
    }
}
