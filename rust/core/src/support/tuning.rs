//! Choices that change the speed and never the results.

use super::isa::Isa;

#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    pub isa: Isa,
    /// Random choices are drawn for about this many words of genome at a time.
    pub block_words: usize,
}

impl Tuning {
    pub fn new(isa: Isa) -> Self {
        Self { isa, block_words: 256 }
    }

    /// The matings in a block: whole rows of lanes, even at one entrant each.
    pub(crate) fn block(self, words: usize, entrants: usize) -> usize {
        (self.block_words / words.max(entrants / 2)).max(1).next_multiple_of(32)
    }
}
