//! Replaces the least fit member, the oldest among equals.

use super::{Child, Replacement};
use crate::population::{Needs, View};
use crate::support::watch::Halt;

pub struct Worst {
    /// Drops a child that is worse than that member: the (mu+1) rule.
    pub unless_worse: bool,
}

impl Replacement for Worst {
    #[inline(always)]
    fn needs(&self) -> Needs {
        Needs::WORST
    }

    #[inline(always)]
    fn victim(&mut self, child: &Child, population: &mut View) -> Result<Option<usize>, Halt> {
        let slot = population.indexes.worst.slot();
        Ok(if self.unless_worse { child.unless_worse(slot, population) } else { Some(slot) })
    }
}
