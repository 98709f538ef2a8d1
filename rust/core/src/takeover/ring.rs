//! The classes by age, for the strategies that replace the oldest member.
//!
//! A row is a slot, with a byte for each lane. All lanes turn together, so a step reads one row
//! and writes the children over it:
//!
//! ```text
//!               lane 0 1 2 ...
//! slot 0             0 1 1
//! slot 1             1 0 1     the youngest: the last step's children
//! slot 2             0 0 1     the oldest: this step's victims
//! slot 3             0 1 0
//!
//! outsider           0 0 1     XOR with this gives the class, 1 for a copy
//! ```
//!
//! A run that ends leaves all the bytes of its lane equal. The next run in that lane takes their value
//! to stand for an outsider, and so starts with nothing to clear.

use super::Takeover;
use super::lanes::{LANES, Row, Segment, each_lane};
use crate::support::random::Seed;

pub struct Ring {
    slots: Vec<Row<u8>>,
    outsider: Row<u8>,
    oldest: usize,
}

impl Ring {
    pub fn new(population: u32) -> Self {
        Self { slots: vec![[0; LANES]; population as usize], outsider: [0; LANES], oldest: 0 }
    }

    pub fn start(&mut self, lane: usize, takeover: &Takeover, seed: Seed) {
        let (size, outsider) = (self.slots.len(), self.slots[0][lane]);
        self.outsider[lane] = outsider;
        super::place_copies(takeover.outline(), takeover.start, seed, |age| {
            let slot = &mut self.slots[(self.oldest + size - 1 - age) % size][lane];
            std::mem::replace(slot, outsider ^ 1) == outsider
        });
    }

    /// Makes every member of a lane an outsider.
    pub fn clear(&mut self, lane: usize) {
        for slot in &mut self.slots {
            slot[lane] = self.outsider[lane];
        }
    }

    /// Takes a segment of steps. `child` gives the child's class from those of the selected member
    /// and the oldest, and from the upset, which is drawn in place of a victim.
    #[inline(always)]
    pub fn turn<const ELITIST: bool>(
        &mut self,
        Segment { counts, parents, victims: upsets }: Segment,
        parent_cutoffs: impl Fn(&Row) -> Row,
        child: impl Fn(u32, u32, u32) -> u32,
    ) {
        let (slots, outsider, mut oldest) = (&mut self.slots[..], self.outsider, self.oldest);
        let mut newest = oldest.checked_sub(1).unwrap_or(slots.len() - 1);
        // Rows in locals cannot overlap, so the lanes vectorise with no checks.
        let (mut count, mut youngest) = (counts[0], slots[newest]);
        for (after, (parents, upsets)) in counts[1..].iter_mut().zip(parents.iter().zip(upsets)) {
            let (mut slot, cutoffs) = (slots[oldest], parent_cutoffs(&count));
            each_lane(|lane| {
                let victim = u32::from(slot[lane] ^ outsider[lane]);
                let child = child(u32::from(parents[lane] < cutoffs[lane]), victim, upsets[lane]);
                // Everyone but a protected copy is an outsider. Passing it over therefore leaves
                // the same pattern as moving it to the youngest slot, and keeps the lanes in step.
                let protected = if ELITIST { victim & u32::from(count[lane] == 1) } else { 0 };
                youngest[lane] ^= protected as u8;
                slot[lane] = child as u8 ^ outsider[lane];
                count[lane] = count[lane] + protected - victim + child;
            });
            (*after, slots[newest]) = (count, youngest);
            (youngest, newest) = (slot, oldest);
            oldest = if oldest + 1 == slots.len() { 0 } else { oldest + 1 };
        }
        (slots[newest], self.oldest) = (youngest, oldest);
    }
}
