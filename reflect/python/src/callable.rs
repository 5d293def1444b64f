//! Closures of every arity.

use std::fmt::Display;

use jogak_reflect::{Reflect, Type};
use pyo3::exceptions::{PyRuntimeError, PyTypeError};
use pyo3::prelude::*;

use crate::from_python::{extract, extract_quickly};
use crate::to_python::give;

/// A function or closure of up to 24 reflected arguments. It returns a reflected value, or a `Result`
/// of one, whose error is raised as a `RuntimeError`. `Signature` is always inferred.
pub trait Callable<Signature>: Send + Sync + 'static {
    #[doc(hidden)]
    fn types() -> (Vec<&'static Type>, &'static Type);
    #[doc(hidden)]
    fn invoke<'py>(
        &self,
        py: Python<'py>,
        names: &Names,
        arguments: &[Bound<'py, PyAny>],
    ) -> PyResult<Bound<'py, PyAny>>;
}

/// A function's name and those of its parameters.
#[derive(Clone)]
#[allow(unreachable_pub, reason = "it is part of a hidden method")]
pub struct Names {
    pub(crate) function: String,
    pub(crate) parameters: Vec<String>,
}

impl Names {
    #[cold]
    fn miscounted(&self, found: usize) -> PyErr {
        let (name, count) = (&self.function, self.parameters.len());
        let list = self.parameters.join(", ");
        PyTypeError::new_err(format!("{name}({list}) takes {count} arguments, not {found}"))
    }

    #[cold]
    fn blame(&self, py: Python, index: usize, error: PyErr) -> PyErr {
        let (name, parameter) = (&self.function, &self.parameters[index]);
        let text = format!("{name}(), argument `{parameter}`: {}", error.value(py));
        PyErr::from_type(error.get_type(py), text)
    }
}

/// `Plain` is `()` for a value, and the error's type in a tuple for a `Result`.
#[allow(unreachable_pub, reason = "it bounds a public trait's implementations")]
pub trait Returns<Plain> {
    type Value: Reflect;
    fn into_result(self) -> PyResult<Self::Value>;
}

impl<T: Reflect> Returns<()> for T {
    type Value = T;

    fn into_result(self) -> PyResult<T> {
        Ok(self)
    }
}

impl<T: Reflect, E: Display> Returns<(E,)> for Result<T, E> {
    type Value = T;

    fn into_result(self) -> PyResult<T> {
        self.map_err(|error| PyRuntimeError::new_err(error.to_string()))
    }
}

macro_rules! callable {
    ($($argument:ident)*) => {
        impl<Function, Output, Plain, $($argument: Reflect),*>
            Callable<(Output, Plain, $($argument,)*)> for Function
        where
            Function: Fn($($argument),*) -> Output + Send + Sync + 'static,
            Output: Returns<Plain>,
        {
            fn types() -> (Vec<&'static Type>, &'static Type) {
                (vec![$(Type::of::<$argument>()),*], Type::of::<Output::Value>())
            }

            #[inline]
            #[allow(non_snake_case, unused, reason = "a type's name also names its value")]
            fn invoke<'py>(
                &self,
                py: Python<'py>,
                names: &Names,
                arguments: &[Bound<'py, PyAny>],
            ) -> PyResult<Bound<'py, PyAny>> {
                let [$($argument),*] = arguments else {
                    return Err(names.miscounted(arguments.len()));
                };
                let mut index = 0;
                $(
                    let $argument = match extract_quickly($argument) {
                        Some(value) => value,
                        None => extract($argument).map_err(|it| names.blame(py, index, it))?,
                    };
                    index += 1;
                )*
                give(py, self($($argument),*).into_result()?)
            }
        }
        callable!(@fewer $($argument)*);
    };
    (@fewer) => {};
    (@fewer $first:ident $($rest:ident)*) => { callable!($($rest)*); };
}

callable!(A B C D E F G H I J K L M N O P Q R S T U V W X);
