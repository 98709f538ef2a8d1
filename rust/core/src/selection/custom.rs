//! A selection that the user wrote.

use super::{Selection, Setup};
use crate::custom::{Caller, Rules};
use crate::population::{Needs, View};
use crate::support::watch::Halt;

pub struct Custom(Caller);

impl Custom {
    pub fn new(draws: usize, setup: Setup, rules: &Rules) -> Self {
        let make = rules.selection.as_ref().expect("a custom selection comes with its rule");
        Self(Caller::new(make(), draws, setup.draws(0)))
    }
}

impl Selection for Custom {
    fn needs(&self) -> Needs {
        Needs::MIRROR
    }

    fn pick(&mut self, population: &mut View) -> Result<usize, Halt> {
        let mirror = population.indexes.mirror.as_ref().expect("the selection asked for it");
        let slot = self.0.call(mirror.arrays(), mirror.oldest(), f64::NAN, [0; 2])?;
        slot.ok_or(Halt::Refused("a custom selection must pick a member"))
    }

    fn weights(&mut self, _population: &mut View) -> Result<Vec<f64>, Halt> {
        Err(Halt::Refused("universal sampling needs probabilities, which a custom selection lacks"))
    }
}
