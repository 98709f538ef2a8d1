//! A copy of the population in the form that a user's rule reads.

#![allow(unsafe_code)]

use super::{Ages, Members};
use crate::custom::{Arrays, SharedArray, Step};
use crate::support::genome::{pack_bytes, unpack};
use crate::support::key::Scale;
use std::sync::Arc;

const NONE: i64 = -1;

/// How far a run has come.
#[derive(Clone, Copy)]
pub struct Clock {
    pub evaluations: u64,
    /// The evaluations that the run may spend, or NaN if it has no such limit.
    pub budget: f64,
}

pub struct Mirror {
    pub clock: Clock,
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
    /// Room for `members`. It shows their state at once, and the rest after a `rebuild`.
    pub fn new(members: &Members, bits: usize) -> Self {
        let size = members.len();
        let no_state = || [(); 3].map(|()| SharedArray::zeroed(0).into());
        let [state, member_state, child_state] =
            members.tags.as_ref().map_or_else(no_state, |tags| tags.shared_arrays());
        let arrays = Arrays {
            bits,
            genomes: SharedArray::zeroed(size * bits),
            fitness: SharedArray::zeroed(size),
            births: SharedArray::zeroed(size),
            younger: SharedArray::zeroed(size),
            child: SharedArray::zeroed(bits),
            state,
            member_state,
            child_state,
        };
        let clock = Clock { evaluations: 0, budget: f64::NAN };
        Self { clock, arrays: arrays.into(), older: vec![NONE; size], oldest: 0, youngest: 0 }
    }

    /// What one call of a rule sees.
    #[inline]
    pub fn step<'a>(
        &'a self,
        random: &'a Arc<SharedArray<f64>>,
        child_fitness: f64,
        parents: [usize; 2],
    ) -> Step<'a> {
        let Clock { evaluations, budget } = self.clock;
        let (arrays, progress) = (&self.arrays, evaluations as f64 / budget);
        Step { arrays, random, oldest: self.oldest, child_fitness, parents, evaluations, progress }
    }

    #[cfg(test)]
    pub fn oldest(&self) -> usize {
        self.oldest
    }

    #[inline]
    pub fn show_child(&mut self, genome: &[u64]) {
        unpack(genome, Writing::new(&mut self.arrays).child);
    }

    /// Reads back the child that a rule has changed.
    #[inline]
    pub fn read_child(&mut self, genome: &mut [u64]) {
        pack_bytes(Writing::new(&mut self.arrays).child, genome);
    }

    pub fn rebuild(&mut self, members: &Members, ages: &Ages, scale: Scale) {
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
