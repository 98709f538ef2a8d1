//! Quadratic unconstrained binary optimisation: x'Qx, for a symmetric Q.

use super::Problem;
use crate::kernels::Groups;
use crate::kernels::terms::{Gate, Objective};

/// `places` has the row and column of each entry of one triangle of Q, counted from 0.
pub fn qubo(places: Vec<u32>, mut entries: Vec<f64>, minimize: bool) -> Problem {
    for (entry, [row, column]) in entries.iter_mut().zip(places.as_chunks().0) {
        // An entry off the diagonal stands for its mirror image too.
        *entry *= if row == column { 1.0 } else { 2.0 };
    }
    let literals = Groups::even(places, 2).map(|variable| 2 * variable);
    Problem::of_terms(Gate::And, literals, entries, Objective::Total { minimize })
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
        fn follows_the_definition(n in 1..400usize, count in term_counts(), minimize: bool, seed: u64) {
            let mut random = Random::new(seed);
            let (places, entries) = (random.indices(2 * count, n), random.weights(count));
            let definition = |bits: &[bool]| {
                let entries = places.chunks(2).zip(&entries);
                let met = entries.filter(|(place, _)| place.iter().all(|&at| bits[at as usize]));
                met.map(|(place, &entry)| if place[0] == place[1] { entry } else { entry + entry }).sum()
            };
            assert_follows(&qubo(places.clone(), entries.clone(), minimize), n, seed, definition);
        }
    }
}
