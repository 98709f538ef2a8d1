use super::{Births, Replacement, Setting, elite::Elite};
use crate::support::isa::Isa;
use crate::support::key::Key;
use crate::support::random::{Purpose, Streams};
use crate::tournament::{Draws, Tournament};

/// Replaces the loser of a tournament, which a protected elite does not enter. With one entrant,
/// this is replace-random.
pub struct KillTournament<const ELITIST: bool> {
    draws: Draws,
    spare: Streams<1>,
    elite: Elite<ELITIST>,
    births: Births,
}

impl<const ELITIST: bool> KillTournament<ELITIST> {
    pub fn new(tournament: Tournament, setting: Setting) -> Self {
        let Setting { population, block, seed, .. } = setting;
        Self {
            draws: Draws::new(tournament, block, population, seed, Purpose::Victim),
            spare: seed.streams(Purpose::Victim, 2),
            elite: Elite::default(),
            births: Births::new(setting),
        }
    }
}

impl<const ELITIST: bool> Replacement for KillTournament<ELITIST> {
    fn survey(&mut self, keys: &[Key]) {
        self.elite.survey(keys);
    }

    fn draw(&mut self, isa: Isa) {
        self.draws.draw(isa);
    }

    #[inline(always)]
    fn victim(&mut self, step: usize, keys: &[Key], child: Key) -> Option<usize> {
        if ELITIST {
            let mut entrants = self.draws.round().entrants(step).iter().map(|&slot| slot as usize);
            if let Some(elite) = entrants.find(|&slot| self.elite.protects(keys[slot])) {
                self.draws.exclude(step, elite, &mut self.spare);
            }
        }
        let slot = self.draws.round().loser(step, keys);
        self.elite.note(keys[slot], child);
        self.births.record(slot);
        Some(slot)
    }

    fn ages(&self) -> Vec<u64> {
        self.births.ages()
    }
}
