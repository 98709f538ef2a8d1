//! A child replaces the nearest of some random members, the first drawn among equals.

use super::{Child, Replacement, Setup};
use crate::population::View;
use crate::selection::Entrants;
use crate::spec::Tournament;
use crate::support::control::Halt;
use crate::support::genome::distance;
use crate::support::isa::Isa;
use crate::support::random::Purpose;

/// De Jong's crowding, or with `unless_worse` Harik's restricted tournament.
pub struct Crowding {
    unless_worse: bool,
    entrants: Entrants,
    isa: Isa,
}

impl Crowding {
    pub fn new(
        size: usize,
        unless_worse: bool,
        Setup { population, seed, isa, .. }: Setup,
    ) -> Self {
        let (rule, streams) = (Tournament { size, p: 1.0 }, (seed, Purpose::Victim));
        Self { unless_worse, entrants: Entrants::new(rule, 32, population, streams, isa), isa }
    }
}

impl Replacement for Crowding {
    fn victim(&mut self, child: &Child, population: &mut View) -> Result<Option<usize>, Halt> {
        let next = self.entrants.take();
        let entrants = self.entrants.block().entrants(next);
        // The distance above the place in the draw, so that one minimum finds the first nearest.
        let nearest = self.isa.run_scalar_on(
            population,
            #[inline(always)]
            |population| {
                let mut nearest = u64::MAX;
                for (place, &slot) in (0..).zip(entrants) {
                    let away = distance(child.genome, population.genome(slot as usize));
                    nearest = nearest.min(u64::from(away) << 32 | place);
                }
                nearest
            },
        );
        let slot = entrants[nearest as u32 as usize] as usize;
        Ok(if self.unless_worse { child.unless_worse(slot, population) } else { Some(slot) })
    }
}
