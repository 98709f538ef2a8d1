//! Finds the least fit member, the oldest among equals, and follows replacements in log N steps.
//!
//! A tournament tree beats a heap here: the path from a leaf is known beforehand, so its loads
//! overlap and no branch depends on the data.

use crate::fitness::Key;
use std::hint::select_unpredictable as select;

const SLOT_BITS: u32 = 24;
const LAST_BIRTH: u64 = (1 << (64 - SLOT_BITS)) - 1;
/// The clock starts here and is set back when it runs out. Members older than this, 5 * 10^11
/// steps, count as equally old.
const FIRST_BIRTH: u64 = LAST_BIRTH / 2;

/// Orders by key (the high half), then birth, then slot (the lowest bits).
type Entry = i128;

#[derive(Default)]
pub struct WorstTree {
    /// Node `i` is the lesser of nodes `2i` and `2i + 1`. The second half are the leaves.
    nodes: Vec<Entry>,
    clock: u64,
}

#[inline(always)]
fn entry(key: Key, birth: u64, slot: usize) -> Entry {
    Entry::from(key) << 64 | Entry::from(birth << SLOT_BITS | slot as u64)
}

impl WorstTree {
    /// Starts again from these members. The youngest has age 0.
    pub fn rebuild(&mut self, keys: &[Key], age: impl Fn(usize) -> u64) {
        assert!(keys.len() <= 1 << SLOT_BITS);
        let leaves = keys.len().next_power_of_two();
        self.nodes.resize(2 * leaves, Entry::MAX);
        self.clock = FIRST_BIRTH;
        for (slot, (leaf, &key)) in self.nodes[leaves..].iter_mut().zip(keys).enumerate() {
            *leaf = entry(key, FIRST_BIRTH.saturating_sub(age(slot)), slot);
        }
        self.play_all();
    }

    /// Takes new keys and keeps the ages.
    pub fn rekey(&mut self, keys: &[Key]) {
        let leaves = self.nodes.len() / 2;
        let rewind = self.clock - FIRST_BIRTH;
        for (slot, (leaf, &key)) in self.nodes[leaves..].iter_mut().zip(keys).enumerate() {
            *leaf = entry(key, (*leaf as u64 >> SLOT_BITS).saturating_sub(rewind), slot);
        }
        self.clock = FIRST_BIRTH;
        self.play_all();
    }

    fn play_all(&mut self) {
        for node in (1..self.nodes.len() / 2).rev() {
            let (left, right) = (self.nodes[2 * node], self.nodes[2 * node + 1]);
            self.nodes[node] = select(right < left, right, left);
        }
    }

    pub fn age(&self, slot: usize) -> u64 {
        self.clock - (self.nodes[self.nodes.len() / 2 + slot] as u64 >> SLOT_BITS)
    }

    /// The slot and key of the worst member.
    #[inline(always)]
    pub fn worst(&self) -> (usize, Key) {
        (self.nodes[1] as usize % (1 << SLOT_BITS), (self.nodes[1] >> 64) as Key)
    }

    /// Gives the worst member's slot and age to one with this key.
    #[inline(always)]
    pub fn inherit_worst(&mut self, key: Key) {
        self.set(entry(key, self.nodes[1] as u64 >> SLOT_BITS, self.worst().0));
    }

    /// Gives the worst member's slot to a newborn. `keys` are those before the change.
    #[inline(always)]
    pub fn replace_worst(&mut self, key: Key, keys: &[Key]) {
        if self.clock == LAST_BIRTH {
            self.rekey(keys);
        }
        self.clock += 1;
        self.set(entry(key, self.clock, self.worst().0));
    }

    #[inline(always)]
    fn set(&mut self, mut least: Entry) {
        let nodes = &mut self.nodes[..];
        let mut node = nodes.len() / 2 + least as usize % (1 << SLOT_BITS);
        nodes[node] = least;
        while node > 1 {
            // SAFETY: `node` was in bounds just above and only shrinks, and the length is even.
            unsafe {
                let sibling = *nodes.get_unchecked(node ^ 1);
                least = select(sibling < least, sibling, least);
                node /= 2;
                *nodes.get_unchecked_mut(node) = least;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::seeded;
    use proptest::{collection::vec, prelude::*};

    proptest! {
        #![proptest_config(seeded())]
        #[test]
        fn agrees_with_a_scan(
            mut keys in vec(-3..3 as Key, 1..40),
            children in vec((-3..6 as Key, any::<bool>()), 200),
            clock_runs_out: bool,
        ) {
            let size = keys.len();
            let mut births: Vec<usize> = (0..size).collect();
            let mut tree = WorstTree::default();
            tree.rebuild(&keys, |slot| (size - 1 - slot) as u64);
            if clock_runs_out {
                let jump = LAST_BIRTH - 30 - tree.clock;
                tree.clock += jump;
                for node in tree.nodes.iter_mut().filter(|node| **node != Entry::MAX) {
                    *node += Entry::from(jump << SLOT_BITS);
                }
            }
            for (birth, (child, inherits)) in (size..).zip(children) {
                let worst = (0..size).min_by_key(|&slot| (keys[slot], births[slot])).unwrap();
                prop_assert_eq!(tree.worst(), (worst, keys[worst]));
                if inherits {
                    tree.inherit_worst(child);
                } else {
                    tree.replace_worst(child, &keys);
                    births[worst] = birth;
                }
                keys[worst] = child;
            }
        }
    }
}
