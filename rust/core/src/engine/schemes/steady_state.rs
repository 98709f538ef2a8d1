//! The steady-state scheme: each child is bred from the population as it stands, and takes the slot of
//! the victim that a replacement strategy names.

use super::Draws;
use super::workers::Workers;
use crate::engine::Setup;
use crate::engine::predrawn::Speciality;
use crate::population::{Needs, View};
use crate::replacement::{self, Child, Replacement};
use crate::selection::Parents;
use crate::spec::{self, Selection, Ties};
use crate::support::control::Halt;
use crate::support::random::Purpose;
use crate::variation::Variation;

pub struct SteadyState {
    selection: Parents,
    pub(super) replacement: Box<dyn Replacement>,
    pub(super) variation: Variation,
    /// Whether a child that equals a member is dropped.
    pub(super) unique: bool,
    /// Present where evaluation is asynchronous.
    pub(super) workers: Option<Box<Workers>>,
    pub(super) speciality: Option<Speciality>,
}

impl SteadyState {
    pub fn new(setup: Setup, replacement: spec::Replacement, unique: bool) -> Self {
        let Setup { plan, seed, tuning, rules } = setup;
        let (experiment, block, isa) = (&plan.experiment, setup.block(), tuning.isa);
        let algorithm = &experiment.algorithm;
        let parents = setup.selection(Purpose::Selection, 2 * block);
        let victims = replacement::Setup { population: algorithm.population, block, seed, isa };
        let workers = algorithm
            .asynchronous()
            .map(|rule| Workers::new(rule, experiment.bits, seed, isa).into());
        let is_predrawn =
            matches!(algorithm.selection, Selection::Tournament(_)) && workers.is_none();
        Self {
            selection: Parents::new(algorithm.selection, parents, rules),
            replacement: replacement::new(replacement, victims, rules),
            variation: Variation::new(experiment, (1, block), rules, seed, isa),
            unique,
            workers,
            speciality: speciality(replacement).filter(|_| is_predrawn),
        }
    }

    pub fn needs(&self) -> Needs {
        let operators = self.selection.needs() | self.replacement.needs() | self.variation.needs();
        operators | Needs::DUPLICATES.when(self.unique)
    }

    /// The parents of the next child to be evaluated. `waiting` others are bred but not inserted.
    #[inline(always)]
    pub fn select(
        &mut self,
        population: &mut View,
        evaluations: u64,
        waiting: usize,
    ) -> Result<[usize; 2], Halt> {
        let Self { selection, replacement, variation, workers, .. } = self;
        let Some(workers) = workers else {
            return selection.pair(population, replacement.rival(population, waiting));
        };
        workers.next_to_end(
            #[inline(always)]
            |in_flight, child| {
                let parents =
                    selection.pair(population, replacement.rival(population, in_flight))?;
                variation.only_child(population, parents, evaluations, child)?;
                Ok((parents, population.tags.as_mut().map(|tags| tags.child())))
            },
        )
    }

    /// How many steps have their random choices drawn, after drawing a block if none had.
    #[inline]
    pub fn ready(&mut self) -> usize {
        let matings = self.variation.masks.ready();
        self.selection.entrants().map_or(matings, |entrants| matings.min(entrants.ready() / 2))
    }

    /// For a scheme that selects by tournaments.
    #[inline(always)]
    pub fn draws_and_replacement(&mut self) -> (Draws<'_>, &mut dyn Replacement) {
        let tournaments = self.selection.entrants().expect("it has tournaments").upcoming();
        let (swaps, flips) = self.variation.masks.upcoming();
        (Draws { tournaments, swaps, flips }, &mut *self.replacement)
    }

    pub fn spend(&mut self, steps: usize) {
        self.variation.masks.spend(steps);
        self.selection.entrants().expect("it has tournaments").spend(2 * steps);
    }
}

/// Lets an evaluated child or a migrant in, unless it is a duplicate or the strategy drops it.
#[inline(always)]
pub fn admit(
    replacement: &mut dyn Replacement,
    unique: bool,
    population: &mut View,
    child: &Child,
) -> Result<(), Halt> {
    if let Some(tags) = population.tags {
        tags.log_child_score(child.genome, child.key);
    }
    if unique && population.holds(child.genome) {
        return Ok(());
    }
    replacement::insert(replacement, population, child)
}

/// Smith and Vavak's strategies have loops of their own.
fn speciality(replacement: spec::Replacement) -> Option<Speciality> {
    use spec::Replacement::{Conservative, KillTournament, Oldest, Random, Worst};
    match replacement {
        Worst { ties: Ties::Oldest, .. } => Some(Speciality::Worst),
        Oldest { elitist } => Some(Speciality::Oldest { elitist }),
        Random { elitist } | KillTournament { elitist, .. } => {
            Some(Speciality::KillTournament { elitist })
        }
        Conservative {} => Some(Speciality::Conservative),
        _ => None,
    }
}
