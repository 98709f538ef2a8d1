//! A stretch of one replicate's steady-state steps in one loop, with a cheap problem compiled in.

use crate::engine::replicate::{Parts, Replicate};
use crate::engine::stepper::{Stepper, Stepping, with_stepping};
use crate::fitness::{Score, Scorer};
use crate::population::Truth;
use crate::problems::{Problem, one_max};
use crate::replacement::Child;
use crate::support::genome::{Width, with_width};
use crate::support::isa::Isa;
use crate::support::key::Key;
use crate::support::watch::Halt;

/// The steps that were taken, and why no more were: a child that beat the record, or a halt.
type Ending = (usize, Result<Option<Score>, Halt>);

/// The steady-state loop. `epoch` is given where the members' true fitness is kept.
#[inline(always)]
fn evolve(
    mut stepper: impl Stepper,
    genome: &mut [u64],
    (record, epoch): (Score, Option<u64>),
    mut evaluate: impl FnMut(&mut [u64]) -> Option<Score>,
) -> Ending {
    for step in 0..stepper.steps() {
        let parents = match stepper.select(step) {
            Ok(parents) => parents,
            Err(halt) => return (step, Err(halt)),
        };
        stepper.vary(step, parents, genome);
        let Some(score) = evaluate(genome) else { return (step, Err(Halt::Stopped)) };
        let truth = epoch.map(|epoch| Truth { key: score.truth, epoch });
        if let Err(halt) = stepper.insert(&Child { genome, key: score.observed, parents }, truth) {
            return (step, Err(halt));
        }
        if score.beats(record) {
            return (step + 1, Ok(Some(score)));
        }
    }
    (stepper.steps(), Ok(None))
}

/// Takes some steps. `child` is room for one genome.
pub fn stretch(
    replicate: &mut Replicate,
    scorer: &mut Scorer,
    child: &mut [u64],
    isa: Isa,
) -> Result<(), Halt> {
    let room = replicate.room().min(scorer.stride);
    let parts = replicate.parts().expect("single steps come next");
    let steps = room.min(parts.scheme.ready());
    let stretch = Stretch { parts, steps, child, isa };
    let (steps, ending) = with_width!(stretch.child.len(), width => stretch.take(width, scorer));
    replicate.stepped(steps);
    ending.map(drop)
}

struct Stretch<'a> {
    parts: Parts<'a>,
    steps: usize,
    child: &'a mut [u64],
    isa: Isa,
}

impl Stretch<'_> {
    /// Picks the loop. Each is compiled many times over, so only those that pay are there.
    fn take<W: Width>(self, width: W, scorer: &mut Scorer) -> Ending {
        let speciality = self.parts.scheme.speciality(self.parts.recorder.run.evaluations);
        let environment = self.parts.environment.as_deref();
        let (uncertain, epoch) = (environment.is_some(), environment.map_or(0, |it| it.epoch()));
        macro_rules! run {
            ($speciality:expr, $inlined:literal, $uncertain:literal, $fitness:expr) => {
                with_stepping!($speciality, $inlined && W::IS_SHORT, !($inlined && $uncertain), S => {
                    self.run::<S, $inlined, $uncertain, _, _>(width, #[inline(always)] || $fitness)
                })
            };
        }
        let duels = speciality.is_some_and(|(_, duels)| duels);
        match (scorer.fitness.built_in(), uncertain) {
            (Some(Problem::OneMax), false) => run!(speciality, true, false, infallible(one_max)),
            (Some(Problem::FullBlocks(trap)), false) => {
                run!(speciality, true, false, infallible(trap.fitness(width)))
            }
            (_, false) => {
                run!(speciality, false, false, |genome: &mut [u64]| scorer.fitness.key(genome, 0))
            }
            (Some(Problem::OneMax), true) if W::IS_SHORT && duels => {
                run!(speciality, true, true, infallible(one_max))
            }
            (Some(Problem::FullBlocks(trap)), true) if W::IS_SHORT && duels => {
                run!(speciality, true, true, infallible(trap.fitness(width)))
            }
            (_, true) => run!(speciality, false, true, |genome: &mut [u64]| scorer
                .fitness
                .key(genome, epoch)),
        }
    }

    /// `fitness` makes the function inside the loop's own instruction set.
    #[inline(never)]
    fn run<S: Stepping, const INLINED: bool, const UNCERTAIN: bool, W: Width, F>(
        self,
        width: W,
        fitness: impl FnOnce() -> F,
    ) -> Ending
    where
        F: FnMut(&mut [u64]) -> Option<Key>,
    {
        let Self { parts: Parts { scheme, population, environment, recorder }, steps, child, isa } =
            self;
        let (record, evaluations) = (recorder.record, recorder.run.evaluations);
        let ending = width.run_on::<INLINED, _, _>(
            isa,
            population,
            #[inline(always)]
            |population| {
                let stepper =
                    S::stepper(scheme, population.view(width.words()), width, steps, evaluations);
                let mut fitness = fitness();
                width.in_registers(
                    child,
                    #[inline(always)]
                    |child| match environment.filter(|_| UNCERTAIN) {
                        Some(environment) => evolve(
                            stepper,
                            child,
                            (record, Some(environment.epoch())),
                            #[inline(always)]
                            |genome| environment.score(genome, &mut fitness),
                        ),
                        None if UNCERTAIN => {
                            unreachable!("an uncertain fitness has an environment")
                        }
                        None => evolve(
                            stepper,
                            child,
                            (Score::exact(record.truth), None),
                            #[inline(always)]
                            |genome| fitness(genome).map(Score::exact),
                        ),
                    },
                )
            },
        );
        S::finish(scheme, ending.0);
        if let (steps, Ok(Some(score))) = ending {
            recorder.break_record(child, score, steps);
        }
        ending
    }
}

#[inline(always)]
fn infallible(fitness: impl Fn(&[u64]) -> Key) -> impl Fn(&mut [u64]) -> Option<Key> {
    #[inline(always)]
    move |genome| Some(fitness(genome))
}
