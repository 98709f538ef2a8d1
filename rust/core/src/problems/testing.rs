//! Checks a problem against its definition.

use super::Problem;
use crate::support::genome::{pack, words};
use crate::support::isa::Isa;
use crate::support::random::{Purpose, Seed, Streams};
use crate::testing::seeded;
use proptest::prelude::*;
use proptest::test_runner::Config;

/// Each case evaluates many genomes in many ways.
pub fn few_cases() -> Config {
    Config { cases: 64, ..seeded() }
}

/// Few terms get the plain loop, and many fill several rounds of masks.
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

/// The problem must give exactly the definition's values: on every instruction set, in batches
/// that are full, partly filled or too small to pay, and from a near parent.
#[track_caller]
pub fn assert_follows(
    problem: impl Fn(Isa) -> Problem,
    bits: usize,
    seed: u64,
    definition: impl Fn(&[bool]) -> f64,
) {
    let mut random = Random::new(!seed);
    let mut genomes = random.genomes(65 + seed as usize % 70, bits);
    genomes[1] = genomes[0].clone();
    for _ in 0..random.below(4) {
        genomes[1][random.below(bits)] ^= true;
    }
    let expected: Vec<_> = genomes.iter().map(|genome| definition(genome)).collect();
    let packed: Vec<_> = genomes.iter().map(|genome| pack(genome.iter().copied())).collect();
    let (words, all) = (words(bits), packed.concat());
    for isa in Isa::available() {
        let problem = problem(isa);
        let mut keys = Vec::new();
        for count in [1, 8, 1 + random.below(64), genomes.len()] {
            keys = vec![-1; count];
            problem.evaluate(isa, words, &all[..count * words], &mut keys);
            let values: Vec<_> = keys.iter().map(|&key| problem.scale().value(key)).collect();
            assert_eq!(values, expected[..count], "{count} genomes on {isa:?}");
        }
        for child in [1, 2] {
            let near = problem.key_near(&packed[0], keys[0], &packed[child]);
            assert!(near.is_none_or(|key| key == keys[child]));
        }
    }
}
