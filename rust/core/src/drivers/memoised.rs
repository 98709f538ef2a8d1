//! A search that hands out only genomes that are new to it, and scores the repeats from memory.
//!
//! A *call* is a genome that was handed out, with its fitness once that is told. Calls are numbered
//! in the order asked. A converged population breeds hundreds of repeats for each new genome, so
//! the loop in `ask` decides how fast a journal replays.
//!
//! A batched search inserts the children of an ask in the order bred, once the last is told. An
//! asynchronous one inserts each as it is told. So that it never waits for its first population,
//! it goes on with random *spare* genomes when all of those are handed out. The first calls to be
//! told then become the members, and each of the others enters later, in the place of a child.

use super::search::Search;
use crate::custom::Rules;
use crate::engine::Plan;
use crate::support::control::{Halt, JobControl};
use crate::support::genome::words;
use crate::support::isa::Isa;
use crate::support::key::{Key, Scale, float_key};
use crate::support::random::Seed;
use crate::support::tuning::Tuning;
use crate::variation::first_genomes;
use std::collections::{BTreeSet, HashMap, VecDeque};
use std::sync::Arc;

/// An ask gives up after this many repeats in a row.
const MOST_REPEATS: usize = 100_000;
/// A batched ask also ends once the repeats that wait to be inserted take about this many words.
const MOST_HELD_WORDS: usize = 1 << 25;
/// An asynchronous ask ends once so many repeats wait for calls that are not yet told.
const MOST_HELD_REPEATS: usize = 4096;

type Genome = Box<[u64]>;

/// What an ask needs from whoever drives it. A genome is passed to each map at most once.
pub trait Asker {
    type Error: From<Halt>;

    fn repairs(&self) -> bool;

    /// The genome that is evaluated and kept in place of this one.
    fn repair(&mut self, genome: &[u64]) -> Result<Vec<u64>, Self::Error>;

    /// One genome for all that must have the same fitness as this one, if there can be several.
    fn canonical(&mut self, genome: &[u64]) -> Result<Option<Vec<u64>>, Self::Error>;

    /// A chance to end a long ask.
    fn poll(&mut self) -> Result<(), Self::Error>;
}

/// Every call, in the order asked.
#[derive(Default)]
pub struct History {
    /// The genomes, end to end.
    pub genomes: Vec<u64>,
    /// NaN for a call that is not yet told.
    pub fitness: Vec<f64>,
    /// How many genomes the run had bred when it bred this one, counting this one and repeats.
    pub evaluations: Vec<u64>,
}

/// Random genomes beyond the first population: those that replicates 1, 2 and so on start with.
struct Spares {
    plan: Arc<Plan>,
    isa: Isa,
    replicate: u64,
    genomes: Vec<u64>,
}

impl Spares {
    fn take(&mut self, genome: &mut [u64]) {
        if self.genomes.is_empty() {
            self.replicate += 1;
            let seed = Seed { seed: self.plan.experiment.seed, index: self.replicate };
            self.genomes = first_genomes(&self.plan.experiment, seed, self.isa);
        }
        let rest = self.genomes.len() - genome.len();
        genome.copy_from_slice(&self.genomes[rest..]);
        self.genomes.truncate(rest);
    }
}

/// Replicate 0 of an experiment. After an error in any method, it cannot go on.
pub struct MemoisedSearch {
    pub search: Search,
    pub history: History,
    /// The first of the fittest calls, unless all are the worst possible.
    pub best: Option<usize>,
    /// The count of calls at which the best fitness last rose.
    pub improved_at: usize,
    /// Whether an ask has found nothing new while no call was waiting. That ends the search.
    pub exhausted: bool,
    is_asynchronous: bool,
    /// The size of the population, over all islands.
    members: u64,
    words: usize,
    minimize: bool,
    /// The call that scores each genome. A noisy search keeps none.
    memory: Option<HashMap<Genome, usize>>,
    repairs: HashMap<Genome, Genome>,
    /// The call that scores each outstanding genome of `search`, in order, and then any spares.
    held: VecDeque<usize>,
    spares: Spares,
    /// The calls that were asked for during the first population, and found no slot in it.
    latecomers: Vec<usize>,
    /// The calls that are not yet told.
    untold: BTreeSet<usize>,
    /// The same by genome. Only a noisy search has several for one.
    untold_by_genome: HashMap<Genome, VecDeque<usize>>,
}

