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

use super::planes::{for_each_batch, rows};
use super::twice::Twice;
use super::vectors::{MOST_LANES, Vectors};
use crate::problems::costs::Costs;
use crate::problems::groups::Groups;
use crate::support::buffer::Buffer;
use crate::support::key::Key;
use bytemuck::cast_slice;

/// Longer tables take so many pieces that `gathered` is faster.
const MOST_DIGITS: usize = 9;
const MOST_PIECES: usize = 8;

/// Two batches are evaluated side by side, as long as their planes fit a second-level cache.
const MOST_PAIRED_POSITIONS: usize = 8192;

/// So many bytes add up within 16 bits.
const TABLES_IN_16_BITS: usize = 256;

/// The digits that a permutation looks up, the rows of a piece, and the pieces of a table.
const fn shape<V: Vectors>(arity: usize) -> (usize, usize, usize) {
    let (fewest, most) = (V::TABLE_ROWS.0.ilog2() as usize, V::TABLE_ROWS.1.ilog2() as usize);
    let digits = if arity < most { arity } else { most };
    (digits, 1 << if digits < fewest { fewest } else { digits }, 1 << (arity - digits))
}

/// Whether tables of so many digits can be laid out for these vectors.
pub const fn takes<V: Vectors>(arity: usize) -> bool {
    arity <= MOST_DIGITS && shape::<V>(arity).2 <= MOST_PIECES
}

/// A sum of tables of one size, as far as that decides its cost.
#[derive(Clone, Copy)]
pub struct Extent {
    pub bits: usize,
    pub tables: usize,
    pub arity: usize,
    pub value_bytes: usize,
}

/// `None` where this kernel does not apply.
pub fn costs<V: Vectors>(_: V, extent: Extent, single: f64) -> Option<Costs> {
    let Extent { bits, tables, arity, value_bytes } = extent;
    let (_, piece_rows, pieces) = (V::PERMUTES && takes::<V>(arity)).then(|| shape::<V>(arity))?;
    // Against a permutation for each byte of each piece, `gathered` has one load for each lane.
    (value_bytes * pieces <= V::LANES).then(|| {
        let uncached = if tables > 128 { (pieces * piece_rows).div_ceil(128) } else { 0 };
        let table = 0.7 + 0.15 * arity as f64 + 0.25 * (value_bytes * (pieces + uncached)) as f64;
        let batch = 80.0 + 0.6 * bits as f64 + tables as f64 * table;
        // The second batch of a pair is spared the loads of the tables: on a Zen 5, nearly half of
        // its time where a table has 512 bytes.
        let loaded = if V::PAIRS { value_bytes * piece_rows } else { 0 };
        Costs::new(single, batch, 0.0, V::LANES)
            .with_second_batch_at(1.0 - 0.45 * loaded as f64 / 512.0)
    })
}

/// The bytes of the values: by table, then by byte, then by piece, then by row.
pub struct ByteTables {
    bytes: Buffer<u8>,
    arity: usize,
    value_bytes: usize,
}

impl ByteTables {
    /// `values` holds the tables end to end, each of 2^`arity` rows.
    pub fn new<V: Vectors>(vectors: V, values: &[u32], arity: usize) -> Self {
        assert!(arity > 0 && takes::<V>(arity));
        let (digits, piece_rows, pieces) = shape::<V>(arity);
        let value_bytes = value_bytes(values);
        let table_bytes = value_bytes * pieces * piece_rows;
        let mut bytes: Buffer<u8> =
            Buffer::zeroed(((values.len() >> arity) * table_bytes).next_multiple_of(64));
        let tables = bytes.chunks_exact_mut(table_bytes).zip(values.chunks_exact(1 << arity));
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
        Self { bytes, arity, value_bytes }
    }

