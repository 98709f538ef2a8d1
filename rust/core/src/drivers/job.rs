//! A job runs a range of one experiment's replicates, alone or in groups.

use super::lookahead::Lookahead;
use super::pace::{Pace, Workload};
use super::{batched, bursts, fused, lock_step};
use crate::custom::Rules;
use crate::engine::Plan;
use crate::engine::moments::Moments;
use crate::engine::recorder::{Run, Stopped};
use crate::engine::replicate::Replicate;
use crate::fitness::{BuiltIn, Fitness, Scorer};
use crate::problems::{Problem, Source};
use crate::support::genome::words;
use crate::support::tuning::Tuning;
use crate::support::watch::{Halt, Watch};
use std::ops::Range;
use std::sync::Arc;

/// The finished replicates of one node of the tree of indices.
#[derive(Debug)]
pub struct Block {
    pub runs: Vec<Run>,
    pub trace: Moments,
}

#[derive(Debug, Default)]
pub struct Outcome {
    pub blocks: Vec<Block>,
    /// Replicates that were stopped midway, by index.
    pub interrupted: Vec<(u64, Run)>,
    /// Why an operator ended the job, if one did.
    pub refusal: Option<&'static str>,
}

impl Outcome {
    /// Replicates must come in order.
    fn push(&mut self, index: u64, replicate: Replicate) {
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
    pub plan: &'a Arc<Plan>,
    pub rules: &'a Rules,
    pub replicates: Range<u64>,
    pub tuning: Tuning,
    pub watch: &'a Watch,
}

impl Job<'_> {
    /// Runs a built-in problem.
    pub fn run(&self, source: &Source) -> Outcome {
        self.run_at(Pace::new(self.plan, Workload::BuiltIn(source), self.tuning.isa), source)
    }

    pub(super) fn run_at(&self, pace: Pace, source: &Source) -> Outcome {
        let (words, isa) = (words(self.plan.experiment.bits), self.tuning.isa);
        self.each_group(pace, |indices, outcome| {
            let problem = &*source.for_replicate(indices.start, isa);
            self.run_group(
                indices,
                &mut BuiltIn { problem, words, isa },
                Some(problem),
                pace,
                outcome,
            )
        })
    }

    /// Runs a user's function.
    pub fn run_with(&self, fitness: &mut dyn Fitness) -> Outcome {
        let workload =
            if fitness.is_vectorized() { Workload::VectorizedFunction } else { Workload::Function };
        let pace = Pace::new(self.plan, workload, self.tuning.isa);
        self.each_group(pace, |indices, outcome| {
            self.run_group(indices, fitness, None, pace, outcome)
        })
    }

    fn each_group(
        &self,
        pace: Pace,
        mut run: impl FnMut(Range<u64>, &mut Outcome) -> Result<(), Halt>,
    ) -> Outcome {
        let (mut outcome, mut left) = (Outcome::default(), self.replicates.clone());
        while !left.is_empty() && !self.watch.stopped() {
            let count = (left.end - left.start).min(pace.together as u64);
            let count = if count < pace.fewest_together as u64 { 1 } else { count };
            if let Err(halt) = run(left.start..left.start + count, &mut outcome) {
                outcome.refusal = if let Halt::Refused(cause) = halt { Some(cause) } else { None };
                break;
            }
            left.start += count;
        }
        outcome
    }

    fn run_group(
        &self,
        indices: Range<u64>,
        fitness: &mut dyn Fitness,
        problem: Option<&Problem>,
        pace: Pace,
        outcome: &mut Outcome,
    ) -> Result<(), Halt> {
        let words = words(self.plan.experiment.bits);
        let count = (indices.end - indices.start) as usize;
        let block_words = match (pace.burst(count), count, pace.reach) {
            // Guesses reach no further than the block does, so it lasts 256 steps, or 512 of one word.
            (2.., ..) | (_, 1, Some(_)) => (self.tuning.block_words * words.max(2)).min(1 << 16),
            (_, 1, None) => self.tuning.block_words,
            // Short blocks keep many replicates in the cache.
            _ => self.tuning.block_words / 2,
        };
        let (scale, tuning) = (fitness.scale(), Tuning { block_words, ..self.tuning });
        let start = |index| Replicate::new(self.plan, index, scale, tuning, self.rules);
        let mut replicates: Vec<_> = indices.clone().map(start).collect();
        let lookahead = problem.zip(pace.reach);
        let lookahead =
            lookahead.map(|(problem, reach)| Lookahead::new(problem, words, reach, tuning.isa));
        let scorer = Scorer::new(fitness, words, pace.stride, self.watch);
        let mut group =
            Group { job: self, pace, scorer, lookahead, batch: Vec::new(), child: vec![0; words] };
        let ending = group.run(&mut replicates, indices.end - self.replicates.start);
        for (index, replicate) in indices.zip(replicates) {
            // In a group that was cut short, only those that stopped early have finished. Counting
            // them would bias every statistic.
            match ending {
                Ok(()) => outcome.push(index, replicate),
                Err(_) => outcome.push_interrupted(index, replicate),
            }
        }
        ending
    }
}

/// Drives replicates that run together.
struct Group<'a> {
    job: &'a Job<'a>,
    pace: Pace,
    scorer: Scorer<'a>,
    lookahead: Option<Lookahead<'a>>,
    batch: Vec<u64>,
    child: Vec<u64>,
}

impl Group<'_> {
    /// Runs them to their ends, when the job will have `done` replicates. Once too few are left,
    /// each goes on alone.
    fn run(&mut self, replicates: &mut [Replicate], done: u64) -> Result<(), Halt> {
        let mut running: Vec<_> = replicates.iter_mut().collect();
        let share = 1.0 / self.job.plan.schedule.evaluations() as f64;
        while !running.is_empty() {
            self.job.watch.check()?;
            let together =
                if running.len() < self.pace.fewest_together { 1 } else { running.len() };
            self.advance(&mut running[..together])?;
            for replicate in &mut running[..together] {
                replicate.settle(&mut self.scorer)?;
            }
            if running[..together].iter().any(|replicate| replicate.finished()) {
                running.retain(|replicate| !replicate.finished());
            }
            // The last is as far as those that run with it, or as far as any that wait.
            let spent = running.last().map_or(0, |replicate| replicate.evaluations());
            self.job
                .watch
                .report(done as f64 - running.len() as f64 * (1.0 - spent as f64 * share));
        }
        Ok(())
    }

    /// Does a short stretch of work.
    fn advance(&mut self, replicates: &mut [&mut Replicate]) -> Result<(), Halt> {
        let (scorer, isa) = (&mut self.scorer, self.job.tuning.isa);
        let burst = self.pace.burst(replicates.len());
        if replicates[0].parts().is_none() {
            return batched::round(replicates, scorer, &mut self.batch);
        }
        match (replicates, &mut self.lookahead) {
            (replicates, _) if burst > 1 => bursts::stretch(replicates, burst, scorer, isa),
            ([replicate], Some(lookahead)) => {
                lookahead.stretch(replicate, scorer.stride, scorer.watch, &mut self.child)
            }
            ([replicate], None) => fused::stretch(replicate, scorer, &mut self.child, isa),
            (replicates, _) => lock_step::stretch(replicates, scorer, &mut self.batch, isa),
        }
    }
}
