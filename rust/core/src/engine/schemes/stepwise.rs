//! The schemes whose children enter one at a time, behind one interface.

use super::cellular::Cellular;
use super::steady_state::SteadyState;
use crate::engine::predrawn::Speciality;
use crate::engine::step::Mating;
use crate::population::{Needs, View};
use crate::replacement::{self, Child};
use crate::selection::Tournaments;
use crate::support::control::Halt;
use crate::variation::{Variation, breed};

#[expect(clippy::large_enum_variant, reason = "there is one for each island, already in a box")]
pub enum Stepwise {
    SteadyState(SteadyState),
    Cellular(Cellular),
}

/// The random choices of the coming steps: for each, two tournaments and one mask of each kind.
pub struct Draws<'a> {
    pub tournaments: Tournaments<'a>,
    pub swaps: &'a [u64],
    pub flips: &'a [u64],
}

impl Stepwise {
    pub fn needs(&self) -> Needs {
        match self {
            Self::SteadyState(scheme) => scheme.needs(),
            Self::Cellular(scheme) => scheme.variation.needs(),
        }
    }

    /// Selects for the next child, after `evaluations` were spent. `waiting` other children have
    /// been bred and not yet inserted.
    #[inline(always)]
    pub fn select(
        &mut self,
        population: &mut View,
        evaluations: u64,
        waiting: usize,
    ) -> Result<Mating, Halt> {
        population.indexes.set_clock(evaluations);
        match self {
            Self::SteadyState(scheme) => {
                Ok(Mating { parents: scheme.select(population, evaluations, waiting)?, cell: 0 })
            }
            Self::Cellular(scheme) => scheme.select(population),
        }
    }

    /// Makes the child that was selected for. `evaluations` will be spent before the child's own.
    #[inline(always)]
    pub fn vary(
        &mut self,
        population: &mut View,
        mating: Mating,
        evaluations: u64,
        child: &mut [u64],
    ) -> Result<(), Halt> {
        if let Self::SteadyState(SteadyState { workers: Some(workers), .. }) = self {
            workers.hand_over(population, child);
            return Ok(());
        }
        self.variation().only_child(population, mating.parents, evaluations, child)
    }

    /// Lets a child in, or drops it. `evaluations` includes the child's own.
    #[inline(always)]
    pub fn insert(
        &mut self,
        population: &mut View,
        child: &Child,
        cell: usize,
        evaluations: u64,
    ) -> Result<(), Halt> {
        population.indexes.set_clock(evaluations);
        match self {
            Self::SteadyState(scheme) => {
                super::admit(&mut *scheme.replacement, scheme.unique, population, child)
            }
            Self::Cellular(scheme) => {
                if let Some(tags) = population.tags {
                    tags.log_child_score(child.genome, child.key);
                }
                replacement::into_cell(population, child, cell, scheme.unless_worse);
                Ok(())
            }
        }
    }

    /// As [`Operators::guess`](crate::engine::step::Operators::guess), for a step that is ready. It
    /// needs tournaments.
    #[inline]
    pub fn guess(&mut self, population: &View, ahead: usize, child: &mut [u64]) {
        let (Draws { tournaments, swaps, flips }, rival) = match self {
            Self::SteadyState(scheme) => {
                let (draws, replacement) = scheme.draws_and_replacement();
                (draws, replacement.rival(population, ahead))
            }
            Self::Cellular(scheme) => (scheme.draws().expect("it has tournaments"), None),
        };
        let parent = |which| {
            population.genome(tournaments.winner(2 * ahead + which, population.keys(), rival))
        };
        let start = ahead * child.len();
        breed(child, parent(0), parent(1), &swaps[start..], &flips[start..]);
    }

    /// How many steps have their random choices drawn, after drawing a block if none had.
    #[inline]
    pub fn ready(&mut self) -> usize {
        match self {
            Self::SteadyState(scheme) => scheme.ready(),
            Self::Cellular(scheme) => scheme.ready(),
        }
    }

    /// Spends the random choices of so many steps, which were taken from the [`Draws`].
    pub fn spend(&mut self, steps: usize) {
        match self {
            Self::SteadyState(scheme) => scheme.spend(steps),
            Self::Cellular(scheme) => scheme.spend(steps),
        }
    }

    /// The loop of its own that the next segment may run in, and whether its tournaments are duels.
    /// `needs` is the population's, since such a loop keeps only the indexes that it reads itself.
    #[inline]
    pub fn speciality(&mut self, needs: Needs, evaluations: u64) -> Option<(Speciality, bool)> {
        if !self.variation().is_only_masks(evaluations) {
            return None;
        }
        let (speciality, draws) = match self {
            Self::SteadyState(scheme) => {
                let speciality = scheme.speciality?;
                let (draws, replacement) = scheme.draws_and_replacement();
                (needs.without(Needs::AGES) == replacement.needs())
                    .then_some((speciality, draws))?
            }
            Self::Cellular(scheme) if needs == Needs::NOTHING => {
                (Speciality::Cells, scheme.draws()?)
            }
            Self::Cellular(_) => return None,
        };
        Some((speciality, draws.tournaments.are_duels()))
    }

    /// The simulated clock, if evaluation is asynchronous.
    pub fn time(&self) -> Option<f64> {
        self.workers().map(|workers| workers.time)
    }

    /// The genomes that simulated workers hold, end to end.
    pub fn in_flight(&self) -> impl Iterator<Item = &[u64]> {
        self.workers().into_iter().flat_map(|workers| workers.in_flight())
    }

    fn workers(&self) -> Option<&super::workers::Workers> {
        match self {
            Self::SteadyState(scheme) => scheme.workers.as_deref(),
            Self::Cellular(_) => None,
        }
    }

    #[inline(always)]
    fn variation(&mut self) -> &mut Variation {
        match self {
            Self::SteadyState(scheme) => &mut scheme.variation,
            Self::Cellular(scheme) => &mut scheme.variation,
        }
    }
}
