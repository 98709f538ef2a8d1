//! The rules for how many replicates run together, and which drivers are worth timing on them. No
//! choice here changes a result.

use super::choice::{Candidate, Driver, DriverKind};
use crate::engine::Plan;
use crate::problems::{LANES, Source};
use crate::spec::{Experiment, Replacement, Selection};
use crate::support::genome::words;
use crate::support::isa::Isa;
use crate::support::tuning::is_enabled;

/// The genomes that make a call of a vectorized function worth its cost.
const VECTORIZED_BATCH: usize = 256;
/// The genomes that speculation should evaluate at a time.
const SPECULATIVE_BATCH: usize = 4 * LANES;
/// Speculation guesses at most this many children of one replicate at a time.
const MOST_AHEAD: usize = 2 * LANES;
/// How many of the likeliest reaches of speculation are timed.
const REACHES_TIMED: usize = 3;
/// What it takes to put a child in a batch with those of other replicates, and to take it out.
const SHARING_NANOSECONDS: f64 = 8.0;
/// What a wrong guess costs beside its evaluation: the processor expected it to be right.
const MISPREDICTION_NANOSECONDS: f64 = 12.0;
/// Speculation is not tried where guesses last fewer steps than this.
const SHORTEST_HORIZON: usize = 4;
/// What it takes to turn from one replicate to the next in a round of speculation.
const VISIT_NANOSECONDS: f64 = 24.0;
/// The memory of the replicates that run together.
const GROUP_BYTES: u64 = 1 << 28;
/// The genomes and keys that one core can expect to keep in its caches.
const CACHE_BYTES: usize = 1 << 22;
/// Replicates that run together finish together, so a kill loses them all. This bounds that loss.
const GROUP_NANOSECONDS: f64 = 5e9;
/// The time between looks at whether the job was stopped.
const STRIDE_NANOSECONDS: f64 = 4e6;
/// A lone evaluation must take this long before it pays to look for a way round it.
const INCREMENTAL_NANOSECONDS: f64 = 60.0;

/// What is evaluated, as far as that decides the grouping.
#[derive(Clone, Copy)]
pub enum Workload<'a> {
    BuiltIn(&'a Source),
    Function,
    VectorizedFunction,
}

#[derive(Clone, Copy)]
pub struct Grouping<'a> {
    /// The replicates that should run together.
    pub together: usize,
    /// The fewest replicates that make an efficient job.
    pub efficient: usize,
    /// The evaluations between looks at whether the job was stopped.
    pub(super) stride: usize,
    /// Whether a lone child may be scored from its parent.
    pub(super) is_incremental: bool,
    /// The one kind of driver to use, if it can run the replicates.
    pub(super) only: Option<DriverKind>,
    /// The steps for which guesses last, where children can be guessed and a batch saves time.
    pub(super) horizon: Option<usize>,
    /// Roughly what it takes to breed a child, in nanoseconds.
    pub(super) breeding: f64,
    /// The children of one replicate that wait together.
    pub(super) brood: usize,
    pub(super) workload: Workload<'a>,
    pub(super) isa: Isa,
}

impl<'a> Grouping<'a> {
    pub fn new(plan: &Plan, workload: Workload<'a>, isa: Isa, forced: Option<DriverKind>) -> Self {
        let (algorithm, breeding) =
            (&plan.experiment.algorithm, breeding_nanoseconds(&plan.experiment));
        let stride = |nanoseconds: f64| (STRIDE_NANOSECONDS / nanoseconds).ceil() as usize;
        let (brood, fitting) =
            (algorithm.brood(), (GROUP_BYTES / group_member_bytes(plan, workload)).max(1) as usize);
        let alone = Self {
            together: 1,
            efficient: 1,
            stride: stride(breeding),
            is_incremental: false,
            only: forced,
            horizon: None,
            breeding,
            brood,
            workload,
            isa,
        };
        let source = match workload {
            Workload::BuiltIn(source) => source,
            Workload::Function => return alone,
            Workload::VectorizedFunction => {
                let together = fitting.min(VECTORIZED_BATCH);
                let efficient = together.min(VECTORIZED_BATCH.div_ceil(brood));
                return Self {
                    together,
                    efficient,
                    stride: usize::MAX,
                    only: Some(DriverKind::LockStep),
                    ..alone
                };
            }
        };

        let (single, batched) = (alone.in_batch_of(1), alone.in_batch_of(SPECULATIVE_BATCH));
        // Sharing a batch costs time too, so it must save more than that.
        let batches_pay =
            forced.map_or(single - batched > SHARING_NANOSECONDS, |kind| kind != DriverKind::Alone);
        let horizon = horizon(&plan.experiment).filter(|_| batches_pay);

        let mut together = 1;
        if batches_pay && matches!(source, Source::Fixed(_)) {
            let run_nanoseconds = plan.schedule.evaluations() as f64 * (breeding + batched);
            together = LANES
                .div_ceil(brood)
                .min(fitting)
                .min((GROUP_NANOSECONDS / run_nanoseconds) as usize);
            if let Some(horizon) = horizon {
                // Fewer populations stay in a nearer cache. So take only as many as fill a batch at
                // the reach where wrong guesses cost as much as the visits to the replicates do.
                let ahead = (VISIT_NANOSECONDS * horizon as f64
                    / (single + MISPREDICTION_NANOSECONDS))
                    .sqrt()
                    .ceil() as usize;
                let population_bytes =
                    algorithm.total_population() * 8 * (1 + words(plan.experiment.bits));
                together = together
                    .min(SPECULATIVE_BATCH.div_ceil(ahead).next_power_of_two())
                    .min(CACHE_BYTES / population_bytes);
            }
            // Jobs come in powers of two.
            together = 1 << together.max(1).ilog2();
        }
        Self {
            together,
            efficient: together,
            stride: stride(breeding + single).max(LANES),
            is_incremental: single > INCREMENTAL_NANOSECONDS && is_enabled("incremental"),
            horizon,
            ..alone
        }
    }

