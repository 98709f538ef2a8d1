//! The built-in problems.

mod bitsets;
mod blocks;
mod counting;
mod evaluator;
mod instances;
mod nk;
mod trap;

use counting::leading_ones;
pub(crate) use counting::one_max;
pub use counting::{Jump, RoyalRoad, TwoMax};
pub(crate) use evaluator::{Evaluator, Fitness};
pub use instances::{MaxCut, MaxSat, Subfunctions};
pub use nk::{Landscape, Nk};
pub use trap::{FullBlocks, Trap};

use crate::support::genome::{Width, with_width};
use crate::support::isa::Isa;
use crate::support::key::{Key, Scale};
use std::sync::Arc;

pub enum Problem {
    OneMax,
    LeadingOnes,
    Jump(Jump),
    TwoMax(TwoMax),
    RoyalRoad(RoyalRoad),
    Trap(Trap),
    FullBlocks(FullBlocks),
    Nk(Landscape),
    MaxSat(MaxSat),
    MaxCut(MaxCut),
    Subfunctions(Subfunctions),
}

impl Problem {
    pub fn scale(&self) -> Scale {
        match self {
            Self::OneMax | Self::LeadingOnes | Self::FullBlocks(_) | Self::MaxSat(_) => {
                Scale::COUNT
            }
            Self::Jump(_) | Self::TwoMax(_) | Self::RoyalRoad(_) => Scale::COUNT,
            Self::Nk(landscape) => landscape.scale(),
            Self::Trap(_) | Self::MaxCut(_) | Self::Subfunctions(_) => {
                Scale::Float { minimize: false }
            }
        }
    }

    /// Roughly the bits that an evaluation reads one by one, beyond a pass over the words.
    pub fn cost(&self) -> usize {
        match self {
            Self::OneMax | Self::LeadingOnes | Self::FullBlocks(_) => 0,
            Self::Jump(_) | Self::TwoMax(_) | Self::RoyalRoad(_) => 0,
            Self::Trap(trap) => trap.bits / trap.block,
            Self::Nk(landscape) => landscape.loci.len(),
            Self::MaxSat(formula) => formula.literals.len(),
            Self::MaxCut(graph) => graph.ends.len(),
            Self::Subfunctions(sum) => sum.variables.len(),
        }
    }

    /// Roughly what one call of [`Self::evaluate`] on `count` genomes costs, beyond a pass over
    /// their words. It guides choices that change the speed alone.
    pub fn nanoseconds(&self, _isa: Isa, count: usize) -> f64 {
        if let Self::Nk(landscape) = self {
            return count as f64 * 0.3 * landscape.loci.len() as f64 / 5.0;
        }
        let reads = self.cost() as f64;
        let in_batches = count.div_ceil(32) as f64 * reads;
        (count as f64 * 0.1 * reads).min(in_batches)
    }

    /// The key of `child`, from only the terms that read a bit in which it differs from `parent`.
    /// `None` where that is not exact, or no cheaper than evaluating `child` alone.
    pub fn key_near(&self, _parent: &[u64], _parent_key: Key, _child: &[u64]) -> Option<Key> {
        None
    }

    /// Writes the key of each genome of `words` words.
    pub fn evaluate(&self, isa: Isa, words: usize, genomes: &[u64], keys: &mut [Key]) {
        macro_rules! each {
            ($width:expr, $fitness:expr) => {
                isa.run(
                    #[inline(always)]
                    move || {
                        let (fitness, genomes) = ($fitness, genomes.chunks_exact($width.words()));
                        for (key, genome) in keys.iter_mut().zip(genomes) {
                            *key = fitness(genome);
                        }
                    },
                )
            };
        }
        match self {
            Self::OneMax => with_width!(words, width => each!(width, one_max)),
            Self::LeadingOnes => each!(words, leading_ones),
            Self::Jump(jump) => {
                with_width!(words, width => each!(width, |genome| jump.key(genome)))
            }
            Self::TwoMax(peaks) => {
                with_width!(words, width => each!(width, |genome| peaks.key(genome)))
            }
            Self::RoyalRoad(road) => {
                with_width!(words, width => each!(width, road.fitness(width)))
            }
            Self::Trap(trap) => each!(
                words,
                #[inline(always)]
                |genome| trap.key(genome)
            ),
            Self::FullBlocks(trap) => {
                with_width!(words, width => each!(width, trap.fitness(width)))
            }
            Self::Nk(landscape) => landscape.evaluate(genomes, keys),
            Self::MaxSat(formula) => each!(
                words,
                #[inline(always)]
                |genome| formula.key(genome)
            ),
            Self::MaxCut(graph) => each!(
                words,
                #[inline(always)]
                |genome| graph.key(genome)
            ),
            Self::Subfunctions(sum) => each!(
                words,
                #[inline(always)]
                |genome| sum.key(genome)
            ),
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
    /// [`Problem::nanoseconds`] for any replicate's problem, without building it.
    pub fn nanoseconds(&self, isa: Isa, count: usize) -> f64 {
        match self {
            Self::Fixed(problem) => problem.nanoseconds(isa, count),
            Self::NkPerReplicate(nk) => count as f64 * 0.3 * nk.n as f64,
        }
    }

    pub fn for_replicate(&self, index: u64, isa: Isa) -> Arc<Problem> {
        match self {
            Self::Fixed(problem) => problem.clone(),
            Self::NkPerReplicate(nk) => Problem::Nk(Landscape::new(*nk, index, isa)).into(),
        }
    }
}
