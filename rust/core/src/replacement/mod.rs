//! Replacement strategies: which member a steady-state child displaces.

mod conservative;
mod elite;
mod kill_tournament;
mod oldest;
mod worst;

use crate::support::isa::Isa;
use crate::support::key::Key;
use crate::support::random::Seed;
use crate::tournament::Tournament;
use serde::Deserialize;

pub use {
    conservative::Conservative, kill_tournament::KillTournament, oldest::Oldest, worst::Worst,
};

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Strategy {
    Worst { unless_worse: bool },
    Random { elitist: bool },
    Oldest { elitist: bool },
    KillTournament { size: usize, p: f64, elitist: bool },
    Conservative,
}

impl Strategy {
    /// The tournament that draws the victim, for the strategies that draw one.
    pub(crate) fn tournament(self) -> Option<Tournament> {
        match self {
            Self::Random { .. } => Some(Tournament::UNIFORM),
            Self::KillTournament { size, p, .. } => Some(Tournament { size, p }),
            _ => None,
        }
    }
}

/// What a strategy needs to set itself up.
#[derive(Clone, Copy)]
pub struct Setting {
    pub population: usize,
    /// The steps in a block of draws.
    pub block: usize,
    /// Whether anything will call [`Replacement::ages`].
    pub ages_needed: bool,
    pub seed: Seed,
}

pub trait Replacement {
    /// Takes note of keys that changed behind its back: at the start, and after a second chance.
    fn survey(&mut self, _keys: &[Key]) {}

    /// Draws the random choices for the next block of steps.
    fn draw(&mut self, _isa: Isa) {}

    /// Asks the cache for what the next [`Replacement::victim`] will read.
    #[inline(always)]
    fn prefetch(&self) {}

    /// The member that enters both parent tournaments, if one must.
    #[inline(always)]
    fn seeded_entrant(&self) -> Option<usize> {
        None
    }

    /// The slot that the child of this `step` of the block takes, or `None` to drop the child.
    fn victim(&mut self, step: usize, keys: &[Key], child: Key) -> Option<usize>;

    /// By slot, and greater for older members. In the first population, slot 0 is the oldest.
    fn ages(&self) -> Vec<u64>;
}

/// Birth dates, for strategies that have no use for ages themselves. Empty unless needed.
struct Births {
    dates: Vec<u64>,
    today: u64,
}

impl Births {
    fn new(setting: Setting) -> Self {
        let kept = if setting.ages_needed { setting.population as u64 } else { 0 };
        Self { dates: (1..=kept).collect(), today: kept }
    }

    #[inline(always)]
    fn record(&mut self, slot: usize) {
        if let Some(date) = self.dates.get_mut(slot) {
            self.today += 1;
            *date = self.today;
        }
    }

    fn ages(&self) -> Vec<u64> {
        self.dates.iter().map(|date| self.today - date).collect()
    }
}

#[cfg(test)]
mod tests;
