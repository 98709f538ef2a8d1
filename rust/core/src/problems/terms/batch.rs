//! Evaluates 64 genomes at once, with a bit of a word for each.
//!
//! Joining the planes of a term's literals gives its *mask*: the lanes in which it holds. Masks of
//! equal weight are counted, which is several times cheaper than adding a weight for each.

use super::counter::{Counter, PAIR, counted_masks};
use super::planes::transpose;
use super::weigh::weigh;
use super::{Gate, KeyOf, positions};
use crate::problems::costs::Costs;
use crate::problems::groups::Groups;
use crate::problems::scratch::with_scratch;
use crate::support::isa::Isa;
use crate::support::key::Key;
use std::collections::BTreeMap;

const LANES: usize = 64;

/// The masks that are found before they are used. They fit the first-level cache.
const MASKS: usize = 128 * PAIR;

/// Fewer terms of one weight do not repay a counter of their own.
const FEWEST_COUNTED: usize = 128;

/// Nanoseconds to read a literal's plane, to count a mask, and to add its weight to 64 lanes.
const READ: f64 = 0.3;
const COUNT: f64 = 0.2;
const WEIGH: f64 = 3.5;

pub struct Batch {
    gate: Gate,
    /// The planes of the positions. If `negations`, as many follow with every bit flipped.
    positions: usize,
    negations: bool,
    runs: Vec<Run>,
}

/// Terms that have the same number of literals.
struct Run {
    terms: usize,
    arity: usize,
    /// The plane of each literal.
    reads: Vec<u32>,
    weights: Weights,
}

enum Weights {
    Equal(f64),
    Each(Vec<f64>),
}

impl Batch {
    /// Unless sums are `exact`, the terms keep their order.
    pub fn new(gate: Gate, literals: &Groups, weights: &[f64], exact: bool) -> Self {
        let positions = positions(literals).next_multiple_of(LANES);
        let arity = |term: u32| literals.get(term as usize).len();
        let run = |terms: &[u32], weights| {
            let reads = terms.iter().flat_map(|&term| literals.get(term as usize));
            let reads = reads.map(|literal| literal / 2 + literal % 2 * positions as u32).collect();
            Run { terms: terms.len(), arity: arity(terms[0]), reads, weights }
        };
        let mut order: Vec<u32> = (0..literals.len() as u32).collect();
        if exact {
            order.sort_by_key(|&term| (arity(term), weights[term as usize] as i64));
        }
        let mut runs = Vec::new();
        for terms in order.chunk_by(|&a, &b| arity(a) == arity(b)) {
            let (counted, weighed) = match exact {
                true => by_weight(terms, arity(terms[0]), weights),
                false => (BTreeMap::new(), terms.to_vec()),
            };
            runs.extend(
                counted.iter().map(|(&weight, terms)| run(terms, Weights::Equal(weight as f64))),
            );
            if !weighed.is_empty() {
                let weights = weighed.iter().map(|&term| weights[term as usize]).collect();
                runs.push(run(&weighed, Weights::Each(weights)));
            }
        }
        let negations = literals.items().iter().any(|literal| literal % 2 == 1);
        Self { gate, positions, negations, runs }
    }

    /// The costs, given that of a genome by itself.
    pub fn costs(&self, single: f64) -> Costs {
        let (mut batch, mut weighed) = (100.0 + 1.0 * self.positions as f64, 0);
        for run in &self.runs {
            batch += 20.0 + READ * run.reads.len() as f64;
            match run.weights {
                Weights::Equal(_) => {
                    batch += 30.0 + COUNT * run.terms as f64;
                    weighed += counted_masks(run.terms);
                }
                Weights::Each(_) => weighed += run.terms,
            }
        }
        // However few the lanes, one addition must wait for the last.
        let weighing = WEIGH * weighed as f64;
        Costs::new(single, batch + 0.3 * weighing, 1.0 + 0.8 * weighing / LANES as f64, LANES)
    }

    pub fn evaluate(&self, isa: Isa, words: usize, genomes: &[u64], keys: &mut [Key], key: KeyOf) {
        let planes = self.positions << usize::from(self.negations);
        with_scratch(planes + MASKS, |scratch: &mut [u64]| {
            let (planes, masks) = scratch.split_at_mut(planes);
            for (genomes, keys) in genomes.chunks(LANES * words).zip(keys.chunks_mut(LANES)) {
                self.fill_planes(isa, words, genomes, planes);
                let mut totals = [0.0; LANES];
                for run in &self.runs {
                    // SAFETY: `new` made each read one of these planes.
                    unsafe { run.add(isa, self.gate, planes, masks, keys.len(), &mut totals) };
                }
                for (slot, total) in keys.iter_mut().zip(totals) {
                    *slot = key.key(total);
                }
            }
        });
    }

