//! One replicate, as a resumable struct. A driver asks it what to evaluate, and brings the scores.
//!
//! It breeds until a generation ends that matters, then lets each event happen, then records.

use super::Plan;
use super::breeder::Breeder;
use super::events::{self, Event, Moment};
use super::generational::Generational;
use super::recorder::{Recorder, Run, Stopped};
use super::steady_state::SteadyState;
use crate::custom::Rules;
use crate::fitness::{Environment, Scorer};
use crate::population::{Members, Needs, Population, Scores};
use crate::support::genome::words;
use crate::support::key::Scale;
use crate::support::random::Seed;
use crate::support::tuning::Tuning;
use crate::support::watch::{Halt, Watch};
use crate::variation::first_genomes;
use std::ops::Range;
use std::sync::Arc;

enum Phase {
    Breeding,
    /// This event is happening, and these of its genomes wait for their fitness.
    Event(usize, Range<usize>),
    Finished,
}

pub struct Replicate {
    plan: Arc<Plan>,
    pub population: Population,
    breeder: Breeder,
    events: Vec<Box<dyn Event>>,
    /// Present where the fitness changes or is noisy.
    environment: Option<Box<Environment>>,
    recorder: Recorder,
    phase: Phase,
    /// The children evaluated so far.
    children: u64,
    /// The count of children at which an event may next happen, and at which breeding next pauses.
    next_event: u64,
    next_pause: u64,
    /// The count of evaluations at which the epoch ends, and at which the run does.
    epoch_end: u64,
    budget: u64,
    checkpoints_passed: usize,
    /// The generation of the last better best.
    improved_in: u64,
}

/// What a loop of single steady-state steps, or of whole generations, works on.
pub struct Parts<'a, Scheme = SteadyState> {
    pub scheme: &'a mut Scheme,
    pub population: &'a mut Population,
    pub environment: Option<&'a mut Environment>,
    pub recorder: &'a mut Recorder,
}

impl Replicate {
    /// `scale` is the problem's own.
    pub fn new(plan: &Arc<Plan>, index: u64, scale: Scale, tuning: Tuning, rules: &Rules) -> Self {
        let (experiment, isa) = (&plan.experiment, tuning.isa);
        let (seed, uncertain) = (Seed { seed: experiment.seed, index }, experiment.is_uncertain());
        let environment =
            uncertain.then(|| Box::new(Environment::new(experiment, scale, seed, isa)));
        let observed =
            environment.as_ref().map_or(scale, |environment| environment.observed_scale());
        let first =
            Members::new(words(experiment.bits), first_genomes(experiment, seed, isa), uncertain);
        let breeder = Breeder::new(experiment, &first, seed, tuning, rules);
        let events = events::scheduled(experiment, &first, observed, seed, tuning, rules);
        // Ages break the ties among an event's victims, and for the member that is returned.
        let needs = breeder.needs() | Needs::AGES.when(uncertain || events.len() > 1);
        Self {
            plan: plan.clone(),
            phase: Phase::Event(0, 0..first.len()),
            population: Population::new(first, experiment.bits, observed, needs, isa),
            breeder,
            events,
            environment,
            recorder: Recorder::new(experiment, scale, plan.schedule.checkpoints.len(), isa),
            children: 0,
            next_event: 0,
            next_pause: 0,
            epoch_end: experiment.change.map_or(u64::MAX, |change| change.every),
            budget: plan.schedule.evaluations(),
            checkpoints_passed: 0,
            improved_in: 0,
        }
    }

    pub fn finished(&self) -> bool {
        matches!(self.phase, Phase::Finished)
    }

    pub fn evaluations(&self) -> u64 {
        self.recorder.run.evaluations
    }

    /// How many evaluations may come next in one go: at least one. It begins their epoch.
    #[inline]
    pub fn room(&mut self) -> usize {
        let spent = self.evaluations();
        if let (true, Some(change)) = (spent == self.epoch_end, self.plan.experiment.change) {
            self.epoch_end += change.every;
            self.environment.as_mut().expect("the fitness changes").next_epoch();
            self.recorder.next_epoch();
        }
        let in_phase = match &self.phase {
            Phase::Event(_, waiting) => waiting.len() as u64,
            Phase::Breeding | Phase::Finished => self.next_pause - self.children,
        };
        in_phase.min(self.epoch_end.min(self.budget) - spent) as usize
    }

