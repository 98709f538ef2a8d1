//! One population, with all that makes it evolve. An algorithm without islands has just one.

use super::Setup;
use super::events::{self, Event};
use super::schemes::{self, Breeder};
use crate::fitness::Environment;
use crate::population::lineage::Lineage;
use crate::population::{Members, Needs, Population, Tags};
use crate::spec::Measure;
use crate::support::buffer::Buffer;
use crate::support::genome::words;
use crate::support::key::Scale;

pub struct Island {
    pub population: Population,
    pub breeder: Box<dyn Breeder>,
    /// In the order that they happen. The first evaluates the first population.
    pub events: Vec<Box<dyn Event>>,
    /// Present where the fitness changes or is noisy.
    pub environment: Option<Box<Environment>>,
}

impl Island {
    /// `scale` is the problem's own, and `needs` comes on top of what the algorithm needs.
    pub fn new(
        setup: Setup,
        first_genomes: &[u64],
        scale: Scale,
        needs: Needs,
        lineage: Option<Lineage>,
    ) -> Self {
        let (experiment, isa) = (&setup.plan.experiment, setup.tuning.isa);
        let (algorithm, uncertain) = (&experiment.algorithm, experiment.is_uncertain());
        let environment =
            uncertain.then(|| Box::new(Environment::new(experiment, scale, setup.seed, isa)));
        let observed =
            environment.as_ref().map_or(scale, |environment| environment.observed_scale());

        let mut first =
            Members::new(words(experiment.bits), Buffer::copy_of(first_genomes), uncertain);
        let is_tagged = algorithm.state > 0 || algorithm.member_state > 0 || lineage.is_some();
        first.tags = is_tagged.then(|| {
            Tags::new(first.len(), algorithm.state, algorithm.member_state, lineage).into()
        });
        let (breeder, events) =
            (schemes::new(setup, &first), events::scheduled(setup, &first, observed));

        // Ages break ties among an event's victims, among migrants, and for the member that an
        // uncertain run returns. A user's measure can read them.
        let tells_ages = uncertain
            || events.len() > 1
            || algorithm.islands.is_some()
            || experiment.measures.contains(&Measure::Custom);
        let needs =
            needs | breeder.needs() | Needs::AGES.when(tells_ages) | Needs::TAGS.when(is_tagged);
        let population = Population::new(first, experiment.bits, observed, needs, isa);
        Self { population, breeder, events, environment }
    }

    /// The island and the slot of the fittest member, the youngest among equals. A later island's
    /// members count as younger.
    pub fn leader(islands: &[Self]) -> (usize, usize) {
        let leaders =
            islands.iter().map(|island| island.population.fittest_and_youngest()).enumerate();
        // Among equals, `max_by_key` takes the last.
        let leader =
            leaders.max_by_key(|&(island, slot)| islands[island].population.members.keys[slot]);
        leader.expect("there is an island")
    }

    /// The present epoch, where the fitness changes or is noisy.
    pub fn epoch(&self) -> Option<u64> {
        self.environment.as_ref().map(|environment| environment.epoch())
    }
}
