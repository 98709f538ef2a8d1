//! Evaluates genomes for a replicate, in stretches short enough to be stopped.

use super::Problem;
use crate::experiment::Experiment;
use crate::pool::Watch;
use crate::support::genome::words;
use crate::support::isa::Isa;
use crate::support::key::Key;

pub enum Fitness<'a> {
    BuiltIn(&'a Problem),
    /// A user's function. If it fails, it stops the watch and returns `None`.
    Foreign(&'a mut dyn FnMut(&[u64]) -> Option<Key>),
}

pub struct Evaluator<'a> {
    fitness: Fitness<'a>,
    /// The evaluations that may pass between looks at the watch: a few milliseconds' worth.
    pub stride: usize,
    words: usize,
    isa: Isa,
    watch: &'a Watch,
}

impl<'a> Evaluator<'a> {
    pub fn new(fitness: Fitness<'a>, of: &Experiment, isa: Isa, watch: &'a Watch) -> Self {
        let words = words(of.bits);
        let cost = if let Fitness::BuiltIn(problem) = fitness { problem.cost() } else { 0 };
        Self { fitness, stride: (1usize << 20).div_ceil(words + cost), words, isa, watch }
    }

    pub fn problem(&self) -> Option<&'a Problem> {
        if let Fitness::BuiltIn(problem) = self.fitness { Some(problem) } else { None }
    }

    /// `None` means that the run is stopped.
    #[inline(always)]
    pub fn key(&mut self, genome: &[u64]) -> Option<Key> {
        let mut key = [0];
        match &mut self.fitness {
            Fitness::BuiltIn(Problem::Nk(landscape)) => landscape.evaluate(genome, &mut key),
            Fitness::BuiltIn(problem) => problem.evaluate(self.isa, self.words, genome, &mut key),
            // Its cost is unknown, so every call looks at the watch.
            Fitness::Foreign(_) if self.watch.stopped() => return None,
            Fitness::Foreign(function) => return function(genome),
        }
        Some(key[0])
    }

    /// Returns how many keys it wrote: all, unless the run is stopped.
    pub fn keys(&mut self, genomes: &[u64], keys: &mut [Key]) -> usize {
        let stride = if self.problem().is_some() { self.stride } else { 1 };
        let mut written = 0;
        for (genomes, keys) in genomes.chunks(stride * self.words).zip(keys.chunks_mut(stride)) {
            match self.problem() {
                _ if self.watch.stopped() => break,
                Some(problem) => problem.evaluate(self.isa, self.words, genomes, keys),
                None => match self.key(genomes) {
                    Some(key) => keys[0] = key,
                    None => break,
                },
            }
            written += keys.len();
        }
        written
    }
}
