//! Exponential ranking: rank r, from 0 for the best, has weight base^r.

use super::{Selection, Setup, weights_by_rank};
use crate::population::{Needs, View};
use crate::support::control::Halt;
use crate::support::draws::{Draws, TruncatedGeometric};

pub struct ExponentialRank {
    ranks: TruncatedGeometric,
    ties: Draws,
}

impl ExponentialRank {
    pub fn new(base: f64, setup: Setup) -> Self {
        let ranks = TruncatedGeometric::new(base, setup.population, setup.streams(0), setup.isa);
        Self { ranks, ties: setup.draws(1) }
    }
}

impl Selection for ExponentialRank {
    fn needs(&self) -> Needs {
        Needs::RANKS
    }

    fn pick(&mut self, population: &mut View) -> Result<usize, Halt> {
        let tied = population.indexes.ranks.tied_at(population.len() - 1 - self.ranks.next());
        Ok(tied[self.ties.below(tied.len())] as usize)
    }

    fn weights(&mut self, population: &mut View) -> Result<Vec<f64>, Halt> {
        Ok(weights_by_rank(population.keys(), |ranks| self.ranks.below(ranks)))
    }
}
