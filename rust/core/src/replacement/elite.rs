//! Elitism: the sole holder of the best fitness is never the victim.

use crate::support::key::{Key, fittest};
use std::hint::select_unpredictable as select;

/// Counts the holders of the best key, so that no step scans for it. Does nothing unless `ON`.
#[derive(Default)]
pub struct Elite<const ON: bool> {
    best: Key,
    holders: usize,
}

impl<const ON: bool> Elite<ON> {
    pub fn survey(&mut self, keys: &[Key]) {
        if ON {
            assert!(keys.len() >= 2, "elitism needs another member to replace");
            self.best = fittest(keys);
            self.holders = keys.iter().filter(|&&key| key == self.best).count();
        }
    }

    #[inline(always)]
    pub fn protects(&self, key: Key) -> bool {
        // One rarely taken branch; testing the two conditions apart would often mispredict.
        ON && key == select(self.holders == 1, self.best, Key::MAX)
    }

    #[inline(always)]
    pub fn note(&mut self, victim: Key, child: Key) {
        if ON && child > self.best {
            (self.best, self.holders) = (child, 1);
        } else if ON {
            self.holders += usize::from(child == self.best);
            self.holders -= usize::from(victim == self.best);
        }
    }
}
