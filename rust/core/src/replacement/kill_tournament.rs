//! Replaces the loser of a tournament. With one entrant, this is replace-random.

use super::{Child, Replacement, Setup};
use crate::population::{Needs, View};
use crate::selection::Entrants;
use crate::spec::Tournament;
use crate::support::control::Halt;
use crate::support::key::Key;
use crate::support::random::{Purpose, Streams};

/// In the elitist form, the sole best member does not enter.
pub struct KillTournament<const ELITIST: bool> {
    entrants: Entrants,
    /// Draws the entrants that stand in for the sole best.
    spare: Streams<1>,
}

impl<const ELITIST: bool> KillTournament<ELITIST> {
    pub fn new(tournament: Tournament, Setup { population, block, seed, isa }: Setup) -> Self {
        Self {
            entrants: Entrants::new(tournament, block, population, (seed, Purpose::Victim), isa),
            spare: seed.streams(Purpose::Victim, 2),
        }
    }

    #[cold]
    fn loser_without(&mut self, elite: usize, tournament: usize, keys: &[Key]) -> usize {
        self.entrants.exclude(tournament, elite, &mut self.spare);
        self.entrants.block().loser(tournament, keys)
    }
}

impl<const ELITIST: bool> Replacement for KillTournament<ELITIST> {
    #[inline(always)]
    fn needs(&self) -> Needs {
        Needs::BEST.when(ELITIST)
    }

    #[inline(always)]
    fn victim(&mut self, _child: &Child, population: &mut View) -> Result<Option<usize>, Halt> {
        let (keys, next) = (population.keys(), self.entrants.take());
        if !ELITIST {
            return Ok(Some(self.entrants.block().loser(next, keys)));
        }
        let (loser, elite) = self.entrants.block().unrolled(
            #[inline(always)]
            |block| {
                let mut entrants = block.entrants(next).iter().map(|&slot| slot as usize);
                let is_elite = |&slot: &usize| population.indexes.best.is_sole(keys[slot]);
                (block.loser(next, keys), entrants.find(is_elite))
            },
        );
        Ok(Some(elite.map_or(loser, |elite| self.loser_without(elite, next, keys))))
    }
}
