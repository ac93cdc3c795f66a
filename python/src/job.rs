//! Runs a long job on other threads, while the caller's thread listens for Ctrl-C.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use privforge::Progress;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::convert::exception;

const POLL: Duration = Duration::from_millis(50);
/// As much as a program's main thread has.
const STACK_BYTES: usize = 8 << 20;

/// Passes a job's progress on to a Python object with the methods `start`, `advance` and `note`.
pub struct Reporter {
    bar: Option<Py<PyAny>>,
    is_cancelled: AtomicBool,
    /// What one of those methods raised, such as a `KeyboardInterrupt`. It cancels the job.
    raised: Mutex<Option<PyErr>>,
}

impl Reporter {
    pub fn new(bar: Option<Py<PyAny>>) -> Self {
        Self { bar, is_cancelled: AtomicBool::new(false), raised: Mutex::new(None) }
    }

    /// Raises what the bar raised, if anything.
    pub fn check(&self) -> PyResult<()> {
        self.raised.lock().unwrap_or_else(PoisonError::into_inner).take().map_or(Ok(()), Err)
    }

    fn call(&self, method: &str, argument: impl for<'py> IntoPyObject<'py>) {
        // A job that was left running must not call an interpreter that may be shutting down.
        let Some(bar) = self.bar.as_ref().filter(|_| !self.is_cancelled()) else { return };
        if let Err(error) = Python::attach(|py| bar.call_method1(py, method, (argument,)).map(drop)) {
            self.raised.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(error);
            self.is_cancelled.store(true, SeqCst);
        }
    }
}

impl Progress for Reporter {
    fn start(&self, rows: u64) {
        self.call("start", rows);
    }

    fn advance(&self, rows: u64) {
        self.call("advance", rows);
    }

    fn note(&self, text: &str) {
        self.call("note", text);
    }

    fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(SeqCst)
    }
}

/// Runs `job`, which reports to `bar`. After Ctrl-C it is cancelled and waited for, so that it leaves its files in order.
/// A second Ctrl-C stops the wait.
///
/// A job with no bar writes nothing and cannot be cancelled, so Ctrl-C returns at once and leaves it to end by itself.
pub fn run<T: Send + 'static>(
    py: Python<'_>,
    bar: Option<Py<PyAny>>,
    job: impl FnOnce(&dyn Progress) -> privforge::Result<T> + Send + 'static,
) -> PyResult<T> {
    // A pool of its own, since the global one has no threads in a process that was forked.
    let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build();
    let pool = pool.map_err(|error| PyRuntimeError::new_err(error.to_string()))?;
    let reporter = Arc::new(Reporter::new(bar));
    let ((sender, mut receiver), shared) = (mpsc::channel(), Arc::clone(&reporter));
    thread::Builder::new().spawn(move || drop(sender.send(pool.install(|| job(&*shared)))))?;
    match wait(py, &mut receiver) {
        Ok(result) => reporter.check().and(result.map_err(exception)),
        Err(interrupt) => {
            reporter.is_cancelled.store(true, SeqCst);
            if reporter.bar.is_some() {
                let _ = wait(py, &mut receiver);
            }
            Err(interrupt)
        }
    }
}

/// Fails if a signal's handler raises, or the job panics.
fn wait<T: Send>(py: Python<'_>, receiver: &mut Receiver<T>) -> PyResult<T> {
    loop {
        let receiver = &mut *receiver;
        match py.detach(move || receiver.recv_timeout(POLL)) {
            Ok(result) => return Ok(result),
            Err(RecvTimeoutError::Timeout) => py.check_signals()?,
            Err(RecvTimeoutError::Disconnected) => {
                return Err(PyRuntimeError::new_err("privforge panicked, which is a bug"));
            }
        }
    }
}
