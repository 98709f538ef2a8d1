//! Incremental evaluation: a child that is close to its parent is scored from the bits that differ.

use super::Environment;
use crate::population::{Truth, View};
use crate::problems::Problem;
use crate::support::genome::xor;
use crate::support::isa::Isa;
use crate::support::key::Key;

/// Evaluates one replicate's children within one epoch.
pub struct Incremental<'a> {
    problem: &'a Problem,
    isa: Isa,
    /// The epoch and its mask, where the fitness changes or is noisy.
    epoch: Option<(u64, Vec<u64>)>,
    /// Room for a parent as the problem sees it.
    masked_parent: Vec<u64>,
}

impl<'a> Incremental<'a> {
    pub fn new(problem: &'a Problem, isa: Isa, environment: Option<&Environment>) -> Self {
        let epoch =
            environment.map(|environment| (environment.epoch(), environment.mask().to_vec()));
        Self { problem, isa, epoch, masked_parent: Vec::new() }
    }

    /// The key of `child`, which is given as the problem sees it. `parent` is a slot.
    pub fn key(&mut self, population: &mut View, parent: usize, child: &[u64]) -> Key {
        let evaluate = |genome: &[u64]| {
            let mut key = [0];
            self.problem.evaluate(self.isa, genome.len(), genome, &mut key);
            key[0]
        };
        let (genome, key) = match self.epoch {
            None => (population.genome(parent), population.keys()[parent]),
            Some((epoch, ref mask)) => {
                population.genome(parent).clone_into(&mut self.masked_parent);
                xor(&mut self.masked_parent, mask);
                let key = population
                    .true_key(parent, epoch)
                    .unwrap_or_else(|| evaluate(&self.masked_parent));
                population.note_truth(parent, Some(Truth { key, epoch }));
                (&self.masked_parent[..], key)
            }
        };
        if genome == child {
            return key;
        }
        self.problem.key_near(genome, key, child).unwrap_or_else(|| evaluate(child))
    }
}
