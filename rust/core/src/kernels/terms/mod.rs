//! The total weight of the logical terms that hold: false clauses, cut edges, products of bits.
//!
//! A term joins *literals*. A literal is twice a position, plus one if it asks for a zero there.
//!
//! | Kernel | Genomes at once | Suits |
//! |---|---|---|
//! | `bitsets` | 1 | Small problems with whole weights |
//! | `bit_sliced` | 64 | Any problem |
//! | `tabulated` | 16 to 128 | Whole weights that vary, or dense terms |

mod bit_sliced;
mod bitsets;
mod counter;
mod cover;
mod tabulated;
#[cfg(test)]
mod tests;
mod weigh;

use super::near::{Readers, WholeTerms};
use super::scratch::unpacked;
use super::vectors::with_vectors;
use super::{Groups, Kernel, Method, Sum};
use crate::support::genome::bit;
use crate::support::isa::Isa;
use crate::support::key::{Key, Scale, float_key};
use bit_sliced::BitSliced;
use std::sync::Arc;

/// When a term holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Gate {
    /// All of its literals hold.
    And,
    /// An odd number of its literals hold.
    Xor,
}

impl Gate {
    /// Joins the literals bit by bit, so that one call serves one lane or 64.
    #[inline(always)]
    fn join(self, literals: impl Iterator<Item = u64>) -> u64 {
        match self {
            Self::And => literals.fold(!0, |all, literal| all & literal),
            Self::Xor => literals.fold(0, |odd, literal| odd ^ literal),
        }
    }

    /// All ones if the term holds, else zero. `bit` gives the genome's bit at a position.
    #[inline(always)]
    fn holds(self, literals: &[u32], bit: impl Fn(usize) -> u64) -> u64 {
        let literal = |&literal: &u32| bit(literal as usize / 2) ^ u64::from(literal);
        (self.join(literals.iter().map(literal)) & 1).wrapping_neg()
    }
}

/// How the total weight becomes a fitness.
#[derive(Clone, Copy)]
pub enum Objective {
    /// The total is the fitness.
    Total { minimize: bool },
    /// The fitness is this whole number minus the total.
    Remainder(Key),
}

impl Objective {
    pub fn scale(self) -> Scale {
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

    /// The inverse of [`Self::key`].
    fn total(self, key: Key) -> f64 {
        match self {
            Self::Total { .. } => self.scale().value(key),
            Self::Remainder(all) => (all - key) as f64,
        }
    }
}

pub struct TermSum {
    gate: Gate,
    literals: Groups,
    weights: Vec<f64>,
    objective: Objective,
    /// Whether the weights are whole, and so small that no sum of them is rounded. If not, every
    /// kernel must add them in their order.
    is_exact: bool,
    readers: Readers,
}

impl TermSum {
    pub fn new(gate: Gate, literals: Groups, weights: Vec<f64>, objective: Objective) -> Self {
        assert_eq!(literals.len(), weights.len());
        let is_exact = weights.iter().all(|weight| weight.fract() == 0.0)
            && weights.iter().map(|weight| weight.abs()).sum::<f64>() < (1u64 << 53) as f64;
        Self { gate, literals, weights, objective, is_exact, readers: Readers::default() }
    }
}

impl Sum for TermSum {
    fn positions(&self) -> usize {
        positions(&self.literals)
    }

    fn kernel(self: Arc<Self>, method: Method, isa: Isa) -> Option<Box<dyn Kernel>> {
        match method {
            Method::Definition => Some(Box::new(Definition(self))),
            Method::BitSliced => Some(Box::new(BitSliced::new(&self, isa))),
            Method::Bitsets if self.is_exact => bitsets::kernel(&self, isa),
            Method::Tabulated if self.is_exact => {
                with_vectors!(isa, vectors => tabulated::kernel(vectors, &self))
            }
            _ => None,
        }
    }

    fn key_near(&self, parent: (&[u64], Key), child: &[u64], most_share: f64) -> Option<Key> {
        if !self.is_exact {
            return None;
        }
        let change = self.readers.change(self, parent.0, child, most_share)?;
        Some(self.objective.key(self.objective.total(parent.1) + change as f64))
    }
}

impl WholeTerms for TermSum {
    fn terms(&self) -> &Groups {
        &self.literals
    }

    fn position(literal: u32) -> usize {
        literal as usize / 2
    }

    #[inline(always)]
    fn value(&self, term: usize, genome: &[u64]) -> i64 {
        let holds = self.gate.holds(self.literals.get(term), |at| bit(genome, at));
        self.weights[term] as i64 & holds as i64
    }
}

struct Definition(Arc<TermSum>);

impl Kernel for Definition {
    fn evaluate(&self, words: usize, genomes: &[u64], keys: &mut [Key]) {
        let TermSum { gate, literals, weights, objective, .. } = &*self.0;
        unpacked(positions(literals), words, genomes, keys, |bits| {
            let mut total = 0.0;
            for (literals, weight) in literals.iter().zip(weights) {
                let holds = gate.holds(literals, |at| bits[at].into());
                total += f64::from_bits(weight.to_bits() & holds);
            }
            objective.key(total)
        });
    }
}

/// A number that is greater than every position that the literals read, and at least 1.
fn positions(literals: &Groups) -> usize {
    literals.bound().div_ceil(2).max(1)
}
