//! Evaluates 64 genomes at once, with a bit of a word for each.

use super::run::{COUNT, MASKS, READ, Run, WEIGH};
use super::{Gate, KeyOf, positions};
use crate::problems::bit_planes::{LANES, transpose};
use crate::problems::costs::Costs;
use crate::problems::groups::Groups;
use crate::problems::scratch::with_scratch;
use crate::support::isa::Isa;
use crate::support::key::Key;
use std::collections::BTreeMap;

/// Fewer terms of one weight do not repay a counter of their own.
const FEWEST_COUNTED: usize = 128;

pub struct Batch {
    gate: Gate,
    /// The planes of the positions. If `negations`, as many follow with every bit flipped.
    positions: usize,
    negations: bool,
    runs: Vec<Run>,
}

impl Batch {
    /// Unless sums are `exact`, the terms keep their order.
    pub fn new(gate: Gate, literals: &Groups, weights: &[f64], exact: bool) -> Self {
        let positions = positions(literals).next_multiple_of(LANES);
        let arity = |term: u32| literals.get(term as usize).len();
        let reads = |terms: &[u32]| {
            let literals = terms.iter().flat_map(|&term| literals.get(term as usize));
            literals.map(|literal| literal / 2 + literal % 2 * positions as u32).collect()
        };
        let mut order: Vec<u32> = (0..literals.len() as u32).collect();
        if exact {
            order.sort_by_key(|&term| (arity(term), weights[term as usize] as i64));
        }
        let mut runs = Vec::new();
        for terms in order.chunk_by(|&a, &b| arity(a) == arity(b)) {
            let arity = arity(terms[0]);
            let (counted, weighed) = match exact {
                true => by_weight(terms, arity, weights),
                false => (BTreeMap::new(), terms.to_vec()),
            };
            for (weight, terms) in counted {
                runs.push(Run::counted(terms.len(), arity, reads(&terms), weight as f64));
            }
            if !weighed.is_empty() {
                let weights = weighed.iter().map(|&term| weights[term as usize]).collect();
                runs.push(Run::weighed(arity, reads(&weighed), weights));
            }
        }
        let negations = literals.items().iter().any(|literal| literal % 2 == 1);
        Self { gate, positions, negations, runs }
    }

    /// The costs, given that of a genome by itself.
    pub fn costs(&self, single: f64) -> Costs {
        let (mut batch, mut weighing) = (100.0 + self.positions as f64, 0.0);
        for (finding, weighed) in self.runs.iter().map(Run::nanoseconds) {
            (batch, weighing) = (batch + finding, weighing + weighed);
        }
        // However few the lanes, one addition must wait for the last.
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
                transpose::<1>(words, genomes, ones.as_chunks_mut().0);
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
