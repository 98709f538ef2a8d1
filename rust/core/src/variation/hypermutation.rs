//! Hypermutation (Cobb): the first children after each change get another mutation rate.

use super::Flipper;
use crate::spec::Experiment;
use crate::support::isa::Isa;
use crate::support::random::{Purpose, Seed};

pub struct Hypermutation {
    flipper: Flipper,
    /// The evaluations in an epoch.
    every: u64,
    /// The children that it mutates in each epoch but the first.
    children: u64,
    /// How many of those children are left in this epoch.
    left: u64,
    /// The evaluations spent by the end of this epoch.
    epoch_ends: u64,
}

impl Hypermutation {
    pub fn new(experiment: &Experiment, seed: Seed, isa: Isa) -> Option<Box<Self>> {
        let (rule, every) = (experiment.algorithm.hypermutation?, experiment.change?.every);
        let flipper = Flipper::new(rule.rate, experiment.bits, seed, Purpose::Hypermutation, isa);
        let children = rule.generations.saturating_mul(experiment.algorithm.population as u64);
        Some(Self { flipper, every, children, left: 0, epoch_ends: every }.into())
    }

    /// Whether it may mutate any child up to the one that follows this many evaluations.
    #[inline]
    pub fn is_due(&self, evaluations: u64) -> bool {
        self.left > 0 || evaluations >= self.epoch_ends
    }

    /// Mutates the child that follows this many evaluations, if it is due. Returns whether it was.
    #[inline]
    pub fn mutate_if_due(&mut self, child: &mut [u64], evaluations: u64) -> bool {
        if evaluations >= self.epoch_ends {
            self.left = self.children;
            self.epoch_ends = (evaluations / self.every + 1) * self.every;
        }
        if self.left == 0 {
            return false;
        }
        self.left -= 1;
        self.flipper.flip(child);
        true
    }
}