    /// Gives each genome its sum as its key. `vectors` must be those that laid the tables out.
    pub fn evaluate<V: Vectors>(
        &self,
        vectors: V,
        reads: &Groups,
        genomes: &[u64],
        keys: &mut [Key],
    ) {
        if !V::PAIRS || reads.bound() > MOST_PAIRED_POSITIONS || keys.len() <= V::LANES {
            return self.in_batches(vectors, reads, genomes, keys);
        }
        let (words, batches) = (genomes.len() / keys.len(), keys.len().div_ceil(V::LANES));
        let paired = keys.len().min(batches / 2 * 2 * V::LANES);
        let (genomes, keys) = (genomes.split_at(paired * words), keys.split_at_mut(paired));
        self.in_batches(Twice(vectors), reads, genomes.0, keys.0);
        self.in_batches(vectors, reads, genomes.1, keys.1);
    }

    #[inline(always)]
    fn in_batches<V: Vectors>(
        &self,
        vectors: V,
        reads: &Groups,
        genomes: &[u64],
        keys: &mut [Key],
    ) {
        if keys.is_empty() {
            return;
        }
        let kernel = match self.arity {
            1 => evaluate::<V, 1>,
            2 => evaluate::<V, 2>,
            3 => evaluate::<V, 3>,
            4 => evaluate::<V, 4>,
            5 => evaluate::<V, 5>,
            6 => evaluate::<V, 6>,
            7 => evaluate::<V, 7>,
            8 if const { takes::<V>(8) } => evaluate::<V, 8>,
            9 if const { takes::<V>(9) } => evaluate::<V, 9>,
            _ => unreachable!("`new` takes no other"),
        };
        kernel(vectors, self, reads, genomes, keys);
    }
}

/// The bytes that the greatest of these has.
pub fn value_bytes(values: &[u32]) -> usize {
    1 + values.iter().fold(1, |all, value| all | value).ilog2() as usize / 8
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
    ByteTables { bytes, value_bytes, .. }: &ByteTables,
    reads: &Groups,
    genomes: &[u64],
    keys: &mut [Key],
) {
    for_each_batch(
        vectors,
        reads.bound(),
        genomes,
        keys,
        #[inline(always)]
        |planes, keys| {
            let (_, piece_rows, pieces) = const { shape::<V>(ARITY) };
            let table_bytes = value_bytes * pieces * piece_rows;
            // SAFETY: only items of `reads` come here, and there is a plane for each below its bound.
            let plane = |position: u32| unsafe { *planes.get_unchecked(position as usize) };
            keys.fill(0);
            let reads = reads.items().as_chunks::<ARITY>().0.chunks(TABLES_IN_16_BITS);
            for (reads, bytes) in reads.zip(bytes.chunks(TABLES_IN_16_BITS * table_bytes)) {
                let mut totals = [Totals::new(vectors); 4];
                for (reads, table) in reads.iter().zip(bytes.chunks_exact(table_bytes)) {
                    add_table(vectors, reads, table, plane, &mut totals);
                }
                add_totals(&totals, keys);
            }
        },
    );
}

#[inline(always)]
fn add_table<V: Vectors, const ARITY: usize>(
    vectors: V,
    reads: &[u32; ARITY],
    table: &[u8],
    plane: impl Fn(u32) -> V::Bytes + Copy,
    totals: &mut [Totals<V>; 4],
) {
    let (digits, piece_rows, pieces) = const { shape::<V>(ARITY) };
    let mut piece_row = [rows(vectors, &reads[..digits], plane); MOST_PIECES];
    for piece in 1..pieces {
        let lowest = plane(reads[digits + piece.trailing_zeros() as usize]);
        piece_row[piece] = vectors.or(piece_row[piece & (piece - 1)], lowest);
    }
    for (byte, totals) in totals.iter_mut().enumerate() {
        let length = pieces * piece_rows;
        let Some(table) = table.get(byte * length..(byte + 1) * length) else { break };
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
    // In pairs, so there is room for the lanes of `Twice`.
    let mut lanes = [[[0u16; 2]; MOST_LANES]; 4];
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
