//! One replicate, as a resumable struct: it breeds, and accepts the fitness of what it bred.

use crate::experiment::{Experiment, Scheme, Tuning};
use crate::generational::Generational;
use crate::pool::Watch;
use crate::population::Population;
use crate::problems::Evaluator;
use crate::recorder::{Recorder, Run, Stopped};
use crate::second_chance::Reinsertion;
use crate::steady_state::{self, SteadyState};
use crate::support::key::{Key, Scale};
use crate::support::random::Seed;
use crate::trace::Checkpoint;

enum Engine {
    SteadyState(Box<dyn SteadyState>),
    Generational(Box<Generational>),
}

pub struct Replicate<'a> {
    of: &'a Experiment,
    population: Population,
    engine: Engine,
    second_chance: Option<Box<Reinsertion>>,
    recorder: Recorder<'a>,
    /// Those not yet reached.
    checkpoints: &'a [Checkpoint],
    /// The generation of the next second chance.
    next_refresh: u64,
    /// The count of evaluations at which there is next something to refresh or record.
    next_pause: u64,
    /// Whether the first population is evaluated.
    started: bool,
    watch: &'a Watch,
}

impl<'a> Replicate<'a> {
    pub fn new(
        of: &'a Experiment,
        index: u64,
        scale: Scale,
        checkpoints: &'a [Checkpoint],
        tuning: Tuning,
        watch: &'a Watch,
    ) -> Self {
        let seed = Seed { seed: of.seed, index };
        let population = Population::first(of, seed, tuning.isa);
        let engine = match of.scheme {
            Scheme::SteadyState(strategy) => {
                Engine::SteadyState(steady_state::new(of, strategy, seed, tuning))
            }
            Scheme::Generational { elites } => Engine::Generational(
                Generational::new(of, elites, &population, seed, tuning).into(),
            ),
        };
        let reinsertion = |rule| Reinsertion::new(of, rule, &population, seed, tuning).into();
        Self {
            of,
            engine,
            second_chance: of.second_chance.map(reinsertion),
            population,
            recorder: Recorder::new(of, scale, checkpoints.len(), tuning.isa),
            checkpoints,
            next_refresh: if of.second_chance.is_some() { 0 } else { u64::MAX },
            next_pause: of.population as u64,
            started: false,
            watch,
        }
    }

    pub fn finished(&self) -> bool {
        self.checkpoints.is_empty()
    }

    pub fn evaluations(&self) -> u64 {
        self.recorder.run.evaluations
    }

    /// Breeds what must be evaluated next: the first population, a generation, or one child.
    pub fn breed(&mut self) -> &[u64] {
        match &mut self.engine {
            _ if !self.started => &self.population.genomes,
            Engine::SteadyState(engine) => engine.breed(&mut self.population),
            Engine::Generational(engine) => {
                engine.breed(&self.population, self.watch);
                engine.children().0
            }
        }
    }

    /// Lets `evaluate` fill in the keys of what was bred, and moves on. It returns how many it
    /// filled; after fewer than all, the replicate can only be concluded.
    fn accept(&mut self, evaluate: impl FnOnce(&[u64], &mut [Key]) -> usize) {
        let mut key = [0];
        let (genomes, keys) = match &mut self.engine {
            _ if !self.started => (&self.population.genomes[..], &mut self.population.keys[..]),
            Engine::SteadyState(engine) => (engine.child(), &mut key[..]),
            Engine::Generational(engine) => engine.children(),
        };
        let filled = evaluate(genomes, keys);
        self.recorder.observe(&genomes[..filled * self.population.words], &keys[..filled]);
        if filled < keys.len() {
            return;
        }
        match &mut self.engine {
            Engine::SteadyState(engine) if self.started => {
                engine.accept(&mut self.population, key[0])
            }
            Engine::SteadyState(engine) => engine.replacement().survey(&self.population.keys),
            Engine::Generational(engine) if self.started => engine.accept(&mut self.population),
            Engine::Generational(_) => {}
        }
        self.started = true;
        self.pause_if_due();
    }

