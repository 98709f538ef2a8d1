//! The driver of one replicate by itself: its steps in one loop, with a cheap problem compiled in.

use super::Workbench;
use crate::engine::predrawn::{Kind, Loop, run_fastest};
use crate::engine::replicate::{Parts, Replicate};
use crate::engine::step::{Operators, Stepper};
use crate::fitness::{Environment, Fitness, LastScored, Score};
use crate::problems::{Problem, one_max};
use crate::support::genome::Width;
use crate::support::isa::Isa;
use crate::support::key::Key;
use crate::support::watch::Halt;

/// The steps that were taken, and whether a halt ended them.
type Ending = (usize, Result<(), Halt>);

/// The steady-state loop. It counts in `taken` up to `steps`. `evaluate` is the problem itself, and
/// answers `None` to give up.
#[inline(always)]
fn evolve(
    mut stepper: Stepper<impl Operators>,
    (taken, steps): (&mut usize, usize),
    child: &mut [u64],
    mut environment: Option<&mut Environment>,
    mut evaluate: impl FnMut(&mut [u64]) -> Option<Key>,
) -> Result<(), Halt> {
    let epoch = environment.as_ref().map(|environment| environment.epoch());
    while *taken < steps {
        let step = *taken;
        let mating = stepper.operators.select(step)?;
        stepper.operators.vary(step, mating, child)?;
        let score = match &mut environment {
            Some(environment) => environment.score(child, &mut evaluate),
            None => evaluate(child).map(Score::exact),
        };
        let is_at_target =
            stepper.commit(step, mating, child, score.ok_or(Halt::Stopped)?, epoch)?;
        *taken += 1;
        if is_at_target {
            break;
        }
    }
    Ok(())
}

/// Takes up to `limit` steps.
pub fn segment(
    replicate: &mut Replicate,
    limit: usize,
    workbench: &mut Workbench,
) -> Result<(), Halt> {
    let (limit, words) = (replicate.allowance().min(limit), replicate.words());
    let mut parts = replicate.parts().expect("single steps come next");
    let (steps, speciality) = (limit.min(parts.scheme.ready()), parts.speciality());
    let Workbench { scorer, isa, is_incremental, genomes } = workbench;
    genomes.resize(words, 0);
    let segment = Segment { parts, steps, child: genomes, isa: *isa };
    let fused = Fused { segment, fitness: scorer.fitness, is_incremental: *is_incremental };
    let (taken, ending) = run_fastest(speciality, words, fused);
    replicate.count_steps(taken);
    ending
}

struct Fused<'a> {
    segment: Segment<'a>,
    fitness: &'a mut dyn Fitness,
    is_incremental: bool,
}

impl Loop for Fused<'_> {
    type Output = Ending;

    /// A call would take as long as the rest of a step, so the cheapest problems are inlined.
    fn run<K: Kind, W: Width>(self, width: W) -> Ending {
        let Self { segment, fitness, is_incremental } = self;
        let (is_exact, isa) = (segment.parts.environment.is_none(), segment.isa);
        match fitness.built_in() {
            Some(Problem::OneMax) if is_exact => segment.run::<K, W, true>(
                width,
                #[inline(always)]
                |_, genome| Some(one_max(genome)),
            ),
            Some(Problem::FullBlocks(trap)) if is_exact => {
                let trap = trap.fitness(width);
                segment.run::<K, W, true>(
                    width,
                    #[inline(always)]
                    move |_, genome| Some(trap(genome)),
                )
            }
            _ => {
                let epoch =
                    segment.parts.environment.as_ref().map_or(0, |environment| environment.epoch());
                segment.run::<K, W, false>(
                    width,
                    #[inline(always)]
                    |last_scored, genome| match is_incremental.then(|| fitness.built_in()).flatten()
                    {
                        Some(problem) => Some(last_scored.key(problem, isa, genome)),
                        None => fitness.key(genome, epoch),
                    },
                )
            }
        }
    }
}

struct Segment<'a> {
    parts: Parts<'a>,
    steps: usize,
    child: &'a mut [u64],
    isa: Isa,
}

impl Segment<'_> {
    /// An `INLINED` problem is exact, and is compiled for the instruction set.
    #[inline(never)]
    fn run<K: Kind, W: Width, const INLINED: bool>(
        self,
        width: W,
        mut evaluate: impl FnMut(&mut LastScored, &mut [u64]) -> Option<Key>,
    ) -> Ending {
        let Self { parts, steps, child, isa } = self;
        let Parts { scheme, population, environment, recorder, last_scored } = parts;
        let ending = width.run_on::<INLINED, _, _>(
            isa,
            population,
            #[inline(always)]
            |population| {
                let operators =
                    K::operators(scheme, population, width, steps, recorder.run.evaluations);
                let stepper = Stepper::new(operators, recorder);
                let environment = if INLINED { None } else { environment };
                let mut taken = 0;
                let ending = width.in_registers(
                    child,
                    #[inline(always)]
                    |child| {
                        evolve(
                            stepper,
                            (&mut taken, steps),
                            child,
                            environment,
                            #[inline(always)]
                            move |genome| evaluate(last_scored, genome),
                        )
                    },
                );
                (taken, ending)
            },
        );
        K::finish(scheme, ending.0);
        ending
    }
}
