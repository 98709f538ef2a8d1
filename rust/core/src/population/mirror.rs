//! A copy of the population in the form that a user's rule reads.

use super::{Ages, Members};
use crate::custom::{Arrays, SharedArray};
use crate::support::genome::unpack;
use crate::support::key::Scale;
use std::sync::Arc;

const NONE: i64 = -1;

pub struct Mirror {
    arrays: Arc<Arrays>,
    /// With `arrays.younger`, the members as a queue from `oldest` to `youngest`.
    older: Vec<i64>,
    oldest: usize,
    youngest: usize,
}

/// The arrays, while the engine writes them.
struct Writing<'a> {
    genomes: &'a mut [u8],
    fitness: &'a mut [f64],
    births: &'a mut [i64],
    younger: &'a mut [i64],
    child: &'a mut [u8],
}

impl<'a> Writing<'a> {
    #[inline(always)]
    fn new(arrays: &'a mut Arc<Arrays>) -> Self {
        let Arrays { genomes, fitness, births, younger, child, .. } = &**arrays;
        // SAFETY: the mirror made the arrays, and is borrowed mutably, so no rule is running.
        unsafe {
            let (genomes, fitness, child) = (genomes.write(), fitness.write(), child.write());
            Self { genomes, fitness, births: births.write(), younger: younger.write(), child }
        }
    }
}

impl Mirror {
    pub(super) fn new(size: usize, bits: usize) -> Self {
        let arrays = Arrays {
            bits,
            genomes: SharedArray::zeroed(size * bits),
            fitness: SharedArray::zeroed(size),
            births: SharedArray::zeroed(size),
            younger: SharedArray::zeroed(size),
            child: SharedArray::zeroed(bits),
        };
        Self { arrays: arrays.into(), older: vec![NONE; size], oldest: 0, youngest: 0 }
    }

    pub fn arrays(&self) -> &Arc<Arrays> {
        &self.arrays
    }

    pub fn oldest(&self) -> usize {
        self.oldest
    }

    #[inline]
    pub fn show_child(&mut self, genome: &[u64]) {
        unpack(genome, Writing::new(&mut self.arrays).child);
    }

    pub(super) fn rebuild(&mut self, members: &Members, ages: &Ages, scale: Scale) {
        let mut queue: Vec<usize> = (0..members.len()).collect();
        queue.sort_unstable_by_key(|&slot| ages.birth(slot));
        (self.oldest, self.youngest) = (queue[0], queue[queue.len() - 1]);
        for (place, &slot) in queue.iter().enumerate() {
            self.replace(slot, members.genome(slot), scale.merit(members.keys[slot]));
            let Writing { births, younger, .. } = Writing::new(&mut self.arrays);
            let neighbour = |place| queue.get(place).map_or(NONE, |&slot: &usize| slot as i64);
            births[slot] = ages.birth(slot) as i64;
            (self.older[slot], younger[slot]) =
                (neighbour(place.wrapping_sub(1)), neighbour(place + 1));
        }
    }

    #[inline]
    pub(super) fn replace(&mut self, slot: usize, genome: &[u64], merit: f64) {
        let bits = self.arrays.bits;
        let Writing { genomes, fitness, .. } = Writing::new(&mut self.arrays);
        unpack(genome, &mut genomes[slot * bits..][..bits]);
        fitness[slot] = merit;
    }

    /// Moves a member to the young end of the queue.
    #[inline]
    pub(super) fn renew(&mut self, slot: usize, birth: u64) {
        let Writing { births, younger, .. } = Writing::new(&mut self.arrays);
        births[slot] = birth as i64;
        if slot == self.youngest {
            return;
        }
        let (before, after) = (self.older[slot], younger[slot]);
        self.older[after as usize] = before;
        match before {
            NONE => self.oldest = after as usize,
            _ => younger[before as usize] = after,
        }
        younger[self.youngest] = slot as i64;
        (self.older[slot], younger[slot]) = (self.youngest as i64, NONE);
        self.youngest = slot;
    }
}
