//! Concatenated traps (Deb and Goldberg).

use super::Problem;
use super::blocks::{BlockEdges, Counts};
use crate::support::genome::{Width, from_position};
use crate::support::key::{Key, float_key};
use serde::Deserialize;

/// With u ones, a block scores a(z - u)/z up to z, and b(u - z)/(block - z) beyond.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Trap {
    #[serde(rename = "n")]
    pub bits: usize,
    pub block: usize,
    pub a: f64,
    pub b: f64,
    pub z: usize,
}

impl Trap {
    /// The fastest form of this trap.
    pub fn compile(self) -> Problem {
        FullBlocks::new(self).map_or(Problem::Trap(self), Problem::FullBlocks)
    }

    #[inline(always)]
    pub(crate) fn key(&self, genome: &[u64]) -> Key {
        // Totalling the ones first makes the order of the blocks irrelevant, so equal genomes tie.
        let (mut short, mut over) = (0, 0);
        for start in (0..self.bits).step_by(self.block) {
            let end = start + self.block;
            let span = |word| from_position(start as u64, word) ^ from_position(end as u64, word);
            let words = start / 64..end.div_ceil(64);
            let ones: usize = words.map(|at| (genome[at] & span(at)).count_ones() as usize).sum();
            short += self.z.saturating_sub(ones);
            over += ones.saturating_sub(self.z);
        }
        let (down, up) = (self.z as f64, (self.block - self.z) as f64);
        float_key((self.a * short as f64 * up + self.b * over as f64 * down) / (down * up), false)
    }
}

/// The usual trap, with z = block - 1 and whole-number scores. Its fitness is linear in the ones
/// and in the full blocks, and one addition finds all of those.
pub struct FullBlocks {
    edges: BlockEdges,
    all_zeros: Key,
    per_one: Key,
    per_full_block: Key,
}

impl FullBlocks {
    fn new(Trap { bits, block, a, b, z }: Trap) -> Option<Self> {
        let whole = |x: f64| (x.fract() == 0.0 && x.abs() <= 1e9).then_some(x as Key);
        let (a, b) = (whole(a)?, whole(b)?);
        let slope = (z == block - 1 && a % z as Key == 0).then_some(a / z as Key)?;
        let all_zeros = a * (bits / block) as Key;
        Some(Self {
            edges: BlockEdges::new(bits, block),
            all_zeros,
            per_one: -slope,
            per_full_block: b + slope,
        })
    }

    /// The fitness, holding its constants where a loop can keep them in registers.
    #[inline(always)]
    pub(crate) fn fitness(&self, width: impl Width) -> impl Fn(&[u64]) -> Key {
        let Self { all_zeros, per_one, per_full_block, .. } = *self;
        let count = self.edges.counter(width);
        #[inline(always)]
        move |genome| {
            let Counts { ones, full_blocks } = count(genome);
            all_zeros + per_one * ones + per_full_block * full_blocks
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_scores, seeded};
    use proptest::{bool::weighted, collection::vec, prelude::*};

    proptest! {
        #![proptest_config(seeded())]
        #[test]
        fn follows_the_definition(
            block in prop_oneof![2..9usize, 60..140usize],
            mut bits in vec(weighted(0.9), 280),
            length in 1..=280usize,
            shape in proptest::option::of((0.0..9.0, 0.0..9.0, 0.0..1.0)),
            solved: bool,
        ) {
            bits.truncate(block * (length / block).max(1));
            bits[..block].iter_mut().for_each(|bit| *bit |= solved);
            let usual = ((block - 1) as f64, block as f64, 0.9999);
            let (a, b, share) = shape.unwrap_or(usual);
            let z = 1 + (share * (block - 1) as f64) as usize;
            let score = |block: &[bool]| match block.iter().filter(|&&bit| bit).count() {
                ones if ones <= z => a * (z - ones) as f64 / z as f64,
                ones => b * (ones - z) as f64 / (block.len() - z) as f64,
            };
            let trap = Trap { bits: bits.len(), block, a, b, z };
            prop_assert_eq!(matches!(trap.compile(), Problem::FullBlocks(_)), shape.is_none());
            assert_scores(|_| trap.compile(), &bits, bits.chunks(block).map(score).sum());
        }
    }
}
