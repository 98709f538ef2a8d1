//! Finds the members at a rank, by keeping all members in a sorted array.
//!
//! Members of equal fitness lie side by side, and form a *group*. A replacement takes two
//! searches, and one move of the members between the two places.
//!
//! In a large population that move would be long, so the array is cut into *blocks*, each for a
//! range of keys. A large group gets a block to itself, where joining and leaving move nothing.

use crate::support::isa::Isa;
use crate::support::key::Key;
use std::hint::select_unpredictable as select;
use std::ops::{Index, Range};

/// A longer block is cut, unless it is one group.
const LONGEST_BLOCK: usize = 512;

#[derive(Clone, Copy)]
struct Member {
    key: Key,
    slot: u32,
    /// The member's place in its group. The first member holds minus the group's size instead.
    place_or_size: i32,
}

struct Block {
    /// The block holds the keys from this one up to the next block's.
    least_key: Key,
    members: Vec<Member>,
}

pub struct Ranks {
    isa: Isa,
    blocks: Vec<Block>,
    /// For each block, the rank of its first member.
    first_ranks: Vec<u32>,
    /// For each slot, its member's place in its group.
    places: Vec<u32>,
}

/// The slots of a group. Their order is part of what a seed gives: a newcomer goes last, and the
/// last takes the place of one that leaves.
pub struct Tied<'a>(&'a [Member]);

impl Tied<'_> {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    pub fn get(&self, place: usize) -> Option<&u32> {
        self.0.get(place).map(|member| &member.slot)
    }
}

impl Index<usize> for Tied<'_> {
    type Output = u32;

    #[inline(always)]
    fn index(&self, place: usize) -> &u32 {
        &self.0[place].slot
    }
}

impl Ranks {
    pub(super) fn new(isa: Isa) -> Self {
        Self { isa, blocks: Vec::new(), first_ranks: Vec::new(), places: Vec::new() }
    }

    /// The members that tie with the one at this rank, where rank 0 is the worst.
    #[inline(always)]
    pub fn tied_at(&self, rank: usize) -> Tied<'_> {
        let [block] = last_at_most(&self.first_ranks, [rank as u32], |&first| first);
        let members = &self.blocks[block].members;
        Tied(&members[group_around(members, rank - self.first_ranks[block] as usize)])
    }

    pub(super) fn rebuild(&mut self, keys: &[Key]) {
        // Using a block's memory again makes a tiny population cheap to rebuild.
        let mut members = self.blocks.pop().map_or_else(Vec::new, |block| block.members);
        members.clear();
        members.extend(keys.iter().zip(0..).map(|(&key, slot)| Member {
            key,
            slot,
            place_or_size: 0,
        }));
        members.sort_by_key(|member| member.key);
        self.places.resize(keys.len(), 0);
        for group in members.chunk_by_mut(|a, b| a.key == b.key) {
            for (place, member) in (0..).zip(group.iter_mut()) {
                (member.place_or_size, self.places[member.slot as usize]) = (place, place as u32);
            }
            group[0].place_or_size = -(group.len() as i32);
        }
        self.lay_out(members);
    }

    /// The member in `slot` had the key `victim`, and now has the key `child`.
    #[inline]
    pub(super) fn replace(&mut self, slot: usize, victim: Key, child: Key) {
        if victim != child {
            self.isa.run_on(
                self,
                #[inline(always)]
                move |ranks| ranks.change_group(slot, victim, child),
            );
        }
    }

    #[inline(always)]
    fn change_group(&mut self, slot: usize, victim: Key, child: Key) {
        let Self { blocks, first_ranks, places, .. } = self;
        let [source, target] = last_at_most(blocks, [victim, child], |block| block.least_key);
        if source == target {
            let members = &mut blocks[source].members;
            let [from, near] = last_at_most(members, [victim, child], |member| member.key);
            leave_group(members, from, slot, places);
            let (to, newcomer) = join_group(members, near, slot, child, places);
            let to = to - usize::from(to > from);
            move_gap(members, from, to);
            members[to] = newcomer;
        } else {
            let [old, new] = blocks.get_disjoint_mut([source, target]).expect("they differ");
            let (old, new) = (&mut old.members, &mut new.members);
            let (from, near) = (search_block(old, victim), search_block(new, child));
            leave_group(old, from, slot, places);
            old.remove(from);
            let (to, newcomer) = join_group(new, near, slot, child, places);
            new.insert(to, newcomer);
            let change = select(source < target, -1, 1);
            for first in &mut first_ranks[source.min(target) + 1..=source.max(target)] {
                *first = first.wrapping_add_signed(change);
            }
        }
        if is_too_long(&blocks[target].members) {
            self.split(target);
        }
    }

    #[cold]
    fn split(&mut self, block: usize) {
        // Blocks are never merged, so when short ones abound, all are laid out anew.
        if self.blocks.len() > 16 + 8 * self.places.len() / LONGEST_BLOCK {
            let members = self.blocks.iter().flat_map(|block| &block.members).copied().collect();
            return self.lay_out(members);
        }
        let mut later = self.blocks.split_off(block + 1);
        let Block { least_key, members } = self.blocks.pop().expect("the block exists");
        cut(least_key, &members, &mut self.blocks);
        self.blocks.append(&mut later);
        self.count_ranks();
    }

    /// Makes the blocks from all the members, in order.
    fn lay_out(&mut self, members: Vec<Member>) {
        self.blocks.clear();
        if is_too_long(&members) {
            cut(Key::MIN, &members, &mut self.blocks);
        } else {
            self.blocks.push(Block { least_key: Key::MIN, members });
        }
        self.count_ranks();
    }

    fn count_ranks(&mut self) {
        self.first_ranks.clear();
        let mut rank = 0;
        for block in &self.blocks {
            self.first_ranks.push(rank);
            rank += block.members.len() as u32;
        }
    }
}

