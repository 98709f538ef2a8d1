//! Turns results into NumPy arrays. A block is a pair: its columns by name, and its curve.

use numpy::ndarray::{Array2, ArrayView2, Axis, s};
use numpy::{PyArray2, PyReadonlyArray2};
use pyo3::exceptions::PyValueError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};
use ssga_core::drivers::genealogy::Genealogy;
use ssga_core::drivers::job::Outcome;
use ssga_core::engine::Plan;
use ssga_core::engine::moments::Moments;
use ssga_core::engine::recorder::Run;
use ssga_core::spec::Experiment;

/// NumPy gets copies. To hand it a vector takes a second object, which costs more for short columns.
macro_rules! set_columns {
    ($columns:expr, $($name:literal: $values:expr,)*) => {
        $($columns.set_item(pyo3::intern!($columns.py(), $name), numpy::PyArray1::from_slice($columns.py(), &Vec::from_iter($values)))?;)*
    };
}
pub(crate) use set_columns;

pub fn searches<'py>(
    py: Python<'py>,
    Plan { experiment, schedule, .. }: &Plan,
    outcome: &Outcome,
) -> PyResult<Bound<'py, PyList>> {
    let checkpoints = &schedule.checkpoints;
    let axes = Array2::from_shape_fn((2, checkpoints.len()), |(row, at)| {
        [checkpoints[at].generation, checkpoints[at].evaluations][row] as f64
    });
    let blocks = PyList::empty(py);
    for block in &outcome.blocks {
        let columns = run_columns(py, experiment, block.trace.start, &block.runs)?;
        blocks.append((columns, curve(py, axes.view(), &block.trace)))?;
    }
    for (index, run) in &outcome.interrupted {
        blocks
            .append((run_columns(py, experiment, *index, std::slice::from_ref(run))?, py.None()))?;
    }
    if let Some(genealogy) = &outcome.genealogy {
        blocks.append((individual_columns(py, experiment.bits, genealogy)?, py.None()))?;
    }
    Ok(blocks)
}

/// A row for each individual. -1 stands for no parent, no slot and no death.
fn individual_columns<'py>(
    py: Python<'py>,
    bits: usize,
    Genealogy { log, scale }: &Genealogy,
) -> PyResult<Bound<'py, PyDict>> {
    let (columns, each) = (PyDict::new(py), || log.individuals.iter());
    let or_none = |value: Option<u32>| value.map_or(-1, i64::from);
    set_columns!(columns,
        "origin": each().map(|individual| individual.origin as i8),
        "parent": each().map(|individual| or_none(individual.parents[0])),
        "other_parent": each().map(|individual| or_none(individual.parents[1])),
        "fitness": each().map(|individual| individual.key.map_or(f64::NAN, |key| scale.value(key))),
        "slot": each().map(|individual| or_none(individual.slot)),
        "island": each().map(|individual| i64::from(individual.island)),
        "born": each().map(|individual| individual.born as i64),
        "died": each().map(|individual| individual.died.map_or(-1, |died| died as i64)),
    );
    let genomes: Vec<_> = log.genomes.chunks_exact(bits.div_ceil(64)).collect();
    columns.set_item(intern!(py, "genome"), packed(py, bits, &genomes))?;
    Ok(columns)
}

fn run_columns<'py>(
    py: Python<'py>,
    experiment: &Experiment,
    start: u64,
    runs: &[Run],
) -> PyResult<Bound<'py, PyDict>> {
    let (columns, each) = (PyDict::new(py), || runs.iter());
    set_columns!(columns,
        "replicate": (start as i64..).take(runs.len()),
        "first": each().map(|run| run.first),
        "best": each().map(|run| run.best),
        "best_at": each().map(|run| run.best_at as i64),
        "final_best": each().map(|run| run.final_best),
        "final_mean": each().map(|run| run.final_mean),
        "previous_best": each().map(|run| run.previous_best),
        "evaluations": each().map(|run| run.evaluations as i64),
        "solved_at": each().map(|run| run.solved_at.unwrap_or(0) as i64),
        "stopped": each().map(|run| run.stopped as i8),
    );
    let genomes: Vec<_> = each().map(|run| &run.genome).collect();
    columns.set_item(intern!(py, "genome"), packed(py, experiment.bits, &genomes))?;
    if experiment.is_uncertain() {
        set_columns!(columns,
            "best_observed": each().map(|run| run.best_observed),
            "online": each().map(|run| run.online),
            "offline": each().map(|run| run.offline),
        );
    }
    let measures = experiment.measures.len();
    if measures > 0 {
        let finals =
            Array2::from_shape_fn((runs.len(), measures), |(row, at)| runs[row].measures[at]);
        columns.set_item(intern!(py, "measures"), PyArray2::from_owned_array(py, finals))?;
    }
    if experiment.algorithm.asynchronous().is_some() {
        set_columns!(columns, "time": each().map(|run| run.measures[measures]),);
    }
    if experiment.improvements {
        // Each is a row of evaluations over a row of new bests.
        let matrix = |Run { improvements, .. }: &Run| {
            let cell =
                |(row, at): (usize, usize)| [improvements[at].0 as f64, improvements[at].1][row];
            let matrix = Array2::from_shape_fn((2, improvements.len()), cell);
            PyArray2::from_owned_array(py, matrix).into_any().unbind()
        };
        set_columns!(columns, "improvements": each().map(matrix),);
    }
    Ok(columns)
}

/// A row of bytes for each genome.
pub fn packed<'py>(
    py: Python<'py>,
    bits: usize,
    genomes: &[impl AsRef<[u64]>],
) -> Bound<'py, PyArray2<u8>> {
    let byte = |(row, at): (usize, usize)| genomes[row].as_ref()[at / 8].to_le_bytes()[at % 8];
    PyArray2::from_owned_array(py, Array2::from_shape_fn((genomes.len(), bits.div_ceil(8)), byte))
}

/// The rows are the generation and evaluations of each checkpoint, then each measure's mean and M2.
fn curve<'py>(
    py: Python<'py>,
    axes: ArrayView2<f64>,
    trace: &Moments,
) -> Bound<'py, PyArray2<f64>> {
    let measures = trace.mean.len() / axes.ncols();
    let curve = Array2::from_shape_fn((2 + 2 * measures, axes.ncols()), |(row, at)| match row {
        0 | 1 => axes[(row, at)],
        _ => [&trace.mean, &trace.m2][row % 2][at * measures + row / 2 - 1],
    });
    PyArray2::from_owned_array(py, curve)
}

/// Merges the curves of (start, count, curve) blocks, which must be disjoint and in order.
#[pyfunction]
pub fn pool_traces<'py>(
    py: Python<'py>,
    blocks: Vec<(u64, u64, PyReadonlyArray2<f64>)>,
) -> PyResult<Bound<'py, PyArray2<f64>>> {
    let first = blocks.first().map(|block| block.2.as_array());
    let first =
        first.filter(|first| blocks.iter().all(|block| block.2.as_array().dim() == first.dim()));
    let first =
        first.ok_or_else(|| PyValueError::new_err("the traces have different checkpoints"))?;
    let moments = blocks.iter().map(|&(start, count, ref curve)| {
        let every_other =
            |from: usize| curve.as_array().slice(s![from..;2, ..]).t().iter().copied().collect();
        Moments { start, count, mean: every_other(2), m2: every_other(3) }
    });
    let pooled = Moments::pool(moments.collect()).expect("there is a first block");
    Ok(curve(py, first.split_at(Axis(0), 2).0, &pooled))
}
