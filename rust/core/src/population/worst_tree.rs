//! Finds the least fit member, the oldest among equals, and follows replacements in log N steps.
//!
//! A tree of losers beats a heap here: the path from a slot is known beforehand, so its loads
//! overlap and no branch depends on the data.

#![allow(unsafe_code)]

use crate::support::key::Key;
use crate::support::tuning::is_enabled;
use std::hint::select_unpredictable as select;

/// An entry packs a key, a birth date and a slot, so that one comparison orders all three. The
/// last two are its stamp. Keys with few significant bits, such as counts, leave room for the
/// stamp in a narrow entry of one word:
///
/// ```text
/// narrow, 64 bits:  | key, without unused high and low bits | birth date | slot |
/// wide, 128 bits:   | key, 64 bits                          | birth date | slot |
///                                                           '------ stamp ------'
/// ```
#[derive(Default)]
pub struct WorstTree {
    /// Once settled, node 0 is the least entry. Node `i` is the greater of the two least from below
    /// it, where nodes `2i` and `2i + 1` are, and then the slots. One of the two trees is empty.
    narrow: Vec<i64>,
    wide: Vec<i128>,
    members: usize,
    /// Every bit that a key's magnitude has used so far.
    used_bits: u64,
    /// A narrow entry's key is shifted left by this. It fits if it has none of `barred_bits`.
    shift: u32,
    barred_bits: u64,
    slot_mask: u64,
    stamp_mask: u64,
    /// The stamp of the last newborn, without its slot.
    clock: u64,
    /// The slot that node 0 stands for. A removed member's entry does not hold it.
    top: usize,
    /// Node 0 holds a new entry that has yet to play its matches. Putting them off until the next
    /// child is evaluated lets the processor overlap the two.
    unsettled: bool,
}

impl WorstTree {
    /// Starts again from these members. The youngest has age 0.
    pub fn rebuild(&mut self, keys: &[Key], age: impl Fn(usize) -> u64) {
        let slots = keys.len().next_power_of_two();
        let slot_bits = slots.ilog2();
        let oldest = (0..keys.len()).map(&age).fold(0, u64::max).min(u64::MAX >> (slot_bits + 2));
        self.used_bits = keys.iter().fold(self.used_bits, |used, key| used | key.unsigned_abs());
        let used = if self.used_bits == 0 { 1 } else { self.used_bits };
        let (shift, zeros) = (used.leading_zeros() - 1, used.trailing_zeros());
        // The clock must run for many generations between rebuilds.
        let narrow = shift + zeros >= slot_bits + 4 + oldest.max(slots as u64).ilog2()
            && is_enabled("narrow-tree");
        (self.members, self.shift) = (keys.len(), shift);
        self.barred_bits = if narrow { !(u64::MAX >> (shift + 1) & u64::MAX << zeros) } else { 0 };
        self.slot_mask = slots as u64 - 1;
        self.stamp_mask = if narrow { (1 << (shift + zeros)) - 1 } else { u64::MAX };
        self.clock = oldest << slot_bits;
        let stamp = |slot| oldest.saturating_sub(age(slot)) << slot_bits | slot as u64;
        let members = keys.iter().enumerate().map(|(slot, &key)| (key, stamp(slot)));
        self.narrow.clear();
        self.wide.clear();
        if narrow {
            let entries = members.map(|(key, stamp)| key << shift | stamp as i64);
            plant(&mut self.narrow, slots, entries);
        } else {
            plant(&mut self.wide, slots, members.map(|(key, stamp)| wide(key, stamp)));
        }
        (self.top, self.unsettled) = ((self.stamp(0) & self.slot_mask) as usize, false);
    }

    /// Takes new keys, and keeps the order of births. The gaps between birth dates close, which
    /// sets the clock back.
    #[cold]
    fn rekey(&mut self, keys: &[Key]) {
        let ages = self.ages();
        self.rebuild(keys, |slot| ages[slot]);
    }

    /// By slot, how many members are younger.
    fn ages(&self) -> Vec<u64> {
        let nodes = 0..=self.slot_mask as usize;
        let mut stamps: Vec<u64> = nodes.map(|node| self.stamp(node)).collect();
        // Empty places sort last.
        stamps.sort_unstable();
        let mut ages = vec![0; self.members];
        for (age, stamp) in (0..).zip(stamps[..self.members].iter().rev()) {
            ages[(stamp & self.slot_mask) as usize] = age;
        }
        ages
    }

    #[inline(always)]
    fn stamp(&self, node: usize) -> u64 {
        let narrow = self.narrow.get(node).map(|&entry| entry as u64);
        narrow.unwrap_or_else(|| self.wide[node] as u64) & self.stamp_mask
    }

    /// The slot of the worst member.
    #[inline(always)]
    pub fn worst(&mut self) -> usize {
        if std::mem::take(&mut self.unsettled) {
            let stamp = match (&mut self.narrow[..], &mut self.wide[..]) {
                (nodes, []) => climb(nodes, self.top) as u64,
                (_, nodes) => climb(nodes, self.top) as u64,
            };
            self.top = (stamp & self.slot_mask) as usize;
        }
        self.top
    }

    /// Gives the worst member's slot to a newborn, and returns it. `keys` are those before.
    #[inline(always)]
    pub fn replace_worst(&mut self, key: Key, keys: &[Key]) -> usize {
        self.make_room(key, keys);
        let slot = self.worst();
        self.clock += self.slot_mask + 1;
        self.set(key, self.clock | slot as u64);
        slot
    }

