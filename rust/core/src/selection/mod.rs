//! Selection: which members become parents.

mod boltzmann;
mod custom;
mod entrants;
mod exponential_rank;
mod linear_rank;
mod local;
mod merits;
mod parents;
mod roulette;
mod spread;
mod totals;
mod tournament;
mod truncation;
mod universal;

pub use entrants::{Entrants, Tournaments};
pub use local::Local;
pub use parents::Parents;
pub use tournament::Tournament;
pub use universal::Universal;

use crate::custom::Rules;
use crate::population::{Needs, View};
use crate::spec;
use crate::support::control::Halt;
use crate::support::draws::Draws;
use crate::support::isa::Isa;
use crate::support::key::Key;
use crate::support::random::{Purpose, Seed, Streams};

pub trait Selection: Send {
    /// The indexes of the population that `pick` reads.
    fn needs(&self) -> Needs {
        Needs::NOTHING
    }

    /// One parent's slot. It must not scan the population.
    fn pick(&mut self, population: &mut View) -> Result<usize, Halt>;

    /// By slot, numbers in proportion to the chances that `pick` gives the members.
    fn weights(&mut self, population: &mut View) -> Result<Vec<f64>, Halt>;

    /// The fitter of `rival` and a picked member. The rival wins a tie.
    fn pick_against(&mut self, population: &mut View, rival: usize) -> Result<usize, Halt> {
        let picked = self.pick(population)?;
        Ok(if population.keys()[picked] > population.keys()[rival] { picked } else { rival })
    }

    /// Many parents, from a population that stands still.
    fn pick_all(&mut self, population: &mut View, parents: &mut [u32]) -> Result<(), Halt> {
        for parent in parents {
            *parent = self.pick(population)? as u32;
        }
        Ok(())
    }
}

/// What a selection needs to set itself up.
#[derive(Clone, Copy)]
pub struct Setup {
    pub population: usize,
    /// The tournaments to draw at a time.
    pub block: usize,
    pub seed: Seed,
    pub purpose: Purpose,
    pub isa: Isa,
}

impl Setup {
    fn streams(self, part: u64) -> Streams {
        self.seed.streams(self.purpose, part)
    }

    fn draws(self, part: u64) -> Draws {
        Draws::new(self.streams(part), self.isa)
    }
}

pub fn new(spec: spec::Selection, setup: Setup, rules: &Rules) -> Box<dyn Selection> {
    use spec::Selection::*;
    match spec {
        Tournament(rule) => Box::new(tournament::Tournament::new(rule, setup)),
        LinearRank { pressure } => Box::new(linear_rank::LinearRank::new(pressure, setup)),
        ExponentialRank { base } => Box::new(exponential_rank::ExponentialRank::new(base, setup)),
        Truncation { count, .. } => Box::new(truncation::Truncation::new(count, setup)),
        Roulette { scaling } => Box::new(roulette::Roulette::new(scaling, setup)),
        Boltzmann { temperature } => Box::new(boltzmann::Boltzmann::new(temperature, setup)),
        Custom { draws } => Box::new(custom::Custom::new(draws, setup, rules)),
    }
}

/// The weights of a selection that goes by rank. `among_best(r)` is its chance of picking from the
/// best r ranks. Tied members share their ranks' total equally.
fn weights_by_rank(keys: &[Key], among_best: impl Fn(usize) -> f64) -> Vec<f64> {
    let mut order: Vec<(Key, u32)> = keys.iter().map(|&key| !key).zip(0..).collect();
    order.sort_unstable_by_key(|&(key, _)| key);
    let (mut weights, mut ranks, mut before) = (vec![0.0; keys.len()], 0, 0.0);
    for tied in order.chunk_by(|one, other| one.0 == other.0) {
        ranks += tied.len();
        let through = among_best(ranks);
        let share = (through - before).max(0.0) / tied.len() as f64;
        tied.iter().for_each(|&(_, slot)| weights[slot as usize] = share);
        before = through;
    }
    weights
}

#[cfg(test)]
mod tests;
