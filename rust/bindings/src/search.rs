//! A run that is stepped by `ask` and `tell`. Single genomes cross as digits, as in a journal.

use crate::code::Code;
use crate::experiment::Experiment;
use crate::isa;
use crate::job::Failure;
use numpy::{PyArray1, PyArray2, PyArrayMethods};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use ssga_core::drivers::memoised::{Asker, MemoisedSearch};
use ssga_core::support::control::Halt;
use ssga_core::support::genome::{pack, unpack, words};
use ssga_core::support::tuning::Tuning;
use std::sync::{Mutex, MutexGuard};

type Column<'py, T> = Bound<'py, PyArray1<T>>;
type Packed<'py> = Bound<'py, PyArray2<u8>>;

/// Replicate 0 of an experiment. After an error in `ask` or `tell`, it cannot go on.
#[pyclass(frozen, module = "ssga_fast._core")]
pub struct Search {
    memoised: Mutex<MemoisedSearch>,
    bits: usize,
    noisy: bool,
    failure: Failure,
}

#[pymethods]
impl Search {
    #[new]
    #[pyo3(signature = (experiment, minimize, **code))]
    fn new(
        experiment: &Experiment,
        minimize: bool,
        code: Option<&Bound<PyDict>>,
    ) -> PyResult<Self> {
        let (plan, failure) = (&experiment.0, Failure::default());
        let (bits, noisy) = (plan.experiment.bits, plan.experiment.noisy_function);
        let rules = Code::from_keywords(code)?.rules(&failure);
        let memoised = MemoisedSearch::new(plan, minimize, Tuning::new(isa()?), &rules).into();
        Ok(Self { memoised, bits, noisy, failure })
    }

    fn set_asynchronous(&self, is_asynchronous: bool) -> PyResult<()> {
        let changed = self.memoised()?.set_asynchronous(is_asynchronous, self.failure.control());
        changed.map_err(|halt| self.explain(halt))
    }

    fn ask(
        &self,
        py: Python,
        count: usize,
        repair: Option<Bound<PyAny>>,
        canonical: Option<Bound<PyAny>>,
    ) -> PyResult<()> {
        let mut memoised = self.memoised()?;
        if !memoised.may_ask() {
            return Err(PyValueError::new_err("the ask before this one is not fully told"));
        }
        let mut asker = Callbacks { py, bits: self.bits, repair, canonical };
        memoised.ask(count, &mut asker, self.failure.control()).map_err(|stop| match stop {
            Stop::Halted(halt) => self.explain(halt),
            Stop::Raised(error) => error,
        })
    }

    /// Returns the call's index.
    fn tell(&self, genome: &str, fitness: f64) -> PyResult<usize> {
        if fitness.is_nan() {
            return Err(PyValueError::new_err("the fitness is nan"));
        }
        let told =
            self.memoised()?.tell(&parse(genome, self.bits)?, fitness, self.failure.control());
        let call = told.map_err(|halt| self.explain(halt))?;
        call.ok_or_else(|| PyValueError::new_err("its genome was not asked for"))
    }

    fn wanted(&self, genome: &str) -> PyResult<usize> {
        Ok(self.memoised()?.wanted(&parse(genome, self.bits)?))
    }

    /// Gives a call that was told a new fitness.
    fn rescore(&self, call: usize, fitness: f64) -> PyResult<()> {
        if fitness.is_nan() {
            return Err(PyValueError::new_err("the fitness is nan"));
        }
        self.memoised()?.rescore(call, fitness);
        Ok(())
    }

    /// The index and the genome of the first `count` untold calls, from the call `start` on.
    fn waiting(&self, start: usize, count: usize) -> PyResult<Vec<(usize, String)>> {
        let memoised = self.memoised()?;
        let calls = memoised.untold().range(start..).take(count);
        Ok(calls.map(|&call| (call, digits(memoised.genome(call), self.bits))).collect())
    }

    fn has_reached(&self, target: f64) -> PyResult<bool> {
        let memoised = self.memoised()?;
        Ok(memoised.best.is_some_and(|best| memoised.scale().reaches(memoised.key(best), target)))
    }

    /// The calls that are told.
    #[getter]
    fn calls(&self) -> PyResult<usize> {
        Ok(self.memoised()?.told())
    }

    /// The count of calls at which the best fitness last rose.
    #[getter]
    fn improved_at(&self) -> PyResult<usize> {
        Ok(self.memoised()?.improved_at)
    }

    #[getter]
    fn untold(&self) -> PyResult<usize> {
        Ok(self.memoised()?.untold().len())
    }

    #[getter]
    fn exhausted(&self) -> PyResult<bool> {
        Ok(self.memoised()?.exhausted)
    }

    #[getter]
    fn evaluations(&self) -> PyResult<u64> {
        Ok(self.memoised()?.search.evaluations())
    }

    /// The index and the fitness of the first of the fittest calls.
    #[getter]
    fn best(&self) -> PyResult<Option<(usize, f64)>> {
        let memoised = self.memoised()?;
        Ok(memoised.best.map(|best| (best, memoised.history.fitness[best])))
    }

    /// The packed genomes, the fitness and the evaluation numbers of these calls.
    fn history<'py>(
        &self,
        py: Python<'py>,
        start: usize,
        stop: usize,
    ) -> PyResult<(Packed<'py>, Column<'py, f64>, Column<'py, u64>)> {
        let (history, words) = (&self.memoised()?.history, words(self.bits));
        let genomes = packed(py, &history.genomes[start * words..stop * words], self.bits)?;
        let fitness = PyArray1::from_slice(py, &history.fitness[start..stop]);
        Ok((genomes, fitness, PyArray1::from_slice(py, &history.evaluations[start..stop])))
    }

    /// The packed genomes and the fitness of the members that have one.
    fn population<'py>(&self, py: Python<'py>) -> PyResult<(Packed<'py>, Column<'py, f64>)> {
        let memoised = self.memoised()?;
        let (genomes, keys) = memoised.search.population();
        let scored = keys.len().min(memoised.search.evaluations() as usize);
        let fitness = keys[..scored].iter().map(|&key| memoised.scale().value(key));
        let genomes = packed(py, &genomes[..scored * words(self.bits)], self.bits)?;
        Ok((genomes, PyArray1::from_iter(py, fitness)))
    }

    /// The slot of the fittest and youngest member, if the search is noisy and has a population.
    fn leader(&self) -> PyResult<Option<usize>> {
        Ok(if self.noisy { self.memoised()?.search.leader() } else { None })
    }
}

impl Search {
    /// Waiting for the lock could hang, since its holder may be waiting for the GIL.
    fn memoised(&self) -> PyResult<MutexGuard<'_, MemoisedSearch>> {
        self.memoised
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
