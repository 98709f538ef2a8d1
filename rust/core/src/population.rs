//! A population: genomes and their fitness keys, by slot.

use crate::experiment::Experiment;
use crate::support::genome::{pack, trim, words};
use crate::support::isa::Isa;
use crate::support::key::Key;
use crate::support::random::{LANES, Purpose, Seed, Streams};

/// The genome that a replicate evaluates first, unless `initial` fills its population.
pub fn first_genome(bits: usize, seed: u64, index: u64, isa: Isa) -> Vec<u64> {
    random_genomes(1, bits, Seed { seed, index }, isa)
}

fn random_genomes(count: usize, bits: usize, seed: Seed, isa: Isa) -> Vec<u64> {
    let mut genomes = vec![0; (count * words(bits)).next_multiple_of(LANES)];
    let mut streams: Streams = seed.streams(Purpose::Start, 0);
    isa.run(
        #[inline(always)]
        || streams.fill(&mut genomes, |[word]| word),
    );
    genomes.truncate(count * words(bits));
    trim(&mut genomes, bits);
    genomes
}

#[derive(Clone)]
pub struct Population {
    pub words: usize,
    pub genomes: Vec<u64>,
    pub keys: Vec<Key>,
}

impl Population {
    /// The first population, not yet evaluated.
    pub fn first(of: &Experiment, seed: Seed, isa: Isa) -> Self {
        let (words, mut genomes) =
            (words(of.bits), random_genomes(of.population, of.bits, seed, isa));
        for (genome, text) in genomes.rchunks_exact_mut(words).zip(of.initial.iter().rev()) {
            genome.copy_from_slice(&pack(text.bytes().map(|digit| digit == b'1')));
        }
        Self { words, genomes, keys: vec![0; of.population] }
    }

    pub fn len(&self) -> usize {
        self.keys.len()
    }

    #[inline(always)]
    pub fn copy_member(&mut self, slot: usize, from: &Self, source: usize) {
        let words = self.words;
        self.keys[slot] = from.keys[source];
        if words == 1 {
            // Spares a call of memcpy.
            self.genomes[slot] = from.genomes[source];
        } else {
            self.genomes[slot * words..][..words]
                .copy_from_slice(&from.genomes[source * words..][..words]);
        }
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.genomes.copy_from_slice(&other.genomes);
        self.keys.copy_from_slice(&other.keys);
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
    use crate::testing::{SEED, experiment, fastest, seeded};
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(seeded())]
        #[test]
        fn diversity_is_the_mean_pairwise_distance(size in 2..300usize, bits in 1..140usize) {
            let population = Population::first(&experiment(size, bits), SEED, fastest());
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
