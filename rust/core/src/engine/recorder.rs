//! What one replicate keeps: its best so far, and a measurement at each checkpoint.

use crate::fitness::{Environment, SUM_UNIT, Score};
use crate::population::{Members, Population, Scores};
use crate::spec::Experiment;
use crate::support::isa::Isa;
use crate::support::key::{Key, Scale, fittest};

/// What the trace holds at each checkpoint, in order. Diversity is there only if it is asked for.
pub const MEASURES: [&str; 4] = ["best", "current_best", "current_mean", "diversity"];

pub fn measures(experiment: &Experiment) -> &'static [&'static str] {
    &MEASURES[..3 + usize::from(experiment.diversity)]
}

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
    /// The last three have a meaning only where the fitness changes or is noisy.
    pub best_observed: f64,
    pub online: f64,
    pub offline: f64,
}

pub(crate) struct Recorder {
    /// The best observed key so far, and the best true one since the epoch began.
    pub record: Score,
    /// The evaluation of `record.observed`.
    pub improved_at: u64,
    pub run: Run,
    /// The measures, checkpoint by checkpoint.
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
            genome: Vec::new(),
            final_best: f64::NAN,
            final_mean: f64::NAN,
            previous_best: f64::NAN,
            evaluations: 0,
            solved_at: None,
            stopped: Stopped::Interrupted,
            improvements: Vec::new(),
            best_observed: f64::NAN,
            online: f64::NAN,
            offline: f64::NAN,
        };
        Self {
            record: Score { observed: Key::MIN, truth: Key::MIN },
            improved_at: 0,
            run,
            trace: Vec::with_capacity(checkpoints * measures(experiment).len()),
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

    /// Looks for records among some evaluations. `before` others lie between those counted and these.
    #[inline(always)]
    pub fn observe(&mut self, genomes: &[u64], words: usize, scores: Scores, before: usize) {
        // Vector code finds the best quickly. Most generations break no record, and no score after
        // the best does.
        let mut best = Score::exact(Key::MAX);
        if scores.len() > 16 {
            let greatest = |keys| {
                self.isa.run(
                    #[inline(always)]
                    || fittest(keys),
                )
            };
            let observed = greatest(scores.observed);
            let same = std::ptr::eq(scores.observed, scores.truths);
            best = Score { observed, truth: if same { observed } else { greatest(scores.truths) } };
        }
        let each = scores.observed.iter().zip(scores.truths);
        let mut each = each.map(|(&observed, &truth)| Score { observed, truth }).enumerate();
        while best.beats(self.record)
            && let Some((at, score)) = each.find(|(_, score)| score.beats(self.record))
        {
            self.break_record(&genomes[at * words..][..words], score, before + at + 1);
        }
    }

    /// Takes a score that beats the record. It is `ahead` of the evaluations counted.
    #[cold]
    pub fn break_record(&mut self, genome: &[u64], score: Score, ahead: usize) {
        let evaluation = self.run.evaluations + ahead as u64;
        if evaluation == 1 {
            self.run.first = self.scale.value(score.truth);
        }
        if score.observed > self.record.observed {
            (self.record.observed, self.improved_at) = (score.observed, evaluation);
            genome.clone_into(&mut self.run.genome);
        }
        if score.truth <= self.record.truth {
            return;
        }
        self.record.truth = score.truth;
        if self.truth_is_known {
            self.sum_offline(evaluation - 1);
            let run = &mut self.run;
            (run.best, run.best_at) = (self.scale.value(score.truth), evaluation);
            run.improvements.extend(self.keeps_improvements.then_some((evaluation, run.best)));
            if self.goal.is_some_and(|goal| self.scale.reaches(score.truth, goal)) {
                run.solved_at.get_or_insert(evaluation);
            }
        }
    }

    /// The next evaluation is the best of its epoch, whatever it scores.
    pub fn next_epoch(&mut self) {
        self.record.truth = Key::MIN;
    }

    fn sum_offline(&mut self, evaluations: u64) {
        if evaluations > self.offline_count {
            self.offline_sum +=
                self.run.best / SUM_UNIT * (evaluations - self.offline_count) as f64;
            self.offline_count = evaluations;
        }
    }

    /// Ends the result of a changing or noisy run. Its best is the member that the algorithm would
    /// return, or the best observed genome if the first population was not `evaluated`.
    pub fn report_by_truth(
        &mut self,
        population: &Population,
        environment: &Environment,
        evaluated: bool,
    ) {
        self.sum_offline(self.run.evaluations);
        let (run, members) = (&mut self.run, &population.members);
        let (mut observed, mut truth) = (self.record.observed, None);
        if evaluated {
            let slot = population.fittest_and_youngest();
            (observed, truth) = (members.keys[slot], Some(members.truths[slot]));
            truth = truth.filter(|_| members.epochs[slot] == environment.epoch());
            members.genome(slot).clone_into(&mut run.genome);
        }
        (run.best_observed, run.best_at) = (population.indexes.scale.value(observed), 0);
        if run.stopped == Stopped::Interrupted {
            (run.final_best, run.final_mean) = (f64::NAN, f64::NAN);
        }
        if self.truth_is_known {
            run.best = truth.map_or(f64::NAN, |key| self.scale.value(key));
            run.online = environment.online(run.evaluations);
            run.offline = self.offline_sum / run.evaluations as f64 * SUM_UNIT;
        }
    }

    /// Measures the members, whose truths must be up to date, for this many checkpoints.
    pub fn measure(&mut self, members: &Members, experiment: &Experiment, checkpoints: usize) {
        let keys = if experiment.is_uncertain() { &members.truths } else { &members.keys };
        let (best, mean, diversity) = self.isa.run(
            #[inline(always)]
            || {
                let diversity =
                    if experiment.diversity { members.diversity(experiment.bits) } else { 0.0 };
                (self.scale.value(fittest(keys)), self.scale.mean(keys), diversity)
            },
        );
        let run = &mut self.run;
        if self.truth_is_known {
            (run.previous_best, run.final_best, run.final_mean) = (run.final_best, best, mean);
        }
        for _ in 0..checkpoints {
            self.trace.extend_from_slice(&[run.best, run.final_best, run.final_mean]);
            if experiment.diversity {
                self.trace.push(diversity);
            }
        }
    }
}
