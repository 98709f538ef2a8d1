//! Takeover simulations as jobs.

use crate::arrays::set_columns;
use crate::job::{Assignment, Found, Job, Work};
use crate::parse;
use numpy::PyArray2;
use numpy::ndarray::Array2;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};
use ssga_core::takeover::{Block, Takeover, marks};

#[pyfunction]
pub fn takeover_job(spec: &str, start: u64, stop: u64) -> PyResult<Job> {
    Job::new(Simulation(parse(spec)?), start..stop)
}

/// The steps at which a takeover's growth is recorded, up to the first at or past `until`.
#[pyfunction]
pub fn growth_marks(population: u32, until: u64) -> Vec<u64> {
    marks(population).take(marks(population).take_while(|&mark| mark < until).count() + 1).collect()
}

struct Simulation(Takeover);

impl Work for Simulation {
    fn run(&self, Assignment { replicates, tuning, failure }: &Assignment) -> Found {
        let takeover = self.0;
        let done = takeover.simulate(replicates.clone(), *tuning, failure.watch());
        Box::new(move |py| blocks(py, &takeover, &done))
    }
}

/// The curve's rows are the marked steps, and the copies then in the runs that had not ended.
fn blocks<'py>(py: Python<'py>, of: &Takeover, done: &[Block]) -> PyResult<Bound<'py, PyList>> {
    let blocks = PyList::empty(py);
    for block in done {
        let columns = PyDict::new(py);
        set_columns!(columns,
            "replicate": (block.start as i64..).take(block.steps.len()),
            "taken_over": block.taken_over.iter().copied(),
            "steps": block.steps.iter().map(|&steps| steps as i64),
        );
        // One more mark, past the end of every run, closes the curve.
        let copies = block.copies.iter().copied().chain([0]);
        let points: Vec<_> =
            marks(of.population).zip(copies).map(|(step, copies)| [step, copies]).collect();
        let curve = Array2::from_shape_fn((2, points.len()), |(row, at)| points[at][row] as f64);
        blocks.append((columns, PyArray2::from_owned_array(py, curve)))?;
    }
    Ok(blocks)
}
