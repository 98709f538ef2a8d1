//! One replicate whose genomes are evaluated by whoever calls it.

use crate::custom::Rules;
use crate::engine::Island;
use crate::engine::Plan;
use crate::engine::replicate::{Options, Replicate};
use crate::fitness::{Fitness, Scorer};
use crate::population::Scores;
use crate::spec::Reevaluate;
use crate::support::control::{Halt, JobControl};
use crate::support::key::{Key, Scale};
use crate::support::tuning::Tuning;
use std::sync::Arc;

pub struct Search {
    replicate: Replicate,
    plan: Arc<Plan>,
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
        assert!(plan.experiment.algorithm.asynchronous().is_none());
        let options = Options { is_endless: true, ..Options::default() };
        let replicate = Replicate::new(plan, index, (scale, tuning, rules), options);
        Self { replicate, plan: plan.clone(), scale, outstanding: 0 }
    }

    /// Lets `breed` go on while earlier children are outstanding, even past a second chance. It still
    /// stops for events that evaluate, and at the end of each island's generation.
    pub fn make_asynchronous(&mut self) {
        let algorithm = &self.plan.experiment.algorithm;
        self.replicate.breeds_past_events = algorithm.islands.is_none()
            && algorithm.immigrants.is_none()
            && algorithm.reevaluate != Reevaluate::Always;
    }

    /// Hands out up to `count` more genomes, end to end. There are fewer where the first population,
    /// a generation or an event ends. Steady-state children come from the population as it stands.
    pub fn breed(&mut self, count: usize, control: &JobControl) -> Result<&[u64], Halt> {
        let (before, words) = (self.outstanding, self.words());
        while self.replicate.waiting_count() < before + count && self.replicate.breed(control)? {}
        self.outstanding = self.replicate.waiting_count().min(before + count);
        Ok(&self.outstanding()[before * words..])
    }

    /// The genomes that were handed out and have no fitness yet. A repair may edit them.
    pub fn outstanding(&mut self) -> &mut [u64] {
        let length = self.outstanding * self.words();
        &mut self.replicate.waiting().0[..length]
    }

    /// Takes the keys of the first outstanding genomes. After a halt the search cannot go on.
    pub fn accept(&mut self, mut keys: &[Key], control: &JobControl) -> Result<(), Halt> {
        assert!(keys.len() <= self.outstanding);
        let mut fitness = Elsewhere(self.scale);
        let mut scorer = Scorer::new(&mut fitness, self.words(), 1, control);
        while !keys.is_empty() && !self.replicate.finished() {
            let observed;
            (observed, keys) = keys.split_at(self.replicate.allowance().min(keys.len()));
            self.replicate.accept(Scores { observed, truths: observed, epoch: 0 })?;
            self.outstanding -= observed.len();
            self.replicate.run_due_events(&mut scorer)?;
        }
        Ok(())
    }

    /// Whether the outstanding genomes are children that can enter in any order.
    pub fn accepts_out_of_order(&self) -> bool {
        self.replicate.accepts_out_of_order()
    }

    /// Takes the key of the outstanding genome at a position. The others keep their order. Any
    /// position but 0 needs `accepts_out_of_order`.
    pub fn accept_at(
        &mut self,
        position: usize,
        key: Key,
        control: &JobControl,
    ) -> Result<(), Halt> {
        assert!(position < self.outstanding);
        if position > 0 {
            self.replicate.promote(position);
        }
        self.accept(&[key], control)
    }

    /// The members' genomes, end to end, and their keys, for one island after another. Those of the
    /// first population mean nothing until they are accepted.
    pub fn population(&self) -> (Vec<u64>, Vec<Key>) {
        let members = || self.replicate.islands.iter().map(|island| &island.population.members);
        let genomes = members().flat_map(|members| &*members.genomes).copied().collect();
        (genomes, members().flat_map(|members| &members.keys).copied().collect())
    }

    /// The place in `population` of the fittest member, the youngest among equals, once the first
    /// population is whole. Only a noisy search is sure to keep ages.
    pub fn leader(&self) -> Option<usize> {
        let (island, slot) =
            self.replicate.has_population().then(|| Island::leader(&self.replicate.islands))?;
        Some(island * self.plan.experiment.algorithm.population + slot)
    }

    pub fn evaluations(&self) -> u64 {
        self.replicate.evaluations()
    }

    fn words(&self) -> usize {
        self.replicate.words()
    }
}
