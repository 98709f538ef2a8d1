//! The rules for how many replicates run together, and which drivers are worth timing on them. No
//! choice here changes a result.

use super::choice::{Driver, DriverKind};
use crate::engine::Plan;
use crate::problems::{LANES, LONG_BATCH, Source};
use crate::spec::{Experiment, Replacement, Selection};
use crate::support::genome::words;
use crate::support::isa::Isa;

/// The genomes that make a call of a vectorized function worth its cost.
const VECTORIZED_BATCH: usize = 256;
/// The genomes that speculation should evaluate at a time, unless longer batches are cheaper still.
const SPECULATIVE_BATCH: usize = 4 * LANES;
/// Speculation guesses at most this many children of one replicate at a time.
const MOST_AHEAD: usize = 2 * LANES;
/// The memory of the replicates that run together.
const GROUP_BYTES: u64 = 1 << 28;
/// The genomes and keys that one core can expect to keep in its caches.
const CACHE_BYTES: usize = 1 << 22;
/// Replicates that run together finish together, so a kill loses them all. This bounds that loss.
const GROUP_NANOSECONDS: f64 = 5e9;
/// The time between looks at whether the job was stopped.
const STRIDE_NANOSECONDS: f64 = 4e6;
/// The longest that a long batch may keep Ctrl-C waiting.
const LONG_BATCH_NANOSECONDS: f64 = 2e7;
/// A lone evaluation must take this long before it pays to look for a way round it.
const INCREMENTAL_NANOSECONDS: f64 = 60.0;

/// What is evaluated, as far as that decides the grouping.
#[derive(Clone, Copy)]
pub enum Workload<'a> {
    BuiltIn(&'a Source),
    Function,
    VectorizedFunction,
}

#[derive(Clone, Copy, Debug)]
pub struct Grouping {
    /// The replicates that should run together.
    pub together: usize,
    /// The fewest replicates that make an efficient job.
    pub efficient: usize,
    /// A guess at the time of an evaluation with its breeding, where the problem's cost is known.
    pub nanoseconds: Option<f64>,
    /// The evaluations between looks at whether the job was stopped.
    pub(super) stride: usize,
    pub(super) is_incremental: bool,
    /// The one kind of driver to use, if it can run the replicates.
    pub(super) only: Option<DriverKind>,
    /// Present where children can be guessed and a batch saves time.
    pub(super) speculation: Option<Speculation>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Speculation {
    /// The genomes that make a batch as cheap as it gets.
    pub batch: usize,
    /// The steps after which about half of all guesses are wrong.
    pub horizon: usize,
}

impl Grouping {
    pub fn new(plan: &Plan, workload: Workload, isa: Isa, forced: Option<DriverKind>) -> Self {
        let (algorithm, breeding) =
            (&plan.experiment.algorithm, breeding_nanoseconds(&plan.experiment));
        let stride = |nanoseconds: f64| (STRIDE_NANOSECONDS / nanoseconds).ceil() as usize;
        let fitting = (GROUP_BYTES / group_member_bytes(plan, workload)).max(1) as usize;
        let alone = Self {
            together: 1,
            efficient: 1,
            nanoseconds: None,
            stride: stride(breeding),
            is_incremental: false,
            only: forced,
            speculation: None,
        };
        let source = match workload {
            Workload::BuiltIn(source) => source,
            Workload::Function => return alone,
            Workload::VectorizedFunction => {
                let together = fitting.min(VECTORIZED_BATCH);
                let efficient = together.min(VECTORIZED_BATCH.div_ceil(algorithm.brood()));
                return Self {
                    together,
                    efficient,
                    stride: usize::MAX,
                    only: Some(DriverKind::LockStep),
                    ..alone
                };
            }
        };

        let each = |genomes: usize| source.nanoseconds(isa, genomes) / genomes as f64;
        let (single, batched, long) = (each(1), each(2 * LANES), each(LONG_BATCH));
        let has_long_batches =
            long < 0.9 * batched && long * (LONG_BATCH as f64) < LONG_BATCH_NANOSECONDS;
        // Sharing a batch costs about as much as breeding does, so it must save more than that.
        let batches_pay =
            forced.map_or(single - batched > breeding, |kind| kind != DriverKind::Alone);
        let batch = if has_long_batches { LONG_BATCH } else { SPECULATIVE_BATCH };
        let speculation = horizon(&plan.experiment)
            .filter(|_| batches_pay)
            .map(|horizon| Speculation { batch, horizon });

        let mut together = 1;
        if batches_pay && matches!(source, Source::Fixed(_)) {
            let run_nanoseconds = plan.schedule.evaluations() as f64 * (breeding + batched);
            together = LANES
                .div_ceil(algorithm.brood())
                .min(fitting)
                .min((GROUP_NANOSECONDS / run_nanoseconds) as usize);
            if let Some(Speculation { batch, horizon }) = speculation {
                // Fewer populations stay in a nearer cache. So take only as many as fill a batch
                // with guesses that are nearly all right.
                let population_bytes =
                    algorithm.total_population() * 8 * (1 + words(plan.experiment.bits));
                together = together
                    .min((32 * batch).div_ceil(horizon).next_power_of_two())
                    .min(CACHE_BYTES / population_bytes);
            }
            // Jobs come in powers of two.
            together = 1 << together.max(1).ilog2();
        }
        let fills_batches = together > 1 || speculation.is_some() || algorithm.brood() >= LANES;
        Self {
            together,
            efficient: together,
            nanoseconds: Some(breeding + if fills_batches { batched } else { single }),
            stride: stride(breeding + single).max(if has_long_batches {
                4 * LONG_BATCH
            } else {
                LANES
            }),
            is_incremental: single > INCREMENTAL_NANOSECONDS,
            speculation,
            ..alone
        }
    }

