//! Counts, for each of 64 lanes, the masks that have its bit, with about one operation a mask.
//!
//! The counts are kept in binary, with a word for each digit and a bit of it for each lane. A
//! carry-save adder takes two masks into the lowest digit, and leaves one of carries for the next.

use crate::support::isa::Isa;
use std::array::from_fn;

/// Counts that are kept side by side, to fill a vector.
const COLUMNS: usize = 8;
type Row = [u64; COLUMNS];

/// [`Counter::add`] pads its masks to a multiple of this, since it takes two rows at a time.
pub const PADDING: usize = 2 * COLUMNS;
const MOST_DIGITS: usize = 32;

pub struct Counter {
    digits: [Row; MOST_DIGITS],
    /// The digits of the greatest count.
    used: usize,
}

impl Counter {
    /// A counter for at most so many masks in all.
    #[inline(always)]
    pub fn new(masks: usize) -> Self {
        Self { digits: [[0; COLUMNS]; MOST_DIGITS], used: 1 + masks.ilog2() as usize }
    }

    /// The binary digits of the greatest count.
    pub fn digits(&self) -> usize {
        self.used
    }

    /// Counts the first `count` masks, and overwrites them. The slice must have room for the [`PADDING`].
    pub fn add(&mut self, isa: Isa, masks: &mut [u64], count: usize) {
        masks[count..count.next_multiple_of(PADDING)].fill(0);
        isa.run_on(
            self,
            #[inline(always)]
            |counter| counter.carry(masks, count),
        );
    }

    #[inline(always)]
    fn carry(&mut self, masks: &mut [u64], count: usize) {
        let (rows, mut pairs) = (masks.as_chunks_mut::<COLUMNS>().0, count.div_ceil(PADDING));
        for digit in &mut self.digits[..self.used] {
            let (rows, mut sum) = (&mut rows[..2 * pairs], *digit);
            for pair in 0..pairs {
                let (a, b) = (rows[2 * pair], rows[2 * pair + 1]);
                let odd: Row = from_fn(|at| a[at] ^ b[at]);
                rows[pair] = from_fn(|at| a[at] & b[at] | odd[at] & sum[at]);
                sum = from_fn(|at| sum[at] ^ odd[at]);
            }
            rows[pairs] = [0; COLUMNS];
            (*digit, pairs) = (sum, pairs.div_ceil(2));
        }
    }

    /// A mask for each binary digit of the counts, and what that digit is worth if each counted
    /// mask weighs `weight`.
    #[inline(always)]
    pub fn weighted(&self, weight: f64) -> ([u64; MOST_DIGITS], [f64; MOST_DIGITS]) {
        let (mut masks, mut carries) = ([0; MOST_DIGITS], [0; COLUMNS]);
        // Each column after the first has a full adder, which adds it to those before.
        for (mask, row) in masks.iter_mut().zip(&self.digits[..self.used]) {
            *mask = row[0];
            for (&column, carry) in row.iter().zip(&mut carries).skip(1) {
                let odd = column ^ *carry;
                (*mask, *carry) = (*mask ^ odd, column & *carry | odd & *mask);
            }
        }
        (masks, from_fn(|digit| (1u64 << digit) as f64 * weight))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{fastest, seeded};
    use proptest::{collection::vec, prelude::*};

    proptest! {
        #![proptest_config(seeded())]
        #[test]
        fn counts_each_lane_however_the_masks_are_cut(parts in vec(vec(any::<u64>(), 1..40), 1..9)) {
            // Lane 0 has every mask, and so the greatest count.
            let all: Vec<u64> = parts.concat().iter().map(|mask| mask | 1).collect();
            let mut counter = Counter::new(all.len());
            for part in &parts {
                let mut masks: Vec<u64> = part.iter().map(|mask| mask | 1).collect();
                masks.resize(part.len().next_multiple_of(PADDING), !0);
                counter.add(fastest(), &mut masks, part.len());
            }
            let (masks, weights) = counter.weighted(3.0);
            for lane in 0..64 {
                let has = |mask: u64| (mask >> lane & 1) as f64;
                let total: f64 = masks.iter().zip(weights).map(|(&mask, weight)| has(mask) * weight).sum();
                prop_assert_eq!(total, all.iter().map(|&mask| 3.0 * has(mask)).sum::<f64>());
            }
        }
    }
}
