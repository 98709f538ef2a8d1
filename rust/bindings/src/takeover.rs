//! Takeover simulations as jobs.

use crate::arrays::set_columns;
use crate::job::{Assignment, Found, Job, Work};
use crate::parse;
use crate::rule::{Rule, rules};
use numpy::PyArray2;
use numpy::ndarray::Array2;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};
use ssga_core::takeover::{Block, Ending, Takeover, marks, marks_until};

#[pyfunction]
pub fn takeover_job(
    spec: &str,
    start: u64,
    stop: u64,
    selection: Option<Rule>,
    replacement: Option<Rule>,
) -> PyResult<Job> {
    Job::new(Simulation { takeover: parse(spec)?, selection, replacement }, start..stop)
}

/// The steps at which a takeover's growth is recorded, up to the first at or past `until`.
#[pyfunction]
pub fn growth_marks(population: u32, generational: bool, until: u64) -> Vec<u64> {
    marks_until(population, generational, until)
}

struct Simulation {
    takeover: Takeover,
    selection: Option<Rule>,
    replacement: Option<Rule>,
}

impl Work for Simulation {
    fn run(&self, Assignment { replicates, tuning, failure }: &Assignment) -> Found {
        let takeover = self.takeover;
        let rules = rules(self.selection.as_ref(), self.replacement.as_ref(), failure);
        let done = takeover.simulate(replicates.clone(), &rules, *tuning, failure.watch());
        Box::new(move |py| blocks(py, &takeover, &done))
    }
}

/// The curve's rows are the marked steps, and the copies then in the runs that had not ended.
fn blocks<'py>(
    py: Python<'py>,
    takeover: &Takeover,
    done: &[Block],
) -> PyResult<Bound<'py, PyList>> {
    let blocks = PyList::empty(py);
    for block in done {
        let columns = PyDict::new(py);
        set_columns!(columns,
            "replicate": (block.start as i64..).take(block.steps.len()),
            "taken_over": block.endings.iter().map(|&ending| ending == Ending::TakenOver),
            "steps": block.steps.iter().map(|&steps| steps as i64),
            "unfinished": block.endings.iter().map(|&ending| ending == Ending::Unfinished),
        );
        // One more mark, past the end of every run, closes the curve.
        let copies = block.copies.iter().copied().chain([0]);
        let steps = marks(takeover.population, takeover.is_generational());
        let points: Vec<_> = steps.zip(copies).map(<[u64; 2]>::from).collect();
        let curve = Array2::from_shape_fn((2, points.len()), |(row, at)| points[at][row] as f64);
        blocks.append((columns, PyArray2::from_owned_array(py, curve)))?;
    }
    Ok(blocks)
}
