//! Loads, calls and reloads scripts.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use jogak_reflect::{Reflect, Shape, Type};
use jogak_watch::{Watch, Watcher};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBytes, PyTuple, PyType};

use crate::budget::Watchdog;
use crate::error::guarded;
use crate::from_python::{extract, extract_quickly};
use crate::stub::is_identifier;
use crate::to_python::give;
use crate::{Error, Exception, Module};

static LOADER: PyOnceLock<Py<PyModule>> = PyOnceLock::new();
static NEXT_SET: AtomicU64 = AtomicU64::new(0);

/// How [`Scripts`] run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    /// How long one call, or one load of all scripts, may take: five seconds by default. A thread
    /// keeps the time, and with `None` there is none.
    pub budget: Option<Duration>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { budget: Some(Duration::from_secs(5)) }
    }
}

/// A set of scripts that import each other and one [`Module`]. Sets share the process's interpreter
/// and its standard library, but not their modules.
pub struct Scripts {
    loader: Py<PyAny>,
    thread_id: Py<PyAny>,
    watchdog: Option<Watchdog>,
    folder: Option<(PathBuf, Watch)>,
}

impl Scripts {
    /// Starts Python if it is not running. There are no scripts yet.
    pub fn new(module: Module, settings: Settings) -> Result<Self, Error> {
        let stub = module.describe()?;
        Python::initialize();
        let (loader, thread_id, timeout) = Python::attach(|py| {
            let compile = || {
                let code = std::ffi::CString::new(include_str!("loader.py"))?;
                PyModule::from_code(py, &code, c"<jogak-python>", c"_jogak_loader")
                    .map(Bound::unbind)
            };
            let code = LOADER.get_or_try_init(py, compile)?.bind(py);
            let prefix = format!("scripts{}:", NEXT_SET.fetch_add(1, Ordering::Relaxed));
            let loader = code.call_method1("Loader", (prefix, module.build(py, &stub)?))?;
            let timeout = code.getattr("Timeout")?.cast_into::<PyType>()?;
            Ok((loader.unbind(), code.getattr("thread_id")?.unbind(), timeout.unbind()))
        })
        .map_err(undescribed)?;
        let watchdog =
            settings.budget.map(|budget| Watchdog::start(budget, timeout)).transpose()?;
        Ok(Self { loader, thread_id, watchdog, folder: None })
    }

    /// Replaces all scripts with these files, given as paths and contents: `enemy.py` is the module
    /// `enemy`, and other kinds of file are left out. After an error the old scripts are in place.
    ///
    /// Instances of the old classes move to the new ones, and the globals that a script names in
    /// `__keep__` keep their values.
    pub fn load(
        &mut self,
        files: impl IntoIterator<Item = (impl AsRef<Path>, impl AsRef<[u8]>)>,
    ) -> Result<(), Error> {
        let loaded = self.run(|loader| {
            let sources = Vec::from_iter(files.into_iter().filter_map(|(path, text)| {
                let (path, text) = (path.as_ref(), PyBytes::new(loader.py(), text.as_ref()));
                Some((module_name(path)?.to_owned(), path.display().to_string(), text))
            }));
            loader.call_method1("load", (sources,)).map(drop)
        });
        self.tidy("settle").and(loaded)
    }

    /// [Loads](Self::load) the `.py` files of a folder, and has a thread watch it for
    /// [`poll`](Self::poll). It stays watched if the load fails.
    pub fn watch(&mut self, folder: impl AsRef<Path>) -> Result<(), Error> {
        let folder = folder.as_ref();
        self.folder = Some((folder.into(), Watcher::new()?.watch([folder])?));
        self.load(read_folder(folder)?)
    }

    /// Loads the watched folder again if a script was saved, and returns the outcome. Call it once a frame.
    pub fn poll(&mut self) -> Option<Result<(), Error>> {
        let (folder, watch) = self.folder.as_mut()?;
        let saved = watch.poll().iter().any(|path| module_name(path).is_some());
        saved.then(|| read_folder(folder)).map(|files| self.load(files?))
    }

