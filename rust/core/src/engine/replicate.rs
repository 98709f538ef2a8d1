//! One replicate, as a resumable struct. A driver asks it what to evaluate, and brings the scores.
//!
//! It breeds until its next *pause*: a checkpoint, a scheduled event, a check for stagnation, or the
//! end of an island's generation. There it lets the events that are due happen, and records.

use super::events::Moment;
use super::island::Island;
use super::measures::{Measurer, true_keys};
use super::migration::Migration;
use super::predrawn::Speciality;
use super::recorder::{Recorder, Run, Stopped};
use super::schemes::Stepwise;
use super::{Plan, Setup};
use crate::custom::Rules;
use crate::fitness::{Environment, Scorer};
use crate::population::lineage::Lineage;
use crate::population::{Clock, Needs, Population, Scores};
use crate::support::control::{Halt, JobControl};
use crate::support::genome::words;
use crate::support::key::Scale;
use crate::support::random::Seed;
use crate::support::tuning::Tuning;
use crate::variation::first_genomes;
use std::ops::Range;
use std::sync::Arc;

enum Phase {
    Breeding,
    /// The event with this index is happening, and these of its genomes wait for their fitness.
    Event(usize, Range<usize>),
    Finished,
}

/// What a replicate that is no ordinary run is given.
#[derive(Default)]
pub struct Options {
    /// Whether the budget stands for no limit, so that users' rules are told no progress.
    pub is_endless: bool,
    pub lineage: Option<Lineage>,
    /// The genomes of every island's first population, in place of random ones.
    pub first_genomes: Option<Vec<u64>>,
    /// Indexes that each population keeps beside those that its algorithm needs.
    pub needs: Needs,
}

pub struct Replicate {
    plan: Arc<Plan>,
    pub islands: Vec<Island>,
    /// The island whose generation it is.
    turn: usize,
    /// Present if there are islands.
    migration: Option<Box<Migration>>,
    recorder: Recorder,
    measurer: Measurer,
    phase: Phase,
    /// The children evaluated so far, and those that are bred and wait for their fitness.
    children: u64,
    waiting_children: usize,
    /// The count of children at which an event may next happen, and at which breeding next pauses.
    next_event: u64,
    next_pause: u64,
    /// The count of evaluations at which the epoch ends, and at which the run does.
    epoch_end: u64,
    budget: u64,
    is_endless: bool,
    /// Whether children may be bred while earlier ones wait, even past the next event. This is only
    /// for events that evaluate nothing.
    pub breeds_past_events: bool,
    checkpoints_passed: usize,
    /// The generation of the last better best.
    improved_in: u64,
}

/// What a segment of single steps works on.
pub struct Parts<'a> {
    pub scheme: &'a mut Stepwise,
    pub population: &'a mut Population,
    pub environment: Option<&'a mut Environment>,
    pub recorder: &'a mut Recorder,
}

impl Parts<'_> {
    /// As [`Stepwise::speciality`], for the next segment.
    pub fn speciality(&mut self) -> Option<(Speciality, bool)> {
        self.scheme.speciality(self.population.indexes.needs, self.recorder.run.evaluations)
    }
}

impl Replicate {
    /// `scale` is the problem's own.
    pub fn new(
        plan: &Arc<Plan>,
        index: u64,
        (scale, tuning, rules): (Scale, Tuning, &Rules),
        options: Options,
    ) -> Self {
        let (experiment, isa) = (&plan.experiment, tuning.isa);
        let (algorithm, seed) = (&experiment.algorithm, Seed { seed: experiment.seed, index });
        let setup = Setup { plan, seed, tuning, rules };
        let island = |place: usize| {
            let (seed, length) =
                (seed.branch(place as u64), algorithm.population * words(experiment.bits));
            let genomes = match &options.first_genomes {
                Some(all) => &all[place * length..][..length],
                None => &first_genomes(experiment, seed, isa),
            };
            let lineage = options.lineage.as_ref().map(|lineage| lineage.for_island(place));
            Island::new(Setup { seed, ..setup }, genomes, scale, options.needs, lineage)
        };
        let islands: Vec<_> = (0..algorithm.island_count()).map(island).collect();
        let mut replicate = Self {
            plan: plan.clone(),
            migration: algorithm
                .islands
                .as_ref()
                .map(|rule| Migration::new(setup, rule, &islands).into()),
            islands,
            turn: 0,
            recorder: Recorder::new(experiment, scale, plan.schedule.checkpoints.len(), isa),
            measurer: Measurer::new(rules, scale, isa),
            phase: Phase::Event(0, 0..algorithm.population),
            children: 0,
            waiting_children: 0,
            next_event: 0,
            next_pause: 0,
            epoch_end: experiment.change.map_or(u64::MAX, |change| change.every),
            budget: plan.schedule.evaluations(),
            is_endless: options.is_endless,
            breeds_past_events: false,
            checkpoints_passed: 0,
            improved_in: 0,
        };
        let clock = replicate.clock();
        for mirror in
            replicate.islands.iter_mut().flat_map(|island| &mut island.population.indexes.mirror)
        {
            mirror.clock = clock;
        }
        replicate
    }

