//! What happens between generations.

mod evaluation;
mod immigrants;
mod second_chance;

use crate::custom::Rules;
use crate::population::{Members, Population, Scores};
use crate::spec::{Experiment, Reevaluate};
use crate::support::key::Scale;
use crate::support::random::Seed;
use crate::support::tuning::Tuning;
use crate::support::watch::{Halt, Watch};
use evaluation::Evaluation;

/// The end of a generation. The first population is generation 0, and is yet to be evaluated.
#[derive(Clone, Copy)]
pub struct Moment {
    pub generation: u64,
    pub evaluations: u64,
}

pub trait Event: Send {
    /// The next generation after which it may happen.
    fn next_after(&self, generation: u64) -> u64 {
        generation + 1
    }

    /// If it happens now, the evaluations that it wants. The budget may grant fewer. It may change
    /// the members directly, since the population is surveyed after it.
    fn begin(
        &mut self,
        population: &mut Population,
        now: Moment,
        watch: &Watch,
    ) -> Result<Option<usize>, Halt>;

    /// All the genomes that it wants evaluated.
    fn genomes<'a>(&'a mut self, _members: &'a mut Members) -> &'a mut [u64] {
        &mut []
    }

    /// Takes the scores of its genomes from `first` on.
    fn accept(&mut self, _members: &mut Members, _first: usize, _scores: Scores) {}
}

/// An experiment's events, in the order that they happen. `scale` is that of the members' keys.
pub fn scheduled(
    experiment: &Experiment,
    first: &Members,
    scale: Scale,
    seed: Seed,
    tuning: Tuning,
    rules: &Rules,
) -> Vec<Box<dyn Event>> {
    let algorithm = &experiment.algorithm;
    let mut events: Vec<Box<dyn Event>> = vec![Box::new(Evaluation::First)];
    if let Some(rule) = algorithm.second_chance {
        let event =
            second_chance::SecondChance::new(experiment, rule, (first, scale), seed, tuning, rules);
        events.push(Box::new(event));
    }
    if let Some(rule) = algorithm.immigrants {
        events.push(Box::new(immigrants::Immigrants::new(rule, experiment.bits, seed, tuning.isa)));
    }
    match (algorithm.reevaluate, experiment.change) {
        (Reevaluate::Always, _) => events.push(Box::new(Evaluation::Always)),
        (Reevaluate::Change, Some(change)) => {
            events.push(Box::new(Evaluation::AfterChange { every: change.every, last_epoch: 0 }));
        }
        (Reevaluate::Never, _) | (Reevaluate::Change, None) => {}
    }
    events
}
