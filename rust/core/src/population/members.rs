//! Genomes and their fitness keys, by slot.

use crate::support::genome::copy;
use crate::support::key::Key;

/// A member's true fitness, which holds for one epoch.
#[derive(Clone, Copy, Debug)]
pub struct Truth {
    pub key: Key,
    pub epoch: u64,
}

/// The outcome of evaluating some genomes, all in one epoch.
#[derive(Clone, Copy)]
pub struct Scores<'a> {
    pub observed: &'a [Key],
    /// The same slice as `observed`, unless there is noise.
    pub truths: &'a [Key],
    pub epoch: u64,
}

impl Scores<'_> {
    pub fn len(&self) -> usize {
        self.observed.len()
    }

    #[inline(always)]
    pub fn truth(&self, at: usize) -> Truth {
        Truth { key: self.truths[at], epoch: self.epoch }
    }
}

#[derive(Clone)]
pub struct Members {
    pub words: usize,
    pub genomes: Vec<u64>,
    /// As observed. Selection and replacement see only these.
    pub keys: Vec<Key>,
    /// True keys, and the epoch that each holds for. Empty unless the fitness changes or is noisy.
    pub truths: Vec<Key>,
    pub epochs: Vec<u64>,
}

impl Members {
    /// These genomes, not yet evaluated.
    pub fn new(words: usize, genomes: Vec<u64>, with_truths: bool) -> Self {
        let count = genomes.len() / words;
        let known = if with_truths { count } else { 0 };
        let (truths, epochs) = (vec![0; known], vec![u64::MAX; known]);
        Self { words, genomes, keys: vec![0; count], truths, epochs }
    }

    /// Room for `count` members like these.
    pub fn blank(&self, count: usize) -> Self {
        Self::new(self.words, vec![0; count * self.words], !self.truths.is_empty())
    }

    pub fn len(&self) -> usize {
        self.keys.len()
    }

    #[inline(always)]
    pub fn genome(&self, slot: usize) -> &[u64] {
        &self.genomes[slot * self.words..][..self.words]
    }

    /// Gives the members from `first` on their scores.
    #[inline(always)]
    pub fn score(&mut self, first: usize, scores: Scores) {
        copy(&mut self.keys[first..][..scores.len()], scores.observed);
        if !self.truths.is_empty() {
            self.truths[first..][..scores.len()].copy_from_slice(scores.truths);
            self.epochs[first..][..scores.len()].fill(scores.epoch);
        }
    }

    /// `words` is the genomes' own. A constant lets the copy be compiled for it.
    #[inline(always)]
    pub fn copy_member(&mut self, slot: usize, from: &Self, source: usize, words: usize) {
        self.keys[slot] = from.keys[source];
        copy(&mut self.genomes[slot * words..][..words], &from.genomes[source * words..][..words]);
        if let Some(truth) = self.truths.get_mut(slot) {
            (*truth, self.epochs[slot]) = (from.truths[source], from.epochs[source]);
        }
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.genomes.copy_from_slice(&other.genomes);
        self.keys.copy_from_slice(&other.keys);
        self.truths.copy_from_slice(&other.truths);
        self.epochs.copy_from_slice(&other.epochs);
    }

    /// The mean Hamming distance between two distinct members, over `bits`. Zero for one member.
    #[inline(always)]
    pub fn diversity(&self, bits: usize) -> f64 {
        let size = self.len() as u64;
        let mut differing_pairs = 0u128;
        for word in 0..self.words {
            let mut ones = [0u64; 64];
            // A byte counts one position, so 255 members at a time cannot overflow it.
            for members in self.genomes.chunks(255 * self.words) {
                let mut counters = [0u64; 8];
                for genome in members.chunks_exact(self.words) {
                    for (shift, counter) in counters.iter_mut().enumerate() {
                        *counter += (genome[word] >> shift) & 0x0101_0101_0101_0101;
                    }
                }
                for (total, &count) in ones.iter_mut().zip(bytemuck::bytes_of(&counters)) {
                    *total += u64::from(count);
                }
            }
            differing_pairs += u128::from(ones.iter().map(|k| k * (size - k)).sum::<u64>());
        }
        differing_pairs as f64 / ((size * (size - 1) / 2).max(1) as f64 * bits as f64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::genome::words;
    use crate::testing::{SEED, experiment, fastest, seeded};
    use crate::variation::first_genomes;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(seeded())]
        #[test]
        fn diversity_is_the_mean_pairwise_distance(size in 2..300usize, bits in 1..140usize) {
            let population = Members::new(words(bits), first_genomes(&experiment(size, bits), SEED, fastest()), false);
            let genomes: Vec<_> = population.genomes.chunks(population.words).collect();
            let mut distances = 0;
            for (a, b) in genomes.iter().flat_map(|a| genomes.iter().map(move |b| (a, b))) {
                distances += a.iter().zip(*b).map(|(a, b)| (a ^ b).count_ones()).sum::<u32>();
            }
            let plain = f64::from(distances) / (size * (size - 1) * bits) as f64;
            prop_assert!((population.diversity(bits) - plain).abs() < 1e-12);
        }
    }
}
