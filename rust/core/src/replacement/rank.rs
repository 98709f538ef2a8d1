//! Deletion by rank (Syswerda): rank r, from 0 for the worst, has weight base^r.

use super::{Child, Replacement, Setup};
use crate::population::{Needs, View};
use crate::support::control::Halt;
use crate::support::draws::{Draws, TruncatedGeometric};
use crate::support::random::Purpose;

pub struct ByRank {
    /// Whether the sole best member weighs 0.
    elitist: bool,
    ranks: TruncatedGeometric,
    ties: Draws,
}

impl ByRank {
    pub fn new(base: f64, elitist: bool, setup: Setup) -> Self {
        assert!(!elitist || setup.population >= 2, "elitism needs another member to replace");
        let streams = setup.seed.streams(Purpose::Victim, 0);
        let ranks = TruncatedGeometric::new(base, setup.population, streams, setup.isa);
        Self { elitist, ranks, ties: setup.draws(1) }
    }
}

impl Replacement for ByRank {
    fn needs(&self) -> Needs {
        Needs::RANKS
    }

    fn victim(&mut self, _child: &Child, population: &mut View) -> Result<Option<usize>, Halt> {
        loop {
            let rank = self.ranks.next();
            let tied = population.indexes.ranks.tied_at(rank);
            if !(self.elitist && rank == population.len() - 1 && tied.len() == 1) {
                return Ok(Some(tied[self.ties.below(tied.len())] as usize));
            }
        }
    }
}
