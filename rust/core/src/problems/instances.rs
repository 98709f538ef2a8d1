//! The problems that come in files. Variables count from 0.

use crate::fitness::{Key, float_key};
use crate::genome::bit;

/// The number of satisfied clauses.
pub struct MaxSat {
    /// Twice the variable, plus one if it is negated.
    pub literals: Vec<u32>,
    /// The literals in each clause.
    pub lengths: Vec<u32>,
}

impl MaxSat {
    #[inline(always)]
    pub(crate) fn key(&self, genome: &[u64]) -> Key {
        let holds = |&literal: &u32| bit(genome, literal as usize / 2) ^ u64::from(literal & 1);
        let mut satisfied = 0;
        for clause in groups(&self.literals, &self.lengths) {
            satisfied += clause.iter().map(holds).fold(0, |any, holds| any | holds);
        }
        satisfied as Key
    }
}

/// The weight of the edges that are cut.
pub struct MaxCut {
    /// Two nodes for each edge.
    pub ends: Vec<u32>,
    pub weights: Vec<f64>,
}

impl MaxCut {
    #[inline(always)]
    pub(crate) fn key(&self, genome: &[u64]) -> Key {
        let mut total = 0.0;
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
fn groups<'a>(mut items: &'a [u32], lengths: &'a [u32]) -> impl Iterator<Item = &'a [u32]> {
    lengths.iter().map(move |&length| {
        let group;
        (group, items) = items.split_at(length as usize);
        group
    })
}
