//! Concatenated traps (Deb and Goldberg).

use super::blocks::{BlockEdges, Counts};
use super::{Kind, Problem, one_by_one, one_max};
use crate::support::genome::{Width, from_position, with_width};
use crate::support::isa::Isa;
use crate::support::key::{Key, Scale, float_key};
use serde::Deserialize;

/// With u ones, a block scores a(z - u)/z up to z, and b(u - z)/(block - z) beyond.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Trap {
    #[serde(rename = "n")]
    pub bits: usize,
    pub block: usize,
    pub a: f64,
    pub b: f64,
    pub z: usize,
}

impl Trap {
    /// The fastest form of this trap.
    pub fn compile(self) -> Problem {
        FullBlocks::new(self).map_or_else(|| Problem::Trap(AnyTrap::new(self)), Problem::FullBlocks)
    }
}

/// A trap of any shape.
pub struct AnyTrap {
    trap: Trap,
    block_count: usize,
    blocks: Blocks,
}

/// The ways to count the ones that are past the first z of their block.
enum Blocks {
    One,
    /// For each value of a *window* of `width` bits, which holds whole blocks: the count in the
    /// high byte, and all its ones in the low byte.
    Short {
        width: usize,
        counts: Box<[u16; 1 << WINDOW]>,
    },
    /// The count for each number of ones in a block. A comparison would become a branch.
    Long {
        pieces: Vec<Piece>,
        over: Vec<u32>,
    },
}

/// The most bits in a window, and the windows that are cut from one word.
const WINDOW: usize = 12;
const WINDOWS: usize = 64 / WINDOW;

/// The part of a block that lies in one word.
struct Piece {
    word: usize,
    bits: u64,
    /// All ones if the block ends here, else zero.
    is_last: u32,
}

impl AnyTrap {
    fn new(trap: Trap) -> Self {
        let Trap { bits, block, z, .. } = trap;
        let blocks = if block == bits {
            Blocks::One
        } else if block <= WINDOW {
            let width = WINDOW - WINDOW % block;
            let counts = |window: usize| {
                let in_block = |start: usize| {
                    let ones = (window >> start & ((1 << block) - 1usize)).count_ones() as u16;
                    ones.saturating_sub(z as u16) << 8 | ones
                };
                (0..width).step_by(block).map(in_block).sum()
            };
            Blocks::Short { width, counts: Box::new(std::array::from_fn(counts)) }
        } else {
            let pieces = |start: usize| {
                let end = start + block;
                (start / 64..end.div_ceil(64)).map(move |word| Piece {
                    word,
                    bits: from_position(start as u64, word) ^ from_position(end as u64, word),
                    is_last: if end <= 64 * (word + 1) { !0 } else { 0 },
                })
            };
            Blocks::Long {
                pieces: (0..bits).step_by(block).flat_map(pieces).collect(),
                over: (0..=block).map(|ones| ones.saturating_sub(z) as u32).collect(),
            }
        };
        Self { trap, block_count: bits / block, blocks }
    }

    /// Totalling the ones first makes the order of the blocks irrelevant, so equal genomes tie.
    #[inline(always)]
    fn key(&self, genome: &[u64]) -> Key {
        let Trap { bits, block, a, b, z } = self.trap;
        let (ones, over) = match &self.blocks {
            Blocks::One => {
                let ones = one_max(genome) as u32;
                (ones, ones.saturating_sub(z as u32))
            }
            Blocks::Short { width, counts } => {
                ones_and_over_in_windows(genome, bits, *width, counts)
            }
            Blocks::Long { pieces, over } => ones_and_over_in_pieces(genome, pieces, over),
        };
        // The ones that blocks lack to reach z.
        let short = (z * self.block_count) as u32 + over - ones;
        let (down, up) = (f64::from(z as u32), f64::from((block - z) as u32));
        float_key((a * f64::from(short) * up + b * f64::from(over) * down) / (down * up), false)
    }
}

/// The 64 bits from `start` on, which are zeros past the end.
#[inline(always)]
fn bits_from(genome: &[u64], start: usize) -> u64 {
    let next = genome.get(start / 64 + 1).copied().unwrap_or(0);
    ((u128::from(next) << 64 | u128::from(genome[start / 64])) >> (start % 64)) as u64
}

#[inline(always)]
fn ones_and_over_in_windows(
    genome: &[u64],
    bits: usize,
    width: usize,
    table: &[u16; 1 << WINDOW],
) -> (u32, u32) {
    let (mut ones, mut over, mut start) = (0, 0, 0);
    while start < bits {
        let (mut windows, mut counts) = (bits_from(genome, start) as usize, 0);
        for _ in 0..WINDOWS {
            counts += u32::from(table[windows % (1 << WINDOW)]);
            windows >>= width;
        }
        (ones, over) = (ones + counts % 256, over + counts / 256);
        start += WINDOWS * width;
    }
    (ones, over)
}

