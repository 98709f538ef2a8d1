//! The total weight of the logical terms that hold: false clauses, cut edges, products of bits.
//!
//! A term joins *literals*. A literal is twice a position, plus one if it asks for a zero there.

mod batch;
mod bitsets;
mod counter;
mod cover;
mod run;
mod tabulated;
mod weigh;

use super::Kind;
use super::costs::Costs;
use super::groups::Groups;
use super::near::Readers;
use super::scratch::unpacked;
use crate::support::genome::bit;
use crate::support::isa::Isa;
use crate::support::key::{Key, Scale, float_key};
use batch::Batch;
use bitsets::NibbleBitsets;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use tabulated::Tabulated;

/// When a term holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Gate {
    /// All of its literals do.
    And,
    /// An odd number of them do.
    Xor,
}

impl Gate {
    /// Joins bit by bit, so that one call serves one lane or 64.
    #[inline(always)]
    fn join(self, literals: impl Iterator<Item = u64>) -> u64 {
        match self {
            Self::And => literals.fold(!0, |all, literal| all & literal),
            Self::Xor => literals.fold(0, |odd, literal| odd ^ literal),
        }
    }

    /// All ones if the term holds, else zero.
    #[inline(always)]
    fn holds(self, literals: &[u32], bit: impl Fn(usize) -> u64) -> u64 {
        let literal = |&literal: &u32| bit(literal as usize / 2) ^ u64::from(literal);
        (self.join(literals.iter().map(literal)) & 1).wrapping_neg()
    }
}

pub struct Terms {
    gate: Gate,
    literals: Groups,
    weights: Vec<f64>,
    key: KeyOf,
    /// Whether every sum of the weights is exact. If not, they are added in their order.
    exact: bool,
    /// Whether every term has two literals.
    pairs: bool,
    batch: Batch,
    batch_costs: Costs,
    /// Where they beat `batch`, they take its place once enough nanoseconds were `spent` on it.
    tables: OnceLock<Option<Tabulated>>,
    spent: AtomicU64,
    /// Only where they beat a plain loop. They are built on first use.
    bitsets: Option<OnceLock<NibbleBitsets>>,
    readers: OnceLock<Readers>,
}

impl Terms {
    pub(super) fn new(gate: Gate, literals: Groups, weights: Vec<f64>, key: KeyOf) -> Self {
        assert_eq!(literals.len(), weights.len());
        // The margin below 2^53 is for weights that are split into signed binary digits.
        let exact = weights.iter().all(|weight| weight.fract() == 0.0)
            && weights.iter().map(|weight| weight.abs()).sum::<f64>() < (1u64 << 50) as f64;
        let batch = Batch::new(gate, &literals, &weights, exact);
        let pairs = literals.iter().all(|literals| literals.len() == 2);
        let plain =
            if pairs { 0.4 } else { 0.7 } * (literals.len() + literals.items().len()) as f64;
        let by_bitsets = exact.then(|| NibbleBitsets::nanoseconds(&literals, &weights)).flatten();
        let by_bitsets = by_bitsets.filter(|&cost| cost < plain);
        Self {
            gate,
            key,
            exact,
            pairs,
            batch_costs: batch.costs(by_bitsets.unwrap_or(plain)),
            batch,
            tables: if exact { OnceLock::new() } else { None.into() },
            spent: AtomicU64::new(0),
            bitsets: by_bitsets.map(|_| OnceLock::new()),
            readers: OnceLock::new(),
            literals,
            weights,
        }
    }

    fn tables(&self) -> Option<&Tabulated> {
        self.tables.get()?.as_ref()
    }

    fn costs(&self) -> &Costs {
        self.tables().map_or(&self.batch_costs, |tables| &tables.costs)
    }

    /// Tables are looked for once evaluations have taken some times as long as that will, so that
    /// no run loses much by it. The one thread that passes the mark does it, while the others go on.
    fn count(&self, genomes: usize, isa: Isa) {
        let mark = (4.0 * tabulated::FINDING * self.literals.len() as f64) as u64;
        let nanoseconds = self.batch_costs.nanoseconds(genomes).ceil() as u64;
        let before = self.spent.fetch_add(nanoseconds, Ordering::Relaxed);
        if (before..before + nanoseconds).contains(&mark) {
            let Self { gate, literals, weights, batch_costs, .. } = self;
            _ = self.tables.set(Tabulated::new(*gate, literals, weights, isa, *batch_costs));
        }
    }

    /// What it costs to find whether a term holds before and after a flip.
    fn reader_nanoseconds(&self) -> f64 {
        4.0 + 2.5 * self.literals.items().len() as f64 / self.literals.len() as f64
    }

