//! A job runs a range of one experiment's replicates, alone or in groups.

use super::Workbench;
use super::choice::{Driver, DriverChoice, DriverKind};
use super::genealogy::{self, Genealogy};
use super::grouping::{Grouping, Workload};
use crate::custom::Rules;
use crate::engine::Plan;
use crate::engine::moments::Moments;
use crate::engine::recorder::{Run, Stopped};
use crate::engine::replicate::{Options, Replicate};
use crate::fitness::{BuiltIn, Fitness, Scorer};
use crate::population::lineage::Lineage;
use crate::problems::Source;
use crate::support::control::{Halt, JobControl};
use crate::support::genome::words;
use crate::support::tuning::Tuning;
use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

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
    pub genealogy: Option<Genealogy>,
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
    pub control: &'a JobControl,
    /// The kind of driver to use wherever it can be, in place of the fastest.
    pub driver: Option<DriverKind>,
    /// Whether to make the genealogy of the job's one replicate.
    pub makes_genealogy: bool,
}

impl Job<'_> {
    /// Runs a built-in problem.
    pub fn run(&self, source: &Source) -> Outcome {
        self.run_grouped(
            Grouping::new(self.plan, Workload::BuiltIn(source), self.tuning.isa, self.driver),
            source,
        )
    }

    pub(super) fn run_grouped(&self, grouping: Grouping, source: &Source) -> Outcome {
        let (words, isa) = (words(self.plan.experiment.bits), self.tuning.isa);
        self.each_group(grouping, |group, outcome| {
            let problem = &*source.for_replicate(group.indices.start, isa);
            group.run(&mut BuiltIn { problem, words, isa }, outcome)
        })
    }

    /// Runs a user's function.
    pub fn run_with(&self, fitness: &mut dyn Fitness) -> Outcome {
        let workload =
            if fitness.is_vectorized() { Workload::VectorizedFunction } else { Workload::Function };
        let grouping = Grouping::new(self.plan, workload, self.tuning.isa, self.driver);
        self.each_group(grouping, |group, outcome| group.run(fitness, outcome))
    }

    fn each_group(
        &self,
        grouping: Grouping<'_>,
        mut run: impl FnMut(&mut Group, &mut Outcome) -> Result<(), Halt>,
    ) -> Outcome {
        let (mut outcome, mut left) = (Outcome::default(), self.replicates.clone());
        let mut last_group: Option<Group> = None;
        while !left.is_empty() && !self.control.stopped() {
            let size = (left.end - left.start).min(grouping.together as u64);
            // What the timing has shown holds for the next group of the same size.
            let same_size =
                last_group.take().filter(|group| group.indices.end - group.indices.start == size);
            let choice = same_size.map_or_else(
                || DriverChoice::new(grouping.candidates(size as usize)),
                |group| group.choice,
            );
            let group = last_group.insert(Group {
                job: self,
                grouping,
                choice,
                indices: left.start..left.start + size,
            });
            if let Err(halt) = run(group, &mut outcome) {
                outcome.refusal = if let Halt::Refused(cause) = halt { Some(cause) } else { None };
                break;
            }
            left.start += size;
        }
        outcome
    }
}

/// Replicates that run together.
struct Group<'a> {
    job: &'a Job<'a>,
    grouping: Grouping<'a>,
    choice: DriverChoice,
    indices: Range<u64>,
}

