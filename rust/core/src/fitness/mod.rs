//! Where a genome's fitness comes from.

mod built_in;
mod environment;
mod incremental;
mod masks;
mod scorer;

pub(crate) use built_in::BuiltIn;
pub(crate) use environment::{Environment, SUM_UNIT, Score};
pub(crate) use incremental::Incremental;
pub use masks::mask_of_epoch;
pub(crate) use scorer::Scorer;

use crate::problems::Problem;
use crate::support::key::{Key, Scale};

/// A built-in problem, or a user's function.
///
/// A fitness may repair a genome in place. The engine then keeps the repaired one. `epoch` is 0
/// unless the problem changes.
pub trait Fitness {
    fn scale(&self) -> Scale;

    /// `None` gives up: the function failed and stopped the job, or found it stopped.
    fn key(&mut self, genome: &mut [u64], epoch: u64) -> Option<Key>;

    /// Scores genomes that lie end to end, at least one. Returns how many: all, unless it gave up.
    fn keys(&mut self, genomes: &mut [u64], epoch: u64, keys: &mut [Key]) -> usize {
        let genomes = genomes.chunks_exact_mut(genomes.len() / keys.len());
        let scored = genomes.zip(keys).map_while(|(genome, key)| {
            *key = self.key(genome, epoch)?;
            Some(())
        });
        scored.count()
    }

    /// Whether a call costs so much more than a genome that all of a job's replicates should share it.
    fn is_vectorized(&self) -> bool {
        false
    }

    /// The problem, if the engine may evaluate it ahead of time or compile it into a loop.
    fn built_in(&self) -> Option<&Problem> {
        None
    }
}
