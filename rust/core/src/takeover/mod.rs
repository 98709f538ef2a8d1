//! Takeover under selection alone: copies of a best member spread until they fill the population
//! or die out. The other members are the outsiders.

mod algorithm;
mod chances;
mod custom;
mod deletion;
mod generational;
mod lanes;
mod ledger;
mod picks;
mod ring;

use crate::custom::Rules;
use crate::spec::{Replacement, Selection};
use crate::support::checkpoints::next_checkpoint;
use crate::support::control::JobControl;
use crate::support::random::{Purpose, Seed};
use crate::support::tuning::Tuning;
pub use algorithm::AlgorithmTakeover;
use ledger::Ledger;
pub use ledger::{Block, Ending, Outline};
use serde::Deserialize;
use std::ops::Range;

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Takeover {
    pub population: u32,
    pub scheme: Scheme,
    pub selection: Selection,
    pub copies: u32,
    pub start: Start,
    /// The fitness of a copy. An outsider has 1.
    pub advantage: f64,
    /// A run that has not ended after so many steps is unfinished.
    pub max_steps: u64,
    pub seed: u64,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Scheme {
    SteadyState {
        replacement: Replacement,
    },
    /// All members are drawn anew at once, which counts as a step for each.
    Generational {},
}

/// The ages of the first copies.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Start {
    Youngest,
    Random,
}

/// The steps at which growth is recorded: about eight to a generation, or one where it is drawn
/// at once, and fewer later.
pub fn checkpoints(population: u32, generational: bool) -> impl Iterator<Item = u64> {
    let checkpoints =
        std::iter::successors(Some(0), |&checkpoint| Some(next_checkpoint(checkpoint)));
    let stride =
        if generational { population } else { (population.next_power_of_two() / 8).max(1) };
    checkpoints.map(move |checkpoint| checkpoint * u64::from(stride))
}

/// The checkpoints up to the first at or past `step`.
pub fn checkpoints_until(population: u32, generational: bool, step: u64) -> Vec<u64> {
    let before =
        checkpoints(population, generational).take_while(|&checkpoint| checkpoint < step).count();
    checkpoints(population, generational).take(before + 1).collect()
}

impl Takeover {
    fn is_generational(&self) -> bool {
        matches!(self.scheme, Scheme::Generational {})
    }

    pub fn outline(&self) -> Outline {
        let Self { population, copies, max_steps, seed, .. } = *self;
        Outline { population, copies, is_generational: self.is_generational(), max_steps, seed }
    }

    /// Simulates these replicates. If stopped, it returns the blocks that were whole.
    pub fn simulate(
        &self,
        replicates: Range<u64>,
        rules: &Rules,
        tuning: Tuning,
        control: &JobControl,
    ) -> Vec<Block> {
        let mut ledger = Ledger::new(self.outline(), replicates, control);
        match (self.selection, self.scheme) {
            (Selection::Custom { .. }, _)
            | (_, Scheme::SteadyState { replacement: Replacement::Custom { .. } }) => {
                custom::simulate(self, rules, tuning, &mut ledger)
            }
            (_, Scheme::Generational {}) => generational::simulate(self, tuning, &mut ledger),
            (_, Scheme::SteadyState { replacement }) => {
                lanes::simulate(self, replacement, tuning, &mut ledger)
            }
        }
        ledger.whole_blocks()
    }

    fn has_ended(&self, copies: u32) -> bool {
        (copies == 0) | (copies == self.population)
    }
}

/// Offers `place` the age of each first copy, from 0 for the youngest. Like a set, `place` must
/// answer whether the age was new.
fn place_copies(outline: Outline, start: Start, seed: Seed, mut place: impl FnMut(usize) -> bool) {
    let (copies, population) = (outline.copies as usize, outline.population as usize);
    match start {
        Start::Youngest => (0..copies).for_each(|age| _ = place(age)),
        Start::Random => seed.streams::<1>(Purpose::Start, 0).subset(copies, population, place),
    }
}

#[cfg(test)]
mod tests;
