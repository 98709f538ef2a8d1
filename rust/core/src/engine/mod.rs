//! One replicate of a genetic algorithm: it breeds, and accepts the fitness of what it bred.

mod events;
pub mod footprint;
mod island;
pub mod measures;
mod migration;
pub mod moments;
pub(crate) mod predrawn;
pub mod recorder;
pub(crate) mod replicate;
pub mod schedule;
pub(crate) mod schemes;
pub(crate) mod step;

pub(crate) use island::Island;

use crate::custom::Rules;
use crate::graph::Neighbourhoods;
use crate::selection;
use crate::spec::{Experiment, Graph, Replacement, Scheme, Selection};
use crate::support::random::{Purpose, Seed};
use crate::support::tuning::Tuning;
use schedule::Schedule;
use std::sync::{Arc, OnceLock};

/// An experiment that the engine can run, with what all its replicates share.
#[derive(Debug)]
pub struct Plan {
    pub experiment: Experiment,
    pub schedule: Schedule,
    pub replicate_bytes: u64,
    /// The graphs of the cells and of the islands, built when a replicate first needs them.
    cells: OnceLock<Arc<Neighbourhoods>>,
    islands: OnceLock<Arc<Neighbourhoods>>,
}

impl Plan {
    /// The error says why the experiment cannot be run.
    pub fn new(experiment: Experiment) -> Result<Self, String> {
        check_structure(&experiment)?;
        let schedule = Schedule::new(&experiment)?;
        let replicate_bytes = footprint::replicate_bytes(&experiment)?;
        let (cells, islands) = Default::default();
        Ok(Self { experiment, schedule, replicate_bytes, cells, islands })
    }
}

/// Refuses the combinations with islands and cells for which the engine has no meaning.
fn check_structure(Experiment { algorithm, change, .. }: &Experiment) -> Result<(), &'static str> {
    let is_custom = |selection| matches!(selection, Selection::Custom { .. });
    if let Scheme::Cellular { graph, .. } = &algorithm.scheme {
        if graph.nodes() != algorithm.population {
            return Err("a cellular GA has one member in each node of its graph");
        }
        if is_custom(algorithm.selection) {
            return Err("a cellular GA cannot have a custom selection");
        }
    }
    let Some(islands) = &algorithm.islands else { return Ok(()) };
    if change.is_some() {
        return Err("islands cannot run a changing problem");
    }
    if algorithm.asynchronous().is_some() || matches!(algorithm.scheme, Scheme::Cellular { .. }) {
        return Err("an island cannot be asynchronous or cellular");
    }
    if islands.selection.is_some_and(is_custom) {
        return Err("migrants cannot be picked by a custom selection");
    }
    use Replacement::{Conservative, Custom, DeterministicCrowding, Parent};
    match islands.replacement {
        Conservative {} | Parent {} | DeterministicCrowding {} | Custom { .. } => {
            Err("migrants need a built-in replacement that has no part for parents")
        }
        _ => Ok(()),
    }
}

/// What the parts of one island are built from.
#[derive(Clone, Copy)]
pub(crate) struct Setup<'a> {
    plan: &'a Plan,
    /// The island's own.
    seed: Seed,
    tuning: Tuning,
    rules: &'a Rules,
}

impl Setup<'_> {
    /// For a selection from the island's members, which draws `block` tournaments at a time.
    fn selection(self, purpose: Purpose, block: usize) -> selection::Setup {
        let population = self.plan.experiment.algorithm.population;
        selection::Setup { population, block, seed: self.seed, purpose, isa: self.tuning.isa }
    }

    /// The matings whose random choices are drawn at a time.
    fn block(self) -> usize {
        let Experiment { algorithm, bits, .. } = &self.plan.experiment;
        self.tuning.block(crate::support::genome::words(*bits), algorithm.selection.entrants())
    }
}

fn neighbourhoods(built: &OnceLock<Arc<Neighbourhoods>>, graph: &Graph) -> Arc<Neighbourhoods> {
    built.get_or_init(|| Neighbourhoods::new(graph).into()).clone()
}
