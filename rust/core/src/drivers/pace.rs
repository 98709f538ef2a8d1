//! Chooses how replicates are run, from estimates of their costs. No choice changes a result.

use super::estimates::{Estimates, breeding, cheapest};
use super::lookahead::Reach;
use crate::engine::Plan;
use crate::problems::{LANES, LONG_BATCH, Source};
use crate::support::genome::words;
use crate::support::isa::Isa;

/// The genomes that make a call of a vectorized function worth its cost.
const VECTORIZED_BATCH: usize = 256;
/// The memory of the replicates that run together.
const GROUP_BYTES: u64 = 1 << 28;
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
    /// By the size of a group: see [`Self::burst`].
    pub(super) bursts: [u8; LANES + 1],
    /// Whether a steady-state replicate that runs alone looks ahead.
    pub(super) reach: Option<Reach>,
    /// The evaluations between looks at the watch.
    pub(super) stride: usize,
    /// A guess at the time of an evaluation with its breeding, where the problem's cost is known.
    pub nanoseconds: Option<f64>,
}

impl Pace {
    pub fn new(plan: &Plan, workload: Workload, isa: Isa) -> Self {
        let (algorithm, breeding) = (&plan.experiment.algorithm, breeding(&plan.experiment));
        let stride = |nanoseconds: f64| (STRIDE_NANOSECONDS / nanoseconds).ceil() as usize;
        let alone = Self {
            together: 1,
            fewest_together: 2,
            efficient: 1,
            bursts: [1; LANES + 1],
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

        let estimates = Estimates::new(plan, source, isa);
        let each = |genomes| estimates.in_batch_of(genomes);
        let (reach, by_itself) = estimates.alone();
        let seconds_allow =
            GROUP_NANOSECONDS / (plan.schedule.evaluations() as f64 * (breeding + each(LANES)));
        // Half as many populations fit the cache better, if the kernel is as quick on half a batch.
        let is_quick = each(LANES / 2) < 1.1 * each(LANES) && !estimates.has_long_batches;
        let lanes = if is_quick { LANES / 2 } else { LANES };
        let most = lanes
            .div_ceil(algorithm.brood())
            .min(fitting(plan.replicate_bytes))
            .min(seconds_allow as usize);
        // Replicates can share a batch only on one problem, and gain only on a costly one.
        let is_shared = matches!(source, Source::Fixed(_)) && by_itself > breeding;

        let (mut costs, mut bursts) = ([f64::INFINITY; LANES + 1], [1; LANES + 1]);
        for replicates in 1..=if is_shared { most.max(1) } else { 1 } {
            let (burst, cost) = estimates.in_group_of(replicates);
            (bursts[replicates], costs[replicates]) = (burst as u8, cost);
        }
        // Jobs come in powers of two.
        let sizes = (1..=LANES.ilog2()).map(|power| 1 << power);
        let (together, cost) = cheapest((1, costs[1]), sizes.map(|size| (size, costs[size])));
        let fewest = (2..together).find(|&size| costs[size] < costs[1]);
        let shortest_stride = if estimates.has_long_batches { 4 * LONG_BATCH } else { LANES };
        Self {
            together,
            fewest_together: fewest.unwrap_or(together.max(2)),
            efficient: together,
            bursts,
            reach,
            stride: stride(breeding + each(1)).max(shortest_stride),
            nanoseconds: Some(breeding + cost),
        }
    }

    /// The steps that each of so many steady-state replicates takes in a row. With 1, none is guessed.
    pub(super) fn burst(&self, replicates: usize) -> usize {
        self.bursts.get(replicates).map_or(1, |&burst| burst.into())
    }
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
