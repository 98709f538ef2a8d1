//! Second chance (Castelli, Manzoni and Vanneschi): members of an old population replace the worst.

use super::{Event, Moment};
use crate::custom::Rules;
use crate::population::{Members, Population, WorstTree};
use crate::selection::{self, Selection};
use crate::spec::{self, Experiment};
use crate::support::key::Scale;
use crate::support::random::{Purpose, Seed};
use crate::support::tuning::Tuning;
use crate::support::watch::{Halt, Watch};

pub struct SecondChance {
    rule: spec::SecondChance,
    /// The population as it stood after the last refresh.
    old: Population,
    selection: Box<dyn Selection>,
    /// A block of donors.
    donors: Vec<u32>,
    tree: WorstTree,
}

impl SecondChance {
    pub fn new(
        experiment: &Experiment,
        rule: spec::SecondChance,
        (first, scale): (&Members, Scale),
        seed: Seed,
        tuning: Tuning,
        rules: &Rules,
    ) -> Self {
        let (spec, population) = (experiment.algorithm.selection, first.len());
        let block = tuning.block(1, spec.entrants());
        let setup =
            selection::Setup { population, block, seed, purpose: Purpose::Donor, isa: tuning.isa };
        let selection = selection::new(spec, setup, rules);
        let old =
            Population::new(first.clone(), experiment.bits, scale, selection.needs(), tuning.isa);
        Self { rule, old, selection, donors: vec![0; block], tree: WorstTree::default() }
    }

    fn refresh(&mut self, population: &mut Population, watch: &Watch) -> Result<(), Halt> {
        let Population { members, indexes } = population;
        self.tree.rebuild(&members.keys, |slot| indexes.ages.age(slot));
        let (mut left, block) = (self.rule.count, self.donors.len());
        while left > 0 {
            watch.check()?;
            let donors = &mut self.donors[..left.min(block)];
            self.selection.pick_all(&mut self.old.view(members.words), donors)?;
            for donor in donors.iter().map(|&donor| donor as usize) {
                let victim = match self.rule.sequential {
                    true => self.tree.inherit_worst(self.old.members.keys[donor], &members.keys),
                    false => self.tree.remove_worst(),
                };
                members.copy_member(victim, &self.old.members, donor, members.words);
            }
            left -= donors.len();
        }
        Ok(())
    }
}

impl Event for SecondChance {
    fn next_after(&self, generation: u64) -> u64 {
        (generation + 1).next_multiple_of(self.rule.every)
    }

    fn begin(
        &mut self,
        population: &mut Population,
        now: Moment,
        watch: &Watch,
    ) -> Result<Option<usize>, Halt> {
        if !now.generation.is_multiple_of(self.rule.every) {
            return Ok(None);
        }
        if now.generation > 0 {
            self.refresh(population, watch)?;
        }
        self.old.copy_from(population);
        Ok(Some(0))
    }
}