    fn fill_planes(&self, isa: Isa, words: usize, genomes: &[u64], planes: &mut [u64]) {
        let (ones, zeros) = planes.split_at_mut(self.positions);
        isa.run(
            #[inline(always)]
            || {
                transpose(words, genomes, ones);
                zeros.iter_mut().zip(ones).for_each(|(zeros, ones)| *zeros = !*ones);
            },
        );
    }
}

/// Splits terms of one arity, sorted by their whole weights, into those to count, by weight, and
/// those to weigh one by one. A term of a rare weight may be counted once for each of its digits.
fn by_weight(terms: &[u32], arity: usize, weights: &[f64]) -> (BTreeMap<i64, Vec<u32>>, Vec<u32>) {
    let weight = |term: u32| weights[term as usize] as i64;
    let (mut counted, mut rare) = (BTreeMap::new(), Vec::new());
    for terms in terms.chunk_by(|&a, &b| weight(a) == weight(b)) {
        match terms.len() {
            FEWEST_COUNTED.. => _ = counted.insert(weight(terms[0]), terms.to_vec()),
            _ => rare.extend(terms),
        }
    }
    let digits: usize = rare.iter().map(|&term| signed_digits(weight(term)).count()).sum();
    let greatest = rare.iter().map(|&term| weight(term).unsigned_abs()).max().unwrap_or(0);
    let counters = 2 * (1 + greatest.max(1).ilog2() as usize);
    let read = READ * arity as f64;
    let by_digits = (digits + counters * FEWEST_COUNTED) as f64 * (read + COUNT);
    if by_digits < rare.len() as f64 * (read + WEIGH) {
        for term in rare.drain(..) {
            signed_digits(weight(term))
                .for_each(|digit| counted.entry(digit).or_default().push(term));
        }
    }
    (counted, rare)
}

/// The fewest powers of two, of either sign, that add up to `rest`: its non-adjacent form.
fn signed_digits(mut rest: i64) -> impl Iterator<Item = i64> {
    std::iter::from_fn(move || {
        let lowest = rest & rest.wrapping_neg();
        let digit = if rest & (lowest << 1) == 0 { lowest } else { -lowest };
        rest -= digit;
        (digit != 0).then_some(digit)
    })
}

impl Run {
    /// Adds the weights of the terms that hold to the first `lanes` totals.
    ///
    /// # Safety
    /// Every read must be an index of `planes`.
    unsafe fn add(
        &self,
        isa: Isa,
        gate: Gate,
        planes: &[u64],
        masks: &mut [u64],
        lanes: usize,
        totals: &mut [f64; LANES],
    ) {
        let mut counter = Counter::new(self.terms);
        // Weighing has a table of its own to keep in the cache.
        let at_once = if let Weights::Equal(_) = self.weights { MASKS } else { MASKS / 4 };
        for first in (0..self.terms).step_by(at_once) {
            let count = at_once.min(self.terms - first);
            let reads = &self.reads[first * self.arity..][..count * self.arity];
            // SAFETY: the caller's promise.
            unsafe { find_masks(gate, self.arity, reads, planes, &mut masks[..count]) };
            match &self.weights {
                Weights::Equal(_) => counter.add(isa, masks, count),
                Weights::Each(weights) => {
                    weigh(isa, &masks[..count], &weights[first..], lanes, totals)
                }
            }
        }
        if let Weights::Equal(weight) = self.weights {
            let (masks, weights) = counter.weighted(weight);
            weigh(isa, masks, &weights, lanes, totals);
        }
    }
}

/// # Safety
/// Every read must be an index of `planes`.
#[inline(never)]
unsafe fn find_masks(gate: Gate, arity: usize, reads: &[u32], planes: &[u64], masks: &mut [u64]) {
    // SAFETY: the caller's promise.
    let plane = |&read: &u32| unsafe { *planes.get_unchecked(read as usize) };
    macro_rules! each_term {
        ($gate:expr, $arity:expr) => {
            for (mask, reads) in masks.iter_mut().zip(reads.chunks_exact($arity)) {
                *mask = $gate.join(reads.iter().map(plane));
            }
        };
    }
    // The common shapes get loops without an inner one.
    match (gate, arity) {
        (_, 0) => masks.fill(gate.join(std::iter::empty())),
        (Gate::Xor, 2) => each_term!(Gate::Xor, 2),
        (Gate::And, 1) => each_term!(Gate::And, 1),
        (Gate::And, 2) => each_term!(Gate::And, 2),
        (Gate::And, 3) => each_term!(Gate::And, 3),
        (Gate::And, 4) => each_term!(Gate::And, 4),
        (Gate::And, 5) => each_term!(Gate::And, 5),
        _ => each_term!(gate, arity),
    }
}
