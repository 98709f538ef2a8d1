//! A search that hands out only genomes that are new to it, and scores the repeats itself.
//!
//! A converged population breeds hundreds of repeats for each new genome, so this loop decides how
//! fast a journal replays. A *call* is a genome that was handed out, and its fitness once told.

use super::search::Search;
use crate::support::key::{Key, Scale, float_key};
use crate::support::watch::{Halt, Watch};
use std::collections::{HashMap, VecDeque};

/// An ask gives up after this many repeats in a row.
const TRIES: usize = 100_000;
/// It also ends once the children that wait to be inserted take about this many words.
const HELD_WORDS: usize = 1 << 25;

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
    /// End to end.
    pub genomes: Vec<u64>,
    /// NaN until it is told.
    pub fitness: Vec<f64>,
    /// Which of the run's evaluations each call is, from 1.
    pub evaluations: Vec<u64>,
}

/// After an error in `ask` or `tell`, it cannot go on.
pub struct CachedSearch {
    pub search: Search,
    pub history: History,
    /// The first of the fittest calls, unless all are the worst possible.
    pub best: Option<usize>,
    /// Whether an ask has found nothing new. That ends the search.
    pub exhausted: bool,
    words: usize,
    minimize: bool,
    /// The call that scores each genome. A noisy search keeps none.
    cache: Option<HashMap<Genome, usize>>,
    repairs: HashMap<Genome, Genome>,
    /// The call that scores each child that waits to be inserted.
    held: Vec<usize>,
    /// The calls that are not yet told, by genome. Only a noisy search has several for one.
    waiting: HashMap<Genome, VecDeque<usize>>,
    untold: usize,
}

impl CachedSearch {
    pub fn new(search: Search, words: usize, minimize: bool, noisy: bool) -> Self {
        Self {
            search,
            history: History::default(),
            best: None,
            exhausted: false,
            words,
            minimize,
            cache: (!noisy).then(HashMap::new),
            repairs: HashMap::new(),
            held: Vec::new(),
            waiting: HashMap::new(),
            untold: 0,
        }
    }

    /// Breeds until `count` genomes are new. Repeats before the first of them are inserted at once,
    /// so that with a count of 1 every child is bred from the population that it would be in a run.
    pub fn ask<A: Asker>(
        &mut self,
        count: usize,
        asker: &mut A,
        watch: &Watch,
    ) -> Result<(), A::Error> {
        assert!(self.untold == 0, "the last ask is still open");
        let (mut repeats, mut child) = (0, vec![0; self.words]);
        let most_held = count + HELD_WORDS / (self.words + 8);
        while self.untold < count && repeats < TRIES && self.held.len() < most_held {
            let bred = self.search.breed(1, watch)?;
            if bred.is_empty() {
                break;
            }
            child.copy_from_slice(bred);
            if asker.repairs() {
                self.repair(&mut child, asker)?;
            }
            match self.earlier_call(&child, asker)? {
                None => {
                    self.hand_out(&child);
                    repeats = 0;
                    continue;
                }
                Some(call) if self.untold == 0 => self.search.accept(&[self.key(call)], watch)?,
                Some(call) => self.held.push(call),
            }
            repeats += 1;
            if repeats % 1024 == 0 {
                asker.poll()?;
            }
        }
        self.exhausted = self.untold == 0;
        Ok(())
    }

    /// Scores the first call that waits with this genome, and returns it. The last of an ask lets
    /// all its children in, in the order bred.
    pub fn tell(
        &mut self,
        genome: &[u64],
        fitness: f64,
        watch: &Watch,
    ) -> Result<Option<usize>, Halt> {
        assert!(!fitness.is_nan());
        let Some(call) = self.waiting.get_mut(genome).and_then(VecDeque::pop_front) else {
            return Ok(None);
        };
        self.history.fitness[call] = fitness;
        self.untold -= 1;
        let worst = float_key(f64::NEG_INFINITY, false);
        let (to_beat, first) = self.best.map_or((worst, 0), |best| (self.key(best), best));
        if self.key(call) > to_beat || (self.key(call) == to_beat && call < first) {
            self.best = Some(call);
        }
        if self.untold == 0 {
            let keys: Vec<Key> = self.held.iter().map(|&call| self.key(call)).collect();
            self.held.clear();
            self.waiting.clear();
            self.search.accept(&keys, watch)?;
        }
        Ok(Some(call))
    }

    pub fn untold(&self) -> usize {
        self.untold
    }

    /// How many calls wait with this genome.
    pub fn wanted(&self, genome: &[u64]) -> usize {
        self.waiting.get(genome).map_or(0, VecDeque::len)
    }

    /// The genomes that wait, in the order asked.
    pub fn waiting(&self) -> impl Iterator<Item = &[u64]> {
        let asked = self.history.fitness.len();
        let batch = self.held.first().copied().unwrap_or(asked)..asked;
        batch.filter(|&call| self.history.fitness[call].is_nan()).map(|call| self.genome(call))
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

    /// Repairs the last child, both here and where it waits.
    fn repair<A: Asker>(&mut self, child: &mut [u64], asker: &mut A) -> Result<(), A::Error> {
        if let Some(repaired) = self.repairs.get(child) {
            child.copy_from_slice(repaired);
        } else {
            let repaired = asker.repair(child)?;
            self.repairs.insert((*child).into(), repaired.as_slice().into());
            child.copy_from_slice(&repaired);
        }
        self.search.outstanding()[self.held.len() * self.words..].copy_from_slice(child);
        Ok(())
    }

    /// The call that scores this genome. If there is none, the next is entered for it.
    fn earlier_call<A: Asker>(
        &mut self,
        genome: &[u64],
        asker: &mut A,
    ) -> Result<Option<usize>, A::Error> {
        let Some(cache) = &mut self.cache else { return Ok(None) };
        if let Some(&call) = cache.get(genome) {
            return Ok(Some(call));
        }
        let next = self.history.fitness.len();
        let call =
            asker.canonical(genome)?.map_or(next, |same| *cache.entry(same.into()).or_insert(next));
        cache.insert(genome.into(), call);
        Ok((call < next).then_some(call))
    }

    fn hand_out(&mut self, genome: &[u64]) {
        let call = self.history.fitness.len();
        self.held.push(call);
        self.waiting.entry(genome.into()).or_default().push_back(call);
        self.untold += 1;
        self.history.genomes.extend_from_slice(genome);
        self.history.fitness.push(f64::NAN);
        self.history.evaluations.push(self.search.evaluations() + self.held.len() as u64);
    }
}
