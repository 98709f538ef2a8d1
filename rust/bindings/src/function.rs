//! Calls a user's fitness function, and checks what it returns.

use crate::job::Failure;
use numpy::{
    PyArray1, PyArray2, PyArrayDescrMethods, PyArrayMethods, PyUntypedArray, PyUntypedArrayMethods,
};
use pyo3::exceptions::{PyRuntimeError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyComplex, PyFloat, PyInt};
use ssga_core::drivers::job::{Job, Outcome};
use ssga_core::drivers::pace::Workload;
use ssga_core::fitness::Fitness;
use ssga_core::support::genome::{unpack, words};
use ssga_core::support::key::{Key, Scale, float_key};

/// A vectorized function gets at most this many bits in one call.
const LARGEST_BATCH: usize = 1 << 28;

#[derive(Clone, Copy)]
pub enum Kind {
    Plain,
    Vectorized,
    /// The address of a [`NativeFn`].
    Native(usize),
}

/// Takes a byte for each bit, writes the fitness, and returns 0 unless the function raised.
type NativeFn = unsafe extern "C" fn(bits: *mut u8, length: isize, fitness: *mut f64) -> i32;

pub struct Function {
    pub callable: Py<PyAny>,
    pub name: String,
    pub bits: usize,
    pub minimize: bool,
    pub kind: Kind,
}

/// A function, as one job calls it. The first error stops the job, which keeps what it had found.
struct Caller<'a, 'py> {
    function: &'a Function,
    /// Held unless the function is native.
    py: Option<Python<'py>>,
    failure: &'a Failure,
    scratch: Vec<u8>,
}

impl Fitness for Caller<'_, '_> {
    fn scale(&self) -> Scale {
        self.function.scale()
    }

    fn key(&mut self, genome: &mut [u64], epoch: u64) -> Option<Key> {
        self.failure.watch().check().ok()?;
        let key = match self.function.kind {
            Kind::Native(address) => self.function.call_native(address, genome, &mut self.scratch),
            Kind::Plain => self.function.call(self.py?, genome),
            Kind::Vectorized => {
                let mut key = [0];
                return (self.keys(genome, epoch, &mut key) == 1).then_some(key[0]);
            }
        };
        key.map_err(|error| self.failure.fail(error)).ok()
    }

    fn keys(&mut self, genomes: &mut [u64], epoch: u64, keys: &mut [Key]) -> usize {
        let (Kind::Vectorized, Some(py)) = (self.function.kind, self.py) else {
            let each = genomes.chunks_exact_mut(words(self.function.bits)).zip(keys);
            return each
                .map_while(|(genome, key)| self.key(genome, epoch).map(|it| *key = it))
                .count();
        };
        let mut found = Vec::with_capacity(keys.len());
        self.function
            .evaluate(py, genomes, &mut found)
            .unwrap_or_else(|error| self.failure.fail(error));
        keys[..found.len()].copy_from_slice(&found);
        found.len()
    }

    fn is_vectorized(&self) -> bool {
        matches!(self.function.kind, Kind::Vectorized)
    }
}

