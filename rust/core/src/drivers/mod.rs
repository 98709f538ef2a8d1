//! The ways to run replicates. All give the same results, and differ only in speed.

mod batched;
mod choice;
mod fused;
pub mod genealogy;
pub mod grouping;
pub mod job;
mod lock_step;
pub mod memoised;
pub mod pool;
pub mod search;
mod speculative;

pub use choice::DriverKind;

use crate::engine::replicate::{Parts, Replicate};
use crate::fitness::Scorer;
use crate::support::control::Halt;
use crate::support::isa::Isa;
use choice::Driver;

/// What drivers work with, beside the replicates.
pub(crate) struct Workbench<'a> {
    pub scorer: Scorer<'a>,
    pub isa: Isa,
    /// Whether a lone child is scored from its parent where it is close to that.
    pub is_incremental: bool,
    /// Room for the genomes that are being evaluated.
    genomes: Vec<u64>,
}

impl<'a> Workbench<'a> {
    pub fn new(scorer: Scorer<'a>, isa: Isa) -> Self {
        Self { scorer, isa, is_incremental: false, genomes: Vec::new() }
    }

    /// Lets one replicate spend at least one evaluation and at most `limit`, up to its next pause.
    /// Call [`Replicate::run_due_events`] next.
    pub fn advance_alone(&mut self, replicate: &mut Replicate, limit: usize) -> Result<(), Halt> {
        match replicate.parts() {
            Some(_) => fused::segment(replicate, limit, self),
            None => batched::alone(replicate, limit, &mut self.scorer),
        }
    }

    /// The same for replicates that have spent equally many evaluations. So they will have
    /// afterwards, but for any that stop at their target. `limit` is for each.
    fn advance(
        &mut self,
        replicates: &mut [&mut Replicate],
        driver: Driver,
        limit: usize,
    ) -> Result<(), Halt> {
        let limit = limit.min(self.scorer.stride.div_ceil(replicates.len()));
        let takes_single_steps = replicates[0].parts().is_some();
        match (replicates, driver) {
            (replicates, Driver::Speculative { ahead }) if takes_single_steps => {
                speculative::segment(replicates, ahead, limit, self)
            }
            ([replicate], _) => self.advance_alone(replicate, limit),
            (replicates, _) if takes_single_steps => lock_step::segment(replicates, limit, self),
            (replicates, _) => batched::together(replicates, limit, self),
        }
    }
}

/// What the replicates' next single steps work on, and how many of those, up to `limit`, all can take.
fn common_segment<'a>(
    replicates: &'a mut [&mut Replicate],
    limit: usize,
) -> (Vec<Parts<'a>>, usize) {
    let (mut all_parts, mut steps) = (Vec::with_capacity(replicates.len()), limit);
    for replicate in replicates.iter_mut() {
        steps = steps.min(replicate.allowance());
        let parts = replicate.parts().expect("single steps come next");
        steps = steps.min(parts.scheme.ready());
        all_parts.push(parts);
    }
    (all_parts, steps)
}

#[cfg(test)]
mod tests;