    /// The same, but the newcomer also takes the worst member's age.
    #[inline(always)]
    pub fn inherit_worst(&mut self, key: Key, keys: &[Key]) -> usize {
        self.make_room(key, keys);
        let slot = self.worst();
        self.set(key, self.stamp(0));
        slot
    }

    /// Takes the worst member out until the next `rebuild`, and returns its slot.
    #[inline(always)]
    pub fn remove_worst(&mut self) -> usize {
        let slot = self.worst();
        match self.wide.is_empty() {
            true => self.narrow[0] = Entry::NONE,
            false => self.wide[0] = Entry::NONE,
        }
        self.unsettled = true;
        slot
    }

    #[inline(always)]
    fn make_room(&mut self, key: Key, keys: &[Key]) {
        // The last birth date stays unused, so that no member looks like a removed one.
        let late = self.stamp_mask - self.clock < 3 * (self.slot_mask + 1);
        if late || key.unsigned_abs() & self.barred_bits != 0 {
            self.used_bits |= key.unsigned_abs();
            self.rekey(keys);
        }
    }

    #[inline(always)]
    fn set(&mut self, key: Key, stamp: u64) {
        match self.wide.is_empty() {
            true => self.narrow[0] = key << self.shift | stamp as i64,
            false => self.wide[0] = wide(key, stamp),
        }
        self.unsettled = true;
    }
}

trait Entry: Copy {
    /// Greater than any member's.
    const NONE: Self;

    /// The lesser and the greater, found without a branch.
    fn sorted(self, other: Self) -> (Self, Self);
}

impl Entry for i64 {
    const NONE: Self = Self::MAX;

    #[inline(always)]
    fn sorted(self, other: Self) -> (Self, Self) {
        (select(other < self, other, self), select(other < self, self, other))
    }
}

impl Entry for i128 {
    const NONE: Self = Self::MAX;

    #[inline(always)]
    fn sorted(self, other: Self) -> (Self, Self) {
        // A select of two words would compile to a branch. No key is `Key::MIN`, so this is exact.
        let (key, other_key) = ((self >> 64) as Key, (other >> 64) as Key);
        let borrow = Key::from((other as u64) < self as u64);
        let stamp = select(other_key - borrow < key, other as u64, self as u64);
        let least = wide(key.min(other_key), stamp);
        (least, least ^ self ^ other)
    }
}

#[inline(always)]
fn wide(key: Key, stamp: u64) -> i128 {
    i128::from(key) << 64 | i128::from(stamp)
}

fn plant<E: Entry>(nodes: &mut Vec<E>, slots: usize, entries: impl Iterator<Item = E>) {
    nodes.resize(slots, E::NONE);
    for (mut node, mut least) in (slots..2 * slots).zip(entries.chain(std::iter::repeat(E::NONE))) {
        // The least from the left waits in its parent for the least from the right.
        while node % 2 == 1 && node > 1 {
            node /= 2;
            (least, nodes[node]) = least.sorted(nodes[node]);
        }
        nodes[node / 2] = least;
    }
}

/// Lets the entry in node 0 play the matches above its slot, and returns the winner.
#[inline(always)]
fn climb<E: Entry>(nodes: &mut [E], slot: usize) -> E {
    assert!(slot < nodes.len());
    let (mut node, mut least) = ((nodes.len() + slot) / 2, nodes[0]);
    while node > 0 {
        // SAFETY: `node` starts below the length, since `slot` does, and only shrinks.
        let loser = unsafe { nodes.get_unchecked_mut(node) };
        (least, *loser) = least.sorted(*loser);
        node /= 2;
    }
    nodes[0] = least;
    least
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::seeded;
    use proptest::{collection::vec, prelude::*, sample::select};

    proptest! {
        #![proptest_config(seeded())]
        #[test]
        fn agrees_with_a_scan(
            mut keys in vec(0..3 as Key, 1..20),
            children in vec((-2..9 as Key, any::<bool>(), any::<bool>()), 1500),
            // Narrow entries, ones whose clock runs out, wide ones, and changes between them.
            scale in select(&[1, -1, 1 << 58, (1 << 46) + 1, -1 - (1 << 49), (1 << 58) + 1][..]),
            scaled_from_the_start: bool,
        ) {
            let size = keys.len();
            keys.iter_mut().for_each(|key| *key *= if scaled_from_the_start { scale } else { 1 });
            let mut births: Vec<usize> = (0..size).collect();
            let mut tree = WorstTree::default();
            tree.rebuild(&keys, |slot| (size - 1 - slot) as u64);
            for (birth, (child, inherits, looks_first)) in (size..).zip(children) {
                let worst = (0..size).min_by_key(|&slot| (keys[slot], births[slot])).unwrap();
                if looks_first {
                    prop_assert_eq!(tree.worst(), worst);
                }
                if inherits {
                    prop_assert_eq!(tree.inherit_worst(child * scale, &keys), worst);
                } else {
                    prop_assert_eq!(tree.replace_worst(child * scale, &keys), worst);
                    births[worst] = birth;
                }
                keys[worst] = child * scale;
            }
            let mut order: Vec<usize> = (0..size).collect();
            order.sort_by_key(|&slot| (keys[slot], births[slot]));
            for slot in order {
                prop_assert_eq!(tree.remove_worst(), slot);
            }
        }
    }
}
