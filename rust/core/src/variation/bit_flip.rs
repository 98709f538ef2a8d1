//! Bit-flip mutation, as masks of the bits to flip.
//!
//! The whole 64ths of the rate are drawn a word at a time, at one random word for each binary
//! digit. The remainder is rare enough to draw by skipping from one flip to the next.

use super::Mutation;
use crate::support::genome::{trim, words};
use crate::support::isa::Isa;
use crate::support::math::{floor, ln, open_unit};
use crate::support::random::{Purpose, Seed, Streams};
use std::array::from_fn;

pub struct BitFlip {
    bits: usize,
    sixty_fourths: u32,
    streams: Streams,
    skips: Option<Skips>,
}

impl BitFlip {
    pub fn new(rate: f64, bits: usize, seed: Seed, purpose: Purpose, isa: Isa) -> Self {
        let sixty_fourths = (rate * 64.0) as u32;
        let dense = f64::from(sixty_fourths) / 64.0;
        // A bit flips if either draw picks it: 1 - rate = (1 - dense)(1 - sparse).
        let skips = || Skips::new((rate - dense) / (1.0 - dense), seed.streams_on(isa, purpose, 1));
        let streams = seed.streams_on(isa, purpose, 0);
        Self { bits, sixty_fourths, streams, skips: (rate > dense).then(skips) }
    }
}

impl Mutation for BitFlip {
    fn draw(&mut self, masks: &mut [u64], isa: Isa) {
        let (streams, rate) = (&mut self.streams, self.sixty_fourths);
        match rate {
            0 => masks.fill(0),
            64 => masks.fill(!0),
            _ => isa.run(
                #[inline(always)]
                || match rate.trailing_zeros() {
                    0 => by_digits::<6>(streams, masks, rate),
                    1 => by_digits::<5>(streams, masks, rate),
                    2 => by_digits::<4>(streams, masks, rate),
                    3 => by_digits::<3>(streams, masks, rate),
                    4 => by_digits::<2>(streams, masks, rate),
                    _ => by_digits::<1>(streams, masks, rate),
                },
            ),
        }
        if rate > 0 {
            trim(masks, self.bits);
        }
        if let Some(skips) = &mut self.skips {
            let bits = self.bits;
            isa.run_scalar_on(
                skips,
                #[inline(always)]
                |skips| skips.scatter(masks, bits, isa),
            );
        }
    }
}

/// Sets each bit with probability `sixty_fourths / 64`, which has `DIGITS` binary digits.
///
/// The digits are taken from the last to the first. For a digit 0, an AND with a random word halves
/// the chance of a one. For a digit 1, an OR halves the chance of a zero. An OR is an AND between
/// two complements, so the loop has only ANDs, and complements the mask wherever the digit changes.
#[inline(always)]
fn by_digits<const DIGITS: usize>(streams: &mut Streams, masks: &mut [u64], sixty_fourths: u32) {
    let changes = sixty_fourths ^ sixty_fourths >> 1;
    let complements: [u64; DIGITS] =
        from_fn(|at| u64::from((changes >> (6 - DIGITS + at)) & 1).wrapping_neg());
    streams.fill(masks, |words: [u64; DIGITS]| {
        let mut mask = !0;
        for at in 0..DIGITS {
            mask = (mask & words[at]) ^ complements[at];
        }
        mask
    });
}

/// Flips at geometric distances along the children's genomes, laid end to end.
struct Skips {
    /// 1 / ln(1 - rate).
    scale: f64,
    gaps: [u64; Self::GAPS],
    used: usize,
    /// The bits from the start of the next block to the bit after the last flip; may be negative.
    position: i64,
    streams: Streams,
}

impl Skips {
    const GAPS: usize = 128;

    fn new(rate: f64, streams: Streams) -> Self {
        let scale = 1.0 / libm::log1p(-rate);
        Self { scale, gaps: [0; Self::GAPS], used: Self::GAPS, position: 0, streams }
    }

