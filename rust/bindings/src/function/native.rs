//! A function that numba compiled, called without the GIL.

use super::{Caller, Function};
use pyo3::prelude::*;
use ssga_core::support::genome::{pack, unpack};

// Both take a byte for each bit, and return 0 unless they failed. `user_code/entries.py` makes them.
type NativeFitness =
    unsafe extern "C" fn(bits: *mut u8, n: usize, epoch: u64, args: usize, score: *mut f64) -> i32;
type NativeRepair = unsafe extern "C" fn(bits: *mut u8, n: usize, args: usize) -> i32;

pub(super) struct Native<'a> {
    function: &'a Function,
    fitness: NativeFitness,
    /// The repair, and the address of its packed arguments.
    repair: Option<(NativeRepair, usize)>,
    args: usize,
    bytes: Vec<u8>,
}

impl<'a> Native<'a> {
    pub(super) fn new(function: &'a Function) -> Option<Self> {
        let (fitness, args) = function.native?;
        // SAFETY: the package compiled these signatures, and `function` keeps them alive.
        let (fitness, repair) = unsafe {
            use std::mem::transmute;
            (
                transmute::<usize, NativeFitness>(fitness),
                function
                    .native_repair
                    .map(|(at, args)| (transmute::<usize, NativeRepair>(at), args)),
            )
        };
        Some(Self { function, fitness, repair, args, bytes: vec![0; function.bits] })
    }

    #[cold]
    fn failure(&self, method: &str, genome: &[u64], epoch: u64) -> PyErr {
        Python::attach(|py| {
            self.function.error(py, method, (self.function.array(py, genome), epoch))
        })
    }
}

impl Caller for Native<'_> {
    #[inline(never)]
    fn repair(&mut self, genome: &mut [u64]) -> PyResult<()> {
        let Some((repair, args)) = self.repair else { return Ok(()) };
        unpack(genome, &mut self.bytes);
        // SAFETY: it reads and writes only as many bytes as it is told of.
        if unsafe { repair(self.bytes.as_mut_ptr(), self.bytes.len(), args) } != 0 {
            return Err(self.failure("native_repair_failure", genome, 0));
        }
        genome.copy_from_slice(&pack(self.bytes.iter().map(|&byte| byte != 0)));
        Ok(())
    }

    #[inline(always)]
    fn score(&mut self, genome: &[u64], epoch: u64) -> PyResult<f64> {
        unpack(genome, &mut self.bytes);
        let (bits, n, mut score) = (self.bytes.as_mut_ptr(), self.bytes.len(), f64::NAN);
        // SAFETY: as in `repair`; `function` keeps the arguments alive.
        let status = unsafe { (self.fitness)(bits, n, epoch, self.args, &mut score) };
        if status != 0 || score.is_nan() {
            return Err(self.failure("native_failure", genome, epoch));
        }
        Ok(score)
    }
}