impl Group<'_> {
    fn run(&mut self, fitness: &mut dyn Fitness, outcome: &mut Outcome) -> Result<(), Halt> {
        let (&Job { plan, rules, tuning, control, makes_genealogy, .. }, grouping) =
            (self.job, self.grouping);
        let (words, size) =
            (words(plan.experiment.bits), (self.indices.end - self.indices.start) as usize);
        let tuning =
            Tuning { block_words: grouping.block_words(tuning.block_words, words, size), ..tuning };
        let lineage = makes_genealogy.then(|| Lineage::new(words));
        let start = |index| {
            let options = Options { lineage: lineage.clone(), ..Options::default() };
            Replicate::new(plan, index, (fitness.scale(), tuning, rules), options)
        };
        let mut replicates: Vec<_> = self.indices.clone().map(start).collect();
        let mut workbench =
            Workbench::new(Scorer::new(fitness, words, grouping.stride, control), tuning.isa);
        workbench.is_incremental = grouping.is_incremental;
        let ending = match (&lineage, &mut replicates[..]) {
            (Some(lineage), [replicate]) => {
                genealogy::replay(replicate, lineage, plan.schedule.evaluations(), &mut workbench)
                    .map(|genealogy| outcome.genealogy = Some(genealogy))
            }
            (_, replicates) => self.run_to_the_end(&mut Vec::from_iter(replicates), &mut workbench),
        };
        for (index, replicate) in self.indices.clone().zip(replicates) {
            // In a group that was cut short, only those that stopped early have finished. Counting
            // them would bias every statistic.
            match ending {
                Ok(()) => outcome.push(index, replicate),
                Err(_) => outcome.push_interrupted(index, replicate),
            }
        }
        ending
    }

    /// Runs the replicates turn by turn. Each turn times one driver, and ends with every replicate
    /// having spent the same evaluations.
    fn run_to_the_end(
        &mut self,
        running: &mut Vec<&mut Replicate>,
        workbench: &mut Workbench,
    ) -> Result<(), Halt> {
        // A first population is evaluated in batches under every driver, so it tells nothing.
        let first_population = self.job.plan.experiment.algorithm.total_population() as u64;
        let untimed = if self.choice.has_rivals() { first_population } else { u64::MAX };
        self.drive(running, self.choice.fastest(), untimed, workbench)?;
        running.retain(|replicate| !replicate.finished());
        while let Some(spent) = running.first().map(|replicate| replicate.evaluations()) {
            let (driver, evaluations) = self.choice.next_turn();
            // One replicate shows how fast each is by itself. The fastest driver brings up the rest.
            let timed = if driver == Driver::Alone { 1 } else { running.len() };
            let (timed, rest) = running.split_at_mut(timed);
            let until = spent + driver.whole_rounds(evaluations.div_ceil(timed.len() as u64));
            let started = Instant::now();
            self.drive(timed, driver, until, workbench)?;
            let done = timed.iter().map(|replicate| replicate.evaluations() - spent).sum();
            self.choice.report(driver, done, started.elapsed());
            if !rest.is_empty() {
                let started = Instant::now();
                self.drive(rest, self.choice.fastest(), until, workbench)?;
                self.choice.pass(started.elapsed());
            }
            running.retain(|replicate| !replicate.finished());
        }
        Ok(())
    }

    /// Runs replicates that have spent equally many evaluations until each has spent `until`, or has
    /// finished. It may change their order.
    fn drive(
        &self,
        replicates: &mut [&mut Replicate],
        driver: Driver,
        until: u64,
        workbench: &mut Workbench,
    ) -> Result<(), Halt> {
        let (job, at_once) = (self.job, if driver == Driver::Alone { 1 } else { replicates.len() });
        for mut running in replicates.chunks_mut(at_once) {
            while let Some(left @ 1..) =
                running.first().map(|replicate| until - replicate.evaluations())
            {
                job.control.check()?;
                workbench.advance(running, driver, left.try_into().unwrap_or(usize::MAX))?;
                let mut unfinished = 0;
                for at in 0..running.len() {
                    running[at].run_due_events(&mut workbench.scorer)?;
                    if !running[at].finished() {
                        running.swap(unfinished, at);
                        unfinished += 1;
                    }
                }
                self.report_progress(running[0].evaluations());
                running = &mut running[..unfinished];
            }
        }
        Ok(())
    }

    /// Counts the whole group as being as far as a replicate that has spent so many evaluations.
    fn report_progress(&self, evaluations: u64) {
        let Range { start, end } = self.indices;
        let share = evaluations as f64 / self.job.plan.schedule.evaluations() as f64;
        let done = (start - self.job.replicates.start) as f64 + (end - start) as f64 * share;
        self.job.control.report(done.max(self.job.control.progress()));
    }
}
