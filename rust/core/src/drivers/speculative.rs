//! The driver that speculates, so that a few replicates can fill a batch.
//!
//! A child seldom depends on the last few steps. So each replicate guesses its next few children from
//! the population as it stands, and all the guesses are evaluated as one batch. Then the real steps
//! are taken. A child that equals its guess has its fitness already, and any other is evaluated by
//! itself. Only built-in problems are evaluated ahead of time, since a user's function may count
//! its calls.

use super::{Workbench, common_segment};
use crate::engine::predrawn::{Kind, Loop, run_fastest};
use crate::engine::replicate::{Parts, Replicate};
use crate::engine::step::{Operators, Stepper};
use crate::fitness::{Environment, Fitness, Score};
use crate::support::control::Halt;
use crate::support::genome::Width;
use crate::support::isa::Isa;
use crate::support::key::Key;
use crate::support::rarely;
use std::ops::Range;

/// Takes up to `limit` steps in each replicate, which guesses `ahead` children at a time.
pub fn segment(
    replicates: &mut [&mut Replicate],
    ahead: usize,
    limit: usize,
    workbench: &mut Workbench,
) -> Result<(), Halt> {
    let words = replicates[0].words();
    let (mut parts, steps) = common_segment(replicates, limit);
    let (guesses, speciality) = (parts.len() * ahead, parts[0].speciality());
    workbench.genomes.resize((2 * guesses + 2) * words, 0);
    let (genomes, fitness, isa) =
        (&mut workbench.genomes[..], &mut *workbench.scorer.fitness, workbench.isa);
    let taken =
        run_fastest(speciality, words, Speculation { parts, steps, ahead, genomes, fitness, isa })?;
    for (replicate, steps) in replicates.iter_mut().zip(taken) {
        replicate.count_steps(steps);
    }
    Ok(())
}

struct Speculation<'a> {
    parts: Vec<Parts<'a>>,
    steps: usize,
    ahead: usize,
    /// Room for two rounds of guesses, and for two more genomes.
    genomes: &'a mut [u64],
    fitness: &'a mut dyn Fitness,
    isa: Isa,
}

/// One replicate.
struct Lane<'a, O> {
    stepper: Stepper<'a, O>,
    environment: Option<&'a mut Environment>,
    /// The steps that it takes in this segment, which are fewer if it stops at its target.
    steps: usize,
}

impl Loop for Speculation<'_> {
    /// The steps that each replicate took.
    type Output = Result<Vec<usize>, Halt>;

    #[inline(never)]
    fn run<K: Kind, W: Width>(self, width: W) -> Self::Output {
        let Self { mut parts, steps, ahead, genomes, fitness, isa } = self;
        let (mut lanes, words) = (Vec::with_capacity(parts.len()), width.words());
        for Parts { scheme, population, environment, recorder, .. } in &mut parts {
            let operators =
                K::operators(scheme, population, width, steps, recorder.run.evaluations);
            lanes.push(Lane {
                stepper: Stepper::new(operators, recorder),
                environment: environment.as_deref_mut(),
                steps,
            });
        }
        let (child, genomes) = genomes.split_at_mut(words);
        let (spare, genomes) = genomes.split_at_mut(words);
        let (mut guesses, mut next_guesses) = genomes.split_at_mut(genomes.len() / 2);
        let mut keys = vec![0; lanes.len() * ahead];

        // In a round, each replicate takes the steps that were guessed, and then guesses the next
        // ones while its population is still in the cache. The first round only guesses.
        let mut guessed = 0..0;
        while guessed.start < steps {
            let next = guessed.end..steps.min(guessed.end + ahead);
            for (at, lane) in lanes.iter_mut().enumerate() {
                let scored = Guessed {
                    steps: guessed.start..guessed.end.min(lane.steps),
                    genomes: &guesses[at * guessed.len() * words..],
                    keys: &keys[at * guessed.len()..],
                    fitness,
                    spare,
                };
                let next_guesses =
                    &mut next_guesses[at * next.len() * words..][..next.len() * words];
                match lane.environment {
                    Some(_) => {
                        lane.visit::<true>(scored, child, (next.start, next_guesses), width, isa)?
                    }
                    None => {
                        lane.visit::<false>(scored, child, (next.start, next_guesses), width, isa)?
                    }
                }
            }
            std::mem::swap(&mut guesses, &mut next_guesses);
            if let count @ 1.. = lanes.len() * next.len() {
                fitness.keys(&mut guesses[..count * words], 0, &mut keys[..count]);
            }
            guessed = next;
        }
        let taken: Vec<usize> = lanes.into_iter().map(|lane| lane.steps).collect();
        for (parts, &steps) in parts.into_iter().zip(&taken) {
            K::finish(parts.scheme, steps);
        }
        Ok(taken)
    }
}

