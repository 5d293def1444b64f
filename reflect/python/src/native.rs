//! The two things that pyo3 has no safe call for.

use std::ffi::{CString, c_long};
use std::ptr::{null, null_mut};

use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::PyType;

use crate::callable::{Callable, Names};
use crate::error::guarded;

/// All that a Python function object points to. A capsule owns it, and the function owns that.
struct Closure<F> {
    function: F,
    names: Names,
    definition: ffi::PyMethodDef,
    _texts: [CString; 2],
}

/// A built-in function with an entry point of its own, which takes its arguments as an array.
/// pyo3's closures share one, and have a tuple made for each call.
pub(crate) fn function<'py, S, F: Callable<S>>(
    py: Python<'py>,
    function: F,
    names: Names,
    doc: &str,
) -> PyResult<Bound<'py, PyAny>> {
    let texts = [CString::new(&*names.function)?, CString::new(doc)?];
    let definition = ffi::PyMethodDef {
        ml_name: texts[0].as_ptr(),
        ml_meth: ffi::PyMethodDefPointer { PyCFunctionFast: enter::<S, F> },
        ml_flags: ffi::METH_FASTCALL,
        ml_doc: texts[1].as_ptr(),
    };
    let closure = Box::into_raw(Box::new(Closure { function, names, definition, _texts: texts }));
    // SAFETY: the thread is attached, and both calls return a new reference or null. The definition
    // lives as long as the capsule, which the function releases last.
    unsafe {
        let capsule = ffi::PyCapsule_New(closure.cast(), null(), Some(release::<F>));
        let capsule = Bound::from_owned_ptr_or_err(py, capsule)?;
        let definition = &raw mut (*closure).definition;
        let made = ffi::PyCFunction_NewEx(definition, capsule.as_ptr(), null_mut());
        Bound::from_owned_ptr_or_err(py, made)
    }
}

unsafe extern "C" fn release<F>(capsule: *mut ffi::PyObject) {
    // SAFETY: Python calls this once, on the capsule that `function` made of such a box.
    let closure = unsafe { Box::from_raw(ffi::PyCapsule_GetPointer(capsule, null()).cast()) };
    let _ = guarded(|| {
        drop::<Box<Closure<F>>>(closure);
        Ok(())
    });
}

unsafe extern "C" fn enter<S, F: Callable<S>>(
    capsule: *mut ffi::PyObject,
    arguments: *mut *mut ffi::PyObject,
    count: ffi::Py_ssize_t,
) -> *mut ffi::PyObject {
    // SAFETY: Python calls this attached, with the capsule that `function` made and `count` objects
    // that outlive the call. A `Bound` has a pointer's layout, and these are only borrowed.
    let (py, closure, arguments) = unsafe {
        let closure = &*ffi::PyCapsule_GetPointer(capsule, null()).cast::<Closure<F>>();
        let arguments: &[Bound<PyAny>] = match count {
            0 => &[],
            _ => std::slice::from_raw_parts(arguments.cast(), count as usize),
        };
        (Python::assume_attached(), closure, arguments)
    };
    match guarded(|| closure.function.invoke(py, &closure.names, arguments)) {
        Ok(result) => result.into_ptr(),
        Err(error) => {
            error.restore(py);
            null_mut()
        }
    }
}

/// Has a thread raise an exception at its next bytecode, or with `None` takes that back.
pub(crate) fn interrupt(_attached: Python, thread: u64, exception: Option<&Py<PyType>>) {
    // SAFETY: the calling thread is attached, and the class is borrowed. An unknown id is ignored.
    unsafe {
        ffi::PyThreadState_SetAsyncExc(thread as c_long, exception.map_or(null_mut(), Py::as_ptr));
    }
}
