//! The operators of an algorithm. Each mirrors the Python value of the same kind.
//!
//! A kind without parameters has empty braces, since serde would ignore a unit variant's fields.

use serde::Deserialize;

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Selection {
    Tournament(Tournament),
    LinearRank {
        pressure: f64,
    },
    ExponentialRank {
        base: f64,
    },
    /// A cellular GA works out a count for each size of neighbourhood, from the `fraction`.
    Truncation {
        count: usize,
        fraction: Option<f64>,
    },
    Roulette {
        scaling: Scaling,
    },
    Boltzmann {
        temperature: f64,
    },
    Custom {
        draws: usize,
    },
}

impl Selection {
    /// The members that a pick looks at, where that can be many.
    pub fn entrants(self) -> usize {
        if let Self::Tournament(tournament) = self { tournament.size } else { 2 }
    }
}

/// The fittest of `size` entrants wins, and the first drawn wins a tie. Of two, the fitter wins
/// with probability `p`.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tournament {
    pub size: usize,
    pub p: f64,
}

impl Tournament {
    pub const UNIFORM: Self = Self { size: 1, p: 1.0 };
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "kebab-case")]
pub enum Scaling {
    None,
    Window,
    Sigma,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "kebab-case")]
pub enum Sampling {
    Independent,
    Universal,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Replacement {
    Worst {
        unless_worse: bool,
        #[serde(default)]
        ties: Ties,
    },
    Random {
        elitist: bool,
    },
    Oldest {
        elitist: bool,
    },
    KillTournament {
        size: usize,
        p: f64,
        elitist: bool,
    },
    Conservative {},
    Rank {
        base: f64,
        elitist: bool,
    },
    Parent {},
    DeterministicCrowding {},
    Crowding {
        size: usize,
    },
    RestrictedTournament {
        size: usize,
    },
    Custom {
        draws: usize,
    },
}

/// Which of several least fit members is the victim.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "kebab-case")]
pub enum Ties {
    #[default]
    Oldest,
    Random,
}

impl Replacement {
    /// The members that it draws for each victim.
    pub fn entrants(self) -> usize {
        match self {
            Self::KillTournament { size, .. }
            | Self::Crowding { size }
            | Self::RestrictedTournament { size } => size,
            Self::Random { .. } | Self::Rank { .. } => 1,
            Self::Worst { .. }
            | Self::Oldest { .. }
            | Self::Conservative {}
            | Self::Parent {}
            | Self::DeterministicCrowding {}
            | Self::Custom { .. } => 0,
        }
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Crossover {
    pub kind: CrossoverKind,
    pub probability: f64,
    /// The uniforms that a custom crossover gets at each call.
    #[serde(default)]
    pub draws: usize,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CrossoverKind {
    OnePoint,
    TwoPoint,
    Uniform,
    Custom,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Mutation {
    BitFlip { rate: f64 },
    HeavyTailed { beta: f64 },
    FlipExactly { bits: usize },
    Custom { draws: usize },
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SecondChance {
    /// The generations between refreshes.
    pub every: u64,
    /// The members that a refresh replaces.
    pub count: usize,
    /// Whether a donor can be the victim of a later one.
    pub sequential: bool,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hypermutation {
    pub rate: f64,
    pub generations: u64,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Immigrants {
    pub count: usize,
    pub rate: f64,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "kebab-case")]
pub enum Reevaluate {
    Never,
    Change,
    Always,
}