    /// The drivers that are worth timing on a group of this size, the likeliest first.
    pub(super) fn drivers(&self, replicates: usize) -> Vec<Driver> {
        let mut drivers = Vec::new();
        if let Some(Speculation { batch, horizon }) = self.speculation {
            // The best reach depends on what a wrong guess costs, so its neighbours are timed too.
            let most = MOST_AHEAD.min(horizon / 2).max(2);
            let likeliest =
                (batch / replicates).min((horizon / 16).max(LANES / replicates)).clamp(2, most);
            let reaches = [likeliest, likeliest / 2, 2 * likeliest]
                .into_iter()
                .filter(|ahead| (2..=most).contains(ahead));
            drivers.extend(reaches.map(|ahead| Driver::Speculative { ahead }));
        }
        // Guesses are of little use in a tiny population, or where the replicates fill a batch.
        let guesses_first =
            self.speculation.is_some_and(|speculation| speculation.horizon >= 2 * LANES / 4);
        let first_place = |drivers: &[Driver]| if guesses_first { drivers.len().min(1) } else { 0 };
        drivers.insert(first_place(&drivers), Driver::Alone);
        if replicates > 1 {
            drivers.insert(first_place(&drivers), Driver::LockStep);
        }
        if drivers.iter().any(|driver| Some(driver.kind()) == self.only) {
            drivers.retain(|driver| Some(driver.kind()) == self.only);
        }
        drivers
    }

    /// The words of genome to draw random choices for at a time, in a group of this size.
    pub(super) fn block_words(&self, usual: usize, words: usize, replicates: usize) -> usize {
        match self.speculation {
            // Guesses reach no further than the block does, so it must hold several rounds of them.
            Some(Speculation { batch, .. }) => {
                (4 * (batch / replicates).min(MOST_AHEAD) * words).clamp(2 * usual, 1 << 16)
            }
            // Short blocks keep many replicates in the cache.
            None if replicates > 1 => usual / 2,
            None => usual,
        }
    }
}

/// Roughly what it costs to select, vary and insert one child.
fn breeding_nanoseconds(Experiment { algorithm, bits, .. }: &Experiment) -> f64 {
    let genomes_read = 1 + algorithm.replacement().map_or(0, Replacement::entrants);
    (2 + 2 * algorithm.selection.entrants() + words(*bits) * genomes_read) as f64
}

/// The steps after which about half of all guesses are wrong, if children can be guessed at all. A
/// guess goes wrong about half of the time that one of its entrants has been replaced since.
fn horizon(Experiment { algorithm, noise, .. }: &Experiment) -> Option<usize> {
    let Selection::Tournament(tournament) = algorithm.selection else { return None };
    let is_predictable = algorithm.brood() == 1
        && !algorithm.replaces_all_at_once()
        && algorithm.asynchronous().is_none()
        && algorithm.hypermutation.is_none()
        && !noise.is_some_and(|noise| noise.flip > 0.0)
        // A user's rule can also fail, which would leave some replicates ahead of the others.
        && !algorithm.has_custom_operator();
    is_predictable.then(|| algorithm.population.div_ceil(tournament.size))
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
