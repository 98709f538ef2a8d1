use super::{Oldest, Replacement, Setting};
use crate::support::key::Key;

/// Replaces the oldest member, who is also the first entrant of both parent tournaments.
pub struct Conservative(Oldest<false>);

impl Conservative {
    pub fn new(setting: Setting) -> Self {
        Self(Oldest::new(setting))
    }
}

impl Replacement for Conservative {
    #[inline(always)]
    fn seeded_entrant(&self) -> Option<usize> {
        Some(self.0.oldest)
    }

    #[inline(always)]
    fn victim(&mut self, step: usize, keys: &[Key], child: Key) -> Option<usize> {
        self.0.victim(step, keys, child)
    }

    fn ages(&self) -> Vec<u64> {
        self.0.ages()
    }
}
