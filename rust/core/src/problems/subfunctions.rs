//! A sum of lookup tables.

use super::Kind;
use super::costs::Costs;
use super::groups::Groups;
use super::scratch::unpacked;
use super::tables::{gathered, row};
use crate::support::isa::Isa;
use crate::support::key::{Key, Scale, float_key};

pub struct Subfunctions {
    reads: Groups,
    values: Vec<f64>,
    costs: Costs,
}

impl Subfunctions {
    /// `values` holds the tables end to end. A table's first variable is its row's highest digit.
    pub fn new(variables: &Groups, values: Vec<f64>) -> Self {
        let reads = variables.iter().flat_map(|variables| variables.iter().rev().copied());
        let arities = variables.iter().map(|variables| variables.len() as u32);
        let reads = Groups::new(reads.collect(), arities);
        let (tables, digits, bytes) = (reads.len(), reads.items().len(), size_of_val(&values[..]));
        let single = tables as f64 * (0.7 + gathered::cache_misses(bytes)) + 0.7 * digits as f64;
        let costs = gathered::costs(reads.bound(), tables, digits, bytes, single);
        Self { reads, values, costs }
    }

    fn sum(&self, bits: &[u8]) -> f64 {
        let (mut sum, mut start) = (0.0, 0);
        for reads in self.reads.iter() {
            sum += self.values[start + row(reads, |at| bits[at])];
            start += 1 << reads.len();
        }
        sum
    }
}

impl Kind for Subfunctions {
    fn scale(&self) -> Scale {
        Scale::Float { minimize: false }
    }

    fn evaluate(&self, isa: Isa, words: usize, genomes: &[u64], keys: &mut [Key]) {
        let key = |sum: f64| float_key(sum, false);
        let in_batches = |genomes: &[u64], keys: &mut [Key]| {
            gathered::evaluate(isa, &self.reads, &self.values, genomes, keys, key);
        };
        self.costs.evaluate(words, genomes, keys, in_batches, |genomes, keys| {
            unpacked(self.reads.bound(), words, genomes, keys, |bits| key(self.sum(bits)));
        });
    }

    fn nanoseconds(&self, _: Isa, count: usize) -> f64 {
        self.costs.nanoseconds(count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::problems::Problem;
    use crate::problems::testing::{Random, assert_follows, few_cases};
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
            let problem = |_| Problem::Subfunctions(Subfunctions::new(&groups, values.concat()));
            assert_follows(problem, n, seed, definition);
        }
    }
}