impl Function {
    pub fn workload(&self) -> Workload<'static> {
        if let Kind::Vectorized = self.kind {
            Workload::VectorizedFunction
        } else {
            Workload::Function
        }
    }

    pub fn run(&self, job: &Job, failure: &Failure) -> Outcome {
        let run = |py: Option<Python>| {
            job.run_with(&mut Caller { function: self, py, failure, scratch: Vec::new() })
        };
        if let Kind::Native(_) = self.kind { run(None) } else { Python::attach(|py| run(Some(py))) }
    }

    pub fn scale(&self) -> Scale {
        Scale::Float { minimize: self.minimize }
    }

    /// Appends the genomes' keys, as far as it gets.
    pub fn evaluate(&self, py: Python, genomes: &[u64], keys: &mut Vec<Key>) -> PyResult<()> {
        let (words, mut scratch) = (words(self.bits), Vec::new());
        let batch = if let Kind::Vectorized = self.kind { LARGEST_BATCH / self.bits } else { 1 };
        for genomes in genomes.chunks(batch * words) {
            match self.kind {
                Kind::Plain => keys.push(self.call(py, genomes)?),
                Kind::Native(address) => {
                    keys.push(self.call_native(address, genomes, &mut scratch)?)
                }
                Kind::Vectorized => self.call_vectorized(py, genomes, keys)?,
            }
        }
        Ok(())
    }

    /// Every call gets a new array, which the function may keep or change.
    pub fn call(&self, py: Python, genome: &[u64]) -> PyResult<Key> {
        py.check_signals()?;
        // SAFETY: the array is new and contiguous, and `unpack` sets each byte to 0 or 1.
        let array = unsafe {
            let array = PyArray1::<bool>::new(py, self.bits, false);
            unpack(genome, std::slice::from_raw_parts_mut(array.data().cast(), self.bits));
            array
        };
        self.key_of(&self.callable.bind(py).call1((array,))?, genome)
    }

    #[inline(always)]
    pub fn call_native(
        &self,
        address: usize,
        genome: &[u64],
        scratch: &mut Vec<u8>,
    ) -> PyResult<Key> {
        scratch.resize(self.bits, 0);
        unpack(genome, scratch);
        let mut fitness = f64::NAN;
        // SAFETY: the package compiled a `cfunc` of this signature, and `callable` keeps it alive.
        let status = unsafe {
            let function = std::mem::transmute::<usize, NativeFn>(address);
            function(scratch.as_mut_ptr(), self.bits as isize, &mut fitness)
        };
        if status != 0 {
            return Err(self.raised(genome));
        }
        self.key(fitness, genome)
    }

    fn call_vectorized(&self, py: Python, genomes: &[u64], keys: &mut Vec<Key>) -> PyResult<()> {
        py.check_signals()?;
        let genomes = genomes.chunks_exact(words(self.bits));
        let count = genomes.len();
        // SAFETY: as in `call`.
        let batch = unsafe {
            let batch = PyArray2::<bool>::new(py, [count, self.bits], false);
            let bytes = std::slice::from_raw_parts_mut(batch.data().cast(), count * self.bits);
            genomes
                .clone()
                .zip(bytes.chunks_exact_mut(self.bits))
                .for_each(|(genome, row)| unpack(genome, row));
            batch
        };
        let returned = self.callable.bind(py).call1((batch,))?;
        if returned.len().ok() != Some(count) {
            let (name, returned) = (&self.name, describe(&returned));
            let message =
                format!("fitness function '{name}' returned {returned} for {count} genomes");
            return Err(PyTypeError::new_err(message + "; it must return one number for each"));
        }
        // Subclasses, such as masked arrays, go the slow way, which sees what each element means.
        let numbers = returned.cast_exact::<PyUntypedArray>().ok();
        if let Some(array) =
            numbers.filter(|a| a.ndim() == 1 && b"biuf".contains(&a.dtype().kind()))
        {
            let values = array.call_method1("astype", (numpy::dtype::<f64>(py),))?;
            for (value, genome) in
                values.cast::<PyArray1<f64>>()?.to_vec()?.into_iter().zip(genomes)
            {
                keys.push(self.key(value, genome)?);
            }
        } else {
            let mut values = returned.try_iter()?;
            for genome in genomes {
                let value = values.next().unwrap_or_else(|| Ok(py.None().into_bound(py)))?;
                keys.push(self.key_of(&value, genome)?);
            }
        }
        Ok(())
    }

    fn key_of(&self, value: &Bound<PyAny>, genome: &[u64]) -> PyResult<Key> {
        // Both would convert to a float, by dropping something.
        let lossy = || {
            value.cast::<PyUntypedArray>().is_ok_and(|array| array.ndim() > 0)
                || value.is_instance_of::<PyComplex>()
        };
        let plain =
            value.is_exact_instance_of::<PyFloat>() || value.is_exact_instance_of::<PyInt>();
        match (plain || !lossy()).then(|| value.extract::<f64>()) {
            Some(Ok(fitness)) => self.key(fitness, genome),
            _ => {
                let what = self.blame(&format!("returned {}", describe(value)), genome);
                Err(PyTypeError::new_err(format!("{what}; it must return a real number")))
            }
        }
    }

    #[inline(always)]
    fn key(&self, fitness: f64, genome: &[u64]) -> PyResult<Key> {
        if fitness.is_nan() {
            return Err(self.not_a_number(genome));
        }
        Ok(float_key(fitness, self.minimize))
    }

    #[cold]
    fn not_a_number(&self, genome: &[u64]) -> PyErr {
        let worst = if self.minimize { "inf" } else { "-inf" };
        let what = self.blame("returned nan", genome);
        PyValueError::new_err(format!("{what}; return {worst} for an infeasible one"))
    }

    #[cold]
    fn raised(&self, genome: &[u64]) -> PyErr {
        let what = self.blame("raised an exception", genome);
        PyRuntimeError::new_err(format!("{what}; call it on that genome to see why"))
    }

    #[cold]
    fn blame(&self, deed: &str, genome: &[u64]) -> String {
        let mut bits = vec![0; self.bits];
        unpack(genome, &mut bits);
        let digits: String = bits.into_iter().map(|bit| char::from(b'0' + bit)).collect();
        format!("fitness function '{}' {deed} for genome {digits}", self.name)
    }
}

/// A value's `repr`, on one short line.
fn describe(value: &Bound<PyAny>) -> String {
    if let Ok(array) = value.cast::<PyUntypedArray>()
        && array.len() > 4
    {
        return format!("an array of shape {:?}", array.shape());
    }
    format!("{value:?}").replace('\n', " ").chars().take(80).collect()
}
