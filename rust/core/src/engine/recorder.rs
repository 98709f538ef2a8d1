//! What one replicate keeps: its best so far, and a measurement at each checkpoint.

use super::island::Island;
use super::measures::trace_width;
use crate::fitness::{SUM_UNIT, Score};
use crate::population::Scores;
use crate::spec::Experiment;
use crate::support::genome::words;
use crate::support::isa::Isa;
use crate::support::key::{Key, Scale, fittest};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stopped {
    Budget,
    Target,
    Interrupted,
    Stagnation,
}

impl Stopped {
    /// Stored results hold indices into this, so its order is fixed.
    pub const NAMES: [&str; 4] = ["budget", "target", "interrupted", "stagnation"];
}

/// The result of one replicate. Fitness is true fitness, and NaN where that is not known.
#[derive(Clone, Debug)]
pub struct Run {
    /// The fitness of the first evaluation.
    pub first: f64,
    pub best: f64,
    /// 0 where the fitness changes or is noisy.
    pub best_at: u64,
    pub genome: Vec<u64>,
    pub final_best: f64,
    pub final_mean: f64,
    /// The population's best at the checkpoint before the last that was measured.
    pub previous_best: f64,
    pub evaluations: u64,
    /// The first evaluation that reached the goal.
    pub solved_at: Option<u64>,
    pub stopped: Stopped,
    /// Each (evaluation, new best of its epoch), if asked for.
    pub improvements: Vec<(u64, f64)>,
    /// The last value of each of the experiment's measures, and then the simulated time if any.
    pub measures: Vec<f64>,
    /// The last three have a meaning only where the fitness changes or is noisy.
    pub best_observed: f64,
    pub online: f64,
    pub offline: f64,
}

pub(crate) struct Recorder {
    /// The best observed key so far, and the best true one since the epoch began.
    pub best_so_far: Score,
    /// The evaluation of `best_so_far.observed`.
    pub improved_at: u64,
    pub run: Run,
    /// For each checkpoint: the best so far, the population's best and mean, and `run.measures`.
    pub trace: Vec<f64>,
    /// The sum, over the first `offline_count` evaluations, of the best of the epoch until then.
    offline_sum: f64,
    offline_count: u64,
    goal: Option<f64>,
    stops_at_goal: bool,
    keeps_improvements: bool,
    truth_is_known: bool,
    /// The problem's own.
    scale: Scale,
    isa: Isa,
}

impl Recorder {
    pub fn new(experiment: &Experiment, scale: Scale, checkpoints: usize, isa: Isa) -> Self {
        let run = Run {
            first: f64::NAN,
            best: f64::NAN,
            best_at: 0,
            genome: vec![0; words(experiment.bits)],
            final_best: f64::NAN,
            final_mean: f64::NAN,
            previous_best: f64::NAN,
            evaluations: 0,
            solved_at: None,
            stopped: Stopped::Interrupted,
            improvements: Vec::new(),
            measures: vec![f64::NAN; trace_width(experiment) - 3],
            best_observed: f64::NAN,
            online: f64::NAN,
            offline: f64::NAN,
        };
        Self {
            best_so_far: Score { observed: Key::MIN, truth: Key::MIN },
            improved_at: 0,
            run,
            trace: Vec::with_capacity(checkpoints * trace_width(experiment)),
            offline_sum: 0.0,
            offline_count: 0,
            goal: experiment.goal,
            stops_at_goal: experiment.stop_at_goal,
            keeps_improvements: experiment.improvements,
            truth_is_known: !experiment.noisy_function,
            scale,
            isa,
        }
    }

    /// Whether it has reached a goal at which it is to stop.
    #[inline]
    pub fn is_at_target(&self) -> bool {
        self.run.solved_at.is_some() && self.stops_at_goal
    }

    /// Looks for a new best among the next evaluations. `genomes` starts with theirs.
    #[inline(always)]
    pub fn observe(&mut self, genomes: &[u64], scores: Scores) {
        // Vector code finds the greatest score quickly. Most generations hold no new best, and no
        // score after the greatest is one.
        let mut greatest = Score::exact(Key::MAX);
        if scores.len() > 16 {
            let greatest_of = |keys| {
                self.isa.run(
                    #[inline(always)]
                    || fittest(keys),
                )
            };
            let observed = greatest_of(scores.observed);
            let same = std::ptr::eq(scores.observed, scores.truths);
            greatest =
                Score { observed, truth: if same { observed } else { greatest_of(scores.truths) } };
        }
        let each = scores.observed.iter().zip(scores.truths);
        let mut each = each.map(|(&observed, &truth)| Score { observed, truth }).enumerate();
        while greatest.beats(self.best_so_far)
            && let Some((at, score)) = each.find(|(_, score)| score.beats(self.best_so_far))
        {
            let words = self.run.genome.len();
            self.improve(&genomes[at * words..][..words], score, at + 1);
        }
    }

