//! Random values that vector code makes a block at a time, for scalar code to take one by one.

use super::isa::Isa;
use super::math::{floor, ln, normal_pair, open_unit};
use super::random::Streams;

const BLOCK: usize = 64;

pub struct Draws<T = u64> {
    values: [T; BLOCK],
    taken: usize,
    streams: Streams,
    isa: Isa,
}

impl<T: Copy + Default> Draws<T> {
    pub fn new(streams: Streams, isa: Isa) -> Self {
        Self { values: [T::default(); BLOCK], taken: BLOCK, streams, isa }
    }

    /// The next value. `make` turns a block of random words into values, the same way each time.
    #[inline(always)]
    fn next_by_block(&mut self, make: impl FnOnce(&[u64; BLOCK], &mut [T; BLOCK])) -> T {
        if self.taken >= BLOCK {
            self.refill(make);
        }
        self.taken += 1;
        self.values[(self.taken - 1) % BLOCK]
    }

    /// The same, where each value comes from one word.
    #[inline(always)]
    pub fn next(&mut self, make: impl Fn(u64) -> T) -> T {
        self.next_by_block(
            #[inline(always)]
            |words, values| {
                for (value, &word) in values.iter_mut().zip(words) {
                    *value = make(word);
                }
            },
        )
    }

    #[cold]
    #[inline(never)]
    fn refill(&mut self, make: impl FnOnce(&[u64; BLOCK], &mut [T; BLOCK])) {
        self.taken = 0;
        self.isa.run_on(
            self,
            #[inline(always)]
            |Self { values, streams, .. }| {
                let mut words = [0; BLOCK];
                streams.fill(&mut words, |[word]| word);
                make(&words, values);
            },
        );
    }
}

impl Draws<u64> {
    #[inline(always)]
    pub fn word(&mut self) -> u64 {
        self.next(|word| word)
    }

    #[inline(always)]
    pub fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.word()) * bound as u128) >> 64) as usize
    }

    /// Uniform strictly between 0 and 1.
    #[inline(always)]
    pub fn unit(&mut self) -> f64 {
        open_unit(self.word())
    }
}

impl Draws<f64> {
    /// Normal, with mean 0 and variance 1.
    #[inline(always)]
    pub fn normal(&mut self) -> f64 {
        self.next_by_block(
            #[inline(always)]
            |words, values| {
                let (radii, angles) = words.split_at(BLOCK / 2);
                let (cosines, sines) = values.split_at_mut(BLOCK / 2);
                for at in 0..BLOCK / 2 {
                    (cosines[at], sines[at]) = normal_pair(radii[at], angles[at]);
                }
            },
        )
    }

    /// Exponential, with mean 1.
    #[inline(always)]
    pub fn exponential(&mut self) -> f64 {
        self.next(
            #[inline(always)]
            |word| -ln(open_unit(word)),
        )
    }
}

/// Draws r from `0..bound` with weight `base`^r, by inverting its distribution.
pub struct TruncatedGeometric {
    draws: Draws<u64>,
    bound: usize,
    /// 1 - base^bound: the share of an endless geometric distribution that lies below the bound.
    mass: f64,
    /// 1 / ln(base).
    scale: f64,
}

impl TruncatedGeometric {
    pub fn new(base: f64, bound: usize, streams: Streams, isa: Isa) -> Self {
        // A base of 1 is the limit of bases just below it.
        let log_base = libm::log(base).min(-1e-100);
        let mass = -libm::expm1(bound as f64 * log_base);
        Self { draws: Draws::new(streams, isa), bound, mass, scale: 1.0 / log_base }
    }

    #[inline(always)]
    pub fn next(&mut self) -> usize {
        let (mass, scale) = (self.mass, self.scale);
        let drawn = self.draws.next(
            #[inline(always)]
            |word| {
                let x = open_unit(word) * mass;
                // Subtracting a tiny x from 1 would round most of it away.
                let log = if mass < 1e-4 { -x * (1.0 + x * (0.5 + x / 3.0)) } else { ln(1.0 - x) };
                floor(log * scale)
            },
        );
        (drawn as usize).min(self.bound - 1)
    }

    /// The probability of a value below `value`.
    pub fn below(&self, value: usize) -> f64 {
        -libm::expm1(value as f64 / self.scale) / self.mass
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::random::Purpose;
    use crate::testing::{SEED, assert_frequencies, fastest};

    #[test]
    fn geometric_draws_follow_their_weights() {
        for base in [1e-300, 0.3, 0.975, 1.0 - 1e-6, 1.0 - 1e-16, 1.0f64] {
            let streams = SEED.streams(Purpose::Selection, 0);
            let mut geometric = TruncatedGeometric::new(base, 12, streams, fastest());
            let total: f64 = (0..12).map(|value| base.powi(value)).sum();
            assert!((geometric.below(2) - (1.0 + base) / total).abs() < 1e-9);
            let values = (0..200_000).map(|_| geometric.next());
            assert_frequencies(values, 12, |value| base.powi(value as i32) / total);
        }
    }
}
