//! Second chance (Castelli, Manzoni and Vanneschi): members of an old population replace the worst.

use crate::experiment::{Experiment, Tuning};
use crate::pool::Watch;
use crate::population::Population;
use crate::support::isa::Isa;
use crate::support::random::{Purpose, Seed};
use crate::tournament::Draws;
use crate::worst_tree::WorstTree;
use serde::Deserialize;

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct SecondChance {
    /// The generations between refreshes.
    pub every: u64,
    pub replacements: usize,
    /// Whether a donor can be the victim of a later one.
    pub sequential: bool,
}

pub struct Reinsertion {
    pub rule: SecondChance,
    /// The population as it stood after the last refresh.
    pub old: Population,
    tournaments: Draws,
    /// The block's tournaments that are spent.
    spent: usize,
    donors: Vec<u32>,
    tree: WorstTree,
    isa: Isa,
}

impl Reinsertion {
    pub fn new(
        of: &Experiment,
        rule: SecondChance,
        first: &Population,
        seed: Seed,
        tuning: Tuning,
    ) -> Self {
        let block = tuning.block(1, of.selection.size);
        Self {
            rule,
            old: first.clone(),
            tournaments: Draws::new(of.selection, block, of.population, seed, Purpose::Donor),
            spent: block,
            donors: Vec::new(),
            tree: WorstTree::default(),
            isa: tuning.isa,
        }
    }

    /// Replaces the worst members, or some of them if the run is stopped.
    pub fn refresh(
        &mut self,
        population: &mut Population,
        age: impl Fn(usize) -> u64,
        watch: &Watch,
    ) {
        self.tree.rebuild(&population.keys, age);
        let mut left = self.rule.replacements;
        while left > 0 && !watch.stopped() {
            if self.spent == self.tournaments.len() {
                self.tournaments.draw(self.isa);
                self.spent = 0;
            }
            self.donors.resize(left.min(self.tournaments.len() - self.spent), 0);
            self.tournaments.winners(self.spent, &self.old.keys, &mut self.donors);
            for &donor in &self.donors {
                let victim = if self.rule.sequential {
                    self.tree.inherit_worst(self.old.keys[donor as usize], &population.keys)
                } else {
                    self.tree.remove_worst()
                };
                population.copy_member(victim, &self.old, donor as usize);
            }
            self.spent += self.donors.len();
            left -= self.donors.len();
        }
    }
}
