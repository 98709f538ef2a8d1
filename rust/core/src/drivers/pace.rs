//! Chooses how replicates are run, from rough costs in nanoseconds. No choice changes a result.

use super::lookahead::Reach;
use crate::engine::Plan;
use crate::problems::Source;
use crate::spec::{Experiment, Replacement, Scheme, Selection};
use crate::support::genome::words;
use crate::support::isa::Isa;

/// The genomes that the batch kernels evaluate at once.
const LANES: usize = 64;
/// The genomes that make a call of a vectorized function worth its cost.
const VECTORIZED_BATCH: usize = 256;
/// The memory of the replicates that run together.
const GROUP_BYTES: u64 = 1 << 28;
/// The genomes and keys that one core can expect to keep in its caches.
const CACHE_BYTES: usize = 1 << 22;
/// Replicates that run together finish together, so a kill loses them all. This bounds that loss.
const GROUP_NANOSECONDS: f64 = 5e9;
/// The time between looks at the watch.
const STRIDE_NANOSECONDS: f64 = 4e6;

/// What is evaluated, as far as that decides the pace.
#[derive(Clone, Copy)]
pub enum Workload<'a> {
    BuiltIn(&'a Source),
    Function,
    VectorizedFunction,
}

#[derive(Clone, Copy, Debug)]
pub struct Pace {
    /// The replicates that should run together, and the fewest for which that still pays.
    pub together: usize,
    pub(super) fewest_together: usize,
    /// The fewest replicates that make an efficient job.
    pub efficient: usize,
    /// Whether a steady-state replicate that runs alone looks ahead.
    pub(super) reach: Option<Reach>,
    /// The evaluations between looks at the watch.
    pub(super) stride: usize,
    /// A guess at the time of an evaluation with its breeding, where the problem's cost is known.
    pub nanoseconds: Option<f64>,
}

impl Pace {
    pub fn new(plan: &Plan, workload: Workload, isa: Isa) -> Self {
        let (algorithm, words) = (&plan.experiment.algorithm, words(plan.experiment.bits));
        let drawn = match algorithm.scheme {
            Scheme::SteadyState { replacement, .. } => replacement.entrants(),
            Scheme::Generational { .. } => 0,
        };
        let breeding = (2 + 2 * algorithm.selection.entrants() + words * (1 + drawn)) as f64;
        let stride = |nanoseconds: f64| (STRIDE_NANOSECONDS / nanoseconds).ceil() as usize;
        let alone = Self {
            together: 1,
            fewest_together: 2,
            efficient: 1,
            reach: None,
            stride: stride(breeding),
            nanoseconds: None,
        };
        let fitting = |bytes: u64| (GROUP_BYTES / bytes).max(1) as usize;
        let source = match workload {
            Workload::BuiltIn(source) => source,
            Workload::Function => return alone,
            Workload::VectorizedFunction => {
                let together = fitting(group_member_bytes(plan, workload)).min(VECTORIZED_BATCH);
                let efficient = together.min(VECTORIZED_BATCH.div_ceil(algorithm.brood()));
                return Self { together, efficient, stride: usize::MAX, ..alone };
            }
        };

        let each = |count: usize| source.nanoseconds(isa, count) / count as f64;
        let (reach, evaluation) = alone_at_best(plan, source, breeding, isa);
        let mut pace = Self { reach, nanoseconds: Some(breeding + evaluation), ..alone };
        pace.stride = stride(breeding + each(1)).max(LANES);
        // Sharing a batch costs a copy, and the populations no longer fit the nearest cache.
        let shared = |replicates: usize| {
            each(replicates * algorithm.brood()) + 4.0 + breeding + cache_misses(plan, replicates)
        };
        let seconds_allow =
            GROUP_NANOSECONDS / (plan.schedule.evaluations() as f64 * (breeding + each(LANES)));
        // Half as many populations fit the cache better, if the kernel is as quick on half a batch.
        let lanes = if each(LANES / 2) < 1.1 * each(LANES) { LANES / 2 } else { LANES };
        let most = lanes
            .div_ceil(algorithm.brood())
            .min(fitting(plan.replicate_bytes))
            .min(seconds_allow as usize);
        // Jobs come in powers of two.
        let most = 1 << most.max(1).ilog2();
        let pays = |&replicates: &usize| shared(replicates) < evaluation;
        let fewest = (2..=most).find(pays).filter(|_| pays(&most));
        if let (Source::Fixed(_), Some(fewest_together)) = (source, fewest) {
            pace = Self {
                together: most,
                efficient: most,
                fewest_together,
                nanoseconds: Some(breeding + shared(most)),
                ..pace
            };
        }
        pace
    }
}

/// What a steady-state step loses, in nanoseconds, where a group's populations overflow the caches.
fn cache_misses(plan: &Plan, replicates: usize) -> f64 {
    let Experiment { algorithm, bits, .. } = &plan.experiment;
    let Scheme::SteadyState { replacement, .. } = algorithm.scheme else { return 0.0 };
    if replicates * algorithm.population * 8 * (1 + words(*bits)) <= CACHE_BYTES {
        return 0.0;
    }
    // The loads of tournaments overlap. Those on the way to a victim wait for each other.
    let victim = match replacement {
        Replacement::Worst { .. } => algorithm.population.ilog2() as usize,
        _ => 3 * replacement.entrants(),
    };
    (2 * algorithm.selection.entrants() + victim) as f64
}

/// The memory of each replicate that runs with others.
pub fn group_member_bytes(plan: &Plan, workload: Workload) -> u64 {
    let experiment = &plan.experiment;
    let waiting = experiment.algorithm.population.max(experiment.algorithm.brood());
    // A vectorized function gets a copy of all that wait, and a byte for each of their bits.
    let batch = waiting * (8 * words(experiment.bits) + experiment.bits);
    plan.replicate_bytes
        + if let Workload::VectorizedFunction = workload { batch as u64 } else { 0 }
}

/// Whether a lone replicate should look ahead, and what an evaluation then costs it.
fn alone_at_best(plan: &Plan, source: &Source, breeding: f64, isa: Isa) -> (Option<Reach>, f64) {
    let algorithm = &plan.experiment.algorithm;
    let brood = algorithm.brood();
    let plain = source.nanoseconds(isa, brood) / brood as f64;
    let bookkeeping = 20.0 + 2.0 * breeding;
    if brood > 1
        || matches!(algorithm.scheme, Scheme::Generational { .. })
        || plain < 3.0 * bookkeeping
    {
        return (None, plain);
    }
    // The j-th guess fails if one of its entrants is among the j members replaced since, so the
    // first failure comes after about the square root of the population.
    let entrants = 2 * algorithm.selection.entrants();
    let until_failure = (2.2 * algorithm.population as f64 / entrants as f64).sqrt();
    let guessing = |batch: usize| {
        let useful =
            1.0 / (1.0 / (until_failure * until_failure) + 1.0 / (batch * batch) as f64).sqrt();
        (source.nanoseconds(isa, batch) + batch as f64 * breeding) / useful + bookkeeping
    };
    let foreseeable = matches!(algorithm.selection, Selection::Tournament(_));
    let batches = [8, 16, 32, LANES]
        .into_iter()
        .filter(|_| foreseeable)
        .map(|batch| (batch, guessing(batch)));
    let (batch, cost) =
        batches.fold((1, plain), |best, other| if other.1 < best.1 { other } else { best });
    (Some(Reach { batch, nanoseconds: cost }), cost)
}
