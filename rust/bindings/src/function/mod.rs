//! Calls a user's fitness function, and checks what it returns.
//!
//! `user_code/fitness.py` prepares the function, and words every error.

mod checked;
mod native;
mod python;
mod repeats;

use crate::job::Failure;
use native::Native;
use numpy::{PyArray1, PyArray2, PyArrayMethods};
use pyo3::prelude::*;
use python::{Plain, Vectorized};
use ssga_core::drivers::grouping::Workload;
use ssga_core::drivers::job::{Job, Outcome};
use ssga_core::support::genome::{unpack_uninit, words};

/// The attributes of a `user_code.fitness.Fitness`.
pub struct Function {
    prepared: Py<PyAny>,
    bits: usize,
    minimize: bool,
    vectorized: bool,
    changing: bool,
    noisy: bool,
    score: Py<PyAny>,
    repair: Option<Py<PyAny>>,
    /// The addresses of a compiled function and of its packed arguments.
    native: Option<(usize, usize)>,
    native_repair: Option<(usize, usize)>,
}

impl Function {
    pub fn new(prepared: Bound<PyAny>) -> PyResult<Self> {
        Ok(Self {
            bits: prepared.getattr("bits")?.extract()?,
            minimize: prepared.getattr("minimize")?.extract()?,
            vectorized: prepared.getattr("vectorized")?.extract()?,
            changing: prepared.getattr("changing")?.extract()?,
            noisy: prepared.getattr("noisy")?.extract()?,
            score: prepared.getattr("score")?.unbind(),
            repair: prepared.getattr("repair_genome")?.extract()?,
            native_repair: prepared.getattr("native_repair")?.extract()?,
            native: prepared.getattr("native")?.extract()?,
            prepared: prepared.unbind(),
        })
    }

    pub fn workload(&self) -> Workload<'static> {
        if self.vectorized { Workload::VectorizedFunction } else { Workload::Function }
    }

    /// Scores genomes as they are, with no repair and no other call.
    pub fn evaluate(&self, py: Python, genomes: &[u64], epoch: u64) -> PyResult<Vec<f64>> {
        let mut scores = Vec::new();
        let each = genomes.chunks_exact(words(self.bits));
        if self.vectorized {
            Vectorized::new(py, self).score_batch(genomes, epoch, &mut scores)?;
        } else if let Some(mut native) = Native::new(self) {
            for genome in each {
                py.check_signals()?;
                scores.push(native.score(genome, epoch)?);
            }
        } else {
            let mut plain = Plain::new(py, self);
            scores = each.map(|genome| plain.score(genome, epoch)).collect::<PyResult<_>>()?;
        }
        Ok(scores)
    }

    pub fn run(&self, job: &Job, failure: &Failure) -> Outcome {
        match Native::new(self) {
            Some(native) => checked::run(self, native, job, failure),
            None if self.vectorized => {
                Python::attach(|py| checked::run(self, Vectorized::new(py, self), job, failure))
            }
            None => Python::attach(|py| checked::run(self, Plain::new(py, self), job, failure)),
        }
    }

    /// A new array, which the function may keep or change.
    fn array<'py>(&self, py: Python<'py>, genome: &[u64]) -> Bound<'py, PyArray1<bool>> {
        // SAFETY: the array is new and contiguous, has `bits` elements, and is filled before use.
        unsafe {
            let array = PyArray1::new(py, self.bits, false);
            self.fill(array.data(), genome);
            array
        }
    }

    fn batch<'py>(&self, py: Python<'py>, genomes: &[u64]) -> Bound<'py, PyArray2<bool>> {
        // SAFETY: as in `array`, with a row for each genome.
        unsafe {
            let batch = PyArray2::new(py, [genomes.len() / words(self.bits), self.bits], false);
            self.fill(batch.data(), genomes);
            batch
        }
    }

    /// # Safety
    /// `rows` must be the only way to `bits` bytes for each genome. They need not be initialised.
    unsafe fn fill(&self, rows: *mut bool, genomes: &[u64]) {
        let genomes = genomes.chunks_exact(words(self.bits));
        let length = genomes.len() * self.bits;
        // SAFETY: the caller's promise. Each byte becomes 0 or 1.
        let bytes = unsafe { std::slice::from_raw_parts_mut(rows.cast(), length) };
        genomes
            .zip(bytes.chunks_exact_mut(self.bits))
            .for_each(|(genome, row)| unpack_uninit(genome, row));
    }

    /// The exception that a method of the prepared function returns.
    #[cold]
    fn error<'py>(
        &self,
        py: Python<'py>,
        method: &str,
        arguments: impl pyo3::call::PyCallArgs<'py>,
    ) -> PyErr {
        crate::worded(self.prepared.bind(py), method, arguments)
    }
}

/// One way to call a function. No score is NaN.
trait Caller {
    const IS_VECTORIZED: bool = false;
    /// Whether a call takes so long that every genome can be looked up among the earlier ones.
    const IS_SLOW: bool = false;

    fn repair(&mut self, genome: &mut [u64]) -> PyResult<()>;

    fn score(&mut self, genome: &[u64], epoch: u64) -> PyResult<f64>;

    /// Appends the scores, as far as it gets. Only a vectorized function is asked.
    fn score_batch(&mut self, _genomes: &[u64], _epoch: u64, _: &mut Vec<f64>) -> PyResult<()> {
        unreachable!("this function takes one genome")
    }
}
