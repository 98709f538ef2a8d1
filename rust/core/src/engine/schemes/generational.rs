//! The generational scheme: the elites carry over, and pairs of children compete for the other slots.

use super::Breeder;
use crate::engine::Setup;
use crate::engine::recorder::Recorder;
use crate::population::{Members, Needs, Population, Scores, View};
use crate::selection::{self, Parents, Universal};
use crate::spec::Sampling;
use crate::support::control::{Halt, JobControl};
use crate::support::draws::Draws;
use crate::support::genome::{Width, with_width};
use crate::support::isa::Isa;
use crate::support::random::Purpose;
use crate::survival::{self, Survival, fittest_first};
use crate::variation::{Variation, breed, breed_twins};

pub struct Generational {
    selection: Parents,
    variation: Variation,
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
    pub fn new(setup: Setup, elites: usize, sampling: Sampling, first: &Members) -> Self {
        let Setup { plan, seed, tuning, rules } = setup;
        let (algorithm, block, isa) = (&plan.experiment.algorithm, setup.block(), tuning.isa);
        let (offspring, parents) =
            (algorithm.brood(), setup.selection(Purpose::Selection, 2 * block));
        let selection = if sampling == Sampling::Universal {
            let weighing = selection::new(algorithm.selection, parents, rules);
            let draws = Draws::new(seed.streams(Purpose::Sampling, 0), isa);
            Parents::Other(Box::new(Universal::new(weighing, offspring.next_multiple_of(2), draws)))
        } else {
            Parents::new(algorithm.selection, parents, rules)
        };
        Self {
            selection,
            variation: Variation::new(&plan.experiment, (2, block), rules, seed, isa),
            survival: survival::new(algorithm.population, elites, offspring),
            elites,
            candidates: first.blank(elites + offspring),
            scored: elites + offspring,
            elite_slots: Vec::new(),
            parents: vec![0; 2 * block.min(offspring.div_ceil(2))],
            isa,
        }
    }

    #[inline(always)]
    fn breed_generation(
        &mut self,
        width: impl Width,
        population: &mut Population,
        evaluations: u64,
        control: &JobControl,
    ) -> Result<(), Halt> {
        let (size, words) = (self.candidates.len(), width.words());
        let last_child = evaluations + (size - self.elites - 1) as u64;
        if self.candidates.tags.is_none() && self.variation.is_only_masks(last_child) {
            let mut slot = self.elites;
            while slot < size {
                control.check()?;
                let pairs = self.variation.masks.ready().min((size - slot).div_ceil(2));
                let (parents, end) = (&mut self.parents[..2 * pairs], size.min(slot + 2 * pairs));
                self.selection.pick_all(population.view(words), parents)?;
                let children = &mut self.candidates.genomes[slot * words..end * words];
                mate(
                    width,
                    self.variation.masks.upcoming(),
                    parents,
                    &population.view(words),
                    children,
                );
                self.variation.masks.spend(pairs);
                slot = end;
            }
        } else {
            self.breed_pair_by_pair(population, evaluations, control)?;
        }
        // The elites come last, so that they take along what operators wrote to their state.
        fittest_first(&population.members.keys, self.elites, &mut self.elite_slots);
        for (slot, &elite) in self.elite_slots.iter().enumerate() {
            self.candidates.copy_member(slot, &population.members, elite as usize, words);
        }
        self.scored = self.elites;
        Ok(())
    }

    /// For children that take more than masks to make.
    #[inline(never)]
    fn breed_pair_by_pair(
        &mut self,
        population: &mut Population,
        evaluations: u64,
        control: &JobControl,
    ) -> Result<(), Halt> {
        let (size, words) = (self.candidates.len(), self.candidates.words);
        let population = &mut population.view(words);
        for first_slot in (self.elites..size).step_by(2) {
            control.check()?;
            let mut parents = self.selection.pair(population, None)?;
            for slot in first_slot..size.min(first_slot + 2) {
                let child = &mut self.candidates.genomes[slot * words..][..words];
                let before = evaluations + (slot - self.elites) as u64;
                self.variation.child(population, parents, slot > first_slot, before, child)?;
                if let (Some(tags), Some(bred)) = (&mut self.candidates.tags, &mut population.tags)
                {
                    tags.set(slot, &bred.child());
                }
                parents.reverse();
            }
            self.variation.masks.spend(1);
        }
        Ok(())
    }
}

impl Breeder for Generational {
    fn needs(&self) -> Needs {
        // An earlier slot counts as older, as in a ring that never turns.
        self.selection.needs() | self.variation.needs() | Needs::RING
    }

    fn breed(
        &mut self,
        population: &mut Population,
        _count: usize,
        evaluations: u64,
        control: &JobControl,
    ) -> Result<(), Halt> {
        population.set_clock(evaluations);
        with_width!(self.candidates.words, width => self.isa.run_on(
            self,
            #[inline(always)]
            |scheme| scheme.breed_generation(width, population, evaluations, control),
        ))
    }

    fn waiting(&mut self) -> &mut [u64] {
        &mut self.candidates.genomes[self.scored * self.candidates.words..]
    }

    /// After the last child has its score, the survivors take over.
    fn accept(
        &mut self,
        population: &mut Population,
        recorder: &mut Recorder,
        scores: Scores,
    ) -> Result<(), Halt> {
        recorder.observe(self.waiting(), scores);
        self.candidates.score(self.scored, scores);
        self.scored += scores.len();
        if self.scored == self.candidates.len() {
            population
                .members
                .rearrange(|members| self.survival.survive(&mut self.candidates, members));
            population.rebuild_indexes();
        }
        Ok(())
    }
}

/// Breeds two children from each two `parents`, until `children` is full.
#[inline(always)]
fn mate(
    width: impl Width,
    (swaps, flips): (&[u64], &[u64]),
    parents: &[u32],
    population: &View,
    children: &mut [u64],
) {
    let words = width.words();
    let genome = |slot: u32| population.genome(slot as usize);
    let mut masks = swaps.chunks_exact(words).zip(flips.chunks_exact(2 * words));
    let pairs = parents.as_chunks().0;
    let (twins, odd_one) = children.split_at_mut(children.len() / (2 * words) * 2 * words);
    for ((&[first, second], twins), (swap, flips)) in
        pairs.iter().zip(twins.chunks_exact_mut(2 * words)).zip(masks.clone())
    {
        let (twins, flips) = (twins.split_at_mut(words), flips.split_at(words));
        breed_twins(twins.into(), [genome(first), genome(second)], swap, flips.into());
    }
    // The last pair may have room for one child only.
    let last = twins.len() / (2 * words);
    if let (Some(&[first, second]), Some((swap, flips))) = (pairs.get(last), masks.nth(last)) {
        breed(odd_one, genome(first), genome(second), swap, flips);
    }
}
