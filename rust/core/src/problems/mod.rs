//! The built-in problems.

mod bitsets;
mod counting;
mod evaluator;
mod instances;
mod nk;
mod trap;

use counting::leading_ones;
pub(crate) use counting::one_max;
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
            Self::Trap(trap) => trap.bits / trap.block,
            Self::Nk(landscape) => landscape.loci.len(),
            Self::MaxSat(formula) => formula.literals.len(),
            Self::MaxCut(graph) => graph.ends.len(),
            Self::Subfunctions(sum) => sum.variables.len(),
        }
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
    pub fn for_replicate(&self, index: u64, isa: Isa) -> Arc<Problem> {
        match self {
            Self::Fixed(problem) => problem.clone(),
            Self::NkPerReplicate(nk) => Problem::Nk(Landscape::new(*nk, index, isa)).into(),
        }
    }
}
