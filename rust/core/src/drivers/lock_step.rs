//! The driver of many replicates at once: each step evaluates one child of each, as one batch.

use super::{Workbench, common_segment};
use crate::engine::predrawn::{Kind, Loop, run_fastest};
use crate::engine::replicate::{Parts, Replicate};
use crate::engine::step::{Mating, Operators, Stepper};
use crate::fitness::{Environment, Score, Scorer};
use crate::population::Scores;
use crate::support::control::Halt;
use crate::support::genome::Width;
use crate::support::isa::Isa;

/// Takes up to `limit` steps in each replicate.
pub fn segment(
    replicates: &mut [&mut Replicate],
    limit: usize,
    workbench: &mut Workbench,
) -> Result<(), Halt> {
    let (Workbench { scorer, isa, genomes: children, .. }, words) =
        (workbench, replicates[0].words());
    let (mut parts, steps) = common_segment(replicates, limit);
    children.resize(parts.len() * words, 0);
    let speciality = parts[0].speciality();
    let (taken, ending) =
        run_fastest(speciality, words, LockStep { parts, steps, children, scorer, isa: *isa });
    replicates.iter_mut().for_each(|replicate| replicate.count_steps(taken));
    ending
}

struct LockStep<'a, 'b> {
    parts: Vec<Parts<'a>>,
    steps: usize,
    /// Room for a child of each replicate.
    children: &'a mut [u64],
    scorer: &'a mut Scorer<'b>,
    isa: Isa,
}

impl Loop for LockStep<'_, '_> {
    /// The steps that each replicate took, and whether a halt ended them.
    type Output = (usize, Result<(), Halt>);

    #[inline(never)]
    fn run<K: Kind, W: Width>(self, width: W) -> Self::Output {
        let Self { mut parts, steps, children, scorer, isa } = self;
        let (mut lanes, mut environments) = (Vec::with_capacity(parts.len()), Vec::new());
        for Parts { scheme, population, environment, recorder, .. } in &mut parts {
            let operators =
                K::operators(scheme, population, width, steps, recorder.run.evaluations);
            lanes.push((Stepper::new(operators, recorder), Mating::default()));
            environments.extend(environment.as_deref_mut());
        }
        let mut taken = 0;
        let ending = width.run_on::<false, _, _>(
            isa,
            scorer,
            #[inline(always)]
            |scorer| {
                let mut is_at_target = false;
                while taken < steps && !is_at_target {
                    is_at_target =
                        step_all(taken, &mut lanes, &mut environments, children, scorer, width)?;
                    taken += 1;
                }
                Ok(())
            },
        );
        drop(lanes);
        parts.into_iter().for_each(|parts| K::finish(parts.scheme, taken));
        (taken, ending)
    }
}

/// A replicate, and the mating of its present step.
type Lane<'a, O> = (Stepper<'a, O>, Mating);

/// One step in every replicate. Returns whether any must stop at its target.
#[inline(always)]
fn step_all(
    step: usize,
    lanes: &mut [Lane<impl Operators>],
    environments: &mut [&mut Environment],
    children: &mut [u64],
    scorer: &mut Scorer,
    width: impl Width,
) -> Result<bool, Halt> {
    // Every selection comes first, so that the loads from many populations overlap.
    for (stepper, mating) in lanes.iter_mut() {
        *mating = stepper.operators.select(step)?;
    }
    for ((stepper, mating), child) in lanes.iter_mut().zip(children.chunks_exact_mut(width.words()))
    {
        stepper.operators.vary(step, *mating, child)?;
    }
    let scores = scorer.score(children, lanes.len(), environments);
    if scores.len() < lanes.len() {
        return Err(Halt::Stopped);
    }
    match environments {
        [] => commit_all(
            step,
            lanes,
            children,
            Scores { truths: scores.observed, ..scores },
            None,
            width,
        ),
        _ => commit_all(step, lanes, children, scores, Some(scores.epoch), width),
    }
}

#[inline(always)]
fn commit_all(
    step: usize,
    lanes: &mut [Lane<impl Operators>],
    children: &[u64],
    scores: Scores,
    epoch: Option<u64>,
    width: impl Width,
) -> Result<bool, Halt> {
    let (count, words) = (lanes.len(), width.words());
    let (observed, truths, children) =
        (&scores.observed[..count], &scores.truths[..count], &children[..count * words]);
    let mut is_at_target = false;
    for (at, (stepper, mating)) in lanes.iter_mut().enumerate() {
        let score = Score { observed: observed[at], truth: truths[at] };
        is_at_target |=
            stepper.commit(step, *mating, &children[at * words..][..words], score, epoch)?;
    }
    Ok(is_at_target)
}
