//! Transposes genomes into planes: a byte for each lane, 255 where its genome has a one, else 0.

use crate::kernels::scratch::with_scratch;
use crate::kernels::vectors::{MOST_LANES, Vectors};
use crate::support::key::Key;
use bytemuck::{cast_slice, cast_slice_mut, pod_read_unaligned};

/// Calls `kernel` for each batch, with the planes of at least `positions` positions and the keys to
/// write. `kernel` must be `#[inline(always)]`. Lanes past the last genome hold anything.
#[inline(always)]
pub fn for_each_batch<V: Vectors>(
    vectors: V,
    positions: usize,
    words: usize,
    genomes: &[u64],
    keys: &mut [Key],
    kernel: impl Fn(&[V::Bytes], &mut [Key]),
) {
    with_scratch(positions.next_multiple_of(8), |planes| {
        vectors.run(
            #[inline(always)]
            || {
                let batches = genomes.chunks(V::LANES * words).zip(keys.chunks_mut(V::LANES));
                for (genomes, keys) in batches {
                    transpose(vectors, words, genomes, planes);
                    kernel(planes, keys);
                }
            },
        );
    });
}

#[inline(always)]
fn transpose<V: Vectors>(vectors: V, words: usize, genomes: &[u64], planes: &mut [V::Bytes]) {
    let [mut column, mut even, mut odd] = [[0; MOST_LANES]; 3];
    let (column, even, odd) =
        (&mut column[..V::LANES], &mut even[..V::LANES], &mut odd[..V::LANES]);
    for (word, planes) in planes.chunks_mut(64).enumerate() {
        let column = if words == 1 && genomes.len() == V::LANES {
            genomes
        } else {
            for (slot, genome) in column.iter_mut().zip(genomes.chunks_exact(words)) {
                *slot = genome[word];
            }
            &*column
        };
        // Dealing the bytes into two piles three times leaves the first byte of every lane, then
        // the second of every lane, and so on.
        deal(column, even);
        deal(even, odd);
        deal(odd, even);
        let rows = cast_slice::<u64, u8>(even).chunks_exact(V::LANES);
        for (bytes, planes) in rows.zip(planes.as_chunks_mut::<8>().0) {
            let bytes = pod_read_unaligned(bytes);
            for (bit, plane) in planes.iter_mut().enumerate() {
                let bit = vectors.splat(1 << bit);
                *plane = vectors.equal(vectors.and(bytes, bit), bit);
            }
        }
    }
}

/// Puts the even bytes first, and then the odd ones.
#[inline(always)]
fn deal(from: &[u64], to: &mut [u64]) {
    let (even, odd) = cast_slice_mut::<u64, u8>(to).split_at_mut(4 * from.len());
    for ((even, odd), &pair) in even.iter_mut().zip(odd).zip(cast_slice::<u64, u16>(from)) {
        (*even, *odd) = (pair as u8, (pair >> 8) as u8);
    }
}
