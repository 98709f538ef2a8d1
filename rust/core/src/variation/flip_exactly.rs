//! Mutation that flips a fixed number of distinct bits.

use super::Mutation;
use crate::support::draws::Draws;
use crate::support::genome::{flip_distinct, words};
use crate::support::isa::Isa;
use crate::support::random::{Purpose, Seed};

pub struct FlipExactly {
    count: usize,
    bits: usize,
    draws: Draws,
}

impl FlipExactly {
    pub fn new(count: usize, bits: usize, seed: Seed, isa: Isa) -> Self {
        Self { count, bits, draws: Draws::new(seed.streams(Purpose::Mutation, 0), isa) }
    }
}

impl Mutation for FlipExactly {
    fn draw(&mut self, masks: &mut [u64], _isa: Isa) {
        masks.fill(0);
        for mask in masks.chunks_exact_mut(words(self.bits)) {
            flip_distinct(mask, self.count, self.bits, |bound| self.draws.below(bound));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{SEED, assert_frequencies, fastest};

    #[test]
    fn every_set_of_that_size_is_equally_likely() {
        let mut masks = vec![0; 64_000];
        FlipExactly::new(2, 5, SEED, fastest()).draw(&mut masks, fastest());
        let chance = |set: usize| if set.count_ones() == 2 { 0.1 } else { 0.0 };
        assert_frequencies(masks.into_iter().map(|mask| mask as usize), 32, chance);
    }
}