/// Some of one replicate's steps. `genomes` and `keys` start with what was guessed for them.
struct Guessed<'a> {
    steps: Range<usize>,
    genomes: &'a [u64],
    keys: &'a [Key],
    fitness: &'a mut dyn Fitness,
    /// The fitness is called on this copy of a child, so that the child can stay in registers.
    spare: &'a mut [u64],
}

impl<O: Operators> Lane<'_, O> {
    /// Takes the steps that were guessed, and then writes the guesses from step `next` on. `child` is
    /// room for a genome. A lane is `UNCERTAIN` if it has an environment.
    #[inline(always)]
    fn visit<const UNCERTAIN: bool>(
        &mut self,
        guessed: Guessed,
        child: &mut [u64],
        (next, guesses): (usize, &mut [u64]),
        width: impl Width,
        isa: Isa,
    ) -> Result<(), Halt> {
        // In a small function of its own, the lane stays in registers.
        width.run_on::<false, _, _>(
            isa,
            self,
            #[inline(always)]
            move |lane| {
                let environment = lane.environment.as_ref().filter(|_| UNCERTAIN);
                let epoch = environment.map(|environment| environment.epoch());
                width.in_registers(
                    child,
                    #[inline(always)]
                    |child| lane.take_steps(guessed, child, epoch),
                )?;
                lane.guess(next, guesses, width);
                Ok(())
            },
        )
    }

    /// Guesses the children from step `first` on, as the problem will see them.
    #[inline(always)]
    fn guess(&mut self, first: usize, guesses: &mut [u64], width: impl Width) {
        // A replicate that has stopped has not taken the steps before these.
        if first >= self.steps {
            return;
        }
        for (ahead, guess) in guesses.chunks_exact_mut(width.words()).enumerate() {
            self.stepper.operators.guess(first + ahead, ahead, guess);
        }
        if let Some(environment) = &self.environment {
            guesses.chunks_exact_mut(width.words()).for_each(|guess| environment.apply_mask(guess));
        }
    }

    /// `epoch` is as for [`Stepper::commit`].
    #[inline(always)]
    fn take_steps(
        &mut self,
        guessed: Guessed,
        child: &mut [u64],
        epoch: Option<u64>,
    ) -> Result<(), Halt> {
        let Guessed { steps, genomes, keys, fitness, spare } = guessed;
        for (step, (guess, &key)) in steps.zip(genomes.chunks_exact(child.len()).zip(keys)) {
            let mating = self.stepper.operators.select(step)?;
            self.stepper.operators.vary(step, mating, child)?;
            let mut evaluate = |genome: &mut [u64]| {
                if genome == guess {
                    return Some(key);
                }
                rarely();
                spare.copy_from_slice(genome);
                fitness.key(spare, 0)
            };
            let score = match &mut self.environment {
                Some(environment) if epoch.is_some() => environment.score(child, evaluate),
                _ => evaluate(child).map(Score::exact),
            };
            if self.stepper.commit(step, mating, child, score.ok_or(Halt::Stopped)?, epoch)? {
                self.steps = step + 1;
                break;
            }
        }
        Ok(())
    }
}