    /// A guess at the time of an evaluation with its breeding, where the problem's cost is known.
    pub fn nanoseconds(&self) -> Option<f64> {
        let guesses = self.candidates(self.together).into_iter().map(|candidate| candidate.guess);
        guesses.reduce(f64::min).filter(|_| matches!(self.workload, Workload::BuiltIn(_)))
    }

    /// The drivers that are worth timing on a group of this size.
    pub(super) fn candidates(&self, replicates: usize) -> Vec<Candidate> {
        let candidate = |driver, evaluation: f64| Candidate {
            driver,
            guess: self.breeding + evaluation,
            may_surprise: false,
        };
        let mut candidates = Vec::new();
        if let Some(horizon) = self.horizon {
            let reaches = (1..=MOST_AHEAD.ilog2()).map(|power| 1 << power);
            let reaches = reaches.filter(|&ahead| {
                ahead == 2 || (ahead <= horizon && ahead * replicates <= 2 * SPECULATIVE_BATCH)
            });
            candidates.extend(reaches.map(|ahead| {
                let wrong_guesses = (self.in_batch_of(1) + MISPREDICTION_NANOSECONDS)
                    * (ahead - 1) as f64
                    / (2 * horizon) as f64;
                let guessing = self.breeding + VISIT_NANOSECONDS / ahead as f64 + wrong_guesses;
                candidate(
                    Driver::Speculative { ahead },
                    self.in_batch_of(replicates * ahead) + guessing,
                )
            }));
            candidates.sort_by(|one, other| one.guess.total_cmp(&other.guess));
            candidates.truncate(REACHES_TIMED);
        }
        if replicates > 1 {
            candidates.push(candidate(
                Driver::LockStep,
                self.in_batch_of(replicates * self.brood) + SHARING_NANOSECONDS,
            ));
        }
        // Nothing tells beforehand how close the children will be to their parents.
        let may_surprise = self.is_incremental && self.brood == 1;
        candidates.push(Candidate {
            may_surprise,
            ..candidate(Driver::Alone, self.in_batch_of(self.brood))
        });
        if candidates.iter().any(|candidate| Some(candidate.driver.kind()) == self.only) {
            candidates.retain(|candidate| Some(candidate.driver.kind()) == self.only);
        }
        candidates
    }

    /// The words of genome to draw random choices for at a time, in a group of this size.
    pub(super) fn block_words(&self, usual: usize, words: usize, replicates: usize) -> usize {
        match self.horizon {
            // Guesses reach no further than the block does, so it must hold several rounds of them.
            Some(horizon) => {
                (4 * (SPECULATIVE_BATCH / replicates).min(MOST_AHEAD).min(horizon) * words)
                    .clamp(2 * usual, 1 << 16)
            }
            // Short blocks keep many replicates in the cache.
            None if replicates > 1 => usual / 2,
            None => usual,
        }
    }

    /// The nanoseconds of each genome in a batch of this size, or 0 for a user's function.
    fn in_batch_of(&self, genomes: usize) -> f64 {
        let Workload::BuiltIn(source) = self.workload else { return 0.0 };
        source.nanoseconds(self.isa, genomes) / genomes as f64
    }
}

/// Roughly what it costs to select, vary and insert one child.
fn breeding_nanoseconds(Experiment { algorithm, bits, .. }: &Experiment) -> f64 {
    let genomes_read = 1 + algorithm.replacement().map_or(0, Replacement::entrants);
    (2 + 2 * algorithm.selection.entrants() + words(*bits) * genomes_read) as f64
}

/// The steps after which a guess is as good as sure to be wrong, if children can be guessed at all. A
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
    let horizon = algorithm.population.div_ceil(tournament.size);
    (is_predictable && horizon >= SHORTEST_HORIZON).then_some(horizon)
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