    /// Goes back to the scripts before the last load, as when an edit loads but raises once it is
    /// called. Returns false if there are none; seven earlier versions are kept.
    pub fn revert(&mut self) -> Result<bool, Error> {
        let reverted = self.run(|loader| loader.call_method0("revert")?.extract());
        self.tidy("settle").and(reverted)
    }

    /// Calls `"module.function"`. `arguments` is a tuple, or else the only argument.
    pub fn call<R: Reflect>(
        &mut self,
        function: &str,
        arguments: impl Reflect,
    ) -> Result<R, Error> {
        self.run(|loader| {
            let py = loader.py();
            let count = tuple_length(arguments.reflect_type());
            let (given, mut all) =
                (give(py, arguments)?, vec![function.into_pyobject(py)?.into_any()]);
            match count {
                Some(0) => {}
                Some(2..) => all.extend(given.cast_into::<PyTuple>()?),
                // A tuple of one crosses as its item.
                _ => all.push(given),
            }
            let result = loader.call_method1(pyo3::intern!(py, "call"), PyTuple::new(py, all)?)?;
            extract_quickly(&result).map_or_else(|| extract(&result), Ok)
        })
    }

    fn run<R>(&self, work: impl FnOnce(&Bound<PyAny>) -> PyResult<R>) -> Result<R, Error> {
        Python::attach(|py| {
            let loader = self.loader.bind(py);
            let thread =
                self.thread_id.call0(py).and_then(|id| id.extract(py)).map_err(undescribed)?;
            let result = match &self.watchdog {
                Some(watchdog) => watchdog.time(py, thread, || guarded(|| work(loader))),
                None => guarded(|| work(loader)),
            };
            result.map_err(|error| describe(loader, &error).unwrap_or_else(|_| undescribed(error)))
        })
    }

    /// The loader's own housekeeping, which no budget may cut short.
    fn tidy(&self, method: &str) -> Result<(), Error> {
        Python::attach(|py| self.loader.call_method0(py, method).map(drop)).map_err(undescribed)
    }
}

impl Drop for Scripts {
    fn drop(&mut self) {
        let _ = self.tidy("close");
    }
}

fn tuple_length(ty: &Type) -> Option<usize> {
    match ty.shape() {
        Shape::Struct(record) if ty.name().starts_with('(') => Some(record.fields().len()),
        _ => None,
    }
}

/// Editors' lock and backup files have none.
fn module_name(path: &Path) -> Option<&str> {
    path.file_name()?.to_str()?.strip_suffix(".py").filter(|name| is_identifier(name))
}

fn read_folder(folder: &Path) -> Result<Vec<(PathBuf, Vec<u8>)>, Error> {
    let failed = |path: &Path, cause| Error::Io { path: path.into(), cause };
    let mut files = Vec::new();
    for entry in folder.read_dir().map_err(|cause| failed(folder, cause))? {
        let path = entry.map_err(|cause| failed(folder, cause))?.path();
        if module_name(&path).is_some() && path.is_file() {
            let text = std::fs::read(&path).map_err(|cause| failed(&path, cause))?;
            files.push((path, text));
        }
    }
    Ok(files)
}

fn describe(loader: &Bound<PyAny>, error: &PyErr) -> PyResult<Error> {
    let raised = error.clone_ref(loader.py()).into_value(loader.py());
    let (late, kind, message, place, traceback) =
        loader.call_method1("describe", (raised,))?.extract()?;
    let exception = Box::new(Exception { kind, message, place, traceback });
    Ok(if late { Error::Timeout(exception) } else { Error::Raised(exception) })
}

/// For an exception that the loader cannot describe.
fn undescribed(error: PyErr) -> Error {
    let message = error.to_string();
    Error::Raised(Box::new(Exception { kind: "Error".into(), message, ..Exception::default() }))
}
