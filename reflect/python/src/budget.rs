//! Stops a script that runs for too long. Another thread keeps the time, so scripts run at full speed.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use pyo3::prelude::*;
use pyo3::types::PyType;

use crate::Error;
use crate::native::interrupt;

#[derive(Clone, Copy)]
struct Running {
    thread: u64,
    since: Instant,
}

pub(crate) struct Watchdog {
    running: Arc<Mutex<Option<Running>>>,
    /// Its thread ends when this is dropped.
    _leash: mpsc::Sender<()>,
}

impl Watchdog {
    pub(crate) fn start(budget: Duration, exception: Py<PyType>) -> Result<Self, Error> {
        let (running, (leash, dropped)) = (Arc::new(Mutex::new(None::<Running>)), mpsc::channel());
        let watched = running.clone();
        let overdue = move || watched.lock().filter(|it| it.since.elapsed() > budget);
        let period = (budget / 8).clamp(Duration::from_millis(1), Duration::from_millis(50));
        let watch = move || {
            while dropped.recv_timeout(period) == Err(RecvTimeoutError::Timeout) {
                if overdue().is_some() {
                    // Asked again with the interpreter held, as the call may have ended meanwhile.
                    Python::attach(|py| {
                        overdue().map(|it| interrupt(py, it.thread, Some(&exception)))
                    });
                }
            }
        };
        std::thread::Builder::new()
            .name("python budget".into())
            .spawn(watch)
            .map_err(Error::Thread)?;
        Ok(Self { running, _leash: leash })
    }

    /// `thread` is the calling thread's id in Python.
    pub(crate) fn time<R>(&self, py: Python, thread: u64, work: impl FnOnce() -> R) -> R {
        *self.running.lock() = Some(Running { thread, since: Instant::now() });
        let result = work();
        *self.running.lock() = None;
        // One that was sent and not yet raised must not strike the next call.
        interrupt(py, thread, None);
        result
    }
}
