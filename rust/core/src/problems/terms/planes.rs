//! Transposes up to 64 genomes into planes: a word for each position, with a bit for each lane.

/// Fills the planes of one word of the genomes after another. Lanes past the last genome hold
/// anything.
#[inline(always)]
pub fn transpose(words: usize, genomes: &[u64], planes: &mut [u64]) {
    for (word, square) in planes.as_chunks_mut::<64>().0.iter_mut().enumerate() {
        for (row, genome) in square.iter_mut().zip(genomes.chunks_exact(words)) {
            *row = genome[word];
        }
        swap_corners::<32>(square);
        swap_corners::<16>(square);
        swap_corners::<8>(square);
        swap_corners::<4>(square);
        swap_corners::<2>(square);
        swap_corners::<1>(square);
    }
}

/// In each square of 2 `SIDE` bits a side, swaps the two corners that lie off the diagonal.
#[inline(always)]
fn swap_corners<const SIDE: usize>(square: &mut [u64; 64]) {
    let low_halves = u64::MAX / ((1 << SIDE) + 1);
    for [upper, lower] in square.as_chunks_mut::<SIDE>().0.as_chunks_mut::<2>().0 {
        for (upper, lower) in upper.iter_mut().zip(lower) {
            let differing = ((*upper >> SIDE) ^ *lower) & low_halves;
            *upper ^= differing << SIDE;
            *lower ^= differing;
        }
    }
}
