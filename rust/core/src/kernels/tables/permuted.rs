//! Sums small tables of values of up to 32 bits by permuting bytes, which looks up all lanes at once.
//!
//! Each table is kept as several, one for each byte of its values. Where it has more rows than one
//! permutation reaches, it is cut into *pieces*, one for each set of the digits that are left over.
//! A piece counts in the lanes where all of its digits are 0, and the pieces that count give the
//! value by exclusive or (the algebraic normal form). With one digit left over:
//!
//! ```text
//! piece {}      = the rows with that digit 1          counts in every lane
//! piece {digit} = those xor the rows with it 0        counts where the digit is 0
//! ```
//!
//! A plane is 255 where its digit is 1, and row 255 gives 0. So an `or` leaves a piece out.

use super::TableSum;
use super::byte_planes::for_each_batch;
use crate::kernels::vectors::{MOST_LANES, Pairs, Vectors};
use crate::kernels::{Groups, Kernel};
use crate::support::buffer::Buffer;
use crate::support::key::Key;
use crate::support::tuning::is_enabled;
use bytemuck::cast_slice;

/// Longer tables take so many pieces that `gathered` is faster.
const MOST_DIGITS: usize = 9;
const MOST_PIECES: usize = 8;

/// Two batches are evaluated side by side, as long as their planes fit a second-level cache.
const MOST_PAIRED_POSITIONS: usize = 8192;

/// The bytes of so many tables add up within 16 bits.
const TABLES_IN_16_BITS: usize = 256;

/// How a table is cut into pieces.
struct Layout {
    /// The digits that a permutation looks up. The others are left over.
    digits: usize,
    piece_rows: usize,
    pieces: usize,
}

impl Layout {
    const fn new<V: Vectors>(arity: usize) -> Self {
        let most = V::MOST_ROWS.ilog2() as usize;
        let digits = if arity < most { arity } else { most };
        let piece_rows = if 1 << digits < V::FEWEST_ROWS { V::FEWEST_ROWS } else { 1 << digits };
        Self { digits, piece_rows, pieces: 1 << (arity - digits) }
    }

    const fn exists<V: Vectors>(arity: usize) -> bool {
        arity <= MOST_DIGITS && Self::new::<V>(arity).pieces <= MOST_PIECES
    }
}

struct Permuted<V> {
    vectors: V,
    in_pairs: bool,
    tables: ByteTables,
}

struct ByteTables {
    reads: Groups,
    /// The bytes of the values: by table, then by byte, then by piece, then by row.
    bytes: Buffer<u8>,
    /// The bytes that the greatest value has.
    value_bytes: usize,
}

/// Returns `None` if the tables are too long for these vectors.
pub fn kernel<V: Vectors>(vectors: V, sum: &TableSum<u32>) -> Option<Box<dyn Kernel>> {
    if !Layout::exists::<V>(sum.arity()) {
        return None;
    }
    let in_pairs = V::PAIRS && sum.reads.bound() <= MOST_PAIRED_POSITIONS && is_enabled("pairs");
    Some(Box::new(Permuted { vectors, in_pairs, tables: ByteTables::new(vectors, sum) }))
}

impl<V: Vectors> Kernel for Permuted<V> {
    fn lanes(&self) -> usize {
        if self.in_pairs { 2 * V::LANES } else { V::LANES }
    }

    fn evaluate(&self, words: usize, genomes: &[u64], keys: &mut [Key]) {
        let mut paired = 0;
        // The constant spares the other instruction sets the compiling of pairs.
        if V::PAIRS && self.in_pairs {
            let pairs = keys.len().div_ceil(V::LANES) / 2;
            paired = keys.len().min(pairs * 2 * V::LANES);
            self.tables.evaluate(Pairs(self.vectors), words, genomes, &mut keys[..paired]);
        }
        self.tables.evaluate(self.vectors, words, &genomes[paired * words..], &mut keys[paired..]);
    }
}