#[inline(always)]
fn ones_and_over_in_pieces(genome: &[u64], pieces: &[Piece], table: &[u32]) -> (u32, u32) {
    let (mut ones, mut over, mut in_block) = (0, 0, 0);
    for piece in pieces {
        let in_piece = (genome[piece.word] & piece.bits).count_ones();
        (ones, in_block) = (ones + in_piece, in_block + in_piece);
        over += table[(in_block & piece.is_last) as usize];
        in_block &= !piece.is_last;
    }
    (ones, over)
}

impl Kind for AnyTrap {
    fn scale(&self) -> Scale {
        Scale::Float { minimize: false }
    }

    fn evaluate(&self, isa: Isa, words: usize, genomes: &[u64], keys: &mut [Key]) {
        with_width!(words, width => {
            one_by_one(isa, width, genomes, keys, #[inline(always)] |genome| self.key(genome));
        });
    }

    fn nanoseconds(&self, _: Isa, count: usize) -> f64 {
        let steps = match &self.blocks {
            Blocks::One => 0,
            Blocks::Short { width, .. } => self.trap.bits.div_ceil(*width),
            Blocks::Long { pieces, .. } => 2 * pieces.len(),
        };
        count as f64 * (3.0 + 0.6 * steps as f64)
    }
}

/// The usual trap, with z = block - 1 and whole-number scores. Its fitness is linear in the ones
/// and in the full blocks, and one addition finds all of those.
pub struct FullBlocks {
    edges: BlockEdges,
    all_zeros: Key,
    per_one: Key,
    per_full_block: Key,
}

impl FullBlocks {
    fn new(Trap { bits, block, a, b, z }: Trap) -> Option<Self> {
        let whole = |x: f64| (x.fract() == 0.0 && x.abs() <= 1e9).then_some(x as Key);
        let (a, b) = (whole(a)?, whole(b)?);
        let slope = (z == block - 1 && a % z as Key == 0).then_some(a / z as Key)?;
        let all_zeros = a * (bits / block) as Key;
        Some(Self {
            edges: BlockEdges::new(bits, block),
            all_zeros,
            per_one: -slope,
            per_full_block: b + slope,
        })
    }

    /// The fitness, holding its constants where a loop can keep them in registers.
    #[inline(always)]
    pub(crate) fn fitness(&self, width: impl Width) -> impl Fn(&[u64]) -> Key {
        let Self { all_zeros, per_one, per_full_block, .. } = *self;
        let count = self.edges.counter(width);
        #[inline(always)]
        move |genome| {
            let Counts { ones, full_blocks } = count(genome);
            all_zeros + per_one * ones + per_full_block * full_blocks
        }
    }
}

impl Kind for FullBlocks {
    fn scale(&self) -> Scale {
        Scale::COUNT
    }

    fn evaluate(&self, isa: Isa, words: usize, genomes: &[u64], keys: &mut [Key]) {
        with_width!(words, width => one_by_one(isa, width, genomes, keys, self.fitness(width)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::problems::testing::assert_follows;
    use crate::testing::seeded;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(seeded())]
        #[test]
        fn follows_the_definition(
            block in prop_oneof![2..14usize, 2..140usize],
            length in 1..=280usize,
            shape in proptest::option::of((0..99u8, 0..99u8, 0.0..1.0)),
            seed: u64,
        ) {
            let bits = block * (length / block).max(1);
            let z = shape.map_or(block - 1, |(.., share)| 1 + (share * (block - 1) as f64) as usize);
            // These heights keep every block's score exact, so the order of the sum does not matter.
            let exact = |(a, b, _)| ((f64::from(a) + 0.5) * z as f64, f64::from(b) * (block - z) as f64);
            let (a, b) = shape.map_or((z as f64, block as f64), exact);
            let score = |block: &[bool]| match block.iter().filter(|&&bit| bit).count() {
                ones if ones <= z => a * (z - ones) as f64 / z as f64,
                ones => b * (ones - z) as f64 / (block.len() - z) as f64,
            };
            let trap = Trap { bits, block, a, b, z };
            prop_assert_eq!(matches!(trap.compile(), Problem::FullBlocks(_)), shape.is_none());
            assert_follows(|_| trap.compile(), bits, seed, |bits| bits.chunks(block).map(score).sum());
        }
    }
}
