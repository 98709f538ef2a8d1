//! The fittest of `size` entrants wins, and the first drawn wins a tie.

use super::{Entrants, Selection, Setup, weights_by_rank};
use crate::population::View;
use crate::spec;
use crate::support::control::Halt;

pub struct Tournament {
    rule: spec::Tournament,
    /// The schemes' loops play these by themselves.
    pub entrants: Entrants,
}

impl Tournament {
    pub fn new(rule: spec::Tournament, setup: Setup) -> Self {
        let Setup { population, block, seed, purpose, isa } = setup;
        Self { rule, entrants: Entrants::new(rule, block, population, (seed, purpose), isa) }
    }

    /// `seeded` takes the first entrant's place.
    #[inline(always)]
    pub fn play(&mut self, population: &View, seeded: Option<usize>) -> usize {
        let next = self.entrants.take();
        self.entrants.block().winner(next, population.keys(), seeded)
    }
}

impl Selection for Tournament {
    fn pick(&mut self, population: &mut View) -> Result<usize, Halt> {
        Ok(self.play(population, None))
    }

    fn weights(&mut self, population: &mut View) -> Result<Vec<f64>, Halt> {
        let (spec::Tournament { size, p }, members) = (self.rule, population.len() as f64);
        let all_within = |share: f64| libm::pow(share, size as f64);
        Ok(weights_by_rank(population.keys(), |ranks| {
            let share = ranks as f64 / members;
            p * (1.0 - all_within(1.0 - share)) + (1.0 - p) * all_within(share)
        }))
    }

    fn pick_against(&mut self, population: &mut View, rival: usize) -> Result<usize, Halt> {
        Ok(self.play(population, Some(rival)))
    }

    // In code for wide vectors, its loads would become gathers, which are slower.
    #[inline(never)]
    fn pick_all(&mut self, population: &mut View, mut parents: &mut [u32]) -> Result<(), Halt> {
        while !parents.is_empty() {
            let winners;
            (winners, parents) = parents.split_at_mut(self.entrants.ready().min(parents.len()));
            self.entrants.upcoming().winners(population.keys(), winners);
            self.entrants.spend(winners.len());
        }
        Ok(())
    }
}
