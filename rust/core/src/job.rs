//! A job runs a range of one experiment's replicates, in one of two ways with the same results.

use crate::experiment::{Experiment, Tuning};
use crate::pool::Watch;
use crate::problems::{Evaluator, Fitness, Problem, Source};
use crate::recorder::{Run, Stopped};
use crate::replicate::Replicate;
use crate::support::genome::words;
use crate::support::key::{Key, Scale};
use crate::trace::{Checkpoint, Moments, checkpoints};
use std::ops::Range;

/// The finished replicates of one node of the tree of indices.
#[derive(Debug, PartialEq)]
pub struct Block {
    pub runs: Vec<Run>,
    pub trace: Moments,
}

#[derive(Debug, Default, PartialEq)]
pub struct Outcome {
    pub blocks: Vec<Block>,
    /// Replicates that were stopped midway, by index.
    pub interrupted: Vec<(u64, Run)>,
}

impl Outcome {
    /// Replicates must come in order.
    fn push(&mut self, index: u64, replicate: Replicate) {
        if !replicate.finished() {
            return self.push_interrupted(index, replicate);
        }
        let (run, trace) = replicate.conclude();
        let mut block = Block { runs: vec![run], trace: Moments::of_one(index, trace) };
        while let Some(mut left) = self.blocks.pop_if(|left| left.trace.pairs_with(&block.trace)) {
            left.trace.merge(&block.trace);
            left.runs.append(&mut block.runs);
            block = left;
        }
        self.blocks.push(block);
    }

    fn push_interrupted(&mut self, index: u64, replicate: Replicate) {
        let run = Run { stopped: Stopped::Interrupted, ..replicate.conclude().0 };
        self.interrupted.extend((run.evaluations > 0).then_some((index, run)));
    }
}

pub struct Job<'a> {
    pub of: &'a Experiment,
    pub replicates: Range<u64>,
    pub tuning: Tuning,
    pub watch: &'a Watch,
}

impl<'a> Job<'a> {
    /// Runs a built-in problem.
    pub fn run(&self, source: &Source) -> Outcome {
        let checkpoints = checkpoints(self.of);
        let mut outcome = Outcome::default();
        for index in self.replicates.clone().take_while(|_| !self.watch.stopped()) {
            let problem: &Problem = &source.for_replicate(index, self.tuning.isa);
            let fitness = Fitness::BuiltIn(problem);
            outcome.push(index, self.run_one(index, fitness, problem.scale(), &checkpoints));
        }
        outcome
    }

    /// Runs a fitness function of one genome. If it fails, it stops the watch and returns `None`.
    pub fn run_with(&self, scale: Scale, key: &mut dyn FnMut(&[u64]) -> Option<Key>) -> Outcome {
        let checkpoints = checkpoints(self.of);
        let mut outcome = Outcome::default();
        for index in self.replicates.clone().take_while(|_| !self.watch.stopped()) {
            outcome.push(index, self.run_one(index, Fitness::Foreign(key), scale, &checkpoints));
        }
        outcome
    }

    fn run_one<'b, 'f>(
        &'b self,
        index: u64,
        fitness: Fitness<'f>,
        scale: Scale,
        checkpoints: &'b [Checkpoint],
    ) -> Replicate<'b>
    where
        'a: 'f,
    {
        let mut evaluator = Evaluator::new(fitness, self.of, self.tuning.isa, self.watch);
        let mut replicate =
            Replicate::new(self.of, index, scale, checkpoints, self.tuning, self.watch);
        let (done, share) =
            ((index - self.replicates.start) as f64, 1.0 / self.of.evaluations as f64);
        while !replicate.finished() && !self.watch.stopped() {
            replicate.advance(&mut evaluator);
            self.watch.report(done + replicate.evaluations() as f64 * share);
        }
        replicate
    }

    /// Runs all the replicates in lock step, for a fitness function of many genomes. It appends
    /// their keys; if it fails, it stops the watch.
    pub fn run_batched(
        &self,
        scale: Scale,
        mut evaluate: impl FnMut(&[u64], &mut Vec<Key>),
    ) -> Outcome {
        let checkpoints = checkpoints(self.of);
        // Small blocks keep hundreds of replicates in the cache.
        let tuning = Tuning { block_words: 1, ..self.tuning };
        let start = |index| Replicate::new(self.of, index, scale, &checkpoints, tuning, self.watch);
        let mut replicates: Vec<_> = self.replicates.clone().map(start).collect();
        let total = replicates.len() as f64;
        let mut running: Vec<_> = replicates.iter_mut().collect();
        let (mut genomes, mut keys) = (Vec::new(), Vec::new());
        running.iter_mut().for_each(|replicate| genomes.extend(replicate.breed()));
        // A stop may have cut the breeding short.
        while !running.is_empty() && !self.watch.stopped() {
            keys.clear();
            evaluate(&genomes, &mut keys);
            let mut batches = keys.chunks(genomes.len() / words(self.of.bits) / running.len());
            genomes.clear();
            // One visit both accepts and breeds, while the replicate is in the cache.
            for at in 0..running.len() {
                running.get(at + 3).inspect(|replicate| replicate.prefetch());
                genomes.extend(running[at].exchange(batches.next().unwrap_or(&[])).iter().copied());
            }
            running.retain(|replicate| !replicate.finished());
            let spent = running.first().map_or(0, |replicate| replicate.evaluations());
            let left = 1.0 - spent as f64 / self.of.evaluations as f64;
            self.watch.report(total - left * running.len() as f64);
        }
        // In a batch that was cut short, only those that reached the target early have finished.
        // Counting them would bias every statistic.
        let whole = replicates.iter().all(Replicate::finished);
        let mut outcome = Outcome::default();
        for (index, replicate) in self.replicates.clone().zip(replicates) {
            match whole {
                true => outcome.push(index, replicate),
                false => outcome.push_interrupted(index, replicate),
            }
        }
        outcome
    }
}

#[cfg(test)]
mod tests;
