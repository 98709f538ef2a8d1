//! A run that is stepped by `ask` and `tell`. Single genomes cross as digits, as in a journal.

use crate::experiment::Experiment;
use crate::isa;
use crate::job::Failure;
use crate::rule::{Rule, rules};
use numpy::{PyArray1, PyArray2, PyArrayMethods};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use ssga_core::drivers::cached::{Asker, CachedSearch};
use ssga_core::drivers::search as core;
use ssga_core::support::genome::{pack, unpack, words};
use ssga_core::support::key::Scale;
use ssga_core::support::tuning::Tuning;
use ssga_core::support::watch::Halt;
use std::sync::{Mutex, MutexGuard};

type Column<'py, T> = Bound<'py, PyArray1<T>>;
type Packed<'py> = Bound<'py, PyArray2<u8>>;

/// Replicate 0 of an experiment. After an error in `ask` or `tell`, it cannot go on.
#[pyclass(frozen, module = "ssga_fast._core")]
pub struct Search {
    cached: Mutex<CachedSearch>,
    bits: usize,
    noisy: bool,
    failure: Failure,
}

#[pymethods]
impl Search {
    #[new]
    #[pyo3(signature = (experiment, minimize, selection=None, replacement=None))]
    fn new(
        experiment: &Experiment,
        minimize: bool,
        selection: Option<Rule>,
        replacement: Option<Rule>,
    ) -> PyResult<Self> {
        let (plan, failure) = (&experiment.0, Failure::default());
        let (bits, noisy) = (plan.experiment.bits, plan.experiment.noisy_function);
        let rules = rules(selection.as_ref(), replacement.as_ref(), &failure);
        let search =
            core::Search::new(plan, 0, Scale::Float { minimize }, Tuning::new(isa()?), &rules);
        Ok(Self {
            cached: CachedSearch::new(search, words(bits), minimize, noisy).into(),
            bits,
            noisy,
            failure,
        })
    }

    fn ask(
        &self,
        py: Python,
        count: usize,
        repair: Option<Bound<PyAny>>,
        canonical: Option<Bound<PyAny>>,
    ) -> PyResult<()> {
        let mut cached = self.cached()?;
        if cached.untold() > 0 || cached.exhausted {
            return Err(PyValueError::new_err("the ask before this one is not fully told"));
        }
        let mut asker = Callbacks { py, bits: self.bits, repair, canonical };
        cached.ask(count, &mut asker, self.failure.watch()).map_err(|stop| match stop {
            Stop::Halted(halt) => self.explain(halt),
            Stop::Raised(error) => error,
        })
    }

    /// Returns the call's index.
    fn tell(&self, genome: &str, fitness: f64) -> PyResult<usize> {
        if fitness.is_nan() {
            return Err(PyValueError::new_err("the fitness is nan"));
        }
        let told = self.cached()?.tell(&parse(genome, self.bits)?, fitness, self.failure.watch());
        let call = told.map_err(|halt| self.explain(halt))?;
        call.ok_or_else(|| PyValueError::new_err("its genome was not asked for"))
    }

    fn wanted(&self, genome: &str) -> PyResult<usize> {
        Ok(self.cached()?.wanted(&parse(genome, self.bits)?))
    }

    fn waiting(&self, count: usize) -> PyResult<Vec<String>> {
        Ok(self.cached()?.waiting().take(count).map(|genome| digits(genome, self.bits)).collect())
    }

    fn has_reached(&self, target: f64) -> PyResult<bool> {
        let cached = self.cached()?;
        Ok(cached.best.is_some_and(|best| cached.scale().reaches(cached.key(best), target)))
    }

    /// The calls that are told.
    #[getter]
    fn calls(&self) -> PyResult<usize> {
        let cached = self.cached()?;
        Ok(cached.history.fitness.len() - cached.untold())
    }

    #[getter]
    fn untold(&self) -> PyResult<usize> {
        Ok(self.cached()?.untold())
    }

    #[getter]
    fn exhausted(&self) -> PyResult<bool> {
        Ok(self.cached()?.exhausted)
    }

    #[getter]
    fn evaluations(&self) -> PyResult<u64> {
        Ok(self.cached()?.search.evaluations())
    }

    /// The index and the fitness of the first of the fittest calls.
    #[getter]
    fn best(&self) -> PyResult<Option<(usize, f64)>> {
        let cached = self.cached()?;
        Ok(cached.best.map(|best| (best, cached.history.fitness[best])))
    }

