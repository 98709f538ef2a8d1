//! Where traces are measured, and how replicates are grouped for pooling them.

use std::ops::Range;

/// 0 to 128, then 16 marks to each doubling.
pub fn next_mark(mark: u64) -> u64 {
    mark + if mark < 128 { 1 } else { 1 << (mark.ilog2() - 4) }
}

/// Cuts a range into the largest nodes of the binary tree of indices: powers of two that start at
/// their own multiple.
pub fn aligned(range: Range<u64>) -> impl Iterator<Item = Range<u64>> {
    let mut start = range.start;
    std::iter::from_fn(move || {
        let level = (range.end.checked_sub(start)?).checked_ilog2()?.min(start.trailing_zeros());
        start += 1 << level;
        Some(start - (1 << level)..start)
    })
}
