//! Replays one replicate, one evaluation at a time, and logs every individual.

use super::Workbench;
use crate::engine::replicate::Replicate;
use crate::population::lineage::Lineage;
pub use crate::population::lineage::{Individual, Log, Origin};
use crate::support::control::Halt;
use crate::support::key::Scale;

#[derive(Debug)]
pub struct Genealogy {
    pub log: Log,
    /// The scale of the individuals' keys.
    pub scale: Scale,
}

/// Runs a replicate that was made with this `lineage` to its end. `budget` is its evaluations.
pub(super) fn replay(
    replicate: &mut Replicate,
    lineage: &Lineage,
    budget: u64,
    workbench: &mut Workbench,
) -> Result<Genealogy, Halt> {
    while !replicate.finished() {
        workbench.scorer.control.check()?;
        lineage.set_clock(replicate.evaluations() + 1);
        workbench.advance_alone(replicate, 1)?;
        replicate.run_due_events(&mut workbench.scorer)?;
        workbench.scorer.control.report(replicate.evaluations() as f64 / budget as f64);
    }
    Ok(Genealogy { log: lineage.take_log(), scale: replicate.islands[0].population.indexes.scale })
}
