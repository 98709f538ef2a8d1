//! Chooses between evaluating genomes in batches and one by one.

use crate::support::key::Key;

/// What the two ways to evaluate cost, in nanoseconds. Most of the kernels' figures were measured
/// on a Zen 3; their ratios are what counts.
#[derive(Clone, Copy)]
pub struct Costs {
    pub single: f64,
    batch: f64,
    /// What every second batch costs instead.
    second_batch: f64,
    lane: f64,
    lanes: usize,
    /// The part of `lane` that is spent on cache misses, and the cache lines that a read can fall on.
    misses: f64,
    cache_lines: usize,
    /// The fewest genomes for which a batch pays.
    fewest: usize,
}

impl Costs {
    /// A genome by itself costs `single`. A batch of up to `lanes`, a power of two, costs `batch`
    /// however full it is, and `lane` for each genome in it.
    pub fn new(single: f64, batch: f64, lane: f64, lanes: usize) -> Self {
        let fewest = (batch / (single - lane).max(0.0)).ceil() as usize;
        Self {
            single,
            batch,
            second_batch: batch,
            lane,
            lanes,
            misses: 0.0,
            cache_lines: 1,
            fewest,
        }
    }

    /// For a kernel that takes batches in pairs, where the second adds this share of the first.
    pub fn with_second_batch_at(self, share: f64) -> Self {
        Self { second_batch: share * self.batch, ..self }
    }

    /// For a kernel in which a genome is spared the misses on cache lines that another has read.
    pub fn with_shared_misses(self, misses: f64, cache_lines: usize) -> Self {
        Self { misses, cache_lines: cache_lines.max(1), ..self }
    }

    /// How many of `count` genomes are best evaluated in batches. The rest go one by one.
    #[inline(always)]
    fn batched(&self, count: usize) -> usize {
        match count & (self.lanes - 1) {
            _ if self.lanes < self.fewest => 0,
            rest if rest < self.fewest => count - rest,
            _ => count,
        }
    }

    pub fn nanoseconds(&self, count: usize) -> f64 {
        let batched = self.batched(count);
        let batches = batched.div_ceil(self.lanes);
        let spared = self.misses * batched as f64 / (batched + self.cache_lines) as f64;
        batches.div_ceil(2) as f64 * self.batch
            + (batches / 2) as f64 * self.second_batch
            + batched as f64 * (self.lane - spared)
            + (count - batched) as f64 * self.single
    }

    /// Shares the genomes between the two ways. Neither is called with none.
    #[inline(always)]
    pub fn evaluate(
        &self,
        words: usize,
        genomes: &[u64],
        keys: &mut [Key],
        in_batches: impl FnOnce(&[u64], &mut [Key]),
        one_by_one: impl FnOnce(&[u64], &mut [Key]),
    ) {
        let batched = self.batched(keys.len());
        let (genomes, keys) = (genomes.split_at(batched * words), keys.split_at_mut(batched));
        if !keys.0.is_empty() {
            in_batches(genomes.0, keys.0);
        }
        if !keys.1.is_empty() {
            one_by_one(genomes.1, keys.1);
        }
    }
}
