//! Takeover under selection alone, simulated with one replicate in each vector lane.

mod lanes;

use crate::experiment::{Strategy, Tournament, Tuning};
use crate::pool::Watch;
use crate::random::Seed;
use crate::trace::{aligned, next_mark};
use lanes::{LANES, Lanes, Row};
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
        let mut runners: Row<Option<Runner>> = [None; LANES];
        let (mut done, stride) = (0.0, stride(self.population));
        while !watch.stopped() {
            for (lane, runner) in runners.iter_mut().enumerate() {
                if runner.is_none()
                    && let Some((block, index)) = waiting.next()
                {
                    lanes.start(lane, Seed { seed: self.seed, index });
                    *runner = Some(Runner { block, index, steps: 0, mark: 0, marks_passed: 0 });
                }
            }
            if runners.iter().all(Option::is_none) {
                break;
            }
            let counts = lanes.advance();
            for (lane, place) in runners.iter_mut().enumerate() {
                let Some(runner) = place else { continue };
                if runner.follow(counts, lane, self.population, stride, &mut blocks[runner.block]) {
                    (*place, done) = (None, done + 1.0);
                }
            }
            watch.report(done);
        }
        blocks.retain(|block| block.unfinished == 0);
        blocks
    }
}

/// The replicate in a lane.
#[derive(Clone, Copy)]
struct Runner {
    block: usize,
    index: u64,
    steps: u64,
    /// The next mark, in strides.
    mark: u64,
    marks_passed: usize,
}

impl Runner {
    /// Records a stretch of `counts`, which begins with the count before its first step. Returns
    /// whether the replicate ended.
    #[inline(always)]
    fn follow(
        &mut self,
        counts: &[Row],
        lane: usize,
        full: u32,
        stride: u64,
        block: &mut Block,
    ) -> bool {
        let open = |row: &Row| row[lane] != 0 && row[lane] != full;
        let last = &counts[counts.len() - 1];
        let steps = if open(last) { counts.len() - 1 } else { counts.partition_point(open) };
        while let at = (self.mark * stride - self.steps) as usize
            && at < steps
        {
            if block.copies.len() == self.marks_passed {
                block.copies.push(0);
            }
            block.copies[self.marks_passed] += u64::from(counts[at][lane]);
            (self.mark, self.marks_passed) = (next_mark(self.mark), self.marks_passed + 1);
        }
        self.steps += steps as u64;
        if !open(last) {
            let row = (self.index - block.start) as usize;
            (block.taken_over[row], block.steps[row]) = (last[lane] == full, self.steps);
            block.unfinished -= 1;
        }
        !open(last)
    }
}

#[cfg(test)]
mod tests;
