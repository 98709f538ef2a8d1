//! The steady-state scheme: a step breeds a few children, usually one, and inserts each in turn.

use super::hypermutation::Hypermutation;
use crate::custom::Rules;
use crate::population::{Needs, Scores, Truth, View};
use crate::replacement::{self, Child, Replacement};
use crate::selection::{self, Parents};
use crate::spec::{self, Experiment};
use crate::support::genome::words;
use crate::support::isa::Isa;
use crate::support::random::{Purpose, Seed};
use crate::support::tuning::Tuning;
use crate::support::watch::{Halt, Watch};
use crate::variation::{Variation, breed};

pub struct SteadyState {
    pub(super) selection: Parents,
    pub(super) replacement: Box<dyn Replacement>,
    pub(super) variation: Variation,
    pub(super) hypermutation: Option<Box<Hypermutation>>,
    /// Whether a child that equals a member is dropped.
    pub(super) unique: bool,
    /// Children that were bred, and their parents. Those from `inserted` on wait for their fitness.
    brood: Vec<u64>,
    parents: Vec<[usize; 2]>,
    inserted: usize,
    words: usize,
    isa: Isa,
}

impl SteadyState {
    pub fn new(
        experiment: &Experiment,
        replacement: spec::Replacement,
        unique: bool,
        seed: Seed,
        tuning: Tuning,
        rules: &Rules,
    ) -> Self {
        let (algorithm, isa) = (&experiment.algorithm, tuning.isa);
        let (population, words) = (algorithm.population, words(experiment.bits));
        let block = tuning.block(words, algorithm.selection.entrants());
        let parents = selection::Setup {
            population,
            block: 2 * block,
            seed,
            purpose: Purpose::Selection,
            isa,
        };
        let victims = replacement::Setup { population, block, seed, isa };
        Self {
            selection: Parents::new(algorithm.selection, parents, rules),
            replacement: replacement::new(replacement, victims, rules),
            variation: Variation::new(experiment, 1, block, seed, isa),
            hypermutation: Hypermutation::new(experiment, seed, isa),
            unique,
            brood: Vec::new(),
            parents: Vec::new(),
            inserted: 0,
            words,
            isa,
        }
    }

    pub fn needs(&self) -> Needs {
        self.selection.needs() | self.replacement.needs() | Needs::DUPLICATES.when(self.unique)
    }

    /// Selects two parents for a child, which so many others are waiting to be inserted before.
    #[inline(always)]
    pub fn select(&mut self, population: &mut View, waiting: usize) -> Result<[usize; 2], Halt> {
        let rival = self.replacement.rival(population, waiting);
        Ok(match (&mut self.selection, rival) {
            (Parents::Tournaments(tournament), _) => {
                [tournament.play(population, rival), tournament.play(population, rival)]
            }
            (Parents::Other(other), None) => [other.pick(population)?, other.pick(population)?],
            (Parents::Other(other), Some(rival)) => {
                [other.pick_against(population, rival)?, other.pick_against(population, rival)?]
            }
        })
    }

    /// Crosses and mutates, for a child that so many evaluations will precede.
    #[inline(always)]
    pub fn vary(
        &mut self,
        population: &View,
        [first, second]: [usize; 2],
        evaluations: u64,
        child: &mut [u64],
    ) {
        self.variation.ready();
        let (swap, flip) = self.variation.masks();
        breed(child, population.genome(first), population.genome(second), swap, flip);
        if let Some(hypermutation) = &mut self.hypermutation {
            hypermutation.apply(child, flip, evaluations);
        }
        self.variation.spend(1);
    }

    #[inline(always)]
    pub fn insert(
        &mut self,
        population: &mut View,
        child: &Child,
        truth: Option<Truth>,
    ) -> Result<(), Halt> {
        if self.unique && population.holds(child.genome) {
            return Ok(());
        }
        insert(&mut *self.replacement, population, child, truth)
    }

    /// Guesses a child that is yet to be bred, from the population as it stands and without
    /// spending a draw. `ahead` is 0 for the next, and `waiting` others are bred but not inserted.
    /// False if there is no telling.
    #[inline]
    pub fn foresee(
        &mut self,
        population: &View,
        ahead: usize,
        waiting: usize,
        child: &mut [u64],
    ) -> bool {
        let Some(entrants) = self.selection.entrants() else { return false };
        let (tournaments, (swaps, flips)) = (entrants.upcoming(), self.variation.masks());
        let start = ahead * child.len();
        if start >= swaps.len() || 2 * ahead >= tournaments.len() {
            return false;
        }
        let rival = self.replacement.rival(population, waiting + ahead);
        let parent = |which| {
            population.genome(tournaments.winner(2 * ahead + which, population.keys(), rival))
        };
        breed(child, parent(0), parent(1), &swaps[start..], &flips[start..]);
        true
    }

    /// The children that wait for their fitness.
    pub fn waiting(&mut self) -> &mut [u64] {
        &mut self.brood[self.inserted * self.words..]
    }

    #[inline]
    pub fn waiting_count(&self) -> usize {
        self.parents.len() - self.inserted
    }

    /// Adds so many children to those that wait, after `evaluations` have been spent.
    pub fn breed(
        &mut self,
        population: &mut View,
        count: usize,
        evaluations: u64,
        watch: &Watch,
    ) -> Result<(), Halt> {
        let mut brood = std::mem::take(&mut self.brood);
        if self.inserted >= self.waiting_count() {
            brood.drain(..self.inserted * self.words);
            self.parents.drain(..std::mem::take(&mut self.inserted));
        }
        let start = brood.len();
        brood.resize(start + count * self.words, 0);
        let children = brood[start..].chunks_exact_mut(self.words);
        self.isa.run_on(
            self,
            #[inline(always)]
            |scheme| {
                for child in children {
                    watch.check()?;
                    let waiting = scheme.waiting_count();
                    let parents = scheme.select(population, waiting)?;
                    scheme.vary(population, parents, evaluations + waiting as u64, child);
                    scheme.parents.push(parents);
                }
                Ok(())
            },
        )?;
        self.brood = brood;
        Ok(())
    }

    /// Inserts the first of the children that wait.
    pub fn accept(&mut self, population: &mut View, scores: Scores) -> Result<(), Halt> {
        let brood = std::mem::take(&mut self.brood);
        for (at, &key) in scores.observed.iter().enumerate() {
            let genome = &brood[self.inserted * self.words..][..self.words];
            let child = Child { genome, key, parents: self.parents[self.inserted] };
            self.insert(population, &child, Some(scores.truth(at)))?;
            self.inserted += 1;
        }
        self.brood = brood;
        Ok(())
    }
}

/// Puts a child in the slot of its victim, if it has one.
#[inline(always)]
pub(super) fn insert<R: Replacement + ?Sized>(
    replacement: &mut R,
    population: &mut View,
    child: &Child,
    truth: Option<Truth>,
) -> Result<(), Halt> {
    if let Some(slot) = replacement.victim(child, population)? {
        population.replace(slot, child.genome, child.key);
        if let Some(truth) = truth {
            population.note_truth(slot, truth);
        }
    }
    Ok(())
}
