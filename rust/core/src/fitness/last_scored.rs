//! Incremental evaluation: a genome that is close to the last one is scored from the bits that differ.

use crate::problems::Problem;
use crate::support::isa::Isa;
use crate::support::key::Key;

/// The last genome that one population had evaluated, as the problem saw it, and its key.
#[derive(Default)]
pub struct LastScored {
    genome: Vec<u64>,
    key: Key,
}

impl LastScored {
    /// The key of `genome`, which becomes the last one.
    pub fn key(&mut self, problem: &Problem, isa: Isa, genome: &[u64]) -> Key {
        if self.genome == genome {
            return self.key;
        }
        let near =
            (!self.genome.is_empty()).then(|| problem.key_near(&self.genome, self.key, genome));
        self.key = near.flatten().unwrap_or_else(|| {
            let mut key = [0];
            problem.evaluate(isa, genome.len(), genome, &mut key);
            key[0]
        });
        genome.clone_into(&mut self.genome);
        self.key
    }
}
