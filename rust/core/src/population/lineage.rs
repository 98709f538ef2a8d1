//! The log behind a genealogy: where each individual came from, and when it entered and left.

use crate::support::key::Key;
use std::sync::{Arc, Mutex, MutexGuard};

/// An individual's place in the log.
pub type Id = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Initial,
    Child,
    Immigrant,
    Donor,
    Migrant,
}

impl Origin {
    pub const NAMES: [&str; 5] = ["initial", "child", "immigrant", "donor", "migrant"];
}

#[derive(Clone, Copy, Debug)]
pub struct Individual {
    pub origin: Origin,
    /// A copy has only the first, which is its original.
    pub parents: [Option<Id>; 2],
    /// The fitness as first observed. `None` until the individual is evaluated.
    pub key: Option<Key>,
    /// The slot that it held last. `None` if it never entered.
    pub slot: Option<u32>,
    pub island: u32,
    /// The evaluations spent when it entered and left. For one that never entered, both are those
    /// spent when it was evaluated.
    pub born: u64,
    pub died: Option<u64>,
}

/// Every individual in order of making, and their genomes end to end.
#[derive(Debug, Default)]
pub struct Log {
    pub individuals: Vec<Individual>,
    pub genomes: Vec<u64>,
    words: usize,
    /// The evaluations spent.
    now: u64,
}

/// One island's handle on the log of its replicate.
#[derive(Clone)]
pub struct Lineage {
    log: Arc<Mutex<Log>>,
    island: u32,
}

impl Lineage {
    pub fn new(words: usize) -> Self {
        Self { log: Arc::new(Mutex::new(Log { words, ..Log::default() })), island: 0 }
    }

    pub fn for_island(&self, island: usize) -> Self {
        Self { log: self.log.clone(), island: island as u32 }
    }

    /// Dates whatever happens next.
    pub fn set_clock(&self, evaluations: u64) {
        self.log().now = evaluations;
    }

    /// Adds an individual that has yet to be evaluated.
    pub(super) fn add(&self, origin: Origin, parents: [Option<Id>; 2]) -> Id {
        let (log, island) = (&mut *self.log(), self.island);
        let individual =
            Individual { origin, parents, key: None, slot: None, island, born: 0, died: None };
        log.individuals.push(individual);
        log.genomes.resize(log.individuals.len() * log.words, 0);
        Id::try_from(log.individuals.len() - 1).expect("a genealogy's size is checked beforehand")
    }

    pub(super) fn add_founder(&self, slot: usize) -> Id {
        let id = self.add(Origin::Initial, [None; 2]);
        self.log().enter(id, slot);
        id
    }

    /// Notes an individual's first evaluation, and ignores any later one.
    pub(super) fn score(&self, id: Id, genome: &[u64], key: Key) {
        let Log { individuals, genomes, words, now } = &mut *self.log();
        let individual = &mut individuals[id as usize];
        if individual.key.is_none() {
            (individual.key, individual.born) = (Some(key), *now);
            individual.died = individual.slot.is_none().then_some(*now);
            genomes[id as usize * *words..][..*words].copy_from_slice(genome);
        }
    }

    pub(super) fn replace(&self, slot: usize, victim: Id, newcomer: Id) {
        let mut log = self.log();
        log.leave(victim);
        log.enter(newcomer, slot);
    }

    /// One whole population follows another. Those who are in both live on.
    pub(super) fn succeed(&self, before: &[Id], after: &[Id]) {
        let mut log = self.log();
        before.iter().for_each(|&id| log.leave(id));
        after.iter().enumerate().for_each(|(slot, &id)| log.enter(id, slot));
    }

    /// Takes the log, without the children that were still waiting for their fitness.
    pub fn take_log(&self) -> Log {
        let Log { mut individuals, mut genomes, words, now } = std::mem::take(&mut *self.log());
        let (mut new_ids, mut kept) = (vec![0; individuals.len()], 0);
        for id in 0..individuals.len() {
            let individual = individuals[id];
            if individual.key.is_some() {
                let parents =
                    individual.parents.map(|parent| parent.map(|id| new_ids[id as usize]));
                (individuals[kept], new_ids[id]) =
                    (Individual { parents, ..individual }, kept as Id);
                genomes.copy_within(id * words..(id + 1) * words, kept * words);
                kept += 1;
            }
        }
        individuals.truncate(kept);
        genomes.truncate(kept * words);
        Log { individuals, genomes, words, now }
    }

    fn log(&self) -> MutexGuard<'_, Log> {
        self.log.lock().expect("no holder panics")
    }
}

impl Log {
    fn enter(&mut self, id: Id, slot: usize) {
        let individual = &mut self.individuals[id as usize];
        if individual.slot.is_none() {
            individual.born = self.now;
        }
        (individual.slot, individual.died) = (Some(slot as u32), None);
    }

    fn leave(&mut self, id: Id) {
        self.individuals[id as usize].died = Some(self.now);
    }
}
