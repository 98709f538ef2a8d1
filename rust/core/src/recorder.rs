//! What one replicate keeps: its best genome, and a measurement at each checkpoint.

use crate::experiment::Experiment;
use crate::population::Population;
use crate::support::isa::Isa;
use crate::support::key::{Key, Scale, fittest};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stopped {
    Budget,
    Target,
    Interrupted,
}

/// The result of one replicate.
#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    /// The fitness of the first evaluation.
    pub first: f64,
    pub best: f64,
    pub best_at: u64,
    pub genome: Vec<u64>,
    pub final_best: f64,
    pub final_mean: f64,
    pub evaluations: u64,
    /// The first evaluation that reached the goal.
    pub solved_at: Option<u64>,
    pub stopped: Stopped,
    /// Each (evaluation, new best), if asked for.
    pub improvements: Vec<(u64, f64)>,
}

pub(crate) struct Recorder<'a> {
    of: &'a Experiment,
    scale: Scale,
    isa: Isa,
    pub best: Key,
    pub run: Run,
    /// Best, current best, current mean and, if asked for, diversity, checkpoint by checkpoint.
    pub trace: Vec<f64>,
}

impl<'a> Recorder<'a> {
    pub fn new(of: &'a Experiment, scale: Scale, checkpoints: usize, isa: Isa) -> Self {
        let run = Run {
            first: f64::NAN,
            best: f64::NAN,
            best_at: 0,
            genome: Vec::new(),
            final_best: f64::NAN,
            final_mean: f64::NAN,
            evaluations: 0,
            solved_at: None,
            stopped: Stopped::Interrupted,
            improvements: Vec::new(),
        };
        let trace = Vec::with_capacity(checkpoints * Self::measures(of));
        Self { of, scale, isa, best: Key::MIN, run, trace }
    }

    pub fn measures(of: &Experiment) -> usize {
        3 + usize::from(of.diversity)
    }

    /// Counts these evaluations, in order, and keeps any that is the best so far.
    #[inline]
    pub fn observe(&mut self, genomes: &[u64], keys: &[Key]) {
        // Most generations have no new best, which vector code finds out quickly.
        let barren = keys.len() > 8
            && self.isa.run(
                #[inline(always)]
                || fittest(keys),
            ) <= self.best;
        for (at, &key) in keys.iter().enumerate().take_while(|_| !barren) {
            if key > self.best {
                let words = genomes.len() / keys.len();
                self.improve(&genomes[at * words..][..words], key, at as u64 + 1);
            }
        }
        self.run.evaluations += keys.len() as u64;
    }

    /// Takes a new best, which was evaluated `ahead` of the evaluations counted.
    #[cold]
    pub fn improve(&mut self, genome: &[u64], key: Key, ahead: u64) {
        let run = &mut self.run;
        self.best = key;
        (run.best, run.best_at) = (self.scale.value(key), run.evaluations + ahead);
        if run.best_at == 1 {
            run.first = run.best;
        }
        genome.clone_into(&mut run.genome);
        if self.of.improvements {
            run.improvements.push((run.best_at, run.best));
        }
        if self.of.goal.is_some_and(|goal| self.scale.reaches(key, goal)) {
            run.solved_at.get_or_insert(run.best_at);
        }
    }

    pub fn at_target(&self) -> bool {
        self.of.stop_at_goal && self.run.solved_at.is_some()
    }

    /// Measures the population, for this many checkpoints.
    pub fn measure(&mut self, population: &Population, checkpoints: usize) {
        let (scale, of) = (self.scale, self.of);
        let (best, mean, diversity) = self.isa.run(
            #[inline(always)]
            || {
                let best = fittest(&population.keys);
                let diversity = if of.diversity { population.diversity(of.bits) } else { 0.0 };
                (scale.value(best), scale.mean(&population.keys), diversity)
            },
        );
        (self.run.final_best, self.run.final_mean) = (best, mean);
        for _ in 0..checkpoints {
            self.trace.extend([self.run.best, best, mean]);
            self.trace.extend(of.diversity.then_some(diversity));
        }
    }
}
