//! Adds up, for 64 lanes, terms that have the same number of literals.
//!
//! Joining the planes of a term's literals gives its *mask*: the lanes in which it holds. Masks of
//! equal weight are counted, which is several times cheaper than adding a weight for each.

use super::Gate;
use super::counter::{Counter, PAIR, counted_masks};
use super::weigh::weigh;
use crate::support::isa::Isa;

/// The masks that are found before they are used. They fit the first-level cache.
pub const MASKS: usize = 64 * PAIR;

/// Nanoseconds to read a literal's plane, to count a mask, and to add its weight to 64 lanes.
pub const READ: f64 = 0.3;
pub const COUNT: f64 = 0.2;
pub const WEIGH: f64 = 3.5;

/// Terms of two literals that share the first: its plane, and those of the others.
type Star = (u32, [u32; RAYS]);
const RAYS: usize = 4;

pub struct Run {
    terms: usize,
    arity: usize,
    /// The plane of each literal, but for the terms that are in stars.
    reads: Vec<u32>,
    stars: Vec<Star>,
    weights: Weights,
}

enum Weights {
    Equal(f64),
    Each(Vec<f64>),
}

impl Run {
    /// Terms that are added in their order.
    pub fn weighed(arity: usize, reads: Vec<u32>, weights: Vec<f64>) -> Self {
        Self {
            terms: weights.len(),
            arity,
            reads,
            stars: Vec::new(),
            weights: Weights::Each(weights),
        }
    }

    /// Terms of one whole weight.
    pub fn counted(terms: usize, arity: usize, mut reads: Vec<u32>, weight: f64) -> Self {
        let mut stars = Vec::new();
        if arity == 2 {
            let mut pairs = reads.as_chunks::<2>().0.to_vec();
            pairs.sort_unstable();
            reads.clear();
            for sharing in pairs.chunk_by(|a, b| a[0] == b[0]) {
                let (whole, rest) = sharing.as_chunks::<RAYS>();
                stars.extend(whole.iter().map(|pairs| (pairs[0][0], pairs.map(|pair| pair[1]))));
                reads.extend(rest.as_flattened());
            }
        }
        Self { terms, arity, reads, stars, weights: Weights::Equal(weight) }
    }

    /// The nanoseconds to find and count the masks, and those to weigh what is left for 64 lanes.
    pub fn nanoseconds(&self) -> (f64, f64) {
        let finding = 20.0 + READ * (self.reads.len() + (1 + RAYS) * self.stars.len()) as f64;
        match self.weights {
            Weights::Equal(_) => (
                finding + 30.0 + COUNT * self.terms as f64,
                WEIGH * counted_masks(self.terms) as f64,
            ),
            Weights::Each(_) => (finding, WEIGH * self.terms as f64),
        }
    }

    /// Adds the weights of the terms that hold to the first `lanes` totals. `masks` is room for
    /// [`MASKS`].
    ///
    /// # Safety
    /// Every read that made this run must be an index of `planes`.
    pub unsafe fn add(
        &self,
        isa: Isa,
        gate: Gate,
        planes: &[u64],
        masks: &mut [u64],
        lanes: usize,
        totals: &mut [f64; 64],
    ) {
        // SAFETY: the caller's promise.
        let find = |first: usize, masks: &mut [u64]| unsafe {
            find_masks(gate, self.arity, &self.reads[first * self.arity..], planes, masks);
        };
        match &self.weights {
            Weights::Each(weights) => {
                // Weighing has a table of its own to keep in the cache.
                for (first, weights) in (0..).step_by(MASKS / 4).zip(weights.chunks(MASKS / 4)) {
                    find(first, &mut masks[..weights.len()]);
                    weigh(isa, masks, weights, lanes, totals);
                }
            }
            Weights::Equal(weight) => {
                let mut counter = Counter::new(self.terms);
                for stars in self.stars.chunks(MASKS / RAYS) {
                    // SAFETY: the caller's promise.
                    unsafe { find_masks_of_stars(gate, stars, planes, masks) };
                    counter.add(isa, masks, RAYS * stars.len());
                }
                let others = self.terms - RAYS * self.stars.len();
                for first in (0..others).step_by(MASKS) {
                    let count = MASKS.min(others - first);
                    find(first, &mut masks[..count]);
                    counter.add(isa, masks, count);
                }
                let (masks, weights) = counter.weighted(*weight);
                weigh(isa, &masks[..counted_masks(self.terms)], &weights, lanes, totals);
            }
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

/// # Safety
/// Every read must be an index of `planes`.
#[inline(never)]
unsafe fn find_masks_of_stars(gate: Gate, stars: &[Star], planes: &[u64], masks: &mut [u64]) {
    // SAFETY: the caller's promise.
    let plane = |read: u32| unsafe { *planes.get_unchecked(read as usize) };
    let each = masks.as_chunks_mut::<RAYS>().0.iter_mut().zip(stars);
    let masks_of = |gate: Gate, &(centre, rays): &Star| {
        rays.map(|ray| gate.join([plane(centre), plane(ray)].into_iter()))
    };
    match gate {
        Gate::And => each.for_each(|(masks, star)| *masks = masks_of(Gate::And, star)),
        Gate::Xor => each.for_each(|(masks, star)| *masks = masks_of(Gate::Xor, star)),
    }
}
