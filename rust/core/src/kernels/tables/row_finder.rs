//! Sums tables for one genome. It finds the rows of many tables at once, with a lane for each table.
//!
//! A permutation of the genome's bytes brings each lane the byte that holds one of its digits, and a
//! mask keeps that bit. A long genome is cut into *segments*, each as long as one permutation
//! reaches. A digit's *picks* are the place of its byte in a segment, and then its mask in each
//! segment. All but one of those masks are zero.

use super::TableSum;
use crate::kernels::Kernel;
use crate::kernels::scratch::with_scratch;
use crate::kernels::vectors::Vectors;
use crate::support::buffer::Buffer;
use crate::support::key::Key;
use bytemuck::{bytes_of, cast_slice, cast_slice_mut};
use std::sync::Arc;

/// A row has two bytes at most.
const MOST_DIGITS: usize = 16;
/// The picks grow as the square of the genome. More bytes of them would not fit the cache.
const MOST_BYTES: usize = 1 << 20;

struct RowFinder<V> {
    vectors: V,
    sum: Arc<TableSum<u32>>,
    /// By vector of tables, and then by digit.
    picks: Buffer<u8>,
    segments: usize,
}

pub fn kernel<V: Vectors>(vectors: V, sum: Arc<TableSum<u32>>) -> Option<Box<dyn Kernel>> {
    let (segments, arity) = (sum.reads.bound().div_ceil(8 * V::MOST_ROWS), sum.arity());
    let digit_bytes = (1 + segments) * V::LANES;
    let size = sum.reads.len().div_ceil(V::LANES) * arity * digit_bytes;
    if arity > MOST_DIGITS || size > MOST_BYTES {
        return None;
    }
    let mut picks = Buffer::zeroed(size.next_multiple_of(64));
    for (table, reads) in sum.reads.iter().enumerate() {
        for (digit, &position) in reads.iter().enumerate() {
            let start = (table / V::LANES * arity + digit) * digit_bytes + table % V::LANES;
            let byte = position as usize / 8;
            picks[start] = (byte % V::MOST_ROWS) as u8;
            picks[start + (1 + byte / V::MOST_ROWS) * V::LANES] = 1 << (position % 8);
        }
    }
    Some(Box::new(RowFinder { vectors, sum, picks, segments }))
}

impl<V: Vectors> Kernel for RowFinder<V> {
    fn evaluate(&self, words: usize, genomes: &[u64], keys: &mut [Key]) {
        let padded_words = self.segments * V::MOST_ROWS / 8;
        let words_of_rows = self.sum.reads.len().next_multiple_of(V::LANES) / 4;
        with_scratch(padded_words + words_of_rows, |scratch: &mut [u64]| {
            let (complement, rows) = scratch.split_at_mut(padded_words);
            let rows = cast_slice_mut(rows);
            for (at, key) in keys.iter_mut().enumerate() {
                self.vectors.run(
                    #[inline(always)]
                    || {
                        for (to, word) in complement.iter_mut().zip(&genomes[at * words..]) {
                            *to = !word;
                        }
                        self.find_rows(cast_slice(complement), rows);
                    },
                );
                *key = total(&self.sum, rows);
            }
        });
    }
}

impl<V: Vectors> RowFinder<V> {
    /// `complement` is the genome with every bit flipped, so a digit is 1 where no mask keeps a bit.
    #[inline(always)]
    fn find_rows(&self, complement: &[u8], rows: &mut [u16]) {
        let (arity, stride) = (self.sum.arity(), 1 + self.segments);
        let picks = cast_slice::<u8, V::Bytes>(&self.picks).chunks_exact(arity * stride);
        for (picks, rows) in picks.zip(rows.chunks_exact_mut(V::LANES)) {
            let (low, high) = picks.split_at(arity.min(8) * stride);
            let (low, high) = (self.byte(low, complement), self.byte(high, complement));
            for ((row, &low), &high) in rows.iter_mut().zip(bytes_of(&low)).zip(bytes_of(&high)) {
                *row = u16::from_le_bytes([low, high]);
            }
        }
    }

    /// One byte of each lane's row, from the picks of up to 8 digits.
    #[inline(always)]
    fn byte(&self, mut picks: &[V::Bytes], complement: &[u8]) -> V::Bytes {
        let vectors = self.vectors;
        let (mut rows, mut weight) = (vectors.splat(0), vectors.splat(1));
        while let Some([places, masks @ ..]) = picks.split_off(..1 + self.segments) {
            let mut kept = vectors.splat(0);
            for (segment, &mask) in complement.chunks_exact(V::MOST_ROWS).zip(masks) {
                kept = vectors.or(kept, vectors.and(vectors.look_up(segment, *places), mask));
            }
            rows = vectors.or(rows, vectors.and(vectors.equal(kept, vectors.splat(0)), weight));
            weight = vectors.add_pairs(weight, weight);
        }
        rows
    }
}

/// The sum of each table's value at its row.
#[inline(always)]
fn total(sum: &TableSum<u32>, rows: &[u16]) -> Key {
    let (arity, tables) = (sum.arity(), sum.reads.len());
    let value = |table: usize, row: u16| Key::from(sum.values[(table << arity) + usize::from(row)]);
    rows[..tables].iter().enumerate().map(|(table, &row)| value(table, row)).sum()
}
