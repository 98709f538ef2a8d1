//! The built-in problems, and those that come in files.
//!
//! Each kind has a file. Those whose cost grows with more than the genome's words are sums, of
//! looked-up values (`tables`) or of weighted logical terms (`terms`). They evaluate many genomes
//! at once, one in each *lane*, after transposing them so that a *plane* holds one position of
//! every genome. Sums are exact or keep their order, so no way of batching changes a result.

mod bit_planes;
mod blocks;
mod costs;
mod counting;
pub mod formats;
mod groups;
mod max_cut;
mod max_sat;
mod near;
mod nk;
mod qubo;
mod scratch;
mod subfunctions;
mod tables;
mod terms;
#[cfg(test)]
mod testing;
mod trap;

pub(crate) use bit_planes::LANES;
pub(crate) use counting::one_max;
pub use counting::{Jump, RoyalRoad, TwoMax};
pub use groups::Groups;
pub use max_cut::max_cut;
pub use max_sat::{max_sat, weighted_max_sat};
pub use nk::{Landscape, Nk};
pub use qubo::qubo;
pub use subfunctions::Subfunctions;
pub(crate) use tables::gathered::LONG_BATCH;
pub use terms::Terms;
pub use trap::{AnyTrap, FullBlocks, Trap};

use crate::support::genome::Width;
use crate::support::isa::Isa;
use crate::support::key::{Key, Scale};
use std::sync::Arc;

/// What a kind of problem must provide. [`Problem`]'s methods of the same names say more.
trait Kind {
    fn scale(&self) -> Scale;

    fn evaluate(&self, isa: Isa, words: usize, genomes: &[u64], keys: &mut [Key]);

    fn nanoseconds(&self, _isa: Isa, _count: usize) -> f64 {
        0.0
    }

    fn key_near(&self, _parent: &[u64], _parent_key: Key, _child: &[u64]) -> Option<Key> {
        None
    }

    fn near_nanoseconds(&self) -> Option<f64> {
        None
    }
}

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
    Terms(Terms),
    Subfunctions(Subfunctions),
}

impl Problem {
    fn kind(&self) -> &dyn Kind {
        match self {
            Self::OneMax => &counting::OneMax,
            Self::LeadingOnes => &counting::LeadingOnes,
            Self::Jump(kind) => kind,
            Self::TwoMax(kind) => kind,
            Self::RoyalRoad(kind) => kind,
            Self::Trap(kind) => kind,
            Self::FullBlocks(kind) => kind,
            Self::Nk(kind) => kind,
            Self::Terms(kind) => kind,
            Self::Subfunctions(kind) => kind,
        }
    }

    pub fn scale(&self) -> Scale {
        self.kind().scale()
    }

    /// Writes each key, for genomes of `words` words that lie end to end.
    #[inline]
    pub fn evaluate(&self, isa: Isa, words: usize, genomes: &[u64], keys: &mut [Key]) {
        let genomes = &genomes[..keys.len() * words];
        match self {
            // On short genomes, a dynamic call is a good part of its time.
            Self::Nk(landscape) => Kind::evaluate(landscape, isa, words, genomes, keys),
            _ => self.kind().evaluate(isa, words, genomes, keys),
        }
    }

    /// Roughly what one call of [`Self::evaluate`] on `count` genomes costs, beyond a pass over
    /// their words. It guides choices that change the speed alone.
    pub fn nanoseconds(&self, isa: Isa, count: usize) -> f64 {
        self.kind().nanoseconds(isa, count)
    }

    /// The key of `child`, from only the terms that read a bit in which it differs from `parent`.
    /// `None` where that is not exact, or no cheaper than evaluating `child` alone.
    pub fn key_near(&self, parent: &[u64], parent_key: Key, child: &[u64]) -> Option<Key> {
        self.kind().key_near(parent, parent_key, child)
    }

    /// Roughly what [`Self::key_near`] costs for each differing bit. `None` if it never answers.
    pub fn near_nanoseconds(&self) -> Option<f64> {
        self.kind().near_nanoseconds()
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
            Self::NkPerReplicate(nk) => nk.costs(isa).nanoseconds(count),
        }
    }

    pub fn for_replicate(&self, index: u64, isa: Isa) -> Arc<Problem> {
        match self {
            Self::Fixed(problem) => problem.clone(),
            Self::NkPerReplicate(nk) => Problem::Nk(Landscape::new(*nk, index, isa)).into(),
        }
    }
}

/// Evaluates one genome after another. `fitness` must be `#[inline(always)]`.
#[inline(always)]
fn one_by_one(
    isa: Isa,
    width: impl Width,
    genomes: &[u64],
    keys: &mut [Key],
    fitness: impl Fn(&[u64]) -> Key,
) {
    isa.run_on(
        keys,
        #[inline(always)]
        move |keys| {
            let (words, genomes) = (width.words(), &genomes[..keys.len() * width.words()]);
            for (at, key) in keys.iter_mut().enumerate() {
                *key = fitness(&genomes[at * words..][..words]);
            }
        },
    );
}
