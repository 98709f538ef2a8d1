//! A stretch of steady-state steps in a few replicates, each of which takes a burst of steps in turn.
//!
//! A child seldom depends on the last few steps. So each replicate guesses the children of its next
//! burst from the population as it stands, and all the guesses are evaluated as one batch. A real
//! child that differs from its guess is evaluated by itself. Against `lock_step`, fewer replicates
//! fill a batch, and their populations stay in a nearer cache.

use crate::engine::recorder::Recorder;
use crate::engine::replicate::{Parts, Replicate};
use crate::engine::stepper::{Stepper, Stepping, with_stepping};
use crate::fitness::{Environment, Fitness, Score, Scorer};
use crate::population::Truth;
use crate::replacement::Child;
use crate::support::genome::{Width, with_width};
use crate::support::isa::Isa;
use crate::support::key::Key;
use crate::support::rarely;
use crate::support::watch::Halt;
use std::ops::Range;

/// Takes some steps, `burst` at a time, on a built-in problem. The replicates must have spent equally
/// many evaluations, and so they will have, but for those that stop at their target.
pub fn stretch(
    replicates: &mut [&mut Replicate],
    burst: usize,
    scorer: &mut Scorer,
    isa: Isa,
) -> Result<(), Halt> {
    let (mut parts, steps) = super::lock_step::common_stretch(replicates, scorer.stride);
    let words = parts[0].population.members.words;
    let mut stretch = Stretch {
        steps,
        burst,
        guesses: vec![0; parts.len() * burst * words],
        next_guesses: vec![0; parts.len() * burst * words],
        keys: vec![0; parts.len() * burst],
        child: vec![0; words],
        spare: vec![0; words],
        fitness: scorer.fitness,
        isa,
    };
    let taken = with_width!(words, width => stretch.take(&mut parts, width))?;
    replicates.iter_mut().zip(taken).for_each(|(replicate, steps)| replicate.stepped(steps));
    Ok(())
}

struct Stretch<'a> {
    steps: usize,
    burst: usize,
    /// The guesses of one replicate after another, as the problem sees them, and their keys.
    guesses: Vec<u64>,
    keys: Vec<Key>,
    /// Where the guesses of the next burst go, while those above are still in use.
    next_guesses: Vec<u64>,
    child: Vec<u64>,
    spare: Vec<u64>,
    fitness: &'a mut dyn Fitness,
    isa: Isa,
}

struct Lane<'a, S> {
    stepper: S,
    environment: Option<&'a mut Environment>,
    recorder: &'a mut Recorder,
    /// The steps that it takes in this stretch, which are fewer if it stops at its target.
    steps: usize,
}

