//! The order of the members' births.

use crate::support::rarely;

/// Without dates, the slots form a ring that starts at the oldest.
#[derive(Clone)]
pub struct Ages {
    oldest: usize,
    size: usize,
    today: u64,
    /// By slot, or empty.
    dates: Vec<u64>,
}

impl Ages {
    pub fn new(size: usize, dated: bool) -> Self {
        let dates = (0..if dated { size as u64 } else { 0 }).collect();
        Self { oldest: 0, size, today: size as u64 - 1, dates }
    }

    /// Members with these dates of birth, by slot.
    pub fn with_dates(dates: Vec<u64>) -> Self {
        let today = dates.iter().copied().fold(0, u64::max);
        Self { oldest: 0, size: dates.len(), today, dates }
    }

    /// By slot, and greater for the younger.
    pub fn births(&self) -> Vec<u64> {
        (0..self.size).map(|slot| self.birth(slot)).collect()
    }

    /// The slot of the oldest member. It means nothing without `Needs::RING`.
    #[inline(always)]
    pub fn oldest(&self) -> usize {
        self.oldest
    }

    /// The slot that is the oldest after so many more turns of the ring.
    #[inline(always)]
    pub fn oldest_after(&self, turns: usize) -> usize {
        let slot = self.oldest + turns;
        if slot < self.size { slot } else { slot % self.size }
    }

    /// Makes the oldest member of a ring the youngest, and returns its slot.
    #[inline(always)]
    pub fn turn(&mut self) -> usize {
        let slot = self.oldest;
        self.oldest += 1;
        if self.oldest == self.size {
            rarely();
            self.oldest = 0;
        }
        slot
    }

    /// Notes that this member was born last.
    #[inline(always)]
    pub fn date(&mut self, slot: usize) {
        if let Some(date) = self.dates.get_mut(slot) {
            self.today += 1;
            *date = self.today;
        }
    }

    /// Greater for the younger.
    #[inline(always)]
    pub fn birth(&self, slot: usize) -> u64 {
        let in_ring = slot + if slot < self.oldest { self.size } else { 0 } - self.oldest;
        self.dates.get(slot).copied().unwrap_or(in_ring as u64)
    }

    /// Greater for the older, and 0 for the youngest.
    #[inline(always)]
    pub fn age(&self, slot: usize) -> u64 {
        self.today - self.birth(slot)
    }
}
