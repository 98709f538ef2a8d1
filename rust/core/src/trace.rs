//! Traces over many replicates.
//!
//! Floating-point sums depend on their order. Moments are therefore always merged along the binary
//! tree of replicate indices, which gives the same bits however the work was cut up.

use crate::experiment::Experiment;
use std::ops::Range;

/// 0 to 128, then 16 marks to each doubling.
pub(crate) fn next_mark(mark: u64) -> u64 {
    mark + if mark < 128 { 1 } else { 1 << (mark.ilog2() - 4) }
}

#[derive(Clone, Copy, Debug)]
pub struct Checkpoint {
    pub generation: u64,
    pub evaluations: u64,
}

/// The marked generations, and the last.
pub fn checkpoints(of: &Experiment) -> Vec<Checkpoint> {
    let last = of.generations();
    std::iter::successors(Some(0), |&mark| (mark < last).then(|| next_mark(mark).min(last)))
        .map(|generation| Checkpoint {
            generation,
            evaluations: of.spent_by(generation).min(of.evaluations),
        })
        .collect()
}

/// Cuts a range into the largest nodes of the tree: powers of two that start at their own multiple.
pub fn aligned(range: Range<u64>) -> impl Iterator<Item = Range<u64>> {
    let mut start = range.start;
    std::iter::from_fn(move || {
        let level = (range.end.checked_sub(start)?).checked_ilog2()?.min(start.trailing_zeros());
        start += 1 << level;
        Some(start - (1 << level)..start)
    })
}

/// The mean, and the sum of squared deviations from it, of each measurement.
#[derive(Clone, Debug, PartialEq)]
pub struct Moments {
    /// The lowest index among the replicates.
    pub start: u64,
    pub count: u64,
    pub mean: Vec<f64>,
    pub m2: Vec<f64>,
}

impl Moments {
    pub fn of_one(index: u64, values: Vec<f64>) -> Self {
        Self { start: index, count: 1, m2: vec![0.0; values.len()], mean: values }
    }

    /// Whether `next` is this node's sibling.
    pub(crate) fn pairs_with(&self, next: &Self) -> bool {
        self.count == next.count && self.start ^ next.start == self.count
    }

    /// The pairwise update of Chan, Golub and LeVeque.
    pub(crate) fn merge(&mut self, next: &Self) {
        let share = next.count as f64 / (self.count + next.count) as f64;
        let weight = self.count as f64 * share;
        let ours = self.mean.iter_mut().zip(&mut self.m2);
        for ((mean, m2), (&next_mean, &next_m2)) in ours.zip(next.mean.iter().zip(&next.m2)) {
            let delta = next_mean - *mean;
            *m2 += next_m2 + delta * delta * weight;
            // With infinities the difference is no guide, but the weighted sum is right.
            let weighted = *mean * (1.0 - share) + next_mean * share;
            *mean = if delta.is_finite() { *mean + delta * share } else { weighted };
        }
        self.count += next.count;
    }

    /// Merges disjoint nodes, given in order, with or without gaps between them.
    pub fn pool(mut nodes: Vec<Self>) -> Option<Self> {
        let (first, last) = (nodes.first()?.start, nodes.last()?.start);
        let Some(level) = (first ^ last).checked_ilog2() else { return nodes.pop() };
        let right = nodes.split_off(nodes.partition_point(|n| n.start >> level == first >> level));
        let mut pooled = Self::pool(nodes)?;
        pooled.merge(&Self::pool(right)?);
        Some(pooled)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{experiment, seeded};
    use proptest::{collection::vec, prelude::*};

    #[test]
    fn checkpoints_thin_out_and_end_at_the_budget() {
        let of = Experiment { evaluations: 10 + 10 * 600 + 3, ..experiment(10, 8) };
        let checkpoints = checkpoints(&of);
        let expected = (0..128).chain((128..256).step_by(8)).chain((256..512).step_by(16));
        let expected = expected.chain([512, 544, 576, 601]);
        assert!(checkpoints.iter().map(|at| at.generation).eq(expected));
        assert_eq!(checkpoints.last().unwrap().evaluations, of.evaluations);
    }

    proptest! {
        #![proptest_config(seeded())]
        #[test]
        fn the_cut_does_not_matter(values in vec(-9.0..9.0, 2..70), start in 0..99u64, cut in 0..70u64) {
            let (count, end) = (values.len() as f64, start + values.len() as u64);
            let leaf = |index| Moments::of_one(index, vec![values[(index - start) as usize]]);
            let node = |range: Range<u64>| Moments::pool(range.map(leaf).collect()).unwrap();
            let cut = (start + cut).min(end);
            let nodes = aligned(start..cut).chain(aligned(cut..end)).map(node);
            let pooled = Moments::pool(nodes.collect()).unwrap();
            prop_assert_eq!(&pooled, &node(start..end));

            let mean = values.iter().sum::<f64>() / count;
            let m2: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
            prop_assert!((pooled.mean[0] - mean).abs() < 1e-12 && (pooled.m2[0] - m2).abs() < 1e-9);
        }
    }
}
