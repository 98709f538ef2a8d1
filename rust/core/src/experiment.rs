//! What to run: an algorithm, a budget and a seed. Mirrors the Python values.

use crate::support::isa::Isa;
use serde::Deserialize;

pub use crate::{
    crossover::Crossover, replacement::Strategy, second_chance::SecondChance,
    tournament::Tournament,
};

#[derive(Clone, Debug, Deserialize)]
pub struct Experiment {
    pub bits: usize,
    pub population: usize,
    pub selection: Tournament,
    pub crossover: Option<Crossover>,
    pub mutation_rate: f64,
    pub scheme: Scheme,
    pub second_chance: Option<SecondChance>,
    /// Genomes for the last slots of the first population, as strings of 0 and 1.
    pub initial: Vec<String>,
    /// The budget, the first population included. Whole generations for a generational scheme.
    pub evaluations: u64,
    /// The fitness that counts as solved.
    pub goal: Option<f64>,
    pub stop_at_goal: bool,
    pub seed: u64,
    pub diversity: bool,
    pub improvements: bool,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scheme {
    SteadyState(Strategy),
    Generational { elites: usize },
}

impl Experiment {
    /// The evaluations in a generation.
    pub(crate) fn per_generation(&self) -> u64 {
        match self.scheme {
            Scheme::SteadyState(_) => self.population as u64,
            Scheme::Generational { elites } => (self.population - elites) as u64,
        }
    }

    /// The last generation, which a steady-state budget may cut short.
    pub(crate) fn generations(&self) -> u64 {
        (self.evaluations - self.population as u64).div_ceil(self.per_generation())
    }

    /// The evaluations spent by the end of `generation`, if the budget lasts.
    pub(crate) fn spent_by(&self, generation: u64) -> u64 {
        generation.saturating_mul(self.per_generation()).saturating_add(self.population as u64)
    }
}

/// Choices that change the speed and never the results.
#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    pub isa: Isa,
    /// Random choices are drawn for about this many words of genome at a time.
    pub block_words: usize,
}

impl Tuning {
    pub fn new(isa: Isa) -> Self {
        Self { isa, block_words: 256 }
    }

    /// The matings in a block: whole rows of lanes, even at one entrant each.
    pub(crate) fn block(self, words: usize, entrants: usize) -> usize {
        (self.block_words / words.max(entrants / 2)).max(1).next_multiple_of(32)
    }
}
