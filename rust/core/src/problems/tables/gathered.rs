//! Sums tables of any size: vectors find the rows, and each lane then looks up its own values.

use super::planes::{for_each_batch, rows};
use super::vectors::{MOST_LANES, Vectors};
use crate::problems::costs::Costs;
use crate::problems::groups::Groups;
use crate::support::key::Key;
use std::ops::Add;

/// The tables that a lane adds up before its sum goes back to memory.
const AT_ONCE: usize = 8;

/// For each lane, a table's entry among the values of all tables.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Entries([u32; MOST_LANES]);

/// The costs for tables of `bytes` in all, given that of a genome by itself.
pub fn costs<V: Vectors>(
    _: V,
    bits: usize,
    tables: usize,
    reads: usize,
    bytes: usize,
    single: f64,
) -> Costs {
    let batch = 80.0 + 0.6 * bits as f64 + 4.0 * tables as f64 + 0.5 * reads as f64;
    Costs::new(single, batch, tables as f64 * (0.3 + cache_misses(bytes)), V::LANES)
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

/// Gives each genome the key of its sum, which is added up in the tables' order. `values` holds
/// the tables end to end.
pub fn evaluate<V: Vectors, Value: Copy, Sum: Copy + Default + From<Value> + Add<Output = Sum>>(
    vectors: V,
    reads: &Groups,
    values: &[Value],
    genomes: &[u64],
    keys: &mut [Key],
    key: impl Fn(Sum) -> Key,
) {
    const { assert!(V::LANES <= MOST_LANES) };
    assert!(u32::try_from(values.len()).is_ok());
    for_each_batch(
        vectors,
        reads.bound(),
        genomes,
        keys,
        #[inline(always)]
        |planes, keys| {
            let mut sums = [Sum::default(); MOST_LANES];
            let sums = &mut sums[..keys.len()];
            let mut entries = [Entries([0; MOST_LANES]); AT_ONCE];
            let (mut start, mut waiting) = (0, 0);
            for reads in reads.iter() {
                assert!(reads.len() < 32 && start + (1 << reads.len()) <= values.len());
                find_entries(vectors, reads, planes, start as u32, &mut entries[waiting]);
                (start, waiting) = (start + (1 << reads.len()), (waiting + 1) % AT_ONCE);
                if waiting == 0 {
                    // SAFETY: each entry lies in its table, which the assertion found in `values`.
                    unsafe { add_values::<_, _, AT_ONCE>(values, &entries, sums) };
                }
            }
            for entries in &entries[..waiting] {
                // SAFETY: as above.
                unsafe { add_values(values, std::array::from_ref(entries), sums) };
            }
            for (slot, &sum) in keys.iter_mut().zip(&*sums) {
                *slot = key(sum);
            }
        },
    );
}

/// Writes `start` plus the row, which is below 2^`reads.len()`, for each lane.
#[inline(always)]
fn find_entries<V: Vectors>(
    vectors: V,
    reads: &[u32],
    planes: &[V::Bytes],
    start: u32,
    entries: &mut Entries,
) {
    let entries = &mut entries.0[..V::LANES];
    let (low, high) = reads.split_at(reads.len().min(8));
    let plane = |position| planes[position as usize];
    for (entry, &row) in entries.iter_mut().zip(bytemuck::bytes_of(&rows(vectors, low, plane))) {
        *entry = start + u32::from(row);
    }
    for (byte, reads) in (1..).zip(high.chunks(8)) {
        let rows = rows(vectors, reads, plane);
        for (entry, &row) in entries.iter_mut().zip(bytemuck::bytes_of(&rows)) {
            *entry += u32::from(row) << (8 * byte);
        }
    }
}

/// Compiled apart from the vector code, where it would be turned into slower gathers.
///
/// # Safety
/// Every entry of the lanes that `sums` has must be an index of `values`.
#[inline(never)]
unsafe fn add_values<
    Value: Copy,
    Sum: Copy + From<Value> + Add<Output = Sum>,
    const TABLES: usize,
>(
    values: &[Value],
    entries: &[Entries; TABLES],
    sums: &mut [Sum],
) {
    for (lane, sum) in sums.iter_mut().enumerate().take(MOST_LANES) {
        // SAFETY: the caller's promise.
        let value = |entries: &Entries| unsafe { *values.get_unchecked(entries.0[lane] as usize) };
        *sum = entries.iter().fold(*sum, |sum, entries| sum + value(entries).into());
    }
}