    pub fn finished(&self) -> bool {
        matches!(self.phase, Phase::Finished)
    }

    /// Whether children come next, rather than a first population or an event's genomes.
    fn is_breeding(&self) -> bool {
        matches!(self.phase, Phase::Breeding)
    }

    pub fn evaluations(&self) -> u64 {
        self.recorder.run.evaluations
    }

    /// Whether every member has been evaluated.
    pub fn has_population(&self) -> bool {
        self.evaluations() >= self.plan.experiment.algorithm.total_population() as u64
    }

    pub fn words(&self) -> usize {
        words(self.plan.experiment.bits)
    }

    fn clock(&self) -> Clock {
        let budget = if self.is_endless { f64::NAN } else { self.budget as f64 };
        Clock { evaluations: self.evaluations(), budget }
    }

    /// The evaluations allowed before the next pause, change or end of budget: at least one, unless
    /// the replicate has finished. Starts a new epoch if one is due.
    #[inline]
    pub fn allowance(&mut self) -> usize {
        let spent = self.evaluations();
        if let (true, Some(change)) = (spent == self.epoch_end, self.plan.experiment.change) {
            self.epoch_end += change.every;
            self.islands[self.turn].environment.as_mut().expect("the fitness changes").next_epoch();
            self.recorder.next_epoch();
        }
        let in_phase = match &self.phase {
            Phase::Event(_, waiting) => waiting.len() as u64,
            Phase::Breeding | Phase::Finished => self.next_pause - self.children,
        };
        in_phase.min(self.epoch_end.min(self.budget) - spent) as usize
    }

