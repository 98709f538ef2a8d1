//! The three parts of a steady-state step, for the loops that take a stretch of such steps.
//!
//! [`General`] runs every strategy. [`Specialised`] does the same for tournaments and one known
//! replacement, without a call or a branch that those do not need.

use super::steady_state::{SteadyState, insert};
use crate::population::{Needs, Truth, View};
use crate::replacement::{Child, Replacement};
use crate::selection::Tournaments;
use crate::support::genome::Width;
use crate::support::watch::Halt;
use crate::variation::breed;
use std::any::{Any, TypeId};
use std::marker::PhantomData;

/// `step` counts from the start of the stretch.
pub trait Stepper {
    /// The length of the stretch.
    fn steps(&self) -> usize;

    fn select(&mut self, step: usize) -> Result<[usize; 2], Halt>;

    fn vary(&mut self, step: usize, parents: [usize; 2], child: &mut [u64]);

    /// Guesses the child of a step that so many others come before, from the population as it stands.
    /// It spends no draw.
    fn guess(&mut self, step: usize, ahead: usize, child: &mut [u64]);

    /// Asks the cache for the parents' genomes.
    fn prefetch(&self, _parents: [usize; 2]) {}

    /// Asks the cache for what the next insertion will touch.
    fn prefetch_victim(&self) {}

    fn insert(&mut self, child: &Child, truth: Option<Truth>) -> Result<(), Halt>;
}

/// A kind of [`Stepper`].
pub trait Stepping {
    /// For a stretch of `steps`, at most [`SteadyState::ready`], after `evaluations` were spent.
    fn stepper<'a>(
        engine: &'a mut SteadyState,
        population: View<'a>,
        width: impl Width,
        steps: usize,
        evaluations: u64,
    ) -> impl Stepper;

    /// Ends a stretch in which so many steps were taken.
    fn finish(_engine: &mut SteadyState, _steps: usize) {}
}

impl SteadyState {
    /// How many steps have their random choices drawn: at least one.
    #[inline]
    pub fn ready(&mut self) -> usize {
        let matings = self.variation.ready();
        self.selection.entrants().map_or(matings, |entrants| matings.min(entrants.ready() / 2))
    }

    /// If a [`Specialised`] stepper may take the next stretch: the replacement's type, and whether
    /// the tournaments are duels.
    #[inline]
    pub fn speciality(&mut self, evaluations: u64) -> Option<(TypeId, bool)> {
        let hypermutates = self.hypermutation.as_ref().is_some_and(|rule| rule.is_due(evaluations));
        let duels = self.selection.entrants()?.block().are_duels();
        let replacement: &dyn Any = &*self.replacement;
        (!self.unique && !hypermutates).then(|| (replacement.type_id(), duels))
    }
}

/// Evaluates `$body` with `$stepping` as the fastest [`Stepping`] for a speciality. Duels get a loop
/// of their own where `$duels_pay`, and other tournaments where `$others_pay`.
macro_rules! with_stepping {
    ($speciality:expr, $duels_pay:expr, $others_pay:expr, $stepping:ident => $body:expr) => {{
        use $crate::replacement::{Conservative, KillTournament, Oldest, Worst};
        $crate::engine::stepper::with_stepping!(
            @among [Worst, Oldest<false>, Oldest<true>, KillTournament<false>, KillTournament<true>, Conservative]
            $speciality, $duels_pay, $others_pay, $stepping => $body
        )
    }};
    (@among [$($replacement:ty),*] $speciality:expr, $duels_pay:expr, $others_pay:expr, $stepping:ident => $body:expr) => {
        match $speciality {
            $(Some((id, duels)) if id == std::any::TypeId::of::<$replacement>() => {
                if $duels_pay && duels {
                    type $stepping = $crate::engine::stepper::Specialised<$replacement, true>;
                    $body
                } else if $others_pay {
                    type $stepping = $crate::engine::stepper::Specialised<$replacement, false>;
                    $body
                } else {
                    type $stepping = $crate::engine::stepper::General;
                    $body
                }
            })*
            _ => {
                type $stepping = $crate::engine::stepper::General;
                $body
            }
        }
    };
}
pub(crate) use with_stepping;

pub struct General;

struct GeneralStepper<'a> {
    engine: &'a mut SteadyState,
    population: View<'a>,
    steps: usize,
    evaluations: u64,
}

impl Stepping for General {
    #[inline(always)]
    fn stepper<'a>(
        engine: &'a mut SteadyState,
        population: View<'a>,
        _width: impl Width,
        steps: usize,
        evaluations: u64,
    ) -> impl Stepper {
        GeneralStepper { engine, population, steps, evaluations }
    }
}