    #[inline(always)]
    fn scatter(&mut self, masks: &mut [u64], bits: usize, isa: Isa) {
        let end = (masks.len() / words(bits) * bits) as i64;
        let padding = (64 * words(bits) - bits) as u64;
        // Dividing by multiplication is exact here: position * bits is far below 2^63.
        let reciprocal = u128::from((1u64 << 63).div_ceil(bits as u64));
        let mut position = self.position;
        loop {
            for (used, &gap) in self.gaps.iter().enumerate().skip(self.used) {
                let flip = position + gap as i64;
                if flip >= end {
                    (self.used, self.position) = (used, position - end);
                    return;
                }
                let child = ((u128::from(2 * flip as u64) * reciprocal) >> 64) as u64;
                let padded = flip as u64 + child * padding;
                masks[(padded / 64) as usize] |= 1 << (padded % 64);
                position = flip + 1;
            }
            self.used = 0;
            isa.run(
                #[inline(always)]
                || self.draw_gaps(),
            );
        }
    }

    /// Each gap is floor(ln u / ln(1 - rate)), the bits left alone before a flip.
    #[inline(always)]
    fn draw_gaps(&mut self) {
        self.streams.fill(&mut self.gaps, |[word]| word);
        for gap in &mut self.gaps {
            *gap = floor(ln(open_unit(*gap)) * self.scale);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::genome::bit;
    use crate::testing::{SEED, assert_frequencies, fastest};

    /// Many children's masks, from small blocks so that skips cross their edges.
    fn masks(rate: f64, bits: usize, blocks: usize) -> Vec<u64> {
        let isa = fastest();
        let mut flips = BitFlip::new(rate, bits, SEED, Purpose::Mutation, isa);
        let block = |_| {
            let mut masks = vec![!0; 32 * words(bits)];
            flips.draw(&mut masks, isa);
            masks
        };
        (0..blocks).flat_map(block).collect()
    }

    fn binomial(n: usize, p: f64, k: usize) -> f64 {
        let ways: f64 = (0..k).map(|j| (n - j) as f64 / (j + 1) as f64).product();
        // Rounding in `ways` can push a certainty past 1.
        (ways * p.powi(k as i32) * (1.0 - p).powi((n - k) as i32)).min(1.0)
    }

    #[test]
    fn flips_are_binomial() {
        let rates = [0.0, 1e-300, 0.001, 0.01, 1.0 / 64.0, 0.05, 0.125, 0.25, 0.3, 0.5, 0.999, 1.0];
        for (bits, rate) in [1, 63, 64, 65, 100].into_iter().flat_map(|n| rates.map(|r| (n, r))) {
            let masks = masks(rate, bits, 2000);
            let ones = |mask: &[u64]| mask.iter().map(|word| word.count_ones() as usize).sum();
            let counts = masks.chunks(words(bits)).map(ones);
            assert_frequencies(counts, bits + 1, |k| binomial(bits, rate, k));
        }
    }

    #[test]
    fn flips_fall_evenly_and_never_past_the_end() {
        for (bits, rate) in [(65, 0.01), (100, 0.05), (130, 0.002)] {
            let (masks, padded) = (masks(rate, bits, 3000), 64 * words(bits));
            let flips = (0..64 * masks.len()).filter(|&at| bit(&masks, at) == 1);
            let expected = |at| if at < bits { 1.0 / bits as f64 } else { 0.0 };
            assert_frequencies(flips.map(|at| at % padded), padded, expected);
        }
    }

    #[test]
    fn one_in_a_million_flips_that_often() {
        let flips: u32 = masks(1e-6, 100_000, 200).iter().map(|word| word.count_ones()).sum();
        let expected = 1e-6 * 100_000.0 * 32.0 * 200.0;
        assert!((f64::from(flips) - expected).abs() < 5.0 * expected.sqrt(), "{flips} flips");
    }
}
