//! Chooses the genomes on which a numba function is run again, with every index checked.

use super::Function;
use pyo3::prelude::*;

/// Of the genomes that are offered, one in this many is kept, up to [`MOST_SAMPLES`].
const STRIDE: usize = 1024;
const MOST_SAMPLES: usize = 64;

pub(super) struct Audit<'a> {
    function: &'a Function,
    genomes: Vec<u64>,
    epochs: Vec<u64>,
    offered: usize,
    last_epoch: u64,
}

impl<'a> Audit<'a> {
    pub(super) fn new(function: &'a Function) -> Self {
        Self { function, genomes: Vec::new(), epochs: Vec::new(), offered: 0, last_epoch: 0 }
    }

    /// An epoch is often an index. Each time that it has doubled, a check comes before the call.
    #[inline(always)]
    pub(super) fn enter(&mut self, epoch: u64, genome: &[u64]) -> PyResult<()> {
        if epoch <= self.last_epoch {
            return Ok(());
        }
        let has_doubled = epoch.leading_zeros() < self.last_epoch.leading_zeros();
        self.last_epoch = epoch;
        if has_doubled { self.check_with(genome) } else { Ok(()) }
    }

    #[cold]
    fn check_with(&mut self, genome: &[u64]) -> PyResult<()> {
        self.finish([genome].into_iter())
    }

    #[inline]
    pub(super) fn offer(&mut self, genome: &[u64], epoch: u64) {
        self.offered += 1;
        if self.offered.is_multiple_of(STRIDE) && self.epochs.len() < MOST_SAMPLES {
            self.keep(genome, epoch);
        }
    }

    pub(super) fn keep(&mut self, genome: &[u64], epoch: u64) {
        if self.function.audit.is_some() {
            self.genomes.extend(genome);
            self.epochs.push(epoch);
        }
    }

    /// Checks those that were kept, and these in the last epoch.
    pub(super) fn finish<'g>(&mut self, bests: impl Iterator<Item = &'g [u64]>) -> PyResult<()> {
        let Some(audit) = &self.function.audit else { return Ok(()) };
        bests.for_each(|genome| self.keep(genome, self.last_epoch));
        let (genomes, epochs) =
            (std::mem::take(&mut self.genomes), std::mem::take(&mut self.epochs));
        Python::attach(|py| audit.call1(py, (self.function.batch(py, &genomes), epochs)).map(drop))
    }
}
