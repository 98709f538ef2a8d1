//! A scheme's selection of parents.

use super::{Entrants, Selection, Setup, Tournament};
use crate::custom::Rules;
use crate::population::{Needs, View};
use crate::spec;
use crate::support::control::Halt;

/// Tournaments are compiled into the loops. Any other selection is called through its trait.
pub enum Parents {
    Tournaments(Box<Tournament>),
    Other(Box<dyn Selection>),
}

impl Parents {
    pub fn new(spec: spec::Selection, setup: Setup, rules: &Rules) -> Self {
        match spec {
            spec::Selection::Tournament(rule) => {
                Self::Tournaments(Tournament::new(rule, setup).into())
            }
            other => Self::Other(super::new(other, setup, rules)),
        }
    }

    pub fn needs(&self) -> Needs {
        if let Self::Other(other) = self { other.needs() } else { Needs::NOTHING }
    }

    #[inline(always)]
    pub fn entrants(&mut self) -> Option<&mut Entrants> {
        if let Self::Tournaments(tournament) = self { Some(&mut tournament.entrants) } else { None }
    }

    /// Two parents, picked independently. A `rival` competes to be each of them.
    #[inline(always)]
    pub fn pair(
        &mut self,
        population: &mut View,
        rival: Option<usize>,
    ) -> Result<[usize; 2], Halt> {
        Ok(match (self, rival) {
            (Self::Tournaments(tournament), _) => {
                [tournament.play(population, rival), tournament.play(population, rival)]
            }
            (Self::Other(other), None) => [other.pick(population)?, other.pick(population)?],
            (Self::Other(other), Some(rival)) => {
                [other.pick_against(population, rival)?, other.pick_against(population, rival)?]
            }
        })
    }

    /// As [`Selection::pick_all`].
    #[inline(always)]
    pub fn pick_all(&mut self, mut population: View, parents: &mut [u32]) -> Result<(), Halt> {
        match self {
            Self::Tournaments(tournament) => tournament.pick_all(&mut population, parents),
            Self::Other(other) => other.pick_all(&mut population, parents),
        }
    }
}
