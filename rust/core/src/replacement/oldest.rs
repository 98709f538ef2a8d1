//! First in, first out.

use super::{Child, Replacement};
use crate::population::{Needs, View};
use crate::support::control::Halt;
use crate::support::rarely;

/// The elitist form passes over the sole best member, which makes it the youngest.
pub struct Oldest<const ELITIST: bool>;

impl<const ELITIST: bool> Replacement for Oldest<ELITIST> {
    #[inline(always)]
    fn needs(&self) -> Needs {
        Needs::RING | Needs::BEST.when(ELITIST)
    }

    #[inline(always)]
    fn victim(&mut self, _child: &Child, population: &mut View) -> Result<Option<usize>, Halt> {
        let mut slot = population.indexes.ages.turn();
        // This must stay a branch, so that the slot need not wait for the last child's fitness.
        if ELITIST && population.indexes.best.is_sole(population.keys()[slot]) {
            rarely();
            population.renew(slot);
            slot = population.indexes.ages.turn();
        }
        Ok(Some(slot))
    }
}
