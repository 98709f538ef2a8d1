//! Replaces the oldest member, who also competes to be each parent (Smith and Vavak).

use super::{Child, Oldest, Replacement};
use crate::population::{Needs, View};
use crate::support::control::Halt;

pub struct Conservative;

impl Replacement for Conservative {
    #[inline(always)]
    fn needs(&self) -> Needs {
        Needs::RING
    }

    #[inline(always)]
    fn rival(&self, population: &View, waiting: usize) -> Option<usize> {
        let ages = &population.indexes.ages;
        Some(if waiting == 0 { ages.oldest() } else { ages.oldest_after(waiting) })
    }

    #[inline(always)]
    fn victim(&mut self, child: &Child, population: &mut View) -> Result<Option<usize>, Halt> {
        Oldest::<false>.victim(child, population)
    }
}
