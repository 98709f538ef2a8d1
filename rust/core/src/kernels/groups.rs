//! Lists of numbers, stored end to end: the literals of each clause, say.

use std::ops::Range;

#[derive(Clone)]
pub struct Groups {
    items: Vec<u32>,
    /// Where each group starts, and then where the last one ends.
    starts: Vec<u32>,
    /// Greater than every item. The safety of `select` rests on this.
    bound: usize,
}

impl Groups {
    /// The lengths must add up to the number of items.
    pub fn new(items: Vec<u32>, lengths: impl IntoIterator<Item = u32>) -> Self {
        let mut starts = vec![0];
        starts.extend(lengths.into_iter().scan(0u32, |end, length| {
            *end = end.checked_add(length)?;
            Some(*end)
        }));
        assert_eq!(starts[starts.len() - 1] as usize, items.len());
        let bound = items.iter().max().map_or(0, |&greatest| greatest as usize + 1);
        Self { items, starts, bound }
    }

    /// Groups of one length.
    pub fn even(items: Vec<u32>, length: usize) -> Self {
        let lengths = std::iter::repeat_n(length as u32, items.len() / length);
        Self::new(items, lengths)
    }

    pub(crate) fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub(crate) fn items(&self) -> &[u32] {
        &self.items
    }

    pub(crate) fn bound(&self) -> usize {
        self.bound
    }

    #[inline(always)]
    pub(crate) fn get(&self, group: usize) -> &[u32] {
        &self.items[self.starts[group] as usize..self.starts[group + 1] as usize]
    }

    #[inline(always)]
    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = &[u32]> + Clone {
        self.starts.windows(2).map(|span| &self.items[span[0] as usize..span[1] as usize])
    }

    /// For each group in the range, the `values` that its items index. Each group must have `N`
    /// items. One bounds check here stands for one at each item, in the kernels' innermost loops.
    #[inline(always)]
    pub(crate) fn select<'a, T, const N: usize>(
        &'a self,
        groups: Range<usize>,
        values: &'a [T],
    ) -> impl Iterator<Item = [&'a T; N]> {
        assert!(self.bound <= values.len());
        self.items.as_chunks::<N>().0[groups].iter().map(
            #[inline(always)]
            move |items| {
                // SAFETY: every item is below `bound`, which is at most the number of values.
                std::array::from_fn(|at| unsafe { values.get_unchecked(items[at] as usize) })
            },
        )
    }

    pub(crate) fn map(self, change: impl Fn(u32) -> u32) -> Self {
        let lengths = self.starts.windows(2).map(|span| span[1] - span[0]);
        Self::new(self.items.into_iter().map(change).collect(), lengths)
    }
}
