//! Finds the members at a rank, and follows replacements in log N steps.
//!
//! Members of equal fitness form a group. The groups are the leaves' entries in a B-tree, each of
//! whose entries also counts the members up to it. An entry goes when it is empty, and nodes are
//! never merged. A tree of one node keeps its empty groups while it has room, since with so few
//! values they soon fill again.

use crate::support::isa::Isa;
use crate::support::key::Key;
use std::hint::select_unpredictable as select;

const FAN: usize = 64;

pub struct Ranks {
    isa: Isa,
    nodes: Vec<Node>,
    root: usize,
    /// The levels above the leaves.
    height: usize,
    groups: Vec<Vec<u32>>,
    /// Each slot's place in its group.
    places: Vec<u32>,
    free_nodes: Vec<u32>,
    free_groups: Vec<u32>,
}

#[derive(Clone)]
#[repr(C, align(64))]
struct Node {
    /// The members under this entry and those before it. Unused entries repeat the total.
    ends: [u32; FAN],
    /// A group's key, or the least key that belongs under a child. Unused entries hold `Key::MAX`.
    keys: [Key; FAN],
    /// A group in a leaf, else a node.
    children: [u32; FAN],
    len: usize,
}

impl Node {
    const EMPTY: Self = Self { ends: [0; FAN], keys: [Key::MAX; FAN], children: [0; FAN], len: 0 };

    /// The last entry whose key is at most `key`, or else the first.
    #[inline(always)]
    fn entry_for(&self, key: Key) -> usize {
        let mut entry = 0;
        for halvings in 1..=FAN.ilog2() {
            let later = entry + (FAN >> halvings);
            entry = select(self.keys[later] <= key, later, entry);
        }
        entry
    }

    /// The entry that holds this rank among the node's members.
    #[inline(always)]
    fn entry_at(&self, rank: u32) -> usize {
        self.ends.iter().map(|&end| u32::from(end as i32 <= rank as i32)).sum::<u32>() as usize
    }

    #[inline(always)]
    fn start(&self, entry: usize) -> u32 {
        select(entry == 0, 0, self.ends[entry.wrapping_sub(1) % FAN])
    }

    #[inline(always)]
    fn members(&self, entry: usize) -> u32 {
        self.ends[entry] - self.start(entry)
    }

    #[inline(always)]
    fn count(&mut self, entry: usize, members: i32) {
        // Read from the right place, this is all ones from `entry` on.
        static FROM: [[i32; FAN]; 2] = [[0; FAN], [-1; FAN]];
        let from = &FROM.as_flattened()[FAN - entry..][..FAN];
        for (end, mask) in self.ends.iter_mut().zip(from) {
            *end = end.wrapping_add_signed(members & mask);
        }
    }

    /// Makes room for an entry without members.
    fn open(&mut self, entry: usize, key: Key, child: usize) {
        let (later, start) = (entry..self.len, self.start(entry));
        self.ends.copy_within(later.clone(), entry + 1);
        self.keys.copy_within(later.clone(), entry + 1);
        self.children.copy_within(later, entry + 1);
        (self.ends[entry], self.keys[entry], self.children[entry]) = (start, key, child as u32);
        self.len += 1;
    }

    /// Removes an entry without members.
    fn close(&mut self, entry: usize) {
        let later = entry + 1..self.len;
        self.ends.copy_within(later.clone(), entry);
        self.keys.copy_within(later.clone(), entry);
        self.children.copy_within(later, entry);
        self.len -= 1;
        self.keys[self.len] = Key::MAX;
    }
}

impl Ranks {
    pub(super) fn new(isa: Isa) -> Self {
        let (nodes, groups, places, free_nodes, free_groups) = Default::default();
        Self { isa, nodes, root: 0, height: 0, groups, places, free_nodes, free_groups }
    }

    /// The members that tie with the one at this rank, where rank 0 is the worst.
    #[inline]
    pub fn tied_at(&self, rank: usize) -> &[u32] {
        let group = self.isa.run_scalar_on(
            &mut (),
            #[inline(always)]
            |()| self.group_at(rank),
        );
        &self.groups[group]
    }

    #[inline(always)]
    fn group_at(&self, rank: usize) -> usize {
        let (mut node, mut rank) = (&self.nodes[self.root], rank as u32);
        for _ in 0..self.height {
            let entry = node.entry_at(rank);
            rank -= node.start(entry);
            node = &self.nodes[node.children[entry] as usize];
        }
        node.children[node.entry_at(rank)] as usize
    }

    pub(super) fn rebuild(&mut self, keys: &[Key]) {
        self.nodes.clear();
        self.nodes.push(Node::EMPTY);
        (self.root, self.height) = (0, 0);
        self.groups.iter_mut().for_each(Vec::clear);
        self.free_nodes.clear();
        self.free_groups.clear();
        self.free_groups.extend(0..self.groups.len() as u32);
        self.places.resize(keys.len(), 0);
        self.isa.run_scalar_on(
            self,
            #[inline(always)]
            |ranks| {
                for (slot, &key) in keys.iter().enumerate() {
                    ranks.insert(slot, key);
                }
            },
        );
    }

    #[inline]
    pub(super) fn replace(&mut self, slot: usize, victim: Key, child: Key) {
        if victim != child {
            // In this order, the root is never empty.
            let place = self.places[slot];
            self.isa.run_scalar_on(
                self,
                #[inline(always)]
                |ranks| {
                    ranks.insert(slot, child);
                    ranks.remove(place as usize, victim);
                },
            );
        }
    }