impl ByteTables {
    fn new<V: Vectors>(vectors: V, sum: &TableSum<u32>) -> Self {
        let Layout { digits, piece_rows, pieces } = Layout::new::<V>(sum.arity());
        let value_bytes =
            1 + sum.values.iter().fold(1, |all, value| all | value).ilog2() as usize / 8;
        let table_bytes = value_bytes * pieces * piece_rows;
        let mut bytes: Buffer<u8> =
            Buffer::zeroed((sum.reads.len() * table_bytes).next_multiple_of(64));
        let tables =
            bytes.chunks_exact_mut(table_bytes).zip(sum.values.chunks_exact(1 << sum.arity()));
        vectors.run(
            #[inline(always)]
            || {
                let mut form = [0; 1 << MOST_DIGITS];
                for (bytes, values) in tables {
                    let form = &mut form[..values.len()];
                    normal_form(values, 1 << digits, form);
                    for (byte, bytes) in bytes.chunks_exact_mut(pieces * piece_rows).enumerate() {
                        for (slot, value) in bytes.iter_mut().zip(&*form) {
                            *slot = (value >> (8 * byte)) as u8;
                        }
                    }
                }
            },
        );
        Self { reads: sum.reads.clone(), bytes, value_bytes }
    }

    /// Gives each key its genome's sum. `vectors` must look up tables as those of `new` did.
    #[inline(always)]
    fn evaluate<V: Vectors>(&self, vectors: V, words: usize, genomes: &[u64], keys: &mut [Key]) {
        if keys.is_empty() {
            return;
        }
        let kernel = match self.reads.get(0).len() {
            1 => evaluate::<V, 1>,
            2 => evaluate::<V, 2>,
            3 => evaluate::<V, 3>,
            4 => evaluate::<V, 4>,
            5 => evaluate::<V, 5>,
            6 => evaluate::<V, 6>,
            7 => evaluate::<V, 7>,
            8 if const { Layout::exists::<V>(8) } => evaluate::<V, 8>,
            9 if const { Layout::exists::<V>(9) } => evaluate::<V, 9>,
            _ => unreachable!("no longer table has a layout"),
        };
        kernel(vectors, self, words, genomes, keys);
    }
}

/// Cuts a table into its pieces. Bit i of a piece's number says whether it has left-over digit i.
#[inline(always)]
fn normal_form(values: &[u32], rows: usize, form: &mut [u32]) {
    for (piece, values) in form.chunks_exact_mut(rows).zip(values.rchunks_exact(rows)) {
        piece.copy_from_slice(values);
    }
    let mut span = rows;
    while span < form.len() {
        for pair in form.chunks_exact_mut(2 * span) {
            let (without, with) = pair.split_at_mut(span);
            with.iter_mut().zip(without).for_each(|(with, without)| *with ^= *without);
        }
        span *= 2;
    }
}

fn evaluate<V: Vectors, const ARITY: usize>(
    vectors: V,
    ByteTables { reads, bytes, value_bytes }: &ByteTables,
    words: usize,
    genomes: &[u64],
    keys: &mut [Key],
) {
    for_each_batch(
        vectors,
        reads.bound(),
        words,
        genomes,
        keys,
        #[inline(always)]
        |planes, keys| {
            let Layout { piece_rows, pieces, .. } = const { Layout::new::<V>(ARITY) };
            let table_bytes = value_bytes * pieces * piece_rows;
            keys.fill(0);
            for first in (0..reads.len()).step_by(TABLES_IN_16_BITS) {
                let range = first..reads.len().min(first + TABLES_IN_16_BITS);
                let (planes, tables) = (reads.select(range, planes), &bytes[first * table_bytes..]);
                // With a constant number of bytes, the totals stay in registers.
                let totals = match value_bytes {
                    1 => sum_tables::<V, ARITY, 1>(vectors, planes, tables),
                    2 => sum_tables::<V, ARITY, 2>(vectors, planes, tables),
                    3 => sum_tables::<V, ARITY, 3>(vectors, planes, tables),
                    _ => sum_tables::<V, ARITY, 4>(vectors, planes, tables),
                };
                add_totals(&totals, keys);
            }
        },
    );
}

