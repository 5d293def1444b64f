//! What a program offers its scripts.

use jogak_reflect::{Reflect, Type};
use pyo3::prelude::*;

use crate::callable::{Callable, Names};
use crate::object::{class, class_name, record_of};
use crate::stub::{Stub, is_identifier};
use crate::{Error, native};

type Make =
    Box<dyn for<'py> FnOnce(Python<'py>, Names, &str) -> PyResult<Bound<'py, PyAny>> + Send>;

pub(crate) struct Binding {
    pub(crate) names: Names,
    pub(crate) doc: String,
    pub(crate) parameters: Vec<&'static Type>,
    pub(crate) returns: &'static Type,
    make: Make,
}

/// Functions and classes that scripts import by one name. Every struct that its functions mention
/// becomes a class by itself.
pub struct Module {
    pub(crate) name: String,
    bindings: Vec<Binding>,
    types: Vec<&'static Type>,
}

impl Module {
    /// An empty module.
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), bindings: Vec::new(), types: Vec::new() }
    }

    /// Exposes a function or a closure. `signature` is its name, optionally with names for the
    /// parameters and a docstring: `"heal"`, `"heal(who, amount)"` or `"heal(who, amount): Mends."`.
    pub fn function<S, F: Callable<S>>(&mut self, signature: &str, function: F) -> &mut Self {
        let (head, doc) = signature.split_once(':').unwrap_or((signature, ""));
        let (parameters, returns) = F::types();
        let names = match head.trim().strip_suffix(')').and_then(|head| head.split_once('(')) {
            Some((name, list)) => Names {
                function: name.into(),
                parameters: list.split_terminator(',').map(|name| name.trim().into()).collect(),
            },
            None => Names {
                function: head.trim().into(),
                parameters: (0..parameters.len()).map(|index| format!("arg{index}")).collect(),
            },
        };
        let make: Make = Box::new(move |py, names, doc| native::function(py, function, names, doc));
        self.bindings.push(Binding { names, doc: doc.trim().into(), parameters, returns, make });
        self
    }

    /// Exposes a type that no function mentions.
    pub fn class<T: Reflect>(&mut self) -> &mut Self {
        self.types.push(Type::of::<T>());
        self
    }

    /// The text of `NAME.pyi`, for type checkers and editors. It does not start Python.
    pub fn stub(&self) -> Result<String, Error> {
        self.describe().map(|stub| stub.text)
    }

    pub(crate) fn describe(&self) -> Result<Stub, Error> {
        let refuse = |name: &str, cause| Err(Error::Binding { name: name.into(), cause });
        for Binding { names, parameters, .. } in &self.bindings {
            if names.parameters.len() != parameters.len() {
                return refuse(&names.function, "it needs one name for each parameter");
            }
        }
        let stub = Stub::new(&self.bindings, &self.types);
        let mut members = Vec::from_iter(stub.named.iter().map(|ty| class_name(ty)));
        members.extend(self.bindings.iter().map(|it| it.names.function.clone()));
        let lists = self.bindings.iter().map(|it| &it.names.parameters[..]);
        for list in lists.chain([&members[..], std::slice::from_ref(&self.name)]) {
            for (index, name) in list.iter().enumerate() {
                if !is_identifier(name) {
                    return refuse(name, "Python cannot use this name");
                } else if list[..index].contains(name) {
                    return refuse(name, "the name is used twice");
                }
            }
        }
        Ok(stub)
    }

    pub(crate) fn build<'py>(self, py: Python<'py>, stub: &Stub) -> PyResult<Bound<'py, PyModule>> {
        let module = PyModule::new(py, &self.name)?;
        for &ty in &stub.named {
            // An enum is only an alias in the stub, but annotations must find its name.
            let any = || py.import("typing")?.getattr("Any");
            let value = record_of(ty).map_or_else(any, |_| Ok(class(py, ty)?.into_any()))?;
            module.add(class_name(ty), value)?;
        }
        for Binding { names, doc, make, .. } in self.bindings {
            module.add(names.function.clone(), make(py, names, &doc)?)?;
        }
        Ok(module)
    }
}
