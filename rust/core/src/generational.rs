//! The generational engine: the elites carry over, and pairs of children fill the other slots.

use crate::experiment::{Experiment, Tuning};
use crate::matings::{Matings, breed};
use crate::pool::Watch;
use crate::population::Population;
use crate::support::genome::{Width, with_width};
use crate::support::isa::Isa;
use crate::support::key::Key;
use crate::support::random::Seed;
use std::cmp::Reverse;

pub struct Generational {
    elites: usize,
    matings: Matings,
    /// The next population.
    offspring: Population,
    slots: Vec<u32>,
    isa: Isa,
}

impl Generational {
    pub fn new(
        of: &Experiment,
        elites: usize,
        first: &Population,
        seed: Seed,
        tuning: Tuning,
    ) -> Self {
        let matings = Matings::new(of, 2, seed, tuning);
        Self { elites, matings, offspring: first.clone(), slots: Vec::new(), isa: tuning.isa }
    }

    /// Breeds the next population, or part of it if the run is stopped.
    pub fn breed(&mut self, population: &Population, watch: &Watch) {
        self.carry_elites(population);
        let (mut slot, size) = (self.elites, population.len());
        while slot < size && !watch.stopped() {
            if self.matings.unspent.is_empty() {
                self.matings.draw(self.isa);
            }
            let pairs = self.matings.unspent.len().min((size - slot).div_ceil(2));
            self.slots.resize(2 * pairs, 0);
            let first_tournament = 2 * self.matings.unspent.start;
            self.matings.parents.winners(first_tournament, &population.keys, &mut self.slots);
            let children = &mut self.offspring.genomes[slot * population.words..];
            let (matings, parents, genomes) = (&self.matings, &self.slots, &population.genomes);
            with_width!(population.words, width => self.isa.run(
                #[inline(always)]
                || mate(width, matings, parents, genomes, children),
            ));
            self.matings.unspent.start += pairs;
            slot += 2 * pairs;
        }
    }

    /// The fittest first, and the earlier slot among equals.
    fn carry_elites(&mut self, population: &Population) {
        let rank = |&slot: &u32| (Reverse(population.keys[slot as usize]), slot);
        self.slots.clear();
        match self.elites {
            0 => {}
            1 => {
                let best = population.keys.iter().max();
                self.slots.extend(
                    population.keys.iter().position(|key| Some(key) == best).map(|s| s as u32),
                );
            }
            elites => {
                self.slots.extend(0..population.len() as u32);
                self.slots.select_nth_unstable_by_key(elites, rank);
                self.slots.truncate(elites);
                self.slots.sort_unstable_by_key(rank);
            }
        }
        for (slot, &elite) in self.slots.iter().enumerate() {
            self.offspring.copy_member(slot, population, elite as usize);
        }
    }

    /// The children that were bred, and room for their keys.
    pub fn children(&mut self) -> (&[u64], &mut [Key]) {
        let Population { words, genomes, keys } = &mut self.offspring;
        (&genomes[self.elites * *words..], &mut keys[self.elites..])
    }

    /// Makes the evaluated children the population.
    pub fn accept(&mut self, population: &mut Population) {
        std::mem::swap(population, &mut self.offspring);
    }
}

/// Breeds two children from each two `parents`, until `children` is full.
#[inline(always)]
fn mate(
    width: impl Width,
    matings: &Matings,
    parents: &[u32],
    genomes: &[u64],
    children: &mut [u64],
) {
    let (words, start) = (width.words(), matings.unspent.start);
    let genome = |slot: u32| &genomes[slot as usize * words..(slot as usize + 1) * words];
    let swaps = matings.swaps.masks[start * words..].chunks_exact(words);
    let flips = matings.flips.masks[2 * start * words..].chunks_exact(2 * words);
    let pairs = parents.as_chunks().0;
    let (twins, odd_one) = children.split_at_mut(children.len() / (2 * words) * 2 * words);
    for ((&[first, second], twins), (swap, flips)) in
        pairs.iter().zip(twins.chunks_exact_mut(2 * words)).zip(swaps.clone().zip(flips.clone()))
    {
        let (first, second, (child, twin)) =
            (genome(first), genome(second), twins.split_at_mut(words));
        breed(child, first, second, swap, flips);
        breed(twin, second, first, swap, &flips[words..]);
    }
    // The last pair may have room for one child only.
    let last = twins.len() / (2 * words);
    if let (Some(&[first, second]), Some((swap, flips))) =
        (pairs.get(last), swaps.zip(flips).nth(last))
    {
        breed(odd_one, genome(first), genome(second), swap, flips);
    }
}