    /// Takes a score that beats the best so far. Its evaluation is `ahead` of those counted.
    #[inline(always)]
    pub fn improve(&mut self, genome: &[u64], score: Score, ahead: usize) {
        // Copying here, and not in the call below, lets a loop keep its child in registers.
        if score.observed > self.best_so_far.observed {
            self.run.genome[..genome.len()].copy_from_slice(genome);
        }
        self.improve_score(score, self.run.evaluations + ahead as u64);
    }

    #[cold]
    #[inline(never)]
    fn improve_score(&mut self, score: Score, evaluation: u64) {
        if evaluation == 1 {
            self.run.first = self.scale.value(score.truth);
        }
        if score.observed > self.best_so_far.observed {
            (self.best_so_far.observed, self.improved_at) = (score.observed, evaluation);
        }
        if score.truth <= self.best_so_far.truth {
            return;
        }
        self.best_so_far.truth = score.truth;
        if self.truth_is_known {
            self.sum_offline(evaluation - 1);
            let run = &mut self.run;
            (run.best, run.best_at) = (self.scale.value(score.truth), evaluation);
            if self.keeps_improvements {
                run.improvements.push((evaluation, run.best));
            }
            if self.goal.is_some_and(|goal| self.scale.reaches(score.truth, goal)) {
                run.solved_at.get_or_insert(evaluation);
            }
        }
    }

    /// The next evaluation is the best of its epoch, whatever it scores.
    pub fn next_epoch(&mut self) {
        self.best_so_far.truth = Key::MIN;
    }

    /// Brings the sum for the offline performance up to this many evaluations.
    fn sum_offline(&mut self, evaluations: u64) {
        if evaluations > self.offline_count {
            self.offline_sum +=
                self.run.best / SUM_UNIT * (evaluations - self.offline_count) as f64;
            self.offline_count = evaluations;
        }
    }

    /// Ends the result of a changing or noisy run. Its best is the member that the algorithm would
    /// return, or the best observed genome if the first population was not `evaluated`.
    pub(super) fn report_by_truth(&mut self, islands: &[Island], evaluated: bool) {
        self.sum_offline(self.run.evaluations);
        let run = &mut self.run;
        let (mut observed, mut truth) = (self.best_so_far.observed, None);
        if evaluated {
            let (island, slot) = Island::leader(islands);
            let (island, members) = (&islands[island], &islands[island].population.members);
            observed = members.keys[slot];
            truth = members.truth(slot).filter(|truth| Some(truth.epoch) == island.epoch());
            members.genome(slot).clone_into(&mut run.genome);
        }
        (run.best_observed, run.best_at) = (islands[0].population.indexes.scale.value(observed), 0);
        if run.stopped == Stopped::Interrupted {
            (run.final_best, run.final_mean) = (f64::NAN, f64::NAN);
        }
        if self.truth_is_known {
            let environments = islands.iter().flat_map(|island| &island.environment);
            let shares = environments.map(|environment| environment.online(run.evaluations));
            run.online = shares.reduce(|sum, share| sum + share).expect("the fitness is uncertain");
            run.best = truth.map_or(f64::NAN, |truth| self.scale.value(truth.key));
            run.offline = self.offline_sum / run.evaluations as f64 * SUM_UNIT;
        }
    }

    /// Notes the best and the mean of the members' true keys.
    pub fn note_population(&mut self, keys: &[Key]) {
        let (best, mean) = self.isa.run(
            #[inline(always)]
            || (self.scale.value(fittest(keys)), self.scale.mean(keys)),
        );
        let run = &mut self.run;
        if self.truth_is_known {
            (run.previous_best, run.final_best, run.final_mean) = (run.final_best, best, mean);
        }
    }

    /// Adds the present values to the trace, for this many checkpoints.
    pub fn extend_trace(&mut self, checkpoints: usize) {
        let run = &self.run;
        for _ in 0..checkpoints {
            self.trace.extend_from_slice(&[run.best, run.final_best, run.final_mean]);
            self.trace.extend(&run.measures);
        }
    }
}
