//! Asynchronous evaluation on a simulated clock: each worker holds one child until its evaluation ends.

use crate::population::{Tag, View, WorstTree};
use crate::spec::Asynchronous;
use crate::support::control::Halt;
use crate::support::draws::Draws;
use crate::support::genome::{copy, words};
use crate::support::isa::Isa;
use crate::support::key::{Key, Scale, float_key};
use crate::support::random::{Purpose, Seed};

/// A child's parents, and its tag if it has one.
type Bred = ([usize; 2], Option<Tag>);

const TIMES: Scale = Scale::Float { minimize: false };

pub struct Workers {
    /// When the last evaluation ended.
    pub time: f64,
    /// By worker: its child, and when that child's evaluation ends.
    genomes: Vec<u64>,
    children: Vec<Bred>,
    ends: Vec<Key>,
    /// The least end, the earliest bred among equals, is what this tree calls the worst.
    queue: WorstTree,
    /// The worker whose evaluation ended last. Before the first has, no worker has a child.
    idle: Option<usize>,
    spread: f64,
    /// What each one in a genome adds to the logarithm of its duration.
    cost_of_a_one: f64,
    normals: Draws<f64>,
    words: usize,
}

impl Workers {
    pub fn new(rule: Asynchronous, bits: usize, seed: Seed, isa: Isa) -> Self {
        Self {
            time: 0.0,
            genomes: vec![0; rule.workers * words(bits)],
            children: vec![([0; 2], None); rule.workers],
            ends: vec![0; rule.workers],
            queue: WorstTree::default(),
            idle: None,
            spread: rule.spread,
            cost_of_a_one: libm::log(rule.slowdown) / bits as f64,
            normals: Draws::new(seed.streams(Purpose::Duration, 0), isa),
            words: words(bits),
        }
    }

    /// Gives each idle worker a child, moves the clock to the next end of an evaluation, and returns
    /// that child's parents. `breed` writes a child, given how many others are in flight.
    #[inline(always)]
    pub fn next_to_end(
        &mut self,
        mut breed: impl FnMut(usize, &mut [u64]) -> Result<Bred, Halt>,
    ) -> Result<[usize; 2], Halt> {
        let workers = self.ends.len();
        for worker in self.idle.map_or(0..workers, |idle| idle..idle + 1) {
            let in_flight = if self.idle.is_some() { workers - 1 } else { worker };
            let genome = &mut self.genomes[worker * self.words..][..self.words];
            self.children[worker] = breed(in_flight, genome)?;
            let ones: u32 = genome.iter().map(|word| word.count_ones()).sum();
            let log_duration =
                self.spread * self.normals.normal() + self.cost_of_a_one * f64::from(ones);
            let end = float_key(self.time + libm::exp(log_duration), false);
            if self.idle.is_some() {
                self.queue.replace_worst(end, &self.ends);
            }
            self.ends[worker] = end;
        }
        if self.idle.is_none() {
            self.queue.rebuild(&self.ends, |worker| (workers - 1 - worker) as u64);
        }
        let worker = self.queue.worst();
        (self.idle, self.time) = (Some(worker), TIMES.value(self.ends[worker]));
        Ok(self.children[worker].0)
    }

    /// Makes the child whose evaluation has just ended the one that is evaluated and inserted.
    #[inline(always)]
    pub fn hand_over(&mut self, population: &mut View, child: &mut [u64]) {
        let worker = self.idle.expect("an evaluation has ended");
        copy(child, &self.genomes[worker * self.words..][..self.words]);
        if let (Some(tags), Some(tag)) = (&mut population.tags, &self.children[worker].1) {
            tags.set_child(tag);
        }
    }

    /// The children whose evaluations have begun and not ended.
    pub fn in_flight(&self) -> impl Iterator<Item = &[u64]> {
        let is_busy = |worker| self.idle.is_some_and(|idle| idle != worker);
        let genomes = self.genomes.chunks_exact(self.words).enumerate();
        genomes.filter_map(move |(worker, genome)| is_busy(worker).then_some(genome))
    }
}