impl MemoisedSearch {
    pub fn new(plan: &Arc<Plan>, minimize: bool, tuning: Tuning, rules: &Rules) -> Self {
        let search = Search::new(plan, 0, Scale::Float { minimize }, tuning, rules);
        Self {
            members: search.population().1.len() as u64,
            search,
            history: History::default(),
            best: None,
            improved_at: 0,
            exhausted: false,
            is_asynchronous: false,
            words: words(plan.experiment.bits),
            minimize,
            memory: (!plan.experiment.noisy_function).then(HashMap::new),
            repairs: HashMap::new(),
            held: VecDeque::new(),
            spares: Spares {
                plan: plan.clone(),
                isa: tuning.isa,
                replicate: 0,
                genomes: Vec::new(),
            },
            latecomers: Vec::new(),
            untold: BTreeSet::new(),
            untold_by_genome: HashMap::new(),
        }
    }

    /// Changes the mode, which may be done at any time. It is for steady-state algorithms only.
    pub fn set_asynchronous(
        &mut self,
        is_asynchronous: bool,
        control: &JobControl,
    ) -> Result<(), Halt> {
        self.is_asynchronous = is_asynchronous;
        if is_asynchronous {
            self.search.make_asynchronous();
        }
        self.insert_scored(control)
    }

    /// A batched search must be told all its calls before it is asked again.
    pub fn may_ask(&self) -> bool {
        !self.exhausted && (self.is_asynchronous || self.untold.is_empty())
    }

    /// Breeds until `count` genomes are new. Repeats before the first of them are inserted at once,
    /// so that with a count of 1 every child is bred from the population that it would be in a run.
    pub fn ask<A: Asker>(
        &mut self,
        count: usize,
        asker: &mut A,
        control: &JobControl,
    ) -> Result<(), A::Error> {
        assert!(self.may_ask());
        let wanted = self.untold.len() + count;
        let most_held = wanted
            + match self.is_asynchronous {
                true => MOST_HELD_REPEATS,
                false => MOST_HELD_WORDS / (self.words + 8),
            };
        let (mut repeats, mut child) = (0, vec![0; self.words]);
        while self.untold.len() < wanted && repeats < MOST_REPEATS && self.held.len() < most_held {
            let bred = self.search.breed(1, control)?;
            let is_spare = bred.is_empty();
            if !is_spare {
                child.copy_from_slice(bred);
            } else if self.is_asynchronous && self.is_starting() {
                self.spares.take(&mut child);
            } else {
                break;
            }
            if asker.repairs() {
                self.repair(&mut child, asker)?;
                if !is_spare {
                    let start = self.held.len() * self.words;
                    self.search.outstanding()[start..].copy_from_slice(&child);
                }
            }
            let Some(call) = self.earlier_call(&child, asker)? else {
                self.hand_out(&child);
                repeats = 0;
                continue;
            };
            if !is_spare {
                self.hold_repeat(call, control)?;
            }
            repeats += 1;
            if repeats % 1024 == 0 {
                asker.poll()?;
            }
        }
        self.exhausted = self.untold.is_empty();
        Ok(())
    }

    /// Scores the first call that waits with this genome, and returns that call.
    pub fn tell(
        &mut self,
        genome: &[u64],
        fitness: f64,
        control: &JobControl,
    ) -> Result<Option<usize>, Halt> {
        let Some(calls) = self.untold_by_genome.get_mut(genome) else { return Ok(None) };
        let call = calls.pop_front().expect("a genome without calls is removed");
        if calls.is_empty() {
            self.untold_by_genome.remove(genome);
        }
        self.untold.remove(&call);
        // A batch must give the same result whichever of its calls is told first.
        let position = if self.is_asynchronous { self.told() } else { call + 1 };
        self.record(call, fitness, position);
        self.insert_scored(control)?;
        Ok(Some(call))
    }

    /// Replaces the fitness of a call that failed. Members that have its genome keep theirs.
    pub fn rescore(&mut self, call: usize, fitness: f64) {
        assert!(self.is_told(call));
        self.record(call, fitness, self.told());
    }

    pub fn told(&self) -> usize {
        self.history.fitness.len() - self.untold.len()
    }

    /// The calls that are not yet told.
    pub fn untold(&self) -> &BTreeSet<usize> {
        &self.untold
    }

    /// How many calls wait with this genome.
    pub fn wanted(&self, genome: &[u64]) -> usize {
        self.untold_by_genome.get(genome).map_or(0, VecDeque::len)
    }

    pub fn genome(&self, call: usize) -> &[u64] {
        &self.history.genomes[call * self.words..][..self.words]
    }

    pub fn scale(&self) -> Scale {
        Scale::Float { minimize: self.minimize }
    }

    pub fn key(&self, call: usize) -> Key {
        float_key(self.history.fitness[call], self.minimize)
    }

    fn is_told(&self, call: usize) -> bool {
        !self.history.fitness[call].is_nan()
    }

    /// Whether the first population still lacks a member.
    fn is_starting(&self) -> bool {
        self.search.evaluations() < self.members
    }

