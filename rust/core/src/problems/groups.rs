//! Lists of numbers, stored end to end: the literals of each clause, say.

pub struct Groups {
    items: Vec<u32>,
    /// Where each group starts, and then where the last one ends.
    starts: Vec<u32>,
    /// Greater than every item.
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

    pub(super) fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub(super) fn items(&self) -> &[u32] {
        &self.items
    }

    pub(super) fn bound(&self) -> usize {
        self.bound
    }

    #[inline(always)]
    pub(super) fn get(&self, group: usize) -> &[u32] {
        &self.items[self.starts[group] as usize..self.starts[group + 1] as usize]
    }

    #[inline(always)]
    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = &[u32]> + Clone {
        self.starts.windows(2).map(|span| &self.items[span[0] as usize..span[1] as usize])
    }

    pub(super) fn map(self, change: impl Fn(u32) -> u32) -> Self {
        let lengths = self.starts.windows(2).map(|span| span[1] - span[0]);
        Self::new(self.items.into_iter().map(change).collect(), lengths)
    }
}
