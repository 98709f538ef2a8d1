//! Sums tables of any size: each lane looks up its own values.
//!
//! The planes of a table's digits, one below the other, are transposed back into a row for each
//! lane. Many genomes pass through a few tables before any goes on, and so share what is cached.

use crate::problems::bit_planes::{LANES, transpose, transpose_squares};
use crate::problems::costs::Costs;
use crate::problems::groups::Groups;
use crate::problems::scratch::with_scratch;
use crate::support::isa::{Isa, prefetch};
use crate::support::key::Key;
use bytemuck::{Pod, cast, cast_slice, cast_slice_mut};
use std::ops::Add;
use std::slice::Chunks;

/// The most genomes that share a pass through the tables.
pub const LONG_BATCH: usize = 32 * LANES;
/// The tables whose rows are found side by side, and which a lane adds up in one go.
const TABLES: usize = 8;
/// Tables of more bytes in all are read from memory, which is quicker in order.
const CACHED_BYTES: usize = 12 << 20;
const CACHE_LINE: usize = 64;

/// The costs for tables of `bytes` in all, given that of a genome by itself.
pub fn costs(bits: usize, tables: usize, reads: usize, bytes: usize, single: f64) -> Costs {
    let batch = 80.0 + 0.6 * bits as f64 + 4.0 * tables as f64 + 0.5 * reads as f64;
    let misses = cache_misses(bytes);
    Costs::new(single, batch, tables as f64 * (0.3 + misses), LANES)
        .with_shared_misses(tables as f64 * misses, bytes.div_ceil(CACHE_LINE * tables.max(1)))
}

/// What a random read among so many bytes costs, beyond one from the first-level cache.
pub fn cache_misses(bytes: usize) -> f64 {
    match bytes >> 10 {
        ..=32 => 0.0,
        33..=512 => 0.15,
        513..=16_384 => 0.6,
        _ => 3.0,
    }
}

/// What a table holds.
pub trait Value: Pod {
    /// What such values are added up in. It has the size of a key, and all its bits are 0 for zero.
    type Sum: Pod + From<Self> + Add<Output = Self::Sum>;
    const ZERO: &[Self];
}

impl Value for u32 {
    type Sum = Key;
    const ZERO: &[Self] = &[0];
}

impl Value for f64 {
    type Sum = f64;
    const ZERO: &[Self] = &[0.0];
}

/// Gives each genome the key of its sum, which is added up in the tables' order. `values` holds
/// the tables end to end.
pub fn evaluate<V: Value>(
    isa: Isa,
    reads: &Groups,
    values: &[V],
    genomes: &[u64],
    keys: &mut [Key],
    key: impl Fn(V::Sum) -> Key,
) {
    let (words, is_cached) = (genomes.len() / keys.len(), size_of_val(values) <= CACHED_BYTES);
    for (genomes, keys) in genomes.chunks(LONG_BATCH * words).zip(keys.chunks_mut(LONG_BATCH)) {
        keys.fill(0);
        let pass = Pass { isa, values, is_cached, sums: cast_slice_mut(keys) };
        match pass.sums.len().div_ceil(LANES) {
            1 => pass.run::<1>(reads, genomes),
            2 => pass.run::<2>(reads, genomes),
            _ => pass.run::<4>(reads, genomes),
        }
        keys.iter_mut().for_each(|sum| *sum = key(cast(*sum)));
    }
}

/// Some genomes on their way through the tables.
struct Pass<'a, V: Value> {
    isa: Isa,
    /// The tables that are still to come.
    values: &'a [V],
    is_cached: bool,
    sums: &'a mut [V::Sum],
}

impl<'a, V: Value> Pass<'a, V> {
    /// The rows of so many `BATCHES` are found at once.
    #[inline(never)]
    fn run<const BATCHES: usize>(mut self, reads: &'a Groups, genomes: &[u64]) {
        let (words, lanes) = (genomes.len() / self.sums.len(), BATCHES * LANES);
        let positions = reads.bound().max(1).next_multiple_of(64);
        let count = positions * self.sums.len().div_ceil(lanes);
        with_scratch(count, |planes: &mut [[u64; BATCHES]]| {
            let each = genomes.chunks(lanes * words).zip(planes.chunks_mut(positions));
            for (genomes, planes) in each {
                self.isa.run_on(
                    planes,
                    #[inline(always)]
                    |planes| transpose(words, genomes, planes),
                );
            }
            let mut left = reads.iter();
            while left.len() > 0 {
                let (group, planes) = (self.next_group(&mut left), planes.chunks(positions));
                match group.reads.iter().fold(0, |most, reads| most.max(reads.len())) {
                    ..=8 => self.add::<u8, 8, BATCHES>(&group, planes),
                    9..=16 => self.add::<u16, 16, BATCHES>(&group, planes),
                    _ => self.add::<u32, 32, BATCHES>(&group, planes),
                }
            }
        });
    }

