//! Concatenated traps (Deb and Goldberg).

use super::Problem;
use crate::kernels::full_blocks::{BlockEdges, Counts};
use crate::kernels::ones_in_blocks::OnesInBlocks;
use crate::support::genome::Width;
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
        FullBlocks::new(self).map_or_else(|| Problem::Trap(AnyTrap::new(self)), Problem::FullBlocks)
    }
}

/// A trap of any shape.
pub struct AnyTrap {
    trap: Trap,
    block_count: usize,
    counter: OnesInBlocks,
}

impl AnyTrap {
    fn new(trap: Trap) -> Self {
        let Trap { bits, block, z, .. } = trap;
        Self { trap, block_count: bits / block, counter: OnesInBlocks::new(bits, block, z) }
    }

    /// The ones are totalled before any float is rounded. So two genomes whose blocks differ only
    /// in their order get exactly the same fitness.
    #[inline(always)]
    pub(super) fn key(&self, genome: &[u64]) -> Key {
        let Trap { block, a, b, z, .. } = self.trap;
        // In all, the blocks have `surplus` ones beyond z, and lack `deficit` ones to reach z.
        let (ones, surplus) = self.counter.count(genome);
        let deficit = (z * self.block_count) as u32 + surplus - ones;
        let (down, up) = (f64::from(z as u32), f64::from((block - z) as u32));
        let scaled = a * f64::from(deficit) * up + b * f64::from(surplus) * down;
        float_key(scaled / (down * up), false)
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

    /// The fitness function. It holds its constants by value, so a loop keeps them in registers.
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
    use crate::problems::testing::assert_follows;
    use crate::testing::seeded;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(seeded())]
        #[test]
        fn follows_the_definition(
            block in prop_oneof![2..14usize, 2..140usize],
            length in 1..=280usize,
            shape in proptest::option::of((0..99u8, 0..99u8, 0.0..1.0)),
            seed: u64,
        ) {
            let bits = block * (length / block).max(1);
            let z = shape.map_or(block - 1, |(.., share)| 1 + (share * (block - 1) as f64) as usize);
            // These heights keep every block's score exact, so the order of the sum does not matter.
            let exact = |(a, b, _)| ((f64::from(a) + 0.5) * z as f64, f64::from(b) * (block - z) as f64);
            let (a, b) = shape.map_or((z as f64, block as f64), exact);
            let score = |block: &[bool]| match block.iter().filter(|&&bit| bit).count() {
                ones if ones <= z => a * (z - ones) as f64 / z as f64,
                ones => b * (ones - z) as f64 / (block.len() - z) as f64,
            };
            let trap = Trap { bits, block, a, b, z };
            prop_assert_eq!(matches!(trap.compile(), Problem::FullBlocks(_)), shape.is_none());
            assert_follows(&trap.compile(), bits, seed, |bits| bits.chunks(block).map(score).sum());
        }
    }
}
