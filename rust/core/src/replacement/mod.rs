//! Replacement strategies: which member a steady-state child displaces.

mod cell;
mod conservative;
mod crowding;
mod custom;
mod kill_tournament;
mod oldest;
mod parent;
mod rank;
mod worst;

pub use cell::into_cell;
pub use conservative::Conservative;
pub use kill_tournament::KillTournament;
pub use oldest::Oldest;
pub use worst::Worst;

use crate::custom::Rules;
use crate::population::{Needs, Truth, View};
use crate::spec::{self, Ties, Tournament};
use crate::support::control::Halt;
use crate::support::draws::Draws;
use crate::support::isa::Isa;
use crate::support::key::Key;
use crate::support::random::{Purpose, Seed};
use std::any::Any;

/// A child that has been evaluated, and waits for a slot.
pub struct Child<'a> {
    pub genome: &'a [u64],
    pub key: Key,
    /// Its true fitness, where the fitness changes or is noisy.
    pub truth: Option<Truth>,
    pub parents: [usize; 2],
}

pub trait Replacement: Any + Send {
    /// The indexes of the population that `victim` reads.
    fn needs(&self) -> Needs {
        Needs::NOTHING
    }

    /// The member that both parents must beat, if there is one, for a child that is bred while
    /// `waiting` others have yet to be inserted.
    #[inline(always)]
    fn rival(&self, _population: &View, _waiting: usize) -> Option<usize> {
        None
    }

    /// The slot that the child takes, or `None` to drop it. It must not scan the population.
    fn victim(&mut self, child: &Child, population: &mut View) -> Result<Option<usize>, Halt>;
}

/// What a strategy needs to set itself up.
#[derive(Clone, Copy)]
pub struct Setup {
    pub population: usize,
    /// The steps to draw for at a time.
    pub block: usize,
    pub seed: Seed,
    pub isa: Isa,
}

impl Setup {
    fn draws(self, part: u64) -> Draws {
        Draws::new(self.seed.streams(Purpose::Victim, part), self.isa)
    }
}

pub fn new(spec: spec::Replacement, setup: Setup, rules: &Rules) -> Box<dyn Replacement> {
    let kill = |tournament, elitist| -> Box<dyn Replacement> {
        match elitist {
            true => Box::new(KillTournament::<true>::new(tournament, setup)),
            false => Box::new(KillTournament::<false>::new(tournament, setup)),
        }
    };
    use spec::Replacement as Kind;
    match spec {
        Kind::Worst { unless_worse, ties: Ties::Oldest } => Box::new(Worst { unless_worse }),
        Kind::Worst { unless_worse, ties: Ties::Random } => {
            Box::new(worst::AnyWorst { unless_worse, draws: setup.draws(0) })
        }
        Kind::Random { elitist } => kill(Tournament::UNIFORM, elitist),
        Kind::Oldest { elitist: false } => Box::new(Oldest::<false>),
        Kind::Oldest { elitist: true } => Box::new(Oldest::<true>),
        Kind::KillTournament { size, p, elitist } => kill(Tournament { size, p }, elitist),
        Kind::Conservative {} => Box::new(Conservative),
        Kind::Rank { base, elitist } => Box::new(rank::ByRank::new(base, elitist, setup)),
        Kind::Parent {} => Box::new(parent::LessFitParent),
        Kind::DeterministicCrowding {} => Box::new(parent::NearestParent),
        Kind::Crowding { size } => Box::new(crowding::Crowding::new(size, false, setup)),
        Kind::RestrictedTournament { size } => Box::new(crowding::Crowding::new(size, true, setup)),
        Kind::Custom { draws } => Box::new(custom::Custom::new(draws, setup, rules)),
    }
}

/// Puts a child in the slot of its victim, if the strategy names one.
#[inline(always)]
pub fn insert<R: Replacement + ?Sized>(
    replacement: &mut R,
    population: &mut View,
    child: &Child,
) -> Result<(), Halt> {
    if let Some(slot) = replacement.victim(child, population)? {
        population.replace(slot, child.genome, child.key);
        population.note_truth(slot, child.truth);
    }
    Ok(())
}

impl Child<'_> {
    /// The slot, unless the child is strictly less fit than its member.
    #[inline(always)]
    fn unless_worse(&self, slot: usize, population: &View) -> Option<usize> {
        (self.key >= population.keys()[slot]).then_some(slot)
    }
}

#[cfg(test)]
mod tests;
