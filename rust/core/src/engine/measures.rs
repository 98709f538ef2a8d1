//! Measures: numbers that describe a population at a checkpoint. With islands, the population is all
//! of them together, and a later island's members count as younger.

use super::island::Island;
use crate::custom::{Rule, Rules, SharedArray};
use crate::population::{Ages, Clock, Members, Mirror};
use crate::spec::{Experiment, Measure};
use crate::support::buffer::Buffer;
use crate::support::control::Halt;
use crate::support::genome::hash;
use crate::support::isa::Isa;
use crate::support::key::{Key, Scale};
use std::borrow::Cow;
use std::sync::Arc;

/// The numbers that a trace holds for each checkpoint: the best so far, the population's best and
/// mean, each measure, and the simulated time if evaluation is asynchronous.
pub fn trace_width(experiment: &Experiment) -> usize {
    3 + experiment.measures.len() + usize::from(experiment.algorithm.asynchronous().is_some())
}

/// Each member's true key, which must be up to date, or its only key if the fitness is exact.
pub(super) fn true_keys(islands: &[Island]) -> Cow<'_, [Key]> {
    joined(
        islands,
        |members| if members.truths.is_empty() { &members.keys } else { &members.truths },
    )
}

/// A column of the members, for one island after another.
fn joined<T: Copy>(islands: &[Island], column: impl Fn(&Members) -> &[T]) -> Cow<'_, [T]> {
    if let [island] = islands {
        return Cow::Borrowed(column(&island.population.members));
    }
    let columns: Vec<&[T]> =
        islands.iter().map(|island| column(&island.population.members)).collect();
    Cow::Owned(columns.concat())
}

/// Takes one replicate's measures.
pub(super) struct Measurer {
    /// The user's measures, in order, and the population as they read it.
    rules: Vec<Box<dyn Rule>>,
    mirror: Option<Mirror>,
    /// Room for the hash table that counts distinct genomes.
    table: Vec<u32>,
    /// The problem's own.
    scale: Scale,
    isa: Isa,
}

impl Measurer {
    pub fn new(rules: &Rules, scale: Scale, isa: Isa) -> Self {
        let rules = rules.measures.iter().map(|make| make()).collect();
        Self { rules, mirror: None, table: Vec::new(), scale, isa }
    }

    /// Writes a value for each of the experiment's measures. `keys` are the members' true keys.
    pub fn measure(
        &mut self,
        experiment: &Experiment,
        (islands, keys): (&[Island], &[Key]),
        clock: Clock,
        values: &mut [f64],
    ) -> Result<(), Halt> {
        let (words, bits) = (islands[0].population.members.words, experiment.bits);
        let genomes = &*joined(islands, |members| &members.genomes);
        if !self.rules.is_empty() {
            self.show(islands, genomes, bits, clock);
        }
        let mut rules = self.rules.iter_mut();
        for (measure, value) in experiment.measures.iter().zip(values) {
            *value = match measure {
                Measure::Diversity => self.isa.run(
                    #[inline(always)]
                    || diversity(genomes, words, bits),
                ),
                Measure::Distinct => distinct(genomes, words, &mut self.table) as f64,
                Measure::Fixed => self.isa.run(
                    #[inline(always)]
                    || fixed(genomes, words, bits),
                ),
                Measure::FitnessSd => self.isa.run(
                    #[inline(always)]
                    || self.scale.standard_deviation(keys),
                ),
                Measure::Custom => {
                    let (rule, mirror) = rules
                        .next()
                        .zip(self.mirror.as_ref())
                        .expect("a custom measure comes with its rule");
                    let no_uniforms = Arc::new(SharedArray::zeroed(0));
                    rule.measure(&mirror.step(&no_uniforms, f64::NAN, [0; 2]))?
                }
            };
        }
        Ok(())
    }

