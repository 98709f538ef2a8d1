//! A block of matings: every random choice that breeding needs, drawn beforehand.

use crate::crossover::Swaps;
use crate::experiment::{Experiment, Tuning};
use crate::mutation::Flips;
use crate::support::genome::words;
use crate::support::isa::Isa;
use crate::support::random::{Purpose, Seed};
use crate::tournament::Draws;
use std::ops::Range;

pub struct Matings {
    /// Two tournaments for each mating.
    pub parents: Draws,
    pub swaps: Swaps,
    pub flips: Flips,
    /// The matings not yet spent.
    pub unspent: Range<usize>,
}

impl Matings {
    /// Each mating makes `children` children.
    pub fn new(of: &Experiment, children: usize, seed: Seed, tuning: Tuning) -> Self {
        let count = tuning.block(words(of.bits), of.selection.size);
        Self {
            parents: Draws::new(of.selection, 2 * count, of.population, seed, Purpose::Selection),
            swaps: Swaps::new(of.crossover, count, of.bits, seed),
            flips: Flips::new(of.mutation_rate, children * count, of.bits, seed),
            unspent: count..count,
        }
    }

    pub fn draw(&mut self, isa: Isa) {
        self.parents.draw(isa);
        self.swaps.draw(isa);
        self.flips.draw(isa);
        self.unspent.start = 0;
    }
}

/// Crossover and mutation: `first`, with the bits in `swap` from `second`, then `flip` flipped.
#[inline(always)]
pub fn breed(child: &mut [u64], first: &[u64], second: &[u64], swap: &[u64], flip: &[u64]) {
    let words = child.len();
    let (first, second) = (&first[..words], &second[..words]);
    let (swap, flip) = (&swap[..words], &flip[..words]);
    for at in 0..words {
        child[at] = first[at] ^ ((first[at] ^ second[at]) & swap[at]) ^ flip[at];
    }
}
