//! The genomes of the first population.

use super::Flipper;
use crate::spec::Experiment;
use crate::support::genome::{pack, trim, words};
use crate::support::isa::Isa;
use crate::support::random::{GENERATORS, Purpose, Seed, Streams};

pub fn first_genomes(experiment: &Experiment, seed: Seed, isa: Isa) -> Vec<u64> {
    let Experiment { algorithm, bits, .. } = experiment;
    let (words, count) = (words(*bits), algorithm.population);
    let mut genomes = vec![0; (count * words).next_multiple_of(GENERATORS)];
    if algorithm.density == 0.5 {
        let mut streams: Streams = seed.streams_on(isa, Purpose::Start, 0);
        isa.run(
            #[inline(always)]
            || streams.fill(&mut genomes, |[word]| word),
        );
    } else {
        let mut ones = Flipper::new(algorithm.density, *bits, seed, Purpose::SparseStart, isa);
        genomes.chunks_exact_mut(words).for_each(|genome| ones.flip(genome));
    }
    genomes.truncate(count * words);
    trim(&mut genomes, *bits);
    for (genome, text) in genomes.rchunks_exact_mut(words).zip(algorithm.initial.iter().rev()) {
        genome.copy_from_slice(&pack(text.bytes().map(|digit| digit == b'1')));
    }
    genomes
}
