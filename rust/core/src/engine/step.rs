//! One step of an algorithm whose children enter one at a time: select, vary, evaluate and commit.
//!
//! Drivers differ only in how they get a child's score. All of them breed through [`Operators`], and
//! end the step with [`Stepper::commit`].

use super::recorder::Recorder;
use super::schemes::Stepwise;
use crate::fitness::Score;
use crate::population::{Truth, View};
use crate::replacement::Child;
use crate::support::control::Halt;
use crate::support::rarely;

/// What selection decides about a child.
#[derive(Clone, Copy, Default)]
pub struct Mating {
    pub parents: [usize; 2],
    /// The cell that a cellular GA is updating. Other schemes leave it at 0.
    pub cell: usize,
}

/// An algorithm's operators, borrowed with its population for a *segment*: the consecutive steps that
/// a driver takes in one go. `step` counts from the start of the segment, and each step must call
/// `select`, `vary` and `insert` once, in that order.
pub trait Operators {
    fn select(&mut self, step: usize) -> Result<Mating, Halt>;

    /// Crosses and mutates.
    fn vary(&mut self, step: usize, mating: Mating, child: &mut [u64]) -> Result<(), Halt>;

    /// Lets the child in, or drops it. Only [`Stepper::commit`] calls this.
    fn insert(&mut self, step: usize, child: &Child, cell: usize) -> Result<(), Halt>;

    /// Writes the child that `step` would have if the population stayed as it is. `ahead` is the
    /// number of insertions still to happen before that step. No random draw is spent.
    fn guess(&mut self, step: usize, ahead: usize, child: &mut [u64]);

    fn population(&mut self) -> View<'_>;
}

/// One replicate during a segment.
pub struct Stepper<'a, O> {
    pub operators: O,
    recorder: &'a mut Recorder,
    /// A copy of the recorder's best so far, which a loop can keep in registers.
    best: Score,
}

impl<'a, O: Operators> Stepper<'a, O> {
    #[inline(always)]
    pub fn new(operators: O, recorder: &'a mut Recorder) -> Self {
        Self { operators, best: recorder.best_so_far, recorder }
    }

    /// Inserts an evaluated child, and records it if it is the best so far. Returns whether the
    /// replicate has reached a target at which it must stop.
    ///
    /// `epoch` is given where the fitness changes or is noisy. Otherwise the two keys of `score`
    /// are equal, and a constant `None` lets the compiler drop the work on true fitness.
    #[inline(always)]
    pub fn commit(
        &mut self,
        step: usize,
        mating: Mating,
        genome: &[u64],
        score: Score,
        epoch: Option<u64>,
    ) -> Result<bool, Halt> {
        let truth = epoch.map(|epoch| Truth { key: score.truth, epoch });
        let child = Child { genome, key: score.observed, truth, parents: mating.parents };
        self.operators.insert(step, &child, mating.cell)?;
        let best = if epoch.is_some() { self.best } else { Score::exact(self.best.truth) };
        if !score.beats(best) {
            return Ok(false);
        }
        rarely();
        self.recorder.improve(genome, score, step + 1);
        self.best = self.recorder.best_so_far;
        Ok(self.recorder.is_at_target())
    }
}

/// The operators of any algorithm, called through their traits.
pub struct General<'a> {
    pub scheme: &'a mut Stepwise,
    pub population: View<'a>,
    /// The evaluations spent before the segment.
    pub evaluations: u64,
}

impl Operators for General<'_> {
    #[inline(always)]
    fn select(&mut self, step: usize) -> Result<Mating, Halt> {
        self.scheme.select(&mut self.population, self.evaluations + step as u64, 0)
    }

    #[inline(always)]
    fn vary(&mut self, step: usize, mating: Mating, child: &mut [u64]) -> Result<(), Halt> {
        self.scheme.vary(&mut self.population, mating, self.evaluations + step as u64, child)
    }

    #[inline(always)]
    fn insert(&mut self, step: usize, child: &Child, cell: usize) -> Result<(), Halt> {
        self.scheme.insert(&mut self.population, child, cell, self.evaluations + step as u64 + 1)
    }

    #[inline(always)]
    fn guess(&mut self, _step: usize, ahead: usize, child: &mut [u64]) {
        self.scheme.guess(&self.population, ahead, child);
    }

    #[inline(always)]
    fn population(&mut self) -> View<'_> {
        self.population.reborrow()
    }
}
