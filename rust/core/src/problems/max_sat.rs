//! MAX-SAT. A literal is twice its variable, counted from 0, plus one if it is negated.

use super::Problem;
use crate::kernels::Groups;
use crate::kernels::terms::{Gate, Objective};
use crate::support::key::Key;

/// Maximises the number of satisfied clauses.
pub fn max_sat(clauses: Groups) -> Problem {
    let count = clauses.len();
    false_clauses(clauses, vec![1.0; count], Objective::Remainder(count as Key))
}

/// Minimises the weight of the false clauses.
pub fn weighted_max_sat(clauses: Groups, weights: Vec<f64>) -> Problem {
    false_clauses(clauses, weights, Objective::Total { minimize: true })
}

/// A clause is false where the negations of all its literals hold.
fn false_clauses(clauses: Groups, weights: Vec<f64>, objective: Objective) -> Problem {
    Problem::of_terms(Gate::And, clauses.map(|literal| literal ^ 1), weights, objective)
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
        fn both_forms_follow_their_definitions(
            n in 1..400usize,
            count in term_counts(),
            (shortest, spread) in (0..7usize, 1..4usize),
            seed: u64,
        ) {
            let mut random = Random::new(seed);
            let lengths = random.indices(count, spread).into_iter().map(|more| shortest + more as usize);
            let clauses: Vec<_> = lengths.map(|length| random.indices(length, 2 * n)).collect();
            let weights = random.weights(count);
            let groups = || Groups::new(clauses.concat(), clauses.iter().map(|clause| clause.len() as u32));
            let satisfied = |clause: &[u32], bits: &[bool]| {
                clause.iter().any(|&literal| bits[literal as usize / 2] == (literal % 2 == 0))
            };
            assert_follows(&max_sat(groups()), n, seed, |bits| {
                clauses.iter().filter(|clause| satisfied(clause, bits)).count() as f64
            });
            assert_follows(&weighted_max_sat(groups(), weights.clone()), n, seed, |bits| {
                let unmet = clauses.iter().zip(&weights).filter(|(clause, _)| !satisfied(clause, bits));
                unmet.map(|(_, weight)| weight).sum()
            });
        }
    }
}
