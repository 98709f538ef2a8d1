//! Replaces the least fit member.

use super::{Child, Replacement};
use crate::population::{Needs, View};
use crate::support::control::Halt;
use crate::support::draws::Draws;

/// Among equals, the victim is the oldest.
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

/// Among equals, the victim is drawn uniformly.
pub struct AnyWorst {
    /// The child is one of the candidates: it is dropped if it is worse than all, or if it ties and
    /// is drawn.
    pub unless_worse: bool,
    pub draws: Draws,
}

impl Replacement for AnyWorst {
    fn needs(&self) -> Needs {
        Needs::RANKS
    }

    fn victim(&mut self, child: &Child, population: &mut View) -> Result<Option<usize>, Halt> {
        let first = population.indexes.ranks.tied_at(0)[0];
        let least = population.keys()[first as usize];
        if self.unless_worse && child.key < least {
            return Ok(None);
        }
        let tied = population.indexes.ranks.tied_at(0);
        let candidates = tied.len() + usize::from(self.unless_worse && child.key == least);
        Ok(tied.get(self.draws.below(candidates)).map(|&slot| slot as usize))
    }
}
