//! Second chance (Castelli, Manzoni and Vanneschi): members of an old population replace the worst.

use super::{Event, Moment};
use crate::engine::Setup;
use crate::population::lineage::Origin;
use crate::population::{Members, Population, WorstTree};
use crate::selection::{self, Selection};
use crate::spec;
use crate::support::control::{Halt, JobControl};
use crate::support::key::Scale;
use crate::support::random::Purpose;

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
    pub fn new(setup: Setup, rule: spec::SecondChance, first: &Members, scale: Scale) -> Self {
        let Setup { plan, tuning, rules, .. } = setup;
        let (spec, bits) = (plan.experiment.algorithm.selection, plan.experiment.bits);
        let block = tuning.block(1, spec.entrants());
        let selection = selection::new(spec, setup.selection(Purpose::Donor, block), rules);
        let old = Population::new(first.clone(), bits, scale, selection.needs(), tuning.isa);
        Self { rule, old, selection, donors: vec![0; block], tree: WorstTree::default() }
    }

    fn refresh(&mut self, population: &mut Population, control: &JobControl) -> Result<(), Halt> {
        let Population { members, indexes } = population;
        if let (Some(old), Some(present)) = (&mut self.old.indexes.mirror, &indexes.mirror) {
            old.clock = present.clock;
        }
        self.tree.rebuild(&members.keys, |slot| indexes.ages.age(slot));
        let (mut left, block) = (self.rule.count, self.donors.len());
        while left > 0 {
            control.check()?;
            let donors = &mut self.donors[..left.min(block)];
            self.selection.pick_all(&mut self.old.view(members.words), donors)?;
            for donor in donors.iter().map(|&donor| donor as usize) {
                let victim = match self.rule.sequential {
                    true => self.tree.inherit_worst(self.old.members.keys[donor], &members.keys),
                    false => self.tree.remove_worst(),
                };
                members.copy_without_tag(victim, &self.old.members, donor, members.words);
                if let (Some(tags), Some(old_tags)) = (&mut members.tags, &self.old.members.tags) {
                    tags.conceive_copy(&old_tags.get(donor), Origin::Donor);
                    tags.seat_child(victim);
                    members.log_score(victim);
                }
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
        control: &JobControl,
    ) -> Result<Option<usize>, Halt> {
        if !now.generation.is_multiple_of(self.rule.every) {
            return Ok(None);
        }
        if now.generation > 0 {
            self.refresh(population, control)?;
        }
        self.old.copy_from(population);
        Ok(Some(0))
    }

    fn memory(&self) -> Option<&Members> {
        Some(&self.old.members)
    }
}