    /// Tables of one zero fill up the last group.
    #[inline(always)]
    fn next_group(&mut self, reads: impl Iterator<Item = &'a [u32]>) -> Group<'a, V> {
        let mut group = Group { reads: [&[]; TABLES], tables: [V::ZERO; TABLES] };
        for (at, reads) in (0..TABLES).zip(reads) {
            group.reads[at] = reads;
            (group.tables[at], self.values) = self.values.split_at(1 << reads.len());
        }
        group
    }

    /// A `Row` has `DIGITS` bits.
    #[inline(always)]
    fn add<Row: Pod + Into<u32>, const DIGITS: usize, const BATCHES: usize>(
        &mut self,
        group: &Group<V>,
        planes: Chunks<[u64; BATCHES]>,
    ) {
        const { assert!(8 * size_of::<Row>() == DIGITS) };
        // If the genomes read most of a table's cache lines, the next group is fetched in order.
        let (cache_lines, lanes) = (size_of_val(group.tables[0]) / CACHE_LINE, self.sums.len());
        let is_streamed = !self.is_cached && cache_lines <= lanes;
        let share = if is_streamed { (cache_lines * TABLES * DIGITS).div_ceil(lanes) } else { 0 };
        let (next, mut fetched) = (self.values, 0);
        let mut fetch_share = || {
            for _ in 0..share {
                prefetch(next, fetched);
                fetched += CACHE_LINE / size_of::<V>();
            }
        };
        for (planes, sums) in planes.zip(self.sums.chunks_mut(BATCHES * LANES)) {
            let mut rows = Rows::<DIGITS, BATCHES>([[[0; BATCHES]; TABLES]; DIGITS]);
            self.isa.run_on(
                &mut rows,
                #[inline(always)]
                |rows| rows.find(&group.reads, planes),
            );
            // SAFETY: only as many digits of a row are set as its table reads positions.
            unsafe { rows.add_values::<V, Row>(&group.tables, sums, &mut fetch_share) };
        }
    }
}

/// Each table has 2^r values, where it reads r positions.
struct Group<'a, V> {
    reads: [&'a [u32]; TABLES],
    tables: [&'a [V]; TABLES],
}

/// Line i holds, for each table, the rows of lanes i, `DIGITS` + i, and so on.
#[repr(align(64))]
struct Rows<const DIGITS: usize, const BATCHES: usize>([[[u64; BATCHES]; TABLES]; DIGITS]);

impl<const DIGITS: usize, const BATCHES: usize> Rows<DIGITS, BATCHES> {
    /// They must be zeros before.
    #[inline(always)]
    fn find(&mut self, reads: &[&[u32]; TABLES], planes: &[[u64; BATCHES]]) {
        for (table, reads) in reads.iter().enumerate() {
            for (line, &position) in self.0.iter_mut().zip(*reads) {
                line[table] = planes[position as usize];
            }
        }
        transpose_squares(&mut self.0);
    }

    /// Calls `meanwhile` for each `DIGITS` lanes. It is compiled apart from the vector code, where
    /// it would be turned into slower gathers.
    ///
    /// # Safety
    /// Every row must be an index of its table.
    #[inline(never)]
    unsafe fn add_values<V: Value, Row: Pod + Into<u32>>(
        &self,
        tables: &[&[V]; TABLES],
        sums: &mut [V::Sum],
        meanwhile: &mut impl FnMut(),
    ) {
        for (place, sums) in sums.chunks_mut(DIGITS).enumerate().take(BATCHES * LANES / DIGITS) {
            meanwhile();
            for (sum, line) in sums.iter_mut().zip(&self.0) {
                *sum = tables.iter().zip(line).fold(*sum, |sum, (table, rows)| {
                    let row: u32 = cast_slice::<u64, Row>(rows)[place].into();
                    // SAFETY: the caller's promise.
                    sum + unsafe { *table.get_unchecked(row as usize) }.into()
                });
            }
        }
    }
}
