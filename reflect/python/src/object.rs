//! The Python class of each reflected struct.

use jogak_reflect::prelude::*;
use jogak_reflect::{Function, Record, Registry, Shape, Type, Value};
use parking_lot::Mutex;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple, PyType};

use crate::error::{guarded, raise};
use crate::from_python::{build, to_value};
use crate::place::{Place, copy};
use crate::to_python::to_python;

static CLASSES: Mutex<Vec<(&'static Type, Py<PyType>)>> = Mutex::new(Vec::new());

/// The fields of a type that Python sees as a class: a struct with named fields.
pub(crate) fn record_of(ty: &'static Type) -> Option<&'static Record> {
    match ty.shape() {
        Shape::Struct(record) if !record.is_tuple() && !record.fields().is_empty() => Some(record),
        _ => None,
    }
}

/// `Pool<f32>` is `Pool_f32`.
pub(crate) fn class_name(ty: &Type) -> String {
    let words = ty.name().split(|c: char| !c.is_alphanumeric() && c != '_');
    Vec::from_iter(words.filter(|word| !word.is_empty())).join("_")
}

/// The exported methods of a type, by their names without the type's.
pub(crate) fn methods(
    ty: &'static Type,
) -> impl Iterator<Item = (&'static str, &'static Function)> {
    let all = Registry::global().functions_of(ty).filter(|function| function.is_method());
    all.filter_map(|function| Some((function.name().rsplit_once('.')?.1, function)))
}

pub(crate) fn class<'py>(py: Python<'py>, ty: &'static Type) -> PyResult<Bound<'py, PyType>> {
    let known = || CLASSES.lock().iter().find(|it| it.0 == ty).map(|it| it.1.bind(py).clone());
    if let Some(class) = known() {
        return Ok(class);
    }
    let body = PyDict::new(py);
    body.set_item("__slots__", ())?;
    body.set_item("__module__", ty.module())?;
    body.set_item("__doc__", ty.doc())?;
    let class =
        py.get_type::<PyType>().call1((class_name(ty), (py.get_type::<Object>(),), body))?;
    let class = class.cast_into::<PyType>()?;
    CLASSES.lock().push((ty, class.clone().unbind()));
    // Another thread may have come first.
    Ok(known().unwrap_or(class))
}

/// An instance of `ty`'s class, whose fields are at `place`.
pub(crate) fn instance<'py>(
    py: Python<'py>,
    ty: &'static Type,
    place: Place,
) -> PyResult<Bound<'py, PyAny>> {
    class(py, ty)?.call1((place,))
}

/// The base of those classes.
#[pyclass(frozen, subclass)]
pub(crate) struct Object {
    pub(crate) ty: &'static Type,
    pub(crate) place: Place,
}

impl Object {
    fn field_type(&self, name: &str) -> Option<&'static Type> {
        let record = record_of(self.ty)?;
        Some(record.fields()[record.position(name)?].ty())
    }

    fn no_such_field(&self, name: &str) -> PyErr {
        let unknown = record_of(self.ty).map(|record| raise(record.no_such_field(name)));
        unknown.unwrap_or_else(|| PyTypeError::new_err("not a struct"))
    }

    /// The field or the method of this name.
    fn member<'py>(&self, py: Python<'py>, name: &str) -> Option<PyResult<Bound<'py, PyAny>>> {
        if self.field_type(name).is_some() {
            let field = self.place.join(name);
            return Some(field.read(|value| to_python(py, value, Some(&field), 0)));
        }
        let (_, function) = methods(self.ty).find(|it| it.0 == name)?;
        Some(Bound::new(py, Method { function, owner: self.place.clone() }).map(Bound::into_any))
    }

    pub(crate) fn stored(&self) -> PyResult<Value> {
        self.place.read(|value| value.to_value().map_err(raise))
    }
}

#[pymethods]
impl Object {
    #[new]
    #[classmethod]
    #[pyo3(signature = (*given, **named))]
    fn new(
        class: &Bound<PyType>,
        given: &Bound<PyTuple>,
        named: Option<&Bound<PyDict>>,
    ) -> PyResult<Self> {
        let find =
            |base: Bound<PyAny>| CLASSES.lock().iter().find(|it| base.is(&it.1)).map(|it| it.0);
        let ty = class.mro().iter().find_map(find);
        let ty = ty.ok_or_else(|| PyTypeError::new_err("this class has no Rust type"))?;
        if let [only] = given.as_slice()
            && let Ok(place) = only.cast::<Place>()
        {
            return Ok(Self { ty, place: place.get().clone() });
        }
        Ok(Self { ty, place: Place::owning(guarded(|| build(ty, given.as_slice(), named, 0))?) })
    }

    /// Python reaches `__getattr__` only by raising an exception, which would take most of the time.
    /// A script's subclass goes that way still, since its own attributes come first.
    fn __getattribute__<'py>(this: &Bound<'py, Self>, name: &str) -> PyResult<Bound<'py, PyAny>> {
        let (py, object) = (this.py(), this.get());
        if this.get_type().is(class(py, object.ty)?)
            && let Some(member) = object.member(py, name)
        {
            return member;
        }
        py.get_type::<PyAny>().call_method1(pyo3::intern!(py, "__getattribute__"), (this, name))
    }

    fn __getattr__<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
        self.member(py, name).unwrap_or_else(|| Err(self.no_such_field(name)))
    }

    fn __setattr__(&self, name: &str, value: &Bound<PyAny>) -> PyResult<()> {
        let ty = self.field_type(name).ok_or_else(|| self.no_such_field(name))?;
        let value = guarded(|| to_value(value, ty, 0))?;
        self.place.join(name).write(value)
    }

    /// Handles are equal if they refer to one object, and all else by its fields.
    fn __eq__(&self, other: &Self) -> PyResult<bool> {
        Ok(match (self.place.id(), other.place.id()) {
            (Some(one), Some(other)) => one == other,
            _ => self.ty == other.ty && self.stored()? == other.stored()?,
        })
    }

    fn __hash__(&self) -> PyResult<u64> {
        self.place.id().ok_or_else(|| PyTypeError::new_err("only a handle can be hashed"))
    }

    fn __copy__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        instance(py, self.ty, Place::owning(self.place.read(copy)?))
    }

    fn __dir__(&self) -> Vec<&'static str> {
        let fields = record_of(self.ty).into_iter().flat_map(Record::fields);
        fields.map(|field| &**field.name()).chain(methods(self.ty).map(|it| it.0)).collect()
    }

    fn __repr__(&self) -> String {
        match self.stored() {
            Ok(value) => format!("{} {value}", self.ty),
            Err(error) => format!("<{}: {error}>", self.ty),
        }
    }
}

/// An exported method, bound to its object.
#[pyclass(frozen)]
struct Method {
    function: &'static Function,
    owner: Place,
}

#[pymethods]
impl Method {
    #[pyo3(signature = (*given))]
    fn __call__<'py>(&self, given: &Bound<'py, PyTuple>) -> PyResult<Bound<'py, PyAny>> {
        let mut types = self.function.parameters().iter().map(|parameter| parameter.ty);
        let convert = |it| to_value(it, types.next().unwrap_or(Type::of::<Value>()), 0);
        guarded(|| {
            let values = given.as_slice().iter().map(convert).collect::<PyResult<Vec<_>>>()?;
            let result = self.owner.change(|owner| self.function.call_on(owner, &values))?;
            let result = self.function.returns().construct_from(&result).map_err(raise)?;
            to_python(given.py(), &*result, None, 0)
        })
    }
}
