//! A stretch of steady-state steps in many replicates at once: each step evaluates one child of each.

use crate::engine::recorder::Recorder;
use crate::engine::replicate::{Parts, Replicate};
use crate::engine::stepper::{Stepper, Stepping, with_stepping};
use crate::fitness::{Environment, Score, Scorer};
use crate::population::{Scores, Truth};
use crate::replacement::Child;
use crate::support::genome::{Width, with_width};
use crate::support::isa::Isa;
use crate::support::watch::Halt;

/// So many words of genomes and keys fit a second-level cache, where prefetching only costs time.
const CACHED_WORDS: usize = 1 << 16;

/// Takes some steps. The replicates must have spent equally many evaluations. `children` is
/// scratch space.
pub fn stretch(
    replicates: &mut [&mut Replicate],
    scorer: &mut Scorer,
    children: &mut Vec<u64>,
    isa: Isa,
) -> Result<(), Halt> {
    let (mut lanes, steps) = common_stretch(replicates, scorer.stride);
    let words = lanes[0].population.members.words;
    children.resize(lanes.len() * words, 0);
    let is_cached = lanes.len() * lanes[0].population.len() * (1 + words) <= CACHED_WORDS;
    let stretch = Stretch { steps, children, is_cached, scorer, isa };
    let (taken, ending) = with_width!(words, width => stretch.take(&mut lanes, width));
    replicates.iter_mut().for_each(|replicate| replicate.stepped(taken));
    ending
}

/// What the replicates' next steps work on, and how many steps all are ready for. Together they take
/// about `stride` at most.
pub fn common_stretch<'a>(
    replicates: &'a mut [&mut Replicate],
    stride: usize,
) -> (Vec<Parts<'a>>, usize) {
    let mut steps = stride.div_ceil(replicates.len());
    let mut lanes = Vec::with_capacity(replicates.len());
    for replicate in replicates.iter_mut() {
        steps = steps.min(replicate.room());
        let parts = replicate.parts().expect("single steps come next");
        steps = steps.min(parts.scheme.ready());
        lanes.push(parts);
    }
    (lanes, steps)
}

struct Stretch<'a, 'b> {
    steps: usize,
    /// A child of each replicate.
    children: &'a mut [u64],
    is_cached: bool,
    scorer: &'a mut Scorer<'b>,
    isa: Isa,
}

struct Lane<'a, S> {
    stepper: S,
    parents: [usize; 2],
    record: Score,
    recorder: &'a mut Recorder,
}

impl Stretch<'_, '_> {
    fn take<W: Width>(self, replicates: &mut [Parts], width: W) -> (usize, Result<(), Halt>) {
        let first = &mut replicates[0];
        let speciality = first.scheme.speciality(first.recorder.run.evaluations);
        with_stepping!(speciality, W::IS_SHORT, true, S => self.run::<S, W>(replicates, width))
    }

    #[inline(never)]
    fn run<S: Stepping, W: Width>(
        mut self,
        replicates: &mut [Parts],
        width: W,
    ) -> (usize, Result<(), Halt>) {
        let (mut lanes, mut environments) = (Vec::with_capacity(replicates.len()), Vec::new());
        for Parts { scheme, population, environment, recorder } in replicates.iter_mut() {
            let (population, evaluations) =
                (population.view(width.words()), recorder.run.evaluations);
            let stepper = S::stepper(scheme, population, width, self.steps, evaluations);
            lanes.push(Lane { stepper, parents: [0; 2], record: recorder.record, recorder });
            environments.extend(environment.as_deref_mut());
        }
        let mut taken = 0;
        let ending = width.run_on::<false, _, _>(
            self.isa,
            &mut self,
            #[inline(always)]
            |stretch| {
                let mut solved = false;
                while taken < stretch.steps && !solved {
                    solved = stretch.step(taken, &mut lanes, &mut environments, width)?;
                    taken += 1;
                }
                Ok(())
            },
        );
        drop(lanes);
        replicates.iter_mut().for_each(|parts| S::finish(parts.scheme, taken));
        (taken, ending)
    }

    /// One step in every lane. Returns whether a replicate must stop at its target.
    #[inline(always)]
    fn step(
        &mut self,
        step: usize,
        lanes: &mut [Lane<impl Stepper>],
        environments: &mut [&mut Environment],
        width: impl Width,
    ) -> Result<bool, Halt> {
        match self.is_cached {
            true => breed_all::<false>(step, lanes, self.children, width)?,
            false => breed_all::<true>(step, lanes, self.children, width)?,
        }
        let scores = self.scorer.score(self.children, lanes.len(), environments);
        if scores.len() < lanes.len() {
            return Err(Halt::Stopped);
        }
        match environments {
            [] => insert_all::<false>(step, lanes, self.children, scores, width),
            _ => insert_all::<true>(step, lanes, self.children, scores, width),
        }
    }
}

#[inline(always)]
fn breed_all<const PREFETCH: bool>(
    step: usize,
    lanes: &mut [Lane<impl Stepper>],
    children: &mut [u64],
    width: impl Width,
) -> Result<(), Halt> {
    // Every selection comes first, so that the loads of many populations overlap.
    for lane in lanes.iter_mut() {
        lane.parents = lane.stepper.select(step)?;
        if PREFETCH {
            lane.stepper.prefetch(lane.parents);
        }
    }
    for (lane, child) in lanes.iter_mut().zip(children.chunks_exact_mut(width.words())) {
        lane.stepper.vary(step, lane.parents, child);
        if PREFETCH {
            lane.stepper.prefetch_victim();
        }
    }
    Ok(())
}

/// Returns whether a replicate must stop at its target.
#[inline(always)]
fn insert_all<const UNCERTAIN: bool>(
    step: usize,
    lanes: &mut [Lane<impl Stepper>],
    children: &[u64],
    scores: Scores,
    width: impl Width,
) -> Result<bool, Halt> {
    let (count, words) = (lanes.len(), width.words());
    let (observed, children) = (&scores.observed[..count], &children[..count * words]);
    let truths = if UNCERTAIN { &scores.truths[..count] } else { observed };
    let mut solved = false;
    for (at, lane) in lanes.iter_mut().enumerate() {
        let genome = &children[at * words..][..words];
        let score = Score { observed: observed[at], truth: truths[at] };
        let kept = UNCERTAIN.then_some(Truth { key: score.truth, epoch: scores.epoch });
        lane.stepper.insert(&Child { genome, key: score.observed, parents: lane.parents }, kept)?;
        if score.beats(if UNCERTAIN { lane.record } else { Score::exact(lane.record.truth) }) {
            lane.recorder.break_record(genome, score, step + 1);
            lane.record = lane.recorder.record;
            solved |= lane.recorder.is_at_target();
        }
    }
    Ok(solved)
}
