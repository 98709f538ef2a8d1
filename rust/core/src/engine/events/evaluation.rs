//! Evaluates the whole population, in slot order: at the start, or again.

use super::{Event, Moment};
use crate::population::{Members, Population, Scores};
use crate::support::control::{Halt, JobControl};

pub enum Evaluation {
    First,
    Always,
    /// After a generation, if the fitness has changed since the last re-evaluation began.
    AfterChange {
        /// The evaluations in an epoch.
        every: u64,
        /// The epoch in which the last re-evaluation began.
        last_epoch: u64,
    },
}

impl Event for Evaluation {
    fn next_after(&self, generation: u64) -> u64 {
        if let Self::First = self { u64::MAX } else { generation + 1 }
    }

    fn begin(
        &mut self,
        population: &mut Population,
        now: Moment,
        _: &JobControl,
    ) -> Result<Option<usize>, Halt> {
        let due = match self {
            Self::First => now.generation == 0,
            _ if now.generation == 0 => false,
            Self::Always => true,
            Self::AfterChange { every, last_epoch } => {
                let epoch = now.evaluations / *every;
                std::mem::replace(last_epoch, epoch) != epoch
            }
        };
        Ok(due.then_some(population.len()))
    }

    fn genomes<'a>(&'a mut self, members: &'a mut Members) -> &'a mut [u64] {
        &mut members.genomes
    }

    fn accept(&mut self, members: &mut Members, first: usize, scores: Scores) {
        members.score(first, scores);
    }
}
