//! Heavy-tailed mutation (Doerr, Le, Makhmara and Nguyen).

use super::Mutation;
use crate::support::draws::Draws;
use crate::support::genome::{flip, words};
use crate::support::isa::Isa;
use crate::support::random::{Purpose, Seed};

/// Each child draws a strength a with weight a^-beta, and flips each bit with probability a / n.
pub struct HeavyTailed {
    /// The weight of the strengths up to each one, from 1.
    cumulative: Vec<f64>,
    /// For each strength, -1 / ln(1 - a / n): it turns an exponential into the gap before a flip.
    gap_scales: Vec<f64>,
    bits: usize,
    strengths: Draws,
    gaps: Draws<f64>,
}

impl HeavyTailed {
    pub fn new(beta: f64, bits: usize, seed: Seed, isa: Isa) -> Self {
        let strengths = || (1..=(bits / 2).max(1)).map(|strength| strength as f64);
        let running_sum = |sum: &mut f64, strength| {
            *sum += libm::pow(strength, -beta);
            Some(*sum)
        };
        Self {
            cumulative: strengths().scan(0.0, running_sum).collect(),
            gap_scales: strengths().map(|a| -1.0 / libm::log1p(-a / bits as f64)).collect(),
            bits,
            strengths: Draws::new(seed.streams(Purpose::Mutation, 0), isa),
            gaps: Draws::new(seed.streams(Purpose::Mutation, 1), isa),
        }
    }
}

impl Mutation for HeavyTailed {
    fn draw(&mut self, masks: &mut [u64], _isa: Isa) {
        masks.fill(0);
        let (&total, lesser) = self.cumulative.split_last().expect("there is a strength of 1");
        for mask in masks.chunks_exact_mut(words(self.bits)) {
            let pointer = self.strengths.unit() * total;
            let scale = self.gap_scales[lesser.partition_point(|&weight| weight <= pointer)];
            let mut gap = || (self.gaps.exponential() * scale) as u32 as usize;
            let mut position = gap();
            while position < self.bits {
                flip(mask, position);
                position += 1 + gap();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{SEED, assert_frequencies, fastest};

    #[test]
    fn masks_follow_the_mixture() {
        for (bits, beta) in [(1, 1.5), (2, 1.5), (7, 1.5), (8, 3.0)] {
            let mut masks = vec![0; 320_000];
            HeavyTailed::new(beta, bits, SEED, fastest()).draw(&mut masks, fastest());
            let strengths = || (1..=(bits / 2).max(1)).map(|strength| strength as f64);
            let total: f64 = strengths().map(|a| a.powf(-beta)).sum();
            let chance = |mask: usize| {
                let (ones, n) = (mask.count_ones() as i32, bits as f64);
                let given = |a: f64| (a / n).powi(ones) * (1.0 - a / n).powi(bits as i32 - ones);
                strengths().map(|a| a.powf(-beta) / total * given(a)).sum()
            };
            assert_frequencies(masks.into_iter().map(|mask| mask as usize), 1 << bits, chance);
        }
    }
}
