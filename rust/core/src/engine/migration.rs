//! Migration: every few generations, each island sends copies of some members to its neighbours.

use super::island::Island;
use super::schemes::admit;
use super::{Setup, neighbourhoods};
use crate::graph::Neighbourhoods;
use crate::population::lineage::Origin;
use crate::population::{Members, Needs, Population};
use crate::replacement::{self, Child, Replacement};
use crate::selection::{self, Selection};
use crate::spec::{self, Scheme};
use crate::support::control::{Halt, JobControl};
use crate::support::random::Purpose;
use std::cmp::Reverse;
use std::sync::Arc;

/// The branch of an island's streams that migration draws from.
const STREAMS: u64 = u64::MAX;

pub struct Migration {
    pub every: u64,
    graph: Arc<Neighbourhoods>,
    ports: Vec<Port>,
    /// Whether an arrival that equals a member is dropped.
    unique: bool,
    is_generational: bool,
    /// Room for the slots of one island's migrants.
    slots: Vec<u32>,
}

/// One island's part in migration.
struct Port {
    /// Without one, the fittest members leave.
    selection: Option<Box<dyn Selection>>,
    replacement: Box<dyn Replacement>,
    leavers: Members,
    /// The indexes that the island's own algorithm needs.
    needs: Needs,
}

impl Migration {
    /// `setup` is that of island 0.
    pub fn new(setup: Setup, rule: &spec::Islands, islands: &[Island]) -> Self {
        let (algorithm, isa) = (&setup.plan.experiment.algorithm, setup.tuning.isa);
        let (population, block) = (algorithm.population, 32);
        let port = |(index, island): (u64, &Island)| {
            let setup = Setup { seed: setup.seed.branch(index).branch(STREAMS), ..setup };
            let migrants = setup.selection(Purpose::Selection, block);
            let victims = replacement::Setup { population, block, seed: setup.seed, isa };
            Port {
                selection: rule.selection.map(|spec| selection::new(spec, migrants, setup.rules)),
                replacement: replacement::new(rule.replacement, victims, setup.rules),
                leavers: island.population.members.blank(rule.migrants.min(population)),
                needs: island.population.indexes.needs,
            }
        };
        Self {
            every: rule.every,
            graph: neighbourhoods(&setup.plan.islands, &rule.graph),
            ports: (0..).zip(islands).map(port).collect(),
            unique: matches!(algorithm.scheme, Scheme::SteadyState { unique: true, .. }),
            is_generational: algorithm.replaces_all_at_once(),
            slots: Vec::new(),
        }
    }

    /// All migrants are picked before any arrives. They arrive in the order of their islands.
    pub fn migrate(&mut self, islands: &mut [Island], control: &JobControl) -> Result<(), Halt> {
        for (source, island) in islands.iter_mut().enumerate() {
            if self.graph.size(source) > 1 {
                self.ports[source].pick(&mut island.population, &mut self.slots)?;
            }
        }
        for source in 0..islands.len() {
            control.check()?;
            for destination in self.graph.neighbours(source) {
                let [from, to] = self
                    .ports
                    .get_disjoint_mut([source, destination])
                    .expect("no island is its own neighbour");
                to.receive(&mut islands[destination].population, &from.leavers, self.unique)?;
            }
        }
        for (Island { population, .. }, port) in islands.iter_mut().zip(&self.ports) {
            if self.is_generational {
                // Between generations, only its slots tell the ages in a generational population.
                population.reset_ages(port.needs);
            } else {
                population.change_needs(port.needs);
            }
        }
        Ok(())
    }
}

impl Port {
    fn pick(&mut self, population: &mut Population, slots: &mut Vec<u32>) -> Result<(), Halt> {
        let (count, words) = (self.leavers.len(), self.leavers.words);
        slots.clear();
        if let Some(selection) = &mut self.selection {
            slots.resize(count, 0);
            population.change_needs(self.needs | selection.needs());
            // Both this selection and the island's own must see every change since they last looked.
            population.indexes.changes.note_all();
            selection.pick_all(&mut population.view(words), slots)?;
            population.indexes.changes.note_all();
        } else if count == 1 {
            slots.push(population.fittest_and_youngest() as u32);
        } else {
            let (keys, ages) = (&population.members.keys, &population.indexes.ages);
            let rank = |&slot: &u32| Reverse((keys[slot as usize], ages.birth(slot as usize)));
            slots.extend(0..keys.len() as u32);
            slots.select_nth_unstable_by_key(count - 1, rank);
            slots.truncate(count);
            slots.sort_unstable_by_key(rank);
        }
        for (place, &slot) in slots.iter().enumerate() {
            self.leavers.copy_member(place, &population.members, slot as usize, words);
        }
        Ok(())
    }

    fn receive(
        &mut self,
        population: &mut Population,
        arrivals: &Members,
        unique: bool,
    ) -> Result<(), Halt> {
        // These indexes each rely on how their own strategy picks its victims.
        let of_own_strategy = Needs::RING | Needs::BEST | Needs::WORST;
        population.change_needs(self.needs.without(of_own_strategy) | self.replacement.needs());
        let population = &mut population.view(arrivals.words);
        for (place, &key) in arrivals.keys.iter().enumerate() {
            if let (Some(tags), Some(originals)) = (&mut population.tags, &arrivals.tags) {
                tags.conceive_copy(&originals.get(place), Origin::Migrant);
            }
            let (genome, truth) = (arrivals.genome(place), arrivals.truth(place));
            admit(
                &mut *self.replacement,
                unique,
                population,
                &Child { genome, key, truth, parents: [0; 2] },
            )?;
        }
        Ok(())
    }
}
