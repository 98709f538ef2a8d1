//! Counts the holders of the best fitness, so that elitism needs no scan.

use crate::support::key::{Key, fittest};
use std::hint::select_unpredictable as select;

/// It relies on the sole holder never being replaced.
#[derive(Default)]
pub struct Best {
    key: Key,
    holders: usize,
}

impl Best {
    pub(super) fn rebuild(&mut self, keys: &[Key]) {
        assert!(keys.len() >= 2, "elitism needs another member to replace");
        self.key = fittest(keys);
        self.holders = keys.iter().filter(|&&key| key == self.key).count();
    }

    /// Whether a member with this key is the only one with the best fitness.
    #[inline(always)]
    pub fn is_sole(&self, key: Key) -> bool {
        // One rarely taken branch; testing the two conditions apart would often mispredict.
        key == select(self.holders == 1, self.key, Key::MAX)
    }

    #[inline(always)]
    pub(super) fn replace(&mut self, victim: Key, child: Key) {
        if child > self.key {
            (self.key, self.holders) = (child, 1);
        } else {
            self.holders += usize::from(child == self.key);
            self.holders -= usize::from(victim == self.key);
        }
    }
}
