//! Either scheme, as a source of children that wait for their fitness.

use super::generational::Generational;
use super::steady_state::SteadyState;
use crate::custom::Rules;
use crate::population::{Members, Needs, Population, Scores};
use crate::spec::{Experiment, Scheme};
use crate::support::random::Seed;
use crate::support::tuning::Tuning;
use crate::support::watch::{Halt, Watch};

pub enum Breeder {
    SteadyState(Box<SteadyState>),
    Generational(Box<Generational>),
}

impl Breeder {
    pub fn new(
        experiment: &Experiment,
        first: &Members,
        seed: Seed,
        tuning: Tuning,
        rules: &Rules,
    ) -> Self {
        match experiment.algorithm.scheme {
            Scheme::SteadyState { replacement, unique, .. } => Self::SteadyState(
                SteadyState::new(experiment, replacement, unique, seed, tuning, rules).into(),
            ),
            Scheme::Generational { elites, sampling, .. } => Self::Generational(
                Generational::new(experiment, (elites, sampling), first, seed, tuning, rules)
                    .into(),
            ),
        }
    }

    pub fn needs(&self) -> Needs {
        match self {
            Self::SteadyState(scheme) => scheme.needs(),
            Self::Generational(scheme) => scheme.needs(),
        }
    }

    /// Breeds a step of `count` children, or a whole generation, after `evaluations` were spent.
    #[inline(always)]
    pub fn breed(
        &mut self,
        population: &mut Population,
        count: usize,
        evaluations: u64,
        watch: &Watch,
    ) -> Result<(), Halt> {
        let words = population.members.words;
        match self {
            Self::SteadyState(scheme) => {
                scheme.breed(&mut population.view(words), count, evaluations, watch)
            }
            Self::Generational(scheme) => scheme.breed(population, evaluations, watch),
        }
    }

    #[inline(always)]
    pub fn waiting(&mut self) -> &mut [u64] {
        match self {
            Self::SteadyState(scheme) => scheme.waiting(),
            Self::Generational(scheme) => scheme.waiting(),
        }
    }

    #[inline]
    pub fn waiting_count(&self) -> usize {
        match self {
            Self::SteadyState(scheme) => scheme.waiting_count(),
            Self::Generational(scheme) => scheme.waiting_count(),
        }
    }

    /// Takes the scores of the first children that wait.
    #[inline(always)]
    pub fn accept(&mut self, population: &mut Population, scores: Scores) -> Result<(), Halt> {
        let words = population.members.words;
        match self {
            Self::SteadyState(scheme) => scheme.accept(&mut population.view(words), scores)?,
            Self::Generational(scheme) => scheme.accept(population, scores),
        }
        Ok(())
    }
}
