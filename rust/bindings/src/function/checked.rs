//! A function as the engine sees it during one job: repaired, called and checked.

use super::repeats::Repeats;
use super::{Caller, Function};
use crate::job::Failure;
use pyo3::prelude::*;
use ssga_core::drivers::job::{Job, Outcome};
use ssga_core::fitness::Fitness;
use ssga_core::support::control::JobControl;
use ssga_core::support::genome::words;
use ssga_core::support::key::{Key, Scale, float_key};

/// Runs a job on a function. The first error stops the job, which keeps the replicates that it had
/// finished, unless the error shows that the function is not deterministic.
pub(super) fn run(
    function: &Function,
    caller: impl Caller,
    job: &Job,
    failure: &Failure,
) -> Outcome {
    let mut checked = Checked::new(function, caller, failure.control());
    let outcome = job.run_with(&mut checked);
    if let Some(error) = checked.error {
        failure.fail(error);
    }
    if checked.is_discredited { Outcome::default() } else { outcome }
}

struct Checked<'a, C> {
    function: &'a Function,
    caller: C,
    control: &'a JobControl,
    repeats: Repeats,
    scores: Vec<f64>,
    error: Option<PyErr>,
    /// Whether the error shows that the scores before it were wrong too.
    is_discredited: bool,
}

impl<'a, C: Caller> Checked<'a, C> {
    fn new(function: &'a Function, caller: C, control: &'a JobControl) -> Self {
        Self {
            function,
            caller,
            control,
            repeats: Repeats::new(C::IS_SLOW, C::IS_VECTORIZED),
            scores: Vec::new(),
            error: None,
            is_discredited: false,
        }
    }

    #[inline(always)]
    fn try_key(&mut self, genome: &mut [u64], epoch: u64) -> PyResult<Key> {
        if self.function.repair.is_some() {
            self.caller.repair(genome)?;
        }
        let fitness = self.caller.score(genome, epoch)?;
        if let Some(hash) = self.repeats.sampled(genome, epoch) {
            self.inspect(hash, genome, fitness)?;
        }
        Ok(float_key(fitness, self.function.minimize))
    }

    /// Counts the keys that it sets in `done`.
    fn try_keys(
        &mut self,
        genomes: &mut [u64],
        epoch: u64,
        keys: &mut [Key],
        done: &mut usize,
    ) -> PyResult<()> {
        let words = words(self.function.bits);
        if self.function.repair.is_some() {
            genomes.chunks_exact_mut(words).try_for_each(|genome| self.caller.repair(genome))?;
        }
        let mut scores = std::mem::take(&mut self.scores);
        scores.clear();
        let called = self.caller.score_batch(genomes, epoch, &mut scores);
        let minimize = self.function.minimize;
        keys.iter_mut().zip(&scores).for_each(|(key, &score)| *key = float_key(score, minimize));
        let mut at = 0;
        while let Some((skipped, hash)) =
            self.repeats.first_sampled(&genomes[at * words..scores.len() * words], words, epoch)
        {
            (*done, at) = (at + skipped, at + skipped + 1);
            self.inspect(hash, &genomes[*done * words..][..words], scores[*done])?;
        }
        (*done, self.scores) = (scores.len(), scores);
        called
    }

    #[inline(never)]
    fn inspect(&mut self, hash: u64, genome: &[u64], fitness: f64) -> PyResult<()> {
        let function = self.function;
        let Some(before) = self.repeats.contradicted(hash, fitness).filter(|_| !function.noisy)
        else {
            return Ok(());
        };
        self.is_discredited = true;
        Err(Python::attach(|py| {
            function.error(py, "inconsistency", (function.array(py, genome), before, fitness))
        }))
    }

    #[cold]
    fn give_up(&mut self, error: PyErr) {
        self.error.get_or_insert(error);
        self.control.stop();
    }
}

impl<C: Caller> Fitness for Checked<'_, C> {
    fn scale(&self) -> Scale {
        Scale::Float { minimize: self.function.minimize }
    }

    #[inline(always)]
    fn key(&mut self, genome: &mut [u64], epoch: u64) -> Option<Key> {
        self.control.check().ok()?;
        self.try_key(genome, epoch).map_err(|error| self.give_up(error)).ok()
    }

    fn keys(&mut self, genomes: &mut [u64], epoch: u64, keys: &mut [Key]) -> usize {
        let mut done = 0;
        if !C::IS_VECTORIZED {
            for (genome, key) in genomes.chunks_exact_mut(words(self.function.bits)).zip(keys) {
                let Some(found) = self.key(genome, epoch) else { break };
                (*key, done) = (found, done + 1);
            }
        } else if !self.control.stopped()
            && let Err(error) = self.try_keys(genomes, epoch, keys, &mut done)
        {
            self.give_up(error);
        }
        done
    }

    fn is_vectorized(&self) -> bool {
        C::IS_VECTORIZED
    }
}