    /// Accepts these keys, and returns what to evaluate next: nothing if the run is over.
    #[inline]
    pub fn exchange(&mut self, keys: &[Key]) -> &[u64] {
        // Most steady-state steps have nothing to record.
        let plain = matches!(keys, &[key] if key <= self.recorder.best)
            && (self.started && self.evaluations() + 1 < self.next_pause);
        if !(plain && matches!(self.engine, Engine::SteadyState(_))) {
            return self.accept_and_breed(keys);
        }
        let Engine::SteadyState(engine) = &mut self.engine else { unreachable!() };
        self.recorder.run.evaluations += 1;
        engine.accept_and_breed(&mut self.population, keys[0])
    }

    fn accept_and_breed(&mut self, keys: &[Key]) -> &[u64] {
        self.accept(|_, out| out.iter_mut().zip(keys).map(|(out, &key)| *out = key).count());
        if self.finished() || self.watch.stopped() { &[] } else { self.breed() }
    }

    /// Hundreds of replicates in lock step overflow the cache, but each knows its next reads.
    pub fn prefetch(&self) {
        if let Engine::SteadyState(engine) = &self.engine {
            engine.prefetch(&self.population);
        }
    }

    /// Does a short stretch of work. Steady-state steps take the fused loop.
    pub fn advance(&mut self, evaluator: &mut Evaluator) {
        match &mut self.engine {
            Engine::SteadyState(engine) if self.started => {
                let until_pause = self.next_pause - self.recorder.run.evaluations;
                let limit = until_pause.min(evaluator.stride as u64) as usize;
                let (steps, improved) =
                    engine.steps(&mut self.population, evaluator, limit, self.recorder.best);
                self.recorder.run.evaluations += steps as u64;
                if let Some(key) = improved {
                    self.recorder.improve(engine.child(), key, 0);
                }
                self.pause_if_due();
            }
            _ => {
                self.breed();
                self.accept(|genomes, keys| evaluator.keys(genomes, keys));
            }
        }
    }

    #[inline]
    fn pause_if_due(&mut self) {
        if self.evaluations() == self.next_pause || self.recorder.at_target() {
            self.pause();
        }
    }

    fn pause(&mut self) {
        let evaluations = self.evaluations();
        if evaluations == self.of.spent_by(self.next_refresh) {
            self.refresh();
            if self.watch.stopped() {
                // The refresh may be partial, so this must not look finished.
                return;
            }
        }
        // A replicate that stops at its target keeps its last values at every later checkpoint.
        let reached = match self.recorder.at_target() {
            true => self.checkpoints.len(),
            false => usize::from(evaluations == self.checkpoints[0].evaluations),
        };
        if reached > 0 {
            self.recorder.measure(&self.population, reached);
            self.checkpoints = &self.checkpoints[reached..];
        }
        if let Some(next) = self.checkpoints.first() {
            self.next_pause = next.evaluations.min(self.of.spent_by(self.next_refresh));
        }
    }

    fn refresh(&mut self) {
        let Some(second_chance) = &mut self.second_chance else { return };
        let population = &mut self.population;
        match &mut self.engine {
            _ if self.next_refresh == 0 => {}
            Engine::SteadyState(engine) => {
                let replacement = engine.replacement();
                let ages = replacement.ages();
                second_chance.refresh(population, |slot| ages[slot], self.watch);
                replacement.survey(&population.keys);
            }
            Engine::Generational(_) => {
                let last = population.len() - 1;
                second_chance.refresh(population, |slot| (last - slot) as u64, self.watch);
            }
        }
        second_chance.old.copy_from(population);
        self.next_refresh = self.next_refresh.saturating_add(second_chance.rule.every);
    }

    /// The result, and the trace, which is whole only if the replicate finished.
    pub fn conclude(mut self) -> (Run, Vec<f64>) {
        if self.finished() {
            let at_target = self.recorder.at_target();
            self.recorder.run.stopped = if at_target { Stopped::Target } else { Stopped::Budget };
        } else if self.started {
            self.recorder.measure(&self.population, 0);
        }
        (self.recorder.run, self.recorder.trace)
    }
}