#[inline(always)]
fn is_too_long(members: &[Member]) -> bool {
    members.len() > LONGEST_BLOCK && members[0].key != members[members.len() - 1].key
}

/// Appends blocks that hold these members, and the keys from `least_key` up.
fn cut(least_key: Key, members: &[Member], blocks: &mut Vec<Block>) {
    if !is_too_long(members) {
        return blocks.push(Block { least_key, members: members.to_vec() });
    }
    let middle = group_around(members, members.len() / 2);
    let key = members[middle.start].key;
    if least_key < key {
        cut(least_key, &members[..middle.start], blocks);
    }
    if middle.len() < LONGEST_BLOCK / 2 {
        cut(key, &members[middle.start..], blocks);
    } else {
        cut(key, &members[middle.clone()], blocks);
        cut(key + 1, &members[middle.end..], blocks);
    }
}

/// For each bound, the index of the last of the sorted items whose value is at most that bound, or
/// 0 if there is none. The searches have no branches, and run side by side.
#[inline(always)]
fn last_at_most<T, V: Ord, const N: usize>(
    items: &[T],
    bounds: [V; N],
    value: impl Fn(&T) -> V,
) -> [usize; N] {
    let (mut found, mut candidates) = ([0; N], items.len());
    // A step waits for its loads, so cutting into four parts at a time takes fewer waits.
    for parts in [4, 2] {
        while candidates >= parts {
            let part = candidates / parts;
            for (found, bound) in found.iter_mut().zip(&bounds) {
                let start = *found;
                for probe in (1..parts).map(|cut| start + cut * part) {
                    *found = select(value(&items[probe]) <= *bound, probe, *found);
                }
            }
            candidates -= (parts - 1) * part;
        }
    }
    found
}

/// The same for one key in a block. A block that is one group needs no search.
#[inline(always)]
fn search_block(members: &[Member], key: Key) -> usize {
    match members.last() {
        Some(last) if last.key <= key => members.len() - 1,
        _ => last_at_most(members, [key], |member| member.key)[0],
    }
}

/// The indices of the group of the member at `index`.
#[inline(always)]
fn group_around(members: &[Member], index: usize) -> Range<usize> {
    let start = group_start(members, index);
    start..start + -members[start].place_or_size as usize
}

#[inline(always)]
fn group_start(members: &[Member], index: usize) -> usize {
    index - members[index].place_or_size.max(0) as usize
}

/// Takes `slot` out of the group that ends at index `last`. That index becomes a gap.
#[inline(always)]
fn leave_group(members: &mut [Member], last: usize, slot: usize, places: &mut [u32]) {
    let (start, place, moved) = (group_start(members, last), places[slot], members[last].slot);
    members[start].place_or_size += 1;
    members[start + place as usize].slot = moved;
    places[moved as usize] = place;
}

