//! Hands out a job's replicates, and keeps what became of them.

use super::{Takeover, marks_until};
use crate::support::marks::aligned;
use crate::support::random::Seed;
use crate::support::rarely;
use crate::support::watch::{Halt, Watch};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    TakenOver,
    Lost,
    /// It reached the cap on steps.
    Unfinished,
}

/// The replicates of one node of the tree of indices.
#[derive(Debug, PartialEq)]
pub struct Block {
    pub start: u64,
    pub endings: Vec<Ending>,
    pub steps: Vec<u64>,
    /// At each marked step, the copies in the replicates that had not ended yet.
    pub copies: Vec<u64>,
    /// The rows that are not filled in yet.
    pending: usize,
}

/// A replicate that is under way.
#[derive(Clone, Copy, Default)]
pub struct Run {
    block: usize,
    index: u64,
    steps: u64,
    /// The step at which its copies are next recorded.
    next_mark: u64,
    marks_passed: usize,
}

pub struct Ledger<'a> {
    takeover: &'a Takeover,
    pub watch: &'a Watch,
    blocks: Vec<Block>,
    /// The replicates that have not begun, and the block of the last that has.
    waiting: Range<u64>,
    current_block: usize,
    marks: Vec<u64>,
    max_steps: u64,
    closed: u64,
}

impl<'a> Ledger<'a> {
    pub fn new(takeover: &'a Takeover, replicates: Range<u64>, watch: &'a Watch) -> Self {
        let block = |node: Range<u64>| {
            let rows = (node.end - node.start) as usize;
            let (endings, steps) = (vec![Ending::Unfinished; rows], vec![0; rows]);
            Block { start: node.start, endings, steps, copies: Vec::new(), pending: rows }
        };
        // No run lives to see this step, and the marks up to it cannot overflow.
        let last_step = takeover.max_steps.min(1 << 62);
        Self {
            takeover,
            watch,
            blocks: aligned(replicates.clone()).map(block).collect(),
            waiting: replicates,
            current_block: 0,
            marks: marks_until(takeover.population, takeover.is_generational(), last_step),
            max_steps: takeover.max_steps,
            closed: 0,
        }
    }

    /// Begins the next replicate, if one is left.
    #[inline(always)]
    pub fn open(&mut self) -> Option<(Run, Seed)> {
        let index = self.waiting.next()?;
        if self.blocks.get(self.current_block + 1).is_some_and(|next| next.start == index) {
            self.current_block += 1;
        }
        let run = Run { block: self.current_block, index, ..Run::default() };
        Some((run, Seed { seed: self.takeover.seed, index }))
    }

    /// The steps that the cap still allows.
    #[inline(always)]
    pub fn steps_left(&self, run: &Run) -> u64 {
        self.max_steps - run.steps
    }

    /// Records some steps, given the copies before each.
    #[inline(always)]
    pub fn follow(&mut self, run: &mut Run, steps: u64, copies_before: impl Fn(usize) -> u32) {
        let first = run.steps;
        run.steps += steps;
        if run.next_mark >= run.steps {
            return;
        }
        // Local copies stay in registers.
        let Run { steps: end, mut next_mark, mut marks_passed, .. } = *run;
        let (totals, marks) = (&mut self.blocks[run.block].copies, &self.marks[..]);
        while next_mark < end {
            let copies = copies_before((next_mark - first) as usize).into();
            match totals.get_mut(marks_passed) {
                Some(total) => *total += copies,
                None => {
                    rarely();
                    totals.push(copies);
                }
            }
            marks_passed += 1;
            next_mark = marks[marks_passed];
        }
        (run.next_mark, run.marks_passed) = (next_mark, marks_passed);
    }

    /// Fills in the row of a run that stops with so many copies.
    #[inline(always)]
    pub fn close(&mut self, run: &Run, copies: u32) {
        let block = &mut self.blocks[run.block];
        let row = (run.index - block.start) as usize;
        block.endings[row] = match copies {
            0 => Ending::Lost,
            _ if copies == self.takeover.population => Ending::TakenOver,
            _ => Ending::Unfinished,
        };
        block.steps[row] = run.steps;
        block.pending -= 1;
        self.closed += 1;
        self.watch.report(self.closed as f64);
    }

    /// Runs the replicates one by one, until none is left or the watch stops. `begin` makes a
    /// replicate's move, which turns a count of copies into the next: a step or a generation.
    pub fn run_each<Move>(&mut self, mut begin: impl FnMut(Seed) -> Move) -> Result<(), Halt>
    where
        Move: FnMut(u32) -> Result<u32, Halt>,
    {
        let takeover = self.takeover;
        let steps_per_move =
            if takeover.is_generational() { takeover.population.into() } else { 1 };
        while let Some((mut run, seed)) = self.open() {
            let (mut make_move, mut copies) = (begin(seed), takeover.copies);
            while !takeover.has_ended(copies) && self.steps_left(&run) > 0 {
                self.watch.check()?;
                let steps = self.steps_left(&run).min(steps_per_move);
                self.follow(&mut run, steps, |_| copies);
                // A generation that the cap cuts short never arrives.
                if steps == steps_per_move {
                    copies = make_move(copies)?;
                }
            }
            self.close(&run, copies);
        }
        Ok(())
    }

    pub fn whole_blocks(mut self) -> Vec<Block> {
        self.blocks.retain(|block| block.pending == 0);
        self.blocks
    }
}
