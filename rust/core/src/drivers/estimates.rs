//! Rough costs, in nanoseconds, of an evaluation of a built-in problem under each driver.

use super::lookahead::Reach;
use crate::engine::Plan;
use crate::problems::{LANES, LONG_BATCH, Source};
use crate::spec::{Experiment, Replacement, Scheme, Selection};
use crate::support::genome::words;
use crate::support::isa::Isa;

/// The longest that a long batch may keep Ctrl-C waiting.
const MOST_BATCH_NANOSECONDS: f64 = 2e7;
/// The genomes and keys that one core can expect to keep in its caches.
const CACHE_BYTES: usize = 1 << 22;
/// Those that stay in the second-level cache, beside their draws. Only then do long rounds pay.
const NEAR_CACHE_BYTES: usize = 1 << 18;

/// What it costs to select, vary and insert one child.
pub fn breeding(experiment: &Experiment) -> f64 {
    let algorithm = &experiment.algorithm;
    let drawn = match algorithm.scheme {
        Scheme::SteadyState { replacement, .. } => replacement.entrants(),
        Scheme::Generational { .. } => 0,
    };
    (2 + 2 * algorithm.selection.entrants() + words(experiment.bits) * (1 + drawn)) as f64
}

/// Every cost here is for one child, and comes on top of its [`breeding`].
pub struct Estimates<'a> {
    experiment: &'a Experiment,
    source: &'a Source,
    isa: Isa,
    breeding: f64,
    /// Whether the problem's tables are so large that many genomes should share their reading.
    pub has_long_batches: bool,
}

impl<'a> Estimates<'a> {
    pub fn new(plan: &'a Plan, source: &'a Source, isa: Isa) -> Self {
        let (long, short) =
            (source.nanoseconds(isa, LONG_BATCH), source.nanoseconds(isa, 2 * LANES));
        let is_cheaper = long / (LONG_BATCH as f64) < 0.9 * (short / (2 * LANES) as f64);
        let has_long_batches = is_cheaper && long < MOST_BATCH_NANOSECONDS;
        let experiment = &plan.experiment;
        Self { experiment, source, isa, breeding: breeding(experiment), has_long_batches }
    }

    pub fn in_batch_of(&self, genomes: usize) -> f64 {
        self.source.nanoseconds(self.isa, genomes) / genomes as f64
    }

    /// For a lone replicate without bursts, and whether it should look ahead.
    pub fn alone(&self) -> (Option<Reach>, f64) {
        let algorithm = &self.experiment.algorithm;
        let (plain, bookkeeping) =
            (self.in_batch_of(algorithm.brood()), 20.0 + 2.0 * self.breeding);
        if algorithm.brood() > 1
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
            batch as f64 * (self.in_batch_of(batch) + self.breeding) / useful + bookkeeping
        };
        let foreseeable = matches!(algorithm.selection, Selection::Tournament(_));
        let batches = [8, 16, 32, LANES].into_iter().filter(|_| foreseeable);
        let (batch, cost) = cheapest((1, plain), batches.map(|batch| (batch, guessing(batch))));
        // Later guesses are nearly always made again before their turn.
        let steps = (2 * batch).min((2.2 * until_failure).ceil() as usize);
        // Some children are near enough to the last to be scored from it.
        (Some(Reach { batch, steps, nanoseconds: cost }), 0.8 * cost)
    }

    /// For a group of so many replicates, and the burst that is best for it. 1 stands for none.
    pub fn in_group_of(&self, replicates: usize) -> (usize, f64) {
        let algorithm = &self.experiment.algorithm;
        let plain = match replicates {
            1 => self.alone().1,
            // Sharing a batch costs a copy, and the populations no longer fit the nearest cache.
            _ => self.in_batch_of(replicates * algorithm.brood()) + 4.0 + self.breeding,
        };
        let longest = match self.population_bytes(replicates) {
            // A small population soon converges, and then reads little of the tables anyway.
            _ if self.has_long_batches => {
                (replicates * algorithm.population / 14).clamp(2 * LANES, LONG_BATCH)
            }
            ..=NEAR_CACHE_BYTES => 8 * LANES,
            _ => 2 * LANES,
        };
        let rounds = (4..=longest.ilog2()).map(|power| 1 << power);
        let bursts = rounds.map(|genomes| genomes / replicates);
        let bursts =
            bursts.filter(|burst| (2..=algorithm.population.min(2 * LANES)).contains(burst));
        let costs = bursts.filter_map(|burst| Some((burst, self.in_bursts(replicates, burst)?)));
        let (burst, cost) = cheapest((1, plain), costs);
        (burst, cost + self.cache_misses(replicates))
    }

    /// `None` where children cannot be guessed.
    fn in_bursts(&self, replicates: usize, burst: usize) -> Option<f64> {
        use Replacement::{Conservative, Custom, KillTournament, Oldest, Random, Worst};
        let Experiment { algorithm, noise, .. } = self.experiment;
        let (
            Scheme::SteadyState { replacement, unique, offspring: 1 },
            Selection::Tournament(tournament),
        ) = (algorithm.scheme, algorithm.selection)
        else {
            return None;
        };
        if algorithm.hypermutation.is_some() || noise.is_some_and(|noise| noise.flip > 0.0) {
            return None;
        }
        let general_loop = match replacement {
            // A user's rule can fail, which would leave some replicates ahead of the others.
            Custom { .. } => return None,
            Worst { .. }
            | Random { .. }
            | Oldest { .. }
            | KillTournament { .. }
            | Conservative {}
                if !unique =>
            {
                0.0
            }
            _ => 8.0,
        };
        // A guess fails about half of the time that one of its entrants has been replaced since.
        let failing = 0.5 * (tournament.size * (burst - 1)) as f64 / algorithm.population as f64;
        let (per_burst, per_round) = (16.0 / burst as f64, 64.0 / (replicates * burst) as f64);
        let comparing = 0.5 * (words(self.experiment.bits) - 1) as f64;
        let guessing = self.breeding + comparing + general_loop + per_burst + per_round;
        Some(
            self.in_batch_of(replicates * burst)
                + guessing
                + failing * (self.in_batch_of(1) + 12.0),
        )
    }

    fn population_bytes(&self, replicates: usize) -> usize {
        replicates * self.experiment.algorithm.population * 8 * (1 + words(self.experiment.bits))
    }

    /// What a steady-state step loses where a group's populations overflow the caches.
    fn cache_misses(&self, replicates: usize) -> f64 {
        let algorithm = &self.experiment.algorithm;
        let Scheme::SteadyState { replacement, .. } = algorithm.scheme else { return 0.0 };
        if self.population_bytes(replicates) <= CACHE_BYTES {
            return 0.0;
        }
        // The loads of tournaments overlap. Those on the way to a victim wait for each other.
        let victim = match replacement {
            Replacement::Worst { .. } => algorithm.population.ilog2() as usize,
            _ => 3 * replacement.entrants(),
        };
        (2 * algorithm.selection.entrants() + victim) as f64
    }
}

/// The choice of the least cost, the earlier among equals.
pub fn cheapest(first: (usize, f64), others: impl Iterator<Item = (usize, f64)>) -> (usize, f64) {
    others.fold(first, |best, other| if other.1 < best.1 { other } else { best })
}
