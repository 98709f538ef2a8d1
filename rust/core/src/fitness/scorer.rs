//! Evaluates a batch of genomes, from one replicate or from many.

use super::{Environment, Fitness};
use crate::population::{Members, Scores};
use crate::support::control::{Halt, JobControl};
use crate::support::key::Key;

/// A noisy function's best is the mean of this many further evaluations.
const ESTIMATES: usize = 32;

pub struct Scorer<'a> {
    pub fitness: &'a mut dyn Fitness,
    pub control: &'a JobControl,
    /// The evaluations that may pass between checks for cancellation.
    pub stride: usize,
    words: usize,
    truths: Vec<Key>,
    observed: Vec<Key>,
    /// Genomes that are evaluated outside the budget, their places in the batch, and their keys.
    aside: Vec<u64>,
    places: Vec<usize>,
    aside_keys: Vec<Key>,
}

impl<'a> Scorer<'a> {
    pub fn new(
        fitness: &'a mut dyn Fitness,
        words: usize,
        stride: usize,
        control: &'a JobControl,
    ) -> Self {
        let (truths, observed, aside, places, aside_keys) = Default::default();
        Self { fitness, control, stride, words, truths, observed, aside, places, aside_keys }
    }

    /// Scores `count` genomes, or only the first few if the fitness gives up. Where the fitness changes
    /// or is noisy, `environments` has that of each replicate, and the genomes are in equal shares in
    /// the same order. Otherwise it is empty.
    #[inline(always)]
    pub fn score(
        &mut self,
        genomes: &mut [u64],
        count: usize,
        environments: &mut [&mut Environment],
    ) -> Scores<'_> {
        self.truths.resize(count, 0);
        if environments.is_empty() {
            let scored = self.fitness.keys(genomes, 0, &mut self.truths);
            let keys = &self.truths[..scored];
            return Scores { observed: keys, truths: keys, epoch: 0 };
        }
        let scored = self.score_through(genomes, environments).map_or(0, |()| count);
        let (observed, truths) = (&self.observed[..scored], &self.truths[..scored]);
        Scores { observed, truths, epoch: environments[0].epoch() }
    }

    fn score_through(
        &mut self,
        genomes: &mut [u64],
        environments: &mut [&mut Environment],
    ) -> Result<(), Halt> {
        let (words, epoch) = (self.words, environments[0].epoch());
        let share = self.truths.len() / environments.len();
        apply_masks(genomes, words, share, environments);
        if self.fitness.keys(genomes, epoch, &mut self.truths) < self.truths.len() {
            return Err(Halt::Stopped);
        }
        self.observed.clone_from(&self.truths);
        if environments[0].misreads() {
            self.clear_aside();
            for (place, genome) in genomes.chunks_exact(words).enumerate() {
                if let Some(misread) = environments[place / share].misread(genome) {
                    self.aside.extend_from_slice(misread);
                    self.places.push(place);
                }
            }
            self.evaluate_aside(epoch)?;
            self.places
                .iter()
                .zip(&self.aside_keys)
                .for_each(|(&at, &key)| self.observed[at] = key);
        }
        apply_masks(genomes, words, share, environments);
        let mut scores = self.observed.iter_mut().zip(&self.truths);
        for environment in environments {
            for (observed, &truth) in scores.by_ref().take(share) {
                *observed = environment.observe(truth, *observed);
            }
        }
        Ok(())
    }

    /// Finds every member's true fitness in the present epoch, outside the budget.
    pub fn find_truths(
        &mut self,
        members: &mut Members,
        environment: &Environment,
    ) -> Result<(), Halt> {
        let (epoch, size) = (environment.epoch(), members.len());
        // Usually all are up to date, and comparing slices is the quickest way to see it.
        if members.epochs[0] == epoch && members.epochs[1..] == members.epochs[..size - 1] {
            return Ok(());
        }
        for first in (0..size).step_by(self.stride) {
            self.clear_aside();
            for slot in first..size.min(first.saturating_add(self.stride)) {
                if members.epochs[slot] != epoch {
                    let masked = members.genome(slot).iter().zip(environment.mask());
                    self.aside.extend(masked.map(|(word, mask)| word ^ mask));
                    self.places.push(slot);
                }
            }
            self.evaluate_aside(epoch)?;
            for (&slot, &key) in self.places.iter().zip(&self.aside_keys) {
                (members.truths[slot], members.epochs[slot]) = (key, epoch);
            }
        }
        Ok(())
    }

    /// The mean of some further evaluations of a noisy function, outside the budget.
    pub fn estimate(&mut self, genome: &[u64], environment: &Environment) -> Result<f64, Halt> {
        let mut masked = genome.to_vec();
        environment.apply_mask(&mut masked);
        (self.aside, self.places) = (masked.repeat(ESTIMATES), vec![0; ESTIMATES]);
        self.evaluate_aside(environment.epoch())?;
        Ok(self.fitness.scale().mean(&self.aside_keys))
    }

    fn clear_aside(&mut self) {
        self.aside.clear();
        self.places.clear();
    }

    fn evaluate_aside(&mut self, epoch: u64) -> Result<(), Halt> {
        let count = self.places.len();
        self.aside_keys.resize(count, 0);
        self.control.check()?;
        let whole =
            count == 0 || self.fitness.keys(&mut self.aside, epoch, &mut self.aside_keys) == count;
        if whole { Ok(()) } else { Err(Halt::Stopped) }
    }
}

fn apply_masks(genomes: &mut [u64], words: usize, share: usize, environments: &[&mut Environment]) {
    for (genomes, environment) in genomes.chunks_exact_mut(share * words).zip(environments) {
        match (environment.mask(), genomes) {
            ([mask], [genome]) => *genome ^= mask,
            ([mask], genomes) => genomes.iter_mut().for_each(|genome| *genome ^= mask),
            (_, genomes) => {
                genomes.chunks_exact_mut(words).for_each(|genome| environment.apply_mask(genome))
            }
        }
    }
}
