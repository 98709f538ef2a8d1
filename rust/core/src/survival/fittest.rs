//! (mu, lambda): more children are bred than there is room for.

use super::{Survival, fittest_first};
use crate::population::Members;

/// Beside the elites, the fittest children survive, the earlier among equals, in birth order.
pub struct FittestChildren {
    elites: usize,
    survivors: Vec<u32>,
}

impl FittestChildren {
    pub fn new(elites: usize) -> Self {
        Self { elites, survivors: Vec::new() }
    }
}

impl Survival for FittestChildren {
    fn survive(&mut self, candidates: &mut Members, population: &mut Members) {
        let elites = self.elites;
        fittest_first(&candidates.keys[elites..], population.len() - elites, &mut self.survivors);
        self.survivors.sort_unstable();
        let children = self.survivors.iter().map(|&child| elites + child as usize);
        for (slot, candidate) in (0..elites).chain(children).enumerate() {
            population.copy_member(slot, candidates, candidate, candidates.words);
        }
    }
}
