//! Sums of values that are looked up in tables, by a few bits of the genome each.
//!
//! A table *reads* some positions, whose bits are the binary digits of its *row*, the lowest first.
//! A batch is transposed into planes, from which a few vector operations give a table's row in
//! every lane. Small tables are then `permuted`, and the others `gathered`.

pub mod gathered;
pub mod permuted;
mod planes;
pub mod row_finder;
mod twice;
pub mod vectors;

/// A table's row for one genome, whose bits `bit` gives.
#[inline(always)]
pub fn row<Bit: Into<u64>>(reads: &[u32], bit: impl Fn(usize) -> Bit) -> usize {
    reads.iter().rfold(0, |row, &position| 2 * row + bit(position as usize).into()) as usize
}
