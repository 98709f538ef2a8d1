//! The driver of one replicate by itself: its steps in one loop, with a cheap problem compiled in.

use super::Workbench;
use crate::engine::predrawn::{AnyAlgorithm, Kind, Loop, run_fastest};
use crate::engine::replicate::{Parts, Replicate};
use crate::engine::step::{Operators, Stepper};
use crate::fitness::{Environment, Fitness, Incremental, Score};
use crate::population::View;
use crate::problems::{Problem, one_max};
use crate::support::control::Halt;
use crate::support::genome::Width;
use crate::support::isa::Isa;
use crate::support::key::Key;
use crate::support::tuning::is_enabled;

/// The steps that were taken, and whether a halt ended them.
type Ending = (usize, Result<(), Halt>);

/// The problem itself. It is given the population, the slot of a child's first parent, and the child.
/// It answers `None` to give up.
trait Evaluate: FnMut(&mut View, usize, &mut [u64]) -> Option<Key> {}

impl<F: FnMut(&mut View, usize, &mut [u64]) -> Option<Key>> Evaluate for F {}

/// The steady-state loop. It counts in `taken` up to `steps`.
#[inline(always)]
fn evolve(
    mut stepper: Stepper<impl Operators>,
    (taken, steps): (&mut usize, usize),
    child: &mut [u64],
    mut environment: Option<&mut Environment>,
    mut evaluate: impl Evaluate,
) -> Result<(), Halt> {
    let epoch = environment.as_ref().map(|environment| environment.epoch());
    while *taken < steps {
        let step = *taken;
        let mating = stepper.operators.select(step)?;
        stepper.operators.vary(step, mating, child)?;
        let population = &mut stepper.operators.population();
        let score = match &mut environment {
            Some(environment) => environment.score(
                child,
                #[inline(always)]
                |genome| evaluate(population, mating.parents[0], genome),
            ),
            None => evaluate(population, mating.parents[0], child).map(Score::exact),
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
    let (taken, ending) = match scorer.fitness.built_in() {
        // Beside such a costly evaluation, the general step is quick enough.
        Some(problem) if *is_incremental => {
            let mut incremental =
                Incremental::new(problem, *isa, segment.parts.environment.as_deref());
            segment.run::<AnyAlgorithm, _, false, true>(words, |population, parent, child| {
                Some(incremental.key(population, parent, child))
            })
        }
        _ => run_fastest(speciality, words, Fused { segment, fitness: scorer.fitness }),
    };
    replicate.count_steps(taken);
    ending
}

struct Fused<'a> {
    segment: Segment<'a>,
    fitness: &'a mut dyn Fitness,
}

impl Loop for Fused<'_> {
    type Output = Ending;

    /// A call would take as long as the rest of a step, so the cheapest problems are inlined.
    fn run<K: Kind, W: Width>(self, width: W) -> Ending {
        let Self { segment, fitness } = self;
        let epoch = segment.parts.environment.as_ref().map_or(0, |environment| environment.epoch());
        match fitness.built_in() {
            Some(Problem::OneMax) if segment.is_worth_inlining::<K>() => {
                segment.run_inlined::<K, W>(width, one_max)
            }
            Some(Problem::FullBlocks(trap)) if segment.is_worth_inlining::<K>() => {
                segment.run_inlined::<K, W>(width, trap.fitness(width))
            }
            _ => segment.run::<K, W, false, true>(
                width,
                #[inline(always)]
                |_, _, genome| fitness.key(genome, epoch),
            ),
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
    /// Change and noise slow a step, so only the quickest kinds of step then gain from inlining.
    fn is_worth_inlining<K: Kind>(&self) -> bool {
        (self.parts.environment.is_none() || K::HAS_DUELS) && is_enabled("inlining")
    }

    fn run_inlined<K: Kind, W: Width>(self, width: W, problem: impl Fn(&[u64]) -> Key) -> Ending {
        if K::HAS_DUELS && self.parts.environment.is_some() {
            self.run::<K, W, true, true>(
                width,
                #[inline(always)]
                move |_, _, genome| Some(problem(genome)),
            )
        } else {
            self.run::<K, W, true, false>(
                width,
                #[inline(always)]
                move |_, _, genome| Some(problem(genome)),
            )
        }
    }

    /// An `INLINED` problem is compiled for the instruction set. Unless `MAY_BE_UNCERTAIN`, the
    /// loop is compiled without change and noise.
    #[inline(never)]
    fn run<K: Kind, W: Width, const INLINED: bool, const MAY_BE_UNCERTAIN: bool>(
        self,
        width: W,
        evaluate: impl Evaluate,
    ) -> Ending {
        let Self { parts, steps, child, isa } = self;
        let Parts { scheme, population, environment, recorder } = parts;
        let ending = width.run_on::<INLINED, _, _>(
            isa,
            population,
            #[inline(always)]
            |population| {
                let operators =
                    K::operators(scheme, population, width, steps, recorder.run.evaluations);
                let stepper = Stepper::new(operators, recorder);
                let environment = match (INLINED, MAY_BE_UNCERTAIN) {
                    (_, false) => None,
                    (true, true) => Some(environment.expect("an exact problem has its own loop")),
                    (false, true) => environment,
                };
                let mut taken = 0;
                let ending = width.in_registers(
                    child,
                    #[inline(always)]
                    |child| evolve(stepper, (&mut taken, steps), child, environment, evaluate),
                );
                (taken, ending)
            },
        );
        K::finish(scheme, ending.0);
        ending
    }
}
