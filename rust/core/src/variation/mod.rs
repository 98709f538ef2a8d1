//! Variation: crossover, then mutation.
//!
//! An operator that does not depend on the parents is drawn beforehand, as [`Masks`]. One that reads
//! the parents or the child is an [`Operator`], and is called for each child.

mod bit_flip;
mod crossover;
mod custom;
mod flip_exactly;
mod heavy_tailed;
mod hypermutation;
mod masks;
mod start;

use masks::Mutation;
pub use masks::{Flipper, Masks, breed, breed_twins};
pub use start::first_genomes;

use crate::custom::Rules;
use crate::population::{Needs, View};
use crate::spec::{self, Crossover, CrossoverKind, Experiment};
use crate::support::control::Halt;
use crate::support::genome::xor;
use crate::support::isa::Isa;
use crate::support::random::Seed;
use custom::{CustomCrossover, CustomMutation};
use hypermutation::Hypermutation;

/// A crossover or a mutation that may read the population.
pub trait Operator: Send {
    /// The indexes of the population that `apply` reads.
    fn needs(&self) -> Needs;

    /// Changes `child`, which a crossover gets as a copy of the first parent. A twin is the second
    /// child of a generational pair: it comes straight after the first, with the parents swapped.
    fn apply(
        &mut self,
        population: &mut View,
        parents: [usize; 2],
        is_twin: bool,
        child: &mut [u64],
    ) -> Result<(), Halt>;
}

/// All of an algorithm's variation.
pub struct Variation {
    pub masks: Masks,
    crossover: Option<Box<dyn Operator>>,
    mutation: Option<Box<dyn Operator>>,
    hypermutation: Option<Box<Hypermutation>>,
}

impl Variation {
    /// Each mating has one or two `children`, and masks are drawn for `block` matings at a time.
    pub fn new(
        experiment: &Experiment,
        (children, block): (usize, usize),
        rules: &Rules,
        seed: Seed,
        isa: Isa,
    ) -> Self {
        let crossover: Option<Box<dyn Operator>> = match experiment.algorithm.crossover {
            Some(Crossover { kind: CrossoverKind::Custom, probability, draws }) => {
                Some(Box::new(CustomCrossover::new(probability, draws, rules, seed, isa)))
            }
            _ => None,
        };
        let mutation: Option<Box<dyn Operator>> = match experiment.algorithm.mutation {
            Some(spec::Mutation::Custom { draws }) => {
                Some(Box::new(CustomMutation::new(draws, rules, seed, isa)))
            }
            _ => None,
        };
        let masks = Masks::new(experiment, children, block, seed, isa);
        Self {
            masks,
            crossover,
            mutation,
            hypermutation: Hypermutation::new(experiment, seed, isa),
        }
    }

    pub fn needs(&self) -> Needs {
        let operators = self.crossover.iter().chain(&self.mutation);
        operators.fold(Needs::NOTHING, |needs, operator| needs | operator.needs())
    }

    /// Whether the masks alone make every child up to the one that follows this many evaluations.
    #[inline(always)]
    pub fn is_only_masks(&self, evaluations: u64) -> bool {
        self.crossover.is_none()
            && self.mutation.is_none()
            && !self.hypermutation.as_ref().is_some_and(|rule| rule.is_due(evaluations))
    }

    /// Makes the only child of the next mating. `evaluations` will be spent before the child's own.
    #[inline(always)]
    pub fn only_child(
        &mut self,
        population: &mut View,
        parents: [usize; 2],
        evaluations: u64,
        child: &mut [u64],
    ) -> Result<(), Halt> {
        self.child(population, parents, false, evaluations, child)?;
        self.masks.spend(1);
        Ok(())
    }

    /// Makes a child of the next mating, and leaves it to the caller to spend the mating's masks.
    #[inline(always)]
    pub fn child(
        &mut self,
        population: &mut View,
        parents: [usize; 2],
        is_twin: bool,
        evaluations: u64,
        child: &mut [u64],
    ) -> Result<(), Halt> {
        if let Some(tags) = population.tags {
            tags.conceive_child(parents);
        }
        self.masks.ready();
        let (swap, flips) = self.masks.upcoming();
        let flip = &flips[usize::from(is_twin) * child.len()..];
        breed(child, population.genome(parents[0]), population.genome(parents[1]), swap, flip);
        if self.is_only_masks(evaluations) {
            return Ok(());
        }
        // The flips must come after the crossover, and only if no other mutation takes their place.
        xor(child, flip);
        if let Some(crossover) = &mut self.crossover {
            crossover.apply(population, parents, is_twin, child)?;
        }
        if self.hypermutation.as_mut().is_some_and(|rule| rule.mutate_if_due(child, evaluations)) {
            return Ok(());
        }
        match &mut self.mutation {
            Some(mutation) => mutation.apply(population, parents, is_twin, child)?,
            None => xor(child, flip),
        }
        Ok(())
    }
}