    /// Stores a call's fitness. If that is a new best, the search improved after `position` calls.
    fn record(&mut self, call: usize, fitness: f64, position: usize) {
        assert!(!fitness.is_nan());
        let worst = float_key(f64::NEG_INFINITY, false);
        let (to_beat, first) = self.best.map_or((worst, 0), |best| (self.key(best), best));
        self.history.fitness[call] = fitness;
        if self.key(call) > to_beat {
            (self.best, self.improved_at) = (Some(call), position);
        } else if self.key(call) == to_beat && call < first {
            (self.best, self.improved_at) = (Some(call), self.improved_at.min(position));
        }
    }

    /// Takes on the genome that was just bred, which repeats that of `call`.
    fn hold_repeat(&mut self, call: usize, control: &JobControl) -> Result<(), Halt> {
        if self.untold.is_empty() && self.held.is_empty() && self.latecomers.is_empty() {
            return self.search.accept(&[self.key(call)], control);
        }
        self.held.push_back(call);
        self.insert_scored(control)
    }

    /// Inserts every genome whose fitness is known, as far as the mode and the algorithm allow.
    fn insert_scored(&mut self, control: &JobControl) -> Result<(), Halt> {
        if !(self.is_asynchronous || self.untold.is_empty()) {
            return Ok(());
        }
        while let Some(position) = self.held.iter().position(|&call| self.is_told(call)) {
            let (call, was_starting) = (self.held[position], self.is_starting());
            if position > 0 && !was_starting && !self.search.accepts_out_of_order() {
                break;
            }
            self.held.remove(position);
            if was_starting {
                self.insert_member(call, position, control)?;
            } else if position == 0 {
                self.search.accept(&[self.key(call)], control)?;
            } else {
                self.search.accept_at(position, self.key(call), control)?;
            }
        }
        self.insert_latecomers(control)
    }

    /// Fills the next slot of the first population with the genome that was held at `position`.
    fn insert_member(
        &mut self,
        call: usize,
        position: usize,
        control: &JobControl,
    ) -> Result<(), Halt> {
        let (key, words) = (self.key(call), self.words);
        let outstanding = self.search.outstanding();
        // The engine takes the first outstanding genome. The others keep the order of `held`.
        if position * words < outstanding.len() {
            outstanding[..(position + 1) * words].rotate_right(words);
        } else {
            // It is a spare. It pushes out the last of the others, which becomes a spare in turn.
            outstanding.rotate_right(words);
            outstanding[..words].copy_from_slice(&self.history.genomes[call * words..][..words]);
        }
        self.search.accept(&[key], control)?;
        if !self.is_starting() {
            self.latecomers.extend(self.held.drain(..));
        }
        Ok(())
    }

    /// Breeds a child for each latecomer that is told, and inserts the latecomer in its place.
    fn insert_latecomers(&mut self, control: &JobControl) -> Result<(), Halt> {
        while let Some(index) = self.latecomers.iter().position(|&call| self.is_told(call)) {
            if !self.search.accepts_out_of_order() || self.search.breed(1, control)?.is_empty() {
                break;
            }
            let (call, position, words) =
                (self.latecomers.remove(index), self.held.len(), self.words);
            self.search.outstanding()[position * words..]
                .copy_from_slice(&self.history.genomes[call * words..][..words]);
            self.search.accept_at(position, self.key(call), control)?;
        }
        Ok(())
    }

    fn repair<A: Asker>(&mut self, child: &mut [u64], asker: &mut A) -> Result<(), A::Error> {
        if let Some(repaired) = self.repairs.get(child) {
            child.copy_from_slice(repaired);
        } else {
            let repaired = asker.repair(child)?;
            self.repairs.insert((*child).into(), repaired.as_slice().into());
            child.copy_from_slice(&repaired);
        }
        Ok(())
    }

    /// The call that scores this genome. If there is none, the next call is entered for it.
    fn earlier_call<A: Asker>(
        &mut self,
        genome: &[u64],
        asker: &mut A,
    ) -> Result<Option<usize>, A::Error> {
        let Some(memory) = &mut self.memory else { return Ok(None) };
        if let Some(&call) = memory.get(genome) {
            return Ok(Some(call));
        }
        let next = self.history.fitness.len();
        let call = match asker.canonical(genome)? {
            Some(canonical) => *memory.entry(canonical.into()).or_insert(next),
            None => next,
        };
        memory.insert(genome.into(), call);
        Ok((call < next).then_some(call))
    }

    fn hand_out(&mut self, genome: &[u64]) {
        let call = self.history.fitness.len();
        self.held.push_back(call);
        self.untold.insert(call);
        self.untold_by_genome.entry(genome.into()).or_default().push_back(call);
        self.history.genomes.extend_from_slice(genome);
        self.history.fitness.push(f64::NAN);
        let uninserted = self.held.len() + self.latecomers.len();
        self.history.evaluations.push(self.search.evaluations() + uninserted as u64);
    }
}
