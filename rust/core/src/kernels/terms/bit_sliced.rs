//! Evaluates 64 genomes at once, with a bit of a word for each.
//!
//! Joining the planes of a term's literals gives its *mask*: the lanes in which it holds. Masks of
//! equal weight are counted, which is several times cheaper than adding a weight for each.

use super::counter::{self, Counter};
use super::weigh::weigh;
use super::{Gate, Objective, TermSum, positions};
use crate::kernels::bit_planes::{LANES, transpose};
use crate::kernels::scratch::with_scratch;
use crate::kernels::{Groups, Kernel};
use crate::support::isa::Isa;
use crate::support::key::Key;
use crate::support::tuning::is_enabled;

/// Fewer terms of one weight do not repay a counter of their own.
const FEWEST_COUNTED: usize = 128;
/// The masks that are found before they are counted. They fit the first-level cache.
const COUNTED_MASKS: usize = 64 * counter::PADDING;
/// Fewer are found before they are weighed, since weighing keeps a table in that cache too.
const WEIGHED_MASKS: usize = COUNTED_MASKS / 4;

pub struct BitSliced {
    gate: Gate,
    objective: Objective,
    /// The number of planes of positions. If `has_negations`, as many follow with every bit flipped.
    positions: usize,
    has_negations: bool,
    groups: Vec<TermGroup>,
    isa: Isa,
}

/// Terms that have the same number of literals.
struct TermGroup {
    /// For each term, the plane of each of its literals.
    planes: Groups,
    weights: Weights,
}

enum Weights {
    Equal(f64),
    Each(Vec<f64>),
}

impl BitSliced {
    pub fn new(sum: &TermSum, isa: Isa) -> Self {
        let TermSum { gate, ref literals, ref weights, objective, is_exact, .. } = *sum;
        let positions = positions(literals).next_multiple_of(LANES);
        let arity = |term: usize| literals.get(term).len();
        let group = |terms: &[usize], weights: Weights| {
            let items = terms.iter().flat_map(|&term| literals.get(term));
            let planes = items.map(|literal| literal / 2 + literal % 2 * positions as u32);
            let lengths = terms.iter().map(|&term| arity(term) as u32);
            TermGroup { planes: Groups::new(planes.collect(), lengths), weights }
        };

        // Only the terms of an exact sum may be reordered, to bring equal weights together.
        let counts = is_exact && is_enabled("counter");
        let mut order: Vec<usize> = (0..literals.len()).collect();
        if counts {
            order.sort_by_key(|&term| (arity(term), weights[term] as i64));
        }
        let mut groups = Vec::new();
        for same_arity in order.chunk_by(|&a, &b| arity(a) == arity(b)) {
            let mut weighed = Vec::new();
            for same_weight in same_arity.chunk_by(|&a, &b| weights[a] == weights[b]) {
                if counts && same_weight.len() >= FEWEST_COUNTED {
                    groups.push(group(same_weight, Weights::Equal(weights[same_weight[0]])));
                } else {
                    weighed.extend(same_weight);
                }
            }
            if !weighed.is_empty() {
                let each = weighed.iter().map(|&term| weights[term]).collect();
                groups.push(group(&weighed, Weights::Each(each)));
            }
        }
        let has_negations = literals.items().iter().any(|literal| literal % 2 == 1);
        Self { gate, objective, positions, has_negations, groups, isa }
    }

    fn fill_planes(&self, words: usize, genomes: &[u64], planes: &mut [u64]) {
        let (plain, negated) = planes.split_at_mut(self.positions);
        self.isa.run(
            #[inline(always)]
            || {
                transpose(words, genomes, plain);
                for (negated, plain) in negated.iter_mut().zip(plain) {
                    *negated = !*plain;
                }
            },
        );
    }

    /// Adds the weights of the group's terms that hold to the first `lanes` totals.
    fn add_group(
        &self,
        group: &TermGroup,
        planes: &[u64],
        masks: &mut [u64],
        lanes: usize,
        totals: &mut [f64; LANES],
    ) {
        let terms = group.planes.len();
        match &group.weights {
            Weights::Each(weights) => {
                for first in (0..terms).step_by(WEIGHED_MASKS) {
                    let masks = &mut masks[..WEIGHED_MASKS.min(terms - first)];
                    find_masks(self.gate, &group.planes, first, planes, masks);
                    weigh(self.isa, masks, &weights[first..], lanes, totals);
                }
            }
            Weights::Equal(weight) => {
                let mut counter = Counter::new(terms);
                for first in (0..terms).step_by(COUNTED_MASKS) {
                    let count = COUNTED_MASKS.min(terms - first);
                    find_masks(self.gate, &group.planes, first, planes, &mut masks[..count]);
                    counter.add(self.isa, masks, count);
                }
                let (masks, weights) = counter.weighted(*weight);
                weigh(self.isa, &masks[..counter.digits()], &weights, lanes, totals);
            }
        }
    }
}

impl Kernel for BitSliced {
    fn lanes(&self) -> usize {
        LANES
    }

    fn evaluate(&self, words: usize, genomes: &[u64], keys: &mut [Key]) {
        let plane_count = if self.has_negations { 2 * self.positions } else { self.positions };
        with_scratch(plane_count + COUNTED_MASKS, |scratch: &mut [u64]| {
            let (planes, masks) = scratch.split_at_mut(plane_count);
            for (genomes, keys) in genomes.chunks(LANES * words).zip(keys.chunks_mut(LANES)) {
                self.fill_planes(words, genomes, planes);
                let mut totals = [0.0; LANES];
                for group in &self.groups {
                    self.add_group(group, planes, masks, keys.len(), &mut totals);
                }
                for (key, total) in keys.iter_mut().zip(totals) {
                    *key = self.objective.key(total);
                }
            }
        });
    }
}

/// Fills `masks` with those of the terms from `first` on. All terms have one number of literals.
#[inline(never)]
fn find_masks(gate: Gate, terms: &Groups, first: usize, planes: &[u64], masks: &mut [u64]) {
    let range = first..first + masks.len();
    macro_rules! unrolled {
        ($gate:expr, $arity:expr) => {
            for (mask, planes) in masks.iter_mut().zip(terms.select::<_, $arity>(range, planes)) {
                *mask = $gate.join(planes.into_iter().copied());
            }
        };
    }
    // The common shapes get loops without an inner loop.
    match (gate, terms.get(first).len()) {
        (Gate::Xor, 2) => unrolled!(Gate::Xor, 2),
        (Gate::And, 1) => unrolled!(Gate::And, 1),
        (Gate::And, 2) => unrolled!(Gate::And, 2),
        (Gate::And, 3) => unrolled!(Gate::And, 3),
        (Gate::And, 4) => unrolled!(Gate::And, 4),
        (Gate::And, 5) => unrolled!(Gate::And, 5),
        _ => {
            for (mask, term) in masks.iter_mut().zip(range) {
                *mask = gate.join(terms.get(term).iter().map(|&plane| planes[plane as usize]));
            }
        }
    }
}
