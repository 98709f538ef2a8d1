//! The memory that a replicate and its results take, so that work too large is refused in time.

use super::measures::trace_width;
use super::schedule::Schedule;
use crate::population::lineage::Individual;
use crate::spec::{Experiment, Measure, Replacement, Scheme};
use crate::support::genome::words;

const MOST_POPULATION_BYTES: u64 = 1 << 31;

/// An upper estimate for one running replicate. The error says that it is past the limit.
pub fn replicate_bytes(experiment: &Experiment) -> Result<u64, String> {
    let algorithm = &experiment.algorithm;
    let (size, bits) = (algorithm.total_population() as u64, experiment.bits as u64);
    let (genome, islands) = (8 * words(experiment.bits) as u64, algorithm.island_count() as u64);
    let waiting = match algorithm.scheme {
        Scheme::SteadyState { asynchronous: Some(rule), .. } => rule.workers,
        Scheme::Generational { elites, offspring, .. } => elites + offspring,
        Scheme::SteadyState { .. } | Scheme::Cellular { .. } => algorithm.brood() - 1,
    };
    // Second chance keeps an old population, with indexes of its own.
    let copies = 1 + u64::from(algorithm.second_chance.is_some());
    let immigrants = algorithm.immigrants.map_or(0, |immigrants| immigrants.count);
    let migrants = algorithm.islands.as_ref().map_or(0, |islands| islands.migrants);
    let members = copies * size + islands * (waiting + immigrants + migrants) as u64;
    // A user's operator or measure sees a byte for each bit.
    let mirrors = u64::from(algorithm.has_custom_operator()) * copies
        + u64::from(experiment.measures.contains(&Measure::Custom));
    let state = 8 * (members * algorithm.member_state as u64 + islands * algorithm.state as u64);
    let populations = members * (genome + 8) + mirrors * size * bits + state;
    if populations > MOST_POPULATION_BYTES {
        let gibibytes = populations as f64 / f64::from(1 << 30);
        let brood = algorithm.brood();
        let offspring = if brood > algorithm.population {
            format!(" and offspring={brood}")
        } else {
            String::new()
        };
        return Err(format!(
            "population={size}{offspring} with n={bits} takes {gibibytes:.2} GiB, \
             past the limit of 2 GiB for one replicate"
        ));
    }
    let entrants = 3 * algorithm.selection.entrants()
        + algorithm.replacement().map_or(0, Replacement::entrants);
    let truths = u64::from(experiment.is_uncertain()) * 16 * members;
    let (indexes, draws) = (136 * size * copies, 128 * (2 * genome + entrants as u64));
    Ok(populations + truths + indexes + islands * (draws + (1 << 15)))
}

/// An estimate for the results of `rows` replicates, in so many blocks.
pub fn result_bytes(experiment: &Experiment, schedule: &Schedule, rows: u64, blocks: u64) -> u64 {
    let genome = 8 * words(experiment.bits) as u64;
    let columns = if experiment.is_uncertain() { 96 } else { 72 };
    let row = columns
        + 8 * experiment.measures.len() as u64
        + genome
        + 1000 * u64::from(experiment.improvements);
    let trace = 16 * (1 + trace_width(experiment) as u64) * schedule.checkpoints.len() as u64;
    // Merging blocks copies their rows.
    2 * rows * row + blocks * (2000 + trace)
}

/// The most individuals in one replicate's genealogy, and the memory that they take on their way
/// to Python.
pub fn genealogy_size(experiment: &Experiment, schedule: &Schedule) -> (u64, u64) {
    let (algorithm, generations) = (&experiment.algorithm, schedule.generations());
    let islands = algorithm.island_count() as u64;
    let donors = algorithm
        .second_chance
        .map_or(0, |rule| islands * rule.count as u64 * (generations / rule.every));
    let migrants = algorithm.islands.as_ref().map_or(0, |rule| {
        let graph = crate::graph::Neighbourhoods::new(&rule.graph);
        let links: u64 = (0..graph.nodes()).map(|node| graph.size(node) as u64 - 1).sum();
        (links * rule.migrants as u64).saturating_mul(generations / rule.every)
    });
    let individuals = (schedule.evaluations() + donors).saturating_add(migrants);
    // The log's vectors may be half empty, and NumPy gets a copy.
    let each = 3 * (size_of::<Individual>() + 8 * words(experiment.bits)) as u64;
    (individuals, individuals.saturating_mul(each))
}
