//! Evaluates one genome of a small problem with whole weights.
//!
//! A table says which of 512 terms each value of each nibble of the genome rules out, or toggles.
//! Joining one entry for each nibble leaves the terms that hold. Their weight is then counted, one
//! binary digit of the weights at a time.

use super::{Gate, Objective, TermSum, positions};
use crate::kernels::{Kernel, count_ones, one_by_one};
use crate::support::isa::Isa;
use crate::support::key::Key;
use wide::u64x8;

/// A bit for each of 512 terms.
type Bitset = [u64; 8];
const TERMS: usize = 512;

/// Past so many nibbles in all, the table leaves the cache.
const MOST_NIBBLES: usize = 1 << 10;

struct Bitsets {
    gate: Gate,
    objective: Objective,
    isa: Isa,
    /// By group of terms, then by nibble, then by its value: the terms that it lets hold (for
    /// `And`) or toggles (for `Xor`). As plain words, these would be vectorised with slow gathers.
    table: Vec<[u64x8; 16]>,
    nibbles: usize,
    /// For each group of terms, each signed binary digit that its weights use, and the terms
    /// whose weights have it.
    digits: Vec<Vec<(Key, Bitset)>>,
}

/// The binary digits that any of these whole weights has, with the weight's sign.
fn digits_used(weights: &[f64]) -> impl Iterator<Item = Key> {
    [1, -1].into_iter().flat_map(move |sign: Key| {
        let used = weights.iter().fold(0, |used, &weight| used | (sign * weight as Key).max(0));
        (0..63).filter(move |at| used >> at & 1 == 1).map(move |at| sign << at)
    })
}

/// The sum must be exact. Returns `None` if the table would be too large.
pub fn kernel(sum: &TermSum, isa: Isa) -> Option<Box<dyn Kernel>> {
    let nibbles = sum.literals.len().div_ceil(TERMS) * positions(&sum.literals).div_ceil(4);
    if nibbles <= MOST_NIBBLES { Some(Box::new(Bitsets::new(sum, isa))) } else { None }
}

impl Kernel for Bitsets {
    fn evaluate(&self, words: usize, genomes: &[u64], keys: &mut [Key]) {
        one_by_one(
            self.isa,
            words,
            genomes,
            keys,
            #[inline(always)]
            |genome| {
                self.objective.key(match self.gate {
                    Gate::And => self.total(genome, !0, |holding, allowed| holding & allowed),
                    Gate::Xor => self.total(genome, 0, |holding, toggled| holding ^ toggled),
                } as f64)
            },
        );
    }
}

impl Bitsets {
    fn new(sum: &TermSum, isa: Isa) -> Self {
        let TermSum { gate, ref literals, ref weights, objective, .. } = *sum;
        let nibbles = positions(literals).div_ceil(4);
        let untouched = u64x8::splat(gate.join(std::iter::empty()));
        let mut table = vec![[untouched; 16]; literals.len().div_ceil(TERMS) * nibbles];
        for (term, literals) in literals.iter().enumerate() {
            let mut only = Bitset::default();
            only[term % TERMS / 64] = 1 << (term % 64);
            for &literal in literals {
                let position = literal as usize / 2;
                let bitsets = &mut table[term / TERMS * nibbles + position / 4];
                for (value, bitset) in (0u32..).zip(bitsets) {
                    match (gate, (value >> (position % 4) ^ literal) & 1 == 1) {
                        (Gate::And, false) => *bitset &= !u64x8::from(only),
                        (Gate::Xor, true) => *bitset ^= u64x8::from(only),
                        _ => {}
                    }
                }
            }
        }
        let digits_of = |weights: &[f64]| {
            let holders = |digit: Key| {
                let mut terms = Bitset::default();
                for (term, &weight) in weights.iter().enumerate() {
                    let weight = weight as Key * digit.signum();
                    terms[term / 64] |= u64::from(weight.max(0) & digit.abs() != 0) << (term % 64);
                }
                (digit, terms)
            };
            digits_used(weights).map(holders).collect()
        };
        let digits = weights.chunks(TERMS).map(digits_of).collect();
        Self { gate, objective, isa, table, nibbles, digits }
    }

    #[inline(always)]
    fn total(&self, genome: &[u64], at_first: u64, apply: impl Fn(u64x8, u64x8) -> u64x8) -> Key {
        let mut total = 0;
        for (group, digits) in self.digits.iter().enumerate() {
            let group = &self.table[group * self.nibbles..][..self.nibbles];
            let mut holding = u64x8::splat(at_first);
            let mut take = |nibbles: &[[u64x8; 16]], word: u64| {
                for (nibble, bitsets) in nibbles.iter().enumerate() {
                    holding = apply(holding, bitsets[(word >> (4 * nibble)) as usize % 16]);
                }
            };
            let (whole_words, rest) = group.as_chunks::<16>();
            for (nibbles, &word) in whole_words.iter().zip(genome) {
                take(nibbles, word);
            }
            take(rest, genome.get(whole_words.len()).copied().unwrap_or(0));
            for (digit, terms) in digits {
                total += digit * count_ones(&(holding & u64x8::from(*terms)).to_array());
            }
        }
        total
    }
}
