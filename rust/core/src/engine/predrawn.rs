//! Loops that are compiled for one algorithm.
//!
//! With tournaments and built-in variation, all of a segment's random choices are drawn before it
//! begins. [`Predrawn`] steps through them without a call or a branch that the algorithm does not
//! need, and does exactly what [`General`] would. [`run_fastest`] picks between the two.

#![allow(unsafe_code)]

use super::schemes::{Draws, Stepwise};
use super::step::{General, Mating, Operators};
use crate::population::{Needs, Population, View};
use crate::replacement::{self, Child, Conservative, KillTournament, Oldest, Replacement, Worst};
use crate::selection::Tournaments;
use crate::support::control::Halt;
use crate::support::genome::{Width, with_width};
use crate::support::tuning::is_enabled;
use crate::variation::breed;
use std::any::Any;
use std::marker::PhantomData;

/// The ways to insert a child that have loops of their own. Any other runs in the general loop.
#[derive(Clone, Copy)]
pub enum Speciality {
    Worst,
    Oldest { elitist: bool },
    KillTournament { elitist: bool },
    Conservative,
    Cells,
}

/// A driver's loop over one segment, which can be compiled for any operators and genome length.
pub trait Loop {
    type Output;

    fn run<K: Kind, W: Width>(self, width: W) -> Self::Output;
}

/// Runs a loop with the fastest operators for a `speciality`, which comes with whether the
/// tournaments are *duels*: the fitter of two always wins.
pub fn run_fastest<L: Loop>(
    speciality: Option<(Speciality, bool)>,
    words: usize,
    work: L,
) -> L::Output {
    fn by_duels<L: Loop, W: Width>(
        speciality: Option<(Speciality, bool)>,
        width: W,
        work: L,
    ) -> L::Output {
        match speciality {
            None => work.run::<AnyAlgorithm, W>(width),
            // On long genomes, the tournaments are too small a part of a step for this to matter.
            Some((speciality, true)) if W::IS_SHORT && is_enabled("duels") => {
                by_insertion::<L, W, true>(speciality, width, work)
            }
            Some((speciality, _)) => by_insertion::<L, W, false>(speciality, width, work),
        }
    }
    fn by_insertion<L: Loop, W: Width, const DUELS: bool>(
        speciality: Speciality,
        width: W,
        work: L,
    ) -> L::Output {
        use Speciality as S;
        match speciality {
            S::Worst => work.run::<ByStrategy<Worst, DUELS>, W>(width),
            S::Oldest { elitist: false } => work.run::<ByStrategy<Oldest<false>, DUELS>, W>(width),
            S::Oldest { elitist: true } => work.run::<ByStrategy<Oldest<true>, DUELS>, W>(width),
            S::KillTournament { elitist: false } => {
                work.run::<ByStrategy<KillTournament<false>, DUELS>, W>(width)
            }
            S::KillTournament { elitist: true } => {
                work.run::<ByStrategy<KillTournament<true>, DUELS>, W>(width)
            }
            S::Conservative => work.run::<ByStrategy<Conservative, DUELS>, W>(width),
            S::Cells => work.run::<ByCell<DUELS>, W>(width),
        }
    }
    let speciality = speciality.filter(|_| is_enabled("predrawn"));
    if !is_enabled("short-genomes") {
        return by_duels(speciality, words, work);
    }
    with_width!(words, width => by_duels(speciality, width, work))
}

/// A kind of [`Operators`], as a type that a loop can be generic over.
pub trait Kind {
    /// Whether it is compiled for duels under a steady-state strategy, the quickest kind of step.
    const HAS_DUELS: bool = false;

    /// For a segment of `steps`, at most [`Stepwise::ready`], after `evaluations` were spent.
    fn operators<'a>(
        scheme: &'a mut Stepwise,
        population: &'a mut Population,
        width: impl Width,
        steps: usize,
        evaluations: u64,
    ) -> impl Operators;

    /// Ends a segment in which so many steps were taken.
    fn finish(scheme: &mut Stepwise, steps: usize) {
        scheme.spend(steps);
    }
}

pub struct AnyAlgorithm;

impl Kind for AnyAlgorithm {
    #[inline(always)]
    fn operators<'a>(
        scheme: &'a mut Stepwise,
        population: &'a mut Population,
        width: impl Width,
        _steps: usize,
        evaluations: u64,
    ) -> impl Operators {
        General { scheme, population: population.view(width.words()), evaluations }
    }

    /// The general operators spend their draws as they go.
    fn finish(_scheme: &mut Stepwise, _steps: usize) {}
}

struct ByStrategy<R, const DUELS: bool>(PhantomData<R>);

impl<R: Replacement, const DUELS: bool> Kind for ByStrategy<R, DUELS> {
    const HAS_DUELS: bool = DUELS;

    #[inline(always)]
    fn operators<'a>(
        scheme: &'a mut Stepwise,
        population: &'a mut Population,
        width: impl Width,
        steps: usize,
        _evaluations: u64,
    ) -> impl Operators {
        let Stepwise::SteadyState(scheme) = scheme else { unreachable!("it has a strategy") };
        let (draws, replacement) = scheme.draws_and_replacement();
        let replacement: &mut dyn Any = replacement;
        let replacement: &mut R = replacement.downcast_mut().expect("it is the speciality");
        Predrawn::<_, _, DUELS>::new(draws, replacement, population, width, steps)
    }
}

struct ByCell<const DUELS: bool>;

