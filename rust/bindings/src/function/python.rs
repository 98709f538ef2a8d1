//! A function that is called through Python, on one genome or on a batch.

use super::{Caller, Function};
use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyFloat;
use pyo3::{ffi, intern};
use ssga_core::support::genome::{pack, words};
use std::time::{Duration, Instant};

/// A vectorized function gets at most this many bits in one call.
const LARGEST_BATCH: usize = 1 << 28;
/// A float holds every integer up to this one.
const EXACT: u64 = 1 << 53;

/// Lets other threads run now and then, which a callable written in C never does by itself.
struct Turns {
    released: Instant,
    looked: Instant,
    /// The calls until the clock is read again. Reading it costs as much as a quick call.
    calls_left: u32,
}

impl Turns {
    const LONGEST: Duration = Duration::from_millis(10);
    const QUICK: Duration = Duration::from_micros(100);

    fn take(&mut self, py: Python) {
        if self.calls_left > 0 {
            self.calls_left -= 1;
            return;
        }
        let now = Instant::now();
        self.calls_left = if now - self.looked < Self::QUICK { 7 } else { 0 };
        self.looked = now;
        if now - self.released > Self::LONGEST {
            py.detach(|| ());
            self.released = Instant::now();
        }
    }
}

pub(super) struct Plain<'a, 'py> {
    py: Python<'py>,
    function: &'a Function,
    turns: Turns,
}

impl<'a, 'py> Plain<'a, 'py> {
    pub(super) fn new(py: Python<'py>, function: &'a Function) -> Self {
        let now = Instant::now();
        Self { py, function, turns: Turns { released: now, looked: now, calls_left: 0 } }
    }

    /// `given` makes the argument. It is made again for an error, since the function may change it.
    fn call(
        &mut self,
        given: impl Fn() -> Bound<'py, PyAny>,
        epoch: u64,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (py, function) = (self.py, self.function);
        self.turns.take(py);
        py.check_signals()?;
        let score = function.score.bind(py);
        let returned = if function.changing {
            score.call1((given(), epoch))
        } else {
            call_with(score, &given())
        };
        returned.map_err(|error| function.error(py, "raised", (error, given())))
    }
}

/// Unlike `call1` under the stable ABI, this makes no tuple.
fn call_with<'py>(
    callable: &Bound<'py, PyAny>,
    argument: &Bound<'py, PyAny>,
) -> PyResult<Bound<'py, PyAny>> {
    let end = std::ptr::null_mut::<ffi::PyObject>();
    // SAFETY: both objects are alive, the list ends with null, and the result is a new reference.
    unsafe {
        let returned = ffi::PyObject_CallFunctionObjArgs(callable.as_ptr(), argument.as_ptr(), end);
        Bound::from_owned_ptr_or_err(callable.py(), returned)
    }
}

impl Caller for Plain<'_, '_> {
    const IS_SLOW: bool = true;

    fn repair(&mut self, genome: &mut [u64]) -> PyResult<()> {
        let Some(repair) = &self.function.repair else { return Ok(()) };
        let repaired = repair.bind(self.py).call1((self.function.array(self.py, genome),))?;
        let repaired: PyReadonlyArray1<bool> = repaired.extract()?;
        genome.copy_from_slice(&pack(repaired.as_array().iter().copied()));
        Ok(())
    }

    fn score(&mut self, genome: &[u64], epoch: u64) -> PyResult<f64> {
        let (py, function) = (self.py, self.function);
        let returned = self.call(|| function.array(py, genome).into_any(), epoch)?;
        let score = if let Ok(float) = returned.cast::<PyFloat>() {
            float.value()
        } else if let Ok(whole) = returned.extract::<i64>()
            && whole.unsigned_abs() <= EXACT
        {
            whole as f64
        } else {
            let prepared = function.prepared.bind(py);
            prepared.call_method1(intern!(py, "as_float"), (&returned,))?.extract()?
        };
        if score.is_nan() {
            return Err(function.error(py, "refusal", (returned, function.array(py, genome))));
        }
        Ok(score)
    }
}

pub(super) struct Vectorized<'a, 'py>(Plain<'a, 'py>);

impl<'a, 'py> Vectorized<'a, 'py> {
    pub(super) fn new(py: Python<'py>, function: &'a Function) -> Self {
        Self(Plain::new(py, function))
    }

    fn call(&mut self, genomes: &[u64], epoch: u64, scores: &mut Vec<f64>) -> PyResult<()> {
        let (py, function) = (self.0.py, self.0.function);
        let (words, start) = (words(function.bits), scores.len());
        let count = genomes.len() / words;
        let returned = self.0.call(|| function.batch(py, genomes).into_any(), epoch)?;
        if !append_plain(&returned, count, scores) {
            let prepared = function.prepared.bind(py);
            let floats = prepared.call_method1(intern!(py, "as_floats"), (&returned, count))?;
            scores.extend(floats.cast::<PyArray1<f64>>()?.to_vec()?);
        }
        // A scan that cannot end early is vectorised.
        if !scores[start..].iter().fold(false, |any, score| any | score.is_nan()) {
            return Ok(());
        }
        let row = scores[start..].iter().take_while(|score| !score.is_nan()).count();
        scores.truncate(start + row);
        let genome = function.array(py, &genomes[row * words..][..words]);
        Err(function.error(py, "row_refusal", (returned, count, row, genome)))
    }
}

/// Appends the usual arrays without a call into Python. Says whether `returned` was one.
fn append_plain(returned: &Bound<PyAny>, count: usize, scores: &mut Vec<f64>) -> bool {
    // A subclass, such as a masked array, may mean something else than its numbers.
    if let Ok(floats) = returned.cast_exact::<PyArray1<f64>>()
        && let Ok(floats) = floats.to_vec()
        && floats.len() == count
    {
        scores.extend(floats);
        return true;
    }
    if let Ok(wholes) = returned.cast_exact::<PyArray1<i64>>()
        && let Ok(wholes) = wholes.to_vec()
        && wholes.len() == count
        && wholes.iter().all(|whole| whole.unsigned_abs() <= EXACT)
    {
        scores.extend(wholes.into_iter().map(|whole| whole as f64));
        return true;
    }
    false
}

impl Caller for Vectorized<'_, '_> {
    const IS_VECTORIZED: bool = true;

    fn repair(&mut self, genome: &mut [u64]) -> PyResult<()> {
        self.0.repair(genome)
    }

    fn score(&mut self, genome: &[u64], epoch: u64) -> PyResult<f64> {
        let mut scores = Vec::new();
        self.call(genome, epoch, &mut scores).map(|()| scores[0])
    }

    fn score_batch(&mut self, genomes: &[u64], epoch: u64, scores: &mut Vec<f64>) -> PyResult<()> {
        let bits = self.0.function.bits;
        let mut batches = genomes.chunks(LARGEST_BATCH / bits * words(bits));
        batches.try_for_each(|batch| self.call(batch, epoch, scores))
    }
}
