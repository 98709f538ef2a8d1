//! Hypermutation (Cobb): the first children after each change get another mutation rate.

use crate::spec::Experiment;
use crate::support::genome::xor;
use crate::support::isa::Isa;
use crate::support::random::{Purpose, Seed};
use crate::variation::Flipper;

pub struct Hypermutation {
    flipper: Flipper,
    /// The evaluations in an epoch.
    every: u64,
    /// The children that it applies to in each epoch but the first.
    children: u64,
    /// How many of those are left, and the evaluations by the end of their epoch.
    left: u64,
    epoch_ends: u64,
}

impl Hypermutation {
    pub fn new(experiment: &Experiment, seed: Seed, isa: Isa) -> Option<Box<Self>> {
        let (rule, every) = (experiment.algorithm.hypermutation?, experiment.change?.every);
        let flipper = Flipper::new(rule.rate, experiment.bits, seed, Purpose::Hypermutation, isa);
        let children = rule.generations.saturating_mul(experiment.algorithm.population as u64);
        Some(Self { flipper, every, children, left: 0, epoch_ends: every }.into())
    }

    /// Whether it applies to the next child, which so many evaluations will precede.
    #[inline]
    pub fn is_due(&self, evaluations: u64) -> bool {
        self.left > 0 || evaluations >= self.epoch_ends
    }

    /// If it applies to this child, undoes the `usual` flips and makes its own.
    #[inline]
    pub fn apply(&mut self, child: &mut [u64], usual: &[u64], evaluations: u64) {
        if evaluations >= self.epoch_ends {
            (self.left, self.epoch_ends) =
                (self.children, (evaluations / self.every + 1) * self.every);
        }
        if self.left > 0 {
            self.left -= 1;
            xor(child, usual);
            self.flipper.flip(child);
        }
    }
}
