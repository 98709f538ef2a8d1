//! What to run, as the Python package sends it. A field or a kind that is not known here is refused.

mod operators;
mod structure;

pub use operators::*;
use serde::Deserialize;
pub use structure::*;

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
    /// What is measured at each checkpoint, beside the best and the mean fitness.
    #[serde(default)]
    pub measures: Vec<Measure>,
    /// Whether each new best is kept, with the evaluation that found it.
    pub improvements: bool,
}

impl Experiment {
    /// Whether the fitness that a member was observed to have can differ from its true fitness.
    pub fn is_uncertain(&self) -> bool {
        self.change.is_some() || self.noise.is_some() || self.noisy_function
    }
}

/// A number that describes a population.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    /// The mean Hamming distance between two members, over the length of a genome.
    Diversity,
    /// The number of different genomes.
    Distinct,
    /// The share of loci at which all members agree.
    Fixed,
    FitnessSd,
    /// The next of the user's own measures.
    Custom,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Budget {
    /// Of every kind, the first population's included.
    Evaluations(u64),
    /// After the first population.
    Generations(u64),
}

/// With `islands`, every other field describes one island.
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
    /// The floats that custom operators keep for the whole population, and for each member.
    #[serde(default)]
    pub state: usize,
    #[serde(default)]
    pub member_state: usize,
    pub islands: Option<Islands>,
}

impl Algorithm {
    /// An algorithm without islands counts as one island.
    pub fn island_count(&self) -> usize {
        self.islands.as_ref().map_or(1, |islands| islands.graph.nodes())
    }

    /// The members of all islands together.
    pub fn total_population(&self) -> usize {
        self.island_count() * self.population
    }

    /// The children in one island's generation.
    pub fn children(&self) -> u64 {
        match self.scheme {
            Scheme::SteadyState { .. } | Scheme::Cellular { .. } => self.population as u64,
            Scheme::Generational { offspring, .. } => offspring as u64,
        }
    }

    /// The children that are bred together, before any of them is evaluated.
    pub fn brood(&self) -> usize {
        match self.scheme {
            Scheme::SteadyState { offspring, .. } | Scheme::Generational { offspring, .. } => {
                offspring
            }
            Scheme::Cellular { update: Update::Synchronous, .. } => self.population,
            Scheme::Cellular { .. } => 1,
        }
    }

    /// Whether a generation's children enter together, rather than one at a time.
    pub fn replaces_all_at_once(&self) -> bool {
        matches!(
            self.scheme,
            Scheme::Generational { .. } | Scheme::Cellular { update: Update::Synchronous, .. }
        )
    }

    pub fn replacement(&self) -> Option<Replacement> {
        match self.scheme {
            Scheme::SteadyState { replacement, .. } => Some(replacement),
            Scheme::Generational { .. } | Scheme::Cellular { .. } => None,
        }
    }

    pub fn asynchronous(&self) -> Option<Asynchronous> {
        match self.scheme {
            Scheme::SteadyState { asynchronous, .. } => asynchronous,
            Scheme::Generational { .. } | Scheme::Cellular { .. } => None,
        }
    }

    /// Whether the user wrote any of its operators.
    pub fn has_custom_operator(&self) -> bool {
        matches!(self.selection, Selection::Custom { .. })
            || matches!(self.replacement(), Some(Replacement::Custom { .. }))
            || matches!(self.crossover, Some(Crossover { kind: CrossoverKind::Custom, .. }))
            || matches!(self.mutation, Some(Mutation::Custom { .. }))
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Scheme {
    SteadyState {
        replacement: Replacement,
        unique: bool,
        offspring: usize,
        asynchronous: Option<Asynchronous>,
    },
    Generational {
        elites: usize,
        offspring: usize,
        sampling: Sampling,
    },
    Cellular {
        graph: Graph,
        update: Update,
        unless_worse: bool,
    },
}

/// Workers on a simulated clock. An evaluation takes exp(`spread` z) `slowdown`^u, where z is
/// standard normal and u is the child's share of ones.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Asynchronous {
    pub workers: usize,
    pub spread: f64,
    pub slowdown: f64,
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
