//! Yang's generator of changing problems: each epoch's mask is a few flips from the one before.

use crate::spec::Masks;
use crate::support::genome::{flip_distinct, words, xor};
use crate::support::random::{Purpose, Seed, Streams};

/// The masks depend on the seed and the replicate alone, so all algorithms meet the same ones.
pub struct MaskSequence {
    rule: Masks,
    bits: usize,
    seed: Seed,
    stream: Streams<1>,
    flips: Vec<u64>,
}

impl MaskSequence {
    pub fn new(rule: Masks, bits: usize, seed: Seed) -> Self {
        let stream = seed.streams(Purpose::Change, 0);
        Self { rule, bits, seed, stream, flips: vec![0; words(bits)] }
    }

    /// Turns the mask of the epoch before into that of `epoch`.
    pub fn advance(&mut self, mask: &mut [u64], epoch: u64) {
        if self.rule.cycle.is_some_and(|cycle| epoch.is_multiple_of(cycle)) {
            // The same draws make the same masks again, so none is stored.
            self.stream = self.seed.streams(Purpose::Change, 0);
            return mask.fill(0);
        }
        self.flips.fill(0);
        flip_distinct(&mut self.flips, self.rule.flips, self.bits, |bound| {
            self.stream.below(bound)
        });
        xor(mask, &self.flips);
    }
}

/// The mask through which one replicate's genomes are scored in an epoch.
pub fn mask_of_epoch(rule: Masks, bits: usize, seed: Seed, epoch: u64) -> Vec<u64> {
    let (mut sequence, mut mask) = (MaskSequence::new(rule, bits, seed), vec![0; words(bits)]);
    for epoch in 1..=rule.cycle.map_or(epoch, |cycle| epoch % cycle) {
        sequence.advance(&mut mask, epoch);
    }
    mask
}
