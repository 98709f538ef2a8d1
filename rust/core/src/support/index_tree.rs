//! The binary tree of replicates' indices. Traces are pooled only along it, so that their sums do not
//! depend on how a configuration was cut into jobs.

use std::ops::Range;

/// Cuts a range into the largest nodes of the tree: powers of two that start at their own multiple.
pub fn aligned(range: Range<u64>) -> impl Iterator<Item = Range<u64>> {
    let mut start = range.start;
    std::iter::from_fn(move || {
        let level = (range.end.checked_sub(start)?).checked_ilog2()?.min(start.trailing_zeros());
        start += 1 << level;
        Some(start - (1 << level)..start)
    })
}
