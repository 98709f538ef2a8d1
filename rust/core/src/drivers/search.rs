//! One replicate whose genomes are evaluated by whoever calls it.

use crate::custom::Rules;
use crate::engine::Plan;
use crate::engine::replicate::Replicate;
use crate::fitness::{Fitness, Scorer};
use crate::population::Scores;
use crate::support::key::{Key, Scale};
use crate::support::tuning::Tuning;
use crate::support::watch::{Halt, Watch};
use std::sync::Arc;

pub struct Search {
    replicate: Replicate,
    scale: Scale,
    /// The genomes that were handed out and have no fitness yet.
    outstanding: usize,
}

/// A fixed problem needs no evaluations on the side, so this is never asked.
struct Elsewhere(Scale);

impl Fitness for Elsewhere {
    fn scale(&self) -> Scale {
        self.0
    }

    fn key(&mut self, _genome: &mut [u64], _epoch: u64) -> Option<Key> {
        None
    }
}

impl Search {
    /// The replicate with this index, of an experiment that adds no change or noise of its own.
    pub fn new(plan: &Arc<Plan>, index: u64, scale: Scale, tuning: Tuning, rules: &Rules) -> Self {
        assert!(plan.experiment.change.is_none() && plan.experiment.noise.is_none());
        Self { replicate: Replicate::new(plan, index, scale, tuning, rules), scale, outstanding: 0 }
    }

    /// Hands out up to `count` more genomes, end to end. There are fewer where the first population,
    /// a generation or an event ends. Steady-state children come from the population as it stands.
    pub fn breed(&mut self, count: usize, watch: &Watch) -> Result<&[u64], Halt> {
        let (before, words) = (self.outstanding, self.words());
        while self.replicate.waiting_count() < before + count && self.replicate.breed(watch)? {}
        self.outstanding = self.replicate.waiting_count().min(before + count);
        Ok(&self.outstanding()[before * words..])
    }

    /// The genomes that were handed out and have no fitness yet. A repair may edit them.
    pub fn outstanding(&mut self) -> &mut [u64] {
        let length = self.outstanding * self.words();
        &mut self.replicate.waiting().0[..length]
    }

    /// Takes the keys of the first outstanding genomes. After a halt the search cannot go on.
    pub fn accept(&mut self, mut keys: &[Key], watch: &Watch) -> Result<(), Halt> {
        assert!(keys.len() <= self.outstanding);
        let mut fitness = Elsewhere(self.scale);
        let mut scorer = Scorer::new(&mut fitness, self.words(), 1, watch);
        while !keys.is_empty() && !self.replicate.finished() {
            let observed;
            (observed, keys) = keys.split_at(self.replicate.room().min(keys.len()));
            self.replicate.accept(Scores { observed, truths: observed, epoch: 0 })?;
            self.outstanding -= observed.len();
            self.replicate.settle(&mut scorer)?;
        }
        Ok(())
    }

    /// The members' genomes, end to end, and their keys. Those of the first population mean nothing
    /// until they are accepted.
    pub fn population(&self) -> (&[u64], &[Key]) {
        let members = &self.replicate.population.members;
        (&members.genomes, &members.keys)
    }

    /// The slot of the fittest member, the youngest among equals, once the first population is
    /// whole. Only a noisy search is sure to keep ages.
    pub fn leader(&self) -> Option<usize> {
        let population = &self.replicate.population;
        (self.evaluations() >= population.len() as u64).then(|| population.fittest_and_youngest())
    }

    pub fn evaluations(&self) -> u64 {
        self.replicate.evaluations()
    }

    fn words(&self) -> usize {
        self.replicate.population.members.words
    }
}
