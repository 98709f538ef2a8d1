//! Genomes and their fitness keys, by slot.

use super::Tags;
use crate::support::buffer::Buffer;
use crate::support::genome::copy;
use crate::support::key::Key;

/// A member's true fitness, which holds for one epoch.
#[derive(Clone, Copy, Debug)]
pub struct Truth {
    pub key: Key,
    pub epoch: u64,
}

/// The outcome of evaluating some genomes, all in one epoch.
#[derive(Clone, Copy)]
pub struct Scores<'a> {
    pub observed: &'a [Key],
    /// The same slice as `observed`, unless there is noise.
    pub truths: &'a [Key],
    pub epoch: u64,
}

impl Scores<'_> {
    pub fn len(&self) -> usize {
        self.observed.len()
    }
}

#[derive(Clone)]
pub struct Members {
    pub words: usize,
    pub genomes: Buffer<u64>,
    /// As observed. Selection and replacement see only these.
    pub keys: Vec<Key>,
    /// True keys, and the epoch that each holds for. Empty unless the fitness changes or is noisy.
    pub truths: Vec<Key>,
    pub epochs: Vec<u64>,
    /// Present only where operators keep state, or a genealogy is being made.
    pub tags: Option<Box<Tags>>,
}

impl Members {
    /// These genomes, not yet evaluated.
    pub fn new(words: usize, genomes: Buffer<u64>, with_truths: bool) -> Self {
        let count = genomes.len() / words;
        let known = if with_truths { count } else { 0 };
        let (truths, epochs) = (vec![0; known], vec![u64::MAX; known]);
        Self { words, genomes, keys: vec![0; count], truths, epochs, tags: None }
    }

    /// Room for `count` members like these.
    pub fn blank(&self, count: usize) -> Self {
        let tags = self.tags.as_ref().map(|tags| tags.blank(count).into());
        Self {
            tags,
            ..Self::new(self.words, Buffer::zeroed(count * self.words), !self.truths.is_empty())
        }
    }

    pub fn len(&self) -> usize {
        self.keys.len()
    }

    #[inline(always)]
    pub fn genome(&self, slot: usize) -> &[u64] {
        &self.genomes[slot * self.words..][..self.words]
    }

    /// Gives the members from `first` on their scores.
    #[inline(always)]
    pub fn score(&mut self, first: usize, scores: Scores) {
        copy(&mut self.keys[first..][..scores.len()], scores.observed);
        if !self.truths.is_empty() {
            self.truths[first..][..scores.len()].copy_from_slice(scores.truths);
            self.epochs[first..][..scores.len()].fill(scores.epoch);
        }
        if self.tags.is_some() {
            (first..first + scores.len()).for_each(|slot| self.log_score(slot));
        }
    }

    /// Gives a member's genome and fitness to the genealogy, if one is being made.
    #[inline(never)]
    pub fn log_score(&self, slot: usize) {
        if let Some(tags) = &self.tags {
            tags.log_score(slot, self.genome(slot), self.keys[slot]);
        }
    }

    /// A member's true fitness, where the fitness changes or is noisy.
    #[inline(always)]
    pub fn truth(&self, slot: usize) -> Option<Truth> {
        self.truths.get(slot).map(|&key| Truth { key, epoch: self.epochs[slot] })
    }

    /// Puts the member `source` of `from` in a slot, as the same individual. `words` is the length
    /// of a genome; a constant lets the copy be compiled for that length.
    #[inline(always)]
    pub fn copy_member(&mut self, slot: usize, from: &Self, source: usize, words: usize) {
        self.copy_without_tag(slot, from, source, words);
        if let (Some(tags), Some(from)) = (&mut self.tags, &from.tags) {
            tags.copy(slot, from, source);
        }
    }

    /// The same for the genome and the fitness alone.
    #[inline(always)]
    pub fn copy_without_tag(&mut self, slot: usize, from: &Self, source: usize, words: usize) {
        self.keys[slot] = from.keys[source];
        copy(&mut self.genomes[slot * words..][..words], &from.genomes[source * words..][..words]);
        if let Some(truth) = self.truths.get_mut(slot) {
            (*truth, self.epochs[slot]) = (from.truths[source], from.epochs[source]);
        }
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.genomes.copy_from_slice(&other.genomes);
        self.keys.copy_from_slice(&other.keys);
        self.truths.copy_from_slice(&other.truths);
        self.epochs.copy_from_slice(&other.epochs);
        self.copy_tags(other);
    }

    /// Takes the members of `other`, whose content means nothing afterwards. No genome is copied.
    #[inline]
    pub fn take_from(&mut self, other: &mut Self) {
        std::mem::swap(&mut self.genomes, &mut other.genomes);
        std::mem::swap(&mut self.keys, &mut other.keys);
        std::mem::swap(&mut self.truths, &mut other.truths);
        std::mem::swap(&mut self.epochs, &mut other.epochs);
        // Users' rules hold the address of the tags' state, so the tags stay where they are.
        self.copy_tags(other);
    }

    #[inline]
    fn copy_tags(&mut self, other: &Self) {
        if let (Some(tags), Some(from)) = (&mut self.tags, &other.tags) {
            (0..other.len()).for_each(|slot| tags.copy(slot, from, slot));
        }
    }

    /// Lets `change` put any individuals in any slots, and tells the genealogy who came and went.
    #[inline(always)]
    pub fn rearrange(&mut self, change: impl FnOnce(&mut Self)) {
        let before = self.tags.as_ref().map(|tags| tags.ids().to_vec());
        change(self);
        if let (Some(tags), Some(before)) = (&self.tags, before) {
            tags.log_succession(&before);
        }
    }
}
