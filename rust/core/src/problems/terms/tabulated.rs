//! Evaluates batches of a problem with whole weights as a sum of small tables.
//!
//! One table holds the total of all the terms among its few positions. Looking it up costs about as
//! much as adding one weight does, so this wins where weights differ or the terms are dense.

use super::cover::{Set, cover};
use super::{Gate, KeyOf};
use crate::problems::costs::Costs;
use crate::problems::groups::Groups;
use crate::problems::tables::permuted::{self, ByteTables, Extent};
use crate::problems::tables::vectors::{MOST_LANES, Vectors, with_vectors};
use crate::support::isa::Isa;
use crate::support::key::Key;

/// Nanoseconds for each term, to find and fill the tables.
pub const FINDING: f64 = 1500.0;

/// These keep that under half a second, since Ctrl-C must wait for it, and the tables within 16 MB.
const MOST_TERMS: usize = 1 << 17;
const MOST_TABLES: usize = 1 << 15;

pub struct Tabulated {
    /// For each table, the positions that are the digits of its row.
    reads: Groups,
    /// Each without its least value, so that none is negative. `offset` is the sum of those.
    tables: ByteTables,
    offset: Key,
    isa: Isa,
    pub costs: Costs,
}

impl Tabulated {
    /// The weights must be whole. `None` if the terms do not fit tables, or if those would not beat
    /// the costs of a `rival`.
    pub fn new(
        gate: Gate,
        literals: &Groups,
        weights: &[f64],
        isa: Isa,
        rival: Costs,
    ) -> Option<Self> {
        let (arity, bits) =
            (with_vectors!(isa, vectors => arity(vectors)), super::positions(literals));
        let winning = |tables, value_bytes| {
            let extent = Extent { bits, tables, arity, value_bytes };
            with_vectors!(isa, vectors => costs_if_winning(vectors, extent, rival))
        };
        if !(1..=MOST_TERMS).contains(&literals.len())
            || literals.iter().any(|term| term.len() > arity)
        {
            return None;
        }
        // A table seldom holds more terms than it has pairs of positions.
        winning(literals.len() / (arity * (arity - 1) / 2), 1)?;
        let mut sets = Vec::new();
        for set in cover(literals, arity) {
            sets.push(set);
            // It ends as soon as the tables would lose even with values of one byte.
            winning(sets.len(), 1).filter(|_| sets.len() <= MOST_TABLES)?;
        }
        let tables = sets.len();
        let (mut reads, mut values, mut offset) = (Vec::new(), Vec::new(), 0);
        for set in sets {
            let totals = totals(gate, literals, weights, &set, arity);
            let least = *totals.iter().min().expect("a table has rows");
            for total in totals {
                values.push(u32::try_from(total - least).ok()?);
            }
            offset += least;
            // No total depends on the digits that fill up a small set.
            reads.extend(set.positions.into_iter().chain(std::iter::repeat(0)).take(arity));
        }
        let costs = winning(tables, permuted::value_bytes(&values))?;
        let tables = with_vectors!(isa, vectors => ByteTables::new(vectors, &values, arity));
        Some(Self { reads: Groups::even(reads, arity), tables, offset, isa, costs })
    }

    pub fn evaluate(&self, genomes: &[u64], keys: &mut [Key], key: KeyOf) {
        with_vectors!(self.isa, vectors => self.tables.evaluate(vectors, &self.reads, genomes, keys));
        keys.iter_mut().for_each(|sum| *sum = key.key((*sum + self.offset) as f64));
    }
}

/// The digits that one permutation looks up. With only four, a fifth repays its second permutation.
fn arity<V: Vectors>(_: V) -> usize {
    V::TABLE_ROWS.1.ilog2().max(5) as usize
}

fn costs_if_winning<V: Vectors>(vectors: V, extent: Extent, rival: Costs) -> Option<Costs> {
    // The estimates flatter the widest vectors, whose planes are the first to overflow the cache.
    let margin = if V::LANES == MOST_LANES { 2.0 } else { 1.0 };
    permuted::costs(vectors, extent, rival.single)
        .filter(|costs| margin * costs.nanoseconds(MOST_LANES) < rival.nanoseconds(MOST_LANES))
}

/// By row, the weight of the set's terms that hold.
fn totals(gate: Gate, literals: &Groups, weights: &[f64], set: &Set, arity: usize) -> Vec<Key> {
    let mut totals = vec![0; 1 << arity];
    let digit_of = |position: usize| {
        set.positions.iter().position(|&read| read as usize == position).expect("it is in the set")
    };
    for term in set.terms.iter().map(|&term| term as usize) {
        let as_digit = |&literal: &u32| 2 * digit_of(literal as usize / 2) as u32 + literal % 2;
        let digits: Vec<u32> = literals.get(term).iter().map(as_digit).collect();
        for (row, total) in totals.iter_mut().enumerate() {
            *total +=
                weights[term] as Key & gate.holds(&digits, |digit| row as u64 >> digit) as Key;
        }
    }
    totals
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::problems::testing::{Random, few_cases, term_counts};
    use crate::support::genome::pack;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(few_cases())]
        #[test]
        fn follows_the_definition_whatever_it_costs(
            n in prop_oneof![1..40usize, 40..300usize],
            count in term_counts(),
            (longest, heaviest) in (0..6usize, 0..34u32),
            (is_xor, genomes, seed) in (any::<bool>(), 1..270usize, any::<u64>()),
        ) {
            let mut random = Random::new(seed);
            let lengths = random.indices(count, longest + 1);
            let terms: Vec<_> = lengths.iter().map(|&length| random.indices(length as usize, 2 * n)).collect();
            let weights: Vec<_> = (0..count).map(|_| (random.below(2 << heaviest) as Key - (1 << heaviest)) as f64).collect();
            let definition = |bits: &Vec<bool>| {
                let holds = |term: &[u32]| {
                    let mut literals = term.iter().map(|&literal| bits[literal as usize / 2] == (literal % 2 == 0));
                    if is_xor { literals.filter(|&is| is).count() % 2 == 1 } else { literals.all(|is| is) }
                };
                -terms.iter().zip(&weights).filter(|(term, _)| holds(term)).map(|(_, weight)| weight).sum::<f64>() as Key
            };
            let genomes = random.genomes(genomes, n);
            let expected: Vec<_> = genomes.iter().map(definition).collect();
            let packed: Vec<_> = genomes.iter().flat_map(|bits| pack(bits.iter().copied())).collect();
            let (gate, literals) = (if is_xor { Gate::Xor } else { Gate::And }, Groups::new(terms.concat(), lengths));
            let hopeless = Costs::new(1e12, 1e12, 0.0, 64);
            for isa in Isa::available() {
                let Some(tables) = Tabulated::new(gate, &literals, &weights, isa, hopeless) else {
                    let total: f64 = weights.iter().map(|weight| weight.abs()).sum();
                    prop_assert!(total > f64::from(u32::MAX), "only a table past 32 bits is refused");
                    continue;
                };
                let mut keys = vec![-1; genomes.len()];
                tables.evaluate(&packed, &mut keys, KeyOf::Remainder(0));
                prop_assert_eq!(&keys, &expected);
            }
        }
    }
}