    /// The packed genomes, the fitness and the evaluation numbers of these calls.
    fn history<'py>(
        &self,
        py: Python<'py>,
        start: usize,
        stop: usize,
    ) -> PyResult<(Packed<'py>, Column<'py, f64>, Column<'py, u64>)> {
        let (history, words) = (&self.cached()?.history, words(self.bits));
        let genomes = packed(py, &history.genomes[start * words..stop * words], self.bits)?;
        let fitness = PyArray1::from_slice(py, &history.fitness[start..stop]);
        Ok((genomes, fitness, PyArray1::from_slice(py, &history.evaluations[start..stop])))
    }

    /// The packed genomes and the fitness of the members that have one.
    fn population<'py>(&self, py: Python<'py>) -> PyResult<(Packed<'py>, Column<'py, f64>)> {
        let cached = self.cached()?;
        let (genomes, keys) = cached.search.population();
        let scored = keys.len().min(cached.search.evaluations() as usize);
        let fitness = keys[..scored].iter().map(|&key| cached.scale().value(key));
        let genomes = packed(py, &genomes[..scored * words(self.bits)], self.bits)?;
        Ok((genomes, PyArray1::from_iter(py, fitness)))
    }

    /// The slot of the fittest and youngest member, if the search is noisy and has a population.
    fn leader(&self) -> PyResult<Option<usize>> {
        Ok(if self.noisy { self.cached()?.search.leader() } else { None })
    }
}

impl Search {
    /// Waiting for the lock could hang, since its holder may be waiting for the GIL.
    fn cached(&self) -> PyResult<MutexGuard<'_, CachedSearch>> {
        self.cached
            .try_lock()
            .map_err(|_| PyRuntimeError::new_err("this search is in the middle of a step"))
    }

    fn explain(&self, halt: Halt) -> PyErr {
        match halt {
            Halt::Refused(cause) => PyValueError::new_err(cause),
            Halt::Stopped => self
                .failure
                .take()
                .unwrap_or_else(|| PyRuntimeError::new_err("the search has failed")),
        }
    }
}

enum Stop {
    Halted(Halt),
    Raised(PyErr),
}

impl From<Halt> for Stop {
    fn from(halt: Halt) -> Self {
        Self::Halted(halt)
    }
}

struct Callbacks<'py> {
    py: Python<'py>,
    bits: usize,
    repair: Option<Bound<'py, PyAny>>,
    canonical: Option<Bound<'py, PyAny>>,
}

impl Callbacks<'_> {
    fn call(&self, map: Option<&Bound<PyAny>>, genome: &[u64]) -> Result<Option<Vec<u64>>, Stop> {
        let mapped =
            map.map(|map| parse(map.call1((digits(genome, self.bits),))?.extract()?, self.bits));
        mapped.transpose().map_err(Stop::Raised)
    }
}

impl Asker for Callbacks<'_> {
    type Error = Stop;

    fn repairs(&self) -> bool {
        self.repair.is_some()
    }

    fn repair(&mut self, genome: &[u64]) -> Result<Vec<u64>, Stop> {
        Ok(self.call(self.repair.as_ref(), genome)?.unwrap_or_else(|| genome.to_vec()))
    }

    fn canonical(&mut self, genome: &[u64]) -> Result<Option<Vec<u64>>, Stop> {
        self.call(self.canonical.as_ref(), genome)
    }

    fn poll(&mut self) -> Result<(), Stop> {
        self.py.check_signals().map_err(Stop::Raised)
    }
}

fn parse(digits: &str, bits: usize) -> PyResult<Vec<u64>> {
    if digits.len() != bits || digits.bytes().any(|digit| digit | 1 != b'1') {
        return Err(PyValueError::new_err(format!("its genome is not {bits} zeros and ones")));
    }
    Ok(pack(digits.bytes().map(|digit| digit == b'1')))
}

fn digits(genome: &[u64], bits: usize) -> String {
    let mut bytes = vec![0; bits];
    unpack(genome, &mut bytes);
    bytes.iter_mut().for_each(|bit| *bit += b'0');
    String::from_utf8(bytes).expect("digits are ASCII")
}

fn packed<'py>(py: Python<'py>, genomes: &[u64], bits: usize) -> PyResult<Packed<'py>> {
    let bytes = genomes.iter().flat_map(|word| word.to_le_bytes()).collect();
    PyArray1::from_vec(py, bytes).reshape([genomes.len() / words(bits), 8 * words(bits)])
}
