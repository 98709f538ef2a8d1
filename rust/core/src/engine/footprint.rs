//! The memory that a replicate and its results take, so that work too large is refused in time.

use super::recorder::measures;
use super::schedule::Schedule;
use crate::spec::{Experiment, Replacement, Scheme, Selection};
use crate::support::genome::words;

const MOST_POPULATION_BYTES: u64 = 1 << 31;

/// An upper estimate for one running replicate. The error says that it is past the limit.
pub fn replicate_bytes(experiment: &Experiment) -> Result<u64, String> {
    let algorithm = &experiment.algorithm;
    let (size, bits) = (algorithm.population as u64, experiment.bits as u64);
    let genome = 8 * words(experiment.bits) as u64;
    let (waiting, replacement) = match algorithm.scheme {
        Scheme::SteadyState { replacement, offspring, .. } => (offspring - 1, Some(replacement)),
        Scheme::Generational { elites, offspring, .. } => (elites + offspring, None),
    };
    // Second chance keeps an old population, with indexes of its own.
    let copies = 1 + u64::from(algorithm.second_chance.is_some());
    let immigrants = algorithm.immigrants.map_or(0, |immigrants| immigrants.count);
    let members = copies * size + (waiting + immigrants) as u64;
    let custom = matches!(algorithm.selection, Selection::Custom { .. })
        || matches!(replacement, Some(Replacement::Custom { .. }));
    // A user's rule sees a byte for each bit.
    let populations = members * (genome + 8) + u64::from(custom) * copies * size * bits;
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
    let entrants =
        3 * algorithm.selection.entrants() + replacement.map_or(0, Replacement::entrants);
    let truths = u64::from(experiment.is_uncertain()) * 16 * members;
    let (indexes, draws) = (136 * size * copies, 128 * (2 * genome + entrants as u64));
    Ok(populations + truths + indexes + draws + (1 << 15))
}

/// An estimate for the results of `rows` replicates, in so many blocks.
pub fn result_bytes(experiment: &Experiment, schedule: &Schedule, rows: u64, blocks: u64) -> u64 {
    let genome = 8 * words(experiment.bits) as u64;
    let columns = if experiment.is_uncertain() { 96 } else { 72 };
    let row = columns + genome + 1000 * u64::from(experiment.improvements);
    let trace = 16 * (1 + measures(experiment).len() as u64) * schedule.checkpoints.len() as u64;
    // Merging blocks copies their rows.
    2 * rows * row + blocks * (2000 + trace)
}