    /// The definition.
    #[inline(always)]
    fn total(&self, bits: &[u8]) -> f64 {
        let pairs = self.literals.items().as_chunks::<2>().0.iter().map(|pair| &pair[..]);
        // The common shapes get loops without an inner one.
        match (self.gate, self.pairs) {
            (Gate::And, true) => self.add_up(Gate::And, pairs, bits),
            (Gate::Xor, true) => self.add_up(Gate::Xor, pairs, bits),
            (gate, false) => self.add_up(gate, self.literals.iter(), bits),
        }
    }

    #[inline(always)]
    fn add_up<'a>(&self, gate: Gate, terms: impl Iterator<Item = &'a [u32]>, bits: &[u8]) -> f64 {
        let mut total = 0.0;
        for (literals, weight) in terms.zip(&self.weights) {
            total += f64::from_bits(weight.to_bits() & gate.holds(literals, |at| bits[at].into()));
        }
        total
    }
}

impl Kind for Terms {
    fn scale(&self) -> Scale {
        self.key.scale()
    }

    fn evaluate(&self, isa: Isa, words: usize, genomes: &[u64], keys: &mut [Key]) {
        if self.tables.get().is_none() {
            self.count(keys.len(), isa);
        }
        self.costs().evaluate(
            words,
            genomes,
            keys,
            |genomes, keys| match self.tables() {
                Some(tables) => tables.evaluate(genomes, keys, self.key),
                None => self.batch.evaluate(isa, words, genomes, keys, self.key),
            },
            |genomes, keys| {
                let build = || NibbleBitsets::new(self.gate, &self.literals, &self.weights);
                match self.bitsets.as_ref().map(|bitsets| bitsets.get_or_init(build)) {
                    Some(bitsets) => bitsets.evaluate(isa, words, genomes, keys, self.key),
                    None => unpacked(positions(&self.literals), words, genomes, keys, |bits| {
                        self.key.key(self.total(bits))
                    }),
                }
            },
        );
    }

    fn nanoseconds(&self, _: Isa, count: usize) -> f64 {
        self.costs().nanoseconds(count)
    }

    fn key_near(&self, parent: &[u64], parent_key: Key, child: &[u64]) -> Option<Key> {
        self.near_nanoseconds()?;
        let most = self.costs().nanoseconds(1) / self.reader_nanoseconds();
        let weight = |term: usize, genome: &[u64]| {
            self.weights[term] as i64
                & self.gate.holds(self.literals.get(term), |at| bit(genome, at)) as i64
        };
        let readers =
            self.readers.get_or_init(|| Readers::new(&self.literals, |literal| literal / 2));
        let change = readers.change(parent, child, most as usize, weight)?;
        Some(self.key.key(self.key.total(parent_key) + change as f64))
    }

    fn near_nanoseconds(&self) -> Option<f64> {
        let readers = self.literals.items().len() as f64 / positions(&self.literals) as f64;
        let flip = 20.0 + readers * self.reader_nanoseconds();
        (self.exact && flip < self.costs().nanoseconds(1)).then_some(flip)
    }
}

/// How many positions the literals can read: at least one.
fn positions(literals: &Groups) -> usize {
    literals.bound().div_ceil(2).max(1)
}

/// How a total becomes a key.
#[derive(Clone, Copy)]
pub enum KeyOf {
    Total {
        minimize: bool,
    },
    /// What the total leaves of this whole number.
    Remainder(Key),
}

impl KeyOf {
    fn scale(self) -> Scale {
        match self {
            Self::Total { minimize } => Scale::Float { minimize },
            Self::Remainder(_) => Scale::COUNT,
        }
    }

    #[inline(always)]
    fn key(self, total: f64) -> Key {
        match self {
            Self::Total { minimize } => float_key(total, minimize),
            Self::Remainder(all) => all - total as Key,
        }
    }

    fn total(self, key: Key) -> f64 {
        match self {
            Self::Total { .. } => self.scale().value(key),
            Self::Remainder(all) => (all - key) as f64,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::problems::testing::Random;
    use crate::support::genome::pack;

    #[test]
    fn keys_stay_the_same_when_tables_take_over() {
        let mut random = Random::new(1);
        let genomes = random.genomes(100, 40);
        let genomes: Vec<_> = genomes.into_iter().flat_map(|bits| pack(bits.into_iter())).collect();
        let weights: Vec<_> = (0..700).map(|_| random.below(2001) as f64 - 1000.0).collect();
        let literals = random.indices(1400, 80);
        let (isa, key) = (crate::testing::fastest(), KeyOf::Total { minimize: true });
        let terms = Terms::new(Gate::And, Groups::even(literals, 2), weights, key);
        let (mut first, mut keys) = ([0; 100], [0; 100]);
        terms.evaluate(isa, 1, &genomes, &mut first);
        assert!(terms.tables().is_none());
        for _ in 0..2000 {
            terms.evaluate(isa, 1, &genomes, &mut keys);
            assert_eq!(keys, first);
        }
        assert!(terms.tables().is_some() || isa.name() == "portable");
    }
}
