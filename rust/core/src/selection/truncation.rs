//! Truncation: the best `count` ranks are equally likely, and the others are never picked.

use super::{Selection, Setup, weights_by_rank};
use crate::population::{Needs, View};
use crate::support::control::Halt;
use crate::support::draws::Draws;

pub struct Truncation {
    count: usize,
    draws: Draws,
}

impl Truncation {
    pub fn new(count: usize, setup: Setup) -> Self {
        Self { count, draws: setup.draws(0) }
    }
}

impl Selection for Truncation {
    fn needs(&self) -> Needs {
        Needs::RANKS
    }

    fn pick(&mut self, population: &mut View) -> Result<usize, Halt> {
        let rank = population.len() - 1 - self.draws.below(self.count);
        let tied = population.indexes.ranks.tied_at(rank);
        Ok(tied[self.draws.below(tied.len())] as usize)
    }

    fn weights(&mut self, population: &mut View) -> Result<Vec<f64>, Halt> {
        Ok(weights_by_rank(population.keys(), |ranks| ranks.min(self.count) as f64))
    }
}
