//! The problems that come in files. Variables count from 0.

use super::bitsets::{Bitset, ITEMS, NibbleBitsets};
use super::one_max;
use crate::support::genome::bit;
use crate::support::key::{Key, float_key};
use std::ops::{BitOr, BitXor};
use wide::u64x8;

/// The number of satisfied clauses.
pub struct MaxSat {
    /// Twice the variable, plus one if it is negated.
    pub(super) literals: Vec<u32>,
    /// The literals in each clause.
    lengths: Vec<u32>,
    satisfied: Option<NibbleBitsets>,
}

impl MaxSat {
    pub fn new(literals: Vec<u32>, lengths: Vec<u32>) -> Self {
        let reads = groups(&literals, &lengths).enumerate().flat_map(|(clause, literals)| {
            literals.iter().map(move |literal| (clause, literal / 2, literal % 2 == 0))
        });
        Self {
            satisfied: NibbleBitsets::new(lengths.len(), reads, u64x8::bitor),
            literals,
            lengths,
        }
    }

    #[inline(always)]
    pub(crate) fn key(&self, genome: &[u64]) -> Key {
        let mut total = 0;
        if let Some(satisfied) = &self.satisfied {
            for clauses in satisfied.marked(genome, u64x8::bitor) {
                total += one_max(&clauses);
            }
            return total;
        }
        let holds = |&literal: &u32| bit(genome, literal as usize / 2) ^ u64::from(literal & 1);
        for clause in groups(&self.literals, &self.lengths) {
            total += clause.iter().map(holds).fold(0, u64::bitor) as Key;
        }
        total
    }
}

/// The weight of the edges that are cut.
pub struct MaxCut {
    /// Two nodes for each edge.
    pub(super) ends: Vec<u32>,
    weights: Vec<f64>,
    /// Only for whole weights, whose sum is exact in any order.
    cut: Option<NibbleBitsets>,
    /// For each group of edges, each signed binary digit that its weights use, and who has it.
    digits: Vec<Vec<(Key, Bitset)>>,
}

impl MaxCut {
    pub fn new(ends: Vec<u32>, weights: Vec<f64>) -> Self {
        const DIGITS: u32 = 24;
        let whole = weights.iter().all(|w| w.fract() == 0.0 && w.abs() < f64::from(1 << DIGITS));
        let reads = ends.iter().enumerate().map(|(end, &node)| (end / 2, node, true));
        let cut = whole.then(|| NibbleBitsets::new(weights.len(), reads, u64x8::bitxor)).flatten();
        let digits_of = |weights: &[f64]| {
            let holders = |digit: Key| {
                let mut edges = Bitset::default();
                for (edge, &weight) in weights.iter().enumerate() {
                    let weight = weight as Key * digit.signum();
                    edges[edge / 64] |= u64::from(weight.max(0) & digit.abs() != 0) << (edge % 64);
                }
                (edges != Bitset::default()).then_some((digit, edges))
            };
            (0..DIGITS).flat_map(|at| [1 << at, -1 << at]).filter_map(holders).collect()
        };
        let digits = cut.iter().flat_map(|_| weights.chunks(ITEMS)).map(digits_of).collect();
        Self { ends, weights, cut, digits }
    }

    #[inline(always)]
    pub(crate) fn key(&self, genome: &[u64]) -> Key {
        let mut total = 0.0;
        if let Some(cut) = &self.cut {
            for (cut, digits) in cut.marked(genome, u64x8::bitxor).zip(&self.digits) {
                for (digit, edges) in digits {
                    let both: Bitset = std::array::from_fn(|at| cut[at] & edges[at]);
                    total += (digit * one_max(&both)) as f64;
                }
            }
            return float_key(total, false);
        }
        for (&[u, v], weight) in self.ends.as_chunks().0.iter().zip(&self.weights) {
            let cut = bit(genome, u as usize) ^ bit(genome, v as usize);
            total += f64::from_bits(weight.to_bits() & cut.wrapping_neg());
        }
        float_key(total, false)
    }
}

/// A sum of lookup tables.
pub struct Subfunctions {
    pub variables: Vec<u32>,
    /// The variables of each table.
    pub arities: Vec<u32>,
    /// The tables, end to end. A table's first variable is the highest bit of its index.
    pub values: Vec<f64>,
}

impl Subfunctions {
    #[inline(always)]
    pub(crate) fn key(&self, genome: &[u64]) -> Key {
        let (mut total, mut table) = (0.0, 0);
        for variables in groups(&self.variables, &self.arities) {
            let row = variables.iter().fold(0, |row, &at| 2 * row + bit(genome, at as usize));
            total += self.values[table + row as usize];
            table += 1 << variables.len();
        }
        float_key(total, false)
    }
}

#[inline(always)]
fn groups<'a>(mut items: &'a [u32], lengths: &'a [u32]) -> impl Iterator<Item = &'a [u32]> + Clone {
    lengths.iter().map(move |&length| {
        let group;
        (group, items) = items.split_at(length as usize);
        group
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::problems::Problem;
    use crate::testing::{assert_scores, seeded};
    use proptest::{collection::vec, prelude::*};

    proptest! {
        #![proptest_config(seeded())]
        // Few items get the plain loop, and many the bitsets.
        #[test]
        fn clauses_follow_the_definition(
            bits in vec(any::<bool>(), 150),
            clauses in prop_oneof![vec(vec(0..300u32, 0..4), 1..9), vec(vec(0..300u32, 0..4), 40..700)],
        ) {
            let holds = |&literal: &u32| bits[literal as usize / 2] == (literal % 2 == 0);
            let expected = clauses.iter().filter(|clause| clause.iter().any(holds)).count();
            let lengths = || clauses.iter().map(|clause| clause.len() as u32).collect();
            assert_scores(|_| Problem::MaxSat(MaxSat::new(clauses.concat(), lengths())), &bits, expected as f64);
        }

        #[test]
        fn cuts_follow_the_definition(
            bits in vec(any::<bool>(), 150),
            edges in vec((0..150u32, 0..150u32, -900..900), 1..700),
            unit in proptest::sample::select(&[1.0, 0.25][..]),
        ) {
            let cut = edges.iter().filter(|&&(u, v, _)| bits[u as usize] != bits[v as usize]);
            let expected = unit * f64::from(cut.map(|edge| edge.2).sum::<i32>());
            let ends = || edges.iter().flat_map(|&(u, v, _)| [u, v]).collect();
            let weights = || edges.iter().map(|edge| unit * f64::from(edge.2)).collect();
            assert_scores(|_| Problem::MaxCut(MaxCut::new(ends(), weights())), &bits, expected);
        }
    }
}
