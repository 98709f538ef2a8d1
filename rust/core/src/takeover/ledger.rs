//! Hands out a job's replicates, and keeps what became of them.

use super::checkpoints_until;
use crate::support::control::{Halt, JobControl};
use crate::support::index_tree::aligned;
use crate::support::random::Seed;
use crate::support::rarely;
use std::ops::Range;

/// What the ledger must know of a takeover, however that is simulated.
#[derive(Clone, Copy, Debug)]
pub struct Outline {
    pub population: u32,
    /// The copies at the start.
    pub copies: u32,
    /// Whether the count changes only once a generation, which counts as a step for each member.
    pub is_generational: bool,
    pub max_steps: u64,
    pub seed: u64,
}

/// Some steps of one replicate, and how things stand after them.
#[derive(Clone, Copy)]
pub struct Move {
    pub steps: u64,
    pub copies: u32,
    /// Whether a copy that is no member may yet enter.
    pub has_hidden_copies: bool,
}

impl Move {
    pub fn new(steps: u64, copies: u32) -> Self {
        Self { steps, copies, has_hidden_copies: false }
    }

    pub fn has_ended(self, population: u32) -> bool {
        self.ending(population) != Ending::Unfinished
    }

    #[inline(always)]
    fn ending(self, population: u32) -> Ending {
        match self.copies {
            0 if !self.has_hidden_copies => Ending::Lost,
            copies if copies == population => Ending::TakenOver,
            _ => Ending::Unfinished,
        }
    }
}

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

/// How far a replicate that is under way has come.
#[derive(Clone, Copy, Default)]
pub struct Position {
    block: usize,
    index: u64,
    steps: u64,
    /// The step at which its copies are next recorded.
    next_checkpoint: u64,
    checkpoints_passed: usize,
}

pub struct Ledger<'a> {
    outline: Outline,
    pub control: &'a JobControl,
    blocks: Vec<Block>,
    /// The replicates that have not begun, and the block of the last that has.
    waiting: Range<u64>,
    current_block: usize,
    checkpoints: Vec<u64>,
    closed: u64,
}

impl<'a> Ledger<'a> {
    pub fn new(outline: Outline, replicates: Range<u64>, control: &'a JobControl) -> Self {
        let block = |node: Range<u64>| {
            let rows = (node.end - node.start) as usize;
            let (endings, steps) = (vec![Ending::Unfinished; rows], vec![0; rows]);
            Block { start: node.start, endings, steps, copies: Vec::new(), pending: rows }
        };
        // No run lives to see this step, and the checkpoints up to it cannot overflow.
        let last_step = outline.max_steps.min(1 << 62);
        Self {
            outline,
            control,
            blocks: aligned(replicates.clone()).map(block).collect(),
            waiting: replicates,
            current_block: 0,
            checkpoints: checkpoints_until(outline.population, outline.is_generational, last_step),
            closed: 0,
        }
    }

    /// Begins the next replicate, if one is left.
    #[inline(always)]
    pub fn open(&mut self) -> Option<(Position, Seed)> {
        let index = self.waiting.next()?;
        if self.blocks.get(self.current_block + 1).is_some_and(|next| next.start == index) {
            self.current_block += 1;
        }
        let run = Position { block: self.current_block, index, ..Position::default() };
        Some((run, Seed { seed: self.outline.seed, index }))
    }

    /// The steps that the cap still allows.
    #[inline(always)]
    pub fn steps_left(&self, run: &Position) -> u64 {
        self.outline.max_steps - run.steps
    }

    /// Records some steps, given the copies before each.
    #[inline(always)]
    pub fn follow(&mut self, run: &mut Position, steps: u64, copies_before: impl Fn(usize) -> u32) {
        let first = run.steps;
        run.steps += steps;
        if run.next_checkpoint >= run.steps {
            return;
        }
        // Local copies stay in registers.
        let Position { steps: end, mut next_checkpoint, mut checkpoints_passed, .. } = *run;
        let (totals, checkpoints) = (&mut self.blocks[run.block].copies, &self.checkpoints[..]);
        while next_checkpoint < end {
            let copies = copies_before((next_checkpoint - first) as usize).into();
            match totals.get_mut(checkpoints_passed) {
                Some(total) => *total += copies,
                None => {
                    rarely();
                    totals.push(copies);
                }
            }
            checkpoints_passed += 1;
            next_checkpoint = checkpoints[checkpoints_passed];
        }
        (run.next_checkpoint, run.checkpoints_passed) = (next_checkpoint, checkpoints_passed);
    }

    /// Fills in the row of a run that stops with so many copies.
    #[inline(always)]
    pub fn close(&mut self, run: &Position, copies: u32) {
        self.close_after(run, Move::new(0, copies));
    }

    #[inline(always)]
    fn close_after(&mut self, run: &Position, last: Move) {
        let block = &mut self.blocks[run.block];
        let row = (run.index - block.start) as usize;
        block.endings[row] = last.ending(self.outline.population);
        block.steps[row] = run.steps;
        block.pending -= 1;
        self.closed += 1;
        self.control.report(self.closed as f64);
    }

    /// Runs the replicates one by one, until none is left or the job is stopped. `begin` makes a
    /// replicate. `make_move` is given the replicate, its copies and the most steps that it may take,
    /// and takes one generation or at least one step.
    pub fn run_each<R>(
        &mut self,
        mut begin: impl FnMut(Seed) -> R,
        mut make_move: impl FnMut(&mut R, u32, u64) -> Result<Move, Halt>,
    ) -> Result<(), Halt> {
        let Outline { population, copies, is_generational, .. } = self.outline;
        while let Some((mut run, seed)) = self.open() {
            let (mut replicate, mut last) = (begin(seed), Move::new(0, copies));
            while !last.has_ended(population) && self.steps_left(&run) > 0 {
                self.control.check()?;
                let (copies, left) = (last.copies, self.steps_left(&run));
                // A move ends at the next checkpoint, so that the copies there are known.
                let next_checkpoint = self.checkpoints
                    [run.checkpoints_passed + usize::from(run.next_checkpoint == run.steps)];
                last = match is_generational && left < population.into() {
                    // A generation that the cap cuts short never arrives.
                    true => Move { steps: left, ..last },
                    false => {
                        make_move(&mut replicate, copies, left.min(next_checkpoint - run.steps))?
                    }
                };
                self.follow(&mut run, last.steps, |_| copies);
            }
            self.close_after(&run, last);
        }
        Ok(())
    }

    pub fn whole_blocks(mut self) -> Vec<Block> {
        self.blocks.retain(|block| block.pending == 0);
        self.blocks
    }
}
