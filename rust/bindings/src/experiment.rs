//! An experiment: what it will cost, and its jobs.

use crate::code::Code;
use crate::job::{Assignment, Found, Job, Work};
use crate::problem::{Fitness, Problem};
use crate::{arrays, forced_driver, isa, parse};
use numpy::PyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use ssga_core::drivers::grouping::{Grouping, Workload, group_member_bytes};
use ssga_core::drivers::{DriverKind, job as core};
use ssga_core::engine::{Plan, footprint};
use ssga_core::fitness::mask_of_epoch;
use ssga_core::spec::Masks;
use ssga_core::support::random::Seed;
use std::sync::Arc;

#[pyclass(frozen, module = "ssga_fast._core")]
pub struct Experiment(pub Arc<Plan>);

fn workload(problem: &Problem) -> Workload<'_> {
    match &*problem.0 {
        Fitness::BuiltIn(source) => Workload::BuiltIn(source),
        Fitness::Function(function) => function.workload(),
    }
}

#[pymethods]
impl Experiment {
    #[new]
    fn new(spec: &str) -> PyResult<Self> {
        Plan::new(parse(spec)?).map(|plan| Self(plan.into())).map_err(PyValueError::new_err)
    }

    /// What a replicate spends, unless it stops early.
    #[getter]
    fn evaluations(&self) -> u64 {
        self.0.schedule.evaluations()
    }

    /// The memory of one replicate that runs alone.
    #[getter]
    fn replicate_bytes(&self) -> u64 {
        self.0.replicate_bytes
    }

    fn result_bytes(&self, rows: u64, blocks: u64) -> u64 {
        footprint::result_bytes(&self.0.experiment, &self.0.schedule, rows, blocks)
    }

    /// A guess at one replicate's seconds in an efficient job, where the problem's cost is known;
    /// the fewest replicates that make such a job; and the memory of those that run together.
    fn cost(&self, problem: &Problem) -> PyResult<(Option<f64>, usize, u64)> {
        let grouping = Grouping::new(&self.0, workload(problem), isa()?, forced_driver()?);
        let seconds = |each| 1e-9 * (3000.0 + each * self.evaluations() as f64);
        let bytes = grouping.together as u64 * group_member_bytes(&self.0, workload(problem));
        Ok((grouping.nanoseconds().map(seconds), grouping.efficient, bytes))
    }

    #[pyo3(signature = (problem, start, stop, **code))]
    fn job(
        &self,
        problem: &Problem,
        start: u64,
        stop: u64,
        code: Option<&Bound<PyDict>>,
    ) -> PyResult<Job> {
        let code = Code::from_keywords(code)?;
        Job::new(self.replicates(problem, code)?, start..stop)
    }

    /// The most memory that the genealogy of one replicate takes.
    #[getter]
    fn genealogy_bytes(&self) -> u64 {
        footprint::genealogy_size(&self.0.experiment, &self.0.schedule).1
    }

    /// A job that replays one replicate. Its blocks are the run's, and then the individuals'.
    #[pyo3(signature = (problem, replicate, **code))]
    fn genealogy(
        &self,
        problem: &Problem,
        replicate: u64,
        code: Option<&Bound<PyDict>>,
    ) -> PyResult<Job> {
        if footprint::genealogy_size(&self.0.experiment, &self.0.schedule).0 > i32::MAX as u64 {
            return Err(PyValueError::new_err(
                "this genealogy is past the limit of 2^31 individuals",
            ));
        }
        let replicates = self.replicates(problem, Code::from_keywords(code)?)?;
        Job::new(Replicates { makes_genealogy: true, ..replicates }, replicate..replicate + 1)
    }
}

impl Experiment {
    fn replicates(&self, problem: &Problem, code: Code) -> PyResult<Replicates> {
        let (plan, fitness, driver) = (self.0.clone(), problem.0.clone(), forced_driver()?);
        Ok(Replicates { plan, fitness, code, driver, makes_genealogy: false })
    }
}

struct Replicates {
    plan: Arc<Plan>,
    fitness: Arc<Fitness>,
    code: Code,
    driver: Option<DriverKind>,
    makes_genealogy: bool,
}

impl Work for Replicates {
    fn run(&self, Assignment { replicates, tuning, failure }: &Assignment) -> Found {
        let plan = self.plan.clone();
        let job = core::Job {
            plan: &plan,
            rules: &self.code.rules(failure),
            replicates: replicates.clone(),
            tuning: *tuning,
            control: failure.control(),
            driver: self.driver,
            makes_genealogy: self.makes_genealogy,
        };
        let outcome = match &*self.fitness {
            Fitness::BuiltIn(source) => job.run(source),
            Fitness::Function(function) => function.run(&job, failure),
        };
        if let Some(cause) = outcome.refusal {
            failure.fail(PyValueError::new_err(cause));
        }
        Box::new(move |py| arrays::searches(py, &plan, &outcome))
    }
}

/// The bits that a changing problem flips, in one epoch of one replicate, before it scores a genome.
#[pyfunction]
pub fn change_mask(
    py: Python<'_>,
    seed: u64,
    replicate: u64,
    bits: usize,
    flips: usize,
    cycle: Option<u64>,
    epoch: u64,
) -> Bound<'_, PyArray1<bool>> {
    let mask = mask_of_epoch(Masks { flips, cycle }, bits, Seed { seed, index: replicate }, epoch);
    PyArray1::from_iter(py, (0..bits).map(|bit| mask[bit / 64] >> (bit % 64) & 1 == 1))
}