    /// If single steps come next, what they work on. Report them to `count_steps`.
    #[inline]
    pub fn parts(&mut self) -> Option<Parts<'_>> {
        if !self.is_breeding() || self.plan.experiment.algorithm.brood() > 1 {
            return None;
        }
        let Island { population, breeder, environment, .. } = &mut self.islands[self.turn];
        let (scheme, environment) = (&mut breeder.nursery()?.scheme, environment.as_deref_mut());
        Some(Parts { scheme, population, environment, recorder: &mut self.recorder })
    }

    /// Counts the steps that a driver took on the `parts`. Call `run_due_events` next.
    #[inline]
    pub fn count_steps(&mut self, steps: usize) {
        self.count(steps, true);
    }

    /// Breeds one more step or generation, if that may be done before those that wait are scored.
    /// Returns whether it did.
    #[inline(always)]
    pub fn breed(&mut self, control: &JobControl) -> Result<bool, Halt> {
        let (algorithm, spent) = (&self.plan.experiment.algorithm, self.evaluations());
        let waiting = self.waiting_children as u64;
        let may_overlap = || {
            let is_before_event = self.children + waiting < self.next_event;
            !algorithm.replaces_all_at_once() && (is_before_event || self.breeds_past_events)
        };
        let count = (algorithm.brood() as u64).min(self.budget - spent - waiting) as usize;
        if !self.is_breeding() || count == 0 || (waiting > 0 && !may_overlap()) {
            return Ok(false);
        }
        let Island { population, breeder, .. } = &mut self.islands[self.turn];
        breeder.breed(population, count, spent, control)?;
        self.waiting_children += count;
        Ok(true)
    }

    /// How many genomes wait for their fitness.
    #[inline]
    pub fn waiting_count(&self) -> usize {
        match &self.phase {
            Phase::Event(_, waiting) => waiting.len(),
            Phase::Breeding | Phase::Finished => self.waiting_children,
        }
    }

    /// The genomes that wait for their fitness, and what they must be evaluated through.
    #[inline]
    pub fn waiting(&mut self) -> (&mut [u64], Option<&mut Environment>) {
        let Island { population, breeder, events, environment, .. } = &mut self.islands[self.turn];
        let genomes = match &self.phase {
            Phase::Event(event, waiting) => {
                let words = population.members.words;
                &mut events[*event].genomes(&mut population.members)
                    [waiting.start * words..waiting.end * words]
            }
            Phase::Breeding | Phase::Finished => breeder.waiting(),
        };
        (genomes, environment.as_deref_mut())
    }

    /// Whether the genomes that wait are children that can enter in any order.
    pub fn accepts_out_of_order(&self) -> bool {
        self.is_breeding() && !self.plan.experiment.algorithm.replaces_all_at_once()
    }

    /// Moves the child at a position among those that wait to the front.
    pub fn promote(&mut self, position: usize) {
        assert!(self.accepts_out_of_order());
        self.islands[self.turn]
            .breeder
            .nursery()
            .expect("its children enter singly")
            .promote(position);
    }

    /// Takes the scores of the first genomes that wait, at most the `allowance`. Call
    /// `run_due_events` next.
    #[inline(always)]
    pub fn accept(&mut self, scores: Scores) -> Result<(), Halt> {
        let Island { population, breeder, events, .. } = &mut self.islands[self.turn];
        let Phase::Event(event, waiting) = &mut self.phase else {
            let ending = breeder.accept(population, &mut self.recorder, scores);
            self.waiting_children -= scores.len();
            self.count(scores.len(), true);
            return ending;
        };
        let (event, members) = (&mut events[*event], &mut population.members);
        let first_word = waiting.start * members.words;
        self.recorder.observe(&event.genomes(members)[first_word..], scores);
        event.accept(members, waiting.start, scores);
        waiting.start += scores.len();
        self.count(scores.len(), false);
        Ok(())
    }

    #[inline]
    fn count(&mut self, evaluations: usize, are_children: bool) {
        if let Some(ahead @ 1..) = self.recorder.improved_at.checked_sub(self.evaluations()) {
            let children = self.children + if are_children { ahead } else { 0 };
            self.improved_in = children.div_ceil(self.children_per_generation());
        }
        self.recorder.run.evaluations += evaluations as u64;
        self.children += if are_children { evaluations as u64 } else { 0 };
    }

    /// On all islands together.
    fn children_per_generation(&self) -> u64 {
        self.plan.experiment.algorithm.children() * self.islands.len() as u64
    }

    /// Does all that is due before the next evaluation. `scorer` finds true fitness where needed.
    #[inline]
    pub fn run_due_events(&mut self, scorer: &mut Scorer) -> Result<(), Halt> {
        let next_event = match &self.phase {
            Phase::Event(event, waiting) if waiting.is_empty() => {
                self.islands[self.turn].population.rebuild_indexes();
                event + 1
            }
            Phase::Event(..) | Phase::Finished => return Ok(()),
            Phase::Breeding if self.has_nothing_due() => return Ok(()),
            Phase::Breeding if self.children == self.next_event => 0,
            Phase::Breeding => self.islands[self.turn].events.len(),
        };
        self.pause(next_event, scorer)
    }

    /// Whether it is breeding, and has reached neither its next pause nor its end.
    #[inline]
    pub fn has_nothing_due(&self) -> bool {
        self.is_breeding() && self.children < self.next_pause && !self.must_end()
    }

    #[inline]
    fn must_end(&self) -> bool {
        self.evaluations() == self.budget
            || (self.recorder.is_at_target() && self.waiting_children == 0)
    }

    /// Lets the island's events from `first` on happen, until one waits for evaluations. After the
    /// last event it is the next island's turn, and after the last island's the replicate records.
    fn pause(&mut self, first: usize, scorer: &mut Scorer) -> Result<(), Halt> {
        let algorithm = &self.plan.experiment.algorithm;
        let generation = (self.children / algorithm.children()).div_ceil(self.islands.len() as u64);
        let now = Moment { generation, evaluations: self.evaluations() };
        let granted = if self.recorder.is_at_target() { 0 } else { self.budget - now.evaluations };
        let Island { population, events, .. } = &mut self.islands[self.turn];
        population.set_clock(now.evaluations);
        for (index, event) in events.iter_mut().enumerate().skip(first) {
            let wanted = event.begin(population, now, scorer.control)?;
            match wanted.map(|wanted| granted.min(wanted as u64)) {
                None => {}
                Some(0) => population.rebuild_indexes(),
                Some(count) => {
                    self.phase = Phase::Event(index, 0..count as usize);
                    return Ok(());
                }
            }
        }
        if self.migration.is_some()
            && self.children == self.next_event
            && self.pass_turn(generation, scorer.control)?
        {
            return Ok(());
        }
        self.record(generation, scorer)
    }

    /// Ends an island's part in a generation. Returns whether another island's part follows.
    fn pass_turn(&mut self, generation: u64, control: &JobControl) -> Result<bool, Halt> {
        let algorithm = &self.plan.experiment.algorithm;
        self.turn = (self.turn + 1) % self.islands.len();
        if self.turn == 0 {
            let is_due = |migration: &&mut Box<Migration>| {
                generation > 0 && generation.is_multiple_of(migration.every)
            };
            if let Some(migration) = self.migration.as_mut().filter(is_due) {
                migration.migrate(&mut self.islands, control)?;
            }
            return Ok(false);
        }
        if generation == 0 {
            // Like any first population, that of all the islands is evaluated whatever the target.
            self.phase = Phase::Event(0, 0..algorithm.population);
            return Ok(true);
        }
        self.next_event += algorithm.children();
        (self.next_pause, self.phase) = (self.next_event, Phase::Breeding);
        Ok(!self.must_end())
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
            self.measure(reached, scorer)?;
        }
        match stopped {
            Some(stopped) => self.finish(stopped, scorer)?,
            None => self.schedule_pause(generation, stagnates_in),
        }
        Ok(())
    }

    /// Adds the population's present values to the trace, for this many checkpoints.
    fn measure(&mut self, checkpoints: usize, scorer: &mut Scorer) -> Result<(), Halt> {
        let (experiment, clock) = (&self.plan.experiment, self.clock());
        for Island { population, environment, .. } in &mut self.islands {
            if let Some(environment) = environment.as_ref().filter(|_| !experiment.noisy_function) {
                scorer.find_truths(&mut population.members, environment)?;
            }
        }
        if experiment.algorithm.asynchronous().is_some() {
            let time = self.islands[0].breeder.nursery().and_then(|nursery| nursery.scheme.time());
            self.recorder.run.measures[experiment.measures.len()] = time.expect("it has workers");
        }
        let keys = true_keys(&self.islands);
        self.recorder.note_population(&keys);
        if !experiment.measures.is_empty() {
            self.measurer.measure(
                experiment,
                (&self.islands, &keys),
                clock,
                &mut self.recorder.run.measures,
            )?;
        }
        self.recorder.extend_trace(checkpoints);
        self.checkpoints_passed += checkpoints;
        Ok(())
    }

    /// Goes back to breeding after `generation`, until the next moment that needs a pause.
    fn schedule_pause(&mut self, generation: u64, stagnates_in: u64) {
        let per_generation = self.children_per_generation();
        let children_by = |generation: u64| generation.saturating_mul(per_generation);
        if self.migration.is_some() {
            self.next_event = self.children + self.plan.experiment.algorithm.children();
        } else if self.children == self.next_event {
            let events = self.islands[0].events.iter().map(|event| event.next_after(generation));
            self.next_event = children_by(events.fold(u64::MAX, u64::min));
        }
        let next_checkpoint = self.plan.schedule.checkpoints[self.checkpoints_passed].generation;
        let next_look = next_checkpoint.min(stagnates_in.max(generation + 1));
        (self.next_pause, self.phase) =
            (children_by(next_look).min(self.next_event), Phase::Breeding);
    }

    fn finish(&mut self, stopped: Stopped, scorer: &mut Scorer) -> Result<(), Halt> {
        if self.plan.experiment.noisy_function {
            let (island, slot) = Island::leader(&self.islands);
            let Island { population, environment, .. } = &self.islands[island];
            let environment = environment.as_ref().expect("the fitness is noisy");
            self.recorder.run.best =
                scorer.estimate(population.members.genome(slot), environment)?;
        }
        (self.recorder.run.stopped, self.phase) = (stopped, Phase::Finished);
        Ok(())
    }

    /// The result, and the trace, which is whole only if the replicate finished.
    pub fn conclude(mut self) -> (Run, Vec<f64>) {
        let has_population = self.has_population();
        if self.plan.experiment.is_uncertain() {
            self.recorder.report_by_truth(&self.islands, has_population);
        } else if has_population && !self.finished() {
            self.recorder.note_population(&true_keys(&self.islands));
        }
        if !self.finished() {
            self.recorder.run.measures.fill(f64::NAN);
        }
        (self.recorder.run, self.recorder.trace)
    }
}