/// The totals of each byte, over as many tables as `planes` has items. Their values have `BYTES`.
#[inline(always)]
fn sum_tables<'a, V: Vectors, const ARITY: usize, const BYTES: usize>(
    vectors: V,
    planes: impl Iterator<Item = [&'a V::Bytes; ARITY]>,
    tables: &[u8],
) -> [Totals<V>; 4] {
    let Layout { piece_rows, pieces, .. } = const { Layout::new::<V>(ARITY) };
    let mut totals = [Totals::new(vectors); 4];
    for (planes, table) in planes.zip(tables.chunks_exact(BYTES * pieces * piece_rows)) {
        add_table(vectors, planes, table, &mut totals[..BYTES]);
    }
    totals
}

/// Adds one table's values to the totals of each of their bytes. `planes` are those of its digits.
#[inline(always)]
fn add_table<V: Vectors, const ARITY: usize>(
    vectors: V,
    planes: [&V::Bytes; ARITY],
    table: &[u8],
    totals: &mut [Totals<V>],
) {
    let Layout { digits, piece_rows, pieces } = const { Layout::new::<V>(ARITY) };
    let mut rows = vectors.splat(0);
    for (digit, &&plane) in planes[..digits].iter().enumerate() {
        rows = vectors.or(rows, vectors.and(plane, vectors.splat(1 << digit)));
    }
    let mut piece_row = [rows; MOST_PIECES];
    for piece in 1..pieces {
        let lowest = *planes[digits + piece.trailing_zeros() as usize];
        piece_row[piece] = vectors.or(piece_row[piece & (piece - 1)], lowest);
    }
    for (byte, totals) in totals.iter_mut().enumerate() {
        let table = &table[byte * pieces * piece_rows..];
        let mut found = vectors.splat(0);
        for (piece, &rows) in piece_row[..pieces].iter().enumerate() {
            let table = &table[piece * piece_rows..][..piece_rows];
            let part = match piece {
                0 => vectors.look_up(table, rows),
                _ => vectors.look_up_or_zero(table, rows),
            };
            found = vectors.xor(found, part);
        }
        totals.both = vectors.add_pairs(totals.both, found);
        totals.odd = vectors.add_pairs(totals.odd, vectors.odd_lanes(found));
    }
}

/// The sums of one byte, 16 bits for each pair of lanes.
#[derive(Clone, Copy)]
struct Totals<V: Vectors> {
    /// The even lane's sum plus 256 times the odd lane's, wrapping.
    both: V::Bytes,
    odd: V::Bytes,
}

impl<V: Vectors> Totals<V> {
    #[inline(always)]
    fn new(vectors: V) -> Self {
        Self { both: vectors.splat(0), odd: vectors.splat(0) }
    }
}

#[inline(always)]
fn add_totals<V: Vectors>(totals: &[Totals<V>; 4], keys: &mut [Key]) {
    let mut lanes = [[[0u16; 2]; MOST_LANES / 2]; 4];
    for (lanes, totals) in lanes.iter_mut().zip(totals) {
        let both: &[[u8; 2]] = cast_slice(bytemuck::bytes_of(&totals.both));
        let odd: &[[u8; 2]] = cast_slice(bytemuck::bytes_of(&totals.odd));
        for ((pair, &both), &odd) in lanes.iter_mut().zip(both).zip(odd) {
            let (both, odd) = (u16::from_le_bytes(both), u16::from_le_bytes(odd));
            *pair = [both.wrapping_sub(odd << 8), odd];
        }
    }
    for (lane, key) in keys.iter_mut().enumerate().take(V::LANES) {
        let byte = |byte: usize| u32::from(lanes[byte].as_flattened()[lane]);
        *key += Key::from(byte(0) + (byte(1) << 8)) + (Key::from(byte(2) + (byte(3) << 8)) << 16);
    }
}
