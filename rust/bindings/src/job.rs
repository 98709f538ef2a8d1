//! Jobs, and the pool that runs them without the GIL.

use crate::isa;
use pyo3::exceptions::{PyOSError, PyRuntimeError};
use pyo3::prelude::*;
use pyo3::types::PyList;
use ssga_core::drivers::pool;
use ssga_core::support::control::JobControl;
use ssga_core::support::tuning::Tuning;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

/// What a job does: some replicates of a search, or of a takeover.
pub trait Work: Send + Sync + 'static {
    fn run(&self, assignment: &Assignment) -> Found;
}

/// Turns what a job found into blocks, once someone holds the GIL.
pub type Found = Box<dyn for<'py> Fn(Python<'py>) -> PyResult<Bound<'py, PyList>> + Send + Sync>;

/// What a job is to run, and with what.
pub struct Assignment {
    pub replicates: Range<u64>,
    pub tuning: Tuning,
    pub failure: Failure,
}

/// A job's control, and the first error that stopped it.
#[derive(Clone, Default)]
pub struct Failure(Arc<(JobControl, Mutex<Option<PyErr>>)>);

impl Failure {
    #[inline(always)]
    pub fn control(&self) -> &JobControl {
        &self.0.0
    }

    #[cold]
    pub fn fail(&self, error: PyErr) {
        self.0.1.lock().expect("no holder panics").get_or_insert(error);
        self.control().stop();
    }

    pub fn take(&self) -> Option<PyErr> {
        self.0.1.lock().expect("no holder panics").take()
    }
}

struct Shared {
    work: Box<dyn Work>,
    assignment: Assignment,
    started: OnceLock<Instant>,
    /// What was found, and the seconds that it took.
    done: OnceLock<(Option<Found>, f64)>,
}

impl Shared {
    fn run(&self) {
        let started = self.started.get_or_init(Instant::now);
        // On a rayon thread, a panic that got out would abort the interpreter.
        let found = catch_unwind(AssertUnwindSafe(|| self.work.run(&self.assignment))).ok();
        if found.is_none() {
            self.assignment
                .failure
                .fail(PyRuntimeError::new_err("ssga_fast hit a bug in its own engine"));
        }
        _ = self.done.set((found, started.elapsed().as_secs_f64()));
    }
}

#[pyclass(frozen, module = "ssga_fast._core")]
pub struct Job(Arc<Shared>);

impl Job {
    pub fn new(work: impl Work, replicates: Range<u64>) -> PyResult<Self> {
        let assignment =
            Assignment { replicates, tuning: Tuning::new(isa()?), failure: Failure::default() };
        let (started, done) = Default::default();
        Ok(Self(Shared { work: Box::new(work), assignment, started, done }.into()))
    }
}

#[pymethods]
impl Job {
    fn stop(&self) {
        self.0.assignment.failure.control().stop();
    }

    #[getter]
    fn progress(&self) -> f64 {
        self.0.assignment.failure.control().progress()
    }

    #[getter]
    fn started(&self) -> bool {
        self.0.started.get().is_some()
    }

    /// `None` until the job has ended.
    #[getter]
    fn seconds(&self) -> Option<f64> {
        self.0.done.get().map(|&(_, seconds)| seconds)
    }

    /// An error that stayed here would, by its traceback, form a cycle that Python cannot collect.
    fn take_error(&self, py: Python) -> Option<Py<PyAny>> {
        self.0.done.get()?;
        Some(self.0.assignment.failure.take()?.into_value(py).into_any())
    }

    fn blocks<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        match self.0.done.get() {
            Some((Some(found), _)) => found(py),
            _ => Ok(PyList::empty(py)),
        }
    }
}

#[pyclass(frozen, module = "ssga_fast._core")]
pub struct Pool(pool::Pool<u64>);

#[pymethods]
impl Pool {
    #[new]
    fn new(threads: usize) -> PyResult<Self> {
        let refused =
            |error| PyOSError::new_err(format!("cannot start {threads} threads: {error}"));
        pool::Pool::new(threads).map(Self).map_err(refused)
    }

    fn submit(&self, job: &Job, ticket: u64) {
        let job = job.0.clone();
        self.0.spawn(move || {
            job.run();
            ticket
        });
    }

    /// Like `submit`, but runs the job at once on the calling thread, and keeps the GIL.
    fn run_here(&self, job: &Job, ticket: u64) {
        job.0.run();
        self.0.report(ticket);
    }

    /// The tickets of the jobs that have ended. Waits without the GIL for the first.
    fn finished(&self, py: Python, timeout: f64) -> Vec<u64> {
        py.detach(|| self.0.finished(Duration::from_secs_f64(timeout)))
    }
}