    /// If single steady-state steps come next, what they work on. Report them to `stepped`.
    #[inline]
    pub fn parts(&mut self) -> Option<Parts<'_>> {
        let single =
            matches!(self.phase, Phase::Breeding) && self.plan.experiment.algorithm.brood() == 1;
        let Breeder::SteadyState(scheme) = &mut self.breeder else { return None };
        let (population, environment) = (&mut self.population, self.environment.as_deref_mut());
        single.then_some(Parts { scheme, population, environment, recorder: &mut self.recorder })
    }

    /// If a whole generation comes next, what it works on. Report its children to `stepped`.
    #[inline]
    pub fn generational_parts(&mut self) -> Option<Parts<'_, Generational>> {
        let Breeder::Generational(scheme) = &mut self.breeder else { return None };
        let whole = matches!(self.phase, Phase::Breeding) && scheme.waiting_count() == 0;
        let (population, environment) = (&mut self.population, self.environment.as_deref_mut());
        whole.then_some(Parts { scheme, population, environment, recorder: &mut self.recorder })
    }

    /// Breeds one more step or generation, if that may be done before those that wait are scored.
    #[inline(always)]
    pub fn breed(&mut self, watch: &Watch) -> Result<bool, Halt> {
        let (waiting, spent) = (self.breeder.waiting_count() as u64, self.evaluations());
        let overlaps = matches!(self.breeder, Breeder::SteadyState(_))
            && self.children + waiting < self.next_event;
        let count =
            (self.plan.experiment.algorithm.brood() as u64).min(self.budget - spent - waiting);
        let may = matches!(self.phase, Phase::Breeding) && (waiting == 0 || overlaps) && count > 0;
        if may {
            self.breeder.breed(&mut self.population, count as usize, spent, watch)?;
        }
        Ok(may)
    }

    #[inline]
    pub fn waiting_count(&self) -> usize {
        match &self.phase {
            Phase::Event(_, waiting) => waiting.len(),
            Phase::Breeding | Phase::Finished => self.breeder.waiting_count(),
        }
    }

    /// The genomes that wait for their fitness, and what they must be evaluated through.
    #[inline]
    pub fn waiting(&mut self) -> (&mut [u64], Option<&mut Environment>) {
        let genomes =
            waiting(&self.phase, &mut self.events, &mut self.breeder, &mut self.population.members);
        (genomes, self.environment.as_deref_mut())
    }

    /// Takes the scores of the first genomes that wait, at most `room`. Call `settle` next.
    #[inline(always)]
    pub fn accept(&mut self, scores: Scores) -> Result<(), Halt> {
        let (members, words) = (&mut self.population.members, words(self.plan.experiment.bits));
        let genomes = waiting(&self.phase, &mut self.events, &mut self.breeder, members);
        self.recorder.observe(genomes, words, scores, 0);
        if let Phase::Event(event, waiting) = &mut self.phase {
            self.events[*event].accept(members, waiting.start, scores);
            waiting.start += scores.len();
            self.count(scores.len(), false);
            return Ok(());
        }
        self.count(scores.len(), true);
        self.breeder.accept(&mut self.population, scores)
    }

    /// Counts the steps that a loop took on the `parts`. Call `settle` next.
    #[inline]
    pub fn stepped(&mut self, steps: usize) {
        self.count(steps, true);
    }

    #[inline]
    fn count(&mut self, evaluations: usize, are_children: bool) {
        if let Some(ahead @ 1..) = self.recorder.improved_at.checked_sub(self.evaluations()) {
            let children = self.children + if are_children { ahead } else { 0 };
            self.improved_in = children.div_ceil(self.plan.experiment.algorithm.children());
        }
        self.recorder.run.evaluations += evaluations as u64;
        self.children += if are_children { evaluations as u64 } else { 0 };
    }

    /// Does all that is due before the next evaluation. `scorer` finds true fitness where needed.
    #[inline]
    pub fn settle(&mut self, scorer: &mut Scorer) -> Result<(), Halt> {
        let next_event = match &self.phase {
            Phase::Event(event, waiting) if waiting.is_empty() => {
                self.population.survey();
                event + 1
            }
            Phase::Event(..) | Phase::Finished => return Ok(()),
            Phase::Breeding if self.is_settled() => return Ok(()),
            Phase::Breeding if self.children == self.next_event => 0,
            Phase::Breeding => self.events.len(),
        };
        self.pause(next_event, scorer)
    }

    /// Whether it is breeding, and nothing is due. No event comes before the next pause.
    #[inline]
    pub fn is_settled(&self) -> bool {
        matches!(self.phase, Phase::Breeding) && self.children < self.next_pause && !self.must_end()
    }

    #[inline]
    fn must_end(&self) -> bool {
        self.evaluations() == self.budget
            || (self.recorder.is_at_target() && self.breeder.waiting_count() == 0)
    }

    /// Lets the events from `first` on happen, until one waits for evaluations. Then it records.
    fn pause(&mut self, first: usize, scorer: &mut Scorer) -> Result<(), Halt> {
        let generation = self.children / self.plan.experiment.algorithm.children();
        let now = Moment { generation, evaluations: self.evaluations() };
        let granted = if self.recorder.is_at_target() { 0 } else { self.budget - now.evaluations };
        for (index, event) in self.events.iter_mut().enumerate().skip(first) {
            match event
                .begin(&mut self.population, now, scorer.watch)?
                .map(|wanted| granted.min(wanted as u64))
            {
                None => {}
                Some(0) => self.population.survey(),
                Some(count) => {
                    self.phase = Phase::Event(index, 0..count as usize);
                    return Ok(());
                }
            }
        }
        self.record(generation, scorer)
    }

    /// Measures the population if a checkpoint is due, and either finishes or sets the next pause.
    fn record(&mut self, generation: u64, scorer: &mut Scorer) -> Result<(), Halt> {
        let Plan { experiment, schedule, .. } = &*self.plan;
        let stagnates_in =
            experiment.stagnation.map_or(u64::MAX, |patience| self.improved_in + patience);
        let stopped = match self.must_end() {
            true if self.recorder.is_at_target() => Some(Stopped::Target),
            _ if generation >= stagnates_in && !self.recorder.is_at_target() => {
                Some(Stopped::Stagnation)
            }
            true => Some(Stopped::Budget),
            false => None,
        };
        // A replicate that stops early keeps its last values at every later checkpoint.
        let ahead = &schedule.checkpoints[self.checkpoints_passed..];
        let reached = stopped
            .map_or(usize::from(self.evaluations() == ahead[0].evaluations), |_| ahead.len());
        if reached > 0 {
            if let Some(environment) =
                self.environment.as_ref().filter(|_| !experiment.noisy_function)
            {
                scorer.find_truths(&mut self.population.members, environment)?;
            }
            self.recorder.measure(&self.population.members, experiment, reached);
            self.checkpoints_passed += reached;
        }
        if let Some(stopped) = stopped {
            return self.finish(stopped, scorer);
        }
        let children_by =
            |generation: u64| generation.saturating_mul(experiment.algorithm.children());
        if self.children == self.next_event {
            let events = self.events.iter().map(|event| event.next_after(generation));
            self.next_event = children_by(events.fold(u64::MAX, u64::min));
        }
        let next_look = ahead[reached].generation.min(stagnates_in.max(generation + 1));
        self.next_pause = children_by(next_look).min(self.next_event);
        self.phase = Phase::Breeding;
        Ok(())
    }

    fn finish(&mut self, stopped: Stopped, scorer: &mut Scorer) -> Result<(), Halt> {
        if let Some(environment) =
            self.environment.as_ref().filter(|_| self.plan.experiment.noisy_function)
        {
            let returned = self.population.members.genome(self.population.fittest_and_youngest());
            self.recorder.run.best = scorer.estimate(returned, environment)?;
        }
        (self.recorder.run.stopped, self.phase) = (stopped, Phase::Finished);
        Ok(())
    }

    /// The result, and the trace, which is whole only if the replicate finished.
    pub fn conclude(mut self) -> (Run, Vec<f64>) {
        let started = self.evaluations() >= self.population.len() as u64;
        match &self.environment {
            Some(environment) => {
                self.recorder.report_by_truth(&self.population, environment, started)
            }
            None if started && !self.finished() => {
                self.recorder.measure(&self.population.members, &self.plan.experiment, 0);
            }
            None => {}
        }
        (self.recorder.run, self.recorder.trace)
    }
}

#[inline(always)]
fn waiting<'a>(
    phase: &Phase,
    events: &'a mut [Box<dyn Event>],
    breeder: &'a mut Breeder,
    members: &'a mut Members,
) -> &'a mut [u64] {
    let Phase::Event(event, waiting) = phase else { return breeder.waiting() };
    let words = members.words;
    &mut events[*event].genomes(members)[waiting.start * words..waiting.end * words]
}