/// Counts a newcomer in its group, and returns the index before which to insert it, and its entry.
/// `near` is what [`last_at_most`] finds for its key.
#[inline(always)]
fn join_group(
    members: &mut [Member],
    near: usize,
    slot: usize,
    key: Key,
    places: &mut [u32],
) -> (usize, Member) {
    let (mut index, mut place) = (0, 0);
    if !members.is_empty() {
        let (start, is_tied) = (group_start(members, near), members[near].key == key);
        index = near + usize::from(members[near].key <= key);
        place = select(is_tied, index - start, 0) as i32;
        members[start].place_or_size -= i32::from(is_tied);
    }
    places[slot] = place as u32;
    (index, Member { key, slot: slot as u32, place_or_size: select(place > 0, place, -1) })
}

/// Shifts the members between two indices by one, so that the gap at `from` comes to lie at `to`.
///
/// This is quicker than `copy_within`, whose branches on the direction and
/// the length are often mispredicted.
#[inline(always)]
fn move_gap(members: &mut [Member], from: usize, to: usize) {
    const CHUNK: usize = 8;
    let (distance, is_up) = (from.abs_diff(to), to > from);
    if distance < CHUNK {
        let (source, target) = select(is_up, (from + 1, from), (to, to + 1));
        return members.copy_within(source..source + distance, target);
    }
    let read = |members: &[Member], at: usize| -> [Member; CHUNK] {
        *members[at..].first_chunk().expect("it lies between the indices")
    };
    let step = select(is_up, 1, -1);
    // The last chunk may overlap the one before it, so it is read first.
    let last_at = select(is_up, to.wrapping_sub(CHUNK), to + 1);
    let last = read(members, last_at.wrapping_add_signed(step));
    let mut at = select(is_up, from, (from + 1).wrapping_sub(CHUNK));
    for _ in 0..distance / CHUNK {
        let chunk = read(members, at.wrapping_add_signed(step));
        members[at..][..CHUNK].copy_from_slice(&chunk);
        at = at.wrapping_add_signed(step * CHUNK as isize);
    }
    members[last_at..][..CHUNK].copy_from_slice(&last);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::random::Purpose;
    use crate::testing::SEED;
    use std::collections::BTreeMap;

    #[test]
    fn agrees_with_a_list_for_each_key() {
        let mut stream = SEED.streams::<1>(Purpose::Start, 0);
        // Size, number of values, and steps between rises of all values. Rising values empty the
        // low blocks and split the high ones. Few values make groups that fill blocks.
        let cases = [
            (1, 5, Key::MAX),
            (40, 6, Key::MAX),
            (300, 90, 1),
            (513, 2, 900),
            (3000, 4, 700),
            (3000, 1000, 1),
            (6000, 1 << 30, Key::MAX),
        ];
        for (isa, (size, values, period)) in
            Isa::available().into_iter().flat_map(|isa| cases.map(|case| (isa, case)))
        {
            let mut draw = |step: Key| {
                // Half of all keys tie at one value, among the others.
                let offset = if stream.below(2) == 0 { values / 2 } else { stream.below(values) };
                (stream.below(size), offset as Key + step / period)
            };
            let mut keys: Vec<Key> = (0..size).map(|_| draw(0).1).collect();
            let mut lists = BTreeMap::<Key, Vec<u32>>::new();
            for (slot, &key) in (0..).zip(&keys) {
                lists.entry(key).or_default().push(slot);
            }
            let mut ranks = Ranks::new(isa);
            ranks.rebuild(&keys);
            for step in 0..40_000 {
                let (slot, child) = draw(step);
                ranks.replace(slot, keys[slot], child);
                if child != keys[slot] {
                    let list = lists.get_mut(&keys[slot]).unwrap();
                    list.swap_remove(list.iter().position(|&it| it as usize == slot).unwrap());
                    lists.entry(child).or_default().push(slot as u32);
                    keys[slot] = child;
                }
                if step % 4000 == 3999 {
                    assert_same(&ranks, lists.values());
                }
            }
            assert!(ranks.blocks.len() <= 24 + 8 * size / LONGEST_BLOCK);
        }
    }

    fn assert_same<'a>(ranks: &Ranks, lists: impl Iterator<Item = &'a Vec<u32>>) {
        let mut rank = 0;
        for list in lists {
            for (place, &slot) in list.iter().enumerate() {
                let tied = ranks.tied_at(rank);
                assert_eq!((tied.len(), tied[place]), (list.len(), slot));
                rank += 1;
            }
        }
    }
}
