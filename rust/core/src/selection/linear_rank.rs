//! Linear ranking (Baker).
//!
//! It has the law of a match between two distinct members, whose fitter wins with probability
//! pressure / 2. So it needs no ranks.

use super::{Selection, Setup, weights_by_rank};
use crate::population::View;
use crate::support::control::Halt;
use crate::support::draws::Draws;
use crate::support::random::{below, halves, threshold};
use std::hint::select_unpredictable as select;

pub struct LinearRank {
    pressure: f64,
    upset_from: u64,
    draws: Draws,
}

impl LinearRank {
    pub fn new(pressure: f64, setup: Setup) -> Self {
        Self { pressure, upset_from: threshold(pressure / 2.0), draws: setup.draws(0) }
    }
}

impl Selection for LinearRank {
    fn pick(&mut self, population: &mut View) -> Result<usize, Halt> {
        let (keys, size) = (population.keys(), population.len() as u32);
        if size == 1 {
            return Ok(0);
        }
        let (one, other) = halves(self.draws.word());
        let (one, other) = (below(one, size) as usize, below(other, size - 1) as usize);
        let other = other + usize::from(other >= one);
        let upset = self.draws.word() >> 32 >= self.upset_from;
        Ok(select((keys[other] > keys[one]) != upset, other, one))
    }

    fn weights(&mut self, population: &mut View) -> Result<Vec<f64>, Halt> {
        let slope = (self.pressure - 1.0) / (population.len() - 1).max(1) as f64;
        let among_best = |ranks| ranks as f64 * (self.pressure - slope * (ranks - 1) as f64);
        Ok(weights_by_rank(population.keys(), among_best))
    }
}