    #[inline(always)]
    fn insert(&mut self, slot: usize, key: Key) {
        if self.nodes[self.root].len == FAN {
            self.grow();
        }
        let mut node = self.root;
        for _ in 0..self.height {
            let mut entry = self.nodes[node].entry_for(key);
            if self.nodes[self.nodes[node].children[entry] as usize].len == FAN {
                self.split(node, entry);
                entry = self.nodes[node].entry_for(key);
            }
            self.nodes[node].count(entry, 1);
            node = self.nodes[node].children[entry] as usize;
        }
        let leaf = &mut self.nodes[node];
        let mut entry = leaf.entry_for(key);
        if leaf.keys[entry] != key {
            entry += usize::from(leaf.keys[entry] < key);
            leaf.open(entry, key, allot(&mut self.groups, &mut self.free_groups, Vec::new));
        }
        leaf.count(entry, 1);
        let group = &mut self.groups[leaf.children[entry] as usize];
        self.places[slot] = group.len() as u32;
        group.push(slot as u32);
    }

    #[inline(always)]
    fn remove(&mut self, place: usize, key: Key) {
        let mut child = self.root;
        for level in (0..=self.height).rev() {
            let node = &mut self.nodes[child];
            let entry = node.entry_for(key);
            child = node.children[entry] as usize;
            let was_last = self.height > 0 && node.members(entry) == 1;
            node.count(entry, -1);
            if was_last {
                node.close(entry);
                let free = if level == 0 { &mut self.free_groups } else { &mut self.free_nodes };
                free.push(child as u32);
            }
        }
        let group = &mut self.groups[child];
        group.swap_remove(place);
        if let Some(&moved) = group.get(place) {
            self.places[moved as usize] = place as u32;
        }
    }

    /// Makes room in a full root: by dropping its empty groups, or by putting a new root above it.
    #[cold]
    fn grow(&mut self) {
        let full = &mut self.nodes[self.root];
        for entry in (0..FAN).rev() {
            if full.members(entry) == 0 {
                self.free_groups.push(full.children[entry]);
                full.close(entry);
            }
        }
        if full.len < FAN {
            return;
        }
        let mut root =
            Node { ends: [self.nodes[self.root].ends[FAN - 1]; FAN], len: 1, ..Node::EMPTY };
        (root.keys[0], root.children[0]) = (Key::MIN, self.root as u32);
        self.root = allot(&mut self.nodes, &mut self.free_nodes, || Node::EMPTY);
        self.nodes[self.root] = root;
        self.height += 1;
    }

    /// Moves the upper half of a full child to a new one beside it.
    #[cold]
    fn split(&mut self, parent: usize, entry: usize) {
        const HALF: usize = FAN / 2;
        let child = self.nodes[parent].children[entry] as usize;
        let (lower, mut upper) = (&mut self.nodes[child], Node { len: HALF, ..Node::EMPTY });
        let kept = lower.ends[HALF - 1];
        upper.ends = std::array::from_fn(|at| lower.ends[(HALF + at).min(FAN - 1)] - kept);
        upper.keys[..HALF].swap_with_slice(&mut lower.keys[HALF..]);
        upper.children[..HALF].copy_from_slice(&lower.children[HALF..]);
        lower.ends[HALF..].fill(kept);
        lower.len = HALF;

        let sibling = allot(&mut self.nodes, &mut self.free_nodes, || Node::EMPTY);
        let parent = &mut self.nodes[parent];
        parent.open(entry + 1, upper.keys[0], sibling);
        parent.ends[entry] -= upper.ends[FAN - 1];
        self.nodes[sibling] = upper;
    }
}

/// The place of a free item, or of a new one.
fn allot<T>(items: &mut Vec<T>, free: &mut Vec<u32>, new: impl FnOnce() -> T) -> usize {
    free.pop().map_or_else(
        || {
            items.push(new());
            items.len() - 1
        },
        |place| place as usize,
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::random::Purpose;
    use crate::testing::SEED;

    #[test]
    fn agrees_with_sorting() {
        let mut stream = SEED.streams::<1>(Purpose::Start, 0);
        // A drift empties the low nodes, and splits the high ones.
        for (size, values, drift) in [(1, 5, 0), (40, 6, 0), (300, 90, 1), (6000, 1 << 30, 1 << 18)]
        {
            let mut keys: Vec<Key> = (0..size).map(|_| stream.below(values) as Key).collect();
            let mut ranks = Ranks::new(crate::testing::fastest());
            ranks.rebuild(&keys);
            for step in 0..20_000 {
                let (slot, child) =
                    (stream.below(size), stream.below(values) as Key + step * drift);
                ranks.replace(slot, keys[slot], child);
                keys[slot] = child;
                if step % 2500 != 2499 {
                    continue;
                }
                let mut order: Vec<u32> = (0..size as u32).collect();
                order.sort_by_key(|&slot| keys[slot as usize]);
                let groups = order.chunk_by(|&a, &b| keys[a as usize] == keys[b as usize]);
                for (rank, group) in groups.flat_map(|group| vec![group; group.len()]).enumerate() {
                    let mut tied = ranks.tied_at(rank).to_vec();
                    tied.sort_unstable();
                    assert_eq!(tied, group);
                }
            }
        }
    }
}
