//! Transposes genomes into planes: for each position, a word with a bit for each lane of a batch.

use bytemuck::{Pod, cast_slice_mut};

/// The genomes that the batch kernels evaluate at once.
pub const LANES: usize = 64;

/// Fills the planes of a batch of genomes, 64 planes for each word. Lanes past the last genome hold
/// anything.
#[inline(always)]
pub fn transpose(words: usize, genomes: &[u64], planes: &mut [u64]) {
    for (word, square) in planes.as_chunks_mut::<64>().0.iter_mut().enumerate() {
        for (line, genome) in square.iter_mut().zip(genomes.chunks_exact(words)) {
            *line = genome[word];
        }
        transpose_squares(square);
    }
}

/// Transposes each of the squares of bits that lie side by side in these lines of words. The number
/// of lines, which is a square's side, must be a power of two up to 64.
#[inline(always)]
pub fn transpose_squares<Line: Pod>(lines: &mut [Line]) {
    swap_corners::<32, _>(lines);
    swap_corners::<16, _>(lines);
    swap_corners::<8, _>(lines);
    swap_corners::<4, _>(lines);
    swap_corners::<2, _>(lines);
    swap_corners::<1, _>(lines);
}

/// Cuts the lines into squares of 2 `SIDE` bits a side, and in each swaps the two quarters that lie
/// off the diagonal. With fewer than 2 `SIDE` lines it does nothing.
#[inline(always)]
fn swap_corners<const SIDE: usize, Line: Pod>(lines: &mut [Line]) {
    let low_halves = u64::MAX / ((1 << SIDE) + 1);
    for [upper, lower] in lines.as_chunks_mut::<SIDE>().0.as_chunks_mut::<2>().0 {
        let (upper, lower): (&mut [u64], &mut [u64]) =
            (cast_slice_mut(upper), cast_slice_mut(lower));
        for (upper, lower) in upper.iter_mut().zip(lower) {
            let differing = ((*upper >> SIDE) ^ *lower) & low_halves;
            *upper ^= differing << SIDE;
            *lower ^= differing;
        }
    }
}
