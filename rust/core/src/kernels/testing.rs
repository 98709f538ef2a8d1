//! Random inputs for the tests of kernels and problems.

use super::Kernel;
use crate::support::genome::{pack, words};
use crate::support::key::Key;
use crate::support::random::{Purpose, Seed, Streams};
use crate::testing::seeded;
use proptest::prelude::*;
use proptest::test_runner::Config;

/// A quarter of the usual cases, since each evaluates many genomes in many ways. `PROPTEST_CASES`
/// lowers the number further, for a run under valgrind.
pub fn few_cases() -> Config {
    Config { cases: seeded().cases.div_ceil(4), ..seeded() }
}

/// Numbers of terms: from a few, up to enough for several rounds of masks.
pub fn term_counts() -> impl Strategy<Value = usize> {
    prop_oneof![1..20usize, 20..2500usize, 20..2500usize]
}

pub struct Random(Streams<1>);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(Seed { seed, index: 0 }.streams(Purpose::Start, 0))
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.0.below(bound)
    }

    pub fn indices(&mut self, count: usize, bound: usize) -> Vec<u32> {
        (0..count).map(|_| self.below(bound) as u32).collect()
    }

    /// Of either sign and of many sizes, so that the order of a sum shows in its last bits.
    pub fn fraction(&mut self) -> f64 {
        (self.below(2001) as f64 - 1000.0) / (1 + self.below(999)) as f64
    }

    /// Weights of one of the kinds that the kernels tell apart.
    pub fn weights(&mut self, count: usize) -> Vec<f64> {
        let kind = self.below(7);
        let weight = |_| match kind {
            0 => 1.0,
            1 => [-1.0, 1.0][self.below(2)],
            2 => self.below(201) as f64 - 100.0,
            3 => [7.0, 7.0, self.below(9) as f64][self.below(3)],
            4 => self.below(1 << 36) as f64,
            5 => self.below(1 << 52) as f64,
            _ => self.fraction(),
        };
        (0..count).map(weight).collect()
    }

    /// Genomes of every density, all zeros and all ones among them.
    pub fn genomes(&mut self, count: usize, bits: usize) -> Vec<Vec<bool>> {
        (0..count).map(|at| (0..bits).map(|_| self.below(10) < (at + 5) % 11).collect()).collect()
    }
}

/// The keys that a kernel gives these genomes.
pub fn keys_by(kernel: &dyn Kernel, genomes: &[Vec<bool>]) -> Vec<Key> {
    let mut keys = vec![-1; genomes.len()];
    kernel.evaluate(words(genomes[0].len()), &pack_all(genomes), &mut keys);
    keys
}

pub fn pack_all(genomes: &[Vec<bool>]) -> Vec<u64> {
    genomes.iter().flat_map(|bits| pack(bits.iter().copied())).collect()
}
