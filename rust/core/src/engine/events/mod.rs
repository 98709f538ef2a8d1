//! What happens between generations.

mod evaluation;
mod immigrants;
mod second_chance;

use super::Setup;
use crate::population::{Members, Population, Scores};
use crate::spec::Reevaluate;
use crate::support::control::{Halt, JobControl};
use crate::support::key::Scale;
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

    /// Lets the event happen if it is due, and then returns the evaluations that it wants. The budget
    /// may grant fewer. It may change the members directly, since the indexes are rebuilt after it.
    fn begin(
        &mut self,
        population: &mut Population,
        now: Moment,
        control: &JobControl,
    ) -> Result<Option<usize>, Halt>;

    /// All the genomes that it wants evaluated.
    fn genomes<'a>(&'a mut self, _members: &'a mut Members) -> &'a mut [u64] {
        &mut []
    }

    /// Takes the scores of its genomes from `first` on.
    fn accept(&mut self, _members: &mut Members, _first: usize, _scores: Scores) {}

    /// Former members that it may bring back.
    fn memory(&self) -> Option<&Members> {
        None
    }
}

/// An experiment's events, in the order that they happen. `scale` is that of the members' keys.
pub fn scheduled(setup: Setup, first: &Members, scale: Scale) -> Vec<Box<dyn Event>> {
    let Setup { plan, seed, tuning, .. } = setup;
    let (experiment, algorithm) = (&plan.experiment, &plan.experiment.algorithm);
    let mut events: Vec<Box<dyn Event>> = vec![Box::new(Evaluation::First)];
    if let Some(rule) = algorithm.second_chance {
        events.push(Box::new(second_chance::SecondChance::new(setup, rule, first, scale)));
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
