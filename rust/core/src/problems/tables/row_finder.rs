//! Finds the rows of many tables for one genome, with a lane for each table.
//!
//! A permutation of the genome's bytes brings each lane the byte that holds one of its digits, and a
//! mask keeps that bit. A long genome is cut into *segments*, as far as one permutation reaches. A
//! digit's *picks* are the place of its byte in a segment, and then its mask in each segment.

use super::vectors::Vectors;
use crate::problems::groups::Groups;
use crate::problems::scratch::with_scratch;
use crate::support::buffer::Buffer;
use bytemuck::{bytes_of, cast_slice, cast_slice_mut};

/// A row has two bytes at most.
const MOST_DIGITS: usize = 16;
/// The picks grow as the square of the genome. Past the first size, a run's batches push them out
/// of the second-level cache, and past the second they never fit it.
const CACHED_BYTES: usize = 1 << 17;
const MOST_BYTES: usize = 1 << 20;

fn segments<V: Vectors>(bits: usize) -> usize {
    bits.div_ceil(8 * V::TABLE_ROWS.1)
}

/// What it costs to find one row. `None` where this kernel does not apply.
pub fn nanoseconds<V: Vectors>(_: V, bits: usize, tables: usize, arity: usize) -> Option<f64> {
    let segments = segments::<V>(bits);
    let row_bytes = arity * (1 + segments);
    // With more segments, it is quicker to read the digits one by one.
    let pays = V::PERMUTES && segments <= V::LANES / 2 && tables * row_bytes <= MOST_BYTES;
    let loading = if tables * row_bytes <= CACHED_BYTES { 0.45 / V::LANES as f64 } else { 0.04 };
    (pays && arity <= MOST_DIGITS).then(|| 40.0 / tables as f64 + 0.5 + loading * row_bytes as f64)
}

pub struct RowFinder {
    /// By vector of tables, and then by digit.
    picks: Buffer<u8>,
    segments: usize,
    arity: usize,
    tables: usize,
}

impl RowFinder {
    /// Every table must read `arity` positions.
    pub fn new<V: Vectors>(_: V, reads: &Groups, arity: usize) -> Self {
        assert!((1..=MOST_DIGITS).contains(&arity) && reads.iter().all(|of| of.len() == arity));
        let (segments, tables) = (segments::<V>(reads.bound()), reads.len());
        let digit_bytes = (1 + segments) * V::LANES;
        let size = tables.div_ceil(V::LANES) * arity * digit_bytes;
        let mut picks = Buffer::zeroed(size.next_multiple_of(64));
        for (table, reads) in reads.iter().enumerate() {
            for (digit, &position) in reads.iter().enumerate() {
                let start = (table / V::LANES * arity + digit) * digit_bytes + table % V::LANES;
                let byte = position as usize / 8;
                picks[start] = (byte % V::TABLE_ROWS.1) as u8;
                picks[start + (1 + byte / V::TABLE_ROWS.1) * V::LANES] = 1 << (position % 8);
            }
        }
        Self { picks, segments, arity, tables }
    }

    /// Lends each table's row, which is below 2^`arity`. `vectors` must be those that laid the
    /// picks out.
    #[inline(always)]
    pub fn with_rows<V: Vectors, R>(
        &self,
        vectors: V,
        genome: &[u64],
        work: impl FnOnce(&[u16]) -> R,
    ) -> R {
        let (words, blocks) = (self.segments * V::TABLE_ROWS.1 / 8, self.tables.div_ceil(V::LANES));
        with_scratch(words + blocks * V::LANES / 4, |scratch: &mut [u64]| {
            let (zeros, found) = scratch.split_at_mut(words);
            let found = cast_slice_mut(found);
            vectors.run(
                #[inline(always)]
                || {
                    zeros.iter_mut().zip(genome).for_each(|(zeros, word)| *zeros = !word);
                    self.find_rows(vectors, cast_slice(zeros), found);
                },
            );
            work(&found[..self.tables])
        })
    }

    /// `zeros` is the genome with every bit flipped, so that a digit is 1 where nothing is kept.
    #[inline(always)]
    fn find_rows<V: Vectors>(&self, vectors: V, zeros: &[u8], found: &mut [u16]) {
        let (picks, stride) = (cast_slice::<u8, V::Bytes>(&self.picks), 1 + self.segments);
        let blocks = picks.chunks_exact(self.arity * stride);
        for (picks, found) in blocks.zip(found.chunks_exact_mut(V::LANES)) {
            let (low, high) = picks.split_at(self.arity.min(8) * stride);
            let (low, high) =
                (byte(vectors, low, stride, zeros), byte(vectors, high, stride, zeros));
            for ((row, &low), &high) in found.iter_mut().zip(bytes_of(&low)).zip(bytes_of(&high)) {
                *row = u16::from_le_bytes([low, high]);
            }
        }
    }
}

/// One byte of each lane's row, from the picks of up to 8 digits, of `stride` vectors each.
#[inline(always)]
fn byte<V: Vectors>(vectors: V, mut picks: &[V::Bytes], stride: usize, zeros: &[u8]) -> V::Bytes {
    let (mut rows, mut weight) = (vectors.splat(0), vectors.splat(1));
    while let Some([places, masks @ ..]) = picks.split_off(..stride) {
        let mut zero = vectors.splat(0);
        for (segment, &mask) in zeros.chunks_exact(V::TABLE_ROWS.1).zip(masks) {
            zero = vectors.or(zero, vectors.and(vectors.look_up(segment, *places), mask));
        }
        rows = vectors.or(rows, vectors.and(vectors.equal(zero, vectors.splat(0)), weight));
        weight = vectors.add_pairs(weight, weight);
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::problems::tables::vectors::{EmulatedVbmi, Portable, with_vectors};
    use crate::problems::testing::{Random, few_cases};
    use crate::support::genome::pack;
    use crate::support::isa::Isa;
    use proptest::prelude::*;

    fn found<V: Vectors>(vectors: V, reads: &Groups, arity: usize, bits: &[bool]) -> Vec<u16> {
        let genome = pack(bits.iter().copied());
        RowFinder::new(vectors, reads, arity).with_rows(vectors, &genome, <[u16]>::to_vec)
    }

    proptest! {
        #![proptest_config(few_cases())]
        #[test]
        fn finds_the_rows_of_the_definition(
            n in prop_oneof![1..300usize, 300..3300usize],
            (tables, arity, seed) in (1..200usize, 1..=MOST_DIGITS, any::<u64>()),
        ) {
            let mut random = Random::new(seed);
            let reads = Groups::even(random.indices(tables * arity, n), arity);
            for bits in random.genomes(7, n) {
                let row = |reads: &[u32]| {
                    reads.iter().enumerate().map(|(digit, &at)| u16::from(bits[at as usize]) << digit).sum()
                };
                let expected: Vec<u16> = reads.iter().map(row).collect();
                prop_assert_eq!(&found(EmulatedVbmi, &reads, arity, &bits), &expected);
                prop_assert_eq!(&found(Portable, &reads, arity, &bits), &expected);
                for isa in Isa::available() {
                    prop_assert_eq!(&with_vectors!(isa, vectors => found(vectors, &reads, arity, &bits)), &expected);
                }
            }
        }
    }
}