impl Stepper for GeneralStepper<'_> {
    #[inline(always)]
    fn steps(&self) -> usize {
        self.steps
    }

    #[inline(always)]
    fn select(&mut self, _step: usize) -> Result<[usize; 2], Halt> {
        self.engine.select(&mut self.population, 0)
    }

    #[inline(always)]
    fn vary(&mut self, step: usize, parents: [usize; 2], child: &mut [u64]) {
        self.engine.vary(&self.population, parents, self.evaluations + step as u64, child);
    }

    #[inline(always)]
    fn guess(&mut self, _step: usize, ahead: usize, child: &mut [u64]) {
        self.engine.foresee(&self.population, ahead, 0, child);
    }

    #[inline(always)]
    fn insert(&mut self, child: &Child, truth: Option<Truth>) -> Result<(), Halt> {
        self.engine.insert(&mut self.population, child, truth)
    }
}

pub struct Specialised<R, const DUELS: bool>(PhantomData<R>);

struct SpecialisedStepper<'a, R, W, const DUELS: bool> {
    population: View<'a>,
    tournaments: Tournaments<'a>,
    /// A genome's worth of words for each of `steps`.
    swaps: &'a [u64],
    flips: &'a [u64],
    steps: usize,
    replacement: &'a mut R,
    width: W,
}

impl<R: Replacement, const DUELS: bool> Stepping for Specialised<R, DUELS> {
    #[inline(always)]
    fn stepper<'a>(
        engine: &'a mut SteadyState,
        population: View<'a>,
        width: impl Width,
        steps: usize,
        _evaluations: u64,
    ) -> impl Stepper {
        let tournaments = engine.selection.entrants().expect("it is a speciality").upcoming();
        let tournaments = if DUELS { tournaments.of_size(2) } else { tournaments };
        let replacement: &mut dyn Any = &mut *engine.replacement;
        let (swaps, flips) = engine.variation.masks();
        assert!(steps <= swaps.len(), "so no product below overflows");
        SpecialisedStepper::<R, _, DUELS> {
            tournaments: tournaments.first(2 * steps, population.keys()),
            population,
            swaps: &swaps[..steps * width.words()],
            flips: &flips[..steps * width.words()],
            steps,
            replacement: replacement.downcast_mut().expect("it is the speciality"),
            width,
        }
    }

    fn finish(engine: &mut SteadyState, steps: usize) {
        engine.variation.spend(steps);
        engine.selection.entrants().expect("it is a speciality").spend(2 * steps);
    }
}

impl<R: Replacement, W, const DUELS: bool> SpecialisedStepper<'_, R, W, DUELS> {
    /// The parents of a step that so many others come before.
    #[inline(always)]
    fn winners(&self, step: usize, ahead: usize) -> [usize; 2] {
        let (keys, rival) =
            (self.population.keys(), self.replacement.rival(&self.population, ahead));
        assert!(step < self.steps);
        // SAFETY: there are two tournaments for each of `steps`.
        let pair = unsafe {
            (if DUELS { self.tournaments.of_size(2) } else { self.tournaments }).pair(step)
        };
        [pair.winner(0, keys, rival), pair.winner(1, keys, rival)]
    }
}

impl<R: Replacement, W: Width, const DUELS: bool> Stepper for SpecialisedStepper<'_, R, W, DUELS> {
    #[inline(always)]
    fn steps(&self) -> usize {
        self.steps
    }

    #[inline(always)]
    fn select(&mut self, step: usize) -> Result<[usize; 2], Halt> {
        Ok(self.winners(step, 0))
    }

    #[inline(always)]
    fn guess(&mut self, step: usize, ahead: usize, child: &mut [u64]) {
        self.vary(step, self.winners(step, ahead), child);
    }

    #[inline(always)]
    fn vary(&mut self, step: usize, [first, second]: [usize; 2], child: &mut [u64]) {
        let words = self.width.words();
        let population = self.population.specialised(words, Needs::NOTHING);
        let masks = || step * words..(step + 1) * words;
        assert!(step < self.steps);
        // SAFETY: both were cut to `steps` masks.
        let (swap, flip) =
            unsafe { (self.swaps.get_unchecked(masks()), self.flips.get_unchecked(masks())) };
        breed(&mut child[..words], population.genome(first), population.genome(second), swap, flip);
    }

    #[inline(always)]
    fn prefetch(&self, parents: [usize; 2]) {
        parents.into_iter().for_each(|slot| self.population.prefetch(slot * self.width.words()));
    }

    #[inline(always)]
    fn prefetch_victim(&self) {
        if self.replacement.needs().has(Needs::WORST) {
            self.population.indexes.worst.prefetch();
        }
    }

    #[inline(always)]
    fn insert(&mut self, child: &Child, truth: Option<Truth>) -> Result<(), Halt> {
        let mut population =
            self.population.specialised(self.width.words(), self.replacement.needs());
        insert(self.replacement, &mut population, child, truth)
    }
}
