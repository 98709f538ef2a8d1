//! Counts the ones of a genome, and its *surplus*: the ones beyond the first z of each block.

use super::count_ones;
use crate::support::genome::from_position;
use crate::support::tuning::is_enabled;

/// The most bits in a window, and the windows that are cut from one word.
const WINDOW: usize = 12;
const WINDOWS: usize = 64 / WINDOW;

pub enum OnesInBlocks {
    /// The whole genome is one block.
    One { z: u32 },
    /// The genome is read in *windows* of `width` bits, each of which holds whole blocks. For each
    /// value of a window, `counts` has its surplus in the high byte and its ones in the low byte.
    Short { bits: usize, width: usize, counts: Box<[u16; 1 << WINDOW]> },
    /// Any blocks. `surplus` is indexed by a block's ones, since a comparison would become a branch.
    Long { pieces: Vec<Piece>, surplus: Vec<u32> },
}

/// The part of a block that lies in one word.
pub struct Piece {
    word: usize,
    bits: u64,
    /// All ones if the block ends here, else zero.
    is_last: u32,
}

impl OnesInBlocks {
    pub fn new(bits: usize, block: usize, z: usize) -> Self {
        if block == bits && is_enabled("one-block") {
            Self::One { z: z as u32 }
        } else if block <= WINDOW && is_enabled("windows") {
            let width = WINDOW - WINDOW % block;
            let counts = |window: usize| {
                let in_block = |start: usize| {
                    let ones = (window >> start & ((1 << block) - 1usize)).count_ones() as u16;
                    ones.saturating_sub(z as u16) << 8 | ones
                };
                (0..width).step_by(block).map(in_block).sum()
            };
            Self::Short { bits, width, counts: Box::new(std::array::from_fn(counts)) }
        } else {
            let pieces = |start: usize| {
                let end = start + block;
                (start / 64..end.div_ceil(64)).map(move |word| Piece {
                    word,
                    bits: from_position(start as u64, word) ^ from_position(end as u64, word),
                    is_last: if end <= 64 * (word + 1) { !0 } else { 0 },
                })
            };
            Self::Long {
                pieces: (0..bits).step_by(block).flat_map(pieces).collect(),
                surplus: (0..=block).map(|ones| ones.saturating_sub(z) as u32).collect(),
            }
        }
    }

    /// The ones and the surplus.
    #[inline(always)]
    pub fn count(&self, genome: &[u64]) -> (u32, u32) {
        match self {
            Self::One { z } => {
                let ones = count_ones(genome) as u32;
                (ones, ones.saturating_sub(*z))
            }
            Self::Short { bits, width, counts } => count_windows(genome, *bits, *width, counts),
            Self::Long { pieces, surplus } => count_pieces(genome, pieces, surplus),
        }
    }
}

/// The 64 bits from `start` on, which are zeros past the end.
#[inline(always)]
fn bits_from(genome: &[u64], start: usize) -> u64 {
    let next = genome.get(start / 64 + 1).copied().unwrap_or(0);
    ((u128::from(next) << 64 | u128::from(genome[start / 64])) >> (start % 64)) as u64
}

#[inline(always)]
fn count_windows(
    genome: &[u64],
    bits: usize,
    width: usize,
    table: &[u16; 1 << WINDOW],
) -> (u32, u32) {
    let (mut ones, mut surplus, mut start) = (0, 0, 0);
    while start < bits {
        let (mut windows, mut counts) = (bits_from(genome, start) as usize, 0);
        for _ in 0..WINDOWS {
            counts += u32::from(table[windows % (1 << WINDOW)]);
            windows >>= width;
        }
        (ones, surplus) = (ones + counts % 256, surplus + counts / 256);
        start += WINDOWS * width;
    }
    (ones, surplus)
}

#[inline(always)]
fn count_pieces(genome: &[u64], pieces: &[Piece], table: &[u32]) -> (u32, u32) {
    let (mut ones, mut surplus, mut in_block) = (0, 0, 0);
    for piece in pieces {
        let in_piece = (genome[piece.word] & piece.bits).count_ones();
        (ones, in_block) = (ones + in_piece, in_block + in_piece);
        surplus += table[(in_block & piece.is_last) as usize];
        in_block &= !piece.is_last;
    }
    (ones, surplus)
}
