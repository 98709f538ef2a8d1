//! A built-in problem as a fitness.

use super::Fitness;
use crate::problems::Problem;
use crate::support::isa::Isa;
use crate::support::key::{Key, Scale};

pub struct BuiltIn<'a> {
    pub problem: &'a Problem,
    pub words: usize,
    pub isa: Isa,
}

impl Fitness for BuiltIn<'_> {
    fn scale(&self) -> Scale {
        self.problem.scale()
    }

    fn key(&mut self, genome: &mut [u64], _epoch: u64) -> Option<Key> {
        let mut key = [0];
        self.problem.evaluate(self.isa, self.words, genome, &mut key);
        Some(key[0])
    }

    fn keys(&mut self, genomes: &mut [u64], _epoch: u64, keys: &mut [Key]) -> usize {
        self.problem.evaluate(self.isa, self.words, genomes, keys);
        keys.len()
    }

    fn built_in(&self) -> Option<&Problem> {
        Some(self.problem)
    }
}
