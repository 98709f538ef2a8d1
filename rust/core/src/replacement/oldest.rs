use super::{Replacement, Setting, elite::Elite};
use crate::support::key::Key;

/// First in, first out: the slots are a ring. A protected elite is passed over, which makes it
/// the youngest.
pub struct Oldest<const ELITIST: bool> {
    pub(super) oldest: usize,
    population: usize,
    elite: Elite<ELITIST>,
}

/// Keeps a branch that is always predicted from becoming a conditional move, which costs more.
#[cold]
#[inline(always)]
fn rarely() {}

impl<const ELITIST: bool> Oldest<ELITIST> {
    pub fn new(setting: Setting) -> Self {
        Self { oldest: 0, population: setting.population, elite: Elite::default() }
    }

    #[inline(always)]
    fn advance(&mut self) {
        self.oldest += 1;
        if self.oldest == self.population {
            rarely();
            self.oldest = 0;
        }
    }
}

impl<const ELITIST: bool> Replacement for Oldest<ELITIST> {
    fn survey(&mut self, keys: &[Key]) {
        self.elite.survey(keys);
    }

    #[inline(always)]
    fn victim(&mut self, _step: usize, keys: &[Key], child: Key) -> Option<usize> {
        // As a loop, this stays a branch, and the slot need not wait for the last child's fitness.
        while self.elite.protects(keys[self.oldest]) {
            self.advance();
        }
        let slot = self.oldest;
        self.elite.note(keys[slot], child);
        self.advance();
        Some(slot)
    }

    fn ages(&self) -> Vec<u64> {
        let (newer, all) = (self.oldest as u64, self.population as u64);
        (0..newer).rev().chain((newer..all).rev()).collect()
    }
}
