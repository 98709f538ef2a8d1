//! What to run, as the Python package sends it. A field or a kind that is not known here is refused.

mod operators;

pub use operators::*;
use serde::Deserialize;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Experiment {
    pub algorithm: Algorithm,
    /// The length of a genome.
    pub bits: usize,
    pub change: Option<Change>,
    pub noise: Option<Noise>,
    /// Whether the fitness function is noisy in itself, so that true fitness cannot be known.
    pub noisy_function: bool,
    pub budget: Budget,
    /// The fitness that counts as solved.
    pub goal: Option<f64>,
    pub stop_at_goal: bool,
    /// The generations without a better best after which a replicate stops.
    pub stagnation: Option<u64>,
    pub seed: u64,
    pub diversity: bool,
    pub improvements: bool,
}

impl Experiment {
    /// Whether the fitness that a member was observed to have can differ from its true fitness.
    pub fn is_uncertain(&self) -> bool {
        self.change.is_some() || self.noise.is_some() || self.noisy_function
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Budget {
    /// Of every kind, the first population's included.
    Evaluations(u64),
    /// After the first population.
    Generations(u64),
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Algorithm {
    pub population: usize,
    pub scheme: Scheme,
    pub selection: Selection,
    pub crossover: Option<Crossover>,
    pub mutation: Option<Mutation>,
    /// The probability of a one in the first population.
    pub density: f64,
    /// Genomes for the last slots of the first population, as strings of 0 and 1.
    pub initial: Vec<String>,
    pub second_chance: Option<SecondChance>,
    pub hypermutation: Option<Hypermutation>,
    pub immigrants: Option<Immigrants>,
    pub reevaluate: Reevaluate,
}

impl Algorithm {
    /// The children in a generation.
    pub fn children(&self) -> u64 {
        match self.scheme {
            Scheme::SteadyState { .. } => self.population as u64,
            Scheme::Generational { offspring, .. } => offspring as u64,
        }
    }

    /// The children that are bred together, before any of them is evaluated.
    pub fn brood(&self) -> usize {
        let (Scheme::SteadyState { offspring, .. } | Scheme::Generational { offspring, .. }) =
            self.scheme;
        offspring
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Scheme {
    SteadyState { replacement: Replacement, unique: bool, offspring: usize },
    Generational { elites: usize, offspring: usize, sampling: Sampling },
}

/// A fitness that changes from one epoch to the next.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Change {
    /// The evaluations in an epoch.
    pub every: u64,
    /// Absent where the fitness function changes by itself.
    pub masks: Option<Masks>,
}

/// Yang's generator: a genome is scored after an XOR with its epoch's mask.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Masks {
    /// The bits in which each mask differs from the one before.
    pub flips: usize,
    pub cycle: Option<u64>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Noise {
    pub sd: f64,
    /// The probability that one bit is misread.
    pub flip: f64,
}