impl<const DUELS: bool> Kind for ByCell<DUELS> {
    #[inline(always)]
    fn operators<'a>(
        scheme: &'a mut Stepwise,
        population: &'a mut Population,
        width: impl Width,
        steps: usize,
        _evaluations: u64,
    ) -> impl Operators {
        let Stepwise::Cellular(scheme) = scheme else { unreachable!("it has cells") };
        let insertion =
            IntoCells { cells: scheme.upcoming_cells(), unless_worse: scheme.unless_worse };
        let draws = scheme.draws().expect("it is the speciality");
        Predrawn::<_, _, DUELS>::new(draws, insertion, population, width, steps)
    }
}

/// How [`Predrawn`] lets a child in.
trait Insertion {
    /// All the indexes that the population has, but for its ages.
    fn needs(&self) -> Needs;

    /// As [`Replacement::rival`].
    fn rival(&self, population: &View, ahead: usize) -> Option<usize>;

    fn insert(&mut self, step: usize, population: &mut View, child: &Child) -> Result<(), Halt>;
}

impl<R: Replacement> Insertion for &mut R {
    #[inline(always)]
    fn needs(&self) -> Needs {
        R::needs(self)
    }

    #[inline(always)]
    fn rival(&self, population: &View, ahead: usize) -> Option<usize> {
        R::rival(self, population, ahead)
    }

    #[inline(always)]
    fn insert(&mut self, _step: usize, population: &mut View, child: &Child) -> Result<(), Halt> {
        replacement::insert(*self, population, child)
    }
}

struct IntoCells<'a> {
    /// The cell of each step.
    cells: &'a [u32],
    unless_worse: bool,
}

impl Insertion for IntoCells<'_> {
    #[inline(always)]
    fn needs(&self) -> Needs {
        Needs::NOTHING
    }

    #[inline(always)]
    fn rival(&self, _population: &View, _ahead: usize) -> Option<usize> {
        None
    }

    #[inline(always)]
    fn insert(&mut self, step: usize, population: &mut View, child: &Child) -> Result<(), Halt> {
        replacement::into_cell(population, child, self.cells[step] as usize, self.unless_worse);
        Ok(())
    }
}

struct Predrawn<'a, I, W, const DUELS: bool> {
    population: View<'a>,
    /// Two tournaments for each of `steps`, and a genome's worth of words of each mask.
    tournaments: Tournaments<'a>,
    swaps: &'a [u64],
    flips: &'a [u64],
    steps: usize,
    insertion: I,
    width: W,
}

impl<'a, I: Insertion, W: Width, const DUELS: bool> Predrawn<'a, I, W, DUELS> {
    #[inline(always)]
    fn new(
        draws: Draws<'a>,
        insertion: I,
        population: &'a mut Population,
        width: W,
        steps: usize,
    ) -> Self {
        let (Draws { tournaments, swaps, flips }, population) =
            (draws, population.view(width.words()));
        let tournaments = if DUELS { tournaments.of_size(2) } else { tournaments };
        assert!(steps <= swaps.len(), "so no product below overflows");
        Self {
            tournaments: tournaments.first(2 * steps, population.keys()),
            population,
            swaps: &swaps[..steps * width.words()],
            flips: &flips[..steps * width.words()],
            steps,
            insertion,
            width,
        }
    }

    /// The two tournament winners of `step`, which `ahead` insertions are still to precede.
    #[inline(always)]
    fn winners(&self, step: usize, ahead: usize) -> [usize; 2] {
        let (keys, rival) = (self.population.keys(), self.insertion.rival(&self.population, ahead));
        let tournaments = if DUELS { self.tournaments.of_size(2) } else { self.tournaments };
        assert!(step < self.steps);
        // SAFETY: there are two tournaments for each of `steps`.
        let pair = unsafe { tournaments.pair(step) };
        [pair.winner(0, keys, rival), pair.winner(1, keys, rival)]
    }

    #[inline(always)]
    fn breed(&mut self, step: usize, [first, second]: [usize; 2], child: &mut [u64]) {
        let words = self.width.words();
        let population = self.population.specialised(words, Needs::NOTHING);
        let mask = || step * words..(step + 1) * words;
        assert!(step < self.steps);
        // SAFETY: both were cut to `steps` masks.
        let (swap, flip) =
            unsafe { (self.swaps.get_unchecked(mask()), self.flips.get_unchecked(mask())) };
        breed(&mut child[..words], population.genome(first), population.genome(second), swap, flip);
    }
}

impl<I: Insertion, W: Width, const DUELS: bool> Operators for Predrawn<'_, I, W, DUELS> {
    #[inline(always)]
    fn select(&mut self, step: usize) -> Result<Mating, Halt> {
        // `IntoCells` finds the cell from the step.
        Ok(Mating { parents: self.winners(step, 0), cell: 0 })
    }

    #[inline(always)]
    fn vary(&mut self, step: usize, mating: Mating, child: &mut [u64]) -> Result<(), Halt> {
        self.breed(step, mating.parents, child);
        Ok(())
    }

    #[inline(always)]
    fn insert(&mut self, step: usize, child: &Child, _cell: usize) -> Result<(), Halt> {
        let mut population =
            self.population.specialised(self.width.words(), self.insertion.needs());
        self.insertion.insert(step, &mut population, child)
    }

    #[inline(always)]
    fn guess(&mut self, step: usize, ahead: usize, child: &mut [u64]) {
        self.breed(step, self.winners(step, ahead), child);
    }

    #[inline(always)]
    fn population(&mut self) -> View<'_> {
        self.population.reborrow()
    }
}
