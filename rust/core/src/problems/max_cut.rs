//! Max-cut: the weight of the edges whose ends differ.

use super::Problem;
use crate::kernels::Groups;
use crate::kernels::terms::{Gate, Objective};

/// `ends` has two nodes for each edge, counted from 0.
pub fn max_cut(ends: Vec<u32>, weights: Vec<f64>) -> Problem {
    let literals = Groups::even(ends, 2).map(|node| 2 * node);
    Problem::of_terms(Gate::Xor, literals, weights, Objective::Total { minimize: false })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernels::testing::{Random, few_cases, term_counts};
    use crate::problems::testing::assert_follows;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(few_cases())]
        #[test]
        fn follows_the_definition(n in 1..400usize, edges in term_counts(), seed: u64) {
            let mut random = Random::new(seed);
            let (ends, weights) = (random.indices(2 * edges, n), random.weights(edges));
            let definition = |bits: &[bool]| {
                let edges = ends.chunks(2).zip(&weights);
                let cut = edges.filter(|(ends, _)| bits[ends[0] as usize] != bits[ends[1] as usize]);
                cut.map(|(_, weight)| weight).sum()
            };
            assert_follows(&max_cut(ends.clone(), weights.clone()), n, seed, definition);
        }
    }
}
