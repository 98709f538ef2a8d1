//! Sums tables of any size. Each lane reads its own values from memory.
//!
//! The planes of a table's digits, one below the other, are transposed back into a row for each
//! lane. Many genomes pass through a few tables before any goes on, and so share what is cached.

use super::{TableSum, Value};
use crate::kernels::Kernel;
use crate::kernels::bit_planes::{LANES, transpose, transpose_squares};
use crate::kernels::scratch::with_scratch;
use crate::support::isa::Isa;
use crate::support::key::Key;
use bytemuck::{Pod, cast, cast_slice, cast_slice_mut};
use std::slice::Chunks;
use std::sync::Arc;

/// The most genomes that share one pass through the tables.
pub const LONG_BATCH: usize = 32 * LANES;
/// The tables whose rows are found side by side, and which a lane adds up in one go.
const TABLES: usize = 8;

pub struct Gathered<V> {
    sum: Arc<TableSum<V>>,
    isa: Isa,
}

/// Some consecutive tables. Tables of one zero fill up the last group.
struct TableGroup<'a, V> {
    reads: [&'a [u32]; TABLES],
    tables: [&'a [V]; TABLES],
}

impl<V: Value> Kernel for Gathered<V> {
    /// A second batch is cheaper than the first, since it finds the tables in the cache.
    fn lanes(&self) -> usize {
        2 * LANES
    }

    fn evaluate(&self, words: usize, genomes: &[u64], keys: &mut [Key]) {
        for (genomes, keys) in genomes.chunks(LONG_BATCH * words).zip(keys.chunks_mut(LONG_BATCH)) {
            // The keys hold the running totals.
            keys.fill(0);
            self.add_all_tables(words, genomes, cast_slice_mut(keys));
            for key in keys {
                *key = V::key(cast(*key));
            }
        }
    }
}

impl<V: Value> Gathered<V> {
    pub fn new(sum: Arc<TableSum<V>>, isa: Isa) -> Self {
        Self { sum, isa }
    }

    fn add_all_tables(&self, words: usize, genomes: &[u64], totals: &mut [V::Total]) {
        let positions = self.sum.reads.bound().max(1).next_multiple_of(64);
        with_scratch(positions * totals.len().div_ceil(LANES), |planes: &mut [u64]| {
            let batches = genomes.chunks(LANES * words).zip(planes.chunks_mut(positions));
            for (genomes, planes) in batches {
                self.isa.run_on(
                    planes,
                    #[inline(always)]
                    |planes| transpose(words, genomes, planes),
                );
            }
            let (mut reads, mut values) = (self.sum.reads.iter(), self.sum.values());
            while reads.len() > 0 {
                let group = TableGroup::take(&mut reads, &mut values);
                let planes = planes.chunks(positions);
                match group.reads.iter().fold(0, |most, reads| most.max(reads.len())) {
                    ..=8 => self.add_group::<u8, 8>(&group, planes, totals),
                    9..=16 => self.add_group::<u16, 16>(&group, planes, totals),
                    _ => self.add_group::<u32, 32>(&group, planes, totals),
                }
            }
        });
    }

    /// `planes` has a chunk for each batch. `Row` is the integer of `DIGITS` bits.
    #[inline(always)]
    fn add_group<Row: Pod + Into<u32>, const DIGITS: usize>(
        &self,
        group: &TableGroup<V>,
        planes: Chunks<u64>,
        totals: &mut [V::Total],
    ) {
        const { assert!(8 * size_of::<Row>() == DIGITS) };
        for (planes, totals) in planes.zip(totals.chunks_mut(LANES)) {
            let mut rows = Rows([[0; TABLES]; DIGITS]);
            self.isa.run_on(
                &mut rows,
                #[inline(always)]
                |rows| rows.find(&group.reads, planes),
            );
            // SAFETY: a row has only as many digits as its table reads positions, r, and
            // `TableGroup::take` gave that table 2^r values.
            unsafe { rows.add_values::<V, Row>(&group.tables, totals) };
        }
    }
}

impl<'a, V: Value> TableGroup<'a, V> {
    /// Takes the next tables from `reads`, and their values from `values`.
    #[inline(always)]
    fn take(reads: impl Iterator<Item = &'a [u32]>, values: &mut &'a [V]) -> Self {
        let mut group = Self { reads: [&[]; TABLES], tables: [V::ZERO_TABLE; TABLES] };
        for (at, reads) in (0..TABLES).zip(reads) {
            group.reads[at] = reads;
            (group.tables[at], *values) = values.split_at(1 << reads.len());
        }
        group
    }
}

/// Line i has a word for each table, which holds the rows of lanes i, `DIGITS` + i, and so on.
#[repr(align(64))]
struct Rows<const DIGITS: usize>([[u64; TABLES]; DIGITS]);

impl<const DIGITS: usize> Rows<DIGITS> {
    /// The lines must be zeros before the call.
    #[inline(always)]
    fn find(&mut self, reads: &[&[u32]; TABLES], planes: &[u64]) {
        for (table, reads) in reads.iter().enumerate() {
            for (line, &position) in self.0.iter_mut().zip(*reads) {
                line[table] = planes[position as usize];
            }
        }
        transpose_squares(&mut self.0);
    }

    /// Adds each lane's values to its total. This is compiled apart from the vector code, where it
    /// would become slower gather instructions.
    ///
    /// # Safety
    /// Every row must be an index of its table.
    #[inline(never)]
    unsafe fn add_values<V: Value, Row: Pod + Into<u32>>(
        &self,
        tables: &[&[V]; TABLES],
        totals: &mut [V::Total],
    ) {
        for (place, totals) in totals.chunks_mut(DIGITS).enumerate().take(LANES / DIGITS) {
            for (total, line) in totals.iter_mut().zip(&self.0) {
                *total = tables.iter().zip(line).fold(*total, |total, (table, rows)| {
                    let row: u32 = cast_slice::<u64, Row>(std::slice::from_ref(rows))[place].into();
                    // SAFETY: the caller's promise.
                    total + unsafe { *table.get_unchecked(row as usize) }.into()
                });
            }
        }
    }
}
