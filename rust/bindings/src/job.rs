//! Jobs, and the pool that runs them without the GIL.

use crate::function::{Function, Kind};
use crate::problem::{Fitness, Problem};
use crate::{arrays, isa, parse};
use pyo3::exceptions::{PyOSError, PyRuntimeError};
use pyo3::prelude::*;
use pyo3::types::PyList;
use ssga_core::experiment::{Experiment, Tuning};
use ssga_core::job::{self as core, Outcome};
use ssga_core::pool::{self, Watch};
use ssga_core::takeover::{self, Takeover};
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

enum Work {
    Search(Experiment, Arc<Fitness>),
    Takeover(Takeover),
}

#[derive(Default)]
struct Done {
    searches: Outcome,
    takeovers: Vec<takeover::Block>,
    error: Mutex<Option<PyErr>>,
    seconds: f64,
}

struct Shared {
    work: Work,
    replicates: Range<u64>,
    tuning: Tuning,
    watch: Watch,
    started: OnceLock<Instant>,
    done: OnceLock<Done>,
}

impl Shared {
    fn run(&self) {
        let (started, mut done) = (self.started.get_or_init(Instant::now), Done::default());
        let (replicates, tuning, watch) = (self.replicates.clone(), self.tuning, &self.watch);
        let mut error = None;
        let work = || match &self.work {
            Work::Takeover(takeover) => {
                done.takeovers = takeover.simulate(replicates, tuning, watch)
            }
            Work::Search(of, fitness) => {
                let job = core::Job { of, replicates, tuning, watch };
                done.searches = match &**fitness {
                    Fitness::BuiltIn(source) => job.run(source),
                    Fitness::Function(function) => run_function(&job, function, &mut error),
                };
            }
        };
        // On a rayon thread, a panic that got out would abort the interpreter.
        if catch_unwind(AssertUnwindSafe(work)).is_err() {
            error = Some(PyRuntimeError::new_err("ssga_fast hit a bug in its own engine"));
        }
        done.error = error.into();
        done.seconds = started.elapsed().as_secs_f64();
        _ = self.done.set(done);
    }
}

/// The first error stops the job, which keeps what it had found.
fn run_function(job: &core::Job, function: &Function, error: &mut Option<PyErr>) -> Outcome {
    let mut fail = |cause| {
        *error = Some(cause);
        job.watch.stop();
    };
    let (scale, mut scratch) = (function.scale(), Vec::new());
    match function.kind {
        Kind::Native(address) => job.run_with(scale, &mut |genome| {
            function.call_native(address, genome, &mut scratch).map_err(&mut fail).ok()
        }),
        Kind::Plain => Python::attach(|py| {
            let mut calls = 0u64;
            job.run_with(scale, &mut |genome| {
                calls += 1;
                if calls.is_multiple_of(1 << 14) {
                    // A callable written in C never yields the GIL, which the progress bar needs.
                    py.detach(|| ());
                }
                function.call(py, genome).map_err(&mut fail).ok()
            })
        }),
        Kind::Vectorized => Python::attach(|py| {
            job.run_batched(scale, |genomes, keys| {
                function.evaluate(py, genomes, keys).unwrap_or_else(&mut fail)
            })
        }),
    }
}

#[pyclass(frozen, module = "ssga_fast._core")]
pub struct Job(Arc<Shared>);

#[pymethods]
impl Job {
    /// `spec` is an experiment on `problem`, or a takeover if there is none.
    #[new]
    fn new(spec: &str, problem: Option<&Problem>, start: u64, stop: u64) -> PyResult<Self> {
        let work = match problem {
            Some(problem) => Work::Search(parse(spec)?, problem.0.clone()),
            None => Work::Takeover(parse(spec)?),
        };
        let (replicates, tuning) = (start..stop, Tuning::new(isa()?));
        let (watch, started, done) = Default::default();
        Ok(Self(Shared { work, replicates, tuning, watch, started, done }.into()))
    }

    fn stop(&self) {
        self.0.watch.stop();
    }

    #[getter]
    fn progress(&self) -> f64 {
        self.0.watch.progress()
    }

    #[getter]
    fn started(&self) -> bool {
        self.0.started.get().is_some()
    }

    /// `None` until the job has ended.
    #[getter]
    fn seconds(&self) -> Option<f64> {
        self.0.done.get().map(|done| done.seconds)
    }

    /// An error that stayed here would, by its traceback, form a cycle that Python cannot collect.
    fn take_error(&self, py: Python) -> Option<Py<PyAny>> {
        let error = self.0.done.get()?.error.lock().expect("taking does not panic").take()?;
        Some(error.into_value(py).into_any())
    }

    fn blocks<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        match (&self.0.work, self.0.done.get()) {
            (_, None) => Ok(PyList::empty(py)),
            (Work::Search(of, _), Some(done)) => arrays::searches(py, of, &done.searches),
            (Work::Takeover(of), Some(done)) => arrays::takeovers(py, of, &done.takeovers),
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
