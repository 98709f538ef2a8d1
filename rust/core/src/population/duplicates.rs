//! Finds the members that may equal a genome, by its hash.

use super::Members;
use crate::support::genome::hash;

/// Each bucket is a circular list. Slots are the first nodes, and the buckets' heads follow. With
/// links both ways, a member leaves at once even from among many copies.
#[derive(Default)]
pub struct Duplicates {
    next: Vec<u32>,
    previous: Vec<u32>,
    size: usize,
}

impl Duplicates {
    pub(super) fn rebuild(&mut self, members: &Members) {
        self.size = members.len();
        self.next.clear();
        // Mostly empty buckets make the search predictable.
        self.next.extend(0..5 * self.size as u32);
        self.previous.clone_from(&self.next);
        (0..self.size).for_each(|slot| self.link(slot, members.genome(slot)));
    }

    #[inline]
    pub(super) fn replace(&mut self, slot: usize, genome: &[u64]) {
        let (previous, next) = (self.previous[slot], self.next[slot]);
        (self.next[previous as usize], self.previous[next as usize]) = (next, previous);
        self.link(slot, genome);
    }

    #[inline]
    pub(super) fn candidates(&self, genome: &[u64]) -> impl Iterator<Item = usize> {
        let nodes =
            std::iter::successors(Some(self.head(genome)), |&at| Some(self.next[at] as usize));
        nodes.skip(1).take_while(|&node| node < self.size)
    }

    #[inline]
    fn link(&mut self, slot: usize, genome: &[u64]) {
        let head = self.head(genome);
        let first = std::mem::replace(&mut self.next[head], slot as u32);
        (self.next[slot], self.previous[slot]) = (first, head as u32);
        self.previous[first as usize] = slot as u32;
    }

    #[inline]
    fn head(&self, genome: &[u64]) -> usize {
        self.size + ((u128::from(hash(genome)) * (4 * self.size) as u128) >> 64) as usize
    }
}
