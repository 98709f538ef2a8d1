//! Problems that count ones.

use super::blocks::BlockEdges;
use super::{Kind, one_by_one};
use crate::support::genome::with_width;
use crate::support::isa::Isa;
use crate::support::key::{Key, Scale};
use serde::Deserialize;
use std::hint::select_unpredictable as select;

pub struct OneMax;

#[inline(always)]
pub fn one_max(genome: &[u64]) -> Key {
    genome.iter().map(|word| Key::from(word.count_ones())).sum()
}

pub struct LeadingOnes;

#[inline(always)]
fn leading_ones(genome: &[u64]) -> Key {
    let full = genome.iter().take_while(|&&word| word == !0).count();
    64 * full as Key + genome.get(full).map_or(0, |word| word.trailing_ones().into())
}

/// OneMax with a gap of `k` bits before the optimum (Droste, Jansen and Wegener).
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Jump {
    pub n: u32,
    pub k: u32,
}

impl Jump {
    #[inline(always)]
    fn key(&self, genome: &[u64]) -> Key {
        let (n, k, ones) = (Key::from(self.n), Key::from(self.k), one_max(genome));
        select(ones <= n - k || ones == n, k + ones, n - ones)
    }
}

/// The number of ones or of zeros, whichever is greater.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TwoMax {
    pub n: u32,
}

impl TwoMax {
    #[inline(always)]
    fn key(&self, genome: &[u64]) -> Key {
        let ones = one_max(genome);
        ones.max(Key::from(self.n) - ones)
    }
}

/// The number of bits in blocks of all ones (Mitchell, Forrest and Holland's R1).
pub struct RoyalRoad {
    edges: BlockEdges,
    block: Key,
}

impl RoyalRoad {
    pub fn new(n: usize, block: usize) -> Self {
        Self { edges: BlockEdges::new(n, block), block: block as Key }
    }

    #[inline(always)]
    fn key(&self, genome: &[u64]) -> Key {
        self.block * self.edges.counter(genome.len())(genome).full_blocks
    }
}

/// Makes a problem of a whole-number key that takes one pass over a genome's words.
macro_rules! counted {
    ($kind:ty, |$problem:pat_param, $genome:ident| $key:expr) => {
        impl Kind for $kind {
            fn scale(&self) -> Scale {
                Scale::COUNT
            }

            fn evaluate(&self, isa: Isa, words: usize, genomes: &[u64], keys: &mut [Key]) {
                let $problem = self;
                with_width!(words, width => one_by_one(
                    isa, width, genomes, keys, #[inline(always)] |$genome| $key
                ));
            }
        }
    };
}

counted!(OneMax, |_, genome| one_max(genome));
counted!(LeadingOnes, |_, genome| leading_ones(genome));
counted!(Jump, |jump, genome| jump.key(genome));
counted!(TwoMax, |peaks, genome| peaks.key(genome));
counted!(RoyalRoad, |road, genome| road.key(genome));
