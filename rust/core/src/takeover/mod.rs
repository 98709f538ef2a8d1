//! Takeover under selection alone, simulated with one replicate in each vector lane.

mod lanes;

use crate::spec::{Replacement as Strategy, Tournament};
use crate::support::marks::{aligned, next_mark};
use crate::support::random::Seed;
use crate::support::tuning::Tuning;
use crate::support::watch::Watch;
use lanes::{LANES, LaneSet, Lanes, Row};
use serde::Deserialize;
use std::ops::Range;

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Takeover {
    pub population: u32,
    pub replacement: Strategy,
    pub selection: Tournament,
    pub copies: u32,
    /// Whether the copies start at random ages, and not as the youngest.
    pub random_start: bool,
    pub seed: u64,
}

/// The replicates of one node of the tree of indices.
#[derive(Debug, PartialEq)]
pub struct Block {
    pub start: u64,
    pub taken_over: Vec<bool>,
    pub steps: Vec<u64>,
    /// At each marked step, the copies in the replicates that had not ended yet.
    pub copies: Vec<u64>,
    unfinished: u64,
}

/// The steps at which growth is recorded: about eight to a generation, thinning out later.
pub fn marks(population: u32) -> impl Iterator<Item = u64> {
    let marks = std::iter::successors(Some(0), |&mark| Some(next_mark(mark)));
    marks.map(move |mark| mark * stride(population))
}

fn stride(population: u32) -> u64 {
    u64::from(population.next_power_of_two() / 8).max(1)
}

impl Takeover {
    /// Simulates these replicates. If stopped, it returns the blocks that were whole.
    pub fn simulate(&self, replicates: Range<u64>, tuning: Tuning, watch: &Watch) -> Vec<Block> {
        let block = |range: Range<u64>| {
            let count = range.end - range.start;
            let (taken_over, steps) = (vec![false; count as usize], vec![0; count as usize]);
            Block { start: range.start, taken_over, steps, copies: Vec::new(), unfinished: count }
        };
        let mut blocks: Vec<Block> = aligned(replicates.clone()).map(block).collect();
        let mut waiting = (aligned(replicates).enumerate())
            .flat_map(|(block, range)| range.map(move |index| (block, index)));
        let mut lanes = Lanes::new(self, tuning);
        let mut runners = [Runner::default(); LANES];
        let (mut running, mut done, stride) = (0, 0.0, stride(self.population));
        while !watch.stopped() {
            for (lane, (block, index)) in each(!running).zip(&mut waiting) {
                lanes.start(lane, Seed { seed: self.seed, index });
                runners[lane] = Runner { block, index, ..Runner::default() };
                running |= 1 << lane;
            }
            if running == 0 {
                break;
            }
            let (counts, open) = lanes.advance();
            for lane in each(running & open) {
                let runner = &mut runners[lane];
                runner.follow(&counts[..counts.len() - 1], lane, stride, &mut blocks[runner.block]);
            }
            for lane in each(running & !open) {
                let runner = &mut runners[lane];
                let block = &mut blocks[runner.block];
                let steps =
                    counts.partition_point(|row| row[lane] != 0 && row[lane] != self.population);
                runner.follow(&counts[..steps], lane, stride, block);
                let row = (runner.index - block.start) as usize;
                (block.taken_over[row], block.steps[row]) =
                    (counts[steps][lane] != 0, runner.steps);
                block.unfinished -= 1;
                done += 1.0;
            }
            running &= open;
            watch.report(done);
        }
        blocks.retain(|block| block.unfinished == 0);
        blocks
    }
}

/// The lanes in a set.
fn each(mut lanes: LaneSet) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (lanes != 0).then(|| lanes.trailing_zeros() as usize);
        lanes &= lanes.wrapping_sub(1);
        lane
    })
}

/// The replicate in a lane.
#[derive(Clone, Copy, Default)]
struct Runner {
    block: usize,
    index: u64,
    steps: u64,
    /// The next mark, in strides.
    mark: u64,
    marks_passed: usize,
}

impl Runner {
    /// Records some steps, given the counts before each.
    #[inline(always)]
    fn follow(&mut self, counts: &[Row], lane: usize, stride: u64, block: &mut Block) {
        while let Some(row) = counts.get((self.mark * stride - self.steps) as usize) {
            match block.copies.get_mut(self.marks_passed) {
                Some(copies) => *copies += u64::from(row[lane]),
                None => block.copies.push(row[lane].into()),
            }
            (self.mark, self.marks_passed) = (next_mark(self.mark), self.marks_passed + 1);
        }
        self.steps += counts.len() as u64;
    }
}

#[cfg(test)]
mod tests;
