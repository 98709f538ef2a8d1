//! The generational scheme: the elites carry over, and pairs of children compete for the other slots.

use super::hypermutation::Hypermutation;
use crate::custom::Rules;
use crate::population::{Members, Needs, Population, Scores};
use crate::selection::{self, Parents, Universal};
use crate::spec::{Experiment, Sampling};
use crate::support::draws::Draws;
use crate::support::genome::{Width, with_width};
use crate::support::isa::Isa;
use crate::support::random::{Purpose, Seed};
use crate::support::tuning::Tuning;
use crate::support::watch::{Halt, Watch};
use crate::survival::{self, Survival, fittest_first};
use crate::variation::{Variation, breed};

pub struct Generational {
    selection: Parents,
    variation: Variation,
    hypermutation: Option<Box<Hypermutation>>,
    survival: Box<dyn Survival>,
    elites: usize,
    /// The elites, then the children.
    candidates: Members,
    /// The candidates from this one on wait for their fitness.
    scored: usize,
    elite_slots: Vec<u32>,
    /// Room for the parents of one block of matings.
    parents: Vec<u32>,
    isa: Isa,
}

impl Generational {
    pub fn new(
        experiment: &Experiment,
        (elites, sampling): (usize, Sampling),
        first: &Members,
        seed: Seed,
        tuning: Tuning,
        rules: &Rules,
    ) -> Self {
        let (algorithm, isa) = (&experiment.algorithm, tuning.isa);
        let (population, offspring) = (algorithm.population, algorithm.brood());
        let block = tuning.block(first.words, algorithm.selection.entrants());
        let setup = selection::Setup {
            population,
            block: 2 * block,
            seed,
            purpose: Purpose::Selection,
            isa,
        };
        let selection = if sampling == Sampling::Universal {
            let weighing = selection::new(algorithm.selection, setup, rules);
            let draws = Draws::new(seed.streams(Purpose::Sampling, 0), isa);
            Parents::Other(Box::new(Universal::new(weighing, offspring.next_multiple_of(2), draws)))
        } else {
            Parents::new(algorithm.selection, setup, rules)
        };
        Self {
            selection,
            variation: Variation::new(experiment, 2, block, seed, isa),
            hypermutation: Hypermutation::new(experiment, seed, isa),
            survival: survival::new(population, elites, offspring),
            elites,
            candidates: first.blank(elites + offspring),
            scored: elites + offspring,
            elite_slots: Vec::new(),
            parents: vec![0; 2 * block.min(offspring.div_ceil(2))],
            isa,
        }
    }

    pub fn needs(&self) -> Needs {
        // An earlier slot counts as older.
        self.selection.needs() | Needs::RING
    }

    #[inline]
    pub fn offspring(&self) -> usize {
        self.candidates.len() - self.elites
    }

    /// The children that wait for their fitness.
    #[inline]
    pub fn waiting(&mut self) -> &mut [u64] {
        &mut self.candidates.genomes[self.scored * self.candidates.words..]
    }

    #[inline]
    pub fn waiting_count(&self) -> usize {
        self.candidates.len() - self.scored
    }

    /// Breeds a generation, after `evaluations` have been spent.
    #[inline]
    pub fn breed(
        &mut self,
        population: &mut Population,
        evaluations: u64,
        watch: &Watch,
    ) -> Result<(), Halt> {
        with_width!(self.candidates.words, width => self.isa.run_on(
            self,
            #[inline(always)]
            |scheme| scheme.breed_at(width, population, evaluations, watch),
        ))
    }

    #[inline(always)]
    fn breed_at(
        &mut self,
        width: impl Width,
        population: &mut Population,
        evaluations: u64,
        watch: &Watch,
    ) -> Result<(), Halt> {
        fittest_first(&population.members.keys, self.elites, &mut self.elite_slots);
        for (slot, &elite) in self.elite_slots.iter().enumerate() {
            self.candidates.copy_member(slot, &population.members, elite as usize, width.words());
        }
        let (mut slot, words) = (self.elites, width.words());
        while slot < self.candidates.len() {
            watch.check()?;
            let pairs = self.variation.ready().min((self.candidates.len() - slot).div_ceil(2));
            let parents = &mut self.parents[..2 * pairs];
            self.selection.pick_all(population.view(words), parents)?;
            let end = self.candidates.len().min(slot + 2 * pairs);
            let children = &mut self.candidates.genomes[slot * words..end * words];
            let masks = self.variation.masks();
            mate(width, masks, parents, &population.members.genomes, children);
            if let Some(hypermutation) = &mut self.hypermutation {
                let clock = evaluations + (slot - self.elites) as u64..;
                let children = children.chunks_exact_mut(words).zip(masks.1.chunks_exact(words));
                children
                    .zip(clock)
                    .for_each(|((child, usual), at)| hypermutation.apply(child, usual, at));
            }
            self.variation.spend(pairs);
            slot = end;
        }
        self.scored = self.elites;
        Ok(())
    }

    /// Scores the first of the children that wait. After the last, the survivors take over.
    #[inline]
    pub fn accept(&mut self, population: &mut Population, scores: Scores) {
        self.candidates.score(self.scored, scores);
        self.scored += scores.len();
        if self.waiting_count() == 0 {
            self.survival.survive(&mut self.candidates, &mut population.members);
            population.survey();
        }
    }
}

/// Breeds two children from each two `parents`, until `children` is full.
#[inline(always)]
fn mate(
    width: impl Width,
    (swaps, flips): (&[u64], &[u64]),
    parents: &[u32],
    genomes: &[u64],
    children: &mut [u64],
) {
    let words = width.words();
    let genome = |slot: u32| &genomes[slot as usize * words..(slot as usize + 1) * words];
    let mut masks = swaps.chunks_exact(words).zip(flips.chunks_exact(2 * words));
    let pairs = parents.as_chunks().0;
    let (twins, odd_one) = children.split_at_mut(children.len() / (2 * words) * 2 * words);
    for ((&[first, second], twins), (swap, flips)) in
        pairs.iter().zip(twins.chunks_exact_mut(2 * words)).zip(masks.clone())
    {
        let (first, second) = (genome(first), genome(second));
        let (child, twin) = twins.split_at_mut(words);
        breed(child, first, second, swap, flips);
        breed(twin, second, first, swap, &flips[words..]);
    }
    // The last pair may have room for one child only.
    let last = twins.len() / (2 * words);
    if let (Some(&[first, second]), Some((swap, flips))) = (pairs.get(last), masks.nth(last)) {
        breed(odd_one, genome(first), genome(second), swap, flips);
    }
}