impl Stretch<'_> {
    /// Returns the steps that each replicate took.
    fn take<W: Width>(&mut self, replicates: &mut [Parts], width: W) -> Result<Vec<usize>, Halt> {
        let first = &mut replicates[0];
        let speciality = first.scheme.speciality(first.recorder.run.evaluations);
        with_stepping!(speciality, W::IS_SHORT, true, S => self.run::<S, W>(replicates, width))
    }

    #[inline(never)]
    fn run<S: Stepping, W: Width>(
        &mut self,
        replicates: &mut [Parts],
        width: W,
    ) -> Result<Vec<usize>, Halt> {
        let (mut lanes, steps) = (Vec::with_capacity(replicates.len()), self.steps);
        for Parts { scheme, population, environment, recorder } in replicates.iter_mut() {
            let (population, spent) = (population.view(width.words()), recorder.run.evaluations);
            let stepper = S::stepper(scheme, population, width, steps, spent);
            lanes.push(Lane { stepper, environment: environment.as_deref_mut(), recorder, steps });
        }
        // The first round only guesses, and the last only steps.
        let mut guessed = 0..0;
        while guessed.start < steps {
            let next = guessed.end..steps.min(guessed.end + self.burst);
            self.round(guessed, next.clone(), &mut lanes, width)?;
            guessed = next;
        }
        let taken: Vec<usize> = lanes.into_iter().map(|lane| lane.steps).collect();
        replicates
            .iter_mut()
            .zip(&taken)
            .for_each(|(parts, &steps)| S::finish(parts.scheme, steps));
        Ok(taken)
    }

    /// Every lane takes `steps`, and guesses those that are `next` while its population is cached.
    #[inline(always)]
    fn round(
        &mut self,
        steps: Range<usize>,
        next: Range<usize>,
        lanes: &mut [Lane<impl Stepper>],
        width: impl Width,
    ) -> Result<(), Halt> {
        let words = width.words();
        for (at, lane) in lanes.iter_mut().enumerate() {
            let burst = Burst {
                steps: steps.start..steps.end.min(lane.steps),
                guesses: &self.guesses[at * steps.len() * words..],
                keys: &self.keys[at * steps.len()..],
                fitness: &mut *self.fitness,
                spare: &mut self.spare,
            };
            let guesses = &mut self.next_guesses[at * next.len() * words..][..next.len() * words];
            let child = &mut self.child;
            // In a function of its own, the lane stays in registers.
            width.run_on::<false, _, _>(
                self.isa,
                lane,
                #[inline(always)]
                move |lane| {
                    width.in_registers(
                        child,
                        #[inline(always)]
                        |child| match lane.environment {
                            Some(_) => burst.take::<true>(lane, child),
                            None => burst.take::<false>(lane, child),
                        },
                    )?;
                    lane.guess(next.start, guesses, width);
                    Ok(())
                },
            )?;
        }
        std::mem::swap(&mut self.guesses, &mut self.next_guesses);
        let count = lanes.len() * next.len();
        if count > 0 {
            self.fitness.keys(&mut self.guesses[..count * words], 0, &mut self.keys[..count]);
        }
        Ok(())
    }
}

impl<S: Stepper> Lane<'_, S> {
    /// Guesses the children from step `first` on, as the problem will see them.
    #[inline(always)]
    fn guess(&mut self, first: usize, guesses: &mut [u64], width: impl Width) {
        for (ahead, guess) in guesses.chunks_exact_mut(width.words()).enumerate() {
            self.stepper.guess(first + ahead, ahead, guess);
        }
        if let Some(environment) = &self.environment {
            guesses.chunks_exact_mut(width.words()).for_each(|guess| environment.disguise(guess));
        }
    }
}

/// The real steps of one lane. `guesses` and `keys` start with what was guessed for them.
struct Burst<'a> {
    steps: Range<usize>,
    guesses: &'a [u64],
    keys: &'a [Key],
    fitness: &'a mut dyn Fitness,
    /// Calls get this copy of a child, so that the child itself needs no address.
    spare: &'a mut [u64],
}

impl Burst<'_> {
    #[inline(always)]
    fn take<const UNCERTAIN: bool>(
        self,
        lane: &mut Lane<impl Stepper>,
        genome: &mut [u64],
    ) -> Result<(), Halt> {
        let Self { steps, guesses, keys, fitness, spare } = self;
        let mut record = lane.recorder.record;
        for (step, (guess, &key)) in steps.zip(guesses.chunks_exact(genome.len()).zip(keys)) {
            let parents = lane.stepper.select(step)?;
            lane.stepper.vary(step, parents, genome);
            let mut evaluate = |genome: &mut [u64]| {
                if genome == guess {
                    return Some(key);
                }
                rarely();
                spare.copy_from_slice(genome);
                fitness.key(spare, 0)
            };
            let (score, truth) = match &mut lane.environment {
                Some(environment) if UNCERTAIN => {
                    let score = environment.score(genome, evaluate).ok_or(Halt::Stopped)?;
                    (score, Some(Truth { key: score.truth, epoch: environment.epoch() }))
                }
                _ => (Score::exact(evaluate(genome).ok_or(Halt::Stopped)?), None),
            };
            lane.stepper.insert(&Child { genome, key: score.observed, parents }, truth)?;
            if score.beats(if UNCERTAIN { record } else { Score::exact(record.truth) }) {
                spare.copy_from_slice(genome);
                lane.recorder.break_record(spare, score, step + 1);
                record = lane.recorder.record;
                if lane.recorder.is_at_target() {
                    lane.steps = step + 1;
                    break;
                }
            }
        }
        Ok(())
    }
}