    /// Brings the mirror up to date. Like an operator, a measure sees fitness as it was observed.
    fn show(&mut self, islands: &[Island], genomes: &[u64], bits: usize, clock: Clock) {
        let first = &islands[0].population;
        let mut members = Members::new(first.members.words, Buffer::copy_of(genomes), false);
        members.keys = joined(islands, |members| &members.keys).into_owned();
        let mut births = Vec::with_capacity(members.len());
        let mut earliest = 0;
        for island in islands {
            let own = island.population.indexes.ages.births();
            births.extend(own.iter().map(|birth| earliest + birth));
            earliest += own.into_iter().fold(0, u64::max) + 1;
        }
        let mirror = self.mirror.get_or_insert_with(|| Mirror::new(&members, bits));
        mirror.rebuild(&members, &Ages::with_dates(births), first.indexes.scale);
        mirror.clock = clock;
    }
}

/// The mean Hamming distance between two distinct members, over `bits`. Zero for one member.
#[inline(always)]
fn diversity(genomes: &[u64], words: usize, bits: usize) -> f64 {
    let size = (genomes.len() / words) as u64;
    let mut differing_pairs = 0u128;
    for word in 0..words {
        let mut ones = [0u64; 64];
        // A byte counts one position, so 255 members at a time cannot overflow it.
        for members in genomes.chunks(255 * words) {
            let mut counters = [0u64; 8];
            for genome in members.chunks_exact(words) {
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

/// The share of loci at which all members agree.
#[inline(always)]
fn fixed(genomes: &[u64], words: usize, bits: usize) -> f64 {
    let varying = |word: usize| {
        let column = genomes.chunks_exact(words).map(|genome| genome[word]);
        column.fold(0, |varying, other| varying | (other ^ genomes[word])).count_ones() as usize
    };
    (bits - (0..words).map(varying).sum::<usize>()) as f64 / bits as f64
}

/// The number of different genomes. `table` is room for a hash table of their slots.
fn distinct(genomes: &[u64], words: usize, table: &mut Vec<u32>) -> usize {
    const EMPTY: u32 = u32::MAX;
    // A table that stays mostly empty makes the search predictable.
    let buckets = (8 * genomes.len() / words).next_power_of_two();
    table.clear();
    table.resize(buckets, EMPTY);
    let mut count = 0;
    for (slot, genome) in (0..).zip(genomes.chunks_exact(words)) {
        let mut bucket = (hash(genome) >> (64 - buckets.ilog2())) as usize;
        let is_same =
            |other: u32| genomes[other as usize * words..].iter().zip(genome).all(|(a, b)| a == b);
        while table[bucket] != EMPTY && !is_same(table[bucket]) {
            bucket = (bucket + 1) & (buckets - 1);
        }
        count += usize::from(std::mem::replace(&mut table[bucket], slot) == EMPTY);
    }
    count
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::genome::{pack, words};
    use crate::testing::seeded;
    use proptest::{bool::weighted, collection::vec, prelude::*};
    use std::collections::BTreeSet;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 40, ..seeded() })]
        #[test]
        fn measures_follow_their_definitions(
            members in (1..140usize).prop_flat_map(|bits| vec(vec(weighted(0.005), bits), 2..280)),
        ) {
            let (size, bits) = (members.len(), members[0].len());
            let genomes: Vec<u64> = members.iter().flat_map(|bits| pack(bits.iter().copied())).collect();
            let ones = |locus: usize| members.iter().filter(|member| member[locus]).count();
            let differing_pairs: usize = (0..bits).map(|locus| 2 * ones(locus) * (size - ones(locus))).sum();
            let mean_distance = differing_pairs as f64 / (size * (size - 1) * bits) as f64;
            prop_assert!((diversity(&genomes, words(bits), bits) - mean_distance).abs() < 1e-12);
            let agreeing = (0..bits).filter(|&locus| ones(locus).is_multiple_of(size)).count();
            prop_assert_eq!(fixed(&genomes, words(bits), bits), agreeing as f64 / bits as f64);
            prop_assert_eq!(distinct(&genomes, words(bits), &mut Vec::new()), BTreeSet::from_iter(&members).len());
        }
    }
}
