//! Where the value behind a Python object is.

use std::sync::Arc;

use jogak_reflect::prelude::*;
use jogak_reflect::{Patch, Path, Value};
use parking_lot::Mutex;
use pyo3::exceptions::{PyReferenceError, PyRuntimeError};
use pyo3::prelude::*;

use crate::error::{guarded, raise};
use crate::handle::{Cell, HandleError, find};

#[derive(Clone)]
pub(crate) enum Root {
    /// Python's own copy.
    Owned(Cell),
    /// The id of a [`Shared`](crate::Shared).
    Shared(u64),
}

/// A value inside a root, so that `body.position.x = 1` changes the body.
#[pyclass(frozen)]
#[derive(Clone)]
pub(crate) struct Place {
    pub(crate) root: Root,
    pub(crate) path: Path,
}

impl Place {
    pub(crate) fn owning(value: Box<dyn Reflect>) -> Self {
        Self { root: Root::Owned(Arc::new(Mutex::new(value))), path: Path::ROOT }
    }

    pub(crate) fn join(&self, step: impl Into<Value>) -> Self {
        Self { root: self.root.clone(), path: self.path.join(step) }
    }

    /// The id that a handle to it has, if it is the whole of a shared value.
    pub(crate) fn id(&self) -> Option<u64> {
        match self.root {
            Root::Shared(id) if self.path.0.is_empty() => Some(id),
            _ => None,
        }
    }

    fn lend_root<R>(&self, work: impl FnOnce(&mut dyn Reflect) -> PyResult<R>) -> PyResult<R> {
        let cell = match &self.root {
            Root::Owned(cell) => cell.clone(),
            Root::Shared(id) => {
                find(*id).map_err(|it| PyReferenceError::new_err(it.to_string()))?
            }
        };
        let in_use = || PyRuntimeError::new_err(HandleError::InUse.to_string());
        let mut root = cell.try_lock().ok_or_else(in_use)?;
        guarded(|| work(&mut **root))
    }

    /// Through getters.
    pub(crate) fn read<R>(&self, work: impl FnOnce(&dyn Reflect) -> PyResult<R>) -> PyResult<R> {
        self.lend_root(|root| self.path.with(root, work).map_err(raise)?)
    }

    /// Through setters.
    pub(crate) fn write(&self, value: Value) -> PyResult<()> {
        let patch = Patch::new().set(self.path.clone(), value);
        self.lend_root(|root| patch.apply(root).map(drop).map_err(raise))
    }

    /// A value inside its root is changed as a copy, which then goes back through setters.
    pub(crate) fn change<R>(
        &self,
        work: impl FnOnce(&mut dyn Reflect) -> Result<R, jogak_reflect::Error>,
    ) -> PyResult<R> {
        if self.path.0.is_empty() {
            return self.lend_root(|root| work(root).map_err(raise));
        }
        let (before, mut changed) = (self.read(copy)?, self.read(copy)?);
        let result = guarded(|| work(&mut *changed).map_err(raise))?;
        let mut patch = Patch::diff(&*before, &*changed).map_err(raise)?.through_setters();
        for edit in &mut patch.edits {
            edit.path.0.splice(..0, self.path.0.iter().cloned());
        }
        self.lend_root(|root| patch.apply(root).map(|_| result).map_err(raise))
    }
}

pub(crate) fn copy(value: &dyn Reflect) -> PyResult<Box<dyn Reflect>> {
    value.to_value().and_then(|stored| value.reflect_type().construct_from(&stored)).map_err(raise)
}
