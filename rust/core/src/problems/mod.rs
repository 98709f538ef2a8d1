//! The built-in problems, and those that come in files.
//!
//! Each kind has a file that defines it. The costly kinds are defined as sums of tables or of
//! logical terms, which `kernels` computes.

mod counting;
pub mod formats;
mod max_cut;
mod max_sat;
mod nk;
mod qubo;
mod subfunctions;
#[cfg(test)]
mod testing;
mod trap;

pub use crate::kernels::Groups;
pub(crate) use crate::kernels::LANES;
pub(crate) use counting::one_max;
pub use counting::{Jump, RoyalRoad, TwoMax};
pub use max_cut::max_cut;
pub use max_sat::{max_sat, weighted_max_sat};
pub use nk::{Landscape, Nk};
pub use qubo::qubo;
pub use subfunctions::Subfunctions;
pub use trap::{AnyTrap, FullBlocks, Trap};

use crate::kernels::terms::{Gate, Objective, TermSum};
use crate::kernels::{Evaluator, one_by_one};
use crate::support::genome::with_width;
use crate::support::isa::Isa;
use crate::support::key::{Key, Scale};
use counting::leading_ones;
use std::sync::Arc;

pub enum Problem {
    OneMax,
    LeadingOnes,
    Jump(Jump),
    TwoMax(TwoMax),
    RoyalRoad(RoyalRoad),
    Trap(AnyTrap),
    FullBlocks(FullBlocks),
    Nk(Landscape),
    /// MAX-SAT, max-cut or a QUBO.
    Terms(Evaluator, Scale),
    Subfunctions(Subfunctions),
}

impl Problem {
    fn of_terms(gate: Gate, literals: Groups, weights: Vec<f64>, objective: Objective) -> Self {
        let sum = TermSum::new(gate, literals, weights, objective);
        Self::Terms(Evaluator::new(Arc::new(sum), None), objective.scale())
    }

    pub fn scale(&self) -> Scale {
        match self {
            Self::OneMax
            | Self::LeadingOnes
            | Self::Jump(_)
            | Self::TwoMax(_)
            | Self::RoyalRoad(_)
            | Self::FullBlocks(_) => Scale::COUNT,
            Self::Trap(_) | Self::Subfunctions(_) => Scale::Float { minimize: false },
            Self::Nk(landscape) => landscape.scale(),
            Self::Terms(_, scale) => *scale,
        }
    }

    /// Writes a key for each of the genomes, which have `words` words and lie end to end.
    #[inline]
    pub fn evaluate(&self, isa: Isa, words: usize, genomes: &[u64], keys: &mut [Key]) {
        match self.evaluator() {
            Some(evaluator) => evaluator.evaluate(isa, words, genomes, keys),
            None => self.count(isa, words, genomes, keys),
        }
    }

    /// The time that [`Self::evaluate`] is expected to take on `count` genomes, going by a timing
    /// on this machine. It is 0 for a problem that takes one pass over a genome's words.
    pub fn nanoseconds(&self, isa: Isa, count: usize) -> f64 {
        self.evaluator().map_or(0.0, |evaluator| evaluator.nanoseconds(isa, count))
    }

    /// The key of `child`, from only the terms that read a bit in which it differs from `parent`.
    /// Returns `None` where that is not exact, or no quicker than evaluating `child` by itself.
    pub fn key_near(&self, parent: &[u64], parent_key: Key, child: &[u64]) -> Option<Key> {
        self.evaluator()?.key_near((parent, parent_key), child)
    }

    /// The evaluator of a problem that is a sum.
    #[inline(always)]
    fn evaluator(&self) -> Option<&Evaluator> {
        match self {
            Self::Nk(Landscape { evaluator, .. })
            | Self::Terms(evaluator, _)
            | Self::Subfunctions(Subfunctions { evaluator }) => Some(evaluator),
            _ => None,
        }
    }

    /// Evaluates a problem that takes one pass over a genome's words.
    fn count(&self, isa: Isa, words: usize, genomes: &[u64], keys: &mut [Key]) {
        macro_rules! each {
            ($genome:ident => $key:expr) => {
                with_width!(words, width => {
                    one_by_one(isa, width, genomes, keys, #[inline(always)] |$genome| $key)
                })
            };
        }
        match self {
            Self::OneMax => each!(genome => one_max(genome)),
            Self::LeadingOnes => each!(genome => leading_ones(genome)),
            Self::Jump(jump) => each!(genome => jump.key(genome)),
            Self::TwoMax(peaks) => each!(genome => peaks.key(genome)),
            Self::RoyalRoad(road) => each!(genome => road.key(genome)),
            Self::Trap(trap) => each!(genome => trap.key(genome)),
            Self::FullBlocks(trap) => with_width!(words, width => {
                one_by_one(isa, width, genomes, keys, trap.fitness(width))
            }),
            Self::Nk(_) | Self::Terms(..) | Self::Subfunctions(_) => {
                unreachable!("a sum has an evaluator")
            }
        }
    }
}

/// Gives each replicate its problem.
pub enum Source {
    Fixed(Arc<Problem>),
    /// Replicate i gets landscape i.
    NkPerReplicate(Nk),
}

impl Source {
    /// [`Problem::nanoseconds`] for any replicate's problem.
    pub fn nanoseconds(&self, isa: Isa, count: usize) -> f64 {
        match self {
            Self::Fixed(problem) => problem.nanoseconds(isa, count),
            Self::NkPerReplicate(nk) => nk.nanoseconds(isa, count),
        }
    }

    pub fn for_replicate(&self, index: u64, isa: Isa) -> Arc<Problem> {
        match self {
            Self::Fixed(problem) => problem.clone(),
            Self::NkPerReplicate(nk) => Problem::Nk(Landscape::new(*nk, index, isa)).into(),
        }
    }
}
