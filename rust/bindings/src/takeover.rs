//! Takeover simulations as jobs.

use crate::arrays::set_columns;
use crate::code::Code;
use crate::job::{Assignment, Found, Job, Work};
use crate::parse;
use numpy::PyArray2;
use numpy::ndarray::Array2;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};
use ssga_core::support::control::Halt;
use ssga_core::takeover::{
    AlgorithmTakeover, Block, Ending, Outline, Takeover, checkpoints, checkpoints_until,
};

#[pyfunction]
#[pyo3(signature = (spec, start, stop, **code))]
pub fn takeover_job(
    spec: &str,
    start: u64,
    stop: u64,
    code: Option<&Bound<PyDict>>,
) -> PyResult<Job> {
    let code = Code::from_keywords(code)?;
    Job::new(Simulation::<Takeover> { takeover: parse(spec)?, code }, start..stop)
}

#[pyfunction]
#[pyo3(signature = (spec, start, stop, **code))]
pub fn algorithm_takeover_job(
    spec: &str,
    start: u64,
    stop: u64,
    code: Option<&Bound<PyDict>>,
) -> PyResult<Job> {
    let takeover = AlgorithmTakeover::new(parse(spec)?).map_err(PyValueError::new_err)?;
    Job::new(Simulation { takeover, code: Code::from_keywords(code)? }, start..stop)
}

/// The steps at which a takeover's growth is recorded, up to the first at or past `until`.
#[pyfunction]
pub fn growth_checkpoints(population: u32, generational: bool, until: u64) -> Vec<u64> {
    checkpoints_until(population, generational, until)
}

struct Simulation<T> {
    takeover: T,
    code: Code,
}

impl Work for Simulation<Takeover> {
    fn run(&self, Assignment { replicates, tuning, failure }: &Assignment) -> Found {
        let (outline, rules) = (self.takeover.outline(), self.code.rules(failure));
        let done = self.takeover.simulate(replicates.clone(), &rules, *tuning, failure.control());
        Box::new(move |py| blocks(py, outline, &done))
    }
}

impl Work for Simulation<AlgorithmTakeover> {
    fn run(&self, Assignment { replicates, tuning, failure }: &Assignment) -> Found {
        let (outline, rules) = (self.takeover.outline, self.code.rules(failure));
        let (done, ending) =
            self.takeover.simulate(replicates.clone(), &rules, *tuning, failure.control());
        if let Err(Halt::Refused(cause)) = ending {
            failure.fail(PyValueError::new_err(cause));
        }
        Box::new(move |py| blocks(py, outline, &done))
    }
}

/// The curve's rows are the marked steps, and the copies then in the runs that had not ended.
fn blocks<'py>(py: Python<'py>, outline: Outline, done: &[Block]) -> PyResult<Bound<'py, PyList>> {
    let blocks = PyList::empty(py);
    for block in done {
        let columns = PyDict::new(py);
        set_columns!(columns,
            "replicate": (block.start as i64..).take(block.steps.len()),
            "taken_over": block.endings.iter().map(|&ending| ending == Ending::TakenOver),
            "steps": block.steps.iter().map(|&steps| steps as i64),
            "unfinished": block.endings.iter().map(|&ending| ending == Ending::Unfinished),
        );
        // One more checkpoint, past the end of every run, closes the curve.
        let copies = block.copies.iter().copied().chain([0]);
        let steps = checkpoints(outline.population, outline.is_generational);
        let points: Vec<_> = steps.zip(copies).map(<[u64; 2]>::from).collect();
        let curve = Array2::from_shape_fn((2, points.len()), |(row, at)| points[at][row] as f64);
        blocks.append((columns, PyArray2::from_owned_array(py, curve)))?;
    }
    Ok(blocks)
}
