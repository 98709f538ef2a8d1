//! A sum of lookup tables.

use crate::kernels::tables::TableSum;
use crate::kernels::{Evaluator, Groups};
use std::sync::Arc;

pub struct Subfunctions {
    pub(super) evaluator: Evaluator,
}

impl Subfunctions {
    /// `values` holds the tables end to end. A table's first variable is its row's highest digit.
    pub fn new(variables: &Groups, values: Vec<f64>) -> Self {
        let reads = variables.iter().flat_map(|variables| variables.iter().rev().copied());
        let arities = variables.iter().map(|variables| variables.len() as u32);
        let sum = TableSum::of_floats(Groups::new(reads.collect(), arities), values);
        Self { evaluator: Evaluator::new(Arc::new(sum), None) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernels::testing::{Random, few_cases};
    use crate::problems::Problem;
    use crate::problems::testing::assert_follows;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(few_cases())]
        #[test]
        fn follows_the_definition(n in 1..200usize, tables in 1..40usize, widest in 0..18usize, seed: u64) {
            let mut random = Random::new(seed);
            let arity = |table| if table == 0 { widest } else { (table * 7) % (widest.min(10) + 1) };
            let variables: Vec<_> = (0..tables).map(|table| random.indices(arity(table), n)).collect();
            let values: Vec<Vec<f64>> = (0..tables)
                .map(|table| (0..1 << arity(table)).map(|_| random.fraction()).collect())
                .collect();
            let definition = |bits: &[bool]| {
                variables.iter().zip(&values).fold(0.0, |sum, (variables, values)| {
                    sum + values[variables.iter().fold(0, |row, &at| 2 * row + usize::from(bits[at as usize]))]
                })
            };
            let groups = Groups::new(variables.concat(), (0..tables).map(|table| arity(table) as u32));
            let problem = Problem::Subfunctions(Subfunctions::new(&groups, values.concat()));
            assert_follows(&problem, n, seed, definition);
        }
    }
}
