//! Traces over many replicates.
//!
//! Floating-point sums depend on their order. Moments are therefore always merged along the binary
//! tree of replicate indices, which gives the same bits however the work was cut up.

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
    use crate::support::index_tree::aligned;
    use crate::testing::seeded;
    use proptest::{collection::vec, prelude::*};
    use std::ops::Range;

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
