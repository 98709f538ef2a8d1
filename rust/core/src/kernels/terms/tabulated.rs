//! Evaluates batches of terms with whole weights as a sum of small tables.
//!
//! One table holds the total of all the terms among its few positions. Looking it up costs about as
//! much as adding one weight does, so this wins where weights differ or the terms are dense.

use super::cover::{Set, cover};
use super::{Objective, TermSum};
use crate::kernels::Kernel;
use crate::kernels::tables::{TableSum, permuted};
use crate::kernels::vectors::Vectors;
use crate::support::key::Key;

/// These limits keep the building of the tables under about 0.1 s, and their size within 16 MB.
const MOST_TERMS: usize = 1 << 17;
const MOST_TABLES: usize = 1 << 15;

/// Where one permutation looks up only four digits, a fifth repays the second permutation.
const FEWEST_DIGITS: usize = 5;

/// For each digit of a row, a bit for each row in which that digit is 1.
const ROWS_WITH_DIGIT: [u128; 7] = {
    let (mut rows, mut digit) = ([0; 7], 0);
    while digit < 7 {
        let run = 1 << digit;
        rows[digit] = (u128::MAX / ((1 << run) + 1)) << run;
        digit += 1;
    }
    rows
};

struct Tabulated {
    /// Sums the tables, each less its least value so that none is negative.
    tables: Box<dyn Kernel>,
    /// The sum of those least values.
    offset: Key,
    objective: Objective,
}

/// The sum must be exact. Returns `None` if its terms are too many, too long or too heavy.
pub fn kernel<V: Vectors>(vectors: V, sum: &TermSum) -> Option<Box<dyn Kernel>> {
    let arity = FEWEST_DIGITS.max(V::MOST_ROWS.ilog2() as usize);
    let is_short = |term: &[u32]| term.len() <= arity;
    if !(1..=MOST_TERMS).contains(&sum.literals.len()) || !sum.literals.iter().all(is_short) {
        return None;
    }
    let (mut reads, mut values, mut offset) = (Vec::new(), Vec::new(), 0);
    for (tables, set) in cover(&sum.literals, arity).enumerate() {
        let totals = &totals(sum, &set)[..1 << arity];
        let (least, most) = (*totals.iter().min()?, *totals.iter().max()?);
        if tables == MOST_TABLES || most - least > u32::MAX.into() {
            return None;
        }
        values.extend(totals.iter().map(|total| (total - least) as u32));
        offset += least;
        // A small set is filled up with position 0. No total depends on those digits.
        reads.extend(set.positions.into_iter().chain(std::iter::repeat(0)).take(arity));
    }
    let tables = permuted::kernel(vectors, &TableSum::of_integers(reads, arity, values))?;
    Some(Box::new(Tabulated { tables, offset, objective: sum.objective }))
}

impl Kernel for Tabulated {
    fn lanes(&self) -> usize {
        self.tables.lanes()
    }

    fn evaluate(&self, words: usize, genomes: &[u64], keys: &mut [Key]) {
        self.tables.evaluate(words, genomes, keys);
        for key in keys {
            *key = self.objective.key((*key + self.offset) as f64);
        }
    }
}

/// For each row, the weight of the set's terms that hold.
fn totals(sum: &TermSum, set: &Set) -> [Key; 128] {
    let rows_where_true = |&literal: &u32| {
        let digit = set.positions.iter().position(|&position| position == literal / 2);
        let rows = ROWS_WITH_DIGIT[digit.expect("a set has its terms' positions")];
        if literal % 2 == 0 { rows } else { !rows }
    };
    let mut totals = [0; 128];
    for term in set.terms.iter().map(|&term| term as usize) {
        for (half, totals) in totals.as_chunks_mut::<64>().0.iter_mut().enumerate() {
            let literals = sum.literals.get(term).iter().map(rows_where_true);
            let mut rows = sum.gate.join(literals.map(|rows| (rows >> (64 * half)) as u64));
            while rows != 0 {
                totals[rows.trailing_zeros() as usize] += sum.weights[term] as Key;
                rows &= rows - 1;
            }
        }
    }
    totals
}
