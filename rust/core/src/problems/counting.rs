//! Problems that count ones.

use crate::kernels::count_ones;
use crate::kernels::full_blocks::BlockEdges;
use crate::support::key::Key;
use serde::Deserialize;
use std::hint::select_unpredictable as select;

#[inline(always)]
pub fn one_max(genome: &[u64]) -> Key {
    count_ones(genome)
}

#[inline(always)]
pub fn leading_ones(genome: &[u64]) -> Key {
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
    pub(super) fn key(&self, genome: &[u64]) -> Key {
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
    pub(super) fn key(&self, genome: &[u64]) -> Key {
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
    pub(super) fn key(&self, genome: &[u64]) -> Key {
        self.block * self.edges.counter(genome.len())(genome).full_blocks
    }
}
