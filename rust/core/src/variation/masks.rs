//! The built-in crossovers and mutations. None depends on the parents, so vector code draws them for
//! a block of matings beforehand, as masks.

use super::bit_flip::BitFlip;
use super::crossover::Swaps;
use super::flip_exactly::FlipExactly;
use super::heavy_tailed::HeavyTailed;
use crate::spec::{self, Experiment};
use crate::support::buffer::Buffer;
use crate::support::genome::{words, write_words, xor};
use crate::support::isa::Isa;
use crate::support::random::{Purpose, Seed};
use std::ops::Range;

/// A mutation that flips bits whatever their values.
pub trait Mutation: Send {
    /// Writes, for each of a multiple of 32 children, a genome's worth of words in which the bits
    /// to flip are set. How the children are cut into blocks must not change their masks.
    fn draw(&mut self, masks: &mut [u64], isa: Isa);
}

fn mutation(spec: Option<spec::Mutation>, bits: usize, seed: Seed, isa: Isa) -> Box<dyn Mutation> {
    let bit_flip = |rate| Box::new(BitFlip::new(rate, bits, seed, Purpose::Mutation, isa));
    match spec {
        None | Some(spec::Mutation::Custom { .. }) => bit_flip(0.0),
        Some(spec::Mutation::BitFlip { rate }) => bit_flip(rate),
        Some(spec::Mutation::HeavyTailed { beta }) => {
            Box::new(HeavyTailed::new(beta, bits, seed, isa))
        }
        Some(spec::Mutation::FlipExactly { bits: count }) => {
            Box::new(FlipExactly::new(count, bits, seed, isa))
        }
    }
}

/// The masks for a block of matings. Those of an absent or a custom operator are empty.
pub struct Masks {
    swaps: Swaps,
    flips: Buffer<u64>,
    mutation: Box<dyn Mutation>,
    words: usize,
    /// The children of each mating.
    children: usize,
    unspent: Range<usize>,
    isa: Isa,
}

impl Masks {
    pub fn new(
        experiment: &Experiment,
        children: usize,
        block: usize,
        seed: Seed,
        isa: Isa,
    ) -> Self {
        let Experiment { algorithm, bits, .. } = experiment;
        Self {
            swaps: Swaps::new(algorithm.crossover, block, *bits, seed, isa),
            flips: Buffer::zeroed(children * block * words(*bits)),
            mutation: mutation(algorithm.mutation, *bits, seed, isa),
            words: words(*bits),
            children,
            unspent: block..block,
            isa,
        }
    }

    /// How many matings have masks, after drawing a block if none had.
    #[inline]
    pub fn ready(&mut self) -> usize {
        if self.unspent.is_empty() {
            self.swaps.draw(self.isa);
            self.mutation.draw(&mut self.flips, self.isa);
            self.unspent.start = 0;
        }
        self.unspent.len()
    }

    /// For the matings that are ready: the bits that each takes from its second parent, and the
    /// bits that each of its children flips.
    #[inline(always)]
    pub fn upcoming(&self) -> (&[u64], &[u64]) {
        let start = self.unspent.start * self.words;
        (&self.swaps.masks[start..], &self.flips[self.children * start..])
    }

    #[inline(always)]
    pub fn spend(&mut self, matings: usize) {
        self.unspent.start += matings;
    }
}

/// Flips each bit at one rate, a genome at a time, for what is not an ordinary child.
pub struct Flipper {
    mutation: BitFlip,
    masks: Buffer<u64>,
    /// The words of `masks` that are spent.
    spent: usize,
    isa: Isa,
}

impl Flipper {
    pub fn new(rate: f64, bits: usize, seed: Seed, purpose: Purpose, isa: Isa) -> Self {
        let (mutation, spent) = (BitFlip::new(rate, bits, seed, purpose, isa), 32 * words(bits));
        Self { mutation, masks: Buffer::zeroed(spent), spent, isa }
    }

    pub fn flip(&mut self, genome: &mut [u64]) {
        if self.spent == self.masks.len() {
            self.mutation.draw(&mut self.masks, self.isa);
            self.spent = 0;
        }
        xor(genome, &self.masks[self.spent..]);
        self.spent += genome.len();
    }
}

/// Crossover and mutation: `first`, with the bits in `swap` from `second`, then `flip` flipped.
#[inline(always)]
pub fn breed(child: &mut [u64], first: &[u64], second: &[u64], swap: &[u64], flip: &[u64]) {
    write_words(
        [child],
        [first, second, swap, flip],
        #[inline(always)]
        |[first, second, swap, flip]| [first ^ ((first ^ second) & swap) ^ flip],
    );
}

/// As [`breed`], for a child and its twin, whose parents are the other way round.
#[inline(always)]
pub fn breed_twins(
    twins: [&mut [u64]; 2],
    [first, second]: [&[u64]; 2],
    swap: &[u64],
    flips: [&[u64]; 2],
) {
    write_words(
        twins,
        [first, second, swap, flips[0], flips[1]],
        #[inline(always)]
        |[first, second, swap, flip, twin_flip]| {
            let exchanged = (first ^ second) & swap;
            [first ^ exchanged ^ flip, second ^ exchanged ^ twin_flip]
        },
    );
}
