//! The elites and the children just fill the population.

use super::Survival;
use crate::population::Members;

pub struct Everyone;

impl Survival for Everyone {
    fn survive(&mut self, candidates: &mut Members, population: &mut Members) {
        population.take_from(candidates);
    }
}
