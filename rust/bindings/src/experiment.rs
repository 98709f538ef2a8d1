//! An experiment: what it will cost, and its jobs.

use crate::job::{Assignment, Found, Job, Work};
use crate::problem::{Fitness, Problem};
use crate::rule::{Rule, rules};
use crate::{arrays, isa, parse};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use ssga_core::drivers::job as core;
use ssga_core::drivers::pace::{Pace, Workload, group_member_bytes};
use ssga_core::engine::{Plan, footprint};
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
        let pace = Pace::new(&self.0, workload(problem), isa()?);
        let seconds = |each| 1e-9 * (3000.0 + each * self.evaluations() as f64);
        let bytes = pace.together as u64 * group_member_bytes(&self.0, workload(problem));
        Ok((pace.nanoseconds.map(seconds), pace.efficient, bytes))
    }

    #[pyo3(signature = (problem, start, stop, selection=None, replacement=None))]
    fn job(
        &self,
        problem: &Problem,
        start: u64,
        stop: u64,
        selection: Option<Rule>,
        replacement: Option<Rule>,
    ) -> PyResult<Job> {
        let (plan, fitness) = (self.0.clone(), problem.0.clone());
        Job::new(Replicates { plan, fitness, selection, replacement }, start..stop)
    }
}

struct Replicates {
    plan: Arc<Plan>,
    fitness: Arc<Fitness>,
    selection: Option<Rule>,
    replacement: Option<Rule>,
}

impl Work for Replicates {
    fn run(&self, Assignment { replicates, tuning, failure }: &Assignment) -> Found {
        let (plan, replicates) = (self.plan.clone(), replicates.clone());
        let rules = &rules(self.selection.as_ref(), self.replacement.as_ref(), failure);
        let job =
            core::Job { plan: &plan, rules, replicates, tuning: *tuning, watch: failure.watch() };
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
