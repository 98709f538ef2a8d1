//! The exact optimum of a landscape.

use super::Landscape;
use crate::support::key::Key;

impl Landscape {
    /// Tries all 2^n genomes.
    pub fn optimum_by_enumeration(&self) -> f64 {
        let genomes: Vec<u64> = (0..1 << self.nk.n).collect();
        let mut keys = vec![0; genomes.len()];
        self.evaluator.evaluate(self.isa, 1, &genomes, &mut keys);
        self.scale().value(keys.into_iter().fold(0, Key::max))
    }

    /// For adjacent neighbours, by dynamic programming in n 4^k steps (Weinberger). It fixes the
    /// first k bits, then slides a window of k bits around the ring and back onto them.
    pub fn optimum_of_ring(&self) -> f64 {
        let (n, k) = (self.nk.n, self.nk.k);
        let (mut best, windows) = (0, 1 << k);
        let (mut reached, mut next) = (vec![0; windows], vec![0; windows]);
        for head in 0..windows {
            // Far enough below zero that no sum of contributions recovers.
            reached.fill(Key::MIN / 2);
            reached[head] = 0;
            for (locus, (_, table)) in self.lookups().enumerate() {
                // `span` is the bits from this locus on. Those that wrap around come first in its table.
                let wrapped = (locus + k + 1).saturating_sub(n);
                let row =
                    |span: usize| (span << wrapped | span >> (k + 1 - wrapped)) & (2 * windows - 1);
                let extend =
                    |span: usize| reached[span & (windows - 1)] + Key::from(table[row(span)]);
                for (window, total) in next.iter_mut().enumerate() {
                    *total = extend(2 * window).max(extend(2 * window + 1));
                }
                std::mem::swap(&mut reached, &mut next);
            }
            best = best.max(reached[head]);
        }
        self.scale().value(best)
    }
}
